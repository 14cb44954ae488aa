"""Accept the votes on which all reviewers agree as the consensus."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import get_args

from citeproof.model.people import AcceptedAgreement, AgreedPaper
from citeproof.model.states import Stage
from citeproof.review.results import Cap
from citeproof.review.screening.decisions import Decision, decision_columns, decisions_on
from citeproof.review.studies import PRIMARY
from citeproof.store.review_file import Reader, ReviewFile, Writer
from citeproof.store.rows import ScreeningRow
from citeproof_shared.folding import normalize_name


def accept_agreed(file: ReviewFile, only_stage: Stage | None = None) -> AcceptedAgreement:
    """Record a consensus for each paper that has two or more voters, no dissent, and no decision under `primary`."""
    accepted: dict[Stage, int] = dict.fromkeys([only_stage] if only_stage else get_args(Stage), 0)
    left: Counter[str] = Counter()
    reasons_differ = []
    with file.writing() as writer:
        for stage in accepted:
            for votes in _votes_by_paper(writer, stage):
                if why := _why_left(votes):
                    left[why] += 1
                    continue
                paper = _record_consensus(writer, votes)
                accepted[stage] += 1
                if stage == "full_text" and paper["other_reasons"]:
                    reasons_differ.append(paper)
    warnings = []
    if reasons_differ:
        warnings.append(
            f"{len(reasons_differ)} paper(s) were excluded at full text for different reasons. The consensus has the "
            "commonest, or else the first. Check reasons_differ, because PRISMA reports them."
        )
    cap = Cap()
    return {
        "accepted_count": sum(accepted.values()),
        "accepted_by_stage": accepted,
        "already_decided_count": left["decided"],
        "conflict_count": left["conflict"],
        "single_vote_count": left["single"],
        "reasons_differ": cap(reasons_differ),
        "truncated": cap.truncated,
        "warnings": warnings,
    }


def count_agreed(reader: Reader) -> int:
    """Count the decisions that `accept_agreed` would record."""
    return sum(not _why_left(votes) for stage in get_args(Stage) for votes in _votes_by_paper(reader, stage))


def _votes_by_paper(reader: Reader, stage: Stage) -> list[list[ScreeningRow]]:
    papers: dict[int, list[ScreeningRow]] = defaultdict(list)
    for row in reader.select(ScreeningRow, "select * from current_screening where stage = ? order by position", stage):
        papers[row["paper_id"]].append(row)
    return list(papers.values())


def _why_left(votes: Sequence[ScreeningRow]) -> str | None:
    voters = {vote["reviewer"] for vote in votes}
    if PRIMARY in voters:
        return "decided"
    if len({vote["decision"] for vote in votes}) > 1:
        return "conflict"
    return "single" if len(voters) == 1 else None


def _record_consensus(writer: Writer, votes: Sequence[ScreeningRow]) -> AgreedPaper:
    first = votes[0]
    reasons = [vote["reason"] for vote in votes if vote["reason"] and vote["decision"] == "exclude"]
    counts = Counter(map(normalize_name, reasons))
    reason = max(reasons, key=lambda each: counts[normalize_name(each)], default=None)
    consensus = Decision(first["paper_ref"], first["stage"], first["decision"], reason, consensus=True)
    last_entry_id, _ = writer.head()
    values = decision_columns(consensus, decisions_on(writer, first["paper_id"]), [], position=last_entry_id + 1)
    writer.record("screening", {"paper_id": first["paper_id"], "paper_ref": first["paper_ref"], **values})
    others = [each for each in reasons if normalize_name(each) != normalize_name(reason)]
    return {"paper_ref": first["paper_ref"], "reason": reason, "other_reasons": others}
