"""Match a draft's citations with a list of papers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile

from citeproof.rules.manuscript.citation_syntax import PARTICLES, Mention, Mentions
from citeproof.rules.names import surnames
from citeproof_shared.folding import bare_doi, title_key

Name = tuple[str, ...]
_KEY = 2
"""Papers are shelved by the last letters of their first author, which every form of a name shares."""
_SMALL_WORDS = ("of", "for", "and", "the", "on")
_OPENING = re.compile(
    r"(?:[A-Z][a-z]{3,}ly|However|Moreover|Furthermore|Further|Thus|Hence|Therefore|Also|Indeed|Instead|Likewise|Yet|Still"
    r"|Nevertheless|Nonetheless|Meanwhile|Overall|First|Second|Third|Next|Then|Later|Here|Again|Together)$"
    r"|(?:In|For|At|On|By|Within|Across|Among|Using|Unlike) "
)
_INITIALS = re.compile(r"\b[A-Z]\.|(?<=[a-z]) [A-Z]{1,3}$")
_ACRONYM = re.compile(r" ?[(\[]([A-Z]{2,9})[)\]]")


@dataclass(frozen=True)
class Work:
    authors: str | Sequence[str]
    year: str
    """It may carry its letter: `2020a`."""
    doi: str = ""


@dataclass(frozen=True)
class Resolution:
    resolved: int
    ambiguous: list[tuple[Mention, list[int]]]
    unresolved: list[Mention]
    unknown_dois: list[str]
    uncited: list[int]


@dataclass(frozen=True)
class _Entry:
    index: int
    names: list[Name]
    letter: str
    acronyms: set[str]
    """Of the first author, if that is an organisation."""


def resolve(mentions: Mentions, works: Sequence[Work]) -> Resolution:
    shelf = _Shelf(works)
    fitting = {mention: shelf.fitting(mention) for mention in set(mentions.author_year)}
    cited = {entry.index for entries in fitting.values() for entry in entries}
    settled = _settled(fitting)
    resolved, ambiguous, unresolved = 0, [], []
    for mention in mentions.author_year:
        if mention in settled:
            resolved += 1
        elif fitting[mention]:
            ambiguous.append((mention, [entry.index for entry in fitting[mention]]))
        elif mention.is_certain:
            unresolved.append(mention)
    dois, written = [(bare_doi(work.doi) or "").lower() for work in works], set(mentions.dois)
    uncited = [i for i, doi in enumerate(dois) if i not in cited and doi not in written]
    return Resolution(resolved, ambiguous, unresolved, sorted(written - set(dois)), uncited)


def _settled(fitting: dict[Mention, list[_Entry]]) -> set[Mention]:
    """A citation that fits several papers is settled where the draft itself tells them apart."""
    taken = {entries[0].index for entries in fitting.values() if len(entries) == 1}
    letters: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for mention, entries in fitting.items():
        letters[tuple(entry.index for entry in entries)] |= set(mention.letter)
    settled = set()
    for mention, entries in fitting.items():
        used = "".join(sorted(letters[tuple(entry.index for entry in entries)]))
        left = [entry for entry in entries if entry.index not in taken]
        is_lettered_in_full = mention.letter and used == "abcdefghijklmnopqrstuvwxyz"[: len(entries)]
        is_the_sole_author = (
            not mention.et_al
            and len(left) == 1
            and all((len(entry.names) == 1) == (entry in left) for entry in entries)
        )
        is_the_only_one = len(entries) == 1 and not (mention.letter and len(used) > 1)
        if is_the_only_one or is_lettered_in_full or is_the_sole_author:
            settled.add(mention)
    return settled


class _Shelf:
    def __init__(self, works: Sequence[Work]) -> None:
        self._entries: dict[tuple[str, str], list[_Entry]] = defaultdict(list)
        for index, work in enumerate(works):
            authors = [work.authors] if isinstance(work.authors, str) else work.authors
            bare = [_ACRONYM.sub("", author) for author in authors]
            names = [name for text in surnames(bare) if (name := _name(text))]
            dated = re.search(r"(\d{4})([a-z]\b)?", work.year)
            year, letter = (dated[1], dated[2] or "") if dated else ("n.d.", "")
            if names:
                acronyms = {_initials(names[0]), *map(str.lower, _ACRONYM.findall(authors[0])[:1])}
                for key in {name[-_KEY:] for name in (names[0][-1], *acronyms)}:
                    self._entries[year, key].append(_Entry(index, names, letter, acronyms))

    def fitting(self, mention: Mention) -> list[_Entry]:
        for names in _readings(mention):
            entries = [
                entry for entry in self._entries.get((mention.year, names[0][-1][-_KEY:]), ()) if _fits(names, entry)
            ]
            entries = [entry for entry in entries if not mention.letter or entry.letter in ("", mention.letter)]
            if entries:
                return _narrowed(entries, names, mention)
        return []


def _readings(mention: Mention) -> Iterator[list[Name]]:
    """One organisation, or a list of people. In running text, a comma may also end an opening phrase."""
    text = _ACRONYM.sub("", mention.authors)
    parts = re.split(r",? (?:and|&|y|e|und|et) |, ", text)
    if _name(text) and (len(parts) == 1 or len(text.split()) > len(parts) + 2):
        yield [_name(text)]
    openings = 0 if mention.is_bracketed else len(re.findall(r", (?!and |& )", text))
    for skipped in range(openings + 1):
        # In `Brown, Smith and Lee`, Brown is an author. In `However, Smith and Lee` or `Brazil, Smith`, nobody is.
        if skipped and skipped < len(parts) - 1 and not _OPENING.match(parts[skipped - 1]):
            continue
        if names := [name for part in parts[skipped:] if (name := _name(_INITIALS.sub("", part)))]:
            yield names


def _name(text: str) -> Name:
    """A hyphenated name is one word: Lloyd-Jones is not Jones."""
    return tuple(filter(None, map(title_key, text.replace("isation", "ization").split())))


def _initials(name: Name) -> str:
    letters = "".join(word[0] for word in name if word not in _SMALL_WORDS)
    return letters if len(letters) > 2 else ""


def _fits(names: list[Name], entry: _Entry) -> bool:
    """A list of papers may name only the first authors of each."""
    return " ".join(chain(*names)) in entry.acronyms or all(map(_is_same, names, entry.names))


def _is_same(cited: Name, listed: Name) -> bool:
    """The citation may add a given name or a word of its sentence, or leave out a particle, but not a fellow author."""
    bare = "".join(dropwhile(lambda word: word in PARTICLES, listed))
    endings = ("".join(cited[start:]) for start in range(len(cited)) if "and" not in cited[:start])
    return "".join(cited) == bare or "".join(listed) in endings


def _narrowed(entries: list[_Entry], names: list[Name], mention: Mention) -> list[_Entry]:
    count = len(names)
    for prefers in (
        lambda entry: "".join(entry.names[0]) == "".join(names[0]),
        lambda entry: entry.letter == mention.letter,
        lambda entry: len(entry.names) >= count + mention.et_al,
        lambda entry: len(entry.names) > 2 if mention.et_al else count == 1 or len(entry.names) == count,
    ):
        entries = list(filter(prefers, entries)) or entries
    return entries
