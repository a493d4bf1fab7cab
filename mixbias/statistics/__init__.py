"""What a statistic is: one object that curves, simulation, proofs and the audit all use."""

from mixbias.statistics.beta import beta
from mixbias.statistics.custom import MomentFunction, RowFunction, as_statistic
from mixbias.statistics.moments import MomentStatistic, RatioStatistic
from mixbias.statistics.omega import omega, omega_hierarchical
from mixbias.statistics.ranks import RankCorrelation, kendall, spearman
from mixbias.statistics.regression import cohens_d, mean, pearson, r_squared, slope
from mixbias.statistics.reliability import (
    alpha,
    cronbach_alpha,
    lambda2,
    split_half,
    standardized_alpha,
)
from mixbias.statistics.statistic import Statistic

# The statistics that commands and result files call by name. A correlation reads items 0 and 1.
NAMED: dict[str, Statistic] = {
    "alpha": alpha,
    "standardized_alpha": standardized_alpha,
    "lambda2": lambda2,
    "beta": beta,
    "omega": omega,
    "spearman": spearman(),
    "pearson": pearson(),
    "kendall": kendall(),
}

__all__ = [
    "NAMED",
    "MomentFunction",
    "MomentStatistic",
    "RankCorrelation",
    "RatioStatistic",
    "RowFunction",
    "Statistic",
    "alpha",
    "as_statistic",
    "beta",
    "cohens_d",
    "cronbach_alpha",
    "kendall",
    "lambda2",
    "mean",
    "omega",
    "omega_hierarchical",
    "pearson",
    "r_squared",
    "slope",
    "spearman",
    "split_half",
    "standardized_alpha",
]
