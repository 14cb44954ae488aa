"""Tell a Word file that is still as CiteProof wrote it from one that holds somebody's work."""

import io
import zipfile

WRITER = "CiteProof"
"""Who last changed the file, by its properties. A word processor that saves it puts its user's name there."""


def is_unedited_export(content: bytes) -> bool:
    """Return whether CiteProof was the last to save this Word file."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            return f"lastModifiedBy>{WRITER}<".encode() in package.read("docProps/core.xml")
    except (zipfile.BadZipFile, KeyError):
        return False
