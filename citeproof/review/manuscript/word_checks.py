"""Check what a draft says in words: its quotations, and its cited sentences without a number."""

from collections.abc import Iterator, Sequence

from citeproof.model.draft import Cited, Draft
from citeproof.model.draft_check import CheckedQuotation, NumberStatus, OfferedPassage, PaperSource
from citeproof.model.flags import FlagCode
from citeproof.review.findings.proof import Proof, prove_in_copy
from citeproof.review.manuscript.cited_texts import CitedText, CitedTexts, Sources
from citeproof.review.manuscript.number_checks import place_of
from citeproof.rules.manuscript.citing.quotations import quotations_in, without_insertions
from citeproof.rules.manuscript.citing.sentences import Sentence
from citeproof.rules.manuscript.numbers import Statement, closest_passage
from citeproof.rules.quotes.match import Quote

_FEWEST_WORDS_TO_DIFFER = 4
"""Fewer words in quotation marks are often a term, which nobody claims to quote."""
_MISLEADING: set[FlagCode] = {
    "reference_list",
    "struck_text",
    "spliced_quote",
    "ellipsis_skips_negation",
    "ellipsis_skips_number",
    "follows_negation",
}
"""With one of these flags, the words stand in the paper but the paper may not say them."""


def check_quotations(draft: Draft, sentences: Sequence[Sentence], texts: CitedTexts) -> Iterator[CheckedQuotation]:
    """Yield each cited quotation of one paragraph. It goes by the citations of the sentence in which it ends."""
    index = sentences[0].paragraph_index
    text = draft.paragraphs[index].text
    for start, end in quotations_in(text):
        sentence = next((each for each in sentences if each.start < end <= each.end), None)
        if sentence is None or any(each.start <= start < each.end for each in sentence.citations):
            continue
        words = text[start:end]
        works = sentence.works_of_quotation(end)
        if not works or Quote(words).is_too_short:
            continue
        sources = texts.sources(works)
        status: NumberStatus = "unknown"
        note = sources.why_unread
        source = None
        warnings = []
        if sources.texts:
            proof, source = _best_proof(words, sources)
            may_differ = not (sources.unread or sentence.is_carried) and len(words.split()) >= _FEWEST_WORDS_TO_DIFFER
            status = _status(proof, may_differ=may_differ)
            note = proof.note if proof.verified else f"{proof.note} {note}".strip()
            warnings = proof.warnings
        yield {
            **place_of(draft, index, start, end),
            "status": status,
            "note": note,
            "source": source,
            "warnings": warnings,
        }


def _status(proof: Proof, *, may_differ: bool) -> NumberStatus:
    if proof.verified:
        return "matched" if _MISLEADING.isdisjoint(proof.flag_codes) else "unknown"
    return "differs" if may_differ else "unknown"


def _best_proof(words: str, sources: Sources) -> tuple[Proof, PaperSource | None]:
    """Return the cleanest proof from any of the texts, or else the nearest miss."""
    quotes = [Quote(wording) for wording in dict.fromkeys([words, without_insertions(words)])]
    proofs = [
        (prove_in_copy(text.pdf, text.for_quotes, quote, 0), cited, text)
        for cited, text in sources.texts
        for quote in quotes
    ]
    proof, cited, text = max(proofs, key=lambda each: (each[0].verified, -len(each[0].flag_codes), each[0].likeness))
    return proof, _source(proof, cited, text)


def _source(proof: Proof, cited: Cited, text: CitedText) -> PaperSource | None:
    if proof.match:
        return text.source(cited, (proof.match.spans[0][0], proof.match.spans[-1][1]))
    return text.source(cited, proof.miss.span) if proof.miss else None


def offer_passages(
    draft: Draft, sentence: Sentence, statement: Statement, texts: CitedTexts
) -> Iterator[OfferedPassage]:
    """Yield the closest passage of each work that the sentence itself cites, from the first PDF that has one."""
    offered: set[Cited] = set()
    for cited, text in texts.sources(sentence.works).texts:
        if cited not in offered and (passage := closest_passage(statement, text.for_numbers)):
            offered.add(cited)
            yield {
                **place_of(draft, sentence.paragraph_index, sentence.start, sentence.end),
                "source": text.source(cited, passage),
                "cautions": text.cautions(passage),
            }
