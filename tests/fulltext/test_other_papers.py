"""A PDF that cites its item, or resembles it, is not its item's paper. A version or a supplement of it is."""

import random
from dataclasses import replace

import pytest

from harness import Review, reviewing, serving, sync
from zotero_fulltext.extract.typeset import typeset
from zotero_fulltext.sources import titles
from zotero_fulltext.sources.pdf_identity import Opening
from zotero_fulltext.zotero.items import Item

TITLE = "Wool socks for sleeplessness in elderly elves: a randomised trial"
DOI = "10.5555/socks"
ITEM = Item("KEY", "PARENT", None, TITLE, "", ["Müller", "van der Varga"], "2020", DOI, "", "")
OURS = "A. Müller, B. van der Varga"
THEIRS = "Ben Okoro<sup>1</sup>, Cy Imp<sup>2</sup>"
OTHER_DOI = "doi:10.5555/other"
PROSE = "We gave socks to the elves of nine villages and then followed all of them for one year."
OTHER_TITLE = "# Why the numbers of a recent trial do not add up"
CITATION = f"1. Müller A, van der Varga B. {TITLE}. Elf Med. 2020;4:1-9. doi:{DOI}"


def status(*paragraphs, **changes):
    pages = "\n\n".join([*paragraphs, PROSE]).split("\f")
    return Opening(pages, "").status(replace(ITEM, **changes))


OTHER_PAPERS = {
    "DOI in the prose": [OTHER_TITLE, THEIRS, OTHER_DOI, f"Müller and others (doi:{DOI}) say so. {PROSE}"],
    "DOI in the prose, and none of its own": [OTHER_TITLE, THEIRS, f"Müller et al. (doi:{DOI}) say so. {PROSE}"],
    "DOI in a short sentence": [OTHER_TITLE, "B. Okoro. 2020. doi:10.5555/sock", f"The trial (doi:{DOI}) errs."],
    "footnote": [OTHER_TITLE, THEIRS, PROSE, CITATION],
    "footnote by the same authors": [OTHER_TITLE, OURS, OTHER_DOI, PROSE, CITATION],
    "linked editorial": [OTHER_DOI, OTHER_TITLE, THEIRS, f"Linked article: doi:{DOI}"],
    "title in the prose": [OTHER_TITLE, THEIRS, f"The paper “{TITLE}” is wrong. {PROSE}"],
    "comment": [f"# Comment on: {TITLE}", THEIRS],
    "re": [f"# Re: {TITLE}"],
    "letter": [f"# {TITLE}", f"To the Editor: Müller et al. report a trial. {PROSE}", OTHER_DOI],
    "reply": [f"# {TITLE} – Authors' reply", OURS, OTHER_DOI],
    "response": [f"# Response to {TITLE}", OURS],
    "correction": [f"# Correction to: {TITLE}", OURS, f"doi:{DOI}"],
    "corrigendum": [f"# Corrigendum to “{TITLE}”", OURS, OTHER_DOI, f"DOI of original article: {DOI}"],
    "erratum by its label": ["ERRATUM", OTHER_DOI, f"# {TITLE}", OURS],
    "bare erratum": ["# Erratum", TITLE, OURS],
    "retraction": [f"# Retraction Note: {TITLE}", OURS],
    "protocol": [f"# {TITLE.replace('a rand', 'study protocol for a rand')}", OURS, OTHER_DOI],
    "protocol in the subtitle": [f"# {TITLE}", "Study protocol", OURS, OTHER_DOI],
    "follow-up": [f"# {TITLE} after five years", OURS, OTHER_DOI],
    "a word apart, other DOI": [f"# {TITLE.replace('elves', 'dwarves')}", OURS, OTHER_DOI],
    "a word apart, other authors": [f"# {TITLE.replace('elves', 'dwarves')}", THEIRS],
    "other authors": [f"# {TITLE}", THEIRS],
    "other authors and DOI": [f"# {TITLE}", "Ben Okoro", OTHER_DOI],
    "no supplement": ["# Supplemental oxygen after knee surgery in athletes", THEIRS, OTHER_DOI],
    "no appendix": ["# Appendix cancer in young athletes and its surgery", THEIRS, OTHER_DOI],
}


@pytest.mark.parametrize("kind", OTHER_PAPERS)
def test_another_paper_is_a_mismatch(kind):
    assert status(*OTHER_PAPERS[kind]) == "possible_mismatch"
    assert status(*OTHER_PAPERS[kind], surnames=["Müller"], year="") == "possible_mismatch"


def test_another_part_of_a_series_is_a_mismatch():
    assert status(f"# {TITLE}. Part II", OURS, title=f"{TITLE}. Part I", doi="") == "possible_mismatch"
    assert status(f"# {TITLE}. Part II", OURS, title=f"{TITLE}, part 2", doi="") == "verified"


SAME_PAPERS = {
    "no byline": [f"# {TITLE}", "## Key Points"],
    "slips": [f"# {TITLE.replace('randomised', 'randomized').replace(' in ', ' in the ')}", OURS, OTHER_DOI],
    "translation": ["# Wollsocken gegen die Schlaflosigkeit alter Elfen", OURS, f"doi:{DOI}"],
    "both languages": ["# Wollsocken gegen die Schlaflosigkeit alter Elfen", TITLE, OURS],
    "preprint": ["medRxiv preprint doi:10.1101/2020.01.02.3", f"# {TITLE} in the north", OURS],
    "cover sheet": ["# The Repository of the University of Elfland", OTHER_DOI, "\f", TITLE, OURS],
    "group": [f"# {TITLE}", "The SOCKS Collaborative Group*", OTHER_DOI.replace("5555/", "1101/2020.")],
    "accents": [f"# {TITLE}", "A. Mueller, C. Imp", OTHER_DOI],
    "other script": [f"# {TITLE}", "А. Мюллер, Б. Варга"],
    "supplement": ["# Supplementary Appendix", f"Supplement to: Müller A, et al. {TITLE}. Elf Med 2020;4:1-9."],
    "retracted": [f"# RETRACTED ARTICLE: {TITLE}", OURS],
    "correction in front": ["# Correction", OTHER_DOI, "\f", TITLE, OURS],
    "own commentary": ["Comment", "Comment on this article", f"# {TITLE}", OURS, "See Comment page 96"],
    "linked comment": [f"doi:{DOI}", f"# {TITLE}", OURS, f"Linked editorial: {OTHER_DOI}"],
}


@pytest.mark.parametrize("kind", SAME_PAPERS)
def test_the_paper_in_another_form_is_verified(kind):
    assert status(*SAME_PAPERS[kind]) == "verified"
    assert status(*SAME_PAPERS[kind], surnames=["The SOCKS Study Group"]) == "verified"


@pytest.mark.parametrize("title", [f"Comment on: {TITLE}", "Response to wool socks in elderly sleepless elves"])
def test_an_item_may_itself_be_a_comment(title):
    assert status(f"# {title}", OURS, title=title, doi="") == "verified"


@pytest.mark.parametrize(
    "paragraphs",
    [
        [f"# {TITLE.replace('elves', 'dwarves')}", OURS],
        [f"# {TITLE}: statistical analysis plan", OURS],
        ["# Supplemental Material", "Table S1", OTHER_DOI],
        [OTHER_TITLE, OURS, PROSE, CITATION],
        [f"doi:{DOI}", "# The first of many abstracts of a congress", THEIRS],
    ],
)
def test_what_may_or_may_not_be_the_paper_is_unverified(paragraphs):
    assert status(*paragraphs) == "unverified"


def test_a_lost_letter_is_a_slip_and_another_word_is_not():
    chance = random.Random(6)
    for _ in range(100):
        word = chance.choice(["socks", "sleeplessness", "elderly", "randomised", "trial"])
        lost = chance.randrange(len(word))
        assert not titles.differs_in_a_word(TITLE.replace(word, word[:lost] + word[lost + 1 :]), TITLE)
        assert titles.replaces_a_word(TITLE.replace(word, chance.choice(["hats", "12", f"un{word}"])), TITLE)


def test_both_servers_tell_what_is_not_the_paper(library, tmp_path):
    quote = "Socks halved the hours awake"
    papers = {
        "COMM2345": (f"{OTHER_TITLE}\nB. Okoro. {OTHER_DOI}\nWe read doi:{DOI} once. {PROSE} {quote}.", TITLE, DOI),
        "HATS2345": (f"# Hats for tired trolls on bridges\nA. Varga\n{quote}.", "Hats for tired trolls on bridges", ""),
        "SUPP2345": (f"# Supplementary appendix\n{quote}.", "Mittens for cold pixies", "10.5555/mittens"),
    }
    for key, (page, title, doi) in papers.items():
        library.add(key, typeset([page]), {"title": title, "DOI": doi, "date": "2020"}, [("Anna", "Varga")])
    sync(library)
    with serving("zotero-fulltext-mcp", "--config", library.config) as server:
        hits = server.call("search_fulltext", query="halved awake")["results"]
    hits = {hit["attachment_key"]: hit for hit in hits}
    assert hits["COMM2345"]["provenance"]["identity_status"] == "possible_mismatch"

    with reviewing(library.config, tmp_path / "home") as review:
        row = review.cite(DOI, quote)
        assert row["needs_checking"]
        assert "other_paper" in [flag["code"] for flag in row["flags"]]
        row = review.cite("10.5555/mittens", quote)
        assert (row["source"]["identity"], row["needs_checking"]) == ("unconfirmed", False)

        rows = []
        for author in ("AU  - Varga, A.\n", "AU  - Okoro, B.\n", "", "AU  - The HATS Study Group\n"):
            record = f"TY  - JOUR\nTI  - Hats for tired trolls on bridges\nPY  - 2020\n{author}ER  -\n"
            other = Review(review.server, review.folder)
            other.records_import(source="PubMed", text=record, query="hats", date_run="2020-02-29")
            rows.append(other.cite("record:1", quote, source_locator=hits["HATS2345"]["source_locator"]))
        assert [row["source"]["identity"] for row in rows] == ["confirmed", "mismatch", "unconfirmed", "unconfirmed"]
        assert [row["needs_checking"] for row in rows] == [False, True, False, False]


def test_a_bare_title_that_two_papers_share_confirms_neither(library, tmp_path):
    for key, surname in (("NEWS2345", "Varga"), ("NEWT2345", "Okoro")):
        library.add_paper(
            key, "The year in socks", f"{surname} liked the socks.", authors=[("A", surname)], date="2020"
        )
    sync(library)
    with reviewing(library.config, tmp_path / "home") as review:
        row = review.cite("title:The year in socks|2020", "Okoro liked the socks")
        assert (row["source"]["identity"], row["needs_checking"]) == ("unconfirmed", False)
