import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof_shared.errors import UserError
from zotero_fulltext.index.chunks import LIMIT, chunk_spans, table_header
from zotero_fulltext.index.outline import Outline
from zotero_fulltext.index.passages import snippet
from zotero_fulltext.index.query import Query
from zotero_fulltext.index.tokens import stream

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
            "High [CO<sub>2</sub>] [harms]<sup>12</sup> corals",
        ),
        ("p was 0·05, not 10.05 or 0 05", "0.05", "p was [0·05], not 10.05 or 0 05"),
        ("治疗组的死亡率显著低于对照组", "死亡", "治疗组的[死亡]率显著低于对照组"),
        ("TNF-α and µg", "Α μG", "TNF-[α] and [µg]"),
    ],
)
def test_snippets_bracket_the_matches_in_the_original_text(text, query, expected):
    places = Query.parse(query).find(stream(text))
    assert snippet(text, sorted((*span, term) for term, spans in enumerate(places) for span in spans))[0] == expected


odd_text = st.text(st.one_of(st.sampled_from('ab1.·_-" *:中文éß²ﬁ'), st.characters(codec="utf-8")), max_size=25)


@given(odd_text, odd_text, st.sampled_from(["all_terms", "any_terms", "phrase"]))
def test_sqlite_and_python_agree_on_every_match(text, asked, mode):
    for words in (asked, text):
        try:
            query = Query.parse(words, mode)
        except UserError:
            continue
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("""create virtual table t using fts5(text, tokenize="ascii tokenchars '_'")""")
            db.execute("insert into t values (?)", (stream(text),))
            in_sqlite = bool(db.execute("select 1 from t where t match ?", (query.expression(),)).fetchall())
        assert in_sqlite == (all if query.needs_all else any)(query.find(stream(text)))
        assert in_sqlite or words != text
