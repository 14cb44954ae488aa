"""Decide what a run does about each PDF."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from citeproof_shared.errors import UserError
from zotero_fulltext.extract.tessdata import find_tessdata
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.sync.diff import Absence, LibraryDiff, TextFault
from zotero_fulltext.sync.failed_attempts import FailedAttempt, FailedAttempts, LastingFailure
from zotero_fulltext.sync.jobs import Job, Purpose
from zotero_fulltext.text.recipes import FAST, PLAIN, VERSION, Extractor, Recipe

_MOST_PAGES_FOR_SECOND_TRY = 100
"""The layout model takes seconds for each page, which nobody has asked to spend on a book."""

Action = Literal["convert", "update", "remove", "skip", "postpone"]
ConvertReason = Literal["new", "source_changed", "retry", "forced", "outdated_extractor", TextFault]
UpdateReason = Literal["metadata_changed", "records_changed"]
SkipReason = Literal[Absence, LastingFailure, "timeout"]
StepReason = Literal[ConvertReason, UpdateReason, SkipReason, "not_in_zotero"]


@dataclass(frozen=True)
class Request:
    """What the user asks of one run."""

    extractor: Extractor | None = None
    keys: frozenset[str] = frozenset()
    """The attachments or items to deal with; empty means all. What has failed on these is tried again."""
    seconds: float | None = None
    """The time limit for one PDF. None scales it by the pages."""
    workers: int | None = None
    ocr: bool = True
    limit: int | None = None
    """The most PDFs to read."""
    force: bool = False
    """Convert again what is converted already, or has failed."""
    meaning: bool = False
    """Begin to keep a vector for each item. Nothing else downloads a model."""
    folders: tuple[Path, ...] = ()
    """The folders to add to the library for good. The config of the run must already list them."""


class Step(NamedTuple):
    """What the first pass does about one attachment, and why. A postponed step keeps the reason that it had."""

    key: str
    action: Action
    reason: StepReason


class Planner:
    """Plans a run in two parts: the first pass by the fast extractor, and the slow work by OCR or the layout model."""

    def __init__(self, comparison: LibraryDiff, request: Request, setbacks: FailedAttempts) -> None:
        self._diff = comparison
        self._config = comparison.config
        self._failed_attempts = setbacks
        self._request = replace(request, keys=_attachment_keys(request.keys, comparison))
        self.keys = comparison.all_keys()
        """The attachments that this run deals with."""
        if request.keys:
            self.keys = [key for key in self.keys if key in self._request.keys]

    def steps(self) -> list[Step]:
        """Return the steps of the first pass. An attachment that is current has none."""
        steps = []
        for key in self.keys:
            if step := self._step(key):
                steps.append(step)
        # What has failed before comes last, so that it cannot use up a limit run after run.
        steps.sort(key=lambda step: step.reason == "retry")
        postponed = self._keys_beyond_limit(steps)
        return [step._replace(action="postpone") if step.key in postponed else step for step in steps]

    def first_pass(self, key: str, path: Path) -> Job:
        """Return the job that carries out a `convert` step."""
        recipe = self._diff.first_recipe(key) or FAST
        failure = self._active_failure(key, FAST) if recipe == FAST else None
        return Job(
            key,
            path,
            recipe,
            purpose="first",
            seconds=self._request.seconds,
            plain_for=failure.pdf_sha256 if failure else "",
            force=self._request.force,
        )

    def later_passes(self, keys: list[str], read: set[str]) -> tuple[list[Job], list[str]]:
        """Return the slow jobs for these keys, shortest paper first, and the keys that the limit postpones.

        The PDFs that the first pass has `read` count against the limit once, so their slow work is never postponed.
        """
        papers = self._diff.papers
        jobs = []
        for key in keys:
            if key not in papers:
                continue
            if job := self._later_pass(papers[key]):
                jobs.append(job)
        jobs.sort(key=lambda job: papers[job.key].page_count)
        if not self._request.limit:
            return jobs, []
        room = self._request.limit - len(read)
        unread = [job.key for job in jobs if job.key not in read]
        postponed = set(unread[room:])
        return [job for job in jobs if job.key not in postponed], sorted(postponed)

    def returns_to_fast(self, key: str) -> bool:
        """Return whether the user gives up a better conversion. That takes naming the attachment."""
        return self._request.extractor == "fast" and key in self._request.keys

    def has_defeated_ocr(self, paper: IndexedPdf) -> bool:
        """Return whether the paper needs OCR, and OCR has failed on it before."""
        if paper.shortcoming != "needs_ocr":
            return False
        return self._failed_before(paper, Recipe("fast", self._config.ocr_languages))

    def _keys_beyond_limit(self, steps: list[Step]) -> set[str]:
        """Return the keys of the conversions that the limit leaves out, and of the removals that wait for those."""
        if not self._request.limit:
            return set()
        conversions = [step for step in steps if step.action == "convert"]
        beyond = conversions[self._request.limit :]
        postponed = {step.key for step in beyond}
        # A PDF that has got a new key stays in the index under its old one until its turn comes.
        waiting_parents = {self._diff.item(step.key).parent_key for step in beyond if step.reason == "new"}
        waiting_parents.discard("")
        for step in steps:
            if step.action == "remove" and self._diff.item(step.key).parent_key in waiting_parents:
                postponed.add(step.key)
        return postponed

    def _step(self, key: str) -> Step | None:
        diff = self._diff
        if key not in diff.attachments:
            return Step(key, "remove", "not_in_zotero")
        if absence := diff.absence(key):
            return Step(key, "skip", absence)
        lasting_failure = diff.lasting_failure(key)
        if lasting_failure and not self._request.force:
            return Step(key, "skip", lasting_failure)
        paper = diff.papers.get(key)
        if paper and diff.is_same_file(paper):
            return self._step_for_unchanged_pdf(key, paper)
        if self._user_skipped(key) or self._timed_out_with_no_fallback(key):
            return Step(key, "skip", "timeout")
        if diff.known_failure(key):
            return Step(key, "convert", "retry")
        return Step(key, "convert", "source_changed" if paper else "new")

    def _step_for_unchanged_pdf(self, key: str, paper: IndexedPdf) -> Step | None:
        if self._request.force:
            return Step(key, "convert", "forced")
        if self._is_outdated(paper):
            return Step(key, "convert", "outdated_extractor")
        # The Markdown of a named attachment is hashed even if it looks unchanged.
        is_named = key in self._request.keys
        is_up_to_date = self._diff.is_up_to_date(paper)
        if is_up_to_date and not is_named:
            return None
        if fault := self._diff.text_fault(paper, rehash=is_named):
            return Step(key, "convert", fault)
        if is_up_to_date:
            return None
        if self._diff.has_same_metadata(paper):
            return Step(key, "update", "records_changed")
        return Step(key, "update", "metadata_changed")

    def _is_outdated(self, paper: IndexedPdf) -> bool:
        """Return whether an unchanged PDF needs the first pass again."""
        recipe = paper.recipe
        if recipe.is_slow:
            return False
        if recipe.version != VERSION:
            return True
        return recipe == PLAIN and not self._failed_before(paper, FAST)

    def _user_skipped(self, key: str) -> bool:
        """Return whether the user has said to skip a file that cannot even be read in time."""
        failure = self._active_failure(key, FAST)
        return failure is not None and failure.status == "skipped" and not failure.pdf_sha256

    def _timed_out_with_no_fallback(self, key: str) -> bool:
        """Return whether this very file, which is no PDF, has used up the time that this run would give it."""
        if self._diff.first_recipe(key) == FAST or self._diff.known_failure(key) != "timeout":
            return False
        failure = self._active_failure(key, FAST)
        return failure is not None and bool(failure.pdf_sha256)

    def _later_pass(self, paper: IndexedPdf) -> Job | None:
        """Return the slow job for a paper that is already in the index, if it needs one."""
        key = paper.item.attachment_key
        path = self._diff.attachments[key].path
        if path is None or not paper.has_pages or self._must_keep_text(paper):
            return None
        recipe, purpose = self._best_recipe(paper)
        is_repeat = recipe == paper.recipe
        if is_repeat and not (self._request.force and recipe.is_slow):
            return None
        if not is_repeat and self._failed_before(paper, recipe, purpose):
            return None
        tessdata = self._tessdata if self._ocr_languages(paper) else None
        return Job(key, path, recipe, purpose, self._request.seconds, tessdata, force=is_repeat)

    def _must_keep_text(self, paper: IndexedPdf) -> bool:
        """Return whether no slow work may replace the paper's text in this run."""
        recipe = paper.recipe
        is_extractor_named = self._request.extractor is not None and paper.item.attachment_key in self._request.keys
        if recipe.is_by_model and not is_extractor_named:
            return True
        # Another conversion would lose the pages that only OCR can read.
        if recipe.ocr and not self._ocr_languages(paper):
            return True
        # The fast extractor has timed out or crashed on this PDF.
        return recipe == PLAIN and not self._wants_layout(paper)

    def _best_recipe(self, paper: IndexedPdf) -> tuple[Recipe, Purpose]:
        """Return the recipe that the paper should have, and whether it was chosen or is a second try."""
        current = paper.recipe
        languages = self._ocr_languages(paper)
        if self._wants_layout(paper):
            layout = Recipe("layout", languages)
            can_use_fast = current.method != "layout" and current != PLAIN
            if can_use_fast and self._failed_before(paper, layout):
                return Recipe("fast", languages), "chosen"
            return layout, "chosen"
        if _deserves_second_try(paper) and not self.returns_to_fast(paper.item.attachment_key):
            return Recipe("layout"), "second_try"
        return Recipe("fast", languages), "chosen"

    def _wants_layout(self, paper: IndexedPdf) -> bool:
        """Return whether the layout extractor is chosen for this run, or was chosen for this paper before."""
        if self.returns_to_fast(paper.item.attachment_key):
            return False
        extractor = self._request.extractor if self._request.extractor else self._config.extractor
        return extractor == "layout" or paper.recipe.method == "layout"

    def _ocr_languages(self, paper: IndexedPdf) -> str:
        """Return the languages in which to read the paper by OCR. They are empty if OCR is needless or unavailable."""
        needs_ocr = bool(paper.recipe.ocr) or paper.shortcoming == "needs_ocr"
        if needs_ocr and self._tessdata:
            return self._config.ocr_languages
        return ""

    def _failed_before(self, paper: IndexedPdf, recipe: Recipe, purpose: Purpose = "chosen") -> bool:
        """Return whether an earlier failure of this recipe on the same bytes rules out another try."""
        failure = self._active_failure(paper.item.attachment_key, recipe)
        if failure is None or failure.pdf_sha256 != paper.pdf_sha256:
            return False
        # A recipe that only read no better can still be chosen.
        return failure.cause != "no_better" or purpose == "second_try"

    def _active_failure(self, key: str, recipe: Recipe) -> FailedAttempt | None:
        """Return the failed attempt on this attachment, unless the request asks for another try."""
        attempt = self._failed_attempts.get(key, recipe)
        if attempt is None or key in self._request.keys:
            return None
        if self._request.force and not attempt.is_user_decision:
            return None
        return attempt if attempt.stands(self._request.seconds) else None

    @cached_property
    def _tessdata(self) -> Path | None:
        """Return the folder of Tesseract's language data, or None if this run cannot use OCR."""
        return find_tessdata(self._config.ocr_languages) if self._request.ocr else None


def _deserves_second_try(paper: IndexedPdf) -> bool:
    """Return whether the fast extractor's text is poor in a way that the layout model may fix. It adds no text."""
    if paper.quality == "good" or paper.recipe != FAST:
        return False
    has_all_its_text = paper.shortcoming in (None, "unusable_text")
    return has_all_its_text and paper.page_count <= _MOST_PAGES_FOR_SECOND_TRY


def _attachment_keys(keys: frozenset[str], diff: LibraryDiff) -> frozenset[str]:
    """Return the attachments that these keys name. An item's key stands for all its PDFs."""
    if not keys:
        return keys
    items = [attachment.item for attachment in diff.attachments.values()]
    items += [paper.item for paper in diff.papers.values()]
    named = [item for item in items if item.attachment_key in keys or item.parent_key in keys]
    attachment_keys = frozenset(item.attachment_key for item in named)
    parent_keys = {item.parent_key for item in named}
    if unknown := keys - attachment_keys - parent_keys:
        raise UserError(
            "attachment_not_found",
            f"No file has the key {', '.join(sorted(unknown))}. Take attachment_key from a search hit.",
        )
    return attachment_keys
