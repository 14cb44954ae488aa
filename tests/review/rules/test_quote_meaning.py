import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citeproof.rules.quotes.match import Quote, Source
from harness import DATA, needs_data

TABLE = """The drug was given daily.

Table 2. Outcomes at one year

| Outcome | Drug (n = 150) | Placebo (n = 150) | RR (95% CI) |
|---|---|---|---|
| Men | | | |
| Death | 12 (8%) | 13 (9%) | 0.92 (0.44 to 1.95) |
| No response | 20 (13%) | 22 (15%) | 0.91 (0.52 to 1.59) |
| Any infection | 10 (7%) | 31 (20%) | 0.32 (0.16 to 0.63) |
| Women | | | |
| Stroke<sup>a</sup> | 4 (3%) | 9 (6%) | 0.44 (0.14 to 1.41) |
| Liver failure | | 7 (5%) | |
| Pain score | 5.2 | 6.1 | 0.85 |
| | (1.1) | (1.3) | |

<sup>a</sup>Adjusted for age and sex. Values are numbers of patients.

Surgery reduced mortality by 40%.

Table 3. Harms

| Harm | Low dose | High dose |
|---|---|---|
| Nausea | 3 | 8 |
"""


def find(source, quote):
    return Source(source).find(Quote(quote))


def cut(marked):
    """Find the quote that leaves out what stands in braces."""
    pieces = marked.replace("}", "{").split("{")
    match = find("".join(pieces), " ... ".join(piece for piece in pieces[::2] if piece.strip()))
    assert match
    return match


@pytest.mark.parametrize(
    "marked",
    [
        "The drug{ had little effect on pain. Surgery} reduced mortality by 40%.",
        "The drug had little effect.{ Surgery, done early,} reduced mortality by 40%.",
        "The drug had little effect{ on pain.<sup>12</sup> Surgery reduced it} in older adults.",
        "The drug was{ given daily.\n\n## Discussion\n\nSurgery is} safe and effective.",
        "Mortality with the drug was{ high. }Twelve patients had surgery.",
        "In the drug group,{ pain fell. }Mortality was 12% with placebo.",
        "Patients given the drug{ slept well. Those given placebo} had more infections.",
        "The drug was given to adults{.\n\nSurgery was tried and} mortality fell by 40%.",
        "One group received exercise{ daily. Controls had surgery,} and mortality fell by 40%.",
        "Aspirin lowered{ fever in children. Statins lowered} the risk of stroke.",
        "The drug{ had little effect, whereas surgery} reduced mortality.",
        "The drug{ was given daily; exercise} improved survival.",
        "The drug{ was given daily and exercise} reduced{ weight, with unchanged} mortality.",
        "{## Effects of }the new drug\n\nMortality fell{ with surgery.}",
        "{- Placebo: }30 deaths\n- Drug group{: 12 deaths}",
        "该药物对所有老年患者{的疼痛影响很小。手术}显著降低了死亡率。",
    ],
)
def test_pieces_of_different_sentences_are_a_splice(marked):
    assert cut(marked).is_spliced


@pytest.mark.parametrize(
    "quote",
    [
        "| 0.32 (0.16 to 0.63) | Women |",
        "0.91 (0.52 to 1.59) Any infection 10 (7%)",
        "0.92 (0.44 to 1.95) ... Any infection",
        "Death | 12 (8%) ... 31 (20%)",
        "Death ... 0.32 (0.16 to 0.63)",
        "Death ... infection | 10 (7%)",
        "Men ... Stroke | 4 (3%) | 9 (6%)",
        "Drug (n = 150) | Placebo (n = 150) ... Nausea | 3 | 8",
        "Table 2. Outcomes at one year ... Nausea | 3 | 8",
        "The drug was ... 0.32 (0.16 to 0.63)",
        "Any infection ... reduced mortality by 40%",
    ],
)
def test_pieces_of_different_rows_are_a_splice(quote):
    assert find(TABLE, quote).is_spliced


@pytest.mark.parametrize(
    "quote",
    [
        "Drug (n = 150) | Placebo (n = 150) | RR (95% CI) |\n|---|---|---|---|\n| Men | | | |\n| Death | 12 (8%)",
        "Placebo (n = 150) | RR (95% CI) | Men | Death | 12 (8%)",
        "Drug (n = 150) | Placebo (n = 150) ... Any infection | 10 (7%) | 31 (20%)",
        "Table 2. Outcomes at one year ... Any infection | 10 (7%) | 31 (20%)",
        "Table 2 ... RR (95% CI) ... Women ... Liver failure | | 7 (5%)",
        "Men ... Any infection | 10 (7%) | 31 (20%)",
        "Stroke | 4 (3%) | 9 (6%) ... Adjusted for age and sex",
        "Death | 12 (8%) | 13 (9%) ... numbers of patients",
        "Death | 12 (8%) | 13 (9%) | 0.92 (0.44 to 1.95) |\n| No response | 20 (13%)",
        "Death | 12 (8%) | 13 (9%) ... Any infection | 10 (7%) | 31 (20%)",
        "Any infection ... 0.32 (0.16 to 0.63)",
        "Any infection | 10 (7%) ... 0.32 (0.16 to 0.63)",
        "Death ... 0.92 (0.44 to 1.95) ... Any infection ... 0.32 (0.16 to 0.63)",
        "20 (13%) | 22 (15%) | 0.91",
        "| Liver failure | | 7 (5%) | |",
        "Liver failure | 7 (5%)",
        "Pain score | 5.2 | 6.1 | 0.85 | | (1.1) | (1.3)",
        "Pain score | 5.2 (1.1) | 6.1 (1.3) | 0.85",
    ],
)
def test_a_row_may_be_quoted_with_what_belongs_to_it(quote):
    assert not find(TABLE, quote).may_mislead


@pytest.mark.parametrize(
    "quote", ["| Liver failure | 7 (5%) | | |", "Pain score | 5.2 (1.3) | 6.1 (1.1)", "Pain score | 5.2 | 6.1 (1.1)"]
)
def test_a_value_may_not_change_its_column(quote):
    assert not find(TABLE, quote)


def test_a_row_may_be_quoted_with_its_brackets_on_a_second_line():
    source = "| Pain score | 5.2 (1.1) | 6.1 (1.3) |"
    assert find(source, "| Pain score | 5.2 | 6.1 |\n| | (1.1) | (1.3) |")
    assert not find(source, "| Pain score | 5.2 | 6.1 |\n| | (1.3) | (1.1) |")
    assert not find(source, "| Pain score | 5.2 | 6.1 |\n| | (1.1) | (1.3) |\n| Sleep | 1 | 2 |")


@pytest.mark.parametrize("quote", ["Any infection ... 31 (20%)", "Any infection | 10 ... (20%)"])
def test_a_later_cell_may_not_pass_for_the_first(quote):
    assert find(TABLE, quote).skips_to_number


@pytest.mark.parametrize(
    "marked",
    [
        "There was a{ nonsignificant} reduction in mortality.",
        "There was a{ statistically non-significant} reduction in mortality.",
        "The drug was{ ineffective and was} given to older adults.",
        "Mortality was{ unrelated to the} dose of the drug.",
        "There is{ little evidence that} the drug reduces pain.",
        "Mortality fell{, although not significantly,} in older adults.",
        "Mortality fell{ (not significant)} in older adults.",
        "Mortality fell with the drug{, but this was not significant}. Sleep improved.",
        "Patients{ without diabetes} had lower mortality.",
        "Sleep improved.{ We found no evidence that} the drug reduced pain.",
        "Das Mittel senkte die Sterblichkeit{ nicht} bei Kindern.",
        "该药物对所有老年患者{并非}都是安全有效的。",
    ],
)
def test_an_ellipsis_may_not_skip_a_negation(marked):
    assert cut(marked).skips_negation


@pytest.mark.parametrize(
    "marked",
    [
        "Mortality{ was 30% with the drug and it} was found to be 12%{ with placebo.}",
        "Mortality was{ thirty per cent with the drug and} 12% with placebo.",
        "The number of deaths was{ forty with the drug and} twelve with placebo.",
        "Relapse occurred in{ half of those on the drug and in} 10% of controls.",
        "Twelve patients{ relapsed and forty} died.",
        "Mortality was 30%{ with the drug and 12%} with placebo.",
        "Risk was lower with tea{ (HR 0.9) and with coffee} (HR 0.5).",
        "With the drug,{ mortality was 30%, and with placebo} mortality was 12%.",
        "Pain fell at{ 4 weeks but was back at} 12 weeks.",
        "The odds ratio was 0.70 (95% CI{ 0.40 to 1.20) for pain and 0.75 (95% CI} 0.60 to 0.90).",
    ],
)
def test_an_ellipsis_may_not_put_one_number_for_another(marked):
    assert cut(marked).skips_to_number


@pytest.mark.parametrize(
    "marked",
    [
        "{There was no statistically significant }difference in mortality.",
        "{We found no evidence (Table 2) that }the drug was effective in adults.",
        "{There is insufficient evidence to conclude that }the drug reduces pain.",
        "{It did not, however, }reduce mortality in adults.",
        "{It did not\r\n}reduce mortality in adults.",
        "{It did not\n\n}reduce mortality in adults.",
        "{None of the patients }had a serious adverse event.",
        "{There was no difference between men and women }in the risk of death.",
        "{Pain fell without any }increase in adverse events.",
        "{There was no significant }reduction in mortality (RR 0.92, 95% CI 0.44 to 1.95).",
        "{The drug did not }prevent infections (RR 0.92, 95% CI 0.44 to 1.95).",
        "{Neither tea nor }coffee reduced mortality.",
        "{There was no change in pain, sleep, or }mortality at one year.",
        "{The trial failed to show a }benefit of the drug.",
        "{There was a nonsignificant }reduction in mortality.",
        "{The result was non – }significant in older adults.",
        "{It is unlikely that }the drug reduces pain.",
        "{两组之间未发现}明显的死亡率差异和其他影响。",
        "{Não houve }diferença significativa entre os grupos.",
        "{No se encontraron }diferencias significativas entre los grupos.",
        "{Es gab keinen signifikanten }Unterschied zwischen den Gruppen.",
        "{Il n'y avait pas de }différence entre les groupes.",
        "{Non è stata osservata una }differenza tra i gruppi.",
        "{Не было выявлено }различий между группами.",
        "{이 치료는 비}효과적인 방법으로 확인되었다.",
        "치료 후 환자의 사망률이 감소하{지 않았다.}",
        "両群の間に死亡率の有意な差が認められ{なかった。}",
        "Das Mittel senkte die Sterblichkeit{ nicht.}",
    ],
)
def test_a_quote_may_not_be_cut_from_its_negation(marked):
    assert cut(marked).follows_negation


@pytest.mark.parametrize(
    "marked",
    [
        "{Sleep did not change. }Mortality fell with the drug.",
        "{Sleep did not change.<sup>12</sup> }Mortality fell with the drug.",
        "{## No effect on sleep\n}Mortality fell with the drug.",
        "{The drug not only }reduced mortality{ but also eased pain.}",
        "{Although sleep did not change, }mortality fell with the drug.",
        "{Sleep did not change but }mortality fell with the drug.",
        "{Sleep did not change and }mortality fell with the drug.",
        "{Patients who did not respond were }given rescue therapy.",
        "{In patients with or without diabetes }the drug reduced mortality.",
        "{Among patients with no history of stroke }the drug reduced mortality.",
        "{There was no significant difference (}RR 0.92, 95% CI 0.44 to 1.95{).}",
        "A total of 240 patients{ from 12 centres} were randomised.",
        "Mortality was lower{ (12 of 150 vs 30 of 150;} hazard ratio 0.40).",
        "The hazard ratio{ for death} was{ estimated to be} 0.70 overall.",
        "We enrolled 240 adults{. At the last visit,} the hazard ratio was 0.7.",
        "{There was no significant difference in }mortality at one year (RR 0.92, 95% CI 0.44 to 1.95).",
        "{In non-smokers }the drug reduced mortality.",
        "{Values are mean ± SEM }of three experiments.",
        "{Houve redução no }grupo de intervenção.",
        "{不同剂量的}药物均显著降低了老年患者的死亡率。",
        "{睡眠没有变化，}药物显著降低了老年患者的死亡率。",
        "{차가 수}면에 주는 영향과 불면증 치료 효과를 열{두 곳에서 조사하였다.}",
        "Pain fell in both arms.{ Sleep did not change in 12 patients.} 40 patients left early.",
        "Pain fell in both arms{, as expected.} Mood improved later.",
        "Pain fell in both arms.{ However,} mood improved later.",
        "We enrolled 240 adults.{ They were seen twice. At the last visit} the hazard ratio was 0.7.",
        "Mortality{ (Smith et al. 2019; Fig. 2)} was 12% with the drug.",
        "Mortality{ (Suppl. Table 2)} was 12% with the drug.",
        "They were given tea{ (100 of them green)} (n = 398) or water.",
        "Mortality{ (data not shown)} was 12% with the drug.",
        "Mortality in the drug group{ (n = 150)} was 12 of 150.",
        "Mortality{ at 30 days} was 12% with the drug.",
        "The drug{, which was not blinded,} reduced mortality.",
        "The drug{ was well tolerated and} reduced mortality.",
        "The drug{ was well tolerated, and it} reduced mortality.",
        "Risk was lower with tea (HR 0.70{, 95% CI 0.50 to 0.90}; p = 0.01).",
        "At one year,{ pain was 30% and} mortality was 12%.",
        "Mortality was 30%{ against 12% with placebo,} and the trial was stopped.",
        "The drug reduced{\n\nFigure 2. Flow of patients.\n\n}mortality in older adults.",
        "{Mortality is common. Sleep improved. }Mortality{, we found,} was 12% with the drug.",
        "{Findings:\n\n- }45 patients died during follow-up.{\n- 12 relapsed.}",
    ],
)
def test_a_cut_that_keeps_the_meaning_is_clean(marked):
    assert not cut(marked).may_mislead


@pytest.mark.parametrize(
    ("source", "quote", "passes"),
    [
        ("| Smoking status | 0.45 | 0.30 |", "Smoking status 0.45*** 0.30", False),
        ("| Smoking status | 0.45 | 0.30* |", "Smoking status | 0.45* | 0.30", False),
        ("| Smoking status | 0.45* | 0.30 |", "Smoking status | 0.45<sup>**</sup> | 0.30", False),
        ("| Smoking status | 0.45 (0.1) |", "Smoking status | 0.45 (0.1)*", False),
        ("| Smoking status | 0.45<sup>\\*\\*</sup> | 0.30 |", "Smoking status 0.45** 0.30", True),
        ("| Smoking status | 0.45** | 0.30* |", "Smoking status 0.45** 0.30*", True),
        ("| Smoking status | 0.45** | 0.30 |", "Smoking status 0.45 0.30", True),
        ("| Smoking status | 0.45 | 0.30 |", "Smoking status **0.45** 0.30", True),
        ("| Smoking status | 0.15<sup>ns</sup> | 0.30 |", "Smoking status 0.15ns 0.30", True),
        ("| Smoking status | 0.15<sup>ns</sup> | 0.30 |", "Smoking status 0.15 0.30", False),
        ("The change in the score was\n- 45 points in all.", "45 points in all", False),
        ("The proportion who died was 12 % here.", "The proportion who died was 12", False),
        ("The proportion who died was 12 % here.", "The proportion who died was 12%", True),
        ("| Women enrolled | 12 | % |", "Women enrolled 12", True),
    ],
)
def test_stars_may_not_be_added_nor_a_per_cent_sign_dropped(source, quote, passes):
    assert bool(find(source, quote)) == passes


@needs_data("meaning-cases.json")
def test_the_labelled_cases():
    def is_clean(case):
        match = find(case["source"], case["quote"])
        return match is not None and not match.may_mislead

    cases = json.loads((DATA / "meaning-cases.json").read_text(encoding="utf-8"))
    quotes = [case for case in cases if "source" in case and "entered" not in case]
    assert [case["why"] for case in quotes if is_clean(case) != case["clean"]] == []


tokens = st.sampled_from(
    ["not", "The", "drug", "was", "12%", "forty", ".", ",", "|", "\n|", "\n\n", "---", "(", ")", "*"]
)


@given(st.lists(tokens, min_size=8, max_size=40), st.data())
def test_any_cut_gets_an_answer_and_a_whole_text_is_clean(words, data):
    text = " ".join(words)
    start, skip, resume = sorted(data.draw(st.tuples(*[st.integers(0, len(words))] * 3)))
    match = find(text, " ".join([*words[start:skip], "...", *words[resume:]]))
    if match:
        answers = {match.is_spliced, match.skips_negation, match.skips_to_number, match.follows_negation}
        assert answers <= {True, False}
    whole = find(f"Start {text} end", f"Start {text} end")
    assert whole is None or not whole.may_mislead
