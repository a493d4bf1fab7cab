"""Honest populations, simulated and real, on which the posterior detector is measured.

Those marked `held_out` were first run when the model was finished.
"""

import subprocess
from dataclasses import dataclass
from functools import cache
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from mixbias.arrays import Bools, Floats, Ints

Rng = np.random.Generator


class Sample(NamedTuple):
    answers: Floats
    points: Ints
    subgroup: Bools  # a minority that answers in its own way


@dataclass(frozen=True)
class Simulated:
    """An ordinal factor model, which is not the detector's own. Each sample has new items."""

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
    steps: int = 0  # it rounds to so many evenly spaced options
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
        latent += rng.normal(-self.floor * signs, self.item_spread)
        latent += np.outer(minority, rng.normal(0, self.profile, self.items))
        latent += rng.normal(0, self.acquiescence, (rows, 1))
        places = ndtr(0.8 * latent * rng.lognormal(0, self.style, (rows, 1)))
        if self.steps:
            coarse = np.round(places * (self.steps - 1)) / (self.steps - 1)
            places = np.where(minority[:, None], coarse, places)
        answers = np.ceil(places * self.points).clip(1, self.points)
        answers[rng.random(answers.shape) < self.guessing] = self.points
        answers[rng.random(answers.shape) < self.gaps] = np.nan
        return Sample(answers, np.full(self.items, self.points), minority)


class Assorted:
    """One to three scales of any design, from a graded response model. Each sample has its own."""

    sizes, one_way, held_out = (60, 100, 150, 250, 400, 600, 800, 1000, 2500), False, True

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


SIMULATED = {
    "five traits": Simulated(30, 5, 5, 0.6, 0.4, sizes=(60, 600, 5000)),
    "response styles": Simulated(30, 5, 5, 0.6, 0.4, style=0.4, acquiescence=0.3),
    "30% gaps": Simulated(30, 5, 5, 0.6, 0.4, gaps=0.3),
    "12 items": Simulated(12, 5, 2, 0.7, 0.4),
    "one factor": Simulated(10, 7, 1, 0.8, item_spread=0.3, style=0.3, sizes=(100, 600, 5000)),
    "interchangeable items": Simulated(15, 5, item_spread=0.0),
    "items alike but for their keys": Simulated(
        16, 5, 1, 0.75, 0.5, item_spread=0.1, sizes=(100, 600, 3000)
    ),
    "the same, skewed and with styles": Simulated(
        16, 5, 1, 0.75, 0.5, 0.1, floor=0.5, skew=True, style=0.3, sizes=(100, 600, 3000)
    ),
    "symptoms with a floor": Simulated(24, 4, 3, 0.85, item_spread=0.3, floor=1.2, skew=True),
    "patients among controls": Simulated(
        24, 4, 3, 0.8, item_spread=0.3, floor=1.5, subgroup=0.1, shift=3.0, profile=0.3
    ),
    "checklist": Simulated(20, 2, 1, 0.7, floor=1.3, sizes=(100, 600, 5000)),
    "multiple-choice test": Simulated(30, 2, 1, 0.6, item_spread=0.8, floor=0.3, guessing=0.25),
    "true-false inventory": Simulated(40, 2, 4, 0.6, 0.3),
    "two arms": Simulated(24, 5, 3, 0.7, 0.3, subgroup=0.3, shift=1.0, profile=0.6),
    "sliders, some rounding": Simulated(24, 101, 3, 0.7, 0.3, subgroup=0.1, steps=3),
    "200 items": Simulated(200, 5, 10, 0.55, 0.4, style=0.3, sizes=(60, 600)),
    "short test": Simulated(12, 2, 1, 0.7, item_spread=0.6, floor=-0.4, held_out=True),
    "patients on a checklist": Simulated(
        30, 2, 2, 0.7, floor=1.8, subgroup=0.15, shift=2.5, profile=0.5, held_out=True
    ),
    "satisfaction at a ceiling": Simulated(
        16, 5, 2, 0.85, item_spread=0.25, floor=-1.0, style=0.4, held_out=True
    ),
    "ends-only answerers": Simulated(36, 7, 4, 0.7, 0.3, subgroup=0.08, steps=2, held_out=True),
    "half unanswered": Simulated(80, 6, 5, 0.6, 0.4, style=0.3, gaps=0.5, held_out=True),
    "assorted designs": Assorted(),
}


@dataclass(frozen=True)
class Real:
    """Rows of a real questionnaire. They all count as honest, although a few are not.

    `source` is a file of the data folder, or a data set of R's psychTools or psychotools.
    """

    source: str
    columns: str = "."  # a regular expression
    missing: float | None = None
    one_way: bool = False
    even_items: bool = False
    high_scorers: float = 0.0  # the share drawn from the top tenth; the rest are low scorers
    sizes: tuple[int, ...] = (150, 600)
    held_out: bool = False

    def draw(self, rows: int, rng: Rng, folder: Path) -> Sample:
        answers, points = self.load(folder)
        chosen = rng.permutation(len(answers))[:rows]
        minority = np.arange(len(chosen)) < self.high_scorers * rows
        if self.high_scorers:
            ranked = np.argsort(np.nanmean(answers[:, points == points[0]], axis=1))
            high, low = ranked[-len(ranked) // 10 :], ranked[: len(ranked) // 3]
            chosen = np.where(
                minority, *(rng.permutation(it)[np.arange(rows) % len(it)] for it in (high, low))
            )
        return Sample(answers[chosen], points, minority)

    @cache  # noqa: B019
    def load(self, folder: Path) -> tuple[Floats, Ints]:
        frame = _from_r(self.source) if "::" in self.source else pd.read_csv(folder / self.source)
        frame = frame.filter(regex=self.columns)
        frame = frame.mask(frame == self.missing).dropna(thresh=frame.shape[1] // 2)
        # Items whose names begin alike share a range of codes.
        block = frame.columns.str.extract("^(TIPI|artistic|greed|)", expand=False)
        lowest, highest = (frame.agg(end).groupby(block).transform(end) for end in ("min", "max"))
        answers, points = (frame - lowest + 1).to_numpy(float), (highest - lowest + 1).to_numpy(int)
        step = slice(1, None, 2) if self.even_items else slice(None)
        return answers[:, step], points[step]


def _from_r(source: str) -> pd.DataFrame:
    package, name = source.split("::")
    load = f"data({name.split('$')[0]}, package='{package}')"
    script = f"suppressWarnings({load}); write.csv(as.matrix({name}), row.names=F)"
    run = ["Rscript", "-e", f"suppressMessages(library({package})); {script}"]
    return pd.read_csv(StringIO(subprocess.check_output(run, text=True)), skipinitialspace=True)


DASS = {"source": "data/dass.csv", "columns": "^(Q|TIPI)", "missing": 0}
REAL = {
    "dass": Real(**DASS, sizes=(100, 600, 5000)),
    "dass, even items": Real(**DASS, even_items=True),
    "dass, high scorers among low": Real(**DASS, high_scorers=1 / 15, sizes=(600,)),
    "gcbs": Real("data/gcbs.csv", missing=0),
    "gcbs alone": Real("data/gcbs.csv", "^Q", missing=0, one_way=True),
    "rwas": Real("data/rwas.csv", missing=0),
    "hsq": Real("data/hsq.csv", missing=-1),
    "ability test": Real("honest/ability-test.csv", one_way=True, sizes=(150, 600, 1525)),
    "negative affect": Real("honest/negative-affect.csv", one_way=True),
    "anxiety, true-false": Real("honest/anxiety-true-false.csv"),
    "dark traits": Real("honest/dark-traits.csv", one_way=True, sizes=(150, 600, 1500)),
    "verbal aggression": Real("honest/verbal-aggression.csv", one_way=True, sizes=(150, 316)),
    "mathematics exam": Real("psychotools::MathExam14W$solved", one_way=True),
    "big five": Real("psychTools::bfi", "^[ACENO][1-5]$"),
    "state anxiety": Real("psychTools::sai", "^(?!study|time|id)"),
    "exam with partial credit": Real(
        "psychotools::MathExam14W$credits", one_way=True, held_out=True
    ),
    "depression alone": Real(
        "data/dass.csv", "^Q(3|5|10|13|16|17|21|24|26|31|34|37|38|42)A", one_way=True, held_out=True
    ),
    "logic test": Real("psychTools::blot", one_way=True, sizes=(150,), held_out=True),
    "eysenck": Real("psychTools::epi", held_out=True),
    "trait anxiety": Real("psychTools::tai", "^(?!study|time|id)", held_out=True),
    "135 personality items": Real("psychTools::spi", "^q_", held_out=True),
    "gender roles": Real("psychTools::GERAS.items", "^V", sizes=(150, 471), held_out=True),
}
