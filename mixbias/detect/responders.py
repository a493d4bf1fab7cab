"""Random responders to add to a sample. Each kind is exchangeable within point-scales."""

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Seed
from mixbias.detect.answers import checked_answers, point_scales
from mixbias.populations import Binomial, Favourite, Uniform


def uniform_responders(count: int, points: ArrayLike, *, rng: Seed = None) -> Floats:
    """Rows (count, items) in which every option is as likely. `points` has one entry per item."""
    return Uniform(points).sample(count, rng=rng)


def binomial_responders(count: int, points: ArrayLike, *, rng: Seed = None) -> Floats:
    """Rows that favour the middle: each answer is 1 plus the heads in points - 1 fair tosses."""
    return Binomial(points).sample(count, rng=rng)


def favourite_responders(count: int, points: ArrayLike, *, rng: Seed = None) -> Floats:
    """Rows with favourite options of their own, from a flat Dirichlet on each point-scale."""
    return Favourite(points).sample(count, rng=rng)


def shuffled_responders(answers: ArrayLike, points: ArrayLike, *, rng: Seed = None) -> Floats:
    """A copy of real rows, each permuted within point-scales, gaps included.

    These are the hardest to find: only the order of their answers gives them away.
    """
    table, scale = checked_answers(answers, points)
    rng = np.random.default_rng(rng)
    rows = np.empty_like(table)
    for columns in point_scales(scale):
        rows[:, columns] = rng.permuted(table[:, columns], axis=1)
    return rows
