"""Bring the index in line with the Zotero library: plan what differs, apply it, publish."""

import hashlib
import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import sha256_text
from zotero_fulltext.config import Config
from zotero_fulltext.conversions import Conversion, ConversionStore
from zotero_fulltext.extract import FAST_RECIPE
from zotero_fulltext.identity import check_identity
from zotero_fulltext.index.draft import Draft
from zotero_fulltext.index.ownership import writing_to
from zotero_fulltext.index.papers import REASONS, Failure, Paper
from zotero_fulltext.workers import Outcome, available_cores, convert_all
from zotero_fulltext.zotero.attachments import Attachment, read_attachments

Progress = Callable[[int, int], None]
"""Called with the number of PDFs done and their total."""

# The same bytes would fail in the same way, so these are not tried again until the file changes.
_LASTING_FAILURES = frozenset({"empty", "corrupt", "encrypted"})
_RULES_VERSION = 1
"""Raise it when the identity check changes, so that every paper is checked again."""


@dataclass(frozen=True)
class Problem:
    """A PDF whose present text is not, or not wholly, in the index."""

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


def convert_new(
    config: Config, workers: int | None = None, timeout_seconds: float = 600, progress: Progress = lambda *_: None
) -> Report:
    """Convert what is new or changed and publish it. Safe to interrupt and to repeat."""
    try:
        with writing_to(config.output_root) as scratch:
            attachments = read_attachments(config.zotero_data_directory, config.linked_attachments, scratch)
            with closing(Draft(config.output_root, scratch)) as draft:
                return _Sync(config, draft, attachments).run(workers or available_cores(), timeout_seconds, progress)
    except OSError as error:
        raise UserError(
            "file_unavailable",
            f"{error.filename or config.output_root}: {error.strerror or error}. The published index is as it was. "
            "Check free space, permissions and the config's output_root, then run this again.",
        ) from error


class _Sync:
    def __init__(self, config: Config, draft: Draft, attachments: list[Attachment]) -> None:
        self.config = config
        self.draft = draft
        self.store = ConversionStore(config.output_root)
        self.attachments = {attachment.item.attachment_key: attachment for attachment in attachments}
        self.failures: dict[str, Failure] = {}
        self.report = Report(len(attachments))
        # Taken before any PDF is read, so that a change during the run shows in the next one.
        self.states = {key: _pdf_state(attachment.path) for key, attachment in self.attachments.items()}
        identity_settings = config.model_dump_json(exclude={name for name, v in config if isinstance(v, Path)})
        self.rules = sha256_text(f"{_RULES_VERSION} {identity_settings}")[:12]

    def run(self, workers: int, timeout: float, progress: Progress) -> Report:
        for key in self.draft.papers.keys() - self.attachments.keys():
            self.draft.remove(key)
            self.report.removed += 1
        pending = {key: path for key in self.attachments if (path := self._settle_without_reading(key))}
        progress(0, len(pending))
        with closing(convert_all(pending, self.store, workers, timeout)) as outcomes:
            for done, (key, outcome) in enumerate(outcomes, 1):
                self._take(key, outcome)
                progress(done, len(pending))
        self.draft.set_failures(self.failures)
        self.report.published, self.report.generation_id = self.draft.publish()
        self._summarise()
        return self.report

    def _settle_without_reading(self, key: str) -> Path | None:
        """Deal with an attachment whose PDF need not be read; return the path of one that must."""
        attachment, state = self.attachments[key], self.states[key]
        paper, failure = self.draft.papers.get(key), self.draft.failures.get(key)
        if state is None:
            self._fail(key, "missing" if attachment.path or not attachment.file_name else "no_linked_folder")
        elif failure and failure.reason in _LASTING_FAILURES and failure.pdf_state == f"{state} {FAST_RECIPE}":
            self._fail(key, failure.reason)
        elif not (paper and paper.pdf_state == state and paper.recipe == FAST_RECIPE and self._refresh(paper)):
            return attachment.path
        return None

    def _take(self, key: str, outcome: Outcome) -> None:
        if not outcome.failure and (found := self.store.find(outcome.pdf_sha256, FAST_RECIPE)):
            self._index(key, outcome.pdf_sha256, FAST_RECIPE, *found)
            self.report.converted += outcome.converted
        else:
            self._fail(key, outcome.failure or "crashed")

    def _fail(self, key: str, reason: str) -> None:
        """An unplugged drive or a half-synced file must not cost a paper the text that it had."""
        self.failures[key] = Failure(reason, f"{self.states[key]} {FAST_RECIPE}")
        if (paper := self.draft.papers.get(key)) and not self._refresh(paper):
            self.draft.remove(key)

    def _refresh(self, paper: Paper) -> bool:
        """Keep a paper's text under today's metadata. False when that text is gone."""
        key = paper.item.attachment_key
        wanted = replace(
            paper,
            item=self.attachments[key].item,
            rules=self.rules,
            text_state=self._text_state(paper.content_sha256),
            pdf_state=None if key in self.failures else self.states[key],
        )
        if wanted == paper:
            return True
        markdown = self.store.text(paper.content_sha256)
        if markdown is not None:
            self._index(key, paper.pdf_sha256, paper.recipe, markdown, self.draft.conversion(key))
        return markdown is not None

    def _index(self, key: str, pdf_sha256: str, recipe: str, markdown: str, conversion: Conversion) -> None:
        attachment, content_sha256 = self.attachments[key], sha256_text(markdown)
        paper = Paper(
            item=attachment.item,
            identity_status=check_identity(attachment, markdown, conversion, self.config),
            pdf_sha256=pdf_sha256,
            content_sha256=content_sha256,
            recipe=recipe,
            rules=self.rules,
            pdf_state=None if key in self.failures else self.states[key],
            text_state=self._text_state(content_sha256),
            char_count=len(markdown),
            word_count=len(markdown.split()),
            shortcoming=conversion.shortcoming(markdown),
        )
        self.draft.put(paper, markdown, conversion)

    def _text_state(self, content_sha256: str) -> str | None:
        try:
            status = self.store.text_path(content_sha256).stat()
        except OSError:
            return None
        return f"{status.st_size} {status.st_mtime_ns}"

    def _summarise(self) -> None:
        self.report.indexed = len(self.draft.papers)
        for key, attachment in self.attachments.items():
            paper, title = self.draft.papers.get(key), attachment.item.title
            reason = self.failures[key].reason if key in self.failures else paper and paper.shortcoming
            if reason:
                path = str(attachment.path) if attachment.path else None
                self.report.problems.append(Problem(key, title, path, reason, REASONS[reason], paper is not None))
            if paper and paper.identity_status == "possible_mismatch":
                self.report.possible_mismatches.append({"attachment_key": key, "title": title})


def _pdf_state(path: Path | None) -> str | None:
    """Changes whenever the file may have. It is a hash, so that the index holds no path."""
    try:
        status = path.stat() if path else None
    except (OSError, ValueError):
        return None
    if path is None or status is None:
        return None
    facts = f" {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
    return hashlib.sha256(os.fsencode(path) + facts).hexdigest()[:16]
