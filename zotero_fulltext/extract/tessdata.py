"""Find Tesseract's language data. The OCR engine itself is inside PyMuPDF."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path


def find_tessdata(languages: str) -> Path | None:
    """A folder that has every one of these languages, such as `eng+por`."""
    files = [f"{language}.traineddata" for language in languages.split("+")]
    return next((folder for folder in _folders() if all(os.path.isfile(folder / file) for file in files)), None)


def _folders() -> Iterator[Path]:
    if named := os.environ.get("TESSDATA_PREFIX"):
        yield from (Path(named), Path(named, "tessdata"))
        return
    # A client that starts us has a short PATH, so the usual places are tried by name as well.
    programs = [Path(found).resolve().parent] if (found := shutil.which("tesseract")) else []
    for variable, below in (("PROGRAMFILES", ""), ("LOCALAPPDATA", "Programs"), ("LOCALAPPDATA", "")):
        programs += [Path(base, below, "Tesseract-OCR")] if (base := os.environ.get(variable)) else []
    yield from (folder / "tessdata" for folder in programs)
    usual = map(Path, (sys.prefix, "/usr", "/usr/local", "/opt/homebrew", "/opt/local"))
    for prefix in [*(folder.parent for folder in programs), *usual]:
        yield from (Path(prefix, "share", below, "tessdata") for below in ("", "tesseract"))
        yield from sorted(Path(prefix, "share", "tesseract-ocr").glob("*/tessdata"), reverse=True)
