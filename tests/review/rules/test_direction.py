import pytest

from citeproof.rules.direction import states_decrease


@pytest.mark.parametrize(
    "passage",
    [
        "Median turnaround time fell by 24 minutes (95% CI 17 to 31)",
        "Tea reduced the time to sleep by a mean of 12.4 minutes",
        "There was a reduction of 3.1 points",
        "Gnomes fell asleep 12 minutes sooner than trolls",
        "Blood pressure was 4.2 mm Hg lower (1.1 to 7.3).",
    ],
)
def test_the_size_of_a_decrease(passage):
    assert states_decrease(passage)


@pytest.mark.parametrize(
    "passage",
    [
        "Snoring rose by 12 minutes",
        "Pain fell by 2 points, but fatigue increased by 3",
        "Falls | 2.1 | 0.4 to 3.8",
        "Lower limb strength improved by 2.4 kg (95% CI 1.1 to 3.7)",
        "Reduced sleep worsened pain by 3.1 points",
        "Pain was not reduced by 3.1 points",
        "The difference was 7.5 minutes (lower limit 2.5, upper limit 12.5)",
        "Hearing loss differed by 3.5 dB",
        "At week 12 lower back pain differed (2.1)",
        "The difference was 2.1 in those aged less than 65",
    ],
)
def test_no_decrease_or_only_the_name_of_an_outcome(passage):
    assert not states_decrease(passage)
