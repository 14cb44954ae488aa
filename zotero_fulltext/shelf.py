"""The papers of the index while a sync changes them."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from citeproof_shared.stamps import sha256_text
from zotero_fulltext.config import Config
from zotero_fulltext.conversions import Conversion, ConversionStore
from zotero_fulltext.identity import IDENTITY_SETTINGS, check_identity
from zotero_fulltext.index.draft import Draft
from zotero_fulltext.index.papers import Failure, Paper
from zotero_fulltext.recipes import FAST, Recipe
from zotero_fulltext.zotero.attachments import Attachment

# The same bytes would fail in the same way, so these are not tried again until the file changes.
_LASTING_FAILURES = frozenset({"empty", "corrupt", "encrypted"})
_RULES_VERSION = 1
"""Raise it when the identity check changes, so that every paper is checked again."""


class Shelf:
    def __init__(self, config: Config, draft: Draft, attachments: list[Attachment]) -> None:
        self.attachments = {attachment.item.attachment_key: attachment for attachment in attachments}
        self.papers = draft.papers
        self.store = ConversionStore(config.output_root)
        self.failures: dict[str, Failure] = {}
        self._config, self._draft = config, draft
        # Taken before any PDF is read, so that a change during the run shows in the next one.
        self._states = {key: _pdf_state(attachment.path) for key, attachment in self.attachments.items()}
        self._rules = sha256_text(f"{_RULES_VERSION} {config.model_dump_json(include=IDENTITY_SETTINGS)}")[:12]

    def remove_departed(self) -> int:
        departed = self.papers.keys() - self.attachments.keys()
        for key in departed:
            self._draft.remove(key)
        return len(departed)

    def settle(self, key: str) -> bool:
        """Deal with an attachment whose PDF need not be read. False if it must be."""
        attachment, state = self.attachments[key], self._states[key]
        paper, failure = self.papers.get(key), self._draft.failures.get(key)
        if state is None:
            self.fail(key, "missing" if attachment.path or not attachment.file_name else "no_linked_folder")
        elif failure and failure.reason in _LASTING_FAILURES and failure.pdf_state == f"{state} {FAST}":
            self.fail(key, failure.reason)
        else:
            return paper is not None and paper.pdf_state == state and self._refresh(paper)
        return True

    def take(self, key: str, pdf_sha256: str, recipe: Recipe) -> None:
        """Index a conversion that is in the store."""
        if found := self.store.find(pdf_sha256, recipe):
            self.failures.pop(key, None)
            self._index(key, pdf_sha256, recipe, *found)
        else:
            self.fail(key, "crashed")

    def fail(self, key: str, reason: str) -> None:
        """An unplugged drive or a half-synced file must not cost a paper the text that it had."""
        self.failures[key] = Failure(reason, f"{self._states[key]} {FAST}")
        if (paper := self.papers.get(key)) and not self._refresh(paper):
            self._draft.remove(key)

    def publish(self) -> tuple[bool, str]:
        self._draft.set_failures(dict(self.failures))
        return self._draft.publish()

    def _refresh(self, paper: Paper) -> bool:
        """Keep a paper's text under today's metadata. False when that text is gone."""
        key = paper.item.attachment_key
        wanted = replace(
            paper,
            item=self.attachments[key].item,
            rules=self._rules,
            text_state=self._text_state(paper.content_sha256),
            pdf_state=None if key in self.failures else self._states[key],
        )
        if wanted == paper:
            return True
        markdown = self.store.text(paper.content_sha256)
        if markdown is not None:
            self._index(key, paper.pdf_sha256, paper.recipe, markdown, self._draft.conversion(key))
        return markdown is not None

    def _index(self, key: str, pdf_sha256: str, recipe: Recipe, markdown: str, conversion: Conversion) -> None:
        attachment, content_sha256 = self.attachments[key], sha256_text(markdown)
        paper = Paper(
            item=attachment.item,
            identity_status=check_identity(attachment, markdown, conversion, self._config),
            pdf_sha256=pdf_sha256,
            content_sha256=content_sha256,
            recipe=recipe,
            rules=self._rules,
            pdf_state=None if key in self.failures else self._states[key],
            text_state=self._text_state(content_sha256),
            char_count=len(markdown),
            word_count=len(markdown.split()),
            shortcoming=conversion.shortcoming,
            page_count=len(conversion.page_map.labels),
            quality=conversion.quality.label,
        )
        self._draft.put(paper, markdown, conversion)

    def _text_state(self, content_sha256: str) -> str | None:
        try:
            status = self.store.text_path(content_sha256).stat()
        except OSError:
            return None
        return f"{status.st_size} {status.st_mtime_ns}"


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
