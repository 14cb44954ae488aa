"""Split a list of authors into its names, in the many forms that databases and writers use."""

import re
import unicodedata
from collections.abc import Sequence

from citeproof_shared.people import (
    AFTER_UNSPACED_INITIAL,
    FAMILY_NAME_FIRST,
    SUFFIXES,
    SUFFIXES_OR_INITIALS,
    is_initials,
    is_organisation,
    is_particle,
    is_single_name,
    split_suffix,
)

_NOT_A_NAME = re.compile(
    r"""
    \bet\.?[ ]al(?:ii|ia)?\b\.? | \band[ ](?:others|colleagues)\b | \.\.\.
    | \([\d ;]+\)       # Scopus's author ids: (57190000000)
    | \([Ee]ds?\.?\)    # (Eds.)
    | \[?No[ ]authors?[ ](?:listed|name[ ]available)\]?
    | [{}*†]            # BibTeX's braces, and footnote marks
    """,
    re.VERBOSE,
)
_CONJUNCTION = re.compile(r",? (?:and|AND) |,? ?& ?")
_OPEN_ENDED = re.compile(
    r"""
    \s(?:for|of|on)\s                                           # Centers for Disease Control and ...
    | ^(?:national|american|european|international|royal)\s     # National Heart, Lung, and ...
    """,
    re.IGNORECASE | re.VERBOSE,
)
# How many characters are read on each side of an `and`. The limits keep the time linear in a long list.
_CHARACTERS_BEFORE = 200
_CHARACTERS_AFTER = 80


def split_authors(authors: str | Sequence[str]) -> list[str]:
    """Return each author's name as it was written, in order. `et al.` and footnote marks are dropped.

    Each entry of a sequence may itself be a list, but is taken for one name where it can be: `García López, María
    José` is one author as an entry, and two as a whole text.
    """
    if isinstance(authors, str):
        parts = _tidy(authors).split(";")
        return [name for part in parts for name in _split_part(part, is_separated=len(parts) > 1)]
    names = []
    for entry in map(_tidy, authors):
        if _is_marked_as_whole(entry):
            names.append(entry)
            continue
        for part in entry.split(";"):
            names += _split_part(part, is_separated=True)
    return names


def _tidy(text: str) -> str:
    """Return the text with plain separators, and without what is not a name."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    text, removed = _NOT_A_NAME.subn("", text)
    text = text.replace("、", ";").replace("،", ",").strip()
    if "," in text:
        # The comma of `John Smith, et al.` must not pass for the mark of a whole name.
        return text.rstrip(",") if removed else text
    words = split_suffix(text)[0].split()
    if len(words) > 2 and is_initials(words[-1]) and "." not in words[0]:
        return AFTER_UNSPACED_INITIAL.sub(";", text)  # Some exports lose the separator: `Adeli K.Lewis G. F.`
    return text


def _is_marked_as_whole(entry: str) -> bool:
    """Return whether the entry's only separator is a closing comma, with which EndNote marks an undivided name."""
    return entry.endswith(",") and entry != "," and entry.count(",") == 1 and ";" not in entry


def _split_part(text: str, is_separated: bool) -> list[str]:
    """Split at each `and`, then at commas. `is_separated` says that something else already divides this list."""
    pieces = _split_at_conjunctions(text.strip(" ,"))
    is_plain_list = _is_plain_list(pieces)
    prefers_pair = not is_plain_list and (is_separated or len(pieces) > 1)
    names = []
    for piece in pieces:
        names += _split_at_commas(piece.removeprefix("and "), is_plain_list, prefers_pair)
    return names


def _is_plain_list(pieces: list[str]) -> bool:
    """Return whether each comma parts two authors: so in `Smith, Patel and Jones`, not in `Li, Na and Wu, Bo`."""
    if len(pieces) == 1:
        return False
    people = [piece for piece in pieces if not is_organisation(piece)]
    with_comma = sum("," in piece for piece in people)
    return len(people) > 1 and with_comma == 1 and "," not in people[-1]


def _split_at_conjunctions(text: str) -> list[str]:
    pieces = []
    start = 0
    for conjunction in _CONJUNCTION.finditer(text):
        left = text[start : conjunction.start()]
        following = text[conjunction.end() : conjunction.end() + _CHARACTERS_AFTER]
        right = _CONJUNCTION.split(following, maxsplit=1)[0]
        if not _is_one_organisation(left[-_CHARACTERS_BEFORE:], right):
            pieces.append(left)
            start = conjunction.end()
    pieces.append(text[start:])
    return pieces


def _is_one_organisation(left: str, right: str) -> bool:
    """Return whether the `and` between the two is part of a name, as in `Food and Drug Administration`."""
    if is_organisation(left):
        if not _OPEN_ENDED.search(left) or is_organisation(right):
            return False
        return "," not in right and not _has_initials(right)
    if not is_organisation(right) or right.lower().startswith("the ") or _has_initials(left):
        return False
    if " " not in left or _OPEN_ENDED.match(left):
        return True
    # `Jane Doe` is a person, but `Effective Public Practice` is the beginning of a longer name.
    full_words = [word for word in left.split() if not is_particle(word)]
    return "," not in left and len(full_words) > 2


def _split_at_commas(text: str, is_plain_list: bool, prefers_pair: bool) -> list[str]:
    """Split at the commas between authors, and not at the one inside `Smith, John`."""
    written = _segments(text)
    if len(written) < 2:
        return written
    if _OPEN_ENDED.match(text) and is_organisation(text) and not _has_initials(text):
        return [text]
    segments = [split_suffix(segment)[0] for segment in written]
    if prefers_pair and len(segments) == 2:
        all_inverted = True
    else:
        all_inverted = not is_plain_list and len(segments) % 2 == 0 and all(map(is_single_name, segments[::2]))
    first_inverted = all_inverted or _inverts_only_first(segments)
    names = []
    index = 0
    while index < len(segments):
        expects_given = first_inverted if index == 0 else all_inverted
        is_pair = index + 1 < len(segments) and _are_given_names(segments[index + 1], segments[index], expects_given)
        end = index + (2 if is_pair else 1)
        names.append(", ".join(written[index:end]))
        index = end
    return names


def _segments(text: str) -> list[str]:
    """Return what stands between the commas. A suffix stays with the segment before it."""
    parts = [part.strip() for part in text.split(",") if part.strip()]
    segments: list[str] = []
    for part in parts:
        if part in SUFFIXES_OR_INITIALS and segments:
            ends_inverted_name = len(parts) == 3 and len(segments) == 2  # Smith, John, II
            is_suffix = ends_inverted_name or not is_single_name(segments[-1])
        else:
            is_suffix = part.removesuffix(".") in SUFFIXES
        if not is_suffix:
            segments.append(part)
        elif segments:
            segments[-1] += f", {part}"
    return segments


def _inverts_only_first(segments: list[str]) -> bool:
    """Return whether the list begins as `Smith, John, Raj Patel` does."""
    return len(segments) > 2 and " " not in segments[0] + segments[1] and not is_single_name(segments[2])


def _are_given_names(segment: str, previous: str, expects_given: bool) -> bool:
    """Return whether `segment` completes the family name before its comma, and so is not the next author."""
    words = [word for word in segment.split() if not (word.islower() and is_particle(word))]
    is_only_initials = all(map(is_initials, words))
    if _is_complete_name(previous, expects_given):
        # Only a stray initial can still belong to it, as in `Smith J, A.`.
        return is_only_initials and bool(words) and len(words[0]) <= 2 and words[-1].endswith(".")
    if is_only_initials:
        return True
    if is_organisation(previous):
        # EndNote inverts an organisation as it does a person: `Organization, World Health`.
        return expects_given and " " not in previous
    if is_organisation(segment):
        return False
    if FAMILY_NAME_FIRST.match(previous):
        return _is_east_asian_family_name(previous, segment, expects_given)
    return expects_given or is_initials(words[-1])


def _is_east_asian_family_name(segment: str, following: str, expects_given: bool) -> bool:
    """A family name has one character, or two. Two may also be a whole name, if another such name follows."""
    if len(segment) == 2:
        return expects_given and not FAMILY_NAME_FIRST.match(following)
    return len(segment) == 1


def _is_complete_name(segment: str, expects_given: bool) -> bool:
    """Return whether the segment has its initials already. The `DE` of `DE VRIES, JAN` only looks like them."""
    if " " not in segment or not _has_initials(segment):
        return False
    return not (expects_given and segment.isupper() and "." not in segment)


def _has_initials(text: str) -> bool:
    return any(map(is_initials, text.replace(",", " ").split()))
