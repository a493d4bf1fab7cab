"""Random permutations within groups of columns, shared by rows with and without gaps."""

from collections.abc import Sequence

import numpy as np

from mixbias.arrays import Bools, Ints


def draw_permutations(groups: Sequence[Ints], count: int, rng: np.random.Generator) -> Ints:
    """Return (count, items) source columns, uniform within each group of columns."""
    sources = np.empty((count, sum(map(len, groups))), dtype=np.intp)
    for columns in groups:
        sources[:, columns] = rng.permuted(np.tile(columns, (count, 1)), axis=1)
    return sources


def skip_gaps(sources: Ints, gaps: Bools) -> Ints:
    """Restrict shared permutations (count, items) to each row's answered items.

    Returns (rows, count, items). A gap stays in place, and an item that would take its answer
    from a gap follows the cycle onward, which turns a uniform permutation into a uniform one.

    >>> skip_gaps(np.array([[1, 2, 3, 0]]), np.array([[False, True, False, False]]))
    array([[[2, 1, 3, 0]]])
    """
    count, items = sources.shape
    restricted = np.where(gaps[:, None], np.arange(items), sources).ravel()
    pending = np.flatnonzero(gaps.take(sources, axis=1) & ~gaps[:, None])
    row, permutation = np.divmod(pending // items, count)
    while len(pending):
        onward = sources.take(permutation * items + restricted[pending])
        restricted[pending] = onward
        still = np.flatnonzero(gaps.take(row * items + onward))
        pending, row, permutation = pending[still], row[still], permutation[still]
    return restricted.reshape(len(gaps), count, items)
