"""Learn the number under which each page is cited, from its running heads and from the PDF's own labels."""

from collections import Counter
from typing import NamedTuple

import pymupdf

from zotero_fulltext.extract.lines import Line
from zotero_fulltext.extract.page_numbers import Numerals, PageNumber, page_numbers
from zotero_fulltext.extract.pdf import PDF_ERRORS

_MIN_PAGES_IN_SERIES = 2
_MAIN_SERIES_SHARE = 0.5
_PLAIN_NUMBERING = [{"startpage": 0, "prefix": "", "firstpagenum": 1, "style": "D"}]


class _Series(NamedTuple):
    """Page numbers that count along with the pages."""

    prefix: str
    numerals: Numerals
    first: int
    """The number that the PDF's first page would have."""

    def label(self, index: int) -> str:
        return str(PageNumber(self.prefix, self.numerals, self.first + index))


def page_labels(document: pymupdf.Document, printed: list[str | None]) -> list[str | None]:
    """Choose for each page between the label that the PDF declares and the number that is printed on it."""
    declared = _declared_labels(document)
    if not declared:
        return printed
    # Typesetters often leave the PDF's labels at 1, 2, 3 while the pages show their place in the volume.
    is_plain = all(label == str(number) for number, label in enumerate(declared, 1))
    labels: list[str | None] = []
    for label, shown in zip(declared, printed, strict=True):
        # They also leave out the letter of a supplement's pages: 276 for S276 or S-276.
        lacks_letter = shown and shown[0].isalpha() and shown[1:].lstrip("-‐–") == label
        if not label or lacks_letter or (is_plain and shown):
            labels.append(shown)
        else:
            labels.append(label)
    return labels


def _declared_labels(document: pymupdf.Document) -> list[str]:
    try:
        rules = document.get_page_labels()
        if not rules:
            return []
        if rules == _PLAIN_NUMBERING:  # Saves loading each page again.
            return [str(number) for number in range(1, document.page_count + 1)]
        return [page.get_label() for page in document.pages()]
    except PDF_ERRORS:
        return []


def printed_labels(furniture: list[list[Line]]) -> list[str | None]:
    """Return the number in each page's margins that counts along with the pages.

    `furniture` holds each page's running heads.
    """
    series_by_page = _possible_series(furniture)
    # Of two series with as many votes, the one that was seen first wins.
    votes = Counter(series for on_page in series_by_page for series in dict.fromkeys(on_page))
    labels: list[str | None] = []
    for index, on_page in enumerate(series_by_page):
        best = max(on_page, key=lambda series: votes[series], default=None)
        if best and (votes[best] >= _MIN_PAGES_IN_SERIES or _is_lone_roman(best, index, furniture[index])):
            labels.append(best.label(index))
        else:
            labels.append(None)
    if votes:
        main, page_count = votes.most_common(1)[0]
        if page_count >= max(_MIN_PAGES_IN_SERIES, _MAIN_SERIES_SHARE * len(labels)):
            _fill_gaps(labels, main, series_by_page)
    return labels


def _is_lone_roman(series: _Series, index: int, running_heads: list[Line]) -> bool:
    """Return whether a running head is this Roman numeral alone. Front matter may have only one numbered page."""
    return series.numerals != "arabic" and any(line.text == series.label(index) for line in running_heads)


def _possible_series(running_heads: list[list[Line]]) -> list[list[_Series]]:
    """Return for each page the series that its numbers could be part of. Text that recurs holds no page number."""
    page_counts = Counter(text for lines in running_heads for text in {line.text for line in lines})
    series_by_page = []
    for index, lines in enumerate(running_heads):
        changing = [line.text for line in lines if page_counts[line.text] == 1]
        numbers = [number for text in changing for number in page_numbers(text)]
        series_by_page.append([_Series(number.prefix, number.numerals, number.value - index) for number in numbers])
    return series_by_page


def _fill_gaps(labels: list[str | None], main: _Series, series_by_page: list[list[_Series]]) -> None:
    """Give the pages that show no number their number in the main series, from its page 1 on."""
    first = max(1 - main.first, 0)
    # What follows the last numbered page is often a supplement, with no place in the volume.
    last = max(index for index, on_page in enumerate(series_by_page) if main in on_page)
    for index in range(first, last):
        if not labels[index]:
            labels[index] = main.label(index)
