"""Read the proof that a finding's row stores: its source, its verdict and its flags."""

from collections.abc import Mapping, Sequence
from typing import cast

from citeproof.model.findings import QuoteSourceCounts
from citeproof.model.flags import FLAG_TEXTS, Flag, FlagCode, make_flag
from citeproof.model.proofs import ExtraQuote, LibrarySource, QuoteSource, ShownProof, SuppliedSource
from citeproof.store.review_file import as_cells, stored_json, stored_list
from citeproof.store.rows import FindingRow

SOURCE_COLUMNS = {
    "kind": "source_kind",
    "length": "source_length",
    "sha256": "source_sha256",
    "attachment_key": "attachment_key",
    "page": "page",
    "page_label": "page_label",
    "section": "section",
    "zotero_url": "zotero_url",
    "pdf_sha256": "pdf_sha256",
    "identity": "identity",
    "model_read": "model_read",
}
"""The column that stores each field of a `QuoteSource`."""

# Up to format 4, a row stored these very sentences and no codes. They stay as they are, however a flag is worded.
_CODES_OF_FORMAT_4: dict[str, FlagCode] = {
    "The quote is from the reference list, so it is about another work.": "reference_list",
    "The quote is from OCR text, which can misread digits. Check the page.": "ocr_text",
    "The quote is from fallback text, which can misread signs and exponents. Check the page.": "fallback_text",
    "An unmapped glyph (\ufffd) stands in or beside the quote, and may be a sign. Check the page.": "unmapped_glyph",
    "Zotero marks this paper as retracted.": "paper_retracted",
    "The ellipsis skips a negation. Check that the quote keeps the paper's meaning.": "ellipsis_skips_negation",
    "The ellipsis skips from one number to another. Check that the quoted one is meant.": "ellipsis_skips_number",
    "The quote starts just after a negation. Check that it keeps the paper's meaning.": "follows_negation",
}


def shown_proof(row: FindingRow) -> ShownProof:
    """Return the row's quote with its verdict and its source."""
    has_quote = row["quote"] is not None
    return {
        "quote": row["quote"],
        "quote_verified": row["quote_verified"] == 1 if has_quote else None,
        "quote_note": row["quote_note"],
        "quote_warnings": stored_list(row["quote_warnings"]),
        "source_is_supplement": bool(row["source_is_supplement"]),
        "source": _stored_source(row),
    }


def with_proof(row: FindingRow, proof: Mapping[str, object]) -> FindingRow:
    """Return the row as it would be with these columns of another proof, such as that of an extra quote."""
    cells = dict(zip(proof, as_cells(proof), strict=True))
    return cast(FindingRow, {**row, **cells})


def shown_extra_quote(extra: FindingRow) -> ExtraQuote:
    """Return an extra quote with its proof. Only one that is verified has a page."""
    return {
        **shown_proof(extra),
        "page": extra["page"] if extra["quote_verified"] == 1 else None,
        "spans": cast("list[list[int]]", stored_json(extra["quote_spans"]) or []),
    }


def extra_quote_flags(extra: FindingRow, position: int) -> list[Flag]:
    """Return the flags of an extra quote, each of which says which quote it is about. The first has position 1."""
    if extra["quote_verified"] != 1:
        return [make_flag("extra_quote_not_verified", f"Extra quote {position}: {extra['quote_note']}")]
    return [of_extra_quote(flag, position) for flag in proof_flags(extra)]


def of_extra_quote(flag: Flag, position: int) -> Flag:
    """Return the flag with a message that names the extra quote."""
    return {"code": flag["code"], "message": f"Extra quote {position}: {flag['message']}"}


def _stored_source(row: FindingRow) -> QuoteSource | None:
    fields = {name: row.get(column) for name, column in SOURCE_COLUMNS.items()}
    if row["source_kind"] == "library":
        return cast(LibrarySource, fields | {"model_read": bool(row["model_read"])})
    present = {name: value for name, value in fields.items() if value is not None}
    return cast(SuppliedSource, present) if present else None


def proof_flags(row: FindingRow) -> list[Flag]:
    """Return the flags that follow from the row's quote and its source."""
    if row["quote"] is None:
        return []
    codes = stored_codes(row)
    if row["quote_verified"] != 1:
        codes.append("quote_not_verified")
    if row["identity"] == "mismatch":
        codes.append("other_paper")
    if row["source_kind"] == "supplied":
        codes.append("supplied_source")
    if row["model_read"]:
        codes.append("model_read")
    return [make_flag(code) for code in codes]


def stored_codes(row: FindingRow) -> list[FlagCode]:
    """Return what only the paper's text could tell, when the quote was checked."""
    if row["quote_flags"] is not None:
        stored = stored_list(row["quote_flags"])
        return [code for code in FLAG_TEXTS if code in stored]
    sentences = stored_list(row["quote_warnings"])
    return [_CODES_OF_FORMAT_4[sentence] for sentence in sentences if sentence in _CODES_OF_FORMAT_4]


def count_sources(rows: Sequence[FindingRow]) -> QuoteSourceCounts:
    """Count the rows that were checked against the library, and those checked against supplied text."""
    kinds = [row["source_kind"] for row in rows]
    return {"quotes_source_library": kinds.count("library"), "quotes_source_supplied": kinds.count("supplied")}
