"""Measure the criterion of each of the posterior detector's constants, for constants.md.

Usage: python detect/constants.py DATA_FOLDER [JOBS]
"""

import sys
from collections import defaultdict
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from honest_populations import SIMULATED
from joblib import Parallel, delayed
from pages import write_tables
from posterior_targets import MAIN, Cell, draw
from scipy.optimize import minimize_scalar
from scipy.special import log_expit

from mixbias.detect.bayes.detector import posterior
from mixbias.detect.bayes.inference import uncertainty


class Guard(NamedTuple):
    """A constant that spares honest people, and the population that needs it."""

    constant: str
    values: tuple[float, ...]
    population: str
    rows: int = 3000
    samples: int = 100
    added: float = 0.0  # the share of uniform responders


UNRELATED = {"population": "a few with an unrelated pattern", "rows": 600, "samples": 40}
GUARDS = [
    Guard("MISFIT", (0, 0.1, 0.2, 0.3), "assorted last scales"),
    Guard("HABIT_MISFIT", (0, 0.25, 0.5, 1), "assorted scales", samples=40),
    Guard("NEUTRAL_MISFIT", (0, 0.05, 0.1, 0.2), "assorted last scales"),
    Guard("FACTOR_ERROR", (0, 0.1, 0.2), "assorted keyed scales", 500, 60, added=0.25),
    Guard("LEVEL_ERROR", (0, 0.4, 0.7, 1), "items alike but for their slopes", 500, 60, added=0.5),
    Guard("ANYWHERE", (1e-9, 0.001, 0.01, 0.1), "assorted keyed scales"),
    Guard("LIKENESS", (0.01, 0.1, 0.25, 0.5), **UNRELATED),
    Guard("SUSPECTED", (0.99, 0.5, 0.05, 0.01), **UNRELATED),
]
HARD = ["dass, even items", "dark traits", "12 items", "items alike but for their keys"]
MIXED = list(product(HARD, [500], (0.1, 0.4), MAIN))
SEEN = [name for name, population in SIMULATED.items() if not population.held_out]


def holders(constant):
    """The detector's modules that use a constant."""
    modules = (it for name, it in sys.modules.items() if name.startswith("mixbias.detect.bayes"))
    return [module for module in modules if hasattr(module, constant)]


def fit(number, cell, folder, setting=None):
    """The result for a cell's sample, and which of its rows are random."""
    sample, random = draw(Cell("", *cell), folder, np.random.default_rng([1, number]))
    with ExitStack() as patches:
        for module in holders(setting[0]) if setting else ():
            patches.enter_context(patch.object(module, *setting))
        return posterior(sample.answers, sample.points, permutations=1), random


def errors(*job):
    result, random = fit(*job)
    return np.mean(result.flagged != random)


def honest_flagged(*job):
    result, random = fit(*job)
    return result.flagged[~random].mean()


def order_evidence(*job):
    """The mean log order evidence of honest rows, each scored by the other folds."""
    found = fit(*job)[0]._posterior
    return found.evidence.likelihoods.log_order(found.best.shares).mean()


def label(constant, value):
    """A constant's name, and the value in bold if it is the one in use."""
    used = getattr(holders(constant)[0], constant)
    return {"constant": f"`{constant}`", "value": f"**{value}**" if value == used else f"{value}"}


def trade_off(guard, folder, parallel):
    """Honest rows flagged at each value, and the errors where there are random rows."""
    cell = guard.population, guard.rows, guard.added, "uniform"
    flagged, again = np.zeros(guard.samples), np.arange(guard.samples)
    for value in guard.values:
        job = folder, (guard.constant, value)
        flagged[again] = parallel(delayed(honest_flagged)(number, cell, *job) for number in again)
        # The values grow safer, so only the samples that lost some people are run again.
        again = np.flatnonzero(flagged * guard.rows > 5) if guard.rows > 1000 else again
        cost = np.mean(parallel(delayed(errors)(*it, *job) for it in enumerate(MIXED)))
        yield label(guard.constant, value) | {
            "population": guard.population + f", {guard.added:.0%} added" * bool(guard.added),
            "flagged": f"{flagged.mean():.2%}",
            "most": f"{flagged.max():.1%}",
            "errors with responders": f"{cost:.1%}",
        }


def log_loss(scale, samples):
    """Of the probabilities, with each sample's correction multiplied by `scale`."""
    loss = 0
    for _, found, random in samples:
        best = found.best
        odds = found.evidence.throughout(best._replace(misfit=scale * best.misfit))
        loss -= log_expit(np.where(random, odds, -odds)).sum()
    return loss


def coverage(samples, *errors):
    """Of the share's interval, over all samples and in the third worst population."""
    covered = defaultdict(list)
    for name, found, random in samples:
        draws = uncertainty.with_model_errors(found.draws, len(random), *errors)
        low, high = found.evidence.interval(draws)
        covered[name].append(low <= random.mean() <= high)
    every, each = np.concatenate(list(covered.values())), sorted(map(np.mean, covered.values()))
    return f"the interval covers {every.mean():.1%}; in the third worst population {each[2]:.0%}"


def fitted(folder, parallel):
    """The constants that have one criterion each."""
    cells = 2 * list(product(SEEN, (100, 500), (0.05, 0.25, 0.5), MAIN))
    fits = parallel(delayed(fit)(*it, folder) for it in enumerate(cells))
    samples = [
        (name, it._posterior, random[it.judged])
        for (name, *_), (it, random) in zip(cells, fits, strict=True)
        if it.conclusive
    ]
    best = minimize_scalar(log_loss, bounds=(0, 4), args=(samples,)).x * uncertainty.ABSORBED
    used = label("ABSORBED", uncertainty.ABSORBED)
    yield used | {"criterion": f"least log loss at {best:.1f}"}
    for value in (0, 0.3, 0.4, 0.5, 0.6):
        criterion = coverage(samples, value, uncertainty.LOOKALIKES)
        yield label("MISFIT_SD", value) | {"criterion": criterion}
    for value in (0, 0.0025, 0.005, 0.01):
        criterion = coverage(samples, uncertainty.MISFIT_SD, value)
        yield label("LOOKALIKES", value) | {"criterion": criterion}
    honest = list(enumerate(product(["dass", "rwas", "hsq", "five traits"], (100, 300))))
    for setting in product(["SHRINKAGE"], (2.5, 5, 10, 20, 40)):
        logs = parallel(delayed(order_evidence)(*it, folder, setting) for it in honest)
        yield label(*setting) | {"criterion": f"log order evidence {np.mean(logs):.3f}"}


def main(folder, jobs=1):
    with Parallel(int(jobs)) as parallel:
        tables = {
            "fitted": list(fitted(Path(folder), parallel)),
            "guards": [line for it in GUARDS for line in trade_off(it, Path(folder), parallel)],
        }
    write_tables("constants.md", {name: pd.DataFrame(it) for name, it in tables.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
