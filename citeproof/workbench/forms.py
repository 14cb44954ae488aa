"""The form on which a person corrects a finding."""

from collections.abc import Mapping
from typing import Literal, get_args

from citeproof.api.inputs import ArmItem
from citeproof.model.states import ArmRole, ClaimLabel, ValueKind
from citeproof.rules.bias import INSTRUMENTS
from citeproof.workbench.replies import FormField

_FIRST = ("effect_measure", "effect_estimate", "ci_lower", "ci_upper", "ci_level", "p_value", "sample_size")
_NOT_TYPED = ("arms", "extra_quotes", "figure_region", "tool", "domain")
"""The page has parts of its own for the two lists. A row with another tool or domain is another row."""
_LONG_TEXTS = ("quote", "notes", "rationale", "reason", "claim_text", "value")
_COUNTS = ("sample_size", "figure_page", "n", "events")
_NUMBERS = {"effect_estimate", "ci_level", "p_value", *ArmItem.model_fields} - {"name", "role"}
_REQUIRED = ("name", "role", "study_design", "field", "value", "claim_text", "label", "reason", "judgement")
_LABELS = {
    "ci_lower": "Lower limit",
    "ci_upper": "Upper limit",
    "ci_level": "Confidence level",
    "effect_estimate": "Estimate",
    "timepoint": "Time point",
    "claim_text": "Claim",
    "n": "Number analysed",
    "sd": "SD",
    "se": "SE",
    "q1": "Lower quartile",
    "q3": "Upper quartile",
    "min": "Minimum",
    "max": "Maximum",
}
_CHOICES: dict[str, list[object]] = {
    "role": list(get_args(ArmRole)),
    "label": list(get_args(ClaimLabel)),
    "value_kind": list(get_args(ValueKind)),
    "adjusted": [True, False],
}


def form_of(fields: Mapping[str, object]) -> list[FormField]:
    """Return the form for a row's entered fields, with the numbers first."""
    names = [name for name in dict.fromkeys([*_FIRST, *fields]) if name in fields and name not in _NOT_TYPED]
    choices = dict(_CHOICES)
    if instrument := INSTRUMENTS.get(str(fields.get("tool"))):
        choices["judgement"] = list(instrument.allowed_judgements(str(fields["domain"])))
    return [_field(name, choices.get(name, [])) for name in names]


def arm_form() -> list[FormField]:
    """Return the form for one arm of a result."""
    return [_field(name, _CHOICES.get(name, [])) for name in ArmItem.model_fields]


def _field(name: str, choices: list[object]) -> FormField:
    return {
        "name": name,
        "label": _LABELS.get(name) or _in_words(name),
        "type": "choice" if choices else _type_of(name),
        "is_required": name in _REQUIRED,
        "choices": [(choice, _in_words(choice)) for choice in choices],
    }


def _type_of(name: str) -> Literal["text", "long_text", "number", "count"]:
    if name in _COUNTS:
        return "count"
    if name in _NUMBERS:
        return "number"
    return "long_text" if name in _LONG_TEXTS else "text"


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return str(value).replace("_", " ").capitalize()
