"""What the protocol gives a screener: the words to highlight, and the reasons to exclude."""

import re
from collections.abc import Iterable, Mapping

import Stemmer

from citeproof.model.protocol import ProtocolValue
from citeproof.workbench.replies import Term

_WANTED = ("population", "intervention", "comparator", "outcomes", "study_designs", "inclusion_criteria")
_WORD = re.compile(r"[^\W\d_][^\W_]{2,}")
_STOP_WORDS = """
    about after age aged all and another any are article articles been before between both but can compared data did
    does during each either excluded for from had has have include included including into its least less more most non
    not one only other our outcome outcomes over paper papers per published report reported reporting reports results
    studies study such than that the their them there these they this those two under use used using versus was were
    what when where which who will with within without wrong year years
"""
_USUAL_REASONS = ("Wrong population", "Wrong intervention", "Wrong comparator", "Wrong outcome", "Wrong study design")
_LONGEST_REASON = 300


def terms_of(criteria: Mapping[str, ProtocolValue]) -> list[Term]:
    """Return the stems of the criteria's words. Those that only the exclusion criteria have speak against a record."""
    wanted = _stems(text for name in _WANTED for text in _texts(criteria, name))
    unwanted = _stems(_texts(criteria, "exclusion_criteria"))
    return [{"stem": stem, "is_against": stem not in wanted} for stem in sorted(wanted | unwanted)]


def reasons_of(criteria: Mapping[str, ProtocolValue]) -> list[str]:
    """Return the exclusion criteria, and then the usual reasons."""
    own = [text[:_LONGEST_REASON].strip() for text in _texts(criteria, "exclusion_criteria")]
    known = {reason.casefold() for reason in own}
    return own + [reason for reason in _USUAL_REASONS if reason.casefold() not in known]


def _texts(criteria: Mapping[str, ProtocolValue], name: str) -> list[str]:
    value = criteria.get(name) or []
    return value if isinstance(value, list) else [str(value)]


def _stems(texts: Iterable[str]) -> set[str]:
    """Return the stem of each word, less an ending that the stemmer may have added, as in `therapi`."""
    words = set(_WORD.findall(" ".join(texts).lower())) - set(_STOP_WORDS.split())
    stemmer = Stemmer.Stemmer("english")
    stems = {word: stemmer.stemWord(word) for word in words}
    return {stem if word.startswith(stem) else stem[:-1] for word, stem in stems.items()}
