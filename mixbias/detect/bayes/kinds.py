"""Ways of answering at random, each a probability distribution over a row's answered items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import binom, gammaln

from mixbias.arrays import Floats
from mixbias.detect.bayes.layout import GAP, Codes, Layout, Scale


@dataclass(frozen=True)
class Kind:
    """`log_chance(layout, codes)` gives one number per row; `habit` completes a reason."""

    habit: str
    log_chance: Callable[[Layout, Codes], Floats]


def log_coin_tosses(layout: Layout, codes: Codes, *, uniform: bool) -> Floats:
    """Independent answers, uniform or from a fair binomial."""
    total = np.zeros(len(codes))
    for scale in layout.scales:
        points = len(scale.steps)
        shares = _pooled(scale, None if uniform else binom(points - 1, np.arange(points)))
        total += np.r_[np.log(shares), 0][codes[:, scale.columns]].sum(axis=1)
    return total


def log_favourites(layout: Layout, codes: Codes, spread: float) -> Floats:
    """Each row has its own option shares, from a Dirichlet: a small `spread` means few options."""
    total = np.zeros(len(codes))
    for scale in layout.scales:
        counts = scale.chosen(codes.T).sum(axis=1).astype(np.intp)
        possible = np.arange(len(scale.columns) + 1)
        each, every = (gammaln(possible + a) - gammaln(a) for a in (spread, spread * scale.options))
        total += each[counts].sum(axis=0) - every[counts.sum(axis=0)]
    return total


def log_repeats(layout: Layout, codes: Codes, chance: float) -> Floats:
    """With some `chance` an answer repeats the one before it; otherwise it is uniform."""
    total = np.zeros(len(codes))
    for scale in layout.scales:
        own = codes[:, scale.columns]
        answered = own != GAP
        pairs = answered[:, 1:] & answered[:, :-1]
        repeats = (pairs & (own[:, 1:] == own[:, :-1])).sum(axis=1)
        total += repeats * np.log(1 - chance + chance * scale.options)
        total += (pairs.sum(axis=1) - repeats) * np.log(1 - chance)
        total -= answered.sum(axis=1) * np.log(scale.options)
    return total


def _pooled(scale: Scale, weights: Floats | None) -> Floats:
    """Each option's share of the weights of the points that it stands for."""
    sums = np.bincount(scale.steps, weights)
    shares: Floats = sums / sums.sum()
    return shares


KINDS = [
    Kind("spread evenly over the options", partial(log_coin_tosses, uniform=True)),
    Kind("scattered around the middle option", partial(log_coin_tosses, uniform=False)),
    Kind("nearly all the same", partial(log_favourites, spread=0.03)),
    *(
        Kind("drawn from favourite options", partial(log_favourites, spread=spread))
        for spread in (0.4, 1.0, 3.0)
    ),
    *(Kind("repeated in runs", partial(log_repeats, chance=chance)) for chance in (0.5, 0.8)),
]


def log_kinds(layout: Layout, codes: Codes) -> Floats:
    """(rows, kinds) log chances under each of `KINDS`."""
    return np.column_stack([kind.log_chance(layout, codes) for kind in KINDS])
