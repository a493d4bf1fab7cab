"""PWP, the posterior and the audit beside plain NumPy and R's detranli, in one run.

    python benchmarks/detection.py FOLDER [--without-r]    # FOLDER holds dass.csv and dass.toml

detranli is timed if R has it installed, which takes minutes.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import print_table, seconds

import mixbias as mb
from mixbias import detect

PERMUTATIONS = 200
R_PROGRAM = """
x <- as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE, na.strings = "nan"))
time <- system.time(p <- detranli::cnrdetect(x[-1, ], x[1, ], numperms = 200,
                                             feat_funs = c("mahal", "ptcor")))
cat(time[["elapsed"]], mean(is.na(p) | p >= 0.05))
"""


def plain_pwp(answers, points, rng, groups=None, tested=None):
    """`rng.permuted` and a rank-one leave-one-out for each of the first `tested` rows."""
    n, groups = len(answers), points if groups is None else groups
    filled = np.where(np.isnan(answers), (1 + points) / 2, answers)
    mean, scatter = filled.mean(axis=0), np.cov(filled.T) * (n - 1)
    full_inverse = np.linalg.inv(scatter)
    pvalues = np.empty(tested or n)
    for i, row in enumerate(answers[:tested]):
        seen = ~np.isnan(row)
        inverse = full_inverse if seen.all() else np.linalg.inv(scatter[np.ix_(seen, seen)])
        rows = np.tile(row[seen], (PERMUTATIONS + 1, 1))
        for scale in np.unique(groups[seen]):
            same = groups[seen] == scale
            rows[1:, same] = rng.permuted(rows[1:, same], axis=1)
        own = row[seen] - mean[seen]
        pull = inverse @ own
        precision = (n - 2) * (inverse + np.outer(pull, pull) / ((n - 1) / n - own @ pull))
        others = mean[seen] - own / (n - 1)
        distance = np.sqrt(np.vecdot((rows - others) @ precision, rows - others))
        x, y = rows - rows[0].mean(), others - others.mean()
        size = np.sqrt((x[0] @ x[0]) * (y @ y))
        pairs = np.column_stack([distance, x @ y / size - 1 if size else np.full(len(x), -2.0)])
        try:
            far = np.vecdot(pairs @ np.linalg.inv(np.cov(pairs.T)), pairs)
            pvalues[i] = np.mean(far <= far[0])
        except np.linalg.LinAlgError:
            pvalues[i] = 1
    return pvalues


def detranli(answers, points):
    """Seconds inside cnrdetect and the share flagged, or NaN when it is not installed."""
    if shutil.which("Rscript") and "--without-r" not in sys.argv:
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            np.savetxt(file.name, np.vstack([points, answers]), fmt="%g", delimiter=",")
            done = subprocess.run(["Rscript", "-e", R_PROGRAM, file.name], capture_output=True)
        if done.returncode == 0:
            return tuple(map(float, done.stdout.split()))
    return np.nan, np.nan


def compare(answers, points):
    """Rows of the table for one sample; returns detranli's time too."""
    n, items = answers.shape
    rng = np.random.default_rng(0)
    peer, peer_share = detranli(answers, points)
    plain = seconds(lambda: plain_pwp(answers, points, rng), 3)
    pairs = (items + 1) * (items + 2) // 2
    left, right = rng.random((n, pairs)), rng.random((pairs, PERMUTATIONS + 1))
    contenders = [
        ("detranli", peer, peer_share),
        ("plain NumPy", plain, np.mean(plain_pwp(answers, points, rng) >= 0.05)),
    ]
    for method, repeats in ((detect.pwp, 21), (detect.posterior, 3)):
        time = seconds(lambda method=method: method(answers, points, rng=0), repeats)
        contenders.append((method.__name__, time, method(answers, points, rng=0).flagged.mean()))
    contenders.append(
        ("PWP's main matrix product alone", seconds(lambda: left @ right, 21), np.nan)
    )
    rows = [
        (n, name, f"{time:.4f}", f"{peer / time:,.0f}", f"{plain / time:.1f}", f"{share:.1%}")
        for name, time, share in contenders
    ]
    return [
        [str(cell).replace("nan%", "").replace("nan", "") for cell in row] for row in rows
    ], peer


def main(folder):
    files = folder / "dass.csv", folder / "dass.toml"
    survey = mb.read_survey(*files)
    small, _ = compare(survey.answers[:900], survey.points)
    large, peer = compare(survey.answers, survey.points)
    print_table(["Rows", "Program", "Seconds", "x detranli", "x plain", "Flagged"], small + large)

    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "mixbias", "audit", files[0], "--codebook", files[1]]
        command += ["--out", out, "--force"]
        time = seconds(lambda: subprocess.run(command, check=True, capture_output=True), 3)
    print(
        f"\n`mixbias audit` on all rows, start to end: {time:.2f} s, {peer / time:.0f}x detranli."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
