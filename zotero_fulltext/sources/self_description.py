"""Read a file's title, DOI, authors and year off its own first pages, where no Zotero item gives them."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from citeproof_shared.author_lists import split_authors
from citeproof_shared.folding import DOI_PREFIX, bare_doi, title_key, without_title_markup
from citeproof_shared.people import is_organisation, is_particle
from citeproof_shared.stamps import now
from zotero_fulltext.config import Config
from zotero_fulltext.index.papers import LEAST_WORDS_OF_A_PAPER
from zotero_fulltext.sources import front_matter
from zotero_fulltext.sources.front_matter import TitlePage
from zotero_fulltext.sources.pdf_identity import Opening, presents_a_work
from zotero_fulltext.text.description import Description
from zotero_fulltext.text.store import Conversion

RULES_VERSION = 2
"""Raise it when these rules change, so that every file is described again."""

_LEAST_TITLE_WORDS = 3
_LEAST_TITLE_BYTES = 20
_LONGEST_TITLE = 400
_PARAGRAPHS_OF_FRONT_MATTER = 6
_PARAGRAPHS_TO_TITLE = 14
_PARAGRAPHS_TO_LONE_NAME = 3
_LONGEST_STRAY_MARK = 3
_COMPARED_TITLE_LETTERS = 20
_WORDS_IN_NAME = range(2, 7)

# A line's end may have left a space after a slash, a point or a hyphen.
_DOI = re.compile(rf"\b{DOI_PREFIX}/ ?(?:[^\s|<]|(?<=[./-]) (?=[a-z]*\d|journal\.))*[^\s|<.,;)\]]", re.IGNORECASE)
_DOI_OF_DATA = re.compile(r"10\.(?:5281|5061|6084|17632|17605|13039|7910)/")
"""Zenodo, Dryad, figshare, Mendeley Data, OSF, the register of funders and Dataverse."""
_PART_OF_WORK = re.compile(r"\.[gts]\d{3}$|(?<=elife\.\d{5})\.\d{3}$|/-/.*", re.IGNORECASE)
"""What the DOI of a figure, a table or a supplement adds to its paper's."""
_YEAR = r"((?:19|20)\d\d)(?![\d/])"
_YEAR_OF_CITATION = re.compile(rf"\({_YEAR}\)|(?<![\d./-]){_YEAR}[;,:]\s?(?:vol\w*\.? ?)?\d", re.IGNORECASE)
_YEAR_OF_PUBLICATION = re.compile(rf"(?:published|available online|publication date)[^.;\n]{{0,40}}?\b{_YEAR}", re.I)
_YEAR_OF_COPYRIGHT = re.compile(rf"(?:©|\(c\)|copyright)[^\d\n]{{0,60}}{_YEAR}", re.IGNORECASE)
_YEAR_OF_ACCEPTANCE = re.compile(rf"accepted[^.;\n]{{0,30}}?\b{_YEAR}", re.IGNORECASE)
_ANY_YEAR = re.compile(rf"(?<![\w./-]){_YEAR}")
_ACCESS_STAMP = re.compile(r"(?:downloaded|accessed|retrieved|received|revised|accepted)[^\n]{0,200}?\b\d{4}\b", re.I)
_MARKS = re.compile(r"(?:<sup>[^<]*</sup>|[*∗†‡§¶#·•|\ufffd✉\d\\]|\([^()]*\)| \.(?= |$))+")
_DEGREES = re.compile(r"\b(?:M\.?D|Ph\.?D|MPH|MSc|BSc|MBBS|MBChB|MS|MA|BA|BS|RN|DrPH|PharmD|FRC\w+)\b\.?")
_NO_AUTHORS = re.compile(r"\b(?:on behalf of|for the|and the)\b.*", re.IGNORECASE)
_FILE_NAME = re.compile(r"^Microsoft |\.\w{2,4}$|\d\.\.\d|_")
_JOURNAL = re.compile(r"\b(?:journal|bmc|proceedings|annals|archives|revista)\b", re.IGNORECASE)


def describe(markdown: str, conversion: Conversion, config: Config) -> Description:
    """Return what a file says of itself. What it states as metadata outranks what is read off its text."""
    stated = conversion.description or Description()
    if conversion.extraction_tool in ("csv", "xlsx", "jats"):
        return stated
    opening = Opening.of(markdown, conversion, config)
    has_pages = bool(conversion.page_map.labels)
    if not has_pages:
        # No page ends its front matter, and further down a draft or a report lists other papers.
        first_paragraphs = front_matter.paragraphs(opening.pages[0])[:_PARAGRAPHS_OF_FRONT_MATTER]
        opening = replace(opening, pages=["\n\n".join(first_paragraphs)])
    page = TitlePage.among(opening.pages)
    title = _title(page, stated.title)
    front = _own_front_matter(opening, page, title)
    # Someone's notes on a paper may well begin with its DOI, and must not pass for it.
    # No publisher issues Markdown, and the notes that programs write in it copy the abstract too.
    is_note = conversion.extraction_tool == "markdown" and len(markdown.split()) < LEAST_WORDS_OF_A_PAPER
    is_work = front_matter.is_supplement(page.text) or (presents_a_work(markdown, conversion) and not is_note)
    found = Description(
        title=title,
        doi=_doi(opening.margins, stated.doi, front) if has_pages or is_work else "",
        authors=_authors(page, title) or _printed(stated.authors, page),
        year=_year(opening.margins, front, page),
    )
    if has_pages:
        return found
    return replace(found, **{name: value for name, value in vars(stated).items() if value})


def _title(page: TitlePage, stated: str) -> str:
    """Return the printed title. A PDF's own record of it is often a file name, and counts for less."""
    printed = page.title
    key = title_key(stated)
    if _is_title(stated) and key in title_key(page.text) and key not in title_key(printed):
        return stated
    if printed.endswith(":"):
        printed = f"{printed} {page.subtitle}"
    if not _is_title(printed):
        # The largest line may be the journal's name. The title is then the line above the authors.
        pairs = pairwise(front_matter.paragraphs(page.text)[:_PARAGRAPHS_TO_TITLE])
        above_names = [
            above.lstrip("# ") for above, below in pairs if len(_names_in(below)) > 1 and not _names_in(above)
        ]
        printed = next(filter(_is_title, above_names[:1]), printed)
    if not printed and _is_title(stated) and not _FILE_NAME.search(stated):
        return stated
    return _plain(printed)[:_LONGEST_TITLE]


def _is_title(text: str) -> bool:
    is_long = len(text.encode(errors="replace")) >= _LEAST_TITLE_BYTES
    has_words = len(text.split()) >= _LEAST_TITLE_WORDS or not text.isascii()
    is_journal = bool(_JOURNAL.search(text)) and len(text.split()) < 2 * _LEAST_TITLE_WORDS + 1
    return is_long and has_words and not is_journal


def _plain(markdown: str) -> str:
    without_marks = re.sub(r"(?:<sup>[^<]*</sup>|[*†☆\s])+$", "", markdown)
    return " ".join(without_title_markup(without_marks).replace("\\", "").split())


def _own_front_matter(opening: Opening, page: TitlePage, title: str) -> str:
    """Return the pages up to the title's, without what may speak of other papers."""
    own_title = title_key(title) if _is_title(title) else ""
    parts = []
    for each in opening.pages[: page.index + 1]:
        for text in front_matter.paragraphs(each):
            cites_itself = own_title and own_title in title_key(text)
            if not text.startswith("|"):
                parts.append(text if cites_itself else front_matter.own_part(text))
    return "\n".join(parts)


def _doi(*texts: str) -> str:
    """Return the commonest DOI in the first of the texts that has one."""
    for text in texts:
        dois = [_PART_OF_WORK.sub("", doi.replace(" ", "")) for doi in _DOI.findall(text)]
        counts = Counter(doi for doi in map(bare_doi, dois) if doi and not _DOI_OF_DATA.match(doi))
        if counts:
            return max(counts, key=counts.__getitem__)
    return ""


def _year(margins: str, front: str, page: TitlePage) -> str:
    """Return the year by which the paper cites itself, or else that of its publication or its copyright."""
    margins = _ACCESS_STAMP.sub("", margins)
    latest = str(int(now()[:4]) + 1)
    for pattern, text in (
        (_YEAR_OF_CITATION, margins),
        (_YEAR_OF_PUBLICATION, f"{margins}\n{front}"),
        (_YEAR_OF_COPYRIGHT, f"{margins}\n{page.text}"),
        (_YEAR_OF_CITATION, front),
        (_ANY_YEAR, margins),
        (_YEAR_OF_ACCEPTANCE, page.text),
        (_ANY_YEAR, "\n".join(map(front_matter.own_part, page.below))),
    ):
        years = [year for match in pattern.finditer(text) for year in match.groups() if year and year <= latest]
        if years:
            return Counter(years).most_common(1)[0][0]
    return ""


def _authors(page: TitlePage, title: str) -> list[str]:
    """Return the names in the first list of people under the title, which may run over several paragraphs."""
    paragraphs = front_matter.paragraphs(page.text)
    key = title_key(title)[:_COMPARED_TITLE_LETTERS]
    title_index = next((index for index, text in enumerate(paragraphs) if key and title_key(text).startswith(key)), -1)
    names: list[str] = []
    for distance, text in enumerate(paragraphs[title_index + 1 :]):
        found = _names_in(text)
        if names and not found and len(text) > _LONGEST_STRAY_MARK:
            break
        # Further down, words with capitals may as well be keywords or places, unless they have the marks of authors.
        is_near = title_index >= 0 and distance < _PARAGRAPHS_TO_LONE_NAME
        has_marks = "<sup>" in text or "*" in text
        is_byline = (text == page.byline or has_marks or len(found) > 1) if is_near else (has_marks and len(found) > 1)
        if names or is_byline:
            names += found
    return list(dict.fromkeys(names))


def _printed(stated_authors: list[str], page: TitlePage) -> list[str]:
    """Return the people in a file's metadata whom its title page names too. The others may be its typesetters."""
    printed = title_key(page.text)
    return [name for name in split_authors(stated_authors) if _is_person(name) and title_key(name) in printed]


def _names_in(paragraph: str) -> list[str]:
    """Return the people whose names a paragraph begins with, if they are most of it."""
    text = _NO_AUTHORS.sub("", _DEGREES.sub("", _MARKS.sub(",", paragraph.lstrip("# "))))
    text = re.sub(r"[\u200b-\u200d\ufeff]|^(?:[Bb]y|Authors?:) ", "", text)
    entries = split_authors(re.sub(r"\s*,[\s,]*", ", ", text).strip(", "))
    names = []
    for entry in entries:
        if not _is_person(entry):
            break
        names.append(entry)
    return names if len(names) > len(entries) / 2 else []


def _is_person(name: str) -> bool:
    words = [word for word in name.replace(",", " ").split() if not (word.islower() and is_particle(word))]
    if len(words) not in _WORDS_IN_NAME or is_organisation(name):
        return False
    capitals = sum(not word.islower() for word in words)
    return capitals >= max(len(words) - 1, 2) and all(re.fullmatch(r"[^\W\d_][\w.'’‐‑-]*", word) for word in words)
