"""How far reviewers agree, and which of their conflicts are still open."""

from collections import defaultdict
from dataclasses import asdict
from itertools import combinations
from typing import get_args

from citeproof.model.states import Stage
from citeproof.review.papers import titles
from citeproof.review.results import Cap
from citeproof.review.screening.decisions import reviewers
from citeproof.review.studies import PRIMARY
from citeproof.rules.kappa import agreement
from citeproof.store.history import Row
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

HOW_TO_SETTLE = "Record each outcome with reviewer='primary' and consensus=true."
Votes = dict[str, Row]
"""The decisions on one paper at one stage, by reviewer."""


def screening_agreement(reader: Reader, stage: Stage, a: str, b: str) -> Row:
    if a == b:
        raise UserError("invalid_reviewer_b", "reviewer_a and reviewer_b are the same. Name two different reviewers.")
    known = reviewers(reader)
    unknown = [name for name in (a, b) if name not in known]
    result = _compared(stage_votes(reader, stage), a, b, titles(reader), Cap())
    return {"stage": stage, **result, "warnings": [no_decisions_warning(name, known) for name in unknown]}


def no_decisions_warning(reviewer: str, known: list[str]) -> str:
    return f"{reviewer} has recorded no decision. The reviewers are: {', '.join(known) or 'none yet'}."


def all_agreements(reader: Reader) -> list[Row]:
    """For each stage, every pair of reviewers who have both decided on a paper."""
    results, known = [], titles(reader)
    for stage in get_args(Stage):
        papers = stage_votes(reader, stage)
        pairs = {pair for votes in papers for pair in combinations(sorted(votes), 2)}
        results += [{"stage": stage, **_compared(papers, a, b, known, Cap(None))} for a, b in sorted(pairs)]
    return results


def stage_votes(reader: Reader, stage: Stage) -> list[Votes]:
    papers: dict[int, Votes] = defaultdict(dict)
    # A reviewer whose two decisions a merge has set against each other has no vote.
    for row in reader.rows(
        "select paper_id, paper_ref, reviewer, decision, reason, first_decision, consensus, max(decision_position) "
        "as decision_position from current_screening where stage = ? group by paper_id, reviewer "
        "having count(distinct decision) = 1 order by paper_ref",
        stage,
    ):
        papers[row["paper_id"]][row["reviewer"]] = row
    return list(papers.values())


def is_open_conflict(votes: Votes) -> bool:
    """A consensus is a decision under `primary` that came after the votes it settles, and was not one of them."""
    if len({vote["decision"] for vote in votes.values()}) < 2:
        return False
    if (primary := votes.get(PRIMARY)) is None:
        return True
    others = [vote for name, vote in votes.items() if name != PRIMARY]
    dissent = max(vote["decision_position"] for vote in others if vote["decision"] != primary["decision"])
    return not (primary["decision_position"] > dissent and (primary["consensus"] or len(others) > 1))


def _compared(papers: list[Votes], a: str, b: str, known_titles: dict[int, str], cap: Cap) -> Row:
    shared = [votes for votes in papers if a in votes and b in votes]
    now, first = (
        agreement((votes[a][column], votes[b][column]) for votes in shared) for column in ("decision", "first_decision")
    )
    disagreements = [
        {
            "paper_ref": votes[a]["paper_ref"],
            "title": known_titles.get(votes[a]["paper_id"]),
            "a": votes[a]["decision"],
            "b": votes[b]["decision"],
            "reason_a": votes[a]["reason"],
            "reason_b": votes[b]["reason"],
            "settled": not is_open_conflict(votes),
        }
        for votes in shared
        if {votes[a]["decision"], votes[b]["decision"]} == {"include", "exclude"}
    ]
    disagreements.sort(key=lambda disagreement: disagreement["settled"])
    unsettled = sum(not disagreement["settled"] for disagreement in disagreements)
    return {
        "reviewer_a": a,
        "reviewer_b": b,
        **asdict(now),
        "kappa_initial": first.kappa,
        "interpretation_initial": first.interpretation,
        "table_initial": first.table,
        "disagreement_count": len(disagreements),
        "unsettled_count": unsettled,
        "disagreements": cap(disagreements),
        "truncated": cap.truncated,
        "only_a": sum(a in votes and b not in votes for votes in papers),
        "only_b": sum(b in votes and a not in votes for votes in papers),
        "not_judged": len(shared) - now.shared,
        "next_step": (
            f"Settle the {unsettled} disagreement(s). {HOW_TO_SETTLE}"
            if unsettled
            else "No disagreement is open. Report kappa_initial, which is from the first votes."
            if now.shared
            else "Have both reviewers include or exclude the same papers at this stage."
        ),
    }
