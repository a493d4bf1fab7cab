"""Simulated respondents for the detector's tests."""

import numpy as np
from scipy.special import ndtr

from mixbias import detect


def honest(rows, items=30, points=5, *, seed=0, opposite=True, spread=0.6, floor=0.0, traits=3):
    rng = np.random.default_rng(seed)
    signs = np.where(opposite & (np.arange(items) % 4 == 1), -1, 1)
    levels = rng.normal(size=(rows, traits))[:, np.arange(items) % traits]
    latent = 0.75 * signs * levels + rng.normal(0, 0.66, (rows, items))
    return np.ceil(ndtr(0.8 * (latent + rng.normal(-floor, spread, items))) * points).clip(1)


def mixed(answers, count, kind="uniform", points=5, seed=1):
    """The answers with their first `count` rows made random, and which those are."""
    answers, scale = answers.copy(), np.full(answers.shape[1], points)
    if kind == "shuffled":
        answers[:count] = detect.shuffled_responders(answers[:count], scale, rng=seed)
    else:
        answers[:count] = getattr(detect, f"{kind}_responders")(count, scale, rng=seed)
    return answers, np.arange(len(answers)) < count
