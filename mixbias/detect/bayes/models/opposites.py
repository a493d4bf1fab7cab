"""Items of opposite meaning, found from their correlations."""

import numpy as np
from scipy.special import ndtr

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.normal import pairwise_moments

SIGNIFICANCE = 0.05  # of a correlation, before Bonferroni's correction
NEARLY = 2 / 3  # not 1, since a habit of agreeing raises every correlation


def opposed_pairs(rows: Rows, weights: Floats) -> Ints:
    """(pairs, 2) items of opposite meaning, to which one and the same answer is incoherent.

    They share a point-scale, and have a significant negative correlation that is nearly the
    first one's strongest. That must hold for three items, since two may only exclude each other.
    """
    scale_of = rows.layout.scale_of
    z = _correlation_z(rows.layout.scores(rows.codes), rows.codes == GAP, weights)
    z *= scale_of[:, None] == scale_of
    opposed = (ndtr(z) < SIGNIFICANCE / z.size) & (-z > NEARLY * z.max(axis=1, keepdims=True))
    return np.argwhere(opposed & (opposed.any(axis=1).sum() > 2))


def any_negative(scores: Floats, gaps: Bools, weights: Floats) -> bool:
    """Whether any two items have a significant negative correlation."""
    z = _correlation_z(scores, gaps, weights)
    return bool(ndtr(z.min()) < SIGNIFICANCE / z.size)


def _correlation_z(scores: Floats, gaps: Bools, weights: Floats) -> Floats:
    _, covariance, pairs = pairwise_moments(scores, gaps, weights)
    deviations = np.sqrt(covariance.diagonal())
    z: Floats = covariance / np.outer(deviations, deviations) * np.sqrt(pairs)
    np.fill_diagonal(z, 0)
    return z
