"""Measure the posterior on real careless people and on onsets, for carelessness.md.

Usage: python detect/carelessness.py DATA_FOLDER
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from honest_populations import REAL
from pages import write_tables
from responder_kinds import RESPONDERS
from scipy import stats
from simulated_people import Simulated

import mixbias as mb
from mixbias import detect

CROWDS = ["crowd-1", "crowd-2"]
OURS = "posterior, answers and times"


def read(folder, name):
    return mb.read_survey(folder / "data" / f"{name}.csv", folder / "data" / f"{name}.toml")


def screens(survey):
    """Each way of screening without checks: its scores (large is careless), and its flags."""
    answers, points, items = survey.answers, survey.points, len(survey.items)
    pace, run = survey.seconds.sum(axis=1) / items, detect.longstring(answers)
    distance, pwp = detect.mahalanobis_squared(answers), detect.pwp(answers, points, rng=0)
    alone, timed = (detect.posterior(answers, points, seconds=it) for it in (None, survey.seconds))
    return {
        OURS: (timed.probability, timed.flagged),
        "posterior, answers alone": (alone.probability, alone.flagged),
        "PWP": (pwp.pvalues, pwp.flagged),
        "under two seconds an item": (-pace, pace < 2),
        "Mahalanobis, p < .001": (distance, distance > stats.chi2.isf(0.001, items)),
        "longstring of half the items": (run, run >= items / 2),
    }


def detection(folder):
    lines = []
    for name in [*CROWDS, "instructed"]:
        survey = read(folder, name)
        crowd = name in CROWDS
        label = survey.checks.sum(axis=1) if crowd else 2 * survey.numbers("told_to_be_careless")
        careless, careful = label >= 2, label == 0
        for method, (score, flagged) in screens(survey).items():
            wins = stats.mannwhitneyu(score[careless], score[careful]).statistic
            line = {"sample": name, "method": method}
            line["careless flagged"] = f"{flagged[careless].sum()} of {careless.sum()}"
            line["careful flagged"] = f"{flagged[careful].mean():.1%}"
            lines.append(line | {"AUC": f"{wins / careless.sum() / careful.sum():.3f}"})
    return pd.DataFrame(lines)


def correlation_errors(survey):
    """Each method's root mean square distance from the correlations among those who passed."""
    scores = np.column_stack([survey.keyed(name).mean(axis=1) for name in survey.scales])
    checks, timed = survey.checks, {"seconds": survey.seconds}

    def correlations(weights):
        covariance = np.cov(scores.T, aweights=weights)
        deviations = np.sqrt(covariance.diagonal())
        return (covariance / np.outer(deviations, deviations))[np.triu_indices(len(covariance), 1)]

    def error(*weightings):
        gaps = [correlations(it) - correlations(checks.sum(axis=1) == 0) for it in weightings]
        return f"{np.sqrt(np.mean(np.square(gaps), axis=1)).mean():.3f}"

    def weights(**evidence):
        return detect.posterior(survey.answers, survey.points, **evidence).weights

    dropped = {f"drop: {name}": error(~flags) for name, (_, flags) in screens(survey).items()}
    return {
        "no screening": error(np.ones(len(checks))),
        "posterior, all checks and times": error(weights(checks=checks, **timed)),
        "posterior, all checks": error(weights(checks=checks)),
        "posterior, one check and times": error(*(weights(checks=c, **timed) for c in checks.T)),
        "posterior, one check": error(*(weights(checks=check) for check in checks.T)),
        "drop: who fails that one check": error(*(checks.T == 0)),
        OURS: error(weights(**timed)),
    } | {name: value for name, value in dropped.items() if "posterior" not in name}


def questionnaires(folder, rng):
    """600 rows at most of each, with its items' positions."""
    instructed, long = read(folder, "instructed"), pd.read_csv(folder / "data" / "long.csv")
    careful = instructed.answers[instructed.numbers("told_to_be_careless") == 0]
    long = long.sample(600, random_state=rng)
    answers, order = long.filter(regex=r"^Q\d+$").replace(0, np.nan), long.filter(like="position")
    answers, order = answers.to_numpy(float), order.to_numpy(float)
    first = stats.rankdata(order[:, :50], axis=1)
    return {
        "long, 181 items, own order": (answers, np.full(181, 7), order),
        "long, 50 items, own order": (answers[:, :50], np.full(50, 7), first),
        "instructed, 60 items": (careful, instructed.points, None),
        "dass, 52 items": (*REAL["dass"].draw(600, rng, folder)[:2], None),
        "anxiety, 50 true-false": (*REAL["anxiety, true-false"].draw(600, rng, folder)[:2], None),
        "simulated, 50 weak items": (*Simulated(50, 5, 5, 0.6, 0.4).draw(600, rng)[:2], None),
    }


def onsets(folder):
    lines, rng = [], np.random.default_rng(2030)
    for share, tail in product((0.1, 0.2), ("uniform", "binomial", "favourite", "nearly straight")):
        for name, (answers, points, order) in questionnaires(folder, rng).items():
            rows, items = answers.shape
            quits, true = (
                np.arange(rows) < share * rows,
                np.round(items * rng.uniform(0.6, 0.8, rows)),
            )
            late = (np.arange(1, items + 1) if order is None else order) > true[:, None]
            sample = np.where(
                quits[:, None] & late, RESPONDERS[tail](answers, points, rng), answers
            )
            result = detect.posterior(sample, points, order=order, permutations=1)
            given, errors = np.isfinite(result.onset), abs(result.onset - true)[quits]
            measures = given[quits].mean(), pd.Series(errors).median(), given[~quits].mean()
            lines.append((name, tail, *measures, result.flagged[~quits].mean()))
    columns = ["found", "median error", "honest with an onset", "honest flagged"]
    trials = pd.DataFrame(lines, columns=["questionnaire", "later answers", *columns])
    formats = dict.fromkeys(columns, "{:.1%}".format) | {"median error": "{:.1f}".format}
    return {
        f"onsets-{mark}": trials.groupby(by, sort=False)[columns]
        .mean()
        .transform(formats)
        .reset_index()
        for mark, by in {"forms": "questionnaire", "tails": "later answers"}.items()
    }


def main(folder):
    errors = pd.DataFrame({name: correlation_errors(read(folder, name)) for name in CROWDS})
    tables = {"detection": detection(folder), "correlations": errors.reset_index(names="method")}
    write_tables("carelessness.md", tables | onsets(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
