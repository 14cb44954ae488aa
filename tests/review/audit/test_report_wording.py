"""What the report makes of the tools' messages, of references and of converted text."""

import ast
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import citeproof
from citeproof.formats.labels import Label
from citeproof.formats.report.quotes import as_plain, as_printed
from citeproof.formats.wording import FOR_READERS, ReaderWording

SHOWN_TO_READERS = [
    "model/flags.py",
    "review/findings/bias.py",
    "review/findings/evidence.py",
    "review/findings/recheck.py",
    "review/people/signing.py",
    "review/screening/consensus.py",
    "review/screening/decisions.py",
    "review/synthesis/cautions.py",
    "review/synthesis/lines.py",
    "review/synthesis/selection.py",
    "review/synthesis/summary.py",
    "rules/prisma.py",
    "rules/results/arithmetic.py",
    "rules/results/derivations.py",
]


def sentences(module):
    """Yield the texts of a module that are neither docstrings, names nor queries."""
    nodes = list(ast.walk(ast.parse((Path(citeproof.__file__).parent / module).read_text("utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
        if is_text and " " in node.value and not re.search(r"^\s*select |where .* = \?", node.value):
            yield node.value


@pytest.mark.parametrize("module", SHOWN_TO_READERS)
def test_no_message_keeps_the_name_of_a_field_or_a_tool(module):
    """A new message that names one needs a reader's words in `formats/wording.py`."""
    worded = [FOR_READERS.message(text) for text in sentences(module)]
    assert worded
    assert [text for text in worded if re.search(r"[a-z]_[a-z]|`", text)] == []


def test_what_a_message_quotes_is_not_reworded():
    message = 'arms[1].ci_lower is printed for "ci_lower record:5", see 10.1/p_value and record:5.'
    worded = 'lower limit of arm 2 is printed for "ci_lower record:5", see 10.1/p_value and Imported record 5.'
    assert FOR_READERS.message(message) == worded


def test_before_any_screening_no_paper_is_called_not_included(tmp_path):
    review = citeproof.Reviews(tmp_path).create("Tea", "Does tea help?")
    review.evidence_record("10.5555/tea", "Sleep", "Trial", quote="They slept well.", source_text="They slept well.")
    report = review.export_report(images=False)["content"]
    assert "No screening is recorded" in report
    assert "not included" not in report
    review.screening_record("10.5555/other", "title_abstract", "include")
    assert "It has evidence rows, but is not included." in review.export_report(images=False)["content"]


def test_papers_keep_distinct_names_without_their_references():
    names = {f"record:{number}": f"Elf 2021 [record:{number}]" for number in range(30)}
    names |= {ref: ref for ref in ("record:40", "record:41", "title:tea|2020", "pmid:7")}
    labels = {ref: Label(name, "Tea" if "4" in ref else "", "", None, False, True) for ref, name in names.items()}
    worded = ReaderWording(labels).labels
    assert len({label.name for label in worded.values()}) == len(labels)
    assert [worded[ref].name for ref in ("record:41", "title:tea|2020", "pmid:7")] == [
        "Tea [b]",
        "Tea (2020)",
        "pmid:7",
    ]
    assert ReaderWording(worded).labels == worded


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("0.31** and 0.42** against **bold** words", "0.31** and 0.42** against bold words"),
        ("|r| < 0.2 --- or -3", "|r| &lt; 0.2 --- or -3"),
        ("we enrolled ~~48~~ 52", "we enrolled <s>48</s> 52"),
        ("2</sub>O and 10<sup>6", "2O and 10<sup>6</sup>"),
        ('<sub onclick="x">a', "&lt;sub onclick=&#34;x&#34;&gt;a"),
    ],
)
def test_only_marks_are_taken_out_of_a_quote(text, html):
    assert as_printed(text) == html


def test_a_heading_in_plain_text_keeps_its_power():
    assert as_plain("HbA<sub>1c</sub> < 7, cells (10<sup>3</sup>)") == "HbA1c < 7, cells (10^3)"


def test_any_quote_is_well_formed_and_keeps_its_numbers():
    chance = random.Random(3)
    marks = ["<sub>", "</sub>", "<sup>", "</sup>", "~~", "**", " | ", "|---|", "\n", "\\", "<br>", "<i>", "&", " "]
    for _ in range(500):
        text = "".join(chance.choice([*marks, "−1.5", "-20", "0.03"]) for _ in range(12))
        html = str(as_printed(text)).replace("<br>", "<br/>")
        shown = "".join(ElementTree.fromstring(f"<p>{html}</p>").itertext())
        assert re.findall(r"−1\.5|-20|0\.03", shown) == re.findall(r"−1\.5|-20|0\.03", text), text
