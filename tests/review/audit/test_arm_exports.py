"""Arms, statuses and study characteristics in the tables, the bundle, the status and the files for R."""

import csv
import io
import json
import shutil
import statistics
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.pooling.groups import group_of

TABLE = """| Outcome | Low dose (n = 40) | High dose (n = 60) | Placebo (n = 50) |
|---|---|---|---|
| Death, n (%) | 4 (10.0) | 3 (5.0) | 10 (20.0) |
| Pain, mean (SE) | 3.1 (0.2) | 2.4 (0.3) | 4.6 (0.4) |
"""
DEATH, PAIN = TABLE.splitlines()[2:]
LOW = {"name": "Low dose", "role": "intervention", "n": 40}
HIGH = {"name": "High dose", "role": "intervention", "n": 60}
PLACEBO = {"name": "Placebo", "role": "comparator", "n": 50}
DEATHS = [LOW | {"events": 4}, HIGH | {"events": 3}, PLACEBO | {"events": 10}]
PAINS = [LOW | {"mean": 3.1, "se": 0.2}, PLACEBO | {"mean": 4.6, "se": 0.4}]
METHODS = "The trial ran in Norway. It was paid for by the gnomes' guild."


def record(review, quote, outcome, arms, number=1, **more):
    return review.cite(f"pmid:{number}", quote, outcome, arms=arms, source_text=TABLE, **more)


def lines(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def metafor(review, folder):
    result = review.command("export", "--format", "metafor", "-o", folder / "effects.csv")
    return lines((folder / "effects.csv").read_text("utf-8")), result["warnings"]


def describe(review, number, **values):
    items = [
        {"field": field, "value": value, "quote": None if value == "not reported" else METHODS}
        for field, value in values.items()
    ]
    review.study_record(paper_ref=f"pmid:{number}", characteristics=items, source_text=METHODS)


def test_the_evidence_table_the_bundle_and_the_status_carry_arms_and_statuses(review):
    record(review, PAIN, "Pain", PAINS, unit="points", subgroup="=Old gnomes")
    record(review, DEATH, "Death", [LOW | {"n": None, "events": 3}, HIGH | {"n": None, "events": 4}])
    pain, death = lines(review.evidence_table(format="csv")["table"])
    assert list(pain)[30:33] == ["needs_checking", "flags", "subgroup"]
    assert (pain["subgroup"], pain["unit"]) == ("'=Old gnomes", "points")
    assert pain["arms"].startswith("Low dose (intervention): n 40, mean 3.1, SD 1.264911064 (derived), SE 0.2; Placebo")
    assert pain["derived"] == "Low dose SD 1.264911064 (sd_from_se); Placebo SD 2.828427125 (sd_from_se)"
    assert death["number_statuses"] == "conflict: Low dose events 3, High dose events 4"
    for text in (review.evidence_table()["table"], review.export_bundle()["content"]):
        assert "| Source quote | Checks | Arms | Numbers |\n" in text
        assert "Placebo SD 2.828427125 (sd_from_se)" in text
    extraction = review.review_status()["extraction"]
    assert extraction["rows_with_arms"] == 2
    assert [extraction["numbers_by_status"][status] for status in ("derived", "conflict", "missing")] == [2, 2, 0]


def test_metafor_gets_arms_and_counts_a_shared_control_once(review, tmp_path):
    record(review, DEATH, "Death", DEATHS)
    record(review, PAIN, "Pain", PAINS)
    (death, pain), _ = metafor(review, tmp_path)
    assert [death[name] for name in ("yi", "ai", "n1i", "ci", "n2i", "m1i")] == ["", "7", "100", "10", "50", ""]
    assert "arms are combined into one group: Low dose, High dose" in death["caveats"]
    assert [float(pain[name]) for name in ("m1i", "sd1i", "m2i", "sd2i")] == pytest.approx(
        [3.1, 0.2 * 40**0.5, 4.6, 0.4 * 50**0.5]
    )
    assert "sd_from_se" in pain["derived"]


def test_metafor_names_an_incomplete_arm_and_a_control_that_two_rows_share(review, tmp_path):
    record(review, DEATH, "Death", [DEATHS[0], DEATHS[2]], result_label="low")
    record(review, DEATH, "Death", DEATHS[1:], result_label="high")
    record(review, DEATH, "Death", [DEATHS[0], HIGH, DEATHS[2]], number=2)
    (low, high, incomplete), warnings = metafor(review, tmp_path)
    assert "shares an arm with evidence 2" in low["caveats"]
    assert "shares an arm with evidence 1" in high["caveats"]
    assert (incomplete["ai"], incomplete["n1i"], incomplete["ci"]) == ("", "100", "10")
    assert "of every arm" in warnings[2]
    assert "shares" not in warnings[2]


@given(st.lists(st.lists(st.integers(-99, 99), min_size=2, max_size=9), min_size=2, max_size=4))
def test_combined_arms_have_the_mean_and_sd_of_all_their_people(samples):
    arms = [
        LOW | {"n": len(values), "events": None, "mean": statistics.fmean(values), "sd": statistics.stdev(values)}
        for values in samples
    ]
    everyone = [value for values in samples for value in values]
    group = group_of(arms, "intervention")
    expected = (len(everyone), statistics.fmean(everyone), statistics.stdev(everyone))
    assert (group.n, group.mean, group.sd) == pytest.approx(expected, abs=1e-9)


def test_escalc_reads_the_file(review, tmp_path):
    rscript = shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", "library(metafor)"], capture_output=True, check=False).returncode:
        pytest.skip("R with metafor is not installed")
    record(review, DEATH, "Death", DEATHS)
    record(review, PAIN, "Pain", PAINS)
    metafor(review, tmp_path)
    program = """library(metafor); effects <- read.csv("effects.csv", encoding = "UTF-8")
        ratios <- escalc("RR", ai = ai, n1i = n1i, ci = ci, n2i = n2i, data = effects, replace = FALSE)
        means <- escalc("MD", m1i = m1i, sd1i = sd1i, n1i = n1i, m2i = m2i, sd2i = sd2i, n2i = n2i, data = effects)
        cat(exp(ratios$yi[1]), means$yi[2], means$vi[2])"""
    (tmp_path / "effects.R").write_text(program, "utf-8")
    done = subprocess.run([rscript, "effects.R"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [float(word) for word in done.stdout.split()] == pytest.approx([0.35, -1.5, 0.2])


def test_the_forest_plot_names_the_rows_that_it_cannot_draw(review, tmp_path):
    record(review, DEATH, "Death", DEATHS)
    refused = review.command("export", "--figure", "forest", "-o", tmp_path, status=2)
    assert "Death, pmid:1 (evidence 1, arms only)" in refused["error"]
    quote = "The risk ratio for death was 0.5."
    review.cite("pmid:2", quote, "death", effect_measure="rr", effect_estimate=0.5, source_text=quote)
    result = review.command("export", "--figure", "forest", "-o", tmp_path / "forest.svg")
    words = " ".join(ElementTree.parse(tmp_path / "forest.svg").getroot().itertext()).split()
    assert " ".join(words).endswith("Not drawn, as no effect is recorded: pmid:1 (evidence 1, arms only).")
    assert result["warnings"] == ["Not drawn, as no effect is recorded: Death, pmid:1 (evidence 1, arms only)."]


def test_characteristics_make_a_table_of_studies_by_fields(review, tmp_path):
    assert review.command("export", "--studies", "-o", tmp_path, status=2)["code"] == "nothing_to_export"
    review.search(4)
    review.include(1, 2, 3, 4)
    review.study_link(paper_refs=["pmid:1", "pmid:2"], study="GNOME")
    describe(review, 1, Country="Norway", **{"=Funding": "@guild | <b>"})
    describe(review, 2, country="Sweden")
    describe(review, 3, COUNTRY="not reported")

    result = review.command("export", "--studies", "-o", tmp_path / "studies.csv")
    linked, silent, empty = lines((tmp_path / "studies.csv").read_text("utf-8"))
    assert list(linked) == ["study", "paper_refs", "Country", "Country (checks)", "'=Funding", "'=Funding (checks)"]
    assert (linked["study"], linked["Country"], linked["'=Funding"]) == ("GNOME", "Norway | Sweden", "'@guild | <b>")
    assert "pmid:2: quote verified (supplied text only)" in linked["Country (checks)"]
    assert silent["Country (checks)"] == "not reported in the paper, by the reviewer's word"
    assert (empty["study"], empty["Country"]) == ("pmid:4", "")
    assert result["warnings"] == ["Included, but with no characteristic: pmid:4."]

    table = review.study_table()["table"]
    assert r"@guild \| &lt;b>" in table
    assert table in review.export_bundle()["content"]
    page = review.study_table(format="json", limit=1, offset=1)
    assert (page["total"], page["next_offset"], list(page["table"][0]["fields"])) == (3, 2, ["Country", "=Funding"])
    bundle = json.loads(review.export_bundle(format="json")["content"])
    assert (len(bundle["characteristics"]), bundle["included_without_characteristics"]) == (4, ["pmid:4"])
    assert review.review_status()["characteristics"] == {
        "values": 4,
        "values_not_reported": 1,
        "studies_with_values": 2,
        "included_without_values_count": 1,
    }


def test_a_judgement_that_is_not_reported_says_so(review, tmp_path):
    silent = {"quote": "not reported", "rationale": "Nothing is said of concealment."}
    review.rob_record(paper_ref="pmid:1", tool="rob2", domain="D1", judgement="some_concerns", **silent)
    assert "| not reported in the paper, by the reviewer's word |" in review.export_bundle()["content"]
    assert review.review_status()["risk_of_bias"]["judgements_not_reported"] == 1
    result = review.command("report", "-o", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert result["rows_needing_checking"] == 0
    for shown in ('class="card plain"', '"badge">Not reported<', "not reported: D1", "<b>0 of 0</b> quotes verified"):
        assert shown in html
