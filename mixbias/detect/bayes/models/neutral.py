"""The order that a neutral person shows: one whose traits favour no item over another.

On a scale with reversed items, most of the order evidence is that answers follow the keys. People
in the middle of the trait do not follow them. All that is left to tell them from random responders
is the profile of the items' means at that point.
"""

import numpy as np
from scipy.special import ndtri

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.models.normal import ShrunkNormal

EXTRAPOLATION_ERROR = 0.1  # relative, in moving the means along the factors


def neutral_evidence(scores: Floats, gaps: Bools, honest: Floats) -> Floats:
    """Each row's log likelihood ratio of a neutral order to a blind one, on one point-scale.

    A neutral order tilts the blind one by a weighted sum of the answers. That sum's permutation
    distribution is taken as normal, with Hoeffding's mean and variance.
    """
    answered = ~gaps
    count = answered.sum(axis=1).clip(2)
    both = np.array([scores, _slopes(scores, gaps, honest) * answered])
    answers, slopes = (both - (both.sum(axis=2) / count)[..., None]) * answered
    variance = (answers**2).sum(axis=1) * (slopes**2).sum(axis=1) / (count - 1)
    logs: Floats = (answers * slopes).sum(axis=1) - variance / 2
    return logs


def _slopes(scores: Floats, gaps: Bools, honest: Floats) -> Floats:
    """The part of the items' means that no level and no factor explains, over their variances."""
    normal = ShrunkNormal.fit(scores, gaps, honest)
    unique = 1 / np.sqrt(normal.precision.diagonal())
    values, vectors = np.linalg.eigh(normal.covariance / np.outer(unique, unique))
    signal = values - np.median(values)
    factors = signal > np.median(values)  # those with more variance than the noise along them
    loadings = vectors[:, factors] * np.sqrt(signal[factors])

    # Means flatten toward the ends of the scale, so they are extrapolated as probits.
    probits = ndtri((1 + normal.mean) / 2)
    stretch = np.sqrt(2 / np.pi) * np.exp(-(probits**2) / 2) / unique  # of a unit of probit
    means, design = probits * stretch, np.column_stack([stretch, loadings])
    coefficients = np.linalg.lstsq(design, means)[0]
    profile = means - design @ coefficients

    # James and Stein's shrinkage. Both errors grow with the distance from the mean to neutral.
    traits = coefficients[1:]
    sampling = np.mean(1 / (honest @ ~gaps + 1)) * (1 + traits @ traits)
    extrapolation = np.sum((EXTRAPOLATION_ERROR * loadings @ traits) ** 2)
    noise = (len(means) - len(coefficients)) * sampling + extrapolation
    slopes: Floats = profile / unique * max(1 - noise / (profile @ profile + 1e-12), 0)
    return slopes
