"""Why each row is flagged or spared, in words: what its answers show, then its checks and times."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.data.sample import Sample
from mixbias.detect.bayes.inference.side import log_paces

FEWEST_JUDGED = 3  # answers
DOUBTFUL = 0.2  # a probability from which a spared row is not called plausible
FAST = np.log(2 / 3)  # a pace worth a mention; it decides no flag

Texts = NDArray[np.object_]


class Findings(NamedTuple):
    probability: Floats
    pvalues: Floats
    flagged: Bools
    judged: Bools
    onset: Floats
    habits: Texts  # how each row's answers look, supposing that it is careless
    conclusive: bool


def reasons(found: Findings, sample: Sample) -> Texts:
    probability, flagged = found.probability, found.flagged
    texts = np.empty(len(probability), dtype=object)
    texts[:] = "The answers fit the honest pattern"
    texts[found.pvalues >= 0.05] = "The answers are plausible, though their order shows little"
    texts[probability > DOUBTFUL] = "The answers could be honest or random"
    if not found.conclusive:
        texts[:] = "This sample cannot tell whether the answers are honest"
    texts[probability > 0.5] = "The answers look random, but not enough for this rule"
    texts[flagged] = "The answers fit the other rows no better than when shuffled"
    likely = flagged & (probability > 0.5)
    texts[likely] = "The answers look " + found.habits[likely]

    suspected = flagged | (probability > (DOUBTFUL if found.conclusive else 0.5))
    rows = np.flatnonzero(found.judged & (suspected | (sample.checks == 1).any(axis=1)))
    if sample.checks.size or sample.seconds.size:
        for row, paces in zip(rows.tolist(), log_paces(sample.seconds)[rows], strict=True):
            times = _times(sample, row, paces, found.onset[row]) if suspected[row] else ""
            texts[row] = "; ".join(filter(None, [texts[row], _checks(sample.checks[row]), times]))
    texts[~found.judged] = f"Not judged: fewer than {FEWEST_JUDGED} answers"
    return np.asarray(texts + ".", dtype=object)


def _checks(checks: Floats) -> str:
    failed, seen = int(np.nansum(checks)), int(np.isfinite(checks).sum())
    return f"failed {failed} of {seen} {'check' if seen == 1 else 'checks'}" if failed else ""


def _times(sample: Sample, row: int, paces: Floats, onset: float) -> str:
    seconds, timed = sample.seconds[row], np.isfinite(paces)
    if paces.shape == sample.points.shape:  # one time for each item
        skipped = int(np.nan_to_num(onset))
        timed &= sample.answered_before(np.array([row]))[0] >= skipped
        if not timed.any() or np.median(paces[timed]) > FAST:
            return ""
        since = f" from item {skipped + 1}" if skipped else ""
        return f"{np.median(seconds[timed]):.1f} s an item{since}"
    if not timed.any():
        return ""
    start = np.flatnonzero(paces > FAST).max(initial=-1) + 1
    if start and timed[start:].sum() > 1:
        return f"{np.exp(np.nanmean(paces[start:])):.0%} of the usual time from page {start + 1}"
    if np.nanmean(paces) > FAST:
        page = np.nanargmin(paces)
        fastest = f"{np.exp(paces[page]):.0%} of the usual time on page {page + 1}"
        return fastest if paces[page] < FAST else ""
    usual = f"{np.exp(np.nanmean(paces)):.0%} of the usual time"
    each = seconds.sum() / np.isfinite(sample.answers[row]).sum()
    return f"{each:.1f} s an item, {usual}" if timed.all() else usual
