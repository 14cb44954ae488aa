"""Find the Zotero items that loose PDFs in the linked-files folder belong to, by what the PDFs say."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from citeproof_shared.errors import UserError
from citeproof_shared.stamps import now
from zotero_fulltext.config import Config
from zotero_fulltext.index.lock import writing_to
from zotero_fulltext.sources.pdf_identity import OTHER_TITLE, SAME_TITLE, Opening, telling_pieces
from zotero_fulltext.subprocesses import available_cores
from zotero_fulltext.sync.jobs import Job
from zotero_fulltext.sync.run import Progress
from zotero_fulltext.sync.workers import run_jobs
from zotero_fulltext.text.recipes import FAST, Recipe
from zotero_fulltext.text.store import ConversionStore
from zotero_fulltext.upkeep.audit import Published
from zotero_fulltext.upkeep.orphan_candidates import Entry, Ledger, Status, read_ledger, write_ledger
from zotero_fulltext.zotero.attachments import BareItem, read_loose_ends

_LAPSED = "No longer found."


@dataclass(frozen=True)
class Orphan:
    path: str
    sha256: str
    outcome: str
    """`candidates`, `no_match`, `copy_of_attachment`, `no_text`, or why it could not be converted."""
    candidates: list[Entry]


@dataclass(frozen=True)
class OrphanReport:
    loose_pdfs: int
    orphans: list[Orphan]
    """Those that were read: all of them, unless there was a limit."""


def find_orphan_parents(config: Config, limit: int | None = None, progress: Progress = lambda *_: None) -> OrphanReport:
    """The conversions are stored, so a PDF that is then attached need not be converted again."""
    root, folder = config.output_root, config.linked_attachments
    if folder is None or not os.path.isdir(folder):
        raise UserError("config_unavailable", "There is no linked-files folder to look in. Check linked_attachments.")
    with writing_to(root) as scratch:
        earlier = read_ledger(root)
        items, known = read_loose_ends(config.zotero_data_directory, folder, scratch)
        turns = {path: turn for turn, path in enumerate(earlier.read_paths)}
        paths = sorted(_loose_pdfs(folder, known), key=lambda path: (turns.get(str(path), -1), path))
        matcher, orphans = _Matcher(config, items), []
        jobs = [Job(str(path), path, FAST) for path in paths[:limit]]
        with closing(run_jobs(jobs, matcher.store, available_cores())) as results:
            for job, outcome in results:
                orphans.append(matcher.orphan(job.key, outcome.pdf_sha256, outcome.recipe, outcome.failure))
                progress("Reading loose PDFs", len(orphans), len(jobs))
        orphans.sort(key=lambda orphan: orphan.path)
        unread = list(map(str, paths[len(jobs) :]))
        entries = _merged(earlier.candidates, [entry for orphan in orphans for entry in orphan.candidates], set(unread))
        read_paths = [path for path in unread if path in turns] + [job.key for job in jobs]
        # An empty folder is more likely a drive that is not mounted, and settles nothing.
        if any(folder.iterdir()):
            write_ledger(root, Ledger(read_paths=read_paths, candidates=list(entries.values())))
    return OrphanReport(len(paths), [replace(o, candidates=[entries[c.pair] for c in o.candidates]) for o in orphans])


def decide(root: Path, sha256: str, parent_key: str, status: Status, note: str) -> Entry:
    """Later searches keep the decision."""
    pair = sha256.strip().lower(), parent_key.strip().upper()
    # Asked before the lock too, which would create a folder that is not there.
    if pair not in {entry.pair for entry in read_ledger(root).candidates}:
        raise UserError("orphan_candidate_not_found", "No such pair has been proposed. See find-orphan-parents.")
    with writing_to(root):
        ledger = read_ledger(root)
        entry = next(entry for entry in ledger.candidates if entry.pair == pair)
        entry.status, entry.note = status, note
        write_ledger(root, ledger)
    return entry


def _loose_pdfs(folder: Path, known: list[Path]) -> Iterator[Path]:
    """Files are compared as the disk knows them, whatever their spelling or the link that leads to them."""
    attached = set(map(_identity, known))
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        pdfs = (Path(parent, name) for name in names if name.lower().endswith(".pdf") and not name.startswith("."))
        yield from (path for path in pdfs if os.path.isfile(path) and _identity(path) not in attached)


def _identity(path: Path) -> object:
    with suppress(OSError, ValueError):
        status = path.stat()
        if status.st_ino:  # Some network drives number no files.
            return status.st_dev, status.st_ino
    return os.path.normcase(path)


def _merged(earlier: list[Entry], found: list[Entry], unread: set[str]) -> dict[tuple[str, str], Entry]:
    """A pending pair that is no longer found has been dealt with: the PDF is attached or gone, or the item has one."""
    entries = {}
    for entry in earlier:
        is_settled = entry.status == "pending" and entry.orphan_path not in unread
        entries[entry.pair] = entry.model_copy(update={"status": "resolved", "note": _LAPSED}) if is_settled else entry
    for entry in {entry.pair: entry for entry in found}.values():
        kept: dict[str, object] = {}
        if old := entries.get(entry.pair):
            kept = {"occurrence_count": old.occurrence_count + 1, "first_detected_at": old.first_detected_at}
            kept |= {} if old.note == _LAPSED else {"status": old.status, "note": old.note}
        entries[entry.pair] = entry.model_copy(update=kept)
    return entries


class _Matcher:
    def __init__(self, config: Config, items: list[BareItem]) -> None:
        self.store, self._config = ConversionStore(config.output_root), config
        self._items = [(bare, telling_pieces(bare.item.title)) for bare in items]
        self._attached = {paper.pdf_sha256 for paper in Published.read(config).papers.values() if paper.pdf_state}

    def orphan(self, path: str, sha256: str, recipe: Recipe | None, failure: str) -> Orphan:
        found = self.store.find(sha256, recipe) if recipe and not failure else None
        if not found or not found[0]:
            return Orphan(path, sha256, "no_text" if found else failure or "crashed", [])
        whole = Opening.of(*found, self._config)
        # Later pages name the papers that this one cites.
        opening = Opening([page for page in whole.pages[:2] if page.strip()][:1] or [""], whole.margins)
        own: dict[str, Any] = {
            "orphan_path": path,
            "orphan_sha256": sha256,
            "orphan_safe_folder_id": sha256[:12],
            "orphan_page_count": len(found[1].page_map.labels),
        }
        entries = [
            Entry(**own, **evidence) for bare in self._plausible(opening) if (evidence := _evidence(opening, bare))
        ]
        outcome = "candidates" if entries else "copy_of_attachment" if sha256 in self._attached else "no_match"
        return Orphan(path, sha256, outcome, entries)

    def _plausible(self, opening: Opening) -> Iterator[BareItem]:
        """A quick sieve, since there may be thousands of items for each PDF."""
        words, squeezed = {f" {word} " for word in opening.words.split()}, "".join(opening.text.split())
        for bare, pieces in self._items:
            shared = sum(piece in words or (not piece.isascii() and piece in opening.words) for piece in pieces)
            if 2 * shared >= len(pieces) or (bare.item.doi and bare.item.doi.lower() in squeezed):
                yield bare


def _evidence(opening: Opening, bare: BareItem) -> dict[str, Any] | None:
    """Stricter than the check of an attached PDF, which has the user's word for it as well."""
    item, score, dois = bare.item, opening.title_score(bare.item), opening.dois()
    has_author, has_doi = opening.has_author(item), opening.has_doi(item)
    by_doi = has_doi and (score >= OTHER_TITLE or has_author or len(dois) <= 1)
    is_backed = has_author if item.surnames else opening.has_year(item) and len(item.title) >= 30
    is_contradicted = bool(item.doi and dois) and not has_doi
    if not by_doi and not (score >= SAME_TITLE and is_backed and not is_contradicted):
        return None
    named = ("parent_key", "title", "creators", "year", "doi", "citation_key")
    return {
        **{f"candidate_{name}": getattr(item, name)[:1000] for name in named},
        "candidate_item_type": bare.item_type,
        "candidate_had_stale_attachment": bare.has_stale_attachment,
        "title_score": round(score),
        "author_evidence": has_author,
        "year_evidence": opening.has_year(item),
        "observed_dois": [doi[:200] for doi in dois[:10]],
        "confidence_tier": "high",
        "identity_rule": "doi_exact" if by_doi else "title_author_or_year",
        "status": "pending",
        "occurrence_count": 1,
        "first_detected_at": now(),
        "last_detected_at": now(),
    }
