"""The study's cells, and one replicate of one cell."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from mixbias import detect
from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.permutation.methods import most_common_scale
from mixbias.detect.permutation.rules import decide
from mixbias.errors import InputError, check_share, checked_count

RESPONDERS = {"uniform": detect.uniform_responders, "binomial": detect.binomial_responders}
ITEM_SETS = {"all": slice(None), "even": slice(1, None, 2)}
PUBLISHED = ("l1p1", "mcp", "fiaf", "sias", "pwp")


class Cell(NamedTuple):
    """One combination of the design's four factors."""

    items: str
    responders: str
    rows: int
    share: float

    @property
    def random_rows(self) -> int:
        return round(self.rows * self.share)


class Score(NamedTuple):
    """How one method did on one sample."""

    replicate: int
    method: str
    sensitivity: float
    specificity: float
    accuracy: float


@dataclass(frozen=True)
class Design:
    """The samples that a study draws. The defaults are Ilagan and Falk's.

    Each size and share is crossed with all or the even items, and with uniform or binomial
    responders. Each such combination is a cell.

    Parameters
    ----------
    sizes : sequence of int
        Rows in a sample, real and random together.
    shares : sequence of float
        The share of a sample's rows that are random, between 0 and 1.
    replicates : int
        Samples in each cell for the five published tests.
    posterior_replicates : int
        Samples in each cell for `detect.posterior`, which is far slower.
    """

    sizes: Sequence[int] = (100, 300, 900)
    shares: Sequence[float] = (0.05, 0.25, 0.5, 0.75, 0.95)
    replicates: int = 500
    posterior_replicates: int = 0

    def __post_init__(self) -> None:
        checked_count(self.replicates, "replicates")
        checked_count(self.posterior_replicates, "posterior_replicates", least=0)
        for size in self.sizes:
            checked_count(size, "sizes", least=3)
        for share in self.shares:
            check_share(share, "shares")
        if not self.cells:
            raise InputError("Give at least one sample size and one share.")
        for cell in self.cells:
            if not 0 < cell.random_rows < cell.rows:
                raise InputError(
                    f"A share of {cell.share:g} of {cell.rows} rows leaves no random or no real "
                    "row. Use larger samples."
                )

    @property
    def cells(self) -> list[Cell]:
        sizes, shares = sorted(set(map(int, self.sizes))), sorted(set(map(float, self.shares)))
        return [Cell(*levels) for levels in product(ITEM_SETS, RESPONDERS, sizes, shares)]


class Task(NamedTuple):
    """Some replicates of one cell, for the five published methods or for the posterior."""

    cell: Cell
    methods: tuple[str, ...]
    replicates: Sequence[int]


def run_task(task: Task, answers: Floats, points: Ints, seed: int) -> tuple[Cell, list[Score]]:
    cell = task.cell
    answers, points = answers[:, ITEM_SETS[cell.items]], points[ITEM_SETS[cell.items]]
    real_rows = cell.rows - cell.random_rows
    random = np.arange(cell.rows) >= real_rows
    levels = list(ITEM_SETS).index(cell.items), list(RESPONDERS).index(cell.responders)
    scores = []
    for replicate in task.replicates:
        # The stream depends on the replicate alone, so the work can be split in any way.
        rng = np.random.default_rng([seed, *levels, cell.rows, cell.random_rows, replicate])
        # Without replacement: a row drawn twice would be part of its own reference.
        real = answers[rng.choice(len(answers), real_rows, replace=False)]
        sample = np.vstack([real, RESPONDERS[cell.responders](cell.random_rows, points, rng=rng)])
        if task.methods == PUBLISHED:
            flags = list(_published_flags(sample, points, rng))
        else:
            flags = [detect.posterior(sample, points, rng=rng).flagged]
        for method, flagged in zip(task.methods, flags, strict=True):
            scores.append(Score(replicate, method, *astuple(detect.metrics(random, flagged))))
    return cell, scores


def _published_flags(sample: Floats, points: Ints, rng: np.random.Generator) -> Iterator[Bools]:
    """MCP, FIAF and SIAS are three rules on the same p-values, which are computed once."""
    yield detect.l1p1(sample, points, rng=rng).flagged
    fiaf = detect.fiaf(sample, points, rng=rng)
    most_common = fiaf.pvalues[:, [fiaf.scales.index(most_common_scale(points))]]
    yield decide(most_common, fiaf.sensitivity, any_flags=False)[0]
    yield fiaf.flagged
    yield decide(fiaf.pvalues, fiaf.sensitivity, any_flags=True)[0]
    yield detect.pwp(sample, points, rng=rng).flagged
