"""How time and memory grow, on generated answers of many shapes.

python benchmarks/scaling.py
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import figure, once, peak_mib, print_table, seconds_within

import mixbias as mb
from mixbias import detect

# Rows, items, points, and the share of cells missing at random.
SHAPES = [
    (50, 52, 5, 0),
    (900, 52, 5, 0),
    (9_000, 52, 5, 0),
    (90_000, 52, 5, 0),
    (2_000, 80, 5, 0),
    (2_000, 80, 5, 0.02),
    (2_000, 80, 5, 0.3),
    (900, 300, 5, 0),
    (900, 300, 5, 0.8),
    (900, 52, 2, 0),
    (900, 52, 101, 0),
    (900, 8, 5, 0),
]
SCALE_LENGTH = 10


def generate(rows, items, points, missing):
    """One trait for every ten items, and a tenth of the rows uniform; built in place."""
    rng = np.random.default_rng(0)
    answers = np.empty((rows, items))
    scale, level = np.arange(items) // SCALE_LENGTH, rng.uniform(0.25, 0.75, items)
    for block in np.array_split(answers, rows // 5_000 + 1):
        traits = rng.normal(0, 0.18, (len(block), scale[-1] + 1))[:, scale]
        shares = (level + traits + rng.normal(0, 0.16, block.shape)).clip(0, 0.999)
        shares[::10] = rng.random(shares[::10].shape)
        block[:] = np.where(rng.random(block.shape) < missing, np.nan, 1 + shares * points // 1)
    return answers


def codebook(items, points):
    """For the columns q0, q1, ... of `generate`."""
    names = [f"q{item}" for item in range(items)]
    scales = {
        f"s{start}": {"items": names[start : start + SCALE_LENGTH], "range": [1, points]}
        for start in range(0, items, SCALE_LENGTH)
    }
    return {"scales": scales}


def audit(answers, points):
    table = pd.DataFrame(answers).add_prefix("q")
    return mb.audit(table, codebook(table.shape[1], points)).summary


def times(shape):
    answers, points = generate(*shape), shape[2]
    calls = (partial(it, answers, points, rng=0) for it in (detect.pwp, detect.posterior))
    measured = [*map(seconds_within, calls), once(partial(audit, answers, points))]
    return [*(f"{size:,}" for size in shape[:3]), f"{shape[3]:.0%}", *map(figure, measured)]


def memory(method, rows, permutations):
    setup = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); "
    setup += f"from scaling import *; answers = generate({rows}, 52, 5, 0.001)"
    before, after = peak_mib(setup, f"detect.{method}(answers, 5, permutations={permutations})")
    return method, f"{rows:,}", f"{permutations:,}", f"{after:.0f}", f"{after - before:.0f}"


if __name__ == "__main__":
    audit(generate(*SHAPES[0]), 5)  # so that no row pays for the imports
    header = ["Rows", "Items", "Points", "Missing", "PWP, s", "Posterior, s", "Audit, s"]
    print_table(header, map(times, SHAPES))
    sizes = [("pwp", 40_000, 1_000), ("pwp", 10**6, 200), ("posterior", 40_000, 200)]
    header = ["Method", "Rows", "Permutations", "Peak MiB", "Beyond imports and data"]
    print_table(header, (memory(*size) for size in sizes))
