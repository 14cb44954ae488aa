"""What the commands show a person."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from citeproof_shared.commands import Options, print_json, printable
from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import SHORTCOMINGS
from zotero_fulltext.sync.run import Progress, Report


def show(options: Options, result: object, *lines: str) -> None:
    if options.as_json:
        print_json(result)
    else:
        print("\n".join(printable(line) for text in lines for line in text.split("\n")))


def listing(rows: Sequence[Sequence[object]]) -> list[str]:
    """In columns, of which the last may be of any length."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none"


def chosen_folders(config_file: Path | None, config: Config) -> str:
    linked = config.linked_attachments
    absent = " (not found: check linked_attachments)" if linked and not os.path.isdir(linked) else ""
    return "\n".join(
        [
            f"Config:        {config_file or 'none; the folders below come from variables, or were found'}",
            f"Zotero data:   {config.zotero_data_directory}",
            f"Linked files:  {linked or 'no base folder is set'}{absent}",
            f"Output:        {config.output_root}",
        ]
    )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and a line for each hundredth in a log."""
    if not sys.stderr.isatty():
        yield _log_progress
        return
    from rich import console, progress

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress("{task.description}", *columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading Zotero", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def _log_progress(stage: str, done: int, total: int) -> None:
    if not done or 100 * done // total > 100 * (done - 1) // total:
        print(f"{stage} {done}/{total}", file=sys.stderr, flush=True)


def summary(report: Report) -> str:
    state = "Published generation" if report.published else "Already current at generation"
    lines = [
        f"{report.indexed} of {report.pdfs} PDFs indexed: {report.converted} converted, {report.updated} updated, "
        f"{report.removed} removed.",
        f"{state} {report.generation_id}.",
    ]
    if report.postponed:
        lines.append(f"--limit left {report.postponed} PDFs out of this run.")
    if report.problems:
        lines.append(f"\nProblems ({len(report.problems)}):")
    for problem in report.problems:
        kept = problem.indexed and problem.reason not in SHORTCOMINGS
        lines.append(f"  {problem.attachment_key}  {problem.reason}  {printable(problem.title)}")
        lines += [f"      {printable(problem.path)}"] if problem.path else []
        lines.append(f"      {problem.message}{' Its earlier text stays in the index.' if kept else ''}")
    if report.possible_mismatches:
        lines.append(
            "\nIndexed, but the PDF seems to be another paper than its item, so quotes from it are not verified."
        )
        lines.append("Attach the right PDF, or list the key under manually_accepted_attachment_keys in the config:")
        lines += [f"  {item['attachment_key']}  {printable(item['title'])}" for item in report.possible_mismatches]
    return "\n".join(lines)
