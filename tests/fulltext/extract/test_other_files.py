"""The readers of files without pages."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.worksheet.table import Table

from citeproof.rules.tables.reading import table_at
from harness import DATA, needs_data
from other_files import archive, epub, extracted, jats, workbook
from word_files import RAISED, paragraph, row, run, word_file
from zotero_fulltext.extract import UnreadablePdf
from zotero_fulltext.extract.files.number_formats import shown_number
from zotero_fulltext.text.description import Description
from zotero_fulltext.text.file_types import file_type_of

TABLE = """\
Table S1. Pain

| Outcome | Tea Mean | Tea SD | Water Mean | Water SD |
|---|---|---|---|---|
| Pain | −1.5 | 0.4 | 2.5 | 0.6 |
|  | 3.5 | 0.7 | 4.5 | 0.8 |
"""
HTML_TABLE = """<table><caption>Table S1. Pain</caption>
<tr><td rowspan="2">Outcome</td><td colspan="2">Tea</td><td colspan="2">Water</td></tr>
<tr><td>Mean</td><td>SD</td><td>Mean</td><td>SD</td></tr>
<tr><td rowspan="2">Pain</td><td>&minus;1.5</td><td>0.4</td><td>2.5</td><td>0.6</td></tr>
<tr><td>3.5</td><td>0.7</td><td>4.5</td><td>0.8</td></tr></table>"""


def text(name, data):
    return extracted(name, data).markdown


def cell(content, properties):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(content)}</w:tc>"


def word_table():
    starts, continued, wide = '<w:vMerge w:val="restart"/>', cell("", "<w:vMerge/>"), '<w:gridSpan w:val="2"/>'
    rows = [
        row(cell("Outcome", starts), cell("Tea", wide), cell("Water", wide)),
        row(continued, "Mean", "SD", "Mean", "SD"),
        row(cell("Pain", starts), "−1.5", "0.4", "2.5", "0.6"),
        row(continued, "3.5", "0.7", "4.5", "0.8"),
        row("Gone", "1", "2", "3", "4", properties="<w:del/>"),
    ]
    return word_file(paragraph("Table S1. Pain"), f"<w:tbl>{''.join(rows)}</w:tbl>")


def excel_table():
    def merge(sheet):
        for cells in ("A1:E1", "A3:A4", "B3:C3", "D3:E3", "A5:A6"):
            sheet.merge_cells(cells)
        sheet["B5"].number_format = "0.0;−0.0"

    header = [["Outcome", "Tea", None, "Water"], [None, "Mean", "SD", "Mean", "SD"]]
    return workbook(
        [["Table S1. Pain"], [], *header, ["Pain", -1.52, 0.4, 2.5, 0.6], [None, 3.5, 0.7, 4.5, 0.8]], merge
    )


def jats_table():
    rows = HTML_TABLE.replace("<caption>Table S1. Pain</caption>", "")
    return jats(f"<table-wrap><label>Table S1.</label><caption><title>Pain</title></caption>{rows}</table-wrap>")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.html", lambda: HTML_TABLE),
        ("a.epub", lambda: epub(HTML_TABLE)),
        ("a.xml", jats_table),
        ("a.docx", word_table),
        ("a.xlsx", excel_table),
    ],
)
def test_merged_cells_give_the_same_table_in_every_type(name, make):
    assert text(name, make()).removeprefix("## Outcomes\n\n") == TABLE


@pytest.mark.parametrize(
    "hidden",
    [
        "<script>SECRET</script>",
        "<!-- SECRET -->",
        "<template>SECRET</template>",
        "<noscript>SECRET</noscript>",
        "<span hidden>SECRET</span>",
        '<span style="DISPLAY : none !important">SECRET</span>',
        '<span style="visibility:hidden"><b>SECRET</b></span>',
        '<span style="opacity:0">SECRET</span>',
        '<span style="font-size:0">SECRET</span>',
        '<span style="color:#fff">SECRET</span>',
        '<span style="background:black">SECRET</span>',
        '<span style="color:rgb(255 255 255)">SECRET</span>',
        '<span style="color:hsl(0, 0%, 100%)">SECRET</span>',
        '<span style="position:absolute;color:transparent">SECRET</span>',
        '<span style="font-size:0"><b style="font-size:1.2em">SECRET</b></span>',
        "<span popover>SECRET</span>",
        '<span style="position:absolute;left:-9999px">SECRET</span>',
        '<span style="height:0;overflow:hidden">SECRET</span>',
        '<style>@media screen { p > .a:not(.b) { display: none } }</style><span class="a">SECRET</span>',
        '<style>.sr { clip: rect(0, 0, 0, 0) }</style><span class="sr">SECRET</span>',
        "<table><tr hidden><td>SECRET</td><td>1</td></tr></table>",
    ],
)
def test_what_a_page_does_not_show_is_left_out(hidden):
    assert text("a.html", f"<p>Before {hidden} after.</p>").split() == ["Before", "after."]


@pytest.mark.parametrize(
    "shown",
    [
        "<style>@media print { p { display: none } }</style><p>Shown</p>",
        "<style>@media (max-width: 600px) { p { display: none } }</style><p>Shown</p>",
        '<style>p { display: none } #a { display: block } p::after { display: none }</style><p id="a">Shown</p>',
        '<div style="background:#036"><p style="color:white">Shown</p></div>',
        '<div style="background:oklch(30% 0.1 250)"><p style="color:white">Shown</p></div>',
        '<div style="font-size:0"><p style="font-size:1rem">Shown</p></div>',
        '<div style="font-size:0"><p style="font-size:14px">Shown</p></div>',
        "<html><body></body></html><p>Shown</p>",
        "<html><head><title>Title</title><main>Shown</main>",
        pytest.param("<font>" * 900 + "Shown", id="nested"),
    ],
)
def test_what_a_page_shows_is_kept(shown):
    assert text("a.html", shown) == "Shown\n"


def test_a_page_keeps_its_numbers_apart_and_its_signs():
    page = """<h1>Tea</h1><h2>Results</h2><p>10<sup>&minus;6</sup>, 2<span style="vertical-align:super">3</span>,
    <img alt="−">4, 5<br>6, 7<img src="x">8, <del>48</del> 52 a~~b <math><mfrac><mn>1</mn><mn>2</mn></mfrac>
    <annotation>9</annotation></math></p><p># of cups</p>"""
    assert text("a.html", page).split("\n\n") == [
        "# Tea",
        "## Results",
        "10<sup>−6</sup>, 2<sup>3</sup>, −4, 5 6, 7 8, ~~48~~ 52 a~\\~b (1)/(2)",
        "\\# of cups\n",
    ]


def test_a_book_is_read_in_the_order_of_its_spine_with_its_style_sheet():
    metadata = "<dc:title>Tea</dc:title><dc:creator>Ana Varga</dc:creator><dc:date>2019-05-01</dc:date>"
    pages = ['<h1>One</h1><p>First<span class="aside">SECRET</span></p>', "<h1>Two</h1><h2>More</h2><p>No<br>XML</p>"]
    book = extracted("a.epub", epub(*pages, metadata=metadata))
    assert book.markdown == "## One\n\nFirst\n\n## Two\n\n### More\n\nNo XML\n"
    assert book.conversion.description == Description("Tea", "", ["Ana Varga"], "2019")
    assert book.conversion.quality.signals == ["hidden_text_left_out"]


def test_word_gives_only_what_it_shows():
    styles = (
        '<w:style w:styleId="H"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    )
    file = word_file(
        paragraph("Results", properties='<w:pStyle w:val="H"/>'),
        paragraph(
            "We found ",
            "<w:del><w:r><w:delText>48</w:delText></w:r></w:del>",
            f"<w:ins>{run('52')}</w:ins>",
            run(" SECRET", "<w:vanish/>"),
            run(" SECRET", '<w:rStyle w:val="Secret"/>'),
            run("SECRET", '<w:color w:val="FFFFFF"/>'),
            run("SECRET", '<w:color w:val="FEFEFE"/>'),
            run("SECRET", '<w:highlight w:val="black"/>'),
            run("SECRET", '<w:color w:val="003366"/><w:shd w:fill="003366"/>'),
            '<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math">'
            "<m:r><w:rPr><w:vanish/></w:rPr><m:t>SECRET</m:t></m:r></m:oMath>",
            "× 10",
            run("6", RAISED),
            run(" ³ ", '<w:rFonts w:ascii="Symbol"/>'),
            "<w:r><w:noBreakHyphen/></w:r>",
            run("3 ", '<w:shd w:fill="000000"/>'),
            run("cups", "<w:strike/>"),
            '<w:r><w:footnoteReference w:id="7"/></w:r>',
        ),
        paragraph("SECRET", properties='<w:pStyle w:val="Secret"/>'),
        styles=styles,
        footnotes=f'<w:footnote w:id="7">{paragraph("By count.")}</w:footnote>',
        comments=f'<w:comment w:id="1">{paragraph("SECRET")}</w:comment>',
    )
    assert text("a.docx", file).split("\n\n") == [
        "## Results",
        "We found 52 × 10<sup>6</sup> ≥ -3 ~~cups~~<sup>1</sup>",
        "## Notes",
        "<sup>1</sup> By count.\n",
    ]


def test_a_workbook_gives_only_what_it_shows():
    def change(sheet):
        sheet["B2"].number_format = "0.0%"
        sheet["C2"] = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))
        sheet["C4"].font = Font(color="FFFFFF")
        sheet.row_dimensions[3].hidden = True
        sheet.column_dimensions["D"].hidden = True
        sheet["XFD1048576"].number_format = "0.0"
        secret = sheet.parent.create_sheet("Secret")
        secret["A1"] = "SECRET"
        secret.sheet_state = "hidden"

    rows = [["What", "Share", "Cells", "SECRET"], ["Tea", 0.1235, None, 1], ["SECRET", 1], ["Day", date(2020, 3, 1), 5]]
    rows += [[], ["Note: a | b."], [], ["Arm", "n"], ["Water", 0.1 + 0.2]]
    assert text("a.xlsx", workbook(rows, change)).split("\n\n") == [
        "## Outcomes",
        "| What | Share | Cells |\n|---|---|---|\n| Tea | 12.4% | 10<sup>6</sup> |\n| Day | 2020-03-01 |  |",
        "Note: a | b.",
        "| Arm | n |\n|---|---|\n| Water | 0.3 |\n",
    ]


@pytest.mark.parametrize(
    ("font", "fill", "is_shown"),
    [
        (Font(color="FFFFFF"), "FFFFFF", False),
        (Font(color=Color(indexed=9)), None, False),
        (Font(color="FEFEFE"), None, False),
        (Font(color=Color(theme=1)), "FF000000", False),
        (Font(color=Color(theme=4)), Color(theme=4), False),
        (Font(size=1), None, False),
        (Font(color="FFFFFF"), Color(theme=4), True),
        (Font(color=Color(theme=0)), Color(theme=0, tint=-0.5), True),
        (Font(), "FFFFFF", True),
    ],
)
def test_a_cell_is_left_out_if_it_cannot_be_told_from_its_fill(font, fill, is_shown):
    def change(sheet):
        sheet["A1"].font = font
        sheet["A1"].fill = PatternFill("solid", fgColor=fill) if fill else PatternFill()

    assert ("Word" in text("a.xlsx", workbook([["Word"]], change))) is is_shown


def test_white_headings_of_a_styled_table_stay_and_white_words_in_a_cell_go():
    def change(sheet):
        for heading in sheet[1]:
            heading.font = Font(color="FFFFFF")
        sheet.add_table(Table(displayName="Harms", ref="A1:B2"))
        sheet["A4"] = CellRichText("Note", TextBlock(InlineFont(color="FFFFFF"), "SECRET"))

    shown = text("a.xlsx", workbook([["Event", "Tea"], ["Nausea", 12]], change))
    assert shown.endswith("| Event | Tea |\n|---|---|\n| Nausea | 12 |\n\nNote\n")


@pytest.mark.parametrize(("asks", "shown", "signals"), [(b"1", "", ["formulas_left_out"]), (b"0", "0", [])])
def test_the_zero_that_a_script_saves_for_a_formula_is_no_result(asks, shown, signals):
    saved = zipfile.ZipFile(io.BytesIO(workbook([["Event", "Tea", "Both"], ["Nausea", 12, "=B2*2"]])))
    members = {name: re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", saved.read(name)) for name in saved.namelist()}
    members["xl/workbook.xml"] = members["xl/workbook.xml"].replace(b'OnLoad="1', b'OnLoad="' + asks)
    book = extracted("a.xlsx", archive(members))
    assert f"| Nausea | 12 | {shown} |" in book.markdown
    assert book.conversion.quality.signals == signals


@pytest.mark.parametrize(
    ("days", "number_format", "shown"),
    [
        (12.5 / 1440, "mm:ss", "12:30"),
        (75 / 1440, "[mm]:ss", "75:00"),
        (1.5, "[h]:mm", "36:00"),
        (0.3125, "h:mm;@", "7:30"),
        (0.8125, "h:mm AM/PM", "19:30:00"),
        (72.34 / 86400, "m:ss.0", "1:12.3"),
        (45000, "mmm-yy", "2023-03"),
        (45000.5, "dd/mm/yyyy", "2023-03-15"),
        (45000.5123, "m/d/yy h:mm", "2023-03-15 12:17"),
    ],
)
def test_a_time_is_written_in_the_units_of_its_format(days, number_format, shown):
    book = workbook([[days]], lambda sheet: setattr(sheet["A1"], "number_format", number_format))
    assert text("a.xlsx", book) == f"## Outcomes\n\n{shown}\n"


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (2.675, "0.00", "2.68"),
        (-1234.5, "#,##0", "-1,235"),
        (-0.004, "0.00", "0.00"),
        (-0.35, "0.00;[Red]0.00", "-0.35"),
        (-0.35, "0.00_);(0.00)", "(0.35)"),
        (0.0004, '[<0.001]"<0.001";0.000', "<0.001"),
        (0.045, '[<0.001]"<0.001";.000', ".045"),
        (9.995e-5, "0.00E+00", "1.00E-04"),
        (12.5, '0.0"%"', "12.5%"),
        (1.5, "# ?/?", "1 1/2"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (5, ";;;", ""),
        (1200, "General", "1200"),
        (1e-12, "General", "1E-12"),
    ],
)
def test_a_number_is_written_as_its_format_shows_it(value, number_format, shown):
    assert shown_number(value, number_format) == shown


@given(st.floats(-1e300, 1e300), st.text('0#?.,%;"\\E+-/ []<=_*@', max_size=12))
def test_no_format_breaks_the_writing_of_a_number(value, number_format):
    assert isinstance(shown_number(value, number_format), str)
    assert float(shown_number(value, "General")) == float(f"{value:.15g}")


@given(
    st.lists(
        st.lists(st.from_regex(r"[-−]?[0-9]{1,4}([.,][0-9]{1,3})?", fullmatch=True), min_size=2, max_size=2), max_size=4
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_a_csv_file_keeps_every_cell(values, delimiter, encoding):
    rows = [["Outcome", "Tea, hot", "Water"], *(["Pain", *pair] for pair in values)]
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows(rows)
    header, _, *body = text("a.csv", written.getvalue().encode(encoding)).splitlines()
    assert [line[2:-2].split(" | ") for line in [header, *body]] == rows


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
def test_headings_stand_over_their_numbers_where_the_names_of_rows_have_none(name):
    assert text(name, "Tea\tWater\nNausea\t12\t20\nPain\t3\t4\n").startswith("|  | Tea | Water |")
    assert text(name, "Event\tTea\nNausea\t12\trare\nPain\t3\t\n").startswith("| Event | Tea |  |")


def test_a_lone_column_keeps_its_decimal_commas():
    assert text("a.csv", "Weight\n1,5\n2,25\n").split() == ["Weight", "1,5", "2,25"]


def test_a_row_without_numbers_after_a_gap_stays_in_its_table():
    assert text("a.csv", ",Title\n,Outcome,Tea\n,Pain,1\n\n,Sleep,NR\n").split("\n\n") == [
        "Title",
        "| Outcome | Tea |\n|---|---|\n| Pain | 1 |\n| Sleep | NR |\n",
    ]


def test_values_that_a_file_counts_to_its_header_do_not_become_headings():
    table = HTML_TABLE.replace("<tr>", "<thead><tr>", 1).replace("0.6</td></tr>", "0.6</td></tr></thead>")
    assert text("a.html", table) == TABLE


def test_the_last_row_of_a_long_table_has_its_headings():
    markdown = text("a.csv", "Site,Tea,Water\n" + "".join(f"Site {n},{n}.1,{n}.2\n" for n in range(500)))
    cells = table_at(markdown, markdown.index("499.2")).cells
    assert [(cell.label, cell.headings[0].text) for cell in cells[-1:]] == [("Site 499", "Water")]


def test_plain_text_has_headings_and_tables():
    written = "Tea\r\n===\r\n\r\nResults\r\nWe saw 12\r\n345 times.\r\n\r\nArm\tn\r\nTea\t12\r\n\r\n# of cups"
    expected = "# Tea\n\n## Results\n\nWe saw 12\n345 times.\n\n| Arm | n |\n|---|---|\n| Tea | 12 |\n\n\\# of cups\n"
    assert text("a.txt", written) == expected
    assert text("a.md", "## Results\n\n3*4 or 5*6 <!-- SECRET -->\n\n- 7") == "## Results\n\n3*4 or 5*6\n\n- 7\n"


def test_an_article_has_its_floats_where_they_are_cited_and_no_peer_review():
    body = """<sec><label>2</label><title>Results</title><p>Of 12<xref ref-type="bibr">3</xref> cups
    (<xref rid="f">Figure 1</xref>), <inline-graphic/>4 were <mml:math><mml:msup><mml:mn>10</mml:mn><mml:mn>6</mml:mn>
    </mml:msup></mml:math>.</p></sec><sec><title>Discussion</title></sec>"""
    back = """<floats-group><fig id="f"><label>Figure 1</label><caption><p>Cups</p></caption></fig></floats-group>
    <sub-article><front/><body><p>SECRET</p></body></sub-article>"""
    assert text("a.xml", jats(body, back=back)).split("\n\n") == [
        "## 2 Results",
        "Of 12<sup>3</sup> cups (Figure 1), \ufffd4 were 10<sup>6</sup>.",
        "Figure 1 Cups",
        "## Discussion\n",
    ]


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.csv", lambda: b"", "empty"),
        ("a.csv", lambda: workbook([[1]]), "corrupt"),
        ("a.txt", lambda: bytes(range(256)) * 4, "not_text"),
        ("a.docx", lambda: word_table()[:-50], "corrupt"),
        ("a.xlsx", lambda: archive({"a.txt": "a"}), "corrupt"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.docx", lambda: archive({"word/document.xml": " " * 41_000_000}), "too_large"),
        ("a.html", lambda: "<table>" + '<tr><td colspan="999" rowspan="999">1</td>' * 99, "too_large"),
        ("a.xml", lambda: "<records/>", "unsupported_type"),
        ("a.xml", lambda: '<!DOCTYPE a [<!ENTITY e SYSTEM "a.txt">]><article><front/>&e;</article>', "corrupt"),
        (
            "a.epub",
            lambda: epub("a", **{"META-INF/encryption.xml": '<a><CipherReference URI="book/page%200.xhtml"/></a>'}),
            "encrypted",
        ),
    ],
)
def test_a_file_that_cannot_be_read_has_its_reason(name, make, reason):
    with pytest.raises(UnreadablePdf, match=reason):
        extracted(name, make())


def test_the_name_of_a_file_outranks_a_vague_content_type():
    assert file_type_of("Data.CSV", "application/vnd.ms-excel") == "csv"
    assert file_type_of("www.example.org", "text/html; charset=utf-8") == "html"
    assert file_type_of("data.xls", "application/vnd.ms-excel") is None


@needs_data("papers")
def test_every_number_in_the_cells_of_real_articles_is_kept():
    number = re.compile(r"[−-]?\d+(?:\.\d+)?")
    for paper in json.loads((DATA / "papers" / "papers.json").read_bytes())[:12]:
        file = DATA / "papers" / f"{paper['slug']}.xml"
        article = extracted(file.name, file.read_bytes())
        cells = etree.parse(file, etree.XMLParser(recover=True)).xpath("//td[not(*)]/text()")
        assert not Counter(number.findall(" ".join(cells))) - Counter(number.findall(article.markdown)), file.name
        assert article.conversion.description.doi.lower() == paper["doi"].lower()
