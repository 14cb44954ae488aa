"""A Word copy has a comment at each problem, and is otherwise the draft."""

import io
import random
import zipfile
from dataclasses import replace

import docx
import pytest
from docx.oxml.ns import qn
from lxml import etree

from citeproof import drafts
from citeproof.formats.draft.remarks import DIFFERS, Problem, Remark
from citeproof.formats.draft.word_copy import with_comments
from citeproof.review.manuscript.number_checks import place_of
from word_files import paragraph, row, run, word_file, zotero

BY = 'w:author="Ann" w:date="2024-01-01T00:00:00Z"'
REFORMATTED = f'<w:b/><w:rPrChange w:id="3" {BY}><w:rPr/></w:rPrChange>'
DRAFT = word_file(
    paragraph(
        run("Plain 11 and bold 2", REFORMATTED),
        run("2.5 here", "<w:i/>"),
        f'<w:del w:id="1" {BY}><w:r><w:delText>99</w:delText></w:r></w:del>',
        f'<w:ins w:id="2" {BY}>{run(" inserted 33 words ")}</w:ins>',
        zotero("(Gnome, 2021)", "5432AMED"),
        '<w:r><w:t>a</w:t><w:tab/><w:t>44</w:t><w:footnoteReference w:id="7"/><w:t>.</w:t></w:r>',
    ),
    paragraph(
        '<w:commentRangeStart w:id="0"/>',
        "Seen 55 before",
        '<w:commentRangeEnd w:id="0"/><w:r><w:commentReference w:id="0"/></w:r>',
        f'<w:fldSimple w:instr="REF a">{run(" simple 66 ")}</w:fldSimple>',
        f"<w:sdt><w:sdtContent>{run('control 77')}</w:sdtContent></w:sdt>",
        f"<w:r><w:pict><w:txbxContent>{paragraph('Boxed 88')}</w:txbxContent></w:pict></w:r>",
    ),
    paragraph("<m:oMath><m:r><m:t>p=0.03</m:t></m:r></m:oMath>"),
    f"<w:tbl>{row('Arm', 'Deaths')}{row('Tea', '12 (4%)')}</w:tbl>",
    footnotes=f'<w:footnote w:id="7">{paragraph("Noted 123")}</w:footnote>',
    comments=f'<w:comment w:id="0" {BY}>{paragraph("Is this right?")}</w:comment>',
)
READ = drafts.read_word(DRAFT)


def commented(stretches, note="Look."):
    places = [place_of(READ, *stretch) for stretch in stretches]
    problems = [Problem([Remark("number", DIFFERS, place, place["text"], note)]) for place in places]
    return with_comments(DRAFT, READ, problems, [])


def stretch_of(text):
    index = next(index for index, each in enumerate(READ.paragraphs) if text in each.text)
    start = READ.paragraphs[index].text.index(text)
    return index, start, start + len(text)


def covered(document, comment_id):
    """Return the tags and the text between a comment's two ends."""
    elements = list(document.element.iter())
    start, end = (
        elements.index(document.element.xpath(f'//w:commentRange{edge}[@w:id="{comment_id}"]')[0])
        for edge in ("Start", "End")
    )
    assert start < end
    between = elements[start:end]
    return {etree.QName(each).localname for each in between}, "".join(e.text for e in between if e.tag == qn("w:t"))


def characters(data):
    """Return each character and field mark with its formatting and all that encloses it."""
    found = []
    for element in docx.Document(io.BytesIO(data)).element.iter(
        *map(qn, ("w:t", "w:delText", "w:instrText", "w:fldChar", "w:tab", "w:footnoteReference"))
    ):
        properties = [each.tag for each in element.getparent().iterfind(f"{qn('w:rPr')}//*")]
        around = [(each.tag, dict(each.attrib)) for each in element.iterancestors()]
        found += [(element.tag, character, properties, around) for character in element.text or " "]
    return found


@pytest.mark.parametrize(
    ("text", "marked", "with_tag"),
    [
        ("11", "11", "t"),
        ("22.5", "22.5", "i"),
        ("33", "33", "t"),
        ("44", "44", "t"),
        ("55", "55", "t"),
        ("123", "", "footnoteReference"),
        ("4%", "4%", "t"),
        ("Gnome", "(Gnome, 2021)", "instrText"),
        ("66", " simple 66 ", "fldSimple"),
        ("77", "control 77", "sdt"),
        ("88", "Boxed 88", "pict"),
        ("0.03", "Boxed 88", "pict"),
    ],
)
def test_a_comment_covers_its_words_or_what_must_stay_whole(text, marked, with_tag):
    stretch = stretch_of(text)
    document = docx.Document(io.BytesIO(commented([stretch], note="<b> & \x0b\ufffe")))
    earlier, added = document.comments
    assert (earlier.author, earlier.text, added.author) == ("Ann", "Is this right?", "CiteProof")
    assert text in added.text
    assert "<b> & " in added.text
    tags, words = covered(document, added.comment_id)
    assert words == marked
    assert with_tag in tags


@pytest.mark.parametrize("seed", range(30))
def test_comments_anywhere_leave_text_fields_changes_and_formatting_whole(seed):
    chance = random.Random(seed)
    stretches = []
    for index in chance.choices(range(len(READ.paragraphs)), k=6) + [0] * 6:
        ends = chance.choices(range(len(READ.paragraphs[index].text) + 1), k=2)
        stretches.append((index, *sorted(ends)))
    copy = commented(stretches)

    assert characters(copy) == characters(DRAFT)
    assert [replace(each, word_texts=()) for each in drafts.read_word(copy).paragraphs] == [
        replace(each, word_texts=()) for each in READ.paragraphs
    ]
    document = docx.Document(io.BytesIO(copy))
    assert len(document.comments) == len(stretches) + 1
    for comment in document.comments:
        covered(document, comment.comment_id)
    change_ids = document.element.xpath("//w:rPrChange/@w:id | //w:ins/@w:id | //w:del/@w:id")
    assert len(change_ids) == len(set(change_ids))
    begin, *_, end = (mark.getparent() for mark in document.element.iter(qn("w:fldChar")))
    field = begin.getparent()[begin.getparent().index(begin) : begin.getparent().index(end)]
    assert {each.tag for each in field} == {qn("w:r")}


def test_a_file_saved_by_libreoffice_keeps_its_parts_each_once():
    document = docx.Document()
    document.add_paragraph("It has 12 words.")
    (properties,) = (each for each in document.part.package.rels.values() if "core-properties" in each.reltype)
    properties._reltype = properties.reltype.replace("/package/", "/officedocument/")
    saved = io.BytesIO()
    document.save(saved)
    copy = io.BytesIO(with_comments(saved.getvalue(), drafts.read_word(saved.getvalue()), [], ["No library."]))
    assert sorted(zipfile.ZipFile(copy).namelist()) == sorted([*zipfile.ZipFile(saved).namelist(), "word/comments.xml"])
    assert [each.text for each in docx.Document(copy).comments] == ["Not everything was checked. No library."]
