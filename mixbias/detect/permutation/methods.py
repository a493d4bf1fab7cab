"""The five published methods. They differ in which items they permute together."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Ints
from mixbias.detect.permutation.results import PermutationCloud, PermutationResult
from mixbias.detect.permutation.tester import Options, Tester
from mixbias.errors import InputError, checked_count


def pwp(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Permute within point-scales (PWP): one test of all items, and Ilagan and Falk's choice.

    A row and each shuffle of it get features, by comparison with the other rows. With T the
    Mahalanobis distance of the features from their ideal,

        p = (1 + shuffles whose T is at most the row's) / (1 + permutations),

    and the row is flagged if p >= 1 - sensitivity. So the test fixes the share of random responders
    that it catches, and does not limit how many honest rows it flags. A row that cannot be tested
    is flagged, with the reason.

    Parameters
    ----------
    answers : (rows, items)
        Coded 1..points and not reversed; NaN is a missing answer.
    points : int or (items,)
        The number of response options.
    permutations : int, default 200
        Shuffles of each row. A row with no more distinct ones than this has them all enumerated.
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
        Called with the tests done and their total.

    Returns
    -------
    PermutationResult
        With one p-value for each row.

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.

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
    """The original test, which permutes all items together and flags if p >= 1 - sensitivity.

    On one point-scale it equals `pwp`. On several it can miss most random responders.

    Parameters
    ----------
    answers, points, **options
        As for `pwp`.

    Returns
    -------
    PermutationResult
        With one p-value for each row.

    References
    ----------
    Ilagan, M. J., & Falk, C. F. (2024). Model-agnostic unsupervised detection of bots in a
    Likert-type questionnaire. Behavior Research Methods, 56, 5068-5085.
    """
    tester = Tester(answers, points, **options)
    return tester.single("L1P1", np.ones_like(tester.points))


def mcp(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Test only the most common point-scale (MCP), and flag if p >= 1 - sensitivity.

    Of two point-scales with as many items, it takes the one with more points.

    Parameters
    ----------
    answers, points, **options
        As for `pwp`.

    Returns
    -------
    PermutationResult
        With one p-value for each row.

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.
    """
    tester = Tester(answers, points, **options)
    return tester.single("MCP", tester.only(most_common_scale(tester.points)))


def fiaf(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Flag if all flag (FIAF): test each of the K point-scales on its own.

    A row is flagged if every p >= 1 - sensitivity^(1/K).

    Parameters
    ----------
    answers, points, **options
        As for `pwp`.

    Returns
    -------
    PermutationResult
        With a p-value for each row and point-scale.

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.
    """
    return Tester(answers, points, **options).by_scale("FIAF", any_flags=False)


def sias(answers: ArrayLike, points: ArrayLike, **options: Unpack[Options]) -> PermutationResult:
    """Spare if all spare (SIAS): test each of the K point-scales on its own.

    A row is flagged if any p >= (1 - sensitivity)^(1/K).

    Parameters
    ----------
    answers, points, **options
        As for `pwp`.

    Returns
    -------
    PermutationResult
        With a p-value for each row and point-scale.

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.
    """
    return Tester(answers, points, **options).by_scale("SIAS", any_flags=True)


def most_common_scale(points: Ints) -> int:
    """The number of points that most items have; of two that tie, the larger."""
    counts = np.bincount(points)
    return int(np.flatnonzero(counts == counts.max())[-1])


def permutation_cloud(
    answers: ArrayLike, points: ArrayLike, row: int, **options: Unpack[Options]
) -> PermutationCloud:
    """The features of one row and of its shuffles, from which `pwp` takes its p-value.

    Parameters
    ----------
    answers, points, **options
        As for `pwp`. The same seed gives the same p-value.
    row : int
        Counting from 0.

    Returns
    -------
    PermutationCloud
        `mixbias.plots.permutation_cloud` draws it.

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.
    """
    tester = Tester(answers, points, **options)
    row = checked_count(row, "row", least=0)
    engine = tester.engine(tester.points)
    batch = None
    if engine and row < len(tester.answers):
        batch = next(engine.batches(None, among=slice(row, row + 1)), None)
    if engine is None or batch is None:
        raise InputError(f"There is no row {row} (counting from 0) with two answers to compare.")
    (cloud,) = engine.clouds(batch)
    return PermutationCloud(
        features=np.concatenate(cloud.features).T,
        distances=np.sqrt(cloud.statistic[0]),
        own=cloud.own,
        names=tuple(getattr(f, "__name__", str(f)) for f in tester.measures.features),
        ideal=tester.measures.ideal,
        pvalue=float(cloud.pvalues[0]),
    )
