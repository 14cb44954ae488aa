"""Signs of machine-written prose in a Markdown draft."""

import re
from collections.abc import Iterator

_MOST_DASHES_PER_1000_WORDS, _FEWEST_DASHES_NAMED = 8, 3
_LONGEST_HEADING = 8
_MOST_FLAT_SECTIONS = 6

_FENCED = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]+(\S.*)", re.MULTILINE)
_CANDOUR = re.compile(
    r"\b(?:to be (?:\w+ly |quite )?(?:honest|frank|candid)|in all honesty|truth be told"
    r"|(?:honestly|frankly)(?:,| speaking)"
    r"|honest (?:answer|assessment|appraisal|summary|take|truth|view|reading|read))(?!\w)",
    re.IGNORECASE,
)
# "We searched" belongs in a Methods section; an assistant's account of its own work does not.
_NARRATION = re.compile(
    r"\b(?:as an AI|let me (?:now )?\w+|as (?:you )?requested"
    r"|(?<!\w )I(?: have|['’]ve| will|['’]ll)?(?: now| then| also| first)? (?:search|verif|check|r[au]n\b|look|use)\w*"
    r"|(?:DOIs?|citations?) (?:(?:were|was|have been|has been|are) )?(?:all )?(?:verified|checked)"
    r"|(?:verified|checked) (?:against|via|with|through|in) (?:Crossref|doi\.org)"
    r"|(?:my|the) (?:tool calls?|context window|knowledge cut-?off))\b",
    re.IGNORECASE,
)
_DOI_LINK = re.compile(r"https?://(?:dx\.)?doi\.org/[^\s()]{1,200}\((?!https?:)[^\s()]{0,200}\)", re.IGNORECASE)


def prose_issues(text: str) -> Iterator[tuple[str, str]]:
    """At most one note for each code. Fenced code is not prose."""
    text = _FENCED.sub("", text)
    dashes, words = text.count("—"), len(text.split())
    if dashes >= _FEWEST_DASHES_NAMED and 1000 * dashes > _MOST_DASHES_PER_1000_WORDS * words:
        yield "EMDASH", f"{dashes} em dashes in {words} words: make most of them commas, colons or full stops"
    if found := _CANDOUR.search(text):
        yield "HONEST", f"'{found[0].rstrip(',')}': leave out the announcement and state the point"
    if found := _NARRATION.search(text):
        yield "PROCNOTE", f"'{found[0]}': this tells of the drafting; report methods and findings only"
    if found := _DOI_LINK.search(text):
        yield "PARENDOI", f"'{found[0]}': write the parentheses in a DOI link as %28 and %29, or the link may break"
    yield from _heading_issues([(len(marks), heading) for marks, heading in _HEADING.findall(text)])


def _heading_issues(headings: list[tuple[int, str]]) -> Iterator[tuple[str, str]]:
    levels = [level for level, _ in headings]
    has_title = levels[:1] == [1] and levels.count(1) == 1
    sections = headings[has_title:]
    if long := [heading for _, heading in sections if len(heading.split()) > _LONGEST_HEADING]:
        yield "LONGHEAD", f"{len(long)} heading(s) as long as a sentence, such as '{long[0][:80]}': name the topic only"
    if len(sections) > _MOST_FLAT_SECTIONS and len({level for level, _ in sections}) == 1:
        yield "FLATSTRUCT", f"{len(sections)} sections and no subsection: group those that belong together"
