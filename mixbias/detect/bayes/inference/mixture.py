"""The mixture of honest and random responders, and its shares by EM.

    P(x) = (honest share * L(x) + shuffled share) * F(x) + sum of each kind's share * W(x)

F is the probability of the row's answers in a blind order: a mixture of classes of option counts.
L is the order evidence: a mixture of degrees of consistency. W is the kind's own probability.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.detect.bayes.models.counts import HALF

TOLERANCE = 0.005  # EM stops when a step gains less log likelihood than this
MOST_STEPS = 1_000
FLOOR = -200.0  # of scaled log likelihoods, so that no product of two underflows


class Shares(NamedTuple):
    """Mixing proportions. A leading axis holds several mixtures at once."""

    classes: Floats  # (..., classes), which sum to 1
    consistency: Floats  # (..., degrees), likewise
    kinds: Floats  # (..., kinds) of the whole sample, with the shuffled kind first

    def pick(self, number: int) -> Shares:
        return Shares(*(part[number] for part in self))

    def with_kinds(self, kinds: Floats) -> Shares:
        """One mixture for each row of `kinds`."""
        copies = len(kinds), 1
        return Shares(np.tile(self.classes, copies), np.tile(self.consistency, copies), kinds)


class SideFactors(NamedTuple):
    """What each row's times and checks add: see `side`."""

    log_honest: Floats
    log_random: Floats
    tilt: Floats  # the factor on the prior odds of being random, which `log_random` includes


@dataclass(frozen=True)
class Likelihoods:
    """Each row's likelihood under each part of the mixture, scaled so that none overflows."""

    classes: Floats  # (classes, rows)
    order: Floats  # (degrees, rows)
    blind: Floats  # (rows,) the order evidence of a shuffled row, which is 1 before scaling
    kinds: Floats  # (kinds after the shuffled one, rows)
    log_scale: Floats
    tilt: Floats | None

    @classmethod
    def from_logs(
        cls, classes: Floats, order: Floats, kinds: Floats, side: SideFactors | None = None
    ) -> Self:
        honest, random, tilt = side or (0.0, np.zeros(order.shape[1]), None)
        order, kinds = order + honest, kinds + random
        best = np.maximum(order.max(axis=0), random)
        log_scale = np.maximum(classes.max(axis=0) + best, kinds.max(axis=0))
        logs = classes + best - log_scale, order - best, random - best, kinds - log_scale
        classes, order, blind, kinds = (np.exp(np.maximum(part, FLOOR)) for part in logs)
        return cls(classes, order, blind, kinds, log_scale, tilt)

    def __len__(self) -> int:
        return len(self.blind)

    def times(self, kinds: Bools, factors: Floats) -> Self:
        """With some kinds' likelihoods multiplied by a factor for each row."""
        every = np.vstack([self.blind, self.kinds])
        every[kinds] *= factors
        return replace(self, blind=every[0], kinds=every[1:])

    def expected(self, kinds: Floats) -> Floats:
        """The share of the rows that each kind is expected to hold, once times tilt the priors."""
        if self.tilt is None:
            return kinds
        totals = 1 + kinds.sum(axis=-1, keepdims=True) * (self.tilt - 1)
        expected: Floats = kinds * (self.tilt / totals).mean(axis=-1, keepdims=True)
        return expected

    def log_odds(self, shares: Shares) -> Floats:
        """(..., rows) log odds of being random."""
        counts, kinds = shares.classes @ self.classes, shares.kinds
        honest = (1 - kinds.sum(axis=-1, keepdims=True)) * (shares.consistency @ self.order)
        random = kinds[..., :1] * self.blind + kinds[..., 1:] @ self.kinds / counts
        odds: Floats = np.log(random / honest)
        return odds

    def log_order(self, shares: Shares) -> Floats:
        """Each row's log L."""
        logs: Floats = np.log(shares.consistency @ self.order / self.blind)
        return logs

    def log_honest(self, shares: Shares) -> Floats:
        """Each row's log probability, if honest."""
        scaled = (shares.classes @ self.classes) * (shares.consistency @ self.order)
        logs: Floats = np.log(scaled) + self.log_scale
        return logs

    def resp(self, shares: Shares) -> tuple[Floats, Floats]:
        """Each row's posterior probability of each class, and of each kind."""
        counts, order, density = self._parts(shares)
        classes = shares.classes[:, None] * self.classes * (order / density)
        kinds = np.concatenate([[self.blind * counts], self.kinds])
        return classes, shares.kinds[:, None] * kinds / density

    def step(self, shares: Shares) -> tuple[Floats, Shares]:
        """The log likelihood of the rows, and the shares after one step of EM."""
        counts, order, density = self._parts(shares)
        each, share = 1 / density, shares.kinds.sum(axis=-1, keepdims=True)
        ordered = each * counts
        honest = (1 - share) * shares.consistency * (ordered @ self.order.T)
        random = np.concatenate([(ordered @ self.blind)[..., None], each @ self.kinds.T], axis=-1)
        random *= shares.kinds
        if self.tilt is not None:
            # Times are given, not modelled, so each row's tilted prior must sum to 1 again.
            prior = 1 + share * (self.tilt - 1)
            density = density / prior
            random *= (1 / prior).sum(axis=-1, keepdims=True) / ((1 / prior) @ self.tilt)[..., None]
        rows = honest.sum(axis=-1, keepdims=True) + random.sum(axis=-1, keepdims=True)
        return (np.log(density) + self.log_scale).sum(axis=-1), Shares(
            normalized(shares.classes * ((each * order) @ self.classes.T) + HALF),
            normalized(honest + HALF / honest.shape[-1]),
            random / (rows + HALF),
        )

    def maximize(
        self, shares: Shares, constrain: Callable[[Floats], Floats]
    ) -> tuple[Floats, Shares]:
        """The largest log likelihood of each mixture, with the kinds' shares constrained."""
        before = np.array(-np.inf)
        for _ in range(MOST_STEPS):
            value, stepped = self.step(shares)
            # A mixture far below the best needs less precision.
            if (abs(value - before) < TOLERANCE * (1 + value.max() - value)).all():
                break
            before, shares = value, stepped._replace(kinds=constrain(stepped.kinds))
        return value, shares

    def _parts(self, shares: Shares) -> tuple[Floats, Floats, Floats]:
        """F, its factor, and P."""
        honest, shuffled = 1 - shares.kinds.sum(axis=-1, keepdims=True), shares.kinds[..., :1]
        counts = shares.classes @ self.classes
        order = (honest * shares.consistency) @ self.order + shuffled * self.blind
        return counts, order, counts * order + shares.kinds[..., 1:] @ self.kinds


def normalized(values: Floats) -> Floats:
    shares: Floats = values / values.sum(axis=-1, keepdims=True)
    return shares
