"""How well the audit corrects, and how often its intervals cover, with random rows added.

    python detect/audit_targets.py FOLDER [REPLICATES] [SEED] > detect/audit-targets.md

FOLDER holds dass, gcbs, hsq, rwas and crowd-1 as .csv and .toml.
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import mixbias as mb
from mixbias import detect
from mixbias.audit.analysis import Analysis
from mixbias.audit.measures import scale_measures
from mixbias.audit.scores import Scores

ROWS, COVERAGE_ROWS = 900, 300
SHARES = (0, 0.05, 0.15, 0.25)
RESPONDERS = (detect.uniform_responders, detect.binomial_responders)
REPORTED = ("mean", "sd", "alpha", "omega", "pearson", "spearman")


def values(survey, answers):
    scores = Scores(replace(survey, answers=answers), np.zeros(answers.shape, dtype=bool))
    everyone = np.ones((len(answers), 1))
    return {
        label: value
        for measure in scale_measures(scores)
        for label, (value,) in zip(measure.labels, measure.values(everyone), strict=True)
    }


def replicate(survey, population, share, responders, seed):
    """With a `population`, rows are drawn with replacement, so that it is their true value."""
    rng = np.random.default_rng(seed)
    rows = COVERAGE_ROWS if population else ROWS
    added = round(rows * share)
    honest = rng.choice(survey.answers, rows - added, replace=bool(population))
    answers = np.vstack([honest, responders(added, survey.points, rng=rng)])
    detection = detect.posterior(answers, survey.points, permutations=1, rng=rng)
    audit = Analysis.of(replace(survey, answers=answers), detection, int(rng.integers(2**31)))
    truth, dropped = values(survey, honest), {}
    if not population:
        dropped = values(survey, answers[~detect.pwp(answers, survey.points, rng=rng).flagged])
    return [
        {
            "sample": seed[-1],
            "share": share,
            "statistic": label.statistic,
            "told": it.conclusive,
            "judged": it.verdict != "undefined",
            "claimed": it.changed,
            "observed": it.observed - truth[label],
            "dropped": dropped.get(label, np.nan) - truth[label],
            "corrected": it.corrected - truth[label],
            "value": it.corrected_low <= population.get(label, np.nan) <= it.corrected_high,
            "bias": it.low <= it.observed - truth[label] <= it.high,
        }
        for label, it in audit.effects.items()
    ]


def simulate(survey, population, shares, replicates, seed):
    """The results of the samples that can tell, and the share that cannot."""
    cells = enumerate(product(shares, RESPONDERS, range(replicates)))
    jobs = (delayed(replicate)(survey, population, *cell[:2], [seed, k]) for k, cell in cells)
    table = pd.DataFrame([row for run in Parallel(-1)(jobs) for row in run])
    return table[table["told"]], f"{1 - table['told'].mean():.0%}"


def marked(text, met):
    return text if met else f"**{text}, missed**"


def accuracy(survey, replicates, seed):
    table, untold = simulate(survey, {}, SHARES, replicates, seed)
    alphas = table[table["statistic"] == "alpha"]
    error = np.sqrt((alphas[["observed", "dropped", "corrected"]] ** 2).mean())
    ratio = error["corrected"] / error["dropped"]
    claimed = alphas["claimed"][alphas["share"] == 0].mean()
    return [
        *(f"{value:.4f}" for value in error),
        marked(f"{ratio:.2f}", ratio <= 0.5),
        marked(f"{claimed:.0%}", claimed <= 0.1),
        untold,
    ]


def coverage(survey, replicates, seed):
    table, untold = simulate(survey, values(survey, survey.answers), SHARES[1:], replicates, seed)
    table = table[table["judged"] & table["statistic"].isin(REPORTED)]
    cells = []
    for interval in ("value", "bias"):
        covered = table.groupby("sample")[interval].mean()
        text = f"{covered.mean():.1%} ({100 * covered.sem():.1f})"
        cells.append(marked(text, 0.93 <= covered.mean() <= 0.99))
    return [*cells, untold]


def print_table(header, rows):
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def without_flagged(survey):
    flagged = detect.posterior(survey.answers, survey.points, permutations=1, rng=0).flagged
    return replace(survey, answers=survey.answers[~flagged])


def main(folder, replicates=10, seed=0):
    replicates, seed = int(replicates), int(seed)
    files = {
        name: (Path(folder, f"{name}.csv"), Path(folder, f"{name}.toml"))
        for name in ("dass", "gcbs", "hsq", "rwas", "crowd-1")
    }
    crowd = mb.audit(*files.pop("crowd-1"))
    real = {name: mb.read_survey(*paths) for name, paths in files.items()}
    print(
        "# The audit's accuracy\n\nUniform or binomial responders are added to honest rows; "
        f"{replicates} samples a cell, seed {seed}. Bold marks a\nmissed target. Samples that "
        "cannot tell are counted and left out.\n\n## The correction\n\n"
        f"{ROWS} rows, of which 0, 5, 15 or 25% are added. Errors are root mean square errors of "
        "alpha. The real rows\ncount as the truth although some of them look careless, so part of "
        "the corrected error, and of the\nchanges with nothing added, is the audit discounting "
        "those.\n"
    )
    print_table(
        [
            *("Data", "Error, observed", "Error, PWP's flags dropped", "Error, corrected"),
            *("Ratio (target 0.5)", "Alphas called changed, nothing added (target 10%)"),
            "Cannot tell",
        ],
        ([name, *accuracy(survey, replicates, seed)] for name, survey in real.items()),
    )
    print(
        f"\n## The 95% intervals\n\n{COVERAGE_ROWS} rows, of which 5, 15 or 25% are added to rows "
        "drawn with replacement from a population.\nA corrected value's interval should cover that "
        "population's value, and the bias's interval the observed\nvalue minus that of the "
        "sample's own honest rows. Both targets are 93 to 99%, over means, SDs, alphas,\nomegas "
        "and correlations that get a verdict. Brackets hold standard errors.\n\nOnly the generated "
        "population is known to be honest. A whole real file holds careless people, whom\nthe "
        "truth then counts and the audit does not. Taking out its flagged rows favours the audit.\n"
        "The generated one gets four times the samples. The bias's interval is narrow, so it "
        "misses as soon as\nthe detector is sure of one row and wrong. The corrected value's "
        "interval is mostly sampling error.\n"
    )
    example = mb.example_survey(50_000, share=0, rng=seed)
    populations = {"generated": mb.read_survey(example.table, example.codebook)}
    more = {"generated": 4}  # It has few scales, so each sample says less.
    for name, survey in real.items():
        populations |= {f"{name}, whole": survey, f"{name}, unflagged": without_flagged(survey)}
    print_table(
        ["Population", "Corrected value", "Bias", "Cannot tell"],
        (
            [name, *coverage(survey, replicates * more.get(name, 1), seed)]
            for name, survey in populations.items()
        ),
    )
    (it,) = crowd.select("standardized_slope").values()
    passed = crowd.scored[~(crowd.survey.checks == 1).any(axis=1)]
    among_passed = passed["mania"].corr(passed["win_stay_lose_shift"])
    print(
        "\n## A real hypothesis\n\nIn crowd-1, mania correlates with the task measure "
        f"{it.observed:.2f} in all rows, and {among_passed:.2f} "
        f"among those who\npassed every check. The audit gives {it.cleaned:.2f} cleaned and "
        f"{it.corrected:.2f} corrected, from {it.corrected_low:.2f} to {it.corrected_high:.2f}."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
