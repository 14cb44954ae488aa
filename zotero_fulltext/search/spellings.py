"""The ways in which journals write one name or number: `IL-6` and `IL6`, `TNFα` and `TNF-α`, `12,345` and `12345`."""

import re

Words = tuple[str, ...]

# Only a short name is taken apart, so that the citation key `smith2024` does not find every "Smith 2024".
_INSIDE_NAME = re.compile(
    r"""
      (?<=[a-z]) (?=[α-ω])                   # tnf|α
    | (?<=[a-zα-ω]) (?<![a-z]{4}) (?=\d)     # il|6
    | (?<=\d) (?=[a-z]{1,3}(?![a-z]))        # 18|f
    """,
    re.VERBOSE,
)
_SPACE_INSIDE_NAME = re.compile(
    r"""
      (?<=[a-zα-ω]) [ ] (?=[\dα-ω])          # il 6, tnf α
    | (?<=\d) [ ] (?=[a-z]{1,3}\b)           # 18 f
    """,
    re.VERBOSE,
)
_BETWEEN_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?: \d{3})+")


def apart(words: Words) -> Words:
    """Return the words with names and numbers taken apart: `il6` as `il 6`, and `12345` as `12 345`.

    This also finds a raised part, as in I² or Ca²⁺, which the index holds as a word of its own.
    """
    parts: list[str] = []
    for word in words:
        border = _BETWEEN_THOUSANDS if word.isdigit() else _INSIDE_NAME
        parts += border.split(word)
    return tuple(parts)


def joined(words: Words) -> Words:
    """Return the words with names and numbers put together: `il 6` as `il6`, and `12 345` as `12345`."""
    text = " ".join(words)
    if _GROUPED_NUMBER.fullmatch(text):
        return (text.replace(" ", ""),)
    return tuple(_SPACE_INSIDE_NAME.sub("", text).split())
