"""Measure the posterior detector beside PWP, and write posterior.md and posterior_cells.csv.

Usage: python detect/posterior_targets.py DATA_FOLDER [--seed N] [--replicates N] [--out FOLDER]
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from posterior_samples import RESPONDERS, SIMULATED

from mixbias import detect
from mixbias.arrays import Floats, Ints
from mixbias.survey import read_survey

MAIN = list(RESPONDERS)[:4]
EXCHANGEABLE = list(RESPONDERS)[:7]
DASS, OTHERS = ["dass", "dass, even items"], ["gcbs", "rwas", "hsq"]
BINS = [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]


class Cell(NamedTuple):
    part: str
    population: str
    rows: int
    rate: float
    responder: str


def cells() -> Iterator[Cell]:
    sizes, rates = (300, 900), (0.05, 0.25, 0.5)
    parts = {
        "grid": product(DASS, sizes, (*rates, 0.75), MAIN[:2]),
        "nothing added": product(DASS, (100, *sizes), [0.0], MAIN[:1]),
        "other questionnaires": product(OTHERS, sizes, rates, MAIN),
        "other responders": product(["dass", *OTHERS], [300], [0.25], list(RESPONDERS)[2:]),
        "small samples": product(DASS, [100], (*rates, 0.75, 0.95), MAIN[:2]),
        "simulated": product(SIMULATED, (100, 500), rates, MAIN),
        "simulated, nothing added": product(SIMULATED, (100, 500), [0.0], MAIN[:1]),
    }
    return (Cell(part, *cell) for part, design in parts.items() for cell in design)


def real_populations(folder: Path) -> dict[str, tuple[Floats, Ints]]:
    """The rows without gaps of each questionnaire."""
    populations = {}
    for name in ["dass", *OTHERS]:
        survey = read_survey(folder / f"{name}.csv", folder / f"{name}.toml")
        populations[name] = survey.answers[~np.isnan(survey.answers).any(axis=1)], survey.points
    answers, points = populations["dass"]
    return populations | {DASS[1]: (answers[:, 1::2], points[1::2])}


def trial(
    cell: Cell, real: dict[str, tuple[Floats, Ints]], rng: np.random.Generator
) -> tuple[dict[str, float], pd.DataFrame]:
    """One sample's measures, and its rows' probabilities beside the truth."""
    if cell.population in real:
        answers, points = real[cell.population]
        sample, gaps = rng.choice(answers, cell.rows, replace=False), 0.0
    else:
        form = SIMULATED[cell.population]
        (sample, points), gaps = form.draw(cell.rows, rng), form.gaps
    random = np.arange(cell.rows) < round(cell.rate * cell.rows)
    if random.any():
        sample[random] = RESPONDERS[cell.responder](sample[random], points, rng)
    sample[rng.random(sample.shape) < gaps] = np.nan

    result, pwp = detect.posterior(sample, points, rng=rng), detect.pwp(sample, points, rng=rng)
    (low, high), capped = result.share_interval, result.decide(false_flags=0.05).flagged
    measures = {
        "errors": np.mean(result.flagged != random),
        "pwp_errors": np.mean(pwp.flagged != random),
        "expected_errors": (result.expected_honest_flagged + result.expected_random_missed)
        / cell.rows,
        "share_bias": result.share - random.mean(),
        "share_error": abs(result.share - random.mean()),
        "covered": low <= random.mean() <= high,
        "width": high - low,
        "conclusive": result.conclusive,
        "random": random.mean(),
        "random_with_large_p": np.mean(random & (result.pvalues >= 0.05)),
        "capped_flags": capped.mean(),
        "capped_honest": np.mean(capped & ~random),
    }
    rows = pd.DataFrame({"probability": result.probability, "random": random})
    return measures, rows[: cell.rows * result.conclusive]


def measure(folder: Path, seed: int, replicates: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each cell's means, and each part's calibration."""
    real, trials, rows = real_populations(folder), [], []
    for number, cell in enumerate(cells()):
        in_full = cell.part in ("grid", "nothing added")
        for replicate in range(replicates if in_full else -(-replicates // 4)):
            measures, scored = trial(cell, real, np.random.default_rng([seed, number, replicate]))
            trials.append(cell._asdict() | measures)
            rows.append(scored.assign(part=cell.part))
    means = pd.DataFrame(trials).groupby(list(Cell._fields), sort=False).mean().reset_index()
    return means, pd.concat(rows)


def table(means: pd.DataFrame, part: str, by: list[str], columns: list[str]) -> str:
    """Means over the cells of a part, as Markdown."""
    m = means[means.part.str.fullmatch(part)].groupby(by, sort=False).mean(numeric_only=True)
    percent = "{:.1%}".format
    formats = {
        "Misclassified": m.errors.map(percent),
        "Flagged": m.errors.map(percent),
        "PWP": m.pwp_errors.map(percent),
        "Ratio": (m.errors / m.pwp_errors).map("{:.2f}".format),
        "Expected": m.expected_errors.map(percent),
        "Share error": m.share_error.map("{:.3f}".format),
        "Share bias": m.share_bias.map("{:+.3f}".format),
        "Coverage": m.covered.map("{:.0%}".format),
        "Width": m.width.map("{:.2f}".format),
        "Conclusive": m.conclusive.map("{:.0%}".format),
        "Sensitivity": (m.random_with_large_p / m.random).map(percent),
        "Honest flags under a 5% cap": (m.capped_honest / m.capped_flags).fillna(0).map(percent),
    }
    return markdown(pd.DataFrame(formats)[columns].reset_index())


def calibration(rows: pd.DataFrame) -> str:
    columns = {}
    for name, parts in {
        "real": ["grid", "other questionnaires"],
        "simulated": ["simulated"],
    }.items():
        own = rows[rows.part.isin(parts)]
        bins = own.groupby(pd.cut(own.probability, BINS, include_lowest=True), observed=False)
        columns[f"{name} rows"] = bins.size().map("{:,}".format).tolist()
        columns[f"{name}: stated"] = bins.probability.mean().map("{:.3f}".format).tolist()
        columns[f"{name}: random"] = bins.random.mean().map("{:.3f}".format).tolist()
    labels = [f"{low} to {high}" for low, high in pairwise(BINS)]
    return markdown(pd.DataFrame({"probability": labels} | columns))


def floor_rows(folder: Path, seed: int) -> str:
    """Flags on the crowd workers' symptom scales, where many honest rows sit at the floor."""
    frame = pd.read_csv(folder / "zorowitz.csv")
    failed = frame.pop("failed_check").to_numpy() == 1
    points = np.where(frame.columns.str.match("artistic|greed"), 7, 4)
    answers = frame.to_numpy() + 1
    groups = {
        "passed the attention check": ~failed,
        "failed it": failed,
        "at the floor of all 21 symptom items": (answers[:, points == 4] == 1).all(axis=1),
    }
    runs = {
        "Flagged": detect.posterior(answers, points, rng=seed),
        "Flagged on the symptom items alone": detect.posterior(
            answers[:, points == 4], 4, rng=seed
        ),
        "PWP": detect.pwp(answers, points, rng=seed),
    }
    lines = [
        {"group": name, "rows": members.sum()}
        | {title: f"{run.flagged[members].mean():.1%}" for title, run in runs.items()}
        for name, members in groups.items()
    ]
    return markdown(pd.DataFrame(lines))


def markdown(frame: pd.DataFrame) -> str:
    titles = [title[0].upper() + title[1:] for title in frame.columns]
    lines = [titles, ["---"] * len(titles), *frame.astype(str).to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def tables(means: pd.DataFrame) -> dict[str, str]:
    errors, share = ["Misclassified", "PWP", "Ratio"], ["Share error", "Share bias"]
    interval = ["Coverage", "Width", "Conclusive"]
    exchangeable = means[means.responder.isin(EXCHANGEABLE) & (means.rate > 0)]
    return {
        "grid": table(means, "grid", ["population"], errors + share),
        "rates": table(means, "grid", ["population", "rate"], [*errors, *share, *interval[:2]]),
        "nothing": table(
            means, "nothing added", ["population", "rows"], ["Flagged", "PWP", "Share bias"]
        ),
        "pvalues": table(exchangeable, ".*", ["responder"], ["Sensitivity"]),
        "others": table(means, "other questionnaires", ["population", "responder"], errors + share),
        "responders": table(means, "other responders", ["responder"], errors + share),
        "small": table(
            means, "small samples", ["population", "rate"], errors + share[:1] + interval
        ),
        "simulated": table(means, "simulated", ["population"], errors + share[:1] + interval),
        "coverage": table(means, "simulated", ["responder"], share + interval),
        "clean": table(
            means, "simulated, nothing added", ["population"], ["Flagged", "PWP", *interval]
        ),
        "expected": table(
            means[means.conclusive == 1],
            "grid|other questionnaires|simulated",
            ["part"],
            ["Misclassified", "Expected", "Honest flags under a 5% cap", "Coverage"],
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=2029)
    parser.add_argument("--replicates", type=int, default=20)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    options = parser.parse_args()

    means, rows = measure(options.data, options.seed, options.replicates)
    page = Path(__file__).with_name("posterior_template.md").read_text(encoding="utf-8")
    fewer = -(-options.replicates // 4)
    page = page.format(
        seed=options.seed,
        replicates=options.replicates,
        fewer=fewer,
        rare=4 * 75 * fewer,
        calibration=calibration(rows),
        floor=floor_rows(options.data, options.seed),
        **tables(means),
    )
    means.to_csv(options.out / "posterior_cells.csv", index=False, float_format="%.4f")
    (options.out / "posterior.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
