"""What the commands show a person."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from citeproof_shared.commands import Options, print_json, printable
from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import SHORTCOMINGS

if TYPE_CHECKING:
    from zotero_fulltext.api.methods import Result
    from zotero_fulltext.sync.run import Progress

_MOST_UNSUPPORTED_NAMED = 30
_MISMATCH_ADVICE = (
    "Indexed, but the PDF seems to be another paper than its item, so quotes from it are not verified.\n"
    "Attach the right PDF, or list the key under manually_accepted_attachment_keys in the config:"
)


def show(options: Options, result: object, *lines: str) -> None:
    """Print the result with `--json`, and otherwise the lines."""
    if options.as_json:
        print_json(result)
        return
    single_lines = "\n".join(lines).split("\n")
    print("\n".join(map(printable, single_lines)))


def listing(rows: Sequence[Sequence[object]]) -> list[str]:
    """Return the rows as indented lines in columns, of which the last may be of any length."""
    table = []
    for row in rows:
        table.append([printable(str(cell)) for cell in row])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = []
    for cells in table:
        padded = map(str.ljust, cells, widths)
        lines.append("  " + "  ".join(padded).rstrip())
    return lines


def tally(counts: Mapping[str, int]) -> str:
    """Write the counts that are not 0, as in `3 current, 1 unindexed`."""
    parts = [f"{count} {name}" for name, count in counts.items() if count]
    return ", ".join(parts) if parts else "none"


def chosen_folders(config_file: Path | None, config: Config) -> str:
    """Write which config and which folders a run uses."""
    if config.linked_attachments is None:
        linked = "no base folder is set"
    elif os.path.isdir(config.linked_attachments):
        linked = str(config.linked_attachments)
    else:
        linked = f"{config.linked_attachments} (not found: check linked_attachments)"
    lines = [f"Config:        {config_file or 'none; the folders below come from variables, or were found'}"]
    if config.zotero_data_directory:
        lines += [f"Zotero data:   {config.zotero_data_directory}", f"Linked files:  {linked}"]
    lines += [f"Folder:        {printable(str(folder))}" for folder in config.folders]
    return "\n".join([*lines, f"Output:        {config.output_root}"])


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """Show progress as a bar on a terminal, and in a log as a line for each per cent."""
    if not sys.stderr.isatty():
        yield _log_progress
        return
    from rich import console, progress

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress("{task.description}", *columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Listing the files", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def _log_progress(stage: str, done: int, total: int) -> None:
    """Write a line such as `Converting 3/40`. The tool `library_sync` reads its progress from these."""
    if done == 0 or _percent(done, total) > _percent(done - 1, total):
        print(f"{stage} {done}/{total}", file=sys.stderr, flush=True)


def _percent(done: int, total: int) -> int:
    return 100 * done // total


def describe_run(result: "Result") -> str:
    """Write what a conversion or a rebuild did, from its JSON result."""
    state = "Published generation" if result["published"] else "Already current at generation"
    files = "files" if result.get("other_files") else "PDFs"
    lines = [
        f"{result['indexed']} of {result['pdfs']} {files} indexed: {result['converted']} converted, "
        f"{result['updated']} updated, {result['removed']} removed.",
        f"{state} {result['generation_id']}.",
    ]
    if result["records_changed"]:
        lines.insert(1, f"Items, notes and highlights added, changed or removed: {result['records_changed']}.")
    if meaning := result.get("meaning"):
        counts = f"{meaning['vectors']} items have a vector, {meaning['made']} of them new."
        lines.append(f"Search by meaning: {meaning['problem'] or counts}")
    if result["postponed"]:
        lines.append(f"--limit left {result['postponed']} {files} out of this run.")
    problems = [problem for problem in result["problems"] if problem["reason"] != "unsupported_type"]
    if problems:
        lines += ["", f"Problems ({len(problems)}):"]
    for problem in problems:
        lines += _describe_problem(problem)
    lines += _describe_unsupported([each for each in result["problems"] if each["reason"] == "unsupported_type"])
    if result["possible_mismatches"]:
        lines += ["", _MISMATCH_ADVICE]
    for mismatch in result["possible_mismatches"]:
        lines.append(f"  {mismatch['attachment_key']}  {printable(mismatch['title'])}")
    return "\n".join(lines)


def _describe_unsupported(problems: "list[Result]") -> list[str]:
    if not problems:
        return []
    named = problems[:_MOST_UNSUPPORTED_NAMED]
    lines = ["", f"Not indexed, unsupported_type ({len(problems)}): {problems[0]['message']}"]
    lines += listing([(problem["attachment_key"], problem["path"] or problem["title"]) for problem in named])
    if len(problems) > len(named):
        lines.append(f"  and {len(problems) - len(named)} more, which --json lists")
    return lines


def _describe_problem(problem: "Result") -> list[str]:
    lines = [f"  {problem['attachment_key']}  {problem['reason']}  {printable(problem['title'])}"]
    if problem["path"]:
        lines.append(f"      {printable(problem['path'])}")
    message = problem["message"]
    if problem["indexed"] and problem["reason"] not in SHORTCOMINGS:
        message += " Its earlier text stays in the index."
    lines.append(f"      {message}")
    return lines
