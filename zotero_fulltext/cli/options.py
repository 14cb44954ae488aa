"""The options that several commands share."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citeproof_shared.commands import save_text
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded, is_same_place
from zotero_fulltext.config import Config, output_root
from zotero_fulltext.index.catalog import CATALOG

if TYPE_CHECKING:
    from zotero_fulltext.api.library import Library

OutputRootOption = Annotated[Path | None, typer.Option("--output-root", help="The output folder, without a config.")]
OutputFolderOption = Annotated[Path | None, typer.Option("--output-dir", help="Also write the JSON result there.")]
MappingReportOption = Annotated[Path | None, typer.Option("--mapping-report", hidden=True)]
"""Ignored: Zotero itself is read each time. Scripts written for the `zotero-fulltext-mcp` package pass it."""

_OUR_FILES = ("index", CATALOG, "orphans.json", "setbacks.json", "files.json", "folders.json")
_PROTECTED_SUFFIXES = (".sqlite", ".pdf")


def open_library(config: Path | None, db: Path | None) -> "Library":
    """Return the library that `--config` and `--db` name."""
    from zotero_fulltext.api.library import Library

    return Library(config, output_root=output_root(config, db))


def chosen_root(config: Path | None, given: Path | None) -> Path:
    """Return the output folder that `--config` and `--output-root` name."""
    if given is None:
        return output_root(config)
    root = expanded(given)
    if config and not is_same_place(root, output_root(config)):
        raise UserError("database_config_mismatch", "--output-root is not that of --config. Give only one of them.")
    return root


def own_place(file: Path, config: Config | None, *kept: Path) -> Path:
    """Return the real path of an output file, unless it would replace a file of Zotero, of the index or of `kept`."""
    target = Path(os.path.realpath(expanded(file)))
    protected = list(kept)
    if config:
        protected += filter(None, [config.zotero_data_directory])
        protected += [config.output_root / name for name in _OUR_FILES]
    is_protected = any(target.is_relative_to(os.path.realpath(path)) for path in protected)
    if is_protected or target.suffix.lower() in _PROTECTED_SUFFIXES:
        raise UserError(
            "invalid_output", f"{file} belongs to Zotero, to the index or to the input. Choose another place."
        )
    return target


def save_report(file: Path, result: object, config: Config) -> None:
    """Write a command's result to a file, as JSON."""
    save_text(own_place(file, config), json.dumps(result, indent=2, default=str))
