"""A fictional review from its protocol to GRADE, of any size, for the exports that show all of it."""

import random

from trials import binary, continuous, enter, reported

DOMAINS = ("risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias")
SURNAMES = ("Gnome", "Pixie", "Sprite", "Müller-Troll", "Иванова", "Leprechaun", "Nguyễn")


def screened(review, included, excluded=2, not_relevant=3):
    """Import and screen papers with the PMIDs from 1. The first are included."""
    review.protocol_record(
        population="Garden gnomes",
        intervention="Tea",
        comparator="Water",
        outcomes=["Waking", "Sleep onset"],
        inclusion_criteria=["Randomised trials"],
        exclusion_criteria=["Not gnomes"],
        databases=["PubMed"],
        search_strategy="#1 tea[tiab]\n#2 gnome*\n#1 AND #2",
    )
    numbers = range(1, included + excluded + not_relevant + 1)
    records = [
        f"PMID- {number}\nTI  - Tea in garden number {number}: a fictional randomised trial\n"
        f"FAU - {SURNAMES[number % len(SURNAMES)]}, A\nDP  - {1900 + number}\nJT  - Imaginary Medicine\n"
        for number in numbers
    ]
    review.records_import("PubMed", text="\n".join(records), query="tea AND gnome*", date_run="2024-04-01")
    review.dedup_papers()
    votes = []
    for reviewer in ("primary", "second"):
        for number in numbers:
            vote = {"paper_ref": f"pmid:{number}", "reviewer": reviewer, "decision": "include"}
            exclusion = {"decision": "exclude", "reason": "Not gnomes"}
            is_sought = number <= included + excluded
            votes.append(vote | {"stage": "title_abstract"} | ({} if is_sought else exclusion))
            if is_sought:
                votes.append(vote | {"stage": "full_text"} | ({} if number <= included else exclusion))
    for start in range(0, len(votes), 100):
        review.screening_record_many(votes[start : start + 100])


def extracted(review, included, fields=("Setting", "Age")):
    """Record two outcomes, the characteristics and the bias. The last study has no sleep onset."""
    chance = random.Random(1)
    for number in range(1, included + 1):
        n = chance.randint(40, 400)
        enter(review, number, binary(chance.randint(5, n // 4), n, chance.randint(8, n // 3), n), "Waking")
        if number == 1:
            enter(review, number, reported("md", -12.4, -18.2, -6.6), "Sleep onset", unit="minutes")
        elif number < included:
            enter(review, number, continuous(chance.randint(20, 30), 17.5, n, 32.1, 19.2, n), "Sleep onset")
        paper = {"paper_ref": f"pmid:{number}"}
        setting = chance.choice(["Gardens", "Balconies of a large imaginary city"])
        quote = f"The trial was run in {setting}."
        known = {"field": fields[0], "value": setting, "quote": quote}
        unknown = [{"field": field, "value": "not reported"} for field in fields[1:]]
        review.study_record(**paper, characteristics=[known, *unknown], source_text=quote)
        for domain in range(1, 6):
            judgement = "high" if (number % 4, domain) == (2, 2) else "low"
            review.rob_record(
                **paper, tool="rob2", domain=f"D{domain}", judgement=judgement, quote=quote, source_text=quote
            )


def grade(review, synthesis_id, **downgrades):
    """Grade an analysis one level down for each domain that is given a reason."""
    judgements = [
        {"domain": domain, "levels": int(domain in downgrades), "reason": downgrades.get(domain, "No concern.")}
        for domain in DOMAINS
    ]
    review.grade_record(synthesis_id, "randomised", judgements)


def whole_review(review, included, excluded=2, fields=("Setting", "Age")):
    screened(review, included, excluded)
    extracted(review, included, fields)
    review.synthesis_record("Waking", "rr", subgroup_by=fields[0], higher_is_better=False)
    review.synthesis_record("Sleep onset", "md", hartung_knapp=True)
    grade(review, 1, risk_of_bias="Trials at high risk have a quarter of the weight.", imprecision="Few events")
    return review
