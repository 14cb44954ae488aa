"""The keys that a conversion is asked for, and the result that it gives."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from citeproof_shared.errors import UserError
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


def conversion_result(config_file: Path | None, config: Config, report: "Report") -> "Result":
    """Return a run's report as plain JSON values, with the folders that it used."""
    return {
        "ok": True,
        "config": str(config_file) if config_file else None,
        "zotero_data_directory": str(config.zotero_data_directory),
        "output_root": str(config.output_root),
        "linked_attachments": str(config.linked_attachments) if config.linked_attachments else None,
        **asdict(report),
    }
