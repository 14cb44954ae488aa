"""One disagreeing field is outweighed, and two publications under one title stay apart."""

from dataclasses import replace

import pytest

from citeproof.rules.dedup import Record, find_duplicates

TITLE = "Teleradiology shortens report turnaround in rural emergency departments"
ARTICLE = Record(
    title=TITLE,
    authors="Smith J; Lee K; Okoro P",
    year="2021",
    journal="Journal of Rural Health",
    volume="37",
    issue="2",
    pages="412-419",
)
COCHRANE = replace(ARTICLE, journal="Cochrane Database Syst Rev", volume="4", issue="", pages="CD001234")
COLUMN = replace(ARTICLE, title="News from the Food and Drug Administration", authors="Smith J", pages="3-5")


def article(**fields):
    return replace(ARTICLE, **fields)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (ARTICLE, article(issue="3", pages="")),
        (ARTICLE, article(issue="43102", pages="03-Oct")),
        (article(pages="3-10"), article(issue="12", pages="3-10")),
        (ARTICLE, article(pages="142-149")),
        (ARTICLE, article(pages="2021-03-10")),
        (ARTICLE, article(issue="", pages="43376")),
        (ARTICLE, article(issue="", pages="1-8")),
        (ARTICLE, article(issue="", pages="e45")),
        (article(pages="S212-S216"), article(pages="5212-5216")),
        (ARTICLE, article(volume="2021", issue="", pages="")),
        (ARTICLE, article(volume="73", pages="")),
        (ARTICLE, article(volume="01-Feb", issue="", pages="")),
        (ARTICLE, article(year="2020", pages="")),
        (ARTICLE, article(year="2020", volume="", issue="", pages="")),
        (ARTICLE, article(authors="Lee K; Okoro P; Smith J", pages="")),
        (ARTICLE, article(title=TITLE.replace("rural ", ""), pages="412")),
        (article(doi="10.1000/jrh.1234"), article(doi="10.1000/jrh.12", title=f"{TITLE} [Review]")),
    ],
)
def test_one_damaged_field_is_outweighed(a, b):
    for pair in ([a, b], [b, a]):
        assert [cluster.members for cluster in find_duplicates(pair).clusters] == [[0, 1]]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param(ARTICLE, article(issue="Suppl 1", pages="S52"), id="abstract in a supplement"),
        pytest.param(ARTICLE, article(issue="9", pages="1875"), id="abstract in another issue"),
        pytest.param(article(issue=""), article(issue="", pages="1875-1876"), id="abstract, and no issues"),
        pytest.param(article(pages=""), article(issue="8", pages="1107"), id="unmarked erratum"),
        pytest.param(ARTICLE, article(title=f"Erratum: {TITLE}", issue="3", pages=""), id="erratum"),
        pytest.param(ARTICLE, article(pages="420-427"), id="second part without its subtitle"),
        pytest.param(article(title=f"{TITLE} I"), article(title=f"{TITLE} II", pages=""), id="second part"),
        pytest.param(ARTICLE, article(authors="Jones A; Wu B", pages=""), id="reply"),
        pytest.param(ARTICLE, article(year="2022", volume="38", pages=""), id="yearly report"),
        pytest.param(COLUMN, replace(COLUMN, issue="3"), id="monthly column"),
        pytest.param(COCHRANE, replace(COCHRANE, year="2022"), id="update"),
        pytest.param(
            replace(COCHRANE, doi="10.1002/14651858.CD001234"),
            replace(COCHRANE, doi="10.1002/14651858.CD001234.pub2"),
            id="update in the same year",
        ),
        pytest.param(article(doi="10.1000/1"), article(doi="10.1000/2", issue="3", pages=""), id="two DOIs"),
    ],
)
def test_two_publications_under_one_title_stay_apart(a, b):
    assert find_duplicates([a, b]).clusters == find_duplicates([b, a]).clusters == []


def test_a_damaged_record_goes_to_the_paper_that_it_fits_best_and_joins_no_two():
    records = [ARTICLE, article(issue="3", pages="530-538"), article(issue="3", pages="")]
    assert [cluster.members for cluster in find_duplicates(records).clusters] == [[1, 2]]
    assert find_duplicates([*records[:2], article(issue="4", pages="")]).clusters == []


def test_the_rule_is_named_only_where_no_other_matches():
    (cluster,) = find_duplicates([ARTICLE, article(year="2020", pages="")]).clusters
    assert cluster.matched_on == ["most_fields"]
