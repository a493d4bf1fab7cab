"""From p-values to flags, and the reason for each flag."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats
from mixbias.detect.permutation.engine import Outcome
from mixbias.detect.permutation.formulas import fiaf_threshold, sias_threshold

# From the most telling to the least.
REASONS = np.array(
    [
        "The answers fit the other rows no better than when shuffled.",
        "Too few arrangements of the answers were compared to show that they are not random.",
        "Shuffling changes nothing: the answers that it would swap are all the same.",
        "Not tested: a feature is not finite.",
        "Not tested: fewer than two answers to compare.",
        "",
    ],
    dtype=object,
)
NO_BETTER, TOO_FEW, ALL_SAME, NOT_FINITE, NO_ANSWERS, SPARED = range(len(REASONS))


def decide(pvalues: Floats, sensitivity: float, *, any_flags: bool) -> tuple[Bools, float]:
    """Flags and threshold for independent tests (rows, tests): flag if any does, or if all do.

    A missing p-value flags, as in the paper. A test that nobody could take is not counted.
    """
    taken = ~np.isnan(pvalues).all(axis=0)
    tests = pvalues[:, taken] if taken.any() else pvalues[:, :1]
    threshold = (sias_threshold if any_flags else fiaf_threshold)(sensitivity, tests.shape[1])
    flags = ~_below(tests, threshold)
    return np.asarray(flags.any(axis=1) if any_flags else flags.all(axis=1)), threshold


def explain(outcomes: Sequence[Outcome], flagged: Bools, threshold: float) -> NDArray[np.object_]:
    """Each flagged row's reason, from the most telling of the tests that flag it."""
    codes = np.full(len(flagged), SPARED)
    for outcome in outcomes:
        compared = outcome.arrangements
        causes = {
            SPARED: _below(outcome.pvalues, threshold),
            NO_ANSWERS: compared == 0,
            NOT_FINITE: np.isnan(outcome.pvalues),
            ALL_SAME: compared == 1,
            TOO_FEW: ~_below(1 / np.maximum(compared, 1), threshold),
        }
        codes = np.minimum(codes, np.select(list(causes.values()), list(causes), NO_BETTER))
    reasons: NDArray[np.object_] = REASONS.take(np.where(flagged, codes, SPARED))
    return reasons


def _below(pvalues: Floats, threshold: float) -> Bools:
    return pvalues < threshold - 1e-12  # 1 - 0.95 is a little more than 0.05
