"""Honest minorities among the rows that look random.

Rows that are taken for random do not teach the honest model, so it cannot learn a small group's own
pattern. But random rows share no order with each other, and such a group does.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, expit, logit

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference.selection import DECISIVE, MOST_ROUNDS
from mixbias.detect.bayes.models.counts import HALF
from mixbias.detect.bayes.models.traits import centred

# detect/constants.py measures both.
LIKENESS = 0.25  # the correlation between two members' answers
SUSPECTED = 0.05  # the probability of being random from which a row is searched
UNIFORM_REACH = np.sqrt(3)  # in standard deviations


class Minority(NamedTuple):
    """A share of the suspected rows, whose standardized answers have a common mean."""

    share: float
    profile: Floats  # (items,) the mean and variance of its normal posterior
    variance: Floats

    def members(self, rows: Rows) -> Bools:
        return self.membership(*_standardized(rows)) > 0.5

    def membership(self, answers: Floats, answered: Bools) -> Floats:
        membership: Floats = expit(logit(self.share) + self.log_ratios(answers, answered))
        return membership

    def log_ratios(self, answers: Floats, answered: Bools) -> Floats:
        """Each row's expected log likelihood as a member, less that in a blind order."""
        noise = 1 - LIKENESS
        costs = LIKENESS + self.profile**2 + self.variance + noise * np.log(noise)
        ratios: Floats = (answers @ self.profile - answered @ costs / 2) / noise
        return ratios


def minorities(suspected: Rows, weights: Floats) -> Iterator[Minority]:
    """One at a time, for as long as the Bayes factor favours another by Akaike's price."""
    while weights.sum() > 2:
        answers, answered = _standardized(suspected)
        axis = np.linalg.svd(answers * np.sqrt(weights)[:, None], full_matrices=False).U[:, 0]
        fits = (
            _fit(answers, answered, weights, side.astype(float)) for side in (axis > 0, axis < 0)
        )
        gain, minority = max(fits, key=lambda fit: fit[0])
        others = np.flatnonzero(~minority.members(suspected))
        if gain < 1 or len(others) == len(suspected):
            return
        yield minority
        suspected, weights = suspected[others], weights[others]


def share_an_order(rows: Rows, random: Floats, misfit: float) -> bool:
    """Whether supposedly random answers depend on the items, by Pearson's test of homogeneity.

    `random` is each answer's probability (rows, items), and `misfit` the gain in log likelihood
    that the honest model's errors may explain.
    """
    chi_squared, degrees = 0.0, 0
    for scale in rows.layout.scales:
        table = np.einsum("oir,ri->oi", scale.chosen(rows.codes), random[:, scale.columns])
        table = table[np.ix_(table.sum(axis=1) > 1, table.sum(axis=0) > 1)]
        if table.size:
            expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
            chi_squared += ((table - expected) ** 2 / expected).sum()
            degrees += (table.shape[0] - 1) * (table.shape[1] - 1)
    return bool(chi_squared > 2 * misfit + chdtri(degrees, 1 / DECISIVE))


def _fit(
    answers: Floats, answered: Bools, weights: Floats, membership: Floats
) -> tuple[float, Minority]:
    """Variational Bayes: a lower bound on the log Bayes factor for a minority, and that one."""
    for _ in range(MOST_ROUNDS):
        own = weights * membership
        variance = 1 / (1 / LIKENESS + own @ answered / (1 - LIKENESS))
        share = (own.sum() + HALF) / (weights.sum() + 1)
        minority = Minority(share, own @ answers * variance / (1 - LIKENESS), variance)
        membership = minority.membership(answers, answered)
    fit = np.logaddexp(np.log1p(-share), np.log(share) + minority.log_ratios(answers, answered))
    relative = variance / LIKENESS
    divergence = (minority.profile**2 / LIKENESS + relative - 1 - np.log(relative)).sum() / 2
    return float(weights @ fit - divergence), minority


def _standardized(rows: Rows) -> tuple[Floats, Bools]:
    """Answers less the row's mean on their point-scale, over its spread there; and which exist."""
    parts = (centred(*answers) for answers in rows.by_scale())
    standardized = np.hstack([answers / np.sqrt(spread + 1e-12) for answers, spread in parts])
    # Near a floor a few answers stand far out, and rows would share one by chance.
    return standardized.clip(-UNIFORM_REACH, UNIFORM_REACH), rows.codes != GAP
