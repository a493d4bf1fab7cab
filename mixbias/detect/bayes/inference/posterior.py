"""Fitting the model to some of a sample's rows, and scoring them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mixbias.arrays import Floats, Ints, Progress
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.inference import caveats
from mixbias.detect.bayes.inference.evidence import Parameters, RowEvidence
from mixbias.detect.bayes.inference.fitting import TrainingSet
from mixbias.detect.bayes.inference.minorities import SUSPECTED, minorities
from mixbias.detect.bayes.inference.mixture import FLOOR
from mixbias.detect.bayes.inference.onsets import OnsetModel, Whole
from mixbias.detect.bayes.inference.selection import DECISIVE, Selection, penalty
from mixbias.detect.bayes.inference.side import Side, SideModel
from mixbias.detect.bayes.inference.uncertainty import (
    absorbed,
    plausible,
    plausible_shares,
)
from mixbias.detect.bayes.models.counts import Counts
from mixbias.detect.bayes.models.kinds import BLIND, log_kinds
from mixbias.detect.bayes.models.order import CONSISTENCY
from mixbias.threads import in_threads


@dataclass(frozen=True)
class Posterior:
    """The evidence about every judged row, the best parameters, and draws of them."""

    evidence: RowEvidence
    best: Parameters
    draws: list[Parameters]
    onsets: Ints  # (rows,) the column of answers with the first random one, if the row gave up
    converged: bool
    caveat: str

    @classmethod
    def fit(cls, judged: JudgedRows, weights: Floats) -> Self:
        """Fit once, and again if some of the rows that look random form groups of their own."""
        first, rows = cls._fit_to_groups(judged, weights), judged.distinct
        likelihoods, shares = first.evidence.likelihoods, first.best.shares
        misfits, training = likelihoods.log_order(shares) < 0, judged.places[judged.fitted]
        blind = likelihoods.resp(shares)[1][BLIND].sum(axis=0)
        suspected = (misfits & (blind > SUSPECTED))[training]
        found = list(minorities(rows[training[suspected]], weights[suspected]))
        if not found:
            return first
        members = misfits * judged.scored(lambda at: [it.members(rows[at]) for it in found])
        own = rows.groups.max() + 1 + members.argmax(axis=0)
        rows = replace(rows, groups=np.where(members.any(axis=0), own, rows.groups))
        return cls._fit_to_groups(replace(judged, distinct=rows, progress=None), weights)

    @classmethod
    def _fit_to_groups(cls, judged: JudgedRows, weights: Floats) -> Self:
        rows, places, fitted = judged.distinct, judged.places, judged.fitted
        fitted_places, groups = places[fitted], int(rows.groups.max()) + 1
        training = TrainingSet.of(rows[fitted_places], weights, groups, judged.side[fitted])

        # The mixture of people who are honest throughout or random throughout.
        fit = training.fit(admitting=caveats.long_enough(training.rows))
        logs = judged.scored(
            lambda at: [*fit.order.log_evidence(rows[at]).sum(axis=0), *log_kinds(rows[at])],
            report=True,
        )
        log_order, kinds = np.split(logs, [len(CONSISTENCY)])
        own_order = log_order[:, fitted_places]
        own = training.likelihoods(fit, own_order)
        selection = fit.selection.refitted(own)
        profile = plausible_shares(selection, own)
        states = np.array([it.kinds for it in (selection.shares, *profile)])
        totals = own.expected(states).sum(axis=1)
        gain = caveats.order_gain(own_order)
        caveat = caveats.caveat(training.rows, gain, totals[0], totals[1:], fit.converged)
        few, suspected = training.rows.few, own.log_odds(selection.shares) > 0
        off_scale = caveats.off_scale(fit.order, training.rows[few], suspected[few])
        # If the order of honest answers cannot be read, a blind one is no sign of anything.
        ordered = bool(gain > np.log(DECISIVE)) and not off_scale
        if not ordered:
            selection = selection.without(BLIND)
        shares = selection.shares
        likelihoods = fit.likelihoods(Counts.of(rows.layout, rows.codes), log_order, kinds)
        whole = Whole(likelihoods.log_odds(shares), likelihoods.log_honest(shares))

        # Those whom only the checks show to be inattentive.
        side, model = _with_inattention(judged, fit.side, whole.log_odds[places], selection)
        best = Parameters(
            shares, model, misfit=absorbed(shares, len(own)) * selection.admitted.any()
        )

        # Those who gave up.
        onsets = OnsetModel.fit(
            fit.order, training.rows, weights, whole.at(fitted_places), admitting=ordered
        )
        gave_up, columns = judged.scored(lambda at: onsets.score(rows[at], whole.at(at)))[:, places]
        times, began = side.times_alone(), fitted[whole.log_odds[fitted_places] < 0]
        # With no such people to learn from, speed counts as it does for whole rows.
        pace = SideModel.start(times)._replace(slopes=model.slopes)
        if (onsets.shares.kinds > onsets.least).any():
            pace = pace.refitted(times[began], gave_up[began], onsets.shares.kinds.sum())

        # Where all items point one way, a top score or a row at the floor shows nothing wrong.
        # Nor does any row, where an option is off the scale.
        spared = (rows.constant[places] & (not fit.opposites)) | bool(off_scale)
        gave_up = np.where(spared, FLOOR, pace.log_odds(times, gave_up))
        evidence = RowEvidence(likelihoods, places, spared, side, gave_up)

        sides = model.plausible(side[fitted], whole.log_odds[fitted_places], shares.kinds.sum())
        return cls(
            evidence,
            best,
            plausible(profile, sides, evidence.quitting(best)[fitted]),
            rows.layout.items[columns.astype(np.intp)],
            fit.converged,
            off_scale or caveat,
        )


@dataclass(frozen=True)
class JudgedRows:
    """The rows with enough answers to judge."""

    distinct: Rows
    places: Ints  # (rows,) each one's place in `distinct`
    fitted: Ints  # those that the model is fitted to
    side: Side
    workers: int
    progress: Progress | None

    def scored(self, score: Callable[[Ints], object], *, report: bool = False) -> Floats:
        """(values, distinct rows), from a function that gives the values of a batch of them."""
        batches, parts, done = self.distinct.by_fold(), [], 0
        for batch, part in zip(batches, in_threads(score, batches, self.workers), strict=True):
            parts.append(np.array(part))
            done += len(batch)
            if report and self.progress:
                self.progress(done, len(self.distinct))
        return np.hstack(parts).take(np.argsort(np.concatenate(batches)), axis=1)


def _with_inattention(
    judged: JudgedRows, model: SideModel, log_odds: Floats, selection: Selection
) -> tuple[Side, SideModel]:
    """Admit inattentive people where there are random ones, or where the checks prove them."""
    side, rows = judged.side, judged.fitted
    answers = log_odds[rows], selection.shares.kinds.sum()
    model = model.refitted(side[rows], *answers)
    plain = model.log_posterior(side[rows], *answers) if side.failed.size else 0.0
    if not selection.admitted.any():
        # With no random rows to learn from, the slopes of the times are noise.
        model = model._replace(slopes=np.zeros_like(model.slopes))
    if not side.failed.size:
        return side, model
    signed = side.with_signs(log_odds, *_style(judged.distinct)[:, judged.places])
    richer = model._replace(inattention=SideModel.start(signed).inattention)
    richer = richer.refitted(signed[rows], *answers)
    gain = richer.log_posterior(signed[rows], *answers) - plain
    admitted = selection.admitted.any() or gain > penalty(len(rows))
    return (signed, richer) if admitted else (side, model)


def _style(rows: Rows) -> Floats:
    """(2, rows) how far from the middle each row's answers lie on average, and on which side."""
    sums = np.zeros((3, len(rows)))
    for scale in rows.layout.scales:
        values = np.array([abs(scale.scores), scale.scores, np.ones(scale.options)])
        sums += values @ scale.counts(rows.codes).T
    style: Floats = sums[:2] / sums[2]
    return style
