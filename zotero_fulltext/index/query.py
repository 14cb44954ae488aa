"""A query, parsed once, that yields FTS5 syntax and also matches in Python, so the two cannot disagree."""

import re
from dataclasses import dataclass
from typing import Literal

from citeproof_shared.errors import UserError
from zotero_fulltext.index.chunks import Span
from zotero_fulltext.index.tokens import UNSPACED_CHARACTER, stream

Mode = Literal["all_terms", "any_terms", "phrase"]
MAX_CHARACTERS, MAX_TERMS, MAX_TERM_CHARACTERS = 1000, 20, 64


@dataclass(frozen=True)
class Query:
    terms: tuple[str, ...]
    """Each is one token, or several with spaces between them that must stand together."""
    needs_all: bool

    @classmethod
    def parse(cls, text: str, mode: Mode = "all_terms", argument: str = "query") -> "Query":
        terms = _terms(text) if len(text) <= MAX_CHARACTERS else []
        if not 0 < len(terms) <= MAX_TERMS or any(len(t.replace(" ", "")) > MAX_TERM_CHARACTERS for t in terms):
            raise UserError(
                f"invalid_{argument}",
                f"{argument} must have 1 to {MAX_TERMS} words or numbers, of at most {MAX_TERM_CHARACTERS} characters "
                f"each and {MAX_CHARACTERS} in all.",
            )
        return cls((" ".join(terms),) if mode == "phrase" else tuple(dict.fromkeys(terms)), mode != "any_terms")

    def expression(self, column: str | None = None, *, loosely: bool = False) -> str:
        """Tokens hold no quotation marks, so the user's text cannot become syntax."""
        joined = (" AND " if self.needs_all and not loosely else " OR ").join(f'"{term}"' for term in self.terms)
        return f"{column} : ({joined})" if column else joined

    def find(self, tokens: str) -> list[list[Span]]:
        """For each term, its places in a stream."""
        return [[match.span() for match in _pattern(term).finditer(tokens)] for term in self.terms]


def _pattern(term: str) -> re.Pattern[str]:
    first, *rest = map(re.escape, term.split())
    # The look-behind follows the first token, because a pattern that starts with a literal is searched far faster.
    return re.compile(f"{first}(?<![^ ]{first})" + "".join(f" +{token}" for token in rest) + "(?![^ ])")


def _terms(text: str) -> list[str]:
    """A run of a script without spaces is a token for each character, and one term."""
    terms: list[str] = []
    for word in re.split(r"[\s,;、。，；]+", text):
        joins = False
        for token in stream(word).split():
            unspaced = bool(UNSPACED_CHARACTER.match(token))
            if joins and unspaced:
                terms[-1] += f" {token}"
            else:
                terms.append(token)
            joins = unspaced
    return terms
