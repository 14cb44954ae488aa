"""From the searches to the counts and their diagram."""

import re
from itertools import combinations
from xml.etree import ElementTree

import pymupdf
import pytest

TITLE = "Moonberry tea and sleep in garden gnomes"
RECORDS = [
    {"id": "a", "pmid": 12.0, "title": TITLE.upper(), "year": "2021", "first_author": "Sprite", "url": "passed over"},
    {"id": 2, "DOI": "10.5555/tea", "title": TITLE, "year": 2021, "authors": "Sprite Z; Elf A", "abstract": "Tea."},
    {"title": TITLE, "year": 2015, "authors": [{"family": "Troll", "given": "Bo"}], "doi": None},
]
MARKUP = '<b>"a" & b</b>] --> x[`#1;` | %%{init}%%\n\x07end'


def test_a_search_cannot_count_twice(review):
    first = review.search(10)
    assert (first["search_id"], first["updated"], first["records_by_source"]) == (1, False, {"PubMed": 10})
    head = review.review_history()["head_hash"]
    assert review.search(10, " pubmed ")["records_identified"] == 10
    assert review.review_history()["head_hash"] == head
    assert review.search(12, "PUBMED").items() >= {"search_id": 1, "updated": True, "records_identified": 12}.items()
    later = review.search(3, "pubmed", date_run="2999-01-01")
    assert (later["records_by_source"], later["searches_recorded"]) == ({"PubMed": 15}, 2)
    assert "future" in later["warnings"][0]


@pytest.mark.parametrize(
    "wrong", [{"date_run": "2021-02-29"}, {"date_run": "20200101"}, {"hits": -1}, {"source": " "}, {"source_kind": "x"}]
)
def test_a_bad_search_is_refused(review, wrong):
    search = {"source": "PubMed", "query": "tea", "date_run": "2020-01-01", "hits": 1}
    assert next(iter(wrong)) in review.refusal("prisma_record_search", **search | wrong)


@pytest.mark.parametrize(
    ("change", "clears"),
    [
        ({"hits": 10}, False),
        ({"hits": 11}, True),
        ({"hits": 0, "source": "Embase"}, True),
        ({"hits": 10, "source_kind": "other"}, True),
        ({"hits": 5, "source": "Websites", "source_kind": "other"}, False),
    ],
)
def test_another_set_of_records_clears_the_duplicate_count(review, change, clears):
    review.search(10)
    review.prisma_record_dedup(duplicates_removed=4, method="By eye")
    assert any("cleared" in warning for warning in review.search(**change)["warnings"]) == clears
    assert review.prisma_status()["duplicates_removed"] == (0 if clears else 4)


def test_more_cannot_be_removed_than_was_found(review):
    assert "prisma_record_search" in review.refusal("dedup_papers", papers=RECORDS)
    review.search(10)
    for counts in ({"duplicates_removed": 11}, {"duplicates_removed": 9, "removed_for_other_reasons": 2}):
        assert "duplicates_removed" in review.refusal("prisma_record_dedup", method="By eye", **counts)
    assert "10000" in review.refusal("dedup_papers", papers=[{}] * 10_001)


def test_records_are_taken_as_exports_have_them(review_server):
    result = review_server.call("dedup_papers", papers=[*RECORDS, {"Titel": "Not understood"}])
    assert result.items() >= {"unique_records": 3, "removed_indices": [0], "duplicate_of": {"0": 1}}.items()
    assert (result["clusters"][0]["kept_id"], result["recorded"]) == (2, False)
    assert 2 in result["possible_duplicates"][0]["indices"]
    assert "1 record(s) have no doi" in result["warnings"][0]


def test_long_lists_of_duplicates_are_cut_but_the_map_is_not(review_server):
    result = review_server.call("dedup_papers", papers=[{"pmid": n // 2 + 1} for n in range(600)])
    assert [len(result[name]) for name in ("removed_indices", "clusters", "duplicate_of")] == [200, 200, 300]
    assert (result["duplicates_removed"], result["truncated"]) == (300, True)


def test_a_partial_deduplication_is_saved_but_never_complete(review):
    review.search(4)
    partial = review.dedup_papers(papers=RECORDS)
    assert (partial["recorded"], len(partial["warnings"])) == (True, 1)
    review.screen([1, 2, 3], "title_abstract", "exclude")
    assert review.prisma_status().items() >= {"records_awaiting_screening": 0, "complete": False}.items()
    assert "Deduplication is not complete" in review.prisma_flow_diagram(format="svg")["diagram"]
    assert review.dedup_papers(papers=[*RECORDS, {"pmid": 99}])["warnings"] == []
    assert review.prisma_status()["complete"]


@pytest.fixture
def full(review):
    """Every box of the template has a count of its own."""
    review.search(60)
    review.search(9, "Trials register", source_kind="register")
    review.search(14, "Citation searching", source_kind="other")
    review.prisma_record_dedup(duplicates_removed=17, method="M", removed_by_automation=8, removed_for_other_reasons=4)
    review.screen(range(1, 20), "title_abstract", "include")
    review.screen(range(20, 41), "title_abstract", "exclude")
    review.screen([1, 2, 3], "full_text", "not_retrieved")
    review.screen([4, 5, 6, 7], "full_text", "exclude")
    review.screen([8], "full_text", "exclude", reason="wrong  POPULATION")
    review.screen([9], "full_text", "exclude", reason="No control")
    review.screen(range(10, 20), "full_text", "include")
    assert review.screen([101, 102, 103], "full_text", "include", source_kind="other")["warnings"] == []
    review.screen([104, 105], "full_text", "exclude", source_kind="other")
    review.screen([106], "full_text", "not_retrieved", source_kind="other")
    review.study_link(paper_refs=["pmid:10", "pmid:11", "pmid:101"])
    return review


def test_both_columns_add_up(full):
    status = full.prisma_status()
    expected = {
        "records_identified": 69,
        "records_from_registers": 9,
        "records_after_dedup": 52,
        "records_screened": 40,
        "excluded_title_abstract": 21,
        "full_text_requested": 19,
        "full_text_unavailable": 3,
        "full_text_assessed": 16,
        "excluded_full_text": 6,
        "reports_included": 13,
        "studies_included": 11,
        "exclusion_reasons": {"Wrong population": 5, "No control": 1},
        "complete": True,
        "warnings": [],
    }
    assert {name: status[name] for name in expected} == expected
    other = {"records_identified": 14, "full_text_requested": 6, "full_text_assessed": 5, "reports_included": 3}
    assert status["other_methods"].items() >= other.items()


@pytest.mark.parametrize("form", ["mermaid", "svg", "markdown"])
def test_every_form_of_the_diagram_has_the_counts(full, form):
    result = full.prisma_flow_diagram(format=form)
    assert (result["complete"], result["warnings"]) == (True, [])
    assert not re.search("pending|awaiting", result["diagram"])
    for label, count in {
        "Trials register": 9,
        "Citation searching": 14,
        "other reasons": 4,
        "No control": 1,
        "Reports not retrieved": 3,
        "Studies included in review": 11,
        "Reports of included studies": 13,
    }.items():
        assert re.search(rf"{label}(?: \(n = |: | \| ){count}\b", result["diagram"]), label


def test_counts_that_do_not_add_up_are_never_complete(review):
    review.search(2)
    review.prisma_record_dedup(duplicates_removed=0, method="None found")
    review.screen([1], "title_abstract", "include")
    assert review.prisma_status().items() >= {"records_awaiting_screening": 1, "full_text_pending": 1}.items()
    drawn = review.prisma_flow_diagram()
    assert all(box in drawn["diagram"] for box in ("awaiting screening (n = 1)", "full-text decision (n = 1)"))
    assert (drawn["complete"], len(drawn["warnings"])) == (False, 2)
    review.screen([2, 3], "title_abstract", "exclude")
    review.screen([1, 2], "full_text", "include")
    review.screen([9], "full_text", "include", source_kind="other")
    status = review.prisma_status()
    assert (status["complete"], status["invariants_valid"], len(status["invariant_errors"])) == (False, False, 3)
    assert status["full_text_without_title_abstract_include"] == ["pmid:2"]


def test_a_paper_that_only_others_included_is_never_silently_left_out(full):
    full.screen([900], "title_abstract", "include", "ana")
    assert "never decided by the one who is counted: pmid:900." in " ".join(full.review_status()["warnings"])
    vote = full.screening_record(
        paper_ref="pmid:901", stage="full_text", decision="include", reviewer="ana", source_kind="other"
    )
    assert full.prisma_status().items() >= {"complete": False, "full_text_pending_papers": ["pmid:901"]}.items()
    full.screen([901], "full_text", "include")
    full.record_retract(kind="screening", id=vote["decision_id"], reason="Ana left")
    assert full.prisma_status().items() >= {"complete": True, "included_by_others_only": ["pmid:900"]}.items()


def test_a_sign_keeps_titles_apart_and_two_pmids_are_warned_of(review_server):
    def record(sign, pmid=None):
        return {"title": f"Tea in HER2{sign} breast cancer patients", "year": 2020, "first_author": "Elf", "pmid": pmid}

    apart = review_server.call("dedup_papers", papers=[record("+"), record("-")])
    assert (apart["duplicates_removed"], len(apart["possible_duplicates"])) == (0, 1)
    assert "PMIDs" in review_server.call("dedup_papers", papers=[record("+", 1), record("+", 2)])["warnings"][0]


def test_whose_decisions_count(review):
    review.screen([1], "title_abstract", "include", "ana")
    assert review.prisma_status()["reviewer_used"] == "ana"
    review.screen([1, 2], "title_abstract", "include", "bo")
    assert "ana, bo" in review.refusal("prisma_status")
    assert review.prisma_status(reviewer="Bo")["records_screened"] == 2
    assert review.review_status()["prisma"]["reviewer_used"] is None
    assert "ana, bo" in review.prisma_checklist(report_text="We screened 2 records.")["numbers_note"]
    review.screen([1], "title_abstract", "exclude")
    assert review.prisma_status()["reviewer_used"] == "primary"


def test_links_are_transitive_and_can_be_undone(review):
    review.include(1, 2, 3, 4)
    assert review.study_link(paper_refs=["pmid:1", "pmid:2"], study="Sprite 2021")["studies_included"] == 3
    review.study_link(paper_refs=["pmid:3", "pmid:4"])
    joined = review.study_link(paper_refs=["pmid:2", "pmid:4"])
    assert (joined["study"], len(joined["papers"]), joined["studies_included"]) == ("Sprite 2021", 4, 1)
    assert "now one" in joined["warnings"][0]
    review.record_retract(kind="study_link", id=joined["papers"][0]["link_id"], reason="Another trial")
    assert review.prisma_status()["studies_included"] == 2
    assert "paper_refs" in review.refusal("study_link", paper_refs=["pmid:9", "PMID:9"])
    assert "paper_refs[1]" in review.refusal("study_link", paper_refs=["pmid:9", "nine"])


def test_a_name_stays_text_in_a_diagram(review):
    review.search(1, MARKUP)
    mermaid = review.prisma_flow_diagram()["diagram"]
    (label,) = re.findall(r'^ +id1\["([^"]*)"\]$', mermaid, re.MULTILINE)
    assert not re.search(r"[<>`%\]]", label.replace("<br/>", ""))
    shown = re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label)
    svg = ElementTree.fromstring(review.prisma_flow_diagram(format="svg")["diagram"])
    for text in (shown, " ".join(element.text or "" for element in svg)):
        assert '<b>"a" & b</b>] --> x[`#1;` | %%{init}%% end' in text


@pytest.mark.parametrize("reasons", [1, 20, 40])
def test_no_text_leaves_its_box_and_no_boxes_overlap(full, reasons):
    full.search(30, "MEDLINE with Epub Ahead of Print, In-Process and Other Non-Indexed Citations " + "W" * 80)
    for n in range(reasons):
        reason = f"Reason {n}: the COMPARATOR was " + "not among those that were named " * (n % 9)
        full.screen([200 + n], "full_text", "exclude", reason=reason)
    svg = ElementTree.fromstring(full.prisma_flow_diagram(format="svg")["diagram"])
    page, *boxes = [
        pymupdf.Rect(x, y, x + width, y + height)
        for rectangle in svg.findall("{*}rect")
        for x, y, width, height in [[float(rectangle.get(name, 0)) for name in ("x", "y", "width", "height")]]
    ]
    assert all(page.contains(box) for box in boxes)
    assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
    texts = [text for text in svg.findall("{*}text") if not text.get("text-anchor")]
    for text in texts:
        x, y = float(text.get("x")), float(text.get("y"))
        inked = pymupdf.Rect(x, y - 10, x + pymupdf.get_text_length(text.text, "helv", 13), y + 3)
        assert any(box.contains(inked) for box in boxes), text.text
    words = " ".join(text.text for text in texts)
    listed = words[words.index("Reports excluded") :].split("Reports assessed")[0]
    total, *each = map(int, re.findall(r"\(n = (\d+)\)", listed))
    assert (total, sum(each), len(each)) == (6 + reasons, 6 + reasons, min(2 + reasons, 25))
