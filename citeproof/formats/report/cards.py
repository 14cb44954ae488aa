"""An evidence row, a claim or a bias judgement, with what stands beside it in the report."""

import base64
import json
import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from citeproof.formats.blocks import named
from citeproof.formats.doubts import EDITED
from citeproof.formats.figures.traffic_lights import grade_name
from citeproof.formats.labels import Label
from citeproof.rules.bias import INSTRUMENTS
from citeproof.rules.effects import written
from citeproof.rules.quotes.skeleton import DASH, RISE, Skeleton
from citeproof.store.history import Row

KINDS = {"evidence": "Evidence", "claim": "Claims", "rob": "Bias judgements"}
FLAGS = {
    "edited": "Rows edited outside CiteProof",
    "not_found": "Quotes not found",
    "broken": "Quotes that no longer hold",
    "numbers": "Numbers not in their quote",
    "signs": "Inferred signs",
    "supplied": "Sources that were only supplied",
    "unsupported": "Unsupported claims",
    "partial": "Partly supported claims",
    "not_checked": "Quotes that could not be checked again",
    "changed": "Quotes whose proof has changed",
    "caution": "Quotes with a warning",
    "no_picture": "Quotes whose page could not be shown",
}
_VERDICTS = {
    "unchanged": ("good", "Verified in the PDF"),
    "found_again": ("good", "Verified in the PDF"),
    "numbers_flagged": ("good", "Verified in the PDF"),
    "pdf_changed": ("doubt", "PDF changed"),
    "found_in_library": ("doubt", "Found in the PDF since"),
    "supplied_only": ("doubt", "Supplied text only"),
    "not_checked": ("doubt", "Not checked again"),
    "pdf_missing": ("doubt", "PDF missing"),
    "never_verified": ("bad", "Not verified"),
    "quote_vanished": ("bad", "Quote vanished"),
    "paper_removed": ("bad", "Paper no longer in the library"),
    "other_paper": ("bad", "Quote is from another paper"),
    "not_in_paper": ("bad", "Not in the paper"),
    "numbers_differ": ("bad", "Numbers not in the paper's quote"),
    "no_quote": ("plain", "No quote"),
}
_NUMBERS = {
    "sample_size": "sample size",
    "effect_estimate": "estimate",
    "ci_lower": "lower limit",
    "ci_upper": "upper limit",
    "ci_level": "interval level",
}
_LINK = re.compile(r"zotero://open-pdf/(?:library|groups/\d+)/items/\w+\?page=\d+")
_LINE_PIXELS, _MOST_WORDS = 14, 400


class Badge(NamedTuple):
    tone: str
    text: str


class Crop(NamedTuple):
    page: int
    page_label: str
    is_header: bool
    png: bytes
    size: tuple[float, float]
    """In lines of its text."""
    rectangles: list[list[float]]
    """The highlight, in points from the top left of the page as it is shown."""

    @property
    def attributes(self) -> dict[str, object]:
        return {
            "src": f"data:image/png;base64,{base64.b64encode(self.png).decode('ascii')}",
            "width": max(round(self.size[0] * _LINE_PIXELS), 1),
            "height": max(round(self.size[1] * _LINE_PIXELS), 1),
            "data-page": self.page,
            "data-rectangles": json.dumps(self.rectangles, separators=(",", ":")),
        }


Words = list[tuple[bool, str]]
"""Runs of words, each with whether it differs."""


@dataclass
class Card:
    kind: str
    id: int
    row: Row
    paper: Label
    faults: list[str]
    status: str = "no_quote"
    """This and what follows are of the library as it is now."""
    holds: bool = True
    has_pdf: bool = False
    note: str = ""
    source: Row = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    closest: str | None = None
    crops: list[Crop] = field(default_factory=list)
    no_picture: str = ""

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.id}"

    @property
    def heading(self) -> str:
        row = self.row
        if self.kind == "rob":
            name = INSTRUMENTS[row["tool"]].domain_name(row["domain"])
            return name.capitalize() if name == row["domain"] else f"{row['domain']}: {name}"
        if self.kind == "claim":
            return str(row["claim_text"])
        return str(row["outcome"]) + f" ({row['result_label']})" * bool(row["result_label"])

    @property
    def finding(self) -> str:
        if self.kind == "evidence":
            return re.sub(r"-(?=\d)", "−", self.row["effect"])
        return grade_name(self.row["label" if self.kind == "claim" else "judgement"])

    @property
    def facts(self) -> list[tuple[str, str]]:
        names = ("study_design", "sample_size", "population", "intervention", "comparator", "timepoint", "notes")
        facts = {name.replace("_", " ").capitalize(): self.row.get(name) for name in (*names, "reason", "rationale")}
        if self.kind == "rob":
            tool = f"{INSTRUMENTS[self.row['tool']].title} ({self.row['tool_version']})"
            facts = {"Tool": tool, "For outcome": self.row["outcome"]} | facts
        return named(facts)

    @property
    def verdict(self) -> Badge:
        if self.is_edited:
            return Badge("bad", "Edited outside CiteProof")
        if self.is_found and "numbers" in self.flags:
            return Badge("bad", "Quote verified, numbers not")
        tone, text = _VERDICTS[self.status]
        if self.is_found and self.source.get("model_read"):
            return Badge("doubt", "Found in a model's reading")
        return Badge(tone, text if self.has_pdf else text.replace("the PDF", "the converted text"))

    @property
    def is_edited(self) -> bool:
        return EDITED in self.faults

    @property
    def is_found(self) -> bool:
        return self.holds and self.status not in ("no_quote", "supplied_only", "never_verified")

    @property
    def is_verified(self) -> bool:
        """Its words and its numbers, in the paper's own text as it is now."""
        return self.is_found and not (self.is_edited or "numbers" in self.flags or self.source.get("model_read"))

    @property
    def as_it_stands(self) -> Row:
        """The row, with what checking it again has shown."""
        faults = self.faults + [_VERDICTS[self.status][1].lower()] * (not self.holds)
        return (
            self.row | {"faults": faults} | ({"quote_verified": True, "source": self.source} if self.is_found else {})
        )

    @cached_property
    def flags(self) -> dict[str, str]:
        """Those of FLAGS that apply, each with its particulars."""
        row, status = self.row, self.status
        flags = {
            "edited": self.is_edited and "The history does not account for this row.",
            "not_found": status in ("never_verified", "not_in_paper") and self.note,
            "broken": not self.holds and status not in ("not_in_paper", "not_checked") and self.note,
            "numbers": self._numbers("numbers_not_in_quote", "Not in the quote"),
            "signs": self._numbers("signs_inferred", "The quote writes no minus for"),
            "supplied": status == "supplied_only" and self.note,
            "unsupported": row.get("label") == "unsupported" and row["reason"],
            "partial": row.get("label") == "partial" and row["reason"],
            "not_checked": status == "not_checked" and self.note,
            "changed": self.holds and status in ("pdf_changed", "found_in_library") and self.note,
            "caution": " ".join(self.warnings),
            "no_picture": self.no_picture,
        }
        return {flag: text for flag, text in flags.items() if text}

    @property
    def link(self) -> str | None:
        """An edit outside CiteProof could have put any address in the row."""
        return url if _LINK.fullmatch(url := str(self.source.get("zotero_url"))) else None

    @property
    def doi_link(self) -> str:
        return f"https://doi.org/{quote(self.paper.doi, safe='/()')}"

    @property
    def comparison(self) -> tuple[Words, Words]:
        """The quote and the closest passage. What the passage has before and after the quote is no difference."""
        mine, theirs = (str(text).split() for text in (self.row["quote"], self.closest))
        my_keys, their_keys = ([_compared(word) for word in words[:_MOST_WORDS]] for words in (mine, theirs))
        runs = SequenceMatcher(None, my_keys, their_keys, autojunk=False).get_opcodes()
        quoted, printed = Words(), Words()
        for i, (change, start, end, their_start, their_end) in enumerate(runs):
            is_margin = change == "insert" and i in (0, len(runs) - 1)
            quoted.append((change != "equal", " ".join(mine[start:end])))
            printed.append((change != "equal" and not is_margin, " ".join(theirs[their_start:their_end])))
        quoted.append((False, " ".join(mine[_MOST_WORDS:])))
        printed.append((False, " ".join(theirs[_MOST_WORDS:])))
        return [run for run in quoted if run[1]], [run for run in printed if run[1]]

    def _numbers(self, column: str, opening: str) -> str:
        values = {name: self.row.get(name) for name in self.row.get(column, ())}
        listed = (f"{_NUMBERS.get(n, n)} {written(v) if isinstance(v, float) else v}" for n, v in values.items())
        return f"{opening}: {', '.join(listed)}." if values else ""


def _compared(word: str) -> tuple[str, tuple[bool, ...]]:
    """Without its typography, but with where it has a dash or is raised."""
    skeleton = Skeleton(word.rstrip("."))
    return skeleton.chars, tuple(gap >= DASH or bool(gap & RISE) for gap in skeleton.gaps)
