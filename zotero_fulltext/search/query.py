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
LibraryMode = Literal[Mode, "meaning"]
"""A search of the whole library can also compare vectors in place of words."""
MAX_CHARACTERS = 1000
MAX_TERMS = 20
MAX_QUESTION_TERMS = 50
MAX_TERM_CHARACTERS = 64

_BETWEEN_WORDS = re.compile(
    r"""
      [\s;、。，；]+
    | (?<!\d), | ,(?!\d{3}(?!\d))  # any comma but that of 12,345
    """,
    re.VERBOSE,
)
_JOINER = re.compile("[-‐‑–,]|(?=[²³])")
"""What holds the tokens of one term together, as in `COVID-19`, `12,345` and `m²`."""
_NAME_WITH_LETTER = re.compile(
    r"""
    \b (\w+) [ ]
    (?: ([AIS])\b      # vitamin A
      | ([ais])\W*$    # vitamin a, but only at the end of the query
    )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Term:
    """One word or phrase of a query."""

    words: Words
    """Several must stand together, in this order."""
    stemmed: bool = False
    others: tuple["Term", ...] = ()
    """Other spellings, any of which will do as well."""

    @classmethod
    def of(cls, run: list[Words], stemmed: bool) -> "Term":
        """Return one term for a run of words, with the other ways to spell its names and numbers."""
        as_written = tuple(chain(*run))
        taken_apart = tuple(chain(*map(apart, run)))
        put_together = tuple(chain(*map(joined, run)))
        _, *other_spellings = dict.fromkeys([as_written, taken_apart, put_together])
        others = tuple(cls(words, stemmed) for words in other_spellings)
        return cls(as_written, stemmed, others)

    @property
    def spellings(self) -> tuple["Term", ...]:
        """This spelling, and then the others."""
        return self, *self.others

    @property
    def is_small(self) -> bool:
        """Whether the term has nothing but stop words."""
        return STOP_WORDS.issuperset(self.words)

    @property
    def is_any_form(self) -> bool:
        """Whether it is one word that stands for its whole stem."""
        return len(self.words) == 1 and self._matches_by_stem(self.words[0])

    @property
    def expression(self) -> str:
        """The FTS5 syntax for this one spelling.

        Tokens hold no quotation marks, so the user's text cannot become syntax.
        """
        quoted = [f'"{stem(word)}"*' if self._matches_by_stem(word) else f'"{stored(word)}"' for word in self.words]
        return " + ".join(quoted)

    @property
    def in_any_spelling(self) -> str:
        """The FTS5 syntax for any of the term's spellings."""
        return " OR ".join(spelling.expression for spelling in self.spellings)

    def find(self, tokens: str) -> list[Span]:
        """Return the term's places in a stream, in any spelling and in order."""
        places = self._find_this_spelling(tokens)
        if self.others:
            for other in self.others:
                places += other._find_this_spelling(tokens)
            places.sort()
        return places

    def may_be_in(self, tokens: str) -> bool:
        """Return False only if a stream lacks the first word of each spelling."""
        return any(word._pattern.search(tokens) for word in self._first_words)

    @cached_property
    def _first_words(self) -> list["Term"]:
        return [Term(spelling.words[:1], self.stemmed) for spelling in self.spellings]

    def _find_this_spelling(self, tokens: str) -> list[Span]:
        if not any(map(self._matches_by_stem, self.words)):
            return [match.span() for match in self._pattern.finditer(tokens)]
        # The pattern also finds other words, and may start inside one, so the stems of the whole words are compared.
        wanted_stems = list(map(stem, self.words))
        places = []
        position = 0
        while match := self._pattern.search(tokens, position):
            match_start, end = match.span()
            start = tokens.rfind(" ", 0, match_start) + 1
            found_words = tokens[start:end].split()
            if list(map(stem, found_words)) == wanted_stems:
                places.append((start, end))
                position = end
            else:
                position = match_start + 1
        return places

    def _matches_by_stem(self, word: str) -> bool:
        return self.stemmed and has_forms(word) and word not in STOP_WORDS

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """A pattern for this spelling in a stream."""
        first_word, *later_words = self.words
        if self._matches_by_stem(first_word):
            pattern = forms_pattern(first_word)
        else:
            # The look-behind follows the word, because a pattern that starts with a literal is searched far faster.
            literal = re.escape(first_word)
            pattern = f"{literal}(?<![^ ]{literal})"
        for word in later_words:
            if self._matches_by_stem(word):
                # `forms_pattern` leaves out the first letter of `oedema` or `aetiology`.
                pattern += f" +[ao]?{forms_pattern(word)}"
            else:
                pattern += f" +{re.escape(word)}"
        return re.compile(pattern + "(?![^ ])")


@dataclass(frozen=True)
class Query:
    """The terms to search for, and whether a paper must have all of them or any."""

    terms: tuple[Term, ...]
    needs_all: bool
    hints: tuple[Term, ...] = ()
    """Terms that only rank, such as `vitamin A` or `type I`. The letter alone is a stop word, which would not."""

    @classmethod
    def parse(cls, text: str, mode: Mode = "all_terms", *, stemming: bool = False, argument: str = "query") -> "Query":
        """Read the user's text. `argument` is what a refusal calls it."""
        term_words = _split_into_terms(text) if len(text) <= MAX_CHARACTERS else []
        max_terms = MAX_TERMS
        if mode == "question":
            term_words = _question_terms(term_words)
            max_terms = MAX_QUESTION_TERMS
            stemming = True
        has_long_term = any(len("".join(words)) > MAX_TERM_CHARACTERS for words in term_words)
        if has_long_term or not 0 < len(term_words) <= max_terms:
            raise UserError(
                f"invalid_{argument}",
                f"{argument} must have 1 to {max_terms} words or numbers, of at most {MAX_TERM_CHARACTERS} characters "
                f"each and {MAX_CHARACTERS} in all.",
            )
        if mode == "phrase":
            phrase = Term.of(term_words, stemming)
            return cls((phrase,), needs_all=True)
        # Two forms of one stem have the same expression, and count as one term.
        by_expression = {}
        for words in term_words:
            term = Term.of([words], stemming)
            by_expression[term.expression] = term
        names = [Term(words, stemming) for words in _names_with_letter(text, term_words)]
        hints = tuple(name for name in names if name.expression not in by_expression)
        return cls(tuple(by_expression.values()), needs_all=mode == "all_terms", hints=hints)

    @cached_property
    def telling(self) -> tuple[Term, ...]:
        """The terms that rank. Stop words do so only if the query has nothing else."""
        content_terms = tuple(term for term in self.terms if not term.is_small)
        if content_terms or self.hints:
            return content_terms + self.hints
        return self.terms

    def expression(self, column: str) -> str:
        """Return the FTS5 syntax for this query on one column."""
        operator = " AND " if self.needs_all else " OR "
        terms = operator.join(f"({term.in_any_spelling})" for term in self.terms)
        return f"{column} : ({terms})"

    def matches(self, text: str) -> bool:
        """Return whether the text matches, as it would in the index."""
        tokens = stream(text)
        places_of_each = (term.find(tokens) for term in self.terms)
        return all(places_of_each) if self.needs_all else any(places_of_each)

    def may_match(self, text: str) -> bool:
        """Return False only if no stretches of the text can match, however they are joined."""
        tokens = stream(text)
        has_each = (term.may_be_in(tokens) for term in self.terms)
        return all(has_each) if self.needs_all else any(has_each)


def _split_into_terms(text: str) -> list[Words]:
    """Return the tokens of each term in the text.

    `COVID-19` and `12,345` are one term each, and so is a run of a script that has a token for each character.
    """
    terms: list[Words] = []
    for word in _BETWEEN_WORDS.split(text):
        terms_before_word = len(terms)
        for piece in _JOINER.split(word):
            follows_joiner = len(terms) > terms_before_word
            follows_unspaced = False
            for token in stream(piece).split():
                is_unspaced = bool(UNSPACED_CHARACTER.match(token))
                if follows_joiner or (follows_unspaced and is_unspaced):
                    terms[-1] += (token,)
                else:
                    terms.append((token,))
                follows_joiner = False
                follows_unspaced = is_unspaced
    return terms


def _question_terms(terms: list[Words]) -> list[Words]:
    """Return what a question asks about: its terms once each, without stop words if it has any others.

    A question's wording is not the paper's, so only names such as `IL-6` stay joined.
    """
    loose: list[Words] = []
    for words in terms:
        if len(words) > 2 and any(map(UNSPACED_CHARACTER.match, words)):
            loose += pairwise(words)
        elif all(map(has_forms, words)):
            loose += [(word,) for word in words]
        else:
            loose.append(words)
    content_terms = [words for words in loose if not STOP_WORDS.issuperset(words)]
    if not content_terms:
        return loose
    return list(dict.fromkeys(content_terms))


def _names_with_letter(text: str, terms: list[Words]) -> list[Words]:
    """Return each name such as `vitamin A` that is one of the terms with a letter after it."""
    names: list[Words] = []
    for groups in _NAME_WITH_LETTER.findall(text):
        words = tuple(stream(" ".join(groups)).split())
        if words[:-1] in terms and words[0] not in STOP_WORDS and words not in names:
            names.append(words)
    return names
