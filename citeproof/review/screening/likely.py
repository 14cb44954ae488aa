"""Put the likely records first, and say how far the reviewer has come.

The ranking and the stopping test are imported on first use, because scikit-learn takes a second to load.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from citeproof.model.protocol import ProtocolField
from citeproof.model.screening import ScreeningProgress, StoppingAdvice
from citeproof.model.states import Stage
from citeproof.review.protocol import read_protocol
from citeproof.review.records import held_papers
from citeproof.review.reviews import describe_review
from citeproof.review.screening.backlog import Decided, Waiting
from citeproof.review.screening.memory import Memory, records_version
from citeproof.store.review_file import Reader
from citeproof_shared.progress import announce

if TYPE_CHECKING:
    from citeproof.rules.screening.ranking import Ranker

_WANTED: tuple[ProtocolField, ...] = (
    "population",
    "intervention",
    "comparator",
    "outcomes",
    "study_designs",
    "inclusion_criteria",
)
"""The fields that describe an included paper. The exclusion criteria often repeat their words, and are left out."""
_CHARACTERS_READ = 10_000
_RANKERS_REMEMBERED = 2
_DECISIONS_LEARNED_SINGLY = 500
_DECISIONS_LEARNED_TOGETHER = 50
"""After the first decisions, one more hardly changes the model, so it is fitted less often."""
_RECENT_DECISIONS = 50
_RECALL_TARGET = 0.95
_SIGNIFICANCE = 0.05
_ASSUMPTIONS = (
    "Advice only: nothing is excluded, and whether to stop is for the review's authors. The test assumes that the "
    "decisions are right, and that likelier records came first or the order was random. "
    "It says nothing of papers that the searches missed."
)

_rankers: Memory[Ranker] = Memory(_RANKERS_REMEMBERED)


def likely_first(reader: Reader, waiting: Sequence[Waiting], decided: Sequence[Decided]) -> list[Waiting]:
    """Order the waiting papers by the protocol and by one reviewer's decisions.

    A paper that was never imported has no text to rank. It comes first, so that stopping early cannot leave it out.
    """
    unranked = [paper for paper in waiting if paper.kept_id is None]
    ranked = [paper for paper in waiting if paper.kept_id is not None]
    if not ranked:
        return unranked
    ranker = _rankers.get(records_version(reader), lambda: _new_ranker(reader))
    learned = decided[: _learned_count(len(decided))]
    included = [own.kept_id for own in learned if own.kept_id and own.decision == "include"]
    excluded = [own.kept_id for own in learned if own.kept_id and own.decision == "exclude"]
    # A title or a question may say little, so they count only while there is no include to learn from.
    wanted = _criteria_text(reader) if included else f"{_question_text(reader)} {_criteria_text(reader)}"
    positions = ranker.order([paper.kept_id for paper in ranked if paper.kept_id], included, excluded, wanted)
    return unranked + [ranked[position] for position in positions]


def _learned_count(decided_count: int) -> int:
    """Return how many decisions the model learns from. It depends on nothing else, so every process agrees."""
    if decided_count <= _DECISIONS_LEARNED_SINGLY:
        return decided_count
    return decided_count - decided_count % _DECISIONS_LEARNED_TOGETHER


def _new_ranker(reader: Reader) -> Ranker:
    announce("Reading the records to rank them")
    from citeproof.rules.screening.ranking import Ranker, RecordText

    titles = _first_filled(reader, "title")
    abstracts = _first_filled(reader, "abstract")
    kept_ids = held_papers(reader)
    return Ranker({kept_id: RecordText(titles.get(kept_id, ""), abstracts.get(kept_id, "")) for kept_id in kept_ids})


def _first_filled(reader: Reader, column: str) -> dict[int, str]:
    """Return a column of each kept record, or of its first duplicate where the kept one lacks it."""
    query = f"""
        select kept_id, substr({column}, 1, ?) from current_records
        where {column} != '' order by id = kept_id, id desc
    """
    return reader.pairs(query, _CHARACTERS_READ)


def _question_text(reader: Reader) -> str:
    review = describe_review(reader)
    return f"{review['title']} {review['question']}"


def _criteria_text(reader: Reader) -> str:
    """Return the protocol's description of the papers that the review looks for."""
    protocol = read_protocol(reader)
    parts: list[str] = []
    for name in _WANTED:
        value = protocol.get(name, "")
        parts += value if isinstance(value, list) else [str(value)]
    return " ".join(parts)


def progress(stage: Stage, decided: Sequence[Decided], waiting_count: int) -> ScreeningProgress:
    """Count one reviewer's decisions, which are given in the order of screening."""
    is_included = [own.decision == "include" for own in decided]
    recent = is_included[-_RECENT_DECISIONS:]
    result: ScreeningProgress = {
        "screened": len(decided),
        "total": len(decided) + waiting_count,
        "included": sum(is_included),
        "recent_screened": len(recent),
        "recent_included": sum(recent),
    }
    # Every full text that was sought has to be assessed.
    if stage == "title_abstract":
        result["stopping"] = _stopping_advice(is_included, waiting_count)
    return result


def _stopping_advice(is_included: Sequence[bool], waiting_count: int) -> StoppingAdvice:
    from citeproof.rules.screening.stopping import stopping_p

    p = stopping_p(is_included, waiting_count, _RECALL_TARGET)
    is_met = p < _SIGNIFICANCE and any(is_included)
    if is_met:
        finding = f"It is likely that at least {_RECALL_TARGET:.0%} of the includes have been found."
    else:
        finding = f"The test does not show that {_RECALL_TARGET:.0%} of the includes have been found."
    return {"recall_target": _RECALL_TARGET, "p": p, "met": is_met, "note": f"{finding} {_ASSUMPTIONS}"}
