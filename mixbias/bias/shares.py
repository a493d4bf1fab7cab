"""The bias over the shares of two contaminants."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mixbias.arrays import Floats
from mixbias.bias.curve import BiasCurve
from mixbias.bias.curves import bias_of
from mixbias.errors import InputError, checked_count
from mixbias.populations import Mixture, Population
from mixbias.populations.checks import checked_shares
from mixbias.populations.numbers import Number, fraction
from mixbias.statistics import Statistic


@dataclass(frozen=True, eq=False, repr=False)
class ShareMap:
    """One bias curve for each blend of two contaminants.

    Attributes
    ----------
    blends : array
        The second contaminant's part of all contamination, from 0 to 1. On a plane of the two
        shares, each blend is a ray from the origin.
    curves : tuple of BiasCurve
        The bias along each ray, against the two shares' sum.
    """

    valid: Population
    first: Population
    second: Population
    blends: Floats
    curves: tuple[BiasCurve, ...]

    @property
    def cases(self) -> NDArray[np.str_]:
        """The case of each blend, or "" where the thesis has none."""
        return np.array([curve.case or "" for curve in self.curves])

    @property
    def patterns(self) -> NDArray[np.str_]:
        return np.array([curve.pattern for curve in self.curves])

    def __call__(self, first: float, second: float) -> float:
        """The bias when the two contaminants have these shares of the sample."""
        checked_shares([first, second], "A share")
        if (total := fraction(first) + fraction(second)) > 1:
            raise InputError(f"The shares {first} and {second} come to more than 1.")
        blend = Mixture([self.first, self.second], [first, second]) if total else self.first
        return bias_of(self.curves[0].statistic, self.valid, blend)(float(total))

    def __repr__(self) -> str:
        found = ", ".join(dict.fromkeys(self.patterns.tolist()))
        return f"ShareMap({self.curves[0].statistic}, {len(self.blends)} blends: patterns {found})"


def share_map(
    statistic: Statistic | Callable[[Number, Number], Number],
    valid: Population,
    first: Population,
    second: Population,
    *,
    blends: int | ArrayLike = 81,
) -> ShareMap:
    """The case map over two contaminants' shares: (1 - p - q) valid + p first + q second.

    Parameters
    ----------
    statistic : Statistic or function
        As for `bias_of`.
    valid, first, second : Population
        The valid population and the two contaminants, with the same items.
    blends : int or array
        How many evenly spaced values of q / (p + q) to solve, or the values themselves.

    Returns
    -------
    ShareMap
        `plots.share_map` draws it.

    Examples
    --------
    >>> from mixbias import statistics
    >>> from mixbias.populations import Normal, StraightLining, Uniform
    >>> valid = Normal.from_summaries(10, mean=2.5, var=1, cov=0.3)
    >>> share_map(statistics.alpha, valid, Uniform(5, 10), StraightLining(5, 10), blends=5).cases
    array(['3', '4', '2', '2', '2'], dtype='<U1')
    """
    if np.ndim(blends):
        parts = np.unique(checked_shares(blends, "blends"))
    else:
        parts = np.linspace(0, 1, checked_count(blends, "blends", least=2)).round(12)
    if not parts.size:
        raise InputError("Give at least one blend.")
    mixtures = (Mixture([first, second], [1 - part, part]) for part in map(fraction, parts))
    curves = tuple(bias_of(statistic, valid, each) for each in mixtures)
    return ShareMap(valid, first, second, parts, curves)
