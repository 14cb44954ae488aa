"""Read a manuscript into paragraphs with their citations. Nothing here knows of checking.

Each reader is imported when it is needed, since its parser would slow the start of every program.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePath

from citeproof.drafts import plain
from citeproof.drafts.assembly import assemble
from citeproof.drafts.blocks import MAX_CHARACTERS, too_long
from citeproof.model.draft import Draft, DraftFormat
from citeproof_shared.errors import UserError

__all__ = ["MAX_BYTES", "MAX_CHARACTERS", "is_word", "read_text", "read_word"]

MAX_BYTES = 100_000_000
_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""Both an old `.doc` and an encrypted `.docx` begin so."""
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_OTHER_FORMATS = {b"%PDF-": "a PDF", b"{\\rtf": "in Rich Text Format", b"\x1f\x8b": "compressed"}
_FORMAT_OF_ENDING: dict[str, DraftFormat] = {
    ".tex": "latex",
    ".ltx": "latex",
    ".md": "markdown",
    ".markdown": "markdown",
    ".qmd": "markdown",
    ".rmd": "markdown",
}
_GIVE_A_KNOWN_FORMAT = "Give the draft as .docx, .md, .tex or .txt."
_SIGN_OF_LATEX = re.compile(
    r"""
      \\documentclass | \\begin\{(?:document|tabular|thebibliography) | \\(?:sub)*section\*?\{
    | \d\\%
    """,
    re.VERBOSE,
)
_SIGN_OF_MARKDOWN = re.compile(
    r"""
      \A---\n | ^\#{1,6}[ ] | ^``` | ^\+-+\+          # Front matter, a heading, code or a grid table
    | \[[@^] | \]\(                                   # A citation, a footnote or a link
    | \*\w[^*\n]{0,80}\w\* | <sup> | \^[\d,-]+\^      # Emphasis, or raised text
    """,
    re.VERBOSE | re.MULTILINE,
)
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f]")
_MOST_CONTROL_CHARACTERS = 10


def is_word(name: str, data: bytes) -> bool:
    """Return whether a file is for `read_word` rather than `read_text`. One that neither can read is refused."""
    if data.startswith(_COMPOUND_FILE):
        if _ENCRYPTED in data:
            raise UserError("draft_encrypted", "The file is encrypted. Save a copy without a password.")
        raise UserError("invalid_draft", "The file is in Word's old format (.doc). Save it as .docx.")
    for signature, description in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise UserError("invalid_draft", f"The file is {description}. {_GIVE_A_KNOWN_FORMAT}")
    return data.startswith(_ZIP) or name.lower().endswith(".docx")


def read_word(data: bytes) -> Draft:
    """Read a Word file."""
    from citeproof.drafts import word

    with _refusing_deep_nesting():
        return assemble("word", word.read(data))


def read_text(text: str, name: str, beside: Callable[[str], str]) -> Draft:
    """Read Markdown, LaTeX or plain text, as the name's ending says or else as the text shows.

    `beside` returns the text of a file that the draft includes, or raises a `UserError`.
    """
    if len(text) > MAX_CHARACTERS:
        raise too_long()
    if len(_CONTROL_CHARACTER.findall(text)) > _MOST_CONTROL_CHARACTERS:
        raise UserError("invalid_draft", f"The file is damaged, or is not text. {_GIVE_A_KNOWN_FORMAT}")
    text = _tidied(text)
    draft_format = _FORMAT_OF_ENDING.get(PurePath(name).suffix.lower()) or _format_shown(text)
    with _refusing_deep_nesting():
        if draft_format == "latex":
            from citeproof.drafts import latex

            return assemble("latex", latex.read(text, lambda included: _tidied(beside(included))))
        if draft_format == "markdown":
            from citeproof.drafts import markdown

            return assemble("markdown", markdown.read(text))
        return assemble("text", plain.read(text))


def _tidied(text: str) -> str:
    """Return the text with one kind of line end, and without byte-order marks or control characters."""
    lines = text.replace("\ufeff", "").replace("\r\r\n", "\n").splitlines()
    return _CONTROL_CHARACTER.sub(" ", "\n".join(lines))


def _format_shown(text: str) -> DraftFormat:
    if _SIGN_OF_LATEX.search(text):
        return "latex"
    return "markdown" if _SIGN_OF_MARKDOWN.search(text) else "text"


@contextmanager
def _refusing_deep_nesting() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise UserError(
            "invalid_draft", "The draft is nested too deeply. Look for braces that are never closed."
        ) from None
