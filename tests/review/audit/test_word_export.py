"""The Word document, read back as python-docx and LibreOffice read it."""

import io
import re
import shutil
import subprocess

import docx
import pymupdf
import pytest

from analyses import shapes
from citeproof import Reviews
from citeproof.formats.figures.analysis_plot import analysis_sheets
from citeproof.formats.figures.svg import SIZE
from citeproof.formats.word.layout import FIGURE_PAGE, figure_page
from harness import sql
from trials import binary, enter
from whole_reviews import grade, screened, whole_review


def opened(review):
    return docx.Document(io.BytesIO(review.export_docx()["files"]["review.docx"]))


def text_of(document):
    return "\n".join(paragraph.text for paragraph in document.paragraphs)


def rows_of(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


@pytest.fixture
def new(tmp_path):
    return Reviews(tmp_path).create("Tea", "Does it help?")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    review = whole_review(Reviews(tmp_path_factory.mktemp("whole")).create("Tea for gnomes", "Does it help?"), 4)
    return review, opened(review)


def test_the_text_states_the_records_counts_and_results(whole):
    review, document = whole
    text = text_of(document)
    result = review.synthesis_table()["syntheses"][0]
    for stated in (
        "We searched these sources: PubMed (2024-04-01).",
        "Cohen's κ of their first votes was 1.00",
        "We screened 9 records, and excluded 3 by title and abstract.",
        "We assessed 6 reports in full, and excluded 2. The review includes 4 studies",
        f"In 4 studies with {result['participants']:,} participants, the risk ratio of Tea against Water was "
        f"{result['estimate']:.2f} (95% CI {result['ci_lower']:.2f} to {result['ci_upper']:.2f}",
        "The certainty of the evidence was low. Downgraded one level for risk of bias",
        "Left out because no result was recorded for this outcome: Иванова 1904.",
        "Without the studies at high risk of bias (Sprite 1902)",
        "Hartung and Knapp",
        "[Check: this result rests on rows that may be wrong, of Pixie 1901",
        review.export_record()["head_hash"],
    ):
        assert stated in text
    assert "not finished" not in text


def test_it_has_headings_repeated_header_rows_and_described_figures(whole):
    _, document = whole
    chapters = [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == "Heading 1"]
    assert chapters == ["Before you submit", "Methods", "Results", "Tables", "Figures"]
    assert [section.page_width > section.page_height for section in document.sections] == [False, True, False]
    assert all(table.rows[0]._tr.xpath("w:trPr/w:tblHeader") for table in document.tables)
    assert len(document.inline_shapes) == 6
    assert all(shape._inline.docPr.get("descr") for shape in document.inline_shapes)


def test_each_table_and_figure_is_mentioned_in_order(whole):
    _, document = whole
    for kind, count in (("Table", 5), ("Figure", 6)):
        for style in ("Body Text", "Caption"):
            text = " ".join(paragraph.text for paragraph in document.paragraphs if paragraph.style.name == style)
            assert list(map(int, re.findall(rf"{kind} (\d+)", text))) == list(range(1, count + 1))


def test_the_tables_have_reasons_flags_and_footnotes(whole):
    _, document = whole
    _, excluded, included, characteristics, findings = map(rows_of, document.tables)
    assert [(row[0], row[-1]) for row in excluded[1:]] == [
        ("Leprechaun 1905", "Not gnomes"),
        ("Nguyễn 1906", "Not gnomes"),
    ]
    assert len(included) == len(characteristics) == 5
    assert characteristics[1][1].endswith("[Check: supplied text only.]")
    assert findings[1][5].startswith("⊕⊕◯◯ Lowa,b")
    assert findings[2][5].startswith("Not graded [Authors:")
    assert "b Downgraded one level for imprecision: Few events" in text_of(document)


def test_an_empty_review_claims_nothing(new):
    document = opened(new)
    assert (len(document.tables), len(document.inline_shapes)) == (0, 0)
    assert "The review is not finished" in text_of(document)
    assert "We " not in text_of(document)


def test_a_stale_grade_a_failed_analysis_and_an_outside_edit_are_shown(new, tmp_path):
    enter(new, 1, binary(5, 50, 10, 50))
    withdrawn = enter(new, 1, binary(6, 50, 10, 50), "Snoring")
    new.synthesis_record("Sleep", "rr")
    new.synthesis_record("Snoring", "rr")
    grade(new, 1)
    enter(new, 2, binary(20, 50, 10, 50))
    enter(new, 2, binary(7, 50, 10, 50) | {"source_text": "Another text."}, "Hats")
    new.record_retract("evidence", withdrawn, "Wrong trial")
    sql(tmp_path / "reviews" / f"{new.review_id}.db", "update evidence set notes = 'Changed' where id = 1")
    document = opened(new)
    for shown in (
        "was high. [Check: the result has changed since it was graded.",
        "[Check: this analysis has no result.",
        "[Check: the record was edited outside CiteProof. Any number",
        "Edits outside CiteProof",
    ):
        assert shown in text_of(document)
    assert "[Check: quote not verified" in rows_of(document.tables[-1])[1][-1]


def test_a_report_is_listed_whichever_reference_it_was_screened_by(new):
    new.records_import("PubMed", text="PMID- 2\nTI  - Socks\nJT  - Hosiery\nAID - 10.5555/socks [doi]\n")
    new.screening_record("pmid:2", "title_abstract", "include")
    new.screening_record("pmid:2", "full_text", "exclude", reason="No tea")
    _, excluded = opened(new).tables
    assert rows_of(excluded)[1][1:] == ["Socks", "Hosiery", "10.5555/socks", "No tea"]


def test_readers_see_letters_and_words_in_place_of_references_and_fields(new):
    titles = "Socks and sleep", "Hats and dreams", "Tea at night", "A bed of moss"
    new.records_import(
        "PubMed", text="".join(f"TY  - JOUR\nTI  - {t}\nAU  - Elf, A.\nPY  - 2021\nER  -\n" for t in titles)
    )
    for number in (1, 2, 3, 4):
        new.screening_record(f"record:{number}", "title_abstract", "include")
        new.screening_record(f"record:{number}", "full_text", "include" if number > 1 else "exclude", reason="Socks")
    for number in (2, 3):
        enter(new, number, binary(number, 50, 10, 50), paper_ref=f"record:{number}")
    new.synthesis_record("Sleep", "rr")
    document = opened(new)
    rows = [row for table in document.tables for row in rows_of(table)]
    assert ["Elf 2021 [a]", "Socks and sleep"] in [row[:2] for row in rows]
    assert ["Elf 2021 [d]", "A bed of moss"] in [row[:2] for row in rows]
    assert "Elf 2021 [d]" in text_of(document)
    assert re.findall(r"record:\d|\w+_\w+", text_of(document) + str(rows)) == []


def test_counts_that_are_not_final_say_so(new):
    screened(new, 1)
    new.records_import("Embase", text="PMID- 99\nTI  - Socks\n")
    assert "these counts are not final" in text_of(opened(new))


def test_without_a_consensus_no_count_is_stated(new):
    for reviewer in ("Ann", "Bo"):
        new.screening_record("pmid:1", "title_abstract", "include", reviewer=reviewer)
    text = text_of(opened(new))
    assert "there is no consensus" in text
    assert "We screened" not in text


def test_agreement_between_an_assistants_votes_carries_its_caution(review):
    for reviewer in ("primary", "second"):
        review.screening_record(paper_ref="pmid:1", stage="title_abstract", decision="include", reviewer=reviewer)
    text = text_of(opened(Reviews(review.folder).open(review.id)))
    assert "first votes is not defined. [Check: On 1 of 1 paper(s)" in text


def test_a_users_text_stays_text_and_many_fields_get_rows(tmp_path):
    odd = "a\x01b\ufffe </w:t> & {PAGE} " + "W" * 300
    review = Reviews(tmp_path).create(odd, odd)
    fields = [{"field": f"Field {number}", "value": odd, "quote": odd} for number in range(9)]
    review.study_record("pmid:1", fields, source_text=odd)
    document = opened(review)
    shown = "ab </w:t> & {PAGE} " + "W" * 300
    assert document.paragraphs[0].text == shown
    (table,) = document.tables
    assert [row[2].split(" [")[0] for row in rows_of(table)] == ["Value", *[shown] * 9]
    assert sum(column.width.mm for column in table.columns) == pytest.approx(267, abs=1)


def test_a_plot_of_sixty_studies_keeps_six_points():
    page, scale = figure_page(analysis_sheets(shapes()["sixty"]))
    assert page == FIGURE_PAGE
    assert SIZE * 72 / 96 * scale >= 6


def test_the_command_and_the_tool_write_it_and_never_replace_a_manuscript(review, tmp_path):
    (saved,) = review.export_create(format="docx")["files"]
    target = tmp_path / "Review.DOCX"
    for _ in range(2):
        review.command("export", "-o", target)
    document = docx.Document(target)
    assert text_of(document) == text_of(docx.Document(review.folder / "exports" / saved))

    document.add_paragraph("Our discussion")
    document.save(target)
    edited = target.read_bytes()
    assert review.command("export", "-o", target, status=2)["code"] == "invalid_output"
    assert target.read_bytes() == edited
    assert "docx alone" in review.refusal("export_create", subject="studies", format="docx")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_shows_it_all_within_the_pages(whole, tmp_path):
    _, document = whole
    document.save(tmp_path / "review.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "review.docx"], cwd=tmp_path, check=True)
    with pymupdf.open(tmp_path / "review.pdf") as pdf:
        text = "".join(page.get_text() for page in pdf)
        boxes = [(page.rect, image["bbox"]) for page in pdf for image in page.get_image_info()]
    assert "Table 5 is the summary of findings." in text
    assert len(boxes) == 6
    assert all(page.contains(box) for page, box in boxes)
