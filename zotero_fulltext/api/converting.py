"""The keys that a conversion is asked for, and the result that it gives."""

import os
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded
from zotero_fulltext.config import Config

if TYPE_CHECKING:
    from zotero_fulltext.api.methods import Result
    from zotero_fulltext.sync.run import Report

_KEY = re.compile(r"[^\s,;]+")


def parse_keys(given: list[str] | str | None) -> frozenset[str]:
    """Return Zotero keys in capitals. `["a", "b"]`, `"a b"` and `"a,b"` are the same, and None gives no keys."""
    if given is None:
        return frozenset()
    text = given if isinstance(given, str) else " ".join(given)
    keys = frozenset(_KEY.findall(text.upper()))
    if not keys:
        raise UserError("invalid_keys", "--keys names no attachment. Leave it out to mean the whole library.")
    return keys


def parse_folders(given: Sequence[str | Path] | None) -> tuple[Path, ...]:
    """Return typed folders as paths that mean the same from any working directory."""
    if any(not str(folder).strip() for folder in given or ()):
        raise UserError("invalid_input", "A folder is empty text. Give its path, or . for the present one.")
    # A Windows shell leaves a quote after a path that ends in a backslash.
    return tuple(Path(os.path.normpath(expanded(str(folder).strip('"')))) for folder in given or ())


def conversion_result(config_file: Path | None, config: Config, report: "Report") -> "Result":
    """Return a run's report as plain JSON values, with the folders that it used."""
    return {
        "ok": True,
        "config": str(config_file) if config_file else None,
        "zotero_data_directory": str(config.zotero_data_directory) if config.zotero_data_directory else None,
        "folders": [str(folder) for folder in config.folders],
        "output_root": str(config.output_root),
        "linked_attachments": str(config.linked_attachments) if config.linked_attachments else None,
        **asdict(report),
    }
