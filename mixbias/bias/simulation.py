"""The bias in samples of a given size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Progress, Seed
from mixbias.bias.curve import BiasCurve
from mixbias.errors import InputError, checked_count
from mixbias.populations.checks import checked_share, checked_shares
from mixbias.threads import batches

CELLS_PER_BATCH = 2**22


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """`biases` (shares, repeats): each sample's statistic less the valid population's.

    A sample whose statistic is undefined has NaN, is counted in `undefined`, and is left out of
    the summaries. From `low` to `high` lies the share `level` of single samples.
    """

    curve: BiasCurve
    n: int
    shares: Floats
    biases: Floats
    level: float

    @property
    def exact(self) -> Floats:
        return self.curve(self.shares)

    @property
    def mean(self) -> Floats:
        return self._each(np.mean)

    @property
    def standard_error(self) -> Floats:
        """Of the `mean`."""
        return self._each(lambda x: x.std(ddof=1) / np.sqrt(len(x)) if len(x) > 1 else np.nan)

    @property
    def low(self) -> Floats:
        return self._each(lambda x: np.quantile(x, (1 - self.level) / 2))

    @property
    def high(self) -> Floats:
        return self._each(lambda x: np.quantile(x, (1 + self.level) / 2))

    @property
    def undefined(self) -> int:
        return int(np.isnan(self.biases).sum())

    def _each(self, summary: Callable[[Floats], ArrayLike]) -> Floats:
        defined = (row[~np.isnan(row)] for row in self.biases)
        return np.array([summary(row) if row.size else np.nan for row in defined])

    def __repr__(self) -> str:
        columns = {name: getattr(self, name) for name in ("shares", "exact", "mean", "low", "high")}
        lines = [
            f"Bias of {self.curve.statistic} in {self.biases.shape[1]:,} samples of {self.n:,} "
            f"at each share; {self.level:.0%} lie between low and high.",
            "".join(f"{name:>9}" for name in columns),
            *("".join(f"{x:9.4f}" for x in row) for row in zip(*columns.values(), strict=True)),
        ]
        if self.undefined:
            lines.append(f"It was undefined in {self.undefined:,} samples, which are left out.")
        return "\n".join(lines)


def simulate(
    curve: BiasCurve,
    *,
    n: int = 1000,
    shares: ArrayLike | None = None,
    repeats: int = 100,
    level: float = 0.95,
    rng: Seed = None,
    progress: Progress | None = None,
) -> Simulation:
    """Draw samples from the mixture, to see how far their statistic scatters around a bias curve.

    Each respondent is a contaminant with probability p, independently. Within a repeat the shares
    use the same respondents, which leaves each share's distribution as it is and smooths the curve.

    Parameters
    ----------
    curve : BiasCurve
    n : int
        The respondents in a sample.
    shares : array, optional
        By default 0, 0.05, ..., 1.
    repeats : int
        The samples at each share.
    level : float
        The share of single samples that lie between the result's `low` and `high`.
    rng : int or numpy.random.Generator, optional
        The seed or source of the random numbers.
    progress : function of (done, total), optional
        Called as the work goes on.

    Returns
    -------
    Simulation
        For each share, the `exact` bias, the samples' `mean` bias and its `standard_error`.

    Examples
    --------
    >>> from mixbias.bias import pearson_bias, thesis
    >>> result = simulate(pearson_bias(*thesis.SPEARMAN_SETS["3a"].normals()), repeats=40, rng=0)
    >>> bool(((result.low < result.exact) & (result.exact < result.high)).all())
    True
    """
    if not isinstance(curve, BiasCurve):
        raise InputError("Give simulate a curve, such as alpha_bias(valid, contaminant).")
    n, repeats = checked_count(n, "n", least=2), checked_count(repeats, "repeats")
    level = float(checked_share(level, "level"))
    grid = np.arange(21) / 20 if shares is None else checked_shares(shares, "shares").ravel()
    generator = np.random.default_rng(rng)
    biases = np.full((len(grid), repeats), np.nan)
    for repeat in range(repeats):
        valid = curve.valid.sample(n, rng=generator)
        contaminant = curve.contaminant.sample(n, rng=generator)
        rows = np.concatenate([valid, contaminant])
        counts = np.searchsorted(np.sort(generator.random(n)), grid)
        # Each share's sample is one weighting, by 0 or 1, of the rows of both populations.
        for some in batches(len(grid), len(rows), CELLS_PER_BATCH):
            replaced = np.arange(n)[:, None] < counts[some]
            weights = np.concatenate([~replaced, replaced], dtype=float)
            biases[some, repeat] = curve.statistic.of_rows(rows, weights) - curve.baseline
        if progress:
            progress(repeat + 1, repeats)
    return Simulation(curve, n, grid, biases, level)
