"""Non-normal populations: any continuous margins, joined by a copula."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.special import ndtr, ndtri

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.populations.ball import Ball
from mixbias.populations.continuous import KNOT_LEVELS
from mixbias.populations.cubature import LOOSEST, ConvergenceError, converged, gauss_rule, panels
from mixbias.populations.families import FAMILIES
from mixbias.populations.numbers import fraction
from mixbias.populations.pieces import ContinuousPair, Curve, Pieces
from mixbias.populations.population import Population, UndefinedError
from mixbias.threads import batches

# Normal scores out to which a margin's tails may be followed: a chance of 1e-138.
SCORES = np.arange(-25.0, 26)
TINY = 1e-300


class ScipyMargin(NamedTuple):
    """What is needed of one of SciPy's continuous distributions, old style or new."""

    cdf: Curve
    pdf: Curve
    ppf: Curve
    isf: Curve
    given: Any

    @classmethod
    def of(cls, given: Any, item: int) -> ScipyMargin:
        names = ("icdf", "iccdf") if hasattr(given, "icdf") else ("ppf", "isf")
        try:
            ppf, isf = (getattr(given, name) for name in names)
            margin, levels = cls(given.cdf, given.pdf, ppf, isf, given), np.array([0.1, 0.37, 0.9])
            if np.shape(ppf(0.5)) or not np.allclose(given.cdf(ppf(levels)), levels):
                raise ValueError
        except AttributeError, TypeError, ValueError:
            raise InputError(
                f"margins[{item}] must be one continuous SciPy distribution with valid parameters, "
                "such as scipy.stats.gamma(2)."
            ) from None
        return margin

    def at_scores(self, z: Floats) -> Floats:
        """The quantiles at normal scores, each from its nearer tail."""
        tails, values = ndtr(-np.abs(z)), np.empty_like(z)
        with np.errstate(all="ignore"):
            values[z < 0], values[z >= 0] = self.ppf(tails[z < 0]), self.isf(tails[z >= 0])
        return values

    def moments(self) -> tuple[float, float]:
        variance = self.given.variance if hasattr(self.given, "variance") else self.given.var
        return float(self.given.mean()), float(variance())


class Copula(Population):
    """Continuous items with any margins, and the same copula between every two.

    Their joint distribution is C(F1(x1), F2(x2), ...), by Sklar's theorem. Covariances and rank
    probabilities come from cubature, and a curve's `error` includes its error estimate.

    Parameters
    ----------
    family : "gaussian", "t", "clayton", "gumbel" or "frank"
    parameter : float
        The correlation for "gaussian" and "t". For the others it is theta: above 0 for "clayton",
        at least 1 for "gumbel", and not 0 for "frank".
    margins : list
        One continuous SciPy distribution for each item.
    df : float
        The degrees of freedom of the "t" copula, at least 1.

    References
    ----------
    Nelsen, R. B. (2006). An introduction to copulas (2nd ed.). Springer.

    Examples
    --------
    >>> Copula("gaussian", 0.5, margins=[stats.norm(0, 2), stats.norm()]).cov.round(9)
    array([[4., 1.],
           [1., 1.]])
    """

    def __init__(self, family: str, parameter: float, margins: Sequence[Any], *, df: float = 4):
        self.family, self.parameter = str(family).lower(), float(fraction(parameter))
        if self.family not in FAMILIES:
            raise InputError(f"The family must be one of {', '.join(FAMILIES)}, not {family!r}.")
        if not isinstance(margins, Sequence) or not margins:
            raise InputError("Give `margins` as a list of SciPy distributions, one for each item.")
        if fraction(df) < 1:
            raise InputError(f"`df` must be at least 1, not {df}.")
        self.margins, self.items, self.df = tuple(margins), len(margins), float(df)
        check_limit("items", self.items)
        self._margins = [ScipyMargin.of(each, item) for item, each in enumerate(margins)]
        self._copula = FAMILIES[self.family](self.parameter, self.df)
        if wanted := self._copula.violated_range(self.items):
            raise InputError(f"The {family} copula's parameter must be {wanted}, not {parameter}.")

    def pieces(self) -> Pieces:
        first, second = self._margins

        @np.errstate(all="ignore")
        def cdf(x: Floats, y: Floats) -> Floats:
            return np.asarray(self._copula.cdf(first.cdf(x).clip(TINY), second.cdf(y).clip(TINY)))

        whole = ContinuousPair(
            cdf=cdf,
            margin_cdfs=[first.cdf, second.cdf],
            margin_pdfs=[first.pdf, second.pdf],
            knots=[np.unique(each.at_scores(ndtri(KNOT_LEVELS))) for each in self._margins],
            pdf=None,
            margin_quantiles=[first.ppf, second.ppf],
            copula_pdf=lambda u, v: np.exp(self._copula.log_density(ndtri(u), ndtri(v))),
        )
        return [(Fraction(1), whole)]

    def _float_moments(self) -> tuple[Ball, Ball]:
        mean, variance = np.transpose([each.moments() for each in self._margins])
        if not np.isfinite(variance).all():
            item = np.isfinite(variance).argmin()
            raise UndefinedError(f"margins[{item}] has no variance. Use a rank correlation.")
        sd = np.sqrt(variance)

        def standardized(z: Floats) -> Floats:
            answers = np.array([each.at_scores(z) for each in self._margins])
            return np.asarray((answers - mean[:, None]) / sd[:, None])

        def squares(z: Floats) -> Floats:
            return standardized(z) ** 2 * stats.norm.pdf(z)

        edges = panels(squares, _integration_range(squares(SCORES)))
        z, weights = gauss_rule(edges, 2)
        # What the rule misses of a variance shows what it may miss of a covariance.
        missed = np.abs(squares(z) @ weights - 1)
        if not missed.max() < LOOSEST:
            raise ConvergenceError(
                f"margins[{missed.argmax()}] has tails too heavy for cubature to find its "
                "covariances. Use a rank correlation."
            )

        def correlations(splits: int) -> Floats:
            z, weights = gauss_rule(edges, splits)
            values, log_phi = standardized(z) * weights, stats.norm.logpdf(z)
            total = np.zeros((self.items, self.items))
            for some in batches(len(z), len(z)):
                log_density = self._copula.log_density(z[some, None], z) + log_phi[some, None]
                total += values[:, some] @ np.exp(log_density + log_phi) @ values.T
            return (total + total.T) / 2 * (1 - np.eye(self.items)) + np.eye(self.items)

        found = converged(correlations, len(edges)) + Ball(0, missed + missed[:, None])
        cov = found * np.outer(sd, sd)
        np.fill_diagonal(cov.middle, variance)
        return Ball.of(mean) + Ball(0, missed * sd), cov

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        levels = self._copula.draw((n, self.items), rng).clip(TINY, 1 - 2.0**-53)
        return np.column_stack([it.ppf(u) for it, u in zip(self._margins, levels.T, strict=True)])

    def _select(self, chosen: list[int]) -> Copula:
        return Copula(self.family, self.parameter, [self.margins[at] for at in chosen], df=self.df)

    def _details(self) -> str:
        return f"{self.family!r}, {self.parameter:g}, items={self.items}"


def _integration_range(squares: Floats) -> Floats:
    """The `SCORES` out to where nothing is left of any variance, or a quantile cannot be found."""
    middle = len(SCORES) // 2
    ends = []
    for tail in (squares[:, middle::-1], squares[:, middle:]):
        known = np.logical_and.accumulate(np.isfinite(tail).all(axis=0))
        negligible = (tail.max(axis=0) < 1e-14) & (SCORES[middle:] >= 8)
        needed = int(negligible.argmax()) if negligible.any() else middle
        ends.append(min(int(known.sum()) - 1, needed))
    return SCORES[middle - ends[0] : middle + ends[1] + 1]
