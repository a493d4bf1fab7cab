"""The classic indices beside insufficient-effort (if installed) and one pass of plain NumPy.

python benchmarks/indices.py
"""

from importlib.util import find_spec

import numpy as np
from scaling import generate
from timing import print_table, seconds

from mixbias import detect


def plain_mahalanobis(x):
    centred = x - x.mean(axis=0)
    return np.vecdot(centred @ np.linalg.inv(centred.T @ centred / (len(x) - 1)), centred)


def plain_person_total(x):
    rows, means = x - x.mean(axis=1, keepdims=True), x.mean(axis=0) - x.mean()
    return rows @ means / np.sqrt(np.vecdot(rows, rows) * (means @ means))


# Ours, its name in insufficient-effort, and plain NumPy that knows nothing of gaps.
INDICES = [
    (detect.irv, "irv", lambda x: x.std(axis=1, ddof=1)),
    (detect.mahalanobis_squared, "mahad", plain_mahalanobis),
    (detect.person_total, "person_total", plain_person_total),
]


def compare(rows, ours, name, plain):
    answers = generate(rows, 50, 5, 0)
    peer = getattr(__import__("ier"), name) if find_spec("ier") else None
    time, base = (seconds(lambda it=it: it(answers), 9) for it in (ours, plain))
    theirs = f"{time / seconds(lambda: peer(answers), 9):.2f}" if peer else ""
    return ours.__name__, f"{rows:,}", f"{1000 * time:.1f}", theirs, f"{time / base:.2f}"


if __name__ == "__main__":
    header = ["Index", "Rows of 50", "ms", "Of insufficient-effort's time", "Of plain NumPy's"]
    print_table(header, (compare(rows, *it) for rows in (1_000, 100_000) for it in INDICES))
