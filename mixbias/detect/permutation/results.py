"""What the permutation tests return."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats


@dataclass(frozen=True, repr=False, eq=False)
class PermutationResult:
    """Who a permutation test flags. A large p-value is the suspicious kind.

    `pvalues` is (rows,), or (rows, point-scales) for FIAF and SIAS, and NaN where a test could not
    be run. `features` adds an axis, for each row's observed features. `reasons` says why a row is
    flagged, and is empty for the others. `scales` lists the point-scales, fewest points first.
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
    """One row's features (arrangements, features) and their distances from the ideal point.

    Entry `own` is the row as it was answered.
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
