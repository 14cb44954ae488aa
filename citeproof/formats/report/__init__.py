"""The audit report: one HTML page that needs nothing outside itself."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from citeproof.formats import sections
from citeproof.formats.figures.forest import forest_svg, forests
from citeproof.formats.figures.prisma_svg import flow_svg
from citeproof.formats.figures.svg import showable
from citeproof.formats.figures.traffic_lights import assessed_by_tool, traffic_lights_svg
from citeproof.formats.labels import Labels
from citeproof.formats.report.attention import Concern
from citeproof.formats.report.cards import FLAGS, KINDS, Card
from citeproof.rules.prisma import Flow
from citeproof.store.history import Row
from citeproof_shared import __version__
from citeproof_shared.stamps import now

_ROWS_ON_A_SHEET = 20
"""A longer figure is drawn in parts, so that it prints."""


def render(
    record: Row, flow: Flow | None, labels: Labels, cards: Sequence[Card], concerns: Sequence[Concern], images: bool
) -> str:
    """`flow` is None where no one reviewer's decisions count."""
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: showable(value) if type(value) is str else value,
    )
    style, script = (files(__name__).joinpath(name).read_text("utf-8") for name in ("style.css", "filter.js"))
    at_full_text = record | {"screening": [row for row in record["screening"] if row["stage"] == "full_text"]}
    return environment.get_template("page.html").render(
        record=at_full_text,
        sections=sections,
        cards=cards,
        kinds=KINDS,
        flags={flag: text for flag, text in FLAGS.items() if any(flag in card.flags for card in cards)},
        concerns=concerns,
        images=images,
        prisma=flow and Markup(flow_svg(flow)),
        forests=list(map(Markup, _forests(labels, cards))),
        lights=list(map(Markup, _lights(record["risk_of_bias"], labels, cards))),
        style=Markup(style),
        script=Markup(script),
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode("utf-8")).digest()).decode("ascii")),
        version=__version__,
        written_at=now(),
    )


def _forests(labels: Labels, cards: Sequence[Card]) -> list[str]:
    plots = forests([card.as_it_stands for card in cards if card.kind == "evidence"], labels)
    return [forest_svg(plot, part) for plot in plots for part in _sheets(len(plot.points))]


def _lights(bias: Row, labels: Labels, cards: Sequence[Card]) -> list[str]:
    tools = assessed_by_tool(bias["papers"], [card.as_it_stands for card in cards if card.kind == "rob"], labels)
    return [traffic_lights_svg(tool, rows[part]) for tool, rows in tools.items() for part in _sheets(len(rows))]


def _sheets(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_ON_A_SHEET) for start in range(0, count, _ROWS_ON_A_SHEET)]
