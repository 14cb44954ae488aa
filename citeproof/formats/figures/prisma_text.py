"""What each box of the PRISMA 2020 template says."""

from dataclasses import dataclass

from citeproof.rules.prisma import Column, Flow

_MOST_LINES_IN_A_LIST = 25


@dataclass(frozen=True)
class Line:
    """One line of a box. `depth` is how far it is indented."""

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
    """Return a line for each of the first counts. The others share one, called `rest`, so that the lines add up."""
    lines = [Line(name, count, depth) for name, count in counts.items()]
    if len(lines) <= _MOST_LINES_IN_A_LIST:
        return lines
    shown = _MOST_LINES_IN_A_LIST - 1
    others = list(counts.values())[shown:]
    return [*lines[:shown], Line(f"{len(others)} {rest}", sum(others), depth)]


def main_steps(flow: Flow) -> list[Step]:
    """Return the rows of the column for databases and registers."""
    identified = [
        Line("Records identified from:"),
        *_sources("Databases", flow.main.by_source("database")),
        *_sources("Registers", flow.main.by_source("register")),
    ]
    screened = [Line("Records screened", flow.main.screened)]
    excluded = [Line("Records excluded", flow.main.excluded_title_abstract)]
    return [
        Step(identified, _removed(flow), is_pending=not flow.is_deduplicated),
        _pending("Records awaiting screening", flow.awaiting),
        Step(screened, excluded),
        *_retrieval(flow.main),
    ]


def _sources(label: str, hits_by_source: dict[str, int]) -> Box:
    total = Line(label, sum(hits_by_source.values()), depth=1)
    return [total, *named(hits_by_source, f"other {label.lower()}", depth=2)]


def _removed(flow: Flow) -> Box:
    heading = Line("Records removed before screening:")
    if not flow.dedup_recorded:
        return [heading, Line("Deduplication is not recorded", depth=1)]
    box = [
        heading,
        Line("Duplicate records removed", flow.removals.duplicates_removed, depth=1),
        Line("Records marked as ineligible by automation tools", flow.removals.removed_by_automation, depth=1),
        Line("Records removed for other reasons", flow.removals.removed_for_other_reasons, depth=1),
    ]
    if not flow.is_deduplicated:
        box.append(Line("Deduplication is not complete", depth=1))
    return box


def other_steps(flow: Flow) -> list[Step]:
    """Return the rows of the column for other methods, which stand row for row beside `main_steps`.

    The template has no box here for what was found but not sought.
    """
    sources = named(flow.other.by_source(), "other sources")
    if not sources:
        sources = [Line("Other methods", 0, depth=1)]
    identified = [Line("Records identified from:"), *sources]
    return [Step(identified), Step(), Step(), *_retrieval(flow.other)]


def included(flow: Flow) -> Box:
    """Return the last box, in which both columns end."""
    return [
        Line("Studies included in review", flow.studies_included),
        Line("Reports of included studies", flow.reports_included),
    ]


def _retrieval(column: Column) -> list[Step]:
    sought = [Line("Reports sought for retrieval", column.sought)]
    not_retrieved = [Line("Reports not retrieved", column.not_retrieved)]
    assessed = [Line("Reports assessed for eligibility", column.assessed)]
    excluded = [Line("Reports excluded", column.excluded), *named(column.reasons, "other reasons")]
    return [
        Step(sought, not_retrieved),
        _pending("Reports pending a full-text decision", len(column.pending)),
        Step(assessed, excluded),
    ]


def _pending(label: str, count: int) -> Step:
    """Return the row for work that is still to be done. It is empty if there is none."""
    if not count:
        return Step()
    return Step(branch=[Line(label, count)], is_pending=True)
