"""Each command parses, calls the library and prints. What only one of them needs is imported when it runs."""

from citeproof_shared.commands import program_with_commands
from zotero_fulltext.cli import (
    adding,
    bibliography,
    checking,
    installing,
    listing,
    reading,
    replaced,
    rereading,
    syncing,
    tidying,
    write_plans,
)

app = program_with_commands(
    "zotero-fulltext", "Convert the papers of a Zotero library or of plain folders to Markdown, and search them."
)
for commands in (
    syncing,
    reading,
    listing,
    checking,
    tidying,
    installing,
    adding,
    write_plans,
    bibliography,
    rereading,
    replaced,
):
    app.add_typer(commands.app)
