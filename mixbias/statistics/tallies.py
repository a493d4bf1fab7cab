"""Sums over pairs and triples of weighted points, in n log n time.

The weights may be floats or Python integers, with which every result is exact. Weights of
(points, weightings) give one result for each weighting.
"""

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.populations.numbers import Array, Number
from mixbias.populations.pieces import Margin


def doubled_midranks(margin: Margin, values: Floats) -> Array:
    """Twice the weight below each of `values`, with a tie counting half."""
    below = _running(margin.weights)
    before, through = (np.searchsorted(margin.values, values, side) for side in ("left", "right"))
    return np.asarray(below[before] + below[through])


def discordant_weight(ranks: Ints, u: Array, v: Array) -> Number:
    """The sum of u[i] v[j] + v[i] u[j] over the pairs i < j with ranks[i] > ranks[j].

    A pair is counted at the highest bit in which its ranks differ. Sorting stably on each bit in
    turn keeps together, and in their first order, the points that agree on the bits above.
    """
    total, positions = 0, np.arange(len(ranks))
    pairs = [(u, v)] if u is v else [(u, v), (v, u)]
    for bit in reversed(range(int(ranks.max()).bit_length())):
        high = ((ranks >> bit) & 1).astype(bool)
        opens = np.diff(ranks >> (bit + 1), prepend=-1) != 0
        lows, highs = np.flatnonzero(~high), np.flatnonzero(high)
        starts = np.maximum.accumulate(positions * opens)[lows]
        for earlier, later in pairs:
            before = _running((earlier.T * high).T)
            total += (later[lows] * (before[lows] - before[starts])).sum(axis=0)
        order = np.append(lows, highs)
        ranks, moved = ranks[order], [earlier[order] for earlier, _ in pairs]
        pairs = list(zip(moved, moved[::-1], strict=True))
    return 2 * total if len(pairs) == 1 else total


def _running(weights: Array) -> Array:
    """The sums of the first 0, 1, ..., n weights."""
    sums = np.zeros((len(weights) + 1, *weights.shape[1:]), dtype=weights.dtype)
    np.cumsum(weights, axis=0, out=sums[1:])
    return sums
