"""What a reader calls each paper, from its imported record, Zotero, a DOI check or its screening."""

from collections import defaultdict
from dataclasses import replace

from citeproof.formats.labels import Label, Labels
from citeproof.formats.record_files import short_name
from citeproof.library import Library
from citeproof.review.findings.recheck import QUOTING
from citeproof.review.papers import names_of_paper, titles
from citeproof.review.records import described, kept_records
from citeproof.review.studies import Studies
from citeproof.store.history import Row
from citeproof.store.review_file import Reader


def paper_labels(reader: Reader, library: Library, studies: Studies) -> Labels:
    """Of the papers that are included, or have a finding. No two share a name."""
    papers = dict(studies.included)
    for table in QUOTING.values():
        papers |= reader.pairs(f"select paper_id, paper_ref from current_{table}")
    refs = [names_of_paper(reader, paper) for paper in papers]
    records, screened = kept_records(reader), titles(reader)
    checked = reader.pairs("select doi, title from current_doi_checks")
    retracted = reader.column("select doi from current_doi_checks where retracted")
    has_screening, labels = bool(reader.row("select 1 from current_screening limit 1")), {}
    for (paper, name), ref, items in zip(papers.items(), refs, library.items(refs), strict=True):
        known: list[Row] = [described(reader, records[paper])] if paper in records else []
        known += [vars(item) | {"authors": [f"{name}," for name in item.surnames]} for item in items]
        known += [{"title": checked.get(name)}]
        known += [{"title": screened.get(paper), "doi": ref.value if ref.kind == "doi" else None}]
        authors, year, title, doi = (
            next((facts[field] for facts in known if facts.get(field) not in (None, "", [])), "")
            for field in ("authors", "year", "title", "doi")
        )
        short = short_name(authors, year) if authors else name
        is_retracted = doi.lower() in retracted or any(item.retracted for item in items)
        is_included = paper in studies.included or not has_screening
        labels[name] = Label(short, title, doi.lower(), studies.name(paper), is_retracted, is_included)
    return _with_studies(_told_apart(labels))


def _told_apart(labels: Labels) -> Labels:
    sharing = defaultdict(list)
    for ref, label in labels.items():
        sharing[label.name.casefold()].append(ref)
    return {
        ref: replace(labels[ref], name=f"{labels[ref].name} [{ref}]") if len(refs) > 1 else labels[ref]
        for refs in sharing.values()
        for ref in refs
    }


def _with_studies(labels: Labels) -> Labels:
    """A study that was given no name has that of its first paper."""
    return {
        ref: replace(label, study=labels[label.study].name) if label.study in labels else label
        for ref, label in labels.items()
    }
