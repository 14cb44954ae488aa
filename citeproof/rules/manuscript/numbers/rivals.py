"""Decide whether a draft gives a printed number to another arm, row or time than the paper does.

Names are compared and never judged: a label speaks against a number only where a neighbour's label fits it better.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from citeproof.rules.binding.labels import column_kind, says_total
from citeproof.rules.manuscript.numbers.findings import Finding, is_fronted
from citeproof.rules.manuscript.numbers.passages import Passage, cell_label
from citeproof.rules.manuscript.numbers.quoted_headings import places_of
from citeproof.rules.manuscript.numbers.search import Search
from citeproof.rules.manuscript.numbers.values import is_rounding, is_whole, may_be_one_part
from citeproof.rules.manuscript.numbers.words import COMPARATOR, ROLES, Words, label_words, subject_words
from citeproof.rules.numbers import Reading
from citeproof.rules.tables.model import Cell

_LEAST_SHARE = 0.5
"""How much of what sets a rival apart the draft must have, to be plainly about it."""
_RARE_WORD = 0.6
"""The weight of a word that about one passage in fifty has."""
_SAME_WORDING = 0.85
"""The share of a draft's words that a sentence must have, for their order to count."""

_Leaning = Literal["own", "open", "doubtful", "rival"]
"""Whose the draft's words are: those of the result with its numbers, of a rival, or of neither."""


class Objection(NamedTuple):
    """A reason to think that the draft speaks of another of the paper's results."""

    rival: Finding | None
    """The result that it plainly speaks of, or None if there is only doubt."""
    passage: Passage


class Standing(NamedTuple):
    """How a printed result stands against its neighbours as the one that the draft means."""

    objection: Objection | None
    is_confirmed: bool
    """Whether the draft has words that tell it from a neighbour."""


def standing(search: Search, ours: Finding, theirs: Finding, passage: Passage) -> Standing:
    """Return what speaks against taking the draft's result for this one of the paper, and whether anything for it."""
    contest = _Contest(search, ours, theirs, passage)
    leanings = [*contest.in_passage(), *contest.in_column()]
    named = ours.label | ours.lead
    if plain := [each for leaning, each in leanings if leaning == "rival"]:
        return Standing(max(plain, key=lambda each: _fit(each.rival, named)), is_confirmed=False)
    is_other_role = len(ours.label & ROLES) == len(theirs.label & ROLES) == 1 and not ours.label & theirs.label & ROLES
    is_confirmed = any(leaning == "own" for leaning, _ in leanings)
    is_doubtful = any(leaning == "doubtful" for leaning, _ in leanings) or (is_other_role and not is_confirmed)
    is_doubtful = is_doubtful or contest.names_another_place() or contest.names_another_row()
    return Standing(Objection(None, passage) if is_doubtful else None, is_confirmed)


def _fit(rival: Finding | None, words: Words) -> float:
    return len(rival.label & words) / (len(rival.label) + 1) if rival else 0


class _Contest:
    """Sets the printed result that has the draft's numbers against each of its neighbours."""

    def __init__(self, search: Search, ours: Finding, theirs: Finding, passage: Passage) -> None:
        self._search = search
        self._ours = ours
        self._theirs = theirs
        self._passage = passage

    def in_passage(self) -> Iterator[tuple[_Leaning, Objection]]:
        """Yield the leaning against each other result of the sentence or the row."""
        for rival in self._passage.findings:
            if self._is_rival(rival) and not self._says_the_same(rival):
                leaning = self._against(rival, self._passage.text)
                yield leaning, Objection(rival, self._passage)

    def in_column(self) -> Iterator[tuple[_Leaning, Objection]]:
        """Yield the leaning against each other cell of the column that the draft names. Only those are read."""
        cell = self._theirs.cell
        if not cell or not self._passage.table:
            return
        paper = self._search.paper
        for other in self._passage.table.column_of(cell):
            text = f"{self._passage.text} / {other.full_label}"
            if other is cell or not other.text or not self._may_be_named(other, text):
                continue
            row = paper.passage(paper.entry_at(other.span[0]))
            for rival in row.findings:
                if rival.cell and rival.cell.span == other.span and not self._says_the_same(rival):
                    yield self._against(rival, text), Objection(rival, row)

    def names_another_place(self) -> bool:
        """Return whether the draft has no word of the cell's row or column, but has a rare one of some other."""
        cell = self._theirs.cell
        table = self._passage.table
        if not cell or not table:
            return False
        search = self._search
        explained = search.spelt_out(self._theirs.label, self._passage.text) | search.paper.title
        others = subject_words(self._ours.label - explained)
        if not cell.heading:
            headings = [piece for each in table.row_of(cell) for piece in each.headings] + list(table.corner[1:])
            if any(others & label_words(piece.text) for piece in headings):
                return True
        row = subject_words(label_words(cell.full_label))
        if not row or any(search.names(search.draft.terms, word, self._passage.text) for word in row):
            return False
        own_row = search.paper.entry_at(cell.span[0])
        rare = {word for word in others - own_row.words - own_row.setting if search.paper.weight(word) >= _RARE_WORD}
        return any(rare & entry.words for entry in search.paper.entries if entry.is_row)

    def names_another_row(self) -> bool:
        """Return whether the draft has a row's whole label, and shares only that table's arms with the passage."""
        search = self._search
        paper = search.paper
        cell = self._theirs.cell
        named = self._ours.label | self._ours.lead
        printed = search.spelt_out(label_words(cell.full_label) if cell else self._passage.words, self._passage.text)
        shared = subject_words(search.draft.words & printed) - paper.title
        own = paper.entry_at(self._passage.span[0])
        explained = search.spelt_out(own.words | self._theirs.label, self._passage.text) | paper.title
        return any(
            label <= named and shared <= row.words - label and paper.weight_of(label - explained) >= _RARE_WORD
            for label, row in paper.row_labels
        )

    def _may_be_named(self, other: Cell, text: str) -> bool:
        label = cell_label(other)
        apart = label - self._theirs.label
        terms = self._search.draft.terms
        if not apart <= terms:
            # To name the arm `Progesterone` is not to name the row `Earlier use of progesterone`.
            terms -= self._passage.heading_words
        return bool(self._search.spelt_out(apart, text) & terms) or self._is_narrower(other, label)

    def _is_rival(self, other: Finding) -> bool:
        theirs = self._theirs
        if other is theirs or bool(other.cell) != bool(theirs.cell) or theirs.kind == "setting":
            return False
        if self._ours.has_interval and theirs.has_interval and not other.has_interval:
            return False
        if theirs.cell and other.cell:
            if column_kind(theirs.cell.heading) != column_kind(other.cell.heading):
                return False
            return other.kind == theirs.kind or all(
                may_be_one_part(self._ours.value, each.value) for each in (theirs, other)
            )
        units = {each.units.get(each.value) for each in (theirs, other)} - {None}
        is_plainer = len(other.readings) < len(theirs.readings) or is_whole(other.value) > is_whole(theirs.value)
        is_stray = other.value.role == "unknown" and is_plainer
        return other.kind == theirs.kind and len(units) <= 1 and not is_stray

    def _says_the_same(self, rival: Finding) -> bool:
        printed = [each.value for each in rival.readings]
        own = [each.value for each in self._ours.readings if self._is_printed(each)]
        return bool(own) and all(any(is_rounding(number, value) for value in printed) for number in own)

    def _is_printed(self, reading: Reading) -> bool:
        return reading.role != "level" and any(may_be_one_part(reading, each) for each in self._theirs.readings)

    def _against(self, rival: Finding, text: str) -> _Leaning:
        labels = _Labels(self._search, self._theirs.label, rival.label, text)
        by_words = self._by_words(labels, rival)
        are_words_enough = subject_words(labels.own_only) and subject_words(labels.rival_only)
        if are_words_enough and by_words in ("own", "rival"):
            return by_words
        by_headings = self._by_headings(rival)
        return by_words if by_headings == "open" or (by_headings, by_words) == ("doubtful", "rival") else by_headings

    def _by_headings(self, rival: Finding) -> _Leaning:
        """Compare two cells of a row by the headings that the draft copies, and by their order."""
        own = self._theirs.cell
        other = rival.cell
        text = self._search.draft.statement.text
        if not own or not other or own.row != other.row or is_fronted(text):
            return "open"
        own_places, rival_places = places_of(own.heading, other.heading, text)
        partner = self._partner(rival)
        if partner and len(own_places) == len(rival_places) == 1:
            is_first = self._ours.value.span < partner.value.span
            return "own" if is_first == (own_places < rival_places) else "doubtful"
        return "open"

    def _by_words(self, labels: "_Labels", rival: Finding) -> _Leaning:
        if self._has_lost_heading(rival):
            return "doubtful"
        partner = self._partner(rival)
        leaning = self._with_partner(labels, rival, partner) if partner else "open"
        is_in_another_row = rival not in self._passage.findings
        return self._alone(labels, rival) if not partner or (leaning == "open" and is_in_another_row) else leaning

    def _has_lost_heading(self, rival: Finding) -> bool:
        """Return whether nothing in the text tells two cells of a row apart, so that either may be the one meant."""
        own = self._theirs.cell
        other = rival.cell
        if not own or not other or own.row != other.row or own.column == other.column:
            return False
        is_alike = (not own.heading and own.label == other.label) or self._theirs.label == rival.label
        return is_alike and rival.value.role == self._theirs.value.role

    def _alone(self, labels: "_Labels", rival: Finding) -> _Leaning:
        """Compare the draft's result with two of the paper, by the words nearest to it that tell them apart."""
        named = self._ours.label | self._ours.lead
        leaning = labels.leaning(self._ours.label)
        leaning = labels.leaning(self._ours.lead) if leaning == "open" else leaning
        if not rival.cell and (self._may_be_another_item(labels, rival) or self._is_of_unnamed_comparator(labels)):
            return "doubtful"
        if not rival.cell and (not self._theirs.label or _may_hold_for_all(labels.rival_only & named, rival)):
            return "open"
        if leaning == "rival" and not rival.cell and not (labels.rival_only - ROLES) <= named:
            return "rival" if labels.rival_only & named & ROLES else "doubtful"
        if leaning != "open":
            return leaning
        if self._is_of_unnamed_group(labels, rival):
            return "doubtful"
        is_named_further_off = rival.cell and labels.leaning(self._search.draft.terms) == "rival" and labels.own_only
        return "doubtful" if is_named_further_off or self._is_narrower(rival.cell, rival.label) else "open"

    def _is_of_unnamed_comparator(self, labels: "_Labels") -> bool:
        """Return whether the number is the control group's, of which the draft says nothing."""
        return COMPARATOR in labels.own_only and COMPARATOR not in self._search.draft.terms

    def _is_of_unnamed_group(self, labels: "_Labels", rival: Finding) -> bool:
        """Return whether the draft names no group, while the number is one group's and its row also has a total."""
        own = self._theirs.cell
        if not own or not rival.cell or own.row != rival.cell.row or not says_total(rival.cell.heading):
            return False
        return not says_total(own.heading) and labels.leaning(self._search.draft.terms) != "own"

    def _may_be_another_item(self, labels: "_Labels", rival: Finding) -> bool:
        """Return whether a list with `respectively` leaves open which value is meant, or gives the time to another."""
        if "respectively" not in self._passage.text or rival.value.role != self._theirs.value.role:
            return False
        terms = self._search.draft.terms
        has_its_time = any(word.endswith(" days>") for word in labels.rival_only & terms)
        return (has_its_time and not labels.own_only & terms) or not (labels.own_only or labels.rival_only)

    def _is_narrower(self, other: Cell | None, rival: Words) -> bool:
        """Return whether the draft says `adverse events`, and the number is that of the serious ones."""
        own = self._theirs.label
        if (cell := self._theirs.cell) and other:
            is_in_row = cell.row == other.row
            own, rival = (label_words(each.heading if is_in_row else each.label) for each in (cell, other))
        named = self._search.draft.terms
        return bool(rival) and rival < own and rival <= named and not (own - rival) & named

    def _partner(self, rival: Finding) -> Finding | None:
        """Return the draft's result that has the rival's value, or else one that repeats its own."""
        start = self._ours.value.span[0]
        is_first = self._theirs.value.span < rival.value.span

        def distance(other: Finding) -> tuple[bool, int]:
            return (start < other.value.span[0]) != is_first, abs(other.value.span[0] - start)

        others = [each for each in self._search.draft.findings if each.value.result != self._ours.value.result]
        for printed in (rival, self._theirs):
            if alike := [each for each in others if _has_value_of(each, printed)]:
                return min(alike, key=distance)
        return None

    def _with_partner(self, labels: "_Labels", rival: Finding, partner: Finding) -> _Leaning:
        """Compare two results of the draft with two of the paper, by the words of each or else by their order."""
        draft = self._search.draft
        is_first = self._ours.value.span < partner.value.span
        is_reversed = is_first != (self._theirs.value.span < rival.value.span)
        is_same_wording = not rival.cell and _has_same_wording(draft.order, self._passage.order)
        if is_same_wording and not is_reversed:
            return "own"

        own = labels.leaning(self._ours.label - partner.label)
        of_partner = labels.turned().leaning(partner.label - self._ours.label)
        if {own, of_partner} == {"rival", "doubtful"}:
            return "rival"
        if own == of_partner != "open":
            return own
        if is_same_wording and _has_value_of(partner, rival):
            return "open" if "own" in (own, of_partner) else "rival"
        if own != "own" and self._is_narrower(rival.cell, rival.label):
            return "doubtful"
        is_named_first = labels.is_own_first(draft.order_with_doses if rival.cell else draft.order)
        if is_named_first is not None:
            if is_named_first == is_first:
                return "own"
            return "doubtful" if "own" in (own, of_partner) or (not rival.cell and not is_reversed) else "rival"
        if "own" in (own, of_partner):
            return "own"
        is_crossed = not _may_hold_for_all(labels.rival_only & self._ours.label, rival) or not _may_hold_for_all(
            labels.own_only & partner.label, self._theirs
        )
        if not rival.cell and not is_crossed:
            return "open"
        if "rival" in (own, of_partner):
            return "rival" if rival.cell and labels.own_only and labels.rival_only else "doubtful"
        is_in_row = rival.cell and rival in self._passage.findings and _has_value_of(partner, rival)
        if is_in_row and own == "open" and labels.leaning(draft.terms) != "open":
            # In `tea eased pain (12% vs 31%)`, the control group comes second. Else the words may be either's.
            second = labels.rival_only if is_first else labels.own_only
            return "own" if COMPARATOR in second - draft.terms else "doubtful"
        return own


class _Labels:
    """What sets two printed labels apart."""

    def __init__(self, search: Search, own: Words, rival: Words, text: str) -> None:
        """The abbreviations of the labels stand in `text`."""
        self._search = search
        self._own = own
        self._rival = rival
        self._text = text
        self.own_only = own - self._spelt_out(rival)
        self.rival_only = rival - self._spelt_out(own)

    def turned(self) -> "_Labels":
        return _Labels(self._search, self._rival, self._own, self._text)

    def leaning(self, words: Words) -> _Leaning:
        """Return whose these words of the draft are."""
        own_share = self._share(self.own_only, words - self._rival)
        rival_share = self._share(self.rival_only, words - self._own)
        if own_share and own_share >= rival_share:
            return "own"
        if own_share:
            return "doubtful" if own_share <= _LEAST_SHARE <= rival_share else "open"
        if rival_share >= _LEAST_SHARE:
            return "rival"
        return "doubtful" if rival_share and self.own_only else "open"

    def is_own_first(self, order: list[str]) -> bool | None:
        """Return whether the draft names the own label before the rival, or None unless one is all before the other."""
        own = self._places(self.own_only, self._rival, order)
        rival = self._places(self.rival_only, self._own, order)
        if not own or not rival or (own[0] < rival[-1] and rival[0] < own[-1]):
            return None
        return own[0] < rival[0]

    def _places(self, label: Words, other: Words, order: list[str]) -> list[int]:
        words = self._spelt_out(label) - self._spelt_out(other)
        return [place for place, word in enumerate(order) if word in words]

    def _spelt_out(self, label: Words) -> Words:
        return self._search.spelt_out(label, self._text)

    def _share(self, label: Words, words: Words) -> float:
        """Return the share of a label that these words have. To name an arm's role is to name the arm."""
        if label & words & ROLES:
            return 1
        label -= ROLES
        return sum(self._search.names(words, word, self._text) for word in label) / len(label) if label else 0


def _may_hold_for_all(words: Words, finding: Finding) -> bool:
    """Return whether these words of a label may be about its whole sentence, as `mortality` is in `mortality was 12%
    with tea, while placebo gave 31%`."""
    return not words or (bool(finding.own) and words <= finding.lead - finding.own)


def _has_value_of(ours: Finding, theirs: Finding) -> bool:
    return any(
        is_rounding(abs(ours.value.value), abs(each.value)) and may_be_one_part(ours.value, each)
        for each in theirs.readings
    )


def _has_same_wording(written: list[str], printed: list[str]) -> bool:
    """Return whether the draft has hardly any words but the sentence's, and has them in the same order."""
    shared = [word for word in written if word in printed]
    rest = iter(printed)
    return len(shared) >= _SAME_WORDING * len(written) > 0 and all(word in rest for word in shared)
