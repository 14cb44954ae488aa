"""The author's page: one HTML file that shows a draft with its remarks, and needs nothing outside itself."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from citeproof.formats import report
from citeproof.formats.draft.exhibits import Exhibit
from citeproof.formats.draft.layout import blocks_of
from citeproof.formats.draft.remarks import Remark, problems_of
from citeproof.formats.figures.prisma_svg import flow_svg
from citeproof.formats.report.differences import mark_differences
from citeproof.model.draft import Draft
from citeproof.model.draft_check import ManuscriptCheck
from citeproof_shared import __version__
from citeproof_shared.stamps import now

_PACKAGE = "citeproof.formats.draft"


def render(
    name: str, draft: Draft, check: ManuscriptCheck, remarks: Sequence[Remark], exhibits: Sequence[Exhibit]
) -> str:
    """Write the page of the draft whose file has this name."""
    script = files(_PACKAGE).joinpath("panel.js").read_text("utf-8")
    style = files(_PACKAGE).joinpath("draft.css").read_text("utf-8")
    by_topic = groupby(problems_of(remarks), lambda problem: problem.first.topic)
    return (
        _environment()
        .get_template("draft.html")
        .render(
            name=name,
            check=check,
            problems=[(topic, list(problems)) for topic, problems in by_topic],
            draft_blocks=blocks_of(draft, remarks),
            exhibits=exhibits,
            mark_differences=mark_differences,
            analysis_html=lambda analysis: Markup(report.render_analysis(analysis)),
            flow_html=lambda flow: Markup(flow_svg(flow)),
            style=Markup(report.style_sheet() + style),
            script=Markup(script),
            script_hash=report.script_hash(script),
            version=__version__,
            written_at=now(),
        )
    )


@cache
def _environment() -> Environment:
    """Return this page's templates together with the report's, and escaping as they do."""
    loaders = [PackageLoader(_PACKAGE, "."), PackageLoader(report.__name__, ".")]
    return report.environment().overlay(loader=ChoiceLoader(loaders))
