"""Decide which conversion a PDF should get next."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import Paper
from zotero_fulltext.jobs import Job
from zotero_fulltext.recipes import FAST, PLAIN, VERSION, Extractor, Recipe
from zotero_fulltext.setbacks import Setback, Setbacks
from zotero_fulltext.tessdata import find_tessdata

_LONGEST_SECOND_TRY = 100
"""In pages. The model takes seconds for each, which nobody has asked to spend on a book."""


@dataclass(frozen=True)
class Request:
    """What the user asks of one run."""

    extractor: Extractor | None = None
    keys: frozenset[str] = frozenset()
    """The attachments that `extractor` is for; empty means all. What has failed on these is tried again."""
    seconds: float | None = None
    workers: int | None = None
    ocr: bool = True
    keys_only: bool = False
    """Leave every other attachment as it is."""


class Planner:
    def __init__(self, config: Config, request: Request, setbacks: Setbacks) -> None:
        self._config, self._request, self._setbacks = config, request, setbacks

    def first_pass(self, key: str, path: Path) -> Job:
        setback = self._standing(key, FAST)
        return Job(key, path, FAST, seconds=self._request.seconds, plain_for=setback.pdf_sha256 if setback else "")

    def is_outdated(self, paper: Paper) -> bool:
        """Whether an unchanged PDF needs the first pass again."""
        recipe = paper.recipe
        if recipe.is_slow:
            return False
        return recipe.version != VERSION or (recipe == PLAIN and not self._is_barred(paper, FAST))

    def is_given_up(self, key: str) -> bool:
        """The user has said to skip a file that cannot even be read in time."""
        setback = self._standing(key, FAST)
        return setback is not None and setback.status == "skipped" and not setback.pdf_sha256

    def returns_to_fast(self, key: str) -> bool:
        """A better conversion is given up only for an attachment that is named."""
        return self._request.extractor == "fast" and key in self._request.keys

    def later_pass(self, paper: Paper, path: Path) -> Job | None:
        """The slow work on a paper that is already in the index: OCR, or the layout model."""
        key, have = paper.item.attachment_key, paper.recipe
        is_addressed = not self._request.keys or key in self._request.keys
        chosen = (is_addressed and self._request.extractor) or self._config.extractor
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
        return None if job.recipe == have or self._is_barred(paper, job.recipe, job.purpose) else job

    def has_defeated_ocr(self, paper: Paper) -> bool:
        return paper.shortcoming == "needs_ocr" and self._is_barred(paper, Recipe("fast", self._config.ocr_languages))

    @staticmethod
    def _is_poor(paper: Paper) -> bool:
        """For another reason than a lack of text, which no arrangement can mend."""
        has_its_text = paper.shortcoming in (None, "unusable_text")
        return paper.quality != "good" and has_its_text and paper.page_count <= _LONGEST_SECOND_TRY

    def _is_barred(self, paper: Paper, recipe: Recipe, purpose: str = "chosen") -> bool:
        setback = self._standing(paper.item.attachment_key, recipe)
        if setback is None or setback.pdf_sha256 != paper.pdf_sha256:
            return False
        return setback.cause != "no_better" or purpose == "second_try"

    def _standing(self, key: str, recipe: Recipe) -> Setback | None:
        setback = self._setbacks.get(key, recipe)
        return setback if setback and key not in self._request.keys and setback.stands(self._request.seconds) else None

    @cached_property
    def _tessdata(self) -> Path | None:
        return find_tessdata(self._config.ocr_languages) if self._request.ocr else None
