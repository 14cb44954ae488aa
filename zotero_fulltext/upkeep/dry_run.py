"""What `convert-new` would do."""

from dataclasses import dataclass, replace

from zotero_fulltext.config import Config
from zotero_fulltext.index.lock import refuse_foreign
from zotero_fulltext.sync.diff import LibraryDiff
from zotero_fulltext.sync.failed_attempts import FailedAttempts
from zotero_fulltext.sync.jobs import find_reusable_recipe
from zotero_fulltext.sync.plan import Planner, Request, Step
from zotero_fulltext.upkeep.audit import Hasher, Published
from zotero_fulltext.zotero.attachments import read_attachments


@dataclass(frozen=True)
class PlannedStep:
    attachment_key: str
    title: str
    path: str | None
    action: str
    reason: str


@dataclass(frozen=True)
class Plan:
    pdfs: int
    unchanged: int
    steps: list[PlannedStep]
    notices: list[str]


def dry_run(config: Config, request: Request) -> Plan:
    """Slow work shows only for papers that are indexed already: a scan is not known to be one until it is read."""
    refuse_foreign(config.output_root)
    index = Published.read(config)
    attachments = read_attachments(config.zotero_data_directory, config.linked_attachments)
    comparison = LibraryDiff(config, attachments, index.papers, index.failures)
    planner, hasher = Planner(comparison, request, FailedAttempts(config.output_root)), Hasher(full=False)
    has_conversions = (config.output_root / "conversions").is_dir()
    first_steps = planner.steps()
    steps: list[PlannedStep] = []
    for step in first_steps:
        attachment = comparison.attachments.get(step.key)
        planned = _planned(comparison, step)
        if step.action == "convert" and has_conversions and attachment and attachment.path:
            job, sha256 = planner.first_pass(step.key, attachment.path), hasher.sha256(attachment)
            if sha256 and find_reusable_recipe(job, sha256, comparison.store):
                planned = replace(planned, action="update", reason="converted_already")
        steps.append(planned)
    busy = {step.attachment_key for step in steps if step.action != "update"}
    read = {step.key for step in first_steps if step.action == "convert"}
    jobs, postponed = planner.later_passes([key for key in planner.keys if key not in busy], read)
    steps += [
        _planned(comparison, Step(job.key, "convert", "ocr" if job.recipe.ocr else job.recipe.method)) for job in jobs
    ]
    steps += [_planned(comparison, Step(key, "postpone", "slow_work")) for key in postponed]
    unchanged = len(set(planner.keys) - {step.attachment_key for step in steps})
    return Plan(len(attachments), unchanged, steps, index.notices)


def _planned(comparison: LibraryDiff, step: Step) -> PlannedStep:
    attachment = comparison.attachments.get(step.key)
    path = str(attachment.path) if attachment and attachment.path else None
    return PlannedStep(step.key, comparison.item(step.key).title, path, step.action, step.reason)
