"""Measure the posterior detector beside PWP, for posterior.md and posterior_cells.csv.

Usage: python detect/posterior_targets.py DATA_FOLDER [--seed N] [--replicates N] [--jobs N]
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from honest_populations import REAL, SIMULATED
from joblib import Parallel, delayed
from pages import write_tables
from responder_kinds import RESPONDERS
from simulated_people import Rng, Sample

from mixbias import detect

POPULATIONS = SIMULATED | REAL
MAIN, EXCHANGEABLE = list(RESPONDERS)[:4], list(RESPONDERS)[:7]
DASS = ["dass", "dass, even items"]
SEEN = ["gcbs", "rwas", "hsq", "big five", "anxiety, true-false", "dark traits", "ability test"]
UNSEEN = ["trait anxiety", "eysenck", "depression alone"]
BINS = [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]


class Cell(NamedTuple):
    part: str
    population: str
    rows: int
    rate: float = 0.0
    responder: str = "nobody"

    def samples(self, replicates: int) -> int:
        fewer = {"honest": 1, "grid": 2, "simulated": 2}.get(self.part, 4)
        return -(-replicates // (fewer * (1 + self.rows // 1000)))


def cells() -> Iterator[Cell]:
    sizes, rates = (300, 900), (0.05, 0.25, 0.5)
    honest = [(name, rows) for name, it in POPULATIONS.items() for rows in it.sizes]
    parts = {
        "honest": honest,
        "useless": [(name, rows) for name, rows in honest if rows < 1000],
        "grid": product(DASS, sizes, (*rates, 0.75), MAIN[:2]),
        "other questionnaires": product(SEEN + UNSEEN, sizes, rates, MAIN),
        "other responders": product(["dass", *SEEN[:3]], [300], [0.25], list(RESPONDERS)[4:]),
        "small samples": product(DASS, [100], (*rates, 0.75, 0.95), MAIN[:2]),
        "simulated": product(SIMULATED, (100, 500), rates, MAIN),
    }
    return (Cell(part, *cell) for part, design in parts.items() for cell in design)


def draw(cell: Cell, folder: Path, rng: Rng) -> tuple[Sample, np.ndarray]:
    """An honest sample with some rows made random, and which those are."""
    extra = [folder] if cell.population in REAL else []
    sample = POPULATIONS[cell.population].draw(cell.rows, rng, *extra)
    answers = sample.answers
    random = np.arange(len(answers)) < round(cell.rate * len(answers))
    if random.any():
        made = RESPONDERS[cell.responder](answers[random], sample.points, rng)
        kept = ~np.isnan(answers[random]) | (cell.responder == "shuffled")
        answers[random] = np.where(kept, made, np.nan)
    return sample, random


def useless_evidence(rows: int, rng: Rng) -> dict[str, np.ndarray]:
    """One to five checks that 5% fail at random, and 15% of people thrice as fast as the rest."""
    speeds = np.where(rng.random((rows, 1)) < 0.15, 3, 1)
    checks = rng.random((rows, rng.integers(1, 6))) < 0.05
    return {"checks": checks, "seconds": rng.lognormal(3, 0.4, (rows, 4)) / speeds}


def trial(cell: Cell, folder: Path, rng: Rng) -> tuple[dict[str, object], pd.DataFrame]:
    """One sample's measures, and its rows' probabilities beside the truth."""
    (answers, points, subgroup), random = draw(cell, folder, rng)
    side = useless_evidence(len(answers), rng) if cell.part == "useless" else {}
    result = detect.posterior(answers, points, rng=rng, **side)
    flagged, (low, high) = result.flagged, result.share_interval
    share, capped = random[result.judged].mean(), result.decide(false_flags=0.05).flagged
    ends = [((answers == end) | np.isnan(answers)).all(axis=1) for end in (1, points)]
    told = 1 if result.conclusive else np.nan
    measures = {
        "errors": np.mean(flagged != random),
        "pwp_errors": np.mean(detect.pwp(answers, points, rng=rng).flagged != random),
        "expected_errors": (result.expected_honest_flagged + result.expected_random_missed)
        / len(answers),
        "told_errors": told * np.mean(flagged != random),
        "subgroup": flagged[subgroup].mean() if subgroup.any() else np.nan,
        "ends": flagged[np.any(ends, axis=0)].sum() * POPULATIONS[cell.population].one_way,
        "onsets": np.mean(result.onset > 0),
        "share_bias": told * (result.share - share),
        "share_error": told * abs(result.share - share),
        "covered": low <= share <= high,
        "told_covered": told * (low <= share <= high),
        "width": told * (high - low),
        "conclusive": result.conclusive,
        "converged": result.converged,
        "random": random.mean(),
        "random_with_large_p": np.mean(random & (result.pvalues >= 0.05)),
        "capped_flags": capped.mean(),
        "capped_honest": np.mean(capped & ~random),
    }
    rows = pd.DataFrame({"probability": result.probability, "random": random, "part": cell.part})
    return cell._asdict() | measures, rows[result.judged & result.conclusive]


def table(trials: pd.DataFrame, part: str, by: list[str], columns: list[str]) -> pd.DataFrame:
    """Means over the samples of a part."""
    groups = trials[trials.part.str.fullmatch(part)].groupby(by, sort=False)
    m, percent = groups.mean(numeric_only=True), "{:.1%}".format
    formats = {
        "Samples": groups.size(),
        "Misclassified": m.errors.map(percent),
        "Flagged": m.errors.map(percent),
        "Most": groups.errors.max().map(percent),
        "Subgroup": m.subgroup.map(percent),
        "Ends": groups.ends.sum(),
        "PWP": m.pwp_errors.map(percent),
        "Ratio": (m.errors / m.pwp_errors).map("{:.2f}".format),
        "Errors": m.told_errors.map(percent),
        "Expected": m.expected_errors.map(percent),
        "Share error": m.share_error.map("{:.3f}".format),
        "Share bias": m.share_bias.map("{:+.3f}".format),
        "Coverage": m.covered.map("{:.0%}".format),
        "Of those that can tell": m.told_covered.map("{:.0%}".format),
        "Width": m.width.map("{:.2f}".format),
        "Conclusive": m.conclusive.map("{:.0%}".format),
        "Converged": m.converged.map(percent),
        "Sensitivity": (m.random_with_large_p / m.random).map(percent),
        "Honest flags under a 5% cap": (m.capped_honest / m.capped_flags).map(percent),
    }
    return pd.DataFrame(formats)[columns].replace(r".*nan.*", "", regex=True).reset_index()


def calibration(rows: pd.DataFrame) -> pd.DataFrame:
    columns = {"probability": [f"{low} to {high}" for low, high in pairwise(BINS)]}
    for name, parts in {"real": "grid|other questionnaires", "simulated": "simulated"}.items():
        own = rows[rows.part.str.fullmatch(parts)]
        bins = own.groupby(pd.cut(own.probability, BINS, include_lowest=True), observed=False)
        columns[f"{name} rows"] = bins.size().map("{:,}".format).tolist()
        columns[f"{name}: stated"] = bins.probability.mean().map("{:.3f}".format).tolist()
        columns[f"{name}: random"] = bins.random.mean().map("{:.3f}".format).tolist()
    return pd.DataFrame(columns)


def tables(trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    stars = {name: name + "\\*" * it.held_out for name, it in POPULATIONS.items()}
    real, trials = trials.population.isin(REAL), trials.replace({"population": stars})
    errors, share = ["Misclassified", "PWP", "Ratio"], ["Share error", "Share bias"]
    interval, by = ["Coverage", "Of those that can tell", "Width", "Conclusive"], ["population"]
    useless = table(trials, "useless", by, ["Flagged", "Most"]).set_index("population")
    safety = ["Samples", "Flagged", "Most", "Subgroup", "Ends", "Conclusive", "PWP"]
    honest = {
        name: table(own, "honest", by, safety).join(useless.add_prefix("useless: "), on=by)
        for name, own in {"honest-simulated": trials[~real], "honest-real": trials[real]}.items()
    }
    ratios = table(trials, "other questionnaires", [*by, "responder"], ["Ratio"])
    ratios = ratios.pivot(index="population", columns="responder", values="Ratio")[MAIN]
    others = table(trials, "other questionnaires", by, [*errors[:2], "Conclusive"])
    return honest | {
        "grid": table(trials, "grid", by, errors + share),
        "rates": table(trials, "grid", [*by, "rate"], errors + share),
        "others": others.join(ratios, on=by),
        "responders": table(trials, "other responders", ["responder"], errors + share),
        "small": table(trials, "small samples", [*by, "rate"], [*errors, "Conclusive"]),
        "simulated": table(trials, "simulated", by, [*errors, "Share bias", *interval]),
        "pvalues": table(
            trials[trials.responder.isin(EXCHANGEABLE)], ".*", ["responder"], ["Sensitivity"]
        ),
        "expected": table(
            trials,
            "grid|other questionnaires|simulated",
            ["part"],
            ["Errors", "Expected", "Honest flags under a 5% cap", "Coverage", "Converged"],
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds data/ and honest/")
    parser.add_argument("--seed", type=int, default=2037)
    parser.add_argument("--replicates", type=int, default=16)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    results = Parallel(options.jobs)(
        delayed(trial)(cell, options.folder, np.random.default_rng([options.seed, number, again]))
        for number, cell in enumerate(cells())
        for again in range(cell.samples(options.replicates))
    )
    measures, rows = zip(*results, strict=True)
    trials = pd.DataFrame(measures)
    means = trials.groupby(list(Cell._fields), sort=False).mean()
    means.to_csv(Path(__file__).with_name("posterior_cells.csv"), float_format="%.4f")
    write_tables("posterior.md", tables(trials) | {"calibration": calibration(pd.concat(rows))})


if __name__ == "__main__":
    main()
