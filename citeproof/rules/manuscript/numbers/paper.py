"""A cited paper's text, indexed by its words and numbers. A passage is read closely only when it is asked for."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from citeproof.rules.binding.labels import meaning_of
from citeproof.rules.binding.names import overlap
from citeproof.rules.binding.sentences import sentence_spans
from citeproof.rules.manuscript.numbers.model import Span
from citeproof.rules.manuscript.numbers.passages import Passage, PassageReader
from citeproof.rules.manuscript.numbers.words import ABBREVIATION, Words, label_words, subject_words, words_in_order
from citeproof.rules.quotes.number_words import SCALES, numbers_in_words

_WEIGHT_OF_ABSENT_WORD = 0.4
_FEWEST_PASSAGES = 100
"""A shorter text is weighed as if it had this many passages. In it, even a word that is everywhere tells something."""
_DEFINITION_REACH = 100
"""How many characters before `(RDS)` spell it out."""
_LONGEST_CAPTION = 400

_LINE = re.compile(r"[^\n]+")
_DIGITS = re.compile(r"(?:\d+|(?=[.·]\d))(?:(?:[.,·∙⋅]|[ \u2009\u202f\xa0](?=\d{3}(?!\d)))\d+)*")
_DECIMAL_OR_PERCENT = re.compile(r"\d[.·]\d|\d ?%")
_TIMES_A_SCALE = re.compile(
    r" ?(?:(?P<scale>thousand|million|billion)|(?:[x×·*] ?10 ?<sup>|[eE])(?P<power>[-−–+]?\d\d?))"
)
_MAY_HAVE_NUMBER_WORD = re.compile(
    r"\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thir|fif|twenty|forty|hundred|zero)"
)
_IN_BRACKETS = re.compile(rf"[(\[]({ABBREVIATION.pattern})[)\];,]")


@dataclass(frozen=True, eq=False)
class Entry:
    """A sentence or a table's row in the index."""

    span: Span
    words: Words
    """Its own, and for a row those of the header."""
    setting: Words
    """The words of its section's heading and of the sentence before it, or of its table's caption."""
    is_row: bool = False
    is_heading: bool = False


class Paper:
    """The stored Markdown of one paper. Make one for each paper and keep it, since it remembers what it has read."""

    def __init__(self, text: str, references: Sequence[Span] = ()) -> None:
        """`references` are the spans of its reference lists, in which nothing is ever found."""
        self.text = text
        self._references = references
        self._reader = PassageReader(text)
        self._passages: dict[Entry, Passage] = {}
        self._abbreviations: dict[str, dict[str, Words]] = {}
        self._meanings: dict[str, Words] = {}

    @cached_property
    def entries(self) -> list[Entry]:
        """The sentences and rows in their order."""
        entries: list[Entry] = []
        heading: Words = frozenset()
        header: Words | None = None
        caption: Words = frozenset()
        for line in self._lines():
            if line[0].startswith("|"):
                words = frozenset(words_in_order(line[0]))
                header = words if header is None else header
                entries.append(Entry(line.span(), words | header, caption, is_row=True))
                continue
            header = None
            caption = frozenset(words_in_order(line[0][:_LONGEST_CAPTION]))
            is_heading = line[0].startswith("#")
            heading = caption if is_heading else heading
            previous: Words = frozenset()
            for start, end in sentence_spans(self.text, *line.span()):
                words = frozenset(words_in_order(self.text[start:end]))
                entries.append(Entry((start, end), words, heading | previous, is_heading=is_heading))
                previous = words
        return entries

    def _lines(self) -> Iterator[re.Match[str]]:
        start = 0
        for first, last in [*sorted(self._references), (len(self.text), len(self.text))]:
            yield from _LINE.finditer(self.text, start, first)
            start = max(start, last)

    @cached_property
    def title(self) -> Words:
        """The words of the title. They hold for every passage, which seldom repeats them."""
        titles = (entry.words for entry in self.entries if self.text.startswith("# ", entry.span[0]))
        return next(titles, frozenset())

    @cached_property
    def row_labels(self) -> list[tuple[Words, Entry]]:
        """The words of each row's first cell that may name a subject, with that row."""
        rows = (entry for entry in self.entries if entry.is_row)
        cells = ((self.text[slice(*row.span)].strip("| ").partition("|")[0], row) for row in rows)
        labels = ((subject_words(frozenset(words_in_order(cell))), row) for cell, row in cells)
        return [(label, row) for label, row in labels if label]

    @cached_property
    def _weights(self) -> dict[str, float]:
        frequencies = Counter(word for entry in self.entries for word in entry.words)
        passages = max(len(self.entries), _FEWEST_PASSAGES)
        return {word: math.log(passages / frequency, passages) for word, frequency in frequencies.items()}

    def weight(self, word: str) -> float:
        """Return how much a word tells: 1 if only one passage has it, and near 0 if most have."""
        return self._weights.get(word, _WEIGHT_OF_ABSENT_WORD)

    def share_known(self, words: Words) -> float:
        """Return the share of these words that the paper has anywhere."""
        return sum(word in self._weights for word in words) / len(words)

    def weight_of(self, words: Words) -> float:
        """Return how much these words tell together, whatever order the set has."""
        return math.fsum(map(self.weight, words))

    @cached_property
    def _by_size(self) -> tuple[list[float], list[list[Entry]]]:
        """Each size that a number of the text may have, in rising order, and the entries that have each."""
        holders: dict[float, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            for size in set(_sizes(self.text[slice(*entry.span)])):
                holders[size].append(entry)
        sizes = sorted(holders)
        return sizes, [holders[size] for size in sizes]

    def entries_with(self, least: float, most: float) -> set[Entry]:
        """Return the entries that may have a number whose size lies between these."""
        sizes, holders = self._by_size
        return {entry for each in holders[bisect_left(sizes, least) : bisect_right(sizes, most)] for entry in each}

    def has_result(self, entry: Entry) -> bool:
        """Return whether an entry has a decimal or a percentage."""
        return bool(_DECIMAL_OR_PERCENT.search(self.text, *entry.span))

    def passage(self, entry: Entry) -> Passage:
        """Return an entry with its findings."""
        if entry not in self._passages:
            self._passages[entry] = self._reader.read(entry.span, is_row=entry.is_row)
        return self._passages[entry]

    def entry_at(self, offset: int) -> Entry:
        """Return the entry that holds this offset."""
        return self.entries[bisect_right(self.entries, offset, key=lambda entry: entry.span[0]) - 1]

    def abbreviations(self, text: str) -> dict[str, Words]:
        """Return the words for which the paper says that each abbreviation in a text stands."""
        if text not in self._abbreviations:
            meanings = {short: self._meaning_of(short) for short in ABBREVIATION.findall(text)}
            self._abbreviations[text] = {
                word: meaning for short, meaning in meanings.items() if meaning for word in label_words(short)
            }
        return self._abbreviations[text]

    def _meaning_of(self, short: str) -> Words:
        if short not in self._meanings:
            self._meanings[short] = label_words(self._long_form(short.removesuffix("s")))
        return self._meanings[short]

    def _long_form(self, short: str) -> str:
        """Return the words before `(RDS)`, or after `RDS,` in a table's notes."""
        if defined := self._definitions.get(short):
            words = self.text[max(defined - _DEFINITION_REACH, 0) : defined].split()
            for count in range(1, len(short) + 3):
                if overlap(short, " ".join(words[-count:])).explained:
                    return " ".join(words[-count:])
        for sign in (", ", ": ", " = ", "="):
            start = self.text.find(short + sign)
            meaning = meaning_of(short, self.text[start : start + _DEFINITION_REACH]) if start >= 0 else None
            if meaning and overlap(short, meaning).explained:
                return meaning
        return ""

    @cached_property
    def _definitions(self) -> dict[str, int]:
        """Where each abbreviation first stands in brackets."""
        return {found[1].removesuffix("s"): found.start() for found in reversed(list(_IN_BRACKETS.finditer(self.text)))}


def _sizes(text: str) -> Iterator[float]:
    """Yield every size that a text's numbers may have. It is quick, and errs on the side of too many."""
    for digits in _DIGITS.finditer(text):
        written = re.sub("[·∙⋅]", ".", digits[0]) if not digits[0].isascii() else digits[0]
        spellings = [written]
        if not written.replace(".", "", 1).isdecimal() or written[-4:-3] == ".":
            closed = "".join(written.split())
            spellings = [
                closed.replace(",", ""),
                closed.replace(".", "").replace(",", "."),
                *re.split(r"[,\s]", written),
            ]
        scaled = _TIMES_A_SCALE.match(text, digits.end())
        for spelling in spellings:
            with suppress(ValueError):
                yield float(spelling)
                if scaled:
                    yield float(spelling) * _factor(scaled)
    if _MAY_HAVE_NUMBER_WORD.search(text.lower()):
        yield from (float(value) for value, _, _ in numbers_in_words(text))


def _factor(scaled: re.Match[str]) -> float:
    if scaled["scale"]:
        return SCALES[scaled["scale"]]
    return 10.0 ** int(re.sub("[−–]", "-", scaled["power"]))
