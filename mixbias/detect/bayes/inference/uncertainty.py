"""Plausible values of the parameters, which carry their uncertainty to the share's interval."""

from itertools import cycle

import numpy as np
from scipy.special import ndtri

from mixbias.arrays import Floats
from mixbias.detect.bayes.inference.evidence import Parameters
from mixbias.detect.bayes.inference.mixture import Likelihoods, Shares, normalized
from mixbias.detect.bayes.inference.selection import Selection
from mixbias.detect.bayes.inference.side import SideModel
from mixbias.detect.bayes.models.counts import HALF

DRAWS = 100
QUANTILES = (np.arange(DRAWS) + 0.5) / DRAWS
NODES = 41  # of the profile likelihood
# The honest model's error in a row's log odds, as fitted by detect/constants.py. It takes in a
# little of the random rows, less as its rows grow; and the profile holds it fixed.
ABSORBED, MISFIT_SD = 3.0, 0.5
# No answers can rule out that a few honest people answer just as the random ones do. Their share
# has an exponential prior with this mean, fitted by the same script.
LOOKALIKES = 0.005


def absorbed(shares: Shares, rows: int) -> float:
    """What the log odds of being random lose to the honest model's having seen those rows."""
    honest = (1 - shares.kinds.sum()) * rows
    return float(ABSORBED / np.sqrt(honest + ABSORBED**2))


def plausible(shares: list[Shares], sides: list[SideModel], quitting: Floats) -> list[Parameters]:
    """Join each part's plausible states. `quitting` is each row's probability of giving up."""
    rng = np.random.default_rng(0)  # so that no result depends on a seed
    information = ((quitting - quitting.mean()) ** 2).sum() + HALF  # Fisher's, of the log share
    factors = rng.gamma(information, 1 / information, DRAWS)
    draws = map(Parameters, shares, cycle(sides), factors, strict=False)
    return with_model_errors(list(draws), len(quitting), MISFIT_SD, LOOKALIKES)


def with_model_errors(
    draws: list[Parameters], rows: int, misfit_sd: float, lookalikes: float
) -> list[Parameters]:
    """Give each draw its own error in the log odds, and its own share of honest lookalikes."""
    levels = np.random.default_rng(1).permuted(np.tile(QUANTILES, (2, 1)), axis=1)
    errors = zip(misfit_sd * ndtri(levels[0]), -lookalikes * np.log(levels[1]), strict=True)
    return [
        draw._replace(misfit=absorbed(draw.shares, rows) + error, lookalikes=share)
        for draw, (error, share) in zip(draws, errors, strict=True)
    ]


def plausible_shares(selection: Selection, likelihoods: Likelihoods) -> list[Shares]:
    """Even quantiles of the random share's posterior: its profile likelihood, by Jeffreys' prior.

    Every kind is free here, so the upper end allows for random rows that could not be proved.
    One in ten is the selected model, so the lower end allows for those rows being honest.
    """
    kinds, standard_error = selection.shares.kinds, 0.5 / np.sqrt(len(likelihoods))
    # The arcsine makes the prior flat, and the nodes lie closest around the estimate.
    reach = np.linspace(-1, 1, NODES) * np.arcsinh(np.pi / 2 / standard_error)
    angles = np.arcsin(np.sqrt(kinds.sum())) + standard_error * np.sinh(reach)
    angles = angles[(angles > 0) & (angles < np.pi / 2)]
    totals = np.sin(angles)[:, None] ** 2
    mix = normalized(normalized(kinds) + normalized(selection.least) / 4)
    values, shares = likelihoods.maximize(
        selection.shares.with_kinds(totals * mix),
        lambda kinds: totals * normalized(kinds + 1e-12 * mix),
    )
    mass = normalized(np.exp(values - values.max()) * np.gradient(angles))
    nodes = np.searchsorted(mass.cumsum(), QUANTILES)
    plausible = [shares.pick(node) for node in nodes.tolist()]
    plausible[5::10] = [selection.shares] * (DRAWS // 10)
    return plausible
