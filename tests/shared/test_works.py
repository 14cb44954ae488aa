"""The one reader of a registry's record, and its two uses. No request leaves the process."""

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.crossref import read_work
from citeproof_shared.people import PersonName
from citeproof_shared.works import Update, parse_work
from zotero_fulltext.live.client import Refused
from zotero_fulltext.live.download import Web
from zotero_fulltext.live.metadata import item_of_doi

CROSSREF = {
    "DOI": "10.5555/TEA",
    "type": "journal-article",
    "title": ["Tea  &amp; <i>biscuits</i>"],
    "author": [{"given": "Martin Luther", "family": "King", "suffix": "Jr"}, {}, {"name": "Gnome Group"}],
    "issued": {"date-parts": [[None]]},
    "published": {"date-parts": [[2020, 2]]},
    "container-title": ["Gnomes"],
    "volume": "7",
    "abstract": "<jats:p>Of 10<jats:sup>6</jats:sup> cups.</jats:p>",
    "updated-by": [{"type": "Expression of concern", "DOI": "10.5555/N", "updated": {"date-parts": [[2021, 3, 4]]}}],
}
CSL = CROSSREF | {
    "type": "article-journal",
    "title": "Tea & biscuits",
    "author": [{"given": "Martin Luther", "family": "King", "suffix": "Jr"}, {"literal": "Gnome Group"}],
    "issued": {"date-parts": [["2020", "2"]]},
    "published": None,
    "container-title": "Gnomes",
    "volume": 7,
}


def item_from(response):
    web = Web(lambda host, port: ["93.184.216.34"], httpx.MockTransport(lambda request: response))
    return item_of_doi(web, "10.5555/tea")


@pytest.mark.parametrize("record", [CROSSREF, CSL], ids=["crossref", "csl"])
def test_a_check_and_a_zotero_item_say_the_same(record):
    work = parse_work(record)
    assert work.authors == (PersonName("King", "Martin Luther", "Jr"), PersonName("Gnome Group"))
    assert work.updated_by == (Update("expression_of_concern", "10.5555/n", "2021-03-04"),)
    facts = read_work(record)
    assert (facts.title, facts.year, facts.journal) == ("Tea & biscuits", 2020, "Gnomes")
    assert facts.authors == "King ML, Gnome Group"
    assert item_from(httpx.Response(200, json={"message": record})) == {
        "itemType": "journalArticle",
        "creators": [
            {"creatorType": "author", "firstName": "Martin Luther, Jr", "lastName": "King"},
            {"creatorType": "author", "name": "Gnome Group"},
        ],
        "title": "Tea & biscuits",
        "date": "2020-02",
        "publicationTitle": "Gnomes",
        "volume": "7",
        "abstractNote": "Of 10⁶ cups.",
        "url": "https://doi.org/10.5555/tea",
        "DOI": "10.5555/tea",
    }


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (404, "", "not registered"),
        (503, '{"title": "Busy"}', "no record"),
        (200, "<html>", "no record"),
        (200, '{"message": []}', "no record"),
        (200, '{"issued": 3}', "no title"),
    ],
)
def test_an_unusable_answer_makes_no_item(status, body, reason):
    with pytest.raises(Refused, match=reason):
        item_from(httpx.Response(status, text=body))


KEYS = st.sampled_from([*CROSSREF, "date-parts", "family", "given", "updated", "update-to"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES, max_size=5))
def test_a_record_of_any_shape_is_read(record):
    work = parse_work(record)
    assert work.title == " ".join(work.title.split())
    assert all(author.family for author in work.authors)
    assert read_work(record).year == work.year
