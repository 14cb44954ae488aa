"""How far reviewers agree, and which of their conflicts are still open."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import TypedDict, get_args

from citeproof.model.results import Result
from citeproof.model.screening import AgreementResult, Disagreement, PairAgreement
from citeproof.model.states import KnownWayIn, Stage, Verdict
from citeproof.review.papers import titles
from citeproof.review.results import Cap
from citeproof.review.screening.decisions import reviewers
from citeproof.review.screening.ways_in import WAY_OF_DECISION, WAY_OF_FIRST_DECISION
from citeproof.review.studies import PRIMARY
from citeproof.rules.kappa import agreement
from citeproof.store.review_file import Reader
from citeproof_shared.errors import UserError

HOW_TO_SETTLE = "Record each outcome with reviewer='primary' and consensus=true."


class Vote(TypedDict):
    """One reviewer's decision on a paper at one stage."""

    id: int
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


class _Ways(TypedDict):
    """How a vote first came, and how its present decision did."""

    id: int
    first: KnownWayIn
    present: KnownWayIn


def screening_agreement(reader: Reader, stage: Stage, a: str, b: str) -> AgreementResult:
    """Return Cohen's kappa and the disagreements of two reviewers at one stage."""
    if a == b:
        raise UserError("invalid_reviewer_b", "reviewer_a and reviewer_b are the same. Name two different reviewers.")
    known = reviewers(reader)
    warnings = [no_decisions_warning(name, known) for name in (a, b) if name not in known]
    result = _pair_agreement(stage, stage_votes(reader, stage), a, b, titles(reader), _ways(reader, stage), Cap())
    if result["caution"]:
        warnings.append(result["caution"])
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
        ways = _ways(reader, stage) if pairs else {}
        for a, b in sorted(pairs):
            results.append(_pair_agreement(stage, papers, a, b, known_titles, ways, Cap(None)))
    return results


def _ways(reader: Reader, stage: Stage) -> dict[int, _Ways]:
    query = f"""
        select id, {WAY_OF_FIRST_DECISION} as first, {WAY_OF_DECISION} as present
        from screening s where stage = ? and retracted_at is null
    """
    return {row["id"]: row for row in reader.select(_Ways, query, stage)}


def assistant_cautions(reader: Reader, stage: Stage, papers: list[Votes]) -> list[str]:
    """Return a caution for each two reviewers whose votes on a paper both came through an assistant."""
    shared: dict[tuple[str, str], list[Votes]] = defaultdict(list)
    for votes in papers:
        for pair in combinations(sorted(votes), 2):
            shared[pair].append(votes)
    ways = _ways(reader, stage) if shared else {}
    cautions = [_caution(stage, a, b, _count_by_mcp(both, a, b, ways), len(both)) for (a, b), both in shared.items()]
    return sorted(filter(None, cautions))


def _count_by_mcp(shared: list[Votes], a: str, b: str, ways: dict[int, _Ways]) -> int:
    count = 0
    for votes in shared:
        pair = (votes[a], votes[b])
        if any(vote["first_decision"] is None for vote in pair):
            continue  # A consensus that was never a vote claims no independence.
        were_both = all(ways[vote["id"]]["first"] == "mcp" for vote in pair)
        are_both = all(ways[vote["id"]]["present"] == "mcp" for vote in pair)
        if were_both or are_both:
            count += 1
    return count


def _caution(stage: Stage, a: str, b: str, by_mcp: int, shared: int) -> str | None:
    if not by_mcp:
        return None
    return (
        f"On {by_mcp} of {shared} paper(s) at {stage}, the votes of both {a} and {b} came through an assistant. "
        "The record cannot show that two people screened these independently."
    )


def stage_votes(reader: Reader, stage: Stage, only_paper_id: int | None = None) -> list[Votes]:
    """Return the votes on each paper at one stage, or on only one.

    A reviewer whose two decisions a merge has set against each other has no vote.
    """
    rows = reader.select(
        Vote,
        """
        select id, paper_id, paper_ref, reviewer, decision, reason, first_decision, consensus,
            max(decision_position) as decision_position
        from current_screening where stage = ?1 and (?2 is null or paper_id = ?2)
        group by paper_id, reviewer having count(distinct decision) = 1 order by paper_ref
        """,
        stage,
        only_paper_id,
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
    stage: Stage, papers: list[Votes], a: str, b: str, known_titles: dict[int, str], ways: dict[int, _Ways], cap: Cap
) -> PairAgreement:
    shared = [votes for votes in papers if a in votes and b in votes]
    present = agreement((votes[a]["decision"], votes[b]["decision"]) for votes in shared)
    initial = agreement(_first_votes(shared, a, b))
    disagreements = _disagreements(shared, a, b, known_titles)
    unsettled = sum(1 for disagreement in disagreements if not disagreement["settled"])
    by_mcp = _count_by_mcp(shared, a, b, ways)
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
        "ways_in_a": dict(Counter(ways[votes[a]["id"]]["present"] for votes in shared)),
        "ways_in_b": dict(Counter(ways[votes[b]["id"]]["present"] for votes in shared)),
        "both_by_mcp": by_mcp,
        "caution": _caution(stage, a, b, by_mcp, len(shared)),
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
