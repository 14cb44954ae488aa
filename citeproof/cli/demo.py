"""The demonstration: a fictional library, converted and then used through both servers as any client would."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from mcp_types import Implementation

from citeproof.api import Review, Reviews
from citeproof.cli import demo_review
from citeproof.cli.demo_review import BALCONIES, CHARACTERISTICS, PONDS, TEA, Calls
from citeproof_shared import __version__
from citeproof_shared.errors import UserError
from citeproof_shared.streams import utf8_environment

QUERY = "moonberry tea sleep onset"
Reply = dict[str, Any]
"""A tool's result, as any client gets it."""


@dataclass(frozen=True)
class Steps:
    """The files that the demonstration has left, and the reply to each of its steps."""

    library: Path
    review: Path
    report: Path
    conversion: Reply
    search: Reply
    passage: Reply
    quote: str
    verified: Reply
    altered_quote: str
    caught: Reply
    table_row: str = ""
    bound: Reply = field(default_factory=dict)
    swapped: Reply = field(default_factory=dict)
    synthesis: Reply = field(default_factory=dict)
    forest_plot: Path | None = None
    draft: Path | None = None
    draft_check: Reply = field(default_factory=dict)
    draft_page: Path | None = None


def run_demo(folder: Path | None) -> Steps:
    """Run the demonstration in a new or empty folder, or else in a temporary one."""
    folder = _new_folder(folder)
    print("Making a fictional library, converting it and starting both servers...", file=sys.stderr)
    _run_module("zotero_fulltext.sample", str(folder / "library"))
    config = folder / "library" / "config.json"
    conversion = json.loads(_run_module("zotero_fulltext", "convert-new", "--config", str(config), "--json"))
    steps = anyio.run(_use_servers, folder, config, conversion)
    review = Reviews(folder, config).open(steps.review.stem)
    steps.report.write_text(review.export_report()["content"], "utf-8")
    plots = review.export_figures("forest", "Sleep onset")["files"]
    forest_plot = folder / "forest.svg"
    forest_plot.write_text(next(svg for name, svg in plots.items() if name.startswith("analysis")), "utf-8")
    return _check_draft(replace(steps, forest_plot=forest_plot), review, folder)


def _check_draft(steps: Steps, review: Review, folder: Path) -> Steps:
    """Write a short manuscript, and check it as `citeproof check --output` does."""
    draft = folder / "draft.md"
    draft.write_text(demo_review.DRAFT, "utf-8")
    check: Reply = dict(review.export_check(draft))
    page = folder / "draft-check.html"
    page.write_bytes(check.pop("content"))
    return replace(steps, draft=draft, draft_check=check, draft_page=page)


def _new_folder(folder: Path | None) -> Path:
    try:
        if folder is None:
            return Path(tempfile.mkdtemp(prefix="citeproof-demo-"))
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise UserError("invalid_folder", f"{folder} is not empty. Give --folder a new or empty one.")
    except OSError as error:
        raise UserError(
            "invalid_folder", f"{error.filename}: {error.strerror}. Give --folder a writable one."
        ) from error
    return folder.absolute()


def _run_module(*arguments: str) -> str:
    # -P keeps the current folder, which may hold anything, off the module path.
    command = [sys.executable, "-P", "-m", *arguments]
    done = subprocess.run(command, capture_output=True, check=False, env=utf8_environment())
    if done.returncode:
        raise UserError("demo_failed", done.stderr.decode(errors="replace").strip())
    return done.stdout.decode()


def _client(module: str, config: Path, home: Path) -> Client:
    arguments = ["-P", "-m", module, "--config", str(config)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env={"CITEPROOF_MCP_HOME": str(home)})
    return Client(server, client_info=Implementation(name="citeproof demo", version=__version__))


async def _call(client: Client, tool: str, /, **arguments: object) -> Reply:
    result = await client.call_tool(tool, arguments)
    reply: Reply | None = result.structured_content
    if reply is None or reply.get("ok") is False:
        raise RuntimeError(f"{tool} failed: {result.content}")
    return reply


async def _use_servers(folder: Path, config: Path, conversion: Reply) -> Steps:
    async with (
        _client("zotero_fulltext.server", config, folder) as fulltext,
        _client("citeproof.server", config, folder) as record,
    ):
        search = await _call(fulltext, "search_fulltext", query=QUERY)
        first_trial = next(hit for hit in search["results"] if hit["doi"] == TEA)
        passage = await _read_results(fulltext, first_trial["attachment_key"])
        sentences = passage["text"].replace("\n", ". ").split(". ")
        quote = next(sentence for sentence in sentences if "mean difference" in sentence) + "."
        altered_quote = quote.replace("12.4", "17.4")

        question = "Does moonberry tea help garden gnomes to sleep?"
        created = await _call(record, "review_create", title="Moonberry tea (fictional)", question=question)
        review_id = created["review_id"]
        await _make_calls(record, review_id, demo_review.before_extraction(QUERY, (TEA, PONDS, BALCONIES)))
        as_printed = _evidence(passage, quote, -12.4, "as printed")
        verified = await _call(record, "evidence_record", review_id=review_id, **as_printed)
        altered = _evidence(passage, altered_quote, -17.4, "altered")
        caught = await _call(record, "evidence_record", review_id=review_id, **altered)
        table_row = next(line for line in passage["text"].splitlines() if line.startswith("| Snoring"))
        in_place = _arms(passage, table_row, ("Moonberry tea", "Rainwater"), "as printed")
        bound = await _call(record, "evidence_record", review_id=review_id, **in_place)
        reversed_arms = _arms(passage, table_row, ("Rainwater", "Moonberry tea"), "arms swapped")
        swapped = await _call(record, "evidence_record", review_id=review_id, **reversed_arms)
        await _call(record, "study_record", review_id=review_id, paper_ref=TEA, characteristics=CHARACTERISTICS)
        await _make_calls(record, review_id, demo_review.other_results() + demo_review.after_extraction())
        synthesis = await _call(record, "synthesis_record", review_id=review_id, **demo_review.SYNTHESIS)
    return Steps(
        library=config.parent,
        review=folder / "reviews" / f"{review_id}.db",
        report=folder / "report.html",
        conversion=conversion,
        search=search,
        passage=passage,
        quote=quote,
        verified=verified,
        altered_quote=altered_quote,
        caught=caught,
        table_row=table_row,
        bound=bound,
        swapped=swapped,
        synthesis=synthesis,
    )


async def _read_results(fulltext: Client, attachment_key: str) -> Reply:
    """Find and read the passage in which a paper gives its result."""
    query = "mean difference minutes"
    found = await _call(fulltext, "search_within_fulltext", attachment_key=attachment_key, query=query)
    locator = found["results"][0]["source_locator"]
    return await _call(
        fulltext,
        "get_fulltext_chunk",
        attachment_key=attachment_key,
        chunk_index=locator["chunk_index"],
        chunk_sha256=locator["chunk_sha256"],
    )


async def _make_calls(record: Client, review_id: str, calls: Calls) -> None:
    for tool, arguments in calls:
        await _call(record, tool, review_id=review_id, **arguments)


def _evidence(passage: Reply, quote: str, estimate: float, label: str) -> dict[str, object]:
    """Return the arguments of `evidence_record` for a quote from the passage."""
    return {
        "paper_ref": passage["doi"],
        "outcome": "Sleep onset",
        "study_design": "Randomised trial",
        "result_label": label,
        "effect_measure": "md",
        "unit": "minutes",
        "effect_estimate": estimate,
        "ci_lower": -18.2,
        "ci_upper": -6.6,
        "ci_level": 95,
        "quote": quote,
        "source_locator": passage["source_locator"],
        "source_text": quote,  # The altered quote even comes with a source that agrees with it.
    }


def _arms(passage: Reply, table_row: str, names: tuple[str, str], label: str) -> dict[str, object]:
    """Return the arguments of `evidence_record` that give the row's first and second cell to these two arms."""
    roles = {"Moonberry tea": "intervention", "Rainwater": "comparator"}
    first, second = names
    return {
        "paper_ref": passage["doi"],
        "outcome": "Snoring",
        "study_design": "Randomised trial",
        "result_label": label,
        "arms": [
            {"name": first, "role": roles[first], "events": 31, "percent": 26},
            {"name": second, "role": roles[second], "events": 29, "percent": 24},
        ],
        "quote": table_row,
        "source_locator": passage["source_locator"],
    }
