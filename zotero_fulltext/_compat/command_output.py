"""The function of 0.1.0 that described a run from its report. The commands now describe it from its JSON result."""

from dataclasses import asdict

from zotero_fulltext.cli.display import describe_run
from zotero_fulltext.sync.run import Report


def summary(report: Report) -> str:
    """Write what a conversion or a rebuild did."""
    return describe_run(asdict(report))
