"""Why a row in a figure or a table for R needs checking."""

from citeproof.formats.labels import Label
from citeproof.rules.quotes.match import ELLIPSIS_SKIPS
from citeproof.store.history import Row

EDITED = "edited outside CiteProof"


def paper_doubts(label: Label) -> list[str]:
    return ["paper retracted"] * label.is_retracted + ["paper not included"] * (not label.is_included)


def row_doubts(row: Row) -> list[str]:
    """Of an evidence row or a judgement as it is shown. Its `faults` are what the row itself cannot tell."""
    source = row["source"] or {}
    doubts = {
        "quote not verified": row["quote_verified"] is False,
        "numbers not in the quote": row.get("numbers_not_in_quote"),
        "supplied text only": source.get("kind") == "supplied",
        "text read by a model": source.get("model_read"),
        "PDF not confirmed as this paper": source.get("identity") == "unconfirmed",
        "ellipsis skips a number or negation": any(text.startswith(ELLIPSIS_SKIPS) for text in row["quote_warnings"]),
        "sign inferred": row.get("signs_inferred"),
    }
    return [*row["faults"], *(doubt for doubt, holds in doubts.items() if holds)]
