"""From p-values to flags, and the reason for each flag."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats
from mixbias.detect.permutation.engine import Outcome
from mixbias.detect.permutation.formulas import fiaf_threshold, sias_threshold

REASONS = np.array(
    [
        "",
        "The answers fit the other rows no better than when shuffled.",
        "Too few arrangements of the answers were compared to show that they are not random.",
        "Shuffling changes nothing: the answers that it would swap are all the same.",
        "Not tested: a feature is not finite.",
        "Not tested: fewer than two answers to compare.",
    ],
    dtype=object,
)


def decide(pvalues: Floats, sensitivity: float, *, any_flags: bool) -> tuple[Bools, float]:
    """Flags and threshold for independent tests (rows, tests): flag if any does, or if all do.

    A missing p-value flags, as in the paper. A test that nobody could take is not counted.
    """
    taken = ~np.isnan(pvalues).all(axis=0)
    tests = pvalues[:, taken] if taken.any() else pvalues[:, :1]
    threshold = (sias_threshold if any_flags else fiaf_threshold)(sensitivity, tests.shape[1])
    flags = ~_below(tests, threshold)
    return (np.logical_or if any_flags else np.logical_and).reduce(flags, axis=1), threshold


def explain(outcomes: Sequence[Outcome], flagged: Bools, threshold: float) -> NDArray[np.object_]:
    """Each flagged row's reason, from the most telling of the tests that flag it."""
    codes = np.full(len(flagged), len(REASONS) - 1)
    for outcome in outcomes:
        compared = outcome.arrangements
        causes = [
            _below(outcome.pvalues, threshold) | (compared == 0),
            np.isnan(outcome.pvalues),
            compared == 1,
            ~_below(1 / np.maximum(compared, 1), threshold),
        ]
        codes = np.minimum(codes, np.select(causes, [5, 4, 3, 2], default=1))
    return REASONS.take(np.where(flagged, codes, 0))


def _below(pvalues: Floats, threshold: float) -> Bools:
    return pvalues < threshold - 1e-12  # 1 - 0.95 is a little more than 0.05
