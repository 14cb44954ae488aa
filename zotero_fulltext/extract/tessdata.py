"""Find Tesseract's language data. The OCR engine itself is inside PyMuPDF."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

# A client that starts us has a short PATH, so the usual places are tried by name as well.
_UNIX_PREFIXES = ("/usr", "/usr/local", "/opt/homebrew", "/opt/local")
_WINDOWS_FOLDERS = (
    ("PROGRAMFILES", "Tesseract-OCR"),
    ("LOCALAPPDATA", "Programs/Tesseract-OCR"),
    ("LOCALAPPDATA", "Tesseract-OCR"),
)


def find_tessdata(languages: str) -> Path | None:
    """Return a folder that has every one of these languages, such as `eng+por`."""
    files = [f"{language}.traineddata" for language in languages.split("+")]
    for folder in _data_folders():
        if all(os.path.isfile(folder / file) for file in files):
            return folder
    return None


def _data_folders() -> Iterator[Path]:
    """Yield the folders that may hold language data, the likeliest first."""
    chosen = os.environ.get("TESSDATA_PREFIX")
    if chosen:
        yield Path(chosen)
        yield Path(chosen, "tessdata")
        return
    program_folders = _program_folders()
    for folder in program_folders:
        yield folder / "tessdata"
    prefixes = [folder.parent for folder in program_folders]
    prefixes += map(Path, (sys.prefix, *_UNIX_PREFIXES))
    for prefix in prefixes:
        share = prefix / "share"
        yield share / "tessdata"
        yield share / "tesseract" / "tessdata"
        yield from sorted((share / "tesseract-ocr").glob("*/tessdata"), reverse=True)


def _program_folders() -> list[Path]:
    """Return the folders in which Tesseract's program is, or may be."""
    folders = []
    program = shutil.which("tesseract")
    if program:
        folders.append(Path(program).resolve().parent)
    for variable, subfolder in _WINDOWS_FOLDERS:
        base = os.environ.get(variable)
        if base:
            folders.append(Path(base, subfolder))
    return folders
