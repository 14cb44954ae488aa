"""Find the signs of machine-written prose in a Markdown draft."""

import re
from collections.abc import Iterator

_MAX_DASHES_PER_1000_WORDS = 8
_MIN_DASHES_REPORTED = 3
_MAX_HEADING_WORDS = 8
_MAX_FLAT_SECTIONS = 6
_MAX_HEADING_SHOWN = 80
"""In characters."""

_FENCED_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]+(\S.*)", re.MULTILINE)
_CLAIM_OF_HONESTY = re.compile(
    r"""
    \b(?:
        to\ be\ (?:\w+ly\ |quite\ )?(?:honest|frank|candid)  # to be perfectly honest
        |in\ all\ honesty|truth\ be\ told
        |(?:honestly|frankly)(?:,|\ speaking)
        |honest\ (?:answer|assessment|appraisal|summary|take|truth|view|reading|read)
    )(?!\w)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# "We searched" belongs in a Methods section; an assistant's account of its own work does not.
_NARRATION = re.compile(
    r"""
    \b(?:
        as\ an\ AI|let\ me\ (?:now\ )?\w+|as\ (?:you\ )?requested
        |(?<!\w\ )I(?:\ have|['’]ve|\ will|['’]ll)?(?:\ now|\ then|\ also|\ first)?  # I have now ..., but not Phase I
            \ (?:search|verif|check|r[au]n\b|look|use)\w*
        |(?:DOIs?|citations?)\ (?:(?:were|was|have\ been|has\ been|are)\ )?(?:all\ )?(?:verified|checked)
        |(?:verified|checked)\ (?:against|via|with|through|in)\ (?:Crossref|doi\.org)
        |(?:my|the)\ (?:tool\ calls?|context\ window|knowledge\ cut-?off)
    )\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DOI_LINK_WITH_PARENTHESES = re.compile(
    r"https?://(?:dx\.)?doi\.org/[^\s()]{1,200}\((?!https?:)[^\s()]{0,200}\)", re.IGNORECASE
)


def prose_issues(text: str) -> Iterator[tuple[str, str]]:
    """Yield a code and a note for each kind of issue, at most once. Fenced code is not prose."""
    text = _FENCED_CODE.sub("", text)
    dashes = text.count("—")
    words = len(text.split())
    if dashes >= _MIN_DASHES_REPORTED and 1000 * dashes > _MAX_DASHES_PER_1000_WORDS * words:
        yield "EMDASH", f"{dashes} em dashes in {words} words: make most of them commas, colons or full stops"
    if found := _CLAIM_OF_HONESTY.search(text):
        yield "HONEST", f"'{found[0].rstrip(',')}': leave out the announcement and state the point"
    if found := _NARRATION.search(text):
        yield "PROCNOTE", f"'{found[0]}': this tells of the drafting; report methods and findings only"
    if found := _DOI_LINK_WITH_PARENTHESES.search(text):
        yield "PARENDOI", f"'{found[0]}': write the parentheses in a DOI link as %28 and %29, or the link may break"
    yield from _heading_issues(text)


def _heading_issues(text: str) -> Iterator[tuple[str, str]]:
    sections = _section_headings(text)
    too_long = [heading for _, heading in sections if len(heading.split()) > _MAX_HEADING_WORDS]
    if too_long:
        example = too_long[0][:_MAX_HEADING_SHOWN]
        yield "LONGHEAD", f"{len(too_long)} heading(s) as long as a sentence, such as '{example}': name the topic only"
    levels = {level for level, _ in sections}
    if len(sections) > _MAX_FLAT_SECTIONS and len(levels) == 1:
        yield "FLATSTRUCT", f"{len(sections)} sections and no subsection: group those that belong together"


def _section_headings(text: str) -> list[tuple[int, str]]:
    """Return the level and the words of each heading but the title, which comes first and alone has level 1."""
    headings = [(len(marks), heading) for marks, heading in _HEADING.findall(text)]
    levels = [level for level, _ in headings]
    has_title = levels.count(1) == 1 and levels[0] == 1
    return headings[1:] if has_title else headings
