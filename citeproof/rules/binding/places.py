"""Say whether a cell is the one that an entry describes: by outcome, subgroup, time, model and kind of value.

The names are in the caller's own words. So a cell is wrong only if another of its row or column fits them better.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from citeproof.rules.binding.arm_places import ArmPlaces
from citeproof.rules.binding.labels import (
    column_kind,
    says_adjusted,
    says_baseline,
    says_change,
    says_later,
    says_total,
    subject,
    time_points,
    without_remarks,
)
from citeproof.rules.binding.names import fit, is_same_time, overlap
from citeproof.rules.binding.terms import plain
from citeproof.rules.entry import Entry
from citeproof.rules.tables.model import Cell, Piece, Table
from citeproof.rules.tables.surroundings import mark_of, marks_in

_HALF = 0.5
_IMPLIED = "intake consumption sex gender"
"""Words that a label may leave unsaid, as `Vegetables` does for vegetable intake."""
_COMPOSITE = re.compile(r"(?i)\b(?:or|and|composite|combined)\b|/")
"""The parts of such an outcome have rows of their own, which fit its name without being it."""
_ADJUSTED_FOR = re.compile(r"(?i)\badjusted for (?!multipl|cluster)")
_INSTRUMENT = re.compile(r"\b[A-Z]{2,}(?:-?(?:\d+|[A-Z]+))?\b")
_ONLY_AFTER = re.compile(r"(?i)post(?:[- ]?(?:test|treatment|intervention))?")


@dataclass(frozen=True)
class _Side:
    """What a cell's row or its column says of it, besides its arm."""

    pieces: tuple[str, ...]
    """The labels that may name it alone."""
    whole: str
    group: str = ""


class _Rival(NamedTuple):
    """Another cell of the same row or column, for the same arm."""

    own: _Side
    other: _Side
    is_in_row: bool


class Places:
    """An entry beside the labels of one table."""

    def __init__(self, entry: Entry, table: Table) -> None:
        self.entry = entry
        self.table = table
        self.arms = ArmPlaces(entry.arms, table)
        self.times = time_points(entry.timepoint or "") or time_points(f"{entry.outcome} {entry.result_label or ''}")
        self.names = {"outcome": entry.outcome, "subgroup": entry.subgroup, "result": entry.result_label}
        if not time_points(entry.timepoint or ""):
            self.names["time point"] = entry.timepoint
        self._rivals: dict[Cell, list[_Rival]] = {}

    def misfit(self, cell: Cell, is_effect: bool) -> str | None:
        """Return what speaks against the cell's row or column, as the end of a sentence."""
        names = {facet: name for facet, name in self.names.items() if name}
        if is_effect and (intervention := self._intervention()):
            names["intervention"] = intervention
        for facet, name in names.items():
            for rival in self._rivals_of(cell):
                if self._is_better(name, rival, cell) and not self._is_worse(list(names.values()), name, rival):
                    return _instead(rival, f'the {facet} "{name}"')
        return self.time_misfit(cell)

    def _intervention(self) -> str | None:
        named = [arm.name for arm in self.entry.arms if arm.role == "intervention"]
        return named[0] if len(named) == 1 else self.entry.intervention

    def time_misfit(self, cell: Cell) -> str | None:
        """Return what speaks against the cell's time."""
        if self._has_time(f"{cell.heading} {cell.full_label}") or self.has_stray_times(cell):
            return None
        for rival in self._rivals_of(cell):
            if _differs_in_time(rival) and self._has_time(rival.other.whole):
                return _instead(rival, "the time point")
        return self._baseline_misfit(cell)

    def _baseline_misfit(self, cell: Cell) -> str | None:
        """Return what shows that a cell is of the baseline, if the entry is of any later time."""
        if not any(time.days for time in self.times) and not says_later(self.entry.timepoint or ""):
            return None
        for rival in self._rivals_of(cell):
            is_time_axis = rival.is_in_row or not subject(rival.own.pieces[-1])
            if is_time_axis and says_baseline(rival.own.whole) and not says_baseline(rival.other.whole):
                return f'for "{plain(rival.own.whole)}", which is before the time point'
        return None

    def _has_time(self, label: str) -> bool:
        return any(is_same_time(time, printed) for time in self.times for printed in time_points(label))

    def has_stray_times(self, cell: Cell) -> bool:
        """Return whether an arm's column has a time in some places and none in another.

        A heading that spans several columns has then been given to the wrong ones.
        """
        headings = [other.heading for other in self.table.row_of(cell) if column_kind(other.heading) == "arm"]
        timed = [heading for heading in headings if time_points(heading)]
        untimed = [heading for heading in headings if heading not in timed and subject(heading)]
        return any(one.endswith(other) for one in timed for other in untimed)

    def kind_misfit(self, cell: Cell) -> str | None:
        """Return what speaks against the cell as a final value, or as a change from the baseline."""
        if self.entry.value_kind is None:
            return None
        own = self._own_words(cell)
        if self.entry.value_kind == "final":
            is_its_name = says_change(self.entry.outcome)  # Global impression of change
            is_change = says_change(own) and not is_its_name
            return f'for "{plain(own)}", which is a change and no final value' if is_change else None
        if says_change(f"{cell.full_label} {cell.heading}"):
            return None
        for rival in self._rivals_of(cell):
            if says_change(rival.other.whole) and (rival.is_in_row or _has_same_subject(rival)):
                return _instead(rival, "a change from baseline")
        return None

    def model_misfit(self, cell: Cell) -> str | None:
        """Return what speaks against the cell as an adjusted estimate, or as a crude one."""
        if self.entry.is_adjusted is None:
            return None
        entered = "an adjusted estimate" if self.entry.is_adjusted else "a crude estimate"
        own = self._own_words(cell)
        printed = says_adjusted(own)
        if printed is not None:
            return None if printed == self.entry.is_adjusted else f'for "{plain(own)}", not as {entered}'
        if not self.entry.is_adjusted:
            is_adjusted = self._is_adjusted_by_note(cell)
            return f'for "{plain(own)}", whose footnote says that it is adjusted' if is_adjusted else None
        if "<sup>" in own or "model" in own.lower():
            return None  # A footnote may say what it is adjusted for.
        for rival in self._rivals_of(cell):
            if rival.is_in_row and says_adjusted(rival.other.whole):
                return _instead(rival, entered)
        return None

    def _is_adjusted_by_note(self, cell: Cell) -> bool:
        marks = marks_in(cell.heading)
        notes = [note.text for note in self.table.notes if mark_of(note) in marks]
        return any(says_adjusted(note) and _ADJUSTED_FOR.search(note) for note in notes)

    def _own_words(self, cell: Cell) -> str:
        """Return the labels that surely hold for the cell. A group may have ended above it."""
        return cell.label if cell.is_heading_doubtful else f"{cell.label} / {cell.heading}"

    def _rivals_of(self, cell: Cell) -> list[_Rival]:
        if cell not in self._rivals:
            self._rivals[cell] = list(self._find_rivals(cell))
        return self._rivals[cell]

    def _find_rivals(self, cell: Cell) -> Iterator[_Rival]:
        own_row = self._row_side(cell)
        for other in self.table.column_of(cell):
            if other is not cell and other.text and self.arms.are_of_one_arm(cell, other):
                yield _Rival(own_row, self._row_side(other), is_in_row=False)
        if cell.is_heading_doubtful:
            return
        for other in self.table.row_of(cell):
            is_alike = column_kind(other.heading) == column_kind(cell.heading) and self.arms.are_of_one_arm(cell, other)
            if other is not cell and other.text and is_alike:
                yield _Rival(_column_side(cell), _column_side(other), is_in_row=True)

    def _row_side(self, cell: Cell) -> _Side:
        arm = self.arms.row_label(cell) if self.arms.are_rows else None
        labels = [piece.text for piece in cell.labels if piece.text != arm]
        group = [piece.text for piece in cell.group if piece.text != arm]
        # A row such as `Mean (SD)`, `Week 12` or `Overall` is named by its group, as is one that other groups have too.
        is_named = any(subject(label) and not says_total(label) for label in labels)
        naming = labels if is_named and len(self._groups_by_label[cell.label]) == 1 else group + labels
        return _Side(tuple(naming) or ("",), " / ".join(group + labels), " / ".join(group))

    @cached_property
    def _groups_by_label(self) -> dict[str, set[tuple[Piece, ...]]]:
        groups = defaultdict(set)
        for cell in self.table.cells:
            groups[cell.label].add(cell.group)
        return groups

    def _is_better(self, name: str, rival: _Rival, cell: Cell) -> bool:
        """Return whether the name clearly fits the rival better than the cell."""
        topic = subject(name)
        across = cell.full_label if rival.is_in_row else cell.heading
        if not topic or overlap(topic, across).name_share == 1:
            return False
        if _fits_only_their_group(topic, rival):
            return False
        is_copied = any(fit(name, piece) == 1 for piece in rival.other.pieces)
        if is_copied and all(overlap(name, piece).name_share < 1 for piece in rival.own.pieces):
            return _exactness(topic, rival.own) == 0 or not _has_same_subject(rival)
        own_exactness = _exactness(topic, rival.own)
        if _exactness(topic, rival.other) != own_exactness:
            return _exactness(topic, rival.other) > own_exactness
        if _COMPOSITE.search(topic):
            return False
        return self._has_more(topic, rival, across) or self._is_named_by_a_part(topic, rival)

    def _is_named_by_a_part(self, topic: str, rival: _Rival) -> bool:
        """Return whether the rival is just what a topic is but for its instrument, and the cell has nothing of it.

        An example is `Vitality` for `SF-36 vitality` or `Vitality (SF-36)`. The instrument alone may name it too.
        """
        instrument = _INSTRUMENT.search(topic)
        if instrument is None or overlap(topic, rival.own.whole).explained:
            return False
        rest = topic.replace(instrument[0], " ")
        is_of_the_table = overlap(instrument[0], " ".join(note.text for note in self.table.notes)).name_share == 1
        return bool(_exactness(instrument[0], rival.other) or (is_of_the_table and _exactness(rest, rival.other)))

    def _has_more(self, topic: str, rival: _Rival, across: str) -> bool:
        """Return whether the rival has all that the cell has of a topic, and most of the rest, and little else."""
        own = overlap(topic, subject(rival.own.whole))
        other = overlap(topic, subject(rival.other.whole))
        if not other.explained > own.explained:
            return False
        titles = [piece.text for piece in (self.table.caption, *self.table.corner) if piece]
        elsewhere = frozenset().union(*(overlap(topic, label).explained for label in (across, *titles, _IMPLIED)))
        share = other.name_share * len(other.explained | elsewhere) / len(other.explained)
        if share <= _HALF:
            return False
        if own.explained:
            return other.label_share >= own.label_share
        crossing = overlap(topic, across)
        if crossing.explained and math.isclose(crossing.name_share + other.name_share, 1):
            elsewhere = crossing.explained  # The row and the rival column make up the name between them.
        own_words = subject(rival.own.whole).split()
        for piece in rival.other.pieces:
            telling = " ".join(word for word in subject(without_remarks(piece)).split() if word not in own_words)
            found = overlap(topic, telling)
            if found.label_share > _HALF and found.explained - elsewhere:
                return True
        return False

    def _is_worse(self, names: list[str], better_name: str, rival: _Rival) -> bool:
        """Return whether the cell has something of another name, or the time, that the rival lacks."""
        for name in names:
            topic = subject(name)
            lacking = overlap(topic, rival.own.whole).explained - overlap(topic, rival.other.whole).explained
            if lacking and name != better_name:
                return True
        return rival.is_in_row and self._has_time(rival.own.whole) and not self._has_time(rival.other.whole)


def _column_side(cell: Cell) -> _Side:
    return _Side(tuple(piece.text for piece in cell.headings) or ("",), cell.heading)


def _exactness(topic: str, side: _Side) -> int:
    """Return 2 if a label is about just this topic, 1 if it is so but for its brackets, and otherwise 0."""
    labels = (*side.pieces, side.whole)
    if any(fit(topic, subject(label)) == 1 for label in labels):
        return 2
    return int(any(fit(topic, subject(without_remarks(label))) == 1 for label in labels))


def _differs_in_time(rival: _Rival) -> bool:
    """Return whether the cell has a time of its own, and the rival is of the same thing."""
    if _ONLY_AFTER.fullmatch(plain(rival.own.pieces[-1])):
        return rival.own.group == rival.other.group
    return bool(time_points(rival.own.whole)) and (rival.is_in_row or _has_same_subject(rival))


def _fits_only_their_group(topic: str, rival: _Rival) -> bool:
    """Return whether two rows are of one group, and the rival has no more of the topic than that group's label."""
    group = rival.own.group
    if not group or group != rival.other.group:
        return False
    return overlap(topic, subject(rival.other.whole)).explained <= overlap(topic, group).explained


def _has_same_subject(rival: _Rival) -> bool:
    own = subject(rival.own.whole)
    other = subject(rival.other.whole)
    return own == other or fit(own, other) == 1


def _instead(rival: _Rival, entered: str) -> str:
    where = "column" if rival.is_in_row else "row"
    return f'in the {where} "{plain(rival.own.whole)}", but {entered} fits the {where} "{plain(rival.other.whole)}"'
