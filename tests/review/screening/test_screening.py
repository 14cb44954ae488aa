"""Screening decisions and the agreement between reviewers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.review.screening.decisions import Decision, record_decision, record_decisions
from citeproof.rules.kappa import agreement
from citeproof.store.history import Author
from citeproof.store.review_file import ReviewFile
from citeproof_shared.errors import UserError

VOTE = {"paper_ref": "10.5555/A", "stage": "title_abstract", "decision": "include"}
PAIR = {"stage": "title_abstract", "reviewer_a": "Primary", "reviewer_b": "second"}


def test_a_decision_is_named_by_paper_stage_and_reviewer(review):
    first = review.screening_record(**VOTE, reviewer=" Ana ", title="Tea")
    assert (first["updated"], first["reviewer"], first["paper_ref"]) == (False, "ana", "10.5555/a")
    review.screening_record(**VOTE)
    changed = review.screening_record(
        **VOTE | {"paper_ref": "https://doi.org/10.5555/a", "decision": "Exclude"}, reason="No tea", reviewer="ANA"
    )
    assert (changed["updated"], changed["previous_decision"]) == (True, "include")
    assert changed["stage_counts"] == {"include": 0, "exclude": 1, "not_retrieved": 0}
    listed = review.screening_list()["records"]
    assert [(row["reviewer"], row["reason"], row["title"]) for row in listed] == [
        ("ana", "No tea", "Tea"),
        ("primary", None, "Tea"),
    ]


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"stage": "full_pdf"}, "stage"),
        ({"decision": "maybe"}, "decision"),
        ({"decision": "not_retrieved"}, "decision"),
        ({"decision": "exclude"}, "reason"),
        ({"decision": "exclude", "reason": " "}, "reason"),
        ({"decision": "exclude", "reason": "x" * 301}, "reason"),
        ({"reviewer": " "}, "reviewer"),
        ({"reviewer": "x" * 41}, "reviewer"),
        ({"paper_ref": "Smith 2020"}, "paper_ref"),
    ],
)
def test_a_bad_decision_is_refused_alone_or_with_its_whole_batch(review, wrong, named):
    assert named in review.refusal("screening_record", **VOTE | wrong)
    error = review.refusal("screening_record_many", decisions=[VOTE | {"paper_ref": "pmid:1"}, VOTE | wrong])
    assert named in error
    assert "decisions[1]" in error


@pytest.fixture
def file(review):
    """The review as a Python caller has it, with no server to validate the arguments."""
    return ReviewFile(review.file, Author("script", "test"))


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("stage", "abstract"),
        ("stage", None),
        ("decision", "maybe"),
        ("decision", "Include"),
        ("source_kind", "website"),
        ("reviewer", " "),
    ],
)
def test_a_python_caller_cannot_store_what_is_no_choice(review, file, argument, value):
    wrong = Decision(**VOTE | {argument: value})
    with pytest.raises(UserError) as alone:
        record_decision(file, wrong)
    with pytest.raises(UserError) as in_batch:
        record_decisions(file, [Decision("pmid:1", "title_abstract", "include"), wrong])
    assert alone.value.code == in_batch.value.code == f"invalid_{argument}"
    assert in_batch.value.message.startswith(f"decisions[1]: {argument} must")
    assert review.screening_list()["total"] == 0


def test_a_python_caller_cannot_store_one_reviewer_in_two_spellings(review, file):
    first = record_decision(file, Decision(**VOTE, reviewer=" Ana  Lee"))
    assert first["reviewer"] == "ana lee"
    assert first["stage_counts"]["include"] == 1
    again = record_decisions(file, [Decision(**VOTE, reviewer="ANA LEE")])
    assert again["updated_count"] == 1
    record_decision(file, Decision(**VOTE, reviewer="Primary", consensus=True))
    assert [row["reviewer"] for row in review.screening_list()["records"]] == ["primary", "ana lee"]


@pytest.mark.parametrize(
    ("decisions", "named"),
    [
        ([VOTE, VOTE | {"paper_ref": "doi:10.5555/a", "reviewer": "PRIMARY"}], "decisions[1]: It repeats"),
        ([VOTE, {"paper_ref": "pmid:1"}], "decisions[1].stage"),
        ([VOTE | {"reveiwer": "ana"}], "decisions[0].reveiwer"),
        ([VOTE] * 501, "500"),
        ([], "decisions"),
    ],
)
def test_a_bad_batch_is_refused(review, decisions, named):
    assert named in review.refusal("screening_record_many", decisions=decisions)


def test_decisions_that_contradict_the_order_of_stages_are_flagged(review):
    assert "no title/abstract include" in review.screen([1], "full_text", "include")["warnings"][0]
    assert "has a full-text decision" in review.screen([1], "title_abstract", "exclude")["warnings"][0]
    both = review.screening_record_many(decisions=[VOTE | {"stage": "full_text", "reviewer": None}, VOTE])
    assert (both["inserted_count"], both["warning_count"]) == (2, 0)


def test_lists_come_in_pages_newest_first(review):
    review.screen(range(1, 501), "title_abstract", "exclude")
    assert (
        review.screen([3, 501], "title_abstract", "include").items()
        >= {"inserted_count": 1, "updated_count": 1}.items()
    )
    refs, offset = [], 0
    while offset is not None:
        page = review.screening_list(limit=1000, offset=offset)
        assert (page["total"], page["truncated"]) == (501, offset < 400)
        refs, offset = refs + [row["paper_ref"] for row in page["records"]], page["next_offset"]
    assert (refs[:3], len(set(refs))) == (["pmid:501", "pmid:3", "pmid:500"], 501)
    filters = ({"decision": "include"}, {"paper_ref": "PMID:7"}, {"paper_ref": "pmid:999"}, {"stage": "full_text"})
    assert [review.screening_list(**wanted)["total"] for wanted in filters] == [2, 1, 0, 0]


def test_consensus_does_not_erase_the_first_agreement(review):
    review.screen([*range(1, 8), 30], "title_abstract", "include")
    review.screen(range(8, 21), "title_abstract", "exclude")
    review.screen([*range(1, 7), 8, 9], "title_abstract", "include", "second")
    review.screen([7, *range(10, 21), 31, 32], "title_abstract", "exclude", "second")
    before = review.screening_agreement(**PAIR)
    figures = {"shared": 20, "agree": 17, "po": 0.85, "pe": 0.53, "kappa": 0.681, "interpretation": "substantial"}
    assert before.items() >= (figures | {"only_a": 1, "only_b": 2, "unsettled_count": 3}).items()
    assert list(before["table"].values()) == [6, 1, 2, 11]
    assert before["disagreements"][0].items() >= {"a": "include", "reason_b": "Wrong population"}.items()
    review.screen([8, 9], "title_abstract", "include")
    review.screen([7], "title_abstract", "include", consensus=True)
    review.screen([7], "title_abstract", "exclude", "second", title="Only a title is added")
    after = review.screening_agreement(**PAIR)
    assert (after["kappa"], after["kappa_initial"], after["table_initial"]) == (0.898, 0.681, before["table"])
    assert (after["disagreement_count"], after["unsettled_count"]) == (1, 0)


def test_a_consensus_is_no_second_vote(review):
    review.screen([1], "title_abstract", "include", "ana")
    review.screen([1], "title_abstract", "include", consensus=True)
    assert review.review_status()["screening"]["single_reviewer_stages"] == ["title_abstract"]
    assert "consensus" in review.refusal("screening_record", **VOTE, reviewer="ana", consensus=True)


def test_titles_that_differ_in_a_number_are_different_papers(review):
    refs = ("title:Dose of 1.5 mg|2020", "title:Dose of 15 mg|2020", "title:Dose of 15mg|2020")
    assert [review.screening_record(**VOTE | {"paper_ref": ref})["updated"] for ref in refs] == [False, False, True]


def test_a_first_vote_under_primary_settles_nothing_even_if_it_is_sent_twice(review):
    review.screen([1], "title_abstract", "exclude", "second")
    for _ in range(2):
        review.screen([1], "title_abstract", "include")
    assert review.review_status()["screening"]["unsettled_conflicts"] == [
        {"paper_ref": "pmid:1", "stage": "title_abstract"}
    ]


def test_kappa_is_undefined_without_pairs_or_without_variety(review):
    review.screen([1], "full_text", "not_retrieved")
    review.screen([1], "full_text", "include", "second")
    pair = PAIR | {"stage": "full_text"}
    assert review.screening_agreement(**pair).items() >= {"kappa": None, "shared": 0, "not_judged": 1}.items()
    for reviewer in ("primary", "second"):
        review.screen([2, 3], "full_text", "include", reviewer)
    assert review.screening_agreement(**pair).items() >= {"kappa": None, "interpretation": "undefined", "po": 1}.items()
    assert "secnod has recorded no" in review.screening_agreement(**pair | {"reviewer_b": "secnod"})["warnings"][0]
    assert "reviewer_b" in review.refusal("screening_agreement", **pair | {"reviewer_b": "primary"})


@pytest.mark.parametrize(
    ("agreeing", "band"),
    [
        (9, "poor"),
        (10, "slight"),
        (12, "slight"),
        (14, "fair"),
        (16, "moderate"),
        (18, "substantial"),
        (19, "almost perfect"),
    ],
)
def test_a_band_includes_its_upper_edge(agreeing, band):
    same, differing = [("include",) * 2, ("exclude",) * 2], [("include", "exclude"), ("exclude", "include")]
    assert agreement(same * agreeing + differing * (20 - agreeing)).interpretation == band


@given(st.lists(st.tuples(*[st.sampled_from(["include", "exclude"])] * 2)))
def test_kappa_is_symmetric_and_bounded(pairs):
    kappa = agreement(pairs).kappa
    assert kappa == agreement((b, a) for a, b in pairs).kappa
    assert kappa is None or -1 <= kappa <= 1
