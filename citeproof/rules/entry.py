"""One extracted result as the caller entered it: what it is about, its effect, and the numbers of its arms."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from citeproof.model import states
from citeproof.rules.effects import Effect

ArmRole = states.ArmRole
ValueKind = states.ValueKind
ArmField = Literal[
    "n", "events", "percent", "mean", "sd", "se", "ci_lower", "ci_upper", "median", "q1", "q3", "min", "max"
]
EffectField = Literal["sample_size", "effect_estimate", "ci_lower", "ci_upper", "ci_level", "p_value"]


@dataclass(frozen=True)
class Arm:
    """One group of a study, with the numbers that were entered for it. Any number may be missing."""

    name: str
    """The group as the paper calls it."""
    role: ArmRole
    n: int | None = None
    events: int | None = None
    percent: float | None = None
    mean: float | None = None
    sd: float | None = None
    se: float | None = None
    ci_lower: float | None = None
    """The lower limit of the interval of the arm's own mean."""
    ci_upper: float | None = None
    median: float | None = None
    q1: float | None = None
    q3: float | None = None
    min: float | None = None
    max: float | None = None


class EnteredNumber(NamedTuple):
    """One number of an entry."""

    field: ArmField | EffectField
    value: float
    arm: int | None = None
    """The index of its arm, or None for a number of the result as a whole."""


@dataclass(frozen=True)
class Entry:
    """All that a result's numbers are compared with the paper by."""

    outcome: str
    effect: Effect
    arms: tuple[Arm, ...] = ()
    p_value: float | None = None
    result_label: str | None = None
    timepoint: str | None = None
    subgroup: str | None = None
    intervention: str | None = None
    comparator: str | None = None
    unit: str | None = None
    value_kind: ValueKind | None = None
    is_adjusted: bool | None = None

    @property
    def numbers(self) -> list[EnteredNumber]:
        """The numbers that were entered: those of the result as a whole, and then each arm's."""
        numbers = []
        for field in get_args(EffectField):
            value = self.p_value if field == "p_value" else getattr(self.effect, field)
            if value is not None:
                numbers.append(EnteredNumber(field, value))
        for index, arm in enumerate(self.arms):
            for field in get_args(ArmField):
                value = getattr(arm, field)
                if value is not None:
                    numbers.append(EnteredNumber(field, value, index))
        return numbers
