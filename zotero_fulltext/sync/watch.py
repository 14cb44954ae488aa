"""Sync whenever Zotero's database, a PDF or the config has changed."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.config import Config, find_config, load_config
from zotero_fulltext.sources.state import pdf_state
from zotero_fulltext.sync.plan import Request
from zotero_fulltext.sync.run import Report
from zotero_fulltext.zotero.attachments import database_files, read_attachments

_SHORTEST_PAUSE, _PAUSE_PER_LOOK = 1.0, 50
"""Looking takes a fiftieth of the time at most. File events would cost less, but do not come from network drives."""
_SECONDS_AFTER_REFUSAL = 5


def watch(
    explicit: Path | None, request: Request, run: Callable[[Config, Request], Report]
) -> Iterator[Report | UserError]:
    """Never ends. A refusal is passed on and the run tried again, since a drive or a lock may be back in a moment."""
    while True:
        try:
            config = load_config(file := find_config(explicit))
            watched = [file, *database_files(config.zotero_data_directory)]
            before = list(map(pdf_state, watched))
            with suppress(OSError):  # The run meets the same fault, and explains it.
                watched += [
                    known.path for known in read_attachments(config.zotero_data_directory, config.linked_attachments)
                ]
            # Taken before the run, so that a change during it starts another.
            before += map(pdf_state, watched[len(before) :])
            report = run(config, request)
        except UserError as error:
            yield error
            time.sleep(_SECONDS_AFTER_REFUSAL)
            continue
        yield report
        request = replace(request, force=False)
        if not report.postponed or not report.published:
            _wait_for_change(watched, before)


def _wait_for_change(watched: list[Path | None], before: list[str | None]) -> None:
    while True:
        started = time.monotonic()
        if list(map(pdf_state, watched)) != before:
            time.sleep(_SHORTEST_PAUSE)  # Zotero writes an item in several steps.
            return
        time.sleep(max(_SHORTEST_PAUSE, _PAUSE_PER_LOOK * (time.monotonic() - started)))
