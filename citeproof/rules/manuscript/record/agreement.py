"""Compare a draft's kappa, percentage of agreement and count of disagreements with the reviewers' votes."""

import re
from collections.abc import Iterator

from citeproof.model.screening import PairAgreement
from citeproof.rules.manuscript.record.facts import Claim, Fact, Origin
from citeproof.rules.manuscript.record.model import Record
from citeproof.rules.manuscript.record.said import Said, clauses
from citeproof.rules.numbers import Reading

_AGREEMENT = Origin("agreement")
_KAPPA = re.compile(r"κ|\b[Kk]appas?\b")
_STAGES = {
    "title_abstract": ("title and abstract", re.compile(r"(?i)title|abstract")),
    "full_text": ("full text", re.compile(r"(?i)full.?text|in full\b|eligibility")),
}
_OTHER_TASK = re.compile(r"(?i)extraction|risk.of.bias|quality|GRADE|\bRoB\b|coding|apprais|diagnos|pilot|calibrat")
_FIRST_VOTES = re.compile(r"(?i)\b(?:initial|first vote|before (?:\w+ )?(?:consensus|discussion)|independent)")
_AFTER_CONSENSUS = re.compile(r"(?i)\b(?:after|following|post).(?:\w+ )?(?:consensus|discussion|reconcil)|\bfinal")
_DISAGREED = re.compile(r"disagreed (?:on|about|over) (?:only )?$")
_THRESHOLD = re.compile(r"(?i)\b(?:above|below|over|least|than|exceed\w*) $|[<>≤≥] ?$")


def agreement_claims(said: Said, record: Record) -> Iterator[Claim]:
    """Yield what a statement says of the agreement at screening."""
    fields = {number: field for number in said.numbers if (field := _field(said, number))}
    for clause in clauses(said, fields):
        text = f"{clause.text} {said.labels}"
        nearest_first = [text, said.text[: clause.span[0]], *said.earlier, said.heading]
        subject = next((each for each in nearest_first if _stages(each) or _OTHER_TASK.search(each)), "")
        if _OTHER_TASK.search(subject) and not _stages(subject):
            continue
        # Where one of two is the consensus, their agreement is not that of two reviewers.
        pairs = [pair for pair in record.agreements if any(pair["table_initial"].values())]
        pairs = [pair for pair in pairs if pair["stage"] in (_stages(subject) or _STAGES)]
        named = [pair for pair in pairs if f"“{pair['reviewer_a']}” and “{pair['reviewer_b']}”" in said.text]
        # A stage that only an earlier sentence names may not be the one that is meant.
        is_carried = subject not in nearest_first[:2]
        for number, field in clause.fields.items():
            facts = [fact for pair in named or pairs for fact in _facts(pair, field, text)]
            rivals = [fact.value for pair in record.agreements for fact in _facts(pair, field, text) if is_carried]
            lack = "" if facts else "No two reviewers' votes are recorded for that stage."
            yield Claim(number, facts, "sure" if field != "shared" else "possible", rivals, lack)


def _stages(text: str) -> list[str]:
    return [stage for stage, (_, wording) in _STAGES.items() if wording.search(text)]


def _field(said: Said, number: Reading) -> str:
    before = said.before(number)
    after = said.after(number)
    if _THRESHOLD.search(before) or number.role in ("lower", "upper", "low", "high", "min", "max", "p", "se", "sd"):
        return ""
    if number.is_percent:
        near = f"{re.split(r'[0-9]%', before)[-1]} {after[:20]} {said.labels}"
        return "percent" if re.search(r"(?i)\b(?:agree|concordan)", f"{near} {said.text[:30]}") else ""
    if re.match(r" (?:\w+ )?(?:disagreements?|conflicts?|discrepanc)", after) or _DISAGREED.search(before):
        return "disagreements" if not re.search(r"third|no consensus|unresolved|remain", said.text) else ""
    if after.startswith(" papers that both"):
        return "shared"
    is_coefficient = abs(number.value) <= 1 and "." in said.text[slice(*number.span)]
    if re.search(rf"(?:{_KAPPA.pattern})(?: was| of| ?=) ?$", before):
        return "kappa"
    return "kappa" if is_coefficient and _KAPPA.search(f"{before} {after[:12]} {said.labels}") else ""


def _facts(pair: PairAgreement, field: str, text: str) -> list[Fact]:
    """Return the figure of the first votes and that of the present ones, or the one that the text names."""
    facts = []
    first = ("first votes", pair["table_initial"], pair["kappa_initial"])
    present = ("present votes", pair["table"], pair["kappa"])
    moments = [first, present]
    if _FIRST_VOTES.search(text):
        moments = [first]
    elif _AFTER_CONSENSUS.search(text):
        moments = [present]
    for moment, table, kappa in moments:
        shared = sum(table.values())
        agreed = table["both_include"] + table["both_exclude"]
        name, value = {
            "kappa": ("kappa", kappa),
            "percent": ("percentage of agreement", 100 * agreed / shared if shared else None),
            "disagreements": ("disagreements", shared - agreed),
            "shared": ("papers with two votes", shared),
        }[field]
        who = f"{pair['reviewer_a']} and {pair['reviewer_b']}"
        facts += _AGREEMENT.fact(f"{name} of {who} at {_STAGES[pair['stage']][0]} ({moment})", value)
    return facts
