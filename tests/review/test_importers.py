"""Reading search exports: every record, or a refusal that names the line."""

import csv
import io
import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.importers import read_export
from citeproof.rules.names import surnames
from citeproof_shared.errors import UserError
from citeproof_shared.folding import normal_title
from harness import DATA, needs_data

TITLE, AUTHORS = "Müller’s gnomes: 50% & more", ["Müller, Jo", "van Elf, B."]
RIS = f"TY  - JOUR\nTI  - {TITLE}\nAU  - Müller, Jo\nAU  - van Elf, B.\nPY  - 2020\nDO  - 10.5555/a_b\nER  - \n"
SAMPLES = {
    "ris": RIS,
    "nbib": "PMID- 12\nDP  - 2020 Feb\nTI  - Müller’s gnomes:\n      50% & more\nLID - S1 [pii]\n"
    "LID - 10.5555/a_b [doi]\nFAU - Müller, Jo\nAU  - Müller J\nFAU - van Elf, B.\n",
    "wos": "FN Web of Science\nVR 1.0\nPT J\nAU Müller, Jo\n   van Elf, B.\nTI Müller’s gnomes:\n   50% & more\n"
    "PY 2020\nDI 10.5555/a_b\nER\n\nEF\n",
    "endnote": f"%0 Journal Article\n%A Müller, Jo\n%A van Elf, B.\n%T {TITLE}\n%D 2020\n%R doi:10.5555/A_B\n",
    "bibtex": '@article{a key,\nauthor = {M{\\"u}ller, Jo and {van Elf}, B.},\n'
    'title = {{M\\"{u}ller’s} gnomes: 50% \\& more},\n'
    "year = 2020,\nfunding text = {x},\nfunding text = {y},\ndoi = {10.5555/a\\_b}\n}\n",
    "endnote_xml": "<xml><records><record><contributors><authors><author>Müller, Jo</author><author><style>van Elf, B."
    "</style></author></authors></contributors><titles><title><style>Müller’s </style><style>gnomes: 50% &amp; more"
    "</style></title></titles><dates><year>2020</year></dates><electronic-resource-num>10.5555/a_b"
    "</electronic-resource-num></record></records></xml>\n",
    "csv": f'Query,gnomes\n\nTitle,Authors,Year,DOI\n{TITLE},"Müller, Jo; van Elf, B.",2020.0,https://doi.org/10.5555/a_b\n',
}
SAVINGS = {
    "utf-8": lambda text: text.encode(),
    "marked": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "preamble": lambda text: f"Exported on 1 May\n\n{text.rstrip()}".encode(),
}


def read(text):
    return read_export(text).references


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_however_it_was_saved(name, saving):
    export = read_export(SAVINGS[saving](SAMPLES[name]))
    (one,) = export.references
    assert (export.format, one.title, one.authors, one.year, one.doi) == (name, TITLE, AUTHORS, 2020, "10.5555/a_b")
    assert bool(export.warnings) == (saving == "windows")


def test_a_pmid_that_a_spreadsheet_has_rounded_is_left_out_with_a_warning():
    export = read_export("Title;PMID\nTea;12345678\nHats;1.23E+07\nMint;3,41e7\n")
    assert [one.pmid for one in export.references] == ["12345678", "", ""]
    assert export.warnings[0].startswith("2 PMID(s)") and export.warnings[0].endswith("line 3, 4.")


@pytest.mark.parametrize("name", [name for name in SAMPLES if name not in ("csv", "endnote_xml")])
def test_joined_files_and_lines_between_records(name):
    export = read_export(
        f"1.\n{SAMPLES[name]}\nLink to the Ovid Full Text: https://example.org\n\n2.\n\ufeff{SAMPLES[name]}"
    )
    first, second = export.references
    assert (first, export.warnings) == (replace(second, line=first.line), [])


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("PY  - c2019///", "year", 2019),
        ("Y1  - 20190301", "year", 2019),
        ("PY  - in press", "year", None),
        ("DO  - DOI: 10.5555/(SICI)1<2::X>;2-#.", "doi", "10.5555/(sici)1<2::x>;2-#"),
        ("DO  - (10.5555/ab)     LK  - https://example.org", "doi", "10.5555/ab"),
        ("L3  - 10.5555/ab", "doi", "10.5555/ab"),
        ("UR  - https://dx.doi.org/10.5555%2Fab", "doi", "10.5555/ab"),
        ("C3  - PUBMED 123", "pmid", "123"),
        ("DB  - Ovid MEDLINE(R)\nAN  - 123", "pmid", "123"),
        ("DB  - Embase\nAN  - 123", "pmid", ""),
        ("DB  - PubMed\nID  - 123", "pmid", ""),
        ("SP  - 5\nEP  - 9", "pages", "5-9"),
        ("AB  - One.\nBP - high.\n\nTwo.\nAB  - Three.", "abstract", "One. BP - high. Two. Three."),
        ("AU  - Food and Drug Administration", "authors", ["Food and Drug Administration"]),
        ("AU  - Elf AB, van Imp C, Orc D.", "authors", ["Elf AB", "van Imp C", "Orc D."]),
        ("AU  - Elf, A.B., Imp, C.", "authors", ["Elf, A.B.", "Imp, C."]),
    ],
)
def test_odd_values(text, field, value):
    assert getattr(read(f"TY  - JOUR\nT1  - Gnomes\n{text}\nER  -")[0], field) == value


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("TY - JOUR\nTI - A\nER -\nTY - JOUR\nTI - B\nER -", "AB"),
        ("TY  - JOUR\nTI  - A\nTY  - JOUR\nTI  - B\nER  -\nTI  - C\nER  -", "ABC"),
        ("ID  - 1\nTY  - JOUR\nTI  - A\nER  -\nID  - 2\nTY  - BOOK\nBT  - B\nER  -", "AB"),
        ('@string{b = {B}}@misc{a, title={A}}@misc(b, title = b # "")\n% @misc{c, title={C}}', "AB"),
        ("@article{a,\ntitle={A},\nabstract={x { y},\n}\n@article{b,\nnote={x } y},\ntitle={B},\n}", "AB"),
        ('sep=;\nTitel;Jahr\nA;2020\n;\nTitel;Jahr\n"B";2021\n', "AB"),
        ('PT\tAU\tTI\nJ\tElf\t"A\nJ\tImp\tB"\n', ['"A', 'B"']),
        ('Title\tYear\n"A\nline"\t2020\n', ["A line"]),
        ('"Title","Year"\n"A "x" y","2020"\n', ['A x" y"']),
        ('Title,Abstract\nA,"It says\nTY  - JOUR"\n', "A"),
        ('"TITLE","A"\n"AUTHOR NAMES","Elf A.","Imp B."\n\n"TITLE","B"\n"DOI","10.5555/b"\n', "AB"),
        ("Title,Year\nA,2020\n2.\nLink to care,\n1984,\n", ["A", "Link to care", "1984"]),
        ('PT\tTI\tPY\nJ\t"A\t2020\t\nJ\tB"\t2021\t\n', ['"A', 'B"']),
        ("Searched in: Abstract, Title, Keywords\nYear,Title\n2020,A\nTitle,Year\nB,2021\n", "AB"),
        ("Fields: all, Title, Year\nTY  - JOUR\nTI  - A\nER  -\n" + "\n" * 200_000 + "TY - JOUR\nTI - B\nER -", "AB"),
        ("@article{a,\n title = {{Au}@MIL(Fe) and\n@home (x)},\n year = {2020},\n}", ["Au@MIL(Fe) and @home (x)"]),
        ("title\nA\n'=B\n", ["A", "=B"]),
    ],
)
def test_odd_files(text, titles):
    assert [one.title for one in read(text)] == list(titles)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (RIS + "TY  - JOUR\nTI  - SECRET cut", "Line 8: the record has no ER"),
        (RIS + "TY  - JOUR\nN1  - SECRET\nER  -", "Line 8: the record has no title"),
        (RIS.replace("ER  - \n", "") + RIS.replace("TY  - JOUR\n", ""), "Line 1: two records"),
        (SAMPLES["nbib"] + "\n PMID- 2\n TI  - SECRET", "Line 11: the record is indented"),
        (RIS + SAMPLES["nbib"], "Line 8: another format"),
        (SAMPLES["bibtex"] + "@article{b,\ntitle={SECRET", "Line 9: the entry's braces"),
        (SAMPLES["bibtex"] + "article{b,\ntitle={SECRET},\n}", "Line 1:"),
        (SAMPLES["endnote_xml"][:-30], "Line 1: the XML is damaged"),
        ('<!DOCTYPE x [<!ENTITY a "SECRET">]>\n<record>&a;</record>', "declares an entity"),
        ('Title,Year\nA,2020\n"SECRET,2021\nC,2022\n', "Line 3: a quotation mark"),
        ("Title,Year\nA,2020\nSECRET, too,2021\n", "Line 3: the row has more"),
        ("Title,Year,DOI\nA,2020,\nSECRET,20", "Line 3: the row has fewer"),
        ("Title,Year\nA,2020\nTotal,2020\n", "Line 3: the row seems to be a total"),
        ("Title,Year\n", "no record"),
        ("SECRET words", "not recognised"),
        ("", "empty"),
        (b"PK\x03\x04SECRET", "workbook"),
        (RIS.encode("utf-16")[:-1], "cut short"),
    ],
)
def test_what_cannot_be_read_is_named_and_not_repeated(text, said):
    with pytest.raises(UserError, match=said) as refusal:
        read_export(text)
    assert "SECRET" not in refusal.value.message


@pytest.mark.parametrize(
    "text",
    [
        "Title,Extra\nA,PMID: 123",
        "SOURCE,EXTERNAL_ID,TITLE\nMED,123,A",
        "@article{a, title={A}, note={PMID: 123}}",
        "TY  - JOUR\nT1  - A\nID  - 123 [https://www.ncbi.nlm.nih.gov/pubmed/?term=123]\nER  -",
    ],
)
def test_where_vendors_keep_the_pmid(text):
    assert read(text)[0].pmid == "123"


def test_springers_names_are_taken_apart():
    (one,) = read("Item Title,Book Series Title,Authors\nA,,Jane McKayBo LiJosé MacNeil SmithA. B. Orc")
    assert one.authors == ["Jane McKay", "Bo Li", "José MacNeil Smith", "A. B. Orc"]


def test_numbers_as_a_spreadsheet_formats_them():
    (one,) = read('Title;PMID;Year;Volume;Pages\nA;30.922.926;2 020,00;１５.0;"101,103"\n')
    assert (one.pmid, one.year, one.volume, one.pages) == ("30922926", 2020, "15", "101,103")


@pytest.mark.parametrize("text", [RIS * 3, SAMPLES["bibtex"] * 3, "Title,Year\n" + "A,2020\n" * 3])
def test_the_limit(text):
    assert len(read_export(text, 3).references) == 3
    with pytest.raises(UserError, match="at most"):
        read_export(text, 2)


words = st.lists(st.sampled_from(["a", "É", "死", '"', ",", ";", "\n", "\t", "@x{", "%", " "]), max_size=8).map("".join)


@given(st.lists(st.tuples(words, words), min_size=1, max_size=5), st.sampled_from(",;\t"), st.sampled_from([0, 1]))
def test_whatever_a_csv_writer_wrote_comes_back(rows, delimiter, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(
        [("Abstract", "Title"), *((a, f"T{t}") for a, t in rows)]
    )
    expected = [(" ".join(abstract.split()), " ".join(f"T{title}".split())) for abstract, title in rows]
    assert [(one.abstract, one.title) for one in read(file.getvalue())] == expected


@given(
    st.sampled_from(list(SAMPLES.values())),
    st.integers(0, 900),
    st.integers(0, 12),
    st.text('{}"@=,\n\t <>\\$#a-', max_size=3),
)
def test_damage_is_read_or_refused_and_never_crashes(sample, place, length, inserted):
    text = sample * 3
    with suppress(UserError):
        assert read(text[:place] + inserted + text[place + length :])


@needs_data("exports")
def test_the_real_exports():
    for name, expected in json.loads((DATA / "exports" / "expected.json").read_text(encoding="utf-8")).items():
        data = (DATA / "exports" / name).read_bytes()
        export, first = read_export(data), expected["first"]
        one = export.references[0]
        assert (export.format, len(export.references), export.warnings) == (expected["format"], expected["records"], [])
        assert (one.title, one.year, one.doi) == (first["title"], first["year"], first["doi"])
        assert surnames(one.authors)[0] == normal_title(first["first_author_surname"])
        resaved = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-16")
        assert read_export(resaved) == export


@pytest.mark.parametrize(
    ("whole", "closing"),
    [(RIS, "ER  -"), (SAMPLES["wos"], "ER\n"), ((SAMPLES["nbib"] + "SO  - J Gnomes. 2020.\n\n") * 2, "SO  -")],
)
def test_a_last_record_without_its_closing_line_is_warned_of(whole, closing):
    assert read_export(whole).warnings == []
    (warning,) = read_export(whole.rpartition(closing)[0]).warnings
    assert "cut short" in warning
