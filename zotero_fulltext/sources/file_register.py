"""Give each file of a folder a key that outlasts a rename, a move and an edit."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from citeproof_shared.files import retry_while_locked, write_atomically
from citeproof_shared.stamps import sha256_file
from zotero_fulltext.sources.state import pdf_state
from zotero_fulltext.text.description import Description
from zotero_fulltext.text.format_version import refuse_newer

FORMAT_VERSION = 1
FILE_NAME = "files.json"
_KEY_ALPHABET = "23456789ABCDEFGHIJKLMNPQRSTUVWXYZ"
_KEY_LENGTH = 8


@dataclass(frozen=True)
class Entry:
    """A file as it was last seen. Its fields are stored, so they keep their names."""

    path: str
    state: str | None
    sha256: str
    """Empty if the file has never been readable."""
    description: Description | None = None
    rules_version: int = 0
    """The version of the rules that made the description."""
    paper_key: str = ""
    """The key of the file whose supplement this one has been by its name."""
    paper_name: str = ""
    """What that file was called then, without its suffix."""


def key_from(seed: str) -> str:
    """Return a key that looks like Zotero's, and is always the same for this seed."""
    digest = hashlib.sha256(ascii(seed).encode()).digest()
    return "".join(_KEY_ALPHABET[byte % len(_KEY_ALPHABET)] for byte in digest[:_KEY_LENGTH])


class FileRegister:
    """Every file that the folders have held, by its key. One that is gone stays, since it may come back."""

    def __init__(self, root: Path) -> None:
        self._file = root / FILE_NAME
        self.entries = self._read()
        self._stored = dict(self.entries)

    def identify(self, paths: Collection[str]) -> dict[str, str]:
        """Return the key of each file. Only a file that is new or has changed is read.

        A file keeps the key of its bytes, and failing that the key of its place. A new key is made from the bytes, so
        that another computer gives the same.
        """
        by_path = {entry.path: key for key, entry in self.entries.items()}
        seen = {path: self._look_at(path, self.entries.get(by_path.get(path, ""))) for path in paths}
        keys = {
            path: by_path[path]
            for path, entry in seen.items()
            if path in by_path and self.entries[by_path[path]].sha256 == entry.sha256
        }
        taken = set(keys.values())
        by_hash = defaultdict(list)
        for key, entry in self.entries.items():
            if entry.sha256 and key not in taken:
                by_hash[entry.sha256].append(key)
        for path, entry in seen.items():
            if path not in keys and by_hash[entry.sha256]:
                keys[path] = by_hash[entry.sha256].pop(0)
                taken.add(keys[path])
        for path, entry in seen.items():
            if path not in keys:
                is_edited = path in by_path and by_path[path] not in taken
                keys[path] = by_path[path] if is_edited else self._new_key(entry)
            self._note(keys[path], entry, by_path.get(path))
        return {path: keys[path] for path in paths}

    def save(self) -> None:
        """Store what has changed. Call it only under the output folder's lock."""
        if self.entries != self._stored:
            files = {key: asdict(entry) for key, entry in self.entries.items()}
            write_atomically(self._file, json.dumps({"format_version": FORMAT_VERSION, "files": files}).encode())
            self._stored = dict(self.entries)

    def _look_at(self, path: str, known: Entry | None) -> Entry:
        state = pdf_state(Path(path))
        if known and known.state == state:
            return known
        try:
            return Entry(path, state, sha256_file(Path(path)))
        except OSError:
            return Entry(path, None, known.sha256 if known else "")

    def _new_key(self, entry: Entry) -> str:
        key = key_from(entry.sha256 or entry.path)
        while key in self.entries:
            key = key_from(key)  # It is a second copy.
        return key

    def _note(self, key: str, seen: Entry, earlier_key: str | None) -> None:
        """Record where a file is now. `earlier_key` is that of the file that was last seen in its place."""
        known = self.entries.get(key, seen)
        self.entries[key] = replace(known, path=seen.path, state=seen.state, sha256=seen.sha256)
        if earlier_key and earlier_key != key and self.entries[earlier_key].path == seen.path:
            self.entries[earlier_key] = replace(self.entries[earlier_key], path="")

    def _read(self) -> dict[str, Entry]:
        """Return the stored entries. A damaged file gives none, and each key is then made from its file again."""
        entries = {}
        try:
            record = json.loads(retry_while_locked(self._file.read_bytes))
            refuse_newer(record, FORMAT_VERSION)
            for key, fields in record["files"].items():
                if fields["description"]:
                    fields["description"] = Description(**fields["description"])
                entries[key] = Entry(**fields)
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError):
            return {}
        return entries
