"""Each command parses, calls the library and prints. What only one of them needs is imported when it runs."""

from citeproof_shared.commands import program_with_commands
from zotero_fulltext.cli import checking, installing, reading, replaced, syncing, tidying

app = program_with_commands(
    "zotero-fulltext", "Convert a Zotero library's PDFs to Markdown, and index and search them."
)
for commands in (syncing, reading, checking, tidying, installing, replaced):
    app.add_typer(commands.app)
