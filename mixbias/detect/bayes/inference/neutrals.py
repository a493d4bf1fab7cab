"""Which admitted kinds could instead be honest people in the middle of a trait."""

import numpy as np
from scipy.special import expit

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.data.layout import GAP
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference.mixture import FLOOR, Likelihoods
from mixbias.detect.bayes.inference.selection import DECISIVE, Selection
from mixbias.detect.bayes.models.kinds import BLIND, FAVOURITES, UNIFORM
from mixbias.detect.bayes.models.neutral import neutral_evidence
from mixbias.detect.bayes.models.opposites import any_negative

WIDE = (0, 1 + UNIFORM, 1 + FAVOURITES)  # the kinds with widely spread answers


def neutral_kinds(
    selection: Selection, likelihoods: Likelihoods, rows: Rows, weights: Floats, log_order: Floats
) -> Bools:
    """The kinds whose rows a blind order does not fit decisively better than a neutral one.

    `log_order` is the order evidence (point-scales, consistency, rows). The neutral order replaces
    it on the largest point-scale, if that has reversed items.
    """
    neutral, largest = np.zeros(len(BLIND), bool), rows.layout.scales[0]
    if not (selection.admitted & BLIND).any():
        return neutral
    shares, honest = selection.shares, weights * expit(-likelihoods.log_odds(selection.shares))
    scores = rows.layout.scores(rows.codes)[:, largest.columns]
    gaps = rows.codes[:, largest.columns] == GAP
    if not any_negative(scores, gaps, honest):
        return neutral

    usual, elsewhere = (
        np.logaddexp.reduce(np.log(shares.consistency)[:, None] + scales.sum(axis=0))
        for scales in (log_order, log_order[1:])
    )
    evidence = neutral_evidence(scores, gaps, honest) + elsewhere
    # Neutral people seldom spread their answers widely, so there the usual evidence is trusted
    # once it is decisive. With two options, everyone's answers are spread alike.
    wide = np.minimum(evidence, usual + np.log(DECISIVE)) if largest.options > 2 else evidence
    value = likelihoods.maximize(shares, selection.held)[0]
    kinds = np.flatnonzero(selection.admitted & BLIND).tolist()
    for kind in sorted(kinds, key=lambda it: it in WIDE):
        logs = wide if kind in WIDE else evidence
        rival = likelihoods.times(kind, np.exp(logs.clip(FLOOR / 2, -FLOOR / 2)))
        rival_value = rival.maximize(shares, selection.held)[0]
        if value - rival_value < np.log(DECISIVE):
            neutral[kind], likelihoods, value = True, rival, rival_value
    return neutral
