"""Pool the chosen lines, and some of them at a time. This module loads numpy and SciPy."""

from collections import defaultdict
from collections.abc import Sequence

from citeproof.model.synthesis import Egger, Pooled, Subgroup, SubgroupTest, Without
from citeproof.review.synthesis.lines import Line
from citeproof.rules.pooling.comparisons import egger_test, subgroup_test
from citeproof.rules.pooling.effects import Method
from citeproof.rules.pooling.heterogeneity import q_profile_interval
from citeproof.rules.pooling.models import Effects, Fit, pool
from citeproof_shared.errors import UserError

FEWEST_TO_LEAVE_ONE_OUT = 3
FEWEST_FOR_EGGER = 10


class Pool:
    """The lines of one analysis, pooled."""

    def __init__(self, lines: Sequence[Line], method: Method) -> None:
        self._lines = lines
        self._method = method
        tables = [line.counts for line in lines if line.counts]
        self._effects = Effects.of([line.effect for line in lines], tables, method)
        fit = pool(self._effects, method)
        if fit is None:
            raise UserError(
                "not_estimable",
                "Mantel-Haenszel gives no estimate, because the same cell is empty in every study. "
                'Use another model, or conventions "revman", which adds 0.5 to such tables.',
            )
        self.fit = fit
        self.result = self._shown(fit, range(len(lines)))

    def tau2_interval(self) -> tuple[float, float] | None:
        """Return the Q-profile interval of τ², where there is one."""
        if self.fit.tau2 is None or len(self._lines) == 1:
            return None
        return q_profile_interval(self._effects.y, self._effects.v)

    def egger(self) -> Egger | None:
        """Return Egger's test, if there are enough studies for it."""
        return egger_test(self._effects) if len(self._lines) >= FEWEST_FOR_EGGER else None

    def without(self, omitted: Sequence[int]) -> Without | None:
        """Pool all but these lines. It is None if none is omitted, or the rest give no estimate."""
        kept = sorted(set(range(len(self._lines))).difference(omitted))
        fit = pool(self._effects.only(kept), self._method) if omitted and kept else None
        if fit is None:
            return None
        names = dict.fromkeys(self._lines[index].study for index in omitted)
        return {**self._shown(fit, kept), "omitted": list(names)}

    def leave_one_out(self) -> list[Without]:
        """Pool the rest once for each study, with all its lines taken out."""
        by_study = defaultdict(list)
        for index, line in enumerate(self._lines):
            by_study[line.candidate.study_key].append(index)
        if len(by_study) < FEWEST_TO_LEAVE_ONE_OUT:
            return []
        return [result for result in map(self.without, by_study.values()) if result]

    def subgroups(self, names: Sequence[str | None], untested: str) -> tuple[list[Subgroup], SubgroupTest | None]:
        """Pool each subgroup alone, and test all but `untested` for differences. `names` has one for each line."""
        members = defaultdict(list)
        for index, name in enumerate(names):
            if name is not None:
                members[name].append(index)
        subgroups: list[Subgroup] = []
        tested = []
        for name, indexes in members.items():
            if fit := pool(self._effects.only(indexes), self._method):
                subgroups.append({"name": name, **self._shown(fit, indexes)})
                if name != untested:
                    tested.append(fit)
        return subgroups, subgroup_test(tested)

    def _shown(self, fit: Fit, indexes: Sequence[int]) -> Pooled:
        natural = self._method.natural
        sizes = [self._lines[index].participants or 0 for index in indexes]
        lower, upper = fit.interval
        prediction = fit.prediction_interval
        return {
            "k": len(indexes),
            "participants": sum(sizes) if all(sizes) else None,
            "estimate": natural(fit.estimate),
            "ci_lower": natural(lower),
            "ci_upper": natural(upper),
            "se": fit.se,
            "statistic": fit.statistic,
            "t_df": fit.t_freedom,
            "p": fit.p,
            "tau2": fit.tau2,
            "i2": fit.i2,
            "q": fit.q,
            "q_p": fit.q_p,
            "pi_lower": natural(prediction[0]) if prediction else None,
            "pi_upper": natural(prediction[1]) if prediction else None,
        }
