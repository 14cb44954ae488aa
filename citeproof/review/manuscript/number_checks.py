"""Give each number of a draft's sentence its status: by the cited papers, the review's record and arithmetic."""

import re
from dataclasses import replace

from citeproof.library import place_in_words
from citeproof.model.draft import Draft, Paragraph
from citeproof.model.draft_check import CAUTION_TEXTS, CheckedNumber, DraftPlace, NumberSource
from citeproof.review.manuscript.cited_texts import CitedTexts, Sources
from citeproof.review.manuscript.record_checks import RecordWitness
from citeproof.review.manuscript.verdicts import Verdict, Verdicts
from citeproof.rules.manuscript.citing.sentences import Sentence
from citeproof.rules.manuscript.numbers import (
    NumberVerdict,
    Statement,
    check_numbers,
    contrary_estimates,
    disagreements,
    listed_numbers,
)

_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?\s")
_UNCITED = Verdict("unknown", "no_citation", "No citation governs it, so it was compared with no paper.")


def place_of(draft: Draft, paragraph_index: int, start: int, end: int) -> DraftPlace:
    """Return a stretch of a paragraph as the result gives it."""
    paragraph = draft.paragraphs[paragraph_index]
    return {
        "text": paragraph.text[start:end],
        "paragraph": paragraph.number,
        "paragraph_index": paragraph_index,
        "start": start,
        "end": end,
        "paragraph_kind": paragraph.kind,
    }


def statement_of(paragraph: Paragraph, sentence: Sentence) -> Statement:
    """Return a sentence as the rules for numbers take it. Its offsets count from the start of the sentence."""
    text = paragraph.text[sentence.start : sentence.end]
    unread = [(max(each.start - sentence.start, 0), each.end - sentence.start) for each in sentence.citations]
    if paragraph.kind == "heading" and (number := _SECTION_NUMBER.match(f"{text} ")):
        unread.insert(0, (0, number.end() - 1))
    cell = paragraph.cell
    if cell is None or cell.column == 1 or cell.is_header:
        return Statement(text, tuple(unread))
    return Statement(text, tuple(unread), sentence.row_label, cell.heading, cell.caption)


def check_sentence(
    draft: Draft, sentence: Sentence, statement: Statement, texts: CitedTexts, record: RecordWitness | None
) -> list[CheckedNumber]:
    """Return the listed numbers of a sentence. Each step may settle what the steps before it have left unknown."""
    verdicts = _by_cited_papers(sentence, statement, texts)
    if record:
        verdicts = record.settle(sentence, statement, verdicts)
    verdicts = _by_wording(statement, _by_arithmetic(statement, verdicts))
    return [
        {
            **place_of(draft, sentence.paragraph_index, sentence.start + start, sentence.start + end),
            "sentence": statement.text,
            "status": verdict.status,
            "reason": verdict.reason,
            "note": " ".join([verdict.note, *(CAUTION_TEXTS[caution] for caution in verdict.cautions)]),
            "source": verdict.source,
            "cautions": list(verdict.cautions),
        }
        for (start, end), verdict in verdicts.items()
    ]


def _by_cited_papers(sentence: Sentence, statement: Statement, texts: CitedTexts) -> Verdicts:
    """Look for each number in the papers that govern it, and in no other that the sentence cites."""
    governing = {each.span: sentence.works_at(sentence.start + each.span[0]) for each in listed_numbers(statement)}
    verdicts = dict.fromkeys(governing, _UNCITED)
    for works in dict.fromkeys(filter(None, governing.values())):
        sources = texts.sources(works)
        papers = [text.for_numbers for _, text in sources.texts]
        for found in check_numbers(statement, papers, has_unread=bool(sources.unread)):
            if governing[found.number.span] == works:
                verdict = _verdict(found, sources)
                if sentence.is_carried:
                    verdict = verdict.with_caution("citation_carried")
                verdicts[found.number.span] = verdict
    return verdicts


def _verdict(found: NumberVerdict, sources: Sources) -> Verdict:
    if not sources.texts:
        return Verdict("unknown", "citation_not_followed", sources.why_unread)
    if found.printed is None:
        return Verdict("unknown", "not_found", f"{found.message} {sources.why_unread}".strip())

    printed = found.printed
    cited, text = sources.texts[printed.source]
    source = text.source(cited, printed.passage, printed.span)
    cautions = text.cautions(printed.span)
    if printed.is_second_hand:
        cautions.insert(0, "second_hand")
    if "struck_text" in cautions or found.status == "unknown":
        note = found.message or "It stands in the paper."
        return Verdict("unknown", "doubtful_text", note, source, tuple(cautions))
    if found.status == "differs":
        return Verdict("differs", "other_value", found.message, source, tuple(cautions))
    where = place_in_words(text.pdf.document, source["page_label"], source["section"])
    return Verdict("matched", "stated", f"The paper states it {where}.", source, tuple(cautions))


def _by_arithmetic(statement: Statement, verdicts: Verdicts) -> Verdicts:
    """Mark the numbers that cannot all be right, unless a source has already shown which of them is wrong."""
    verdicts = dict(verdicts)
    for disagreement in disagreements(statement):
        spans = [number.span for number in disagreement.numbers if number.span in verdicts]
        if any(verdicts[span].status == "differs" for span in spans):
            continue
        suspects = [span for span in spans if verdicts[span].status == "unknown"]
        if not suspects and disagreement.code == "count_above_total":
            suspects = spans
        for span in suspects:
            verdicts[span] = Verdict(
                "differs", "arithmetic", disagreement.message, {"kind": "arithmetic", "value": None}
            )
        if not suspects:
            for span in spans:
                note = f"{verdicts[span].note} But the numbers do not fit each other. {disagreement.message}"
                verdicts[span] = replace(verdicts[span], note=note).with_caution("numbers_do_not_fit")
    return verdicts


def _by_wording(statement: Statement, verdicts: Verdicts) -> Verdicts:
    """Warn of a right estimate whose words go the other way, unless its paper words it so too."""
    verdicts = dict(verdicts)
    for span in contrary_estimates(statement):
        verdict = verdicts.get(span)
        if verdict and verdict.status == "matched" and not _is_worded_contrary(verdict.source):
            verdicts[span] = verdict.with_caution("contrary_wording")
    return verdicts


def _is_worded_contrary(source: NumberSource | None) -> bool:
    if source is None or source["kind"] != "library":
        return False
    passage = source["passage"]
    return any(passage[slice(*span)] == source["value"] for span in contrary_estimates(Statement(passage)))
