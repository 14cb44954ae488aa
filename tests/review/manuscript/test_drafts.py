"""The checks of a draft: citations, prose, PRISMA items and stated counts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.review.manuscript.drafts import resolve_citations
from citeproof.rules.dedup import Record
from citeproof.rules.manuscript.checklist import check_items
from citeproof.rules.manuscript.citation_syntax import find_mentions
from citeproof.rules.manuscript.prose import prose_issues
from citeproof.rules.manuscript.stated_counts import stated_counts
from citeproof.rules.prisma import Flow, Removals, Report, Search

PAPERS = [
    {"title": "0", "authors": ["Sprite Z", "Elf A", "Troll B"], "year": 2020, "doi": "10.5555/a(1)b"},
    {"title": "1", "authors": "Gnome, Ada; Pixie, Bo", "year": 2019},
    {"title": "2", "authors": ["Anna van der Dwerg"], "year": "2018"},
    {"title": "3", "authors": ["Kóbold-Núñez J", "O'Fae K"], "year": 2021},
    {"title": "4", "authors": ["World Teapot Organization"], "year": 2022},
    {"title": "5", "authors": ["Centers for Tea Control and Prevention (CTC)"], "year": 2017},
    {"title": "6", "authors": ["Imp A"], "year": 2016},
    {"title": "7", "authors": ["Imp A"], "year": 2016},
    {"title": "8", "authors": ["Ogre A"], "year": "2015a"},
    {"title": "9", "authors": ["Ogre A"], "year": "2015b"},
    {"title": "10", "authors": ["Gnome A", "Wisp C"], "year": 2019},
    {"title": "11", "authors": ["May A"]},
    {"title": "12", "authors": ["Sprite Z"], "year": 2011},
]


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("Tea helps (Sprite et al., 2020).", [0]),
        ("However, Sprite *et al.* (2020, p. 2011) agree, as do Sprite and colleagues (2020).", [0, 0]),
        ("(Sprite 2020) and [Sprite et al 2020] and Sprite's (2020a) trial, or Sprite 2020.", [0] * 4),
        ("In Brazil, Sprite, Elf, and Troll (2020) found it.", [0]),
        ("(see Gnome & Pixie, 2019, pp. 3–4; e.g., van der Dwerg 2018: 12; Sprite et al., 2011, 2020)", [1, 2, 12, 0]),
        ("(Gnome and Wisp 2019, Van der Dwerg, 2018)", [10, 2]),
        ("While Gnome and\nPixie (2019) and Dwerg [2018] differ", [1, 2]),
        ("(Kobold-Nunez & O’Fae, 2021) and Ko\u0301bold‐Núñez et al. (2021)", [3, 3]),
        ("According to the World Teapot Organisation (2022) it is hot (WTO, 2022).", [4, 4]),
        ("(World Teapot Organization [WTO], 2022; Centers for Tea Control and Prevention, 2017)", [4, 5]),
        ("(CTC 2017; Gnome A and Wisp C 2019)", [5, 10]),
        ("(Imp, 2016a, 2016b)", [6, 7]),
        ("(Imp 2016a,b)", [6, 7]),
        ("Ogre (2015b) and (May, n.d.)", [9, 11]),
        ("# On Tea\nSprite (2011) began it.", [12]),
        ("From January 2020 (n = 2020; May 2020; 2010–2020; since 2018), by PRISMA 2020 (95% CI 1999 to 2001).", []),
        ("None.\n\n## References\n\nSprite, Z. (2020). Tea. doi:10.5555/a(1)b", []),
    ],
)
def test_citations_are_read_as_people_write_them(review_server, text, cited):
    result = review_server.call("resolve_citations", text=text, papers=PAPERS)
    assert (result["ambiguous"], result["unresolved"]) == ([], [])
    assert (result["citations_found"], result["resolved"]) == (len(cited), len(cited))
    assert set(range(len(PAPERS))) - {paper["index"] for paper in result["orphan_papers"]} == set(cited)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("(Sprite et al., 2021)", "unresolved"),
        ("Nobody (2020) says so.", "unresolved"),
        ("Nobody et al. 2020 say so.", "unresolved"),
        ("(Gnome & Nobody, 2019)", "unresolved"),
        ("(Nobody and Sprite, 2020)", "unresolved"),
        ("Nobody, Elf and Sprite (2020)", "unresolved"),
        ("Elf et al. (2020)", "unresolved"),
        ("(de Dwerg, 2018)", "unresolved"),
        ("(Ogre, 2015c)", "unresolved"),
        ("(Núñez, 2021)", "unresolved"),
        ("(Lloyd-Sprite, 2011)", "unresolved"),
        ("Nobody, Gnome and Pixie (2019)", "unresolved"),
        ("(Imp, 2016)", "ambiguous"),
        ("(Imp, 2016a)", "ambiguous"),
        ("(Gnome et al., 2019)", "ambiguous"),
    ],
)
def test_a_citation_is_never_guessed(review_server, text, verdict):
    result = review_server.call("resolve_citations", text=text, papers=PAPERS)
    assert (result["citations_found"], result["resolved"], len(result[verdict])) == (1, 0, 1)


def test_two_letters_need_two_papers(review_server):
    result = review_server.call("resolve_citations", text="(Sprite 2011a; Sprite 2011b)", papers=PAPERS)
    assert (result["resolved"], len(result["ambiguous"])) == (0, 2)


def test_links_and_numbers_are_counted_not_resolved(review_server):
    text = "[Nobody 2020](https://doi.org/10.5555/A%281%29b), (Anyone 2020, doi:10.5555/x), [1], [2, 4–6]."
    result = review_server.call("resolve_citations", text=text, papers=PAPERS[:1])
    counts = {"citations_found": 0, "doi_citations_checked": 2, "numeric_citations_found": 2, "orphan_papers": []}
    assert result.items() >= (counts | {"dois_not_in_papers": ["10.5555/x"]}).items()
    assert "papers" in review_server.call("resolve_citations", text=text, papers=[{}] * 2001)["error"]


def test_a_doi_with_a_subdivided_prefix_is_read():
    mentions = find_mentions("Tea helps (Imp 2016, doi:10.5555.1/tea).")
    assert (mentions.dois, mentions.author_year) == (["10.5555.1/tea"], [])


def test_a_long_run_of_doi_prefixes_is_not_searched_for_ever():
    assert find_mentions("10.5555." * 50_000).dois == []


PIECES = ["Imp", "van", "et al.", "2016", "a", *"()[],;&.’ \n#", " and ", " 12 ", "records ", "were excluded", "n = "]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_draft_gets_counts_that_add_up(text):
    result = resolve_citations(text, [Record(authors="Imp A", year="2016")] * 2)
    assert result["citations_found"] == result["resolved"] + len(result["ambiguous"]) + len(result["unresolved"])
    assert all(count.matches == (count.reported == count.recorded) for count in stated_counts(text, FLOW))


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("# A title may be as long as it needs to be\n\n## Methods\n\nWe searched — twice — in 2020.", []),
        ("Type I errors were checked. Phase I used tea. An honest broker held the key.", []),
        ("Tea — hot — helps — a lot.", ["EMDASH"]),
        ("Tea — hot — helps — a lot. " + "Word " * 1000, []),
        ("Frankly, it does not.", ["HONEST"]),
        ("All DOIs were verified against Crossref.", ["PROCNOTE"]),
        ("Next, I searched for more.", ["PROCNOTE"]),
        ("[Tea](https://doi.org/10.5555/a(97)1-0)", ["PARENDOI"]),
        ("([Tea](https://doi.org/10.5555/a%2897%291-0)) (a)", []),
        ("## Why tea matters so very much to every single gnome", ["LONGHEAD"]),
        ("# Title\n" + "## Part\n" * 8, ["FLATSTRUCT"]),
        ("## Part\n" * 8 + "### Detail", []),
        ("```\nto be honest — — —\n```", []),
    ],
)
def test_prose(text, codes):
    assert [code for code, _ in prose_issues(text)] == codes


def test_prose_through_the_server(review_server):
    result = review_server.call("lint_prose", text="To be honest, no.")
    assert (result["issue_count"], result["advisory"], result["issues"][0]["code"]) == (1, True, "HONEST")


def test_checklist_items_are_found_by_keyword():
    def found(text):
        return {item.item: item.matched for item in check_items(text) if item.found}

    assert found("\n# Tea: a Meta-Analysis\n\n## Abstract\nOur search\nstrategy was long.") == {
        1: "meta-analysis",
        2: "abstract",
        7: "search strategy",
    }
    assert found("Tea\nThis systematic review read each abstract in third grade.") == {}


def _reports(count, *decisions):
    return [Report(f"pmid:{n}", n, False, *decisions) for n in range(count)]


FLOW = Flow(
    [Search("PubMed", "database", 1000), Search("Embase", "database", 412)],
    Removals(1087, "By eye"),
    _reports(277, "exclude", "Off topic")
    + _reports(3, "include", None, "not_retrieved")
    + _reports(14, "include", None, "exclude", "Wrong population")
    + _reports(19, "include", None, "exclude", "No control")
    + _reports(12, "include", None, "include"),
)


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("The searches identified 1,412 records.", {"records_identified": 1412}),
        ("A total of 1 412 potentially relevant citations were retrieved.", {"records_identified": 1412}),
        (
            "Of **1412** records identified, twelve trials were included.",
            {"records_identified": 1412, "studies_included": 12},
        ),
        ("In Embase, 412 records were identified.", {"records_identified": 412}),
        (
            "After removing 1087 duplicates, 325 records remained.",
            {"duplicates_removed": 1087, "records_after_dedup": 325},
        ),
        ("Duplicates removed (n = 1087)", {"duplicates_removed": 1087}),
        (
            "We screened 325 titles and abstracts, of which 277 were excluded.",
            {"records_screened": 325, "excluded_title_abstract": 277},
        ),
        ("| Records screened | 325 |", {"records_screened": 325}),
        (
            "We sought 48 reports; three could not be retrieved.",
            {"full_text_requested": 48, "full_text_unavailable": 3},
        ),
        (
            "Forty-five full-text articles were assessed, and 33 were excluded.",
            {"full_text_assessed": 45, "excluded_full_text": 33},
        ),
        ("At full text, 14 studies were excluded for their population.", {"excluded_full_text": 14}),
        ("We included 12 randomised controlled trials.", {"studies_included": 12}),
        ("Twelve studies met the inclusion criteria.", {"studies_included": 12}),
        ("Of the 12 included studies, three studies included children.", {"studies_included": 12}),
        ("Five studies were included in the meta-analysis. An earlier review included 30 trials.", {}),
        ("This review includes 12 studies.", {"studies_included": 12}),
        ("In all, 12 studies (n = 4,500) were included.", {"studies_included": 12}),
        ("In all, 12 trials involving 4,500 participants were included.", {"studies_included": 12}),
        ("Duplicates (n = 1087) were removed.", {"duplicates_removed": 1087}),
        ("Studies published between 2010 and 2020 were included. Articles from before 2000 were excluded.", {}),
        ("Studies with children under 18 were excluded. Phase 3 trials were included.", {}),
        ("Two studies excluded patients, five studies screened participants and three studies sought approval.", {}),
        ("Only 35 studies were included in their review.", {}),
        ("In 2020, 640 patients were screened, 12.5% were excluded, and two reviewers screened records.", {}),
    ],
)
def test_stated_counts_are_read_and_a_count_that_is_one_off_fails(text, stated):
    counts = list(stated_counts(text, FLOW))
    assert {count.field: count.reported for count in counts if count.matches} == stated
    assert len(counts) == len(stated)
    for number in map(str, stated.values()):
        if number in text:
            altered = stated_counts(text.replace(number, str(int(number) + 1)), FLOW)
            assert [count.matches for count in altered].count(False) == 1


@pytest.mark.parametrize(
    "text",
    [
        "At full text, 277 reports were excluded.",
        "After screening titles and abstracts, 33 records were excluded.",
        "We searched PubMed and Embase and identified 412 records.",
        "In total, 14 full-text articles were excluded for the following reasons.",
        "After removal of duplicates, the search yielded 1412 records.",
        "We excluded 19 full-text reports because of the wrong population.",
    ],
)
def test_a_count_of_something_else_does_not_pass(text):
    assert [count.matches for count in stated_counts(text, FLOW)] == [False]


def test_the_checklist_through_the_server(review):
    review.search(412)
    result = review.prisma_checklist(report_text="A systematic review of 413 records identified.")
    assert result.items() >= {"found_count": 2, "total": 27, "number_mismatches": 1}.items()
    assert len(result["missing"]) == 25
    assert result["numbers"][0].items() >= {"reported": 413, "recorded": 412, "matches": False}.items()
