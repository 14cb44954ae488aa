import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.library import Item
from citeproof.model.draft import Cited
from citeproof.review.manuscript.draft_files import load_text
from citeproof.rules.manuscript.citing.catalogue import Catalogue
from citeproof.rules.manuscript.citing.following import Citations
from citeproof.rules.manuscript.citing.sentences import sentences_of


def item(key, title, surnames, year, doi="", group=None):
    return Item(f"PDF{key}", key, group, title, "", surnames.split(";"), year, doi, "", key.lower())


TEA = "Moonberry tea for sleep onset in gnomes"
CATALOGUE = Catalogue(
    [
        item("A", TEA, "Gnome;Troll;Elf", "2021", "10.5555/a"),
        item("COPY", TEA, "Gnome;Troll;Elf", "2021"),
        item("B", "Bedtime habits of woodland pixies: a cohort study", "García López", "2023", "10.5555/b"),
        item("C", "Mint for hiccups in dragons, part 1", "Dragon", "2019"),
        item("D", "Scorched curtains and their causes", "Dragon", "2019", group=9),
        item("W", "Guideline on the hats of gnomes", "World Health Organization", "2020"),
    ]
)
LIST = f"""

References

1. Gnome A, Troll B, Elf C. {TEA}. J Im Med. 2021;4:1-9.
2. García López G. Another wording. 2023. https://doi.org/10.5555/B.
3. Dragon D. Mint for hiccups in dragons, part 1. J Im Med 2019;1:2.
4. Ogre O. Not in any library at all. J Im Med 2018;1:2.
"""


def read(text):
    draft = load_text(text).draft
    return draft, Citations(draft, CATALOGUE, {})


def named(citations, works):
    leads = [citations.lead(work) for work in works]
    return " ".join(lead.paper.record.parent_key if lead.paper else lead.problem for lead in leads)


def followed(text):
    draft, citations = read(text)
    first = draft.paragraphs[0].text
    return [(first[each.start : each.end], named(citations, each.works)) for each in citations.by_paragraph[0]]


@pytest.mark.parametrize(
    ("written", "papers"),
    [
        ("[see @a, pp.\xa03-4; -@B]", "A B"),
        ("@copy", "A"),
        ("[@gnome2021]", "not_in_library"),
        (r"\citep[p. 2]{a,c}", "A C"),
        ("(Gnome et al., 2021, p. 4; García López 2023)", "A B"),
        ("Gnome, Troll and Elf (2021)", "A"),
        ("(Al goblin et al., 2020)", "not_in_library"),
        ("(WHO, 2020)", "W"),
        ("(Dragon, 2019)", "ambiguous"),
        ("(Gnome et al., 2021b)", "ambiguous"),
        ("(Gnome & Pixie, 2021)", "not_in_library"),
        ("(doi:10.5555/B)", "B"),
        ("[1]", "no_reference"),
    ],
)
def test_citations_without_a_reference_list(written, papers):
    assert followed(f"as in {written} it helped.") == [(written, papers)]


@pytest.mark.parametrize(
    ("written", "papers"),
    [
        ("[1, 3]", "A C"),
        ("[2–4]", "B C not_in_library"),
        ("[1]–[3]", "A B C"),
        ("[9]", "no_reference"),
        ("¹⁻³", "A B C"),
        ("²,³", "B C"),
        ("(1,2)", "A B"),
        ("(Dragon, 2019)", "C"),
        ("(Ogre 2018)", "not_in_library"),
    ],
)
def test_citations_through_the_reference_list(written, papers):
    assert followed(f"It fell by 12% {written}.{LIST}") == [(written, papers)]


@pytest.mark.parametrize(
    "text",
    [
        "The median was 2 [1–4] days, IQR [1, 3].",
        "In 25 kg/m² and 4 × 10³ cells, I² and χ² rose with Ca²⁺ and ¹⁸F.",
        "We took (1) adults, (2) children and (3) pets, of whom 31 (4) slept.",
        "The mean (SD) was 54 (3).",
        "Write to a@b.org in May 2020.",
    ],
)
def test_what_only_looks_like_a_citation(text):
    assert followed(text + LIST) == []


@pytest.mark.parametrize(
    ("entry", "paper"),
    [
        (f"Gnome, A., Troll, B., & Elf, C. (2021). {TEA}. Journal, 4(1), 1-9.", "A"),
        (f'A. Gnome et al., "{TEA.upper()}," J. Im. Med., vol. 4, 2022.', "A"),
        ("Gnome A: Moonbery tea for sleep onset in gnomes. J 2021, 4:1", "A"),
        ("García López G. Bedtime habits of woodland pixies. 2023", "B"),
        (f"Gnome A. {TEA}: a protocol. 2021", ""),
        (f"Gnome A. Correction to: {TEA}. 2021", ""),
        (f"Gnome A. {TEA}. 2021. doi:10.5555/preprint", ""),
        (f"Gnome A. {TEA}. 2011", ""),
        (f"Ogre O. {TEA}. 2021", ""),
        ("Dragon D. Mint for hiccups in dragons, part 2. 2019", ""),
    ],
)
def test_a_reference_names_its_own_paper_or_none(entry, paper):
    assert "".join(each.record.parent_key for each in CATALOGUE.referenced(entry)) == paper


@pytest.mark.parametrize(
    ("described", "paper"),
    [
        ({"items": ((None, "B"),)}, "B"),
        ({"items": ((9, "D"),)}, "D"),
        ({"items": ((8, "D"),)}, ""),
        ({"items": ((None, "B"),), "title": "A paper of a co-author's library"}, ""),
        ({"items": ((None, "B"),), "doi": "10.5555/a"}, "A"),
        ({"items": ((None, "X"),), "title": TEA, "year": "2021", "surnames": ("Gnome",)}, "A"),
        ({"title": TEA, "doi": "10.5555/preprint"}, ""),
    ],
)
def test_a_field_code_leads_to_no_other_paper(described, paper):
    assert "".join(each.record.parent_key for each in CATALOGUE.described(Cited("", **described))) == paper


@pytest.mark.parametrize(
    ("text", "papers"),
    [
        ("It was 71 [@a]. Then 72 [@b].", ["A", "B"]),
        ("It was 71.[@a] Then 72. [@b]", ["A", "B"]),
        ("It was 71.¹ Then 72.²" + LIST, ["A", "B"]),
        ("It was 71. [1] found 72." + LIST, ["", "A"]),
        ("It was 71. @b found 72.", ["", "B"]),
        ("It was 71 [@a] vs. 72 [@b].", ["A", "B"]),
        ("Gnome et al. [1] found 71, but Dragon (2019) found 72." + LIST, ["A", "C"]),
        ("Unlike others [@a], it was 71 and 72 [@b].", ["A B", "A B"]),
        ("It was 71 [@a]. In that trial it was also 72.", ["A", "A"]),
        ("It was 71 [@a]. Mortality is 72.", ["A", ""]),
        ("@a enrolled 71. Mortality was 72.", ["A", "A"]),
        ("@a enrolled 71. We enrolled 72.", ["A", ""]),
        ("It was 71 [@a; @b]. They found 72.", ["A B", ""]),
        ("@a enrolled 71.\n\nThey found 72.", ["A", ""]),
        (f"It was 71.[^1] Then 72.\n\n[^1]: Gnome A. {TEA}. J Im Med 2021;4:1.", ["A", ""]),
        ("It was 71.[^1]\n\n[^1]: Elsewhere the rate among pixies was 72 [@b].", ["", "B"]),
        ("Study | n\n--|--\nGnome 2021 | 71\nOgre | 72", ["A", ""]),
        ("| n | Ref |\n|--|--|\n| 71 | [@a] |\n| 72 | [@b] |", ["A", "B"]),
        ("| | @a | Ours |\n|--|--|--|\n| n | 71 | 72 |\n\n: After [@b]", ["A", "B"]),
    ],
)
def test_which_citation_governs_a_number(text, papers):
    draft, citations = read(text)
    governing = []
    for sentence in sentences_of(draft, citations.by_paragraph):
        for number in ("71", "72"):
            offset = draft.paragraphs[sentence.paragraph_index].text.find(number, sentence.start, sentence.end)
            if offset >= 0:
                governing.append(named(citations, sentence.works_at(offset)))
    assert governing == papers


@given(
    st.lists(st.sampled_from(["It", " ", ". ", "12", "[1]", "²", "[@a]", "(", ")", "Gnome", " et al.", " 2021", ","]))
)
def test_the_sentences_hold_the_whole_text_and_every_citation(pieces):
    draft, citations = read("So " + "".join(pieces))
    text = draft.paragraphs[0].text
    sentences = list(sentences_of(draft, citations.by_paragraph))
    assert "".join(text[each.start : each.end] for each in sentences).replace(" ", "") == text.replace(" ", "")
    assert [citation for each in sentences for citation in each.citations] == citations.by_paragraph[0]
