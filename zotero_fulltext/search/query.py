"""A query, parsed once, that yields FTS5 syntax and also matches in Python, so the two cannot disagree."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Literal

from citeproof_shared.errors import UserError
from zotero_fulltext.index.stems import forms_pattern, has_forms, stem, stored
from zotero_fulltext.index.stop_words import STOP_WORDS
from zotero_fulltext.index.tokens import UNSPACED_CHARACTER, stream
from zotero_fulltext.search.spellings import Words, apart, joined
from zotero_fulltext.text.chunks import Span

Mode = Literal["all_terms", "any_terms", "phrase", "question"]
MAX_CHARACTERS, MAX_TERMS, MAX_QUESTION_TERMS, MAX_TERM_CHARACTERS = 1000, 20, 50, 64

_BETWEEN_WORDS = re.compile(r"[\s;、。，；]+|(?<!\d),|,(?!\d{3}(?!\d))")
_HYPHEN = re.compile("[-‐‑–,]|(?=[²³])")
_WITH_LETTER = re.compile(r"\b(\w+) (?:([AIS])\b|([ais])\W*$)")


@dataclass(frozen=True)
class Term:
    words: Words
    """Several must stand together, in this order."""
    stemmed: bool = False
    others: tuple["Term", ...] = ()
    """Other spellings, any of which will do as well."""

    @classmethod
    def of(cls, run: list[Words], stemmed: bool) -> "Term":
        words, *others = dict.fromkeys(tuple(chain(*spelled)) for spelled in (run, map(apart, run), map(joined, run)))
        return cls(words, stemmed, tuple(cls(other, stemmed) for other in others))

    @property
    def spellings(self) -> tuple["Term", ...]:
        return self, *self.others

    @property
    def is_small(self) -> bool:
        return STOP_WORDS.issuperset(self.words)

    @property
    def is_any_form(self) -> bool:
        """Whether it is one word that stands for its whole stem."""
        return len(self.words) == 1 and self._varies(self.words[0])

    @property
    def expression(self) -> str:
        """Of this one spelling. Tokens hold no quotation marks, so the user's text cannot become syntax."""
        return " + ".join(f'"{stem(word)}"*' if self._varies(word) else f'"{stored(word)}"' for word in self.words)

    @property
    def in_any_spelling(self) -> str:
        return " OR ".join(spelling.expression for spelling in self.spellings)

    def find(self, tokens: str) -> list[Span]:
        """Its places in a stream, in any spelling."""
        if not self.others:
            return self._places(tokens)
        return sorted(place for spelling in self.spellings for place in spelling._places(tokens))

    def _places(self, tokens: str) -> list[Span]:
        if not any(map(self._varies, self.words)):
            return [match.span() for match in self._pattern.finditer(tokens)]
        places, position, stems = [], 0, list(map(stem, self.words))
        while match := self._pattern.search(tokens, position):
            start = tokens.rfind(" ", 0, match.start()) + 1
            is_form = list(map(stem, tokens[start : match.end()].split())) == stems
            places += [(start, match.end())] if is_form else []
            position = match.end() if is_form else match.start() + 1
        return places

    def _varies(self, word: str) -> bool:
        return self.stemmed and has_forms(word) and word not in STOP_WORDS

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        first, *rest = (forms_pattern(word) if self._varies(word) else re.escape(word) for word in self.words)
        # The look-behind follows the first token, because a pattern that starts with a literal is searched far faster.
        whole = "" if self._varies(self.words[0]) else f"(?<![^ ]{first})"
        return re.compile(
            first
            + whole
            + "".join(
                f" +{'[ao]?' * self._varies(word)}{pattern}" for word, pattern in zip(self.words[1:], rest, strict=True)
            )
            + "(?![^ ])"
        )


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...]
    needs_all: bool
    hints: tuple[Term, ...] = ()
    """They only rank. The letter of `vitamin A` or `type I` is a small word, which would not."""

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
        stemming = stemming or mode == "question"
        if mode == "phrase":
            return cls((Term.of(terms, stemming),), True)
        parsed = {term.expression: term for term in (Term.of([words], stemming) for words in terms)}
        named = dict.fromkeys(tuple(stream(" ".join(found)).split()) for found in _WITH_LETTER.findall(text))
        hints = (Term(words, stemming) for words in named if words[:-1] in terms and words[0] not in STOP_WORDS)
        return cls(tuple(parsed.values()), mode == "all_terms", tuple(h for h in hints if h.expression not in parsed))

    @cached_property
    def telling(self) -> tuple[Term, ...]:
        """The terms that rank."""
        return tuple(term for term in self.terms if not term.is_small) + self.hints or self.terms

    def expression(self, column: str) -> str:
        each = (f"({term.in_any_spelling})" for term in self.terms)
        return f"{column} : ({(' AND ' if self.needs_all else ' OR ').join(each)})"

    def matches(self, text: str) -> bool:
        tokens = stream(text)
        return (all if self.needs_all else any)(term.find(tokens) for term in self.terms)


def _terms(text: str) -> list[Words]:
    """`COVID-19` and `12,345` are one term each, and so is a run of a script that has a token for each character."""
    terms: list[Words] = []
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


def _asked_about(terms: list[Words]) -> list[Words]:
    """A question's wording is not the paper's, so only names such as `IL-6` stay joined."""
    loose: list[Words] = []
    for words in terms:
        if len(words) > 2 and any(map(UNSPACED_CHARACTER.match, words)):
            loose += pairwise(words)
        else:
            loose += [(word,) for word in words] if all(map(has_forms, words)) else [words]
    return list(dict.fromkeys(words for words in loose if not STOP_WORDS.issuperset(words))) or loose
