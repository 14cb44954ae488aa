"""All that the page can ask for, with the calls of the screens Overview and Results."""

import base64
import io
import zipfile
from typing import get_args

from lxml import html

from citeproof.api.arguments import OptionalReviewer, Reviewer
from citeproof.api.export_files import ExportChoice, Format, Subject, make_export
from citeproof.formats.wording import FOR_READERS
from citeproof.model.people import AnswersResult
from citeproof.model.sign_offs import WAY_IN_WORDS
from citeproof.model.states import Stage
from citeproof.model.status import Phase
from citeproof.review.identification.searches import read_removals
from citeproof.review.papers import titles
from citeproof.review.screening.consensus import count_agreed
from citeproof.review.screening.decisions import reviewers
from citeproof.review.screening.ways_in import count_not_by_hand, overridden_votes
from citeproof.store.review_file import Reader
from citeproof.workbench.checking import CheckingDesk
from citeproof.workbench.duplicates import DuplicatesDesk, open_pairs
from citeproof.workbench.packet import Task, make_packet
from citeproof.workbench.replies import Download, Overridden, Overview, Results
from citeproof.workbench.screening import ScreeningDesk
from citeproof_shared.errors import UserError
from citeproof_shared.files import encoding_of
from citeproof_shared.validation import checked

CALLS = (
    "overview",
    "pairs",
    "deduplicate",
    "comparison",
    "decide_pair",
    "queue",
    "decided",
    "vote",
    "page",
    "conflicts",
    "settle",
    "screening_accept_agreed",
    "rows",
    "card",
    "sign",
    "unsign",
    "results",
    "download",
    "packet",
)
"""The methods of `Desk` that the page may call."""

_MOST_RECORDS_COMPARED_IN_PASSING = 5000
_RESULT_SECTIONS = ("findings", "analyses", "effects", "bias", "prisma")
"""The ids of the report's sections that the screen Results shows."""
_PAPER_OF_VOTE = "select coalesce(merged_into, p.id) from screening s join papers p on p.id = paper_id where s.id = ?"


class Desk(DuplicatesDesk, ScreeningDesk, CheckingDesk):
    """One reviewer's work on one review."""

    @checked
    def overview(self) -> Overview:
        """Return the phase and the counts. The status's warnings stay out, because they can name others' votes."""
        status = self.review_status()
        flow = status["prisma"]
        counts = {
            "Records identified": flow["records_identified"],
            "Duplicates removed": flow["duplicates_removed"],
        }
        queues = {stage: self.queue(stage, limit=1) for stage in get_args(Stage)}
        if not flow["reviewer_used"]:
            counts["Records that you have screened"] = queues["title_abstract"]["decided"]
            counts["Full texts that you have assessed"] = queues["full_text"]["decided"]
        else:
            counts["Records screened"] = flow["records_screened"]
            counts["Full texts assessed"] = flow["full_text_assessed"]
            counts["Studies included"] = flow["studies_included"]
        rows = [each["row"] for each in self.rows_to_check()["rows"]]
        with self._reading() as reader:
            (records,) = reader.column("select coalesce(sum(records), 0) from current_imports")
            is_deduplicated = not records or read_removals(reader) is not None
            is_quick = is_deduplicated and records <= _MOST_RECORDS_COMPARED_IN_PASSING
            pairs = len(open_pairs(reader)) if is_quick else None
            agreed = count_agreed(reader)
            not_by_hand = count_not_by_hand(reader, self.reviewer)
            overridden = self._overridden(reader) if status["people"]["votes_overridden_count"] else []
        return {
            "phase": status["phase"],
            "phases": list(get_args(Phase)),
            "question": status["review"]["question"],
            "counts": counts,
            "counted_reviewer": flow["reviewer_used"],
            "is_deduplicated": is_deduplicated,
            "pairs": pairs,
            "to_screen": {stage: queue["remaining"] for stage, queue in queues.items()},
            "conflicts": status["screening"]["unsettled_conflicts_count"],
            "agreed": agreed,
            "flagged_rows": sum(row["needs_checking"] for row in rows),
            "unsigned_rows": sum(not row["sign_offs"] for row in rows),
            "is_history_intact": status["history"]["intact"],
            # By a command come the reviewer's own decisions from another program.
            "not_by_hand": {WAY_IN_WORDS[way]: count for way, count in not_by_hand.items() if way != "command"},
            "overridden": overridden,
        }

    def _overridden(self, reader: Reader) -> list[Overridden]:
        """Return the reviewer's votes that another way has changed. The warning of that went to whoever did it."""
        known_titles = titles(reader)
        own = [vote for vote in overridden_votes(reader) if vote["reviewer"] == self.reviewer]
        listed: list[Overridden] = []
        for vote in own:
            (paper_id,) = reader.column(_PAPER_OF_VOTE, vote["decision_id"])
            title = known_titles.get(paper_id) or FOR_READERS.paper(vote["paper_ref"])
            listed.append({"title": title, "stage": vote["stage"], "by_hand": vote["by_hand"], "now": vote["now"]})
        return listed

    @checked
    def packet(self, co_author: Reviewer, task: Task | None = None) -> Download:
        """Make the file that `citeproof share` writes."""
        made = make_packet(self._workspace, self.review_id, co_author, task, None, with_images=True)
        return self._as_download(made.name, made.html.encode("utf-8", "replace"), [])

    def take_answers(self, content: bytes) -> AnswersResult:
        """Import a co-author's answer file."""
        try:
            text = content.decode(encoding_of(content))
        except UnicodeDecodeError:
            raise UserError("invalid_answers", "It is not text. Choose the file that the packet has saved.") from None
        return self.import_answers(text=text)

    @checked
    def results(self, counted: OptionalReviewer = None) -> Results:
        """Return the figures and the Summary of Findings exactly as the report has them."""
        report = html.fromstring(self.export_report(counted, images=False)["content"])
        sections = [report.get_element_by_id(name, None) for name in _RESULT_SECTIONS]
        parts = [html.tostring(section, encoding="unicode") for section in sections if section is not None]
        with self._reading() as reader:
            return {"html": "".join(parts), "reviewers": reviewers(reader)}

    @checked
    def download(
        self, subject: Subject | None = None, format: Format | None = None, counted: OptionalReviewer = None
    ) -> Download:
        """Make an export. One of several files comes as a ZIP."""
        made = make_export(self, ExportChoice(subject, format, reviewer=counted))
        if len(made.files) == 1:
            name, content = next(iter(made.files.items()))
        else:
            name = f"{subject or format}.zip"
            content = _zipped(made.files)
        warnings = made.result.get("warnings")
        return self._as_download(name, content, warnings if isinstance(warnings, list) else [])

    def _as_download(self, name: str, content: bytes, warnings: list[str]) -> Download:
        encoded = base64.b64encode(content).decode("ascii")
        return {"name": f"{self.review_id}-{name}", "base64": encoded, "warnings": warnings}


def _zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
