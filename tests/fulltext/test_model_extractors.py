"""Text that a model has read: marker as a stand-in package, and Ollama as a stand-in server."""

import base64
import json
import random
from pathlib import Path

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drawing import drawn
from harness import command, files_in, found, reviewing, run, serving, sync
from stand_ins import listening
from zotero_fulltext.index.generation import open_document
from zotero_fulltext.model_extractors.sanitize import sanitize_answer
from zotero_fulltext.text.store import IMAGE_LINK, MODEL_MARK

GNOMES = "10.5555/fictional.moonberry"
KEY = {"attachment_key": "DEMA2345"}
BREAK = "-" * 48
FORMULA = r"The quaffle effect is $\frac{a}{b} = 0.5$ in every garden."
PAGES = f"\n\n{{0}}{BREAK}\n\n\n\n{{1}}{BREAK}\n\n# **Results**\n\n<span id='page-1-0'></span>{FORMULA}\n"
MARKER = {
    "__init__.py": "",
    "converters/__init__.py": "",
    "models.py": "import atexit, os\ndef create_model_dict(): return {0: atexit.register(os.mkdir, __file__ + '-end')}",
    "converters/pdf.py": """
import os, pathlib, time, types
class PdfConverter:
    def __init__(self, artifact_dict, config=None):
        assert config["paginate_output"]
    def __call__(self, path):
        print("marker talks on stdout")
        text = pathlib.Path(__file__).with_name("answer.md").read_text()
        {"hang": lambda: time.sleep(600), "crash": lambda: os._exit(9)}.get(text, str)()
        return types.SimpleNamespace(markdown=text)
""",
}


@pytest.fixture
def marker(library, tmp_path, monkeypatch):
    """The file that holds its answer."""
    sync(library)
    for name, source in (MARKER | {"converters/answer.md": PAGES}).items():
        path = tmp_path / "site" / "marker" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return path


def test_markers_text_keeps_pages_is_marked_and_outlasts_a_sync(marker, library, tmp_path):
    earlier = open_document(library.output, "DEMA2345")
    with serving("zotero-fulltext-mcp", "--config", library.config, "--enable-reconvert") as server:
        old = server.call("search_fulltext", query="snoring")["results"][0]["source_locator"]
        assert server.error("reconvert_with_math_ocr", **KEY, confirm="yes").startswith("confirmation_required")
        done = server.call("reconvert_with_math_ocr", **KEY, confirm="reconvert")
        assert (marker.parents[1] / "models.py-end").exists()
        assert (done["previous_extraction_tool"], done["provenance"]["extraction_tool"]) == ("citeproof.fast", "marker")
        assert server.error("reconvert_with_math_ocr", **KEY, confirm="reconvert").startswith(
            "reconversion_rate_limited"
        )
        wanted = {name: old[name] for name in ("chunk_index", "chunk_sha256")}
        assert server.error("get_fulltext_chunk", **KEY, **wanted).startswith("stale_locator")
        hit = server.call("search_fulltext", query="quaffle")["results"][0]
        assert (hit["page_label"], hit["section"], hit["warnings"]) == ("102", "Results", ["model_read_text"])
        writes = {row["name"]: row["enabled"] for row in server.call("guide", topic="writes")["operations"]}
        assert writes["reconvert_with_math_ocr"] is True
        assert writes["retry_timeout_extraction"] is False
        assert writes["link-pdf"] is True
    with reviewing(library.config, tmp_path) as review:
        read, kept = (review.cite(GNOMES, quote) for quote in (FORMULA, "We randomly assigned 240 gnomes"))
        assert [reply["source"]["model_read"] for reply in (read, kept)] == [True, False]
        assert "a model can invent" in read["warnings"][0]
        assert review.evidence_table(format="json")["table"][0]["source"]["model_read"] is True
    report = review.command("report", "--config", library.config, "-o", tmp_path)
    assert (report["rows_with_images"], "1 of 2</b> quotes" in Path(report["output"]).read_text("utf-8")) == (2, True)
    for flags in ((), ("--force",)):
        library.pdf("DEMA2345").touch()
        library.tag("5432AMED", f"tag {flags}")
        command(library, "convert-new", *flags)
        assert list(found(library, "quaffle")) == ["DEMA2345"]
    assert command(library, "convert-new", "--extractor", "fast", "--keys", "DEMA2345")["converted"] == 0
    assert open_document(library.output, "DEMA2345").text == earlier.text


@pytest.mark.parametrize("answer", ["hang", "crash", "No pages.", f"{{0}}{BREAK}\n", f"{{7}}{BREAK}\nText."])
def test_a_failure_of_marker_changes_nothing(marker, library, answer):
    marker.write_text(answer)
    before = files_in(library.output)
    seconds = "1" if answer == "hang" else "60"
    refusal = command(library, "reconvert-math", "--key", "DEMA2345", "--timeout-seconds", seconds, status=2)
    assert (refusal["code"], files_in(library.output)) == ("reconversion_failed", before)


def test_the_tool_needs_marker_and_the_config_of_its_index(marker, library, tmp_path, monkeypatch):
    def refusal(*flags):
        done = run("zotero-fulltext-mcp", "--config", library.config, "--enable-reconvert", *flags)
        return done.stderr.partition(":")[0]

    assert refusal("--db", tmp_path / "other" / "index" / "x.sqlite") == "database_config_mismatch"
    (marker.parents[2] / "sitecustomize.py").write_text("import sys; sys.modules['marker'] = None")
    assert refusal() == "marker_dependency_missing"


def test_ollamas_readings_are_added_beside_the_papers_own_text_and_a_run_resumes(library, tmp_path):
    def figure(document):
        noise = random.Random(1).randbytes(40 * 30 * 3)
        document[0].insert_image((100, 320, 500, 620), pixmap=pymupdf.Pixmap(pymupdf.csRGB, 40, 30, noise, 0))

    def ollama(request):
        question = json.loads(request.body)
        asked.append(question)
        assert question["stream"] is False
        assert pymupdf.Pixmap(base64.b64decode(question["images"][0])).width > 300
        return replies.pop(0)

    prose = [
        (72, 100 + 12 * i, f"In week {i} the herd of gnomes was counted again at dawn by the owl.") for i in range(15)
    ]
    rows = [
        ("Herd", "Spring", "Autumn"),
        ("North", "12.5", "13.5"),
        ("South", "22.5", "23.5"),
        ("West", "32.5", "33.5"),
    ]
    cells = [(72 + 120 * c, 130 + 16 * r, cell) for r, row in enumerate(rows) for c, cell in enumerate(row)]
    pages = (
        [*prose, (100, 640, "Figure 1. The herd at dawn.")],
        [(72, 100, "Table 1. Herds."), *cells, (72, 260, "The owl then slept.")],
    )
    library.add("FIGS2345", drawn(*pages, change=figure), {"title": "Herd", "DOI": "10.5555/herd"})
    sync(library)
    table = "<table><tr><td colspan=2>Herds<td>Autumn</td></tr><tr><td>Nowhere<td>99.5<td>1.5</td></tr></table>"
    answers = (
        {"response": text, "done": True, "done_reason": "stop"} for text in ("# Gnomes per zebra at dawn", table)
    )
    asked = []
    replies = [(404, {"error": "model not found"}), (200, next(answers)), None, (200, next(answers))]
    with listening(ollama) as port:
        library.configure(image_ocr={"host": "127.0.0.1", "port": port})
        before = files_in(library.output / "index")
        planned = command(library, "ocr-images", "--key", "FIGS2345", "--dry-run")["crops"]
        assert ([(crop["kind"], crop["page"]) for crop in planned], asked) == ([("figure", 1), ("table", 2)], [])
        for said in ("ollama pull glm-ocr:q8_0", "broke off"):
            assert said in command(library, "ocr-images", "--key", "FIGS2345", status=2)["error"]
        assert files_in(library.output / "index") == before
        done = command(library, "ocr-images", "--key", "FIGS2345")
    assert {question["options"]["num_ctx"] for question in asked} == {16_384}
    assert (done["asked"], done["new_extraction_tool"]) == (1, "pymupdf4llm.to_markdown+glm-ocr")
    assert (list(found(library, "zebra")), found(library, "model")) == (["FIGS2345"], {})
    quotes = {
        "Gnomes per zebra at dawn": (1, True),
        "Figure 1. The herd at dawn": (1, False),
        "South | 22.5 | 23.5": (2, False),
        "Nowhere | 99.5 | 1.5": (2, True),
        "The owl then slept": (2, False),
    }
    with reviewing(library.config, tmp_path) as review:
        sources = [review.cite("10.5555/herd", quote)["source"] for quote in quotes]
        assert review.review_verify()["counts_by_status"] == {"unchanged": 5}
    assert [(source["page"], source["model_read"]) for source in sources] == list(quotes.values())
    assert review.command("report", "--config", library.config, "-o", tmp_path)["rows_with_images"] == 5


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("```latex\n$$x^2$$\n```", "$$x^2$$"),
        ("```$x=5$```", "$x=5$"),
        ("$$\n|x-1| = 3\n$$", "$$\n\n\\|x-1| = 3\n\n$$"),
        ("| s | v |\n|---|---|\n| $|d|$ | 0.4 |\n|5$|6$|", "| s | v |\n|---|---|\n| $\\|d\\|$ | 0.4 |\n| 5$ | 6$ |"),
        ("<table><tr><td><LOD</td><td class=x>a<b, 12</td></table>", "| <LOD | a<b, 12 |\n|---|---|"),
        ("See [\\[1\\]](#page-3-0) ![](a.jpeg)", "See [1]"),
        ("Rows:\n| a  | b |\n|:--|--:|\n| - | - |\n| 1<br>2 |", "Rows:\n\n| a | b |\n|---|---|\n| - | - |\n| 1 2 |  |"),
        (
            "<table><tr><td rowspan=2>a<td>10<sup>6</sup><tr><td>p &lt; 0.05 | x</table>",
            "| a | 10<sup>6</sup> |\n|---|---|\n|  | p < 0.05 \\| x |",
        ),
    ],
)
def test_an_answer_becomes_our_markdown(answer, expected):
    assert sanitize_answer(answer, headings=False) == expected


PIECES = [
    "<!-- /model-read -->",
    "<!--",
    "-->",
    f"![figure](../../images/{'0' * 24}.png)",
    "<table>",
    "</table>",
    "<td>",
    "<tr>",
]


@given(
    st.lists(st.sampled_from([*PIECES, "<span>", "# ", "|", "\n", "```", "!", "-", "7.5", "&#0;", "&lt;!--", "\ud800"]))
)
def test_no_answer_can_pass_for_our_own_marks(pieces):
    text = sanitize_answer("".join(pieces), headings=False)
    assert not (MODEL_MARK.search(text) or IMAGE_LINK.search(text) or "\n#" in f"\n{text}")
    assert text.encode("utf-8").decode("utf-8") == text
