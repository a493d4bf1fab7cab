"""Guessing scales and reversed items from correlations."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from mixbias.arrays import Bools, Floats
from mixbias.survey.correlations import standard_errors

# Two sets of items are two scales if they correlate under this share of their items' best.
DISTINCT, MOST_SHARED = 0.48, 0.3
WEAKEST_MEMBER = 0.1
# Standard errors by which an item must run against the rest to be suggested as reversed.
CLEAR = 2.5


def subscales(pairs: Floats, rows: float) -> list[list[int]]:
    """Split items into sets that correlate much more within than between, where there are any.

    A set of one is an item that fits nowhere.
    """
    strength = np.abs(pairs) * (1 - np.eye(len(pairs)))
    if len(pairs) < 4:
        return [list(range(len(pairs)))]

    def between(first: list[int], second: list[int]) -> float:
        return float(strength[np.ix_(first, second)].mean())

    def are_distinct(first: list[int], second: list[int]) -> bool:
        best = np.mean([strength[np.ix_(it, it)].max(axis=1).mean() for it in (first, second)])
        shared = between(first, second)
        weak = shared < min(DISTINCT * best, MOST_SHARED)
        return bool(weak and best - shared > 3 / np.sqrt(max(rows, 1)))

    # Walk up the tree of average linkage. Each node holds the sets found beneath it.
    nodes = [[[item]] for item in range(len(pairs))]
    for left, right in linkage(squareform(1 - strength, checks=False).clip(0), "average")[:, :2]:
        sets = nodes[int(left)] + nodes[int(right)]
        if len(sets) == 2 and (min(map(len, sets)) == 1 or not are_distinct(*sets)):
            sets = [sets[0] + sets[1]]
        nodes.append(sets)
    found = [members for members in nodes[-1] if len(members) > 1]
    for alone in [members for members in nodes[-1] if len(members) == 1]:
        nearest = max((it for it in found if len(it) > 1), key=lambda it: between(alone, it))
        if between(alone, nearest) >= WEAKEST_MEMBER:
            nearest += alone
        else:
            found.append(alone)
    return sorted(map(sorted, found))


def reversed_items(pairs: Floats, rows: Floats) -> Bools:
    """Return the smaller set of items that clearly run against the others."""
    against: Bools = np.linalg.eigh(pairs)[1][:, -1] < 0
    if (against.mean(), against[0]) > (0.5, False):
        against = ~against
    signs = np.where(against, -1, 1)
    keyed = pairs * np.outer(signs, signs)
    for item in np.flatnonzero(against):
        alone = np.arange(len(pairs)) == item
        against[item] = standard_errors(keyed, rows, alone, ~alone) > CLEAR
    return against
