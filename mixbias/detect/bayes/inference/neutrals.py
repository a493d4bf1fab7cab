"""Whether those who seem to answer at random could be honest people in the middle of a trait.

The honest model is at its worst for them, and they may be many. So answers count as blind only if
they fit that decisively better than they fit a neutral order.
"""

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference.mixture import FLOOR, Likelihoods, Shares
from mixbias.detect.bayes.inference.selection import DECISIVE, Selection, allowance
from mixbias.detect.bayes.models.kinds import BLIND, WIDE
from mixbias.detect.bayes.models.traits import Traits

NEUTRAL_MISFIT = 0.1  # as `selection.MISFIT`, for the neutral order


def neutral_kinds(
    selection: Selection,
    likelihoods: Likelihoods,
    rows: Rows,
    honest: Floats,
    log_order: Floats,
    opposites: bool,
) -> Bools:
    """The admitted kinds that could be neutral on the largest point-scale.

    `log_order` is the order evidence (point-scales, consistency, rows).
    """
    neutral, shares = np.zeros(len(BLIND), bool), selection.shares
    if not (selection.admitted & BLIND).any():
        return neutral
    scores, gaps = rows.by_scale()[0]
    traits = Traits.fit(scores, gaps, honest)
    usual, elsewhere = (
        np.logaddexp.reduce(np.log(shares.consistency)[:, None] + scales.sum(axis=0))
        for scales in (log_order, log_order[1:])
    )
    evidence = traits.log_evidence(scores, gaps)[0] + elsewhere
    # The usual evidence is trusted once it is decisive, except where it errs most: on opposed
    # items, for answers with a narrow spread, as all are with two options.
    capped = np.minimum(evidence, usual + np.log(DECISIVE))
    trusted = (WIDE & (rows.layout.options[0] > 2)) | (not opposites)
    for kind in np.flatnonzero(selection.admitted & BLIND):
        own, logs = np.arange(len(BLIND)) == kind, capped if trusted[kind] else evidence
        neutral[kind] = could_be_neutral(likelihoods, shares, own, logs, traits.neutral_share)
    return neutral


def could_be_neutral(
    likelihoods: Likelihoods, shares: Shares, kinds: Bools, evidence: Floats, expected: float = 1
) -> bool:
    """Whether the `kinds` fit about as well in a neutral order, whose log `evidence` is given.

    The share of neutral people has an exponential prior with the mean `expected`, which can rule
    them out only where the answers lean the same way.
    """
    rival = likelihoods.times(kinds, np.exp(evidence.clip(FLOOR / 2, -FLOOR / 2)))
    gain = likelihoods.step(shares)[0] - rival.step(shares)[0]
    share = likelihoods.expected(shares.kinds)[kinds].sum()
    needed = np.log(DECISIVE) + allowance(NEUTRAL_MISFIT, len(likelihoods), share)
    return bool(gain < max(needed - share / expected, 1))
