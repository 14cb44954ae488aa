"""Find the analysis that a clause reports, by its outcome, its measure, its model and the part that it names."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal

from citeproof.model.synthesis import RANDOM_EFFECTS, Analysis
from citeproof.rules.binding.roles import with_article
from citeproof.rules.manuscript.numbers import Statement
from citeproof.rules.manuscript.numbers.values import is_rounding, is_whole
from citeproof.rules.manuscript.record.facts import Claim, count_agreeing, lone_mistake, weakened
from citeproof.rules.manuscript.record.flow_cues import THIS_META_ANALYSIS
from citeproof.rules.manuscript.record.model import Record
from citeproof.rules.manuscript.record.outcomes import Naming, is_other_time, keys
from citeproof.rules.manuscript.record.results import Part, Result
from citeproof.rules.manuscript.record.said import Clause, Said
from citeproof.rules.manuscript.record.statistics import EFFECT, STUDIES, as_signed, is_other_measure, measure_of
from citeproof.rules.manuscript.record.unrecorded import NO_ANALYSIS, POOLED, resembled, unrecorded
from citeproof.rules.numbers import Reading
from citeproof.rules.numbers.terms import PEOPLE
from citeproof.rules.pooling.effects import LEVEL

LEFT_OUT = re.compile(
    r"(?i)\b(?:without|exclu[ds]\w+|omi[ts]\w+|remov\w+|dropp\w+|le(?:aving|ft|ave)(?:\W\w+){0,3}?\Wout)\b"
)

_AN_EFFECT = re.compile(r"(?i)\b(?:by|pooled|effect|estimate)\b|^\W*(?:and|versus|vs)\b|\b[A-Z]{1,2}(?-i:[RD])s?\b")
_MODELS = {
    r"(?i)(?:fixed|common).effect": ("common", "mh", "peto"),
    r"(?i)random.effect": RANDOM_EFFECTS,
    "Mantel": ("mh", "mh_random"),
    "Peto": ("peto",),
    "DerSimonian": ("dl", "mh_random"),
    "REML|restricted maximum": ("reml",),
}
_TESTS: dict[Part, re.Pattern[str]] = {
    "subgroup_test": re.compile(r"(?i)interaction|subgroup (?:differences?|effect)|between (?:the )?subgroups"),
    "egger": re.compile(r"(?i)egger|asymmetr|small-study|publication bias"),
}
_WITHOUT_A_TRAIT = re.compile(rf"\bwithout\b(?!.{{0,30}}{STUDIES})")
_ALWAYS_A_PART = re.compile(r"(?i)\b(?:subgroup|sensitivity|restrict|limit(?:ed|ing) to|post.hoc|per.protocol|trim)")
_GROUP = re.compile(
    rf"""\b(?:[Ii]n|[Aa]mong|[Ff]or|[Aa]cross)\ (?P<group>
        (?:[\w-]+\ ){{0,4}}?(?:{STUDIES}|{PEOPLE}|those\b)
        (?:\ (?:that|who|with|of|using|from|conducted|aged|over|under|at|in)\ [^,;(]{{1,40}}?(?=[,;(]|$|\ the\ ))? )""",
    re.VERBOSE,
)
_SOME_PEOPLE = re.compile(r"\b(?:wo)?men\b|\b(?:larg|small)est\b")
_ONE_STUDY = re.compile(r"(?i)\b(?:one|single|another|that|this|largest|smallest|each) (?:\w+ )?(?:study|trial|RCT)\b")
_ALL_THAT_HAVE_IT = re.compile(
    r"""\b(?:contribut|pool|meta-?analy|combin|(?:provid\w+|with|had)\ (?:\w+\ )?data|based\ on|data\ from)
      | \b[Dd]ata\b.{1,60}\bavailable | \bavailable\ (?:from|for|in)\b | \bin\ the\ analysis\ of\b
      | \b(?:report|assess|measur|examin|evaluat)\w+\ (?:by|in)\b
      | \b(?:report|assess|measur|examin|evaluat)\w+\ (?!(?:an?|no|that|fewer|more|less|\w+er|\w+ed|signif\w+)\b)""",
    re.VERBOSE,
)
_THE_WHOLE_REVIEW = re.compile(rf"(?i){THIS_META_ANALYSIS} \w+ [^,;()]*$")
_OF_COUNTING = "data involving enrolling totalling examined evaluated information only first second third finally"
"""Any other word may narrow a count: `two trials reported pain at discharge`."""
_SIZES = ("k", "participants")
_SIZE_FOLLOWS = re.compile(
    rf"(?:{STUDIES}|\bk ?= ?\d+|\d\)?)(?:\W*|,? (?:with|of|involving|including|enrolling|and|totall?ing)"
    r"(?: a total of)? )(?:[nN] ?= ?)?$|[(;,] ?(?:[nN] ?= ?)?$"
)


def pooled_claims(said: Said, clause: Clause, record: Record) -> list[Claim]:
    """Return what a clause states of an analysis."""
    fields = dict(_stated_fields(said, clause))
    has_estimate = "estimate" in fields.values()
    if not fields or (said.section == "methods" and not has_estimate):
        return []
    naming, is_own = _naming(said, clause, record)
    outcomes = naming.outcomes or [analysis["outcome"] for analysis in record.analyses]
    analyses = _analyses(said, clause, outcomes, record)
    if _ONE_STUDY.search(clause.text) and not LEFT_OUT.search(clause.text):
        analyses = [analysis for analysis in analyses if analysis["study_count"] == 1]
        if not analyses:
            return []

    measure = measure_of(said, fields, clause.text)
    analyses = [analysis for analysis in analyses if not is_other_measure(measure, analysis["measure"])] or analyses
    analyses = _by_choices(analyses, said, clause)
    ids = [analysis["synthesis_id"] for analysis in (analyses if has_estimate else _last_reported(analyses, said))]
    results = [result for result in record.results if result.analysis["synthesis_id"] in ids]
    readings = [_claims(said, clause, fields, measure, each, results) for each in _parts(said, clause, results, record)]
    claims = max(readings, key=count_agreeing, default=[])
    if not is_own and _is_of_another_subject(said, clause, claims, record):
        return []
    if not naming.outcomes:
        has_one_outcome = len({analysis["outcome"] for analysis in analyses}) == 1
        claims = _without_outcome(claims, clause, naming, has_one_outcome=has_one_outcome)
    if not claims:
        is_of_all = not naming.outcomes or not any(each["outcome"] in naming.outcomes for each in record.analyses)
        is_of_all = is_of_all and not _names_a_part(f"{clause.text} {said.labels}", record)
        return unrecorded(said, clause, fields, record, naming.outcomes if is_own else (), is_of_all=is_of_all)

    names_a_test = any(test.search(clause.text) for test in _TESTS.values())
    may_be_of_a_part = not (has_estimate or is_own or names_a_test) and _follows_a_part(said, results)
    may_be_no_effect = has_estimate and not (measure or said.is_cell or _AN_EFFECT.search(clause.text))
    only_counts = not said.is_cell and set(fields.values()) <= set(_SIZES)
    may_count_some = only_counts and record.outcomes.unexplained(clause.text) - keys(f"{record.scope} {_OF_COUNTING}")
    return weakened(claims) if may_be_of_a_part or may_be_no_effect or may_count_some else claims


def _last_reported(analyses: list[Analysis], said: Said) -> list[Analysis]:
    """Return the analyses whose estimate the nearest earlier sentence or cell gives, or else all of them."""
    for text in said.earlier:
        if LEFT_OUT.search(text) or _ALWAYS_A_PART.search(text):
            continue
        numbers = [each.value for each in Said(Statement(text)).numbers if not is_whole(each)]
        estimates = [(each, Decimal(str(each["estimate"]))) for each in analyses if each["estimate"] is not None]
        if reported := [each for each, estimate in estimates if numbers and is_rounding(numbers[0], estimate)]:
            return reported
    return analyses


def _is_of_another_subject(said: Said, clause: Clause, claims: list[Claim], record: Record) -> bool:
    """Return whether a result that goes by an earlier outcome has unknown words before it, and none of its values."""
    effect = [claim for claim in claims if clause.fields.get(claim.number) in EFFECT]
    if not effect or count_agreeing(effect):
        return False
    opening = said.text[clause.span[0] : effect[0].number.span[0]]
    return bool(record.outcomes.unexplained(opening) - keys(record.scope)) and not POOLED.search(opening)


def _names_a_part(text: str, record: Record) -> bool:
    return bool(LEFT_OUT.search(text) or _ALWAYS_A_PART.search(text) or _names_a_group(text, record))


def _without_outcome(claims: list[Claim], clause: Clause, naming: Naming, *, has_one_outcome: bool) -> list[Claim]:
    """Return the claims that hold although no recorded outcome is named. Under another outcome, none matches."""
    of_effect = {number.span for number, field in clause.fields.items() if field in EFFECT}
    effect = [claim for claim in claims if claim.number.span in of_effect]
    if naming.is_foreign:
        return lone_mistake(effect)
    if has_one_outcome:
        return claims if effect and POOLED.search(clause.text) else weakened(claims)
    is_identified = lone_mistake(effect) or count_agreeing(effect) == len(EFFECT)
    return claims if is_identified else []


def _stated_fields(said: Said, clause: Clause) -> Iterator[tuple[Reading, str]]:
    """Yield the numbers that are said of a result. Studies and people are counted for many other reasons."""
    is_result = said.is_cell or not set(clause.fields.values()) <= {*_SIZES, "min", "max"}
    for number, field in clause.fields.items():
        before = said.before(number)
        if field in ("min", "max"):
            is_stated = bool(LEFT_OUT.search(clause.text))
        elif field in _SIZES:
            is_stated = is_result or bool(_ALL_THAT_HAVE_IT.search(said.text))
            is_stated &= not _THE_WHOLE_REVIEW.search(before)
            if field == "k":
                is_stated &= not re.search(rf"{LEFT_OUT.pattern}(?: of)?(?: the)? $", before)
            elif not said.is_cell:
                is_stated &= bool(_SIZE_FOLLOWS.search(before) or re.match(rf"[^,;(]* {STUDIES}", said.after(number)))
        else:
            is_stated = field != "weight"
        if is_stated:
            yield number, field


def _naming(said: Said, clause: Clause, record: Record) -> tuple[Naming, bool]:
    """Return the outcome of a clause, and whether the clause or its table names that itself."""
    outcomes = record.outcomes
    if said.is_cell:
        return outcome_of_cell(said, record), True
    own = outcomes.named(clause.text)
    if own.outcomes or own.is_foreign:
        return own, True
    around = outcome_around(said, clause, record)
    # An outcome from further off gives way to a clause's own words, if its numbers are another outcome's.
    alike = resembled(clause.fields, record) if around.outcomes else []
    if alike and not any(each.analysis["outcome"] in around.outcomes for each in alike):
        first = min(number.span[0] for number, field in clause.fields.items() if field in EFFECT)
        if outcomes.unexplained(said.text[clause.span[0] : first]) - keys(record.scope):
            return Naming(is_foreign=True), False
    return around, False


def outcome_around(said: Said, clause: Clause, record: Record) -> Naming:
    """Return the outcome that the words before a clause name, or else its heading."""
    for text in (said.text[: clause.span[0]], *said.earlier, said.heading):
        naming = record.outcomes.named(text)
        # An unknown word in a sentence without a result need not be an outcome.
        if naming.outcomes or (naming.is_foreign and (text is said.heading or _may_state_a_result(text))):
            return naming
    return Naming()


def _may_state_a_result(text: str) -> bool:
    return bool(re.search(r"\d\.\d|\b(?:report|assess|measur|reduc|increas|effect on)", text))


def outcome_of_cell(said: Said, record: Record) -> Naming:
    """Return the outcome that a cell's row names, or else its column, its table or the heading."""
    statement = said.statement
    row = "; ".join(f"{text}:" for text in (*said.earlier, statement.row) if not record.studies_named(text))
    of_row = record.outcomes.named(row)
    if of_row.outcomes:
        return of_row
    of_column = record.outcomes.named(statement.column)
    if of_column.outcomes:
        return of_column
    return of_row if of_row.is_foreign else record.outcomes.first_named([statement.caption, said.heading])


def _analyses(said: Said, clause: Clause, outcomes: Collection[str], record: Record) -> list[Analysis]:
    """Return the analyses of these outcomes that have the time and the model which the clause names."""
    analyses = [analysis for analysis in record.analyses if analysis["outcome"] in outcomes]
    text = f"{clause.text} {said.labels}"
    for wording, models in _MODELS.items():
        if re.search(wording, text):
            analyses = [analysis for analysis in analyses if analysis["model"] in models]
    return [analysis for analysis in analyses if not is_other_time(text, _times(analysis, record))]


def _times(analysis: Analysis, record: Record) -> str:
    pooled = {study["evidence_id"] for study in analysis["studies"]}
    rows = [row for study in record.studies.values() for row in study.evidence if row["evidence_id"] in pooled]
    return "; ".join([analysis["title"], *{row["timepoint"] or "" for row in rows}])


def _by_choices(analyses: list[Analysis], said: Said, clause: Clause) -> list[Analysis]:
    """Return the analyses of the arms that are named. One that leaves studies out must be named by its title."""
    words = keys(f"{clause.text} {said.labels}")
    for named in (words, keys(said.surroundings)):
        fits = [
            len(keys(" ".join(each["rows"]["intervention"] + each["rows"]["comparator"])) & named) for each in analyses
        ]
        analyses = [analysis for analysis, fit in zip(analyses, fits, strict=True) if fit == max(fits)]
    if LEFT_OUT.search(clause.text):
        return analyses
    complete = [each for each in analyses if not each["rows"]["exclude"] or _is_named_by_title(each, clause.text)]
    return complete or analyses


def _parts(said: Said, clause: Clause, results: list[Result], record: Record) -> list[Result]:
    """Return the results that fit the part which a clause names. Most name none, and are about the whole."""
    text = f"{clause.text} {said.labels}"
    if LEFT_OUT.search(text) and not {"min", "max"} & set(clause.fields.values()):
        named = record.studies_named(f"{said.statement.text[slice(*clause.span)]} {said.row_label}")
        named = named or list(filter(None, said.studies_cited(max(clause.fields, key=lambda each: each.span))))
        if re.search(r"(?i)high.risk|risk of bias", text):
            return [result for result in results if result.part == "without_high_risk"]
        if "need checking" in text:
            return [result for result in results if result.part == "without_flagged"]
        if named or not _WITHOUT_A_TRAIT.search(text):
            return _without(results, named, text)
    if subgroups := _subgroups(results, text):
        return subgroups
    wholes = [result for result in results if result.part == "whole"]
    if any(test.search(text) for test in _TESTS.values()) and "estimate" not in clause.fields.values():
        return wholes
    if _ALWAYS_A_PART.search(text) or _names_a_group(clause.text, record):
        return [result for result in wholes if _is_named_by_title(result.analysis, text)]
    return wholes


def _is_named_by_title(analysis: Analysis, text: str) -> bool:
    own = keys(analysis["title"]) - keys(analysis["outcome"]) - keys(f"{analysis['subgroup_by']}")
    return bool(own) and own <= keys(text)


def _without(results: list[Result], named: list[str], text: str) -> list[Result]:
    """Return the results that lack these studies: one left out in turn, or an analysis that excludes them."""
    fitting = []
    for result in results:
        excluded = {each["study"] for each in result.analysis["left_out"] if each["code"] == "excluded"}
        if result.part == "without_study":
            excluded.add(result.name)
        is_named = excluded == set(named) if named else _is_named_by_title(result.analysis, text)
        if result.part in ("whole", "without_study") and is_named and (named or result.part == "whole"):
            fitting.append(result)
    return fitting


def _subgroups(results: list[Result], text: str) -> list[Result]:
    """Return the subgroups that a text names. `Non-surgical` is not `surgical`."""
    subgroups = [result for result in results if result.part == "subgroup"]
    quoted = [each for each in subgroups if re.search(rf"(?i)(?<![\w-]){re.escape(each.name)}(?![\w-])", text)]
    if quoted:
        longest = max(len(each.name) for each in quoted)
        return [each for each in quoted if len(each.name) == longest]
    has_no_digits = [each for each in subgroups if not re.search(r"\d", each.name) and "non-" not in text]
    return [each for each in has_no_digits if keys(each.name) and keys(each.name) <= keys(text)]


def _names_a_group(text: str, record: Record) -> bool:
    """Return whether a clause is about some of the studies or people, as `in women` and `in trials of 5 mg` are."""
    for found in _GROUP.finditer(text):
        group = found["group"]
        words = record.outcomes.unexplained(group) | keys(" ".join(_SOME_PEOPLE.findall(group)))
        if words - keys(record.scope) or re.search(r"\d ?(?:mg|years)|risk of bias", group):
            return True
    return False


def _follows_a_part(said: Said, results: list[Result]) -> bool:
    last = " ".join(said.earlier[:1])
    return bool(_subgroups(results, last) or LEFT_OUT.search(last) or _ALWAYS_A_PART.search(last))


def _claims(
    said: Said, clause: Clause, fields: dict[Reading, str], measure: str, result: Result, results: list[Result]
) -> list[Claim]:
    """Set each number beside its field of one result, or of the test that is named before it."""
    analysis = result.analysis
    claims = []
    for number, field in as_signed(said, fields, analysis["measure"]).items():
        source = _test_named(said, clause, number, field, analysis, results) or result
        claim = Claim(number, source.facts(field))
        if field in EFFECT and is_other_measure(measure, analysis["measure"]):
            objection = f"The analysis is of {with_article(analysis['measure'])}."
            is_absolute = measure in ("rd", "difference")
            claim = Claim(number, [], objection=NO_ANALYSIS) if is_absolute else replace(claim, objection=objection)
        elif field in ("ci_lower", "ci_upper") and said.level(number) != LEVEL:
            claim = Claim(number, [], objection=f"The analysis has a {LEVEL:g}% interval.")
        elif field == "relative_change":
            claim = replace(claim, strength="possible") if _has_direction(said, number, source) else Claim(number, [])
        elif field == "statistic" and not number.is_signed:  # RevMan prints z without its sign.
            claim = replace(claim, facts=[replace(fact, value=abs(fact.value)) for fact in claim.facts])
        elif field == "df":
            claim = replace(claim, facts=claim.facts + source.facts("t_df"))
        elif field == "k":
            with_rows = {each["study"] for each in analysis["left_out"] if each["evidence_id"]}
            claim = replace(claim, rivals=[analysis["k"], analysis["study_count"] + len(with_rows)])
            if "estimate" in fields.values() and result.part != "whole":
                claim = replace(claim, rivals=())
        claims.append(claim)
    return claims


def _has_direction(said: Said, number: Reading, result: Result) -> bool:
    estimate = result.values.get("estimate")
    is_down = bool(re.search("lower|reduc|decreas|fewer|less", said.before(number) + said.after(number)[:20]))
    return isinstance(estimate, float) and is_down == (estimate < 1)


def _test_named(
    said: Said, clause: Clause, number: Reading, field: str, analysis: Analysis, results: list[Result]
) -> Result | None:
    """Return the test that a statistic is of, if the words since the last estimate name one."""
    if field in (*EFFECT, *_SIZES):
        return None
    estimates = [each.span[1] for each, own in clause.fields.items() if own in EFFECT and each.span < number.span]
    start = max(estimates, default=0 if "estimate" not in clause.fields.values() else clause.span[0])
    following = re.match(r"[^\d,;)]*", said.after(number))
    words = f"{said.text[start : number.span[1]]}{following[0] if following else ''} {said.labels}"
    for part, test in _TESTS.items():
        if test.search(words):
            own = (each for each in results if each.analysis is analysis and each.part == part)
            return next(own, Result(analysis, part, "", {}))
    return None
