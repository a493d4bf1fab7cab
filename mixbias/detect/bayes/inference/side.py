"""Evidence from beside the answers: response times and attention checks.

Times tilt a row's prior odds of being random, by a logistic regression whose labels are what the
answers show. So speed counts only as far as it goes with random answers in this sample.

Checks are noisy labels: each has one failure rate among attentive people and another among careless
ones. They can also show inattentive people, whose answers alone would pass for honest. Being one
is a logistic regression on features of the answers and the times.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit, ndtri

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.inference.mixture import SideFactors
from mixbias.detect.bayes.inference.selection import LEAST_SHARE
from mixbias.populations.pieces import Margin
from mixbias.statistics.tallies import doubled_midranks

# Beta priors, as failures and passes: a check is written for attentive people to pass.
ATTENTIVE_RATE, CARELESS_RATE = (0.5, 10.0), (2.0, 2.0)
# Normal priors, as mean and SD, of the inattention model: such people are rare, and their answers
# are among the least orderly. Every other slope has a standard normal prior.
INTERCEPT, ORDER_SLOPE = (logit(LEAST_SHARE), 3.0), (2.0, 0.5)
INATTENTIVE_SHARE = 0.05  # the mean of its exponential prior
LAPLACE_DRAWS = 25
PAUSE = 1.0  # a log pace above this is a break, and says nothing more


@dataclass(frozen=True)
class Side:
    """Each row's checks, and its features as normal scores. What is unknown is 0."""

    pace: Floats  # (rows, features of the times)
    failed: Floats  # (rows, checks)
    passed: Floats
    signs: Floats  # (rows, features) of inattention, with none until the answers are scored

    @classmethod
    def of(cls, checks: Floats, seconds: Floats) -> Self:
        return cls(_pace(seconds), 1.0 * (checks == 1), 1.0 * (checks == 0), checks[:, :0])

    def __getitem__(self, rows: Ints) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    def __bool__(self) -> bool:
        return bool(self.pace.size or self.failed.size)

    def times_alone(self) -> Self:
        return type(self)(self.pace, *[self.pace[:, :0]] * 3)

    def with_signs(self, log_odds: Floats, *features: Floats) -> Self:
        """With a constant, the answers' log odds, their other `features` and the pace."""
        scores = map(_normal_scores, (log_odds, *features))
        return replace(self, signs=np.column_stack([np.ones(len(log_odds)), *scores, self.pace]))


class SideModel(NamedTuple):
    slopes: Floats  # of the log odds of being random, on `pace`
    inattention: Floats  # of the log odds of being inattentive, on `signs`
    attentive: Floats  # each check's log odds of failure
    careless: Floats

    @classmethod
    def start(cls, side: Side) -> Self:
        rates = (np.log(fails / passes) for fails, passes in (ATTENTIVE_RATE, CARELESS_RATE))
        odds = (np.full(side.failed.shape[1], rate) for rate in rates)
        inattention = np.r_[INTERCEPT[0] / 2, 1, np.zeros(side.signs.shape[1])]
        return cls(np.zeros(side.pace.shape[1]), inattention[: side.signs.shape[1]], *odds)

    def factors(self, side: Side) -> SideFactors:
        (attentive, inattentive, random), log_tilt = self._log_states(side)
        return SideFactors(np.logaddexp(attentive, inattentive), random, np.exp(log_tilt))

    def log_odds(self, side: Side, answers: Floats) -> Floats:
        """Log odds of being careless, from those of being random by the `answers` alone."""
        if not side:
            return answers
        attentive, inattentive, random = self._log_states(side)[0]
        odds: Floats = np.logaddexp(inattentive, answers + random) - attentive
        return odds

    def refitted(self, side: Side, answers: Floats, share: float) -> SideModel:
        """The posterior mode. `share` is the prior behind the `answers`' log odds."""
        if not side:
            return self
        given, start = (side, answers, share), np.concatenate(self)
        found = minimize(self._loss, start, given, jac=True, method="L-BFGS-B", tol=1e-7)
        return self._unflattened(found.x)

    def log_posterior(self, side: Side, answers: Floats, share: float) -> float:
        return -self._loss(np.concatenate(self), side, answers, share)[0]

    def plausible(self, side: Side, answers: Floats, share: float) -> list[SideModel]:
        """Draws, the same each time, from Laplace's approximation to the posterior.

        That is too wide where the posterior bends, so a draw is pulled toward the mode until its
        density is as high as the approximation says.
        """
        if not side:
            return [self]
        mode, scores = np.concatenate(self), self._scores(side, answers, share)[1]
        root = np.linalg.cholesky(scores @ scores.T + np.diag(self._prior(side)[2]))
        least, draws = self._loss(mode, side, answers, share)[0], []
        for normal in np.random.default_rng(1).normal(size=(LAPLACE_DRAWS, len(mode))):
            step = np.linalg.solve(root.T, normal)
            while (
                self._loss(mode + step, side, answers, share)[0] > least + normal @ normal / 2 + 1
            ):
                step *= 0.8
            draws.append(self._unflattened(mode + step))
        return draws

    def _loss(
        self, flat: Floats, side: Side, answers: Floats, share: float
    ) -> tuple[float, Floats]:
        """Minus the log posterior density, and its slope."""
        model = self._unflattened(flat)
        logs, scores = model._scores(side, answers, share)
        prior, slope, _ = model._prior(side)
        return -float(logs.sum() + prior), -(scores.sum(axis=1) + slope)

    def _unflattened(self, flat: Floats) -> SideModel:
        return SideModel(*np.split(flat, np.cumsum([len(part) for part in self[:-1]])))

    def _log_states(self, side: Side) -> tuple[Floats, Floats]:
        """(3, rows) log factors on being attentive, inattentive and random, and the log tilt."""
        tilt = side.pace @ self.slopes
        tilt -= tilt.max()
        tilt -= np.log(np.exp(tilt).mean())
        odds = self._inattentive(side)
        attentive, careless = (
            side.failed @ log_expit(rates) + side.passed @ log_expit(-rates)
            for rates in (self.attentive, self.careless)
        )
        honest = log_expit(-odds)
        return np.array([honest + attentive, honest + odds + careless, tilt + careless]), tilt

    def _inattentive(self, side: Side) -> Floats:
        """Prior log odds. Only checks can show such people, and at first they are very rare."""
        if len(self.inattention):
            log_odds: Floats = side.signs @ self.inattention
            return log_odds
        return np.full(len(side.signs), logit(LEAST_SHARE) if side.failed.size else -np.inf)

    def _scores(self, side: Side, answers: Floats, share: float) -> tuple[Floats, Floats]:
        """Each row's log likelihood, and its derivatives (parameters, rows)."""
        states, tilt = self._log_states(side)
        states[2] += answers
        top = states.max(axis=0)
        joint = np.exp(states - top)
        attentive, inattentive, random = joint / joint.sum(axis=0)
        centred = side.pace - np.exp(tilt) @ side.pace / len(tilt)
        seen = side.failed + side.passed
        scores = [
            centred.T * (random - expit(logit(share) + tilt)),
            side.signs.T * (inattentive - (1 - random) * expit(self._inattentive(side))),
            (side.failed - seen * expit(self.attentive)).T * attentive,
            (side.failed - seen * expit(self.careless)).T * (1 - attentive),
        ]
        logs = top + np.log(joint.sum(axis=0)) - np.log1p(share * np.expm1(tilt))
        return logs, np.vstack(scores)

    def _prior(self, side: Side) -> tuple[float, Floats, Floats]:
        """The log prior density, its slope and its curvature."""
        standard, signs = [(0.0, 1.0)], len(self.inattention)
        priors = standard * len(self.slopes) + [INTERCEPT, ORDER_SLOPE, *standard * signs][:signs]
        means, deviations = np.reshape(priors, (-1, 2)).T
        z = (np.concatenate(self[:2]) - means) / deviations
        pulls = -z / deviations

        inattentive = expit(self._inattentive(side))
        costs = inattentive / (len(inattentive) * INATTENTIVE_SHARE)
        pulls[len(self.slopes) :] -= costs * (1 - inattentive) @ side.signs

        odds = np.concatenate(self[2:])
        fails, passes = np.repeat([ATTENTIVE_RATE, CARELESS_RATE], len(self.careless), axis=0).T
        expected = (fails + passes) * expit(odds)
        value = fails @ log_expit(odds) + passes @ log_expit(-odds) - z @ z / 2 - costs.sum()
        curvature = np.concatenate([deviations**-2, expected * expit(-odds)])
        return float(value), np.concatenate([pulls, fails - expected]), curvature


def log_paces(seconds: Floats) -> Floats:
    """(rows, pages) log times relative to each page's median. A time of 0 was not recorded."""
    logs = np.log(seconds, where=seconds > 0, out=np.full(seconds.shape, np.nan))
    for page in logs.T:
        if (timed := page[np.isfinite(page)]).size:
            page -= np.median(timed)
    paces: Floats = np.minimum(logs, PAUSE, out=logs)
    return paces


def _pace(seconds: Floats) -> Floats:
    """The mean of a row's log paces and, if there are several, the least of them."""
    paces = log_paces(seconds)
    timed = np.isfinite(paces).any(axis=1)
    if not timed.any():
        return paces[:, :0]
    summaries = np.nanmean(paces[timed], axis=1), np.nanmin(paces[timed], axis=1)
    features = np.zeros((len(paces), len(summaries)))
    features[timed] = np.column_stack([*map(_normal_scores, summaries)])
    return features[:, : paces.shape[1]]


def _normal_scores(values: Floats) -> Floats:
    """Rankits, so that no wild value has much say."""
    ranks = doubled_midranks(Margin.of(values, np.ones(len(values))), values)
    scores: Floats = ndtri(ranks / (2 * len(values)))
    return scores
