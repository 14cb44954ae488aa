"""A query, parsed once, that yields FTS5 syntax and also matches in Python, so the two cannot disagree."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from citeproof_shared.errors import UserError
from zotero_fulltext.index.chunks import Span
from zotero_fulltext.index.stems import forms_pattern, has_forms, stem, stored
from zotero_fulltext.index.tokens import UNSPACED_CHARACTER, stream

Mode = Literal["all_terms", "any_terms", "phrase", "question"]
MAX_CHARACTERS, MAX_TERMS, MAX_QUESTION_TERMS, MAX_TERM_CHARACTERS = 1000, 20, 50, 64

SMALL_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after also among an and any are as at be been being between both but by can could did do does
        during each for from had has have how i if in into is it its many may much no not of on or our s should so some
        such than that the their them there these they this those to was we were what when where whether which while
        who whom whose why will with would""",
    )
)
"""They must match like any other word, but they have no other forms, and rank only when the query has nothing else."""
_BETWEEN_WORDS = re.compile(r"[\s,;、。，；]+")
_HYPHEN = re.compile("[-‐‑–]")


@dataclass(frozen=True)
class Term:
    words: tuple[str, ...]
    """Several must stand together, in this order."""
    stemmed: bool = False

    @property
    def is_small(self) -> bool:
        return SMALL_WORDS.issuperset(self.words)

    @property
    def is_any_form(self) -> bool:
        """Whether it is one word that stands for its whole stem."""
        return len(self.words) == 1 and self._varies(self.words[0])

    @property
    def expression(self) -> str:
        """Tokens hold no quotation marks, so the user's text cannot become syntax."""
        return " + ".join(f'"{stem(word)}"*' if self._varies(word) else f'"{stored(word)}"' for word in self.words)

    def find(self, tokens: str) -> list[Span]:
        """Its places in a stream."""
        if not any(map(self._varies, self.words)):
            return [match.span() for match in self._pattern.finditer(tokens)]
        places, position = [], 0
        while match := self._pattern.search(tokens, position):
            is_form = tokens[match.start() - 1 : match.start()] in ("", " ") and all(
                stem(found) == stem(word) for found, word in zip(match[0].split(), self.words, strict=True)
            )
            places += [match.span()] if is_form else []
            position = match.end() if is_form else match.start() + 1
        return places

    def _varies(self, word: str) -> bool:
        return self.stemmed and has_forms(word) and word not in SMALL_WORDS

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        first, *rest = (forms_pattern(word) if self._varies(word) else re.escape(word) for word in self.words)
        # The look-behind follows the first token, because a pattern that starts with a literal is searched far faster.
        whole = "" if self._varies(self.words[0]) else f"(?<![^ ]{first})"
        return re.compile(first + whole + "".join(f" +{word}" for word in rest) + "(?![^ ])")


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...]
    needs_all: bool

    @classmethod
    def parse(cls, text: str, mode: Mode = "all_terms", *, stemming: bool = False, argument: str = "query") -> "Query":
        terms = _terms(text) if len(text) <= MAX_CHARACTERS else []
        most = MAX_QUESTION_TERMS if mode == "question" else MAX_TERMS
        terms = _asked_about(terms) if mode == "question" else terms
        if not 0 < len(terms) <= most or any(len("".join(words)) > MAX_TERM_CHARACTERS for words in terms):
            raise UserError(
                f"invalid_{argument}",
                f"{argument} must have 1 to {most} words or numbers, of at most {MAX_TERM_CHARACTERS} characters "
                f"each and {MAX_CHARACTERS} in all.",
            )
        if mode == "phrase":
            terms = [tuple(word for words in terms for word in words)]
        parsed = (Term(words, stemming or mode == "question") for words in terms)
        return cls(tuple({term.expression: term for term in parsed}.values()), mode in ("all_terms", "phrase"))

    @cached_property
    def telling(self) -> tuple[Term, ...]:
        """The terms that rank."""
        return tuple(term for term in self.terms if not term.is_small) or self.terms

    def expression(self, column: str) -> str:
        joined = (" AND " if self.needs_all else " OR ").join(term.expression for term in self.terms)
        return f"{column} : ({joined})"

    def matches(self, text: str) -> bool:
        tokens = stream(text)
        return (all if self.needs_all else any)(term.find(tokens) for term in self.terms)


def _terms(text: str) -> list[tuple[str, ...]]:
    """`COVID-19` is one term, and so is a run of a script without spaces, which has a token for each character."""
    terms: list[tuple[str, ...]] = []
    for word in _BETWEEN_WORDS.split(text):
        first = len(terms)
        for piece in _HYPHEN.split(word):
            follows_hyphen, follows_unspaced = len(terms) > first, False
            for token in stream(piece).split():
                unspaced = bool(UNSPACED_CHARACTER.match(token))
                if follows_hyphen or (follows_unspaced and unspaced):
                    terms[-1] += (token,)
                else:
                    terms.append((token,))
                follows_hyphen, follows_unspaced = False, unspaced
    return terms


def _asked_about(terms: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A question's wording is not the paper's, so only names such as `IL-6` stay joined."""
    loose: list[tuple[str, ...]] = []
    for words in terms:
        if len(words) > 2 and any(map(UNSPACED_CHARACTER.match, words)):
            loose += pairwise(words)
        else:
            loose += [(word,) for word in words] if all(map(has_forms, words)) else [words]
    return list(dict.fromkeys(words for words in loose if not SMALL_WORDS.issuperset(words))) or loose
