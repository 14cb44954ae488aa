"""The PRISMA 2020 counts, and whether they add up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from citeproof_shared.folding import normalize_name


@dataclass(frozen=True)
class Search:
    """One search of one source."""

    source: str
    source_kind: str
    hits: int
    imported: int = 0
    """How many of its records were imported."""


@dataclass(frozen=True)
class Removals:
    """What was taken out before screening."""

    duplicates_removed: int
    method: str
    records_checked: int | None = None
    """None where the duplicates were found by another program."""
    removed_by_automation: int = 0
    removed_for_other_reasons: int = 0

    @property
    def total(self) -> int:
        """How many records were taken out, for whatever reason."""
        return self.duplicates_removed + self.removed_by_automation + self.removed_for_other_reasons


@dataclass
class Report:
    """One paper, as one reviewer decided it."""

    paper_ref: str
    study: int | str
    by_other_methods: bool
    title_abstract: str | None = None
    title_abstract_reason: str | None = None
    full_text: str | None = None
    full_text_reason: str | None = None
    has_record: bool = False

    @property
    def is_sought(self) -> bool:
        """Whether its full text is wanted. What is found by other methods need not be screened by its title first."""
        if self.title_abstract is None:
            return self.by_other_methods
        return self.title_abstract == "include"


class Column:
    """One side of the diagram: databases and registers, or other methods."""

    def __init__(self, searches: Sequence[Search], reports: Sequence[Report]) -> None:
        self.searches = searches
        self.identified = sum(search.hits for search in searches)
        self.decided = len(reports)

        title_abstract = _by_decision(reports, lambda report: report.title_abstract)
        self.screened = len(reports) - len(title_abstract[None])
        self.excluded_title_abstract = len(title_abstract["exclude"])
        self.title_abstract_reasons = _tally((report.title_abstract_reason, 1) for report in title_abstract["exclude"])

        sought = [report for report in reports if report.is_sought]
        self.sought = len(sought)
        self.pending = [report.paper_ref for report in sought if not report.full_text]
        """The papers that are sought and have no full-text decision yet."""
        self.unsought = [report.paper_ref for report in reports if report.full_text and not report.is_sought]
        """The papers that have a full-text decision although they are not sought."""

        full_text = _by_decision(reports, lambda report: report.full_text)
        self.not_retrieved = len(full_text["not_retrieved"])
        self.excluded = len(full_text["exclude"])
        self.reasons = _tally((report.full_text_reason, 1) for report in full_text["exclude"])
        self.included = full_text["include"]
        self.assessed = self.excluded + len(self.included)

    def by_source(self, kind: str | None = None) -> dict[str, int]:
        """Return the hits of each source, or of each source of one kind, with the most first."""
        searches = [search for search in self.searches if kind is None or search.source_kind == kind]
        return _tally((search.source, search.hits) for search in searches)


class Flow:
    """The counts of the whole flow diagram."""

    def __init__(
        self,
        searches: Sequence[Search],
        removals: Removals | None,
        reports: Sequence[Report],
        unscreened: Sequence[str] = (),
        clashing: Sequence[str] = (),
    ) -> None:
        """`unscreened` names the imported papers without a title/abstract decision, and `clashing` those with two."""
        self.unscreened = unscreened
        self._clashing = clashing
        self.search_count = len(searches)
        self.dedup_recorded = removals is not None
        self.removals = Removals(0, "") if removals is None else removals

        main_searches = [search for search in searches if search.source_kind != "other"]
        main_reports = [report for report in reports if not report.by_other_methods]
        self.main = Column(main_searches, main_reports)
        self.other = _column_of_other_methods(searches, reports)
        self.has_other_methods = bool(self.other.searches or self.other.decided)
        self.after_dedup = self.main.identified - self.removals.duplicates_removed
        self.to_screen = self.main.identified - self.removals.total

        screened = [report for report in main_reports if report.title_abstract]
        self.without_record = [report.paper_ref for report in screened if not report.has_record]
        """The screened papers that are not among the imported records."""
        self.held = len(screened) - len(self.without_record) + len(unscreened)
        """How many papers were imported, whether screened or not."""
        self.unheld = max(self.to_screen - self.held, 0)
        """How many records were found but not imported, and so can only be counted."""
        surplus = max(self.held - self.to_screen, 0)
        self.excused = min(surplus, len(unscreened))
        """How many imported records the stated removals allow to go unscreened."""
        awaiting_imported = len(unscreened) - self.excused
        awaiting_not_imported = max(self.unheld - len(self.without_record), 0)
        self.awaiting = awaiting_imported + awaiting_not_imported
        """How many records are still to be screened."""

        self.pending = self.main.pending + self.other.pending
        self.unsought = self.main.unsought + self.other.unsought
        included = self.main.included + self.other.included
        self.reports_included = len(included)
        self.studies_included = len({report.study for report in included})

    @property
    def is_deduplicated(self) -> bool:
        """Whether deduplication is recorded, and covered all the records if it was done here."""
        return self.dedup_recorded and self.removals.records_checked in (None, self.main.identified)

    @property
    def is_screened(self) -> bool:
        """Whether every record has its title/abstract decision."""
        return self.main.screened == self.to_screen and not self.awaiting

    @property
    def is_complete(self) -> bool:
        """Whether every stage is done and the counts add up."""
        if not self.search_count or not self.is_deduplicated or not self.is_screened:
            return False
        return not self.pending and not self.errors

    @property
    def errors(self) -> list[str]:
        """Each way in which the counts do not add up, with its remedy."""
        errors = []
        if self.main.screened > self.to_screen:
            errors.append(
                f"{self.main.screened} records were screened, but the searches and removals leave {self.to_screen}. "
                "Log the missing search, correct the duplicate count, or retract a paper's second paper_ref."
            )
        if self.held and len(self.without_record) > self.unheld:
            errors.append(
                f"{len(self.without_record)} screened paper(s) are not among the imported records, such as "
                f"{self.without_record[0]}. Retract the decision, and use the paper_ref from screening_next."
            )
        for search in (*self.main.searches, *self.other.searches):
            if search.imported > search.hits:
                errors.append(
                    f"{search.imported} records were imported from {search.source}, but its search has {search.hits} "
                    "hits. Correct the hits with prisma_record_search, or retract an import."
                )
        if self._clashing:
            errors.append(
                f"{len(self._clashing)} merged paper(s) have two different decisions, and count as undecided, such as "
                f"{self._clashing[0]}. Record the decision anew, or split them with dedup_decide."
            )
        if self.other.decided > self.other.identified:
            errors.append(
                f"{self.other.decided} reports came by other methods, but those searches total {self.other.identified}"
                " hits. Log them with prisma_record_search and source_kind 'other'."
            )
        if self.unsought:
            errors.append(
                f"{len(self.unsought)} paper(s) have a full-text decision but no title/abstract include, such as "
                f"{self.unsought[0]}. Record the include, or retract the full-text decision."
            )
        return errors


def _column_of_other_methods(searches: Sequence[Search], reports: Sequence[Report]) -> Column:
    other_searches = [search for search in searches if search.source_kind == "other"]
    other_reports = [report for report in reports if report.by_other_methods]
    return Column(other_searches, other_reports)


def _by_decision(
    reports: Sequence[Report], decision_of: Callable[[Report], str | None]
) -> defaultdict[str | None, list[Report]]:
    """Group the reports by their decision at one stage."""
    groups = defaultdict(list)
    for report in reports:
        groups[decision_of(report)].append(report)
    return groups


def _tally(counts: Iterable[tuple[str | None, int]]) -> dict[str, int]:
    """Add up the counts of each name, and put the largest first.

    Names that differ only in case and spacing are one, under the spelling that came first.
    """
    spellings: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for name, count in counts:
        key = normalize_name(name)
        if key not in spellings:
            spellings[key] = " ".join(name.split()) if name else "No reason given"
        totals[spellings[key]] += count
    return dict(totals.most_common())
