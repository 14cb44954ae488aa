"""The PRISMA 2020 flow in each of its forms."""

import re

from citeproof.formats.figures.prisma_svg import flow_svg
from citeproof.formats.figures.prisma_text import Box, Line, included, main_steps, named, other_steps
from citeproof.formats.tables import markdown_table
from citeproof.model.prisma import DiagramFormat as DiagramFormat
from citeproof.rules.prisma import Column, Flow

# Anything that could close a label, start markup, an entity, a formula, an icon or a directive, or end a fence.
_MERMAID = re.compile(r"[\"#%&;<>`$\\\[\]{}|*_~\x00-\x1f]|(?<=fa):|(?<=fa[a-z]):")


def render(flow: Flow, diagram_format: DiagramFormat) -> str:
    return {"mermaid": _mermaid, "svg": flow_svg, "markdown": _markdown}[diagram_format](flow)


def _markdown(flow: Flow) -> str:
    sides = {"Via databases and registers": main_steps(flow)}
    if flow.has_other_methods:
        sides["Via other methods"] = other_steps(flow)
    tables = {
        heading: [line for step in steps for line in (*(step.box or ()), *(step.branch or ()))]
        for heading, steps in sides.items()
    }
    return "\n\n".join(
        markdown_table((heading, "n"), ((f"{'– ' * line.depth}{line.label}", line.count) for line in lines))
        for heading, lines in (tables | {"Included": included(flow)}).items()
    )


def _mermaid(flow: Flow) -> str:
    main, removals = flow.main, flow.removals
    origin = "databases and registers" if main.by_source("register") else "databases"
    unfinished = [] if flow.is_deduplicated else [Line("Deduplication is not complete")]
    others = [
        Line("Records marked as ineligible by automation tools", removals.removed_by_automation),
        Line("Records removed for other reasons", removals.removed_for_other_reasons),
    ]
    identification = [
        _node("id1", [Line(f"Records identified from {origin}", main.identified), *named(main.by_source(), "others")]),
        _node("id2", [Line("Duplicates removed", removals.duplicates_removed), *unfinished]),
        _node("id3", [Line("Records after deduplication", flow.after_dedup)]),
        *("id1 --> id2", "id2 --> id3"),
        *_branch("id3", "id_rem", [line for line in others if line.count]),
    ]
    screening = [
        _node("sc1", [Line("Records screened (title/abstract)", main.screened)]),
        _node("sc_exc", [Line("Records excluded (title/abstract)", main.excluded_title_abstract)]),
        *("id3 --> sc1", "sc1 --> sc_exc"),
        *_branch("id3", "sc_wait", [Line("Records awaiting screening", flow.awaiting)] * bool(flow.awaiting)),
        *_retrieval("sc", main),
    ]
    reports = [Line("Reports of included studies", flow.reports_included)]
    ending = [
        _node("inc", included(flow)[:1] + reports * (flow.reports_included != flow.studies_included)),
        "sc3 --> inc",
    ]
    if flow.has_other_methods:
        sources = named(flow.other.by_source(), "others")
        identification.append(
            _node("om1", [Line("Records identified by other methods", flow.other.identified), *sources])
        )
        screening += _retrieval("om", flow.other)
        ending.append("om3 --> inc")
    lines = ["flowchart TD"]
    for name, statements in (("Identification", identification), ("Screening", screening), ("Included", ending)):
        lines += [f"    subgraph {name}", *(f"        {statement}" for statement in statements), "    end"]
    return "\n".join(lines)


def _retrieval(prefix: str, column: Column) -> list[str]:
    sought, assessed = f"{prefix}2", f"{prefix}3"
    pending = [Line("Reports pending a full-text decision", len(column.pending))] if column.pending else []
    excluded = [Line("Reports excluded (full-text)", column.excluded), *named(column.reasons, "other reasons")]
    return [
        *_branch(f"{prefix}1", sought, [Line("Reports sought for retrieval", column.sought)]),
        *_branch(sought, f"{prefix}_unav", [Line("Reports not retrieved", column.not_retrieved)]),
        *_branch(sought, f"{prefix}_pending", pending),
        *_branch(sought, assessed, [Line("Reports assessed for eligibility (full-text)", column.assessed)]),
        *_branch(assessed, f"{prefix}_ft_exc", excluded),
    ]


def _branch(parent: str, name: str, box: Box) -> list[str]:
    return [_node(name, box), f"{parent} --> {name}"] if box else []


def _node(name: str, box: Box) -> str:
    def shown(line: Line) -> str:
        label = _MERMAID.sub(lambda match: f"#{ord(match[0])};" if match[0] >= " " else "", line.label)
        return (
            label if line.count is None else f"{label}: {line.count}" if line.depth else f"{label} (n = {line.count})"
        )

    return f'{name}["{"<br/>".join(map(shown, box))}"]'
