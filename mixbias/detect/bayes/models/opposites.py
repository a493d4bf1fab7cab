"""Items of opposite meaning, found from their correlations."""

import numpy as np
from scipy.special import ndtr

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.normal import pairwise_moments

SIGNIFICANCE = 0.05  # of a correlation, before Bonferroni's correction
NEARLY = 2 / 3  # not 1, since a habit of agreeing raises every correlation
WEAKEST = -0.2  # since leaving out the rows with one answer throughout lowers every correlation


def opposed_pairs(rows: Rows, weights: Floats) -> Ints:
    """(pairs, 2) items of opposite meaning, to which one and the same answer is incoherent.

    They share a point-scale, and have a significant negative correlation that is nearly the
    first one's strongest. That must hold for three items, since two may only exclude each other.
    """
    scale_of = rows.layout.scale_of
    moments = pairwise_moments(rows.layout.scores(rows.codes), rows.codes == GAP, weights)
    z = moments.correlations * np.sqrt(moments.pairs)
    z *= scale_of[:, None] == scale_of
    opposed = (ndtr(z) < SIGNIFICANCE / z.size) & (-z > NEARLY * z.max(axis=1, keepdims=True))
    opposed &= moments.correlations < WEAKEST
    return np.argwhere(opposed & (opposed.any(axis=1).sum() > 2))
