"""Reduce a passage to the words that say what it is about, so that a paraphrase shares them with its source."""

import re
from functools import lru_cache

from citeproof.rules.binding.names import abbreviated, role_named
from citeproof.rules.binding.terms import Term, stem_of, terms

Words = frozenset[str]

COMPARATOR = "<comparator>"
ROLES = frozenset({"<intervention>", COMPARATOR})
"""The words that stand for any name of an arm with that role."""

_SHORTEST_ROOT = 4
"""In letters."""
_HALF_MONTH = 15
"""In days. From four weeks on, times are compared in half months, so that 12 weeks are 3 months."""
_FOUR_WEEKS = 28
_LONGEST_ARM_NAME = 12
"""In words. A longer phrase that mentions a placebo is about more than that arm."""

ABBREVIATION = re.compile(r"\b[A-Z][a-z]?[A-Z][A-Za-z\d]{0,5}\b")
_WORD = re.compile(r"[^\W\d_]{2,}")
_PIECE = re.compile(r"\S.{0,300}(?!\S)", re.DOTALL)
_NO_LABEL = re.compile(r"(?i:\b(?:total of|in total|events ?/ ?total)\b)|^A (?=[a-z])")
_SUFFIX = re.compile(r"(?:at|is|isat|t)?(?:ion|iv|ment|al|ic|it|l|en[ct]|an[ct]|er)?t?$")
_STOP_WORDS = """
    a about above according across al all almost also although among an and another any approximately are arm
    around as at author be because been being below between both but by can ci compared comparison confidence
    corresponding could data demonstrated did do does during each either et fig figure finding for found from further
    furthermore group had has have having however if in indicated interval into iqr is it its just like may mean median
    might more moreover most much nearly noted observed occurred of on only or other our out over overall per percent
    range reported respectively result revealed roughly same sd se seen sem showed shown significant significantly
    similar since so some statistically study such sup sub table than that the their them then there these they this
    those though through thus to under up upon us value versus very vs was we well were what when where whereas
    which while whilst who whom whose with within would average br hr rr cent
    analysis article came gave give given investigator paper recorded researcher stated trial work
    affected colleagues developed experienced got held led made make many reached take taken taking took use used using
"""
_OF_ANY_SUBJECT = "not increased reduced after before rate people risk"
_SYNONYMS = {
    "people": "patients participants subjects individuals persons respondents volunteers adults members",
    "enrolled": "recruited included enrolment enrollment participated recruitment",
    "randomised": "allocated assigned randomly randomisation",
    "reduced": "decreased fell dropped declined lower lowered fall",
    "increased": "rose higher greater raised rise",
    "age": "aged old ages",
    "death": "die dying fatal",
    "male": "boys males",
    "female": "girls females",
    "birth": "delivery born",
    "duration": "lasted lasting",
    "child": "children",
    "infant": "babies baby neonates newborns",
    "discontinued": "stopped quit withdrew withdrawal withdrawn dropout",
    "year": "yr yrs",
    "hour": "hrs",
    "minute": "min mins",
}


def _root(stem: str) -> str:
    """Return a stem without the suffix that makes another part of speech of it."""
    word = re.sub("(?<=[a-z]{3})(?:e|(?<![su])s)$", "", stem).replace("spond", "spons")
    root = _SUFFIX.sub("", word, count=1)
    return root if len(root) >= _SHORTEST_ROOT else word


@lru_cache(maxsize=1)
def _stop_stems() -> Words:
    return frozenset(stem_of(word) for word in _STOP_WORDS.split())


@lru_cache(maxsize=1)
def _same_stems() -> dict[str, str]:
    return {stem_of(other): stem_of(word) for word, others in _SYNONYMS.items() for other in others.split()}


@lru_cache(maxsize=50_000)
def _key(stem: str) -> str:
    """Return what a stem is compared by, or nothing if it tells nothing."""
    return "" if stem in _stop_stems() else _root(_same_stems().get(stem, stem))


@lru_cache(maxsize=50_000)
def _key_of_word(word: str) -> str:
    return _key(stem_of(word))


def words_in_order(text: str) -> list[str]:
    """Return the telling words of a text. This is quick enough for a whole paper, and passes over numbers."""
    return list(filter(None, map(_key_of_word, _WORD.findall(text.lower()))))


@lru_cache(maxsize=4096)
def label_words(label: str) -> Words:
    """Return the telling words of a label, with its numbers, letters and times, and the role of an arm."""
    keys = set(terms_in_order(label))
    if len(label.split()) <= _LONGEST_ARM_NAME and (role := role_named(label)):
        keys.add(f"<{role}>")
    return frozenset(keys)


def terms_in_order(text: str) -> list[str]:
    """Return the telling words of a text with its numbers, letters and times."""
    pieces = _PIECE.findall(_NO_LABEL.sub("", text))
    return list(filter(None, (_key_of_term(term) for piece in pieces for term in terms(piece))))


@lru_cache(maxsize=4096)
def words_abbreviated(short: str, text: str) -> Words:
    """Return the words of a text whose initials are this abbreviation, or none."""
    spelt_out = (abbreviated(short, piece) for piece in _PIECE.findall(text))
    return frozenset(map(_key_of_term, next(filter(None, spelt_out), ()))) - {""}


def subject_words(words: Words) -> Words:
    """Return those words that may name an outcome or a group, without numbers and such words as `not` and `higher`."""
    return frozenset(word for word in words if len(word) > 1 and word.isalpha()) - label_words(_OF_ANY_SUBJECT)


def with_roles(words: list[str]) -> list[str]:
    """Return the words with the role of an arm after each that names one, as `placebo` does."""
    return [each for word in words for each in (word, *_roles_by_word().get(word, ()))]


@lru_cache(maxsize=1)
def _roles_by_word() -> dict[str, Words]:
    names = (
        "placebo",
        "control",
        "sham",
        "comparator",
        "usual care",
        "waitlist",
        "intervention",
        "experimental",
        "active",
    )
    return {terms_in_order(name)[0]: label_words(name) & ROLES for name in names}


def _key_of_term(term: Term) -> str:
    if term.days is not None:
        is_long = term.days >= _FOUR_WEEKS
        return f"<{_HALF_MONTH * round(term.days / _HALF_MONTH) if is_long else term.days:g} days>"
    if term.is_filler:
        return ""
    if len(term.text) == 1:
        return "" if term.text in "np" else term.text
    return _key_of_word(term.text) if term.is_capitals else _key(term.text)
