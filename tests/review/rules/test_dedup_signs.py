"""Titles that differ only by a sign."""

from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.dedup import Record, find_duplicates
from citeproof.rules.dedup.entries import read_entry
from citeproof.rules.title_signs import signed_title
from citeproof_shared.folding import normal_title

SPARSE = Record(year="2020", authors="Smith A; Jones B", journal="Annals of Surgery", volume="31")
PAGED = replace(SPARSE, pages="412-419")
OPPOSITE = [
    ("<65 years", ">65 years"),
    ("&lt; 65 years", "≥65 years"),
    ("≤ 65 years", "> or = 65 years"),
    ("under 65 years", ">65 years"),
    ("HER2+ cancer", "HER2− cancer"),
    ("HER2+ cancer", "HER2- cancer"),
    ("HER2<sup>+</sup> cancer", "HER2<sup>–</sup> cancer"),
    ("CD4⁺ cells", "CD4⁻ cells"),
    ("EGFR+ cancer", "EGFR- cancer"),
    ("ER+/PR- cancer", "ER-/PR+ cancer"),
    ("ER-positive cancer", "ER- cancer"),
    ("ER-positive cancer", "ER-negative cancer"),
    ("HPV(+) cancer", "HPV (-) cancer"),
    ("ApoE+/- genes", "ApoE-/- genes"),
    ("HER2+ turning HER2- cancer", "HER2- turning HER2+ cancer"),
]
LOST_OR_CHANGED = [
    ("≥65 years", ">65 years"),
    ("≥65 years", "65 years"),
    ("≥65 years", "?65 years"),
    ("CD4+CD25+Foxp3+ cells", "CD4+CD25-Foxp3+ cells"),
    ("grafts kept at -80 degrees", "grafts kept at 80 degrees"),
]
SAME = [
    ("≥65 years", ">= 65 years"),
    ("≥65 years", "> or =65 years"),
    ("≥65 years", ">/=65 years"),
    ("≥65 years", "greater than or equal to 65 years"),
    ("<65 years", "&lt;65 years"),
    ("HER2+ cancer", "HER2-positive cancer"),
    ("HER2− cancer", "HER2- cancer"),
    ("pre- and post-operative pain", "pre and postoperative pain"),
    ("HIV- infected grafts", "HIV-infected grafts"),
    ("low CO<inf>2</inf>", "low CO2"),
]


def titled(base, *endings):
    return [replace(base, title=f"Outcomes of hip surgery in adults with {ending}") for ending in endings]


def with_dois(records):
    return [replace(record, doi=f"10.1000/{index}") for index, record in enumerate(records)]


def groups(records):
    return [cluster.members for cluster in find_duplicates(records).clusters]


@pytest.mark.parametrize("endings", OPPOSITE)
def test_opposite_signs_are_never_merged(endings):
    for base in (SPARSE, PAGED, replace(PAGED, doi="10.1000/supplement")):
        found = find_duplicates(titled(base, *endings))
        assert found.clusters == []
        assert "sign" in found.doubts[0].reason


@pytest.mark.parametrize("endings", LOST_OR_CHANGED)
def test_a_lost_or_changed_sign_needs_the_pages_or_an_identifier(endings):
    assert groups(titled(SPARSE, *endings)) == []
    assert groups(with_dois(titled(PAGED, *endings))) == []
    for base in (PAGED, replace(SPARSE, doi="10.1000/one"), replace(SPARSE, pmid="1")):
        assert groups(titled(base, *endings)) == [[0, 1]]


@pytest.mark.parametrize("endings", SAME)
def test_spellings_of_one_sign_are_merged(endings):
    assert groups(titled(SPARSE, *endings)) == [[0, 1]]


def test_a_record_without_the_sign_joins_neither_paper_in_any_order():
    records = titled(PAGED, "HER2+ cancer", "HER2- cancer", "HER2 cancer")
    assert len({repr(read_entry(record).order()) for record in records}) == 3
    assert all(groups(list(order)) == [] for order in permutations(records))


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("HR+/HER2- Cancer", "hr+ her2− cancer"),
        ("Aged >= 65, BMI<30", "aged ≥ 65 bmi < 30"),
        ("(-)-Epicatechin at -80 °C", "− epicatechin at −80 c"),
        ("ApoE<sup>-/-</sup> mice", "apoe−− mice"),
    ],
)
def test_signs_get_one_spelling(title, expected):
    assert signed_title(title) == expected


@pytest.mark.parametrize(
    "title",
    [
        "Short- and long-term pain - a review",
        "Pre-/post-test scores, 2010 - 2015",
        "IL6- and TNF-induced fever",
        "MMP-2 and -9 in NON- SMALL cell cancer",
        "COVID-19- lessons; HIV- infected adults",
        "ER-positive cancer--a structure−activity study",
        "CO<inf>2</inf> in <italic>E. coli</italic>",
        "Arbeits- und Umweltmedizin",
    ],
)
def test_hyphens_dashes_and_markup_are_no_signs(title):
    assert signed_title(title) == normal_title(title)


@given(st.lists(st.sampled_from([*"+-−<>≥=/() ,", "HER2", "ER", "at ", "65", "b", " and ", "é", "&lt;"])).map("".join))
def test_a_signed_title_keeps_its_words_and_reads_back_as_itself(title):
    signed = signed_title(title)
    assert normal_title(signed) == normal_title(title)
    assert signed_title(signed) == signed
