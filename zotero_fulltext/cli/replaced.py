"""Commands of the `zotero-fulltext-mcp` package whose work is done by another one here."""

import typer

from citeproof_shared.errors import UserError

app = typer.Typer()

_UNVERIFIED_PDFS = (
    "`convert-new`, which indexes doubtful PDFs too, with a warning. `audit-library --status unverified_indexed` lists "
    "them, and manually_accepted_attachment_keys in the config vouches for one"
)
REPLACED = {
    "convert-sample": "`convert-new --limit 10`",
    "convert-verified": "`convert-new`, which also resumes by itself",
    "verify-unverified": _UNVERIFIED_PDFS,
    "apply-verification": _UNVERIFIED_PDFS,
    "update-index": "`convert-new`, which publishes what it converts",
    "plan-provenance-reconvert": "`dry-run` and then `convert-new`; every text here has its PDF's hash",
    "apply-provenance-reconvert": "`convert-new`, with `--force --keys KEY` to convert a PDF again",
    "plan-index-repair": "`dry-run` to see what `convert-new` would repair",
    "apply-index-repair": "`convert-new`, or `rebuild-index` for a damaged index",
    "ingest-candidates": "`zotero-write plan`",
    "ingest-approved": "`zotero-write apply`",
    "bibtex-add": "`bibtex-export`, and append what it prints to your .bib file",
}


def refuse(context: typer.Context) -> None:
    """Fail with the name of the command to use in this one's place."""
    name = context.info_name or ""
    # Each advice begins with a command in backticks, which gets the program's name here.
    advice = "`zotero-fulltext " + REPLACED[name].removeprefix("`")
    raise UserError("command_replaced", f"{name} is not needed here. Use {advice}.")


_TAKES_ANYTHING = {"allow_extra_args": True, "ignore_unknown_options": True}
for name, advice in REPLACED.items():
    app.command(name, hidden=True, help=f"Use {advice}.", context_settings=_TAKES_ANYTHING)(refuse)
