"""Find every citation of a draft, and follow each to one paper of the library or say why that cannot be done."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from citeproof.model.draft import Citation, Cited, Draft, Paragraph
from citeproof.model.draft_check import CitationProblem
from citeproof.rules.manuscript.citation_syntax import Mention, author_year_citations, dois_in, looks_like_reference
from citeproof.rules.manuscript.citations import Work, fitting_works
from citeproof.rules.manuscript.citing import typed
from citeproof.rules.manuscript.citing.catalogue import Catalogue, LibraryPaper
from citeproof.rules.manuscript.citing.numbered import numbered_citations

_MOST_WORDS_BEFORE_A_SOURCE = 4
"""As in `See, for example,` or `Data are from`."""
_AUTHORS_COMPARED = 8
_ENTRY_CHARACTERS_SHOWN = 150
_ENTRY_YEAR = re.compile(r"(?<![\w/.-])(?:1[6-9]|20)\d\d[a-z]?\b(?![-–]\d)")
_YEAR_IN_BRACKETS = re.compile(r"\(((?:1[6-9]|20)\d\d[a-z]?)[,)]")
_END_OF_AUTHORS = re.compile(r"\(?\b(?:1[6-9]|20)\d\d|[“\"‘:]|(?<=\w\w)\. |(?<=[a-z] [A-Z])\. (?![A-Z]\.)")
_NUMBER_OF_AN_ENTRY = re.compile(r"^[\W\d]+")
_ONE_KIND_OF_SPACE = str.maketrans("\n\t\xa0\u2009\u202f", "     ")


@dataclass(frozen=True)
class Lead:
    """Where a citation leads: to one paper, or to a problem."""

    paper: LibraryPaper | None = None
    problem: CitationProblem | None = None
    note: str = ""
    candidates: tuple[str, ...] = ()
    doi: str = ""
    """The DOI that the draft gives the work, even if the library lacks it."""


def _lead(papers: list[LibraryPaper], what: str, doi: str = "") -> Lead:
    """Return the lead to the one paper that fits. `what` describes the cited work."""
    if len(papers) == 1:
        return Lead(papers[0], doi=doi)
    if papers:
        note = "It fits several papers of the library. Cite it by its key, or give its DOI in the reference list."
        return Lead(None, "ambiguous", note, tuple(map(str, papers)), doi)
    return Lead(None, "not_in_library", f"The paper is not in the library: no converted PDF fits {what}.", doi=doi)


class Citations:
    """The citations of one draft."""

    def __init__(self, draft: Draft, catalogue: Catalogue, bibliography: Mapping[str, Cited]) -> None:
        """`bibliography` holds the records of the draft's `.bib` files, by key."""
        self._catalogue = catalogue
        self._bibliography = bibliography
        self._entries = [paragraph for paragraph in draft.paragraphs if paragraph.kind == "reference"]
        self._labelled: defaultdict[str, list[Paragraph]] = defaultdict(list)
        for position, entry in enumerate(self._entries, 1):
            self._labelled[entry.label].append(entry)
            if draft.format == "latex" and entry.label != str(position):
                self._labelled[str(position)].append(entry)
        self._leads: dict[Cited, Lead] = {}
        self.by_paragraph = self._find_all(draft)
        """The citations of each paragraph, in order."""

    def lead(self, cited: Cited) -> Lead:
        """Return where a cited work is."""
        if cited not in self._leads:
            self._leads[cited] = self._follow(cited)
        return self._leads[cited]

    def _find_all(self, draft: Draft) -> list[list[Citation]]:
        """Find each kind of citation in what the surer kinds have left of the text."""
        prose = [replace(each, text="") if each.kind == "reference" else each for each in draft.paragraphs]
        found = [[*paragraph.citations, *self._note_as_reference(paragraph)] for paragraph in prose]
        for finder in (typed.key_citations, typed.doi_citations):
            for paragraph, citations in zip(prose, found, strict=True):
                citations.extend(finder(_without(paragraph, citations).text))
        self._add_author_year([_without(*pair).text for pair in zip(prose, found, strict=True)], found)

        listed = {int(label) for label in self._labelled if label.isdecimal()}
        rest = [_without(*pair) for pair in zip(prose, found, strict=True)]
        for citations, more in zip(found, numbered_citations(rest, listed, sum(map(len, found))), strict=True):
            citations.extend(more)

        cited_in_notes = {
            paragraph.label: tuple(work for citation in citations for work in citation.works)
            for paragraph, citations in zip(prose, found, strict=True)
            if paragraph.kind == "footnote" and _begins_with_citation(paragraph, citations)
        }
        for paragraph, citations in zip(prose, found, strict=True):
            for offset, label in paragraph.notes:
                if works := cited_in_notes.get(label):
                    place = min(offset, len(paragraph.text))
                    citations.append(Citation(place, place, works))
        texts = [paragraph.text.translate(_ONE_KIND_OF_SPACE) for paragraph in prose]
        return [typed.joined(text, citations) for text, citations in zip(texts, found, strict=True)]

    def _note_as_reference(self, paragraph: Paragraph) -> Iterator[Citation]:
        """Yield a footnote that is a typed reference as one citation, so that its volume and pages are not listed."""
        if paragraph.kind != "footnote" or paragraph.citations:
            return
        lead = self._follow_entry(paragraph.text)
        if lead.paper or looks_like_reference(paragraph.text):
            cited = Cited(_shortened(paragraph.text))
            self._leads[cited] = lead
            yield Citation(0, len(paragraph.text), (cited,))

    def _add_author_year(self, texts: list[str], found: list[list[Citation]]) -> None:
        """Add the citations by author and year. The draft's own reference list says which paper each means."""
        placed = [list(author_year_citations(text)) for text in texts]
        mentions = [mention for in_paragraph in placed for _, mention in in_paragraph]
        years = {mention.year for mention in mentions}
        papers = [paper for paper in self._catalogue.papers if (paper.record.year or "n.d.") in years]
        in_library = fitting_works(mentions, [_work_of_paper(paper) for paper in papers])
        in_list = fitting_works(mentions, [_work_of_entry(entry.text) for entry in self._entries] if mentions else [])
        for citations, in_paragraph in zip(found, placed, strict=True):
            for (start, end), mention in in_paragraph:
                entries = [self._entries[index] for index in in_list[mention]]
                fitting = [papers[index] for index in in_library[mention]]
                if mention.is_certain or entries or fitting:
                    cited = Cited(str(mention))
                    if cited not in self._leads:
                        self._leads[cited] = self._follow_mention(mention, entries, fitting)
                    citations.append(Citation(start, end, (cited,)))

    def _follow_mention(self, mention: Mention, entries: list[Paragraph], papers: list[LibraryPaper]) -> Lead:
        if entries:
            return self._follow_entries(entries)
        if mention.letter and len(papers) == 1:
            note = f"The library has one such paper of {mention.year}, and no reference list says which letter it has."
            return Lead(None, "ambiguous", note, (str(papers[0]),))
        return _lead(papers, "these authors and this year")

    def _follow(self, cited: Cited) -> Lead:
        if cited.number is not None:
            if entries := self._labelled.get(str(cited.number)):
                return self._follow_entries(entries)
            lacks = f"reference {cited.number}" if self._entries else "reference list"
            return Lead(None, "no_reference", f"The draft has no {lacks}, so the number names no paper.")
        if not cited.key:
            return self._follow_record(cited)
        if cited.key in self._bibliography:
            return self._follow_record(self._bibliography[cited.key])
        if cited.key in self._labelled:
            return self._follow_item(cited.key)
        return _lead(self._catalogue.described(cited), "this citation key", cited.doi)

    def _follow_record(self, cited: Cited) -> Lead:
        what = f'"{_shortened(cited.title)}"' if cited.title else cited.label
        return _lead(self._catalogue.described(cited), what, cited.doi)

    def _follow_item(self, key: str) -> Lead:
        """Follow a `\\bibitem`. Some styles print no title, so the key may decide if author and year bear it out."""
        lead = self._follow_entries(self._labelled[key])
        if lead.problem != "not_in_library" or lead.doi:
            return lead
        entry = self._labelled[key][0].text
        keyed = [paper for paper in self._catalogue.with_key(key) if paper.is_by_author_and_year_of(entry)]
        return Lead(keyed[0]) if len(keyed) == 1 else lead

    def _follow_entries(self, entries: list[Paragraph]) -> Lead:
        if len(entries) > 1:
            shown = tuple(_shortened(entry.text) for entry in entries)
            return Lead(None, "ambiguous", "It fits several entries of the draft's reference list.", shown)
        return self._follow_entry(entries[0].text)

    def _follow_entry(self, entry: str) -> Lead:
        doi = next((doi for _, doi in dois_in(entry)), "")
        return _lead(self._catalogue.referenced(entry), f'the reference "{_shortened(entry)}"', doi)


def _begins_with_citation(note: Paragraph, citations: list[Citation]) -> bool:
    """Return whether a footnote gives the source of its sentence, rather than a remark with a source of its own."""
    first = min((citation.start for citation in citations), default=0)
    return len(note.text[:first].split()) <= _MOST_WORDS_BEFORE_A_SOURCE


def _without(paragraph: Paragraph, citations: list[Citation]) -> Paragraph:
    """Return the paragraph with a filler for each citation that is known, and with plain spaces."""
    characters = list(paragraph.text.translate(_ONE_KIND_OF_SPACE))
    for citation in citations:
        characters[citation.start : citation.end] = "¶" * (citation.end - citation.start)
    return replace(paragraph, text="".join(characters))


def _shortened(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _ENTRY_CHARACTERS_SHOWN else f"{words[:_ENTRY_CHARACTERS_SHOWN]}…"


def _work_of_paper(paper: LibraryPaper) -> Work:
    # A comma after each keeps a surname of two words whole.
    return Work([f"{surname}," for surname in paper.record.surnames[:_AUTHORS_COMPARED]], paper.record.year)


def _work_of_entry(entry: str) -> Work:
    entry = _NUMBER_OF_AN_ENTRY.sub("", " ".join(entry.split()))
    years = _YEAR_IN_BRACKETS.findall(entry) or _ENTRY_YEAR.findall(entry)
    authors = _END_OF_AUTHORS.split(entry, maxsplit=1)[0]
    return Work(authors.strip(" ,"), years[0] if years else "")
