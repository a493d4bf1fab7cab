"""The probabilities of ties and of concordance among draws from lists of points."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

import numpy as np

from mixbias.arrays import Ints
from mixbias.populations.pieces import Atoms, Margin
from mixbias.statistics.tallies import discordant_weight


def tie_probability(draws: Sequence[Atoms], axis: int) -> Fraction:
    """The probability that one draw from each has the same answer to an item."""
    values, product, _ = draws[0].margins[axis]
    for draw in draws[1:]:
        others, weights, _ = draw.margins[axis]
        at = np.minimum(np.searchsorted(others, values), len(others) - 1)
        product = product * np.where(others[at] == values, weights[at], 0)
    return Fraction(product.sum()) / prod(draw.total for draw in draws)


def concordance(one: Atoms, other: Atoms) -> Fraction:
    """P(concordant) - P(discordant), for a draw from each."""
    first, second = (_joint_ranks(one.margins[axis], other.margins[axis]) for axis in (0, 1))
    size = second.max() + 1
    cells, places = np.unique(first * size + second, return_inverse=True)
    weights = np.zeros((2, len(cells)), dtype=one.weights.dtype)
    np.add.at(weights[0], places[: len(one.weights)], one.weights)
    np.add.at(weights[1], places[len(one.weights) :], other.weights)
    pairs = one.total * other.total
    untied = 1 - tie_probability([one, other], 0) - tie_probability([one, other], 1)
    untied += Fraction(weights[0] @ weights[1]) / pairs
    return untied - 2 * Fraction(discordant_weight(cells % size, *weights)) / pairs


def _joint_ranks(one: Margin, other: Margin) -> Ints:
    values = np.union1d(one.values, other.values)
    return np.concatenate([np.searchsorted(values, m.values)[m.places] for m in (one, other)])
