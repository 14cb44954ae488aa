"""Surnames, from the many ways in which databases and writers list authors."""

import re
import unicodedata
from collections.abc import Sequence

from citeproof_shared.folding import UNSPACED, normal_title

_PARTICLE = re.compile(
    r"v[ao]n|vander|de[lnr]?|dell[aeo]|degli|d[aiou]|d[ao]s|l[aeo]|l[ao]s|te[nr]|zu[mr]?|[ae]l|st\.?"
)
# Written with a capital, these are given names.
_LOWER_CASE_PARTICLES = frozenset(["af", "av", "ben", "bin", "bint", "het", "ibn", "op", "'t", "’t"])
_ORGANISATION = re.compile(
    r"\b(?:academy|administration|agency|alliance|association|authority|board|bureau|cent(?:er|re)s?|coalition"
    r"|collaborat\w+|college|commission|committee|consortium|corporation|council|department|executive|federation"
    r"|foundation|government|group|inc|initiative|institut\w*|investigators|ltd|ministry|nations|network|office"
    r"|organi[sz]a\w+|panel|programme|project|service|society|task force|team|trialists|union|universit\w+"
    r"|world bank|working party)\b",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(r"\s(?:for|of|on)\s|^(?:national|american|european|international|royal)\s", re.IGNORECASE)
_ET_AL = re.compile(r"\bet\.? al(?:ii|ia)?\b\.?|\band (?:others|colleagues)\b|\.\.\.|\([\d ;]+\)|\([Ee]ds?\.?\)|[{}*†]")
_SUFFIX = re.compile(r"(?<=[ ,])(?:Jn?r|Sn?r|2nd|3rd|[4-6]th|III|PhD)\b\.?(?= ?(?:[,;&]|and |$))")
_CONJUNCTION = re.compile(r",? (?:and|AND) |,? ?& ?")
_RUN_TOGETHER = re.compile(r"(?<=\b\w\.)(?=[^\W\d_][\w'’])")
_FAMILY_NAME_FIRST = re.compile(f"[{UNSPACED}\uac00-\ud7af]")
_INITIALS_PUNCTUATION = str.maketrans("", "", ".-‐")


def surnames(authors: str | Sequence[str]) -> list[str]:
    """Each author's folded surname with its particles, in order. An organisation is kept whole.

    Two bare words are read as a given name and a surname, so `Garcia Lopez` alone gives `lopez`.
    """
    entries = [authors] if isinstance(authors, str) else authors
    parts = [part for entry in entries for part in _tidy(entry).split(";")]
    separated = len(parts) > 1 or not isinstance(authors, str)
    found = (normal_title(name) for part in parts for name in _listed(part.strip(" ,"), separated))
    return [name for name in found if name]


def _tidy(text: str) -> str:
    text = _ET_AL.sub("", " ".join(unicodedata.normalize("NFKC", text).split())).replace("、", ";").replace("،", ",")
    text = _SUFFIX.sub("", text).strip()
    words = text.split()
    if len(words) > 2 and "," not in text and _is_initials(words[-1]) and "." not in words[0]:
        return _RUN_TOGETHER.sub(";", text)  # Some exports lose the separator: `Adeli K.Lewis G. F.`
    return text


def _listed(text: str, separated: bool) -> list[str]:
    """`separated` says that something other than a comma already divides this list."""
    pieces: list[str] = []
    start = 0
    for conjunction in _CONJUNCTION.finditer(text):
        left, right = text[start : conjunction.start()], text[conjunction.end() : conjunction.end() + 80]
        if not _one_organisation(left[-200:], _CONJUNCTION.split(right, 1)[0]):
            pieces.append(left)
            start = conjunction.end()
    pieces.append(text[start:])
    people = [piece for piece in pieces if not _ORGANISATION.search(piece)]
    # `Smith, Patel and Jones` is three people; `Smith, John and Patel, Raj` is two.
    plain_list = len(people) > 1 and "," not in people[-1] and sum("," in piece for piece in people) == 1
    inverted = not plain_list and (separated or len(pieces) > 1)
    return [name for piece in pieces for name in _between_commas(piece.removeprefix("and "), plain_list, inverted)]


def _one_organisation(left: str, right: str) -> bool:
    """Whether the `and` between the two is part of a name, as in `Food and Drug Administration`."""
    if _ORGANISATION.search(left):
        unfinished = _OPEN_ENDED.search(left) and not _ORGANISATION.search(right)
        return bool(unfinished) and "," not in right and not _has_initials(right)
    if not _ORGANISATION.search(right) or right.lower().startswith("the "):
        return False
    return not _has_initials(left) and (" " not in left or bool(_OPEN_ENDED.match(left)))


def _between_commas(text: str, plain_list: bool, inverted: bool) -> list[str]:
    segments = [segment.strip() for segment in text.split(",") if segment.strip()]
    if _ORGANISATION.search(text) and _OPEN_ENDED.match(text) and not _has_initials(text):
        return [text]
    paired = not plain_list and len(segments) % 2 == 0 and all(map(_is_one_name, segments[::2]))
    paired = paired or (inverted and len(segments) == 2)
    # `Smith, John, Raj Patel` inverts the first name only.
    first_inverted = len(segments) > 2 and " " not in segments[0] + segments[1] and not _is_one_name(segments[2])
    names, position = [], 0
    while position < len(segments):
        segment, following = segments[position], segments[position + 1 : position + 2]
        if following and _are_given_names(following[0], segment, paired or (first_inverted and position == 0)):
            given = following[0].split()
            trailing = len(given)
            while trailing > 1 and given[trailing - 1].islower() and _is_particle(given[trailing - 1]):
                trailing -= 1
            names.append(" ".join([*given[trailing:], segment]))
            position += 2
        else:
            names.append(_surname(segment))
            position += 1
    return names


def _are_given_names(segment: str, previous: str, paired: bool) -> bool:
    """Whether `segment` completes the surname before its comma, and so is not the next author."""
    words = [word for word in segment.split() if not (word.islower() and _is_particle(word))]
    before = previous.split()
    if len(before) > 1 and _has_initials(previous) and not (previous.isupper() and paired and "." not in previous):
        return all(map(_is_initials, words)) and "." in segment and len(words[0]) <= 2 and words[-1].endswith(".")
    if all(map(_is_initials, words)):
        return True
    if _ORGANISATION.search(segment) or _ORGANISATION.search(previous):
        return False
    if _FAMILY_NAME_FIRST.match(previous):
        return len(previous) == 1 or (paired and len(previous) == 2 and _FAMILY_NAME_FIRST.match(segment) is None)
    return paired or _is_initials(words[-1])


def _surname(name: str) -> str:
    """Of one author written without a comma."""
    words = _RUN_TOGETHER.sub(" ", name).split()
    if len(words) == 1 or _ORGANISATION.search(name):
        return name
    if _FAMILY_NAME_FIRST.match(name):
        return words[0]
    initials = [_is_initials(word) for word in words]
    if name.isupper():  # Capitals alone no longer tell `LEE` from initials.
        initials[:-1] = [_is_initials(word) and not _is_particle(word) for word in words[:-1]]
        if all(initials):
            initials[-1 if "." in words[0] or len(words[0]) == 1 else 0] = False
    if initials[-1]:
        while len(words) > 1 and initials[len(words) - 1]:
            words.pop()
        return " ".join(words)
    if any(initials):
        return " ".join(words[len(words) - initials[::-1].index(True) :])
    particle = next((at for at, word in enumerate(words) if _is_particle(word)), len(words) - 1)
    return " ".join(words[particle:])


def _is_initials(word: str) -> bool:
    letters = word.translate(_INITIALS_PUNCTUATION)
    if word.endswith(".") and all(len(part.strip("-‐")) <= 1 for part in word.split(".")):
        return letters.isalpha()
    return letters.isupper() and letters.isalpha() and len(letters) <= (3 if set(letters) & set("AEIOUY") else 4)


def _has_initials(text: str) -> bool:
    return any(map(_is_initials, text.replace(",", " ").split()))


def _is_particle(word: str) -> bool:
    return word in _LOWER_CASE_PARTICLES or _PARTICLE.fullmatch(word.lower()) is not None


def _is_one_name(text: str) -> bool:
    return sum(not _is_particle(word) for word in text.split()) <= 1
