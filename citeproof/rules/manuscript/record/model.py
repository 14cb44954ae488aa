"""All that a review's record holds of what a manuscript may state."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from citeproof.model.findings import Assessment, ShownCharacteristic, ShownEvidence
from citeproof.model.screening import PairAgreement
from citeproof.model.synthesis import AbsoluteEffect, Analysis
from citeproof.rules.manuscript.record.outcomes import Outcomes
from citeproof.rules.manuscript.record.results import Result, results_of
from citeproof.rules.prisma import Flow

_AUTHOR_AND_YEAR = re.compile(r"(?P<author>.+) (?P<year>\d{4})")
_OTHER_AUTHORS = r"(?:['’]s)?(?: et al\.?| and colleagues| (?:and|&) [^\W\d]+)?(?:['’]s)?,? ?[(\[]?"


@dataclass
class Study:
    """One study, with the entries of all its reports."""

    name: str
    is_included: bool = False
    names: list[str] = field(default_factory=list)
    """Its own name and those of its reports, such as `Gnome 2021`."""
    evidence: list[ShownEvidence] = field(default_factory=list)
    characteristics: list[ShownCharacteristic] = field(default_factory=list)
    assessments: list[Assessment] = field(default_factory=list)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """What finds its name in a text: `Gnome 2021`, `Gnome et al. (2021)`, or `Gnome et al.` without a year."""
        forms = []
        for name in self.names:
            if found := _AUTHOR_AND_YEAR.fullmatch(name):
                without_year = r" (?:et al\b|and colleagues)(?!\W{0,4}\d{4})"
                forms.append(f"{re.escape(found['author'])}(?:{_OTHER_AUTHORS}{found['year']}|{without_year})")
            else:
                forms.append(re.escape(name))
        return re.compile(rf"(?<![\w-])(?:{'|'.join(forms)})(?!\w)")


@dataclass
class Record:
    """One state of a review."""

    flow: Flow | None
    """It is None while it is not clear whose decisions count."""
    agreements: Sequence[PairAgreement]
    studies: dict[str, Study]
    analyses: Sequence[Analysis]
    absolute_effects: dict[int, AbsoluteEffect | None]
    """By the id of their analysis."""
    scope: str
    """The review's question, with the words of its protocol for the population and the treatments."""

    @cached_property
    def included(self) -> list[Study]:
        """The studies that the review includes."""
        return [study for study in self.studies.values() if study.is_included]

    @cached_property
    def results(self) -> list[Result]:
        """Every result of every analysis."""
        return [
            result
            for analysis in self.analyses
            for result in results_of(analysis, self.absolute_effects.get(analysis["synthesis_id"]))
        ]

    @cached_property
    def outcomes(self) -> Outcomes:
        """The outcomes that have an entry, an analysis or a judgement of their own."""
        names = [analysis["outcome"] for analysis in self.analyses]
        for study in self.studies.values():
            names += [row["outcome"] for row in study.evidence]
            names += [each["outcome"] for each in study.assessments if each["outcome"]]
        return Outcomes(dict.fromkeys(names), set(filter(None, self._other_names())))

    def _other_names(self) -> Iterator[str | None]:
        yield from (result.name for result in self.results)
        yield from (analysis["subgroup_by"] for analysis in self.analyses)
        for study in self.studies.values():
            yield from study.names
            for row in study.evidence:
                yield from (row["intervention"], row["comparator"], row["unit"], row["subgroup"], row["result_label"])
                yield from (arm["name"] for arm in row["arms"])

    def studies_named(self, text: str) -> list[str]:
        """Return the studies that a text names."""
        return [name for name, study in self.studies.items() if study.pattern.search(text)]
