"""Copy a review into one file, and take such a file back. Neither ever replaces a file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlite_utils import Database

from citeproof.store import history
from citeproof.store.transactions import is_archived, refusing_sqlite_errors, stored_version
from citeproof.store.write_ahead_log import has_log, is_sound, refuse_foreign_log
from citeproof_shared.database import connect, connect_immutable, connect_read_only
from citeproof_shared.errors import UserError
from citeproof_shared.files import partial_name, put_in_place


@contextmanager
def whole_copy(source: Path, folder: Path, *, may_be_in_use: bool) -> Iterator[Path]:
    """Give a temporary file in the folder that holds one state of the review, with the changes in its log.

    The source is neither changed nor upgraded. A copy that is not put in place is removed.
    """
    copy = partial_name(folder / "copy")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        copy.touch()
        damage = f"{source.name} is damaged, or is no review. Use an earlier backup."
        with refusing_sqlite_errors(if_damaged=damage):
            refuse_foreign_log(source)
            with closing(_connect_source(source, may_be_in_use)) as original, closing(connect(copy)) as written:
                stored_version(Database(original, execute_plugins=False))
                original.backup(written)
                if not is_sound(Database(written, execute_plugins=False)):
                    raise UserError("review_unavailable", damage)
        yield copy
    finally:
        copy.unlink(missing_ok=True)


def _connect_source(source: Path, may_be_in_use: bool) -> sqlite3.Connection:
    """Open a file in use with locks, and any other so that nothing is left beside it."""
    if has_log(source) or (may_be_in_use and not is_archived(source)):
        return connect_read_only(source)
    return connect_immutable(source)


def head_of(copy: Path) -> tuple[int, str]:
    """Return the id and the hash of a copy's newest history entry, without upgrading it."""
    with closing(connect_immutable(copy)) as connection:
        return history.head(Database(connection, execute_plugins=False))


def put_in_new_place(copy: Path, target: Path) -> bool:
    """Give the copy its name and return true, unless a file has that name or has left its log behind."""
    if has_log(target):
        return False
    try:
        target.touch(exist_ok=False)  # Of two programs that want one name, only one gets it.
    except FileExistsError:
        return False
    put_in_place(copy, target)
    return True
