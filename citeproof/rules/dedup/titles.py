"""Read a title, and decide how far two titles agree."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA, Indel, Levenshtein

from citeproof.rules.title_signs import Sign, SignDifference, read_signs, sign_difference
from citeproof_shared.folding import UNSPACED, normal_title

LONG_ENOUGH = 20
"""Characters that a normalised title needs before it can identify a paper."""
_MAX_COMPARED = 1000
"""Characters of a title that take part in near matching, whose cost is quadratic in length."""
_MAX_RECURRING_WORDS = 10
_MIN_SPECIFIC_WORDS = 6
_MIN_ENGLISH_WORDS = 7
"""A shorter title says too little about its language."""

# How alike two titles must be, on a scale from 0 to 1.
_RESPELLED_SIMILARITY = 0.85
_RELATED_SIMILARITY = 0.8
_RELATED_SHARE_OF_STEMS = 0.6

# Lengths of words, in letters.
_STEM_LENGTH = 6
_MIN_SINGULAR = 3
_MIN_MISSPELLED = 5
_MIN_WITH_CHANGED_LETTER = 8

# What databases add to a title.
_ANNOTATION = re.compile(
    r"""
    [\[(](?:published\ )?(?:erratum|correction|comment|retraction)s?\ (?:appears?\ )?in\b.*  # [Erratum in BMJ 2022]
    |[\[(](?:
        review|letter|editorial|abstract|see\ comments?|\d+\ refs?     # [Review] [31 refs]
        |author'?s\ transl|(?:article\ )?in\ \w+                       # [Article in German]
        |(?-i:[A-Z][a-z]+(?:ish|ese|ian|ean))                          # [Spanish]
        |french|german|dutch|czech|greek|hebrew|arabic|slovak|slovene|thai
        |(?:structured|provisional)\ abstract|retracted[^\])]{0,200}
    )[\])]
    |\[\d{1,2}\]\W*$                                                   # The number of a letter: [3]
    |^\W*retracted(?:\ article)?:
    """,
    re.VERBOSE | re.IGNORECASE,
)
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa", "ω": "omega"}
_GREEK_LETTERS = str.maketrans({letter: f" {name} " for letter, name in _GREEK.items()})
# `â€` and one more character is a quotation mark or a dash that was decoded as Windows-1252.
_STRAY_SIGNS = re.compile(r"â€.?|[™®©]|\((?:R|TM)\)|</?inf>")
_WORD = re.compile(rf"\d+|[{UNSPACED}]|[^\d\s{UNSPACED}]+")
_AS_DIGITS = {
    word: str(number)
    for words in (
        "i ii iii iv v vi vii viii ix x xi xii",
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "一 二 三 四 五 六 七 八 九 十",
    )
    for number, word in enumerate(words.split(), 1)
}
_STOP_WORDS = frozenset(["a", "an", "the", "and", "of", "in", "on", "for", "to", "s"])
_ENGLISH_WORDS = frozenset(["the", "and", "of", "with", "for", "to", "from", "by", "after", "among"])
_FOREIGN_WORD = re.compile(
    r"""
    der|die|das|dem|den|des|und|bei|mit|von|zur|zum|auf|fur|eine[mnrs]?  # German
    |de|du|la|le|les|et|en|un|une|dans|chez|sur|pour                     # French
    |el|los|las|del|con|por|para|una|da|dos|em|com|uma|di|della|nel      # Spanish, Portuguese and Italian
    |het|een|van|bij|och|og|av|ve|ile|dla|przy                           # Dutch, Nordic, Turkish and Polish
    |[^\x00-\x7f]+                                                       # Another script
    """,
    re.VERBOSE,
)
_LABELLED = frozenset(["part", "hepatitis", "vitamin", "group", "type", "influenza", "protein", "factor", "class"])
"""After these words, a single letter does the work of a number."""
_KINDS = {
    "erratum": r"erratum|errata|corrigend\w+|addendum|^(?:author |publisher )?correction|correction$"
    r"|vol \d+ pg \d+|(?:19|20)\d\d \d+(?: \d+)? \d+ \d+$",  # The corrected paper's citation may be the only mark.
    "retraction": r"retraction|expression of concern",
    "reply": r"reply|replies|respond|rejoinder|^(?:authors? (?:s )?|in )?response|response$",
    "comment": r"comments?|commentary|^re|letter|editorial|discussion",
    "protocol": r"protocol|rationale and design|analysis plan",
    "update": r"updated?|revisited",
}
_KIND = re.compile("|".join(rf"\b(?P<{kind}>{pattern})\b" for kind, pattern in _KINDS.items()))
_RECURRING = re.compile(
    r"\b(?:editor(?:s|ials?)?|preface|foreword|this issue|reply|errat(?:um|a)|book reviews?|president s)\b"
)
_DECIMAL = re.compile(r"\d[.·]\d")
_SIGN_IN_WORDS = re.compile(
    r"""
    (?P<at_least> \b(?:(?:greater|more)[ -]than[ -]or[ -]equal[ -]to|at\ least) (?=\ ?\d) )
    | (?P<at_most> \b(?:less[ -]than[ -]or[ -]equal[ -]to|at\ most) (?=\ ?\d) )
    | (?P<above> \b(?:(?:greater|more|older)\ than|over|above) (?=\ \d) )
    | (?P<below> \b(?:(?:less|fewer|younger)\ than|under|below) (?=\ \d) )
    | (?P<plus> (?<=[\w)]) [-‐–−\ ]{1,3} (?:positive|plus)\b )
    | (?P<minus> (?<=[\w)]) [-‐–−\ ]{1,3} (?:negative|minus)\b )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MAY_SPELL_SIGN = re.compile(r"tive|plus|minus|than|least|most|over|under|above|below")  # A quick first look.
_SIGN_FOR_WORDS = {"at_least": "≥", "at_most": "≤", "above": ">", "below": "<", "plus": "+ ", "minus": "− "}
_OR_EQUAL = re.compile(r"(?<=[<>]) ?or ?(?==)")  # MEDLINE writes `> or =`.
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)[, ](?=\d{3}\b)")
_CONTRASTING_PREFIX = re.compile(r"^(?:micro|macro|ab|ad|an|a|en|ex)")


class Likeness(IntEnum):
    """How far two titles agree, from least to most."""

    UNRELATED = 0
    RELATED = 1
    """Most words are shared."""
    SHORTENED = 2
    """One is the start or the end of the other."""
    RESPELLED = 3
    """Only spelling, stop words and database annotations differ."""
    SAME = 4


@dataclass(frozen=True, slots=True)
class Title:
    """A title in the forms in which it is compared."""

    key: str
    """Normalised and without spaces. The exact rule compares this."""
    long: bool
    """Whether it is long enough to identify a paper."""
    words: tuple[str, ...]
    """Without annotations and spelled-out signs, and with numbers as digits."""
    letters: str
    """Without annotations and spaces."""
    kinds: frozenset[str]
    """What it says that the paper is, such as `erratum` or `protocol`."""
    translated: bool
    """Whether it opens with a bracket, which is how databases mark a translation."""
    decimal: bool
    """Whether it has a number with a decimal point."""
    signs: tuple[Sign, ...]
    """Those that it has as symbols, and those that it spells out, as in `HER2-positive`."""
    recurring: bool
    """Whether it is one that a journal gives to a different piece in every issue."""


def read_title(raw: str) -> Title:
    """Return the title in the forms in which it is compared."""
    normal = normal_title(raw)
    cleaned = html.unescape(raw[:_MAX_COMPARED])
    cleaned = _ANNOTATION.sub(" ", cleaned)
    cleaned = _STRAY_SIGNS.sub(" ", cleaned)
    cleaned = _THOUSANDS_SEPARATOR.sub("", cleaned)
    cleaned = _with_signs_as_symbols(cleaned)

    core = normal if cleaned == raw else normal_title(cleaned)
    if not core:  # The title is nothing but an annotation.
        core = normal
    core = core[:_MAX_COMPARED]
    words = _WORD.findall(core.translate(_GREEK_LETTERS))
    return Title(
        key=normal.replace(" ", ""),
        long=len(normal) >= LONG_ENOUGH,
        words=tuple(_AS_DIGITS.get(word, word) for word in words),
        letters="".join(words),
        kinds=frozenset(str(found.lastgroup) for found in _KIND.finditer(core)),
        translated=raw.lstrip().startswith("["),
        decimal=_DECIMAL.search(cleaned) is not None,
        signs=read_signs(cleaned),
        recurring=len(words) <= _MAX_RECURRING_WORDS and _RECURRING.search(core) is not None,
    )


def _with_signs_as_symbols(title: str) -> str:
    title = _OR_EQUAL.sub("", title)
    if not _MAY_SPELL_SIGN.search(title.lower()):
        return title
    return _SIGN_IN_WORDS.sub(lambda found: _SIGN_FOR_WORDS[str(found.lastgroup)], title)


@lru_cache(maxsize=1024)
def likeness(a: Title, b: Title) -> Likeness:
    """Return how far two titles agree. Neither may be empty."""
    if a.key == b.key:
        return Likeness.SAME
    if a.letters == b.letters:
        return Likeness.RESPELLED
    similarity = Indel.normalized_similarity(a.letters, b.letters)
    if similarity >= _RESPELLED_SIMILARITY and _differ_only_in_spelling(a, b):
        return Likeness.RESPELLED
    short, long = sorted((a.letters, b.letters), key=len)
    if long.startswith(short) or long.endswith(short):
        return Likeness.SHORTENED
    if similarity >= _RELATED_SIMILARITY or _share_most_stems(a, b):
        return Likeness.RELATED
    return Likeness.UNRELATED


def other_number(a: Title, b: Title) -> bool:
    """Return whether each has a number, or a letter used as one, that the other lacks: `part 1` and `part 2`.

    Opposite signs count as such numbers.
    """
    if opposite_signs(a, b):
        return True
    has_same_letters = a.key == b.key or a.letters == b.letters
    if has_same_letters and a.decimal == b.decimal:
        return False  # Only a decimal point tells `1.5 mg` from `15 mg`.
    ours = _numbers(a)
    theirs = _numbers(b)
    return bool(ours - theirs and theirs - ours)


def opposite_signs(a: Title, b: Title) -> bool:
    """Return whether one has `+` or `>` where the other has `−` or `<`."""
    return sign_difference(a.signs, b.signs) is SignDifference.OPPOSITE


def same_signs(a: Title, b: Title) -> bool:
    """Return whether neither has a sign that the other lacks."""
    return sign_difference(a.signs, b.signs) is SignDifference.NONE


def extra_number(a: Title, b: Title) -> bool:
    """Return whether either has a number, or a letter used as one, that the other lacks."""
    return a.letters != b.letters and _numbers(a) != _numbers(b)


def is_specific(title: Title) -> bool:
    """Return whether it has more words than the name of a column usually has."""
    return sum(word not in _STOP_WORDS for word in title.words) >= _MIN_SPECIFIC_WORDS


def plainly_english(title: Title) -> bool:
    """Return whether it is long enough, and English enough, to rule out that another such title translates it."""
    if title.translated or len(title.words) < _MIN_ENGLISH_WORDS:
        return False
    return not _ENGLISH_WORDS.isdisjoint(title.words)


def seem_in_two_languages(a: Title, b: Title) -> bool:
    """Return whether just one of two titles shows that it is not in English, and the other is long enough to tell."""
    english = [title for title in (a, b) if not _seems_foreign(title)]
    return len(english) == 1 and english[0].long


def _seems_foreign(title: Title) -> bool:
    return _ENGLISH_WORDS.isdisjoint(title.words) and any(map(_FOREIGN_WORD.fullmatch, title.words))


def _numbers(title: Title) -> Counter[str]:
    """Count the title's numbers, and its letters that are used as numbers, as in `hepatitis b`."""
    return Counter(
        word
        for previous, word in pairwise(("", *title.words))
        if word.isdigit() or (len(word) == 1 and previous in _LABELLED)
    )


def _share_most_stems(a: Title, b: Title) -> bool:
    ours = {word[:_STEM_LENGTH] for word in a.words if word not in _STOP_WORDS}
    theirs = {word[:_STEM_LENGTH] for word in b.words if word not in _STOP_WORDS}
    fewest = min(len(ours), len(theirs))
    return len(ours & theirs) >= _RELATED_SHARE_OF_STEMS * max(fewest, 1)


def _differ_only_in_spelling(a: Title, b: Title) -> bool:
    """Return whether each run of differing words, between those that the titles share, is only respelled."""
    ours, theirs = sorted((a.words, b.words))  # The alignment must not depend on which title came first.
    our_start = 0
    their_start = 0
    for shared in Levenshtein.opcodes(ours, theirs).as_matching_blocks():
        if not _is_respelled(ours[our_start : shared.a], theirs[their_start : shared.b]):
            return False
        our_start = shared.a + shared.size
        their_start = shared.b + shared.size
    return True


def _is_respelled(our_run: tuple[str, ...], their_run: tuple[str, ...]) -> bool:
    """Return whether two runs of words differ only in spaces, stop words and typing errors."""
    if "".join(our_run) == "".join(their_run):
        return True
    ours = [word for word in our_run if word not in _STOP_WORDS]
    theirs = [word for word in their_run if word not in _STOP_WORDS]
    if len(ours) == len(theirs):
        return all(map(_same_word, ours, theirs))
    return _same_word("".join(ours), "".join(theirs))


def _same_word(a: str, b: str) -> bool:
    """Return whether two words are at most one typing error apart.

    Two errors would already confuse `hypertension` with `hypotension`, or one drug with another.
    """
    short, long = sorted((a, b), key=len)
    is_plural = len(short) >= _MIN_SINGULAR and long == short + "s"
    if short == long or is_plural:
        return True
    if len(long) < _MIN_MISSPELLED or a[:1] != b[:1]:
        return False
    if re.findall(r"\d", a) != re.findall(r"\d", b):
        return False
    without_prefix = _CONTRASTING_PREFIX.sub("", long)
    if without_prefix in (short, _CONTRASTING_PREFIX.sub("", short)):
        return False  # `abduction` is not `adduction`.
    if OSA.distance(a, b) != 1:
        return False
    # In a short word, a changed letter makes another word (`renal`, `venal`) where a lost or swapped one does not.
    has_changed_letter = len(a) == len(b) and sorted(a) != sorted(b)
    return not has_changed_letter or len(long) >= _MIN_WITH_CHANGED_LETTER
