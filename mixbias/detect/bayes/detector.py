"""The posterior detector, from answers to result."""

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Progress, Seed
from mixbias.detect.answers import checked_answers
from mixbias.detect.bayes.copies import Copies
from mixbias.detect.bayes.evidence import FEWEST_ANSWERS, Evidence
from mixbias.detect.bayes.kinds import MODELS
from mixbias.detect.bayes.layout import GAP, Layout
from mixbias.detect.bayes.learning import Judge
from mixbias.detect.bayes.results import PosteriorResult
from mixbias.detect.bayes.rules import Rule
from mixbias.detect.bayes.verdict import Verdict, blend
from mixbias.errors import checked_count
from mixbias.limits import check_limit
from mixbias.threads import batches, in_threads, one_blas_thread

# Larger samples are fitted on this many random rows, and all of their rows are scored.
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
    """Give each row its probability of having been answered at random.

    It cannot find people who read the items while hurrying, nor bots that answer coherently. When
    the questionnaire is too short or too uniform to tell, the result's `caveat` says so.

    By default a row is flagged when it is more likely random than not, which makes the fewest
    errors. `false_flags` or `sensitivity` chooses another rule.

    Parameters
    ----------
    answers : (rows, items)
        Coded 1..points and not reversed, with the items in the order asked; NaN is a gap.
    points : int or (items,)
        The number of response options.
    false_flags : float, optional
        Flag the likeliest rows only while at most this share of the flags is expected to be honest.
    sensitivity : float, optional
        Flag this share of random responders, as `pwp` does, however many honest rows that costs.
    permutations : int, default 200
    rng : seed or Generator, optional
    progress : callable, optional
        Called with the distinct rows scored and their total.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> rising = np.linspace(1.5, 4.5, 20) + rng.normal(0, 0.6, (95, 20))
    >>> answers = np.vstack([rising.round().clip(1, 5), rng.integers(1, 6, (5, 20))])
    >>> result = posterior(answers, 5, rng=0)
    >>> np.flatnonzero(result.flagged), round(result.share, 2)
    (array([95, 96, 97, 98, 99]), 0.05)
    """
    rule = Rule(false_flags, sensitivity)
    permutations = checked_count(permutations, "permutations")
    check_limit("permutations", permutations)
    table, scale = checked_answers(answers, points)
    rng = np.random.default_rng(rng)

    layout = Layout.of(scale)
    codes = layout.encode(table)
    answered = (codes != GAP).sum(axis=1)
    judged = answered >= FEWEST_ANSWERS
    copies = Copies.find(layout, codes[judged], rng)
    with one_blas_thread() as workers:
        pvalues, chances = _score(layout, copies, permutations, rng, workers, progress)
        length = float(answered[judged].sum() / max(1, judged.sum()))
        # Here every copy counts: a random row that was pasted 50 times is 50 random rows.
        verdict = Verdict.reach(chances[rng.permutation(copies.index)[:MIXTURE_ROWS]], length, rng)
        evidence = Evidence(judged, copies.index, blend(chances, verdict.stand_in), verdict)
        share, interval = evidence.share(rng)
    return PosteriorResult(
        evidence.probability(), evidence.spread(pvalues, 1.0), share, interval, rule, evidence
    )


def _score(
    layout: Layout,
    copies: Copies,
    permutations: int,
    rng: np.random.Generator,
    workers: int,
    progress: Progress | None,
) -> tuple[Floats, Floats]:
    """Each distinct row's p-value, and its chances under every model."""
    count = len(copies.codes)
    pvalues, chances = np.empty(count), np.empty((count, len(MODELS)))
    if not count:
        return pvalues, chances
    teachers, folds = copies.witnesses[:LEARNING_ROWS], copies.witness_folds[:LEARNING_ROWS]
    judge = Judge.learn(layout, copies.codes[teachers], folds, permutations, rng)
    by_fold, marks = np.argsort(copies.folds, kind="stable"), rng.random(count)

    def score(batch: slice) -> int:
        rows = by_fold[batch]
        pvalues[rows], chances[rows] = judge.score(
            copies.codes[rows], copies.folds[rows], marks[rows]
        )
        return int(batch.stop)

    tasks = batches(count, max(permutations, int(layout.options.sum())))
    for done in in_threads(score, tasks, workers):
        if progress:
            progress(done, count)
    return pvalues, chances
