"""A passage of an earlier text is found in the present one only if nothing but the reading of its words has changed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.quotes.match import Quote, Source
from citeproof.rules.quotes.respelled import RespelledSource


def found(earlier, present):
    match = RespelledSource(Source(f"It began so. {present}. It ended so.")).find(earlier)
    return match and match.found


@pytest.mark.parametrize(
    ("earlier", "present"),
    [
        ("Te efect was signifcant in 12 gnomes", "The effect was significant in 12 gnomes"),
        ("it was signi ficant in one of", "it was significant in one of"),
        ("a flow of 1.5 mLmin<sup>−1</sup> was kept", "a flow of 1.5 mL min<sup>−1</sup> was kept"),
        ("the N a C l was 0.9% in all", "the NaCl was 0.9% in all"),
        ("Arm | Deaths early | late | Total", "Arm | Deaths early | Deaths late | Total"),
        ("Mean age | 61.2 | – | −0.5", "Mean age (years) | 61.2 | – | −0.5"),
        ("수면에 주는 영 향과 불면증 치료", "수면에 주는 영향과 불면증 치료"),
        ("خالل فترة العالج األطفال", "خلال فترة العلاج الأطفال"),
    ],
)
def test_better_read_words_are_the_same_passage(earlier, present):
    assert Source(present).find(Quote(earlier)) is None
    assert found(earlier, present) == present


@pytest.mark.parametrize(
    ("earlier", "present"),
    [
        ("the ratio was 0 088 in all", "the ratio was 0.088 in all"),
        ("the ratio was 0.50 in all", "the ratio was 0.98 in all"),
        ("the change was −5 in all", "the change was 5 in all"),
        ("the value was < 5 in all", "the value was > 5 in all"),
        ("the value was \ufffd 5 in all", "the value was ≥ 5 in all"),
        ("the dose was 2 + 3 mg a day", "the dose was 2 × 3 mg a day"),
        ("we enrolled 4852 patients", "we enrolled ~~48~~ 52 patients"),
        ("we enrolled 248 248 patients", "we enrolled 248 patients"),
        ("Mean age | 61.2 | 60.4", "Mean age | 61.2 | 59.9 | 60.4"),
        ("Mean age | 61.2 | 60.4", "Mean age | 60.4 | 61.2"),
        ("Mean age | 61.2 | 60.4", "Mean age | 61.2 | -60.4"),
        ("Mean age | 61.2 | 60.4", "Mean age | <61.2 | 60.4"),
        ("Mean age | 61.2 | 60.4", "Mean age | | |\n| Weight | 61.2 | 60.4"),
        ("Gnomes with tea | 61 | 60", "Gnomes with no tea | 61 | 60"),
        ("the drug did not help them", "the drug did help them"),
        ("significant in both clinics", "insignificant in both clinics"),
    ],
)
def test_another_number_sign_or_word_is_not(earlier, present):
    assert found(earlier, present) is None


WORDS = st.sampled_from(["the", "effect", "fell", "by", "in", "not", "0.5", "−0.5", "12", "<", "%", "|"])


@given(st.lists(WORDS, min_size=6, max_size=12), st.lists(WORDS, min_size=1, max_size=6), st.integers(0, 3))
def test_the_search_near_a_place_agrees_with_the_whole_search(quoted, others, shift):
    before = " ".join(others * 60)
    quote = Quote(" ".join(quoted))
    source = Source(f"{before} {' '.join(quoted)} {before}")
    start = max(len(before) - shift, 0)
    match = source.find(quote, start)
    is_at_its_place = match is not None and match.spans[0][0] <= len(before) + 1
    near = source.find_near(quote, start)
    assert near == match or (near is None and not is_at_its_place)
