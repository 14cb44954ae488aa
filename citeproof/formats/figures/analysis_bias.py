"""The columns of bias dots beside the forest plot of an analysis."""

from collections.abc import Sequence

from citeproof.formats.figures.lights import domain_key, draw_legend, draw_light
from citeproof.formats.figures.svg import BOLD, LEADING, QUIET, paragraph, room_for
from citeproof.model.synthesis import StudyEffect
from citeproof.rules.bias import INCOMPLETE, INSTRUMENTS, OVERALL

# In pixels.
_RADIUS = 8
_PITCH = 21
_LEAST_WIDTH = 60
"""The bias column is at least this wide, so that its heading fits on two lines."""
_LEGEND_HEIGHT = 22


class BiasDots:
    """A dot for each domain and one overall. Domains of different tools do not line up, so then only the latter."""

    def __init__(self, studies: Sequence[StudyEffect], left: int) -> None:
        self._studies = studies
        self._left = left
        tools = sorted({study["bias_tool"] for study in studies if study["bias_tool"]})
        self._instruments = [INSTRUMENTS[tool] for tool in tools]
        self._has_domains = len(tools) == 1 and bool(self._instruments[0].grades)
        self._domains = list(self._instruments[0].domains) if self._has_domains else []
        if tools:
            self._domains.append(OVERALL)
        self.width = max(_PITCH * len(self._domains), _LEAST_WIDTH) if tools else 0

    def heading(self, bottom: int) -> list[str]:
        """Draw the two lines of the heading, which end at `bottom`."""
        if not self._domains:
            return []
        centre = self._left + self.width / 2
        parts = paragraph("Risk of bias", centre, bottom - 2 * LEADING, self.width, BOLD, "middle")
        if not self._has_domains:
            return parts
        for domain, x in self._centres().items():
            name = "O" if domain == OVERALL else domain
            parts += paragraph(name, x, bottom - LEADING, _PITCH, anchor="middle")
        return parts

    def dots(self, study: StudyEffect, y: float) -> list[str]:
        """Draw the dots of one study."""
        return [draw_light(_grade(study, domain), x, y, _RADIUS) for domain, x in self._centres().items()]

    def legend(self, x: int, top: int, room: int) -> tuple[list[str], int]:
        """Return the legend, and the y at which it ends."""
        used = {_grade(study, domain) for study in self._studies for domain in self._domains}
        parts = []
        for instrument in self._instruments:
            name = f"{instrument.title}:"
            parts += paragraph(name, x, top + 3, room, QUIET)
            parts += draw_legend(instrument, used, x + room_for(name) + 6, top + _LEGEND_HEIGHT // 2, _RADIUS)
            top += _LEGEND_HEIGHT
        if self._has_domains:
            key = paragraph(f"{domain_key(self._instruments[0])} O overall.", x, top, room, QUIET)
            parts += key
            top += len(key) * LEADING
        return parts, top

    def _centres(self) -> dict[str, float]:
        pitch = self.width / max(len(self._domains), 1)
        return {domain: self._left + pitch * (number + 0.5) for number, domain in enumerate(self._domains)}


def _grade(study: StudyEffect, domain: str) -> str | None:
    if domain != OVERALL:
        return study["bias_domains"].get(domain)
    return None if study["risk_of_bias"] == INCOMPLETE else study["risk_of_bias"]
