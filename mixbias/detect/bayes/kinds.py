"""Ways of answering at random, each a probability distribution over a row's answered items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy.special import binom, gammaln, xlogy

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.layout import GAP, Codes, Layout, Scale

GIVING_UP = (0.3, 0.45, 0.6)  # how far in a responder may turn from honest to uniform
SLIP = 0.05  # how often a responder with a fixed habit departs from it


@dataclass(frozen=True)
class Block:
    """The answers (rows, items) on one point-scale, and their counts (rows, options)."""

    scale: Scale
    codes: Codes
    counts: Ints

    @classmethod
    def split(cls, layout: Layout, codes: Codes) -> list[Self]:
        return [
            cls(scale, codes[:, scale.columns], scale.chosen(codes.T).sum(axis=1).T.astype(np.intp))
            for scale in layout.scales
        ]


@dataclass(frozen=True)
class Kind:
    """A way of answering.

    `variants` gives log chances (rows, variants); a responder keeps to one, picked at random.
    A `distinctive` kind is one that no group of honest people resembles; a `natural` kind is one
    that some do, such as those at the floor of a symptom scale.
    """

    habit: str
    variants: Callable[[Block], Floats]
    distinctive: bool = False
    natural: bool = False

    def log_chance(self, blocks: list[Block]) -> Floats:
        logs = np.sum([self.variants(block) for block in blocks], axis=0)
        total: Floats = np.logaddexp.reduce(logs, axis=1) - np.log(logs.shape[1])
        return total


def independent(block: Block, weights: Floats) -> Floats:
    """Answers drawn one by one, with `weights` (variants, points) on the scale's points."""
    sums = weights @ np.equal.outer(block.scale.steps, np.arange(block.scale.options))
    shares = sums / sums.sum(axis=1, keepdims=True)
    logs: Floats = block.counts @ np.log(shares.clip(1e-30)).T
    return logs


def uniform(block: Block) -> Floats:
    return independent(block, np.ones((1, len(block.scale.steps))))


def binomial(block: Block, levels: tuple[float, ...]) -> Floats:
    heads, level = np.arange(len(block.scale.steps)), np.array(levels)[:, None]
    logs = xlogy(heads, level) + xlogy(heads[::-1], 1 - level)
    return independent(block, binom(heads[-1], heads) * np.exp(logs))


def extremes(block: Block) -> Floats:
    weights = np.full((1, len(block.scale.steps)), SLIP / len(block.scale.steps))
    weights[:, [0, -1]] = 0.5
    return independent(block, weights)


def favourites(block: Block, spread: float) -> Floats:
    """Each row has its own option shares, from a Dirichlet: a small `spread` means few options."""
    possible = np.arange(block.codes.shape[1] + 1)
    each, every = (
        gammaln(possible + a) - gammaln(a) for a in spread * np.r_[1, block.scale.options]
    )
    logs: Floats = each[block.counts].sum(axis=1) - every[block.counts.sum(axis=1)]
    return logs[:, None]


def runs(block: Block, loyalty: float) -> Floats:
    return _following(block, _lagged(block.codes, 1), loyalty)[:, None]


def patterns(block: Block) -> Floats:
    """Short cycles such as 1 5 1 5, and stairs that wrap around or turn at the ends."""
    last, top = _lagged(block.codes, 1), block.scale.options - 1
    onward = top - abs(top - abs(2 * last - _lagged(block.codes, 2)))
    guesses = [_lagged(block.codes, period) for period in (2, 3, 4, 6)]
    guesses += [(last + 1) % (top + 1), (last - 1) % (top + 1), onward]
    # A guess that repeats the last answer is dropped, or rows at a floor would pass for cycles.
    moving = [np.where((guess == last) | (last == GAP), GAP, guess) for guess in guesses]
    return np.column_stack([_following(block, guess, 1 - SLIP) for guess in moving])


def _following(block: Block, guesses: Codes, loyalty: float) -> Floats:
    """Each answer is its guess with chance `loyalty`, and otherwise uniform."""
    options, guessed = block.scale.options, (guesses >= 0) & (block.codes != GAP)
    hits = (guessed & (block.codes == guesses)).sum(axis=1)
    misses, answers = guessed.sum(axis=1) - hits, block.counts.sum(axis=1)
    logs: Floats = hits * np.log1p(loyalty * (options - 1)) + misses * np.log1p(-loyalty)
    logs -= answers * np.log(options)
    return logs


def _lagged(codes: Codes, lag: int) -> Codes:
    lagged = np.full_like(codes, GAP)
    lagged[:, lag:] = codes[:, :-lag]
    return lagged


AROUND, FAVOURED = "scattered around one level", "drawn from favourite options"
KINDS = [
    Kind("spread evenly over the options", uniform, distinctive=True),
    Kind("scattered around the middle", partial(binomial, levels=(0.5,)), distinctive=True),
    Kind("set in a repeating pattern", patterns, distinctive=True),
    Kind("split at random between the two ends", extremes),
    Kind(FAVOURED, partial(favourites, spread=3.0)),
    Kind(FAVOURED, partial(favourites, spread=1.0), natural=True),
    Kind(FAVOURED, partial(favourites, spread=0.4), natural=True),
    Kind("nearly all the same", partial(favourites, spread=0.03), natural=True),
    Kind(AROUND, partial(binomial, levels=tuple(np.arange(1, 10) / 10)), natural=True),
    *(Kind(AROUND, partial(binomial, levels=(at,)), natural=True) for at in (0.2, 0.35, 0.65, 0.8)),
    *(Kind("repeated in runs", partial(runs, loyalty=often), natural=True) for often in (0.5, 0.8)),
]

# The models of a mixture: honest people, their shuffles, those who give up, then `KINDS`.
HONEST, SHUFFLED, UNIFORM = 0, 1, 3
MODELS = np.arange(3 + len(KINDS))
DISTINCTIVE = np.array([False, False, True, *(kind.distinctive for kind in KINDS)])
NATURAL = np.array([True, True, False, *(kind.natural for kind in KINDS)])
HABITS = [
    "honest",
    "like honest ones, but in an order that ignores the items",
    "honest at first and random after that",
    *(kind.habit for kind in KINDS),
]


def log_kinds(layout: Layout, codes: Codes, honest: Floats) -> Floats:
    """Log chances of giving up and of each of `KINDS`, from each answer's `honest` log chance."""
    blocks, guessing = Block.split(layout, codes), -np.log(layout.options) * (codes != GAP)
    cuts = (np.array(GIVING_UP) * codes.shape[1]).astype(np.intp)
    leads = np.cumsum(honest - guessing, axis=1)[:, cuts]
    giving_up = guessing.sum(axis=1) + np.logaddexp.reduce(leads, axis=1) - np.log(len(cuts))
    return np.column_stack([giving_up, *(kind.log_chance(blocks) for kind in KINDS)])
