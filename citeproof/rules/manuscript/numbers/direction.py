"""Find an estimate whose sentence words it in the opposite direction: `increased delirium (RR 0.60)`."""

import re
from collections.abc import Iterator

from citeproof.rules.manuscript.numbers.listing import read_statement
from citeproof.rules.manuscript.numbers.model import Span, Statement
from citeproof.rules.numbers import Reading
from citeproof.rules.numbers.terms import DIFFERENCES, RATIOS

_CHANCE = r"(?:\ \w+)?\ (?:risk|odds|hazard|rate|incidence|likelihood|chance)s?\b"
_OFTEN = r"\ (?:likely|common|frequent|often)"
_DIRECTION = re.compile(
    rf"""\b(?: (?P<up> increas(?:e[sd]?|ing)\b | rais(?:e[sd]?|ing)\b | doubled | prolonged | lengthened | rose\b
                     | (?:higher|greater){_CHANCE} | more{_OFTEN} | (?:was|were)\ (?:\w+ly\ )?(?:higher|longer) )
             | reduc(?:e[sd]?|ing|tion)\b | decreas(?:e[sd]?|ing)\b | lower(?:s|ed|ing)\b | halved | prevented
             | lower{_CHANCE} | less{_OFTEN} | (?:was|were)\ (?:\w+ly\ )?lower | fewer )""",
    re.VERBOSE | re.IGNORECASE,
)
_MAY_TURN_IT = re.compile(
    r"(?i)\b(?:no|not|nor|neither|without|whether|but|inverse\w*|protect\w*|survival|time to|lower|low|less)\b|n['’]t\b"
)
"""With one of these, the word of direction may be denied, or be of something else than the estimate is."""
_AGAINST = re.compile(r"(?i)\b(?:than|versus|vs|against|relative to|compared (?:with|to))\b[^,]*")
_COMPARATOR = re.compile(r"(?i)\b(?:placebo|control|sham|comparator|usual care|standard care)")


def contrary_estimates(statement: Statement) -> Iterator[Span]:
    """Yield each ratio or signed difference that goes one way, while the words before it plainly go the other."""
    sentence = read_statement(statement)
    start = 0
    for result in sentence.results:
        estimate = result.value
        if estimate.role == "estimate":
            words = sentence.between(start, estimate.span[0])
            start = estimate.span[1]
            if _direction_of(estimate) * _direction_in(words) < 0:
                yield estimate.span


def _direction_of(estimate: Reading) -> int:
    """Return 1 for up, −1 for down, or 0. The size of a fall is often written without its minus."""
    if estimate.measure in RATIOS:
        return (estimate.value > 1) - (estimate.value < 1)
    return -1 if estimate.measure in DIFFERENCES and estimate.value < 0 else 0


def _direction_in(words: str) -> int:
    """Return the direction of the only such word, unless it is said of the comparator or may be turned."""
    found = list(_DIRECTION.finditer(words))
    others = _AGAINST.sub("", _DIRECTION.sub("", words))
    if len(found) != 1 or _MAY_TURN_IT.search(others) or _COMPARATOR.search(others):
        return 0
    return 1 if found[0]["up"] else -1
