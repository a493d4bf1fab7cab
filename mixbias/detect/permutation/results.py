"""What the permutation tests return."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats


@dataclass(frozen=True, repr=False, eq=False)
class PermutationResult:
    """Who a permutation test flags. A large p-value is the suspicious kind.

    Attributes
    ----------
    method : str
        The test's name, such as "PWP".
    pvalues : (rows,), or (rows, point-scales) for FIAF and SIAS
        NaN where a test could not be run.
    flagged : (rows,) bool
    reasons : (rows,) str
        Why a row is flagged; empty for the others.
    features : the shape of `pvalues`, and then (features,)
        Each row's features as it was answered.
    threshold : float
        A test flags from this p-value up.
    sensitivity : float
        The share of random responders that the threshold is set to catch.
    scales : tuple of int
        The numbers of points of the point-scales that the method uses, fewest first.
    """

    method: str
    pvalues: Floats
    flagged: Bools
    reasons: NDArray[np.object_]
    features: Floats
    threshold: float
    sensitivity: float
    scales: tuple[int, ...]

    def __repr__(self) -> str:
        return (
            f"{self.method} flags {self.flagged.sum():,} of {len(self.flagged):,} rows "
            f"({self.flagged.mean():.1%}), at p >= {self.threshold:.3g} for "
            f"{100 * self.sensitivity:g}% sensitivity."
        )


@dataclass(frozen=True, repr=False, eq=False)
class PermutationCloud:
    """The permutation distribution behind one row's p-value.

    Attributes
    ----------
    features : (arrangements, features)
        Of the row and of each shuffle of it.
    distances : (arrangements,)
        The Mahalanobis distance of each from the ideal.
    own : int
        Which arrangement is the row as it was answered.
    names, ideal : tuple
        Each feature's name, and its value for the most typical respondent.
    pvalue : float
        The share of the distances that are at most the row's own.
    """

    features: Floats
    distances: Floats
    own: int
    names: tuple[str, ...]
    ideal: tuple[float, ...]
    pvalue: float

    def __repr__(self) -> str:
        count = len(self.distances)
        return (
            f"{round(self.pvalue * count)} of {count} arrangements, the row's own included, are "
            f"as near the ideal as the row: p = {self.pvalue:.3g}."
        )
