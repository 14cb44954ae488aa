"""No record vanishes from an export, and none is invented, without a word."""

import csv
import io
import json
from html import escape
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeproof.importers import decoding, read_export
from citeproof_shared.errors import UserError
from citeproof_shared.stamps import sha256_text

# Words that are headings, tags or delimiters in some format.
WORDS = ["Title", "Abstract", "PubMed", "Year", "Authors", "TY", "RT", "<1> x", '"', ",", ";", "&", "1984", "死", "tea"]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
papers = st.lists(st.tuples(phrases, phrases, st.integers(1990, 2030)), min_size=1, max_size=6)


def each(form, quote=str, around="{}"):
    """Return a writer that fills the form with each paper's title, journal and year."""
    return lambda rows: around.format("".join(form.format(quote(a), quote(b), year) for a, b, year in rows))


def as_table(delimiter):
    def write(rows):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows([("Title", "Journal", "Year"), *rows])
        return file.getvalue()

    return write


def as_csl(rows):
    items = [{"title": title, "container-title": journal, "issued": {"raw": year}} for title, journal, year in rows]
    return json.dumps(items, indent=1) + "\n"


WRITERS = {
    "ris": each("TY  - JOUR\nTI  - {}\nJF  - {}\nPY  - {}\nER  - \n"),
    "nbib": each("PMID- 1\nTI  - {}\nJT  - {}\nDP  - {}\n\n"),
    "wos": each("PT J\nTI {}\nSO {}\nPY {}\nER\n\n"),
    "endnote": each("%0 Journal Article\n%T {}\n%J {}\n%D {}\n\n"),
    "refworks": each("RT Journal Article\nT1 {}\nJF {}\nYR {}\n\n"),
    "ovid": each("<1>\nTitle\n  {}\nJournal Name\n  {}\nYear of Publication\n  {}\n\n"),
    "cnki": each("Title-题名: {}\nSource-文献来源: {}\nYear-年: {}\n\n"),
    "noteexpress": each("{{Reference Type}}: Book\n{{Title}}: {}\n{{Journal}}: {}\n{{Year}}: {}\n\n"),
    "bibtex": each("@article{{key,\ntitle = {{{}}},\njournal = {{{}}},\nyear = {}\n}}\n"),
    "csv": as_table(","),
    "tsv": as_table("\t"),
    "csl_json": as_csl,
    "html": each("<tr><td>{}<td>{}<td>{}\n", escape, "<table><tr><th>Title<th>Journal<th>Year\n{}</table>\n"),
    "endnote_xml": each(
        "<record><title>{}</title><full-title>{}</full-title><year>{}</year></record>\n",
        escape,
        "<xml><records>{}</records></xml>\n",
    ),
    "ictrp_xml": each(
        "<Trial><Public_title>{}</Public_title><Source_Register>{}</Source_Register>"
        "<Date_registration>1/2/{}</Date_registration></Trial>\n",
        escape,
        "<Trials_downloaded_from_ICTRP>\n{}</Trials_downloaded_from_ICTRP>\n",
    ),
    "pubmed_xml": each(
        "<PubmedArticle><MedlineCitation><Article><ArticleTitle>{}</ArticleTitle><Journal><Title>{}</Title></Journal>"
        "<ArticleDate><Year>{}</Year></ArticleDate></Article></MedlineCitation></PubmedArticle>\n",
        escape,
        "<PubmedArticleSet>\n{}</PubmedArticleSet>\n",
    ),
}
TWO_PAPERS = [("Tea", "Sleep", 2020), ("Mint", "Herbs", 2021)]


def titles(text):
    return [one.title for one in read_export(text).references]


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(papers)
def test_every_record_that_is_written_is_read(name, rows):
    export = read_export(WRITERS[name](rows).encode())
    assert [(one.title, one.journal, one.year) for one in export.references] == rows


@pytest.mark.parametrize("first", WRITERS)
def test_two_joined_files_give_all_their_records_or_say_that_they_do_not(first):
    for second, write in WRITERS.items():
        try:
            export = read_export(WRITERS[first](TWO_PAPERS) + write(TWO_PAPERS))
        except UserError:
            continue
        is_whole = [one.title for one in export.references] == ["Tea", "Mint"] * 2
        assert is_whole or "passed over" in "".join(export.warnings), second


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_of_many_blocks_is_read_as_one_of_one_block(name):
    text = "\n" + WRITERS[name]([(f"Tea {number}", "Café", 2020) for number in range(60)])
    whole = read_export(text)
    assert whole.sha256 == sha256_text(text.strip())
    with patch.object(decoding, "BLOCK_CHARACTERS", 300):
        assert read_export(text) == whole
        assert read_export(text.replace("\n", "\r\n").encode("utf-16")) == whole


@pytest.mark.parametrize("name", ["ris", "csv", "csl_json", "html", "pubmed_xml"])
def test_a_record_that_does_not_end_is_refused(name):
    with pytest.raises(UserError, match="10,000,000 characters"):
        read_export(WRITERS[name]([*TWO_PAPERS, ("x" * 12_500_000, "Sleep", 2020)]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Title,Year,Database,Stage\nA,2020,PubMed,Title\nB,2021,Embase,Abstract\n", ["A", "B"]),
        ("Title,Database,Stage\nYoga for insomnia,PubMed,Title\nB,Embase,Abstract\n", ["Yoga for insomnia", "B"]),
        ("Title,Year\nA,2020\nID,Authors,Title\n1,Oke P,B\n", ["A", "B"]),
        ("TY  - JOUR\nTY  - ELEC\nTI  - A\nER  -\nTY  - JOUR\nTI  - B\nTY  - ELEC\nDO  - 10.5555/b\nER  -", ["A", "B"]),
        ('Title,Year\n"A,2019\nB,2020\nC 15",2021\nD,2022\n', ['"A', "B", 'C 15"', "D"]),
        ('Year,Title,Abstract\n2019,"A,a\n2020,B,b"\n', ['"A', "B"]),
        ("Fields: all, Title, Year\nExported on 1 May\nTY  - JOUR\nTI  - A\nER  -", ["A"]),
    ],
)
def test_rows_and_records_that_look_like_something_else(text, expected):
    assert titles(text) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('Title,Authors\n"A,Oke P\nB,Lind S\nC",Varga I\n', "stray quotation mark"),
        ('Title\n"A\nB\nC"\n', "stray quotation mark"),
        ("Title,Year\nA,2.02E+03\n", "year(s) look like"),
        ("Title,Vuosi\nA,2020\n", "hold the year"),
        ("Otsikko,Vuosi,Lehti\nA,2020,J\nB,2021,J\nTitle,Year\nC,2022\n", "other text"),
        ("Otsikko: A\n" * 20 + WRITERS["ris"](TWO_PAPERS), "other text"),
    ],
)
def test_what_may_have_been_lost_is_warned_of(text, said):
    (warning,) = read_export(text).warnings
    assert said in warning


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Title,Source,Stage\nYoga,PubMed,Title\n", "a record or a second header"),
        ("Title\nTea\nAuthors\nOke P\n\nTitle\nMint\nAuthors\nLind S\n", "not recognised"),
        ("<trials>\n<title>\nTea\n</title>\n</trials>\n", "not recognised"),
        ("Display Name,Notes\nPeter Oke,Call on Monday\n", "not recognised"),
    ],
)
def test_what_is_not_surely_an_export_is_refused(text, said):
    with pytest.raises(UserError, match=said):
        read_export(text)


@pytest.mark.parametrize(
    ("text", "used", "not_used"),
    [
        ("Title,Source title,Source,Notes,Cited by\nA,J,Scopus,x,3\n", "Title|Source title", "Source|Notes|Cited by"),
        ("TY  - JOUR\nTI  - A\nAD  - Harbour\nER  -", "TY|TI", "AD"),
        ("@article{a, Title = {A}, issn = {1}}", "Title", "issn"),
        ("<record><titles><title>A</title></titles><isbn>1</isbn></record>", "titles/title", "isbn"),
    ],
)
def test_the_columns_are_named(text, used, not_used):
    export = read_export(text)
    assert (export.columns_used, export.columns_not_used) == (used.split("|"), not_used.split("|"))


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        *(("cp1252", title) for title in ["Müller", "Muñoz", "Sørensen", "naïve", "Noël", "5 µg", "O’Neil"]),
        ("gbk", "晚间饮茶对老年人睡眠质量的影响"),
        ("big5", "晚間飲茶對老年人睡眠品質的影響"),
        ("cp932", "高齢者の睡眠に対するお茶の効果"),
        ("cp949", "노인의 수면에 대한 차의 효과"),
    ],
)
def test_an_encoding_is_detected_and_named(encoding, title):
    export = read_export(WRITERS["ris"]([(title, "Sleep", 2020)]).encode(encoding))
    assert export.references[0].title == title
    assert "was read as" in export.warnings[0]


def test_an_encoding_that_is_given_is_used_or_refused():
    data = WRITERS["ris"]([("Чай и сон", "Sleep", 2020)]).encode("cp1251")
    export = read_export(data, encoding="windows-1251")
    assert (export.references[0].title, export.warnings) == ("Чай и сон", [])
    for encoding, said in ("utf-8", "Line 2: the bytes are not utf-8"), ("elvish", "not known"), ("zlib", "not known"):
        with pytest.raises(UserError, match=said):
            read_export(data, encoding=encoding)
