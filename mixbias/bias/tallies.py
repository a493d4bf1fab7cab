"""Sums over pairs and triples of weighted points, in n log n time.

The weights may be floats or Python integers. With integers every result is exact.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.populations.numbers import Array, Number
from mixbias.populations.pieces import Atoms, Margin


def mass_above(margin: Margin, values: Floats) -> Array:
    """Twice the weight above each of `values`, with a tie counting half."""
    from_top = np.append(np.cumsum(margin.weights[::-1])[::-1], 0)
    reaching, passing = (np.searchsorted(margin.values, values, side) for side in ("left", "right"))
    return np.asarray(from_top[reaching] + from_top[passing])


def tie_chance(draws: Sequence[Atoms], axis: int) -> Fraction:
    """The chance that one draw from each has the same answer to an item."""
    values, product, _ = draws[0].margins[axis]
    for draw in draws[1:]:
        others, weights, _ = draw.margins[axis]
        at = np.minimum(np.searchsorted(others, values), len(others) - 1)
        product = product * np.where(others[at] == values, weights[at], 0)
    return Fraction(product.sum()) / prod(draw.total for draw in draws)


def concordance(one: Atoms, other: Atoms) -> Fraction:
    """The chance that a draw from each is concordant, less the chance that it is discordant."""
    first, second = (_joint_ranks(one.margins[axis], other.margins[axis]) for axis in (0, 1))
    size = second.max() + 1
    cells, places = np.unique(first * size + second, return_inverse=True)
    weights = np.zeros((2, len(cells)), dtype=one.weights.dtype)
    np.add.at(weights[0], places[: len(one.weights)], one.weights)
    np.add.at(weights[1], places[len(one.weights) :], other.weights)
    pairs = one.total * other.total
    untied = 1 - tie_chance([one, other], 0) - tie_chance([one, other], 1)
    untied += Fraction(weights[0] @ weights[1]) / pairs
    return untied - 2 * Fraction(_inversions(cells % size, *weights)) / pairs


def _joint_ranks(one: Margin, other: Margin) -> Ints:
    values = np.union1d(one.values, other.values)
    return np.concatenate([np.searchsorted(values, m.values)[m.places] for m in (one, other)])


def _inversions(ranks: Ints, u: Array, v: Array) -> Number:
    """The sum of u[i] v[j] + v[i] u[j] over the pairs i < j with ranks[i] > ranks[j].

    A pair is counted at the highest bit in which its ranks differ. Sorting stably on each bit in
    turn keeps together, and in their first order, the points that agree on the bits above.
    """
    total, positions = 0, np.arange(len(ranks))
    for bit in reversed(range(int(ranks.max()).bit_length())):
        high = (ranks >> bit & 1).astype(bool)
        opens = np.diff(ranks >> bit + 1, prepend=-1) != 0
        lows, highs = np.flatnonzero(~high), np.flatnonzero(high)
        starts = np.maximum.accumulate(positions * opens)[lows]
        for earlier, later in ((u, v), (v, u)):
            before = np.append(0, np.cumsum(earlier * high))
            total += later[lows] @ (before[lows] - before[starts])
        order = np.append(lows, highs)
        ranks, u, v = ranks[order], u[order], v[order]
    return total
