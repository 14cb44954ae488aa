"""The queue in both orders: what it learns from, and that what it remembers never goes stale."""

import json
import random
import shutil

import pytest
from scipy.stats import hypergeom

from citeproof import Reviews
from citeproof.rules.screening.stopping import stopping_p
from harness import DATA, needs_data, sync

TOPICS = {
    "tea": "Moonberry tea for sleep in gnomes",
    "hats": "Pointed hats and the weather on hills",
    "trolls": "Why trolls avoid bridges",
}


def ris(*titles, **fields):
    more = "".join(f"{tag}  - {value}\n" for tag, value in fields.items())
    return "".join(f"TY  - JOUR\nTI  - {title}\n{more}ER  -\n" for title in titles)


def topics_in_turn(count):
    """Records 1, 4, 7... are about tea, 2, 5, 8... about hats, and 3, 6, 9... about trolls."""
    return ris(*(f"{title}, part {number}" for number in range(count) for title in TOPICS.values()))


def decide(review, numbers, decision, stage="title_abstract", **more):
    common = {"stage": stage, "decision": decision, "reason": "Criterion"} | more
    return review.screening_record_many(decisions=[{"paper_ref": f"record:{n}"} | common for n in numbers])


def likely(review, **arguments):
    return [record["record_id"] for record in review.screening_next(order="likely", **arguments)["records"]]


@pytest.fixture
def local(tmp_path):
    """A review in this process."""
    return Reviews(tmp_path).create("Review", "Which?")


def test_the_order_follows_the_protocol_and_then_the_reviewers_own_votes(review):
    review.records_import(source="PubMed", text=topics_in_turn(10))
    assert likely(review, limit=4) == [1, 2, 3, 4]
    review.protocol_record(population="A troll", exclusion_criteria=["Moonberry tea for sleep in gnomes"])
    by_protocol = likely(review, limit=30, reviewer="bob")
    assert {n % 3 for n in by_protocol[:10]} == {0}

    decide(review, [2, 5], "include", reviewer="ann")
    decide(review, [3, 6, 9], "exclude", reviewer="ann")
    decide(review, [1, 4], "include", consensus=True)
    assert {n % 3 for n in likely(review, limit=8, reviewer="ann")} == {2}
    assert likely(review, limit=30, reviewer="bob") == by_protocol
    assert likely(review, limit=5, offset=10, reviewer="bob") == by_protocol[10:15]

    plain = review.screening_next(reviewer="ann", limit=30)
    assert "progress" not in plain
    assert [record["record_id"] for record in plain["records"]] == sorted(likely(review, limit=30, reviewer="ann"))
    assert "order" in review.refusal("screening_next", order="best")


def test_after_500_decisions_the_model_learns_fifty_at_a_time(local):
    local.records_import("PubMed", text=ris(*(f"Paper {number}" for number in range(548))) + topics_in_turn(2))
    decide(local, range(1, 501), "exclude")
    decide(local, [551], "include")
    assert likely(local, limit=1) == [501]
    decide(local, range(501, 550), "exclude")
    assert likely(local, limit=1) == [554]


def test_the_stopping_advice_is_only_advice(local):
    local.records_import("PubMed", text=ris(*(f"Paper {number}" for number in range(300))))
    assert local.screening_next(order="likely")["progress"]["stopping"]["p"] == 1
    decide(local, range(1, 61), "include")
    decide(local, range(61, 101), "exclude")
    progress = local.screening_next(order="likely")["progress"]
    assert not progress.pop("stopping")["met"]
    assert progress == {"screened": 100, "total": 300, "included": 60, "recent_screened": 50, "recent_included": 10}

    decide(local, range(101, 251), "exclude")
    page = local.screening_next(order="likely")
    assert page["progress"]["stopping"]["met"]
    assert page["progress"]["stopping"]["p"] == pytest.approx(hypergeom.cdf(0, 240, 4, 190))
    assert page["remaining"] == local.prisma_status()["records_to_screen"] - 250 == 50


def test_stopping_is_never_advised_before_an_include_is_found(local):
    local.records_import("PubMed", text=ris(*(f"Paper {number}" for number in range(30))))
    decide(local, range(1, 30), "exclude")
    stopping = local.screening_next(order="likely")["progress"]["stopping"]
    assert stopping["p"] < 0.05
    assert not stopping["met"]


@pytest.mark.parametrize(
    ("titles", "question"),
    [
        (["帽子与山上的天气", "绿茶改善睡眠的随机试验"], "绿茶能否改善失眠"),
        (["Шляпы и погода", "Чай улучшает сон"], "ЧАЙ"),
        (["Hüte im Wind", "Kräutertee bei Schlafstörungen"], "Hilft Krautertee?"),
        (["???", "Tea"], "Teas"),
    ],
)
def test_any_script_is_ranked(tmp_path, titles, question):
    review = Reviews(tmp_path).create("Review", question)
    review.records_import("PubMed", text=ris(*titles))
    assert likely(review) == [2, 1]


@pytest.mark.parametrize("title", ["Which review", "???"])
def test_no_record_and_one_record(local, title):
    assert likely(local) == []
    local.records_import("PubMed", text=ris(title, DO="10.5555/1"))
    assert likely(local) == [1]
    decide(local, [1], "include")
    assert likely(local) == []


def test_new_records_merges_and_papers_without_a_record_are_taken_in(local):
    local.protocol_record(intervention="Chamomile")
    local.records_import("PubMed", text=topics_in_turn(1))
    assert likely(local) == [1, 2, 3]
    local.records_import("Embase", text=ris("A bedtime drink", AB="Chamomile helps."))
    assert likely(local)[0] == 4
    local.dedup_decide("3", "4", "merge")
    (merged, *others) = local.screening_next(order="likely")["records"]
    assert (merged["abstract"], len(others)) == ("Chamomile helps.", 2)
    local.screening_record("pmid:7", "title_abstract", "include", reviewer="ann", title="Found by hand")
    assert local.screening_next(order="likely")["records"][0]["title"] == "Found by hand"
    assert local.screening_next()["records"][-1]["title"] == "Found by hand"


def test_full_texts_are_ranked_and_a_newly_converted_one_is_seen(tmp_path, library):
    sync(library)
    review = Reviews(tmp_path / "home", library.config).create("Review", "Which?")
    review.records_import("PubMed", text=topics_in_turn(2) + ris("Trolls under bridges at night", DO="10.5555/trolls"))
    decide(review, range(1, 8), "include")
    decide(review, [3], "include", "full_text")
    decide(review, [1], "not_retrieved", "full_text")
    assert likely(review, stage="full_text", limit=2) == [6, 7]
    page = review.screening_next(stage="full_text", order="likely")
    assert "stopping" not in page["progress"]
    assert (page["progress"]["screened"], page["library"]["to_find_count"]) == (2, 5)

    library.add_paper("TROL2345", "Trolls under bridges at night", "They wait.", DOI="10.5555/trolls")
    sync(library)
    page = review.screening_next(stage="full_text", order="likely")
    assert (page["records"][1]["attachment_keys"], page["library"]["to_find_count"]) == (["TROL2345"], 4)


def change_at_random(review, chance):
    one, other = map(str, chance.sample(range(1, 10), 2))
    decisions = review.screening_list()["records"]
    kind = chance.choice(["vote"] * 6 + ["withdraw", "merge"])
    if kind == "withdraw" and decisions:
        review.record_retract("screening", chance.choice(decisions)["decision_id"], "Mistaken")
    elif kind == "merge":
        review.dedup_decide("1", "2", chance.choice(["merge", "split"]))
    else:
        review.screening_record(
            chance.choice([f"record:{one}", f"record:{one}", f"pmid:{other}"]),
            chance.choice(["title_abstract", "title_abstract", "full_text"]),
            chance.choice(["include", "exclude"]),
            reason="Criterion",
            reviewer=chance.choice(["primary", "ann"]),
            source_kind=chance.choice([None, "other"]),
        )


def test_a_remembered_queue_equals_that_of_a_copy_read_afresh(local, tmp_path):
    local.records_import("PubMed", text=topics_in_turn(2))
    local.records_import("A website", text=ris("Elves", "Imps", "Orcs"), source_kind="other")
    file = tmp_path / "reviews" / f"{local.review_id}.db"
    chance = random.Random(1)
    for step in range(40):
        change_at_random(local, chance)
        if step == 10:
            earlier = file.read_bytes()
        if step == 25:
            file.write_bytes(earlier)
        shutil.copy(file, file.with_stem(f"{step:032x}"))
        copy = Reviews(tmp_path).open(f"{step:032x}")
        for stage in ("title_abstract", "full_text"):
            arguments = {
                "reviewer": "ann",
                "stage": stage,
                "limit": 100,
                "order": chance.choice(["imported", "likely"]),
            }
            assert local.screening_next(**arguments) == copy.screening_next(**arguments)


def test_the_stopping_test_equals_its_definition():
    chance = random.Random(1)
    for _ in range(30):
        is_included = [chance.random() < 0.8 - position / 80 for position in range(chance.randint(1, 90))]
        found = sum(is_included)
        left = int(found / 0.9) + 1 - found
        waiting = left + chance.choice([0, 3, 200])
        runs = [is_included[start:] for start in range(len(is_included))]
        expected = min(hypergeom.cdf(sum(run), waiting + len(run), sum(run) + left, len(run)) for run in runs)
        assert stopping_p(is_included, waiting, 0.9) == pytest.approx(expected, abs=1e-10)
    assert stopping_p([True] * 40, 2, 0.95) == 0


@needs_data("screening")
def test_the_stopping_test_equals_buscarpy():
    for case in json.loads((DATA / "screening" / "buscar.json").read_text()):
        is_included = [position in case["include_positions"] for position in range(case["screened"])]
        p = stopping_p(is_included, case["total"] - case["screened"], case["recall_target"])
        assert p == pytest.approx(case["p"], rel=1e-6)


@needs_data("screening")
def test_a_real_set_is_screened_sooner_than_by_asreview(local):
    from screening import as_ris, decisions, read_set

    records = read_set(DATA / "screening" / "Cohen_2006_ADHD.jsonl.gz")
    local.records_import("Labelled", text=as_ris(records))
    local.screening_record_many(decisions(records, [518, 433]))
    for _ in range(23):
        local.screening_record_many(decisions(records, likely(local)))
    assert local.screening_next(order="likely")["progress"]["included"] >= 19
