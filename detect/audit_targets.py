"""How well the audit corrects alpha, beside dropping PWP's flags, on real rows plus random ones.

    python detect/audit_targets.py FOLDER [REPLICATES] [SEED] > detect/audit-targets.md

FOLDER holds dass, gcbs, hsq and rwas as .csv and .toml. The real rows give the truth.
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
from mixbias.audit.correction import effects
from mixbias.audit.measures import weighted_statistics

ROWS = 900
SHARES = (0, 0.05, 0.15, 0.25)
RESPONDERS = (detect.uniform_responders, detect.binomial_responders)


def replicate(survey, share, responders, seed):
    rng = np.random.default_rng(seed)
    added = round(ROWS * share)
    real = rng.choice(survey.answers, ROWS - added, replace=False)
    answers = np.vstack([real, responders(added, survey.points, rng=rng)])
    sample = replace(survey, answers=answers)
    found = effects(sample, detect.posterior(answers, survey.points, rng=rng), rng, None)
    kept = [np.arange(ROWS) < len(real), ~detect.pwp(answers, survey.points, rng=rng).flagged]
    return [
        {
            "share": share,
            "alpha": label.statistic == "alpha",
            "observed": found[label].observed - truth,
            "dropped": dropped - truth,
            "corrected": found[label].corrected - truth,
            "told": found[label].conclusive,
            "claimed": found[label].verdict in ("inflated", "deflated"),
            "covered": found[label].low <= found[label].observed - truth <= found[label].high,
        }
        for label, (truth, dropped) in weighted_statistics(sample, np.array(kept, float).T).items()
    ]


def measure(folder, name, replicates, seed):
    survey = mb.read_survey(folder / f"{name}.csv", folder / f"{name}.toml")
    cells = enumerate(product(SHARES, RESPONDERS, range(replicates)))
    runs = Parallel(-1)(delayed(replicate)(survey, *cell[:2], [seed, k]) for k, cell in cells)
    table = pd.DataFrame([row for run in runs for row in run])
    untold, table = 1 - table["told"].mean(), table[table["told"]]
    alphas, clean = table[table["alpha"]], table[table["share"] == 0]
    error = np.sqrt((alphas[["observed", "dropped", "corrected"]] ** 2).mean())
    return [
        name,
        *(f"{value:.4f}" for value in error),
        f"{error['corrected'] / error['dropped']:.2f}",
        f"{clean['claimed'][clean['alpha']].mean():.1%}",
        f"{clean['claimed'].mean():.1%}",
        f"{table['covered'][table['share'] > 0].mean():.1%}",
        f"{untold:.1%}",
    ]


def main(folder, replicates=10, seed=0):
    print(
        f"# The audit's accuracy\n\n{ROWS} rows, of which 0, 5, 15 or 25% are uniform or binomial "
        f"responders; {replicates} samples a cell, seed {seed}.\nErrors are root mean square "
        "errors of alpha. Coverage is of the 95% interval, over all statistics with rows added.\n"
        "The real rows count as the truth although about 1% of them look random, so part of the "
        "corrected\nerror is the audit rightly discounting those.\n\n"
        "| Data | Error, observed | Error, PWP's flags dropped | Error, corrected | Ratio (target "
        "0.5) | Alphas called changed, nothing added (target 10%) | All statistics, likewise "
        f"| Coverage | Samples that cannot tell, left out |\n|{'---|' * 9}"
    )
    for name in ("dass", "gcbs", "hsq", "rwas"):
        print(f"| {' | '.join(measure(Path(folder), name, int(replicates), int(seed)))} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
