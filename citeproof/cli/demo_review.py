"""The rest of the demonstration's review, so that its report has something to show. All of it is fictional."""

from collections.abc import Sequence
from typing import Any

TEA, PIXIES, DRAGONS = (f"10.5555/fictional.{name}" for name in ("moonberry", "pixies", "dragons"))
PONDS = "10.5555/fictional.ponds"
BALCONIES = "10.5555/fictional.balconies"
SYNTHESIS = {"outcome": "Sleep onset", "measure": "md", "higher_is_better": False}
Calls = list[tuple[str, dict[str, Any]]]
_ALLOCATION = "We randomly assigned 240 gnomes from twelve imaginary gardens"
_OWL = "An owl that did not know the allocation timed each gnome from dusk to its first snore."
_JUDGEMENTS = (
    ("D1", "some_concerns", _ALLOCATION),
    ("D2", "some_concerns", "a nightly thimble of moonberry tea or of warm rainwater for six weeks"),
    ("D3", "low", "All 240 gnomes completed the trial."),
    ("D4", "low", _OWL),
    ("D5", "low", "Snoring did not differ between the groups."),
)
CHARACTERISTICS = [
    {"field": "Setting", "value": "Twelve imaginary gardens", "quote": _ALLOCATION},
    {"field": "Funding", "value": "not reported"},
]
DRAFT = """\
# Moonberry tea for sleep in garden gnomes

We screened 5 records and included 3 studies. The tea shortened sleep onset (pooled mean difference -10.2
minutes, 95% CI -14.0 to -6.4).

In the largest trial, gnomes fell asleep sooner (mean difference -14.2 minutes, 95% CI -18.2 to -6.6), and "snoring did
not differ between the groups" [@gnome2021]. Pixies who drank it were no less likely to report late sleep onset (odds
ratio 0.94, 95% CI 0.71 to 1.25) [@pixie2023]. Dancing after midnight seems to spoil their sleep [@pixie2023].

Table 1. Mean (SD) minutes to sleep onset in the smaller trials

| Trial | Moonberry tea | Rainwater |
|---|---|---|
| Ponds [@sprite2022] | 26.0 (17.5) | 32.1 (19.2) |
| Balconies [@goblin2024] | 28.4 (20.1) | 38.9 (22.6) |
"""
"""A manuscript with one mistake: the trial found -12.4, not -14.2."""


def _votes(reviewer: str, trials: Sequence[str]) -> tuple[str, dict[str, Any]]:
    votes = (
        *((trial, "title_abstract", None) for trial in trials),
        (PIXIES, "title_abstract", None),
        (DRAGONS, "title_abstract", "Not about sleep"),
        *((trial, "full_text", None) for trial in trials),
        (PIXIES, "full_text", "Not gnomes"),
    )
    decisions = [
        {
            "paper_ref": ref,
            "stage": stage,
            "reviewer": reviewer,
            "decision": "exclude" if reason else "include",
            "reason": reason,
        }
        for ref, stage, reason in votes
    ]
    return "screening_record_many", {"decisions": decisions}


def before_extraction(query: str, trials: Sequence[str] = (TEA,)) -> Calls:
    """Return the calls from the protocol to the end of screening, which includes these trials."""
    protocol = {
        "population": "Garden gnomes",
        "intervention": "Moonberry tea",
        "outcomes": ["Sleep onset"],
        "inclusion_criteria": ["Randomised trials"],
        "exclusion_criteria": ["Not gnomes", "Not about sleep"],
        "databases": ["Fictional library"],
        "search_strategy": query,
    }
    hits = len([*trials, PIXIES, DRAGONS])
    search = {"source": "Fictional library", "query": query, "date_run": "2024-04-01", "hits": hits}
    return [
        ("protocol_record", protocol),
        ("prisma_record_search", search),
        ("prisma_record_dedup", {"duplicates_removed": 0, "method": "By title"}),
        _votes("primary", trials),
        _votes("second", trials),
    ]


def other_results() -> Calls:
    """Return the calls that record each arm of the other two trials, from their tables."""
    return [
        _sleep_onset(PONDS, {"n": 46, "mean": 26.0, "sd": 17.5}, {"n": 44, "mean": 32.1, "sd": 19.2}),
        _sleep_onset(BALCONIES, {"n": 75, "mean": 28.4, "sd": 20.1}, {"n": 75, "mean": 38.9, "sd": 22.6}),
    ]


def _sleep_onset(trial: str, tea: dict[str, float], water: dict[str, float]) -> tuple[str, dict[str, Any]]:
    return "evidence_record", {
        "paper_ref": trial,
        "outcome": "Sleep onset",
        "study_design": "Randomised trial",
        "unit": "minutes",
        "arms": [
            {"name": "Moonberry tea", "role": "intervention", **tea},
            {"name": "Rainwater", "role": "comparator", **water},
        ],
        "quote": f"Sleep onset, mean (SD) | {tea['mean']} ({tea['sd']}) | {water['mean']} ({water['sd']})",
    }


def after_extraction() -> Calls:
    """Return the calls that record a claim and judge the risk of bias."""
    claim = {
        "claim_text": "With moonberry tea, gnomes fell asleep in 21.3 minutes.",
        "label": "supported",
        "reason": "The table of results gives it.",
        "quote": "Sleep onset, minutes | 21.3 | 33.7",
    }
    return [
        ("claim_record", {"paper_ref": TEA, **claim}),
        *(
            ("rob_record", {"paper_ref": TEA, "tool": "rob2", "domain": domain, "judgement": judgement, "quote": quote})
            for domain, judgement, quote in _JUDGEMENTS
        ),
    ]
