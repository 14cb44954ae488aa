"""The exports of particular vendors, workbooks and archives. The papers and people in them are invented."""

import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pytest

from citeproof.importers import MAX_BYTES, Allowance, read_export, read_exports, workbook
from citeproof_shared.errors import UserError

PAPER = ("Tea and sleep", 2021, "Sleep Notes", "12", "3", "101-109", "10.5555/tea")
RIS = "TY  - JOUR\nTI  - {}\nER  - \n"
OVID = """Database: Ovid MEDLINE(R) ALL <1946 to May 01, 2026>
Search Strategy:
1     tea.mp. (2)

<1>
Unique Identifier
  99000001
Title
  Tea and
  sleep
Source
  {source}
Status
  MEDLINE
Authors
  Varga I;  Oke P
Authors Full Name
  Varga, Ilona;  Oke,
  Peter
Digital Object Identifier
  https://dx.doi.org/10.5555/tea
Link to the Ovid Full Text or citation:
  https://example.org/1

"""
WORK = {
    "id": "https://openalex.org/W1",
    "doi": "https://doi.org/10.5555/tea",
    "display_name": "Tea and sleep",
    "publication_year": 2021,
    "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/99000001"},
    "primary_location": {"source": {"display_name": "Sleep Notes"}},
    "authorships": [{"author": {"display_name": "Ilona Varga"}}, {"author": {"display_name": "Peter Oke"}}],
    "biblio": {"volume": "12", "issue": "3", "first_page": "101", "last_page": "109"},
    "abstract_inverted_index": {"tea": [0, 2], "or": [1]},
}
CSL = {
    "type": "article-journal",
    "title": "Tea and sleep",
    "author": [{"family": "Berg", "non-dropping-particle": "van", "given": "Ilona"}, {"literal": "Tea Trial Group"}],
    "issued": {"date-parts": [["2021", 3]]},
    "container-title": "Sleep Notes",
    "volume": 12,
    "issue": "3",
    "page": "101-109",
    "DOI": "10.5555/tea",
}
ARTICLE = """<PubmedArticle><MedlineCitation><PMID>99000001</PMID><DateRevised><Year>2025</Year></DateRevised>
<Article><Journal><JournalIssue><Volume>12</Volume><Issue>3</Issue><PubDate><MedlineDate>2021 Dec-2022 Jan</MedlineDate>
</PubDate></JournalIssue><Title>Sleep Notes</Title></Journal><ArticleTitle>Tea and <i>sleep</i></ArticleTitle>
<Pagination><MedlinePgn>101-109</MedlinePgn></Pagination><ELocationID EIdType="doi">10.5555/tea</ELocationID>
<Abstract><AbstractText Label="AIM">Caf&eacute;s.</AbstractText><AbstractText>None.</AbstractText></Abstract>
<AuthorList><Author><LastName>Varga</LastName><ForeName>Ilona</ForeName></Author>
<Author><CollectiveName>Tea Trial Group</CollectiveName></Author></AuthorList></Article>
<CommentsCorrectionsList><CommentsCorrections><PMID>5</PMID></CommentsCorrections></CommentsCorrectionsList>
</MedlineCitation><PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId>
</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>"""
PUBMED = (
    '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n<PubmedArticleSet>{}</PubmedArticleSet>'
)
CELLS = ["Tea and sleep", "王明远;李晓川;", "2021", "Sleep Notes", "12", "3", "101-109", "10.5555/tea"]
CNKI = ["Title-题名", "Author-作者", "PubTime-发表时间", "Source-文献来源", "Volume-卷", "Period-期"]
CNKI += ["PageCount-页码", "DOI-DOI"]
NOTEEXPRESS = ["Title", "Author", "Year", "Journal", "Volume", "Issue", "Pages", "DOI"]
CHINESE_NAMES = ["王明远", "李晓川"]
NAMES = ["Varga, Ilona", "Oke, Peter"]


def labelled(form, labels):
    return "".join(form.format(label, cell) for label, cell in zip(labels, CELLS, strict=True))


def html_row(cells):
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


EXPORTS = [
    ("ovid", OVID.format(source="Sleep Notes. 12(3):101-109, 2021 Mar.") * 2, NAMES),
    (
        "ovid",
        "<1. >\nVN  - Ovid Technologies\nAU  - Varga, Ilona [Author]\nAU  - Oke, Peter 1,2\nTI  - Tea and sleep\n"
        "SO  - Sleep Notes March/April 2021;12(3):101-109\nIS  - 1234-5678\nDI  - 10.5555/tea\n\n" * 2,
        NAMES,
    ),
    (
        "refworks",
        "RT Journal Article\nID 1\nA1 Varga,Ilona\nA1 Oke,Peter\nT1 Tea and sleep\nJF Sleep Notes\nYR 2021\nVO 12\n"
        "IS 3\nSP 101\nOP 109\nDO 10.5555/tea\n\n" * 2,
        ["Varga,Ilona", "Oke,Peter"],
    ),
    (
        "refworks",
        "RT Journal Article\nSR 1\nA1 王明远;李晓川;\nT1 Tea and sleep\nJF Sleep Notes\nYR 2021\nIS 3\nvo 12\n"
        "OP 101-109\nDO 10.5555/tea\nDS CNKI\n\n" * 2,
        CHINESE_NAMES,
    ),
    ("cnki", labelled("{}:  {}\n", CNKI) * 2, CHINESE_NAMES),
    ("cnki", ("SrcDatabase-来源库: 期刊\n" + labelled("{}: {}\n", CNKI) + "\n") * 2, CHINESE_NAMES),
    ("noteexpress", ("{Reference Type}: Journal Article\n" + labelled("{{{}}}: {}\n", NOTEEXPRESS)) * 2, CHINESE_NAMES),
    (
        "html",
        f"<html><table>{html_row(CNKI)}{html_row(CELLS)}{html_row(CNKI[::-1])}{html_row(CELLS[::-1])}</table>",
        CHINESE_NAMES,
    ),
    (
        "csv",
        "Título,Autor/es,Año de publicación,Título de la fuente,Volumen,Número,Páginas,DOI\n"
        + (",".join(CELLS) + "\n") * 2,
        CHINESE_NAMES,
    ),
    ("pubmed_xml", PUBMED.format(ARTICLE * 2), ["Varga, Ilona", "Tea Trial Group"]),
    ("csl_json", json.dumps([CSL, CSL], indent=1), ["van Berg, Ilona", "Tea Trial Group"]),
    ("csl_json", f"```json\n{json.dumps([CSL, CSL])}\n```\n", ["van Berg, Ilona", "Tea Trial Group"]),
    ("openalex_json", json.dumps({"meta": {"count": 2}, "results": [WORK, WORK]}), ["Ilona Varga", "Peter Oke"]),
    ("openalex_json", (json.dumps(WORK) + "\n") * 2, ["Ilona Varga", "Peter Oke"]),
]


def citation(one):
    return one.title, one.year, one.journal, one.volume, one.issue, one.pages, one.doi


def first(content):
    return read_export(content).references[0]


@pytest.mark.parametrize(("name", "text", "authors"), EXPORTS, ids=[name for name, _, _ in EXPORTS])
def test_each_vendor(name, text, authors):
    export = read_export(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (export.format, export.warnings) == (name, [])
    assert [(citation(one), one.authors) for one in export.references] == [(PAPER, authors)] * 2
    assert export.columns_used


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Sleep Notes. 12 (3) (pp 101-109), 2021. Date of Publication: 01 Mar 2021.", ("12", "3", "101-109")),
        ("Sleep Notes. 12(3) (no pagination), 2021. Article Number: 1999.", ("12", "3", "")),
        ("Sleep Notes. Vol.12(3), Mar 2021, pp. 1999-2005.", ("12", "3", "1999-2005")),
        ("Sleep Notes. 1999:e2005, 2021 03 01.", ("1999", "", "e2005")),
        ("Sleep Notes. 12 Suppl 1:S1-S9, 2021.", ("12 Suppl 1", "", "S1-S9")),
        ("Sleep Notes. 12(3), Nov. 16, 2021.", ("12", "3", "")),
        ("Sleep Notes. 2021 Mar 01.", ("", "", "")),
        ("Sleep Notes. 2021.", ("", "", "")),
    ],
)
def test_ovids_source_lines(source, expected):
    one = first(OVID.format(source=source))
    assert (one.journal, one.year, (one.volume, one.issue, one.pages)) == ("Sleep Notes", 2021, expected)


def test_only_medlines_identifier_is_a_pmid_in_ovid():
    assert first(OVID).pmid == "99000001"
    assert first(OVID.replace("  MEDLINE", "  Embase")).pmid == ""


def test_ovids_numbered_ris_is_still_ris():
    assert read_export("<1. >\n" + RIS.format("A") + "<2. >\n" + RIS.format("B")).format == "ris"


def test_pubmeds_books_and_abstracts():
    book = """<PubmedBookArticle><BookDocument><PMID>7</PMID><Book><BookTitle>Teas</BookTitle>
    <PubDate><Year>2019</Year></PubDate><AuthorList Type="editors"><Author><LastName>Ed</LastName></Author></AuthorList>
    </Book>{}</BookDocument></PubmedBookArticle>"""
    part = "<ArticleTitle>Mint</ArticleTitle><AuthorList><Author><LastName>Oke</LastName></Author></AuthorList>"
    article, chapter, whole = read_export(PUBMED.format(ARTICLE + book.format(part) + book.format(""))).references
    assert (article.pmid, article.abstract) == ("99000001", "AIM: Cafés. None.")
    assert (chapter.title, chapter.journal, chapter.authors, chapter.ris_type) == ("Mint", "Teas", ["Oke"], "CHAP")
    assert (whole.title, whole.year, whole.authors, whole.pmid, whole.ris_type) == ("Teas", 2019, [], "7", "BOOK")


def test_openalex_gives_its_abstract_and_pmid():
    one = first(json.dumps([WORK]))
    assert (one.abstract, one.pmid) == ("tea or tea", "99000001")


def test_a_trial_is_the_same_from_ictrps_xml_and_csv():
    trial = {"TrialID": "NCT1", "Public title": "", "Scientific title": "Tea", "Date registration3": "20210301"}
    trial |= {"Source Register": "ISRCTN", "Condition": "Insomnia", "Intervention": "Tea"}
    elements = "".join("<{0}>{1}\n</{0}>".format(name.replace(" ", "_"), value) for name, value in trial.items())
    as_xml = f"<Trials_downloaded_from_ICTRP><Trial>{elements}</Trial></Trials_downloaded_from_ICTRP>"
    for one in first(as_xml), first(",".join(trial) + "\n" + ",".join(trial.values())):
        assert (one.title, one.year, one.journal, one.accession) == ("Tea", 2021, "ISRCTN", "NCT1")
        assert one.abstract == "Condition: Insomnia Intervention: Tea"


def test_abstrackrs_unlabelled_rows_are_short_and_the_last_is_not_ended():
    text = "title,authors,consensus\nA,Oke P,1\ncitations that are not yet labeled by anyone\nB,Oke P"
    assert [one.title for one in read_export(text).references] == ["A", "B"]


def excel(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def edited(book, old, new):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


BOOK = excel(Hits=[["Title", "Year"], ["A", 2020], ["B", 2021]])


def test_a_workbook_with_several_sheets_title_rows_numbers_and_dates():
    export = read_export(
        excel(
            About=[["Title", "My review"], ["Author", "Oke"], ["Date", "May"]],
            PubMed=[
                ["Title:", "Hits", "Date:", datetime(2026, 5, 1)],
                [],
                [None, "Title", "Date", "PMID", "Issue"],
                [None, 1984, datetime(2021, 3, 1), 99000001.0, datetime(2026, 3, 4), "a remark"],
                [None, "One_x000D_\nline"],
            ],
            Embase=[["Year", "Title"], [2019, "C"]],
        )
    )
    found = [(one.title, one.year, one.pmid, one.issue) for one in export.references]
    assert found == [("1984", 2021, "99000001", ""), ("One line", None, "", ""), ("C", 2019, "", "")]
    assert (export.format, export.columns_not_used) == ("xlsx", ["column 1", "column 6"])
    dates, about, *counts = export.warnings
    assert "turned into dates" in dates and '"About"' in about and "not read" in about
    assert counts == ['The sheet "PubMed" gave 2 of the records.', 'The sheet "Embase" gave 1 of the records.']


def test_rows_beyond_a_sheets_stated_size_are_read():
    assert len(read_export(edited(BOOK, b'ref="A1:B3"', b'ref="A1:A2"')).references) == 2


def test_an_archive_with_folders_litter_and_mixed_formats():
    members = {
        "b/2.xlsx": BOOK,
        "a/": "",
        "a/deep/1.ris": RIS.format("C"),
        "__MACOSX/a/._1.ris": b"\0\5",
        ".DS_Store": "x",
    }
    found = [
        (name, export.format, len(export.references)) for name, export in read_exports(zipped(members), Allowance())
    ]
    assert found == [("a/deep/1.ris", "ris", 1), ("b/2.xlsx", "xlsx", 2)]


ENTITIES = '<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (zipped({"1.ris": RIS.format("A"), "in/2.ris": "words"}), "in/2.ris: Its format was not recognised"),
        (zipped({"inner.zip": zipped({"1.ris": RIS.format("A")})}), "inner.zip: It is an archive inside"),
        (zipped({"1.ris": RIS.format("A")}).replace(b"PK\1\2\x14\3\x14\0\0", b"PK\1\2\x14\3\x14\0\1"), "password"),
        (zipped({}), "holds no file"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "a document"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls\), a workbook with a password"),
        (BOOK[:-100], "damaged workbook"),
        (edited(BOOK, b"</sheetData>", b""), "workbook is damaged"),
        (edited(BOOK, b"<worksheet ", ENTITIES.encode() + b"<worksheet "), "entities"),
        (excel(Doses=[["Dose", "Year"], [1, 2020]]), "No sheet"),
        (excel(Hits=[["Title", "Year"], [None, "soon"]]), 'Sheet "Hits": Line 2: the record has no title'),
        (ENTITIES + "<PubmedArticleSet>&b;</PubmedArticleSet>", "declares an entity"),
        (PUBMED.format(ARTICLE)[:-5], "cut short"),
        (json.dumps([CSL, CSL])[:-1], "cut short"),
        (json.dumps([CSL, CSL])[:-9], "cut short"),
        (json.dumps([CSL, 7]), "no record"),
        ('{"title": "A package", "version": 1}', "neither CSL"),
        ('[{"a":' + "[" * 100_000, "too large"),
        (f"<table>{html_row(CNKI)}{html_row(CELLS)}", "cut short"),
        ("<html>\n<title>\nSign in\n</title>\n</html>", "web page"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_is_refused(content, said):
    with pytest.raises(UserError, match=said):
        read_export(content)


def test_packed_files_count_with_their_unpacked_size(monkeypatch):
    batches = zipped({"1.ris": RIS.format("A" * 600), "2.ris": RIS.format("B" * 600)})
    for content, allowance in (batches, Allowance(size=1000)), (BOOK, Allowance(size=len(BOOK))):
        with pytest.raises(UserError, match=f"{MAX_BYTES // 10**6} MB, unpacked"):
            read_exports(content, allowance)
    with pytest.raises(UserError, match="500,000 records"):
        read_exports(batches, Allowance(records=1))
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", len(BOOK))
    with pytest.raises(UserError, match="A workbook may unpack"):
        read_export(BOOK)
