"""How far reviewers agree, and which of their conflicts are still open."""

from collections import defaultdict
from itertools import combinations
from typing import TypedDict, get_args

from citeproof.model.results import Result
from citeproof.model.screening import AgreementResult, Disagreement, PairAgreement
from citeproof.model.states import Stage, Verdict
from citeproof.review.papers import titles
from citeproof.review.results import Cap
from citeproof.review.screening.decisions import reviewers
from citeproof.review.studies import PRIMARY
from citeproof.rules.kappa import agreement
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

HOW_TO_SETTLE = "Record each outcome with reviewer='primary' and consensus=true."


class Vote(TypedDict):
    """One reviewer's decision on a paper at one stage."""

    paper_id: int
    paper_ref: str
    reviewer: str
    decision: Verdict
    reason: str | None
    first_decision: Verdict | None
    """None for a consensus that was never a vote."""
    consensus: int
    decision_position: int


Votes = dict[str, Vote]
"""The decisions on one paper at one stage, by reviewer."""


def screening_agreement(reader: Reader, stage: Stage, a: str, b: str) -> AgreementResult:
    """Return Cohen's kappa and the disagreements of two reviewers at one stage."""
    if a == b:
        raise UserError("invalid_reviewer_b", "reviewer_a and reviewer_b are the same. Name two different reviewers.")
    known = reviewers(reader)
    warnings = [no_decisions_warning(name, known) for name in (a, b) if name not in known]
    result = _pair_agreement(stage, stage_votes(reader, stage), a, b, titles(reader), Cap())
    # mypy lets `ok` be left out only if something that is unpacked could have given it.
    return {**Result(), **result, "warnings": warnings}


def no_decisions_warning(reviewer: str, known: list[str]) -> str:
    """Return the warning that a reviewer is not among those who have screened."""
    return f"{reviewer} has recorded no decision. The reviewers are: {', '.join(known) or 'none yet'}."


def all_agreements(reader: Reader) -> list[PairAgreement]:
    """Return, for each stage, the agreement of every two reviewers who have both decided on a paper."""
    known_titles = titles(reader)
    results = []
    for stage in get_args(Stage):
        papers = stage_votes(reader, stage)
        pairs: set[tuple[str, str]] = set()
        for votes in papers:
            pairs.update(combinations(sorted(votes), 2))
        for a, b in sorted(pairs):
            results.append(_pair_agreement(stage, papers, a, b, known_titles, Cap(None)))
    return results


def stage_votes(reader: Reader, stage: Stage) -> list[Votes]:
    """Return the votes on each paper at one stage.

    A reviewer whose two decisions a merge has set against each other has no vote.
    """
    rows = reader.select(
        Vote,
        """
        select paper_id, paper_ref, reviewer, decision, reason, first_decision, consensus,
            max(decision_position) as decision_position
        from current_screening where stage = ?
        group by paper_id, reviewer having count(distinct decision) = 1 order by paper_ref
        """,
        stage,
    )
    papers: dict[int, Votes] = defaultdict(dict)
    for vote in rows:
        papers[vote["paper_id"]][vote["reviewer"]] = vote
    return list(papers.values())


def is_open_conflict(votes: Votes) -> bool:
    """Return whether the reviewers differ on a paper, and no consensus settles that.

    A consensus is a decision under `primary` that came after the votes it settles, and was not one of them.
    """
    decisions = {vote["decision"] for vote in votes.values()}
    if len(decisions) < 2:
        return False
    primary = votes.get(PRIMARY)
    if primary is None:
        return True
    others = [vote for name, vote in votes.items() if name != PRIMARY]
    last_dissent = max(vote["decision_position"] for vote in others if vote["decision"] != primary["decision"])
    came_after_dissent = primary["decision_position"] > last_dissent
    is_consensus = bool(primary["consensus"]) or len(others) > 1
    return not (came_after_dissent and is_consensus)


def _pair_agreement(
    stage: Stage, papers: list[Votes], a: str, b: str, known_titles: dict[int, str], cap: Cap
) -> PairAgreement:
    shared = [votes for votes in papers if a in votes and b in votes]
    present = agreement((votes[a]["decision"], votes[b]["decision"]) for votes in shared)
    initial = agreement(_first_votes(shared, a, b))
    disagreements = _disagreements(shared, a, b, known_titles)
    unsettled = sum(1 for disagreement in disagreements if not disagreement["settled"])
    return {
        "stage": stage,
        "reviewer_a": a,
        "reviewer_b": b,
        "shared": present.shared,
        "agree": present.agree,
        "table": present.table,
        "po": present.po,
        "pe": present.pe,
        "kappa": present.kappa,
        "interpretation": present.interpretation,
        "kappa_initial": initial.kappa,
        "interpretation_initial": initial.interpretation,
        "table_initial": initial.table,
        "disagreement_count": len(disagreements),
        "unsettled_count": unsettled,
        "disagreements": cap(disagreements),
        "truncated": cap.truncated,
        "only_a": _count_voted(papers, a) - len(shared),
        "only_b": _count_voted(papers, b) - len(shared),
        "not_judged": len(shared) - present.shared,
        "next_step": _next_step(unsettled, present.shared),
    }


def _count_voted(papers: list[Votes], reviewer: str) -> int:
    return sum(1 for votes in papers if reviewer in votes)


def _first_votes(shared: list[Votes], a: str, b: str) -> list[tuple[Verdict, Verdict]]:
    """Return what the two reviewers first decided, for each paper on which both have voted."""
    pairs = []
    for votes in shared:
        first_a = votes[a]["first_decision"]
        first_b = votes[b]["first_decision"]
        if first_a and first_b:
            pairs.append((first_a, first_b))
    return pairs


def _disagreements(shared: list[Votes], a: str, b: str, known_titles: dict[int, str]) -> list[Disagreement]:
    """Return the papers that one reviewer includes and the other excludes, the unsettled ones first."""
    disagreements: list[Disagreement] = []
    for votes in shared:
        vote_a = votes[a]
        vote_b = votes[b]
        if {vote_a["decision"], vote_b["decision"]} != {"include", "exclude"}:
            continue
        disagreements.append(
            {
                "paper_ref": vote_a["paper_ref"],
                "title": known_titles.get(vote_a["paper_id"]),
                "a": vote_a["decision"],
                "b": vote_b["decision"],
                "reason_a": vote_a["reason"],
                "reason_b": vote_b["reason"],
                "settled": not is_open_conflict(votes),
            }
        )
    return sorted(disagreements, key=lambda disagreement: disagreement["settled"])


def _next_step(unsettled: int, judged_by_both: int) -> str:
    if unsettled:
        return f"Settle the {unsettled} disagreement(s). {HOW_TO_SETTLE}"
    if judged_by_both:
        return "No disagreement is open. Report kappa_initial, which is from the first votes."
    return "Have both reviewers include or exclude the same papers at this stage."
