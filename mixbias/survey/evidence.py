"""What answers show of their own keying and order. Drafts and checks both ask here."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.populations.covariance import weighted_moments
from mixbias.statistics.moments import correlations

# More rows or answers than these change no verdict.
ROWS_SAMPLED, ANSWERS_SAMPLED = 5_000, 1_000_000
SAME_ANSWER_SHARE, LONGEST_CYCLE, FEWEST_REPEATS = 0.8, 12, 4
# More codes than this come from a slider, whose order is not in doubt.
MOST_LIKERT_POINTS = 12
# What another order of codes must add to the items' mean correlation, and what that must reach.
DOUBTFUL_GAIN, CLEAR_GAIN, LEAST_AGREEMENT = 0.01, 0.05, 0.1
RARE = 0.15
# Standard errors by which one item must break the order, among the many pairs of codes compared.
OUT_OF_STEP = 3.5


def sampled_rows(count: int, items: int = 1) -> Ints:
    """Return the indices of enough rows, spread evenly."""
    size = min(count, ROWS_SAMPLED, ANSWERS_SAMPLED // items)
    return np.linspace(0, count - 1, size).astype(np.intp)


def is_straight(answers: Floats, points: Ints) -> Bools:
    """Which rows repeat one answer, and so make items agree whatever they ask."""
    same = np.zeros(len(answers))
    for count in set(points):
        block = np.sort(answers[:, points == count], axis=1)
        # An answer given more than half of the time is the median.
        middle = (~np.isnan(block)).sum(axis=1, keepdims=True) // 2
        same += (block == np.take_along_axis(block, middle, axis=1)).sum(axis=1)
    return np.asarray(same >= SAME_ANSWER_SHARE * (~np.isnan(answers)).sum(axis=1))


def is_cyclic(answers: Floats) -> Bools:
    """Which rows zigzag or climb in a cycle, and so make items agree by their positions."""
    cyclic = np.zeros(len(answers), bool)
    for lag in range(2, LONGEST_CYCLE + 1):
        change = answers[:, lag:] - answers[:, :-lag]
        compared = (~np.isnan(change)).sum(axis=1)
        cyclic |= (compared >= FEWEST_REPEATS) & ((change == 0).sum(axis=1) == compared)
    return cyclic


@dataclass(frozen=True)
class Correlations:
    """Pairwise correlations `r` (items, items), 0 where undefined, and the rows `n` behind each."""

    r: Floats
    n: Floats

    @classmethod
    def of(cls, answers: Floats) -> Correlations:
        cov = weighted_moments(answers, np.ones((len(answers), 1)))[1]
        r = np.nan_to_num(correlations(cov)[..., 0]).clip(-1, 1)
        np.fill_diagonal(r, 1)
        seen = (~np.isnan(answers)).astype(float)
        return cls(r, seen.T @ seen)

    def among(self, items: Ints) -> Correlations:
        return Correlations(self.r[np.ix_(items, items)], self.n[np.ix_(items, items)])

    def mean(self, first: Bools, second: Bools) -> float:
        """Return the mean correlation between two sets of items."""
        return float(self.r[np.ix_(first, second)].mean())

    def z(self, first: Bools, second: Bools) -> float:
        """Return the correlation between two sums of items, in standard errors of Fisher's z."""
        between = np.ix_(first, second)
        variances = [max(self.r[np.ix_(it, it)].sum(), it.sum()) for it in (first, second)]
        r = self.r[between].sum() / np.sqrt(np.prod(variances))
        return float(_standard_errors(r, self.n[between].mean()))

    def item_rest(self, turned: Bools) -> tuple[Floats, Floats]:
        """Return each keyed item's correlation with the rest, and that in standard errors."""
        keyed, others = np.where(np.equal.outer(turned, turned), self.r, -self.r), len(turned) - 1
        shared = keyed.sum(axis=1) - 1
        r = shared / np.sqrt(np.maximum(keyed.sum() - 2 * shared - 1, others))
        return r, _standard_errors(r, (self.n.sum(axis=1) - self.n.diagonal()) / others)

    def minority(self) -> Bools:
        """Return the items that run against most others on the first principal component."""
        against = np.linalg.eigh(self.r)[1][:, -1] < 0
        return ~against if (against.mean(), against[0]) > (0.5, False) else against

    def factors(self) -> int:
        """Count the eigenvalues above the Marchenko-Pastur edge, which unrelated items reach."""
        edge = (1 + np.sqrt(len(self.r) / max(self.n.mean(), 1))) ** 2
        return int((np.linalg.eigvalsh(self.r) > edge).sum())


def _standard_errors(r: Floats, rows: Floats) -> Floats:
    return np.asarray(np.arctanh(np.clip(r, -0.99, 0.99)) * np.sqrt(np.maximum(rows - 3, 0)))


@dataclass(frozen=True)
class Reordering:
    """The `order` of answers in which items agree best, and how much that says against theirs."""

    order: Ints
    is_doubtful: bool
    is_clear: bool


def reordering(answers: Floats, turned: Bools) -> Reordering | None:
    """Search the orders of one scale's answers, of which the items `turned` are reversed.

    People give neighbouring answers to similar items, so items agree best in the true order.
    """
    answers = answers[sampled_rows(*answers.shape)]
    codes = np.unique(answers[answers > 0]).astype(np.intp)
    if len(turned) < 2 or not 3 <= len(codes) <= MOST_LIKERT_POINTS:
        return None
    # People who jump between the two ends make them look like neighbours.
    low, high = (answers == end for end in codes[[0, -1]])
    jumps = np.where(turned, high, low).any(axis=1) & np.where(turned, low, high).any(axis=1)
    answers = answers[~jumps | np.isin(answers, codes[1:-1]).any(axis=1)]
    # Covariances of the codes' indicators, summed over pairs of items and over single items.
    seen, chosen = answers[..., None] > 0, answers[..., None] == codes
    centred = chosen - seen * chosen.sum(axis=0) / seen.sum(axis=0).clip(1)
    own = np.tensordot(centred, centred, ([0, 1], [0, 1]))
    keyed, raw = np.where(turned, -1, 1) @ centred, centred.sum(axis=1)
    between, within = keyed.T @ keyed - own, (len(turned) - 1) * own

    def agreement(order: Ints) -> float:
        scores = np.argsort(order)
        return float(scores @ between @ scores / max(scores @ within @ scores, 1e-9))

    best = start = np.arange(len(codes))
    while True:  # Move one code at a time, while that helps.
        moves = (np.insert(np.delete(best, a), b, best[a]) for a, b in permutations(start, 2))
        if agreement(moved := max(moves, key=agreement)) <= agreement(best) + 0.005:
            break
        best = moved
    best = min(best, best[::-1], key=lambda it: np.triu(it[:, None] > it).sum())
    # A liking for the ends or the middle makes items agree too, as does chance.
    folded = (np.eye(len(codes)) + np.eye(len(codes))[::-1])[1 : (len(codes) + 1) // 2]
    liking = np.linalg.pinv(folded @ within @ folded.T) @ folded @ (raw.T @ raw - own) @ folded.T
    style = np.linalg.eigvals(liking).real.max()
    error = 1 / np.sqrt(max(seen.sum() * (len(turned) - 1) / 2, 1))
    gain = agreement(best) - max(agreement(start), 0)
    # A rare highest code, such as "don't know", changes little even where it is out of place.
    rare_top_moved = best[-1] != start[-1] and chosen[..., -1].sum() < RARE * chosen[..., -2].sum()
    is_doubtful = (gain > DOUBTFUL_GAIN + error / 2 or rare_top_moved) and agreement(best) > style
    is_clear = min(gain, agreement(best) - max(style, LEAST_AGREEMENT)) > CLEAR_GAIN + 3 * error
    return Reordering(codes[best], is_doubtful, is_clear)


def out_of_step(answers: Floats, turned: Bools) -> Bools:
    """Return the items on which a higher code goes with a clearly lower score on the others."""
    signs, codes = np.where(turned, -1, 1), np.unique(answers[answers > 0])
    given = np.ma.masked_invalid(answers)
    keyed = (given - given.mean(axis=0)).filled(0) * signs
    rest = (keyed.sum(axis=1, keepdims=True) - keyed) * signs
    counts = np.array([(answers == code).sum(axis=0) for code in codes]).clip(1e-9)
    means = np.array([(rest * (answers == code)).sum(axis=0) for code in codes]) / counts
    errors = rest.std(axis=0) * np.sqrt(1 / counts[1:] + 1 / counts[:-1])
    return np.asarray((-np.diff(means, axis=0) > OUT_OF_STEP * errors).any(axis=0))
