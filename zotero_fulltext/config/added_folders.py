"""The folders that `convert-new --folder` has added. The output folder keeps them, so that no config is needed."""

import json
from collections.abc import Iterable
from pathlib import Path

from citeproof_shared.errors import UserError
from citeproof_shared.files import retry_while_locked, write_atomically
from zotero_fulltext.text.format_version import refuse_newer

FORMAT_VERSION = 1
FILE_NAME = "folders.json"


def read_added(root: Path) -> list[Path]:
    """Return the folders that were added to the library in this output folder."""
    file = root / FILE_NAME
    try:
        record = json.loads(retry_while_locked(file.read_bytes))
        refuse_newer(record, FORMAT_VERSION)
        return [Path(folder) for folder in record["folders"]]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, LookupError, TypeError) as error:
        # To go on without them would take their papers out of the index.
        message = f"{file} cannot be read. Delete it, and give each folder with --folder again."
        raise UserError("config_unavailable", message) from error


def write_added(root: Path, folders: Iterable[Path]) -> None:
    """Replace the added folders. Call it only under the output folder's lock."""
    record = {"format_version": FORMAT_VERSION, "folders": [str(folder) for folder in dict.fromkeys(folders)]}
    write_atomically(root / FILE_NAME, json.dumps(record, indent=1).encode())
