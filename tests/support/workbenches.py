"""A running `citeproof open`, and a fictional review for it."""

import os
import signal
import subprocess
from contextlib import contextmanager
from itertools import product

import httpx

from citeproof.cli import demo_review
from citeproof.cli.demo_review import BALCONIES, PONDS, TEA
from harness import program

HOSTILE = '</script><!--<img src=x onerror="document.title=`taken`"> & {given} \u2028 <b>bold</b>'
PROTOCOL = {
    "population": "Garden gnomes with poor sleep",
    "intervention": "Moonberry tea",
    "comparator": "Rainwater or placebo",
    "outcomes": ["Sleep onset", "Snoring"],
    "inclusion_criteria": ["Randomised trials"],
    "exclusion_criteria": ["Pixies or dragons", "A survey or a case series"],
    "databases": ["Fictional Index"],
    "search_strategy": "moonberry",
}
_ABSTRACT = (
    "Background: {who} often lie awake until dawn, and {what} is a common remedy that has seldom been tested.\n"
    "Methods: In {design}, {n} {who} from imaginary hedges took {what} or warm rainwater each evening for six weeks. "
    "An owl that did not know the allocation timed sleep onset, and a survey of their neighbours recorded snoring.\n"
    "Results: Sleep came {minutes} minutes sooner with {what}. Snoring did not differ, and no hat was lost.\n"
    "Conclusions: The remedy may help {who} to sleep. Longer trials should cover the winter."
)


def ris(title, author, year, abstract="", doi="", journal="Journal of Imaginary Gardens"):
    fields = {"TY": "JOUR", "TI": title, "AU": author, "PY": year, "JO": journal, "DO": doi, "AB": abstract}
    return "".join(f"{tag}  - {value}\n" for tag, value in fields.items() if value) + "ER  - \n\n"


def fictional_records(count):
    """Up to 48 records, which are no duplicates of each other."""
    subjects = product(
        ("Moonberry tea", "Thistle cocoa", "Dewdrop cordial", "Acorn porridge"),
        ("a randomised trial", "a survey", "a case series"),
        ("garden gnomes", "river pixies", "young dragons", "bridge trolls"),
    )
    records = []
    for number, (what, design, who) in zip(range(count), subjects, strict=False):
        abstract = _ABSTRACT.format(who=who, what=what.lower(), design=design, n=60 + number, minutes=5 + number % 9)
        author = f"{('Toadstool', 'Bramble', 'Fern', 'Nettle', 'Burdock')[number % 5]}, {chr(65 + number % 26)}."
        title = f"{what} for sleepless {who}: {design}"
        records.append(ris(title, author, 1970 + number, abstract, f"10.5555/fictional.{number}"))
    return "".join(records)


def to_screen(reviews, count=6, more=""):
    """A review whose records are imported and deduplicated."""
    review = reviews.create("Moonberry tea for sleep (fictional)", "Does moonberry tea help garden gnomes to sleep?")
    review.protocol_record(**PROTOCOL)
    review.records_import("Fictional Index", text=fictional_records(count) + more)
    review.dedup_papers()
    return review


def to_check(reviews):
    """A review of the sample library's three trials. Its third result has a number that its quote lacks."""
    review = reviews.create("Moonberry tea for sleep (fictional)", "Does moonberry tea help garden gnomes to sleep?")
    calls = demo_review.before_extraction("moonberry", (TEA, PONDS, BALCONIES)) + demo_review.other_results()
    for tool, arguments in calls:
        getattr(review, tool)(**arguments)
    review.evidence_record(TEA, "Sleep onset", "Trial", **WRONG_RESULT)
    review.study_record(TEA, demo_review.CHARACTERISTICS[:1])
    review.rob_record(TEA, "rob2", "D3", "low", "All 240 gnomes completed the trial.")
    review.synthesis_record(**demo_review.SYNTHESIS)
    return review


WRONG_RESULT = {
    "quote": "fell asleep sooner than those given rainwater (mean difference -12.4 minutes, 95% CI -18.2 to -6.6)",
    "effect_measure": "md",
    "unit": "minutes",
    "effect_estimate": -17.4,
    "ci_lower": -18.2,
    "ci_upper": -6.6,
}


class Opened:
    """The installed command, from its start until `stop`."""

    def __init__(self, folder, *arguments):
        self.process = subprocess.Popen(
            [program("citeproof"), "open", *map(str, arguments)],
            env=os.environ | {"CITEPROOF_MCP_HOME": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.stop()

    def call(self, review, name, /, **arguments):
        return httpx.post(f"{self.address}{review.review_id}/{name}", json=arguments, timeout=60, trust_env=False)

    def stop(self):
        """Press Ctrl+C, and return what it wrote on stderr."""
        self.process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        return self.process.communicate(timeout=60)[1]


@contextmanager
def opened(folder, *arguments):
    workbench = Opened(folder, *arguments, "--no-browser")
    try:
        yield workbench
    finally:
        log = workbench.stop()
    assert "Traceback" not in log, log
