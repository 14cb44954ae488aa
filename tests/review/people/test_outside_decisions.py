"""Decisions from Rayyan, Covidence, ASReview and spreadsheets."""

import csv
import io
import json

import openpyxl
import pytest

from citeproof import UserError
from harness import run

RECORDS = """Title,Year,DOI,PMID
Hats for elves,2020,10.5555/hats,
Caps for trolls,2021,,22
Mitts for ogres,2022,,
Editorial,2020,10.5555/one,
Editorial,2020,10.5555/two,
"""
ANA = 'RAYYAN-INCLUSION: {"Ana B"=>"%s", "Bo"=>"%s"}'
RAYYAN_NOTES = [ANA % ("Included", "Excluded"), ANA % ("Excluded", "Maybe") + " | RAYYAN-EXCLUSION-REASONS: no,trial"]
HATS_IN = ("Hats for elves", "include", None)
CAPS_OUT = ("Caps for trolls", "exclude", "no,trial")
CAPS_UNEXPLAINED = ("Caps for trolls", "exclude", "No reason given")


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def ris(*notes):
    records = zip(("Hats for elves", "Caps for trolls", "Mitts for ogres"), (2020, 2021, 2022), notes, strict=False)
    return "".join(f"TY  - JOUR\nTI  - {title}\nPY  - {year}\nN1  - {note}\nER  - \n" for title, year, note in records)


@pytest.fixture
def take(script, tmp_path):
    script.records_import("PubMed", text=RECORDS)

    def take(text, reviewer="ana b", **options):
        (tmp_path / "decisions").write_text(text, encoding="utf-8", newline="")
        return script.import_decisions(tmp_path / "decisions", reviewer, **options)

    return take


def recorded(review, reviewer="ana b"):
    rows = review.screening_list(reviewer=reviewer)["records"][::-1]
    return [(row["title"], row["decision"], row["reason"]) for row in rows]


RAYYAN = table(
    ["key", "title", "year", "notes", "doi", "pubmed_id"],
    ["rayyan-1", "Hüte", "", RAYYAN_NOTES[0], "https://doi.org/10.5555/HATS", ""],
    ["rayyan-2", "Caps", "2021", RAYYAN_NOTES[1], "", "22"],
    ["rayyan-3", "Mitts for ogres", "2022", "", "", ""],
)
FILES = {
    "Rayyan CSV": (RAYYAN, CAPS_OUT),
    "Rayyan RIS": (ris(*RAYYAN_NOTES, "Export date: today"), CAPS_OUT),
    "ASReview RIS": (ris("ASReview_relevant", "ASReview_irrelevant", "ASReview_not_seen"), CAPS_UNEXPLAINED),
    "ASReview CSV": (
        "record_id,title,year,included,asreview_label\n2,Hats for elves,2020,0,1.0\n"
        "1,Caps for trolls,2021,1,0.0\n0,Mitts for ogres,2022,1,\n",
        CAPS_UNEXPLAINED,
    ),
    "no years": ("title,included\nHats for elves.,1\nCAPS FOR TROLLS,0\nMitts for ogres,\n", CAPS_UNEXPLAINED),
    "no titles": (
        "Screened in May\n\nDOI;PMID;Paper Ref;Include?;Reason\n10.5555/hats;;;Yes\n;22;;NO;no,trial\n;;record:3;;\n",
        CAPS_OUT,
    ),
    "a reason each": (
        'Paper Ref,Bo,Reason,Ana B,Reason\nrecord:1,no,Hats,yes,\npmid:22,no,,no,"no,trial"\nrecord:3,no,Mitts,,\n',
        CAPS_OUT,
    ),
    "names in the headings": (
        "Paper Ref,Final decision,Decision (Ana B),Decision (Bo),Bo's reason,Ana B's reason\n"
        'record:1,no,yes,no,Hats,\npmid:22,yes,no,no,Caps,"no,trial"\nrecord:3,yes,,yes,,\n',
        CAPS_OUT,
    ),
    "a column each": (
        "Paper Ref\tBo\tAna B\nrecord:1\tno\tinclude\npmid:22\tyes\tExclude: no,trial\nrecord:3\tyes\t\n",
        CAPS_OUT,
    ),
}


@pytest.mark.parametrize(("text", "second"), FILES.values(), ids=FILES)
def test_each_kind_of_file_gives_its_decisions_once(script, take, text, second):
    result = take(text)
    assert recorded(script) == [HATS_IN, second]
    assert [row["why"] for row in result["left_out"]] == ["blank"]
    length = script.review_history()["chain_length"]
    assert (take(text)["already_recorded"], script.review_history()["chain_length"]) == (2, length)


def test_rayyans_reviewers_are_told_apart(script, take):
    with pytest.raises(UserError, match="Ana B, Bo"):
        take(RAYYAN, "carl")
    result = take(RAYYAN, "carl", name_in_file="bo")
    assert recorded(script, "carl") == [("Hats for elves", "exclude", "No reason given")]
    assert [(row["line"], row["why"]) for row in result["left_out"]] == [(3, "maybe"), (4, "blank")]


def test_a_table_with_a_row_for_each_vote_gives_only_the_reviewers_own(script, take):
    text = "Paper Ref,Reviewer,Decision\nrecord:1,Ana B,yes\nrecord:1,Bo,no\nrecord:2,Bo,yes\n"
    assert [row["why"] for row in take(text)["left_out"]] == ["other_reviewer"] * 2
    assert recorded(script) == [HATS_IN]
    with pytest.raises(UserError, match="Ana B, Bo"):
        take(text, "carl")
    assert take(text, "carl", name_in_file="bo")["recorded"] == 2


def test_no_row_is_matched_by_guess(script, bench, take):
    bench.screening_record("pmid:22", "title_abstract", "exclude", "no,trial", "ana b")
    rows = {
        "Editorial,2020,,,yes": "ambiguous",
        "Mitts for ogres,2022,10.5555/hats,,yes": "ambiguous",
        "Hats for elves,2020,10.5555/other,,yes": "unmatched",
        "Hats for elves,2019,,,yes": "unmatched",
        "From another review,2020,,record:1,yes": "unmatched",
        "Mitts for ogres,2022,,,yes": "contradictory",
        ",,,record:3,no": "contradictory",
        "Caps for trolls,2021,,,yes": "decided_here",
    }
    result = take("\n".join(["Title,Year,DOI,ID,Decision", *rows, "Editorial,2020,10.5555/two,,yes"]))
    assert [row["why"] for row in result["left_out"]] == list(rows.values())
    assert (result["recorded"], sum(result["left_out_counts"].values())) == (1, 8)
    assert recorded(script) == [CAPS_OUT, ("Editorial", "include", None)]


def test_a_title_without_a_year_must_fit_one_paper(script, take):
    script.records_import("Embase", text="Title,Year\nHats for elves,1999\nSocks for imps,\n")
    result = take("Title,Year,Decision\nHats for elves,,yes\nHats,,yes\nSocks for imps,2001,yes\n")
    assert [row["why"] for row in result["left_out"]] == ["ambiguous", "unmatched"]
    assert recorded(script) == [("Socks for imps", "include", None)]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("Title,Year,Decision\nHats for elves,2020,yes\nMitts for ogres,2022,perhaps\n", {}, 'Line 3: "perhaps"'),
        ("Title,Year,Decision\nHats for elves,2020,yes\nMitts, for ogres,2022,no\n", {}, "more cells"),
        ("Title,Year,Exclude\nHats for elves,2020,yes\n", {"name_in_file": "Exclude"}, "yes may mean"),
        ("Title,Year,Decision,Label\nHats for elves,2020,yes,no\n", {}, "Decision, Label"),
        ("Title,Reviewer 1,Final decision\nHats for elves,Exclude,Include\n", {}, "Reviewer 1, Final decision"),
        (RECORDS, {}, "holds no decisions"),
        (RAYYAN, {"decision": "include"}, "of its own"),
        ("Dear all,\nhere they are.\n", {}, "no table"),
    ],
)
def test_a_doubtful_file_is_refused_whole(script, take, text, options, cause):
    with pytest.raises(UserError, match=cause):
        take(text, **options)
    assert recorded(script) == []


def test_our_own_export_comes_back_from_excel(script, take, tmp_path):
    header, *rows = csv.reader(io.StringIO(script.export_papers("all", format="csv")["content"].lstrip("\ufeff")))
    book = openpyxl.Workbook()
    book.active.append(header)
    for row in rows:
        row[header.index("Decision")] = 1
        book.active.append(row)
    book.save(tmp_path / "screened.xlsx")
    assert script.import_decisions(tmp_path / "screened.xlsx", "ana")["recorded"] == 5


def test_the_command_takes_one_of_covidences_lists(script, take, file, tmp_path, monkeypatch):
    path = tmp_path / "excluded.csv"
    path.write_text(
        "Title,Authors,Published Year,DOI,Ref,Covidence #,Study,Notes,Tags\n"
        'Caps for trolls,Troll T,2021,,,#2,Troll 2021,"Exclusion reason: no,trial; Ana (2026-03-01): Sure",\n'
    )
    monkeypatch.setenv("CITEPROOF_MCP_HOME", str(file.parent.parent))
    options = ("--reviewer", "Ana B", "--stage", "full_text", "--decision", "exclude", "--json")
    assert json.loads(run("citeproof", "import", script.review_id, path, *options).stdout)["recorded"] == 1
    assert recorded(script) == [CAPS_OUT]
    assert script.review_status()["people"]["votes_by_way_in"] == {"command": 1}
