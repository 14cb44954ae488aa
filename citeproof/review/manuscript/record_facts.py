"""Read from a review all that a manuscript may state of it, and tell which of its studies a citation means."""

from citeproof.formats.labels import Labels
from citeproof.kinds.characteristics import CHARACTERISTICS
from citeproof.kinds.evidence import EVIDENCE
from citeproof.library import Library
from citeproof.model.draft import Cited
from citeproof.review.findings.bias import assessments, stored_judgements
from citeproof.review.findings.context import RowContexts
from citeproof.review.findings.labels import paper_labels
from citeproof.review.protocol import read_protocol
from citeproof.review.reviews import describe_review
from citeproof.review.screening.agreement import all_agreements
from citeproof.review.screening.prisma import count_flow
from citeproof.review.studies import Studies
from citeproof.review.synthesis.summary import all_syntheses
from citeproof.rules.manuscript.citing.following import Lead
from citeproof.rules.manuscript.record import Record, Study
from citeproof.store.review_file import Reader
from citeproof_shared.folding import normal_title


class RecordedReview:
    """One state of a review, as a manuscript is compared with it."""

    def __init__(self, reader: Reader, library: Library) -> None:
        contexts = RowContexts(reader, library)
        self._labels = paper_labels(reader, library, Studies(reader))
        counted = count_flow(reader)
        syntheses = all_syntheses(reader, contexts)
        has_flow = counted.reviewer is not None and bool(counted.flow.search_count or counted.reviewers)
        self.record = Record(
            flow=counted.flow if has_flow else None,
            agreements=all_agreements(reader),
            studies=_studies(reader, contexts, self._labels),
            analyses=syntheses["analyses"],
            absolute_effects={row["synthesis_id"]: row["absolute"] for row in syntheses["summary_of_findings"]},
            scope=_scope(reader),
        )

    def study_cited(self, cited: Cited, lead: Lead) -> str | None:
        """Return the study of a cited work. Its DOI decides, else its title, else its first author and year."""
        known = lead.paper.record if lead.paper else cited
        doi = (known.doi or lead.doi).lower()
        title = normal_title(known.title)
        name = f"{known.surnames[0]} {known.year}".casefold() if known.surnames else ""
        studies = set()
        for ref, label in self._labels.items():
            if doi and label.doi:
                is_cited = doi == label.doi.lower()
            elif title and label.title:
                is_cited = title == normal_title(label.title)
            else:
                is_cited = name == label.name.casefold() or ref == f"pmid:{cited.pmid}"
            if is_cited:
                studies.add(label.study or label.name)
        return studies.pop() if len(studies) == 1 else None


def _scope(reader: Reader) -> str:
    protocol = read_protocol(reader)
    parts = [protocol.get("population"), protocol.get("intervention"), protocol.get("comparator")]
    return " ".join([describe_review(reader)["question"], *map(str, filter(None, parts))])


def _studies(reader: Reader, contexts: RowContexts, labels: Labels) -> dict[str, Study]:
    """Gather the entries of each study from all its reports."""
    studies: dict[str, Study] = {}
    by_ref = {}
    for ref, label in labels.items():
        name = label.study or label.name
        study = by_ref[ref] = studies.setdefault(name, Study(name, names=[name]))
        study.names.append(label.name)
        study.is_included |= label.is_included
    for result in contexts.show(EVIDENCE, EVIDENCE.stored(reader)):
        by_ref[result["paper_ref"]].evidence.append(result)
    for characteristic in contexts.show(CHARACTERISTICS, CHARACTERISTICS.stored(reader)):
        by_ref[characteristic["paper_ref"]].characteristics.append(characteristic)
    for assessment in assessments(stored_judgements(reader)):
        if labels[assessment["paper_ref"]].is_included:
            by_ref[assessment["paper_ref"]].assessments.append(assessment)
    return studies
