"""The coloured dot of a bias judgement. A sign tells each grade, so it needs no colour vision and prints in grey."""

from collections.abc import Container
from typing import NamedTuple

from citeproof.formats.figures.svg import BOLD, SIZE, escaped, text_width
from citeproof.kinds.bias import grade_name
from citeproof.rules.bias import NO_INFORMATION, Instrument, Judgement

_SIGN_SIZE_PER_RADIUS = 1.5
_SIGN_DROP_PER_RADIUS = 0.5


class _Light(NamedTuple):
    sign: str
    fill: str
    ink: str


# These are Okabe and Ito's colours, which also differ in lightness.
_BEST = _Light("+", "#0072b2", "#fff")
_MIDDLE = _Light("−", "#f0e442", "#000")
_BAD = _Light("×", "#d55e00", "#000")
_LIGHTS = {
    **dict.fromkeys(("low", "good"), _BEST),
    **dict.fromkeys(("some_concerns", "moderate", "fair"), _MIDDLE),
    **dict.fromkeys(("high", "serious", "poor"), _BAD),
    "critical": _Light("!", "#000", "#fff"),
    NO_INFORMATION: _Light("?", "#ccc", "#000"),
}


def draw_light(grade: str | None, x: float, y: float, radius: int) -> str:
    """Draw the dot of a grade around a point. What is not judged yet is an empty, dashed circle."""
    circle = f'cx="{x:g}" cy="{y:g}" r="{radius}"'
    if grade in _LIGHTS:
        light = _LIGHTS[grade]
        place = f'x="{x:g}" y="{y + _SIGN_DROP_PER_RADIUS * radius:g}" text-anchor="middle"'
        style = f'font-size="{_SIGN_SIZE_PER_RADIUS * radius:g}" fill="{light.ink}" {BOLD}'
        shape = f'<circle {circle} fill="{light.fill}" stroke="#333"/><text {place} {style}>{light.sign}</text>'
    else:
        shape = f'<circle {circle} fill="#fff" stroke="#555" stroke-dasharray="3 3"/>'
    return f"<g><title>{escaped(grade_name(grade))}</title>{shape}</g>"


def draw_legend(
    instrument: Instrument, used: Container[Judgement | None], x: float, y: float, radius: int
) -> list[str]:
    """Draw a line that names each grade of a tool, from its left end."""
    grades: list[str | None] = list(instrument.grades or ("good", "fair", "poor"))
    grades += [grade for grade in (NO_INFORMATION, None) if grade in used]
    parts = []
    for grade in grades:
        name = grade_name(grade)
        parts.append(draw_light(grade, x + radius, y, radius))
        parts.append(f'<text x="{x + 2 * radius + 6:g}" y="{y + 5:g}">{name}</text>')
        x += 2 * radius + 26 + round(text_width(name, SIZE))
    return parts


def domain_key(instrument: Instrument) -> str:
    """Name the domains of a tool, as in `D1 Randomization process; D2 …`."""
    return "; ".join(f"{domain} {instrument.domain_name(domain)}" for domain in instrument.domains) + "."
