import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.effects import Effect, measure_code
from citeproof.rules.paper_ref import PaperRef
from citeproof.rules.quotes.numerals import numerals
from citeproof_shared.errors import UserError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RR 0·72 (95% CI 0·55–0·94)", [0.72, 95, 0.55, 0.94]),
        ("from 0.55 - 0.94", [0.55, 0.94]),
        ("limits -3.4--0.8 and −3.4–−0.8", [-3.4, -0.8, -3.4, -0.8]),
        ("limits −3.4–0.8", [-3.4, 0.8]),
        ("was − 0.5 (– 0.9 to – 0.1)", [-0.5, -0.9, -0.1]),
        ("MD=-2.1, d=-.45", [-2.1, -0.45]),
        ("| 0.3 | −0.5 | – | 12 | 480 |", [0.3, -0.5, 12, 480]),
        ("few were lost—25 in all", [25]),
        ("n=1,204 and 1,234,567.5", [1204, 1234567.5]),
        ("(0.65,0.98) and (0.655,0.981)", [0.65, 0.98, 0.655, 0.981]),
        ("foram 1.204 adultos, com razão de 1,85", [1204, 1.85]),
        ("ratio 0,805", [0.805]),
        ("ratio 1.204", [1.204]),
        ("12 480 adults", [12480]),
        ("Total 12 480 31 902", [12, 480, 31, 902]),
        ("2 × 10<sup>6</sup> cells, 10⁻³ molar, p=1e-4", [2e6, 0.001, 0.0001]),
        ("COVID-19, B12, I<sup>2</sup> and CO<sub>2</sub>", []),
        ("as in trials [24] and others<sup>25</sup>", []),
        ("Two hundred and forty-two of one thousand", [242, 1000]),
        ("40 ± 3 and 5 +/- 2", [40, 3, 5, 2]),
        ("To do this, we used 25,000 samples", [25000]),
        ("Patients who do exercise had an OR of 1.234 (1.101-1.456)", [1.234, 1.101, 1.456]),
        ("de novo AML in 1,204 cases", [1204]),
        ("F(2,45) in 1,204 cases", [2, 45, 1204]),
        ("15 (95% CI 12,18)", [15, 95, 12, 18]),
        ("cost −$500 (−£900 to £100)", [-500, -900, 100]),
        ("Pain 3.2 (1.1) − 2.1 (− 3.4, − 0.8)", [3.2, 1.1, -2.1, -3.4, -0.8]),
        ("OR 0.7 (0.5 − 0.9)", [0.7, 0.5, 0.9]),
        ("was – 2.1, then minus 3, then <sup>−</sup>4", [-2.1, -3, -4]),
        ("| 12<br>31 |", [12, 31]),
        ("IC95% or CI<sub>90%</sub> 2.0 kg–8.0 kg, 2 mg-8 mg", [95, 90, 2, 8, 2, 8]),
        ("p = 3.2E−05 with n=412<sup>12</sup>", [3.2e-5, 412]),
        ("5 points [2, 8]", [5, 2, 8]),
        ("1.2 million people", [1.2e6, 1.2]),
    ],
)
def test_numbers_are_read_as_written(text, expected):
    assert [float(n.size) * (n.sign or 1) for n in numerals(text)] == expected


@given(st.integers(-99_999, 99_999), st.sampled_from(["-", "−", "–"]), st.sampled_from(".·"))
def test_only_the_written_number_passes(hundredths, minus, point):
    quote = f"the difference was {hundredths / 100:+.2f} points".replace("-", minus).replace(".", point)
    assert not Effect(None, "md", hundredths / 100).check_against(quote).not_in_quote
    for wrong in {-hundredths / 100, (hundredths + 1) / 100, hundredths / 10, float(hundredths)} - {hundredths / 100}:
        assert Effect(None, "md", wrong).check_against(quote).not_in_quote == ["effect_estimate"]


def test_a_sign_is_inferred_only_where_none_is_written():
    inferred = Effect(1204, "md", -24, -31, -17, 95).check_against("fell by 24 (95% CI 31 to 17 less; n=1,204)")
    assert (inferred.not_in_quote, inferred.signs_inferred) == ([], ["effect_estimate", "ci_lower", "ci_upper"])
    written = Effect(None, "md", -1.2, -2.7, -0.3).check_against("1.2 lower (−2.7 to 0.3)")
    assert (written.not_in_quote, written.signs_inferred) == (["effect_estimate", "ci_upper"], [])


def test_a_signed_limit_counts_even_if_it_was_not_entered():
    assert Effect(None, "md", -1.2).check_against("by 1.2 (95% CI −0.3 to 2.7)").not_in_quote == ["effect_estimate"]


@pytest.mark.parametrize("quote", ["42 percent agreed", "42 million adults"])
def test_what_is_no_count_is_no_sample_size(quote):
    assert Effect(42).check_against(quote).not_in_quote == ["sample_size"]


def test_a_percentage_is_no_sample_size_and_a_level_must_be_written():
    check = Effect(95, "rr", 0.8, 0.6, 0.9, 90).check_against("RR 0.8 (95% CI 0.6 to 0.9)")
    assert check.not_in_quote == ["sample_size", "ci_level"]


def test_an_effect_is_written_with_every_digit():
    assert Effect(None, "md", -24.0, -31.0, -17.0, 95.0).describe() == "MD -24 (95% CI -31 to -17)"
    assert Effect(None, "rd", 0.00001234567, 0.0, 1234567.891).describe() == "RD 0.00001234567 (CI 0 to 1234567.891)"
    assert [measure_code(name) for name in ("Risk Ratio", "OR", "Cohen's d")] == ["rr", "or", "smd"]


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (" https://doi.org/10.1016/S0140-6736%2817%2931869-X ", "10.1016/s0140-6736(17)31869-x"),
        ("DOI: 10.1000/ABC.", "10.1000/abc"),
        ("https://doi.org/10.1000/abc/?via=ihub", "10.1000/abc"),
        ("PMID: 0012345", "pmid:12345"),
        ("title: Über  COVID-19: a|b? |2020", "title:uber covid 19 a b|2020"),
        ("title:治疗组的死亡率|ND", "title:治疗组的死亡率|nd"),
    ],
)
def test_a_paper_ref_has_one_form(text, canonical):
    assert str(PaperRef.parse(text)) == canonical


@pytest.mark.parametrize(
    "text", ["", "Smith 2020", "pmid:abc", "title:No year", "title:?!|2020", "10.1000", "10.1000/a b"]
)
def test_anything_else_is_no_paper_ref(text):
    with pytest.raises(UserError, match="paper_ref must be"):
        PaperRef.parse(text)


@pytest.mark.parametrize(
    ("lower", "upper", "missing"), [(0.65, 95, ["ci_upper"]), (0.8, 0.8, ["ci_lower", "ci_upper"]), (0.65, 0.98, [])]
)
def test_a_number_in_the_quote_vouches_for_one_entry(lower, upper, missing):
    assert Effect(None, "rr", 0.8, lower, upper, 95).check_against("0.80 (95% CI 0.65 to 0.98)").not_in_quote == missing


def test_a_date_before_a_percent_sign_is_no_number_and_no_crash():
    effect = Effect(effect_measure="md", effect_estimate=12.03, ci_level=95)
    assert effect.check_against("on 12.03.2020% CI").not_in_quote == ["effect_estimate", "ci_level"]
