"""Find the files in a library's folders."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

_LITTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r", re.IGNORECASE | re.DOTALL)
"""Hidden files, and what macOS, Windows and Office leave in a folder."""


class FolderScan:
    """The files under some folders, in the order of their names. Links are followed, and nothing is listed twice."""

    def __init__(self, folders: Iterable[Path], passed_over: Iterable[Path]) -> None:
        """`passed_over` are files and folders that are not to be listed."""
        self.files: dict[str, Path] = {}
        """For the path of each file, the folder under which it was found."""
        self.directories: list[Path] = []
        self.unreachable: dict[Path, Path] = {}
        """The same for each directory that is absent or cannot be listed."""
        self._seen = {os.path.realpath(path) for path in passed_over}
        for folder in folders:
            self._scan(folder, folder)

    def _scan(self, directory: Path, folder: Path) -> None:
        if not self._is_new(directory):
            return
        self.directories.append(directory)
        try:
            with os.scandir(directory) as listed:
                entries = sorted(listed, key=lambda entry: entry.name)
        except OSError:
            self.unreachable[directory] = folder
            return
        # A browser saves the pictures and scripts of `page.html` in `page_files`.
        resources = {f"{Path(entry.name).stem}_files" for entry in entries if entry.name.endswith((".html", ".htm"))}
        for entry in entries:
            if _LITTER.fullmatch(entry.name) or entry.name in resources:
                continue
            is_broken_link = entry.is_symlink() and not os.path.exists(entry)
            if os.path.isdir(entry):
                self._scan(Path(entry), folder)
            elif (is_broken_link or entry.is_file()) and self._is_new(entry.path):
                self.files[entry.path] = folder

    def _is_new(self, path: Path | str) -> bool:
        real = os.path.realpath(path)
        is_new = real not in self._seen
        self._seen.add(real)
        return is_new
