"""Tell which of the record's outcomes some words name, or that they name one which the record lacks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from citeproof.rules.binding.names import is_same_time, times
from citeproof.rules.binding.terms import without_times
from citeproof.rules.manuscript.numbers.words import ABBREVIATION, Words, words_abbreviated, words_in_order

_LEAST_SHARE = 0.5
"""How much of an outcome's name must be there."""
_OF_ANY_RESULT = """
    absolute adjusted advantage after against all-cause alone analyses answer any applying assessed associated assuming
    asymmetric asymmetry available average baseline before benefit better bias cases certainty chance change changed chi
    clear clearly combined combining common comparable compatible conclusion confirmed considerable consistent
    contributed contributing control day developed df difference direction double doubled effect egger eight eleven
    eligible estimate even events evidence evident excluding exclusion experienced extreme favour favoured favouring
    feel felt fewer final finding five fixed fixed-effect forest four frequency frequent funnel gain grade haenszel
    halved harm hazard heterogeneity high hour improved improvement incidence included increased interaction
    intervention irr large larger largest leaving less level likelihood likely little long longer low main mantel md
    measure measured meta meta-analysis minute model moderate modest month most nine no nor not number occurrence odds
    often omission omitted omitting one outcome participants people peto pi picture placebo plot point pooled pooling
    prediction prevent primary probability proportion protective provided quality random random-effects randomised rate
    ratio rct rcts rd receiving reduced reduction relative remained reml removal removing risk robust same score
    secondary sensitivity seven shorter similar six size slightly small smaller smd squared standardised stronger
    subgroup substantial summary tau ten terms test therapy three total treatment turn twelve two uncertain unchanged
    unclear usual versus week weighted without wmd worse year
"""
_QUALIFIERS = "serious severe major minor non"
"""An outcome with one of these is another than that without it."""
_OFTEN_LEFT_OUT = "length intensity severity scale symptoms"
_ENDS_A_NAME = ("quality", "score", "scores", "rate", "rates", "level", "levels", "events", "incidence", "risk")
_SAME = {"mortality": "death", "died": "death", "dying": "death", "falls": "accidental falls"}
"""Alone, `falls` would be taken for a word of direction."""
_TOKEN = re.compile(r"[^\W\d_]+|[^\s\w-]|\d+")
_WHEN = re.compile(r"(?i)\b(?:at|after|within) [\w -]{1,20}|\b\d+-(?:day|week|month|year)")
_NO_NOUN = re.compile(r"[a-z]{3}(?:ed|ly)$")
_NAMES_NEXT = re.compile(
    r"""(?: on|of|for|in|to|more|fewer|less|lower|higher|better|affect\w*|report\w*|prevent\w*|alter\w*|chang\w*
          |(?:reduc|increas|decreas|improv|rais|halv|doubl|caus)\w+|lower\w+|shorten\w*|cut )""",
    re.VERBOSE,
)
_EFFECT_ON = re.compile(r"(?:reduc|increas|decreas|improv|lower|prevent|shorten)(?:ed|es|s)|affect(?:ed)?")
_NAMES_LAST = re.compile(r"was|were|did|fell|rose|[:(\[]|(?:occurr|improv|increas|decreas|differ)ed")


@lru_cache(maxsize=4096)
def keys(text: str) -> Words:
    """Return the telling words of a text, as they are compared."""
    words = _TOKEN.findall(re.sub(r"iness\b", "y", text.lower()))  # drowsiness, drowsy
    return frozenset(words_in_order(" ".join(_SAME.get(word, word) for word in words)))


@dataclass(frozen=True)
class Naming:
    """What some words say of the outcome."""

    outcomes: tuple[str, ...] = ()
    """Those that fit best."""
    is_foreign: bool = False
    """Whether they name something else where an outcome would stand."""


class Outcomes:
    """The outcomes of a record."""

    def __init__(self, names: Iterable[str], other_names: Iterable[str]) -> None:
        """`other_names` are the record's names of what is no outcome: arms, subgroups and studies."""
        self._common = keys(_OF_ANY_RESULT)
        self._other_names = keys(" ".join(other_names))
        self._known = self._common | self._other_names
        self._keys = {name: self._telling(name) for name in names}

    def _telling(self, name: str) -> Words:
        bare = without_times(re.sub(r"\(.*\)", "", name))
        return keys(bare) - self._common - keys(_OFTEN_LEFT_OUT) or keys(bare)

    def unexplained(self, text: str) -> Words:
        """Return the words of a text that are of no outcome, arm or subgroup, and not the words of any result."""
        return keys(text).difference(self._known, *self._keys.values())

    def named(self, text: str) -> Naming:
        """Return the outcomes that a text names. Of several that are all named in full, the last counts."""
        tokens = _TOKEN.findall(text.lower())
        fits = {name: fit for name in self._keys if (fit := self._fit(name, text, tokens))}
        if not fits:
            return Naming(is_foreign=any(self._foreign_words(tokens)))
        # Initials may fit by chance, so a name that is written out comes first.
        fits = {name: fit for name, fit in fits.items() if self._keys[name] & keys(text)} or fits
        best = max(fits.values())
        _, end, _ = best
        if any(_EFFECT_ON.fullmatch(last) for last, _ in self._foreign_words(tokens[end:])):
            return Naming(is_foreign=True)  # In delirium, tea reduced agitation.
        return Naming(tuple(name for name, fit in fits.items() if fit == best))

    def first_named(self, texts: Iterable[str]) -> Naming:
        """Return what the first of these texts says that names any outcome, be it recorded or not."""
        namings = map(self.named, texts)
        return next((naming for naming in namings if naming.outcomes or naming.is_foreign), Naming())

    def _fit(self, name: str, text: str, tokens: list[str]) -> tuple[float, int, int] | None:
        """Return the share of a name's telling words that the text has, where they end, and how near the name is."""
        wanted = self._keys[name]
        initials = {
            short.lower()
            for short in ABBREVIATION.findall(text)
            if f"({short})" in name or (keys(short) - self._common and words_abbreviated(short, name) >= wanted)
        }
        places = [place for place, token in enumerate(tokens) if keys(token) & wanted or token in initials]
        own = self._known | keys(name) | keys(" ".join(initials))
        mentions = [mention for mention in _runs(places, tokens) if not _is_qualified(mention, tokens, own)]
        if not mentions:
            return None
        found = wanted if initials else wanted & keys(" ".join(tokens[place] for run in mentions for place in run))
        nouns = [word for word in map(keys, _TOKEN.findall(name)) if word & wanted][-1:]
        has_noun = all(noun <= found for noun in nouns)
        following = [token for token in tokens[mentions[-1][-1] + 1 :] if token != "the"][:2]
        if found != wanted and following[:1] == ["in"] and keys(" ".join(following)) - own:
            return None  # A `stay in intensive care` is no `hospital stay`.
        if len(found) < _LEAST_SHARE * len(wanted) or not has_noun or (wanted - found) & keys(_QUALIFIERS):
            return None
        return len(found) / len(wanted), mentions[-1][-1], len(keys(name) & keys(text)) - len(keys(name) - keys(text))

    def _foreign_words(self, tokens: list[str]) -> Iterator[tuple[str, str]]:
        """Yield each unknown word that stands where an outcome would, after the word before it."""
        telling = [token for token in tokens if token not in ("the", "a", "an")]
        of_outcomes = frozenset().union(*self._keys.values())
        for place, (last, token) in enumerate(pairwise(["", *telling]), 1):
            following = next((word for word in telling[place:] if word not in _ENDS_A_NAME), "")
            is_in_place = _NAMES_NEXT.fullmatch(last) or _NAMES_LAST.fullmatch(following) or keys(token) & of_outcomes
            ends_a_name = bool(keys(last) & (self._other_names - self._common))  # medical wards
            if is_in_place and not ends_a_name and keys(token) - self._known and not _NO_NOUN.search(token):
                yield last, token


def _runs(places: list[int], tokens: list[str]) -> list[list[int]]:
    """Join the places that follow each other, or have only `of` between them."""
    runs: list[list[int]] = []
    for place in places:
        if runs and tokens[runs[-1][-1] + 1 : place] in ([], ["of"]):
            runs[-1].append(place)
        else:
            runs.append([place])
    return runs


def _is_qualified(mention: list[int], tokens: list[str], known: Words) -> bool:
    """Return whether a word beside a name makes another outcome of it: `cardiac mortality`, `duration of delirium`."""
    before = tokens[: mention[0]]
    if before[-1:] == ["of"]:
        before.pop()
    neighbours = [*before[-1:], *tokens[mention[-1] + 1 : mention[-1] + 2]]
    return any(keys(word) - known and not _NO_NOUN.search(word) for word in neighbours)


def is_other_time(text: str, recorded: str) -> bool:
    """Return whether a text names points in time, and a recorded name has only others."""
    pairs = [(ours, theirs) for ours in times("; ".join(_WHEN.findall(text))) for theirs in times(recorded)]
    return bool(pairs) and not any(is_same_time(*pair) for pair in pairs)
