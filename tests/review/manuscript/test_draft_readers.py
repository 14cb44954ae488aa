import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from citeproof.review.manuscript.draft_files import load_file, load_text
from citeproof_shared.errors import UserError
from word_files import RAISED, field_code, field_mark, paragraph, row, run, word_file, zotero


@pytest.fixture
def load(tmp_path):
    def load(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_file(tmp_path / name)

    return load


def outline(loaded):
    return [(each.number, each.kind, each.text) for each in loaded.draft.paragraphs]


def texts(loaded):
    return [each.text for each in loaded.draft.paragraphs]


def values(loaded):
    cells = [each for each in loaded.draft.paragraphs if each.cell and each.cell.column > 1 and not each.cell.is_header]
    return [(each.cell.row_label, each.cell.heading, each.text, each.cell.caption) for each in cells]


def references(loaded):
    return [(each.label, each.text) for each in loaded.draft.paragraphs if each.kind == "reference"]


def test_tracked_changes_count_as_accepted(load):
    deleted = "<w:del><w:r><w:delText>8.66</w:delText></w:r></w:del>"
    data = word_file(
        paragraph("RR ", deleted, f"<w:ins>{run('6.86')}</w:ins>", f"<w:moveFrom>{run(' in 55')}</w:moveFrom>"),
        paragraph(f"<w:del>{run('All of this went.')}</w:del>", properties="<w:rPr><w:del/></w:rPr>"),
        paragraph("Of 2", properties="<w:rPr><w:del/></w:rPr>"),
        paragraph("40", f"<w:moveTo>{run(' in 55')}</w:moveTo>", run("9", "<w:vanish/>"), run("7", "<w:strike/>")),
        paragraph(),
        f"<w:tbl>{row('Arm', 'n')}{row('Old', '1', properties='<w:del/>')}{row('Tea', '120')}</w:tbl>",
    )
    loaded = load("a.docx", data)
    assert outline(loaded)[:2] == [(1, "text", "RR 6.86"), (2, "text", "Of 240 in 55")]
    assert values(loaded) == [("Tea", "n", "120", "")]


def test_word_notes_text_boxes_signs_and_fields(load):
    box = f"<w:txbxContent>{paragraph('Screened: 325')}</w:txbxContent>"
    data = word_file(
        paragraph(field_code("TOC"), "Results 4", field_mark("end"), properties='<w:pStyle w:val="T1"/>'),
        paragraph("Results", properties='<w:pStyle w:val="H"/>'),
        paragraph(
            '<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>',
            "12.4 ",
            zotero("(1)", "ABCD2345", "groups/9", DOI="10.5555/A", title="Tea", author=[{"family": "Gnome"}]),
            '<w:r><w:footnoteReference w:id="2"/></w:r><w:del><w:r><w:footnoteReference w:id="3"/></w:r></w:del>',
            f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
            "</mc:AlternateContent></w:r>",
        ),
        paragraph(
            "In 12", run("3", RAISED), run(",4", '<w:rStyle w:val="Up"/>'), '<w:r><w:endnoteReference w:id="2"/></w:r>'
        ),
        footnotes="".join(f'<w:footnote w:id="{n}">{paragraph(f"Note {n}")}</w:footnote>' for n in (2, 3)),
        endnotes=f'<w:endnote w:id="2">{paragraph("Last")}</w:endnote>',
        styles='<w:style w:styleId="H"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="T1"><w:name w:val="toc 1"/></w:style>'
        f'<w:style w:styleId="Up"><w:rPr>{RAISED}</w:rPr></w:style>',
    )
    loaded = load("a.docx", data)
    assert outline(loaded) == [
        (1, "heading", "Results"),
        (2, "text", "−12.4 (1)"),
        (3, "text", "Screened: 325"),
        (4, "text", "In 12³,⁴"),
        (5, "footnote", "Note 2"),
        (6, "footnote", "Last"),
    ]
    (citation,) = loaded.draft.paragraphs[1].citations
    assert (citation.start, citation.end) == (6, 9)
    assert (citation.works[0].items, citation.works[0].doi) == (((9, "ABCD2345"),), "10.5555/a")


def test_every_character_of_a_word_draft_leads_back_to_its_run(load):
    cell = f"<w:tc>{paragraph('31 ')}{paragraph('(2', '6%)')}</w:tc>"
    data = word_file(
        paragraph("RR 6.", f"<w:del>{run('9')}</w:del>", "<w:r><w:t>8</w:t><w:t>6</w:t></w:r>"),
        f"<w:tbl>{row('Snoring', cell)}</w:tbl>",
    )
    runs = list(etree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml")).iter("{*}r"))
    for each in load("a.docx", data).draft.paragraphs:
        stored = [runs[piece.run][piece.child].text for piece in each.word_texts]
        assert stored == [each.text[piece.start : piece.end] for piece in each.word_texts]
        assert "".join(stored) == each.text.replace("\n", "")


def test_word_numbers_its_reference_list_and_spans_its_headings(load):
    def item(text, list_id):
        return paragraph(text, properties=f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{list_id}"/></w:numPr>')

    spanning = f'<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{paragraph("Tea")}</w:tc>'
    data = word_file(
        item("Adults", 1),
        paragraph("Table 1. Sleep"),
        f"<w:tbl>{row('', spanning)}{row('', 'Mean', 'SD')}{row('Onset', '21.3', '4')}{row('', '20', '')}</w:tbl>",
        paragraph("References"),
        item("Gnome A. Tea. 2021.", 2),
        item("Pixie G. Bed. 2023.", 2),
        paragraph("Figure legends"),
        paragraph("In 2020, 12 slept."),
        numbering='<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl>'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2">'
        '<w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>',
    )
    loaded = load("a.docx", data)
    assert references(loaded) == [("1", "Gnome A. Tea. 2021."), ("2", "Pixie G. Bed. 2023.")]
    assert [value[:3] for value in values(loaded)] == [
        ("Onset", "Tea / Mean", "21.3"),
        ("Onset", "Tea / SD", "4"),
        ("Onset", "Tea / Mean", "20"),
    ]
    assert outline(loaded)[-1] == (8, "text", "In 2020, 12 slept.")


def test_markdown_leaves_out_what_is_not_prose(load):
    loaded = load(
        "a.qmd",
        "---\ntitle: 12 trials\nabstract: Of *240*.\nbibliography: [gone.bib]\n---\n\n## Results {#sec-2}\n\n"
        "```{r}\nx <- 99\n```\n\n::: {.callout width=50%}\nIt was `r 77` or ~~48~~ 5--7,[^a] $p = 0.03$,\n"
        "$\\frac{1}{2}$, \\$5 and $6 (@tbl-1) <!-- 66 -->I^2^ of HbA~1c~.^[Of 3.]\n:::\n\n$$\ny = 88\n$$\n\n"
        "![Flow of 325](a.png){width=80%}\n\n[^a]: See [@gnome2021].\n",
    )
    assert outline(loaded) == [
        (1, "text", "Of 240."),
        (2, "heading", "Results"),
        (3, "text", "It was [code] or 5–7, p = 0.03, [formula], $5 and $6 ([ref]) I² of HbA1c."),
        (4, "caption", "Flow of 325"),
        (5, "footnote", "See [@gnome2021]."),
        (6, "footnote", "Of 3."),
    ]
    assert "gone.bib was not read" in loaded.warnings[0]


TABLES = {
    "pipe.md": "| Outcome | Tea |\n|---|--:|\n| Sleep onset | -21.3 |\n\n: Table 1. Sleep {#tbl-a}",
    "grid.md": "+---------+-------+\n| Outcome | Tea   |\n+=========+=======+\n| Sleep   | -21.3 |\n"
    "| onset   |       |\n+---------+-------+\n\nTable: Table 1. Sleep",
    "simple.md": "Table 1. Sleep\n\n  Outcome         Tea\n  ------------- -----\n  Sleep onset  -21.3\n",
    "multiline.md": "--------------\nOutcome  Tea\n-------- -----\nSleep    -21.3\nonset\n\n--------------\n\n"
    ": Table 1. Sleep",
    "html.md": "<table><caption>Table 1. Sleep</caption><tr><th>Outcome<th>Tea<tr><td>Sleep onset<td>-21.3</table>",
    "tabs.txt": "Table 1. Sleep\nOutcome\tTea\nSleep onset\t-21.3\n",
    "booktabs.tex": "\\begin{table}[h]\\begin{tabular}{lp{2cm}}\\toprule Outcome & \\textbf{Tea} \\\\[2pt]"
    "\\cmidrule(lr){1-2}\\midrule\n Sleep onset & $-$21.3 \\\\ \\bottomrule\\end{tabular}"
    "\\caption{Table 1. Sleep}\\label{tab:1}\\end{table}",
}


@pytest.mark.parametrize("name", TABLES)
def test_a_cell_knows_its_row_its_column_and_its_caption(load, name):
    loaded = load(name, TABLES[name])
    assert values(loaded) == [("Sleep onset", "Tea", "-21.3", "Table 1. Sleep")]
    assert {each.number for each in loaded.draft.paragraphs} == {1, 2}


def test_latex_is_read_as_it_is_typeset(load, tmp_path):
    (tmp_path / "part.tex").write_text("In \\total{} gnomes \\ci{1}{\\total}, \\odd{3}{4}. \\input{part}")
    source = r"""\documentclass[12pt]{article}\newcommand{\total}{240}\newcommand{\ci}[2]{(CI #1 to #2)}
        \begin{document}\section{Results}\label{s1}
        \citet[p.~3]{a:1} saw 12\% % not 13
        and \SI{-1.5}{\milli\gram}, \num{2e-3}, \qty{5}{\percent}, $I^2 = - 4$, 1{,}204 (1--2)~\cite{b, c}.%
        \footnote{See \parencites[1]{d}{e}.} \vspace{2mm} M\"uller: ``so'' (Table~\ref{t2}).
        \begin{equation} y = 88 \end{equation}\begin{verbatim}77 %\end{verbatim}

        \input{part} \input{../outside}
        \begin{thebibliography}{99}\bibitem[G]{b} Gnome A.

        \newblock Tea. 2021.\end{thebibliography}\end{document} 66"""
    loaded = load("a.tex", source)
    assert texts(loaded) == [
        "Results",
        "@a:1 saw 12% and -1.5 mg, 2 × 10⁻³, 5%, I² = -4, 1,204 (1–2) [@b; @c]. Müller: “so” (Table [ref]).",
        "In 240 gnomes (CI 1 to 240), 3 4.",
        "Gnome A. Tea. 2021.",
        "See [@d; @e].",
    ]
    assert references(loaded) == [("b", "Gnome A. Tea. 2021.")]
    assert "includes itself" in loaded.warnings[0]
    assert "own folder" in loaded.warnings[1]
    assert "given as text" in load_text(source).warnings[0]
    assert "comment" in load("b.tex", "In 12% of 50 gnomes").warnings[0]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    "entries",
    [
        "References\n1. Gnome A. Tea. J Im Med\n2021;4:1.\n2. Pixie G. Bed. 2023;1:2.",
        "REFERENCES:\n[1] Gnome A. Tea. J Im Med 2021;4:1.\n[2] Pixie G. Bed. 2023;1:2.",
        "1) Gnome A. Tea. J Im Med 2021;4:1.\n\n2) Pixie G. Bed. 2023;1:2.",
    ],
)
def test_typed_reference_lists(load, name, entries):
    found = references(load(name, f"It helped [1].\n\n{entries}\n"))
    assert [(label, "Gnome" in text, "2021;4" in text) for label, text in found] == [
        ("1", True, True),
        ("2", False, False),
    ]


def test_references_by_author_and_year_need_no_heading(load):
    loaded = load("a.txt", "However, Gnome (2021). He saw 12.\n\nGnome, Alpha, and B. Troll. 2021. Tea. J 4: 1.")
    assert [kind for _, kind, _ in outline(loaded)] == ["text", "reference"]


def test_plain_text_with_and_without_empty_lines(load):
    wrapped = "Results\r\nGnomes who were given the tea fell asleep after\r\n21.3 minutes.\r\nNone snored."
    assert texts(load("a.txt", wrapped.encode("utf-16"))) == [
        "Results",
        "Gnomes who were given the tea fell asleep after 21.3 minutes.",
        "None snored.",
    ]
    assert texts(load("a.txt", "One.\nTwo.\n\n\n    Three.")) == ["One. Two.", "Three."]


def archive(name, content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as written:
        written.writestr("[Content_Types].xml" if name.startswith("word") else "mimetype", "")
        written.writestr(name, content)
    return data.getvalue()


OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
REFUSED = {
    "old.doc": (lambda: OLE, "invalid_draft", "old format"),
    "locked.docx": (lambda: OLE + "EncryptedPackage".encode("utf-16-le"), "draft_encrypted", "password"),
    "cut.docx": (lambda: word_file(paragraph("12"))[:-40], "invalid_draft", "damaged"),
    "broken.docx": (lambda: word_file("<w:p>"), "invalid_draft", "damaged"),
    "text.docx": (lambda: b"hello", "invalid_draft", "damaged"),
    "a.odt": (lambda: archive("content.xml", ""), "invalid_draft", "no Word document"),
    "bomb.docx": (lambda: archive("word/document.xml", bytes(41_000_000)), "draft_too_large", "Unpacked"),
    "a.pdf": (lambda: b"%PDF-1.7", "invalid_draft", "a PDF"),
    "a.txt": (lambda: b"picture " + bytes(range(1, 9)) * 9, "invalid_draft", "not text"),
    "empty.md": (lambda: b"\n", "invalid_draft", "no text"),
    "long.md": (lambda: b"word " * 200_001, "draft_too_large", "characters"),
    "deep.tex": (lambda: b"{" * 5000, "invalid_draft", "nested"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(load, name):
    content, code, cause = REFUSED[name]
    with pytest.raises(UserError) as refusal:
        load(name, content())
    assert refusal.value.code == code
    assert cause in refusal.value.message


PIECES = r"""\cite \SI \num \footnote \multicolumn \newcommand \bibitem \begin{tabular} \end{tabular} \caption \verb
    \frac \' \href \item { } [ ] $ & \\ % ^ _ 12 a | +--+ +==+ -- --- : <table> <tr> <td> <sup> [^1] ^[ ![ ]( ) 1. #
    References""".split()  # noqa: SIM905


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from([*PIECES, " ", "\n", "\n\n", "\t"]), max_size=14),
    st.sampled_from(["\\section{a}", "# a\n", ""]),
)
def test_any_markup_is_read_or_refused(pieces, opening):
    with suppress(UserError):
        numbers = [each.number for each in load_text(opening + "".join(pieces)).draft.paragraphs]
        assert sorted(set(numbers)) == list(range(1, len(set(numbers)) + 1))
