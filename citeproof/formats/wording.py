"""The record's codes, references and messages, as they are stored or in a reader's words.

The tools' results name fields and tools, because a program acts on them. A page for people words them anew here.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from citeproof.formats.labels import STAGE_NAMES, Labels
from citeproof.formats.number_text import field_name
from citeproof.model.sign_offs import WAY_IN_WORDS
from citeproof.rules.bias import INSTRUMENTS
from citeproof.rules.effects import measure_name

_MOST_TITLE_CHARACTERS = 50
_LETTERS = "abcdefghijklmnopqrstuvwxyz"

_FIELDS = {
    "paper_ref": "paper",
    "rob_tool": "risk-of-bias tool",
    "year_min": "from year",
    "year_max": "to year",
    "claim_text": "claim",
    "synthesis_id": "analysis",
    "record_a": "first record",
    "record_b": "second record",
    "doi": "DOI",
}
_CODES: dict[str, str] = {
    **STAGE_NAMES,
    **{str(way): words for way, words in WAY_IN_WORDS.items()},
    **{name: instrument.title for name, instrument in INSTRUMENTS.items()},
    "rob": "bias judgement",
    "dedup": "count of duplicates",
    "dedup_decision": "decision on duplicates",
    "doi_check": "DOI check",
    "synthesis": "analysis",
    "grade": "GRADE judgement",
    **{name: name.upper() for name in ("ris", "csv", "tsv", "html", "json")},
    "endnote_xml": "EndNote XML",
    "pubmed_xml": "PubMed XML",
    "ictrp_xml": "ICTRP XML",
    "reml": "random effects (REML)",
    "dl": "random effects (DerSimonian and Laird)",
    "pm": "random effects (Paule and Mandel)",
    "common": "common effect",
    "mh": "Mantel-Haenszel",
    "mh_random": "Mantel-Haenszel, random effects",
    "peto": "Peto",
}
_CODED_FIELDS = ("stage", "decision", "judgement", "status", "format", "model", "rob_tool")
"""Any other field may hold a user's own words."""

_NUMBER_FIELDS = ("sample_size", "effect_estimate", "ci_lower", "ci_upper", "ci_level", "p_value", "q1", "q3")
_PHRASES = {
    **STAGE_NAMES,
    **{field: field_name(field) for field in _NUMBER_FIELDS},
    "some_concerns": "some concerns",
    "no_information": "no information",
    "risk_of_bias": "risk of bias",
    "Invariants hold": "Counts add up",
    "tau2": "τ²",
    "enter them as se": "enter them as SEs",
    "so sd is": "so the SD is",
    "so events is": "so the count is",
    "Use smd": "Use the standardised mean difference",
    "use reml or common": "use an inverse-variance model",
    **{f"a reported {code}": f"a reported {measure_name(code)}" for code in ("rr", "or", "rd", "hr", "md", "smd")},
    **{f"The model {code} needs": "This model needs" for code in ("mh", "mh_random", "peto")},
    "paper_ref": "the row's reference",
    "no paper with this paper_ref": "no such paper",
    "another paper than paper_ref": "another paper than the row names",
    "second paper_ref": "second entry",
    "use the paper_ref from screening_next": "decide on the imported record",
    "result_label": "label",
    "extra_quotes": "an extra quote",
    "source_text": "The supplied text",
    "source_locator": "The passage's address",
    "set source_is_supplement": "say that it is one",
    "Pass the source_locator of the passage, or its text as source_text": "Name the passage, or supply its text",
    "use that chunk's source_locator": "name that passage",
    "under manually_accepted_attachment_keys": "as accepted",
    "review_history": "the history",
    "repeat grade_record": "grade it again",
    "without_flagged": "The sensitivity analysis",
    "in left_out": "under “Left out”",
    "give its id in evidence_ids": "name its row",
    "evidence_ids names": "The choice of rows names",
    "exclude names": "The list of exclusions names",
    "reverse names": "The list of reversed scales names",
    "names it in exclude": "excludes it",
    "subgroup_by can be": "The studies can be grouped by",
    "dedup_papers: same": "By CiteProof: same",
    "give dedup_papers every record in one call": "deduplicate all the records at once",
    "records_checked": "The number of records checked for duplicates",
    "unscreened_records": "the unscreened records",
    "Name one as reviewer": "Name the one whose decisions count",
    "with reviewer='primary' and consensus=true": "as the reviewer “primary”",
    "give source_kind 'other'": "record it as found by other methods",
    "or give its count to prisma_record_dedup": "or record the count of duplicates",
    "; see prisma_status": "",
    "Check reasons_differ": "Check them",
    "run review_verify": "run “citeproof verify”",
    "Call dedup_papers": "Look for duplicates again",
    "under the kind dedup_decision": "as decisions on duplicates",
    "The protocol's rob_tool": "The protocol's risk-of-bias tool",
    "figure_page": "the figure's page",
    "figure_region": "the figure's region",
    "not_retrieved": "not retrieved",
    "them with prisma_record_search and source_kind 'other'": "them as searches by other methods",
}
"""What CiteProof's messages say, and what a reader is told in its place."""
_REFERENCE = r"(?P<bracket>\[)?\b(?P<ref>record:\d+|title:[^|:]+\|(?:\d{4}|nd))"
"""A reference, which in brackets tells two papers of one name apart: `Gnome 2021 [record:58]`."""
_TOOL = r"(?:record_retract|records_import|dedup_\w+|study_link|screening_\w+|prisma_\w+|[a-z]+_record)\b"
_MESSAGE_PART = re.compile(
    rf"""
    (?P<quoted> "[^"]*" | “[^”]*” )                      # The words of a user or a paper
    | (?<![\w/.]) (?P<phrase> {"|".join(map(re.escape, sorted(_PHRASES, key=len, reverse=True)))} ) (?![\w/])
    | (?P<tool> ,?\ with\ {_TOOL} (?:\ (?:and|or)\ {_TOOL})? )
    | arms\[ (?P<arm>\d+) \]\. (?P<field>\w+)            # arms[0].events
    | ` (?P<command>[^`]+) `
    | {_REFERENCE}
    """,
    re.VERBOSE,
)
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\dZ")


class Wording:
    """Leaves everything as it is stored, as the audit bundle has it."""

    def paper(self, ref: str) -> str:
        """Name a paper, or a study that goes by a paper's reference."""
        return ref

    def study(self, name: str) -> str:
        """Return a study's name, which may hold a paper's reference."""
        return name

    def record(self, record_id: int) -> str:
        """Name an imported record."""
        return str(record_id)

    def code(self, code: str) -> str:
        """Name one of the record's fixed choices, such as a stage."""
        return code

    def field(self, name: str) -> str:
        """Name a field."""
        return name

    def value(self, field: str, value: object) -> object:
        """Return what a field holds."""
        return value

    def message(self, text: str) -> str:
        """Return a message of CiteProof's own. A user's text never goes through this."""
        return text

    def edit(self, text: str) -> str:
        """Return a message about the file's tables and columns."""
        return text

    def time(self, stamp: str) -> str:
        """Write a time."""
        return stamp


class ReaderWording(Wording):
    """Words the record for someone who has never seen the tools.

    `labels` name the papers that have rows. `describe_record` names any other imported record by its number.
    """

    def __init__(
        self, labels: Labels | None = None, describe_record: Callable[[int], str | None] = lambda _: None
    ) -> None:
        self._describe_record = describe_record
        self._letters: dict[str, str] = {}
        """What tells a paper from others of its name, in place of its reference."""
        self.labels = self._relabelled(labels or {})
        """The labels, without the references that mean nothing outside the review."""

    def _relabelled(self, labels: Labels) -> Labels:
        names = {}
        for ref, label in labels.items():
            if is_internal(ref) and label.name == ref:
                names[ref] = short_title(label.title) or _plain_ref(ref)
            elif is_internal(ref):
                names[ref] = label.name.removesuffix(f" [{ref}]")
        sharers = Counter(name.casefold() for name in names.values())
        seen: Counter[str] = Counter()
        renamed = {}
        for ref, name in sorted(names.items()):
            renamed[labels[ref].name] = name
            if sharers[name.casefold()] > 1 or labels[ref].name.endswith(f" [{ref}]"):
                repeats, place = divmod(seen[name.casefold()], len(_LETTERS))
                seen[name.casefold()] += 1
                self._letters[ref] = _LETTERS[place] * (repeats + 1)
                renamed[labels[ref].name] = f"{name} [{self._letters[ref]}]"
        return {
            ref: replace(
                label,
                name=renamed.get(label.name, label.name),
                study=label.study and renamed.get(label.study, self._unlabelled(label.study)),
            )
            for ref, label in labels.items()
        }

    def paper(self, ref: str) -> str:
        return self.labels[ref].name if ref in self.labels else self._unlabelled(ref)

    def study(self, name: str) -> str:
        return re.sub(_REFERENCE, self._reworded_reference, name)

    def record(self, record_id: int) -> str:
        return self._unlabelled(f"record:{record_id}")

    def _unlabelled(self, ref: str) -> str:
        if not is_internal(ref):
            return ref
        number = ref.removeprefix("record:")
        return (number.isdecimal() and self._describe_record(int(number))) or _plain_ref(ref)

    def code(self, code: str) -> str:
        return _CODES.get(code) or str(code).replace("_", " ")

    def field(self, name: str) -> str:
        return _FIELDS.get(name) or str(name).replace("_", " ")

    def value(self, field: str, value: object) -> object:
        if field in ("record_a", "record_b") and isinstance(value, int):
            return self.record(value)
        if not isinstance(value, str):
            return value
        if field in ("paper_ref", "study"):
            return self.paper(value)
        if field == "measure":
            return measure_name(value)
        if field == "method" and value.startswith("dedup_papers:"):
            return self.message(value)
        return self.code(value) if field in _CODED_FIELDS else value

    def message(self, text: str) -> str:
        return _MESSAGE_PART.sub(self._reworded, text)

    def _reworded(self, part: re.Match[str]) -> str:
        if part["phrase"]:
            return _PHRASES[part["phrase"]]
        if part["tool"]:
            return ""
        if part["arm"]:
            return f"{field_name(part['field'])} of arm {int(part['arm']) + 1}"
        if part["command"]:
            return f"“{part['command']}”"
        return self._reworded_reference(part) if part["ref"] else part[0]

    def _reworded_reference(self, part: re.Match[str]) -> str:
        name = self.paper(part["ref"])
        return f"[{self._letters.get(part['ref'], name)}" if part["bracket"] else name

    def edit(self, text: str) -> str:
        return re.sub(r"\w+_\w+", lambda name: self.field(field_name(name[0])), text)

    def time(self, stamp: str) -> str:
        return _TIME.sub(r"\1 \2 UTC", str(stamp))


AS_STORED = Wording()
FOR_READERS = ReaderWording()
"""For what names no paper."""


def short_title(title: str) -> str:
    """Return a title, or its first words."""
    if len(title) <= _MOST_TITLE_CHARACTERS:
        return title
    start = title[:_MOST_TITLE_CHARACTERS]
    return f"{start.rpartition(' ')[0] or start}…"


def is_internal(ref: str) -> bool:
    """Return whether a reference means something only to CiteProof. Anyone can look a DOI or a PMID up."""
    return ref.startswith(("record:", "title:"))


def _plain_ref(ref: str) -> str:
    kind, _, value = ref.partition(":")
    if kind == "record":
        return f"Imported record {value}"
    title, _, year = value.partition("|")
    title = short_title(title.capitalize())
    return f"{title} ({year})" if year.isdecimal() else title
