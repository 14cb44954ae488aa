"""An invented review of twelve trials, with all that a manuscript reports of one."""

from typing import Any

from citeproof import Review, Reviews

# The first author, the year, the setting, the dose in mg, the mean age, and the size of each arm.
TRIALS = [
    ("Abara", 2014, "Surgical", 3, 71.2, 55, 54),
    ("Brandt", 2015, "Medical", 5, 78.4, 120, 118),
    ("Castillo", 2016, "Surgical", 3, 69.5, 84, 86),
    ("Dimitrov", 2017, "Medical", 2, 81.3, 61, 63),
    ("Eriksen", 2018, "Surgical", 5, 74.8, 186, 192),
    ("Fontaine", 2018, "Medical", 4, 76.1, 43, 44),
    ("Gupta", 2019, "Surgical", 6, 67.9, 98, 97),
    ("Haddad", 2020, "Medical", 3, 79.6, 150, 147),
    ("Ivanova", 2021, "Surgical", 10, 72.3, 72, 70),
    ("Jansen", 2021, "Medical", 5, 83.7, 36, 35),
    ("Kimura", 2022, "Surgical", 8, 75.5, 105, 104),
    ("Lindqvist", 2023, "Medical", 4, 80.2, 66, 68),
]
# The events in each arm, or each arm's mean and SD, by the trial's index.
EVENTS = {
    ("Delirium", "rr", None): {
        0: (7, 18),
        1: (22, 31),
        2: (9, 24),
        3: (14, 15),
        4: (31, 52),
        5: (4, 13),
        6: (10, 25),
        7: (38, 36),
        8: (6, 17),
        10: (19, 23),
    },
    ("All-cause mortality", "rr", "30 days"): {1: (9, 11), 3: (6, 5), 4: (8, 12), 7: (15, 14), 10: (3, 5), 11: (7, 6)},
    ("Daytime drowsiness", "or", None): {0: (12, 2), 2: (11, 6), 6: (16, 9), 9: (7, 4)},
}
STAYS = {1: (8.1, 3.9, 9.4, 4.4), 2: (6.2, 2.5, 7.9, 3.1), 4: (10.3, 5.2, 10.6, 5.5), 7: (7.7, 3.6, 8.2, 3.8)}
# The grade of RoB 2's five domains in each trial: low, some concerns or high.
BIAS = ["lllll", "lllll", "sllls", "llhll", "lllll", "hlsll", "lllls", "lllll", "slhsl", "lllls", "lllll", "lslll"]
GRADES = {"l": "low", "s": "some_concerns", "h": "high"}
SOURCES = {"MEDLINE": range(96), "Embase": range(50, 171), "CENTRAL": range(150, 184)}
REASONS = ["Wrong population"] * 9 + ["Not randomised"] * 6 + ["Wrong comparator"] * 4 + ["Conference abstract"] * 2
RECORDS = 184
SOUGHT = 36
ARMS = (("Melatonin", "intervention"), ("Placebo", "comparator"))


def doi(index: int) -> str:
    """Return the DOI of a record. The trials come first."""
    return f"10.5555/melatonin.{index}"


def build(reviews: Reviews) -> Review:
    """Record the whole review."""
    question = "Does melatonin prevent delirium in older adults in hospital?"
    review = reviews.open(reviews.review_create("Melatonin", question)["review_id"])
    for source, indexes in SOURCES.items():
        review.records_import(source, text="".join(map(_ris, indexes)), query="melatonin", date_run="2024-03-01")
    review.dedup_papers()
    _screen(review)
    for index in range(len(TRIALS)):
        _describe(review, index)
    _extract(review)
    return review


def _ris(index: int) -> str:
    author, year = TRIALS[index][:2] if index < len(TRIALS) else (f"Other{index}", 1800 + index)
    return f"TY  - JOUR\nAU  - {author}, A\nPY  - {year}\nTI  - Trial {index} by {author}\nDO  - {doi(index)}\nER  - \n"


def _screen(review: Review) -> None:
    """Two reviewers vote, and each departs from the consensus on a few papers. One trial has two reports."""
    included = len(TRIALS) + 1
    assessed = included + len(REASONS)
    stages = [
        ("title_abstract", RECORDS, SOUGHT, {"ana": {20, 33, 60, 61, 62, 63}, "ben": {25, 30, 31, 90, 91}}),
        ("full_text", assessed, included, {"ana": {14}, "ben": {7}}),
    ]
    for stage, count, kept, departures in stages:
        for reviewer in ("ana", "ben", "primary"):
            decisions: list[Any] = []
            for index in range(count):
                decision = {"paper_ref": doi(index), "stage": stage, "reviewer": reviewer, "decision": "include"}
                if (index < kept) == (index in departures.get(reviewer, ())):
                    reason = REASONS[index - included] if stage == "full_text" else "Off topic"
                    decision |= {"decision": "exclude", "reason": reason}
                decisions.append({**decision, "consensus": reviewer == "primary"})
            review.screening_record_many(decisions)
    for index in range(assessed, SOUGHT):
        review.screening_record(doi(index), "full_text", "not_retrieved")
    review.study_link([doi(4), doi(len(TRIALS))])


def _describe(review: Review, index: int) -> None:
    _, _, setting, dose, age, treated, controls = TRIALS[index]
    values = {"Setting": setting, "Dose": f"{dose} mg", "Mean age": f"{age} years", "Sample size": treated + controls}
    quotes = {field: f"The {field.lower()} in this trial was {value}." for field, value in values.items()}
    items: list[Any] = [{"field": field, "value": values[field], "quote": quotes[field]} for field in values]
    review.study_record(doi(index), items, source_text=" ".join(quotes.values()))
    for domain, grade in enumerate(BIAS[index], 1):
        quote = "The trial was carried out as its protocol says."
        review.rob_record(doi(index), "rob2", f"D{domain}", GRADES[grade], quote, source_text=quote)


def _extract(review: Review) -> None:
    for (outcome, measure, timepoint), trials in EVENTS.items():
        for index, events in trials.items():
            arms = [{"events": count, "n": n} for count, n in zip(events, TRIALS[index][5:], strict=True)]
            _enter(review, index, outcome, arms, "{events}/{n} with {name}", timepoint=timepoint)
        choices: Any = {"measure": measure, "subgroup_by": "Setting" if outcome == "Delirium" else None}
        review.synthesis_record(outcome, **choices)
    for index, stay in STAYS.items():
        means = [{"mean": stay[2 * arm], "sd": stay[2 * arm + 1], "n": TRIALS[index][5 + arm]} for arm in (0, 1)]
        _enter(review, index, "Length of hospital stay", means, "a mean of {mean} (SD {sd}) with {name} (n = {n})")
    review.synthesis_record("Length of hospital stay", "md")
    review.synthesis_record("Delirium", "rr", "mh", title="Delirium, fixed effect")
    domains = ("risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias")
    judgements: list[Any] = [{"domain": domain, "levels": 0, "reason": "No concern."} for domain in domains]
    review.grade_record(1, "randomised", judgements)


def _enter(review: Review, index: int, outcome: str, numbers: list[Any], wording: str, **more: Any) -> None:
    arms = [{"name": name, "role": role, **own} for (name, role), own in zip(ARMS, numbers, strict=True)]
    quote = f"{outcome} was {' and '.join(wording.format(**arm) for arm in arms)}."
    entered: Any = arms
    review.evidence_record(doi(index), outcome, "RCT", quote, source_text=quote, arms=entered, **more)
