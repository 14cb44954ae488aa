"""An entered name is compared with the labels that a paper prints."""

import random

import pytest

from citeproof.rules.binding.names import fit, fits_better, role_named


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("placebo", "**Placebo group** (n = 54)<sup>a</sup>"),
        ("Placbeo", "Placebo"),
        ("wheatgrass juice", "WGJ"),
        ("QoL", "Quality of life"),
        ("serious adverse events", "SAEs"),
        ("12 weeks", "Week 12"),
        ("3 months", "12-wk"),
        ("one year", "12 months"),
        ("anaemia", "Anemia"),
        ("hospitalisations", "Hospitalization"),
        ("Group 2", "Group II"),
        ("deaths", "Mortality"),
    ],
)
def test_a_name_fits_its_label_however_it_is_written(name, label):
    assert fit(name, label) == 1


@pytest.mark.parametrize(
    ("name", "label"), [("28 days", "Day 30"), ("Group A", "Group B"), ("hypertension", "Hypotension"), ("", "Pain")]
)
def test_a_name_does_not_fit_another_thing(name, label):
    assert fit(name, label) == 0


@pytest.mark.parametrize(
    ("name", "better", "worse"),
    [
        ("Certolizumab 200 mg", "CZP 200 mg + MTX", "CZP 400 mg + MTX"),
        ("Diet", "Diet", "Diet + exercise"),
        ("diet plus exercise", "Diet + exercise", "Diet"),
        ("no reminder", "Without reminders", "Reminders"),
        ("smokers", "Smokers", "Non-smokers"),
        ("age < 65", "<65 years of age", "≥65 years of age"),
    ],
)
def test_the_better_of_two_labels_is_told(name, better, worse):
    assert fits_better(name, better, than=worse)
    assert not fits_better(name, worse, than=better)


def test_a_shorter_label_is_not_better_for_being_short():
    assert not fits_better("pain", "Pain at rest", than="Pain on walking up stairs")


@pytest.mark.parametrize(
    ("label", "role"),
    [
        ("Placebo + MTX", "comparator"),
        ("PBO + MTX", "comparator"),
        ("Usual care (n = 20)", "comparator"),
        ("Active control", "comparator"),
        ("Exercise plus usual care", None),
        ("Tight glycaemic control", None),
        ("Intervention group", "intervention"),
        ("Aspirin", None),
    ],
)
def test_a_label_may_name_its_role(label, role):
    assert role_named(label) == role


def test_fit_is_a_share_and_no_label_beats_the_name_itself():
    chance = random.Random(1)
    words = ["pain", "Score", "PS", "of", "12", "weeks", "no", "mg", "(n = 4)", "+", "Group", "A", "é", "<sup>b</sup>"]
    for _ in range(500):
        name = " ".join(chance.choices(words, k=chance.randint(0, 5)))
        label = " ".join(chance.choices(words, k=chance.randint(0, 5)))
        assert 0 <= fit(name, label) <= 1
        assert not fits_better(name, label, than=name)
