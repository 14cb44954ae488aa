"""The commands that ask Better BibTeX."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, printable, save_text
from citeproof_shared.errors import UserError
from citeproof_shared.folding import storable
from zotero_fulltext.cli.options import own_place

app = typer.Typer()
Endpoint = Annotated[str | None, typer.Option("--endpoint", metavar="URL", help="[default: on Zotero's own server]")]
OneKey = Annotated[list[str] | None, typer.Option("--citation-key", help="It may be repeated.")]
ManyKeys = Annotated[list[str] | None, typer.Option("--citation-keys", help="Parted by commas, semicolons or spaces.")]
Translator = Annotated[str, typer.Option("--translator", help="Or Better BibTeX.")]
LibraryId = Annotated[int | None, typer.Option("--library-id", min=1, help="[default: My Library]")]


def _keys(single: list[str] | None, several: list[str] | None) -> list[str]:
    """Return the keys of `--citation-key`, each taken whole, and then those in the lists of `--citation-keys`."""
    keys = [key.strip() for key in single or ()]
    for listed in several or ():
        keys += re.findall(r"[^\s,;]+", listed)
    keys = [storable(key) for key in keys if key]
    if not keys:
        raise UserError("invalid_citation_keys", "Give --citation-key or --citation-keys.")
    return keys


@app.command()
def bibtex_check(endpoint: Endpoint = None, _: ConfigOption = None, __: JsonOption = False) -> None:
    """Print the versions of Zotero and Better BibTeX, if they answer."""
    from zotero_fulltext.live.bibtex import BetterBibtex

    print_json({"ok": True, "versions": BetterBibtex.at(endpoint).versions()})


@app.command()
def bibtex_export(
    context: typer.Context,
    single: OneKey = None,
    several: ManyKeys = None,
    translator: Translator = "Better BibLaTeX",
    library_id: LibraryId = None,
    output: Annotated[Path | None, typer.Option(help="A file to write, in place of stdout.")] = None,
    endpoint: Endpoint = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Export entries by citation key. An unknown key is named, the others are exported, and the exit status is 1."""
    from zotero_fulltext.live.bibtex import BetterBibtex

    options = Options.of(context, config, as_json)
    entries = BetterBibtex.at(endpoint).export(_keys(single, several), translator, library_id)
    target = None
    text = entries.entry
    if output and entries.entry:
        target = own_place(output, None)
        save_text(target, entries.entry)
        text = f"Wrote {len(entries.citation_keys)} entries to {target}\n"

    if options.as_json:
        print_json({"ok": not entries.missing_keys, **asdict(entries), "translator": translator, "output": target})
    else:
        # A .bib file is UTF-8 whatever the console's code page.
        sys.stdout.buffer.write(text.encode("utf-8", "replace"))
    for key, reason in entries.missing_keys.items():
        print(printable(f"Not exported: {key} ({reason})."), file=sys.stderr)
    raise typer.Exit(1 if entries.missing_keys else 0)
