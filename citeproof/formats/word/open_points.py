"""The first chapter of the Word document: all that is doubtful or unfinished."""

from collections import defaultdict
from collections.abc import Iterator

from citeproof.formats.analysis_text import analysis_name
from citeproof.formats.report.attention import Concern, Point
from citeproof.formats.word.material import Material
from citeproof.formats.word.pieces import Paragraph, heading, prose, sentence, to_supply
from citeproof.model.flags import flag_labels
from citeproof.model.status import Phase

_FINISHED: tuple[Phase, ...] = ("claim checking", "reporting")
"""These phases are about the manuscript, which this document only begins."""
_INSTRUCTION = (
    "resolve every highlighted note and every point below, and then delete this chapter. The text states only what the "
    "review's record holds. Quotes were checked when they were recorded; citeproof verify checks them again."
)


def open_points(material: Material) -> list[Concern]:
    """Collect what the authors must look at, under headings."""
    record = material.record
    unfinished = []
    if record["phase"] not in _FINISHED:
        unfinished.append(Point("", f"Its first unfinished step is: {record['phase']}."))
    cautions = [Point("", warning) for warning in material.status["synthesis"]["warnings"]]
    for analysis in record["syntheses"]:
        cautions += [Point(analysis_name(analysis), warning) for warning in analysis["warnings"]]
    found = [
        Concern("The review is not finished", "bad", unfinished),
        *material.concerns,
        Concern("Rows that need checking", "doubt", _flagged_rows(material)),
        Concern("Warnings of the analyses", "doubt", cautions),
    ]
    return [concern for concern in found if concern.points]


def _flagged_rows(material: Material) -> list[Point]:
    """Name each paper once for each flag, with the rows that have it."""
    ids: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in material.status["flagged"]["rows"]:
        for label in flag_labels(row["flags"]):
            ids[label, row["paper_ref"]][row["kind"]].append(str(row["id"]))
    points = []
    for (label, paper_ref), ids_by_kind in ids.items():
        rows = "; ".join(f"{kind} {', '.join(own)}" for kind, own in ids_by_kind.items())
        points.append(Point(f"{material.name(paper_ref)} ({rows})", f"Flag: {label}"))
    return points


def before_you_submit(material: Material) -> Iterator[Paragraph]:
    """Write the chapter. Points that say the same of several papers are one item."""
    yield Paragraph(["Before you submit"], "Heading 1")
    yield prose(to_supply(_INSTRUCTION))
    for concern in open_points(material):
        yield heading(concern.heading)
        subjects = defaultdict(list)
        for point in concern.points:
            subjects[point.text].append(point.subject)
        for text, names in subjects.items():
            listed = "; ".join(filter(None, names))
            yield Paragraph([sentence(text), f"Applies to: {listed}." if listed else ""], "List Bullet")
