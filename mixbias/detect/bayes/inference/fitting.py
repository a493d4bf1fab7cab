"""Fitting the honest model and the mixture in turn, from two starts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from mixbias.arrays import Floats
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference.mixture import (
    MOST_STEPS,
    Likelihoods,
    Shares,
    SideFactors,
    normalized,
)
from mixbias.detect.bayes.inference.neutrals import neutral_kinds
from mixbias.detect.bayes.inference.selection import (
    DECISIVE,
    HABIT_MISFIT,
    LEAST_SHARE,
    MISFIT,
    MOST_ROUNDS,
    SETTLED,
    Selection,
    penalty,
)
from mixbias.detect.bayes.inference.side import Side, SideModel
from mixbias.detect.bayes.models.counts import CLASSES, Counts
from mixbias.detect.bayes.models.forecasts import Forecaster
from mixbias.detect.bayes.models.kinds import (
    BINOMIAL,
    EXCHANGEABLE,
    KINDS,
    STRAIGHT,
    log_kinds,
)
from mixbias.detect.bayes.models.opposites import opposed_pairs
from mixbias.detect.bayes.models.order import CONSISTENCY, USUAL, OrderModel

BURN_IN = 3  # rounds with every kind admitted, before any is tested
TOLERANCE = 0.1  # the classes are refitted until a step gains less log likelihood than this


@dataclass(frozen=True)
class Fit:
    """The fitted model. Its kinds are the shuffled one, `KINDS`, and a habit for each class."""

    order: OrderModel
    dirichlet: Floats
    opposites: bool  # whether some items have opposite meanings
    selection: Selection
    side: SideModel
    converged: bool = False

    def likelihoods(
        self, counts: Counts, log_order: Floats, kinds: Floats, side: SideFactors | None = None
    ) -> Likelihoods:
        """Every class and exchangeable kind comes twice: in an honest order and in a blind one."""
        classes = counts.log_likelihoods(self.dirichlet)
        twins, suited = kinds[EXCHANGEABLE], log_order[USUAL].clip(1e-30)
        if self.opposites:
            # One answer to nearly all is then honest only as far as the exceptions suit the items.
            twins[STRAIGHT] += np.log(-np.expm1(-suited))
        honest = np.concatenate([classes, twins])
        # The other kinds have no twin. But a cycle that suits the items, as a top score does where
        # their keys alternate, is honest: so they are divided by any evidence in the row's order.
        kinds = kinds - np.outer(~EXCHANGEABLE, suited)
        return Likelihoods.from_logs(honest, log_order, np.concatenate([kinds, classes]), side)


@dataclass(frozen=True)
class TrainingSet:
    """The rows that the model is fitted to, with all that stays the same meanwhile."""

    rows: Rows
    weights: Floats  # with which all copies of a row teach the order model as one
    groups: int
    side: Side
    counts: Counts
    kinds: Floats  # (KINDS, rows) log likelihoods

    @classmethod
    def of(cls, rows: Rows, weights: Floats, groups: int, side: Side) -> Self:
        return cls(rows, weights, groups, side, Counts.of(rows.layout, rows.codes), log_kinds(rows))

    def fit(self, *, admitting: bool) -> Fit:
        """Start with every kind admitted, and then with everyone honest.

        The first fit is kept only if it is decisively better. The order evidence is cross-fitted,
        so a kind gains little by keeping its own rows from teaching the honest model.
        """
        varied = self._everyone(opposites=True)
        opposites = len(opposed_pairs(self.rows, varied)) > 0
        best, honest = self._from_all_kinds(opposites, admitting)
        # Many rows with favourite options can hide that some items are opposed.
        if not opposites and len(opposed_pairs(self.rows, np.minimum(honest, varied))) > 0:
            best, _ = self._from_all_kinds(True, admitting)
        if not best.selection.admitted.any():
            return best
        none = best.selection.without(best.selection.admitted)
        order = self._order(self._everyone(best.opposites), best.order)
        start = replace(best, order=order, selection=none, converged=False)
        other, _ = self._alternate(start, rival=best.selection)
        gain = best.selection.score - other.selection.score
        return other if other.converged and gain < np.log(DECISIVE) else best

    def likelihoods(self, fit: Fit, log_order: Floats) -> Likelihoods:
        side = fit.side.factors(self.side) if self.side else None
        return fit.likelihoods(self.counts, log_order, self.kinds, side)

    def _from_all_kinds(self, opposites: bool, admitting: bool) -> tuple[Fit, Floats]:
        selection, everyone = self._all_kinds(opposites), self._everyone(opposites)
        order, classes = self._order(everyone, None), self.counts.start(everyone)
        start = Fit(order, classes, opposites, selection, SideModel.start(self.side))
        if admitting:
            return self._alternate(start, burn_in=BURN_IN)
        return self._alternate(replace(start, selection=selection.closed()))

    def _order(self, honest: Floats, start: OrderModel | None) -> OrderModel:
        forecaster = Forecaster.fit(self.rows, honest, self.groups)
        return OrderModel.fit(forecaster, self.rows, honest, start)

    def _everyone(self, opposites: bool) -> Floats:
        """The weights of all rows but those that give one answer to opposed items."""
        weights: Floats = self.weights * ~(opposites & (self.kinds.argmax(axis=0) == STRAIGHT))
        return weights

    def _all_kinds(self, opposites: bool) -> Selection:
        layout = self.rows.layout
        least = LEAST_SHARE * np.r_[1, np.ones(len(KINDS)), np.full(CLASSES, 1 / CLASSES)]
        if not opposites:
            least[1 + STRAIGHT] = 0
        if layout.options[0] == 2:
            # Binomial is then uniform, and a habit only a level: on a test, an honest ability.
            least[-CLASSES:] = least[1 + BINOMIAL] = 0
        # Akaike's price of 1 is added for each parameter that a kind can fit to its own rows.
        penalties = np.full(len(least), penalty(len(self.rows)) + self.side.pace.shape[1])
        penalties[-CLASSES:] += sum(scale.options for scale in layout.scales)
        classes = np.r_[np.ones(CLASSES), np.full(EXCHANGEABLE.sum(), 1 / CLASSES)]
        shares = normalized(classes), normalized(np.ones(len(CONSISTENCY))), normalized(least) / 2
        misfits = np.r_[np.full(len(least) - CLASSES, MISFIT), np.full(CLASSES, HABIT_MISFIT)]
        return Selection(least, penalties, misfits, least > 0, Shares(*shares))

    def _alternate(
        self, fit: Fit, *, burn_in: int = 0, rival: Selection | None = None
    ) -> tuple[Fit, Floats]:
        """Fit the mixture to the order model and that to the honest rows, in turn.

        On reaching the kinds of a `rival`, it would only retrace that path. So it gives up, unless
        everyone's being honest scores better: EM knows no prices, and can lead to a worse score.
        """
        honest = self._everyone(fit.opposites)
        for number in range(MOST_ROUNDS):
            admitted = fit.selection.admitted
            by_scale = fit.order.log_evidence(self.rows, orders=1 if number < burn_in else 2)
            log_order = by_scale.sum(axis=0)
            fit = self._refit_mixture(fit, log_order)
            likelihoods = self.likelihoods(fit, log_order)
            if number >= burn_in:
                selection = fit.selection.stepwise(likelihoods)
                neutral = neutral_kinds(
                    selection, likelihoods, self.rows, honest, by_scale, fit.opposites
                )
                fit = replace(fit, selection=selection.without(neutral))
            if rival is not None and (fit.selection.admitted == rival.admitted).all():
                fit = replace(fit, selection=fit.selection.closed().stepwise(likelihoods))
                if fit.selection.score < rival.score:
                    break
            # A model of everyone explains random rows too well, so at first doubt counts for more.
            before, caution = honest, max(burn_in - 1 - number, 0)
            honest = self.weights * expit(-likelihoods.log_odds(fit.selection.shares) - caution)
            settled = abs(honest - before).sum() < SETTLED * self.weights.sum()
            if settled and number >= burn_in and (fit.selection.admitted == admitted).all():
                return replace(fit, converged=True), honest
            fit = replace(fit, order=self._order(honest, fit.order))
        return fit, honest

    def _refit_mixture(self, fit: Fit, log_order: Floats) -> Fit:
        """EM for the classes and the shares, after a new fit of the side evidence."""
        side, before = None, -np.inf
        if self.side:
            shares = fit.selection.shares
            answers = fit.likelihoods(self.counts, log_order, self.kinds).log_odds(shares)
            model = fit.side.refitted(self.side, answers, shares.kinds.sum())
            fit, side = replace(fit, side=model), model.factors(self.side)
        for _ in range(MOST_STEPS):
            likelihoods = fit.likelihoods(self.counts, log_order, self.kinds, side)
            value, shares = likelihoods.step(fit.selection.shares)
            if value - before < TOLERANCE:
                break
            classes, kinds = likelihoods.resp(fit.selection.shares)
            resp = classes[:CLASSES] + kinds[-CLASSES:]
            shares = shares._replace(kinds=fit.selection.held(shares.kinds))
            selection = replace(fit.selection, shares=shares)
            dirichlet = self.counts.refitted(fit.dirichlet, resp)
            fit, before = replace(fit, dirichlet=dirichlet, selection=selection), float(value)
        return fit
