"""Ways of answering at random, each a probability distribution over a row's answered items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.special import gammaln

from mixbias.arrays import Floats
from mixbias.detect.bayes.data.layout import GAP, Codes, PointScale
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.counts import CLASSES
from mixbias.populations import Binomial, Uniform

SLIP = 0.05  # how often a responder with a fixed habit departs from it
REPEAT = 0.75  # how often one who answers in runs repeats the last answer


@dataclass(frozen=True)
class Kind:
    """`variants` gives log likelihoods (rows, variants); a responder keeps to one of them."""

    habit: str
    variants: Callable[[PointScale, Codes], Floats]
    exchangeable: bool = True


def option_shares(scale: PointScale, responder: type[Uniform | Binomial]) -> Floats:
    """How often such a responder gives each option, none of them quite never."""
    shares = np.bincount(scale.steps, _point_shares(responder, len(scale.steps)))
    return np.maximum(shares, 1e-30, dtype=float)


@cache
def _point_shares(responder: type[Uniform | Binomial], points: int) -> Floats:
    odds = responder(points, items=1).odds(points)
    return np.array(odds / odds.sum(), dtype=float)


def independent(responder: type[Uniform | Binomial], scale: PointScale, codes: Codes) -> Floats:
    logs: Floats = np.log(option_shares(scale, responder))[:, None]
    return np.asarray(scale.counts(codes) @ logs, dtype=float)


def straight(scale: PointScale, codes: Codes) -> Floats:
    """One option for the whole point-scale."""
    shares = (1 - SLIP) * np.eye(scale.options) + SLIP / scale.options
    each = scale.counts(codes) @ np.log(shares) - np.log(scale.options)
    logs: Floats = np.logaddexp.reduce(each, axis=1, keepdims=True)
    return logs


def favourites(scale: PointScale, codes: Codes) -> Floats:
    """Each row has its own shares of the scale's points, from a flat Dirichlet."""
    counts, prior = scale.counts(codes), np.bincount(scale.steps)
    each = (gammaln(counts + prior) - gammaln(prior)).sum(axis=1, keepdims=True)
    logs: Floats = each - gammaln(counts.sum(axis=1, keepdims=True) + prior.sum())
    logs += gammaln(prior.sum())
    return logs


def runs(scale: PointScale, codes: Codes) -> Floats:
    own = codes[:, scale.columns]
    return _following(scale, own, _lagged(own, 1), REPEAT)[:, None]


def patterns(scale: PointScale, codes: Codes) -> Floats:
    """Short cycles such as 1 5 1 5, and stairs that wrap around or turn at the ends."""
    own = codes[:, scale.columns]
    last, top = _lagged(own, 1), scale.options - 1
    onward = top - abs(top - abs(2 * last - _lagged(own, 2)))
    guesses = [_lagged(own, period) for period in (2, 3, 4, 6)]
    guesses += [(last + 1) % (top + 1), (last - 1) % (top + 1), onward]
    # A guess that repeats the last answer is dropped, or rows at a floor would pass for cycles.
    moving = [np.where((guess == last) | (last == GAP), GAP, guess) for guess in guesses]
    return np.column_stack([_following(scale, own, guess, 1 - SLIP) for guess in moving])


def _following(scale: PointScale, own: Codes, guesses: Codes, loyalty: float) -> Floats:
    """Each answer is its guess with probability `loyalty`, and otherwise uniform."""
    guessed = (guesses >= 0) & (own != GAP)
    hits = (guessed & (own == guesses)).sum(axis=1)
    misses, answers = guessed.sum(axis=1) - hits, (own != GAP).sum(axis=1)
    logs: Floats = hits * np.log1p(loyalty * (scale.options - 1)) + misses * np.log1p(-loyalty)
    logs -= answers * np.log(scale.options)
    return logs


def _lagged(codes: Codes, lag: int) -> Codes:
    lagged = np.full_like(codes, GAP)
    lagged[:, lag:] = codes[:, :-lag]
    return lagged


KINDS = [
    Kind("spread evenly over the options", partial(independent, Uniform)),
    Kind("scattered around the middle", partial(independent, Binomial)),
    Kind("drawn from favourite options", favourites),
    Kind("nearly all the same", straight),
    Kind("set in a repeating pattern", patterns, exchangeable=False),
    Kind("repeated in runs", runs, exchangeable=False),
]
SHUFFLED = "like honest ones, but in an order that ignores the items"
SHARED = "drawn from a habit that many rows share, in an order that ignores the items"
HABITS = [SHUFFLED, *(kind.habit for kind in KINDS), *[SHARED] * CLASSES]
UNIFORM, BINOMIAL, FAVOURITES, STRAIGHT = range(4)
EXCHANGEABLE = np.array([kind.exchangeable for kind in KINDS])
# Of `HABITS`, those that nothing but a blind order gives away.
BLIND = np.r_[True, np.arange(len(KINDS)) < STRAIGHT, np.full(CLASSES, True)]
WIDE = np.isin(np.arange(len(HABITS)), [0, 1 + UNIFORM, 1 + FAVOURITES])  # in their answers' spread


def log_kinds(rows: Rows) -> Floats:
    """(kinds, rows) log likelihoods, with each row's answers in the order shown."""
    codes = np.take_along_axis(rows.codes, rows.within_scales, axis=1)
    logs = [np.sum([it.variants(s, codes) for s in rows.layout.scales], axis=0) for it in KINDS]
    return np.array([np.logaddexp.reduce(it, axis=1) - np.log(it.shape[1]) for it in logs])
