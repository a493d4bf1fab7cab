"""The five published methods. They differ in which items they permute together."""

from dataclasses import replace
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Ints
from mixbias.detect.permutation.results import PermutationCloud, PermutationResult
from mixbias.detect.permutation.tester import Options, Tester
from mixbias.errors import InputError, checked_count


def pwp(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Test all items at once, permuting within point-scales (Ilagan and Falk's choice).

    The test fixes the share of random responders that it catches, and does not limit how many
    honest rows it flags. A row that cannot be tested is flagged, with the reason.

    Parameters
    ----------
    answers : (rows, items)
        Coded 1..points and not reversed; NaN is a missing answer.
    points : int or (items,)
        The number of response options.
    permutations : int, default 200
        A row with no more distinct arrangements than this has them all enumerated.
    sensitivity : float, default 0.95
        The share of random responders to flag.
    features : default ("mahalanobis", "correlation")
        Names ("cosine" is the third) or functions `f(arrangements, others)` that return one
        number for each arrangement of a row. Both arguments hold only that row's answered items.
    ideal : sequence of float, optional
        Each feature's value for the most typical row; (0, 1) for a pair of functions.
    rng : seed or Generator, optional
    workers, batch_size : int, optional
        Threads (default: as many as BLAS may use) and rows per batch. Neither changes a p-value.
    progress : callable, optional
        Called with the rows done and their total.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> rising = np.linspace(1.5, 4.5, 20) + rng.normal(0, 0.6, (95, 20))
    >>> answers = np.vstack([rising.round().clip(1, 5), rng.integers(1, 6, (5, 20))])
    >>> np.flatnonzero(pwp(answers, 5, rng=0).flagged)
    array([95, 96, 97, 98, 99])
    """
    tester = Tester(answers, points, **options)
    return tester.single("PWP", tester.points)


def l1p1(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Permute all items together. With mixed point-scales it misses most random responders.

    Arguments are as for `pwp`.
    """
    tester = Tester(answers, points, **options)
    return tester.single("L1P1", np.ones_like(tester.points))


def mcp(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Test only the most common point-scale; of two that tie, the one with more points.

    Arguments are as for `pwp`.
    """
    tester = Tester(answers, points, **options)
    return tester.single("MCP", tester.only(most_common_scale(tester.points)))


def fiaf(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Test each point-scale, and flag if all tests flag. Arguments are as for `pwp`."""
    return Tester(answers, points, **options).by_scale("FIAF", any_flags=False)


def sias(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Test each point-scale, and spare if all tests spare. Arguments are as for `pwp`."""
    return Tester(answers, points, **options).by_scale("SIAS", any_flags=True)


def most_common_scale(points: Ints) -> int:
    counts = np.bincount(points)
    return int(np.flatnonzero(counts == counts.max())[-1])


def permutation_cloud(
    answers: ArrayLike, points: ArrayLike, row: int, **options: Unpack[Options]
) -> PermutationCloud:
    """The features behind `pwp`'s p-value for one row, counted from 0."""
    tester = Tester(answers, points, **options)
    row = checked_count(row, "row", least=0)
    engine = tester.engine(tester.points)
    batches = [batch for batch in engine.batches(None) if row in batch.rows] if engine else []
    if not (engine and batches):
        raise InputError(f"There is no row {row} (counting from 0) with two answers to compare.")
    (cloud,) = engine.clouds(replace(batches[0], rows=np.array([row])))
    return PermutationCloud(
        features=np.concatenate(cloud.features).T,
        distances=np.sqrt(cloud.statistic[0]),
        own=cloud.own,
        names=tuple(getattr(f, "__name__", str(f)) for f in tester.measures.features),
        ideal=tester.measures.ideal,
        pvalue=float(cloud.pvalues[0]),
    )
