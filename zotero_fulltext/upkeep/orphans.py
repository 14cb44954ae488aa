"""Find the Zotero items that unattached PDFs in the linked-files folder belong to, by what the PDFs say."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now
from zotero_fulltext.config import Config
from zotero_fulltext.index.lock import writing_to
from zotero_fulltext.sources.pdf_identity import OTHER_TITLE, SAME_TITLE, Opening, distinctive_words
from zotero_fulltext.subprocesses import available_cores
from zotero_fulltext.sync.jobs import Job, JobFailure, Outcome
from zotero_fulltext.sync.run import Progress
from zotero_fulltext.sync.workers import run_jobs
from zotero_fulltext.text.recipes import FAST
from zotero_fulltext.text.store import ConversionStore
from zotero_fulltext.upkeep.audit import PublishedIndex
from zotero_fulltext.upkeep.orphan_candidates import Entry, IdentityRule, Ledger, Status, read_ledger, write_ledger
from zotero_fulltext.zotero.attachments import BareItem, read_bare_items_and_paths

OrphanOutcome = Literal["candidates", "no_match", "copy_of_attachment", "no_text", JobFailure]

_LAPSED_NOTE = "No longer found."
"""The stored mark of an entry that a search has resolved, and not the user. It must never be reworded."""
_TITLE_PAGES = 2
"""The title is on the first page, or on the second if that is blank."""
_LEAST_SHARE_OF_TITLE = 0.5
"""An item is looked at closely if the PDF has this share of its title's long words."""
_SHORTEST_DISTINCTIVE_TITLE = 30
"""In characters. With the year alone beside it, a shorter title may well be another paper's."""
_FOLDER_ID_DIGITS = 12
# An entry goes to MCP clients, so its size is bounded.
_MOST_FIELD_CHARS = 1000
_MOST_DOI_CHARS = 200
_MOST_DOIS = 10


@dataclass(frozen=True)
class Orphan:
    """An unattached PDF that was read, with the items that it may belong to."""

    path: str
    sha256: str
    outcome: OrphanOutcome
    candidates: list[Entry]


@dataclass(frozen=True)
class OrphanReport:
    """The result of one search. `loose_pdfs` counts all the unattached PDFs."""

    loose_pdfs: int
    orphans: list[Orphan]
    """The loose PDFs that were read: all of them, unless there was a limit."""


def find_orphan_parents(config: Config, limit: int | None = None, progress: Progress = lambda *_: None) -> OrphanReport:
    """Read at most `limit` unattached PDFs, propose items for them, and store the proposals.

    The conversions are stored too, so a PDF that is then attached need not be converted again.
    """
    root = config.output_root
    folder = config.linked_attachments
    if folder is None or not os.path.isdir(folder):
        raise UserError("config_unavailable", "There is no linked-files folder to look in. Check linked_attachments.")
    with writing_to(root) as scratch:
        earlier = read_ledger(root)
        items, attached = read_bare_items_and_paths(config.require_zotero(), folder, scratch)
        # PDFs that were never read come first, and then those that have waited longest.
        turns = {path: turn for turn, path in enumerate(earlier.read_paths)}
        paths = sorted(_unattached_pdfs(folder, attached), key=lambda path: (turns.get(str(path), -1), path))
        to_read = paths[:limit]
        unread = [str(path) for path in paths[len(to_read) :]]

        orphans = _read_pdfs(to_read, _Matcher(config, items), progress)
        entries = _merge_entries(earlier.candidates, orphans, set(unread))
        read_paths = [path for path in unread if path in turns]
        read_paths += [str(path) for path in to_read]
        # An empty folder is more likely a drive that is not mounted, and settles nothing.
        if any(folder.iterdir()):
            write_ledger(root, Ledger(read_paths=read_paths, candidates=list(entries.values())))

    with_decisions = []
    for orphan in orphans:
        stored = [entries[candidate.pair] for candidate in orphan.candidates]
        with_decisions.append(replace(orphan, candidates=stored))
    return OrphanReport(len(paths), with_decisions)


def decide(root: Path, sha256: str, parent_key: str, status: Status, note: str) -> Entry:
    """Store the user's decision on a proposed pair. Later searches keep it."""
    pair = (sha256.strip().lower(), parent_key.strip().upper())
    # An unknown pair is refused before the lock is taken, which would create a folder that is not there.
    _require_entry(read_ledger(root), pair)
    with writing_to(root):
        ledger = read_ledger(root)
        entry = _require_entry(ledger, pair)
        entry.status = status
        entry.note = note
        write_ledger(root, ledger)
    return entry


def _require_entry(ledger: Ledger, pair: tuple[str, str]) -> Entry:
    for entry in ledger.candidates:
        if entry.pair == pair:
            return entry
    raise UserError("orphan_candidate_not_found", "No such pair has been proposed. See find-orphan-parents.")


def _unattached_pdfs(folder: Path, attached: list[Path]) -> Iterator[Path]:
    """Yield the PDFs under the folder that are not among those attached. Hidden files and folders are left out."""
    attached_files = {_file_identity(path) for path in attached}
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for name in names:
            if name.startswith(".") or not name.lower().endswith(".pdf"):
                continue
            path = Path(parent, name)
            if os.path.isfile(path) and _file_identity(path) not in attached_files:
                yield path


def _file_identity(path: Path) -> tuple[int, int] | str:
    """Return what the disk knows a file by, whatever its spelling or the link that leads to it."""
    with suppress(OSError, ValueError):
        status = path.stat()
        if status.st_ino:  # Some network drives number no files.
            return status.st_dev, status.st_ino
    return os.path.normcase(path)


def _read_pdfs(paths: list[Path], matcher: "_Matcher", progress: Progress) -> list[Orphan]:
    """Convert the PDFs and match each with the items. The result is in the order of their paths."""
    jobs = [Job(str(path), path, FAST) for path in paths]
    orphans = []
    with closing(run_jobs(jobs, matcher.store, available_cores())) as results:
        for job, outcome in results:
            orphans.append(matcher.match(job.key, outcome))
            progress("Reading loose PDFs", len(orphans), len(jobs))
    return sorted(orphans, key=lambda orphan: orphan.path)


def _merge_entries(earlier: list[Entry], orphans: list[Orphan], unread: set[str]) -> dict[tuple[str, str], Entry]:
    """Return the earlier entries and those just found, by their pairs.

    A pending pair that is no longer found has been dealt with: the PDF is attached or gone, or the item has one.
    """
    entries = {}
    for entry in earlier:
        if entry.status == "pending" and entry.orphan_path not in unread:
            # It lapses, unless the next loop finds it again.
            entries[entry.pair] = entry.model_copy(update={"status": "resolved", "note": _LAPSED_NOTE})
        else:
            entries[entry.pair] = entry
    found = {entry.pair: entry for orphan in orphans for entry in orphan.candidates}
    for pair, entry in found.items():
        entries[pair] = _found_again(entry, entries[pair]) if pair in entries else entry
    return entries


def _found_again(new: Entry, old: Entry) -> Entry:
    """Return the new entry with the old one's history and the user's decision. A lapsed one is pending again."""
    merged = new.model_copy()
    merged.occurrence_count = old.occurrence_count + 1
    merged.first_detected_at = old.first_detected_at
    if old.note != _LAPSED_NOTE:
        merged.status = old.status
        merged.note = old.note
    return merged


class _Matcher:
    """Compares a converted PDF with the items that have no PDF."""

    def __init__(self, config: Config, items: list[BareItem]) -> None:
        self.store = ConversionStore(config.output_root)
        self._config = config
        self._items = [(bare, distinctive_words(bare.item.title)) for bare in items]
        papers = PublishedIndex.read(config).papers.values()
        self._attached_hashes = {paper.pdf_sha256 for paper in papers if paper.pdf_state}

    def match(self, path: str, outcome: Outcome) -> Orphan:
        """Return the PDF with its candidates, or with the reason why it has none."""
        sha256 = outcome.pdf_sha256
        if outcome.failure:
            return Orphan(path, sha256, outcome.failure, [])
        stored = self.store.find(sha256, outcome.recipe) if outcome.recipe else None
        if stored is None:
            return Orphan(path, sha256, "crashed", [])
        markdown, conversion = stored
        if not markdown:
            return Orphan(path, sha256, "no_text", [])

        title_page = _title_page(Opening.of(markdown, conversion, self._config))
        page_count = len(conversion.page_map.labels)
        entries = []
        for bare in self._plausible_items(title_page):
            if rule := _matching_rule(title_page, bare):
                entries.append(_new_entry(path, sha256, page_count, title_page, bare, rule))
        if entries:
            return Orphan(path, sha256, "candidates", entries)
        if sha256 in self._attached_hashes:
            return Orphan(path, sha256, "copy_of_attachment", [])
        return Orphan(path, sha256, "no_match", [])

    def _plausible_items(self, page: Opening) -> Iterator[BareItem]:
        """Yield the items that deserve a close look. This test is quick, since there may be thousands for each PDF."""
        # A word of a title has a space on each side. A piece of a script without spaces has none.
        words = {f" {word} " for word in page.words.split()}
        without_spaces = "".join(page.text.split())
        for bare, pieces in self._items:
            shared = 0
            for piece in pieces:
                if piece in words or (not piece.isascii() and piece in page.words):
                    shared += 1
            doi = bare.item.doi.lower()
            if shared >= _LEAST_SHARE_OF_TITLE * len(pieces) or (doi and doi in without_spaces):
                yield bare


def _title_page(opening: Opening) -> Opening:
    """Return the first page that has text, with the margins. Later pages name the papers that this one cites."""
    for page in opening.pages[:_TITLE_PAGES]:
        if page.strip():
            return Opening([page], opening.margins)
    return Opening([""], opening.margins)


def _matching_rule(page: Opening, bare: BareItem) -> IdentityRule | None:
    """Return the rule by which the PDF is the item's paper, if there is one.

    The rules are stricter than the check of an attached PDF, which has the user's word for it as well.
    """
    item = bare.item
    title_score = page.title_score(item)
    has_author = page.has_author(item)
    dois = page.dois()
    if page.has_doi(item):
        # One DOI among several may be a cited paper's.
        if title_score >= OTHER_TITLE or has_author or len(dois) <= 1:
            return "doi_exact"
    elif item.doi and dois:
        return None  # The page has another DOI than the item.
    if title_score < SAME_TITLE:
        return None
    if item.surnames:
        return "title_author_or_year" if has_author else None
    if page.has_year(item) and len(item.title) >= _SHORTEST_DISTINCTIVE_TITLE:
        return "title_author_or_year"
    return None


def _new_entry(path: str, sha256: str, page_count: int, page: Opening, bare: BareItem, rule: IdentityRule) -> Entry:
    item = bare.item
    detected_at = now()
    return Entry(
        orphan_path=path,
        orphan_sha256=sha256,
        orphan_safe_folder_id=sha256[:_FOLDER_ID_DIGITS],
        orphan_page_count=page_count,
        candidate_parent_key=item.parent_key[:_MOST_FIELD_CHARS],
        candidate_item_type=bare.item_type,
        candidate_title=item.title[:_MOST_FIELD_CHARS],
        candidate_creators=item.creators[:_MOST_FIELD_CHARS],
        candidate_year=item.year[:_MOST_FIELD_CHARS],
        candidate_doi=item.doi[:_MOST_FIELD_CHARS],
        candidate_citation_key=item.citation_key[:_MOST_FIELD_CHARS],
        candidate_had_stale_attachment=bare.has_stale_attachment,
        title_score=round(page.title_score(item)),
        author_evidence=page.has_author(item),
        year_evidence=page.has_year(item),
        observed_dois=[doi[:_MOST_DOI_CHARS] for doi in page.dois()[:_MOST_DOIS]],
        confidence_tier="high",
        identity_rule=rule,
        status="pending",
        occurrence_count=1,
        first_detected_at=detected_at,
        last_detected_at=detected_at,
    )
