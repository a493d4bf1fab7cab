"""Time `classify` per set, beside SciPy's cubature of the thesis's integrals at 1e-10.

python benchmarks/classify.py [--sets 1000000]
"""

import argparse
import tracemalloc
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.integrate import cubature
from scipy.special import ndtr, owens_t

from mixbias.bias import classify, formulas, thesis
from mixbias.bias.search import random_sets


def joint_cdf(h, k, r):
    """Owen's formula: the quickest exact bivariate normal CDF that SciPy's functions offer."""
    spread = np.sqrt(1 - r * r)
    with np.errstate(divide="ignore"):
        wedges = owens_t(h, (k / h - r) / spread) + owens_t(k, (h / k - r) / spread)
    return (ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - wedges


def by_cubature(parameters):
    """a, b and c in one call to SciPy, over a box that reaches 8 deviations past both means."""
    sides = np.reshape(parameters, (2, 5))
    means, sds = sides[:, :2], np.sqrt(sides[:, 2:4])
    correlations = sides[:, 4] / sds.prod(axis=1)

    def integrands(points):
        scores = [((points - mean) / sd).T + 1e-300 for mean, sd in zip(means, sds, strict=True)]
        cdfs = [joint_cdf(*z, r) for z, r in zip(scores, correlations, strict=True)]
        pdfs = np.exp(-np.square(scores) / 2) / (np.sqrt(2 * np.pi) * sds[..., None])
        return np.column_stack(formulas.spearman_integrands(*cdfs, *pdfs))

    box = (means - 8 * sds).min(axis=0), (means + 8 * sds).max(axis=0)
    result = cubature(integrands, *box, rtol=1e-10, atol=1e-10)
    assert result.status == "converged"
    return result.estimate


def timed(work):
    start = perf_counter()
    result = work()
    return perf_counter() - start, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=1_000_000)
    count = parser.parse_args().sets
    draws = random_sets(count, np.random.default_rng(0)).T
    sets = pd.DataFrame(draws, columns=thesis.SpearmanSet._fields)
    printed = pd.DataFrame(thesis.SPEARMAN_SETS.values())

    seconds, integrals = timed(lambda: [by_cubature(row) for row in printed.to_numpy(float)])
    baseline = seconds / len(printed)
    difference = np.abs(classify(printed)[["a", "b", "c"]].to_numpy() - integrals).max()
    assert difference < 1e-9

    tables = {
        "random normal sets": sets,
        "the same, with a share p": sets.assign(p=0.1),
        "a shared margin": sets.assign(mean_c1=sets.mean_v1, var_c1=sets.var_v1, cov_c=0.5),
        "identical populations": sets.assign(
            **{name: sets[name.replace("_c", "_v")] for name in sets.columns[5:]}
        ),
        "the same correlation": sets.assign(
            var_c1=4 * sets.var_v1, var_c2=4 * sets.var_v2, cov_c=4 * sets.cov_v
        ),
    }
    print(f"| {count:,} sets | Microseconds a set | Against cubature | Peak MiB, with results |")
    print("|---|---:|---:|---:|")
    print(f"| SciPy cubature, the thesis's 14 sets | {baseline * 1e6:,.0f} | 1x | |")
    for name, table in tables.items():
        each = min(timed(lambda table=table: classify(table))[0] for _ in range(3)) / count
        tracemalloc.start()
        classify(table)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(f"| `classify`, {name} | {each * 1e6:.2f} | {baseline / each:,.0f}x | {peak:.0f} |")
    print(f"\nThe two methods differ by at most {difference:.1e} on the 14 sets.")


if __name__ == "__main__":
    main()
