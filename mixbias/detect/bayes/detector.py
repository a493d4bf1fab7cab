"""The posterior detector, from answers to result."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mixbias.arrays import Ints, Progress, Seed
from mixbias.detect.bayes.data.copies import copies
from mixbias.detect.bayes.data.layout import GAP, Layout
from mixbias.detect.bayes.data.rows import FOLDS, Rows, training_rows
from mixbias.detect.bayes.data.sample import Sample
from mixbias.detect.bayes.inference.caveats import FEWEST_ROWS
from mixbias.detect.bayes.inference.posterior import JudgedRows, Posterior
from mixbias.detect.bayes.inference.side import Side
from mixbias.detect.bayes.pvalues import PermutationTest
from mixbias.detect.bayes.reasons import FEWEST_JUDGED
from mixbias.detect.bayes.results import PosteriorResult
from mixbias.detect.bayes.rules import Rule
from mixbias.errors import checked_count
from mixbias.limits import check_limit
from mixbias.threads import batches, one_blas_thread


def posterior(
    answers: ArrayLike,
    points: ArrayLike,
    *,
    checks: ArrayLike | None = None,
    seconds: ArrayLike | None = None,
    order: ArrayLike | None = None,
    group: ArrayLike | None = None,
    false_flags: float | None = None,
    sensitivity: float | None = None,
    permutations: int = 200,
    rng: Seed = None,
    progress: Progress | None = None,
) -> PosteriorResult:
    """Give each row its probability of being careless, throughout or from some item on.

    From answers alone it finds only people whose answers ignore the items; checks and times show
    more. When the questionnaire is too short or too uniform to tell, the result's `caveat` says so.

    The sample is a finite mixture of honest people and kinds of random responder, fitted by EM,
    and the probability follows from Bayes' rule::

        P(random | x) = sum_k w_k W_k(x) / (w_0 F(x) L(x) + sum_k w_k W_k(x))

    F is the probability of the row's option counts, L the evidence in their order, and W_k the
    probability of the row under kind k. By default a row is flagged when it is more likely careless
    than not, which makes the fewest errors. `false_flags` or `sensitivity` chooses another rule.

    Parameters
    ----------
    answers : (rows, items)
        Coded 1..points and not reversed, with the items in the order asked; NaN is a gap.
    points : int or (items,)
        The number of response options.
    checks : (rows, checks), optional
        1 where an attention check was failed, 0 where it was passed, and NaN if it was not seen.
    seconds : (rows,) or (rows, pages), optional
        Response times: one total, or one for each page or item. NaN and 0 are not known.
    order : (rows, items), optional
        When each item was shown, counting from 1, if that differs from the columns' order.
    group : (rows,), optional
        Labels of arms, sites or waves, which may then differ in their items' means.
    false_flags : float, optional
        Flag the likeliest rows only while at most this share of the flags is expected to be honest.
    sensitivity : float, optional
        Flag this share of random responders, as `pwp` does, however many honest rows that costs.
    permutations : int, default 200
    rng : seed or Generator, optional
        Both are for the p-values alone. Nothing else in the result depends on them.
    progress : callable, optional
        Called with the distinct rows scored and their total.

    Returns
    -------
    PosteriorResult

    References
    ----------
    Ilagan, M. J., & Falk, C. F. (2024). Model-agnostic unsupervised detection of bots in a
    Likert-type questionnaire. Behavior Research Methods, 56, 5068-5085.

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
    sample = Sample.checked(answers, points, checks, seconds, order, group)
    rng = np.random.default_rng(rng)

    layout = Layout.of(sample.answers, sample.points)
    codes = layout.encode(sample.answers)
    judged = (codes != GAP).sum(axis=1) >= FEWEST_JUDGED
    pvalues = np.ones(len(judged))
    if judged.sum() < FEWEST_ROWS:
        return PosteriorResult.of(sample, judged, None, pvalues, rule)

    shown = _shown(sample, layout, np.flatnonzero(judged))
    rows, places = Rows.distinct(layout, codes[judged], sample.groups[judged], shown)
    fitted, side = training_rows(places), Side.of(sample.checks[judged], sample.seconds[judged])
    with one_blas_thread() as workers:
        training = places[fitted]
        central, weights = copies(layout, rows.codes[training])
        # Copies share a fold, so that none is scored by a model that has seen another.
        folds = rng.integers(FOLDS, size=len(rows))
        for each in (folds, rows.folds):
            each[training] = each[training[central]]
        test = PermutationTest.fit(rows[training], folds[training], weights, permutations, rng)
        pvalues[judged] = test.pvalues(rows, folds, workers)[places]
        found = Posterior.fit(JudgedRows(rows, places, fitted, side, workers, progress), weights)
        return PosteriorResult.of(sample, judged, found, pvalues, rule)


def _shown(sample: Sample, layout: Layout, rows: Ints) -> NDArray[np.int16] | None:
    """The columns of codes in the order in which each row saw them, if that is its own."""
    if sample.positions is None:
        return None
    columns = np.full(len(sample.points), -1, dtype=np.int16)
    columns[layout.items] = np.arange(len(layout.items))
    shown = np.empty((len(rows), len(layout.items)), dtype=np.int16)
    for batch in batches(*shown.shape):
        every = columns[sample.sequence(rows[batch])]
        shown[batch] = every[every >= 0].reshape(len(every), -1)
    return None if (shown == columns[columns >= 0]).all() else shown
