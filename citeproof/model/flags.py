"""Flags, which say that a stored row may be wrong. A warning, in contrast, is about the call or the workflow.

A flag needs evidence: of a conflict, or that the checked text is not the paper's own print. What merely cannot be
confirmed is shown as unconfirmed, and is no flag.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, NotRequired, TypedDict

FlagCode = Literal[
    "edited_outside",
    "doubled_by_merge",
    "rejected_before",
    "paper_retracted",
    "quote_not_verified",
    "extra_quote_not_verified",
    "other_paper",
    "number_conflict",
    "numbers_not_in_quote",
    "sign_inferred",
    "unsupported_number",
    "numbers_disagree",
    "sd_may_be_se",
    "arm_size_differs",
    "from_figure",
    "supplied_source",
    "struck_text",
    "reference_list",
    "spliced_quote",
    "follows_negation",
    "ellipsis_skips_negation",
    "ellipsis_skips_number",
    "model_read",
    "ocr_text",
    "fallback_text",
    "unmapped_glyph",
    "text_corrected",
    "recheck_failed",
    "not_rechecked",
]
"""Programs rely on these, and review files store some, so none is ever renamed."""
NEVER_CONFIRMED: tuple[FlagCode, ...] = ("edited_outside", "recheck_failed", "not_rechecked")
"""A verification fails on these, whatever a person says of the row, so they stay open."""


class Flag(TypedDict):
    """One reason to check a row. The message names the problem and the remedy."""

    code: FlagCode
    message: str
    confirmed_by: NotRequired[list[str]]
    """Who has seen this flag and confirmed the row. An open flag lacks the key."""


class Flagged(TypedDict):
    """The flags of a row. It needs checking exactly when it has one that no person has confirmed."""

    flags: list[Flag]
    needs_checking: bool


class FlagText(NamedTuple):
    """How a flag is worded."""

    label: str
    """A few words, for a figure or a table's cell."""
    problem: str
    remedy: str = ""
    """What to do about the problem, unless `problem` says so already."""


FLAG_TEXTS: dict[FlagCode, FlagText] = {
    "edited_outside": FlagText(
        "edited outside CiteProof",
        "The history does not account for this row.",
        "See what it held in review_history, then retract it and record it anew.",
    ),
    "doubled_by_merge": FlagText(
        "doubled by a merge",
        "A merge of two records has left this paper with two rows for the same finding.",
        "Withdraw one with record_retract, or split the records with dedup_decide.",
    ),
    "rejected_before": FlagText(
        "rejected by a person",
        "A person rejected this row, and it was recorded again.",
        "Retract it, or have a person confirm it.",
    ),
    "paper_retracted": FlagText(
        "paper retracted",
        "This paper is retracted.",
        "Read the notice, and exclude the paper or say why it stays.",
    ),
    "quote_not_verified": FlagText(
        "quote not verified",
        "The quote is not verified.",
        "Copy it from the paper and record the row again, or retract the row.",
    ),
    "extra_quote_not_verified": FlagText(
        "extra quote not verified",
        "An extra quote is not verified, so it vouches for no number.",
        "Copy it from the paper and record the row again.",
    ),
    "other_paper": FlagText(
        "PDF of another paper",
        "The PDF is not the paper that paper_ref names.",
        "Correct paper_ref or the item in Zotero, then record the row again.",
    ),
    "number_conflict": FlagText(
        "number printed as something else",
        "A number is printed as something else, or for another arm, row or time.",
        "Check the page, and correct the entry.",
    ),
    "numbers_not_in_quote": FlagText(
        "numbers not in the quote",
        "A number that was entered is not in the quote.",
        "Correct the entry, or quote the passage that states it.",
    ),
    "sign_inferred": FlagText(
        "sign inferred",
        "A number was entered with a minus that the quote does not write.",
        "Check its direction in the paper.",
    ),
    "unsupported_number": FlagText(
        "number not borne out",
        "The wording has a number that the quote does not bear out.",
        "Correct the number, or quote the passage that states it.",
    ),
    "numbers_disagree": FlagText(
        "numbers disagree",
        "The numbers of this result cannot all be right.",
        "Check on the page that they belong together, and say in notes which you rely on.",
    ),
    "sd_may_be_se": FlagText(
        "SD may be an SE",
        "The SDs are so small that they are probably standard errors.",
        "Check the legend and the methods. If they are, enter them as se.",
    ),
    "arm_size_differs": FlagText(
        "n differs from other rows",
        "An arm's n contradicts the paper's other rows.",
        "Check each n, and quote the passage that gives it for its arm.",
    ),
    "from_figure": FlagText(
        "read from a figure",
        "A number was read from a figure, which the server cannot check.",
        "Have a person compare it with the page.",
    ),
    "supplied_source": FlagText(
        "supplied text only",
        "Checked against supplied text only, not against the paper.",
        "Add its PDF to the library and record the row again, or check it by eye.",
    ),
    "struck_text": FlagText(
        "quote of struck-out text",
        "The quote has words that the paper strikes out.",
        "Check the page, and quote the passage without what stands between ~~ and ~~.",
    ),
    "reference_list": FlagText(
        "quote from the reference list",
        "The quote is from the reference list, so it is about another work.",
        "Quote the paper's own text.",
    ),
    "spliced_quote": FlagText(
        "spliced quote",
        "The quote joins pieces of different sentences or table rows so that they read as one.",
        "Quote the whole sentence or row. For a result, put each further passage in extra_quotes.",
    ),
    "follows_negation": FlagText(
        "quote follows a negation",
        "The quote starts just after a negation. Check that it keeps the paper's meaning.",
    ),
    "ellipsis_skips_negation": FlagText(
        "ellipsis skips a number or negation",
        "The ellipsis skips a negation. Check that the quote keeps the paper's meaning.",
    ),
    "ellipsis_skips_number": FlagText(
        "ellipsis skips a number or negation",
        "The ellipsis skips from one number to another. Check that the quoted one is meant.",
    ),
    "model_read": FlagText(
        "text read by a model",
        "The quote is from text that a model read, and a model can invent words and numbers. Check the page.",
    ),
    "ocr_text": FlagText(
        "text read by OCR",
        "The quote is from OCR text, which can misread digits. Check the page.",
    ),
    "fallback_text": FlagText(
        "fallback text",
        "The quote is from fallback text, which can misread signs and exponents. Check the page.",
    ),
    "unmapped_glyph": FlagText(
        "unreadable character at the quote",
        "An unmapped glyph (\ufffd) stands in or beside the quote, and may be a sign. Check the page.",
    ),
    "text_corrected": FlagText(
        "PDF now read differently",
        "The quote stood in an earlier conversion of this PDF, which may have misread the page or held hidden text.",
        "Check the page, and record the row again from the present text.",
    ),
    "recheck_failed": FlagText(
        "quote no longer holds",
        "The library no longer bears out this row.",
        "Restore the paper, or record the row again from it.",
    ),
    "not_rechecked": FlagText(
        "not checked again",
        "The quote could not be looked for again.",
        "Verify the review where its library can be read.",
    ),
}


def make_flag(code: FlagCode, problem: str | None = None) -> Flag:
    """Return the flag with this code. `problem` takes the place of its general wording."""
    text = FLAG_TEXTS[code]
    message = f"{problem or text.problem} {text.remedy}"
    return {"code": code, "message": message.strip()}


def flagged(flags: Iterable[Flag]) -> Flagged:
    """Return the first flag of each code, in the order of `FLAG_TEXTS`, and whether any is open."""
    by_code: dict[FlagCode, Flag] = {}
    # Of several rows' flags, one that is confirmed must not hide one that is open.
    for flag in sorted(flags, key=is_open, reverse=True):
        by_code.setdefault(flag["code"], flag)
    ordered = [by_code[code] for code in FLAG_TEXTS if code in by_code]
    return {"flags": ordered, "needs_checking": any(map(is_open, ordered))}


def is_open(flag: Flag) -> bool:
    """Return whether no person has confirmed the flag."""
    return "confirmed_by" not in flag


def open_flags(flags: Iterable[Flag]) -> list[Flag]:
    """Return those of these flags that no person has confirmed."""
    return [flag for flag in flags if is_open(flag)]


def flag_codes(flags: Iterable[Flag]) -> list[FlagCode]:
    """Return the codes of these flags."""
    return [flag["code"] for flag in flags]


def flag_labels(flags: Iterable[Flag]) -> list[str]:
    """Return the short labels of these flags, each once. That of a confirmed flag says so."""
    labels = []
    for flag in flags:
        label = FLAG_TEXTS[flag["code"]].label
        labels.append(label if is_open(flag) else f"{label} (confirmed)")
    return list(dict.fromkeys(labels))


def describe_flags(row: Flagged) -> str:
    """Sum up a row's flags, such as `needs checking: sign inferred`. Without any, the text is empty."""
    labels = ", ".join(flag_labels(row["flags"]))
    return f"needs checking: {labels}" if row["needs_checking"] else labels
