import re
import sqlite3
import zlib
from contextlib import closing
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof_shared.errors import UserError
from zotero_fulltext.index import fts_tables
from zotero_fulltext.index.papers import pack, unpack
from zotero_fulltext.index.parts import SCHEMA, delete_parts, write_parts
from zotero_fulltext.index.stems import stem, stored
from zotero_fulltext.index.tokens import stream
from zotero_fulltext.search.filters import SectionFilter
from zotero_fulltext.search.query import Query
from zotero_fulltext.search.ranking import Ranker
from zotero_fulltext.search.snippets import snippet
from zotero_fulltext.text.chunks import LIMIT, chunk_spans, table_header
from zotero_fulltext.text.outline import Outline
from zotero_fulltext.zotero.items import Item

TABLE_HEAD = "| Name | Value |"
blocks = st.one_of(
    st.sampled_from(["## Methods", "### Detail"]),
    st.integers(1, 300).map(lambda n: "The dose was 0.5 mg in this arm. " * n + "End."),
    st.integers(1, 600).map(lambda n: f"{TABLE_HEAD}\n|---|---|" + "\n| Row. A | 1.5 |" * n),
)


@given(st.lists(blocks, min_size=1, max_size=8))
def test_chunks_hold_all_the_text_once_and_end_at_a_sentence_or_row(parts):
    markdown = "\n\n".join(parts) + "\n"
    spans = chunk_spans(markdown)
    assert " ".join(markdown[start:end] for start, end in spans).split() == markdown.split()
    assert all(end - start < LIMIT for start, end in spans)
    for (start, end), (following, _) in pairwise(spans):
        assert markdown[start:end].endswith((".", "1.5 |", "Methods", "Detail"))
        assert table_header(markdown, following) == (TABLE_HEAD if markdown.startswith("| Row", following) else None)


def test_text_without_any_break_is_still_divided():
    assert max(end - start for start, end in chunk_spans("字" * 20_000)) < LIMIT


def test_sections_nest_and_the_reference_list_is_known():
    markdown = "# Title\n\na\n\n## 2 Methods\n\n### Reference standard\n\nb\n\n## 5. References\n\nc"
    outline = Outline(markdown)
    assert outline.section_at(markdown.index("a\n")) == ""
    assert outline.section_at(markdown.index("b\n")) == "2 Methods > Reference standard"
    assert [outline.in_references(markdown.index("b\n")), outline.in_references(len(markdown) - 1)] == [False, True]


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("The eﬀect of Müller’s test", "muller effect", "The [eﬀect] of [Müller]’s test"),
        (
            "High CO<sub>2</sub> harms<sup>12</sup> corals",
            "co2 harms",
            "High [CO2] [harms]¹² corals",
        ),
        ("p was 0·05, not 10.05 or 0 05", "0.05", "p was [0·05], not 10.05 or 0 05"),
        ("治疗组的死亡率显著低于对照组", "死亡", "治疗组的[死亡]率显著低于对照组"),
        ("A dose of 10<sup>6</sup> cells", "dose", "A [dose] of 10⁶ cells"),
        (
            "I<sup>2</sup> was low at 5 kg/m², as in AD<sup>2</sup>",
            "I2 m² AD",
            "[I²] was low at 5 kg/[m²], as in [AD]²",
        ),
        ("P<.05 for Ca<sup>2+</sup>, <sup>18</sup>F", "0.05 Ca2+ 18F", "P<[.05] for [Ca²]⁺, [¹⁸F]"),
        ("TNF-α, IFNγ, IL6 and NF-κB", "TNFα IFN-γ IL-6 NFκB", "[TNF-α], [IFNγ], [IL6] and [NF-κB]"),
        ("12,345 or 6789, 12 of 345", "12345 6,789", "[12,345] or [6789], 12 of 345"),
        ("Smith 2024 gave 1½ doses.12", "smith2024 11 0.12", "Smith 2024 gave 1½ doses.12"),
        ("환자의 사망률", "환자", "[환자]의 사망률"),
        ("| 100 | cod | 12 |\n| 250 | eel | 7 |", "cod eel", "100; [cod]; 12 • 250; [eel]; 7"),
        ("P(A | B) was log<sub>10</sub>5", "was", "P(A | B) [was] log₁₀5"),
        ("| Arm | 1.5 | 2 |", "arm", "[Arm]; 1.5; 2"),
        ("TNF-α and µg", "Α μG", "TNF-[α] and [µg]"),
    ],
)
def test_snippets_bracket_the_matches_in_the_original_text(text, query, expected):
    assert snippet(text, Query.parse(query).terms, None)[0] == expected


@given(st.integers(0, 400), st.integers(0, 400))
def test_a_snippet_never_shows_part_of_a_number(before, after):
    unit = "共计12345例其中为0.0567和10<sup>6</sup>个"
    text = "字" * (before % 30) + unit * (before // 30) + "糖尿病" + "字" * (after % 30) + unit * 30
    (term,) = Query.parse("糖尿病").terms
    shown = snippet(text, (term,), term.find(stream(text))[0])[0]
    assert set(re.findall(r"[\d.⁶a-z<>/]+", shown)) <= {"12345", "0.0567", "10⁶"}


def test_a_part_runs_on_under_subheadings_that_look_like_main_ones():
    headings = ["Introduction", "Methods", "Study site", "Results", "Weights", "Funding", "Other"]
    markdown = "".join(f"## {heading}\n\nText.\n\n" for heading in headings)
    parts = {name: Outline(markdown).part(name) for name in ("methods", "results")}
    assert [re.findall(r"## (.+)", markdown[slice(*span)]) for (span,) in parts.values()] == [
        headings[1:3],
        headings[3:5],
    ]


odd_text = st.text(st.one_of(st.sampled_from('ab1.·_-" *:中文éß²ﬁ'), st.characters(codec="utf-8")), max_size=25)
VOCABULARY = "the of in run running runs ran study studies oedema edema tumour tumor randomised randomized "
VOCABULARY += "0.05 .05 IL-6 IL6 1,000 1000 A at ate be bed"
prose = st.lists(st.sampled_from([*VOCABULARY.split(), "\n\n## References\n\n", "\n\n## Appendix\n\n"]), max_size=12)
texts = st.one_of(odd_text, prose.map(" ".join))
NO_ITEM = Item("KEY", "", None, "", "", [], "", "", "", "")


def index_of(*markdowns):
    db = sqlite3.connect(":memory:")
    db.executescript(f"create table papers (id integer primary key); {fts_tables.SCHEMA} {SCHEMA}")
    for row_id, markdown in enumerate(markdowns):
        db.execute("insert into papers values (?)", (row_id,))
        fts_tables.write_words(db, row_id, NO_ITEM, markdown)
        write_parts(db, row_id, SimpleNamespace(has_pages=True), f"## Abstract\n\n{markdown}")
    return closing(db)


@given(texts, texts, st.sampled_from(["all_terms", "any_terms", "phrase", "question"]), st.booleans())
def test_the_index_and_python_agree_on_every_match(text, asked, mode, stemming):
    with index_of(text) as db:
        for wording in (asked, text, " ".join(asked.split()[:2]), " ".join(text.split()[1:3])):
            try:
                query = Query.parse(wording, mode, stemming=stemming)
            except UserError:
                continue
            ranker = Ranker(db)
            in_index = ranker.rank(query, ranker.selected("select id from papers"), with_fields=False).matches[0]
            assert in_index == query.matches(text)
            assert in_index or wording != text
            if in_index and "## " not in text:
                assert SectionFilter.parse("abstract").may_have(query, ranker)[0]


def test_papers_are_ruled_out_by_the_words_of_a_short_part():
    with index_of("Goats were counted.", "Sheep.\n\n## Methods\n\nGoats were counted.") as db:
        may_have = SectionFilter.parse("abstract").may_have(Query.parse("goats"), Ranker(db))
    assert list(may_have) == [True, False]


def test_the_section_map_gives_a_table_to_the_section_that_cites_it():
    text = (
        "# Title\n\n## Methods\n\n### Doses\n\nThe doses are in Table 1.\n\n## Results\n\nAll went well.\n\n"
        f"Table 1. Doses\n\n{TABLE_HEAD}\n|---|---|\n| Row | 1.5 |\n\nNo one left the study early."
    )
    outline = Outline(text)
    offsets = range(len(text) + 1)
    assert list(map(outline.section_map.section_at, offsets)) == list(map(outline.section_at, offsets))
    selected = "".join(text[start:end] for start, end in SectionFilter.parse("dose").stretches(outline))
    assert "| 1.5 |" in selected
    assert "went well" not in selected


def test_a_packed_value_of_either_version_is_read_whole_or_not_at_all():
    assert unpack(zlib.compress(b'{"tags":[]}')) == unpack(pack({"tags": []})) == {"tags": []}
    with pytest.raises(zlib.error):
        unpack(pack({"tags": []})[:-1])


@given(texts)
def test_deleting_a_paper_leaves_none_of_its_words(text):
    with index_of("kept", text) as db:
        fts_tables.write_words(db, 1, NO_ITEM, text, deleting=True)
        delete_parts(db, 1, f"## Abstract\n\n{text}")
        for table in [*fts_tables.TABLES, "part_words"]:
            db.execute(f"create virtual table {table}_terms using fts5vocab({table}, instance)")
            assert db.execute(f"select * from {table}_terms where doc = 1").fetchall() == []


@given(st.lists(st.from_regex(r"[a-z]{1,5}(ing|ed|ies|y|s|ization|isation|our|or|e|ility)?", fullmatch=True)))
def test_a_stored_word_is_its_own_and_starts_with_its_stem(vocabulary):
    assert len(set(map(stored, vocabulary))) == len(set(vocabulary))
    for word in vocabulary:
        assert stored(word).startswith(stem(word))
        assert Query.parse(word, stemming=True).terms[0].find(f"x {word} y")
