"""The PRISMA 2020 counts, and whether they add up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from citeproof_shared.folding import normalize_name


@dataclass(frozen=True)
class Search:
    source: str
    source_kind: str
    hits: int
    imported: int = 0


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
        """What is found by other methods need not be screened by its title first."""
        return self.title_abstract == "include" or (self.by_other_methods and self.title_abstract is None)


class Column:
    """One side of the diagram: databases and registers, or other methods."""

    def __init__(self, searches: Sequence[Search], reports: Sequence[Report]) -> None:
        self.searches = searches
        self.identified = sum(search.hits for search in searches)
        self.decided = len(reports)
        self.screened = sum(report.title_abstract is not None for report in reports)
        self.title_abstract_reasons = _tally(
            (report.title_abstract_reason, 1) for report in reports if report.title_abstract == "exclude"
        )
        self.excluded_title_abstract = sum(self.title_abstract_reasons.values())
        self.sought = sum(report.is_sought for report in reports)
        self.pending = [report.paper_ref for report in reports if report.is_sought and not report.full_text]
        self.unsought = [report.paper_ref for report in reports if report.full_text and not report.is_sought]
        self.not_retrieved = sum(report.full_text == "not_retrieved" for report in reports)
        self.reasons = _tally((report.full_text_reason, 1) for report in reports if report.full_text == "exclude")
        self.excluded = sum(self.reasons.values())
        self.included = [report for report in reports if report.full_text == "include"]
        self.assessed = self.excluded + len(self.included)

    def by_source(self, kind: str | None = None) -> dict[str, int]:
        return _tally((search.source, search.hits) for search in self.searches if kind in (None, search.source_kind))


class Flow:
    def __init__(
        self,
        searches: Sequence[Search],
        removals: Removals | None,
        reports: Sequence[Report],
        unscreened: Sequence[str] = (),
        clashing: Sequence[str] = (),
    ) -> None:
        """`unscreened` names the imported papers without a title/abstract decision, and `clashing` those with two."""
        self.unscreened, self._clashing = unscreened, clashing
        self.search_count = len(searches)
        self.dedup_recorded = removals is not None
        self.removals = removals or Removals(0, "")
        self.main, self.other = (
            Column(
                [search for search in searches if (search.source_kind == "other") == is_other],
                [report for report in reports if report.by_other_methods == is_other],
            )
            for is_other in (False, True)
        )
        self.has_other_methods = bool(self.other.searches or self.other.decided)
        self.after_dedup = self.main.identified - self.removals.duplicates_removed
        self.to_screen = self.main.identified - self.removals.total
        screened = [report for report in reports if report.title_abstract and not report.by_other_methods]
        self.without_record = [report.paper_ref for report in screened if not report.has_record]
        self.held = len(screened) - len(self.without_record) + len(unscreened)
        self.unheld = max(self.to_screen - self.held, 0)
        """Records that were found but not imported, and so can only be counted."""
        self.excused = min(max(self.held - self.to_screen, 0), len(unscreened))
        """Imported records that the stated removals allow to go unscreened."""
        self.awaiting = len(unscreened) - self.excused + max(self.unheld - len(self.without_record), 0)
        self.pending = self.main.pending + self.other.pending
        self.unsought = self.main.unsought + self.other.unsought
        included = self.main.included + self.other.included
        self.reports_included = len(included)
        self.studies_included = len({report.study for report in included})

    @property
    def is_deduplicated(self) -> bool:
        return self.dedup_recorded and self.removals.records_checked in (None, self.main.identified)

    @property
    def is_screened(self) -> bool:
        return self.main.screened == self.to_screen and not self.awaiting

    @property
    def is_complete(self) -> bool:
        done = self.search_count and self.is_deduplicated and self.is_screened
        return bool(done) and not self.pending and not self.errors

    @property
    def errors(self) -> list[str]:
        errors = []
        if self.main.screened > self.to_screen:
            errors.append(
                f"{self.main.screened} records were screened, but the searches and removals leave {self.to_screen}. "
                "Log the missing search, mend the duplicate count, or retract a paper's second paper_ref."
            )
        if self.held and len(self.without_record) > self.unheld:
            errors.append(
                f"{len(self.without_record)} screened paper(s) are not among the imported records, such as "
                f"{self.without_record[0]}. Retract the decision, and use the paper_ref from screening_next."
            )
        errors += [
            f"{search.imported} records were imported from {search.source}, but its search has {search.hits} hits. "
            "Correct the hits with prisma_record_search, or retract an import."
            for search in (*self.main.searches, *self.other.searches)
            if search.imported > search.hits
        ]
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


def _tally(counts: Iterable[tuple[str | None, int]]) -> dict[str, int]:
    """The largest first. Names that differ only in case and spacing are one, under the spelling that came first."""
    spellings: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for name, count in counts:
        totals[spellings.setdefault(normalize_name(name), " ".join((name or "No reason given").split()))] += count
    return dict(totals.most_common())
