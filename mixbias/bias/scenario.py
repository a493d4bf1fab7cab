"""Two populations and a statistic, described by the numbers that a slider or an option sets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isfinite, prod, sqrt
from numbers import Real
from typing import NamedTuple

import numpy as np

from mixbias import populations
from mixbias.bias.choices import RESPONDERS, STATISTICS, WHOLE_SCALE
from mixbias.bias.curve import BiasCurve
from mixbias.bias.curves import bias_of
from mixbias.errors import InputError, checked_count
from mixbias.limits import check_limit
from mixbias.populations import Normal, Population
from mixbias.statistics import NAMED, slope

TYPES: dict[str, Callable[..., Population]] = {
    "uniform": populations.Uniform,
    "binomial": populations.Binomial,
    "straight-lining": populations.StraightLining,
    "alternating": populations.Alternating,
}
# Observation 6 of the thesis.
MIXED = {"uniform": 0.8, "straight-lining": 0.2}
BY_NAME = NAMED | {"slope": slope(y=0, x=1)}
LISTS = ("mean_v", "var_v", "mean_c", "var_c")


class Summary(NamedTuple):
    """One normal population of a scenario."""

    role: str
    items: int
    mean: tuple[float, ...]
    var: tuple[float, ...]
    cov: float

    @property
    def matrix(self) -> list[list[float]]:
        """The covariances of two items."""
        return [[self.var[0], self.cov], [self.cov, self.var[-1]]]

    @property
    def possible(self) -> tuple[float, float]:
        """The lowest and the highest covariance that these variances allow."""
        high = sqrt(prod(self.var)) if len(self.var) == 2 else self.var[0]
        return -high / (self.items - 1), high

    def normal(self) -> Normal:
        """The population, or an error that says which covariances are possible."""
        try:
            if len(self.var) == 2:
                return Normal(np.resize(self.mean, 2), self.matrix)
            return Normal.from_summaries(self.items, self.mean, self.var[0], self.cov)
        except InputError as error:
            raise InputError(self._impossible()) from error

    def __str__(self) -> str:
        mean, var = (" and ".join(f"{x:g}" for x in each) for each in (self.mean, self.var))
        return f"normal; mean {mean}; variance {var}; covariance {self.cov:g}"

    def _impossible(self) -> str:
        low, high = self.possible
        if self.cov > 0:
            reason = "the items would correlate beyond 1"
        elif self.items == 2:
            reason = "the items would correlate below -1"
        else:
            reason = f"the sum of the {self.items} items would have a negative variance"
        return (
            f"The {self.role}'s covariance of {self.cov:g} is impossible: {reason}. Keep it "
            f"between about {low:.3g} and {high:.3g}, or raise the variance."
        )


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """A valid population (`_v`), a contaminant (`_c`) and a statistic, as the explorer sets them.

    Valid respondents read the items, so their numbers describe scored answers. The contaminant's
    describe raw ones, which scoring reverses.

    Parameters
    ----------
    statistic : "alpha", "omega", "slope", "spearman", "pearson" or "kendall"
        A correlation is between items 1 and 2, and the slope is of item 1 on item 2.
    items : int
    points : int, optional
        The response scale is 1 to `points`. Without it, answers are continuous.
    reverse : tuple of int
        The reverse-keyed items, counting from 1.
    mean_v, mean_c : float or tuple
        The normal populations' means. A short tuple repeats along the items.
    var_v, var_c : float or tuple
        One variance, or one for each item if the statistic reads two.
    cov_v, cov_c : float
        The covariance between any two items.
    responders : "normal", "uniform", "binomial", "straight-lining", "alternating" or "mixed"
        Any but "normal" takes the place of the contaminant's numbers.
    after : int
        The contaminant answers so many items validly at first.
    rounded : bool
        Whether normal answers are rounded to the scale.

    Examples
    --------
    >>> Scenario(mean_v=(2,), cov_v=0.3, responders="uniform", points=5).curve().pattern
    '+-'
    """

    statistic: str = "alpha"
    items: int = 10
    points: int | None = None
    reverse: tuple[int, ...] = ()
    mean_v: tuple[float, ...] = (3,)
    var_v: tuple[float, ...] = (1,)
    cov_v: float = 0.4
    responders: str = "normal"
    mean_c: tuple[float, ...] = (3,)
    var_c: tuple[float, ...] = (1,)
    cov_c: float = 0
    after: int = 0
    rounded: bool = True

    def __post_init__(self) -> None:
        for name, choices in (("statistic", STATISTICS), ("responders", RESPONDERS)):
            if (chosen := getattr(self, name)) not in choices:
                raise InputError(f"`{name}` must be one of {', '.join(choices)}, not {chosen!r}.")
        object.__setattr__(self, "items", checked_count(self.items, "items", least=2))
        check_limit("items", self.items)
        object.__setattr__(self, "after", checked_count(self.after, "after", least=0))
        if self.after > self.items:
            raise InputError(f"`after` is {self.after}, but there are only {self.items} items.")
        if self.points is not None:
            object.__setattr__(self, "points", checked_count(self.points, "points", least=2))
            check_limit("scale points", self.points)
        for name in (*LISTS, "reverse"):
            object.__setattr__(self, name, tuple(np.ravel(getattr(self, name)).tolist()))
        for name in (*LISTS, "cov_v", "cov_c"):
            self._check_numbers(name)
        if len(set(self.reverse) & set(range(1, self.items + 1))) < len(self.reverse):
            raise InputError(
                f"`reverse` must be distinct items from 1 to {self.items}, not {self.reverse}."
            )

    def _check_numbers(self, name: str) -> None:
        given = getattr(self, name)
        numbers = given if name in LISTS else (given,)
        if not numbers or not all(isinstance(each, Real) and isfinite(each) for each in numbers):
            raise InputError(f"`{name}` needs finite numbers, not {given!r}.")
        if name.startswith("mean") and len(numbers) > self.items:
            raise InputError(f"`{name}` has {len(numbers)} means for {self.items} items.")
        if name.startswith("var") and min(numbers) < 0:
            raise InputError(f"`{name}` is {min(numbers):g}. A variance cannot be negative.")
        if name.startswith("var") and len(numbers) > (2 if self.items_used == 2 else 1):
            raise InputError(f"`{name}` takes one variance, or two for two items, not {given}.")

    @property
    def items_used(self) -> int:
        """How many items the statistic reads."""
        return self.items if self.statistic in WHOLE_SCALE else 2

    @property
    def attentive(self) -> int:
        """How many of those the contaminant answers as the valid population does."""
        return min(self.after, self.items_used)

    @property
    def rounds(self) -> bool:
        """Whether normal answers are rounded to a scale."""
        return self.rounded and self.points is not None

    @property
    def reversed_positions(self) -> list[int]:
        """The reverse-keyed items that the statistic reads, counting from 0."""
        return sorted(int(item) - 1 for item in self.reverse if item <= self.items_used)

    @property
    def summaries(self) -> tuple[Summary, Summary]:
        """The valid population's numbers and the contaminant's."""
        used = self.items_used
        return (
            Summary("valid population", used, self.mean_v[:used], self.var_v, self.cov_v),
            Summary("contaminant", used, self.mean_c[:used], self.var_c, self.cov_c),
        )

    def __str__(self) -> str:
        valid, contaminant = self.summaries
        scale = "continuous" if self.points is None else f"scored 1 to {self.points}"
        scale += "" if self.rounded or self.points is None else ", not rounded"
        start = f"valid up to item {self.after}, then " if self.after else ""
        if self.reversed_positions:
            scale += "; reverse-keyed: " + ", ".join(str(at + 1) for at in self.reversed_positions)
        return (
            f"Items:       {self.items_used}, {scale}\n"
            f"Valid:       {valid}\n"
            f"Contaminant: {start}{contaminant if self.responders == 'normal' else self.responders}"
        )

    def unrounded(self) -> BiasCurve | None:
        """The bias before rounding, or None if nothing is rounded or it is undefined."""
        try:
            return replace(self, rounded=False).curve() if self.rounds else None
        except populations.UndefinedError:
            return None

    def curve(self) -> BiasCurve:
        """The bias at every share."""

        def answers(summary: Summary) -> Population:
            normal = summary.normal()
            return populations.Rounded(normal, self._scale()) if self.rounds else normal

        valid = answers(self.summaries[0])
        contaminant = (
            answers(self.summaries[1]) if self.responders == "normal" else self._responders()
        )
        if positions := self.reversed_positions:
            contaminant = populations.Reversed(contaminant, positions, points=self._scale())
        if self.after:
            contaminant = populations.Switching(valid, contaminant, after=self.attentive)
        return bias_of(BY_NAME[self.statistic], valid, contaminant)

    def _responders(self) -> Population:
        def build(name: str) -> Population:
            return TYPES[name](self._scale(), items=self.items_used)

        if self.responders == "mixed":
            return populations.Mixture(map(build, MIXED), list(MIXED.values()))
        return build(self.responders)

    def _scale(self) -> int:
        if self.points is None:
            raise InputError(
                "Reverse keying, and responders who pick among options, need a response scale. "
                "Set its number of `points`."
            )
        return self.points
