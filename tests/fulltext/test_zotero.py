"""Reading Zotero's database, and finding the files that it names."""

import json
import shutil
import sqlite3
import subprocess
import sys
import unicodedata
from contextlib import closing, contextmanager

import pytest

from harness import DATA, files_in, needs_data, sql
from zotero_fulltext.zotero.attachments import database_files, read_attachments
from zotero_fulltext.zotero.paths import resolve

# Another process, because a process's own locks do not keep it out.
RUNNING_ZOTERO = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript(f'''
    pragma locking_mode = exclusive; pragma journal_mode = {sys.argv[2]}; pragma cache_size = 1;
    update itemDataValues set value = 'Committed' where value like 'Mint leaves%';
    begin;
    update itemDataValues set value = 'Not committed' where value like 'Bedtime%';
    insert into itemDataValues values (null, zeroblob(500000));
''')
print(flush=True)
sys.stdin.read()
"""


def read(data_directory, linked=None):
    found = read_attachments(data_directory, linked, data_directory.parent)
    return {attachment.item.attachment_key: attachment for attachment in found}


@contextmanager
def running_zotero(database, journal):
    command = [sys.executable, "-c", RUNNING_ZOTERO, database, journal]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_locked_database_is_read_as_committed_and_left_alone(library, journal):
    with running_zotero(library.database, journal):
        with closing(sqlite3.connect(library.database, timeout=0)) as db, pytest.raises(sqlite3.Error, match="locked"):
            db.execute("select * from items")
        before = files_in(library.data_directory)
        attachments = read(library.data_directory)
        assert files_in(library.data_directory) == before
    assert attachments["DEMC2345"].item.title == "Committed"
    assert attachments["DEMB2345"].item.title.startswith("Bedtime")


def test_groups_and_standalone_pdfs_are_read_but_not_feeds_or_trash(library):
    for statement in (
        "insert into libraries values (2, 'group'), (3, 'feed')",
        "insert into groups values (4242, 2, 'Guild')",
        "insert into items values (50, 2, 2, 'DEMA2345'), (51, 2, 3, 'FEED2345'), (52, 2, 1, 'LINK2345')",
        "insert into itemAttachments values (50, null, 0, 'application/pdf', 'storage:old/dir/Loose.pdf'),"
        " (51, null, 0, 'application/pdf', 'storage:a.pdf'), (52, null, 3, 'application/pdf', null)",
        "insert into deletedItems select itemID from items where key in ('DEMB2345', '5432CMED')",
    ):
        sql(library.database, statement)
    attachments = read(library.data_directory)
    assert set(attachments) == {"DEMA2345", "DEMA2345-4242"}
    loose = attachments["DEMA2345-4242"]
    assert (loose.item.title, loose.item.parent_key) == ("Loose.pdf", "")
    assert loose.item.url(3) == "zotero://open-pdf/groups/4242/items/DEMA2345?page=3"
    assert loose.path == library.data_directory / "storage" / "DEMA2345" / "Loose.pdf"


def test_identifiers_come_from_fields_then_extra_then_better_bibtex(library):
    extra = "DOI: https://doi.org/10.5555/A%281%29\npmid: 77\nCitation Key: pinned"
    library.add("XTRA2345", b"", {"title": "On <i>E. coli</i>", "extra": extra, "date": "0000-00-00 in press"})
    library.add("BBTX2345", b"", {"date": "2013-03-00 03/2013"})
    better_bibtex = library.data_directory / "better-bibtex.sqlite"
    sql(better_bibtex, "create table citationkey as select 1 libraryID, '5432XTBB' itemKey, 'older2013' citationKey")
    items = {key: attachment.item for key, attachment in read(library.data_directory).items()}
    item = items["XTRA2345"]
    assert item.title == "On E. coli"
    assert item.doi == "10.5555/A(1)"
    assert item.pmid == "77"
    assert item.citation_key == "pinned"
    assert item.year == ""
    assert (items["BBTX2345"].citation_key, items["BBTX2345"].year) == ("older2013", "2013")


def test_keys_of_a_read_only_group_come_from_better_bibtexs_list(library):
    library.add("GRUP2345", b"", {})
    library.add("MAIN2345", b"", {})
    sql(library.database, "insert into libraries values (2, 'group')")
    sql(library.database, "insert into groups values (4242, 2, 'Guild')")
    sql(library.database, "update items set libraryID = 2 where key in ('GRUP2345', '5432PURG')")
    entries = [
        {"itemID": 7, "libraryID": 2, "itemKey": "5432PURG", "citationKey": "müller2020"},
        {"itemID": 8, "libraryID": 2, "itemKey": "5432NIAM", "citationKey": "ofAnotherLibrary"},
        {"itemID": 9, "libraryID": 2, "itemKey": "NONE2345"},
    ]
    file = library.data_directory / "better-bibtex" / "read-only.json"
    file.parent.mkdir()
    file.write_text(json.dumps(entries, ensure_ascii=False), "utf-8")
    attachments = read(library.data_directory)
    assert attachments["GRUP2345"].item.citation_key == "müller2020"
    assert attachments["MAIN2345"].item.citation_key == ""
    assert file in database_files(library.data_directory)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("better-bibtex.sqlite", "not a database" * 100),
        ("better-bibtex/read-only.json", '[{"itemID": 7, "libr'),
        ("better-bibtex/read-only.json", '{"keys": []}'),
    ],
    ids=["database", "cut list", "no list"],
)
def test_a_damaged_file_of_better_bibtex_stops_nothing(library, caplog, name, content):
    (library.data_directory / "better-bibtex").mkdir()
    (library.data_directory / name).write_text(content)
    assert len(read(library.data_directory)) == 3
    assert "citation keys are left out" in caplog.text


def test_linked_paths(tmp_path):
    file = tmp_path / "Réviews" / unicodedata.normalize("NFD", "Müller.pdf")
    file.parent.mkdir()
    file.touch()
    composed = str(file.with_name("Müller.pdf"))
    for recorded in ("attachments:Réviews/Müller.pdf", "attachments:Réviews\\Müller.pdf", composed):
        assert resolve(recorded, "KEY", tmp_path, tmp_path).samefile(file)
    foreign = "/Users/you/Papers/Réviews/Müller.pdf" if sys.platform == "win32" else r"C:\Papers\Réviews\Müller.pdf"
    assert resolve(foreign, "KEY", tmp_path, tmp_path).samefile(file)
    assert resolve("attachments:Müller.pdf", "KEY", tmp_path, None) is None


@needs_data("zotero")
@pytest.mark.parametrize(("version", "count"), [(6, 4), (7, 5), (9, 1)])
def test_databases_that_zotero_wrote(tmp_path, version, count):
    (tmp_path / "data").mkdir()
    shutil.copyfile(DATA / "zotero" / f"zotero{version}" / "zotero.sqlite", tmp_path / "data" / "zotero.sqlite")
    items = [attachment.item for attachment in read(tmp_path / "data").values()]
    assert len(items) == count
    assert all(item.title and not item.title.endswith(".pdf") and item.creators for item in items)
    assert any(item.year for item in items)
    if version == 7:
        assert {item.attachment_key for item in items} == {"5KWS383N", "BB6WTJSC", "F8PC9X5V", "PR495V8M", "VXUGITBJ"}


@pytest.mark.parametrize(("flag", "is_retracted"), [(0, True), (1, False), (2, True)])
def test_an_item_that_the_user_calls_the_replaced_version_is_not_retracted(library, flag, is_retracted):
    sql(library.database, "insert into retractedItems values (?, '{}', ?)", library.item_id("5432BMED"), flag)
    assert read(library.data_directory)["DEMB2345"].item.retracted is is_retracted


@pytest.mark.parametrize(
    ("fields", "pmid"),
    [
        ({"archiveLocation": "PMID: 77"}, "77"),
        ({"archiveLocation": "PMID: 77", "PMID": "88"}, "88"),
        ({"archiveLocation": "PMID: 77", "extra": "PMID: 88"}, "88"),
        ({"archiveLocation": "2004512345"}, ""),
        ({"archiveLocation": "Box 77"}, ""),
    ],
)
def test_a_pmid_that_was_imported_as_the_archive_location(library, fields, pmid):
    library.add("ARCH2345", b"", fields)
    assert read(library.data_directory)["ARCH2345"].item.pmid == pmid


@pytest.mark.parametrize(
    ("main_role", "roles", "surnames"),
    [
        ("author", ["editor", "author", "author"], "BCA"),
        ("author", ["translator", "contributor", "editor"], "CBA"),
        ("inventor", ["contributor", "attorneyAgent", "inventor"], "CAB"),
    ],
)
def test_those_who_name_an_item_come_first(library, main_role, roles, surnames):
    library.add("BOOK2345", b"", {}, [("", name) for name in "ABC"])
    sql(library.database, "create table itemTypeCreatorTypes (itemTypeID, creatorTypeID, primaryField)")
    for role in {main_role, *roles} - {"author"}:
        sql(library.database, "insert into creatorTypes values (null, ?)", role)
    sql(
        library.database,
        "insert into itemTypeCreatorTypes select 1, creatorTypeID, creatorType = ? from creatorTypes",
        main_role,
    )
    for order, role in enumerate(roles):
        library.set_role("5432KOOB", order, role)
    item = read(library.data_directory)["BOOK2345"].item
    assert (item.surnames, item.creators) == (list(surnames), "A; B; C")
