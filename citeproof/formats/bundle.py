"""The audit bundle as Markdown."""

from collections.abc import Callable, Iterable, Iterator

from citeproof.formats import sections, synthesis_sections
from citeproof.formats.blocks import Block, Items, Text, as_markdown, facts, named
from citeproof.formats.tables import markdown_text
from citeproof.model.exports import AuditRecord


def render(record: AuditRecord) -> str:
    """Write the whole record as one Markdown document."""
    parts: dict[str, Callable[[AuditRecord], Iterable[Block]]] = {
        "Needs attention": _attention,
        "Protocol": sections.protocol,
        "Searches": sections.searches,
        "PRISMA 2020 flow": _prisma,
        "Screening decisions": sections.screening,
        "Agreement": sections.agreement,
        "Study characteristics": sections.characteristics,
        "Evidence": sections.evidence,
        "Risk of bias": sections.bias,
        "Syntheses": synthesis_sections.syntheses,
        "Summary of Findings": synthesis_sections.summary_of_findings,
        "Claims": sections.claims,
        "DOI checks": sections.dois,
        "Source text changes": sections.source_changes,
        "Retracted records": sections.retractions,
        "Who recorded what": sections.contributions,
        "History": sections.history,
    }
    review = record["review"]
    about = {
        "Question": review["question"],
        "Review": review["review_id"],
        "Created": review["created_at"],
        "From year": review["year_min"],
        "To year": review["year_max"],
        "Phase": record["phase"],
    }
    blocks = [f"# {markdown_text(review['title'])}", as_markdown(facts(about))]
    for heading, section in parts.items():
        blocks.append(f"## {heading}")
        blocks += map(as_markdown, section(record))
    return "\n\n".join(blocks) + "\n"


def _attention(record: AuditRecord) -> Iterator[Block]:
    gaps = {
        "Included, with no evidence row": record["included_without_rows"],
        "Included, with no risk-of-bias judgement": record["included_without_rob"],
    }
    items = [("", warning) for warning in record["warnings"]] + named(gaps)
    yield Items(items) if items else Text("paragraph", "Nothing is flagged.")


def _prisma(record: AuditRecord) -> Iterator[Block]:
    yield from sections.prisma(record)
    yield Text("mermaid", record["flow_diagram"])
    yield from sections.study_links(record)
