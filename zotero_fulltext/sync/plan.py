"""Decide what a run does about each PDF."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from citeproof_shared.errors import UserError
from zotero_fulltext.extract.tessdata import find_tessdata
from zotero_fulltext.index.papers import IndexedPdf
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.sync.failed_attempts import FailedAttempt, FailedAttempts
from zotero_fulltext.sync.jobs import Job
from zotero_fulltext.text.recipes import FAST, PLAIN, VERSION, Extractor, Recipe

_LONGEST_SECOND_TRY = 100
"""In pages. The model takes seconds for each, which nobody has asked to spend on a book."""


@dataclass(frozen=True)
class Request:
    """What the user asks of one run."""

    extractor: Extractor | None = None
    keys: frozenset[str] = frozenset()
    """The attachments or items to deal with; empty means all. What has failed on these is tried again."""
    seconds: float | None = None
    workers: int | None = None
    ocr: bool = True
    limit: int | None = None
    """The most PDFs to read."""
    force: bool = False
    """Convert again what is converted already, or has failed."""


Action = Literal["convert", "update", "remove", "skip", "postpone"]


class Step(NamedTuple):
    key: str
    action: Action
    reason: str


class Planner:
    def __init__(self, comparison: LibraryDiff, request: Request, setbacks: FailedAttempts) -> None:
        self._comparison, self._config, self._setbacks = comparison, comparison.config, setbacks
        self._request = replace(request, keys=_attachment_keys(request.keys, comparison))
        self.keys = [key for key in comparison.all_keys() if key in self._request.keys or not request.keys]

    def steps(self) -> list[Step]:
        """All but the slow work. What has failed before comes last, so that it cannot use up a limit run after run."""
        steps = sorted(filter(None, map(self._step, self.keys)), key=lambda step: step.reason == "retry")
        beyond = (
            [step for step in steps if step.action == "convert"][self._request.limit :] if self._request.limit else []
        )
        postponed = {step.key for step in beyond}
        # A re-keyed PDF stays under its old key until its turn comes.
        waiting = {self._comparison.item(step.key).parent_key for step in beyond if step.reason == "new"} - {""}
        postponed |= {
            key for key, action, _ in steps if action == "remove" and self._comparison.item(key).parent_key in waiting
        }
        return [step._replace(action="postpone") if step.key in postponed else step for step in steps]

    def first_pass(self, key: str, path: Path) -> Job:
        setback, request = self._standing(key, FAST), self._request
        return Job(
            key,
            path,
            FAST,
            "first",
            request.seconds,
            plain_for=setback.pdf_sha256 if setback else "",
            force=request.force,
        )

    def later_passes(self, keys: list[str], read: set[str]) -> tuple[list[Job], list[str]]:
        """The slow work, shortest paper first, and the keys for which the limit leaves no room beside those `read`."""
        papers, attachments, jobs = self._comparison.papers, self._comparison.attachments, []
        for key in keys:
            if key in papers and (path := attachments[key].path) and (job := self._later_pass(papers[key], path)):
                jobs.append(job)
        jobs.sort(key=lambda job: papers[job.key].page_count)
        further = [job.key for job in jobs if job.key not in read]
        postponed = set(further[self._request.limit - len(read) :] if self._request.limit else ())
        return [job for job in jobs if job.key not in postponed], sorted(postponed)

    def _step(self, key: str) -> Step | None:
        comparison, paper = self._comparison, self._comparison.papers.get(key)
        if key not in comparison.attachments:
            return Step(key, "remove", "not_in_zotero")
        if reason := comparison.absence(key) or (not self._request.force and comparison.lasting_failure(key)):
            return Step(key, "skip", reason)
        if paper and comparison.is_same_file(paper):
            if self._request.force or self._is_outdated(paper):
                return Step(key, "convert", "forced" if self._request.force else "outdated_extractor")
            fault = comparison.text_fault(paper, rehash=True) if self._request.keys else None
            if not fault and comparison.is_up_to_date(paper):
                return None
            fault = fault or comparison.text_fault(paper)
            changed = "records_changed" if comparison.has_same_metadata(paper) else "metadata_changed"
            return Step(key, "convert", fault) if fault else Step(key, "update", changed)
        if self._is_given_up(key):
            return Step(key, "skip", "timeout")
        return Step(key, "convert", "retry" if comparison.known_failure(key) else "source_changed" if paper else "new")

    def _is_outdated(self, paper: IndexedPdf) -> bool:
        """Whether an unchanged PDF needs the first pass again."""
        recipe = paper.recipe
        if recipe.is_slow:
            return False
        return recipe.version != VERSION or (recipe == PLAIN and not self._is_barred(paper, FAST))

    def _is_given_up(self, key: str) -> bool:
        """The user has said to skip a file that cannot even be read in time."""
        setback = self._standing(key, FAST)
        return setback is not None and setback.status == "skipped" and not setback.pdf_sha256

    def returns_to_fast(self, key: str) -> bool:
        """A better conversion is given up only for an attachment that is named."""
        return self._request.extractor == "fast" and key in self._request.keys

    def _later_pass(self, paper: IndexedPdf, path: Path) -> Job | None:
        """The slow work on a paper that is already in the index: OCR, or the layout model."""
        key, have = paper.item.attachment_key, paper.recipe
        if have.is_by_model and not (self._request.extractor and key in self._request.keys):
            return None
        chosen = self._request.extractor or self._config.extractor
        wants_layout = (chosen == "layout" or have.method == "layout") and not self.returns_to_fast(key)
        needs_ocr = have.ocr or paper.shortcoming == "needs_ocr"
        ocr = self._config.ocr_languages if needs_ocr and self._tessdata else ""
        if (have.ocr and not ocr) or (have == PLAIN and not wants_layout):
            return None
        job = Job(key, path, Recipe("fast", ocr), "chosen", self._request.seconds, self._tessdata if ocr else None)
        if wants_layout:
            job = replace(job, recipe=Recipe("layout", ocr))
            if self._is_barred(paper, job.recipe) and have.method != "layout" and have != PLAIN:
                job = replace(job, recipe=Recipe("fast", ocr))
        elif have == FAST and self._is_poor(paper) and not self.returns_to_fast(key):
            job = replace(job, recipe=Recipe("layout"), purpose="second_try")
        if job.recipe == have:
            return replace(job, force=True) if self._request.force and have.is_slow else None
        return None if self._is_barred(paper, job.recipe, job.purpose) else job

    def has_defeated_ocr(self, paper: IndexedPdf) -> bool:
        return paper.shortcoming == "needs_ocr" and self._is_barred(paper, Recipe("fast", self._config.ocr_languages))

    @staticmethod
    def _is_poor(paper: IndexedPdf) -> bool:
        """For another reason than a lack of text, which no arrangement can mend."""
        has_its_text = paper.shortcoming in (None, "unusable_text")
        return paper.quality != "good" and has_its_text and paper.page_count <= _LONGEST_SECOND_TRY

    def _is_barred(self, paper: IndexedPdf, recipe: Recipe, purpose: str = "chosen") -> bool:
        setback = self._standing(paper.item.attachment_key, recipe)
        if setback is None or setback.pdf_sha256 != paper.pdf_sha256:
            return False
        return setback.cause != "no_better" or purpose == "second_try"

    def _standing(self, key: str, recipe: Recipe) -> FailedAttempt | None:
        setback = self._setbacks.get(key, recipe)
        if (
            setback is None
            or key in self._request.keys
            or (self._request.force and setback.status == "pending" and setback.cause != "declined")
        ):
            return None
        return setback if setback.stands(self._request.seconds) else None

    @cached_property
    def _tessdata(self) -> Path | None:
        return find_tessdata(self._config.ocr_languages) if self._request.ocr else None


def _attachment_keys(keys: frozenset[str], comparison: LibraryDiff) -> frozenset[str]:
    """An item's key stands for all its PDFs."""
    if not keys:
        return keys
    items = [known.item for known in comparison.attachments.values()] + [p.item for p in comparison.papers.values()]
    named = [item for item in items if not keys.isdisjoint((item.attachment_key, item.parent_key))]
    if unknown := keys - {key for item in named for key in (item.attachment_key, item.parent_key)}:
        raise UserError(
            "attachment_not_found",
            f"Zotero has no PDF under the key {', '.join(sorted(unknown))}. Take attachment_key from a search hit.",
        )
    return frozenset(item.attachment_key for item in named)
