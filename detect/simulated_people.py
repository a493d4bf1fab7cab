"""Models of honest people, none of which is the detector's own."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from mixbias.arrays import Bools, Floats, Ints

Rng = np.random.Generator


class Sample(NamedTuple):
    answers: Floats
    points: Ints
    subgroup: Bools  # a minority that answers in its own way


@dataclass(frozen=True)
class Simulated:
    """An ordinal factor model. Each sample has new items."""

    items: int
    points: int
    traits: int = 1
    loading: float = 0.7
    reversed_share: float = 0.0
    item_spread: float = 0.5  # of the items' means, in standard deviations
    floor: float = 0.0  # how far the means lie below the middle
    skew: bool = False  # most people have next to none of the trait
    guessing: float = 0.0  # the chance of a right answer by luck
    style: float = 0.0  # how much people differ in their taste for extreme options
    acquiescence: float = 0.0
    gaps: float = 0.0
    subgroup: float = 0.0  # the minority's share, and below, how it differs
    shift: float = 0.0  # on every trait
    profile: float = 0.0  # on each item separately
    unrelated: bool = False  # it has the items' means the other way round, last to first
    steps: int = 0  # it rounds to so many evenly spaced options
    branch: int = 0  # it alone is asked so many last items
    no_opinion: int = 0  # it gives the middle option to so many last items
    sizes: tuple[int, ...] = (100, 600)
    held_out: bool = False

    @property
    def one_way(self) -> bool:
        return not self.reversed_share

    def draw(self, rows: int, rng: Rng) -> Sample:
        minority = rng.random(rows) < self.subgroup
        traits = 0.55 * rng.normal(size=(rows, 1)) + 0.835 * rng.normal(size=(rows, self.traits))
        if self.skew:
            traits = np.exp(0.8 * traits) - 1.4
        traits += self.shift * minority[:, None]
        signs = np.where(rng.random(self.items) < self.reversed_share, -1, 1)
        variety = 1 + min(self.item_spread, 0.5) * rng.uniform(-0.4, 0.4, self.items)
        loadings = signs * np.minimum(self.loading * variety, 0.95)
        latent = traits[:, np.arange(self.items) * self.traits // self.items] * loadings
        latent += rng.normal(size=latent.shape) * np.sqrt(1 - loadings**2)
        means = rng.normal(-self.floor * signs, self.item_spread)
        latent += np.where(minority[:, None] & self.unrelated, means[::-1], means)
        latent += np.outer(minority, rng.normal(0, self.profile, self.items))
        latent += rng.normal(0, self.acquiescence, (rows, 1))
        places = ndtr(0.8 * latent * rng.lognormal(0, self.style, (rows, 1)))
        if self.steps:
            coarse = np.round(places * (self.steps - 1)) / (self.steps - 1)
            places = np.where(minority[:, None], coarse, places)
        answers = np.ceil(places * self.points).clip(1, self.points)
        answers[rng.random(answers.shape) < self.guessing] = self.points
        answers[rng.random(answers.shape) < self.gaps] = np.nan
        answers[~minority, self.items - self.branch :] = np.nan
        answers[minority, self.items - self.no_opinion :] = (self.points + 1) // 2
        return Sample(answers, np.full(self.items, self.points), minority)


@dataclass(frozen=True)
class Graded:
    """One scale from Samejima's graded response model, with logistic curves."""

    items: int
    points: int
    shape: str  # of the trait
    slopes: tuple[float, float]  # the range of the items' discriminations
    first: float  # the first threshold; the higher, the more people at the floor
    item_spread: float
    reversed_share: float = 0.0
    sizes: tuple[int, ...] = (100, 600, 2000)
    held_out: bool = False

    @property
    def one_way(self) -> bool:
        return not self.reversed_share

    def draw(self, rows: int, rng: Rng) -> Sample:
        minority, normal = rng.random(rows) < 0.15, rng.normal(size=rows)
        trait = {
            "normal": 1.2 * normal,
            "skewed": rng.gamma(0.7, 1.5, rows),
            "patients": 0.7 * normal + 3 * minority,
            "symptom-free": np.where(rng.random(rows) < 0.4, -1.5, normal + 1),
        }[self.shape]
        latent = np.outer(trait, rng.uniform(*self.slopes, self.items))
        latent += rng.normal(0, self.item_spread, self.items) + rng.logistic(size=latent.shape)
        cuts = self.first + np.arange(self.points - 1) * 4 / self.points
        answers = 1.0 + (latent[..., None] > cuts).sum(axis=2)
        reverse = rng.random(self.items) < self.reversed_share
        answers[:, reverse] = self.points + 1 - answers[:, reverse]
        return Sample(answers, np.full(self.items, self.points), minority)


@dataclass(frozen=True)
class Exam:
    """Multiple-choice items from a two-parameter logistic model, with unequal distractors."""

    items: int = 40
    options: int = 4
    letters: bool = False  # the chosen options are kept, and the items run from easy to hard
    reach: float = np.inf  # how many items people get to on average; the rest count as wrong
    sizes: tuple[int, ...] = (100, 600, 2000)
    held_out: bool = False

    @property
    def one_way(self) -> bool:
        return not self.letters

    def draw(self, rows: int, rng: Rng) -> Sample:
        shape, difficulty = (rows, self.items), rng.normal(-0.7, 1, self.items)
        ease = rng.normal(size=(rows, 1)) - (np.sort(difficulty) if self.letters else difficulty)
        right, nobody = 1.5 * ease + rng.logistic(size=shape) > 0, np.zeros(rows, bool)
        right &= np.arange(self.items) < self.reach * rng.normal(1, 0.2, (rows, 1))
        if not self.letters:
            return Sample(1.0 + right, np.full(self.items, 2), nobody)
        lure = rng.normal(0, 0.7, (self.items, self.options - 1))
        distractor = 1 + (lure + rng.gumbel(size=(*shape, self.options - 1))).argmax(axis=2)
        chosen = (rng.integers(self.options, size=self.items) + distractor * ~right) % self.options
        return Sample(1.0 + chosen, np.full(self.items, self.options), nobody)


class AssortedScale:
    """One scale of similar items, often with a floor or a ceiling. Each sample has its own."""

    sizes, one_way, held_out = (100, 300, 600, 900, 1500, 2000, 3000, 5000), False, False

    def draw(self, rows: int, rng: Rng) -> Sample:
        designs = [
            [10, 16, 24, 40, 60],
            [2, 3, 4, 4, 5, 7],
            ["normal", "skewed", "patients", "symptom-free"],
            [(1, 2), (0.5, 2.5), (1.4, 1.6), (0.4, 1)],
            [-1, 1, 2, 3.5],
            [0, 0.1, 0.3, 0.6],
            [0, 0, 0, 0.4],
        ]
        return Graded(*(it[rng.integers(len(it))] for it in designs)).draw(rows, rng)


class AssortedKeyedScale:
    """Items that are alike but for their keys, with styles, and often many neutral people."""

    sizes, one_way, held_out = (100, 300, 600, 2000, 3000), False, False

    def draw(self, rows: int, rng: Rng) -> Sample:
        designs = {
            "items": [12, 16, 24, 40],
            "points": [2, 4, 5, 5, 7],
            "traits": [1, 1, 2, 3, 5],
            "loading": [0.6, 0.75, 0.85],
            "reversed_share": [0.3, 0.5],
            "item_spread": [0, 0.05, 0.1, 0.3],
            "floor": [-0.6, 0, 0, 0.7, 1.2],
            "skew": [False, False, True],
            "style": [0, 0, 0.3, 0.6],
            "acquiescence": [0, 0, 0.3],
            "subgroup": [0, 0, 0.25, 0.5],
        }
        design = {name: it[rng.integers(len(it))] for name, it in designs.items()}
        return Simulated(**design, shift=2.5).draw(rows, rng)


class AssortedLastScale:
    """An inventory, and then one scale on which people have another trait and another style."""

    sizes, one_way, held_out = (100, 300, 600, 900, 1500, 3000), False, False

    def draw(self, rows: int, rng: Rng) -> Sample:
        designs = [0.5, 0.7, 0.9], [0, 0.5, 0.5], [0, 0.1, 0.4], [0, 0.3, 0.6, 0.8]
        *design, style = (rng.choice(it) for it in designs)
        first = Simulated(24, 5, rng.choice([1, 4]), 0.65, 0.4).draw(rows, rng)
        last = Simulated(12, 5, 1, *design, skew=rng.random() < 0.3, style=style).draw(rows, rng)
        return Sample(np.hstack([first.answers, last.answers]), np.full(36, 5), first.subgroup)


class AssortedSurvey:
    """One to three scales of any design, from a graded response model. Each sample has its own."""

    sizes, one_way, held_out = (60, 100, 150, 250, 400, 600, 800, 1000, 2500), False, False

    def draw(self, rows: int, rng: Rng) -> Sample:
        general, minority = rng.normal(size=(rows, 1)), rng.random(rows) < rng.choice([0.1, 0.3])
        style = rng.lognormal(0, rng.choice([0, 0, 0.25, 0.45]), (rows, 1))
        agreeing = rng.normal(0, rng.choice([0, 0, 0.3]), (rows, 1))
        blocks, points = [], []
        for options in rng.choice([2, 3, 4, 5, 5, 5, 7, 7, 11], rng.choice([1, 1, 2, 3])):
            latent = (self._latent(general, minority, rng) + agreeing) * style
            cuts = np.linspace(-1, 1, options + 1)[1:-1] * rng.uniform(1.2, 2.6)
            cuts = cuts + rng.normal(0, rng.choice([0, 0.1]), (latent.shape[1], options - 1))
            blocks.append(1.0 + (latent[..., None] > cuts).sum(axis=2))
            points += [options] * latent.shape[1]
        answers = np.hstack(blocks)
        answers[rng.random(answers.shape) < rng.choice([0, 0, 0.02, 0.2])] = np.nan
        return Sample(answers, np.array(points), minority)

    def _latent(self, general: Floats, minority: Bools, rng: Rng) -> Floats:
        rows, items = len(general), rng.choice([6, 10, 12, 16, 24, 40])
        shared, count = rng.choice([0, 0.4, 0.7]), rng.choice([1, 1, 2, 3, 5])
        normal = shared * general + np.sqrt(1 - shared**2) * rng.normal(size=(rows, count))
        shapes = [
            normal,
            np.exp(0.7 * normal) - 1.2,
            np.where(rng.random((rows, 1)) < 0.25, -4, normal),
            0.6 * normal + np.where(minority, 2, -0.6)[:, None],
            normal / np.sqrt(rng.chisquare(5, (rows, 1)) / 5),
        ]
        traits = shapes[rng.integers(len(shapes))] + rng.choice([0, 0, 0.7, -1.3, 1.3])
        loadings = rng.choice([0.4, 0.6, 0.8]) + rng.uniform(-0.15, 0.12, items)
        keys = np.where(rng.random(items) < rng.choice([0, 0, 0.3, 0.5]), -1, 1)
        noise = rng.normal(size=(rows, items))
        noise[:, 1:] += rng.choice([0, 0, 0, 0.4]) * noise[:, :-1]  # neighbours are alike
        latent = traits[:, np.arange(items) % count] * loadings * keys
        latent += noise * np.sqrt(1 - loadings**2)
        return latent + rng.normal(0, rng.choice([0, 0.15, 0.4, 0.8]), items)
