"""The posterior detector from answers to result."""

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Progress, Seed
from mixbias.detect.answers import checked_answers
from mixbias.detect.bayes.copies import Copies
from mixbias.detect.bayes.evidence import FEWEST_ANSWERS, Evidence
from mixbias.detect.bayes.kinds import MODELS
from mixbias.detect.bayes.layout import GAP, Layout, batches
from mixbias.detect.bayes.learning import Judge
from mixbias.detect.bayes.results import PosteriorResult
from mixbias.detect.bayes.rules import Rule
from mixbias.detect.bayes.verdict import SCENARIOS, Verdict, blend
from mixbias.detect.threads import one_blas_thread
from mixbias.errors import check_count
from mixbias.limits import check_limit

LEARNING_ROWS = 3_000
MIXTURE_ROWS = 10_000


def posterior(
    answers: ArrayLike,
    points: ArrayLike,
    *,
    false_flags: float | None = None,
    sensitivity: float | None = None,
    permutations: int = 200,
    rng: Seed = None,
    progress: Progress | None = None,
) -> PosteriorResult:
    """Give each row its probability of having been answered at random."""
    rule = Rule(false_flags, sensitivity)
    check_count("permutations", permutations)
    check_limit("permutations", permutations)
    table, scale = checked_answers(answers, points)
    rng = np.random.default_rng(rng)
    layout = Layout.of(scale)
    codes = layout.encode(table)
    judged = (codes != GAP).sum(axis=1) >= FEWEST_ANSWERS
    copies = Copies.find(layout, codes[judged], rng)

    with one_blas_thread():
        teachers = copies.codes[copies.witnesses[:LEARNING_ROWS]]
        judge = Judge.learn(
            layout, teachers, copies.witness_folds[:LEARNING_ROWS], permutations, rng
        )
        count = len(copies.codes)
        pvalues, chances = np.empty(count), np.empty((count, len(MODELS)))
        for rows in batches(count, int(layout.options.sum())):
            pvalues[rows], chances[rows] = judge.score(copies.codes[rows], copies.folds[rows], rng)
            if progress:
                progress(min(rows.stop, count), count)
        verdict = Verdict.reach(chances[copies.witnesses[:MIXTURE_ROWS]], rng)
        evidence = Evidence(judged, copies.index, blend(chances, verdict.stand_in), verdict)
        drawn = [truth[judged].mean() for truth in evidence.truths(SCENARIOS, rng)]

    probability = evidence.probability()
    share = float(probability[judged].mean())
    low, high = np.quantile(drawn, [0.025, 0.975]).tolist()
    interval = (min(low, share), max(high, share))
    return PosteriorResult(
        probability, evidence.spread(pvalues, 1.0), share, interval, verdict.caveat, rule, evidence
    )
