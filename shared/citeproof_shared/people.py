"""Parse one author's name into its family name, given names and suffix."""

import re
from functools import lru_cache
from typing import NamedTuple

from citeproof_shared.folding import UNSPACED

FAMILY_NAME_FIRST = re.compile(f"[{UNSPACED}\uac00-\ud7af]")
"""A letter of a script that puts the family name first: those without spaces, and Hangul."""

AFTER_UNSPACED_INITIAL = re.compile(r"(?<=\b\w\.)(?=[^\W\d_][\w'’])")
"""The place where a word follows an initial without a space, as in `J.Smith`."""

SUFFIXES = frozenset(["Jr", "Jnr", "Sr", "Snr", "2nd", "3rd", "4th", "5th", "6th", "III", "PhD"])
SUFFIXES_OR_INITIALS = frozenset(["II", "IV"])
"""These are a suffix in `John Smith IV`, and initials in `Petrov IV`."""

_PARTICLE = re.compile(
    r"""
    v[ao]n | vander | te[nr] | zu[mr]?                  # van Gogh, ter Horst, zur Hausen
    | de[lnr]? | dell[aeo] | degli | d[aiou] | d[ao]s   # de Vries, della Porta, dos Santos
    | l[aeo] | l[ao]s | [ae]l | st\.?                   # Le Gall, al Rashid, St. John
    """,
    re.VERBOSE,
)
# Written with a capital, these are given names.
_LOWER_CASE_PARTICLES = frozenset(["af", "av", "ben", "bin", "bint", "het", "ibn", "op", "'t", "’t"])
_ORGANISATION_WORD = re.compile(
    r"""
    \b(?:  # One word is enough, as in `World Health Organization` or `RECOVERY Collaborative Group`.
        academy | administration | agency | alliance | association | authority | board | bureau | cent(?:er|re)s?
        | coalition | collaborat\w+ | college | commission | committee | consortium | corporation | council
        | department | executive | federation | foundation | government | group | health | hospital | inc
        | initiative | institut\w* | investigators | laborator\w+ | ltd | ministry | nations | network | nhs | office
        | organi[sz]a\w+ | panel | programme | project | research | service | society | study | task[ ]force | team
        | trial | trialists | trust | union | universit\w+ | workgroup | working[ ]party | world[ ]bank
    )\b
    """,
    re.VERBOSE,
)
_ALSO_SURNAMES = frozenset(["board", "bureau", "center", "council", "nations", "service"])
# No person's name has one of these, but `Save the Children` and `Smith et al.` do.
_STOP_WORDS = frozenset(["&", "and", "author", "authors", "et", "for", "of", "on", "the", "without"])
_INITIALS_PUNCTUATION = str.maketrans("", "", ".-‐")
_VOWELS = frozenset("AEIOUY")
# Four capitals with a vowel among them are more often a name, such as `WANG`.
_MAX_INITIALS_WITH_VOWEL = 3
_MAX_INITIALS = 4
_CACHED_WORDS = 4096  # The same few initials and particles recur in every list of authors.


class PersonName(NamedTuple):
    """An author's name in its parts. What cannot be divided, such as an organisation, is all in `family`."""

    family: str
    """The family name includes its particles, as in `van der Berg`."""
    given: str = ""
    suffix: str = ""

    @property
    def given_with_suffix(self) -> str:
        """The first name as Zotero and RIS write it: `Martin Luther, Jr.`."""
        if self.given and self.suffix:
            return f"{self.given}, {self.suffix}"
        return self.given


def parse_name(author: str) -> PersonName:
    """Parse one name, such as `King ML Jr`, `King, Martin Luther, Jr.` or `Martin Luther King Jr`.

    Two bare words are a given name and a family name. A comma after them, as in `García López,`, makes both the
    family name. An organisation, a list that was written as one name and a name without spaces (`王小明`) stay whole.
    """
    whole = author.strip(" ,")
    if is_organisation(whole):
        return PersonName(whole)
    text, suffix = split_suffix(whole)
    if "," in text:
        return _parse_inverted(text, suffix) or PersonName(whole)
    words = _words(text)
    if len(words) < 2:
        return PersonName(text, "", suffix)
    if author.endswith(",") and not is_initials(words[-1]):
        return PersonName(text, "", suffix)
    family, given = _divide(words)
    return PersonName(" ".join(family), " ".join(given), suffix)


def inverted(author: str) -> str:
    """Return `Griffin DK` as `Griffin, DK`, because Zotero takes a name without a comma for an organisation's.

    Bare words stay as they are, because nothing tells `John Smith` from `Cochrane Australia`.
    """
    name = parse_name(author)
    has_remark = author.endswith((")", "]"))  # `Ada Elf (chair)` must not be filed under its last word.
    shows_a_person = "," in author or name.suffix or any(is_initials(word) for word in _words(author))
    if has_remark or not name.given or not shows_a_person:
        return author
    return f"{name.family}, {name.given_with_suffix}"


def given_and_family(author: str) -> tuple[str, str]:
    """Return the two fields in which Zotero stores a name. The first is empty for a name that stays whole."""
    name = parse_name(author)
    return name.given_with_suffix, name.family


def split_suffix(name: str) -> tuple[str, str]:
    """Return the name without a closing suffix such as `Jr.`, and the suffix, which may be empty."""
    rest, _, last_word = name.replace(",", " ").rpartition(" ")
    candidate = last_word.removesuffix(".")
    is_suffix = candidate in SUFFIXES or (candidate in SUFFIXES_OR_INITIALS and not is_single_name(rest))
    if not rest or not is_suffix:
        return name, ""
    return name[: len(rest)].rstrip(" ,"), last_word


def is_organisation(name: str) -> bool:
    """Return whether a word of the name marks an organisation. `Service RF` and `Board, Philip` are people."""
    if not _ORGANISATION_WORD.search(name.lower()):
        return False
    if name.partition(",")[0].lower() in _ALSO_SURNAMES:
        return False
    words = name.replace(",", " ").split()
    full_words = [word for word in words if not is_initials(word)]
    if len(full_words) != 1 or len(words) == 1:
        return True
    is_followed_by_initials = full_words[0] == words[0]
    return not is_followed_by_initials and full_words[0].lower() not in _ALSO_SURNAMES


@lru_cache(_CACHED_WORDS)
def is_initials(word: str) -> bool:
    """Return whether the word is initials, such as `DK`, `J.A.` or `J-P`."""
    letters = word.translate(_INITIALS_PUNCTUATION)
    if not letters.isalpha():
        return False
    if word.endswith(".") and all(len(part.strip("-‐")) <= 1 for part in word.split(".")):
        return True
    max_letters = _MAX_INITIALS if _VOWELS.isdisjoint(letters) else _MAX_INITIALS_WITH_VOWEL
    return letters.isupper() and len(letters) <= max_letters


@lru_cache(_CACHED_WORDS)
def is_particle(word: str) -> bool:
    """Return whether the word belongs to the family name that follows it, as `van` and `de` do."""
    return word in _LOWER_CASE_PARTICLES or _PARTICLE.fullmatch(word.lower()) is not None


def is_single_name(text: str) -> bool:
    """Return whether the text has at most one word besides its particles, as `van der Berg` has."""
    return sum(not is_particle(word) for word in text.split()) <= 1


def _words(name: str) -> list[str]:
    if "." in name:
        name = AFTER_UNSPACED_INITIAL.sub(" ", name)
    return name.split()


def _parse_inverted(text: str, suffix: str) -> PersonName | None:
    """Parse `Family, Given`. Return None if more commas show that the text is a list."""
    before, _, after = text.rpartition(",")
    # BibTeX puts the suffix in the middle: `King, Jr., Martin Luther`.
    family, inner_suffix = split_suffix(before.strip(" ,"))
    if "," in family:
        return None
    given = after.split()
    # Particles may be filed after the given names: `Berg, Anna van der`.
    while len(given) > 1 and given[-1].islower() and is_particle(given[-1]):
        family = f"{given.pop()} {family}"
    return PersonName(family, " ".join(given), f"{inner_suffix} {suffix}".strip())


def _divide(words: list[str]) -> tuple[list[str], list[str]]:
    """Return the words of the family name and of the given names, for a name that has no comma."""
    if FAMILY_NAME_FIRST.match(words[0]):
        return words[:1], words[1:]
    if not _STOP_WORDS.isdisjoint(words):
        return words, []
    initials = _mark_initials(words)
    if initials[-1]:  # Griffin D K
        end = len(words) - 1
        while end > 1 and initials[end - 1]:
            end -= 1
        return words[:end], words[end:]
    if any(initials):  # David K. Griffin
        start = len(words) - initials[::-1].index(True)
    elif words[0] == "The":
        start = 0
    else:  # Ludwig van Beethoven
        start = next((index for index, word in enumerate(words) if is_particle(word)), len(words) - 1)
    return words[start:], words[:start]


def _mark_initials(words: list[str]) -> list[bool]:
    """Return for each word whether it is initials. In a name all in capitals, `LEE` and `VAN` only look so."""
    initials = [is_initials(word) for word in words]
    if not "".join(words).isupper():
        return initials
    for index, word in enumerate(words[:-1]):
        if is_particle(word):
            initials[index] = False
    if all(initials):
        begins_with_initial = "." in words[0] or len(words[0]) == 1
        family_index = -1 if begins_with_initial else 0
        initials[family_index] = False
    return initials
