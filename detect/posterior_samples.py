"""The honest populations and the responders that `posterior_targets.py` mixes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from mixbias import detect
from mixbias.arrays import Floats, Ints

Rng = np.random.Generator


class Simulated(NamedTuple):
    """A questionnaire that measures correlated traits, answered by honest people only."""

    items: int
    points: int
    traits: int
    loading: float = 0.7
    reversed_share: float = 0.0
    item_spread: float = 0.5  # of the items' means, in standard deviations
    floor: float = 0.0  # how far the means lie below the middle
    style: float = 0.0  # how much people differ in their taste for extreme options
    gaps: float = 0.0

    def draw(self, rows: int, rng: Rng) -> tuple[Floats, Ints]:
        """Rows of a new questionnaire of this form."""
        signs = np.where(rng.random(self.items) < self.reversed_share, -1, 1)
        loadings = (
            signs * self.loading * (1 + self.item_spread * rng.uniform(-0.4, 0.4, self.items))
        )
        traits = 0.55 * rng.normal(size=(rows, 1)) + 0.835 * rng.normal(size=(rows, self.traits))
        latent = traits[:, np.arange(self.items) % self.traits] * loadings
        latent += rng.normal(size=latent.shape) * np.sqrt(1 - loadings**2)
        latent += rng.normal(-self.floor, self.item_spread, self.items)
        latent *= 0.8 * rng.lognormal(0, self.style, (rows, 1))
        answers = np.ceil(ndtr(latent) * self.points).clip(1)
        return answers, np.full(self.items, self.points)


SIMULATED = {
    "five traits, 30 items": Simulated(30, 5, 5, 0.6, 0.4),
    "the same with response styles": Simulated(30, 5, 5, 0.6, 0.4, style=0.4),
    "the same with 30% gaps": Simulated(30, 5, 5, 0.6, 0.4, gaps=0.3),
    "12 items": Simulated(12, 5, 2, 0.7, 0.4),
    "20 symptoms with a floor": Simulated(20, 4, 2, 0.8, item_spread=0.3, floor=1.2),
    "40 binary items": Simulated(40, 2, 4, 0.6, 0.3),
    "20 sliders of 101 points": Simulated(20, 101, 3, 0.7, 0.4),
    "4 items": Simulated(4, 5, 1),
    "15 interchangeable items": Simulated(15, 5, 1, item_spread=0.0),
}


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
