"""The five published tests, one row's cloud and the study, beside plain NumPy.

python benchmarks/published.py

The answers are generated: 40 items of 4 points and 10 of 7. Plain NumPy is that of detection.py,
which is itself far faster than detranli.
"""

import tempfile
from functools import partial

import numpy as np
from detection import plain_pwp
from scaling import generate
from timing import figure, print_table, seconds_within

from mixbias import detect
from mixbias.study import Design, run_study

ROWS = (100, 500, 5_000)
POINTS = np.repeat([4, 7], [40, 10])


def study(answers):
    """Four samples: all or the even items, with uniform or binomial responders."""
    with tempfile.TemporaryDirectory() as folder:
        run_study(answers, POINTS, folder, design=Design([len(answers)], [0.25], 1), jobs=1)


def plain_seconds(answers, points):
    """For each of the tests that the methods are made of."""
    rng = np.random.default_rng(0)
    calls = {
        "within": partial(plain_pwp, answers, points, rng),
        "across": partial(plain_pwp, answers, points, rng, groups=np.ones_like(points)),
        **{
            k: partial(plain_pwp, answers[:, points == k], points[points == k], rng) for k in (4, 7)
        },
    }
    return {name: seconds_within(call, 0.02) for name, call in calls.items()}


def compare(rows, missing):
    answers = np.hstack([generate(rows, 50, k, missing)[:, k == POINTS] for k in (4, 7)])
    plain, even = plain_seconds(answers, POINTS), plain_seconds(answers[:, 1::2], POINTS[1::2])
    one_row = partial(plain_pwp, answers, POINTS, np.random.default_rng(0), tested=1)
    baselines = {
        detect.pwp: plain["within"],
        detect.l1p1: plain["across"],
        detect.mcp: plain[4],
        detect.fiaf: plain[4] + plain[7],
        detect.sias: plain[4] + plain[7],
    }
    pairs = {it.__name__: (partial(it, answers, POINTS), base) for it, base in baselines.items()}
    cloud = partial(detect.permutation_cloud, answers, POINTS, 0)
    pairs["permutation_cloud"] = cloud, seconds_within(one_row)
    pairs["run_study"] = partial(study, answers), 2 * (sum(plain.values()) + sum(even.values()))
    for name, (call, base) in pairs.items():
        time = seconds_within(call)
        yield name, f"{figure(1000 * time)} ({figure(base / time)}x)"


def table_rows(missing):
    cells = [dict(compare(rows, missing)) for rows in ROWS]
    return [[name, f"{missing:.0%}", *(each[name] for each in cells)] for name in cells[0]]


if __name__ == "__main__":
    header = ["ms (times as fast as plain NumPy)", "Missing", *(f"{n:,} rows" for n in ROWS)]
    print_table(header, (row for missing in (0, 0.02) for row in table_rows(missing)))
