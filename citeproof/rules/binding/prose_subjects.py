"""Decide whether a sentence prints a value for another outcome, subgroup or time than the entered one.

Nothing is judged alone. There is a conflict only where the sentence has another value that fits the entry better.
"""

import re

from citeproof.rules.binding.names import is_same_time, overlap, times
from citeproof.rules.binding.phrases import Run, has_words, listed_after, runs
from citeproof.rules.binding.sentences import Result, Sentence
from citeproof.rules.binding.terms import Term, plain
from citeproof.rules.entry import Entry
from citeproof.rules.numbers import Role
from citeproof.rules.numbers.terms import TIME_UNIT

_KINDS: tuple[tuple[Role, ...], ...] = (("estimate",), ("count", "percent"), ("mean", "median", "quantity", "unknown"))
_LEAST_SHARE = 0.5
"""How much of the entered name and of another value's label must be the same."""

_TIME = re.compile(
    rf"""
    (?P<list>(?:\d+(?:,\ |,?\ and\ )){{0,5}}) (?P<one>(?<![\d.])\d+[\ -]{TIME_UNIT})
    | (?P<unit>(?i:\b(?:day|week|month|year)))s?\ (?P<numbers>\d+(?:(?:,\ |,?\ and\ )\d+){{0,5}})(?![\d.]?\d|\ ?[%(±])
    | (?i:\bat\ baseline\b)
    """,
    re.VERBOSE,
)
_OPENS_RESULTS = re.compile(r" ?[(:] ?[^()]{1,30}? (?:vs|versus)\b")  # at 2 h (5 vs 7) and 6 h (4 vs 6)
# A label is what follows the last of these words, or stands before the verb that leads to its value.
_LEADS_TO_NAME = re.compile(
    r"""(?i)\b(?:
        (?:risks?|odds|rates?|incidence|prevalence|hazards?|likelihood|proportion|number)\ (?:of|for)
        | (?:reduc|increas|decreas|improve|change)\w*\ (?:in|of) | associated\ with | for | among | that
        | reduced|increased|decreased|improved|lowered|raised|including|had|has|have
    )\b""",
    re.VERBOSE,
)
_LEADS_TO_VALUE = re.compile(r"(?i)\b(?:was|were|is|are|occurred|developed|did|fell|rose|remained)\b.*")
_SAYS_NOTHING = re.compile(
    r"""(?i)\b(?:
        (?:non-?)?significant(?:ly)? | statistically | similar(?:ly)?
        | higher|lower|greater|more|less|fewer|longer|shorter
        | (?:un)?adjusted|crude|pooled|mean|median|average|absolute|relative|estimated|corresponding|respectively
        | risks?|odds|rates?|incidence|scores?|levels?|values?|also|both|only|not|no|it|this|these|those|they|there|we
        | the|an?|of|in|at|to|on|by|with|from|as|and|or|patients?|participants?|subjects?
    )\b | [()\[\]:=.%]""",
    re.VERBOSE,
)
_IS_NO_OUTCOME = re.compile(
    r"""(?i)\b(?:
        groups?|arms?|placebo|controls?|analys[ie]s|models?|adjust(?:ing|ment)|after|before|when|if|excluding|baseline
        | effects?|associations?|correlations?|benefits?|protocol|treat
        | follow-up|stud(?:y|ies)|trials?|(?:day|week|month|year|hour)s?
    )\b""",
    re.VERBOSE,
)
_IS_ANOTHER_ANALYSIS = re.compile(r"(?i)\b(?:(?:adjust|controll|account|correct)\w* for|as (?:did|was|were))\b")
_QUALIFIES = re.compile(r"(?i)(?:^|.* )\W*(?:in|among|with|without|on|for those) \w")


def other_subject(entry: Entry, sentence: Sentence, result: Result, of_other_arms: list[Result]) -> str | None:
    """Return the words for the other time, outcome or subgroup that a value is printed for, if it is."""
    kind = next((roles for roles in _KINDS if result.value.role in roles), (result.value.role,))
    values = [each for each in sentence.results if each.value.role in kind and _is_like(each, result)]
    if len(values) == 1:
        return None
    labels = _labels(entry, runs(sentence, values))
    # The words that part one arm's value from the other's may be an arm's name in other words.
    rivals = {label for value, label in labels.items() if value not in of_other_arms}
    own = labels.get(result, "")
    return _other_time(entry, sentence, values, result) or _other_name(entry, own, rivals - {own})


def _is_like(other: Result, result: Result) -> bool:
    """Return whether a number may be a value of the same sort. A bare whole number is more often part of a name."""
    has_decimals = "." in str(other.value.value)
    return other is result or not other.is_bare or (has_decimals and len(result.readings) == 1)


def _other_time(entry: Entry, sentence: Sentence, values: list[Result], result: Result) -> str | None:
    entered = times(entry.timepoint or "") or times(entry.outcome)
    printed = _times_of_values(sentence, values)
    if not entered or result not in printed:
        return None
    fitting = [value for value, (time, _) in printed.items() if any(is_same_time(time, each) for each in entered)]
    return printed[result][1] if fitting and result not in fitting else None


def _times_of_values(sentence: Sentence, values: list[Result]) -> dict[Result, tuple[Term, str]]:
    """Return each value's time with its words. Times and values must come in the same order, and be as many."""
    stated = _stated_times(sentence)
    is_one_list = len({start for start, _ in stated}) == 1
    if is_one_list and len(stated) == len(values):
        return {value: time for value, (_, time) in zip(values, stated, strict=True)}

    # Otherwise each time must have a stretch of values to itself: `5 vs 7 at week 6 and 3 vs 6 at week 12`.
    stretches: dict[int, list[Result]] = {}
    for value in values:
        times_before = sum(start < value.value.span[0] for start, _ in stated)
        stretches.setdefault(times_before, []).append(value)
    if len(stretches) != len(stated):
        # `At week 6 it was 5, and 3 at week 12` has both values in one stretch.
        is_enclosed = len(stated) == len(values) == 2 and list(stretches) == [1]
        return {value: time for value, (_, time) in zip(values, stated, strict=True)} if is_enclosed else {}
    return {value: time for stretch, (_, time) in zip(stretches.values(), stated, strict=True) for value in stretch}


def _stated_times(sentence: Sentence) -> list[tuple[int, tuple[Term, str]]]:
    """Return the place, the term and the words of each time point. A result that is measured in days is none."""
    time_points = [result.value.span[0] for result in sentence.results if result.value.role == "time"]
    stated = []
    for match in _TIME.finditer(sentence.words):
        start = sentence.start + match.start()
        if match["one"]:
            unit = match["one"].lstrip("0123456789 -")
            names = [f"{number} {unit}" for number in re.findall(r"\d+", match[0])]
        elif match["unit"]:
            names = [f"{match['unit']} {number}" for number in re.findall(r"\d+", match["numbers"])]
        else:
            names = ["baseline"]
        is_point = not match["one"] or any(start <= each < sentence.start + match.end() for each in time_points)
        opens_results = bool(time_points) and _OPENS_RESULTS.match(sentence.words, match.end())
        if is_point or opens_results:
            stated += [(start, (time, name)) for name in names for time in times(name)]
    return stated


def _other_name(entry: Entry, own: str, rivals: set[str]) -> str | None:
    if not own:
        return None
    for_outcome = [rival for rival in rivals if _qualifies(rival) or not _qualifies(own)]
    entered = [entry.outcome, entry.subgroup, entry.result_label, entry.intervention]
    if any(_is_better(name, _name(own), _name(rival)) for name in filter(None, entered) for rival in rivals):
        return None
    if any(_is_better(entry.outcome, _name(rival), _name(own)) for rival in for_outcome):
        return _name(own)
    for name in filter(None, entered[1:]):
        if any(_is_better(name, _name(rival), _name(own)) and overlap(name, _name(rival)).fit == 1 for rival in rivals):
            return _name(own)
    return None


def _is_better(name: str, label: str, than: str) -> bool:
    """Return whether a label is much the same as the name, and has more of it than another label has."""
    name = _name(name) or name
    fit = overlap(name, label)
    is_much_the_same = min(fit.name_share, fit.label_share) >= _LEAST_SHARE and fit.fit > _LEAST_SHARE
    return is_much_the_same and fit.explained > overlap(name, than).explained


def _labels(entry: Entry, all_runs: list[Run]) -> dict[Result, str]:
    """Return what each value is about. A value with no words of its own is about the same as the one before."""
    labels: dict[Result, str] = {}
    labels_follow = all(re.match(r"\W*(?:for|in|among)\b", run.after[0].words) for run in all_runs)
    latest = ""
    for run in all_runs:
        listed = listed_after(run) or _listed_before(run)
        if listed and all(_is_subject(entry, words) for words in listed):
            labels.update(zip(run.values, listed, strict=True))
            latest = ""
            continue
        if run is all_runs[0] or not _goes_on(run):
            latest = _own_label(entry, run, labels_follow) or latest
        if not run.is_respective or run.is_compared or len(run.values) in (1, len(entry.arms)):
            labels.update(dict.fromkeys(run.values, latest))
    return labels


def _own_label(entry: Entry, run: Run, labels_follow: bool) -> str:
    """Return the words beside a run that name an outcome or a subgroup, if any do."""
    candidates = [_without_setting(run.after[0].words)] if labels_follow else []
    candidates += [_subject_of(phrase.words) for phrase in run.before if has_words(phrase)][-1:]
    return next((words for words in candidates if _is_subject(entry, words)), "")


def _goes_on(run: Run) -> bool:
    """Return whether a run is compared with the one before, or is another analysis of it."""
    is_compared = any(phrase.is_compared for phrase in run.before[-1:])
    return is_compared or any(_IS_ANOTHER_ANALYSIS.search(phrase.words) for phrase in run.before)


def _listed_before(run: Run) -> list[str]:
    """Return a phrase for each value of `the ratios for death and stroke were 0.8 and 0.9, respectively`."""
    phrases = [_subject_of(phrase.words) for phrase in run.before if has_words(phrase)]
    is_list = run.is_respective and not run.is_compared and 1 < len(run.values) <= len(phrases)
    return phrases[-len(run.values) :] if is_list else []


def _subject_of(words: str) -> str:
    """Return `death` for `the drug reduced the risk of death` and for `death was less common`."""
    words = _LEADS_TO_NAME.split(words)[-1]
    subject = _LEADS_TO_VALUE.sub("", words)
    qualifier = re.search(r"\b(?:in|among) .*", words[len(subject) :])
    return qualifier[0] if qualifier and not _IS_NO_OUTCOME.search(qualifier[0]) else _without_setting(subject)


def _without_setting(words: str) -> str:
    """Return `death` for `death in the drug group at 12 weeks`."""
    first, *rest = re.split(r"(?= (?:in|at|by|within|during|over) )", words)
    return first + "".join(part for part in rest if not _IS_NO_OUTCOME.search(part))


def _is_subject(entry: Entry, words: str) -> bool:
    """Return whether words may name an outcome or a subgroup, and not an arm, a time or an analysis."""
    name = _name(words)
    names_arm = any(overlap(arm.name, name).label_share == 1 for arm in entry.arms)
    return bool(re.search(r"[^\W\d]{2}", name)) and not names_arm and not _IS_NO_OUTCOME.search(words)


def _qualifies(label: str) -> bool:
    """Return whether a label only narrows what went before, as `in women` does."""
    return bool(_QUALIFIES.match(label))


def _name(label: str) -> str:
    return " ".join(_SAYS_NOTHING.sub(" ", re.sub(r"^\W*(?:for|among)\b", "", plain(label))).split())
