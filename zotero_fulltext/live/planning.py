"""Compare candidates with the library. This reads a copy of Zotero's database, and contacts nothing."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz, process

from citeproof_shared.errors import UserError
from citeproof_shared.folding import title_key
from citeproof_shared.people import parse_name
from zotero_fulltext.config import Config
from zotero_fulltext.live.candidates import Candidate, read_candidates
from zotero_fulltext.live.download import https_url
from zotero_fulltext.live.items import name_words, titles_differ
from zotero_fulltext.live.pdfs import local_pdf
from zotero_fulltext.live.plans import PlanRow, Status, lock_plan, read_plan, write_plan
from zotero_fulltext.zotero.attachments import Holding, read_holdings

_MIN_SIMILAR_TITLE_SCORE = 92  # Out of 100.
_DISTINCTIVE_TITLE_LETTERS = 30  # A shorter title may be that of many papers.


class _Verdict(NamedTuple):
    """Whether the library has a candidate, and the items that are, or are like, that paper."""

    status: Status
    reason: str
    matches: list[Holding]


def make_plan(config: Config, source: Path, target: Path) -> tuple[list[PlanRow], list[str]]:
    """Write a plan for the candidates in `source`. Return its rows, and the input's fields that were not used."""
    candidates, unused_fields = read_candidates(source)
    try:
        library = _Library(read_holdings(config.require_zotero()))
    except OSError as error:
        raise UserError("zotero_unreadable", f"{error.filename}: {error.strerror}. Check its permissions.") from error
    rows = []
    first_rows: dict[str, int] = {}  # By DOI, and by title.
    for number, candidate in enumerate(candidates, 1):
        problems = _problems(candidate)
        identifiers = [text for text in (candidate.doi.lower(), title_key(candidate.title)) if text]
        first_row = min((first_rows.setdefault(text, number) for text in identifiers), default=number)
        if first_row < number:
            problems.append(f"It has the DOI or the title of row {first_row}.")
        rows.append(_plan_row(number, candidate, library.judge(candidate), problems))
    with lock_plan(target):
        _check_replaceable(target)
        write_plan(target, rows)
    return rows, unused_fields


def _plan_row(number: int, candidate: Candidate, verdict: _Verdict, problems: list[str]) -> PlanRow:
    status, reason, matches = verdict
    if problems and status != "already_present":
        status = "needs_review"
        reason = " ".join([*problems, reason]).strip()
    keys = [holding.item.parent_key for holding in matches]
    return PlanRow(row=number, status=status, reason=reason, matches=keys, candidate=candidate)


def _check_replaceable(target: Path) -> None:
    """Refuse to write over any file but a plan on which nothing is decided."""
    if not os.path.isfile(target) or target.stat().st_size == 0:
        return
    with suppress(UserError):
        if not any(row.is_approved for row in read_plan(target)):
            return
    raise UserError("invalid_output", f"{target} has approvals, or is no plan. Give --output another name.")


def _problems(candidate: Candidate) -> list[str]:
    """Return what the user should look at in the candidate itself."""
    problems = []
    if candidate.fault:
        problems.append(candidate.fault)
    if candidate.title and not (candidate.doi or candidate.year or candidate.authors):
        problems.append("It has only a title.")
    try:
        if candidate.pdf_url:
            https_url(candidate.pdf_url)
    except UserError as error:
        problems.append(f"pdf_url: {error.message}")
    try:
        if candidate.pdf_path:
            local_pdf(Path(candidate.pdf_path))
    except UserError as error:
        problems.append(f"pdf_path: {error.message}")
    return problems


class _Library:
    """The papers in Zotero, by DOI and by title."""

    def __init__(self, holdings: Sequence[Holding]) -> None:
        self._by_doi: dict[str, list[Holding]] = defaultdict(list)
        self._by_title: dict[str, list[Holding]] = defaultdict(list)
        for holding in holdings:
            if holding.item_type == "attachment":
                continue
            if doi := holding.item.doi.lower():
                self._by_doi[doi].append(holding)
            if title := title_key(holding.item.title):
                self._by_title[title].append(holding)
        self._titles = list(self._by_title)

    def judge(self, candidate: Candidate) -> _Verdict:
        """Look the candidate up by its DOI, then by its title, and then by similar titles."""
        if same_doi := self._by_doi.get(candidate.doi.lower()):
            return _judge_found(candidate, same_doi, "DOI")
        same_title = self._by_title.get(title_key(candidate.title), [])
        if same_paper := [holding for holding in same_title if _details_agree(candidate, holding)]:
            return _judge_found(candidate, same_paper, "title")
        if similar := self._with_similar_title(candidate):
            item = similar[0].item
            detail = item.doi or item.year or "no year"
            return _Verdict("needs_review", f'Zotero has a like title: "{item.title}" ({detail}).', similar)
        return _Verdict("to_add", "", [])

    def _with_similar_title(self, candidate: Candidate) -> list[Holding]:
        """Return the items with nearly this title, and those that add a subtitle to it or leave one off.

        A short main title counts only with the same year and author.
        """
        title = title_key(candidate.title)
        if not title:
            return []
        scored = process.extract(title, self._titles, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILAR_TITLE_SCORE)
        near = [other for other, _score, _index in scored]
        nested = [other for other in self._titles if other.startswith(title) or title.startswith(other)]
        similar = []
        for other in dict.fromkeys(near + nested):
            is_distinctive = min(len(other), len(title)) >= _DISTINCTIVE_TITLE_LETTERS
            for holding in self._by_title[other]:
                if other in near or is_distinctive or _details_agree(candidate, holding):
                    similar.append(holding)
        return similar


def _judge_found(candidate: Candidate, holdings: list[Holding], found_by: str) -> _Verdict:
    """Judge a candidate that these items have the DOI or the title of."""
    in_my_library = [holding for holding in holdings if holding.item.group_id is None]
    if not in_my_library:
        return _Verdict("needs_review", "A group library has it, but My Library does not.", holdings)
    titles = [holding.item.title for holding in in_my_library]
    if all(titles_differ(candidate.title, title) for title in titles):
        return _Verdict("needs_review", f'Zotero has this DOI under another title: "{titles[0]}".', in_my_library)
    reason = f"Zotero has this {found_by}."
    if not any(holding.pdfs for holding in in_my_library):
        reason += " It has no PDF; find-pdf or link-pdf gives it one."
    return _Verdict("already_present", reason, in_my_library)


def _details_agree(candidate: Candidate, holding: Holding) -> bool:
    """Return whether two records with one title have the same year, and neither DOI nor authors tell them apart."""
    item = holding.item
    if candidate.doi and item.doi:  # Equal DOIs were matched before the titles.
        return False
    if not item.year or item.year not in candidate.year:
        return False
    candidate_names = name_words(parse_name(author).family for author in candidate.authors)
    item_names = name_words(item.surnames)
    if candidate_names and item_names:
        return not candidate_names.isdisjoint(item_names)
    return len(title_key(item.title)) >= _DISTINCTIVE_TITLE_LETTERS
