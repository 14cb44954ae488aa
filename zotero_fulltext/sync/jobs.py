"""One PDF's conversion, as a worker process carries it out."""

import hashlib
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol

from citeproof_shared.stamps import sha256_file
from zotero_fulltext.extract import Ocr, Pdf, UnreadablePdf
from zotero_fulltext.text.recipes import PLAIN, VERSION, Recipe
from zotero_fulltext.text.store import ConversionStore, Extraction

_READING_SECONDS = 600
"""A cloud folder may have to download the file first."""
_PLAIN_PAGE_SECONDS = (5, 30)
_LARGEST_IN_MEMORY = 32_000_000
_LEAST_GAIN = 0.02


@dataclass(frozen=True)
class Job:
    key: str
    path: Path
    recipe: Recipe
    purpose: Literal["first", "second_try", "chosen"] = "first"
    """A first pass takes any better conversion that exists. A second try is kept only if it reads better."""
    seconds: float | None = None
    """None scales the time by the pages."""
    tessdata: Path | None = None
    plain_for: str = ""
    """The hash of a file that has defeated this recipe, and so is read as plain text."""
    without_pages: tuple[int, ...] = ()
    force: bool = False
    """Do not take an earlier conversion by this recipe."""

    def recipe_for(self, pdf_sha256: str) -> Recipe:
        return PLAIN if pdf_sha256 == self.plain_for else self.recipe


@dataclass(frozen=True)
class Outcome:
    pdf_sha256: str = ""
    recipe: Recipe | None = None
    converted: bool = False
    """False when an earlier conversion of the same bytes was found."""
    failure: str = ""
    seconds: float = 0
    """The time that was allowed."""
    page_count: int = 0
    drawing_density: float = 0
    page: int = 0
    """The page that the plain fallback was reading."""


class Watch(Protocol):
    def __call__(self, so_far: Outcome) -> None:
        """Start the clock anew at `so_far.seconds`. If the process dies now, `so_far` is what is known."""


def budget(recipe: Recipe, pages: int) -> int:
    """In seconds: at least ten times what the work takes on two slow cores."""
    per_page = 0.5 + 15 * (recipe.method == "layout") + 60 * bool(recipe.ocr)
    return round(60 + per_page * pages)


def run(job: Job, store: ConversionStore, watch: Watch) -> Outcome:
    watch(Outcome(seconds=job.seconds or _READING_SECONDS))
    try:
        before = job.path.stat()
        # Bytes in memory cannot change while they are converted, nor keep Windows from moving the file.
        pdf: Pdf = job.path.read_bytes() if before.st_size <= _LARGEST_IN_MEMORY else job.path
        pdf_sha256 = hashlib.sha256(pdf).hexdigest() if isinstance(pdf, bytes) else sha256_file(pdf)
    except OSError as error:
        return Outcome(failure="missing" if isinstance(error, FileNotFoundError) else "unreadable")
    outcome = Outcome(pdf_sha256, recipe := job.recipe_for(pdf_sha256))
    if found := finished(job, pdf_sha256, store):
        return replace(outcome, recipe=found)
    try:
        extraction, outcome = _extract(job, recipe, pdf, outcome, watch)
        after = before if isinstance(pdf, bytes) else job.path.stat()
    except UnreadablePdf as error:
        return replace(outcome, failure=error.reason)
    except Exception as error:  # A fault of ours on one odd PDF must not cost the user the other papers.
        print(f"{job.path.name!r} could not be converted: {error!r}", file=sys.stderr)
        return replace(outcome, failure="crashed")
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        return Outcome(failure="unreadable")
    if job.purpose == "second_try" and not _is_better(extraction, pdf_sha256, store):
        return replace(outcome, failure="no_better")
    store.save(pdf_sha256, recipe, extraction)
    return replace(outcome, converted=True)


def finished(job: Job, pdf_sha256: str, store: ConversionStore) -> Recipe | None:
    """The recipe of a stored conversion that makes this job needless."""
    wanted = job.recipe_for(pdf_sha256)

    def serves(recipe: Recipe) -> bool:
        is_at_least_as_good = recipe.rank >= wanted.rank and (recipe.version == VERSION or recipe.is_slow)
        return not job.force if recipe == wanted else job.purpose == "first" and is_at_least_as_good

    return next((r for r in store.recipes(pdf_sha256) if serves(r) and store.find(pdf_sha256, r)), None)


def _is_better(extraction: Extraction, pdf_sha256: str, store: ConversionStore) -> bool:
    earlier = [found[1].quality.score for r in store.recipes(pdf_sha256) if (found := store.find(pdf_sha256, r))]
    return extraction.conversion.quality.score >= max(earlier, default=0) + _LEAST_GAIN


def _extract(job: Job, recipe: Recipe, pdf: Pdf, outcome: Outcome, watch: Watch) -> tuple[Extraction, Outcome]:
    watch(replace(outcome, seconds=budget(recipe, 0)))  # Loading a library is not the PDF's doing.
    # Only workers load PyMuPDF, and only those that need it load the model.
    from zotero_fulltext.extract import fast, plain
    from zotero_fulltext.extract import pdf as document

    watch(outcome := replace(outcome, seconds=job.seconds or budget(recipe, 0)))
    with document.opened(pdf) as opened:
        pages = opened.page_count
        density = document.drawing_density(opened) if recipe == PLAIN or recipe.is_slow else 0
        outcome = replace(outcome, page_count=pages, drawing_density=density)
        if recipe == PLAIN:
            least, most = _PLAIN_PAGE_SECONDS
            each, ending = min(max(job.seconds or most, least), most), budget(recipe, pages)

            def starting(page: int) -> None:
                watch(replace(outcome, page=page, seconds=each if page else ending))

            return plain.extract(opened, job.without_pages, starting), outcome
        watch(outcome := replace(outcome, seconds=job.seconds or budget(recipe, pages)))
        ocr = Ocr(job.tessdata, recipe.ocr) if job.tessdata and recipe.ocr else None
        if recipe.method == "fast":
            return fast.extract(opened, ocr), outcome
        from zotero_fulltext.extract import layout

        return layout.extract(opened, ocr), outcome
