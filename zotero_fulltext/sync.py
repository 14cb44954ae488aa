"""Bring the index in line with the Zotero library: convert what differs and publish it, then do the slow work."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace

from citeproof_shared.errors import UserError
from zotero_fulltext.config import Config
from zotero_fulltext.index.draft import Draft
from zotero_fulltext.index.ownership import writing_to
from zotero_fulltext.index.papers import REASONS
from zotero_fulltext.jobs import Job, Outcome
from zotero_fulltext.planning import Planner, Request
from zotero_fulltext.recipes import FAST, PLAIN, Recipe
from zotero_fulltext.setbacks import Fallback, Setback, Setbacks
from zotero_fulltext.shelf import Shelf
from zotero_fulltext.workers import available_cores, carry_out
from zotero_fulltext.zotero.attachments import Attachment, read_attachments

Progress = Callable[[str, int, int], None]
"""Called with the name of the stage, the number of its PDFs that are done, and their total."""

_DEFEATS = ("timeout", "crashed")
_MOST_PAGES_LEFT_OUT = 3
_SECONDS_BETWEEN_PUBLICATIONS = 30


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
    removed: int = 0
    indexed: int = 0
    published: bool = False
    generation_id: str = ""
    problems: list[Problem] = field(default_factory=list)
    possible_mismatches: list[dict[str, str]] = field(default_factory=list)


def convert_new(config: Config, request: Request | None = None, progress: Progress = lambda *_: None) -> Report:
    """Convert what is new or changed and publish it. Safe to interrupt and to repeat."""
    try:
        with writing_to(config.output_root) as scratch:
            attachments = read_attachments(config.zotero_data_directory, config.linked_attachments, scratch)
            request = _with_attachment_keys(request or Request(), attachments)
            with closing(Draft(config.output_root, scratch)) as draft:
                return _Sync(config, request, draft, attachments, progress).run()
    except OSError as error:
        raise UserError(
            "file_unavailable",
            f"{error.filename or config.output_root}: {error.strerror or error}. The published index is whole. "
            "Check free space, permissions and the config's output_root, then run this again.",
        ) from error


def _with_attachment_keys(request: Request, attachments: list[Attachment]) -> Request:
    """An item's key stands for all its PDFs."""
    named = [a.item for a in attachments if not request.keys.isdisjoint((a.item.attachment_key, a.item.parent_key))]
    if unknown := request.keys - {key for item in named for key in (item.attachment_key, item.parent_key)}:
        raise UserError(
            "attachment_not_found",
            f"Zotero has no PDF under the key {', '.join(sorted(unknown))}. Take attachment_key from a search hit.",
        )
    return replace(request, keys=frozenset(item.attachment_key for item in named))


class _Sync:
    def __init__(
        self, config: Config, request: Request, draft: Draft, attachments: list[Attachment], progress: Progress
    ) -> None:
        self.request, self.progress = request, progress
        self.shelf, self.setbacks = Shelf(config, draft, attachments), Setbacks(config.output_root)
        self.planner = Planner(config, request, self.setbacks)
        self.report = Report(len(attachments))
        self.converted: set[str] = set()
        self.unimproved: set[str] = set()
        self.keys = [key for key in self.shelf.attachments if key in request.keys or not request.keys_only]
        if request.keys_only:
            self.shelf.failures = {key: failure for key, failure in draft.failures.items() if key not in request.keys}
        else:
            self.report.removed = self.shelf.remove_departed()
            self.setbacks.keep_only(set(self.shelf.attachments))

    def run(self) -> Report:
        self._first_pass()
        self._publish()
        self._later_pass()
        self._publish()
        self._summarise()
        return self.report

    def _first_pass(self) -> None:
        jobs = []
        for key in self.keys:
            is_settled, paper = self.shelf.settle(key), self.shelf.papers.get(key)
            is_outdated = paper and key not in self.shelf.failures and self.planner.is_outdated(paper)
            if not is_settled and self.planner.is_given_up(key):
                self.shelf.fail(key, "timeout")
            elif (is_outdated or not is_settled) and (path := self.shelf.attachments[key].path):
                jobs.append(self.planner.first_pass(key, path))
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
        jobs = []
        for key in self.keys:
            paper, path = self.shelf.papers.get(key), self.shelf.attachments[key].path
            if paper and path and key not in self.shelf.failures and (job := self.planner.later_pass(paper, path)):
                jobs.append(job)
        jobs.sort(key=lambda job: self.shelf.papers[job.key].page_count)
        published_at = time.monotonic()
        for job, outcome in self._results("Reading by OCR or layout model", jobs):
            if not outcome.failure:
                self._take(job, outcome, job.recipe)
                self._drop_replaced(job, outcome)
            elif outcome.pdf_sha256:
                self._note(job, outcome, "earlier_text")
            if outcome.failure and job.purpose == "chosen":
                self.unimproved.add(job.key)
            if time.monotonic() - published_at > _SECONDS_BETWEEN_PUBLICATIONS:
                self._publish()
                published_at = time.monotonic()

    def _drop_replaced(self, job: Job, outcome: Outcome) -> None:
        """A first pass takes the best conversion in the store, so none may outrank the one that was chosen."""
        for recipe in self.shelf.store.recipes(outcome.pdf_sha256):
            if recipe != job.recipe and recipe.rank >= job.recipe.rank:
                self.shelf.store.forget(outcome.pdf_sha256, recipe)
                if recipe.rank > job.recipe.rank:
                    self.setbacks.note(
                        Setback(self.shelf.attachments[job.key].item, outcome.pdf_sha256, recipe, "declined")
                    )

    def _results(self, stage: str, jobs: list[Job]) -> Iterator[tuple[Job, Outcome]]:
        if jobs:
            self.progress(stage, 0, len(jobs))
        with closing(carry_out(jobs, self.shelf.store, self.request.workers or available_cores())) as results:
            for done, result in enumerate(results, 1):
                yield result
                self.progress(stage, done, len(jobs))

    def _take(self, job: Job, outcome: Outcome, recipe: Recipe) -> None:
        self.shelf.take(job.key, outcome.pdf_sha256, recipe)
        self.converted |= {job.key} if outcome.converted else set()
        if (setback := self.setbacks.get(job.key, recipe)) and setback.status != "resolved" and self.request.keys:
            self.setbacks.put(replace(setback, status="resolved"))

    def _note(self, job: Job, outcome: Outcome, fallback: Fallback) -> None:
        facts = outcome.failure, outcome.seconds, outcome.page_count, outcome.drawing_density
        self.setbacks.note(
            Setback(self.shelf.attachments[job.key].item, outcome.pdf_sha256, job.recipe, *facts, fallback)
        )

    def _publish(self) -> None:
        published, self.report.generation_id = self.shelf.publish()
        self.report.published |= published

    def _summarise(self) -> None:
        self.report.indexed, self.report.converted = len(self.shelf.papers), len(self.converted)
        for key in self.keys:
            attachment, paper = self.shelf.attachments[key], self.shelf.papers.get(key)
            title, path = attachment.item.title, str(attachment.path) if attachment.path else None
            if reason := self._reason(key):
                message = REASONS[reason].replace("KEY", key)
                self.report.problems.append(Problem(key, title, path, reason, message, paper is not None))
            if paper and paper.identity_status == "possible_mismatch":
                self.report.possible_mismatches.append({"attachment_key": key, "title": title})

    def _reason(self, key: str) -> str | None:
        if failure := self.shelf.failures.get(key):
            return failure.reason
        paper = self.shelf.papers[key]
        return "not_improved" if key in self.unimproved or self.planner.has_defeated_ocr(paper) else paper.shortcoming
