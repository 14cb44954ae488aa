"""Give a draft's numbers the verdict of the review's record, and weigh that against the cited paper's."""

from dataclasses import replace

from citeproof.model.draft import Cited, Draft
from citeproof.model.draft_check import Caution, RecordSource
from citeproof.model.flags import FlagCode
from citeproof.review.manuscript.cited_texts import CitedTexts
from citeproof.review.manuscript.record_facts import RecordedReview
from citeproof.review.manuscript.verdicts import Verdict, Verdicts
from citeproof.rules.manuscript.citing.sentences import Sentence
from citeproof.rules.manuscript.numbers import Statement
from citeproof.rules.manuscript.record import Comparison, Said, compare_with_record
from citeproof.rules.manuscript.record.facts import Fact
from citeproof.rules.manuscript.record.said import Section, section_named

_EARLIER_SENTENCES = 8
_FEWEST_WORDS_OF_A_TITLE = 6
"""A title names the main outcome, but the counts below it are of the whole review."""
_NO_PROOF: set[FlagCode] = {
    "quote_not_verified",
    "other_paper",
    "number_conflict",
    "numbers_not_in_quote",
    "unsupported_number",
    "struck_text",
    "edited_outside",
    "recheck_failed",
}
"""An entry with one of these flags confirms nothing, and does not overrule its paper."""
_NOT_OF_THE_RECORD = "No citation governs it, and it states nothing that was found in the review's record."


class RecordWitness:
    """Reads a draft's sentences in their order, and so knows what stands before each."""

    def __init__(self, draft: Draft, review: RecordedReview, texts: CitedTexts) -> None:
        self._draft = draft
        self._review = review
        self._texts = texts
        self._section: Section = ""
        self._heading = ""
        self._place: tuple[int, int] = (0, 0)
        """The number of the last paragraph, and the row if it is a table."""
        self._earlier: tuple[str, ...] = ()

    def settle(self, sentence: Sentence, statement: Statement, verdicts: Verdicts) -> Verdicts:
        """Return the verdicts on the draft's next sentence, with what the record adds to them."""
        said = self._said(sentence, statement)
        settled = {
            span: replace(verdict, note=_NOT_OF_THE_RECORD) if verdict.reason == "no_citation" else verdict
            for span, verdict in verdicts.items()
        }
        for span, comparison in compare_with_record(said, self._review.record).items():
            # A small number in words is listed only once the record shows that it counts something.
            if span in settled or comparison.agreement != "open":
                unlisted = Verdict("unknown", "no_citation", _NOT_OF_THE_RECORD)
                settled[span] = _weighed(comparison, settled.get(span, unlisted))
        return dict(sorted(settled.items()))

    def _said(self, sentence: Sentence, statement: Statement) -> Said:
        paragraph = self._draft.paragraphs[sentence.paragraph_index]
        cell = paragraph.cell
        place = (paragraph.number, cell.row if cell else 0)
        if place != self._place:
            self._place = place
            self._earlier = ()
        if not cell and (section := section_named(statement.text)):
            self._section = section
            self._heading = ""
        studies = {work: self._study_cited(work) for work in sentence.works}
        row_label = cell.row_label if cell else ""
        said = Said(statement, self._section, self._heading, self._earlier, row_label, sentence, studies)
        self._earlier = (said.text, *self._earlier[:_EARLIER_SENTENCES])
        is_title = paragraph.number == 1 and len(paragraph.text.split()) >= _FEWEST_WORDS_OF_A_TITLE
        if paragraph.kind == "heading" and not is_title:
            self._heading = paragraph.text
        return said

    def _study_cited(self, cited: Cited) -> str | None:
        return self._review.study_cited(cited, self._texts.citations.lead(cited))


def _weighed(comparison: Comparison, by_paper: Verdict) -> Verdict:
    """Return the verdict of both witnesses. A paper has no say on the review's own counts and analyses."""
    claim = comparison.claim
    fact = comparison.fact
    if fact is None:
        if by_paper.status != "unknown" or not claim.objection:
            return by_paper
        return Verdict("differs" if comparison.agreement == "other" else "unknown", "not_recorded", claim.objection)
    if comparison.agreement == "open":
        return by_paper
    by_record = _by_record(comparison, fact)
    if fact.origin.kind != "entry" or by_paper.status == "unknown":
        return by_record

    is_same = comparison.agreement == "same"
    if is_same == (by_paper.status == "matched"):
        cautions = (*by_paper.cautions, *by_record.cautions)
        return replace(by_paper, note=f"{by_paper.note} {by_record.note}", cautions=cautions)
    if not is_same and (claim.strength == "likely" or _NO_PROOF.intersection(fact.origin.flags)):
        return replace(by_paper, note=f"{by_paper.note} {by_record.note}").with_caution("sources_disagree")
    source = by_paper.source if is_same else by_record.source
    cautions = (*by_paper.cautions, *by_record.cautions, "sources_disagree")
    return Verdict("differs", "other_value", f"{by_paper.note} {by_record.note}", source, cautions)


def _by_record(comparison: Comparison, fact: Fact) -> Verdict:
    origin = fact.origin
    value = fact.shown(comparison.claim.number.value)
    source: RecordSource = {
        "kind": "record",
        "fact_kind": origin.kind,
        "fact": fact.name,
        "value": value,
        "row_kind": origin.row_kind,
        "row_id": origin.row_id,
        "paper_ref": origin.paper_ref,
        "page": origin.page,
        "flags": list(origin.flags),
    }
    cautions: tuple[Caution, ...] = ("entry_flagged",) if origin.flags else ()
    note = f"The record has {value} as the {fact.name}. {comparison.claim.objection}".strip()
    if comparison.agreement == "other":
        return Verdict("differs", "other_value", note, source, cautions)
    if origin.kind == "entry" and _NO_PROOF.intersection(origin.flags):
        return Verdict("unknown", "doubtful_entry", note, source, cautions)
    return Verdict("matched", "stated", note, source, cautions)
