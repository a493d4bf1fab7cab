"""The posterior with and without side evidence, and beside that of release 0.1.0.

python benchmarks/posterior.py OLD    # OLD is a checkout of release 0.1.0
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from scaling import generate
from timing import peak_mib, print_table, seconds

from mixbias import detect

# Rows, items, points, and the share of cells missing at random.
SHAPES = [
    (100, 30, 5, 0),
    (600, 12, 5, 0),
    (900, 52, 5, 0),
    (2_000, 80, 5, 0.3),
    (900, 200, 5, 0),
    (5_000, 52, 5, 0),
    (50_000, 52, 5, 0),
]
IMPORTS = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); from posterior import *"


def side_evidence(answers):
    """Three checks, five pages' times and two groups; `generate` makes every tenth row random."""
    rng, rows = np.random.default_rng(0), len(answers)
    random = np.arange(rows)[:, None] % 10 == 0
    return {
        "checks": 1.0 * (rng.random((rows, 3)) < np.where(random, 0.6, 0.04)),
        "seconds": rng.lognormal(3 - random, 0.5, (rows, 5)),
        "group": rng.integers(2, size=rows),
    }


def own_orders(answers):
    return 1.0 + np.random.default_rng(0).random(answers.shape).argsort(axis=1)


def time(answers, **evidence):
    repeats = 1 if answers.size > 10**5 else 3
    return seconds(lambda: detect.posterior(answers, 5, rng=0, **evidence), repeats)


def compare(shape, old):
    program = [sys.executable, "-P", "-c", f"{IMPORTS}; print(time(generate(*{shape})))"]
    before = float(subprocess.check_output(program, env=os.environ | {"PYTHONPATH": old}))
    answers = generate(*shape)
    now, side = time(answers), side_evidence(answers)
    more = time(answers, **side), time(answers, order=own_orders(answers), **side)
    ratios = (f"{ratio:.2f}" for ratio in (now, now / before, more[0] / now, more[1] / now))
    return f"{shape[0]:,}", shape[1], f"{shape[3]:.0%}", *ratios


def memory(rows):
    setup = f"{IMPORTS}; answers = generate({rows}, 52, 5, 0.001); side = side_evidence(answers)"
    peaks = [peak_mib(setup, f"detect.posterior(answers, 5, {it})") for it in ("", "**side")]
    return f"{rows:,}", *(f"{after - before:.0f}" for before, after in peaks)


if __name__ == "__main__":
    header = ["Rows", "Items", "Missing", "Seconds", "Of 0.1.0's"]
    header += ["With checks, times and groups", "With own orders too"]
    print_table(header, (compare(shape, sys.argv[1]) for shape in SHAPES))
    header = ["Rows of 52", "MiB beyond imports and data", "With checks, times and groups"]
    print_table(header, map(memory, (20_000, 200_000)))
