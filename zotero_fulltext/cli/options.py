"""The options that several commands share."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from citeproof_shared.errors import UserError
from citeproof_shared.files import write_atomically
from zotero_fulltext.config import Config, output_root

OutputRootOption = Annotated[Path | None, typer.Option("--output-root", help="The output folder, without a config.")]
OutputFolderOption = Annotated[Path | None, typer.Option("--output-dir", help="Also write the JSON result there.")]
MappingReportOption = Annotated[Path | None, typer.Option("--mapping-report", hidden=True)]
"""Ignored: Zotero itself is read each time. Scripts written for the `zotero-fulltext-mcp` package pass it."""


def chosen_root(config: Path | None, given: Path | None) -> Path:
    if given is None:
        return output_root(config)
    root = Path(os.path.expanduser(given)).absolute()
    if config and os.path.realpath(root) != os.path.realpath(output_root(config)):
        raise UserError("database_config_mismatch", "--output-root is not that of --config. Give only one of them.")
    return root


def save_report(file: Path, result: object, config: Config) -> None:
    target = Path(os.path.realpath(os.path.expanduser(file)))
    ours = [config.output_root / name for name in ("index", "catalog.sqlite", "orphans.json", "setbacks.json")]
    if any(target.is_relative_to(os.path.realpath(kept)) for kept in (config.zotero_data_directory, *ours)):
        raise UserError("invalid_output", f"{file} belongs to Zotero or to the index. Choose another place.")
    try:
        write_atomically(target, json.dumps(result, indent=2, default=str).encode("utf-8"))
    except OSError as error:
        raise UserError(
            "invalid_output", f"{file} cannot be written: {error.strerror}. Choose another place."
        ) from error
