"""Say which arm a cell of a table is printed for. The arms may be the table's columns or its rows."""

import re
from functools import cached_property, lru_cache

from citeproof.rules.binding.labels import abbreviations, column_kind, meaning_of, says_total, subject
from citeproof.rules.binding.names import fit, overlap, role_named, times, without_details
from citeproof.rules.binding.terms import plain
from citeproof.rules.entry import Arm
from citeproof.rules.tables.model import Cell, Table

_FIT_OF_ROLE = 0.5
"""How well `Placebo` fits a comparator of any name."""
_LEAST_FIT = 0.3
"""A name and a label with less in common may share a word by chance."""
_QUALIFIER = re.compile(r"(?i)[+/&]|\b(?:plus|and|with|no|non|not|without)\b")
_ONLY_A_ROLE = re.compile(r"(?i)\W*(?:the )?(?:control|comparator|intervention|experimental)s?(?: group| arm)?\W*")

_SURELY_AN_ARM = re.compile(r"(?i)\W*(?:(?:placebo|sham|control)(?: group| arm)?|(?:group|arm) [A-Z\d])\W*")


class ArmPlaces:
    """The entered arms beside the labels of one table."""

    def __init__(self, arms: tuple[Arm, ...], table: Table) -> None:
        self.arms = arms
        self._notes = " ; ".join(plain(piece.text) for piece in (table.caption, *table.notes) if piece)
        self._entered_words = {word for arm in arms for word in re.findall(r"\w+", arm.name)}
        self._explanations: dict[str, str] = {}
        self.cells = [cell for cell in table.cells if cell.text and column_kind(cell.heading) == "arm"]

    @cached_property
    def are_rows(self) -> bool:
        """Whether the labels of rows name the arms better than the headings do."""
        headings = {cell.heading for cell in self.cells}
        labels = {piece.text for cell in self.cells for piece in cell.group + cell.labels}
        in_rows = self._naming(labels)
        in_headings = self._naming(headings)
        if not in_headings and any(_SURELY_AN_ARM.fullmatch(subject(label)) for label in labels):
            return bool(in_rows)
        return in_rows > in_headings and in_rows >= _FIT_OF_ROLE * min(len(self.arms), 2)

    def _naming(self, labels: set[str]) -> float:
        explained = [self._explained(label) for label in labels]
        return sum(max((_arm_fit(arm, label) for label in explained), default=0) for arm in self.arms)

    def _explained(self, label: str) -> str:
        """Return a label with what the notes say that its abbreviations stand for, unless the entry uses them too."""
        if label not in self._explanations:
            short_forms = [each for each in abbreviations(label) if each.split()[-1] not in self._entered_words]
            meanings = filter(None, (meaning_of(each, self._notes) for each in short_forms))
            self._explanations[label] = label + "".join(f" ({meaning})" for meaning in meanings)
        return self._explanations[label]

    def label(self, cell: Cell) -> str:
        """Return the label that says which arm a cell is for."""
        if not self.are_rows:
            return self._explained(cell.heading)
        return self._explained(self.row_label(cell))

    def row_label(self, cell: Cell) -> str:
        """Return that of the cell's labels and groups which names an arm best, or else its last label."""
        pieces = [piece.text for piece in reversed(cell.group + cell.labels)]
        return max(pieces, key=lambda piece: self._naming({piece}), default="")

    def are_of_one_arm(self, cell: Cell, other: Cell) -> bool:
        """Return whether the entered names do not tell the arms of two cells apart."""
        own = self.label(cell)
        rival = self.label(other)
        has_same_terms = all(
            overlap(arm.name, own).explained == overlap(arm.name, rival).explained for arm in self.arms
        )
        return has_same_terms and (not self.arms or role_named(own) == role_named(rival))

    def is_named(self, arm: Arm, cell: Cell) -> bool:
        """Return whether the cell's label names this arm, and no other entered arm as well."""
        if self._is_doubtful(cell):
            return False
        label = self.label(cell)
        own = _arm_fit(arm, label)
        return own >= _LEAST_FIT and all(_arm_fit(other, label) < own for other in self.arms if other is not arm)

    def misfit(self, arm: Arm, cell: Cell) -> str | None:
        """Return what speaks against the cell as this arm's, as the end of a sentence."""
        if self._is_doubtful(cell):
            return None
        label = self.label(cell)
        if rival := self._better_label(arm, label):
            return f'for "{plain(label)}", not for "{plain(rival)}"'
        if self._has_other_role(arm, label):
            return f'for "{plain(label)}", which is not what the role {arm.role} says'
        if not self.are_rows and len(self.arms) > 1 and says_total(label) and not fit(arm.name, label):
            return f'for "{plain(label)}", which is no single arm'
        return None

    def _is_doubtful(self, cell: Cell) -> bool:
        return cell.is_heading_doubtful and not self.are_rows

    @cached_property
    def _labels(self) -> list[str]:
        return list(dict.fromkeys(self.label(cell) for cell in self.cells if not self._is_doubtful(cell)))

    def _better_label(self, arm: Arm, label: str) -> str | None:
        others = [other for other in self.arms if other is not arm]
        better = [rival for rival in self._labels if _fits_better(arm, others, rival, label)]
        return max(better, key=lambda rival: (fit(subject(rival), arm.name), fit(rival, label)), default=None)

    def _has_other_role(self, arm: Arm, label: str) -> bool:
        """Return whether the label gives the arm the other role. Two controls, or two treatments, may be compared."""
        role = role_named(label)
        if role is None or role == arm.role:
            return False
        if role == "intervention" and not _ONLY_A_ROLE.fullmatch(subject(label)):
            return False
        opposed = [other for other in self.arms if other.role != arm.role]
        return not opposed or not all(self._printed_role(other) == role for other in opposed)

    def _printed_role(self, arm: Arm) -> str | None:
        best = max(self._labels, key=lambda label: fit(arm.name, label), default="")
        return role_named(best if fit(arm.name, best) else arm.name)


@lru_cache(maxsize=2048)
def _arm_fit(arm: Arm, label: str) -> float:
    """Return how well an arm fits a label, by its name or else by its role."""
    by_name = max(fit(arm.name, label), fit(arm.name, subject(label)), fit(without_details(arm.name), subject(label)))
    if overlap(arm.name, subject(label)).label_share == 1:
        by_name = max(by_name, _LEAST_FIT)  # A long description has the label's one word.
    has_role = role_named(label) == (role_named(arm.name) or arm.role)
    return max(by_name, _FIT_OF_ROLE + by_name / 2) if has_role else by_name


def _fits_better(arm: Arm, others: list[Arm], rival: str, label: str) -> bool:
    """Return whether the arm's name clearly fits the rival better than the label of its numbers."""
    own = overlap(arm.name, label)
    better = overlap(arm.name, rival)
    if not _may_be_its_label(arm, others, rival, label):
        return False
    if _is_compared_by_role(arm, rival) and not own.explained and not better.explained:
        return role_named(rival) == role_named(arm.name) != role_named(label)
    if better.explained > own.explained:
        is_named_by_role = role_named(label) == arm.role and role_named(rival) != arm.role
        if is_named_by_role and better.name_share < 1:
            return False
        return better.name_share == 1 or _arm_fit(arm, rival) >= max(_LEAST_FIT, _arm_fit(arm, label))
    is_closer = better.explained == own.explained and better.fit > own.fit
    return is_closer and _is_another_arm(arm, others, rival, label)


def _may_be_its_label(arm: Arm, others: list[Arm], rival: str, label: str) -> bool:
    """Return whether the rival is another group than the label's, and is not all groups or another entered arm."""
    if subject(rival) == subject(label) and not times(label):
        return False  # The time that spans both columns was read for only one.
    if says_total(rival) and overlap(arm.name, rival).name_share < 1:
        return False
    return all(_arm_fit(other, rival) <= _arm_fit(arm, rival) for other in others)  # `No aspirin` is not `Aspirin`.


def _is_compared_by_role(arm: Arm, label: str) -> bool:
    """Return whether the arm's name is only a role, or has one and the label is only a role."""
    if _ONLY_A_ROLE.fullmatch(arm.name):
        return True
    return bool(role_named(arm.name) and _ONLY_A_ROLE.fullmatch(subject(label)))


def _is_another_arm(arm: Arm, others: list[Arm], rival: str, label: str) -> bool:
    """Return whether what a label has beyond the rival makes it another arm, as in `Diet + exercise`."""
    is_taken = any(fit(other.name, label) > fit(arm.name, label) for other in others)
    return is_taken or len(_QUALIFIER.findall(_words(label))) > len(_QUALIFIER.findall(_words(rival)))


def _words(label: str) -> str:
    """Return a label's subject without the strokes that join its headings, or that `n/N` leaves."""
    return re.sub(r"(?<!\w)/|/(?!\w)", " ", subject(label))
