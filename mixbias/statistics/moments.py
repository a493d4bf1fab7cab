"""Statistics that depend on the answers only through their means and covariances."""

from abc import abstractmethod

import numpy as np

from mixbias.arrays import Floats
from mixbias.populations.covariance import weighted_moments
from mixbias.populations.numbers import Number
from mixbias.statistics.formulas import Ratio
from mixbias.statistics.statistic import Statistic, complete_rows
from mixbias.threads import batches

CELLS_PER_BATCH = 2**21
# A denominator below this share of what unrelated items would give is zero, up to rounding.
NOISE = 1e-12


class MomentStatistic(Statistic):
    """A statistic that depends only on the means and covariances.

    A subclass writes `formula`, and gets an estimator and a numerical bias curve.
    """

    @abstractmethod
    def formula(self, mean: Floats, cov: Floats) -> Floats:
        """The value for each entry of the last axis, or NaN. The moments are all finite."""

    def check_moments(self, mean: Floats, cov: Floats) -> None:
        """Refuse the moments of items that are of the wrong kind for this statistic."""

    def of_moments(self, mean: Floats, cov: Floats) -> Floats:
        """The statistic of the moments of `columns`, for any further axes. NaN if undefined."""
        items, shape = len(mean), np.shape(mean)[1:]
        mean, cov = np.reshape(mean, (items, -1)), np.reshape(cov, (items, items, -1))
        known = np.asarray(np.isfinite(cov).all(axis=(0, 1)) & np.isfinite(mean).all(axis=0))
        values = np.full(len(known), np.nan)
        if known.any():
            if not known.all():
                mean, cov = mean[:, known], cov[..., known]
            self.check_moments(mean, cov)
            with np.errstate(all="ignore"):
                values[known] = self.formula(mean, cov)
        values[np.isinf(values) | (values > self.highest + 1e-9)] = np.nan
        return values.reshape(shape)

    def of_rows(self, rows: Floats, weights: Floats) -> Floats:
        if self.columns is not None:
            rows, weights = complete_rows(rows, weights)
        parts = batches(weights.shape[1], rows.shape[1] ** 2, CELLS_PER_BATCH)
        return np.concatenate(
            [self.of_moments(*weighted_moments(rows, weights[:, some])) for some in parts]
        )


class RatioStatistic(MomentStatistic):
    """A ratio of two polynomials in the moments, which gives it an exact bias curve.

    Attributes
    ----------
    rooted : bool
        Whether the value is top / sqrt(bottom), as for a correlation, and not top / bottom.
    linear : bool
        Whether top and bottom are both linear in the covariances, as alpha's are.
    """

    rooted: bool = False
    linear: bool = False

    @abstractmethod
    def ratio(self, mean: Number, cov: Number) -> Ratio:
        """Top and bottom, in arithmetic that takes arrays of floats, polynomials or symbols.

        The bottom is positive wherever the statistic is defined.
        """

    def sign_factor(self, items: int) -> int:
        """What to divide the sign polynomial by, to give it the form that is in print."""
        return 1

    def formula(self, mean: Floats, cov: Floats) -> Floats:
        top, bottom = self.ratio(mean, cov)
        unrelated = self.ratio(mean, cov * np.eye(len(cov))[..., None]).bottom
        bottom = np.where(bottom > np.maximum(NOISE * unrelated, 1e-290), bottom, np.nan)
        return np.asarray(top / (np.sqrt(bottom) if self.rooted else bottom))


def correlations(cov: Floats) -> Floats:
    """Covariances (items, items, ...) as correlations, with NaN for a constant item."""
    variances = np.moveaxis(cov.diagonal(), -1, 0)
    sd = np.sqrt(np.where(variances > 0, variances, np.nan))
    return np.asarray(cov / sd / sd[:, None])
