"""Compare what a draft says of one study with that study's entries: its results, its size and its characteristics."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citeproof.model.findings import ShownCharacteristic, ShownEvidence
from citeproof.model.flags import is_open
from citeproof.model.numbers import ShownArm
from citeproof.rules.binding.roles import with_article
from citeproof.rules.effects import measure_name
from citeproof.rules.manuscript.numbers.findings import Finding, findings_in
from citeproof.rules.manuscript.numbers.listing import read_statement
from citeproof.rules.manuscript.numbers.model import Statement
from citeproof.rules.manuscript.numbers.values import is_other_unit, is_whole
from citeproof.rules.manuscript.numbers.words import label_words
from citeproof.rules.manuscript.record.facts import (
    Claim,
    Fact,
    Origin,
    Strength,
    count_agreeing,
    lone_mistake,
    weakened,
)
from citeproof.rules.manuscript.record.model import Record, Study
from citeproof.rules.manuscript.record.outcomes import Naming, is_other_time, keys
from citeproof.rules.manuscript.record.pooled import outcome_around, outcome_of_cell
from citeproof.rules.manuscript.record.results import FIELD_NAMES
from citeproof.rules.manuscript.record.said import Clause, Said
from citeproof.rules.manuscript.record.statistics import EFFECT, as_signed, is_other_measure, measure_of
from citeproof.rules.numbers import Reading
from citeproof.rules.results.derivations import USUAL_LEVEL

_SIZE_FIELD = re.compile(
    r"(?i)(?:(?:total|number|no\.?)(?: of)? )?"
    r"(?:n|sample(?: size)?|size|participants|patients|randomi[sz]ed)(?: \(n\))?"
)
_ENROLLED = re.compile(
    r"""(?:\b(?:enrol\w*|randomi[sz]\w*|recruit\w*|includ\w*|involv\w*|studied|analy[sz]ed|had
             |(?:trial|study|sample)\ of)
        (?:\ a\ total\ of|\ only|\ just)?\ |\b[nN]\ ?=\ ?)$""",
    re.VERBOSE,
)
_WERE_ENROLLED = re.compile(r"(?: [\w-]+){1,3} were (?:enrolled|randomi[sz]ed|recruited|included)")
_ARM_FIELDS = {
    "count": "events",
    "denominator": "n",
    "percent": "percent",
    **{role: role for role in ("mean", "sd", "se", "median", "q1", "q3")},
    "spread": "sd",
    "bracketed": "sd",
}
_CENTRES = (("mean", "median"), ("median", "mean"))
_OUT_OF = re.compile(r"(?: [a-z]+)? (?:of|among|out of)(?: the)? ")
_ARM_FIELD_NAMES = {"n": "size", "sd": "SD", "se": "SE", "q1": "first quartile", "q3": "third quartile"}


def origin_of(row: ShownEvidence | ShownCharacteristic, kind: str, row_id: int) -> Origin:
    """Return the place of an entry, with the page of its quote."""
    source = row["source"]
    page = source["page"] if source and source["kind"] == "library" else None
    flags = tuple(flag["code"] for flag in row["flags"] if is_open(flag))
    return Origin("entry", kind, row_id, row["paper_ref"], page, flags)


def _fact_of_row(study: Study, row: ShownEvidence, field: str, value: object, arm: str | None = None) -> list[Fact]:
    """Return a number of an evidence row, with the page on which that number stands."""
    origin = origin_of(row, "evidence", row["evidence_id"])
    pages = [each["page"] for each in row["numbers"] if each["value"] == value and each["arm"] == arm]
    origin = replace(origin, page=next(filter(None, pages), origin.page))
    name = f"{field}{f' with {arm}' if arm else ''} in {study.name} ({row['outcome']})"
    return origin.fact(name, value) if isinstance(value, int | float) else []


def size_facts(study: Study) -> list[Fact]:
    """Return each recorded size of a study: that among its characteristics first, then those of its results."""
    facts = []
    for row in study.characteristics:
        numbers = Said(Statement(row["value"])).numbers
        if _SIZE_FIELD.fullmatch(row["field"]) and numbers and (len(numbers) == 1 or row["value"][0].isdigit()):
            origin = origin_of(row, "characteristic", row["characteristic_id"])
            facts += origin.fact(f"{row['field']} of {study.name}", float(numbers[0].value))
    of_results = []
    for result in study.evidence:
        sizes = [arm["n"] or 0 for arm in result["arms"]]
        if not result["subgroup"]:
            of_results += _fact_of_row(study, result, "sample size", result["sample_size"])
            of_results += _fact_of_row(study, result, "size of all arms", sum(sizes) if sizes and all(sizes) else None)
    return facts + sorted(of_results, key=lambda fact: -fact.value)


def _with_totals(text: str, findings: list[Finding]) -> list[Finding]:
    """Join the numbers of `15 deaths among 150` and of `92 of 55`, which the reader of numbers leaves apart."""
    joined: list[Finding] = []
    for finding in findings:
        numbers = (*joined[-1].readings, *finding.readings) if joined else ()
        are_counts = [each.role in ("unknown", "n") and is_whole(each) for each in numbers] == [True, True]
        if are_counts and _OUT_OF.fullmatch(text, numbers[0].span[1], numbers[1].span[0]):
            count = replace(numbers[0], role="count")
            joined[-1] = replace(finding, readings=(count, replace(numbers[1], role="denominator")), value=count)
        else:
            joined.append(finding)
    return joined


class Entries:
    """What one clause says of one study."""

    def __init__(self, said: Said, clause: Clause, study: Study, record: Record) -> None:
        self._said = said
        self._clause = clause
        self._study = study
        self._record = record
        start, end = clause.span
        findings = _with_totals(said.text, findings_in(read_statement(said.statement)))
        self._findings = [finding for finding in findings if start <= finding.value.span[0] < end]

    def claims(self) -> Iterator[Claim]:
        """Yield the claims, the surest first."""
        for finding in self._findings:
            yield from self._characteristics(finding)
            yield from self._size(finding)

        naming = self._naming()
        text = f"{self._clause.text} {self._said.labels}"
        rows = [row for row in self._study.evidence if row["outcome"] in naming.outcomes]
        if naming.is_foreign:
            effects = ([each for each in self._effect(row) if each.number.role != "p"] for row in self._study.evidence)
            yield from lone_mistake(max(effects, key=count_agreeing, default=[]))
        elif not naming.outcomes:
            rows = self._study.evidence
        rows = [row for row in rows if not is_other_time(text, row["timepoint"] or "")]
        rows = [row for row in rows if keys(row["subgroup"] or "") <= keys(text)]
        readings = [[*self._effect(row), *self._arms(row)] for row in rows]
        claims = max(readings, key=lambda each: (count_agreeing(each), len(each)), default=[])
        is_plain = naming.outcomes or len({row["outcome"] for row in rows}) == 1
        yield from claims if naming.outcomes else weakened(claims, "likely" if is_plain else "possible")

    def _naming(self) -> Naming:
        if self._said.is_cell:
            return outcome_of_cell(self._said, self._record)
        own = self._record.outcomes.named(self._clause.text)
        return own if own.outcomes or own.is_foreign else outcome_around(self._said, self._clause, self._record)

    def _effect(self, row: ShownEvidence) -> Iterator[Claim]:
        """Compare an estimate with the one that was entered, and with those that analyses compute from the arms."""
        fields = {number: field for number, field in self._clause.fields.items() if field in (*EFFECT, "p", "weight")}
        written = measure_of(self._said, fields, self._clause.text)
        effects = self._effects_of(row)
        fitting = [(measure, values) for measure, values in effects if not is_other_measure(written, measure)]
        is_other = not fitting and row["effect_estimate"] is not None
        if is_other:
            fitting = effects[:1]
        for number, field in as_signed(self._said, fields, fitting[0][0] if fitting else "").items():
            facts = _fact_of_row(self._study, row, "p", row["p_value"]) if field == "p" else []
            for measure, values in fitting:
                name = FIELD_NAMES.get(field) or measure_name(measure)
                facts += _fact_of_row(self._study, row, name, values.get(field))
            if is_other and field in EFFECT:
                # The paper may well give both measures. Only the entry's own numbers show a mistaken name.
                if count_agreeing([Claim(number, facts)]):
                    yield Claim(number, facts, objection=f"The entry is {with_article(fitting[0][0])}.")
            elif facts and (field not in EFFECT[1:] or self._said.level(number) == (row["ci_level"] or USUAL_LEVEL)):
                is_entered = row["effect_estimate"] is not None and field != "p"
                yield Claim(number, facts, "sure" if is_entered else "likely")

    def _effects_of(self, row: ShownEvidence) -> list[tuple[str, dict[str, object]]]:
        effects: list[tuple[str, dict[str, object]]] = []
        if row["effect_estimate"] is not None:
            values = (row["effect_estimate"], row["ci_lower"], row["ci_upper"])
            effects.append((row["effect_measure"] or "other", dict(zip(EFFECT, values, strict=True))))
        for analysis in self._record.analyses:
            for line in analysis["studies"]:
                if line["evidence_id"] == row["evidence_id"]:
                    effects.append((analysis["measure"], {field: dict(line)[field] for field in (*EFFECT, "weight")}))
        return effects

    def _arms(self, row: ShownEvidence) -> Iterator[Claim]:
        """Compare each arm's numbers. Where no arm is named, two values are taken in the order of the entry."""
        findings = [
            each for each in self._findings if each.value.role in _ARM_FIELDS and each.value not in self._clause.fields
        ]
        for position, finding in enumerate(findings):
            arm = self._arm_named(finding, row["arms"])
            arms = [arm] if arm else row["arms"]
            if not arm and len(findings) == len(arms):
                arms = [arms[position]]
            for number in finding.readings:
                field = _ARM_FIELDS.get(number.role, "")
                facts = [fact for each in arms for fact in self._arm_facts(row, each, field)]
                others = [fact.value for each in row["arms"] for fact in self._arm_facts(row, each, field)]
                if facts and arm:
                    yield Claim(number, facts)
                elif facts:
                    is_part = len(finding.readings) > 1
                    both = [sum(others)] if field in ("events", "n") else []
                    strength: Strength = "likely" if is_part and field != "percent" else "possible"
                    yield Claim(number, facts, strength, rivals=others + both)

    def _arm_facts(self, row: ShownEvidence, arm: ShownArm, field: str) -> list[Fact]:
        value = dict(arm).get(field)
        if field == "percent" and value is None and arm["n"] and arm["events"] is not None:
            value = 100 * arm["events"] / arm["n"]
        return _fact_of_row(self._study, row, _ARM_FIELD_NAMES.get(field, field), value, arm["name"])

    def _arm_named(self, finding: Finding, arms: list[ShownArm]) -> ShownArm | None:
        """Return the one arm that a result's own words fit best, or else those of its clause or its column."""
        for words in (finding.own, finding.label, label_words(self._said.statement.column)):
            shared = [len(words & {*label_words(arm["name"]), f"<{arm['role']}>"}) for arm in arms]
            if any(shared) and shared.count(max(shared)) == 1:
                return arms[shared.index(max(shared))]
        return None

    def _size(self, finding: Finding) -> Iterator[Claim]:
        said = self._said
        number = finding.value
        is_enrolled = _ENROLLED.search(said.before(number)) or _WERE_ENROLLED.match(said.after(number))
        is_size = is_enrolled and self._clause.fields.get(number) == "participants"
        if not is_size and not (_SIZE_FIELD.fullmatch(said.statement.column) and len(said.numbers) == 1):
            return
        of_arms = []
        for row in self._study.evidence:
            if arm := self._arm_named(finding, row["arms"]):
                of_arms += self._arm_facts(row, arm, "n")
        sizes = size_facts(self._study)
        if of_arms:
            yield Claim(number, of_arms + sizes, "possible")
        elif sizes:
            arm_sizes = [arm["n"] for row in self._study.evidence for arm in row["arms"] if arm["n"]]
            yield Claim(number, sizes, "likely", rivals=() if said.is_cell else arm_sizes)

    def _characteristics(self, finding: Finding) -> Iterator[Claim]:
        """Compare the numbers that stand under a field's name with those of its value, role by role."""
        said = self._said
        for row in self._study.characteristics:
            value = Said(Statement(row["value"]))
            is_copy = said.is_cell and said.statement.text.startswith(row["value"])
            is_named = self._names_field(finding, row["field"])
            is_dose = finding.value.role == "dose" and "dos" in row["field"].lower() and not said.is_cell
            if not (is_named or is_dose) or (_SIZE_FIELD.fullmatch(row["field"]) and not is_copy):
                continue
            origin = origin_of(row, "characteristic", row["characteristic_id"])
            units = {
                number: unit
                for each in findings_in(read_statement(value.statement))
                for number, unit in each.units.items()
            }
            for number in finding.readings:
                for recorded in self._counterparts(number, finding, value):
                    if not is_other_unit(finding.units.get(number), units.get(recorded)):
                        facts = origin.fact(f"{row['field']} of {self._study.name}", float(recorded.value))
                        claim = Claim(number, facts, "sure" if said.is_cell else "likely")
                        yield claim if is_named else replace(claim, strength="possible")

    def _names_field(self, finding: Finding, field: str) -> bool:
        said = self._said
        wanted = keys(re.sub(r"\(.*\)", "", field))
        if said.is_cell:
            labels = [re.sub(r"\(.*\)|,.*", "", text) for text in (said.statement.column, *said.earlier[:1])]
            return any(label.strip().lower() == field.lower() or (wanted and keys(label) == wanted) for label in labels)
        following = finding.after[:2] if finding.value.is_percent else ()
        is_other_centre = any(word in field.lower() and other in finding.before for word, other in _CENTRES)
        return bool(wanted) and wanted <= keys(" ".join((*finding.before, *following))) and not is_other_centre

    def _counterparts(self, number: Reading, finding: Finding, value: Said) -> list[Reading]:
        """Return the number of a recorded value that stands in this one's place, if that is plain."""
        ours = self._said.numbers if self._said.is_cell else list(finding.readings)
        if number not in ours:
            return []
        if len(ours) == len(value.numbers):
            return [value.numbers[ours.index(number)]]
        is_one_result = len({each.result for each in value.numbers}) == 1
        is_plain = is_one_result and number is finding.value and value.numbers[0].role not in ("low", "min")
        return value.numbers[:1] if is_plain and len({each.result for each in ours}) == 1 else []
