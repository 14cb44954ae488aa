"""Decide whether a draft gives a printed number to another arm, row or time than the paper does.

Names are compared and never judged: a label speaks against a number only where a neighbour's label fits it better.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from citeproof.rules.manuscript.numbers.findings import Finding
from citeproof.rules.manuscript.numbers.passages import Passage, cell_label
from citeproof.rules.manuscript.numbers.search import Search
from citeproof.rules.manuscript.numbers.values import is_rounding, may_be_one_part
from citeproof.rules.manuscript.numbers.words import Words, words_in_order
from citeproof.rules.tables.model import Cell

_ROLES = frozenset({"<intervention>", "<comparator>"})
_LEAST_SHARE = 0.5
"""How much of what sets a rival apart the draft must have, to be plainly about it."""
_SAME_WORDING = 0.85
"""The share of a draft's words that a sentence must have, for their order to count."""

_Leaning = Literal["own", "open", "doubtful", "rival"]


class Objection(NamedTuple):
    """A reason to think that the draft speaks of another of the paper's results."""

    rival: Finding | None
    """The result that it plainly speaks of, or None if there is only doubt."""
    passage: Passage


def objection(search: Search, ours: Finding, theirs: Finding, passage: Passage) -> Objection | None:
    """Return what speaks against taking the draft's result for this one of the paper, if anything does."""
    is_doubtful = len(ours.label & _ROLES) == len(theirs.label & _ROLES) == 1 and not ours.label & theirs.label
    plain: list[tuple[int, Objection]] = []
    for rival, leaning, its_passage in _leanings(search, ours, theirs, passage):
        if leaning == "rival":
            fit = len(rival.label & (ours.label | ours.lead)) - len(rival.label - ours.label - ours.lead)
            plain.append((fit, Objection(rival, its_passage)))
        is_doubtful = is_doubtful or leaning == "doubtful"
    if plain:
        return max(plain, key=lambda each: each[0])[1]
    return Objection(None, passage) if is_doubtful else None


def _leanings(
    search: Search, ours: Finding, theirs: Finding, passage: Passage
) -> Iterator[tuple[Finding, _Leaning, Passage]]:
    """Yield the other results of the sentence, the row and the column, with whose the draft's words are."""
    for rival in passage.findings:
        if _is_rival(ours, theirs, rival):
            leaning = _leaning(search, ours, theirs.label, rival.label, passage.text)
            if not theirs.cell:
                leaning = _in_prose(search, ours, (theirs, rival), passage, leaning)
            yield rival, leaning, passage
    for cell in _column(theirs, passage):
        leaning = _leaning(search, ours, theirs.label, cell_label(cell), f"{passage.text} / {cell.full_label}")
        if leaning in ("doubtful", "rival"):
            row = search.paper.passage(search.paper.entry_at(cell.span[0]))
            for rival in row.findings:
                if rival.cell and rival.cell.span == cell.span and _is_rival(ours, theirs, rival):
                    yield rival, leaning, row


def _column(finding: Finding, passage: Passage) -> list[Cell]:
    if not finding.cell or not passage.table:
        return []
    return [cell for cell in passage.table.column_of(finding.cell) if cell.text and cell is not finding.cell]


def _is_rival(ours: Finding, theirs: Finding, other: Finding) -> bool:
    """Return whether another result is of the same kind, and would make the draft wrong."""
    if other is theirs or bool(other.cell) != bool(theirs.cell) or other.kind != theirs.kind:
        return False
    if theirs.kind == "setting" or (not theirs.cell and theirs.units.get(theirs.value) != other.units.get(other.value)):
        return False
    printed = [each.value for each in other.readings]
    is_same = all(any(is_rounding(each.value, value) for value in printed) for each in ours.readings)
    return not is_same and may_be_one_part(theirs.value, other.value)


def _leaning(search: Search, ours: Finding, own: Words, rival: Words, text: str) -> _Leaning:
    """Compare the draft's words with what sets two labels apart. The words nearest to its number come first."""
    own_only = own - rival
    rival_only = rival - own
    for words in (ours.label, ours.lead):
        own_share = _share(search, own_only, words - rival, text)
        rival_share = _share(search, rival_only, words - own, text)
        if own_share and own_share >= rival_share:
            return "own"
        if own_share:
            return "doubtful" if rival_share == 1 and own_share < _LEAST_SHARE else "open"
        if rival_share >= _LEAST_SHARE:
            return "rival"
        if rival_share and (rival_only & words & _ROLES or own_only):
            return "doubtful"
    # The draft says `adverse events`, and the number is that of the serious ones.
    is_narrower = own_only and rival and not rival_only and rival <= ours.label | ours.lead
    return "doubtful" if is_narrower else "open"


def _share(search: Search, label: Words, words: Words, text: str) -> float:
    """Return the share of a label that these words have. To name an arm's role is to name the arm."""
    if label & words & _ROLES:
        return 1
    label -= _ROLES
    if not label:
        return 0
    named = sum(bool(search.spelt_out(frozenset({word}), text) & words) for word in label)
    is_abbreviated = bool((search.spelt_out(label, text) - label) & words)
    return max(named, is_abbreviated) / len(label)


def _in_prose(
    search: Search, ours: Finding, pair: tuple[Finding, Finding], passage: Passage, leaning: _Leaning
) -> _Leaning:
    """Revise a leaning by the draft's other results, since a sentence's labels are less sure than a table's."""
    theirs, rival = pair
    partners = [each for each in search.draft.findings if each is not ours and _has_value_of(each, rival)]
    if not partners:
        if leaning == "rival":
            # The words before a sentence's first value may hold for the others too.
            return "rival" if (rival.label - theirs.label - rival.lead) & (ours.label | ours.lead) else "open"
        is_lead = not (rival.label - theirs.label - rival.lead) & (ours.label | ours.lead)
        return "open" if leaning == "doubtful" and is_lead else leaning

    partner = partners[0]
    is_reversed = (ours.value.span < partner.value.span) != (theirs.value.span < rival.value.span)
    if _has_same_wording(search, passage) and len(partners) == 1:
        if not is_reversed and _short_names(ours, partner) == _short_names(theirs, rival):
            return "own"
        if is_reversed and leaning != "own":
            return "rival"
    if leaning in ("own", "open"):
        return leaning
    if _leaning(search, partner, rival.label, theirs.label, passage.text) in ("rival", "doubtful"):
        return "rival" if leaning == "rival" else "doubtful"
    is_lead = not (rival.label - theirs.label - rival.lead) & ours.label
    return "open" if is_lead or partner.label & ours.label & (rival.label - theirs.label) else "doubtful"


def _short_names(*findings: Finding) -> list[Words]:
    """Return the letters, numbers and times of each label, whose order `_has_same_wording` does not see."""
    return [frozenset(word for word in each.label if len(word) == 1 or not word.isalpha()) for each in findings]


def _has_value_of(ours: Finding, theirs: Finding) -> bool:
    return ours.kind == theirs.kind and any(is_rounding(ours.value.value, each.value) for each in theirs.readings)


def _has_same_wording(search: Search, passage: Passage) -> bool:
    """Return whether the draft has hardly any words but the sentence's, and has them in the same order."""
    printed = words_in_order(passage.text)
    written = words_in_order(search.draft.text)
    shared = [word for word in written if word in printed]
    rest = iter(printed)
    return len(shared) >= _SAME_WORDING * len(written) > 0 and all(word in rest for word in shared)
