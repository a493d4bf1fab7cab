"""The exercises of notebooks 8 and 9."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

import mixbias as mb
from mixbias.arrays import Floats

from .checking import Hints, exercise, near
from .theory import equivalent


def icc(mean: Floats, cov: Floats) -> float:
    value: float = 2 * cov[0, 1] / (cov[0, 0] + cov[1, 1])
    return value


@exercise("8.1", "a function of (mean, cov)")
def slope_of_change(function: Callable[[Floats, Floats], float]) -> Hints:
    for seed in range(3):
        first, second = rows = mb.Normal([2, 3], [[2, 0.8], [0.8, 1]]).sample(30, rng=seed).T
        fitted = np.polyfit(first, second - first, 1)[0]
        if not near(yours := function(rows.mean(axis=1), np.cov(rows)), fitted, 1e-9):
            yield (
                f"In one sample you get {yours:.3f}, and least squares gets {fitted:.3f}. Expand "
                "the covariance of the change with the first answer, and divide by its variance."
            )


@exercise("8.2", "a condition on the gaps, as a string")
def pooling_inflates(condition: str) -> Hints:
    given = " and ".join(
        f"var_{side}_0 == 1 and var_{side}_1 == 1 and cov_{side}_0_1 == 1/2" for side in "vc"
    )
    return equivalent(condition, "bias > 0", given=given, names="gap_0, gap_1", statistic=icc)


@exercise("8.3", "a population of two items")
def no_influence(contaminant: mb.Population) -> Hints:
    curve = mb.bias_of(icc, mb.Normal([2.5, 2.5], [[1, 0.5], [0.5, 1]]), contaminant)
    if not near(slope := curve(1e-8) / 1e-8, 0, 1e-3):
        yield f"Its slope at 0 is {slope:.3f}. Choose its moments so that b is zero."
    if abs(bias := curve(0.3)) < 0.01:
        yield f"It has no slope, but its bias at 0.3 is {bias:z.4f}. What makes a large?"


@exercise("9.1", "a probability")
def one_failure(probability: float) -> Hints:
    if not 0 <= probability <= 1:
        raise ValueError
    careless, attentive = (share * f * (1 - f) ** 3 for share, f in ((0.2, 0.5), (0.8, 0.04)))
    if not near(probability, careless / (careless + attentive), 0.0005):
        yield (
            "For each kind of person, multiply their share by their chance of one failure and of "
            "three passes. The passes are evidence too."
        )


@exercise("9.2", "a boolean for each person")
def careful_flags(flags: ArrayLike, result: mb.detect.PosteriorResult) -> Hints:
    chosen = np.asarray(flags)
    if chosen.dtype != bool or chosen.shape != result.flagged.shape:
        raise ValueError
    if (honest := (1 - result.probability[chosen]).sum()) > 0.01 * chosen.sum():
        yield f"{honest / chosen.sum():.1%} of those flags are expected to be attentive people."
    if chosen.sum() < result.decide(false_flags=0.01).flagged.sum():
        yield "More can be flagged: the limit is on the flags' average. See `help(result.decide)`."


@exercise("9.3", "an array shaped like `answers`")
def salvage(salvaged: ArrayLike, answers: Floats, result: mb.detect.PosteriorResult) -> Hints:
    table = np.asarray(salvaged, dtype=float)
    if table.shape != answers.shape:
        raise ValueError
    blank, wanted = np.isnan(table), result.after_onset | (result.onset == 0)[:, None]
    for wrong, fault in ((blank & ~wanted, "is blank"), (wanted & ~blank, "is kept")):
        if wrong.any():
            row, item = np.argwhere(wrong)[0]
            yield f"Row {row} has the onset {result.onset[row]:g}, but its column {item} {fault}."
    if (table != answers)[~blank].any():
        yield "Leave the other answers as they are."
