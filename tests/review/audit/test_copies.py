import json
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from citeproof import Reviews, UserError
from citeproof.store.schema import FORMAT_VERSION
from harness import files_in, run, sql


@pytest.fixture
def reviews(tmp_path, home):
    return Reviews(tmp_path / "home")


def file_of(reviews, review):
    return reviews.home / "reviews" / f"{review.review_id}.db"


def beside(file, ending):
    return Path(f"{file}{ending}")


def vote(review, *numbers):
    decision = {"stage": "title_abstract", "decision": "include", "reviewer": "ann"}
    review.screening_record_many([decision | {"paper_ref": f"pmid:{number}"} for number in numbers])


def copy_of(file, target):
    """Copy as another program does. Closing the file in this one would drop the locks that SQLite holds on it."""
    subprocess.run([sys.executable, "-ISc", "import shutil, sys; shutil.copy(*sys.argv[1:])", file, target], check=True)
    return target


def votes_in(file):
    with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute("select count(*) from screening").fetchone()[0]


def viewer(file, *, in_transaction=False):
    connection = sqlite3.connect(file, isolation_level=None)
    if in_transaction:
        connection.execute("begin")
    connection.execute("select count(*) from history").fetchall()
    return closing(connection)


def killed_while_logging(reviews, review, write, folder):
    """Leave in another home what a killed server leaves: the file without its last changes, and their log."""
    file = file_of(reviews, review)
    left = folder / "reviews" / file.name
    left.parent.mkdir(parents=True)
    with viewer(file, in_transaction=True):
        write()
        copy_of(file, left)
        shutil.copy(beside(file, "-wal"), beside(left, "-wal"))
    return left


def test_the_file_alone_is_whole_after_each_write_although_a_viewer_is_open(review):
    with viewer(review.file):
        for number in (1, 2, 3):
            review.screen([number], "title_abstract", "include")
            assert votes_in(review.file) == number
            assert beside(review.file, "-wal").stat().st_size == 0


def test_a_reader_in_mid_transaction_delays_the_file_but_not_the_write(review):
    with viewer(review.file, in_transaction=True) as reader:
        review.screen([1, 2], "title_abstract", "include")
        assert votes_in(review.file) == 0
        reader.execute("commit")
        assert review.screening_list()["total"] == 2
        assert votes_in(review.file) == 2


def test_writers_side_by_side_leave_the_file_whole(reviews):
    review = reviews.create("Tea", "Does it help?")
    writers = [threading.Thread(target=vote, args=(review, number)) for number in range(1, 9)]
    with viewer(file_of(reviews, review)):
        for writer in writers:
            writer.start()
        for writer in writers:
            writer.join()
        assert votes_in(file_of(reviews, review)) == 8


def test_a_backup_has_what_is_only_in_the_log_and_restores_elsewhere(review, tmp_path):
    with viewer(review.file, in_transaction=True):
        review.screen([1, 2, 3], "title_abstract", "include")
        backup = review.command("backup", "--output", tmp_path / "kept")
    (file,) = (tmp_path / "kept").iterdir()
    assert backup["output"] == str(file)
    assert votes_in(file) == 3

    elsewhere = {"CITEPROOF_MCP_HOME": tmp_path / "elsewhere"}
    assert f"Restored {review.id} (Waiting)" in run("citeproof", "restore", file, env=elsewhere).stdout
    verified = json.loads(run("citeproof", "verify", review.id, "--json", env=elsewhere).stdout)
    assert verified["holds"]
    assert verified["history"]["head_hash"] == backup["head_hash"] == review.review_verify()["history"]["head_hash"]
    assert list((tmp_path / "kept").iterdir()) == [file]


def test_nothing_is_overwritten(reviews, tmp_path):
    review = reviews.create("Tea", "Does it help?")
    vote(review, 1)
    backup = review.backup(tmp_path / "one.db")["output"]
    vote(review, 2)
    for taken in (backup, file_of(reviews, review)):
        with pytest.raises(UserError, match="replaces nothing"):
            review.backup(taken)
    assert review.backup(tmp_path)["output"] != review.backup(tmp_path)["output"]

    restored = reviews.restore(backup)
    assert restored["original_review_id"] == review.review_id != restored["review_id"]
    assert "left as it is" in restored["warnings"][0]
    assert review.screening_list()["total"] == 2
    assert reviews.open(restored["review_id"]).screening_list()["total"] == 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.unlink(), "is not a file"),
        (lambda file: file.write_bytes(b""), "not a CiteProof review"),
        (lambda file: file.write_text("Title,Year\n" * 100), r"\.db is damaged, or is no review"),
        (lambda file: file.write_bytes(file.read_bytes()[:40_000]), r"\.db is damaged"),
        (lambda file: sql(file, f"pragma user_version = {FORMAT_VERSION + 1}"), "newer CiteProof"),
    ],
)
def test_what_is_no_sound_backup_is_refused(reviews, tmp_path, spoil, cause):
    review = reviews.create("Tea", "Does it help?")
    backup = Path(review.backup(tmp_path / "kept")["output"])
    spoil(backup)
    before = set(files_in(tmp_path))
    with pytest.raises(UserError, match=cause):
        reviews.restore(backup)
    assert set(files_in(tmp_path)) == before


def test_an_edited_backup_is_restored_with_a_warning_and_inside_the_folder(reviews, tmp_path):
    backup = Path(reviews.create("Tea", "Does it help?").backup(tmp_path)["output"])
    sql(backup, "update review set review_id = '../outside'")
    restored = reviews.restore(backup)
    assert "edited outside" in restored["warnings"][-1]
    assert restored["review_id"] in [review["review_id"] for review in reviews.list_all()["reviews"]]


def test_stray_copies_are_named(reviews):
    review = reviews.create("Tea", "Does it help?")
    file = file_of(reviews, review)
    endings = [" (1).db", " - Copy.db", "-LAPTOP.db", ".db.bak", ".sync-conflict-20240229.db"]
    strays = [f"{file.stem}{ending}" for ending in endings]
    for name in [*strays, ".DS_Store", f"._{file.name}", "notes.txt"]:
        shutil.copy(file, file.with_name(name))
    with viewer(file):
        listed = reviews.review_list()
    assert [copy["file"] for copy in listed["stray_copies"]] == strays
    assert listed["count"] == 1
    assert f"{strays[0]}  is a stray copy" in run("citeproof", "list", env={"CITEPROOF_MCP_HOME": reviews.home}).stdout
    assert reviews.restore(file.with_name(strays[0]))["title"] == "Tea"


def test_a_files_own_leftover_log_is_taken_in(reviews, tmp_path):
    review = reviews.create("Tea", "Does it help?")
    vote(review, 1)
    left = killed_while_logging(reviews, review, lambda: vote(review, 2, 3), tmp_path / "killed")
    assert votes_in(left) == 1
    assert reviews.open(reviews.restore(left)["review_id"]).screening_list()["total"] == 3
    assert Reviews(tmp_path / "killed").open(review.review_id).verify_all()["holds"]
    assert votes_in(left) == 3


@pytest.mark.parametrize("laid_over", ["another review", "a co-author's copy", "a later copy", "an earlier copy"])
def test_a_file_laid_over_anothers_log_is_refused_untouched(reviews, tmp_path, laid_over):
    review = reviews.create("Tea", "Does it help?")
    copies = {"another review": reviews.create("Coffee", "Does it?").backup(tmp_path)["output"]}
    copies["an earlier copy"] = review.backup(tmp_path)["output"]
    review.protocol_record(population="Gnomes")
    vote(review, 1)
    coauthors = reviews.open(reviews.restore(review.backup(tmp_path)["output"])["review_id"])
    vote(coauthors, 9)
    copies["a co-author's copy"] = coauthors.backup(tmp_path)["output"]
    left = killed_while_logging(reviews, review, lambda: vote(review, 2), tmp_path / "killed")
    vote(review, 3)
    copies["a later copy"] = review.backup(tmp_path)["output"]

    shutil.copy(copies[laid_over], left)
    log = beside(left, "-wal")
    before = (left.read_bytes(), log.read_bytes())
    there = Reviews(tmp_path / "killed")
    with pytest.raises(UserError, match=f"{log.name} beside it is the leftover log"):
        vote(there.open(review.review_id), 4)
    assert "leftover log" in there.review_list()["unreadable"][0]["error"]
    assert (left.read_bytes(), log.read_bytes()) == before

    log.unlink()
    assert there.open(review.review_id).verify_all()["holds"]


def test_a_backup_does_not_take_the_id_of_a_review_whose_log_is_left(reviews, tmp_path):
    review = reviews.create("Tea", "Does it help?")
    backup = review.backup(tmp_path)["output"]
    killed_while_logging(reviews, review, lambda: vote(review, 1), tmp_path / "killed").unlink()
    assert Reviews(tmp_path / "killed").restore(backup)["review_id"] != review.review_id


def test_a_file_that_has_taken_in_part_of_its_log_is_not_refused(reviews, tmp_path):
    review = reviews.create("Tea", "Does it help?")
    file = file_of(reviews, review)
    with viewer(file, in_transaction=True) as first:
        vote(review, *range(1, 60))
        with viewer(file, in_transaction=True):
            first.execute("commit")
            left = killed_while_logging(reviews, review, lambda: vote(review, *range(60, 99)), tmp_path / "killed")
    there = Reviews(left.parent.parent).open(review.review_id)
    assert there.screening_list()["total"] == 98
    assert there.verify_all()["holds"]


def test_any_copy_under_a_log_is_refused_or_gives_the_logs_whole_state(reviews, tmp_path):
    chance = random.Random(7)
    review = reviews.create("Tea", "Does it help?")

    def change():
        number = chance.randrange(1, 400)
        choices = [
            lambda: vote(review, *range(number, number + chance.choice([1, 30]))),
            lambda: review.protocol_record(population=f"{number} gnomes", amendment_reason="Counted again"),
            lambda: review.prisma_record_search("PubMed", f"tea {number}", "2020-02-29", number),
        ]
        chance.choice(choices)()

    copies = []
    for _ in range(8):
        copies.append(review.backup(tmp_path / "copies")["output"])
        change()
    left = killed_while_logging(reviews, review, lambda: [change() for _ in range(2)], tmp_path / "killed")
    refused = 0
    for step, copy in enumerate(copies):
        folder = shutil.copytree(tmp_path / "killed", tmp_path / f"try-{step}")
        shutil.copy(copy, folder / "reviews" / left.name)
        try:
            verified = Reviews(folder).open(review.review_id).verify_all()
        except UserError as error:
            assert "leftover log" in error.message
            refused += 1
        else:
            assert verified["holds"]
            assert verified["history"] == review.verify_all()["history"]
    assert refused
