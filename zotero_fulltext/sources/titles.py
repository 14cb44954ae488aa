"""How the title that a PDF prints stands to the title of a Zotero item."""

import re
from difflib import SequenceMatcher

from rapidfuzz.distance import OSA

from citeproof_shared.folding import UNSPACED, fold

_NOT_WORDS = re.compile(r"<sup>[^<]*</sup>|</?sub>|[\W_]+")
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_DIGIT = re.compile(r"\d")
_LINKING_WORDS = frozenset(["a", "an", "the", "and", "of", "in", "on", "for", "to", "among", "versus", "vs", "s"])
_MIN_LETTERS_WITH_SLIP = 4
_MOST_WORDS = 80

_PART = re.compile(r" (?:part|parte|partie|teil) (\w+) ")
_NUMBERS = {
    word: str(number)
    for words in ("i ii iii iv v vi vii viii ix x", "one two three four five six")
    for number, word in enumerate(words.split(), 1)
}
_PLAN = re.compile(r" (?:protocol|analysis plan|rationale and design|design and rationale) ")
# A text about another paper, as in `Correction to: Hats`, `Reply to Smith et al.` or `Hats: Erratum`.
_NOTICE = re.compile(
    r"""
    (?: ^ | [:.?—–-][ ] | [(\[] )
    (?: (?: authors?['’]?s? | publisher | editorial | invited | in ) [ ] )?
    (?: (?: errat(?:um|a) | corrigend(?:um|a) | addendum | reply | rejoinder | expression[ ]of[ ]concern ) \b
      | (?: comments? | commentary | letter (?:[ ]to[ ]the[ ]editor)? ) [ ] (?: on | regarding | concerning | re ) \b
      | (?: correction | retraction (?:[ ]not(?:ic)?e)? | response | re ) (?: [ ] (?:to|for|of) )? [ ]?
        (?: [:“"‘')\]] | $ | (?:the[ ])? (?:letter|comment) | \w+[ ]et[ ]al )
    )
    """,
    re.VERBOSE,
)
_NOTICE_LABEL = re.compile(
    r"errat(?:um|a)|corrigend(?:um|a)|addendum|(?:\w+ )?correction|retraction(?: not\w+)?|(?:author\S* |in )?reply"
)
_BEFORE_SUBJECT = re.compile(r" (?:correction|retraction|response|letter|editorial|commentary) (?:to|for|of|on) ")


def spaced_words(text: str) -> str:
    """Return the folded words with a space on either side of each, so that a search finds only whole words."""
    words = _NOT_WORDS.sub(" ", fold(text)).strip()
    return f" {words} "


def letters(text: str) -> str:
    """Return the folded letters and digits alone."""
    return spaced_words(text).replace(" ", "")


def is_notice(printed: str, title: str) -> bool:
    """Return whether the printed title is that of a text about a paper, and the item's title is not."""
    if _NOTICE.search(fold(title)):
        return False
    if _NOTICE.search(fold(printed)):
        return True
    # `Response to` and `Correction of` also begin the titles of papers, so here the item's title must follow.
    words = spaced_words(printed)
    start = _BEFORE_SUBJECT.match(words)
    return start is not None and letters(words[start.end() :]).startswith(letters(title))


def is_label_of_notice(label: str, title: str) -> bool:
    """Return whether a line above the printed title, such as `Erratum`, marks a notice, and the item is none."""
    return bool(_NOTICE_LABEL.fullmatch(fold(label))) and not _NOTICE.search(fold(title))


def is_other_part(printed: str, title: str) -> bool:
    """Return whether both titles number their part of a series, and the numbers differ."""
    ours = _part(title)
    theirs = _part(printed)
    return bool(ours and theirs) and ours != theirs


def is_plan(title: str) -> bool:
    """Return whether a title announces a study's protocol, and not its results."""
    return bool(_PLAN.search(spaced_words(title)))


def replaces_a_word(printed: str, title: str) -> bool:
    """Return whether one title has another word than the other, and not merely another spelling of it."""
    return any(ours and theirs for ours, theirs in _differences(printed, title))


def differs_in_a_word(printed: str, title: str) -> bool:
    """Return whether a word is replaced, added or left out. A label before the printed title does not count."""
    return bool(_differences(printed, title))


def _part(title: str) -> str:
    part = _PART.search(spaced_words(title))
    if part is None:
        return ""
    number = _NUMBERS.get(part[1], part[1])
    return number if number.isdecimal() or len(number) == 1 else ""


def _differences(printed: str, title: str) -> list[tuple[list[str], list[str]]]:
    """Return the words of the item's title and of the printed one, wherever they differ by more than a slip."""
    # A superscript is a footnote's mark, or else a part of the title, as in `2<sup>3</sup>`.
    readings = [printed, printed.replace("<sup>", "").replace("</sup>", "")]
    return min((_word_differences(_telling_words(title), _telling_words(text)) for text in readings), key=len)


def _word_differences(ours: list[str], theirs: list[str]) -> list[tuple[list[str], list[str]]]:
    differences = []
    for _, start, end, printed_start, printed_end in SequenceMatcher(None, ours, theirs).get_opcodes():
        our_words = ours[start:end]
        their_words = theirs[printed_start:printed_end]
        is_label = end == 0
        if not is_label and not _is_slip(our_words, their_words):
            differences.append((our_words, their_words))
    return differences


def _telling_words(title: str) -> list[str]:
    words = spaced_words(title).split()[:_MOST_WORDS]
    return [_NUMBERS.get(word, word) for word in words if word not in _LINKING_WORDS]


def _is_slip(our_words: list[str], their_words: list[str]) -> bool:
    """Return whether these are the same words, but for their spaces or a letter in each."""
    ours = "".join(our_words)
    theirs = "".join(their_words)
    if ours == theirs:
        return True
    if ours and theirs and ours.isascii() != theirs.isascii():
        return True  # Such as `alpha` and the Greek letter.
    if _DIGIT.search(ours + theirs) or _UNSPACED_LETTER.search(ours):
        return False
    is_long_enough = max(len(ours), len(theirs)) >= _MIN_LETTERS_WITH_SLIP
    return is_long_enough and OSA.distance(ours, theirs) <= min(len(our_words), len(their_words))
