"""A number in full-width characters is found by a search and in a quote, through both servers."""

import pytest

from citeproof.rules.quotes.numerals import numerals
from drawing import drawn
from harness import convert, reviewing, serving
from zotero_fulltext.index.tokens import stream

QUOTE = "饮茶组的睡眠评分下降了０．７３分，差异有统计学意义。"


def test_a_full_width_decimal_is_searched_and_checked(library, tmp_path):
    pdf = drawn([(60, 200, QUOTE, {"fontname": "china-s"})])
    library.add("WYDE2345", pdf, {"title": "饮茶与睡眠", "DOI": "10.5555/wide"})
    convert(library.config)
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        for query in ("0.73", "０．７３"):
            hits = server.call("search_fulltext", query=query)["results"]
            assert "饮茶与睡眠" in [hit["title"] for hit in hits]
    with reviewing(library.config, tmp_path / "reviews") as review:
        right = review.cite("10.5555/wide", QUOTE, "Sleep", effect_measure="MD", effect_estimate=0.73)
        wrong = review.cite("10.5555/wide", QUOTE, "Rest", effect_measure="MD", effect_estimate=73)
    assert (right["quote_verified"], right["flags"]) == (True, [])
    assert [flag["code"] for flag in wrong["flags"]] == ["numbers_not_in_quote"]


@pytest.mark.parametrize(
    ("text", "tokens"), [("０．７３", ["0_73"]), ("Ｐ＜．０５", ["p", "0_05"]), ("１２．Ａ", ["12", "a"])]
)
def test_the_tokens_of_full_width_numbers(text, tokens):
    assert stream(text).split() == tokens


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("差为－０．７３（９５％ＣＩ：－１．２～－０．３）", [-0.73, 95, -1.2, -0.3]),
        ("共１，２０４例，第１，２组", [1204, 1, 2]),
        ("Ｐ＜．０５，０．５－０．９", [0.05, 0.5, 0.9]),
        ("the mean difference – 0.42 and ≤ - 2", [-0.42, -2]),
        ("was −\n0.42 or −\u20090.5", [-0.42, -0.5]),
        ("| -<br>0.42 | 0.3<br>0.5 |", [-0.42, 0.3, 0.5]),
        ("in group A – 0.42", [0.42]),
    ],
)
def test_the_values_of_full_width_and_parted_numbers(text, values):
    assert [float(numeral.size) * (numeral.sign or 1) for numeral in numerals(text)] == values
