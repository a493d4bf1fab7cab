"""Time the statistics and their curves beside R's psych, SymPy, or the plain arithmetic.

python benchmarks/any_statistic.py [--r-resamples 1000]
"""

import argparse
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import sympy as sp
from scipy.stats import multivariate_normal
from sympy.core.cache import clear_cache
from timing import print_table, seconds

import mixbias as mb
from mixbias import statistics as st

R_LOOP = """
suppressMessages(library(psych))
x <- as.matrix(read.csv('x.csv', header=FALSE)); counts <- read.csv('counts.csv', header=FALSE)
by_fa <- function(rows) {
  s <- cov(rows); sd <- sqrt(diag(s))
  f <- fa(cov2cor(s), 1, fm='ml', rotate='none')
  common <- sum(f$loadings * sd)^2
  common / (common + sum(f$uniquenesses * sd^2))
}
by_omega <- function(rows) omega(rows, nfactors=1, fm='ml', plot=FALSE)$omega.tot
for (one in list(by_omega, by_fa)) {
  invisible(capture.output(one(x)))
  resampled <- function(n) one(x[rep(1:nrow(x), n), ])
  time <- system.time(capture.output(found <- sapply(counts, resampled)))
  cat(time[['elapsed']], '')
}
cat(sprintf('%.12g', found))
"""


def omegas(r_resamples):
    rng = np.random.default_rng(0)
    loadings = rng.uniform(0.4, 0.8, 20)
    cov = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    rows = mb.Rounded(mb.Normal(np.full(20, 3), cov), 5).sample(1000, rng=rng)
    counts = rng.multinomial(1000, np.full(1000, 1e-3), 1000).T
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "x.csv"), rows, "%d", ",")
        np.savetxt(Path(folder, "counts.csv"), counts[:, :r_resamples], "%d", ",")
        Path(folder, "loop.R").write_text(R_LOOP)
        done = subprocess.run(["Rscript", "loop.R"], cwd=folder, capture_output=True, check=True)
    by_omega, by_fa, *theirs = map(float, done.stdout.split())
    assert np.abs(st.omega.estimates(rows, counts)[:r_resamples] - theirs).max() < 1e-5
    ours = seconds(lambda: st.omega.estimates(rows, counts))
    for name, time in (("`psych::omega`", by_omega), ("`psych::fa` alone", by_fa)):
        yield "1,000 bootstrap omegas, 1,000 x 20", ours, name, time * 1000 / r_resamples


def by_sympy(formula, valid, contaminant):
    """The roots in (0, 1), by expanding the bias's numerator and solving it."""
    clear_cache()
    p = sp.Symbol("p")
    gap, first, second = (
        sp.Matrix(each).applyfunc(lambda x: sp.Rational(f"{x:.12g}"))
        for each in (valid.mean - contaminant.mean, valid.cov, contaminant.cov)
    )
    value = formula((1 - p) * first + p * second + p * (1 - p) * gap * gap.T)
    numerator = sp.expand(sp.numer(sp.together(value - value.subs(p, 0))))
    roots = (complex(root.evalf()) for root in sp.solve(numerator, p))
    return sorted(root.real for root in roots if abs(root.imag) < 1e-12 < root.real < 1)


def alpha_of(cov):
    return 1 - cov.trace() / sum(cov)


def first_slope(cov):
    replaced = cov[1:, 1:].copy()
    replaced[:, 0] = cov[1:, 0]
    return replaced.det() / cov[1:, 1:].det()


def exact_curves():
    rng = np.random.default_rng(0)
    for name, items, statistic, formula in [
        ("alpha of 20 items", 20, st.alpha, alpha_of),
        ("the user's own alpha", 20, lambda m, cov: 1 - cov.trace() / cov.sum(), alpha_of),
        ("a simple slope", 2, st.slope(0, 1), first_slope),
        ("a slope with 1 control", 3, st.slope(0, 1, [2]), first_slope),
        ("a slope with 2 controls", 4, st.slope(0, 1, [2, 3]), first_slope),
        ("a slope with 3 controls", 5, st.slope(0, 1, [2, 3, 4]), first_slope),
    ]:
        loadings = rng.uniform(0.4, 0.8, items)
        cov = (np.outer(loadings, loadings) + np.diag(1 - loadings**2)).round(2)
        both = mb.Normal(rng.uniform(1, 2, items).round(1), cov), mb.Uniform(5, items)
        np.testing.assert_allclose(mb.bias_of(statistic, *both).roots, by_sympy(formula, *both))
        ours = seconds(lambda s=statistic, both=both: mb.bias_of(s, *both), 51)
        theirs = seconds(lambda f=formula, both=both: by_sympy(f, *both), 3)
        yield f"The exact curve of {name}", ours, "SymPy", theirs


def plain_arithmetic():
    rng = np.random.default_rng(0)
    rows = rng.integers(1, 6, (5000, 50)).astype(float)
    ours = seconds(lambda: mb.cronbach_alpha(rows), 101)
    yield "`cronbach_alpha`, 5,000 x 50", ours, "`np.cov`", seconds(lambda: np.cov(rows.T), 101)

    curve = mb.alpha_bias(*(mb.Rounded(it, 5) for it in mb.thesis.TABLE_2_1["4"].normals()))
    drawing = seconds(lambda: [rng.standard_normal((1000, 20)) for _ in range(2100)], 3)
    ours = seconds(lambda: mb.simulate(curve, rng=0), 3)
    yield "`simulate`, 20 items, 21 x 100 x 1,000", ours, "Drawing as many normals", drawing

    gaps = np.where(rng.random(rows.shape) < 0.03, np.nan, rows)
    both = mb.Empirical(gaps[:4000]), mb.Empirical(gaps[4000:])
    ours, once = seconds(lambda: mb.alpha_bias(*both)), seconds(pd.DataFrame(gaps).cov)
    yield "The curve of alpha, 5,000 x 50 with gaps", ours, "One covariance in pandas", once

    parts = [mb.Normal(rng.normal(size=2), [[1, r], [r, 1]]) for r in rng.uniform(-0.8, 0.8, 31)]
    mixture = mb.Mixture(parts[1:], np.ones(30))
    points = np.array([[j.mean[0], k.mean[1]] for j, k in product(parts, repeat=2)])

    def probabilities():
        return [multivariate_normal(it.mean, it.cov + np.eye(2)).cdf(points) for it in parts]

    ours = seconds(lambda: mb.spearman_bias(parts[0], mixture))
    yield "`spearman_bias`, 30 normals", ours, "SciPy's probabilities", seconds(probabilities, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--r-resamples", type=int, default=1000, help="R's time is scaled to 1,000")
    found = [*omegas(parser.parse_args().r_resamples), *exact_curves(), *plain_arithmetic()]
    print_table(
        ["Job", "Milliseconds", "Beside", "Its milliseconds", "Times as fast"],
        [
            (job, f"{1000 * ours:,.2f}", peer, f"{1000 * theirs:,.1f}", f"{theirs / ours:,.2f}")
            for job, ours, peer, theirs in found
        ],
    )


if __name__ == "__main__":
    main()
