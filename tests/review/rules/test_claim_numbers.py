import pytest

from citeproof.rules.claim_numbers import unsupported_numbers

SHARE = "Of 129 patients, 59 (45.7%) responded at 12 weeks."
ARMS = "Death occurred in 12 of 150 (8.0%) with tea and 31 of 148 (20.9%) with placebo (RR 0.38, p = 0.002)."
MEANS = "Mean sleep was 412.5 (SD 40) minutes with tea and 388.1 (SD 42) minutes with placebo."


def unsupported(claim, *quotes):
    return [number.written for number in unsupported_numbers(claim, quotes)]


def test_each_wrong_number_is_named_with_what_the_quotes_say():
    percent, size = unsupported_numbers("75.4% of 921 patients responded", [SHARE])
    assert percent.message == (
        "The entry says 75.4%, which is not in the quotes and does not follow from their numbers: they say 45.7%."
    )
    assert (size.written, size.span) == ("921", (9, 12))


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("46% of 129 patients responded", SHARE),
        ("About 50% of some 130 patients responded", SHARE),
        ("Over 40% responded within 3 months", SHARE),
        ("54.3% did not respond", SHARE),
        ("70 patients did not respond", SHARE),
        ("Fifty-nine patients responded in one of the two trials", SHARE),
        ("In 2019, Smith et al. (2020) [4] found that 45.7% with type 2 diabetes responded (Table 3)", SHARE),
        ("Tea cut mortality by 62%", ARMS),
        ("Mortality was 12.9 percentage points lower", ARMS),
        ("43 of 298 patients (14%) died", ARMS),
        ("There were 19 fewer deaths at 28 days (p < 0.01)", ARMS),
        ("Death was 2.6 times as common with placebo", ARMS),
        ("Tea added 24 minutes more sleep", MEANS),
        ("Sleep was 6% longer", MEANS),
        ("8% died", "12 of 150 died"),
        ("42 patients completed it", "Forty-two patients completed the trial"),
        ("1.2 million people were screened", "We screened 1,204,311 people"),
    ],
)
def test_what_follows_from_the_quotes_is_borne_out(claim, quote):
    assert unsupported(claim, quote) == []


@pytest.mark.parametrize(
    ("claim", "quote", "expected"),
    [
        ("59% responded", SHARE, "59%"),
        ("47% responded", SHARE, "47%"),
        ("54.3% responded", SHARE, "54.3%"),
        ("45.7% responded at 26 weeks", SHARE, "26"),
        ("Ninety patients responded", SHARE, "Ninety"),
        ("Mortality was 62% with tea", ARMS, "62%"),
        ("Tea cut mortality by 45%", ARMS, "45%"),
        ("The RR was 0.83", ARMS, "0.83"),
        ("The benefit was clear (p < 0.001)", ARMS, "0.001"),
        ("The change was +2.1", "The change was −2.1", "+2.1"),
        ("12% died", "Few patients died.", "12%"),
    ],
)
def test_what_does_not_follow_is_unsupported(claim, quote, expected):
    assert unsupported(claim, quote) == [expected]


def test_numbers_may_come_from_several_quotes():
    assert unsupported("298 were enrolled", "We gave tea to 150 patients.", "148 patients had placebo.") == []
