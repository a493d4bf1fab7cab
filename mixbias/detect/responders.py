"""Random responders to add to a sample. Each kind is exchangeable within point-scales."""

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Seed
from mixbias.detect.answers import checked_answers, point_scales
from mixbias.populations import Binomial, Favourite, Uniform


def uniform_responders(count: int, points: ArrayLike, *, rng: Seed = None) -> Floats:
    """Random rows in which each of an item's k options has the chance 1 / k.

    Parameters
    ----------
    count : int
        The number of rows.
    points : (items,)
        Each item's number of options, k.
    rng : seed or Generator, optional

    Returns
    -------
    (count, items)
        Answers coded 1..k.

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.
    """
    return Uniform(points).sample(count, rng=rng)


def binomial_responders(count: int, points: ArrayLike, *, rng: Seed = None) -> Floats:
    """Random rows that favour the middle: each answer is 1 + Binomial(k - 1, 1/2).

    Parameters
    ----------
    count : int
        The number of rows.
    points : (items,)
        Each item's number of options, k.
    rng : seed or Generator, optional

    Returns
    -------
    (count, items)
        Answers coded 1..k.

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.
    """
    return Binomial(points).sample(count, rng=rng)


def favourite_responders(count: int, points: ArrayLike, *, rng: Seed = None) -> Floats:
    """Random rows that each have favourite options of their own.

    For each point-scale, a row draws the options' chances from Dirichlet(1, ..., 1).

    Parameters
    ----------
    count : int
        The number of rows.
    points : (items,)
        Each item's number of options, k.
    rng : seed or Generator, optional

    Returns
    -------
    (count, items)
        Answers coded 1..k.
    """
    return Favourite(points).sample(count, rng=rng)


def shuffled_responders(answers: ArrayLike, points: ArrayLike, *, rng: Seed = None) -> Floats:
    """A copy of real rows, each permuted within point-scales, gaps included.

    These are the hardest to find: they differ from the real rows only in the order of answers.

    Parameters
    ----------
    answers : (rows, items)
        Coded 1..points and not reversed; NaN is a missing answer.
    points : int or (items,)
        The number of response options.
    rng : seed or Generator, optional

    Returns
    -------
    (rows, items)
    """
    table, scale = checked_answers(answers, points)
    rng = np.random.default_rng(rng)
    rows = np.empty_like(table)
    for columns in point_scales(scale):
        rows[:, columns] = rng.permuted(table[:, columns], axis=1)
    return rows
