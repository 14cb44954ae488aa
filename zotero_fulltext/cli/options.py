"""The options that several commands share."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.commands import save_text
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded, is_same_place
from zotero_fulltext.config import Config, output_root
from zotero_fulltext.index.catalog import CATALOG

OutputRootOption = Annotated[Path | None, typer.Option("--output-root", help="The output folder, without a config.")]
OutputFolderOption = Annotated[Path | None, typer.Option("--output-dir", help="Also write the JSON result there.")]
MappingReportOption = Annotated[Path | None, typer.Option("--mapping-report", hidden=True)]
"""Ignored: Zotero itself is read each time. Scripts written for the `zotero-fulltext-mcp` package pass it."""


def chosen_root(config: Path | None, given: Path | None) -> Path:
    if given is None:
        return output_root(config)
    root = expanded(given)
    if config and not is_same_place(root, output_root(config)):
        raise UserError("database_config_mismatch", "--output-root is not that of --config. Give only one of them.")
    return root


def own_place(file: Path, config: Config | None, *kept: Path) -> Path:
    """For an output, which must replace nothing of Zotero's, of the index's or of `kept`."""
    target = Path(os.path.realpath(expanded(file)))
    if config:
        ours = (config.output_root / name for name in ("index", CATALOG, "orphans.json", "setbacks.json"))
        kept = (*kept, config.zotero_data_directory, *ours)
    if target.suffix.lower() in (".sqlite", ".pdf") or any(
        target.is_relative_to(os.path.realpath(path)) for path in kept
    ):
        raise UserError(
            "invalid_output", f"{file} belongs to Zotero, to the index or to the input. Choose another place."
        )
    return target


def save_report(file: Path, result: object, config: Config) -> None:
    save_text(own_place(file, config), json.dumps(result, indent=2, default=str))
