"""Every item, and a reader's notes and highlights, through the real server and commands."""

import json
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zotero_fulltext
from citeproof import Reviews, UserError
from harness import DATA, ROOT, command, needs_data, run, serving, sql, sync
from other_files import attach
from zotero_fulltext.index.generation import open_document
from zotero_fulltext.search.marked_passages import MarkedPassages
from zotero_fulltext.zotero.inventory import read_library
from zotero_fulltext.zotero.note_text import note_text
from zotero_notes import AnnotatedLibrary

PAPER, PARENT, DOI = "OWLS2345", "5432SLWO", "10.5555/owls"
RESULT = "Lanterns lowered waking by -3.5 minutes in 48% of the owls."
REPEATED = "The effect was small and did not last the night."
OPINION = "Lanterns cure every owl of insomnia, in my own view."
OWLS = {"date": "2019", "abstractNote": "We lit the woods."}


def annotated(folder):
    library = AnnotatedLibrary(folder)
    pages = (
        f"doi:{DOI}\nWe watched owls.",
        f"{REPEATED}\n{RESULT}",
        f"{REPEATED}\nBats were apart.\n{REPEATED} Later.",
    )
    library.add_paper(PAPER, "Lanterns for sleepless owls", *pages, DOI=DOI, citationKey="owls", **OWLS)
    library.add_paper("GONE2345", "Thrown away", "Nothing.")
    library.add_paper("LOST2345", "Mislaid lanterns", "Nothing.", citationKey="lost")
    library.pdf("LOST2345").unlink()
    library.open_notebook()
    about = {"abstractNote": "Badgers dug by lanterns. " * 40, "DOI": "10.5555/Badger", "citationKey": "badger"}
    library.add_item("BARE2345", "book", added="2024-03-05 23:59:59", title="Burrows", date="1999", **about)
    library.add_item("GRUP2345", library=2, added="2024-03-06 00:00:00", title="Burrows at night", date="2005")
    library.add_item("FEED2345", library=3, title="Burrows in the news")
    library.add_collection(1, "Review")
    library.add_collection(2, "Kept", PARENT, "BARE2345", inside=1)
    library.add_collection(3, "Empty")
    library.tag("BARE2345", "To Read")
    library.tag(PAPER, "to read")
    library.add_note("NOTE2345", PARENT, f"<h1>Thoughts</h1><p>{OPINION}</p>")
    library.add_note("LONG2345", None, f"<p>{'Filler words. ' * 400}</p><p>The quokka came at 10<sup>3</sup> m.</p>")
    library.add_note("BNOT2345", "BARE2345", "<p>Borrow this.</p>")
    library.add_mark("MARK2345", PAPER, "3.5 min- utes in 48% of the ow", "<b>Key</b> result", page=2, top=90)
    library.add_mark("EDIT2345", PAPER, RESULT.replace("48", "84"), page=2, color="#FF6666", top=95)
    library.add_mark("OWNW2345", PAPER, OPINION, page=2, top=99)
    library.add_mark("TOPP2345", PAPER, "did not last", page=3, kind=5)
    library.add_mark("LOWW2345", PAPER, REPEATED, page=3, top=700)
    library.add_mark("STIK2345", PAPER, None, "Ask the authors", kind=2, position="not JSON")
    library.add_mark("NOPD2345", "LOST2345", "Nothing.")
    library.tag("STIK2345", "question")
    library.add_note("TNOT2345", "5432ENOG", "<p>Trashed with its item</p>")
    library.add_mark("TMRK2345", "GONE2345", "Trashed with its item")
    library.add_note("TOWN2345", PARENT, "<p>Trashed alone</p>")
    library.trash("5432ENOG")
    library.trash("TOWN2345")
    sync(library)
    return library


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    return annotated(tmp_path_factory.mktemp("notes") / "library")


@pytest.fixture(scope="module")
def server(indexed):
    with serving("zotero-fulltext-mcp", "--config", indexed.config) as connection:
        yield connection


def marks(server, **arguments):
    return {row["key"]: row for row in server.call("get_annotations", **arguments)["annotations"]}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"query": "burrow"}, ["GRUP2345", "BARE2345"]),
        ({"query": "badgers burrows"}, ["BARE2345"]),
        ({"query": "sprite lanterns", "has_text": True}, [PARENT]),
        ({"query": 'burrows" OR title:*'}, []),
        ({"query": "thrown"}, []),
        ({"collection": "review"}, ["BARE2345", PARENT]),
        ({"tag": "TO READ", "has_file": True}, [PARENT]),
        ({"library": "Night Shift"}, ["GRUP2345"]),
        ({"item_type": "Book"}, ["BARE2345"]),
        ({"item_type": "journal article", "year_to": 2005}, ["GRUP2345"]),
        ({"added_from": "2024"}, ["GRUP2345", "BARE2345"]),
        ({"added_from": "2024-03-05", "added_to": "2024-03-05"}, ["BARE2345"]),
        ({"added_from": "2024-03-06", "added_to": "2024-03"}, ["GRUP2345"]),
        ({"has_file": False}, ["GRUP2345", "BARE2345"]),
        ({"has_file": True, "has_text": False}, ["5432TSOL"]),
    ],
)
def test_items_are_found_by_their_records(server, arguments, expected):
    assert [item["key"] for item in server.call("list_items", **arguments)["items"]] == expected


def test_pages_give_each_item_once_and_the_first_has_the_collections_and_tags(server):
    first = server.call("list_items", limit=4)
    second = server.call("list_items", offset=first["next_offset"])
    assert len({item["key"] for item in first["items"] + second["items"]}) == first["total"] == 7
    assert (first["truncated"], second["truncated"]) == (True, False)
    assert [(row["path"], row["count"]) for row in first["collections"]] == [
        ("Empty", 0),
        ("Review", 2),
        ("Review/Kept", 2),
    ]
    assert first["tags"] == server.call("list_items", show="tags")["tags"] == [{"name": "To Read", "count": 2}]
    assert server.call("list_items", show="collections", item_type="book")["total"] == 2
    assert first["items"][0]["zotero_url"] == "zotero://select/groups/77/items/GRUP2345"


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("list_items", {"added_from": "5 March 2024"}, "invalid_added_from"),
        ("list_items", {"added_to": "2024-02-30"}, "invalid_added_to"),
        ("list_items", {"added_from": "2025", "added_to": "2024"}, "invalid_added_from"),
        ("list_items", {"year_from": 10**30}, "invalid_year_from"),
        ("list_items", {"query": "word " * 9999}, "invalid_query"),
        ("get_annotations", {"color": "pink"}, "invalid_color"),
    ],
)
def test_bad_arguments_are_refused_by_name(server, tool, arguments, code):
    assert server.error(tool, **arguments).startswith(code)


def test_a_name_that_nothing_has_is_pointed_out(server):
    assert "Did you mean: to read?" in server.call("list_items", tag="to raed")["notices"][0]
    assert "book, journalArticle" in server.call("list_items", item_type="article")["notices"][0]
    assert "No item has that parent_key" in server.call("get_annotations", parent_key=PAPER)["notices"][0]


def test_lookups_searches_and_the_status_tell_of_items_without_text(server):
    lookup = server.call("lookup_citation_key", citation_key="badger")
    assert (lookup["found"], lookup["records"], lookup["items_without_text"][0]["title"]) == (False, [], "Burrows")
    assert "without readable text: “Burrows” (BARE2345)" in lookup["notices"][0]
    for key, is_owned in (("badger", True), ("owls", True), ("weasel", False)):
        assert server.call("lookup_citation_key", citation_key=key)["in_library"] is is_owned
    for arguments in ({"doi": "10.5555/badger"}, {"parent_key": "bare2345"}, {"attachment_key": "LOST2345"}):
        assert len(server.call("get_item_context", **arguments)["items_without_text"]) == 1
    assert server.call("lookup_citation_key", citation_key="owls")["items_without_text"] == []

    def notices(**arguments):
        return " ".join(server.call("search_fulltext", **arguments)["notices"])

    assert "“Mislaid lanterns” (5432TSOL); “Burrows” (BARE2345)" in notices(query="lanterns")
    assert "Burrows" in notices(title="burrows", year_to=2000)
    assert "without readable text" not in notices(query="lanterns", year_from=2019)
    assert "match some of the words: “Burrows” (BARE2345)" in notices(query="Where does a badger dig?")
    assert "get_annotations finds 1." in notices(query="quokka")
    assert "for a DOI get_item_context" in server.call("list_items", query=DOI)["notices"][0]
    status = server.call("library_status")
    assert status["items"] == {"total": 7, "without_text": 3, "without_file": 2, "annotations": 10}
    assert "3 of 7" in status["notices"][0]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"query": "insomnia"}, {"NOTE2345", "OWNW2345"}),
        ({"query": "key minutes"}, set()),
        ({"query": "key owl 3.5"}, set()),
        ({"query": "results 3.5"}, {"MARK2345"}),
        ({"query": "trashed"}, set()),
        ({"parent_key": "BARE2345"}, {"BNOT2345"}),
        ({"attachment_key": "LOST2345"}, {"NOPD2345"}),
        ({"collection": "Review", "kind": "note"}, {"NOTE2345", "BNOT2345"}),
        ({"tag": "question"}, {"STIK2345"}),
        ({"tag": "to read", "kind": "comment"}, {"STIK2345"}),
        ({"color": "Red"}, {"EDIT2345"}),
        ({"color": "#ff6666"}, {"EDIT2345"}),
    ],
)
def test_annotations_are_found_by_words_item_label_and_colour(server, arguments, expected):
    assert set(marks(server, **arguments)) == expected


def test_an_items_annotations_come_in_reading_order_with_page_and_link(server):
    found = marks(server, parent_key=PARENT)
    assert list(found) == ["NOTE2345", "STIK2345", "MARK2345", "EDIT2345", "OWNW2345", "TOPP2345", "LOWW2345"]
    note, mark = found["NOTE2345"], found["MARK2345"]
    assert (note["comment"], note["zotero_url"]) == (f"Thoughts\n{OPINION}", "zotero://select/library/items/NOTE2345")
    assert (mark["page"], mark["comment"], mark["doi"]) == (2, "Key result", DOI)
    assert mark["zotero_url"] == f"zotero://open-pdf/library/items/{PAPER}?page=2&annotation=MARK2345"


def test_a_long_note_is_shown_at_its_match_and_whole_by_its_key(server):
    row = marks(server, query="quokka")["LONG2345"]
    assert row["comment"].endswith("The quokka came at 10<sup>3</sup> m.")
    assert (row["warnings"], len(row["comment"]) < 2000) == (["shortened"], True)
    whole = marks(server, key="LONG2345")["LONG2345"]
    assert (whole["comment"].count("Filler"), whole["warnings"]) == (400, [])


def test_a_highlight_leads_to_the_papers_own_words(server):
    found = marks(server)
    assert (found["MARK2345"]["quote"], found["MARK2345"]["warnings"]) == ("-3.5 minutes in 48% of the owls.", [])
    assert (found["EDIT2345"]["quote"], found["EDIT2345"]["warnings"]) == (RESULT, ["text_differs"])
    assert (found["TOPP2345"]["quote"], found["LOWW2345"]["quote"]) == ("did not last", REPEATED)
    assert found["MARK2345"]["quote"] in server.read(found["MARK2345"])["text"]
    for key, warning in (("OWNW2345", "not_found_in_text"), ("NOPD2345", "no_readable_text")):
        assert (found[key]["quote"], found[key]["source_locator"], found[key]["warnings"]) == (None, None, [warning])


def test_the_place_of_a_highlight_chooses_among_repeats(indexed):
    _, inventory = read_library(indexed.data_directory, None)
    highlights = {annotation.key: annotation for annotation in inventory.annotations}
    paper = MarkedPassages(open_document(indexed.output, PAPER))
    text = paper.document.text
    assert text.index(RESULT) < paper.find(highlights["TOPP2345"]).span[0] < text.index("Bats")
    assert paper.find(highlights["LOWW2345"]).span[0] == text.rindex(REPEATED)


def test_a_highlight_in_a_web_page_has_its_section_and_says_when_that_is_a_guess(tmp_path):
    library = AnnotatedLibrary(tmp_path)
    page = f"<h2>Owls</h2><p>{REPEATED}</p><h2>Bats</h2><p>{RESULT}</p><p>{REPEATED}</p>"
    attach(library, "DEMA2345", "PAGE2345", "page.html", page, "text/html")
    library.open_notebook()
    position = json.dumps({"type": "CssSelector", "value": "p"})
    library.add_mark("ONCE2345", "PAGE2345", RESULT, position=position)
    library.add_mark("MANY2345", "PAGE2345", REPEATED, position=position, top=1)
    sync(library)
    once, many = zotero_fulltext.Library(library.config).get_annotations()["annotations"]
    assert (once["quote"], once["section"], once["page"]) == (RESULT, "Bats", None)
    assert once["zotero_url"].endswith("PAGE2345?sel=p&annotation=ONCE2345")
    assert set(many["warnings"]) - set(once["warnings"]) == {"repeated_in_text"}


def test_a_highlight_is_proven_and_a_persons_own_words_never_are(server, indexed, tmp_path):
    review = Reviews(tmp_path, indexed.config).create(title="Owls", question="Do lanterns help?")

    def record(quote, paper_ref=DOI, **more):
        return review.evidence_record(paper_ref=paper_ref, outcome=quote, study_design="Trial", quote=quote, **more)

    found = marks(server)
    edited = found["EDIT2345"]
    proven = record(edited["quote"], source_locator=edited["source_locator"])
    assert (proven["quote_verified"], proven["source"]["page"]) == (True, 2)
    assert not record(edited["text"], source_locator=edited["source_locator"])["quote_verified"]
    assert not record(OPINION)["quote_verified"]
    assert server.call("search_fulltext", query="insomnia")["no_results"]
    assert not record(OPINION, source_text=found["NOTE2345"]["comment"], source_is_supplement=True)["quote_verified"]
    assert not record(OPINION, "10.5555/badger", source_text=OPINION)["quote_verified"]
    for dressed in (f"Note: {OPINION}", f"<p>{OPINION}</p>", f"{edited['text']}\n\n{OPINION}"):
        assert not record(OPINION, "10.5555/other", source_text=dressed)["quote_verified"]
    assert record(OPINION, "10.5555/other", source_text=f"A letter said this. {OPINION}")["quote_verified"]
    with pytest.raises(UserError, match="has this paper's item, but no readable text"):
        record(RESULT, "10.5555/badger")


def test_a_citation_key_that_an_item_without_text_shares_is_said_to_be_shared(tmp_path):
    library = annotated(tmp_path / "library")
    library.add_item("TWIN2345", title="Owls again", citationKey="owls")
    sync(library)
    lookup = zotero_fulltext.Library(library.config).lookup_citation_key("owls")
    assert (lookup["found"], lookup["ambiguous"]) == (True, False)
    assert lookup["notices"][0].startswith("2 items have this citation key")


def test_the_commands_print_what_the_tools_give(server, indexed):
    assert command(indexed, "list-items", "--no-file") == server.call("list_items", has_file=False)
    assert command(indexed, "library-status")["items"] == server.call("library_status")["items"]
    printed = run("zotero-fulltext", "get-annotations", "--config", indexed.config, "--color", "red").stdout
    assert "EDIT2345, red highlight, page 2, text_differs" in printed


def test_changes_are_taken_in_without_converting_and_survive_a_rebuild(tmp_path):
    library = annotated(tmp_path / "library")
    reader = zotero_fulltext.Library(library.config)
    assert not sync(library).published
    sql(library.database, "update itemNotes set note = '<p>Second thoughts</p>' where note like '%Thoughts%'")
    library.trash("BARE2345")
    assert command(library, "dry-run")["records_changed"] == 3
    report = sync(library)
    assert (report.published, report.converted, report.updated, report.records_changed) == (True, 0, 0, 3)
    assert [row["key"] for row in reader.get_annotations("thoughts")["annotations"]] == ["NOTE2345"]
    assert reader.get_annotations("insomnia", kind="note")["total"] == reader.get_annotations("borrow")["total"] == 0

    before = reader.list_items(), reader.get_annotations()
    shutil.rmtree(library.output / "index")
    shutil.rmtree(library.data_directory)
    command(library, "rebuild-index")
    assert (reader.list_items(), reader.get_annotations()) == before
    assert reader.get_item_context(doi=DOI)["records"][0]["abstract"] == OWLS["abstractNote"]


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_released_index_is_served_as_it_is_until_a_sync_lists_its_items(tmp_path, rebuilt):
    zipfile.ZipFile(ROOT / "tests" / "released" / "0.1.0.zip").extractall(tmp_path)
    config = tmp_path / "library" / "config.json"
    reader = zotero_fulltext.Library(config)
    pointer = reader.output_root / "index" / "current.json"
    if rebuilt:
        assert run("zotero-fulltext", "rebuild-index", "--config", config).returncode == 0
    for tool in (reader.list_items, reader.get_annotations):
        with pytest.raises(UserError, match="convert-new"):
            tool()
    assert reader.search_fulltext("moonberry")["total"] == 2
    assert reader.library_status()["items"] is None
    assert json.loads(pointer.read_bytes())["schema_version"] == (3 if rebuilt else 2)

    # Under a limit, the other papers keep the text that the release made.
    report = reader.convert_new(limit=1, workers=1)
    assert (report["converted"], report["indexed"]) == (1, 3)
    assert reader.list_items(has_text=True)["total"] == 3
    assert reader.search_fulltext("moonberry")["total"] == 2


@needs_data("zotero")
@pytest.mark.parametrize(("name", "items", "annotations"), [("zotero6", 5, 0), ("zotero7", 5, 1), ("zotero9", 49, 49)])
def test_databases_that_zotero_wrote_are_read(name, items, annotations):
    _, inventory = read_library(DATA / "zotero" / name, None)
    assert (len(inventory.items), len(inventory.annotations)) == (items, annotations)
    assert all(listed.date_added for listed in inventory.items)
    assert all(annotation.comment for annotation in inventory.annotations)


def test_a_note_keeps_its_lines_and_rows():
    table = "<table><tr><td><p>n</p></td><td><p>12</p></td></tr><tr><td>1</td><td>2</td></tr></table>"
    html = f"<ul><li>a &lt; b</li><li>c<br>d</li></ul>{table}<style>p {{}}</style></html>after<!-- unseen -->"
    assert note_text(html) == "a < b\nc\nd\nn | 12\n1 | 2\nafter"


@given(
    st.lists(st.tuples(st.sampled_from(["<p>", "</p>", "<td>", "</tr>", "<b>", "</div>", "</html>"]), st.integers(0)))
)
def test_no_markup_costs_a_note_its_words(pieces):
    html = "".join(f"{tag} {number} " for tag, number in pieces)
    assert note_text(html).replace("|", " ").split() == [str(number) for _, number in pieces]
