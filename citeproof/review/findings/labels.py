"""What a reader calls each paper, from its imported record, Zotero, a DOI check or its screening."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from citeproof.formats.labels import Label, Labels
from citeproof.formats.record_files import short_name
from citeproof.kinds import KINDS
from citeproof.library import Library
from citeproof.model.identification import DescribedRecord
from citeproof.review.findings.paper_facts import PaperFacts, paper_facts
from citeproof.review.papers import titles
from citeproof.review.records import described, kept_records
from citeproof.review.studies import Studies
from citeproof.store.review_file import Reader
from citeproof_shared.folding import normalize_name
from citeproof_shared.people import split_suffix

T = TypeVar("T")


def paper_labels(
    reader: Reader, library: Library | None, studies: Studies, also: Mapping[int, str] | None = None
) -> Labels:
    """Label the papers that are included or have a finding, and `also` these, by id. No two share a name."""
    papers = {**studies.included, **(also or {})}
    for kind in KINDS.values():
        papers |= reader.pairs(f"select paper_id, paper_ref from current_{kind.table}")
    all_facts = paper_facts(reader, library, papers)
    kept_ids = kept_records(reader)
    screened_titles = titles(reader)
    registered_titles = reader.pairs("select doi, title from current_doi_checks")
    has_screening = bool(reader.column("select 1 from current_screening limit 1"))

    labels = {}
    for paper_id, paper_ref in papers.items():
        facts = all_facts[paper_id]
        record = described(reader, kept_ids[paper_id]) if paper_id in kept_ids else None
        known_titles = [
            record["title"] if record else None,
            *(item.title for item in facts.items),
            registered_titles.get(paper_ref),
            screened_titles.get(paper_id),
        ]
        labels[paper_ref] = Label(
            name=_author_and_year(record, facts) or paper_ref,
            title=_first(known_titles) or "",
            doi=facts.doi or "",
            study=studies.name(paper_id),
            is_retracted=facts.is_retracted,
            is_included=paper_id in studies.included or not has_screening,
        )
    return _with_study_names(_told_apart(labels))


def _author_and_year(record: DescribedRecord | None, facts: PaperFacts) -> str | None:
    """Return a name such as `Gnome 2021`. The imported record goes before Zotero."""
    years = [record["year"] if record else None, *(item.year for item in facts.items)]
    year = _first(years) or ""
    if record and record["authors"]:
        return short_name(record["authors"], year)
    surnames = _first(item.surnames for item in facts.items)
    if not surnames:
        return None
    surname, _ = split_suffix(surnames[0])
    return f"{surname} {year}".strip()


def _first(values: Iterable[T | None]) -> T | None:
    """Return the first value that is not empty."""
    return next((value for value in values if value), None)


def _told_apart(labels: Labels) -> Labels:
    """Add its reference to each name that several papers have, or that another paper's study has."""
    study_names = {normalize_name(label.study) for label in labels.values() if label.study}
    refs_by_name = defaultdict(list)
    for ref, label in labels.items():
        refs_by_name[label.name.casefold()].append(ref)
    distinct = {}
    for refs in refs_by_name.values():
        for ref in refs:
            label = labels[ref]
            name = normalize_name(label.name)
            is_another_studys = name in study_names and name != normalize_name(label.study) and label.name != ref
            is_taken = len(refs) > 1 or is_another_studys
            distinct[ref] = replace(label, name=f"{label.name} [{ref}]") if is_taken else label
    return distinct


def _with_study_names(labels: Labels) -> Labels:
    """Call a study that was given no name, and so goes by its first paper's reference, by that paper's name."""
    named = dict(labels)
    for ref, label in labels.items():
        if label.study in labels:
            named[ref] = replace(label, study=labels[label.study].name)
    return named
