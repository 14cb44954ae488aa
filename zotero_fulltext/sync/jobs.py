"""One file's conversion, as a worker process carries it out."""

import hashlib
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol

from citeproof_shared.stamps import sha256_file
from zotero_fulltext.extract import Ocr, Pdf, UnreadablePdf, files
from zotero_fulltext.sync.failed_attempts import LASTING_FAILURES, LastingFailure
from zotero_fulltext.text.file_types import PagelessType
from zotero_fulltext.text.recipes import PLAIN, VERSION, Recipe
from zotero_fulltext.text.store import ConversionStore, Extraction

Purpose = Literal["first", "second_try", "chosen"]
"""A first pass takes any better conversion that exists. A second try is kept only if it reads better."""
JobFailure = Literal["timeout", "crashed", "no_better", "missing", "unreadable", LastingFailure]
"""Why a job gave no text. `no_better` is for a second try that does not read better than the first."""

_READING_SECONDS = 600
"""A cloud folder may have to download the file first."""
_BASE_SECONDS = 60
_SECONDS_PER_PAGE = 0.5
_SECONDS_PER_MEGABYTE = 20
"""For a file without pages."""
_LAYOUT_SECONDS_PER_PAGE = 15
_OCR_SECONDS_PER_PAGE = 60
_LEAST_PLAIN_PAGE_SECONDS = 5
_MOST_PLAIN_PAGE_SECONDS = 30
_MOST_BYTES_IN_MEMORY = 32_000_000
_LEAST_QUALITY_GAIN = 0.02
"""By how much a second try must raise the quality score, which runs from 0 to 1."""


@dataclass(frozen=True)
class Job:
    """An order to convert one PDF by one recipe."""

    key: str
    path: Path
    recipe: Recipe
    purpose: Purpose = "first"
    seconds: float | None = None
    """The time limit. None scales it by the pages."""
    tessdata: Path | None = None
    plain_for: str = ""
    """The hash of a file on which this recipe has timed out or crashed, and which is therefore read as plain text."""
    without_pages: tuple[int, ...] = ()
    force: bool = False
    """Do not take an earlier conversion by this recipe."""

    def recipe_for(self, pdf_sha256: str) -> Recipe:
        """Return the recipe for the file, now that its hash is known."""
        return PLAIN if pdf_sha256 == self.plain_for else self.recipe


@dataclass(frozen=True)
class Outcome:
    """What came of a job, or what is known of it so far."""

    pdf_sha256: str = ""
    recipe: Recipe | None = None
    converted: bool = False
    """False when an earlier conversion of the same bytes was found."""
    failure: Literal[JobFailure, ""] = ""
    seconds: float = 0
    """The time that was allowed."""
    page_count: int = 0
    drawing_density: float = 0
    page: int = 0
    """The page that the plain fallback was reading."""


class Watchdog(Protocol):
    """Ends the worker process when a step of its job takes too long."""

    def __call__(self, so_far: Outcome) -> None:
        """Start the clock anew at `so_far.seconds`. If the process dies now, `so_far` is what is known."""


def default_time_limit(recipe: Recipe, pages: int) -> int:
    """Return the seconds to allow for a PDF: at least ten times what the work takes on two slow cores."""
    seconds_per_page = _SECONDS_PER_PAGE
    if recipe.method == "layout":
        seconds_per_page += _LAYOUT_SECONDS_PER_PAGE
    if recipe.ocr:
        seconds_per_page += _OCR_SECONDS_PER_PAGE
    return round(_BASE_SECONDS + seconds_per_page * pages)


def run(job: Job, store: ConversionStore, watch: Watchdog) -> Outcome:
    """Convert the job's PDF and store its text, unless the store has a conversion that will do."""
    watch(Outcome(seconds=_time_limit(job, _READING_SECONDS)))
    try:
        size, modified_ns = _size_and_time(job.path)
        if job.recipe.pageless_type and size > files.MOST_BYTES:
            return Outcome(failure="too_large")
        pdf, pdf_sha256 = _load(job.path, size)
    except FileNotFoundError:
        return Outcome(failure="missing")
    except OSError:
        return Outcome(failure="unreadable")

    stored_recipe = find_reusable_recipe(job, pdf_sha256, store)
    if stored_recipe:
        return Outcome(pdf_sha256, stored_recipe)

    recipe = job.recipe_for(pdf_sha256)
    outcome = Outcome(pdf_sha256, recipe)
    try:
        extraction, outcome = _extract(job, recipe, pdf, outcome, watch)
        has_changed = not isinstance(pdf, bytes) and _size_and_time(job.path) != (size, modified_ns)
    except UnreadablePdf as error:
        return replace(outcome, failure=LASTING_FAILURES.get(error.reason, "corrupt"))
    except Exception as error:  # A fault of ours on one odd PDF must not cost the user the other papers.
        print(f"{job.path.name!r} could not be converted: {error!r}", file=sys.stderr)
        return replace(outcome, failure="crashed")

    if has_changed:
        return Outcome(failure="unreadable")
    if job.purpose == "second_try" and not _reads_better(extraction, pdf_sha256, store):
        return replace(outcome, failure="no_better")
    store.save(pdf_sha256, recipe, extraction)
    return replace(outcome, converted=True)


def find_reusable_recipe(job: Job, pdf_sha256: str, store: ConversionStore) -> Recipe | None:
    """Return the recipe of the best stored conversion that makes this job needless, if there is one."""
    wanted = job.recipe_for(pdf_sha256)
    for stored in store.recipes(pdf_sha256):
        if _can_reuse(job, wanted, stored) and store.find(pdf_sha256, stored):
            return stored
    return None


def _can_reuse(job: Job, wanted: Recipe, stored: Recipe) -> bool:
    if stored == wanted:
        return not job.force
    if job.purpose != "first" or stored.rank < wanted.rank or stored.pageless_type != wanted.pageless_type:
        return False
    # Slow work by an older version serves until a later pass has done it again.
    return stored.version == VERSION or stored.is_slow


def _time_limit(job: Job, default_seconds: float) -> float:
    return job.seconds if job.seconds else default_seconds


def _size_and_time(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _load(path: Path, size: int) -> tuple[Pdf, str]:
    """Return the PDF's bytes, or its path if it is too large for that, with its hash."""
    if size > _MOST_BYTES_IN_MEMORY:
        return path, sha256_file(path)
    # Bytes in memory cannot change while they are converted, nor keep Windows from moving the file.
    data = path.read_bytes()
    return data, hashlib.sha256(data).hexdigest()


def _reads_better(extraction: Extraction, pdf_sha256: str, store: ConversionStore) -> bool:
    """Return whether the extraction's quality is clearly above that of every stored conversion of the PDF.

    An earlier version's score does not count, because it may have overlooked the very fault.
    """
    scores = []
    for recipe in store.recipes(pdf_sha256):
        stored = store.find(pdf_sha256, recipe) if recipe.version == VERSION else None
        if stored:
            _, conversion = stored
            scores.append(conversion.quality.score)
    return extraction.conversion.quality.score >= max(scores, default=0) + _LEAST_QUALITY_GAIN


def _extract(job: Job, recipe: Recipe, pdf: Pdf, outcome: Outcome, watch: Watchdog) -> tuple[Extraction, Outcome]:
    """Run the recipe's extractor under the watchdog. The outcome that is returned has what was learned of the PDF."""
    if recipe.pageless_type:
        return _extract_pageless(job, recipe.pageless_type, pdf, outcome, watch)
    # The job's own limit does not count yet, because loading a library is not the PDF's doing.
    watch(replace(outcome, seconds=_BASE_SECONDS))
    # Only workers load PyMuPDF, and only those that need it load the model.
    from zotero_fulltext.extract import fast, plain
    from zotero_fulltext.extract import pdf as pdf_files

    outcome = replace(outcome, seconds=_time_limit(job, _BASE_SECONDS))
    watch(outcome)
    with pdf_files.opened(pdf) as document:
        outcome = replace(outcome, page_count=document.page_count)
        if recipe == PLAIN or recipe.is_slow:
            outcome = replace(outcome, drawing_density=pdf_files.drawing_density(document))
        if recipe == PLAIN:
            extraction = plain.extract(document, job.without_pages, lambda page: watch(_at_page(job, outcome, page)))
            return extraction, outcome

        seconds = _time_limit(job, default_time_limit(recipe, outcome.page_count))
        outcome = replace(outcome, seconds=seconds)
        watch(outcome)
        ocr = Ocr(job.tessdata, recipe.ocr) if job.tessdata and recipe.ocr else None
        description = pdf_files.stated_description(document)
        if recipe.method == "fast":
            extraction = fast.extract(document, ocr)
        else:
            from zotero_fulltext.extract import layout

            extraction = layout.extract(document, ocr)
        return extraction._replace(conversion=replace(extraction.conversion, description=description)), outcome


def _extract_pageless(
    job: Job, file_type: PagelessType, file: Pdf, outcome: Outcome, watch: Watchdog
) -> tuple[Extraction, Outcome]:
    watch(replace(outcome, seconds=_BASE_SECONDS))
    reader = files.load_reader(file_type)
    data = file if isinstance(file, bytes) else file.read_bytes()
    seconds = _time_limit(job, round(_BASE_SECONDS + _SECONDS_PER_MEGABYTE * len(data) / 1e6))
    outcome = replace(outcome, seconds=seconds)
    watch(outcome)
    return files.extract(file_type, reader, data), outcome


def _at_page(job: Job, outcome: Outcome, page: int) -> Outcome:
    """Return the outcome so far as the plain extractor begins a page. Page 0 is its work after the last page.

    Each page has a time limit of its own, so that a hang names the page that is to blame.
    """
    if page == 0:
        return replace(outcome, page=0, seconds=default_time_limit(PLAIN, outcome.page_count))
    wanted_seconds = _time_limit(job, _MOST_PLAIN_PAGE_SECONDS)
    seconds = min(max(wanted_seconds, _LEAST_PLAIN_PAGE_SECONDS), _MOST_PLAIN_PAGE_SECONDS)
    return replace(outcome, page=page, seconds=seconds)
