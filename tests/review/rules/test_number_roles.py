import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeproof.rules.numbers import read_numbers


def read(text, form=""):
    """Write each result as its numbers with their roles, and part the results with a bar."""
    results = {}
    for reading in read_numbers(text, 0, len(text), form):
        measure = f" {reading.measure}" if reading.role == "estimate" and reading.measure else ""
        results.setdefault(reading.result, []).append(f"{reading.value} {reading.role}{measure}")
    return " | ".join(", ".join(numbers) for numbers in results.values())


@pytest.mark.parametrize(
    ("cell", "form", "expected"),
    [
        ("12 (8.1)", "Drug (n=150)\nDeath, n (%)", "12 count, 8.1 percent"),
        ("12 (8.1)", "Drug\nMale (%)", "12 count, 8.1 percent"),
        ("55 (8)", "Drug\nLVEF (%)\nValues are mean (SD).", "55 mean, 8 sd"),
        ("12 (8.1)", "Drug\nAge\nValues are mean (SD) or n (%).", "12 unknown, 8.1 bracketed"),
        ("12.3 (8.1)", "Drug\nAge\nValues are mean (SD) or n (%).", "12.3 mean, 8.1 sd"),
        ("12 (8.1)", "Drug\nAge\nValues are mean ± SD or n (%).", "12 count, 8.1 percent"),
        ("12/150 (8%)", "", "12 count, 150 denominator, 8 percent"),
        ("12/150 (8.0)", "n/N (%)", "12 count, 150 denominator, 8.0 percent"),
        ("8.0 (12)", "% (n)", "8.0 percent, 12 count"),
        ("5.2 ± 1.1", "", "5.2 mean, 1.1 spread"),
        ("5.2 ± 1.1", "Drug\nPain\nValues are mean ± SEM or median (IQR).", "5.2 mean, 1.1 se"),
        ("5 (2-8)", "Drug\nPain\nValues are mean ± SEM or median (IQR).", "5 median, 2 q1, 8 q3"),
        ("72 ± 5", "Drug\nHR (bpm)\nSD, standard deviation", "72 mean, 5 sd"),
        ("0.99<sup>a</sup><br>(0.98–1.00)", "HR (95% CI)", "0.99 estimate hr, 0.98 lower, 1.00 upper"),
        ("−2 (−3 to −1)", "Difference (95% CI)\nPain, median (IQR)", "-2 estimate difference, -3 lower, -1 upper"),
        ("(0.98, 1.00)", "95% CI", "0.98 lower, 1.00 upper"),
        ("100 (60,152)", "Median (Q1, Q3)", "100 median, 60 q1, 152 q3"),
        ("(60,152)", "IQR", "60 q1, 152 q3"),
        ("5 (2,8)", "n (%)", "5 count, 2.8 percent"),
        ("0.09", "*P* value", "0.09 p"),
        ("0.99", "HR", "0.99 estimate hr"),
        ("1.2", "Placebo SD", "1.2 sd"),
    ],
)
def test_a_table_names_the_numbers_of_its_cell(cell, form, expected):
    assert read(cell, form) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "death (RR 0.92, 95% CI 0.44 to 1.95) and infection (0.32, 0.16 to 0.63; p<0.001)",
            "0.92 estimate rr, 95 level, 0.44 lower, 1.95 upper | 0.32 estimate rr, 0.16 lower, 0.63 upper, 0.001 p",
        ),
        (
            "ORs were 1.2 and 1.5 (95% CI 1.0–1.6 and 1.1–1.9, respectively)",
            "1.2 estimate or, 95 level, 1.0 lower, 1.6 upper | 1.5 estimate or, 1.1 lower, 1.9 upper",
        ),
        (
            "12 of 150 and 31 of 148 (21%) died by day 28",
            "12 count, 150 denominator | 31 count, 148 denominator, 21 percent | 28 time",
        ),
        ("Mean (SD) age was 54 (12) years vs 55.1 (11.0)", "54 mean, 12 sd | 55.1 mean, 11.0 sd"),
        ("at 12 weeks in 2019 (Table 2)", "12 time | 2019 year | 2 label"),
        ("fell by 24 minutes (95% CI 31 to 17 minutes less)", "24 estimate, 95 level, 31 upper, 17 lower"),
        ("RR 0.80 (CI95 0.65 -0.98)", "0.80 estimate rr, 95 level, 0.65 lower, 0.98 upper"),
        ("500 mg twice daily (Smith et al., 2004)", "500 dose | 2004 citation"),
        ("OR=1.85，95%CI：1.20～2.85", "1.85 estimate or, 95 level, 1.20 lower, 2.85 upper"),
        ("we enrolled ~~48~~ 52 patients", "52 n"),
        ("the difference was negative 2.1 points", "-2.1 estimate difference"),
        ("the swab was negative 3 days later", "3 quantity"),
        ("Two thirds left, and forty percent of 12'480 adults", "40 percent, 12480 denominator"),
        ("the CI50 of the extract", ""),
        ("the ratio was one point five", "1.5 unknown"),
    ],
)
def test_a_sentence_names_its_numbers(sentence, expected):
    assert read(sentence) == expected


def test_a_span_is_of_the_whole_text_and_holds_the_sign():
    text = "Before. **Pain**<sup>3</sup> &amp; cost: MD – 2.1 (\\-3.4 to −0.8). After 7."
    readings = read_numbers(text, len("Before. "), text.index(" After"))
    assert [text[slice(*reading.span)] for reading in readings] == ["– 2.1", "-3.4", "−0.8"]


PIECES = ["12", "0.5", "95", "1,204", " ", " ", "(", ")", "%", "±", "-", "/", ",", " to ", "CI", "OR", "IQR", "SD"]
PIECES += ["p=", "mean ", "<br>", "<sup>2</sup>", "~~", "*", "two ", " million", "#", "@", "&lt;", "[", "]", " of "]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["", "n (%)", "HR (95% CI)"]))
def test_each_number_is_read_once_from_its_own_place(text, form):
    readings = read_numbers(text, 0, len(text), form)
    assert len({(reading.span, reading.value) for reading in readings}) == len(readings)
    for reading in readings:
        printed = text[slice(*reading.span)]
        assert "two" in printed or any(character.isdigit() for character in printed)
