"""The folder of reviews."""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from citeproof.store.history import Author
from citeproof.store.review_file import ReviewFile, Writer
from citeproof_shared.errors import UserError
from citeproof_shared.files import expanded, partial_name, path_in_variable, put_in_place, write_new

_REVIEW_ID = re.compile(r"[a-z0-9_-]{6,40}")
_COPY_NAME = re.compile(r"^rev-|\.db\b", re.IGNORECASE)
_SIDE_FILE = re.compile(r"^\._|(-wal|-shm|-journal|\.partial)$")
"""What macOS, SQLite or an unfinished write leaves beside a file."""


@dataclass(frozen=True)
class Home:
    """The folder that holds the reviews and the inbox."""

    folder: Path
    author: Callable[[], Author]
    """A function that returns who is asking at this moment."""

    @classmethod
    def from_environment(cls, author: Callable[[], Author]) -> "Home":
        """Return the folder that CITEPROOF_MCP_HOME names, or else the usual one."""
        return cls(path_in_variable("CITEPROOF_MCP_HOME") or expanded("~/.citeproof-mcp"), author)

    @property
    def inbox(self) -> Path:
        """The folder in which the user puts the exports that a client may import."""
        return self.folder / "inbox"

    @property
    def exports(self) -> Path:
        """The folder in which a client may have exports saved."""
        return self.folder / "exports"

    def save_export(self, name: str, content: bytes) -> str:
        """Save a new file among the exports, and return its name. A name that is taken gets a number."""
        try:
            return write_new(self.exports / name, content).name
        except OSError as error:
            raise UserError(
                "home_unavailable",
                f"The export could not be saved ({error.strerror}). "
                "Check the free space and permissions of the folder exports in CITEPROOF_MCP_HOME.",
            ) from error

    @property
    def reviews_folder(self) -> Path:
        """The folder that has a file for each review."""
        return self.folder / "reviews"

    def review_ids(self) -> list[str]:
        """Return the id of every review in the folder."""
        return [path.stem for path in self.reviews_folder.glob("*.db") if _REVIEW_ID.fullmatch(path.stem)]

    def stray_copies(self) -> list[str]:
        """Return the names of files that look like reviews, but that no id leads to, such as `rev-x (1).db`."""
        reviews = {self._file(review_id).name for review_id in self.review_ids()}
        names = {path.name for path in self.reviews_folder.glob("*") if path.is_file()}
        return sorted(name for name in names - reviews if _COPY_NAME.search(name) and not _SIDE_FILE.search(name))

    def review(self, review_id: str) -> ReviewFile:
        """Return the file of a review. An id that is malformed or unknown is refused."""
        if not _REVIEW_ID.fullmatch(review_id):
            raise UserError(
                "invalid_review_id",
                "review_id must be 6 to 40 of a-z, 0-9, _ and -. Take it from review_list or `citeproof list`.",
            )
        if not self._file(review_id).is_file():
            raise UserError(
                "review_not_found",
                f"No review has the review_id {review_id}. Take one from review_list or `citeproof list`.",
            )
        return ReviewFile(self._file(review_id), self.author())

    @contextmanager
    def creating(self) -> Iterator[tuple[str, Writer]]:
        """Give a new review's id and writer. The file gets its name only once it is whole."""
        review_id = self._unused_id()
        partial = partial_name(self._file(review_id))
        with self.refusing_unwritable():
            partial.parent.mkdir(parents=True, exist_ok=True)
            self.inbox.mkdir(exist_ok=True)
            try:
                with ReviewFile(partial, self.author()).writing(create=True) as writer:
                    yield review_id, writer
                put_in_place(partial, self._file(review_id))
            finally:
                partial.unlink(missing_ok=True)

    def adopt(self, copy: Path, wanted_id: str) -> str:
        """Make a whole file in the reviews' folder a review, and return its id: the wanted one, if that is free."""
        from citeproof.store.backups import put_in_new_place  # It loads sqlite-utils; see `ReviewFile`.

        self.inbox.mkdir(exist_ok=True)
        review_id = wanted_id if _REVIEW_ID.fullmatch(wanted_id) else self._unused_id()
        while not put_in_new_place(copy, self._file(review_id)):
            review_id = self._unused_id()
        return review_id

    @contextmanager
    def refusing_unwritable(self) -> Iterator[None]:
        """Turn a failure to write in the folder into a refusal."""
        try:
            yield
        except OSError as error:
            raise UserError(
                "home_unavailable",
                f"The review could not be created ({error.strerror}). "
                "Set CITEPROOF_MCP_HOME, or in Python `home`, to a writable folder.",
            ) from error

    def _unused_id(self) -> str:
        while True:
            review_id = f"rev-{secrets.token_hex(4)}"
            if not self._file(review_id).exists():
                return review_id

    def _file(self, review_id: str) -> Path:
        return self.reviews_folder / f"{review_id}.db"
