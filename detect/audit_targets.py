"""How well the audit corrects, and how often its intervals cover, with random rows added.

    python detect/audit_targets.py FOLDER [REPLICATES] [SEED] > detect/audit-targets.md

FOLDER holds dass, gcbs, hsq, rwas and crowd-1 as .csv and .toml.
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import mixbias as mb
from mixbias import detect
from mixbias.audit.analysis import Analysis
from mixbias.audit.effect import Label
from mixbias.audit.hypotheses import hypotheses
from mixbias.audit.measures import scale_measures
from mixbias.audit.scores import Scores
from mixbias.survey import read_table
from mixbias.survey.codebook import Analyses

ROWS, COVERAGE_ROWS = 900, 300
SHARES = (0, 0.05, 0.15, 0.25)
RESPONDERS = (detect.uniform_responders, detect.binomial_responders)
OF_SCALES = ("mean", "sd", "alpha", "omega", "pearson", "spearman")

PAGE = """\
# The audit's accuracy

{misses}

In the first two sections, uniform or binomial responders are added to real or generated rows.
There are {replicates} samples for each share and kind, from the seed {seed}. Samples that cannot
tell are counted and left out.

## The correction

Samples have {rows} rows, of which 0, 5, 15 or 25% are added. Errors are root mean square errors of
alpha. The real rows count as the truth, although some of them look careless. So part of the
corrected error, and of the changes with nothing added, comes from the audit discounting those.

{accuracy}

## The 95% intervals

Samples have {coverage_rows} rows, of which 5, 15 or 25% are added to rows drawn with replacement
from a population. A corrected value's interval should cover the population's value. The bias's
interval should cover the observed value minus that of the sample's own honest rows. The target for
both is 93 to 99%. Each population's row is over its scales' means, SDs, alphas, omegas and
correlations. The slopes are of one scale on an item outside it, and Cohen's d is between two
arbitrary arms. Brackets hold standard errors.

Only the generated population is known to be honest, and it gets four times the samples. A whole
real file holds careless people, whom the truth then counts and the audit does not. Taking out its
flagged rows favours the audit. The bias's interval is narrow, so it misses when the detector is
sure of a few rows and wrong. The corrected value's interval is mostly sampling error.

{coverage}

## Real careless respondents

[carelessness.md](carelessness.md#what-is-left-of-the-bias) measures the corrected correlations on
two samples of crowd workers, to which nobody is added, and says which of those targets are missed.

In crowd-1, mania correlates with the task measure {mania.observed:.2f} in all rows, and
{passed:.2f} among those who passed every check. The audit gives {mania.cleaned:.2f} cleaned and
{mania.corrected:.2f} corrected, from {mania.corrected_low:.2f} to {mania.corrected_high:.2f}.
"""


def with_answers(survey, answers):
    """The survey with other rows, in alternating arms, and with a model and a comparison."""
    name, scale = next(iter(survey.scales.items()))
    item = next(item for item in survey.items if item not in scale.items)
    analyses = Analyses(models=(f"`{name}` ~ `{item}`",), compare=("arm",))
    return replace(
        survey,
        answers=answers,
        table=read_table(pd.DataFrame({"arm": np.resize(["a", "b"], len(answers))})),
        codebook=msgspec.structs.replace(survey.codebook, analyses=analyses, id=None),
    )


def values(survey, answers):
    scores = Scores(with_answers(survey, answers), np.zeros(answers.shape, dtype=bool))
    everyone = np.ones((len(answers), 1))
    return {
        label: value
        for measure in (*scale_measures(scores), *hypotheses(scores).measures)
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
    audit = Analysis.of(with_answers(survey, answers), detection, int(rng.integers(2**31)))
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
    return {
        "Error, observed": f"{error['observed']:.4f}",
        "Error, PWP's flags dropped": f"{error['dropped']:.4f}",
        "Error, corrected": f"{error['corrected']:.4f}",
        "Corrected error over PWP's (target 0.5)": marked(f"{ratio:.2f}", ratio <= 0.5),
        "Alphas called changed, nothing added (target 10%)": marked(
            f"{claimed:.0%}", claimed <= 0.1
        ),
        "Cannot tell": untold,
    }


def intervals(survey, replicates, seed):
    population = values(survey, survey.answers)
    population |= {Label("cohens_d", scale, "arm"): 0 for scale in survey.scales}
    table, untold = simulate(survey, population, SHARES[1:], replicates, seed)
    return table[table["judged"]], untold


def coverage(table, statistics, untold=""):
    rows, cells = table[table["statistic"].isin(statistics)], {}
    for interval, title in (("value", "Corrected value's interval"), ("bias", "Bias's interval")):
        covered = rows.groupby(["data", "sample"])[interval].mean()
        text = f"{covered.mean():.1%} ({100 * covered.sem():.1f})"
        cells[title] = marked(text, 0.93 <= covered.mean() <= 0.99)
    return cells | {"Cannot tell": untold}


def markdown(table):
    rows = [["Data", *table.columns], ["---"] * (1 + table.shape[1]), *table.itertuples()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def misses(tables):
    """Every missed target, so that the page opens with them."""
    lines = []
    for title, cells in (column for table in tables for column in table.items()):
        missed = cells[cells.str.endswith("missed**")].str.strip("*").str.removesuffix(", missed")
        if len(missed):
            lines.append(f"- {title}: {'; '.join(map(' '.join, missed.items()))}.")
    return "\n".join(["These targets are missed:", "", *lines]) if lines else "Every target is met."


def without_flagged(survey):
    flagged = detect.posterior(survey.answers, survey.points, permutations=1, rng=0).flagged
    return replace(survey, answers=survey.answers[~flagged])


def main(folder, replicates=10, seed=0):
    replicates, seed = int(replicates), int(seed)

    def files(name):
        return Path(folder, f"{name}.csv"), Path(folder, f"{name}.toml")

    real = {name: mb.read_survey(*files(name)) for name in ("dass", "gcbs", "hsq", "rwas")}
    example = mb.example_survey(50_000, share=0, rng=seed)
    generated = mb.read_survey(example.table, example.codebook)
    runs = {"generated": intervals(generated, 4 * replicates, seed)}
    for name, survey in real.items():
        runs[f"{name}, whole"] = intervals(survey, replicates, seed)
        runs[f"{name}, unflagged"] = intervals(without_flagged(survey), replicates, seed)
    every = pd.concat({name: table for name, (table, _) in runs.items()}, names=["data"])
    covered = {name: coverage(every.loc[[name]], OF_SCALES, runs[name][1]) for name in runs}
    covered["all of them, slopes"] = coverage(every, ["slope"])
    covered["all of them, Cohen's d"] = coverage(every, ["cohens_d"])
    results = {
        "accuracy": {name: accuracy(survey, replicates, seed) for name, survey in real.items()},
        "coverage": covered,
    }
    tables = {part: pd.DataFrame(rows).T for part, rows in results.items()}
    crowd = mb.audit(*files("crowd-1"))
    (mania,) = crowd.select("standardized_slope").values()
    passed = crowd.scored[~(crowd.survey.checks == 1).any(axis=1)]
    page = PAGE.format(
        **{part: markdown(table) for part, table in tables.items()},
        misses=misses(tables.values()),
        replicates=replicates,
        seed=seed,
        rows=ROWS,
        coverage_rows=COVERAGE_ROWS,
        mania=mania,
        passed=passed["mania"].corr(passed["win_stay_lose_shift"]),
    )
    print(page, end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
