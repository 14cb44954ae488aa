"""What `convert-new` would do."""

from dataclasses import dataclass
from typing import Literal

from zotero_fulltext.config import Config
from zotero_fulltext.index import inventory
from zotero_fulltext.index.generation import current_generation
from zotero_fulltext.index.lock import refuse_foreign
from zotero_fulltext.sources.listing import Listing
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.sync.failed_attempts import FailedAttempts
from zotero_fulltext.sync.jobs import Job, find_reusable_recipe
from zotero_fulltext.sync.plan import Action, Planner, Request, Step, StepReason
from zotero_fulltext.upkeep.audit import PdfHasher, PublishedIndex
from zotero_fulltext.zotero.inventory import Inventory

PlannedReason = Literal[StepReason, "converted_already", "slow_work", "ocr", "layout", "fast"]
"""A slow job's reason is `ocr`, or else its extractor. One that is postponed has `slow_work`."""


@dataclass(frozen=True)
class PlannedStep:
    """What a run would do about one attachment, and why."""

    attachment_key: str
    title: str
    path: str | None
    action: Action
    reason: PlannedReason


@dataclass(frozen=True)
class Plan:
    """All the steps of a run. `unchanged` counts the PDFs that need none."""

    pdfs: int
    unchanged: int
    steps: list[PlannedStep]
    notices: list[str]
    records_changed: int = 0
    """The items, notes and highlights that would be added, changed or removed."""


def dry_run(config: Config, request: Request) -> Plan:
    """Return the plan of a run, and write nothing.

    Slow work shows only for papers that are indexed already, because a scan is not known to be one until it is read.
    """
    refuse_foreign(config.output_root)
    index = PublishedIndex.read(config)
    listing = Listing(config)
    listing.check_folders()
    diff = LibraryDiff(config, listing.files(), index.papers, index.failures)
    planner = Planner(diff, request, FailedAttempts(config.output_root))

    first_steps = planner.steps()
    steps = _describe_first_pass(diff, planner, first_steps)
    read = {step.key for step in first_steps if step.action == "convert"}
    unsettled = {step.attachment_key for step in steps if step.action != "update"}
    jobs, postponed = planner.later_passes([key for key in planner.keys if key not in unsettled], read)
    for job in jobs:
        steps.append(_describe(diff, job.key, "convert", _slow_job_reason(job)))
    for key in postponed:
        steps.append(_describe(diff, key, "postpone", "slow_work"))

    unchanged = set(planner.keys) - {step.attachment_key for step in steps}
    records_changed = _count_changes(config, listing.inventory(), index)
    return Plan(diff.readable_count(), len(unchanged), steps, index.notices, records_changed)


def _count_changes(config: Config, listed: Inventory, index: PublishedIndex) -> int:
    if index.generation_id is None:
        return len(listed.items) + len(listed.annotations)
    with current_generation(config.output_root) as generation:
        return inventory.count_changes(generation.db, listed)


def _describe_first_pass(diff: LibraryDiff, planner: Planner, steps: list[Step]) -> list[PlannedStep]:
    """Describe the planner's steps. A conversion is only an update if the store has the text of these bytes."""
    has_conversions = (diff.config.output_root / "conversions").is_dir()
    hasher = PdfHasher(full=False)

    def is_converted_already(key: str) -> bool:
        attachment = diff.attachments[key]
        if not has_conversions or attachment.path is None:
            return False
        sha256 = hasher.sha256(attachment)
        if sha256 is None:
            return False
        job = planner.first_pass(key, attachment.path)
        return find_reusable_recipe(job, sha256, diff.store) is not None

    described = []
    for key, action, reason in steps:
        if action == "convert" and is_converted_already(key):
            described.append(_describe(diff, key, "update", "converted_already"))
        else:
            described.append(_describe(diff, key, action, reason))
    return described


def _slow_job_reason(job: Job) -> PlannedReason:
    if job.recipe.ocr:
        return "ocr"
    return "layout" if job.recipe.method == "layout" else "fast"


def _describe(diff: LibraryDiff, key: str, action: Action, reason: PlannedReason) -> PlannedStep:
    return PlannedStep(key, diff.item(key).title, diff.path_text(key), action, reason)
