"""What each box of the PRISMA 2020 template says."""

from dataclasses import dataclass

from citeproof.rules.prisma import Column, Flow

_MOST_NAMED = 25


@dataclass(frozen=True)
class Line:
    label: str
    count: int | None = None
    depth: int = 0


Box = list[Line]


@dataclass(frozen=True)
class Step:
    """A row of one column: a box on the way down, and the box that branches off to its right."""

    box: Box | None = None
    branch: Box | None = None
    is_pending: bool = False


def named(counts: dict[str, int], rest: str, depth: int = 1) -> Box:
    """The largest by name. The others share one line, so that the lines still add up."""
    lines = [Line(name, count, depth) for name, count in counts.items()]
    if len(lines) <= _MOST_NAMED:
        return lines
    others = list(counts.values())[_MOST_NAMED - 1 :]
    return [*lines[: _MOST_NAMED - 1], Line(f"{len(others)} {rest}", sum(others), depth)]


def main_steps(flow: Flow) -> list[Step]:
    identified = [Line("Records identified from:")]
    for kind, label in (("database", "Databases"), ("register", "Registers")):
        sources = flow.main.by_source(kind)
        identified += [Line(label, sum(sources.values()), 1), *named(sources, f"other {label.lower()}", 2)]
    removed = [
        Line("Records removed before screening:"),
        Line("Duplicate records removed", flow.removals.duplicates_removed, 1),
        Line("Records marked as ineligible by automation tools", flow.removals.removed_by_automation, 1),
        Line("Records removed for other reasons", flow.removals.removed_for_other_reasons, 1),
    ]
    if not flow.is_deduplicated:
        unfinished = Line(f"Deduplication is not {'complete' if flow.dedup_recorded else 'recorded'}", None, 1)
        removed = [*(removed if flow.dedup_recorded else removed[:1]), unfinished]
    return [
        Step(identified, removed, is_pending=not flow.is_deduplicated),
        _pending("Records awaiting screening", flow.awaiting),
        Step(
            [Line("Records screened", flow.main.screened)],
            [Line("Records excluded", flow.main.excluded_title_abstract)],
        ),
        *_retrieval(flow.main),
    ]


def other_steps(flow: Flow) -> list[Step]:
    """Row for row beside `main_steps`. The template has no box here for what was found but not sought."""
    sources = named(flow.other.by_source(), "other sources") or [Line("Other methods", 0, 1)]
    return [Step([Line("Records identified from:"), *sources]), Step(), Step(), *_retrieval(flow.other)]


def included(flow: Flow) -> Box:
    return [
        Line("Studies included in review", flow.studies_included),
        Line("Reports of included studies", flow.reports_included),
    ]


def _retrieval(column: Column) -> list[Step]:
    return [
        Step(
            [Line("Reports sought for retrieval", column.sought)], [Line("Reports not retrieved", column.not_retrieved)]
        ),
        _pending("Reports pending a full-text decision", len(column.pending)),
        Step(
            [Line("Reports assessed for eligibility", column.assessed)],
            [Line("Reports excluded", column.excluded), *named(column.reasons, "other reasons")],
        ),
    ]


def _pending(label: str, count: int) -> Step:
    return Step(branch=[Line(label, count)], is_pending=True) if count else Step()
