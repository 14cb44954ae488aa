"""Bring the index in line with the Zotero library: convert what differs and publish it, then do the slow work."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypedDict

from citeproof_shared.errors import UserError
from zotero_fulltext.config import Config
from zotero_fulltext.config.added_folders import read_added, write_added
from zotero_fulltext.index.lock import writing_to
from zotero_fulltext.index.papers import REASONS
from zotero_fulltext.index.vectors import VECTORS
from zotero_fulltext.index.writer import IndexWriter
from zotero_fulltext.sources.listing import Listing
from zotero_fulltext.subprocesses import available_cores
from zotero_fulltext.sync.cleanup import clear_unused
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.sync.failed_attempts import Cause, FailedAttempt, FailedAttempts, Fallback
from zotero_fulltext.sync.index_update import IndexUpdate
from zotero_fulltext.sync.jobs import Job, Outcome
from zotero_fulltext.sync.library_guard import check_same_library
from zotero_fulltext.sync.plan import Planner, Request
from zotero_fulltext.sync.workers import run_jobs
from zotero_fulltext.text.recipes import FAST, PLAIN, Recipe
from zotero_fulltext.zotero.inventory import Inventory

Progress = Callable[[str, int, int], None]
"""Called with the name of the stage, the number of its PDFs that are done, and their total."""

_MOST_PAGES_LEFT_OUT = 3
"""How many pages of one PDF may hang or crash the plain extractor before the PDF counts as failed."""
_SECONDS_BETWEEN_PUBLICATIONS = 20
_WORK_PER_PUBLICATION = 50
"""A publication copies the whole index, so they grow rarer as it grows, and cost a fiftieth of the time at most."""


@dataclass(frozen=True)
class Problem:
    """A PDF whose present text is not in the index, or not wholly, or not as it was asked for."""

    attachment_key: str
    title: str
    path: str | None
    reason: str
    """A key of `REASONS`."""
    message: str
    indexed: bool


class PossibleMismatch(TypedDict):
    """An indexed PDF that seems to be another paper than its item."""

    attachment_key: str
    title: str


@dataclass(frozen=True)
class MeaningReport:
    """What a run did about the items' vectors."""

    vectors: int = 0
    made: int = 0
    problem: str | None = None
    """Why they could not be brought up to date. The numbers are then 0."""


@dataclass
class Report:
    """What a run did. The numbers count files."""

    pdfs: int
    """The files of every type that can be indexed."""
    converted: int = 0
    updated: int = 0
    """Changed without converting: new metadata, or a known PDF in another place or under another key."""
    removed: int = 0
    postponed: int = 0
    indexed: int = 0
    published: bool = False
    generation_id: str = ""
    problems: list[Problem] = field(default_factory=list)
    possible_mismatches: list[PossibleMismatch] = field(default_factory=list)
    other_files: int = 0
    """Those of `pdfs` that are no PDF."""
    records_changed: int = 0
    """The items, notes and highlights that were added, changed or removed."""
    meaning: MeaningReport | None = None
    """None unless search by meaning is set up."""


def convert_new(config: Config, request: Request | None = None, progress: Progress = lambda *_: None) -> Report:
    """Convert what is new or changed and publish it. It is safe to interrupt and to repeat."""
    if request is None:
        request = Request()
    root = config.output_root
    with writing_to(root) as scratch:
        listing = Listing(config, scratch)
        listing.check_folders()
        attachments = listing.files()
        with closing(IndexWriter(root, scratch)) as writer:
            writer.recover({attachment.item.attachment_key for attachment in attachments})
            diff = LibraryDiff(config, attachments, writer.papers, writer.failures)
            check_same_library(diff, replace=request.force)
            if request.meaning:
                from zotero_fulltext.sync.vector_update import enable_vectors

                enable_vectors(config)
            if request.folders:
                write_added(root, [*read_added(root), *request.folders])
            listing.folders.save()
            records_changed = writer.set_inventory(listing.inventory())
            report = _Sync(diff, request, IndexUpdate(diff, writer, listing), progress).run()
            report.records_changed = records_changed
            covered_whole_library = not request.keys and not report.postponed
            if report.published and covered_whole_library:
                set_aside = [paper for paper, _ in writer.contents.lost()]
                clear_unused(root, [*writer.papers.values(), *set_aside])
            if os.path.exists(root / VECTORS):
                report.meaning = _keep_vectors(config, request, listing.inventory(), writer, progress)
            return report


def _keep_vectors(
    config: Config, request: Request, inventory: Inventory, writer: IndexWriter, progress: Progress
) -> MeaningReport:
    """Update the vectors. The index is published by now, so a failure here is reported and not raised."""
    from zotero_fulltext.sync.vector_update import update_vectors

    threads = request.workers if request.workers else available_cores()
    try:
        return MeaningReport(*update_vectors(config, inventory.items, writer.papers.values(), threads, progress))
    except UserError as error:
        return MeaningReport(problem=error.message)


def rebuild_index(root: Path) -> Report:
    """Make the index anew from the stored Markdown. It needs neither Zotero nor the PDFs."""
    nothing_to_rebuild = UserError(
        "index_not_published", f"{root} holds nothing to rebuild from. Run `zotero-fulltext convert-new`."
    )
    if not root.is_dir():
        raise nothing_to_rebuild
    with writing_to(root) as scratch, closing(IndexWriter(root, scratch, afresh=True)) as writer:
        if not writer.was_restored:
            raise nothing_to_rebuild
        known_keys = writer.papers.keys() | writer.failures.keys()
        known_keys -= {key for key, failure in writer.failures.items() if failure.reason == "unsupported_type"}
        report = Report(pdfs=len(known_keys), indexed=len(writer.papers))
        report.other_files = sum(not paper.has_pages for paper in writer.papers.values())
        writer.compact()
        report.published = writer.publish()
        report.generation_id = writer.contents.id
        for key, failure in writer.failures.items():
            if failure.reason == "text_lost":
                problem = Problem(
                    key, title="", path=None, reason="text_lost", message=REASONS["text_lost"], indexed=False
                )
                report.problems.append(problem)
        return report


class _Sync:
    """One run: it carries out the planner's steps and jobs, publishes as it goes, and fills in the report."""

    def __init__(self, diff: LibraryDiff, request: Request, index: IndexUpdate, progress: Progress) -> None:
        self._diff = diff
        self._request = request
        self._progress = progress
        self._index = index
        self._failed_attempts = FailedAttempts(diff.config.output_root)
        self._planner = Planner(diff, request, self._failed_attempts)
        self._keys = [key for key in self._planner.keys if key in diff.attachments]
        self._report = Report(pdfs=diff.readable_count())
        self._papers_before = dict(index.papers)
        self._read: set[str] = set()
        self._converted: set[str] = set()
        self._postponed: set[str] = set()
        self._not_improved: set[str] = set()
        self._publish_at = time.monotonic() + _SECONDS_BETWEEN_PUBLICATIONS

    def run(self) -> Report:
        """Do the fast work and publish it, so that it is searchable while the slow work goes on."""
        self._failed_attempts.keep_only(set(self._diff.attachments))
        self._first_pass()
        self._index.compact()
        self._publish()
        self._later_pass()
        self._publish()
        self._count_papers()
        self._list_problems()
        return self._report

    def _first_pass(self) -> None:
        jobs = self._apply_steps()
        self._read = {job.key for job in jobs}
        stage = "Converting"
        while jobs:
            fallback_jobs = []
            for job, outcome in self._run_stage(stage, jobs):
                if fallback_job := self._fall_back(job, outcome):
                    fallback_jobs.append(fallback_job)
                else:
                    self._finish_first_pass(job, outcome)
            jobs = fallback_jobs
            stage = "Falling back to plain text"

    def _apply_steps(self) -> list[Job]:
        """Carry out the steps that read no PDF, and return the jobs for the others."""
        jobs = []
        for key, action, reason in self._planner.steps():
            if action == "remove":
                self._index.remove(key)
                self._report.removed += 1
            elif action == "update":
                self._index.update(key)
            elif action == "skip":
                self._index.fail(key, reason)
            elif action == "postpone":
                self._postponed.add(key)
            elif path := self._diff.attachments[key].path:
                jobs.append(self._planner.first_pass(key, path))
        return jobs

    def _fall_back(self, job: Job, outcome: Outcome) -> Job | None:
        """Record a timeout or crash, and return the next job: plain text, then that without the page to blame."""
        if outcome.failure != "timeout" and outcome.failure != "crashed":
            return None
        if outcome.recipe != PLAIN:
            self._record_failure(job, outcome, outcome.failure, fallback="failed")
            # Without a hash the file could not even be read, so plain text would fare no better.
            can_fall_back = outcome.pdf_sha256 and not job.recipe.pageless_type
            return replace(job, plain_for=outcome.pdf_sha256) if can_fall_back else None
        if outcome.page and len(job.without_pages) < _MOST_PAGES_LEFT_OUT:
            return replace(job, without_pages=(*job.without_pages, outcome.page))
        return None

    def _finish_first_pass(self, job: Job, outcome: Outcome) -> None:
        """Index the job's text, or record why there is none."""
        if outcome.recipe is None or outcome.failure:
            # When the page that was left out is all there is, the file is not thereby corrupt.
            first_failure = self._failed_attempts.get(job.key, FAST) if job.without_pages else None
            self._index.fail(job.key, first_failure.cause if first_failure else outcome.failure)
            return
        self._accept(job, outcome, outcome.recipe)
        if outcome.recipe == PLAIN:
            self._record_plain_fallback(job, outcome)

    def _record_plain_fallback(self, job: Job, outcome: Outcome) -> None:
        attempt = self._failed_attempts.get(job.key, FAST)
        if attempt is None:
            return
        if outcome.drawing_density:
            attempt = replace(attempt, drawing_density=outcome.drawing_density)
        self._failed_attempts.put(replace(attempt, fallback="plain_text"))

    def _later_pass(self) -> None:
        """Do the slow work. A failure here costs nothing, because the paper keeps the text that it has."""
        current = [key for key in self._keys if key not in self._index.failures and key not in self._postponed]
        jobs, postponed = self._planner.later_passes(current, self._read)
        self._postponed.update(postponed)
        for job, outcome in self._run_stage("Reading by OCR or layout model", jobs):
            if not outcome.failure:
                self._accept(job, outcome, job.recipe)
                self._forget_replaced(job, outcome.pdf_sha256)
                continue
            if outcome.pdf_sha256:
                self._record_failure(job, outcome, outcome.failure, fallback="earlier_text")
            if job.purpose == "chosen":
                self._not_improved.add(job.key)

    def _forget_replaced(self, job: Job, pdf_sha256: str) -> None:
        """Forget the stored conversions that rank as high as the chosen one, because a first pass takes the best."""
        store = self._diff.store
        for recipe in store.recipes(pdf_sha256):
            if recipe == job.recipe or recipe.rank < job.recipe.rank:
                continue
            store.forget(pdf_sha256, recipe)
            if recipe.rank > job.recipe.rank:
                declined = FailedAttempt(self._diff.item(job.key), pdf_sha256, recipe, cause="declined")
                self._failed_attempts.note(declined)

    def _run_stage(self, stage: str, jobs: list[Job]) -> Iterator[tuple[Job, Outcome]]:
        """Yield each job as it finishes, and report progress once the caller has dealt with it."""
        if jobs:
            self._progress(stage, 0, len(jobs))
        workers = self._request.workers if self._request.workers else available_cores()
        with closing(run_jobs(jobs, self._diff.store, workers, self._publish_if_due)) as results:
            for done, result in enumerate(results, 1):
                yield result
                self._progress(stage, done, len(jobs))

    def _accept(self, job: Job, outcome: Outcome, recipe: Recipe) -> None:
        """Index the text of a job that succeeded. If the user asked for it, an earlier failure is then resolved."""
        self._index.take(job.key, outcome.pdf_sha256, recipe)
        if outcome.converted:
            self._converted.add(job.key)
        attempt = self._failed_attempts.get(job.key, recipe)
        was_asked_for = bool(self._request.keys) or job.force
        if attempt and attempt.status != "resolved" and was_asked_for:
            self._failed_attempts.put(replace(attempt, status="resolved"))

    def _record_failure(self, job: Job, outcome: Outcome, cause: Cause, fallback: Fallback) -> None:
        attempt = FailedAttempt(
            item=self._diff.item(job.key),
            pdf_sha256=outcome.pdf_sha256,
            recipe=job.recipe,
            cause=cause,
            seconds=outcome.seconds,
            page_count=outcome.page_count,
            drawing_density=outcome.drawing_density,
            fallback=fallback,
        )
        self._failed_attempts.note(attempt)

    def _publish_if_due(self) -> None:
        if time.monotonic() >= self._publish_at and self._index.papers:
            self._publish()

    def _publish(self) -> None:
        started = time.monotonic()
        published, self._report.generation_id = self._index.publish()
        if not published:
            return
        self._report.published = True
        ended = time.monotonic()
        pause = max(_SECONDS_BETWEEN_PUBLICATIONS, _WORK_PER_PUBLICATION * (ended - started))
        self._publish_at = ended + pause

    def _count_papers(self) -> None:
        papers = self._index.papers
        changed = {key for key, paper in papers.items() if paper is not self._papers_before.get(key)}
        self._report.indexed = len(papers)
        self._report.other_files = sum(
            self._diff.first_recipe(key) not in (None, FAST) for key in self._diff.attachments
        )
        self._report.converted = len(self._converted)
        self._report.updated = len(changed - self._converted)
        self._report.postponed = len(self._postponed)

    def _list_problems(self) -> None:
        for key in self._keys:
            paper = self._index.papers.get(key)
            if reason := self._problem_reason(key):
                problem = Problem(
                    attachment_key=key,
                    title=self._diff.item(key).title,
                    path=self._diff.path_text(key),
                    reason=reason,
                    message=REASONS[reason].replace("KEY", key),
                    indexed=paper is not None,
                )
                self._report.problems.append(problem)
            if paper and paper.identity_status == "possible_mismatch":
                mismatch = PossibleMismatch(attachment_key=key, title=self._diff.item(key).title)
                self._report.possible_mismatches.append(mismatch)

    def _problem_reason(self, key: str) -> str | None:
        """Return the key of `REASONS` that says what is wrong with a PDF, if anything is."""
        if key in self._postponed:
            return None
        if failure := self._index.failures.get(key):
            return failure.reason
        paper = self._index.papers[key]
        if key in self._not_improved or self._planner.has_defeated_ocr(paper):
            return "not_improved"
        return paper.shortcoming
