"""Match a draft's citations with a list of papers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile
from string import ascii_lowercase

from citeproof.rules.manuscript.citation_syntax import PARTICLES, Mention, Mentions
from citeproof.rules.names import surnames
from citeproof_shared.folding import bare_doi, title_key

Name = tuple[str, ...]
"""The folded words of a surname, or of an organisation's name."""

_KEY_LETTERS = 2
"""Papers are indexed by this many last letters of their first author, which every form of a name shares."""
_MIN_ACRONYM_LETTERS = 3
_MAX_EXTRA_WORDS = 2
"""A list of people has at most this many more words than names. A longer one may be a single organisation."""
_MIN_AUTHORS_FOR_ET_AL = 3
_STOP_WORDS = ("of", "for", "and", "the", "on")

_OPENING_PHRASE = re.compile(
    r"""
    (?:
        [A-Z][a-z]{3,}ly  # Similarly
        |However|Moreover|Furthermore|Further|Thus|Hence|Therefore|Also|Indeed|Instead|Likewise|Yet|Still
        |Nevertheless|Nonetheless|Meanwhile|Overall|First|Second|Third|Next|Then|Later|Here|Again|Together
    )$
    |(?:In|For|At|On|By|Within|Across|Among|Using|Unlike)[ ]  # In Brazil
    """,
    re.VERBOSE,
)
_BETWEEN_AUTHORS = re.compile(r",? (?:and|&|y|e|und|et) |, ")
_COMMA_ALONE = re.compile(r", (?!and |& )")
_INITIALS = re.compile(r"\b[A-Z]\.|(?<=[a-z]) [A-Z]{1,3}$")
_ACRONYM = re.compile(r" ?[(\[]([A-Z]{2,9})[)\]]")
_YEAR_AND_LETTER = re.compile(r"(\d{4})([a-z]\b)?")


@dataclass(frozen=True)
class Work:
    """A paper that a draft may cite."""

    authors: str | Sequence[str]
    year: str
    """The year may end in a letter, as in `2020a`."""
    doi: str = ""


@dataclass(frozen=True)
class Resolution:
    """How a draft's citations fit a list of papers. A paper is given by its index in the list."""

    resolved: int
    ambiguous: list[tuple[Mention, list[int]]]
    unresolved: list[Mention]
    unknown_dois: list[str]
    uncited: list[int]


@dataclass(frozen=True)
class _Paper:
    """A work in the form in which citations are compared with it."""

    index: int
    names: list[Name]
    letter: str
    acronyms: set[str]
    """Of the first author, if that is an organisation."""


def resolve(mentions: Mentions, works: Sequence[Work]) -> Resolution:
    """Match each citation with the works, and list what is left over on either side."""
    index = _AuthorYearIndex(works)
    candidates = {mention: index.candidates(mention) for mention in set(mentions.author_year)}
    unambiguous = _unambiguous(candidates)

    resolved = 0
    ambiguous = []
    unresolved = []
    for mention in mentions.author_year:
        if mention in unambiguous:
            resolved += 1
        elif candidates[mention]:
            ambiguous.append((mention, list(_indices(candidates[mention]))))
        elif mention.is_certain:
            unresolved.append(mention)

    listed_dois = [_doi_of(work) for work in works]
    cited_dois = set(mentions.dois)
    cited = {paper.index for paper in chain.from_iterable(candidates.values())}
    uncited = [i for i, doi in enumerate(listed_dois) if i not in cited and doi not in cited_dois]
    unknown_dois = sorted(cited_dois.difference(listed_dois))
    return Resolution(resolved, ambiguous, unresolved, unknown_dois, uncited)


def fitting_works(mentions: Iterable[Mention], works: Sequence[Work]) -> dict[Mention, tuple[int, ...]]:
    """Return the indices of the works that each citation fits best."""
    index = _AuthorYearIndex(works)
    return {mention: _indices(index.candidates(mention)) for mention in set(mentions)}


def _doi_of(work: Work) -> str:
    doi = bare_doi(work.doi)
    return doi.lower() if doi else ""


def _indices(papers: list[_Paper]) -> tuple[int, ...]:
    return tuple(paper.index for paper in papers)


def _unambiguous(candidates: dict[Mention, list[_Paper]]) -> set[Mention]:
    """Return the citations that fit one paper, or fit several that the draft itself tells apart."""
    cited_alone = {papers[0].index for papers in candidates.values() if len(papers) == 1}
    letters_used: defaultdict[tuple[int, ...], set[str]] = defaultdict(set)
    for mention, papers in candidates.items():
        letters_used[_indices(papers)].update(mention.letter)

    unambiguous = set()
    for mention, papers in candidates.items():
        letters = letters_used[_indices(papers)]
        if _is_settled_by_letters(mention, papers, letters) or _is_settled_by_sole_author(mention, papers, cited_alone):
            unambiguous.add(mention)
    return unambiguous


def _is_settled_by_letters(mention: Mention, papers: list[_Paper], letters: set[str]) -> bool:
    """Return whether the letters that the draft uses for these papers, if any, are as many as the papers."""
    if not mention.letter:
        return len(papers) == 1
    if len(papers) == 1:
        return len(letters) == 1
    return letters == set(ascii_lowercase[: len(papers)])


def _is_settled_by_sole_author(mention: Mention, papers: list[_Paper], cited_alone: set[int]) -> bool:
    """Return whether other citations account for all the papers but one, which alone has a single author."""
    if mention.et_al:
        return False
    remaining = [paper for paper in papers if paper.index not in cited_alone]
    by_one_author = [paper for paper in papers if len(paper.names) == 1]
    return len(remaining) == 1 and remaining == by_one_author


class _AuthorYearIndex:
    """The works, by their year and the last letters of their first author."""

    def __init__(self, works: Sequence[Work]) -> None:
        self._papers: defaultdict[tuple[str, str], list[_Paper]] = defaultdict(list)
        for index, work in enumerate(works):
            self._add(index, work)

    def _add(self, index: int, work: Work) -> None:
        authors = [work.authors] if isinstance(work.authors, str) else work.authors
        without_acronyms = [_ACRONYM.sub("", author) for author in authors]
        names = _names(surnames(without_acronyms))
        if not names:
            return

        first_author = names[0]
        acronyms = {_acronym(first_author)}
        if given := _ACRONYM.search(authors[0]):
            acronyms.add(given[1].lower())
        dated = _YEAR_AND_LETTER.search(work.year)
        year, letter = dated.groups("") if dated else ("n.d.", "")

        paper = _Paper(index, names, letter, acronyms)
        for key in {word[-_KEY_LETTERS:] for word in (first_author[-1], *acronyms)}:
            self._papers[year, key].append(paper)

    def candidates(self, mention: Mention) -> list[_Paper]:
        """Return the papers that best fit the first reading of the citation that fits any."""
        for names in _readings(mention):
            first_author = names[0]
            key = first_author[-1][-_KEY_LETTERS:]
            papers = [paper for paper in self._papers.get((mention.year, key), ()) if _fits(names, paper)]
            if mention.letter:
                papers = [paper for paper in papers if paper.letter in ("", mention.letter)]
            if papers:
                return _best_fitting(papers, names, mention)
        return []


def _readings(mention: Mention) -> Iterator[list[Name]]:
    """Yield each way to read the authors: as one organisation, or as a list of people.

    In running text, a comma may also end an opening phrase.
    """
    text = _ACRONYM.sub("", mention.authors)
    parts = _BETWEEN_AUTHORS.split(text)
    whole_name = _name(text)
    may_be_one_author = len(parts) == 1 or len(text.split()) > len(parts) + _MAX_EXTRA_WORDS
    if whole_name and may_be_one_author:
        yield [whole_name]

    most_skipped = 0 if mention.is_bracketed else len(_COMMA_ALONE.findall(text))
    for skipped in range(most_skipped + 1):
        # In `Brown, Smith and Lee`, Brown is an author. In `However, Smith and Lee` or `Brazil, Smith`, nobody is.
        skips_into_list = 0 < skipped < len(parts) - 1
        if skips_into_list and not _OPENING_PHRASE.match(parts[skipped - 1]):
            continue
        if names := _names([_INITIALS.sub("", part) for part in parts[skipped:]]):
            yield names


def _names(texts: Sequence[str]) -> list[Name]:
    """Return the name in each text that has one."""
    return [name for name in map(_name, texts) if name]


def _name(text: str) -> Name:
    """Return the folded words of a name. A hyphenated name is one word: Lloyd-Jones is not Jones."""
    words = text.replace("isation", "ization").split()
    return tuple(key for key in map(title_key, words) if key)


def _acronym(name: Name) -> str:
    """Return `who` for the World Health Organization, and nothing for a name of few words."""
    letters = "".join(word[0] for word in name if word not in _STOP_WORDS)
    return letters if len(letters) >= _MIN_ACRONYM_LETTERS else ""


def _fits(names: list[Name], paper: _Paper) -> bool:
    """Return whether the cited names are the paper's. A list of papers may name only the first authors of each."""
    if " ".join(chain.from_iterable(names)) in paper.acronyms:
        return True
    return all(map(_is_same_name, names, paper.names))


def _is_same_name(cited: Name, listed: Name) -> bool:
    """Return whether a cited name is the listed one.

    The citation may leave out a particle, or add a given name or a word of its sentence, but not a fellow author.
    """
    without_particles = dropwhile(lambda word: word in PARTICLES, listed)
    if "".join(cited) == "".join(without_particles):
        return True
    for start, word in enumerate(cited):
        if "".join(cited[start:]) == "".join(listed):
            return True
        if word == "and":
            break
    return False


def _best_fitting(papers: list[_Paper], names: list[Name], mention: Mention) -> list[_Paper]:
    """Narrow the papers down by each preference in turn, unless it would leave none."""
    cited_count = len(names)
    fewest_authors = cited_count + 1 if mention.et_al else cited_count

    def has_usual_author_count(paper: _Paper) -> bool:
        if mention.et_al:
            return len(paper.names) >= _MIN_AUTHORS_FOR_ET_AL
        return cited_count == 1 or len(paper.names) == cited_count

    preferences: list[Callable[[_Paper], bool]] = [
        lambda paper: "".join(paper.names[0]) == "".join(names[0]),
        lambda paper: paper.letter == mention.letter,
        lambda paper: len(paper.names) >= fewest_authors,
        has_usual_author_count,
    ]
    for is_preferred in preferences:
        preferred = [paper for paper in papers if is_preferred(paper)]
        if preferred:
            papers = preferred
    return papers
