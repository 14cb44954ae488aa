"""Records that share the DOI of a book."""

from dataclasses import replace

import pytest

from citeproof.rules.dedup import Record, find_duplicates
from harness import DATA, needs_data

TEA = "Tea drinking as a sequence of events: lessons for the study of sleep"
CHAPTER = Record(doi="10.5555/book1", title=TEA, year="2013", authors="Varga, Ilona", journal="Diet and Sleep")


def part(title, **fields):
    return replace(CHAPTER, title=title, **fields)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (CHAPTER, part("Preface")),
        (CHAPTER, part("Coffee and naps")),
        (CHAPTER, part("Diet and Sleep", journal="")),
        (CHAPTER, part("Sleep")),
        (part(TEA, pages="1-20"), part("Foreword", pages="1-2")),
        (part("Introduction", journal=""), part("Introduction to the study of sleep", journal="")),
        (part("Introduction", pages="1-4"), part("Introduction", pages="101-104")),
        (part("Introduction"), part("Introduction", authors="Oke, Peter")),
        (part("Einleitung"), part("Tee und Schlaf bei Kindern")),
        (part("Tea and sleep in children"), part("Tea and sleep in adults")),
        (part("Tea and sleep", volume="7", pages="30-41"), part("Tea and sleep in adults", volume="7", pages="42-60")),
        (part(TEA, doi="10.1007/978-3-16-148410-0"), part(TEA.split(":")[0], doi="10.1007/978-3-16-148410-0")),
    ],
)
def test_parts_of_a_book_stay_apart_and_are_listed(a, b):
    for pair in ([a, b], [b, a]):
        found = find_duplicates(pair)
        assert found.clusters == []
        assert found.doubts[0].reason.startswith("the same DOI, but ")


def test_copies_of_each_part_are_still_merged():
    records = [CHAPTER, part("Preface"), part(TEA.upper(), pages="5-20"), part("Preface.", authors="Varga I")]
    assert [cluster.members for cluster in find_duplicates(records).clusters] == [[0, 2], [1, 3]]


@needs_data("faults")
@pytest.mark.parametrize("name", ["book-doi-a.ris", "titles-differ-by-sign-a.ris"])
def test_exports_of_two_similar_papers_keep_both(review, name):
    review.records_import(source="Scopus", text=(DATA / "faults" / name).read_text("utf-8"))
    assert review.dedup_papers()["unique_records"] == 2
