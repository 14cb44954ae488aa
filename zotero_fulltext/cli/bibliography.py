"""The commands that ask Better BibTeX."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citeproof_shared.commands import ConfigOption, JsonOption, Options, print_json, printable, save_text
from citeproof_shared.errors import UserError
from citeproof_shared.folding import storable
from zotero_fulltext.cli.options import own_place

if TYPE_CHECKING:
    from zotero_fulltext.live.bibtex import Entries

app = typer.Typer()
Endpoint = Annotated[str | None, typer.Option("--endpoint", metavar="URL", help="[default: on Zotero's own server]")]
OneKey = Annotated[list[str] | None, typer.Option("--citation-key", help="It may be repeated.")]
ManyKeys = Annotated[list[str] | None, typer.Option("--citation-keys", help="Parted by commas, semicolons or spaces.")]
Translator = Annotated[str, typer.Option("--translator", help="Or Better BibTeX.")]
LibraryId = Annotated[int | None, typer.Option("--library-id", min=1, help="[default: My Library]")]


def _keys(single: list[str] | None, several: list[str] | None) -> list[str]:
    keys = [key.strip() for key in single or ()] + re.findall(r"[^\s,;]+", " ".join(several or ()))
    if not (keys := [storable(key) for key in keys if key]):
        raise UserError("invalid_citation_keys", "Give --citation-key or --citation-keys.")
    return keys


def _finish(options: Options, entries: "Entries", facts: dict[str, object], text: str) -> None:
    if options.as_json:
        print_json({"ok": not entries.missing_keys, **asdict(entries), **facts})
    else:
        sys.stdout.buffer.write(
            text.encode("utf-8", "replace")
        )  # A .bib file is UTF-8 whatever the console's code page.
    for key, why in entries.missing_keys.items():
        print(printable(f"Not exported: {key} ({why})."), file=sys.stderr)
    raise typer.Exit(1 if entries.missing_keys else 0)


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

    entries = BetterBibtex.at(endpoint).export(_keys(single, several), translator, library_id)
    target = own_place(output, None) if output and entries.entry else None
    if target:
        save_text(target, entries.entry)
    text = f"Wrote {len(entries.citation_keys)} entries to {target}\n" if target else entries.entry
    _finish(Options.of(context, config, as_json), entries, {"translator": translator, "output": target}, text)
