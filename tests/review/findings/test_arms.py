"""A result with arms and extra quotes, from the call to its verification."""

import json

import pytest

import citeproof
from harness import Library, reviewing, sql, sync

DOI = "10.5555/socks"
SIZES = "We analysed 129 patients in the socks group and 131 patients in the barefoot group."
RESULT = "Waking occurred in 45.7% of the socks group and in 29.0% of the barefoot group."
CITED = "Slippers lengthen sleep in 240 trolls"
PAGES = (
    f"## Methods\n{SIZES} Figure 1 shows the hours of sleep in each group.",
    f"## Results\n{RESULT} The risk difference was 16.7% (95% CI 5.1% to 28.3%). Snoring was rare in both."
    " Hats reduced mortality by 40% in the north.",
    f"## References\n1. Troll T. {CITED}. Bridge Medicine. 2019;4:1-9.\n"
    "2. Ogre O. Bed socks in the far north. Swamp Letters. 2020;5:10-19.",
)
SOCKS = {"name": "socks", "role": "intervention", "n": 129, "percent": 45.7}
BAREFOOT = {"name": "barefoot", "role": "comparator", "n": 131, "percent": 29}
CALL = {
    "paper_ref": DOI,
    "outcome": "Waking",
    "study_design": "Trial",
    "quote": RESULT,
    "arms": [SOCKS, BAREFOOT],
    "extra_quotes": [SIZES],
}
TABLE = "| Outcome | Drug (n = 150) | Placebo (n = 148) |\n|---|---|---|\n| Death, n (%) | 12 (8) | 31 (21) |"


@pytest.fixture(scope="module")
def socks(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("arms") / "library")
    library.add_paper("SOCK2345", "Socks among elves", *PAGES, DOI=DOI)
    sync(library)
    return library


@pytest.fixture
def review(socks, tmp_path):
    return citeproof.Reviews(tmp_path, socks.config).create(title="Socks", question="Do they help?")


@pytest.fixture
def file(review, tmp_path):
    return tmp_path / "reviews" / f"{review.review_id}.db"


def codes(row):
    return [flag["code"] for flag in row["flags"]]


def statuses(row):
    return {(number["arm"], number["field"]): (number["status"], number["page"]) for number in row["numbers"]}


def test_a_result_takes_one_call_and_is_shown_as_it_was_answered(review):
    reply = review.evidence_record(**CALL, unit="elves", value_kind="Final", adjusted=False)
    assert codes(reply) == []
    assert statuses(reply)["socks", "n"] == ("bound", 1)
    assert statuses(reply)["barefoot", "percent"] == ("bound", 2)
    assert [(arm["events"], arm["derived"]) for arm in reply["arms"]] == [
        (59, {"events": "events_from_percent"}),
        (38, {"events": "events_from_percent"}),
    ]
    assert [(extra["quote_verified"], extra["page"]) for extra in reply["extra_quotes"]] == [(True, 1)]
    (row,) = review.evidence_table(format="json")["table"]
    assert (row["unit"], row["value_kind"], row["adjusted"]) == ("elves", "final", False)
    assert all(row[name] == reply[name] for name in ("arms", "numbers", "extra_quotes"))
    assert review.review_verify()["counts_by_status"] == {"unchanged": 1}


def test_a_table_gives_each_number_its_row_and_column_and_shows_swapped_arms(review):
    def record(drug, placebo):
        arms = [
            {"name": "Drug", "role": "intervention", "n": 150, "events": drug},
            {"name": "Placebo", "role": "comparator", "n": 148, "events": placebo},
        ]
        return review.evidence_record("pmid:1", "Death", "Trial", TABLE.split("\n")[2], source_text=TABLE, arms=arms)

    events = record(12, 31)["numbers"][1]
    assert (events["status"], events["row"], events["column"]) == ("bound", "Death, n (%)", "Drug (n = 150)")
    assert (TABLE[slice(*events["span"])], TABLE[slice(*events["heading_span"])]) == ("12", "Drug (n = 150)")
    assert codes(record(31, 12)) == ["number_conflict", "supplied_source"]


def test_an_extra_quote_that_fails_vouches_for_nothing(review):
    reply = review.evidence_record(**CALL | {"extra_quotes": [SIZES.replace("analysed", "enrolled")]})
    assert codes(reply) == ["extra_quote_not_verified", "numbers_not_in_quote"]
    assert reply["numbers_not_in_quote"] == ["arms[0].n", "arms[1].n"]
    assert "socks n 129" in reply["flags"][1]["message"]
    assert review.review_verify()["holds"]


def test_an_extra_quote_gets_the_checks_of_its_text(review):
    (flag,) = review.evidence_record(**CALL | {"extra_quotes": [SIZES, CITED]})["flags"]
    assert (flag["code"], flag["message"][:14]) == ("reference_list", "Extra quote 2:")
    assert codes(review.review_verify()["notes"][0]) == ["reference_list"]


def test_nothing_is_bound_when_the_main_quote_fails(review):
    reply = review.evidence_record(**CALL | {"quote": RESULT.replace("Waking", "Dreaming")})
    assert codes(reply) == ["quote_not_verified"]
    assert "bound" not in {number["status"] for number in reply["numbers"]}


def test_a_spliced_quote_is_flagged(review):
    reply = review.evidence_record(DOI, "Death", "Trial", "Snoring ... reduced mortality by 40%")
    assert "spliced_quote" in codes(reply)


def test_numbers_from_a_figure_are_flagged_with_their_page(review):
    arms = [{"name": "socks", "role": "intervention", "n": 129, "mean": 7.5, "se": 0.2}]
    call = CALL | {"quote": "Figure 1 shows the hours of sleep", "arms": arms}
    reply = review.evidence_record(**call, figure_page=1, figure_region=[0.1, 0.2, 0.9, 0.6])
    assert (codes(reply), reply["numbers_not_in_quote"]) == (["from_figure"], [])
    assert statuses(reply)["socks", "mean"] == ("from_figure", 1)
    assert review.review_verify()["holds"]


@pytest.mark.parametrize("effect", [(16.7, 5.1, 28.3), (0.167, 0.051, 0.283)])
def test_a_risk_difference_is_stored_as_a_proportion(review, effect):
    entered = dict(zip(("effect_estimate", "ci_lower", "ci_upper"), effect, strict=True))
    quote = "The risk difference was 16.7% (95% CI 5.1% to 28.3%)"
    reply = review.evidence_record(DOI, "Waking", "Trial", quote, effect_measure="rd", **entered)
    assert (reply["effect"], codes(reply)) == ("RD 0.167 (CI 0.051 to 0.283)", [])
    assert review.review_verify()["holds"]


def test_replacing_another_comparison_warns_and_a_subgroup_is_a_row_of_its_own(review):
    review.evidence_record(**CALL, intervention="Wool")
    assert not any("replaced" in warning for warning in review.evidence_record(**CALL, intervention="wool")["warnings"])
    reply = review.evidence_record(**CALL | {"arms": [SOCKS]}, intervention="Silk")
    assert [warning.split(".")[0] for warning in reply["warnings"] if "replaced" in warning] == [
        "This replaced the row whose intervention was wool",
        "This replaced the row whose arms were barefoot (comparator) and socks (intervention)",
    ]
    reply = review.evidence_record(**CALL, subgroup="Old elves")
    assert (reply["updated"], reply["rows_for_paper"]) == (False, 2)


@pytest.mark.parametrize(
    ("column", "old", "new"),
    [("arms", "129", "131"), ("arms", "45.7", "54.7"), ("numbers", '"value": 59', '"value": 69')],
)
def test_an_edited_number_fails_its_check_whatever_the_history_says(review, file, column, old, new):
    review.evidence_record(**CALL)
    sql(file, f"update evidence set {column} = replace({column}, ?, ?)", old, new)
    assert [problem["status"] for problem in review.review_verify()["problems"]] == ["edited", "numbers_differ"]


def test_an_edited_status_or_extra_quote_is_not_trusted(review, file):
    swapped = [SOCKS | {"percent": 29}, BAREFOOT | {"percent": 45.7}]
    assert "number_conflict" in codes(review.evidence_record(**CALL | {"arms": swapped}))
    sql(file, "update evidence set numbers = replace(numbers, 'conflict', 'bound')")
    assert "number_conflict" in codes(review.review_verify()["notes"][0])
    sql(file, "update evidence set extra_quotes = replace(extra_quotes, 'analysed', 'enrolled')")
    problem = review.review_verify()["problems"][1]
    assert (problem["status"], problem["note"][:14]) == ("quote_vanished", "Extra quote 1:")


def test_a_claims_own_numbers_are_checked_unless_it_is_unsupported(review):
    def claim(text, label="supported"):
        return codes(review.claim_record(text, DOI, label, "It says so.", RESULT))

    assert claim("About 46% woke with socks.") == []
    assert claim("Socks woke 75.4% of 921 elves.") == ["unsupported_number"]
    assert claim("Socks woke 99% of the elves.", "unsupported") == []
    verified = review.review_verify()
    assert (verified["holds"], verified["rows_needing_checking"]) == (True, 1)


def with_arm(**numbers):
    return {"arms": [{"name": "socks", "role": "intervention"} | numbers]}


def test_impossible_input_is_refused_and_what_clients_send_is_taken(socks, tmp_path):
    refused = [
        (with_arm(n=10, events=11), "events is above n"),
        (with_arm(n=0), "at least 1"),
        (with_arm(sd=-1), "cannot be negative"),
        (with_arm(percent=101), "0 to 100"),
        (with_arm(median=5, q1=6, q3=9), "q1 is above median"),
        (with_arm(ci_lower=1), "or neither"),
        (with_arm(mean="NaN"), "finite"),
        (with_arm(n=True), "not true or false"),
        (with_arm(total=3), "arms[0].total"),
        ({"arms": [SOCKS, SOCKS | {"name": "Socks"}]}, "name of an earlier arm"),
        ({"arms": [SOCKS | {"name": f"arm {n}"} for n in range(21)]}, "at most 20"),
        ({"extra_quotes": [SIZES] * 11}, "at most 10"),
        ({"p_value": 5}, "between 0 and 1"),
        ({"figure_region": [0, 0, 1, 1]}, "Give figure_page"),
        ({"figure_page": 1, "figure_region": [1, 0, 0, 1]}, "in this order"),
        ({"figure_page": 90}, "counts them from 1"),
        ({"effect_measure": "rd", "effect_estimate": 150}, "per 1000"),
    ]
    with reviewing(socks.config, tmp_path) as served:
        for change, words in refused:
            assert words in served.refusal("evidence_record", **CALL | change)
        as_text = [SOCKS | {"n": "129", "percent": "45.7%", "sd": None, "se": ""}, BAREFOOT | {"role": "Comparator"}]
        reply = served.evidence_record(**CALL | {"arms": json.dumps(as_text), "extra_quotes": SIZES})
        assert (codes(reply), reply["arms"][0]["events"]) == ([], 59)


def test_sizes_that_another_row_has_the_other_way_round_are_flagged(review):
    review.evidence_record(**CALL)
    text = "Of those analysed (131 and 129), few snored."
    arms = [{"name": "socks", "role": "intervention", "n": 131}, {"name": "barefoot", "role": "comparator", "n": 129}]
    reply = review.evidence_record(DOI, "Snoring", "Trial", text, None, text, source_is_supplement=True, arms=arms)
    assert codes(reply) == ["arm_size_differs", "supplied_source"]
    review.record_retract("evidence", 1, "Mistaken")
    assert codes(review.evidence_table(format="json")["table"][0]) == ["supplied_source"]


def test_the_tools_that_record_findings_leave_room_in_the_tool_list(socks, tmp_path):
    with reviewing(socks.config, tmp_path) as served:
        tools = served.server.tools()
    sizes = {name: len(json.dumps(tool.model_dump(by_alias=True))) for name, tool in tools.items()}
    assert sizes["evidence_record"] + sizes["study_record"] < 6000
    assert sum(sizes.values()) < 40_000


def test_a_row_that_stands_in_two_tables_is_bound_to_the_one_that_fits(tmp_path):
    row = "Waking, n (%) | 12 (8) | 31 (21)"
    pages = [
        f"Table {number}. Sleep\nOutcome | {first} (n = 150) | {second} (n = 148)\n{row}\nSnores | 3 (2) | 6 (4)"
        for number, first, second in ((1, "Barefoot", "Socks"), (2, "Socks", "Barefoot"))
    ]
    library = Library(tmp_path / "library")
    library.add_paper("TWIN2345", "Socks twice", *pages, DOI=DOI)
    sync(library)
    review = citeproof.Reviews(tmp_path, library.config).create(title="Socks", question="Do they help?")
    arms = [
        {"name": "socks", "role": "intervention", "n": 150, "events": 12},
        {"name": "barefoot", "role": "comparator", "n": 148, "events": 31},
    ]
    reply = review.evidence_record(paper_ref=DOI, outcome="Waking", study_design="Trial", quote=row, arms=arms)
    assert reply["flags"] == []
    assert {(number["status"], number["page"]) for number in reply["numbers"]} == {("bound", 2)}
    assert review.review_verify()["counts_by_status"] == {"unchanged": 1}
