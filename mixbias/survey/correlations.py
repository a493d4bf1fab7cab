"""What the items' correlations show of their keying."""

from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.populations.covariance import weighted_moments
from mixbias.statistics.moments import correlations


@dataclass(frozen=True)
class Correlations:
    """Pairwise correlations `r` (items, items), 0 where undefined, and the rows `n` behind each."""

    r: Floats
    n: Floats

    @classmethod
    def of(cls, answers: Floats) -> Correlations:
        cov = weighted_moments(answers, np.ones((len(answers), 1)))[1]
        r = np.nan_to_num(correlations(cov)[..., 0]).clip(-1, 1)
        np.fill_diagonal(r, 1)
        answered = (~np.isnan(answers)).astype(float)
        return cls(r, answered.T @ answered)

    def among(self, items: Ints) -> Correlations:
        return Correlations(self.r[np.ix_(items, items)], self.n[np.ix_(items, items)])

    def mean(self, first: Bools, second: Bools) -> float:
        """Return the mean correlation between two sets of items."""
        return float(self.r[np.ix_(first, second)].mean())

    def z(self, first: Bools, second: Bools) -> float:
        """Return the correlation between two sums of items, in standard errors."""
        between = np.ix_(first, second)
        variances = [max(self.r[np.ix_(it, it)].sum(), it.sum()) for it in (first, second)]
        r = self.r[between].sum() / np.sqrt(np.prod(variances))
        return float(_fisher_z(r, self.n[between].mean()))

    def item_rest(self, reverse: Bools) -> tuple[Floats, Floats]:
        """Return each keyed item's correlation with the rest, and that in standard errors."""
        keyed = np.where(np.equal.outer(reverse, reverse), self.r, -self.r)
        others = len(reverse) - 1
        with_rest = keyed.sum(axis=1) - 1
        rest_variance = np.maximum(keyed.sum() - 2 * with_rest - 1, others)
        r = with_rest / np.sqrt(rest_variance)
        return r, _fisher_z(r, (self.n.sum(axis=1) - self.n.diagonal()) / others)

    def minority(self) -> Bools:
        """Return the items that run against most others on the first principal component."""
        loadings = np.linalg.eigh(self.r)[1][:, -1]
        against = (loadings < 0) != (loadings[0] < 0)  # In a tie, the first item is not reversed.
        return np.asarray(~against if against.mean() > 0.5 else against)

    def factors(self) -> int:
        """Count the eigenvalues above the Marchenko-Pastur edge, which unrelated items reach."""
        edge = (1 + np.sqrt(len(self.r) / max(self.n.mean(), 1))) ** 2
        return int((np.linalg.eigvalsh(self.r) > edge).sum())


def _fisher_z(r: Floats | float, rows: Floats | float) -> Floats:
    return np.asarray(np.arctanh(np.clip(r, -0.99, 0.99)) * np.sqrt(np.maximum(rows - 3, 0)))


def deviations(answers: Floats, axis: int = 0) -> Floats:
    """Return answers minus their mean along an axis, with 0 for a gap."""
    answered = ~np.isnan(answers)
    filled = np.where(answered, answers, 0)
    mean = filled.sum(axis, keepdims=True) / answered.sum(axis, keepdims=True).clip(1)
    return np.asarray(answered * (filled - mean))
