"""Compare a draft's counts of studies at each risk of bias with the recorded judgements, overall and by domain."""

import re
from collections.abc import Iterator, Sequence

from citeproof.model.findings import Assessment
from citeproof.rules.bias import INSTRUMENTS, OVERALL
from citeproof.rules.manuscript.numbers.values import is_whole
from citeproof.rules.manuscript.record.facts import Claim, Origin, Strength, count_agreeing, weakened
from citeproof.rules.manuscript.record.model import Record
from citeproof.rules.manuscript.record.outcomes import keys
from citeproof.rules.manuscript.record.pooled import LEFT_OUT
from citeproof.rules.manuscript.record.said import Said
from citeproof.rules.manuscript.record.statistics import COUNTS_PEOPLE, COUNTS_STUDIES
from citeproof.rules.numbers import Reading

_BIAS = Origin("bias")
_ABOUT_BIAS = re.compile(r"(?i)\bbias\b|\bRoB|some concerns|overall judgement|Newcastle|(?:good|fair|poor).quality")
_GRADE = re.compile(
    r"""\b(?: some\ concerns? | no\ information | incomplete(?=”)
            | (?:low|moderate|high|serious|critical|good|fair|poor)
              (?=[ -](?:overall\ )?(?:risk|quality|RoB)|\ (?:or|to|in|for|and|overall)\b|\W*$|\ ?[,;(”]) )""",
    re.VERBOSE | re.IGNORECASE,
)
_GRADE_BEFORE = re.compile(r"[^\d,;]{0,50}?(?:\b(?:in|for) (?:only |all |the other )?|\((?:[nk] ?= ?)?|: )")
_OTHER_DOMAIN = re.compile(
    r"(?i)conceal|blind|mask|sequence|attrition|(?:performance|detection|selection|other) bias|certainty|publication"
    r"|at least one|one or more|any domain|this domain|that domain"
)
_AS_A_CAUSE = re.compile(r"\b(?:because|owing|mainly|mostly|chiefly|largely|overall)\b|(?<!bias )due to")
_OF_SOME = re.compile(r"(?i)\b(?:of (?:these|those|them|which)|(?<!the )other|further|additional|also)\b")
_ALL_STUDIES = "included randomised controlled RCTs cohorts two three four five six seven eight nine ten eleven twelve"
_CLAUSE_END = re.compile(r"[;,]| (?:and|but|whereas|while) ")


def bias_claims(said: Said, record: Record) -> Iterator[Claim]:
    """Yield each count or percentage of studies that a statement gives a grade."""
    if not _ABOUT_BIAS.search(said.surroundings):
        return
    heads = [each for each in said.numbers if each.span[0] == each.result and _may_count_studies(said, each)]
    totals = [len(record.included), *(analysis["study_count"] for analysis in record.analyses)]
    for head in heads:
        words = _own_words(said, head, heads)
        grades = {grade.lower().replace(" ", "_").replace("concerns", "concern") for grade in _GRADE.findall(words)}
        grades = {grade.replace("concern", "concerns") for grade in grades}
        if not grades or (len(grades) > 1 and not re.search(r" (?:or|to) ", words)):
            continue
        parts = [each for each in said.numbers if each.result == head.result]
        for judged, domains, strength in _subjects(said, head, words, record):
            claims = [_claim(number, grades, judged, domains, strength, totals) for number in parts]
            # If the total is another and the count too, they are those of some of the studies.
            has_total = any(number.role == "denominator" for number in parts)
            yield from weakened(claims) if has_total and not count_agreeing(claims) else claims


def _may_count_studies(said: Said, number: Reading) -> bool:
    is_count = is_whole(number) and number.role in ("unknown", "count", "n")
    after = said.after(number)
    is_of_others = COUNTS_PEOPLE.match(after) or re.match(r"%? (?:domains?|stars?|levels?|review|of the weight)", after)
    is_total = re.search(r"(?i)\b(?:of|among) (?:the |these |all )?$", said.before(number)[-12:])
    return (is_count or number.role == "percent") and not is_of_others and not is_total


def _own_words(said: Said, head: Reading, heads: Sequence[Reading]) -> str:
    """Return the words that give a count its grade: `low in five` has them before it, `five were low` after it."""
    if said.is_cell:
        return f"{said.statement.column}; {said.statement.row}"
    start = max((each.span[1] for each in heads if each.span < head.span), default=0)
    end = min((each.span[0] for each in heads if each.span > head.span), default=len(said.text))
    before = _CLAUSE_END.split(said.text[start : head.span[0]])[-1]
    after = _CLAUSE_END.split(said.text[head.span[1] : end])[0]
    for grade in _GRADE.finditer(before):
        if _GRADE_BEFORE.fullmatch(before, grade.end()):
            return before
    return after


def _subjects(
    said: Said, head: Reading, words: str, record: Record
) -> Iterator[tuple[list[list[Assessment]], list[str], Strength]]:
    """Yield the assessments of each study that is counted, the words that may name a domain, and how sure that is."""
    text = f"{said.text} {said.labels}"
    if _OTHER_DOMAIN.search(text):
        return
    outcomes = record.outcomes.named(text).outcomes or record.outcomes.named(said.heading).outcomes
    by_study = {study.name: study.assessments for study in record.included}
    judged = [[each for each in own if each["outcome"] in outcomes] for own in by_study.values()]
    has_own = any(judged)
    if not has_own:
        pooled = [each["studies"] for each in record.analyses if each["outcome"] in outcomes]
        names = dict.fromkeys(line["study"] for line in pooled[0]) if pooled else by_study
        judged = [[each for each in by_study.get(name, []) if not each["outcome"]] for name in names]
    judged = list(filter(None, judged))
    if re.match(r"(?: \w+)? reports?\b", said.after(head)):
        judged = [[each] for own in judged for each in own]
    if not judged:
        return
    tools = {own[0]["tool"] for own in judged}
    named = {tool for tool in tools if INSTRUMENTS[tool].title in said.surroundings}
    judged = [own for own in judged if own[0]["tool"] in (named or tools)]
    is_loose = (outcomes and not has_own) or len(named or tools) > 1 or _OF_SOME.search(text) or LEFT_OUT.search(text)
    passed = said.text[: head.span[0]]
    domains = (
        _domains(words, judged) or _domains(re.split("[;]", passed)[-1], judged) or _domains(said.after(head), judged)
    )
    if domains and (_AS_A_CAUSE.search(text) or not _domains(f"{passed} {words}", judged)):
        domains = [OVERALL, *domains]
    is_of_some = record.outcomes.unexplained(re.sub(r"(?i)^\W*(?:of|among|in) ([^,]*),.*|.*", r"\1", text, count=1))
    noun = COUNTS_STUDIES.match(re.sub(r"^ of the(?: \d+)?", "", said.after(head)))
    is_of_a_kind = noun and keys(noun[0]) - keys(_ALL_STUDIES)
    is_unsure = is_loose or is_of_a_kind or (is_of_some and not domains)
    yield judged, domains or [OVERALL], "possible" if is_unsure else "sure"


def _domains(text: str, judged: list[list[Assessment]]) -> list[str]:
    """Return the domains that a text names by their code or by one of their names."""
    text = re.sub(r"(?i)\b(?:non-?)?randomi[sz]ed|\breports?\b|\breported (?!result)|\bmeasured", "", text)
    words = keys(text)
    fits: dict[str, int] = {}
    for tool in {own[0]["tool"] for own in judged}:
        for code, names in INSTRUMENTS[tool].domains.items():
            sizes = [len(name) for name in names if (keys(name) and keys(name) <= words) or name in text.lower()]
            if re.search(rf"\b(?:{code}|[Dd]omain {code[1:]})\b", text):
                sizes.append(len(text))
            if sizes:
                fits[code] = max(sizes)
    return [code for code, size in fits.items() if size == max(fits.values())]


def _claim(
    number: Reading,
    grades: set[str],
    judged: list[list[Assessment]],
    domains: list[str],
    strength: Strength,
    totals: list[int],
) -> Claim:
    if number.role == "denominator":
        return Claim(number, _BIAS.fact("studies with a judgement of bias", len(judged)), strength, rivals=totals)
    facts = []
    for domain in domains:
        given = [own[0]["overall"] if domain == OVERALL else own[0]["domains"].get(domain) for own in judged]
        count = sum(grade in grades for grade in given)
        where = INSTRUMENTS[judged[0][0]["tool"]].domain_name(domain)
        name = f"studies judged “{' or '.join(sorted(grades)).replace('_', ' ')}” ({where})"
        if number.is_percent:
            facts += _BIAS.fact(f"percentage of {name}", 100 * count / len(judged))
        else:
            facts += _BIAS.fact(name, count)
    return Claim(number, facts, strength)
