"""Bring the index in line with the Zotero library: convert what differs and publish it, then do the slow work."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.config import Config
from zotero_fulltext.index.lock import writing_to
from zotero_fulltext.index.papers import REASONS
from zotero_fulltext.index.writer import IndexWriter
from zotero_fulltext.subprocesses import available_cores
from zotero_fulltext.sync.cleanup import clear_unused
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.sync.failed_attempts import FailedAttempt, FailedAttempts, Fallback
from zotero_fulltext.sync.index_update import IndexUpdate
from zotero_fulltext.sync.jobs import Job, Outcome
from zotero_fulltext.sync.library_guard import keep_origin
from zotero_fulltext.sync.plan import Planner, Request
from zotero_fulltext.sync.workers import run_jobs
from zotero_fulltext.text.recipes import FAST, PLAIN, Recipe
from zotero_fulltext.zotero.attachments import read_attachments

Progress = Callable[[str, int, int], None]
"""Called with the name of the stage, the number of its PDFs that are done, and their total."""

_DEFEATS = ("timeout", "crashed")
_MOST_PAGES_LEFT_OUT = 3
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
    message: str
    indexed: bool


@dataclass
class Report:
    pdfs: int
    converted: int = 0
    updated: int = 0
    """Changed without converting: new metadata, or a known PDF in another place or under another key."""
    removed: int = 0
    postponed: int = 0
    indexed: int = 0
    published: bool = False
    generation_id: str = ""
    problems: list[Problem] = field(default_factory=list)
    possible_mismatches: list[dict[str, str]] = field(default_factory=list)


def convert_new(config: Config, request: Request | None = None, progress: Progress = lambda *_: None) -> Report:
    """Convert what is new or changed and publish it. Safe to interrupt and to repeat."""
    request = request or Request()
    with writing_to(config.output_root) as scratch:
        attachments = read_attachments(config.zotero_data_directory, config.linked_attachments, scratch)
        with closing(IndexWriter(config.output_root, scratch)) as draft:
            draft.recover({attachment.item.attachment_key for attachment in attachments})
            comparison = LibraryDiff(config, attachments, draft.papers, draft.failures)
            keep_origin(comparison, replace=request.force)
            report = _Sync(comparison, request, draft, progress).run()
            if report.published and not request.keys and not report.postponed:
                clear_unused(
                    config.output_root, [*draft.papers.values(), *(paper for paper, _ in draft.contents.lost())]
                )
            return report


def rebuild_index(root: Path) -> Report:
    """Make the index anew from the stored Markdown. It needs neither Zotero nor the PDFs."""
    nothing = UserError(
        "index_not_published", f"{root} holds nothing to rebuild from. Run `zotero-fulltext convert-new`."
    )
    if not root.is_dir():
        raise nothing
    with writing_to(root) as scratch, closing(IndexWriter(root, scratch, afresh=True)) as draft:
        if not draft.was_restored:
            raise nothing
        report = Report(len(draft.papers.keys() | draft.failures.keys()), indexed=len(draft.papers))
        draft.compact()
        report.published, report.generation_id = draft.publish(), draft.contents.id
        lost = [key for key, failure in draft.failures.items() if failure.reason == "text_lost"]
        report.problems = [Problem(key, "", None, "text_lost", REASONS["text_lost"], False) for key in lost]
        return report


class _Sync:
    def __init__(self, comparison: LibraryDiff, request: Request, draft: IndexWriter, progress: Progress) -> None:
        self.request, self.progress = request, progress
        self.shelf, self.setbacks = IndexUpdate(comparison, draft), FailedAttempts(comparison.config.output_root)
        self.planner = Planner(comparison, request, self.setbacks)
        self.keys = [key for key in self.planner.keys if key in comparison.attachments]
        self.report = Report(len(comparison.attachments))
        self.before = dict(draft.papers)
        self.read: set[str] = set()
        self.converted: set[str] = set()
        self.postponed: set[str] = set()
        self.unimproved: set[str] = set()
        self.publish_at = time.monotonic() + _SECONDS_BETWEEN_PUBLICATIONS
        self.setbacks.keep_only(set(comparison.attachments))

    def run(self) -> Report:
        self._first_pass()
        self.shelf.compact()
        self._publish()
        self._later_pass()
        self._publish()
        self._summarise()
        return self.report

    def _first_pass(self) -> None:
        jobs = []
        for key, action, reason in self.planner.steps():
            if action == "remove":
                self.shelf.remove(key)
                self.report.removed += 1
            elif action == "update":
                self.shelf.update(key)
            elif action == "skip":
                self.shelf.fail(key, reason)
            elif action == "postpone":
                self.postponed.add(key)
            elif path := self.shelf.attachments[key].path:
                jobs.append(self.planner.first_pass(key, path))
        self.read = {job.key for job in jobs}
        stage = "Converting"
        while jobs:
            jobs = [again for job, outcome in self._results(stage, jobs) if (again := self._take_first(job, outcome))]
            stage = "Falling back to plain text"

    def _take_first(self, job: Job, outcome: Outcome) -> Job | None:
        """Returns the job that should follow a defeat: plain text, and then that without the page to blame."""
        is_defeat = outcome.failure in _DEFEATS
        if is_defeat and outcome.recipe != PLAIN:
            self._note(job, outcome, "failed")
            if outcome.pdf_sha256:
                return replace(job, plain_for=outcome.pdf_sha256)
        elif is_defeat and outcome.page and len(job.without_pages) < _MOST_PAGES_LEFT_OUT:
            return replace(job, without_pages=(*job.without_pages, outcome.page))
        if outcome.recipe is None or outcome.failure:
            # When the page that was left out is all there is, the file is not thereby corrupt.
            setback = self.setbacks.get(job.key, FAST) if job.without_pages else None
            self.shelf.fail(job.key, setback.cause if setback else outcome.failure)
            return None
        self._take(job, outcome, outcome.recipe)
        if outcome.recipe == PLAIN and (setback := self.setbacks.get(job.key, FAST)):
            density = outcome.drawing_density or setback.drawing_density
            self.setbacks.put(replace(setback, fallback="plain_text", drawing_density=density))
        return None

    def _later_pass(self) -> None:
        """A failure here costs nothing: the paper keeps the text that it has."""
        settled = [key for key in self.keys if key not in self.shelf.failures and key not in self.postponed]
        jobs, postponed = self.planner.later_passes(settled, self.read)
        self.postponed.update(postponed)
        for job, outcome in self._results("Reading by OCR or layout model", jobs):
            if not outcome.failure:
                self._take(job, outcome, job.recipe)
                self._drop_replaced(job, outcome)
            elif outcome.pdf_sha256:
                self._note(job, outcome, "earlier_text")
            if outcome.failure and job.purpose == "chosen":
                self.unimproved.add(job.key)

    def _drop_replaced(self, job: Job, outcome: Outcome) -> None:
        """A first pass takes the best conversion in the store, so none may outrank the one that was chosen."""
        for recipe in self.shelf.store.recipes(outcome.pdf_sha256):
            if recipe != job.recipe and recipe.rank >= job.recipe.rank:
                self.shelf.store.forget(outcome.pdf_sha256, recipe)
                if recipe.rank > job.recipe.rank:
                    self.setbacks.note(
                        FailedAttempt(self.shelf.attachments[job.key].item, outcome.pdf_sha256, recipe, "declined")
                    )

    def _results(self, stage: str, jobs: list[Job]) -> Iterator[tuple[Job, Outcome]]:
        if jobs:
            self.progress(stage, 0, len(jobs))
        workers = self.request.workers or available_cores()
        with closing(run_jobs(jobs, self.shelf.store, workers, self._publish_if_due)) as results:
            for done, result in enumerate(results, 1):
                yield result
                self.progress(stage, done, len(jobs))

    def _take(self, job: Job, outcome: Outcome, recipe: Recipe) -> None:
        self.shelf.take(job.key, outcome.pdf_sha256, recipe)
        self.converted |= {job.key} if outcome.converted else set()
        if (
            (setback := self.setbacks.get(job.key, recipe))
            and setback.status != "resolved"
            and (self.request.keys or job.force)
        ):
            self.setbacks.put(replace(setback, status="resolved"))

    def _note(self, job: Job, outcome: Outcome, fallback: Fallback) -> None:
        facts = outcome.failure, outcome.seconds, outcome.page_count, outcome.drawing_density
        self.setbacks.note(
            FailedAttempt(self.shelf.attachments[job.key].item, outcome.pdf_sha256, job.recipe, *facts, fallback)
        )

    def _publish_if_due(self) -> None:
        if time.monotonic() >= self.publish_at and self.shelf.papers:
            self._publish()

    def _publish(self) -> None:
        started = time.monotonic()
        published, self.report.generation_id = self.shelf.publish()
        if published:
            pause = max(_SECONDS_BETWEEN_PUBLICATIONS, _WORK_PER_PUBLICATION * (time.monotonic() - started))
            self.report.published, self.publish_at = True, time.monotonic() + pause

    def _summarise(self) -> None:
        self.report.indexed, self.report.converted = len(self.shelf.papers), len(self.converted)
        changed = {key for key, paper in self.shelf.papers.items() if paper is not self.before.get(key)}
        self.report.updated, self.report.postponed = len(changed - self.converted), len(self.postponed)
        for key in self.keys:
            attachment, paper = self.shelf.attachments[key], self.shelf.papers.get(key)
            title = attachment.item.title
            if key not in self.postponed and (reason := self._reason(key)):
                message, path = REASONS[reason].replace("KEY", key), str(attachment.path) if attachment.path else None
                self.report.problems.append(Problem(key, title, path, reason, message, paper is not None))
            if paper and paper.identity_status == "possible_mismatch":
                self.report.possible_mismatches.append({"attachment_key": key, "title": title})

    def _reason(self, key: str) -> str | None:
        if failure := self.shelf.failures.get(key):
            return failure.reason
        paper = self.shelf.papers[key]
        return "not_improved" if key in self.unimproved or self.planner.has_defeated_ocr(paper) else paper.shortcoming
