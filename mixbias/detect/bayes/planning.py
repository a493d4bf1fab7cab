"""Asking in advance, from pilot data, how well detection would work."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Ints, Seed
from mixbias.detect import responders
from mixbias.detect.answers import checked_answers
from mixbias.detect.bayes.detector import posterior
from mixbias.detect.scoring import metrics
from mixbias.errors import InputError, check_share, checked_count

FEWEST_ROWS = 20
MOST_ROWS = 3_000  # detection hardly improves beyond this


@dataclass(frozen=True)
class Performance:
    """Means over the trials with one kind of responder."""

    sensitivity: float
    specificity: float
    share_error: float
    interval_width: float
    conclusive: float


@dataclass(frozen=True, repr=False)
class DetectionPlan:
    """How `posterior` did on samples of `rows` rows, of which `share` were made random."""

    rows: int
    share: float
    forecasts: dict[str, Performance]

    def __repr__(self) -> str:
        lines = [
            f"With {self.share:.0%} of {self.rows:,} rows random:",
            "responders  random found  honest spared  share error  interval width  conclusive",
        ]
        lines += [
            f"{name:<10}{each.sensitivity:14.1%}{each.specificity:15.1%}{each.share_error:13.1%}"
            f"{each.interval_width:16.1%}{each.conclusive:12.0%}"
            for name, each in self.forecasts.items()
        ]
        return "\n".join(lines)


def plan_detection(
    pilot: ArrayLike,
    points: ArrayLike,
    *,
    rows: int | None = None,
    share: float = 0.1,
    replicates: int = 5,
    rng: Seed = None,
) -> DetectionPlan:
    """Try `posterior` on pilot rows mixed with four kinds of random responder.

    No honest rows are invented: a study larger than the pilot can fill is tried at the size that
    it can fill, and should do at least as well. Pilot rows that look random are left out first.

    Parameters
    ----------
    pilot, points
        As the `answers` and `points` of `posterior`.
    rows : int, optional
        The size of the planned study.
    share : float, default 0.1
        The share of random responders to plan for.
    replicates : int, default 5
        Trials with each kind of responder.
    rng : seed or Generator, optional

    Returns
    -------
    DetectionPlan
        For each kind of responder, the share of random rows found and of honest rows spared, the
        share's error and its interval's width, and how often the sample could tell.
    """
    check_share(share, "share")
    replicates = checked_count(replicates, "replicates")
    table, scale = checked_answers(pilot, points)
    rng = np.random.default_rng(rng)
    first = posterior(table, scale, permutations=1)
    honest = table[first.judged & ~first.flagged]
    if len(honest) < FEWEST_ROWS:
        raise InputError(f"A plan needs {FEWEST_ROWS} usable pilot rows, not {len(honest)}.")
    size = min(int(len(honest) / (1 - share)), MOST_ROWS)
    if rows is not None:
        rows = checked_count(rows, "rows", least=FEWEST_ROWS)
        size = min(size, rows)
    count = min(max(1, round(share * size)), size - 1)

    makers: dict[str, Callable[[Floats], Floats]] = {
        "uniform": lambda _: responders.uniform_responders(count, scale, rng=rng),
        "binomial": lambda _: responders.binomial_responders(count, scale, rng=rng),
        "favourite": lambda _: responders.favourite_responders(count, scale, rng=rng),
        "shuffled": lambda models: responders.shuffled_responders(models, scale, rng=rng),
    }
    forecasts = {}
    for name, make in makers.items():
        trials = []
        for _ in range(replicates):
            models = rng.choice(honest, count)
            random = make(models)
            if name != "shuffled":
                random[np.isnan(models)] = np.nan
            trials.append(_trial(random, rng.permutation(honest)[: size - count], scale, rng))
        forecasts[name] = Performance(*np.mean(trials, axis=0).tolist())
    return DetectionPlan(size, count / size, forecasts)


def _trial(random: Floats, honest: Floats, points: Ints, rng: np.random.Generator) -> list[float]:
    truth = np.arange(len(random) + len(honest)) < len(random)
    result = posterior(np.vstack([random, honest]), points, permutations=1)
    score, (low, high) = metrics(truth, result.flagged), result.share_interval
    error = abs(result.share - float(truth.mean()))
    return [score.sensitivity, score.specificity, error, high - low, result.conclusive]
