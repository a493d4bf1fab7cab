"""Counting and listing every distinct arrangement of a row within its groups of columns."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Floats, Ints
from mixbias.detect.permutation.arrangements import Listed

# A sorted row's pattern of ties marks where each group, and each run of equal answers, starts.
NEW_GROUP, NEW_VALUE = 2, 1


def count_answers(rows: Floats, group_of: Ints) -> tuple[Ints, Ints]:
    """Count each row's answers (0 for a gap) by group and value: (rows, groups, values).

    Also returns each answer's flat place in those counts, (rows, items).
    """
    shape = len(rows), int(group_of.max()) + 1, int(rows.max()) + 1
    places = rows.astype(np.intp) + group_of * shape[2]
    places += np.arange(shape[0])[:, None] * (shape[1] * shape[2])
    return np.bincount(places.ravel(), minlength=np.prod(shape)).reshape(shape), places


def log_arrangements(rows: Floats, group_of: Ints) -> Floats:
    """Log of the number of distinct arrangements of each row."""
    counts = count_answers(rows, group_of)[0][..., 1:]
    log_factorial = np.append(0.0, np.log(np.arange(1, rows.shape[1] + 1)).cumsum())
    logs: Floats = log_factorial[counts.sum(2)].sum(1) - log_factorial[counts].sum((1, 2))
    return logs


def enumerate_rows(rows: Floats, group_of: Ints) -> Iterator[tuple[Ints, Listed]]:
    """Yield the rows that have one pattern of ties, with their arrangements, own first."""
    counts, places = count_answers(rows, group_of)
    # Each gap is a group of its own, so it stays put.
    groups = np.where(rows == 0, -1, group_of)
    order = np.lexsort((rows, counts.take(places), groups))
    values, groups = np.take_along_axis(rows, order, 1), np.take_along_axis(groups, order, 1)
    new_group = (np.diff(groups, prepend=-2) != 0) | (groups < 0)
    new_value = np.diff(values, prepend=0) != 0
    patterns = np.select([new_group, new_value], [NEW_GROUP, NEW_VALUE]).astype(np.uint8)
    distinct, kind_of = np.unique(patterns.view(f"V{rows.shape[1]}").ravel(), return_inverse=True)
    for kind, pattern in enumerate(distinct):
        members = np.flatnonzero(kind_of == kind)
        sources = _arrangements(pattern.tobytes())[np.argsort(order[members], axis=1)]
        yield members, Listed(values.take(sources + members[:, None, None] * rows.shape[1]), 0)


@lru_cache(maxsize=64)
def _arrangements(pattern: bytes) -> NDArray[np.int16]:
    """(items, k) source positions of each distinct arrangement of a pattern of ties."""
    marks = np.frombuffer(pattern, dtype=np.uint8)
    run_start = np.maximum.accumulate(np.where(marks > 0, np.arange(len(marks)), 0))
    groups = np.split(run_start, np.flatnonzero(marks == NEW_GROUP)[1:])
    choices = product(*(_distinct_orders(group.tolist()) for group in groups))
    sources = [[source for part in choice for source in part] for choice in choices]
    return np.array(sources, dtype=np.int16).T


def _distinct_orders(labels: list[int]) -> list[list[int]]:
    """Every distinct order of sorted labels, the given one first."""
    if labels[0] == labels[-1]:
        return [labels]
    run = labels.count(labels[0])
    rests = _distinct_orders(labels[run:])
    orders = []
    for places in combinations(range(len(labels)), run):
        for rest in rests:
            order = rest.copy()
            for place in places:
                order.insert(place, labels[0])
            orders.append(order)
    return orders
