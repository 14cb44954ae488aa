"""The chain of changes. Each entry's hash covers the entry and the hash before it."""

import json
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from citeproof_shared.stamps import now, sha256_text

Row = dict[str, Any]


@dataclass(frozen=True)
class Author:
    tool: str
    client: str


def append(db: Database, author: Author, table: str, before: Row | None, after: Row) -> None:
    head = db.execute("select id, hash from history order by id desc limit 1").fetchone()
    last_id, last_hash = head or (0, "")
    entry = [last_id + 1, now(), author.tool, author.client, table, after["id"], before and _json(before), _json(after)]
    db.execute(
        "insert into history values (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*entry, sha256_text(_json([last_hash, *entry]))]
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
