"""`export_create` saves what the commands write, in the folder of reviews."""

import pytest


@pytest.fixture
def review(review):
    review.screening_record(paper_ref="pmid:1", stage="title_abstract", decision="include", title="Thé and hats")
    return review


@pytest.mark.parametrize(
    ("arguments", "options", "name"),
    [
        ({"format": "csv"}, ["--format", "csv"], "all.csv"),
        ({"subject": "prisma"}, ["--figure", "prisma"], "prisma.svg"),
    ],
)
def test_the_file_is_the_one_that_the_command_writes(review, tmp_path, arguments, options, name):
    saved = review.export_create(**arguments)
    assert saved["files"] == [f"{review.id}-{name}"]
    review.command("export", *options, "-o", tmp_path)
    (file,) = saved["files"]
    assert (review.folder / "exports" / file).read_bytes() == (tmp_path / file).read_bytes()


def test_no_file_is_replaced_and_the_review_is_unchanged(review):
    head = review.export_bundle()["head_hash"]
    first = review.folder / "exports" / review.export_create()["files"][0]
    assert "Thé and hats" in first.read_text("utf-8")
    first.write_text("My notes")
    second = review.export_create()
    assert second["files"] == [f"{review.id}-audit-bundle-2.md"]
    assert first.read_text() == "My notes"
    assert second["facts"]["head_hash"] == head


def test_the_report_is_saved_whole(review):
    saved = review.export_create(subject="report")
    page = (review.folder / "exports" / saved["files"][0]).read_bytes()
    assert len(page) == saved["bytes"]
    assert page.rstrip().endswith(b"</html>")


def test_a_picture_is_saved_as_bytes(review):
    (file,) = review.export_create(subject="prisma", format="png")["files"]
    assert (review.folder / "exports" / file).read_bytes().startswith(b"\x89PNG")


def test_a_format_that_does_not_suit_is_refused_and_saves_nothing(review):
    assert "one HTML page" in review.refusal("export_create", subject="report", format="ris")
    assert "subject" in review.refusal("export_create", subject="../included")
    assert list(review.folder.glob(f"exports/{review.id}*")) == []
