"""The R script and its CSV file. Where R has metafor, the script is run."""

import csv
import os
import re
import shutil
import subprocess

import pytest

from citeproof import Reviews
from citeproof_shared.errors import UserError
from trials import binary, continuous, enter, reported

ODD = '=1+1"); stop("run") # \\ `é王` \x1b\nNA'
COUNTS = [(0, 30, 4, 31), (12, 80, 20, 82), (40, 40, 35, 35), (0, 20, 0, 20), (90, 900, 70, 910), (7, 50, 19, 50)]
COUNTS += [(3 + number, 60 + 9 * number, 11, 70) for number in range(6)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    review = Reviews(tmp_path_factory.mktemp("r")).create("Tea", "Does it help?")
    for number, counts in enumerate(COUNTS, 1):
        enter(review, number, binary(*counts), "Waking", subgroup=[ODD, "NA", None][number % 3])
    enter(review, 1, continuous(21.3, 9, 30, 33.7, 11, 31), ODD)
    enter(review, 2, continuous(70, 19, 80, 62, 21, 82), ODD)
    enter(review, 3, reported("smd", 0.4, 0.1, 0.7), ODD)
    review.rob_record("pmid:2", "rob2", "D1", "high", quote="By lot.", source_text="By lot.")
    for measure, choices in (
        ("rr", {"hartung_knapp": True, "subgroup_by": "subgroup", "reverse": "pmid:2"}),
        ("or", {"model": "peto"}),
        ("or", {"model": "pm"}),
        ("rd", {"model": "mh"}),
        ("rd", {"model": "mh", "conventions": "revman"}),
        ("rr", {"model": "mh_random", "conventions": "revman"}),
    ):
        review.synthesis_record("Waking", measure, title=str(choices), **choices)
    review.synthesis_record(ODD, "smd", "dl", reverse=["pmid:2", "pmid:3"])
    review.synthesis_record(ODD, "smd", "common", conventions="revman", title="RevMan")
    return review.export_r()["files"]


@pytest.fixture(scope="module")
def rscript():
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    if subprocess.run(["Rscript", "-e", "find.package('metafor')"], capture_output=True, check=False).returncode:
        pytest.skip("The R package metafor is not installed")

    def run(script, **environment):
        done = subprocess.run(["Rscript", script], capture_output=True, check=False, env=os.environ | environment)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode("utf-8", "replace")

    return run


def written(folder, script, table):
    (folder / "my check.R").write_text(script, "utf-8")
    (folder / "my check-analyses.csv").write_text(table, "utf-8", newline="")
    return folder / "my check.R"


def test_a_users_text_is_only_in_the_table_and_no_formula(files):
    assert files["analyses.R"].isascii()
    assert "1+1" not in files["analyses.R"]
    lines = list(csv.DictReader(files["analyses.csv"].splitlines()))
    assert {line["title"] for line in lines if line["analysis"] == "7"} == {"'" + ODD.replace("\x1b\n", "")}


def test_the_table_has_the_papers_numbers_and_those_left_out(files):
    lines = {(line["analysis"], line["paper_ref"]): line for line in csv.DictReader(files["analyses.csv"].splitlines())}
    assert [lines["1", "pmid:2"][name] for name in ("ai", "ci", "yi", "reversed")] == ["12", "20", "", "TRUE"]
    assert (lines["7", "pmid:2"]["m1i"], lines["7", "pmid:3"]["yi"]) == ("70", "0.4")
    assert lines["1", "pmid:4"]["left_out"].startswith("Nobody had the event")


def test_metafor_gives_every_result_whatever_the_locale(files, rscript, tmp_path):
    output = rscript(written(tmp_path, *files.values()), LC_ALL="C")
    assert re.search(r"\n(\d\d) of \1 results agree", output), output
    for part in ("Subgroup: NA", "Subgroup differences", "Without the studies at high", "Egger", "Left out: pmid:4"):
        assert part in output


def test_a_changed_number_is_seen(files, rscript, tmp_path):
    output = rscript(written(tmp_path, files["analyses.R"], files["analyses.csv"].replace(",21.3,", ",21.4,")))
    assert ["DIFFERS" in analysis for analysis in output.split("==== Analysis")[1:]] == [False] * 6 + [True] * 2


def test_a_review_without_an_analysis_is_refused(tmp_path):
    with pytest.raises(UserError, match="has no analysis"):
        Reviews(tmp_path).create("Tea", "Does it help?").export_r()


def test_the_files_are_named_so_that_the_script_finds_its_table(review, tmp_path):
    enter(review, 1, binary(5, 50, 10, 50))
    review.synthesis_record(outcome="Sleep", measure="rr")
    review.command("export", "-o", tmp_path / "out" / "check.R")
    review.command("export", "--format", "r", "-o", tmp_path / "out")
    saved = review.export_create(format="r")["files"]
    assert saved == [f"{review.id}-analyses.R", f"{review.id}-analyses.csv"]
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"check.R", "check-analyses.csv", *saved}
