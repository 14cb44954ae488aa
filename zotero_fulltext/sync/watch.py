"""Sync whenever Zotero's database, a PDF or the config has changed."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from citeproof_shared.errors import UserError
from zotero_fulltext.config import Config, find_config, load_config
from zotero_fulltext.sources.listing import Listing
from zotero_fulltext.sources.state import pdf_state, source_files
from zotero_fulltext.sync.plan import Request
from zotero_fulltext.sync.run import Report

_SHORTEST_PAUSE_SECONDS = 1.0
_PAUSE_PER_POLL = 50
"""Polling takes a fiftieth of the time at most. File events would cost less, but do not come from network drives."""
_SECONDS_AFTER_REFUSAL = 5

_FileStates = list[tuple[Path | None, str | None]]
"""Each watched file, with its state at one time."""


def watch(
    explicit: Path | None, request: Request, run: Callable[[Config, Request], Report]
) -> Iterator[Report | UserError]:
    """Call `run` now and after each change, and yield its reports without end. `explicit` is the config file.

    A refusal is yielded too and the run tried again, since a drive or a lock may be back in a moment.
    """
    while True:
        try:
            config_file = find_config(explicit)
            config = load_config(config_file, folders=request.folders)
            # The states are taken before the run, so that a change during it starts another.
            states = _file_states(config_file, config)
            report = run(config, request)
        except UserError as error:
            yield error
            time.sleep(_SECONDS_AFTER_REFUSAL)
            continue
        yield report
        request = replace(request, force=False, folders=())
        can_go_on_at_once = report.postponed > 0 and report.published
        if not can_go_on_at_once:
            _wait_for_change(states)


def _file_states(config_file: Path | None, config: Config) -> _FileStates:
    """Return the states of the config, Zotero's database, the folders and every file."""
    files = [config_file, *source_files(config)]
    states = [(file, pdf_state(file)) for file in files]
    with suppress(OSError):  # The run meets the same fault, and explains it.
        listing = Listing(config, files_only=True)
        states += [(directory, pdf_state(directory)) for directory in listing.folders.scan.directories]
        for attachment in listing.files():
            states.append((attachment.path, pdf_state(attachment.path)))
    return states


def _wait_for_change(states: _FileStates) -> None:
    while True:
        started = time.monotonic()
        if any(pdf_state(file) != state for file, state in states):
            time.sleep(_SHORTEST_PAUSE_SECONDS)  # Zotero writes an item in several steps.
            return
        poll_seconds = time.monotonic() - started
        time.sleep(max(_SHORTEST_PAUSE_SECONDS, _PAUSE_PER_POLL * poll_seconds))
