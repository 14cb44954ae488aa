"""A label, an export, a candidate for Zotero and a citation all take the same family name from an author."""

import csv
import io
from collections import defaultdict

import pytest

from citeproof.formats.record_files import ris, short_name, zotero_csv
from citeproof.rules.manuscript.citation_syntax import find_mentions
from citeproof.rules.manuscript.citations import Work, resolve
from citeproof.rules.names import surnames
from citeproof_shared.folding import normal_title
from zotero_fulltext.live.candidates import Candidate

# Each author, with the family name and the first name that Zotero should get.
AUTHORS = [
    ("Martin Luther King Jr", "King", "Martin Luther, Jr"),
    ("King, Martin Luther, Jr.", "King", "Martin Luther, Jr."),
    ("King ML Jr", "King", "ML, Jr"),
    ("John Smith III", "Smith", "John, III"),
    ("van der Berg J", "van der Berg", "J"),
    ("Ludwig van Beethoven", "van Beethoven", "Ludwig"),
    ("Griffin DK", "Griffin", "DK"),
    ("World Health Organization", "World Health Organization", ""),
    ("The RECOVERY Collaborative Group", "The RECOVERY Collaborative Group", ""),
    ("Centers for Disease Control and Prevention", "Centers for Disease Control and Prevention", ""),
    ("National Heart, Lung, and Blood Institute", "National Heart, Lung, and Blood Institute", ""),
    ("王小明", "王小明", ""),
]
each_author = pytest.mark.parametrize(("author", "family", "first_name"), AUTHORS)


@each_author
def test_a_label_and_a_comparison(author, family, first_name):
    assert short_name([author, "Patel R"], 2020) == f"{family} 2020"
    assert surnames([author]) == [normal_title(family)]


@each_author
def test_an_export(author, family, first_name):
    record = defaultdict(str, authors=[author], decision="include")
    expected = f"{family}, {first_name}" if first_name else family
    if author == "Ludwig van Beethoven":
        expected = author  # Nothing tells it from `Médecins du Monde`, so an export keeps it as it came.
    assert f"AU  - {expected}\r\n" in ris([record])
    (row,) = csv.DictReader(io.StringIO(zotero_csv([record])))
    assert row["Author"] == expected


@each_author
def test_a_candidate_for_zotero(author, family, first_name, tmp_path):
    expected = {"firstName": first_name, "lastName": family} if first_name else {"name": family}
    for authors in ([author], author):
        item = Candidate.of({"title": "Tea", "authors": authors}, tmp_path).wanted(()).item
        assert item["creators"] == [{"creatorType": "author", **expected}]


@each_author
def test_a_citation(author, family, first_name):
    found = resolve(find_mentions(f"Tea helps ({family}, 2020)."), [Work([author], "2020"), Work(["Elf A"], "2020")])
    assert (found.resolved, found.uncited) == (1, [1])
