"""From a review's included papers to Zotero, by way of a plan."""

import json

import pytest

from citeproof_shared.people import given_and_family
from harness import reviewing, run, sync
from stand_ins import HANG, needs_node

PIXIES = "Bedtime habits of woodland pixies: a fictional cohort study"
HOSTILE = 'Tea"); throw 1; // `${x}` \u2028 </script> ü'


@pytest.fixture
def planned(library, tmp_path):
    plan = tmp_path / "plan.jsonl"

    def write(name, *flags, status=0):
        place = () if name == "plan" else ("--plan", plan)
        done = run("zotero-fulltext", "zotero-write", name, *place, *flags, "--config", library.config, "--json")
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    def make(*candidates, status=0):
        (tmp_path / "in.json").write_text(json.dumps(candidates))
        return write("plan", "--input", tmp_path / "in.json", "--output", plan, status=status)

    write.make, write.file = make, plan
    return write


def apply(zotero, planned, *flags, status=0):
    return zotero.command("zotero-write", "apply", "--plan", planned.file, "--approve", *flags, status=status)


def test_each_candidate_is_present_in_doubt_or_to_add(planned):
    cases = [
        ({"DOI": "https://doi.org/10.5555/FICTIONAL.dragons"}, "already_present"),
        ({"title": PIXIES.upper(), "year": 2023, "authors": "Pixie G"}, "already_present"),
        ({"title": PIXIES, "year": 2023, "doi": "10.5555/another"}, "needs_review"),
        ({"title": PIXIES.replace("cohort", "cohorts"), "year": 2020}, "needs_review"),
        ({"doi": "10.5555/fictional.moonberry", "title": "Why trolls avoid bridges"}, "needs_review"),
        ({"doi": "10.5555/new", "title": "Hats", "abstract": "Ignored."}, "to_add"),
        ({"doi": "10.5555/NEW"}, "needs_review"),
        ({"doi": "nonsense"}, "needs_review"),
        ({"year": 2020}, "needs_review"),
        ({"doi": "10.5555/b", "pdf_url": "http://papers.example/"}, "needs_review"),
        ({"doi": "10.5555/c", "pdf_path": "gone.pdf"}, "needs_review"),
        ({"title": "Socks", "year": "2019", "authors": [{"family": "Elf", "given": "A"}]}, "to_add"),
    ]
    result = planned.make(*(candidate for candidate, _ in cases))
    assert [row["status"] for row in result["rows"]] == [status for _, status in cases]
    assert (result["rows"][0]["matches"], result["unused_fields"]) == (["5432CMED"], ["abstract"])
    for rows in ("1", "6,8", "13", "3-2", ""):
        assert planned("approve", "--rows", rows, status=2)["code"] == "invalid_rows"
    assert len(planned("validate", "--require-approved", status=1)["errors"]) == 2
    assert planned("approve", "--rows", "to_add")["approved"] == 2
    assert planned("validate", "--require-approved")["ok"]
    assert planned.make({"doi": "10.5555/x"}, status=2)["code"] == "invalid_output"


@pytest.mark.parametrize("route", [pytest.param("bridge", marks=needs_node), "api"])
def test_only_approved_rows_are_applied_and_only_once(zotero, planned, tmp_path, route):
    zotero.has_bridge, zotero.api_version, zotero.state["registered"] = route == "bridge", 10, {"10.5555/a": ["Hats"]}
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4")
    by_doi, by_title = (
        {"doi": "10.5555/a", "title": "Hats", "pdf_path": "a.pdf"},
        {"title": HOSTILE, "authors": ["Elf B"]},
    )
    planned.make(by_doi, {"doi": "10.5555/not-approved"}, by_title)
    assert apply(zotero, planned, status=2)["code"] == "nothing_approved"
    planned("approve", "--rows", "1 3")
    approved = planned.file.read_bytes()
    assert zotero.command("zotero-write", "apply", "--plan", planned.file, status=2)["code"] == "confirmation_required"
    assert apply(zotero, planned)["added"] == 2
    assert [item.get("title", "PDF") for item in zotero.items] == ["Hats", "PDF", " ".join(HOSTILE.split())]
    assert planned("status")["rows"][0]["pdf_outcome"] == "attached"
    assert apply(zotero, planned)["added"] == 0
    planned.file.write_bytes(approved)
    assert apply(zotero, planned)["states"] == {"already_in_library": 2}
    assert len(zotero.items) == 3


@pytest.mark.parametrize("acted", [True, False])
def test_after_a_timeout_a_row_is_not_sent_again_unless_approved_again(zotero, planned, acted):
    zotero.api_version = 10
    planned.make(*({"doi": f"10.5555/{name}", "title": name} for name in ("hats", "socks")))
    planned("approve", "--rows", "1-2")

    def late(request, answer):
        is_write = request.method == "POST" and request.path.endswith("/items")
        return (acted and answer(), HANG)[1] if is_write else answer()

    usual, zotero.interfere = zotero.interfere, late
    result = apply(zotero, planned, "--timeout-seconds", "1", status=1)
    assert (result["auto_run_timed_out"], [row["state"] for row in result["rows"]]) == (
        True,
        ["unknown", "not_applied"],
    )
    zotero.interfere = usual
    assert apply(zotero, planned, status=int(not acted))["unfinished_rows"] == [1] * (not acted)
    planned("approve", "--rows", "1")
    apply(zotero, planned)
    assert sorted(item["title"] for item in zotero.items) == ["hats", "socks"]


@needs_node
def test_the_script_alone_contacts_nothing_and_adds_once(zotero, planned, tmp_path):
    zotero.state["registered"] = {"10.5555/a": ["Hats"]}
    planned.make({"doi": "10.5555/A"}, {"title": HOSTILE, "year": 2020}, {"doi": "10.5555/unknown"})
    planned("approve", "--rows", "to_add")
    assert apply(zotero, planned, "--no-auto-run", "--out-script", planned.file, status=2)["code"] == "invalid_output"
    apply(zotero, planned, "--no-auto-run", "--out-script", tmp_path / "add.js")
    runs = [[row["outcome"] for row in zotero.run((tmp_path / "add.js").read_text())["result"]] for _ in range(2)]
    assert runs == [["imported", "imported", "error"], ["already_in_library", "already_in_library", "error"]]
    assert zotero.requests == []


def test_a_changed_or_newer_plan_is_refused_untouched(zotero, planned):
    planned.make({"doi": "10.5555/a"})
    planned("approve", "--rows", "1")
    approved = planned.file.read_text()
    for old, new, said in (
        ("5555/a", "5555/b", "changed after"),
        ('version": 1', 'version": 2', "newer"),
        ("{", "", "JSON"),
    ):
        planned.file.write_text(approved.replace(old, new))
        assert said in apply(zotero, planned, status=2)["error"]
        assert (planned.file.read_text(), zotero.requests) == (approved.replace(old, new), [])


def test_a_review_exports_the_included_papers_that_the_library_lacks(library, planned, tmp_path):
    sync(library)
    records = [
        "DO  - 10.5555/fictional.pixies\nTI  - " + PIXIES,
        "TI  - Hats\nAU  - Müller JK\nPY  - 2020\nT2  - Gnomes",
        "TI  - Out",
    ]
    with reviewing(library.config, tmp_path) as review:
        text = "".join(f"TY  - JOUR\n{record}\nER  -\n" for record in records)
        review.records_import(source="PubMed", text=text, query="tea", date_run="2020-02-29")
        for ref, stage in ((f"record:{n}", stage) for n in (1, 2) for stage in ("title_abstract", "full_text")):
            review.screening_record(paper_ref=ref, stage=stage, decision="include", reviewer="primary")
    lacking = review.command("export", "--config", library.config, "-o", tmp_path / "lacking.jsonl")["output"]
    (row,) = planned("plan", "--input", lacking, "--output", planned.file)["rows"]
    assert (row["status"], *filter(None, row["candidate"].values())) == (
        "to_add",
        "Hats",
        ["Müller JK"],
        "2020",
        "Gnomes",
    )


@pytest.mark.parametrize(
    ("author", "parts"),
    [
        ("Griffin DK", ("DK", "Griffin")),
        ("van der Elf, Anna B.", ("Anna B.", "van der Elf")),
        ("Anna van der Elf", ("Anna", "van der Elf")),
        ("Gnome Study Group", ("", "Gnome Study Group")),
        ("A Elf, B Imp, C Orc", ("", "A Elf, B Imp, C Orc")),
    ],
)
def test_a_name_is_parted(author, parts):
    assert given_and_family(author) == parts


def edit(planned, number, **changes):
    rows = [json.loads(line) for line in planned.file.read_text().splitlines()]
    rows[number - 1]["candidate"] |= changes
    planned.file.write_text(json.dumps(rows))


@pytest.mark.parametrize("route", [*(pytest.param(name, marks=needs_node) for name in ("bridge", "script")), "api"])
def test_papers_of_one_title_are_told_apart_by_year_or_author(zotero, planned, tmp_path, route):
    zotero.has_bridge, zotero.api_version = route == "bridge", 10
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.4")
    first = {"title": "Exercise: for gloom", "year": 2009, "authors": "Elf A, Imp BC"}
    others = first | {"year": 2013, "pdf_path": "b.pdf"}, first | {"authors": "Orc, Cy and Fay, Di"}
    planned.make(first, *others, first | {"title": "EXERCISE - for gloom."})
    planned("approve", "--rows", "1-4")
    if route == "script":
        apply(zotero, planned, "--no-auto-run", "--out-script", tmp_path / "add.js")
        for _ in range(2):
            zotero.run((tmp_path / "add.js").read_text())
    else:
        assert apply(zotero, planned)["states"] == {"added": 3, "already_in_library": 1}
    one, two, pdf, three = zotero.items
    assert (two["date"], pdf["parentItem"]) == ("2013", two["key"])
    assert [author["lastName"] for author in one["creators"] + three["creators"]] == ["Elf", "Imp", "Orc", "Fay"]


def test_a_short_title_without_its_subtitle_needs_review(library, planned):
    library.add("HATS2345", b"", {"title": "Hats: a trial", "date": "2020"}, [("Ada", "Elf")])
    rows = planned.make(
        *({"title": title, "year": 2020, "authors": by} for title, by in (("Hats", "Elf A"), ("Hat", "Imp B")))
    )
    assert [row["status"] for row in rows["rows"]] == ["needs_review", "to_add"]


@needs_node
def test_a_doi_of_another_paper_gets_no_pdf_until_the_row_is_corrected(zotero, planned, tmp_path):
    zotero.has_bridge, zotero.state["registered"] = (
        True,
        {"10.5555/a": ["Why trolls avoid bridges"], "10.5555/b": [PIXIES]},
    )
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.4")
    planned.make({"title": "Bedtime habits", "doi": "10.5555/a", "pdf_path": "b.pdf"})
    planned("approve", "--rows", "1")
    assert "trolls" in apply(zotero, planned, "--out-script", tmp_path / "add.js", status=1)["rows"][0]["message"]
    assert "another paper" in zotero.run((tmp_path / "add.js").read_text())["result"][-1]["error"]
    assert len(zotero.items) == 1
    edit(planned, 1, doi="https://doi.org/10.5555/b", year=2023, pdf_path="")
    planned("approve", "--rows", "to_add")
    assert apply(zotero, planned)["added"] == 1
    edit(planned, 1, pdf_path="b.pdf")
    planned("approve", "--rows", "1")
    (row,) = apply(zotero, planned)["rows"]
    assert (row["pdf_outcome"], zotero.items[-1]["parentItem"], len(zotero.items)) == ("attached", row["key"], 3)


def test_only_its_number_sends_an_unknown_row_again_and_an_empty_attachment_is_no_pdf(zotero, planned, tmp_path):
    zotero.api_version = 10
    (tmp_path / "b.pdf").write_bytes(b"%PDF-1.4")
    planned.make({"title": "Hats", "doi": "10.5555/a", "pdf_path": "b.pdf"})
    planned("approve", "--rows", "1")
    usual, zotero.interfere = zotero.interfere, lambda request, answer: None
    assert apply(zotero, planned, status=1)["states"] == {"not_applied": 1}
    zotero.interfere = lambda request, answer: None if "uploads" in request.path else answer()
    apply(zotero, planned, "--out-script", tmp_path / "before.js", status=1)
    assert planned("approve", "--rows", "to_add")["rows"][0]["pdf_outcome"] == "unknown"
    apply(zotero, planned, "--no-auto-run", "--out-script", tmp_path / "after.js")
    assert ["10.5555/a" in (tmp_path / name).read_text() for name in ("before.js", "after.js")] == [True, False]
    zotero.interfere = usual
    planned("approve", "--rows", "1")
    assert f"{zotero.items[1]['key']} has no file" in apply(zotero, planned, status=1)["rows"][0]["message"]
    zotero.items[1]["deleted"] = True
    assert apply(zotero, planned)["rows"][0]["pdf_outcome"] == "attached"


def test_a_user_who_denies_is_asked_once(zotero, planned):
    zotero.api_version, zotero.dialog = 10, "deny"
    planned.make(*({"doi": f"10.5555/{name}", "title": name} for name in ("hats", "socks")))
    planned("approve", "--rows", "to_add")
    assert apply(zotero, planned, status=1)["states"] == {"error": 2}
    assert zotero.paths().count("/api/local/authorize") == 1
