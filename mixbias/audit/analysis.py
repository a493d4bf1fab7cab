"""An audit's numbers, as tables and curves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mixbias.audit.correction import Effect, effects_of, random_weights
from mixbias.audit.measures import Label, scale_table
from mixbias.audit.respondents import respondent_table
from mixbias.audit.whatif import WhatIf, what_if
from mixbias.bias import BiasCurve, bias_of
from mixbias.detect import PosteriorResult
from mixbias.errors import InputError
from mixbias.populations import Empirical, UndefinedError
from mixbias.populations.numbers import Number
from mixbias.statistics import NAMED, Statistic, as_statistic
from mixbias.survey import Survey
from mixbias.survey.spelling import counted

Chosen = str | Statistic | Callable[[Number, Number], Number]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Who in a survey answered at random, and what they did to each statistic."""

    survey: Survey
    detection: PosteriorResult
    effects: dict[Label, Effect]
    seed: int

    @cached_property
    def respondents(self) -> pd.DataFrame:
        """Each respondent's probability of being random, p-value, flag and reason."""
        return respondent_table(self.survey, self.detection)

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Every statistic as observed and corrected, its bias with a 95% interval, its verdict."""
        rows = [
            (*label, it.observed, it.corrected, it.bias, it.low, it.high, it.verdict)
            for label, it in self.effects.items()
        ]
        measures = ["observed", "corrected", "bias", "low", "high", "verdict"]
        return pd.DataFrame(rows, columns=[*Label._fields, *measures])

    @property
    def alphas(self) -> pd.DataFrame:
        """The rows of `statistics` for alpha, by scale."""
        alphas = self.statistics[self.statistics["statistic"] == "alpha"]
        return alphas.drop(columns=["statistic", "other"]).set_index("scale")

    @property
    def correlations(self) -> pd.DataFrame:
        """The rows of `statistics` for Spearman and Pearson, by pair of scales."""
        pairs = self.statistics.loc[[label.between_scales for label in self.effects]]
        return pairs.set_index(["scale", "other", "statistic"])

    @cached_property
    def what_if(self) -> pd.DataFrame:
        """The shares of random responders or straight-liners that produce or erase a result."""
        rows = []
        if self.detection.conclusive:
            observed = {label: effect.observed for label, effect in self.effects.items()}
            rows = what_if(self.survey, 1 - random_weights(self.detection), observed)
        return pd.DataFrame(rows, columns=WhatIf._fields)

    def curve(
        self, scale: str, other: str | None = None, *, statistic: Chosen | None = None
    ) -> BiasCurve:
        """The bias curve between this survey's honest and random rows.

        Parameters
        ----------
        scale, other : str
            One scale, for a statistic of its keyed items, or two, for one of their scores.
        statistic : str, Statistic or function, optional
            By default alpha of one scale, and Spearman's rho of two.

        Returns
        -------
        BiasCurve
            It starts at the corrected value and has the observed one at the estimated share.
            A sample that cannot tell who is random has none, and raises `UndefinedError`.
        """
        scales = [scale] if other is None else [scale, other]
        chosen = _chosen(statistic or ("alpha" if other is None else "spearman"), len(scales))
        rows, random = scale_table(self.survey, scales), random_weights(self.detection)
        if not self.detection.conclusive:
            raise UndefinedError(
                "There is no curve, as this sample cannot tell who answered at random. "
                + self.detection.caveat
            )
        if not random.any():
            raise UndefinedError("There is no curve, as no row has any chance of being random.")
        return bias_of(chosen, Empirical(rows, 1 - random), Empirical(rows, random))

    def correct(self, statistic: Chosen, scale: str, *others: str) -> Effect:
        """Correct any other statistic, as the audit does its own.

        Parameters
        ----------
        statistic : str, Statistic or function
            Such as `statistics.omega`, or a function of `(mean, cov)` or of `(rows, weights)`.
        scale, *others : str
            One scale, for a statistic of its keyed items, or several, for one of their scores.

        Returns
        -------
        Effect
            With `observed`, `corrected`, `bias`, its interval `low` to `high`, and `verdict`.
        """
        chosen = _chosen(statistic, 1 + len(others))
        rows = scale_table(self.survey, [scale, *others])
        (effect,) = effects_of(
            lambda weights: {chosen: chosen.estimates(rows, weights)},
            self.detection,
            np.random.default_rng([self.seed, 1]),
        ).values()
        return replace(effect, by_strength=bool(others) and chosen.has_direction)


def _chosen(statistic: Chosen, scales: int) -> Statistic:
    if not isinstance(statistic, str):
        return as_statistic(statistic)
    names = [name for name, each in NAMED.items() if (each.columns is None) == (scales == 1)]
    if statistic not in names:
        raise InputError(
            f"For {counted(scales, 'scale')}, the statistic must be one of {names} or come from "
            f"mixbias.statistics, not {statistic!r}."
        )
    return NAMED[statistic]
