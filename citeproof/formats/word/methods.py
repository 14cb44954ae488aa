"""The methods of a review, as far as its record holds them."""

from collections import defaultdict
from collections.abc import Iterator

from citeproof.formats import sections
from citeproof.formats.analysis_prose import methods_text
from citeproof.formats.analysis_text import analysis_name
from citeproof.formats.blocks import cell, named
from citeproof.formats.labels import STAGE_NAMES
from citeproof.formats.word.material import Material
from citeproof.formats.word.pieces import (
    Inline,
    Mention,
    Paragraph,
    counted,
    heading,
    prose,
    sentence,
    to_check,
    to_supply,
)
from citeproof.model.exports import AuditRecord
from citeproof.model.protocol import Amendment
from citeproof.model.screening import PairAgreement
from citeproof.model.sign_offs import describe_sign_off_counts
from citeproof.rules.bias import INSTRUMENTS
from citeproof_shared import __version__

_CRITERIA = {
    "Population": "population",
    "Intervention": "intervention",
    "Comparator": "comparator",
    "Outcomes": "outcomes",
    "Study designs": "study_designs",
    "Inclusion criteria": "inclusion_criteria",
    "Exclusion criteria": "exclusion_criteria",
    "Languages": "languages",
    "Earliest year": "year_min",
    "Latest year": "year_max",
}
_WHO = "whether they were people or models, whether they worked independently, and how they settled disagreements."


def methods(material: Material) -> Iterator[Paragraph]:
    """Write the chapter, in the order of the PRISMA 2020 checklist."""
    record = material.record
    parts = {
        "Protocol and registration": _protocol(record),
        "Eligibility criteria": _eligibility(record),
        "Information sources and search": _searches(record),
        "Selection of studies": _selection(material),
        "Data collection": _data_collection(record),
        "Assessment of risk of bias": _bias(record),
        "Synthesis": _synthesis(record),
        "Assessment of certainty": _certainty(record),
        "Use of software and artificial intelligence": _disclosure(record),
    }
    yield Paragraph(["Methods"], "Heading 1")
    for name, paragraphs in parts.items():
        yield heading(name)
        yield from paragraphs


def _protocol(record: AuditRecord) -> Iterator[Paragraph]:
    question = f"The review's question was: {sentence(record['review']['question'])}"
    if registration := record["protocol"].get("registration"):
        yield prose(question, f"Registration: {sentence(registration)}")
    else:
        yield prose(question, to_supply("give the register and the number, or say that the review was not registered."))
    if record["amendments"]:
        yield prose("The protocol was amended as follows.")
    for amendment in record["amendments"]:
        yield Paragraph(_amendment(amendment), "List Bullet")


def _amendment(amendment: Amendment) -> list[Inline]:
    when = amendment["at"][:10]
    if amendment["after_screening_began"]:
        when += ", after screening began"
    change = "was removed" if amendment["after"] is None else f"became “{cell(amendment['after'])}”"
    field = amendment["field"].replace("_", " ").capitalize()
    reason = amendment["reason"]
    return [
        f"{field} ({when}): “{cell(amendment['before'])}” {change}.",
        f"Reason: {sentence(reason)}" if reason else to_supply("give the reason."),
    ]


def _eligibility(record: AuditRecord) -> Iterator[Paragraph]:
    criteria = named({name: record["protocol"].get(field) for name, field in _CRITERIA.items()})
    yield prose("The protocol set these criteria." if criteria else to_supply("state the criteria. None is recorded."))
    for name, text in criteria:
        yield Paragraph([f"{name}: {sentence(text)}"], "List Bullet")


def _searches(record: AuditRecord) -> Iterator[Paragraph]:
    if not record["searches"]:
        yield prose(to_supply("name each source, with the date and the query of its search. No search is recorded."))
        return
    dates = defaultdict(list)
    for search in record["searches"]:
        dates[search["source"]].append(search["date_run"] or "date not recorded")
    sources = "; ".join(f"{source} ({', '.join(sorted(set(days)))})" for source, days in dates.items())
    yield prose(f"We searched these sources: {sources}.", Mention("searches"), "gives each query and its records.")


def _selection(material: Material) -> Iterator[Paragraph]:
    record = material.record
    if record["dedup"] and record["dedup"]["method"]:
        yield prose(f"The method of finding duplicates was recorded as “{record['dedup']['method']}”.")
    else:
        yield prose(to_supply("say how duplicates were identified."))

    parts: list[Inline] = []
    for stage, stage_name in STAGE_NAMES.items():
        reviewers = sorted({row["reviewer"] for row in record["screening"] if row["stage"] == stage})
        if reviewers:
            parts.append(f"The decisions on {stage_name} were made by “{'” and “'.join(reviewers)}”.")
        for pair in record["agreement"]:
            if pair["stage"] == stage and pair["shared"]:
                parts += _agreement(pair)
        if stage in material.status["screening"]["single_reviewer_stages"]:
            parts.append("No paper had a second vote at this stage.")
    if not parts:
        yield prose(to_supply("describe the screening. No decision is recorded."))
        return
    if unsettled := material.status["screening"]["unsettled_conflicts_count"]:
        parts.append(to_check(f"no consensus is recorded for {counted(unsettled, 'disagreement')}."))
    if overridden := record["people"]["votes_overridden_count"]:
        parts.append(to_check(f"{counted(overridden, 'vote')} given by hand had a later change by another way."))
    yield prose(*parts, to_supply(f"say who the reviewers were, {_WHO}"))


def _agreement(pair: PairAgreement) -> Iterator[Inline]:
    """State the agreement of the first votes, which a later consensus does not raise."""
    kappa = pair["kappa_initial"]
    value = "is not defined" if kappa is None else f"was {kappa:z.2f}".replace("-", "−")
    yield (
        f"On the {counted(pair['shared'], 'paper')} that both “{pair['reviewer_a']}” and “{pair['reviewer_b']}” "
        f"screened, Cohen's κ of their first votes {value}."
    )
    if pair["caution"]:
        yield to_check(pair["caution"])


def _data_collection(record: AuditRecord) -> Iterator[Paragraph]:
    rows = record["evidence"]
    if not rows:
        yield prose(to_supply("describe how the data were collected. No result is recorded."))
        return
    verified = [row["source"] for row in rows if row["quote_verified"]]
    in_paper = sum(source is not None and source["kind"] == "library" for source in verified)
    parts: list[Inline] = [
        f"We recorded {counted(len(rows), 'result')}, each with a quotation that CiteProof looked for in its source.",
    ]
    if in_paper:
        parts.append(f"It found {in_paper:,} in the text of the paper.")
    if supplied := len(verified) - in_paper:
        parts.append(f"It found {supplied:,} only in text that was supplied with them.")
    if missing := len(rows) - len(verified):
        parts.append(f"It could not verify {missing:,}.")
    if flagged := sum(row["needs_checking"] for row in rows):
        parts.append(to_check(f"{flagged:,} of the results may be wrong. See “Before you submit”."))
    yield prose(*parts, to_supply(f"say who collected the data, {_WHO}"))


def _bias(record: AuditRecord) -> Iterator[Paragraph]:
    versions = {paper["tool"]: paper["tool_version"] for paper in record["risk_of_bias"]["papers"]}
    if not versions:
        yield prose(to_supply("say how the risk of bias was assessed. No judgement is recorded."))
        return
    tools = " and ".join(f"{INSTRUMENTS[tool].title} ({version})" for tool, version in sorted(versions.items()))
    yield prose(f"We assessed the risk of bias with {tools}.", to_supply(f"say who judged it, {_WHO}"))


def _synthesis(record: AuditRecord) -> Iterator[Paragraph]:
    if planned := record["protocol"].get("synthesis_method"):
        yield prose(f"The protocol planned this synthesis: {sentence(planned)}")
    if not record["syntheses"]:
        yield prose(to_supply("describe the synthesis. The record has no pooled result."))
        return
    names = defaultdict(list)
    for analysis in record["syntheses"]:
        names[methods_text(analysis)].append(analysis_name(analysis))
    for text, analyses in names.items():
        yield prose(f"{'; '.join(analyses)}.", text)
    yield prose(to_supply("give the reasons for these choices, and say which analyses were planned in advance."))


def _certainty(record: AuditRecord) -> Iterator[Paragraph]:
    if not any(row["certainty"] for row in record["summary_of_findings"]):
        yield prose(to_supply("say how the certainty of the evidence was assessed. No result has a GRADE judgement."))
        return
    yield prose(
        "We rated the certainty of the evidence with GRADE, by risk of bias, inconsistency, indirectness, imprecision "
        "and publication bias.",
        to_supply("say who rated it, and against which thresholds."),
    )


def _disclosure(record: AuditRecord) -> Iterator[Paragraph]:
    history = record["history"]
    parts: list[Inline] = [
        f"The review's record was kept in CiteProof, and exported with version {__version__}.",
        f"The head hash of the record's history was {history['head_hash']}.",
    ]
    if not history["intact"]:
        parts.append(to_check("the record was edited outside CiteProof, so its history does not vouch for it."))
    yield prose(*parts)
    yield from map(prose, sections.contribution_sentences(record))
    if record["people"]["rows"]:
        yield prose(f"Findings that were signed off: {describe_sign_off_counts(record['people'])}.")
    yield prose(to_supply(f"complete this disclosure. {sections.DISCLOSURE_NOTE}"))
