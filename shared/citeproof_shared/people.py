"""An author's name in its two parts, as Zotero stores it."""

import re

_PARTICLES = frozenset(
    ["van", "von", "de", "der", "den", "del", "della", "di", "da", "dos", "du", "la", "le", "ter", "al"]
)
_ORGANISATION = re.compile(
    r"\b(?:group|collaborat\w+|consortium|investigators|committee|organi[sz]ation|association|society|institutes?"
    r"|network|team|council|university|ministry|agency|cent(?:er|re)s?)\b",
    re.IGNORECASE,
)


def inverted(author: str) -> str:
    """`Griffin DK` as `Griffin, DK`: Zotero takes a name without a comma for an organisation's."""
    surname, _, initials = author.rpartition(" ")
    letters = initials.replace(".", "").replace("-", "")
    is_person = surname and "," not in author and letters.isupper() and letters.isalpha() and len(letters) <= 3
    return f"{surname}, {initials}" if is_person else author


def given_and_family(author: str) -> tuple[str, str]:
    """An organisation, and a list that was written as one name, stay whole and have no given name."""
    family, comma, given = inverted(author).partition(",")
    if _ORGANISATION.search(author) or "," in given:
        return "", author
    if comma:
        return given.strip(), family.strip()
    words = author.split()
    start = next((i for i, word in enumerate(words) if word in _PARTICLES), len(words) - 1)
    return " ".join(words[:start]), " ".join(words[start:])
