"""Check a manuscript: its numbers, its quotations and its citations. Nothing is written."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from citeproof.library import Library
from citeproof.model.draft import Cited, Draft
from citeproof.model.draft_check import (
    CheckedNumber,
    CheckedQuotation,
    DraftCounts,
    DraftPlace,
    ManuscriptCheck,
    NumberStatus,
    OfferedPassage,
    RetractedPaper,
    UnfollowedCitation,
)
from citeproof.review.manuscript.cited_texts import CitedTexts
from citeproof.review.manuscript.draft_files import LoadedDraft
from citeproof.review.manuscript.number_checks import check_sentence, place_of, statement_of
from citeproof.review.manuscript.record_checks import RecordWitness
from citeproof.review.manuscript.record_facts import RecordedReview
from citeproof.review.manuscript.word_checks import check_quotations, offer_passages
from citeproof.review.results import MAX_LISTED, paging
from citeproof.rules.manuscript.citing.sentences import sentences_of
from citeproof.store.review_file import ReviewFile

_CANDIDATES_SHOWN = 10
_NOTE = (
    "matched says that the source states the number in that sense, not that the sentence is true. unknown is not "
    "a pass. An offered passage is only the most similar one: read it and judge."
)


def check_draft(loaded: LoadedDraft, library: Library, file: ReviewFile | None) -> ManuscriptCheck:
    """Return all that is found of a draft, with no list cut. `file` is the review, if there is one."""
    draft = loaded.draft
    texts = CitedTexts(loaded, library, _retracted_dois(file))
    numbers, quotations, passages = _check_sentences(draft, texts, _record(draft, texts, library, file))
    unfollowed = _unfollowed(draft, texts)
    retracted = _retracted(draft, texts)
    statuses = Counter(number["status"] for number in numbers)
    counts: DraftCounts = {
        "paragraphs": len({paragraph.number for paragraph in draft.paragraphs}),
        "numbers": len(numbers),
        "matched": statuses["matched"],
        "differs": statuses["differs"],
        "unknown": statuses["unknown"],
        "second_hand": sum("second_hand" in number["cautions"] for number in numbers),
        "papers_cited": len({texts.citations.lead(cited).paper for cited, _ in _cited(draft, texts)} - {None}),
        "citations_not_followed": len(unfollowed),
        "quotations": len(quotations),
        "quotations_differ": sum(quotation["status"] == "differs" for quotation in quotations),
        "retracted": len(retracted),
    }
    return {
        "format": draft.format,
        "library_connected": not texts.no_library,
        "anything_differs": bool(counts["differs"] or counts["quotations_differ"]),
        "counts": counts,
        "numbers": numbers,
        "citations_not_followed": unfollowed,
        "quotations": quotations,
        "retracted": retracted,
        "passages": passages,
        "warnings": [*loaded.warnings, *filter(None, [texts.no_library])],
        "note": _NOTE,
        "truncated": False,
        "next_offset": None,
    }


def one_page(check: ManuscriptCheck, status: NumberStatus | None, offset: int) -> ManuscriptCheck:
    """Return a part of each list, for a client. With `status`, only such numbers and quotations are listed."""
    numbers = [each for each in check["numbers"] if status in (None, each["status"])]
    quotations = [each for each in check["quotations"] if status in (None, each["status"])]
    passages = [] if status else check["passages"]
    counts = check["counts"]
    longest = max(len(numbers), len(quotations), len(passages), counts["citations_not_followed"], counts["retracted"])
    shown = slice(offset, offset + MAX_LISTED)
    return {
        **check,
        "numbers": numbers[shown],
        "citations_not_followed": check["citations_not_followed"][shown],
        "quotations": quotations[shown],
        "retracted": check["retracted"][shown],
        "passages": passages[shown],
        **paging(offset, MAX_LISTED, longest),
    }


def _retracted_dois(file: ReviewFile | None) -> set[str]:
    if file is None:
        return set()
    with file.reading() as reader:
        return set(reader.column("select doi from current_doi_checks where retracted"))


def _record(draft: Draft, texts: CitedTexts, library: Library, file: ReviewFile | None) -> RecordWitness | None:
    if file is None:
        return None
    with file.reading() as reader:
        return RecordWitness(draft, RecordedReview(reader, library), texts)


def _check_sentences(
    draft: Draft, texts: CitedTexts, record: RecordWitness | None
) -> tuple[list[CheckedNumber], list[CheckedQuotation], list[OfferedPassage]]:
    numbers: list[CheckedNumber] = []
    quotations: list[CheckedQuotation] = []
    passages: list[OfferedPassage] = []
    for index, group in groupby(sentences_of(draft, texts.citations.by_paragraph), lambda each: each.paragraph_index):
        sentences = list(group)
        quotations += check_quotations(draft, sentences, texts)
        for sentence in sentences:
            statement = statement_of(draft.paragraphs[index], sentence)
            checked = check_sentence(draft, sentence, statement, texts, record)
            numbers += checked
            if sentence.citations and not checked:
                passages += offer_passages(draft, sentence, statement, texts)
    return numbers, quotations, passages


def _cited(draft: Draft, texts: CitedTexts) -> Iterator[tuple[Cited, DraftPlace]]:
    """Yield each work each time that it is cited. One that a footnote cites counts there, and not at its mark."""
    for index, citations in enumerate(texts.citations.by_paragraph):
        marks = {mark.offset for mark in draft.paragraphs[index].notes}
        for citation in citations:
            if citation.start < citation.end or citation.start not in marks:
                for cited in citation.works:
                    yield cited, place_of(draft, index, citation.start, citation.end)


def _unfollowed(draft: Draft, texts: CitedTexts) -> list[UnfollowedCitation]:
    unfollowed: dict[Cited, UnfollowedCitation] = {}
    for cited, place in _cited(draft, texts):
        _, lead = texts.follow(cited)
        if cited in unfollowed:
            unfollowed[cited]["times_cited"] += 1
        elif lead.problem:
            unfollowed[cited] = {
                **place,
                "citation": cited.label,
                "reason": lead.problem,
                "note": lead.note,
                "candidates": list(lead.candidates[:_CANDIDATES_SHOWN]),
                "times_cited": 1,
            }
    return list(unfollowed.values())


def _retracted(draft: Draft, texts: CitedTexts) -> list[RetractedPaper]:
    retracted: dict[object, RetractedPaper] = {}
    for cited, place in _cited(draft, texts):
        lead = texts.citations.lead(cited)
        paper = lead.paper
        is_marked_in_zotero = paper is not None and paper.is_retracted
        if is_marked_in_zotero or texts.is_retracted_by_doi(lead):
            entry: RetractedPaper = {
                **place,
                "citation": cited.label,
                "title": paper.record.title if paper else cited.title,
                "doi": (paper.record.doi if paper else lead.doi) or None,
                "known_from": "zotero" if is_marked_in_zotero else "doi_check",
            }
            retracted.setdefault(paper or lead.doi, entry)
    return list(retracted.values())
