"""How far two titles agree."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from rapidfuzz.distance import OSA, Indel, Levenshtein

from citeproof_shared.folding import UNSPACED, normal_title

LONG_ENOUGH = 20
"""Characters that a normalised title needs before it can identify a paper."""
_COMPARED = 1000
"""Characters of a title that take part in near matching, whose cost is quadratic in length."""

# What databases append: notes on later errata, the language, the kind of paper, the number of references.
_ANNOTATION = re.compile(
    r"[\[(](?:published )?(?:erratum|correction|comment|retraction)s? (?:appears? )?in\b.*"
    r"|[\[(](?:review|letter|editorial|abstract|see comments?|\d+ refs?|author'?s transl|(?:article )?in \w+"
    r"|(?-i:[A-Z][a-z]+(?:ish|ese|ian|ean))|french|german|dutch|czech|greek|hebrew|arabic|slovak|slovene|thai"
    r"|(?:structured|provisional) abstract|retracted[^\])]{0,200})[\])]|\[\d{1,2}\]\W*$|^\W*retracted(?: article)?:",
    re.IGNORECASE,
)
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa", "ω": "omega"}
_GREEK_LETTERS = str.maketrans({letter: f" {name} " for letter, name in _GREEK.items()})
# `â€` and one more character is a quotation mark or a dash that was decoded as Windows-1252.
_MARKS = re.compile(r"â€.?|[™®©]|\((?:R|TM)\)|</?inf>")
_WORD = re.compile(rf"\d+|[{UNSPACED}]|[^\d\s{UNSPACED}]+")
_NUMBERS = {
    word: str(number)
    for words in (
        "i ii iii iv v vi vii viii ix x xi xii",
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth",
        "一 二 三 四 五 六 七 八 九 十",
    )
    for number, word in enumerate(words.split(), 1)
}
_FILLERS = frozenset(["a", "an", "the", "and", "of", "in", "on", "for", "to", "s"])
_ENGLISH = frozenset(["the", "and", "of", "with", "for", "to", "from", "by", "after", "among"])
_LABELLED = frozenset(["part", "hepatitis", "vitamin", "group", "type", "influenza", "protein", "factor", "class"])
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
_SIGNED = re.compile(r"\b(\w{1,12}) ?\(?([-+−–])(?=[\s)/,]|$)")
_THOUSANDS = re.compile(r"(?<=\d)[, ](?=\d{3}\b)")
_OPPOSITES = re.compile(r"^(?:micro|macro|ab|ad|an|a|en|ex)")


class Likeness(IntEnum):
    UNRELATED = 0
    RELATED = 1
    """Most words are shared."""
    SHORTENED = 2
    """One is the start or the end of the other."""
    RESPELLED = 3
    """Only spelling, small words and database annotations differ."""
    SAME = 4


@dataclass(frozen=True, slots=True)
class Title:
    key: str
    """Normalised and without spaces. The exact rule compares this."""
    long: bool
    words: tuple[str, ...]
    """Without annotations, and with numbers as digits."""
    letters: str
    kinds: frozenset[str]
    translated: bool
    decimal: bool
    signs: frozenset[tuple[str, bool]]
    """Words that carry a plus or a minus, such as `HER2+`."""
    recurring: bool
    """Such as a journal gives to a different piece in every issue."""


def read_title(raw: str) -> Title:
    normal = normal_title(raw)
    plain = _MARKS.sub(" ", _ANNOTATION.sub(" ", html.unescape(raw[:_COMPARED])))
    plain = _THOUSANDS.sub("", plain)
    core = (normal if plain == raw else normal_title(plain) or normal)[:_COMPARED]
    words = _WORD.findall(core.translate(_GREEK_LETTERS))
    return Title(
        key=normal.replace(" ", ""),
        long=len(normal) >= LONG_ENOUGH,
        words=tuple(_NUMBERS.get(word, word) for word in words),
        letters="".join(words),
        kinds=frozenset(str(found.lastgroup) for found in _KIND.finditer(core)),
        translated=raw.lstrip().startswith("["),
        decimal=_DECIMAL.search(plain) is not None,
        signs=frozenset((word.lower(), sign == "+") for word, sign in _SIGNED.findall(plain)),
        recurring=len(words) <= 10 and _RECURRING.search(core) is not None,
    )


@lru_cache(maxsize=1024)
def likeness(a: Title, b: Title) -> Likeness:
    """Of two titles that are not empty."""
    if a.key == b.key:
        return Likeness.SAME
    if a.letters == b.letters:
        return Likeness.RESPELLED
    closeness = Indel.normalized_similarity(a.letters, b.letters)
    if closeness >= 0.85 and all(_respelled(ours, theirs) for ours, theirs in _differences(a, b)):
        return Likeness.RESPELLED
    short, long = sorted((a.letters, b.letters), key=len)
    if long.startswith(short) or long.endswith(short):
        return Likeness.SHORTENED
    ours, theirs = ({word[:6] for word in title.words if word not in _FILLERS} for title in (a, b))
    if closeness >= 0.8 or len(ours & theirs) >= 0.6 * max(1, min(len(ours), len(theirs))):
        return Likeness.RELATED
    return Likeness.UNRELATED


def other_number(a: Title, b: Title) -> bool:
    """Whether each has a number, or a letter used as one, that the other lacks: `part 1` and `part 2`.

    A sign counts as one.
    """
    if any((word, not plus) in b.signs - a.signs for word, plus in a.signs - b.signs):
        return True
    if (a.key == b.key or a.letters == b.letters) and a.decimal == b.decimal:
        return False  # Only a decimal point tells `1.5 mg` from `15 mg`.
    ours, theirs = _labels(a), _labels(b)
    return bool(ours - theirs and theirs - ours)


def extra_number(a: Title, b: Title) -> bool:
    return a.letters != b.letters and _labels(a) != _labels(b)


def plainly_english(title: Title) -> bool:
    """Long enough, and English enough, to rule out that another such title is its translation."""
    return not title.translated and len(title.words) >= 7 and not _ENGLISH.isdisjoint(title.words)


def _labels(title: Title) -> Counter[str]:
    return Counter(
        word
        for before, word in zip(("", *title.words), title.words, strict=False)
        if word.isdigit() or (len(word) == 1 and before in _LABELLED)
    )


def _differences(a: Title, b: Title) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """The runs of words that differ between the words they share."""
    ours, theirs = sorted((a.words, b.words))
    runs, i, j = [], 0, 0
    for block in Levenshtein.opcodes(ours, theirs).as_matching_blocks():
        if (i, j) != (block.a, block.b):
            runs.append((ours[i : block.a], theirs[j : block.b]))
        i, j = block.a + block.size, block.b + block.size
    return runs


def _respelled(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    if "".join(ours) == "".join(theirs):
        return True
    ours, theirs = (tuple(word for word in run if word not in _FILLERS) for run in (ours, theirs))
    if len(ours) == len(theirs):
        return all(map(_same_word, ours, theirs))
    return _same_word("".join(ours), "".join(theirs))


def _same_word(a: str, b: str) -> bool:
    """One slip apart. Two would already confuse `hypertension` with `hypotension`, or one drug with another."""
    short, long = sorted((a, b), key=len)
    if short == long or (len(short) > 2 and long == short + "s"):
        return True
    if len(long) < 5 or a[:1] != b[:1] or re.sub(r"\D", "", a) != re.sub(r"\D", "", b):
        return False
    if _OPPOSITES.sub("", long) in (short, _OPPOSITES.sub("", short)):
        return False
    # In a short word, a changed letter makes another word (`renal`, `venal`) where a lost one does not.
    return OSA.distance(a, b) == 1 and (len(short) < len(long) or len(long) >= 8 or sorted(a) == sorted(b))
