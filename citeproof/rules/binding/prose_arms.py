"""Decide for which arm a sentence prints a value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citeproof.rules.binding.names import fits_better, overlap, role_named, without_details
from citeproof.rules.binding.phrases import Phrase, Run, listed_after, runs
from citeproof.rules.binding.sentences import Result, Sentence
from citeproof.rules.binding.terms import terms
from citeproof.rules.entry import Arm
from citeproof.rules.numbers import Role

_VALUES: tuple[Role, ...] = ("count", "percent", "mean", "median", "estimate", "n", "quantity", "unknown")
_LONGEST_BARE_NAME = 3
"""In words. A longer phrase after a value says whose it is only with a word such as `in`."""
_LEAST_SHARE = 0.5
"""How much of an arm's name a phrase must have, unless it says that it is about a group."""
_LEAD_IN = 16
"""How many characters before a number of people show that it is a group's size."""

_GROUP = re.compile(r"(?i)\b(?:groups?|arms?|cohorts?|placebo|sham|controls|recipients)\b")
_ROLE_ALONE = re.compile(r"(?i)\W*(?:(?:in|with|for) (?:the )?)?(?:intervention|control)\W*")
_SEVERAL_GROUPS = re.compile(r"(?i)\b(?:groups|arms|(?:each|either|per) (?:\w+ )?(?:group|arm))\b")
_SAYS_WHOSE = re.compile(r"(?i)\b(?:in|with|for|among|of|on|after|under|receiv\w+|given|assigned|allocated|treated)\b")
_SIZE_LEAD_IN = re.compile(r"(?i)(?:=|\b(?:of|among)(?: the)?)[ *]*$")
_HIGHER = re.compile(r"\b(?:higher|greater|more|longer|larger)\b")
_LOWER = re.compile(r"\b(?:lower|less|fewer|shorter|smaller)\b")
_HIGHER_OR_LOWER_IN = re.compile(rf"(?:{_HIGHER.pattern}|{_LOWER.pattern}) (?:in|with) (?P<group>[^()]*)\(?$")


@dataclass(frozen=True)
class Owner:
    """The arm that a sentence gives a value to."""

    arm: int | None
    """The index of an entered arm, or None for a group that was not entered."""
    words: str


class ArmsInSentence:
    """What one sentence says of the entered arms."""

    def __init__(self, arms: Sequence[Arm], sentence: Sentence, about: Result) -> None:
        """Read the sentence's values of the same kind as `about`."""
        self._arms = arms
        values = [result for result in sentence.results if result is about or self._is_rival(sentence, result, about)]
        self._runs = runs(sentence, values)
        self._labels: dict[Result, str] = {}
        for run in self._runs:
            self._labels.update(self._labels_in(run))

    def owner(self, result: Result, arm: int) -> Owner | None:
        """Return whose the words beside a value say that it is. It was entered for `arm`."""
        label = self._labels.get(result)
        if label is None:
            return None
        named = self._arm_named(label)
        name = self._arms[arm].name
        has_better_label = any(
            overlap(name, other).name_share == 1
            and overlap(name, label).name_share < 1
            and fits_better(name, other, label)
            for other in self._labels.values()
        )
        if has_better_label and named in (None, arm):
            return Owner(None, label) if _GROUP.search(label) or named == arm else None
        return None if named is None else Owner(named, label)

    def is_in_order(self, one: tuple[Result, int], other: tuple[Result, int]) -> bool | None:
        """Return whether two values of a run come in the order in which their arms are named, or None if in doubt."""
        position, run = next((index, run) for index, run in enumerate(self._runs) if one[0] in run.values)
        if other[0] not in run.values or other[0] is one[0]:
            return None
        for phrases in self._where_arms_are_ordered(position):
            first = self._first_named(phrases, one[1], other[1])
            if first is None:
                continue
            first_value, second_value = (one[0], other[0]) if first == one[1] else (other[0], one[0])
            if run.values.index(first_value) < run.values.index(second_value):
                return True
            # Some authors keep one order of the arms, whichever they name first.
            return None if _agrees_with_words(phrases, first_value, second_value) else False
        return self._fits_comparison(run, one, other) if run.is_compared else None

    def _fits_comparison(self, run: Run, one: tuple[Result, int], other: tuple[Result, int]) -> bool | None:
        """Return whether two values fit `was higher in the drug group (56 vs 23)`, which names only one arm."""
        lead_in = run.before[-1]
        found = _HIGHER_OR_LOWER_IN.search(lead_in.words)
        named = self._arm_named(found["group"]) if found and not lead_in.is_compared else None
        values = [each.value.value for each in (one[0], other[0])]
        if named not in (one[1], other[1]) or min(values) < 0 or values[0] == values[1]:
            return None  # Of two negative changes, the greater may be either.
        own, rival = (one[0], other[0]) if named == one[1] else (other[0], one[0])
        return _agrees_with_words([lead_in], own, rival)

    def _where_arms_are_ordered(self, position: int) -> Iterator[Sequence[Phrase]]:
        """Yield the phrases that may give the order of a run's arms, nearest first."""
        run = self._runs[position]
        yield run.before
        yield run.after
        if run.is_compared or run.is_respective:
            earlier = [phrase for each in self._runs[:position] for phrase in (*each.before, each.after[0])]
            yield [*earlier, *run.before]
            yield [phrase for each in self._runs[position:] for phrase in each.after]

    def _is_rival(self, sentence: Sentence, result: Result, about: Result) -> bool:
        """Return whether a result may be another arm's value, and is not a group's size or part of its name."""
        value = result.value
        if value.role not in _VALUES or (value.role == "estimate" and value.measure and not value.is_carried_over):
            return False
        lead_in = sentence.between(value.span[0] - _LEAD_IN, value.span[0])
        if value.role == "n" and about.value.role != "n":
            return not _SIZE_LEAD_IN.search(lead_in)
        if result.is_bare:
            in_names = {term.text for arm in self._arms for term in terms(arm.name)}
            is_alike = about.value.role in ("n", "count", "mean", "median", "quantity", "unknown")
            is_in_a_name = f"{float(value.value):g}" in in_names or lead_in.endswith((" the ", "-"))
            return is_alike and not is_in_a_name
        return True

    def _labels_in(self, run: Run) -> dict[Result, str]:
        """Return the phrase that says whose each value is, for those that have one."""
        if listed := listed_after(run):
            return dict(zip(run.values, listed, strict=True))
        after = run.after[0].words
        if _SEVERAL_GROUPS.search(after):
            return {}
        says_whose = bool(_SAYS_WHOSE.search(after)) or len(after.split()) <= _LONGEST_BARE_NAME
        has_after = says_whose and self._is_about_group(after)
        before = self._label_before(run)
        if len(run.values) == 1:
            label = after if has_after else before
            return {run.values[0]: label} if label else {}

        goes_on = any(self._is_about_group(phrase.words) for phrase in run.after[1:2])
        if not has_after or goes_on or run.is_respective or after.startswith((")", "]")):
            return {}
        labels = {run.values[-1]: after}
        if before and self._arm_named(before) != self._arm_named(after):
            labels[run.values[0]] = before
        return labels

    def _label_before(self, run: Run) -> str:
        """Return the nearest phrase before a run that is about a group, unless the run is only compared with it."""
        named = [phrase for phrase in run.before if self._is_about_group(phrase.words)]
        if not named:
            return ""
        nearest = named[-1]
        is_next_to_value = nearest is run.before[-1] and len(run.values) == 1
        if is_next_to_value and (run is not self._runs[0] or run.values[0].value.role == "n"):
            return nearest.words
        if len(named) > 1 and not named[0].is_compared:
            return ""
        return "" if nearest.is_compared else nearest.words

    def _is_about_group(self, words: str) -> bool:
        return not _SEVERAL_GROUPS.search(words) and (bool(_GROUP.search(words)) or self._arm_named(words) is not None)

    def _arm_named(self, words: str) -> int | None:
        """Return the one arm that a phrase names best, by its name or else by its role."""
        is_group = bool(_GROUP.search(words))
        ranks = self._ranks(words)
        best = max(ranks)
        is_named = best[1] >= _LEAST_SHARE or (is_group and best[1] > 0)
        if is_named and ranks.count(best) == 1:
            return ranks.index(best)
        if best[1] == 1:
            return None  # It names several arms in full.
        role = _role_in(words) if is_group or _ROLE_ALONE.fullmatch(words) else None
        in_role = [index for index, arm in enumerate(self._arms) if role and (role_named(arm.name) or arm.role) == role]
        return in_role[0] if len(in_role) == 1 else None

    def _ranks(self, words: str) -> list[tuple[int, float]]:
        """Return how many terms of each arm's name a phrase has, and what share. A bare name needs no dose."""
        fits = [overlap(arm.name, words) for arm in self._arms]
        short_fits = [overlap(without_details(arm.name), words) for arm in self._arms]
        if all(each.name_share < _LEAST_SHARE for each in fits) and sum(each.fit == 1 for each in short_fits) == 1:
            fits = short_fits
        return [(len(each.explained), each.name_share) for each in fits]

    def _first_named(self, phrases: Sequence[Phrase], one: int, other: int) -> int | None:
        """Return which of two arms the phrases put first. What the other is compared with comes second."""
        first_mentions: dict[int, Phrase] = {}
        for phrase in phrases:
            for words in phrase.words.split(" and "):
                arm = self._arm_named(words)
                if arm is not None and arm in (one, other):
                    first_mentions.setdefault(arm, phrase)
        compared = [arm for arm, phrase in first_mentions.items() if phrase.is_compared]
        if len(compared) == 1:
            return other if compared[0] == one else one
        is_compared_with_another = any(phrase.is_compared and _GROUP.search(phrase.words) for phrase in phrases)
        if len(first_mentions) > 1 or is_compared_with_another:
            return next(iter(first_mentions), None)
        return None


def _role_in(words: str) -> str | None:
    """Return the role that a phrase gives to its group, by the words just before `group`."""
    group = re.search(r"(?i)(?:[\w-]+ )?(?:usual care |standard care )?(?:group|arm|placebo|sham|controls)\b", words)
    return (role_named(group[0]) if group else None) or role_named(words)


def _agrees_with_words(phrases: Sequence[Phrase], first: Result, second: Result) -> bool:
    """Return whether the value of the arm that is named first is the higher or the lower one, as the words say."""
    words = " ".join(phrase.words for phrase in phrases)
    comparative = _HIGHER if first.value.value > second.value.value else _LOWER
    return bool(comparative.search(words))
