"""The order that a person's traits give their answers, wherever on those traits they stand.

On a scale with reversed items, most of the order evidence is that answers follow the keys as most
people's do. Those at the other end of a trait follow them the other way, and neutral people, in its
middle, not at all. All that tells the latter from random responders is the items' means there.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.models.normal import ShrunkNormal, pairwise_moments

# The relative errors in moving the means along the factors, and along the level. The level's is
# larger, since answers bunch at an end of the scale, which bends their path.
FACTOR_ERROR, LEVEL_ERROR = 0.1, 0.7
# The share of people who may stand anywhere on the traits, however rare that is. It is not fitted,
# since their evidence averages only roughly 1, and a fit would seek out that error.
ANYWHERE = 0.01


@dataclass(frozen=True)
class Traits:
    """A factor model of one point-scale. Its profile and loadings are over unique variances."""

    profile: Floats  # (items,) the part of the means that no factor explains
    loadings: Floats  # (items, factors)
    noise: float  # the items' mean unique variance
    neutral_share: float  # of the people who would pass for neutral, if the traits were normal

    @classmethod
    def fit(cls, scores: Floats, gaps: Bools, weights: Floats) -> Self:
        moments = pairwise_moments(scores, gaps, weights)
        normal = ShrunkNormal.of(moments)
        unique = 1 / np.sqrt(normal.precision.diagonal())

        # Means flatten toward the ends of the scale, so they are extrapolated as probits.
        probits = ndtri((1 + normal.mean) / 2)
        stretch = np.sqrt(2 / np.pi) * np.exp(-(probits**2) / 2) / unique  # of a unit of probit
        # A person's level says nothing about order, so a habit of agreeing is no factor here.
        centring = np.eye(len(unique)) - np.outer(stretch, stretch) / (stretch @ stretch)
        means, scaling = centring @ (probits * stretch), centring / unique
        values, vectors = np.linalg.eigh(scaling @ normal.covariance @ scaling.T)
        noise, sampling = np.sort(values)[len(values) // 2], np.mean(1 / moments.pairs.diagonal())
        by_level = normal.covariance.sum(axis=1) / np.sqrt(normal.covariance.sum()) @ scaling.T
        at_one_level = np.diag(values) - np.outer(by_level @ vectors, by_level @ vectors)
        # A strong factor has more variance than the noise along it.
        if np.linalg.eigvalsh(at_one_level)[-1] > 2 * abs(noise):
            strong = values > 2 * abs(noise)
            factors, signal, drift = vectors[:, strong], values[strong] - noise, FACTOR_ERROR
        else:
            # Items that rise unequally with the level may still be all alike at one level.
            slopes = centring @ (_slopes_on_level(scores, gaps, weights, normal.mean) * stretch)
            (factors, signal), drift = _disattenuated(slopes, sampling), LEVEL_ERROR
        along = means @ factors
        profile = means - factors @ along

        # James and Stein's shrinkage. Both errors grow with the distance from the mean to neutral.
        sampling *= 1 + (along**2 / signal).sum()
        error = (len(means) - 1 - len(along)) * sampling + drift**2 * (along @ along)
        profile *= max(1 - error / (profile @ profile + 1e-12), 0)
        loadings = factors * np.sqrt(signal) / unique[:, None]
        share = np.exp(-(np.log1p(signal) + along**2 / (1 + signal)).sum() / 2)
        return cls(profile / unique, loadings, float(np.mean(unique**2)), max(share, 1e-9))

    def log_evidence(self, scores: Floats, gaps: Bools) -> tuple[Floats, Floats]:
        """Each row's log likelihood ratio to a blind order: if neutral, and if standing anywhere.

        Either order tilts the blind one by weighted sums of the answers. Each sum's permutation
        distribution is taken as normal, with Hoeffding's mean and variance.
        """
        (answers, spread), answered = centred(scores, gaps), 1.0 - gaps
        count = answered.sum(axis=1, keepdims=True).clip(2)
        # A taste for extreme options magnifies the noise as much as the means.
        own_units = np.sqrt(self.noise / np.maximum(self.noise, spread))
        slopes = np.column_stack([self.profile, self.loadings])
        sums = own_units * (answers @ slopes)
        variances = (
            own_units**2 * spread * (answered @ slopes**2 - (answered @ slopes) ** 2 / count)
        )
        neutral = sums[:, 0] - variances[:, 0] / 2
        free = (sums**2 / (1 + variances) - np.log1p(variances)) / 2
        # All who taught the model may stand at one pole, so for a few the profile is a factor too.
        profile = np.logaddexp(neutral + np.log1p(-ANYWHERE), free[:, 0] + np.log(ANYWHERE))
        return neutral, profile + free[:, 1:].sum(axis=1)


def _slopes_on_level(scores: Floats, gaps: Bools, weights: Floats, mean: Floats) -> Floats:
    """How far each item's mean moves, in probits, over a standard deviation of the rows' level."""
    level = ((scores - mean) * ~gaps).sum(axis=1) / (~gaps).sum(axis=1).clip(1)
    higher = ndtr(level / np.sqrt(weights @ level**2 / (weights.sum() + 1) + 1e-12))
    halves = weights * np.array([1 - higher, higher])
    low, high = ndtri((1 + halves @ scores / (halves @ ~gaps + 1)) / 2)
    slopes: Floats = (high - low) * np.sqrt(np.pi) / 2  # over the distance between the halves
    return slopes


def _disattenuated(slopes: Floats, sampling: float) -> tuple[Floats, Floats]:
    """The slopes as a factor: their direction, and their squared length less their noise."""
    seen, degrees = slopes @ slopes + 1e-12, len(slopes) - 1
    standard_error = np.sqrt(2 * degrees + 1) * sampling
    signal = np.array([max(seen - degrees * sampling, standard_error)])
    return slopes[:, None] / np.sqrt(seen), signal


def centred(scores: Floats, gaps: Bools) -> tuple[Floats, Floats]:
    """Each row's answers less their mean, with 0 in the gaps, and their variance (rows, 1)."""
    count = (~gaps).sum(axis=1, keepdims=True).clip(2)
    answers = (scores - (scores * ~gaps).sum(axis=1, keepdims=True) / count) * ~gaps
    return answers, (answers**2).sum(axis=1, keepdims=True) / (count - 1)
