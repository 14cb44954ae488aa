"""Compare candidates with the library. This reads a copy of Zotero's database, and contacts nothing."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rapidfuzz import fuzz, process

from citeproof_shared.errors import UserError
from citeproof_shared.folding import title_key
from citeproof_shared.people import given_and_family
from zotero_fulltext.config import Config
from zotero_fulltext.live.candidates import Candidate, read_candidates
from zotero_fulltext.live.download import https_url
from zotero_fulltext.live.items import are_other_titles, name_words
from zotero_fulltext.live.pdfs import local_pdf
from zotero_fulltext.live.plans import PlanRow, Status, locked, read_plan, write_plan
from zotero_fulltext.zotero.attachments import Holding, read_holdings

_LIKE, _MAIN_TITLE_LETTERS = 92, 30


def make_plan(config: Config, source: Path, target: Path) -> tuple[list[PlanRow], list[str]]:
    """Also gives the names of the input's fields that were not used."""
    candidates, unused = read_candidates(source)
    try:
        library = _Library(read_holdings(config.zotero_data_directory))
    except OSError as error:
        raise UserError("zotero_unreadable", f"{error.filename}: {error.strerror}. Check its permissions.") from error
    rows, first_rows = [], dict[str, int]()
    for number, candidate in enumerate(candidates, 1):
        status, reason, matches = library.judge(candidate)
        names = filter(None, (candidate.doi.lower(), title_key(candidate.title)))
        first = min((first_rows.setdefault(name, number) for name in names), default=number)
        doubts = [*_doubts(candidate), *[f"It has the DOI or the title of row {first}."] * (first < number)]
        if doubts and status != "already_present":
            status, reason = "needs_review", " ".join([*doubts, reason]).strip()
        keys = [held.item.parent_key for held in matches]
        rows.append(PlanRow(row=number, status=status, reason=reason, matches=keys, candidate=candidate))
    with locked(target):
        _refuse_to_replace(target)
        write_plan(target, rows)
    return rows, unused


def _refuse_to_replace(target: Path) -> None:
    """Only a plan on which nothing is decided may be written over."""
    if os.path.isfile(target) and target.stat().st_size:
        with suppress(UserError):
            if not any(row.is_approved for row in read_plan(target)):
                return
        raise UserError("invalid_output", f"{target} has approvals, or is no plan. Give --output another name.")


def _doubts(candidate: Candidate) -> Iterator[str]:
    yield from filter(None, [candidate.fault])
    if candidate.title and not (candidate.doi or candidate.year or candidate.authors):
        yield "It has only a title."
    for name, check in (("pdf_url", https_url), ("pdf_path", lambda text: local_pdf(Path(text)))):
        try:
            if given := getattr(candidate, name):
                check(given)
        except UserError as error:
            yield f"{name}: {error.message}"


class _Library:
    def __init__(self, holdings: Sequence[Holding]) -> None:
        self._by_doi: dict[str, list[Holding]] = defaultdict(list)
        self._by_title: dict[str, list[Holding]] = defaultdict(list)
        for held in (held for held in holdings if held.item_type != "attachment"):
            self._by_doi[held.item.doi.lower()].append(held)
            self._by_title[title_key(held.item.title)].append(held)
        self._titles = list(filter(None, self._by_title))

    def judge(self, candidate: Candidate) -> tuple[Status, str, list[Holding]]:
        title = title_key(candidate.title)
        by_doi = self._by_doi.get(candidate.doi.lower(), []) if candidate.doi else []
        same = by_doi or [held for held in self._by_title.get(title, []) if title and _agree(candidate, held)]
        if own := [held for held in same if held.item.group_id is None]:
            if all(are_other_titles(candidate.title, held.item.title) for held in own):
                return "needs_review", f'Zotero has this DOI under another title: "{own[0].item.title}".', own
            lacking = "" if any(held.pdfs for held in own) else " It has no PDF; find-pdf or link-pdf gives it one."
            return "already_present", f"Zotero has this {'DOI' if by_doi else 'title'}.{lacking}", own
        if same:
            return "needs_review", "A group library has it, but My Library does not.", same
        if like := self._like(candidate):
            item = like[0].item
            return (
                "needs_review",
                f'Zotero has a like title: "{item.title}" ({item.doi or item.year or "no year"}).',
                like,
            )
        return "to_add", "", []

    def _like(self, candidate: Candidate) -> list[Holding]:
        """Also one with or without its subtitle. A short main title needs the same year and author."""
        if not (title := title_key(candidate.title)):
            return []
        near = [other for other, *_ in process.extract(title, self._titles, scorer=fuzz.ratio, score_cutoff=_LIKE)]
        nested = (t for t in self._titles if t.startswith(title) or title.startswith(t))
        return [
            held
            for other in dict.fromkeys([*near, *nested])
            for held in self._by_title[other]
            if other in near or min(len(other), len(title)) >= _MAIN_TITLE_LETTERS or _agree(candidate, held)
        ]


def _agree(candidate: Candidate, held: Holding) -> bool:
    """Of two records with one title: the year is the same, and neither the DOI nor the authors tell them apart."""
    item = held.item
    ours, theirs = name_words(given_and_family(author)[1] for author in candidate.authors), name_words(item.surnames)
    has_same_authors = bool(ours & theirs) or (
        not (ours and theirs) and len(title_key(item.title)) >= _MAIN_TITLE_LETTERS
    )
    return not (candidate.doi and item.doi) and bool(item.year) and item.year in candidate.year and has_same_authors
