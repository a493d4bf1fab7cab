"""The classic indices, responders and metrics, beside a peer and plain NumPy.

python benchmarks/indices.py    # the peer is insufficient-effort, if it is installed

Plain NumPy checks nothing and leaves no row out. It knows nothing of gaps, so it is always timed on
the complete table. The peer's mahad, psychsyn and psychant have no pairwise covariances, so they
are left out where there are gaps.
"""

from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from scaling import generate
from timing import figure, print_table, seconds_within

from mixbias import detect

ROWS = (100, 1_000, 10_000, 100_000)
ITEMS, POINTS, CUTOFF = 50, 5, 0.3
SCALES = np.arange(ITEMS).reshape(5, 10)


def correlation(x, y):
    x, y = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
    return np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y))


def plain_longstring(x):
    places = np.arange(1, ITEMS, dtype=np.int16)
    starts = np.maximum.accumulate((x[:, 1:] != x[:, :-1]) * places, axis=1)
    return (places - starts).max(axis=1) + 1


def plain_evenodd(x):
    r = correlation(*(x[:, SCALES[:, half::2]].mean(axis=2) for half in (0, 1)))
    return -np.maximum(2 * r / (1 + r), -1)


def plain_pairs(x, sign):
    later, earlier = np.nonzero(np.tril(sign * np.corrcoef(x.T) > CUTOFF, k=-1))
    return correlation(x[:, later], x[:, earlier])


def plain_mahalanobis(x):
    centred = x - x.mean(axis=0)
    return np.vecdot(centred @ np.linalg.inv(centred.T @ centred / (len(x) - 1)), centred)


def plain_person_total(x):
    rows, means = x - x.mean(axis=1, keepdims=True), x.mean(axis=0) - x.mean()
    return rows @ means / np.sqrt(np.vecdot(rows, rows) * (means @ means))


# Our options, the name and options in insufficient-effort, and plain NumPy.
INDICES = {
    detect.longstring: ({}, "longstring_scores", {}, plain_longstring),
    detect.irv: ({}, "irv", {}, partial(np.std, axis=1, ddof=1)),
    detect.evenodd: (
        {"scales": SCALES},
        "evenodd",
        {"factors": [10] * 5, "method": "halves"},
        plain_evenodd,
    ),
    detect.synonyms: (
        {"cutoff": CUTOFF},
        "psychsyn",
        {"critval": CUTOFF},
        partial(plain_pairs, sign=1),
    ),
    detect.antonyms: (
        {"cutoff": CUTOFF},
        "psychant",
        {"critval": -CUTOFF},
        partial(plain_pairs, sign=-1),
    ),
    detect.mahalanobis_squared: ({}, "mahad", {}, plain_mahalanobis),
    detect.person_total: ({}, "person_total", {}, plain_person_total),
}


def answers(rows, missing):
    """Every third item is reverse-worded, so that there are antonyms."""
    table = generate(rows, ITEMS, POINTS, missing)
    table[:, ::3] = POINTS + 1 - table[:, ::3]
    return table


def compare_index(index, missing, rows):
    options, name, peer_options, plain = INDICES[index]
    table = answers(rows, missing)
    time = seconds_within(partial(index, table, **options), 0.1)
    base = seconds_within(partial(plain, answers(rows, 0)), 0.1)
    of_peer = "-"
    if find_spec("ier") and not (missing and name in ("mahad", "psychsyn", "psychant")):
        peer = partial(getattr(import_module("ier"), name), table, **peer_options)
        of_peer = f"{time / seconds_within(peer, 0.1):.2f}"
    return f"{figure(1000 * time)} ({of_peer}, {time / base:.2f})"


def compare_simulation(rows):
    """Each of ours, beside the bare draws or counts."""
    rng, shape, points = np.random.default_rng(0), (rows, ITEMS), [POINTS] * ITEMS
    table, (random, flagged) = answers(rows, 0), rng.random((2, rows)) < 0.1

    def favourites():
        bounds = rng.dirichlet(np.ones(POINTS), rows).cumsum(axis=1)[:, :-1].T
        return 1.0 + (rng.random(shape) > bounds[..., None]).sum(axis=0)

    pairs = {
        detect.uniform_responders: ((rows, points), lambda: 1.0 + rng.integers(POINTS, size=shape)),
        detect.binomial_responders: (
            (rows, points),
            lambda: 1.0 + rng.binomial(POINTS - 1, 0.5, shape),
        ),
        detect.favourite_responders: ((rows, points), favourites),
        detect.shuffled_responders: ((table, points), lambda: rng.permuted(table, axis=1)),
        detect.metrics: (
            (random, flagged),
            lambda: (
                flagged[random].mean(),
                (~flagged[~random]).mean(),
                (flagged == random).mean(),
            ),
        ),
    }
    for ours, (arguments, plain) in pairs.items():
        time = seconds_within(partial(ours, *arguments), 0.1)
        yield ours.__name__, f"{figure(1000 * time)} ({time / seconds_within(plain, 0.1):.2f})"


if __name__ == "__main__":
    np.seterr(all="ignore")  # plain NumPy divides by zero for a straight-liner
    sizes = [f"{rows:,} rows" for rows in ROWS]
    print_table(
        ["ms (of the peer's time, of plain NumPy's)", "Missing", *sizes],
        (
            [index.__name__, f"{missing:.0%}", *(compare_index(index, missing, n) for n in ROWS)]
            for index in INDICES
            for missing in (0, 0.02)
        ),
    )
    cells = [dict(compare_simulation(rows)) for rows in ROWS]
    rows = ([name, *(each[name] for each in cells)] for name in cells[0])
    print_table(["ms (of plain NumPy's time)", *sizes], rows)
