"""Refuse what a later release has stored in the output folder."""

from collections.abc import Mapping
from typing import Any

from citeproof_shared.errors import UserError


def refuse_newer(record: Mapping[str, Any], known: int) -> None:
    """Raise a UserError if the record's `format_version` is later than the known one."""
    if record["format_version"] > known:
        raise UserError("index_schema_unsupported", "A newer CiteProof wrote this output folder. Upgrade CiteProof.")
