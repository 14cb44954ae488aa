"""What a paper's first pages say of the paper itself, and what they say of others."""

import re
from dataclasses import dataclass
from itertools import islice

from citeproof_shared.folding import fold
from citeproof_shared.people import is_organisation, is_particle
from zotero_fulltext.text.reference_entries import ENTRY, is_entry

_MIN_PROSE_WORDS = 5  # Words in lower case, of which names and addresses have few.
_MIN_CITATION_WORDS = 12
_WORDS_IN_NAME = range(2, 6)
_LONGEST_LABEL_CHARS = 30
_LONGEST_SUBTITLE_CHARS = 150
_BYLINE_WITHIN_PARAGRAPHS = 3
_SUPPLEMENT_WITHIN_CHARS = 300

_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-zà-ÿа-я]{2,}(?=[,.]?(?!\S))")
_END_OF_SENTENCE = re.compile(r"[a-zа-я)\]>][.!](?: |$|<)")
_CITES_ITSELF = re.compile(
    r"\W*(?:(?:please|to|how to|como|suggested) )?(?:cite\b|citation|citar|©|copyright)", re.IGNORECASE
)
_FOOTNOTE = re.compile(r"<sup>|[\[*†]|\d{1,2}\.? ")
# Such as `Correction to:`, `DOI of original article` or `Linked article`.
_POINTS_TO_ANOTHER = re.compile(
    r"""
    \b (?: (?: correction | erratum | corrigendum | reply | response | refers ) [ ] to | comment(?:ary)? [ ] on
         | (?: linked | related | companion | accompanying ) [ ] (?: article | paper | editorial | research )
         | (?: of | the ) [ ] original [ ] article | see [ ] also
       ) \b
    | \b10\.\d{4,9}/\S{1,100}\) [ ] (?-i:[a-z])     # A DOI in brackets, after which the sentence goes on.
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The journal's own line, run into the start or the end of a paragraph: `... Hat Res 2018, 10, 19; doi:10.5555/hat`.
_JOURNAL_DOI = re.compile(r"^[^.()]{1,80}\d[;,]? \(?doi: ?\S+|\d[;,] doi: ?\S{1,100}[^\s.)]$")
_TITLE = re.compile(r"^# (.+)", re.MULTILINE)
_ANY_HEADING = re.compile(r"^#+ (.+)", re.MULTILINE)
_TWO_NAMES = re.compile(r"#+ (?:[^\W\da-z]\w+ ){1,2}[^\W\da-z]\w+, (?:[^\W\da-z]\w+ ){1,2}[^\W\da-z]\w+(?:,|$)")
# A byline's first name, which a mark or the next name ends: `Anna Varga<sup>1</sup>` or `Varga, A., Okoro, B.`
_FIRST_NAME = re.compile(
    r"""
    (?: <sup>[^<]*</sup> | [Bb]y[ ] | \W ){0,9}
    (?P<name> (?: [^\W\d] | [-'’.\s\u200b-\u200d] | ,(?=[ ][A-Z]\.(?![ ]\w\w)) ){1,60}? )
    (?P<end> [,;·•*†&|(\d\ufffd] | <sup> | [ ]and[ ] | [ ]\.[ ] | $ )
    """,
    re.VERBOSE,
)
_INITIAL = re.compile(r"\b[A-Z]\.")
_NO_NAME = re.compile(
    r"^(?:a|an|the) |\b(?:article|paper|review|report|access|manuscript|authors?|title|journal|analysis|school)\b",
    re.IGNORECASE,
)
_SALUTATION = re.compile(r"^\W*(?:to the editors?|dear (?:editors?|sirs?)|sirs?[,:—]|we read\b)", re.I | re.MULTILINE)
# Such as `Supplementary Appendix` or `Appendix 2`, but not `Supplemental oxygen` or `Appendix cancer`.
_SUPPLEMENT = re.compile(
    r"""
    \b supplement(?:ary|al) [ ]
       (?: material | information | appendi | table | fig | data | method | file | online | digital | content | text
         | result | note | document | web | analys | protocol | checklist | question | reference | discussion )
    | \b supporting[ ]information | \b additional[ ]file
    | (?: ^[# ]* | [:.—–-][ ] ) (?: (?: online | web | data | electronic | technical ) [ -]? | e-? )?
      (?: supplement(?:ary|al|s)? | appendi(?:x|ces) ) [ ]* (?: $ | [:.—–] | (?:to|for|s?\d+|[a-z]) \b )
    """,
    re.MULTILINE | re.VERBOSE,
)
# bioRxiv and medRxiv, Research Square, arXiv, SSRN, Preprints.org, Authorea, ChemRxiv and the servers of OSF.
_PREPRINT_DOI = re.compile(r"10\.(?:1101/\d|(?:64898|21203|48550|2139|20944|22541|26434|312\d\d)/)|/preprints?\b")
_EARLY_VERSION = re.compile(r"\bpre-?print|\bpost-?print|(?:author|accepted)(?:['’]s)? (?:manuscript|version)(?! on)")


@dataclass(frozen=True)
class TitlePage:
    """The page that has a PDF's own title. Without a title it is the first page, and the rest is empty."""

    index: int
    text: str
    title: str
    labels: list[str]
    """The short lines above the title, such as `Erratum` or `Study protocol`."""
    below: list[str]
    """The first few paragraphs under the title."""

    @classmethod
    def among(cls, pages: list[str]) -> "TitlePage":
        """Return the title page of these first pages, which may begin with a cover sheet."""
        for index, page in enumerate(pages):
            heading = _TITLE.search(page)
            if heading:
                return cls._at(heading, index, page)
        # An editorial's title may be too short to be told from a section's, other than by the byline under it.
        heading = _ANY_HEADING.search(pages[0])
        if heading:
            short = cls._at(heading, 0, pages[0])
            if short.below and short.byline == short.below[0]:
                return short
        return cls(0, pages[0], "", [], [])

    @classmethod
    def _at(cls, heading: re.Match[str], index: int, page: str) -> "TitlePage":
        above = [text.lstrip("# ") for text in paragraphs(page[: heading.start()])]
        labels = [text for text in above if len(text) <= _LONGEST_LABEL_CHARS]
        below = paragraphs(page[heading.end() :])[:_BYLINE_WITHIN_PARAGRAPHS]
        return cls(index, page, heading[1], labels, below)

    @property
    def byline(self) -> str:
        """The paragraph that names people as the authors, or nothing. A group's name is not taken."""
        return next((text for text in self.below if _starts_with_name(text) and not _is_prose(text)), "")

    @property
    def subtitle(self) -> str:
        """The paragraph under the title if it can be the rest of it, and otherwise nothing."""
        first = self.below[0] if self.below else ""
        is_other_text = len(first) > _LONGEST_SUBTITLE_CHARS or first.endswith(".") or _starts_with_name(first)
        return "" if is_other_text else first

    @property
    def is_letter(self) -> bool:
        """Whether the page opens a letter to a journal."""
        return bool(_SALUTATION.search(self.text))


def paragraphs(page: str) -> list[str]:
    """Return the paragraphs, headings and tables of a page."""
    return [paragraph.strip() for paragraph in page.split("\n\n") if paragraph.strip()]


def own_part(paragraph: str) -> str:
    """Return as much of a paragraph as speaks of this paper for certain. Prose and citations may name others."""
    if paragraph.startswith("#") or _CITES_ITSELF.match(paragraph):
        return paragraph
    if _is_citation(paragraph):
        return ""
    if _is_prose(paragraph):
        journal_line = _JOURNAL_DOI.search(paragraph)
        return journal_line[0] if journal_line else ""
    return "" if _POINTS_TO_ANOTHER.search(paragraph) else paragraph


def is_supplement(page: str) -> bool:
    """Return whether the first page says that it is a paper's supplement."""
    return bool(_SUPPLEMENT.search(fold(page[:_SUPPLEMENT_WITHIN_CHARS])))


def is_early_version(text: str) -> bool:
    """Return whether a DOI or some front matter, in lower case, is that of a preprint or an author manuscript."""
    return bool(_PREPRINT_DOI.search(text) or _EARLY_VERSION.search(text))


def _starts_with_name(paragraph: str) -> bool:
    """Return whether the paragraph begins with a person's name, such as `A. Varga` or `Jan van Os, ...`."""
    start = _FIRST_NAME.match(paragraph)
    if start is None:
        return False
    name = start["name"]
    # Two bare words with capitals may as well be a heading, such as `Key Points`.
    is_marked = _TWO_NAMES.match(paragraph) if paragraph.startswith("#") else start["end"]
    if not is_marked and not _INITIAL.search(name):
        return False
    words = [word for word in re.findall(r"\w[\w'’-]*", name) if not is_particle(word)]
    if len(words) not in _WORDS_IN_NAME or not all(word[0].isupper() for word in words):
        return False
    return not is_organisation(name) and not _NO_NAME.search(name)


def _is_citation(paragraph: str) -> bool:
    """Return whether this is a reference in a footnote. A byline with its year and DOI is shorter."""
    if _FOOTNOTE.match(paragraph):
        return is_entry(paragraph)
    return len(paragraph.split()) >= _MIN_CITATION_WORDS and bool(ENTRY.match(paragraph))


def _is_prose(paragraph: str) -> bool:
    words = list(islice(_LOWER_CASE_WORD.finditer(paragraph), _MIN_PROSE_WORDS))
    return len(words) == _MIN_PROSE_WORDS and bool(_END_OF_SENTENCE.search(paragraph))
