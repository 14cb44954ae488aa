"""A quote of struck-out text is flagged, and the sentence as it reads without that text is the paper's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import citeproof
from citeproof.rules.quotes.match import Quote, Source
from citeproof_shared.struck import struck_spans, without_struck
from drawing import FULL, after, column, drawn
from harness import reviewing, serving, sync
from zotero_fulltext.text.chunks import chunk_spans

TRACKED = "In all, we enrolled ~~48~~ 52 patients at nine sites."
TWO_LINES = "Tea was given. ~~The drug halved the~~ ~~deaths (RR 0.50).~~ It did no harm."
TABLE = "| Arm | Deaths | Total |\n|---|---|---|\n| Green tea | ~~12~~ 14 | 120 |\n"
NOT_FOUND = None


@pytest.mark.parametrize(
    ("text", "quote", "is_struck"),
    [
        (TRACKED, "we enrolled 52 patients", False),
        (TRACKED, "52 patients at nine sites", False),
        (TRACKED, "we enrolled ... patients at nine", False),
        (TRACKED, "we enrolled ~~48~~ 52 patients", True),
        (TRACKED, "we enrolled 48 52 patients", True),
        (TRACKED, "we enrolled 48", True),
        (TRACKED, "we enrolled 48 ... patients", True),
        (TRACKED, "we enrolled 4852 patients", NOT_FOUND),
        (TRACKED, "we enrolled 48 patients", NOT_FOUND),
        ("we enrolled ~~48~~52 patients", "we enrolled 4852 patients", NOT_FOUND),
        ("we enrolled ~~48~~52 patients", "we enrolled 52 patients", False),
        (TWO_LINES, "The drug halved the deaths", True),
        (TWO_LINES, "drug halved the", True),
        (TWO_LINES, "Tea was given. It did no harm.", False),
        (f"{TWO_LINES} The drug halved the deaths in mice.", "The drug halved the deaths", False),
        (TABLE, "| Green tea | 14 | 120 |", False),
        (TABLE, "| Green tea | 12", True),
        ("It had 10~~<sup>6</sup>~~ cells a dish", "It had 10 cells a dish", False),
        ("It had 10<sup>~~6~~ 7</sup> cells a dish", "It had 10^7 cells a dish", False),
        ("It had 10<sup>~~6~~ 7</sup> cells a dish", "It had 10^6 cells a dish", NOT_FOUND),
        ("It was < ~~5~~ 6 mg in every gnome", "6 mg in every gnome", NOT_FOUND),
        ("The change was ~~−~~ 0.5 points", "The change was −0.5 points", True),
        (r"We let x1 ~\~ x2 and y1 ~\~ y2 vary", "We let x1 ~~ x2 and y1 ~~ y2 vary", False),
        ("We let x1 ~~ x2 and y1 ~~ y2 vary", "x2 and y1 ~~ y2 vary", False),
        ("It took ~5 days, or ~7 days in all", "5 days, or ~7 days in all", NOT_FOUND),
    ],
)
def test_a_quote_needs_struck_words_or_does_not(text, quote, is_struck):
    match = Source(text).find(Quote(quote))
    assert (match and match.is_struck) is is_struck


def test_only_a_negation_that_stands_counts():
    quote = Quote("shorten the night")
    assert not Source("Socks did ~~not~~ shorten the night").find(quote).follows_negation
    assert Source("Socks did not ~~in any way or in any village~~ shorten the night").find(quote).follows_negation
    assert not Source("Socks did ~~not~~ shorten it").find(Quote("Socks did ... shorten it")).skips_negation


@given(st.lists(st.tuples(st.sampled_from(["tea", "48", "0.5", "~7", "x<sup>2</sup>", "fell by"]), st.booleans())))
def test_taking_out_struck_text_keeps_the_rest_in_its_place(pieces):
    text = " ".join(f"~~{words}~~" if is_struck else words for words, is_struck in pieces)
    expected = " ".join(" " * len(f"~~{words}~~") if is_struck else words for words, is_struck in pieces)
    assert without_struck(text) == expected


def test_no_chunk_ends_within_a_struck_line():
    text = " ".join(f"~~Gnome {number} slept. It woke at dawn and~~" for number in range(400))
    chunks = chunk_spans(text)
    assert len(chunks) > 3
    assert sum(len(struck_spans(text[start:end])) for start, end in chunks) == 400


@pytest.fixture
def review(tmp_path):
    reviews = citeproof.Reviews(tmp_path)
    return reviews.open(reviews.review_create("Tea", "Does it help?")["review_id"])


def codes(reply):
    return [flag["code"] for flag in reply["flags"] if flag["code"] != "supplied_source"]


@pytest.mark.parametrize(
    ("quote", "sample_size", "expected"),
    [
        ("we enrolled 52 patients", 52, []),
        ("we enrolled 52 patients", 48, ["numbers_not_in_quote"]),
        ("we enrolled ~~48~~ 52 patients", 52, ["struck_text"]),
        ("we enrolled 48 52 patients", 48, ["numbers_not_in_quote", "struck_text"]),
        ("we admitted ~~48~~ 52 patients", 48, ["quote_not_verified", "numbers_not_in_quote"]),
    ],
)
def test_a_struck_number_supports_no_entry(review, quote, sample_size, expected):
    reply = review.evidence_record("pmid:1", "Size", "Trial", quote, source_text=TRACKED, sample_size=sample_size)
    assert codes(reply) == expected


def test_claims_and_judgements_are_flagged_too(review):
    cited = {"paper_ref": "pmid:1", "quote": "The drug halved the deaths", "source_text": TWO_LINES}
    claim = review.claim_record(claim_text="It helps.", label="supported", reason="It says so.", **cited)
    judgement = review.rob_record(tool="rob2", domain="D1", judgement="low", **cited)
    assert codes(claim) == codes(judgement) == ["struck_text"]


STRUCK = "The drug halved the deaths in the gnomes."
DOI = "10.5555/struck"


def with_struck_line(*later_pages):
    def strike(document):
        document[0].draw_line((50, 197), (after(50, STRUCK), 197), width=0.6)

    return drawn([(50, 150, "A trial of the drug in gnomes"), (50, 200, STRUCK)], *later_pages, change=strike)


def cite_everywhere(library, tmp_path):
    """The replies to the struck sentence by its paper and by its passage, that passage's warnings, and the verdict."""
    sync(library)
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        hits = server.call("search_fulltext", query="trial drug gnomes")["results"]
        hit = next(hit for hit in hits if hit["attachment_key"] == "STRK2345")
        warnings = [hit["warnings"], server.read(hit)["warnings"]]
    with reviewing(library.config, tmp_path) as served:
        replies = [served.cite(DOI, STRUCK, "key"), served.cite(DOI, STRUCK, source_locator=hit["source_locator"])]
        return replies, warnings, served.review_verify()


def test_a_line_that_a_pdf_strikes_out_is_flagged_and_its_passage_warns(library, tmp_path):
    library.add("STRK2345", with_struck_line(), {"title": "A trial of the drug in gnomes", "DOI": DOI})
    replies, warnings, verified = cite_everywhere(library, tmp_path)
    assert [codes(reply) for reply in replies] == [["struck_text"], ["struck_text"]]
    assert all("struck_text" in each for each in warnings)
    assert (verified["holds"], verified["rows_needing_checking"]) == (True, 2)


def test_the_same_words_far_off_and_not_struck_out_are_cited_instead(library, tmp_path):
    filler = [column(50, 100, *(f"{FULL} {page} {line} more" for line in range(50))) for page in "abcd"]
    pdf = with_struck_line(*filler, [(50, 300, STRUCK)])
    library.add("STRK2345", pdf, {"title": "A trial of the drug in gnomes", "DOI": DOI})
    replies, _, verified = cite_everywhere(library, tmp_path)
    assert [(codes(reply), reply["source"]["page"]) for reply in replies] == [([], 6), ([], 6)]
    assert (verified["holds"], verified["rows_needing_checking"]) == (True, 0)


def test_so_are_those_of_another_pdf_of_the_paper(library, tmp_path):
    item = {"title": "A trial of the drug in gnomes", "DOI": DOI}
    library.add("STRK2345", with_struck_line(), item)
    library.add("ZFIN234Z", drawn([(50, 150, item["title"]), (50, 200, STRUCK)]), item)
    (by_key, _), _, _ = cite_everywhere(library, tmp_path)
    assert (codes(by_key), by_key["source"]["attachment_key"]) == ([], "ZFIN234Z")
