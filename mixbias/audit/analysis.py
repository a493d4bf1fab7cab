"""An audit's numbers, as tables and curves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from mixbias.arrays import Floats, Progress
from mixbias.audit.correction import effects
from mixbias.audit.custom import OWN, of_columns, of_table
from mixbias.audit.effect import Effect, Label
from mixbias.audit.exclusions import Exclusions
from mixbias.audit.hypotheses import Hypotheses, hypotheses
from mixbias.audit.measures import scale_measures
from mixbias.audit.respondents import respondent_table, scored_table
from mixbias.audit.scores import Scores
from mixbias.audit.weighting import SAMPLES, Weighting
from mixbias.audit.whatif import WhatIf, what_if
from mixbias.bias import BiasCurve, bias_of
from mixbias.detect import PosteriorResult
from mixbias.errors import InputError
from mixbias.populations import Empirical, UndefinedError
from mixbias.statistics import NAMED, Statistic, as_statistic
from mixbias.survey import Survey
from mixbias.survey.spelling import counted

AnyStatistic = str | Statistic | Callable[[Any, Any], Any]
COLUMNS = (
    *("statistic", "scale", "other", "n", "observed", "cleaned", "corrected", "corrected_low"),
    *("corrected_high", "bias", "low", "high", "verdict", "observed_low", "observed_high"),
    *("cleaned_low", "cleaned_high", "cleaned_n", "corrected_n", "model", "note"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Who in a survey was careless or is excluded, and what they did to each statistic."""

    survey: Survey
    detection: PosteriorResult
    weighting: Weighting
    hypotheses: Hypotheses
    effects: dict[Label, Effect]
    seed: int

    @classmethod
    def of(
        cls, survey: Survey, detection: PosteriorResult, seed: int, progress: Progress | None = None
    ) -> Self:
        scores = Scores(survey, detection.after_onset & detection.conclusive)
        weighting = Weighting(scores, Exclusions.of(survey, detection.flagged), detection)
        own = hypotheses(scores)
        found = effects([*scale_measures(scores), *own.measures], weighting, seed, progress)
        return cls(survey, detection, weighting, own, found, seed)

    @property
    def screening(self) -> Exclusions:
        """Who is `excluded`, the `table` of steps, their `overlaps`, and the `final` N."""
        return self.weighting.screening

    @property
    def samples(self) -> tuple[str, ...]:
        """The samples that have values: a sample that cannot tell has no corrected one."""
        return SAMPLES if self.detection.conclusive else ("observed", "cleaned")

    @cached_property
    def respondents(self) -> pd.DataFrame:
        """Each respondent's probability of being careless, p-value, flag, reason and onset."""
        table = respondent_table(self.survey, self.detection)
        return table.assign(excluded=self.screening.excluded)

    @cached_property
    def scored(self) -> pd.DataFrame:
        """Each respondent's keyed answers, scores, analysed columns, weight and exclusion."""
        return scored_table(self.weighting, self.hypotheses.variables)

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Every statistic in all rows, the cleaned rows and as corrected, with its verdict."""
        rows = [
            [getattr(label if name in Label._fields else effect, name) for name in COLUMNS]
            for label, effect in self.effects.items()
        ]
        return pd.DataFrame(rows, columns=list(COLUMNS))

    @property
    def alphas(self) -> pd.DataFrame:
        """The rows of `statistics` for alpha, by scale."""
        alphas = self.statistics[self.statistics["statistic"] == "alpha"]
        return alphas.drop(columns=["statistic", "other", "model"]).set_index("scale")

    @property
    def correlations(self) -> pd.DataFrame:
        """The rows of `statistics` for Spearman and Pearson, by pair of scales."""
        pairs = self.statistics.loc[[label.between_scales for label in self.effects]]
        return pairs.drop(columns="model").set_index(["scale", "other", "statistic"])

    @property
    def analyses(self) -> pd.DataFrame:
        """The rows of `statistics` for the codebook's models and comparisons."""
        own = {label for measure in self.hypotheses.measures for label in measure.labels}
        return self.statistics.loc[[label in own for label in self.effects]]

    @property
    def checks(self) -> pd.DataFrame:
        """Each attention check's share of failures: of everyone, the attentive and the careless."""
        names = pd.Index(self.survey.check_names, name="check")
        return pd.DataFrame(self.detection.check_rates._asdict(), index=names)

    def select(self, *statistics: str) -> dict[Label, Effect]:
        """The effects of the named statistics."""
        return {label: it for label, it in self.effects.items() if label.statistic in statistics}

    @cached_property
    def what_if(self) -> pd.DataFrame:
        """The shares of random responders or straight-liners that produce or erase a result."""
        rows = []
        if self.detection.conclusive and self.weighting.honest.any():
            observed = {label: effect.observed for label, effect in self.effects.items()}
            rows = what_if(self.survey, self.weighting.honest, observed)
        return pd.DataFrame(rows, columns=WhatIf._fields)

    def curve(
        self, scale: str, other: str | None = None, *, statistic: AnyStatistic | None = None
    ) -> BiasCurve:
        """The bias curve between this survey's honest rows and the careless or excluded ones.

        Parameters
        ----------
        scale, other : str
            One scale, for a statistic of its keyed items, or two, for one of their scores.
        statistic : str, Statistic or function, optional
            By default alpha of one scale, and Spearman's rho of two.

        Returns
        -------
        BiasCurve
            It has the observed value at the estimated share. It starts at the corrected value,
            except that it counts those who gave up part-way as careless throughout. A sample that
            cannot tell who is careless has none, and raises `UndefinedError`.
        """
        scales = [scale] if other is None else [scale, other]
        chosen = _resolved(statistic or ("alpha" if other is None else "spearman"), len(scales))
        honest = self.weighting.honest
        rows = np.column_stack(list(self._columns(scales).values()))[: len(honest)]
        if not self.detection.conclusive:
            raise UndefinedError(
                "There is no curve, as this sample cannot tell who answered at random. "
                + self.detection.caveat
            )
        if (honest == 1).all() or not honest.any():
            kind = "random" if honest.any() else "kept"
            raise UndefinedError(f"There is no curve, as no row has any chance of being {kind}.")
        return bias_of(chosen, Empirical(rows, honest), Empirical(rows, 1 - honest))

    def correct(self, statistic: AnyStatistic, *scales: str, columns: Iterable[str] = ()) -> Effect:
        """Correct any other statistic, as the audit does its own.

        Parameters
        ----------
        statistic : str, Statistic or function
            With `scales`: such as `statistics.beta`, or a function of `(mean, cov)` or of
            `(rows, weights)`. Without: a function of `(table, weights)` that returns one number.
            It gets the items, scores and analysed columns of `scored` as a DataFrame, and an
            array that says how many times each row counts.
        *scales : str
            One scale, for a statistic of its keyed items, or several, for one of their scores.
        columns : list of str
            More columns of the file for the table.

        Returns
        -------
        Effect
            With `observed`, `cleaned` and `corrected`, their intervals, `bias` and `verdict`.
        """
        if scales:
            measure = of_columns(_resolved(statistic, len(scales)), self._columns(scales))
            return effects([measure], self.weighting, self.seed)[OWN]
        more = [columns] if isinstance(columns, str) else columns
        table = self.weighting.scores.table([*self.hypotheses.variables, *more])
        effect = effects([of_table(statistic, table)], self.weighting, self.seed)[OWN]
        # The function's units are unknown, so a change is weighed against its own size.
        sizes = np.nan_to_num(np.abs([effect.observed, effect.observed_low, effect.observed_high]))
        return replace(effect, unit=float(sizes.max()) or 1)

    def _columns(self, scales: Sequence[str]) -> dict[str, Floats]:
        """The keyed items of one scale, or the scores of several."""
        scores = self.weighting.scores
        keyed = [scores.keyed(name) for name in scales]
        if len(scales) == 1:
            return dict(zip(self.survey.scales[scales[0]].items, keyed[0].T, strict=True))
        if len(set(scales)) < len(scales):
            raise InputError(f"Name each scale once, not {list(scales)}.")
        return {name: scores.of_scales[name] for name in scales}


def _resolved(statistic: AnyStatistic, scales: int) -> Statistic:
    if not isinstance(statistic, str):
        return as_statistic(statistic)
    of_items = [name for name, each in NAMED.items() if each.columns is None]
    names = of_items if scales == 1 else [name for name in NAMED if name not in of_items]
    if statistic not in names:
        raise InputError(
            f"For {counted(scales, 'scale')}, the statistic must be one of {names} or come from "
            f"mixbias.statistics, not {statistic!r}."
        )
    return NAMED[statistic]
