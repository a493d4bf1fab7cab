"""McDonald's omega: the share of a total score's variance that a general factor explains."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.checks import checked_positions
from mixbias.statistics.factors import bifactor, one_factor
from mixbias.statistics.moments import correlations
from mixbias.statistics.reliability import Reliability
from mixbias.statistics.statistic import positions


class Omega(Reliability):
    """Omega total: (sum l)^2 / ((sum l)^2 + sum u), from one factor fitted by maximum likelihood.

    l are the loadings and u the unique variances, in the units of the answers.

    References
    ----------
    McDonald, R. P. (1999). Test theory: A unified treatment. Erlbaum.
    """

    title = "omega"
    fewest_items = 3
    tolerance = 1e-8
    undefined_when = (
        "an item's variance is zero, the covariances are singular or do not identify the factor, "
        "or the best fit leaves an item no unique variance (a Heywood case)"
    )

    def fit(self, matrices: Floats) -> tuple[Floats, Floats]:
        """Standardized loadings and unique variances, for correlations (samples, items, items)."""
        return one_factor(matrices)

    def formula(self, mean: Floats, cov: Floats) -> Floats:
        return self.with_loadings(cov)[0]

    @np.errstate(all="ignore")
    def with_loadings(self, cov: Floats) -> tuple[Floats, Floats]:
        """Omega of covariances (items, items, samples), and the general factor's standardized
        loadings (items, samples), turned so that their sum is positive."""
        loadings, unique = self.fit(np.ascontiguousarray(np.moveaxis(correlations(cov), -1, 0)))
        variances = cov.diagonal()
        common = (loadings * np.sqrt(variances)[..., None]).sum(axis=1) ** 2
        total = common.sum(axis=1) + (unique * variances).sum(axis=1)
        general = loadings[..., 0].T
        return common[:, 0] / total, general * np.where(general.sum(axis=0) < 0, -1, 1)


@dataclass(frozen=True, repr=False)
class OmegaHierarchical(Omega):
    groups: tuple[tuple[int, ...], ...]
    title = "omega hierarchical"

    def check_items(self, items: int) -> None:
        checked_positions(positions(*self.groups), items)

    def fit(self, matrices: Floats) -> tuple[Floats, Floats]:
        return bifactor(matrices, self.groups)


omega = Omega()


def omega_hierarchical(groups: Iterable[Iterable[int]]) -> OmegaHierarchical:
    """The general factor's share of the total score's variance, in a bifactor model.

    Every item loads on a general factor g, and each group's items on a factor s of their own. The
    factors are uncorrelated and fitted by maximum likelihood. The value is
    (sum g)^2 / ((sum g)^2 + sum over groups of (sum s)^2 + sum u), for unique variances u.

    Parameters
    ----------
    groups : list of lists of int
        Three or more groups of positions. An item in no group has only the general factor.

    Returns
    -------
    Statistic

    References
    ----------
    Zinbarg, R. E., Revelle, W., Yovel, I., & Li, W. (2005). Cronbach's alpha, Revelle's beta, and
    McDonald's omega H. Psychometrika, 70, 123-133.
    """
    if not isinstance(groups, Iterable):
        raise InputError(f"Give the groups as lists of positions, not {groups!r}.")
    found = tuple(map(positions, groups))
    positions(*found)
    if len(found) < 3 or not all(found):
        raise InputError(
            "Give at least three groups, none empty. With fewer, the covariances between groups "
            "do not identify the general factor."
        )
    return OmegaHierarchical(found)
