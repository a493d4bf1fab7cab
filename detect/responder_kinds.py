"""The careless responders that are mixed into honest samples to measure the detector."""

from collections.abc import Callable

import numpy as np

from mixbias import detect
from mixbias.arrays import Floats, Ints

Rng = np.random.Generator


def _agreeing(real: Floats, points: Ints, rng: Rng) -> Floats:
    return 1.0 + rng.binomial(points - 1, 0.72, real.shape)


def _straight(real: Floats, points: Ints, rng: Rng) -> Floats:
    """One position on every scale, with a tenth of the answers elsewhere."""
    places = np.where(
        rng.random(real.shape) < 0.1, rng.random(real.shape), rng.random((len(real), 1))
    )
    return np.floor(places * points) + 1


def _zigzag(real: Floats, points: Ints, rng: Rng) -> Floats:
    steps = (np.arange(len(points)) + rng.integers(0, 24, (len(real), 1))) % (2 * points - 2)
    return 1.0 + np.minimum(steps, 2 * points - 2 - steps)


def _runs(real: Floats, points: Ints, rng: Rng) -> Floats:
    run = np.cumsum(rng.random(real.shape) > 0.7, axis=1)
    places = np.take_along_axis(rng.random((len(real), len(points) + 1)), run, axis=1)
    return np.floor(places * points) + 1


def _half(real: Floats, points: Ints, rng: Rng) -> Floats:
    late = np.arange(len(points)) >= len(points) // 2
    return np.where(late, detect.uniform_responders(len(real), points, rng=rng), real)


def _one_habit(real: Floats, points: Ints, rng: Rng) -> Floats:
    """All responders share one lopsided distribution, which none of the detector's kinds is."""
    rows = np.empty(real.shape)
    for count in np.unique(points):
        shares = rng.dirichlet(np.ones(count))
        rows[:, points == count] = 1 + rng.choice(count, rows[:, points == count].shape, p=shares)
    return rows


def _simple(make: Callable[..., Floats]) -> Callable[[Floats, Ints, Rng], Floats]:
    return lambda real, points, rng: make(len(real), points, rng=rng)


# Each turns real rows into as many random ones.
RESPONDERS: dict[str, Callable[[Floats, Ints, Rng], Floats]] = {
    "uniform": _simple(detect.uniform_responders),
    "binomial": _simple(detect.binomial_responders),
    "favourite": _simple(detect.favourite_responders),
    "shuffled": lambda real, points, rng: detect.shuffled_responders(real, points, rng=rng),
    "agreeing": _agreeing,
    "one shared habit": _one_habit,
    "nearly straight": _straight,
    "zigzag": _zigzag,
    "runs": _runs,
    "second half random": _half,
}
