import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.effects import Effect
from citeproof.rules.quotes.closest import closest
from citeproof.rules.quotes.match import Quote, Source
from harness import DATA, needs_data


def find(source, quote):
    return Source(source).find(Quote(quote))


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("Long-term follow-up was planned.", "Long term follow up was planned"),
        ("Patients were ran- domised to two arms.", "Patients were randomised to two arms"),
        ("Patients were ran\xad\ndomised to two arms.", "Patients were randomised to two arms"),
        ("Deaths from COVID-19 rose in a 12-week wave.", "Deaths from COVID19 rose in a 12 week wave"),
        ("Doses of 5 µg were given at 37 °C.", "Doses of 5μg were given at 37°C"),
        ("It was ‘‘hot’’ at 70 <sup>o</sup>C there.", 'It was "hot" at 70°C there'),
        ("It causes disease.<sup>10 11</sup> Others agree.", "It causes disease. Others agree"),
        ("It kills<sup>12</sup>,<sup>13</sup> older adults.", "It kills older adults"),
        ("It raised mortality.<sup>12,13</sup> Older adults died.", "raised mortality.12,13 Older adults"),
        ("We used the PEDro scale [28] and interleukin-6 [ 15 ] too.", "We used the PEDro scale and interleukin-6 too"),
        ("Vitamin D<sup>12</sup> and HbA1c<sup>5</sup> rose by 25% [12,13].", "Vitamin D and HbA1c rose by 25%"),
        ("Then CD34<sup>+</sup> cells were kept at 37 ℃.", "Then CD34+ cells were kept at 37°C"),
        ("The effect was F(1,23) = 4.2 overall.", "The effect was F(1, 23) = 4.2"),
        ("They felt “much better” by then.", "\"They felt 'much better' by then\"."),
        ("Table 2\n\n120 patients had recovered fully.", "120 patients had recovered fully"),
        ("Ages were ≥18 years (mean 40 ± 3).", "Ages were >= 18 years (mean 40 +/- 3)"),
        ("The test gave p &lt; 0.05 &amp; no more.", "The test gave p<0.05 & no more"),
        ("Each dose held 2 × 10⁶ cells per kg.", "Each dose held 2x10<sup>6</sup> cells per kg"),
        ("The rate was 3 × 10<sup>−4</sup> per day.", "The rate was 3 × 10^{-4} per day"),
        ("Mean BMI was 27 kg/m<sup>2</sup> at entry.", "Mean BMI was 27 kg/m2 at entry"),
        ("Mean BMI was 27 kg/m2 at entry.", "Mean BMI was 27 kg/m² at entry"),
        ("Levels of CO<sub>2</sub> and C<sub>max</sub> rose.", "Levels of CO₂ and Cmax rose"),
        ("It was the 21<sup>st</sup> trial of its kind.", "It was the 21st trial of its kind"),
        ("Statins lower mortality [12, 14–16], we think.", "Statins lower mortality, we think"),
        ("Statins lower mortality [12, 14] in adults.", "Statins lower mortality [12,14] in adults"),
        ("Statins<sup>3</sup> lower mortality<sup>4</sup> a lot.", "Statins lower mortality<sup>4</sup> a lot"),
        ("Statins lower mortality.<sup>12</sup> Others do not.", "Statins lower mortality. Others do not"),
        ("Statins lower mortality<sup>12</sup> in adults.", "Statins lower mortality12 in adults"),
        ("Statins lower mortality<sup>12</sup> in adults.", "Statins lower mortality"),
        ("It was first seen in 2019<sup>4</sup> in adults.", "It was first seen in 2019 in adults"),
        ("| Infection | 0.03<sup>a</sup> | 12 |", "Infection | 0.03 | 12"),
        ("| Infection | – | 12 | −0.5 |", "Infection - 12 -0.5"),
        ("The change was − 0.5 points.", "The change was -0.5 points"),
        ("The change was −0.5 points on the scale.", "-0.5 points on the scale"),
        ("The interval was 0.71-\n0.95 overall.", "The interval was 0.71–0.95 overall"),
        ("The interval was (0.65,0.98) overall.", "The interval was (0.65, 0.98) overall"),
        ("We enrolled 12\u2009480 adults.", "We enrolled 12480 adults"),
        ("We enrolled 12\u2009480 adults.", "We enrolled 12 480 adults"),
        ("Mortality fell sharply, as we expected.", "“Mortality fell sharply.”"),
        ("Few were lost—25 patients in all.", "25 patients in all"),
        ("Mu\u0308ller and the naïve group agreed.", "Müller and the nai\u0308ve group agreed"),
        ("A is high. A is high and B is low indeed.", "... A is high and … low indeed ..."),
        ("治疗组的死亡率显著\n低于对照组且无不良反应。", "治疗组的死亡率显著低于对照组"),
        ("Смертность в группе лечения снизилась.", "смертность в группе лечения"),
    ],
)
def test_typography_and_citation_marks_may_differ(source, quote):
    assert find(source, quote)


@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("The drug was not able to help them.", "The drug was notable to help them"),
        ("It occurred in significant numbers.", "It occurred insignificant numbers"),
        ("Most had ER- tumours at entry.", "Most had ER tumours at entry"),
        ("The patients were mostly HER2+ at entry.", "The patients were mostly HER2"),
        ("Uptake of Cl<sup>−</sup> ions was slow.", "Uptake of Cl ions was slow"),
        ("The animals were all drug-free then.", "The animals were all drug"),
        ("The older patients can't walk.", "The older patients can"),
        ("Fewer than <5% of patients relapsed.", "5% of patients relapsed"),
        ("It took 12–15 days in the trial.", "15 days in the trial"),
        ("It took 12 – 15 days in the trial.", "15 days in the trial"),
        ("It took 12–15 days in the trial.", "-15 days in the trial"),
        ("In the trial it took 12–15 days.", "In the trial it took 12"),
        ("In all, 3/10 patients relapsed early.", "10 patients relapsed early"),
        ("We enrolled 12 480 adults in total.", "480 adults in total"),
        ("In total we enrolled 12 480 adults.", "In total we enrolled 12"),
        ("The difference was .45 points overall.", "45 points overall"),
        ("The difference was .45 points.", "The difference was. 45 points"),
        ("The difference was 0.5 points.", "The difference was -0.5 points"),
        ("The difference was 0.5 points.", "The difference was-0.5 points"),
        ("The difference was 0.5 points overall.", "-0.5 points overall"),
        ("The difference was − 0.5 points overall.", "0.5 points overall"),
        ("The difference was -0.5 points overall.", "The difference was ... 0.5 points"),
        ("The limits were 0.3 −0.5 overall.", "The limits were 0.3-0.5 overall"),
        ("The limits were −3.4–−0.8 overall.", "The limits were −3.4–0.8 overall"),
        ("| Any infection | – | 12 |", "Any infection -12"),
        ("| Any infection | −12 |", "Any infection 12"),
        ("The odds ratio was 1,85 overall.", "The odds ratio was 1.85 overall"),
        ("The odds ratio was 1,85 overall.", "The odds ratio was 1, 85 overall"),
        ("We enrolled 1,204 patients.", "We enrolled 1204 patients"),
        ("Each dose held 10⁶ cells in saline.", "Each dose held 106 cells in saline"),
        ("Each dose held 10⁶ cells in saline.", "Each dose held 10 6 cells in saline"),
        ("Each dose held 106 cells in saline.", "Each dose held 10^6 cells in saline"),
        ("Each dose held 10<sup>6</sup> cells.", "Each dose held 10"),
        ("Each dose held 2 × 10<sup>6</sup> cells.", "Each dose held 2"),
        ("The level was 10<sup>−3</sup> molar.", "The level was 10-3 molar"),
        ("The level was 10<sup>−3</sup> molar.", "The level was 10^3 molar"),
        ("Mean BMI was 27 kg/m<sup>2</sup> at entry.", "Mean BMI was 27 kg/m at entry"),
        ("We injected <sup>18</sup>F-FDG at dawn.", "We injected F-FDG at dawn"),
        ("The total came to 45.<sup>12</sup> Then we left.", "The total came to 45.12"),
        ("As in earlier trials<sup>24</sup> patients did well.", "earlier trials 24 patients did well"),
        ("As in earlier trials<sup>24</sup> patients did well.", "24 patients did well"),
        ("Statins<sup>3</sup> lower mortality<sup>4</sup> a lot.", "Statins lower mortality<sup>5</sup> a lot"),
        ("Median stay was 5 [3-7] days here.", "Median stay was 5 days here"),
        ("They took 1½ tablets each day.", "They took 11/2 tablets each day"),
        ("The result had p ≤ 0.05 overall.", "The result had p < 0.05 overall"),
        ("The change was \ufffd0.5 points overall.", "The change was 0.5 points overall"),
        ("The change was 0.5 points overall.", "The change was ... - ... 0.5 points"),
        ("Costs changed by −$500 per patient per year.", "$500 per patient per year"),
        ("Costs changed by −$500 per patient per year.", "500 per patient per year"),
        ("The change was – 0.5 points on the scale.", "0.5 points on the scale"),
        ("The change was minus 0.5 points on the scale.", "0.5 points on the scale"),
        ("The change was \x010.97 in the trial.", "The change was 0.97 in the trial"),
        ("The change was \xad0.97 in the trial.", "The change was 0.97 in the trial"),
        ("Media de 1.234,56 euros por paciente.", "56 euros por paciente"),
        ("O custo medio foi 1.234,56 euros.", "O custo medio foi 1.234"),
        ("We enrolled 1'204 patients in nine sites.", "204 patients in nine sites"),
        ("Each dose held 10 <sup>6</sup> cells.", "Each dose held 10"),
        ("The coefficient was 3.2 · 10<sup>−5</sup>.", "The coefficient was 3.2"),
        ("The coefficient was 3.2*10^5 here.", "The coefficient was 3.2"),
        ("The mortality rate was 12% in hospital.", "The mortality rate was 12"),
        ("The usual range was 12%-15% here.", "The usual range was 12%"),
        ("Median stay was 5 days [3-7] in the group.", "Median stay was 5 days in the group"),
        ("| Age in years | 54 | [45-63] | 55 |", "Age in years 54 55"),
        ("We adjusted for age<sup>2</sup> and sex.", "We adjusted for age and sex"),
        ("| Any infection | 12 | 310 |", "Any infection 12\u2009310"),
        ("Anything at all may stand here.", "... … ... [...] ..."),
    ],
)
def test_digits_signs_and_words_may_not(source, quote):
    assert not find(source, quote)


@needs_data("quote-cases.json")
def test_the_labelled_cases():
    def passes(case):
        if "entered" in case:
            return not Effect(**case["entered"]).check_against(case["quote"]).not_in_quote
        return bool(find(case["source"], case["quote"]))

    cases = json.loads((DATA / "quote-cases.json").read_text(encoding="utf-8"))
    assert [case["why"] for case in cases if passes(case) != case["passes"]] == []


def test_an_ellipsis_reports_what_it_skips_and_notices_a_negation():
    match = find("The new drug did not reduce mortality in adults.", "The new drug did [...] reduce mortality")
    assert (match.skipped, match.skips_negation) == (["not"], True)
    assert find("It did not reduce mortality in adults.", "reduce mortality in adults").follows_negation
    assert find("It did *not* reduce mortality in adults.", "reduce mortality in adults").follows_negation
    assert find("It failed to reduce mortality in adults.", "reduce mortality in adults").follows_negation
    assert not find("It did reduce mortality in adults.", "reduce mortality in adults").follows_negation


def test_an_ellipsis_may_need_a_later_occurrence_of_its_first_part():
    source = "Mortality fell. " + "Filler words. " * 200 + "Mortality fell, and pain eased."
    assert find(source, "Mortality fell ... pain eased").skipped == [", and"]


@pytest.mark.parametrize(("skipped", "passes"), [(1500, True), (1501, False)])
def test_the_longest_skip(skipped, passes):
    assert bool(find(f"Mortality fell {'x' * (skipped - 2)} pain eased", "Mortality fell ... pain eased")) == passes


def test_a_repetitive_source_is_not_searched_for_ever():
    source = Source("ab ab " * 66_000)
    assert not source.find(Quote(" ... ".join(["ab ab"] * 300 + ["zz"])))
    assert not source.find(Quote("ab " * 5000 + "abab"))
    assert source.find(Quote(" ... ".join(["ab ab"] * 300)))


def test_a_miss_names_the_passage_and_the_first_difference():
    source = Source("Other matter comes first. " * 20 + "The drug did not reduce mortality in the older adults. End.")
    miss = closest(source, Quote("The drug did reduce mortality in the older adults"))
    assert "The drug did not reduce mortality in the older adults." in miss.passage
    assert re.fullmatch(r'The quote has ".*did reduce.*" where the source has ".*did not reduce.*"\.', miss.difference)
    assert closest(source, Quote("Zebras juggle wax quickly")) is None


words = st.sampled_from(["risk", "fell", "effect", "first", "follow-up", "patients", "naïve", "not", "didn't", "group"])
numbers = st.sampled_from(["12", "0.75", "-3.2", "1,204", "4-9", "(p < 0.05)", "31%", "10^6", "-0.5 to -0.1"])
sentences = st.lists(st.tuples(words, st.one_of(words, numbers)).map(" ".join), min_size=3, max_size=8).map(" ".join)
RESTYLINGS = [
    str.upper,
    lambda text: text.replace(" ", " \n "),
    lambda text: text.replace(" ", "\xa0"),
    lambda text: text.replace("'", "’"),
    lambda text: text.replace("fi", "ﬁ").replace("ff", "ﬀ"),
    lambda text: text.replace("patients", "pa-\ntients").replace("group", "gr\xadou\u200bp"),
    lambda text: text.replace("risk", "**risk**").replace("fell", "_fell_"),
    lambda text: text.replace("^6", "<sup>6</sup>"),
    lambda text: re.sub(r"(?<=\d)\.(?=\d)", "·", text),
    lambda text: re.sub(r"(?<=\d)-", "–", text.replace(" -", " −")),
    lambda text: text.replace(" < ", "<"),
]
restylings = st.lists(st.sampled_from(RESTYLINGS[1:]), max_size=4)


def restyled(text, changes):
    for change in changes:
        text = change(text)
    return text


@given(sentences, restylings, restylings, st.booleans())
def test_a_typographic_change_never_fails_a_true_quote(sentence, of_source, of_quote, cited):
    source = sentence.replace("effect", "effect<sup>12,14</sup>") if cited else sentence
    assert find(restyled(f"Before. {source}. After.", of_source), restyled(sentence.upper(), of_quote))


@given(sentences, restylings, st.data())
def test_a_changed_digit_sign_or_word_never_passes(sentence, changes, data):
    edits = [
        sentence[: match.start()] + replacement + sentence[match.end() :]
        for pattern, replacements in {
            r"\d": ["8", "", "88"],
            r"(?<= )-(?=\d)|(?<=\d)[-.,^](?=\d)": ["", " "],
            r"(?<= )(?=\d)": ["-", "<"],
            "<": [">", "≤", "="],
            r"(?<= )[a-z]+(?= )": ["rose", ""],
        }.items()
        for match in re.finditer(pattern, sentence)
        for replacement in replacements
    ]
    edited = data.draw(st.sampled_from(edits or ["other words"]))
    assert not find(restyled(f"Start {sentence} end", changes), f"Start {edited} end")


awkward_texts = st.text(st.sampled_from([*"ab19 .,-−|^*_\\&;[]\n'…²½中\u0301\xad", "<", ">", "/"]), max_size=60)


@given(awkward_texts, awkward_texts)
def test_any_text_gets_an_answer(source, quote):
    source = source.replace("/", "<sup>").replace(">", "</sup>")
    match = find(source, quote)
    miss = closest(Source(source), Quote(quote))
    assert all(0 <= start < end <= len(source) for start, end in (match.spans if match else []))
    assert miss is None or miss.difference
    assert Effect(1, "md", 1.0).check_against(source).not_in_quote in (
        [],
        ["sample_size"],
        ["effect_estimate"],
        ["sample_size", "effect_estimate"],
    )


@pytest.mark.parametrize(
    ("source", "quote", "passes"),
    [
        ("One hundred twenty patients were enrolled.", "twenty patients were enrolled", False),
        ("One hundred and\ntwenty patients were enrolled.", "twenty patients were enrolled", False),
        ("We enrolled two hundred patients.", "We enrolled two", False),
        ("The cost was 5 million dollars.", "The cost was 5", False),
        ("The rate was 5‰ overall.", "The rate was 5", False),
        ("We enrolled two hundred patients.", "We enrolled two hundred", True),
        ("In arm one twenty patients were enrolled.", "twenty patients were enrolled", True),
    ],
)
def test_a_quote_may_not_cut_a_number_in_words(source, quote, passes):
    assert bool(find(source, quote)) == passes


def test_an_ellipsis_from_one_number_to_another_is_noticed():
    text = "Deaths among the gnomes were 30% with tea and 12% without it, which the owl found most surprising."
    assert find(text, "Deaths among the gnomes were ... 12% without it").skips_to_number
    assert not find(text, "Deaths among the gnomes ... the owl found most surprising").skips_to_number
