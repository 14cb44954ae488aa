"""Published data sets, entered as a user enters them, against the results of metafor and of RevMan."""

import json
import math
import os

import pytest

from citeproof import Reviews
from harness import DATA, needs_data
from trials import enter, of_case

pytestmark = needs_data("synthesis")
CHOICES = {
    "reml_hk": {"model": "reml", "hartung_knapp": True},
    "mh_corrected": {"model": "mh", "conventions": "revman"},
}
ON_THE_LOG_SCALE = ("estimate", "ci_lower", "ci_upper", "pi_lower", "pi_upper")


IN_EVERY_RUN = {
    *("bcg-RR", "nielweise2007-OR", "nielweise2007-RD", "cannon2006-ep2-k2-OR", "normand1999-SMD", "steurer2006-HR"),
    *("michael2013-MD", "greenland1992-tiny-scale-GEN", "CD000023-CMP-002.02", "CD000023-CMP-001.07"),
    *("Fleiss1993-CMP-001.01", "CD007798-1.3", "CD007798-1.5", "CD004366-1.2"),
}


def is_wanted(case):
    """Entering all the cases takes half a minute, so that is done only with CITEPROOF_TEST_ALL_POOLING=1."""
    is_exact = "note" not in case
    return is_exact and (case["name"] in IN_EVERY_RUN or os.environ.get("CITEPROOF_TEST_ALL_POOLING"))


def cases(name):
    path = DATA / "synthesis" / name
    found = json.loads(path.read_text(encoding="utf-8")) if path.exists() else []
    return [pytest.param(case, id=case["name"]) for case in found if is_wanted(case)]


def entered(case, tmp_path):
    """Return a function that pools the case. Rows with one label are subgroups of one study."""
    review = Reviews(tmp_path).create("Published", "Does it agree?")
    measure = case["measure"].lower().replace("gen", "md")
    papers = {}
    ids = []
    for index, study in enumerate(case["studies"]):
        paper = papers.setdefault(study["label"] if "settings" in case else index, len(papers) + 1)
        ids.append(enter(review, paper, of_case(study, measure), subgroup=study.get("subgroup")))
    subgroup_by = "subgroup" if "subgroup" in case["studies"][0] else None

    def pool(**choices):
        result = review.synthesis_record("Sleep", measure, subgroup_by=subgroup_by, **choices)
        by_id = {study["evidence_id"]: study for study in result["studies"]}
        assert {each["evidence_id"] for each in result["left_out"]} == set(ids) - set(by_id)
        for name, field in (("weights", "weight"), ("yi", "yi"), ("vi", "vi")):
            result[name] = [by_id[row_id][field] if row_id in by_id else None for row_id in ids]
        return result

    return pool


def agree(result, expected, *, is_ratio, **tolerance):
    """Compare all the fields that both have, and those of their subgroups."""
    assert expected.keys() - result.keys() <= {"i2_q", "pi_t_k1", "pi_t_k2", "df"}
    for name in expected.keys() & result.keys() - {"leave_one_out", "subgroups", "name"}:
        value = math.log(result[name]) if is_ratio and name in ON_THE_LOG_SCALE else result[name]
        wanted = expected[name]
        if isinstance(wanted, dict):
            value = {key: value[key] for key in wanted}
        if isinstance(wanted, list):
            assert [each is None for each in value] == [each is None for each in wanted]
            value, wanted = ([each for each in values if each is not None] for values in (value, wanted))
        if name == "i2" and wanted < 1e-8:
            wanted = 0  # metafor's optimiser stops just short of a tau2 of 0.
        assert value == pytest.approx(wanted, **tolerance), name
    subgroups = {subgroup["name"]: subgroup for subgroup in result.get("subgroups", [])}
    for subgroup in expected.get("subgroups", []):
        agree(subgroups[subgroup["name"]], subgroup, is_ratio=is_ratio, **tolerance)


@pytest.mark.parametrize("case", cases("pooling.json"))
def test_every_model_agrees_with_metafor(case, tmp_path):
    pool = entered(case, tmp_path)
    is_ratio = case["measure"] in ("RR", "OR", "HR")
    close = {"rel": 1e-6, "abs": 1e-9}
    for model, expected in case["expected"]["models"].items():
        if model == "mh_corrected" and any(s["events1"] + s["events2"] == s["n1"] + s["n2"] for s in case["studies"]):
            continue  # RevMan keeps a study in which everybody had the event.
        result = pool(**CHOICES.get(model, {"model": model}))
        agree(result, expected, is_ratio=is_ratio, **close)
        for name, values in expected.get("leave_one_out", {}).items():
            found = [each[name] for each in result["leave_one_out"]]
            found = list(map(math.log, found)) if is_ratio and name == "estimate" else found
            assert found == pytest.approx([value for value in values if value is not None], **close)
        if model == "common":
            agree(result, {name: case["expected"][name] for name in ("yi", "vi")}, is_ratio=is_ratio, **close)
            assert result["egger"] == (pytest.approx(case["expected"]["egger"], **close) if result["k"] >= 10 else None)


@pytest.mark.parametrize("case", cases("revman.json"))
def test_revmans_conventions_give_its_results(case, tmp_path):
    settings = case["settings"]
    models = {("MH", "fixed"): "mh", ("MH", "random"): "mh_random", ("IV", "fixed"): "common", ("IV", "random"): "dl"}
    model = models[settings["method"], settings["model"]]
    result = entered(case, tmp_path)(model=model, hartung_knapp=settings["ci"] == "HKSJ", conventions="revman")
    agree(result, case["expected"], is_ratio=case["measure"] in ("RR", "OR"), rel=2e-6, abs=2e-6)
