"""Tell a Word file that is still as CiteProof wrote it from one that holds somebody's work."""

import hashlib
import io
import zipfile


def fingerprint(body: bytes) -> str:
    """Return what an export keeps among its properties, to show later that its body is unchanged."""
    return hashlib.sha256(body).hexdigest()


def is_unedited_export(content: bytes) -> bool:
    """Return whether CiteProof wrote this Word file, and nobody has changed it since."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            return fingerprint(package.read("word/document.xml")).encode() in package.read("docProps/core.xml")
    except (zipfile.BadZipFile, KeyError):
        return False
