"""Fit the posterior detector's empirical constants, on populations that are not held out.

Usage: python detect/constants.py DATA_FOLDER
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from honest_populations import SIMULATED
from posterior_targets import MAIN, POPULATIONS, Cell, draw
from scipy.optimize import minimize_scalar
from scipy.special import log_expit, ndtri

from mixbias import detect
from mixbias.detect.bayes.inference import fitting, neutrals, uncertainty
from mixbias.detect.bayes.models import normal

SEEN = [name for name, population in POPULATIONS.items() if not population.held_out]


def posteriors(cells, folder):
    """The detector's inner state on a sample of each cell that can tell, and the truth."""
    for number, cell in enumerate(cells):
        sample, random = draw(Cell("", *cell), folder, np.random.default_rng([1, number]))
        result = detect.posterior(sample.answers, sample.points, permutations=1)
        if result.conclusive:
            yield result._posterior, random[result.judged]


def order_evidence(shrinkage, folder):
    """The mean log order evidence of honest rows, each scored by the other folds."""
    normal.SHRINKAGE, logs = shrinkage, []
    for posterior, _ in posteriors(
        product(["dass", "rwas", "hsq", "five traits"], (100, 300)), folder
    ):
        likelihoods = posterior.evidence.likelihoods
        evidence = posterior.best.shares.consistency @ likelihoods.order / likelihoods.blind
        logs.append(np.log(evidence).mean())
    return np.mean(logs)


def log_loss(scale, samples):
    """Of the probabilities, with each sample's correction multiplied by `scale`."""
    loss = 0
    for posterior, random in samples:
        odds = posterior.evidence.throughout(
            posterior.best._replace(misfit=scale * posterior.best.misfit)
        )
        loss -= log_expit(np.where(random, odds, -odds)).sum()
    return loss


def coverage(deviation, samples):
    errors, covered = ndtri(np.random.default_rng(0).permutation(uncertainty.QUANTILES)), []
    for posterior, random in samples:
        misfits = posterior.best.misfit + deviation * errors
        states = [it._replace(misfit=m) for it, m in zip(posterior.draws, misfits, strict=True)]
        low, high = posterior.evidence.interval(states)
        covered.append(low <= random.mean() <= high)
    return np.mean(covered)


def false_alarms(module, name, values, population):
    """Of 100 large honest samples, how many have over 2% flagged at each value of a constant."""
    rng, usual = np.random.default_rng(2), getattr(module, name)
    samples = [SIMULATED[population].draw(3000, rng)[:2] for _ in range(100)]
    for value in values:
        setattr(module, name, value)
        samples = [
            it for it in samples if detect.posterior(*it, permutations=1).flagged.mean() > 0.02
        ]
        print(f"{name} {value}: {len(samples)} false alarms in {population}")
    setattr(module, name, usual)


def main(folder):
    false_alarms(fitting, "MISFIT", (0, 0.1, 0.2, 0.3, 0.4), "assorted scales")
    false_alarms(fitting, "HABIT_MISFIT", (0, 0.25, 0.5, 1), "assorted scales")
    for population in ("assorted keyed scales", "assorted last scales"):
        false_alarms(neutrals, "NEUTRAL_MISFIT", (0, 0.05, 0.1, 0.2), population)
    simulated = [name for name in SEEN if name in SIMULATED]
    samples = list(posteriors(product(simulated, (100, 200, 500), (0.05, 0.25, 0.5), MAIN), folder))
    scale = minimize_scalar(log_loss, bounds=(0, 4), args=(samples,)).x
    print(f"ABSORBED with the least log loss: {scale * uncertainty.ABSORBED:.1f}")
    for deviation in (0, 0.3, 0.4, 0.5, 0.6, 0.7):
        print(f"MISFIT_SD {deviation}: the interval covers {coverage(deviation, samples):.1%}")
    for shrinkage in (2.5, 5, 10, 20, 40):
        print(f"SHRINKAGE {shrinkage}: order evidence {order_evidence(shrinkage, folder):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
