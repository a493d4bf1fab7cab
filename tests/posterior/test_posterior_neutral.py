"""The neutral order, against enumeration and against people drawn at the neutral point."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import ndtr

from mixbias.detect.bayes.models.neutral import neutral_evidence


def scores(traits, intercepts, rng):
    """Seven-point answers from -1 to 1, with every other item reversed."""
    items = len(intercepts)
    loadings = np.linspace(0.5, 0.9, items) * (-1) ** np.arange(items)
    noise = rng.normal(size=(len(traits), items)) * np.sqrt(1 - loadings**2)
    return np.floor(7 * ndtr(0.8 * (np.outer(traits, loadings) + intercepts + noise))) / 3 - 1


def evidence(probes, teachers):
    both = np.vstack([probes, teachers])
    honest = np.r_[np.zeros(len(probes)), np.ones(len(teachers))]
    return neutral_evidence(both, np.zeros(both.shape, bool), honest)[: len(probes)]


def test_it_averages_about_one_over_a_rows_arrangements():
    rng = np.random.default_rng(0)
    teachers = scores(rng.normal(size=2000), rng.normal(0, 0.3, 8), rng)
    logs = evidence(np.array(list(permutations([-2, -1, -1, 0, 0, 1, 1, 3]))) / 3, teachers)
    assert logs.std() > 0.4
    assert np.exp(logs).mean() == pytest.approx(1, abs=0.05)


def test_it_tells_neutral_people_from_their_shuffled_answers():
    rng = np.random.default_rng(1)
    intercepts = rng.normal(0, 0.3, 20)
    teachers = scores(rng.normal(1.2, 1, 1000), intercepts, rng)
    neutral = scores(np.zeros(500), intercepts, rng)
    # Other neutral people would teach the profile with no need to extrapolate.
    best = evidence(neutral, scores(np.zeros(5000), intercepts, rng)).mean()
    assert evidence(neutral, teachers).mean() > best / 2 > 0.1
    assert evidence(rng.permuted(neutral, axis=1), teachers).mean() < -best / 2


def test_a_mean_far_from_neutral_makes_up_no_profile():
    rng = np.random.default_rng(2)
    teachers = scores(rng.normal(1.4, 1, 2000), np.zeros(20), rng)
    assert abs(evidence(scores(np.zeros(2000), np.zeros(20), rng), teachers).mean()) < 0.05
