"""The ways in which journals write one name or number: `IL-6` and `IL6`, `TNFα` and `TNF-α`, `12,345` and `12345`."""

import re

Words = tuple[str, ...]

# Only a short name is taken apart, so that the citation key `smith2024` does not find every "Smith 2024".
_INSIDE_NAME = re.compile(r"(?<=[a-z])(?=[α-ω])|(?<=[a-zα-ω])(?<![a-z]{4})(?=\d)|(?<=\d)(?=[a-z]{1,3}(?![a-z]))")
_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")
_BETWEEN_PARTS = re.compile(r"(?<=[a-zα-ω]) (?=[\dα-ω])|(?<=\d) (?=[a-z]{1,3}\b)")
_GROUPED = re.compile(r"\d{1,3}(?: \d{3})+")


def apart(words: Words) -> Words:
    """This also finds a raised part, as in I² or Ca²⁺, which the index holds as a word of its own."""
    return tuple(part for word in words for part in (_THOUSANDS if word.isdigit() else _INSIDE_NAME).split(word))


def joined(words: Words) -> Words:
    text = " ".join(words)
    return (text.replace(" ", ""),) if _GROUPED.fullmatch(text) else tuple(_BETWEEN_PARTS.sub("", text).split())
