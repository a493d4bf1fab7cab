"""Honest populations, simulated and real, on which the posterior detector is measured.

Those marked `held_out` were first run when the model was finished.
"""

import subprocess
from dataclasses import dataclass
from functools import cache
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
from simulated_people import (
    AssortedKeyedScale,
    AssortedLastScale,
    AssortedScale,
    AssortedSurvey,
    Exam,
    Graded,
    Rng,
    Sample,
    Simulated,
)

from mixbias.arrays import Floats, Ints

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
    "items alike but for their slopes": Graded(50, 4, "skewed", (0.3, 3), -0.5, 0.1),
    "symptoms with a floor": Simulated(24, 4, 3, 0.85, item_spread=0.3, floor=1.2, skew=True),
    "a floor, with few reversed items": Graded(30, 4, "symptom-free", (1.5, 3), 2, 0.5, 0.07),
    "patients among controls": Simulated(
        24, 4, 3, 0.8, item_spread=0.3, floor=1.5, subgroup=0.1, shift=3.0, profile=0.3
    ),
    "checklist": Simulated(20, 2, 1, 0.7, floor=1.3, sizes=(100, 600, 5000)),
    "multiple-choice test": Simulated(30, 2, 1, 0.6, item_spread=0.8, floor=0.3, guessing=0.25),
    "the letters chosen on a test": Exam(letters=True),
    "speeded test": Exam(reach=36),
    "true-false inventory": Simulated(40, 2, 4, 0.6, 0.3),
    "two arms": Simulated(24, 5, 3, 0.7, 0.3, subgroup=0.3, shift=1.0, profile=0.6),
    "a few at the other end of a trait": Simulated(
        20, 5, 1, 0.75, 0.4, 0.3, floor=1.5, subgroup=0.02, shift=4.0, sizes=(600, 2000)
    ),
    "a few with an unrelated pattern": Simulated(
        36, 5, 3, 0.7, 0.3, 0.8, subgroup=0.02, unrelated=True, sizes=(600, 2000)
    ),
    "sliders, some rounding": Simulated(24, 101, 3, 0.7, 0.3, subgroup=0.1, steps=3),
    "a branch for a few": Simulated(
        36, 5, 3, 0.7, 0.3, subgroup=0.03, shift=1.0, branch=12, sizes=(600, 2000)
    ),
    "no opinion on a last scale": Simulated(36, 5, 3, 0.7, 0.4, subgroup=0.1, no_opinion=12),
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
    "assorted scales": AssortedScale(),
    "assorted keyed scales": AssortedKeyedScale(),
    "assorted last scales": AssortedLastScale(),
    "assorted surveys": AssortedSurvey(),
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
