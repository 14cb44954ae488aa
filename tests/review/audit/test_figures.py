"""Forest plots, traffic lights, and the tables for R."""

import csv
import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.formats.figures.forest import Forest, Point, forest_svg
from citeproof.rules.effects import Effect
from harness import sql

SVG = "{http://www.w3.org/2000/svg}"
METHODS = "Allocation was concealed in sealed acorns."


def effect(review, number, measure, estimate, low=None, high=None, outcome="Death", **more):
    quote = f"The effect was {estimate} (95% CI {low} to {high})."
    values = {"effect_measure": measure, "effect_estimate": estimate, "ci_lower": low, "ci_upper": high}
    review.cite(f"pmid:{number}", quote, outcome, **{"source_text": quote} | values | more)


def judge(review, number, tool, judgements, **more):
    for domain, judgement in judgements.items():
        proof = {"quote": METHODS, "source_text": METHODS}
        review.rob_record(paper_ref=f"pmid:{number}", tool=tool, domain=domain, judgement=judgement, **proof, **more)


def graded(*grades):
    return {f"D{i}": grade for i, grade in enumerate(grades, 1)}


def table(path):
    return list(csv.reader(Path(path).read_text(encoding="utf-8").splitlines()))


def test_metafor_gets_log_ratios_and_their_variances(review, tmp_path):
    # The first trial of metadat's dat.bcg, whose log risk ratio is -0.8893 with a variance of 0.3256.
    effect(review, 1, "rr", 0.4109, 0.1343, 1.2574, ci_level=95, sample_size=262)
    effect(review, 2, "md", -3, -4.645, -1.355, "=Pain", ci_level=90)
    effect(review, 3, "or", 2, 1.9, 9)
    effect(review, 4, "hr", 0.5, source_text="Something else entirely.")
    result = review.command("export", "--format", "metafor", "-o", tmp_path / "effects.csv")
    header, *lines = table(tmp_path / "effects.csv")
    first, second, third, fourth = (dict(zip(header, line, strict=True)) for line in lines)
    assert header[:4] == ["study", "yi", "vi", "sei"]
    assert [float(first["yi"]), float(first["vi"])] == pytest.approx([-0.8893, 0.3256], abs=2e-4)
    assert (first["scale"], first["effect_estimate"], first["ni"], first["source_kind"]) == (
        "log",
        "0.4109",
        "262",
        "supplied",
    )
    assert (second["yi"], float(second["sei"]), second["outcome"]) == ("-3", pytest.approx(1, abs=1e-3), "'=Pain")
    assert "taken as 95%" in third["caveats"]
    assert "not symmetric" in third["caveats"]
    assert (fourth["vi"], fourth["quote_verified"]) == ("", "FALSE")
    assert "quote not verified" in result["warnings"][-1]
    review.command("export", "--format", "metafor", "--outcome", "death", "-o", tmp_path / "effects.csv")
    assert len(table(tmp_path / "effects.csv")) == 4


def test_robvis_gets_a_file_for_each_tool_and_hears_of_what_it_cannot_hold(review, tmp_path):
    judge(review, 1, "rob2", graded("low", "low", "some_concerns", "low", "low"))
    judge(review, 1, "rob2", graded("low", "high"), outcome="Pain")
    judge(review, 2, "robins_i", graded("critical", "moderate", "serious", "no_information", "low", "low", "low"))
    judge(review, 3, "nos", {"selection": "4"})
    result = review.command("export", "--format", "robvis", "-o", tmp_path / "bias.csv")
    assert [Path(path).name for path in result["outputs"]] == ["bias-robvis-rob2.csv", "bias-robvis-robins_i.csv"]
    trials, others = map(table, result["outputs"])
    assert trials == [
        ["Study", "D1", "D2", "D3", "D4", "D5", "Overall"],
        ["pmid:1", "Low", "Low", "Some concerns", "Low", "Low", "Some concerns"],
        ["pmid:1: Pain", "Low", "High", *["No information"] * 4],
    ]
    assert others[1] == ["pmid:2", "Critical", "Moderate", "Serious", "No information", "Low", "Low", "Low", "Critical"]
    assert re.search("Left out: pmid:3.*pmid:1: Pain: what is not judged", " ".join(result["warnings"]))
    result = review.command("export", "--format", "robvis", "--outcome", "pain", "-o", tmp_path)
    assert [line[0] for line in table(result["output"])] == ["Study", "pmid:1: Pain"]


def test_exports_tell_of_edits_and_of_papers_that_are_excluded_or_absent(review, tmp_path):
    review.include(1, 2, 3)
    review.screen([2], "full_text", "exclude")
    for number in (1, 2):
        effect(review, number, "rr", 0.5, 0.25, 1, ci_level=95)
        judge(review, number, "rob2", graded("high"))
    sql(review.file, "update evidence set effect_estimate = 0.4 where id = 1")
    sql(review.file, "update risk_of_bias set judgement = 'low' where id = 1")
    for form in ("metafor", "robvis", "svg"):
        result = review.command("export", "--format", form, "-o", tmp_path)
        assert "edited outside CiteProof in 2 place(s)" in result["warnings"][0]
        assert any(re.fullmatch("Included, but with no .*: pmid:3.", warning) for warning in result["warnings"])
        shown = [Path(path).read_text("utf-8") for path in result["outputs"] if "prisma" not in path]
        for text in [" ".join(result["warnings"])] if form == "robvis" else shown:
            assert "edited outside CiteProof" in text
            assert "paper not included" in text


def test_every_figure_is_written_and_users_text_stays_text(review, tmp_path):
    outcome = '../<script>alert("x")</script> \x01\u202e& more'
    effect(review, 1, "rr", 0.5, 0.25, 1, outcome)
    effect(review, 2, "md", 1, outcome=outcome)
    judge(review, 1, "rob2", graded("low", "some_concerns", "high"), outcome=outcome)
    judge(review, 3, "nos", {"selection": "4", "comparability": "0", "outcome": "3"})
    written = list(map(Path, review.command("export", "--format", "svg", "-o", tmp_path / "figures")["outputs"]))
    assert {path.parent for path in written} == {tmp_path / "figures"}
    figures = {path.stem.removeprefix(f"{review.id}-"): ElementTree.parse(path).getroot() for path in written}
    stem = "forest-script-alert-x-script-more"
    assert list(figures) == ["prisma", "bias-nos", "bias-rob2", f"{stem}-rr", f"{stem}-md"]
    texts = {name: [text.text for text in root.iter(f"{SVG}text")] for name, root in figures.items()}
    assert texts[f"{stem}-rr"][0] == '../<script>alert("x")</script> & more: risk ratio'
    assert {"RR 0.5 (CI 0.25 to 1)", "supplied text only"} <= set(texts[f"{stem}-rr"])
    assert {"+", "−", "×", "Not judged"} <= set(texts["bias-rob2"])
    assert {"4 of 4", "0 of 2"} <= set(texts["bias-nos"])
    assert review.command("export", "--figure", "prisma", "-o", tmp_path / "flow.svg")["outputs"] == [
        str(tmp_path / "flow.svg")
    ]


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--figure", "forest"], "nothing_to_export"),
        (["--format", "robvis"], "nothing_to_export"),
        (["--figure", "bias", "--format", "csv"], "invalid_format"),
        (["--outcome", "Pain"], "invalid_input"),
        (["--format", "svg", "--outcome", "Pian"], "invalid_outcome"),
        (["--figure", "prisma", "-o", "flow.tiff"], "invalid_output"),
    ],
)
def test_refusals(review, flags, code):
    assert review.command("export", *flags, status=2)["code"] == code


@given(
    st.booleans(),
    st.lists(
        st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=3), min_size=1, max_size=4
    ),
)
def test_any_effects_lie_on_the_axis_where_their_ticks_say(is_ratio, triples):
    triples = [sorted(abs(value) or 1 if is_ratio else value for value in triple) for triple in triples]
    measure = "or" if is_ratio else "md"
    points = [Point("A", "", Effect(None, measure, middle, low, high), "") for low, middle, high in triples]
    root = ElementTree.fromstring(forest_svg(Forest("Pain", measure, points)))
    squares = [float(rect.get("x")) + 4.5 for rect in root.iter(f"{SVG}rect") if rect.get("width") == "9"]
    ticks = [(float(text.text), float(text.get("x"))) for text in root.iter(f"{SVG}text") if text.get("text-anchor")]
    assert ticks
    assert all(270 < x < 600 for x in squares)
    if len(ticks) > 1:
        scaled = math.log if is_ratio else float
        (first, left), (last, right) = ticks[0], ticks[-1]
        for (_, estimate, _), x in zip(triples, squares, strict=True):
            if 1e-100 <= abs(estimate) <= 1e100:
                share = (scaled(estimate) - scaled(first)) / (scaled(last) - scaled(first))
                assert x == pytest.approx(left + share * (right - left), abs=2)
