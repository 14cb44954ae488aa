"""The PRISMA 2020 flow in each of its forms."""

import re

from citeproof.formats.figures.prisma_svg import flow_svg
from citeproof.formats.figures.prisma_text import Box, Line, Step, included, main_steps, named, other_steps
from citeproof.formats.tables import markdown_table
from citeproof.model.prisma import DiagramFormat
from citeproof.rules.prisma import Column, Flow

_MERMAID_SYNTAX = re.compile(
    r"""
    ["\#%&;<>`$\\\[\]{}|*_~]    # Could close a label, start markup, an entity, a formula or a directive, or end a fence
    | [\x00-\x1f]               # A control character
    | (?<=fa): | (?<=fa[a-z]):  # The colon of an icon, as in fa:fa-user or fab:fa-github
    """,
    re.VERBOSE,
)


def render(flow: Flow, diagram_format: DiagramFormat) -> str:
    """Draw the flow as Mermaid, as SVG or as Markdown tables."""
    renderers = {"mermaid": _mermaid, "svg": flow_svg, "markdown": _markdown}
    return renderers[diagram_format](flow)


def _markdown(flow: Flow) -> str:
    tables = [_table("Via databases and registers", _lines_of(main_steps(flow)))]
    if flow.has_other_methods:
        tables.append(_table("Via other methods", _lines_of(other_steps(flow))))
    tables.append(_table("Included", included(flow)))
    return "\n\n".join(tables)


def _lines_of(steps: list[Step]) -> list[Line]:
    lines: list[Line] = []
    for step in steps:
        if step.box:
            lines += step.box
        if step.branch:
            lines += step.branch
    return lines


def _table(heading: str, lines: list[Line]) -> str:
    rows = [("– " * line.depth + line.label, line.count) for line in lines]
    return markdown_table((heading, "n"), rows)


def _mermaid(flow: Flow) -> str:
    lines = [
        "flowchart TD",
        *_subgraph("Identification", _identification(flow)),
        *_subgraph("Screening", _screening(flow)),
        *_subgraph("Included", _inclusion(flow)),
    ]
    return "\n".join(lines)


def _subgraph(name: str, statements: list[str]) -> list[str]:
    indented = [f"        {statement}" for statement in statements]
    return [f"    subgraph {name}", *indented, "    end"]


def _identification(flow: Flow) -> list[str]:
    origin = "databases and registers" if flow.main.by_source("register") else "databases"
    duplicates = [Line("Duplicates removed", flow.removals.duplicates_removed)]
    if not flow.is_deduplicated:
        duplicates.append(Line("Deduplication is not complete"))
    other_removals = [
        Line("Records marked as ineligible by automation tools", flow.removals.removed_by_automation),
        Line("Records removed for other reasons", flow.removals.removed_for_other_reasons),
    ]
    statements = [
        _node("id1", _identified(f"Records identified from {origin}", flow.main)),
        _node("id2", duplicates),
        _node("id3", [Line("Records after deduplication", flow.after_dedup)]),
        "id1 --> id2",
        "id2 --> id3",
        *_branch("id3", "id_rem", [line for line in other_removals if line.count]),
    ]
    if flow.has_other_methods:
        statements.append(_node("om1", _identified("Records identified by other methods", flow.other)))
    return statements


def _identified(label: str, column: Column) -> Box:
    return [Line(label, column.identified), *named(column.by_source(), "others")]


def _screening(flow: Flow) -> list[str]:
    statements = [
        _node("sc1", [Line("Records screened (title/abstract)", flow.main.screened)]),
        _node("sc_exc", [Line("Records excluded (title/abstract)", flow.main.excluded_title_abstract)]),
        "id3 --> sc1",
        "sc1 --> sc_exc",
    ]
    if flow.awaiting:
        statements += _branch("id3", "sc_wait", [Line("Records awaiting screening", flow.awaiting)])
    statements += _retrieval("sc", flow.main)
    if flow.has_other_methods:
        statements += _retrieval("om", flow.other)
    return statements


def _retrieval(prefix: str, column: Column) -> list[str]:
    sought = f"{prefix}2"
    assessed = f"{prefix}3"
    pending = [Line("Reports pending a full-text decision", len(column.pending))] if column.pending else []
    excluded = [Line("Reports excluded (full-text)", column.excluded), *named(column.reasons, "other reasons")]
    return [
        *_branch(f"{prefix}1", sought, [Line("Reports sought for retrieval", column.sought)]),
        *_branch(sought, f"{prefix}_unav", [Line("Reports not retrieved", column.not_retrieved)]),
        *_branch(sought, f"{prefix}_pending", pending),
        *_branch(sought, assessed, [Line("Reports assessed for eligibility (full-text)", column.assessed)]),
        *_branch(assessed, f"{prefix}_ft_exc", excluded),
    ]


def _inclusion(flow: Flow) -> list[str]:
    studies, reports = included(flow)
    box = [studies] if reports.count == studies.count else [studies, reports]
    statements = [_node("inc", box), "sc3 --> inc"]
    if flow.has_other_methods:
        statements.append("om3 --> inc")
    return statements


def _branch(parent: str, name: str, box: Box) -> list[str]:
    """Return a node with the arrow that leads to it, or nothing for an empty box."""
    if not box:
        return []
    return [_node(name, box), f"{parent} --> {name}"]


def _node(name: str, box: Box) -> str:
    text = "<br/>".join(_line_text(line) for line in box)
    return f'{name}["{text}"]'


def _line_text(line: Line) -> str:
    label = _MERMAID_SYNTAX.sub(_entity, line.label)
    if line.count is None:
        return label
    if line.depth:
        return f"{label}: {line.count}"
    return f"{label} (n = {line.count})"


def _entity(match: re.Match[str]) -> str:
    """Return Mermaid's code for a character, or nothing for a control character."""
    character = match[0]
    return f"#{ord(character)};" if character.isprintable() else ""
