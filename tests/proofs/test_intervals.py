import csv

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from mixbias.bias.thesis import SPEARMAN_SETS, TABLE_2_1, TABLE_2_2
from mixbias.proofs.examples import enclosed_coefficients, rounded_summaries
from mixbias.proofs.intervals import certain_sign, context, enclosed, normal_cdf, step_covariance

precise = mpmath.mp.clone()
precise.dps = 35


def holds_value(interval, value):
    return context.mpf(str(value)) in interval and interval.delta < 1e-12


@given(st.fractions(-9, 9, max_denominator=50))
def test_the_normal_cdf_is_enclosed(x):
    truth = precise.ncdf(precise.mpf(x.numerator) / x.denominator)
    assert holds_value(normal_cdf(enclosed(x)), truth)


@pytest.mark.parametrize(("x", "y", "rho"), [(0, 0, "0.5"), (1, -2, "-0.9"), (4, 3, "0.95")])
def test_the_covariance_of_two_steps_is_enclosed(x, y, rho):
    def density(r):
        exponent = -(x * x - 2 * r * x * y + y * y) / (2 * (1 - r * r))
        return precise.exp(exponent) / (2 * precise.pi * precise.sqrt(1 - r * r))

    truth = precise.quad(density, [0, precise.mpf(rho)])
    found = step_covariance([enclosed(x)], [enclosed(y)], enclosed(sp.Rational(rho)))
    assert holds_value(found, truth)


def test_the_reference_coefficients_are_enclosed(reference):
    rows = list(csv.DictReader((reference / "spearman-cases.csv").read_text().splitlines()))
    assert len(rows) == 14
    for row in rows:
        found = enclosed_coefficients(SPEARMAN_SETS[row["printed_case"]])
        assert all(
            map(holds_value, found, (row[f"expected_{name}"] for name in "abc"), strict=True)
        )


@pytest.mark.parametrize(
    ("row", "levels"), [(TABLE_2_1["5"], range(1, 6)), (TABLE_2_2["5"], range(2))]
)
def test_rounded_summaries_agree_with_simulation(row, levels):
    rng, count = np.random.default_rng(0), 200_000
    means, moments = [], []
    for mean, var, cov in (row[1:4], row[4:]):
        shared, own = rng.normal(size=(count, 1)), rng.normal(size=(count, row.items))
        normal = np.resize(mean, row.items) + cov**0.5 * shared + (var - cov) ** 0.5 * own
        answers = np.clip(np.rint(normal), levels[0], levels[-1])
        matrix = np.cov(answers.T)
        means.append(answers.mean(axis=0))
        moments += [matrix.diagonal().mean(), matrix[np.triu_indices(row.items, 1)].mean()]
    gaps = np.outer(*[means[0] - means[1]] * 2)
    moments += [gaps.diagonal().mean(), gaps[np.triu_indices(row.items, 1)].mean()]
    found = [float(interval.mid) for interval in rounded_summaries(row, levels)]
    assert found == pytest.approx(moments, rel=0.015)


def test_a_sign_in_doubt_is_not_guessed():
    assert [certain_sign(context.mpf(ends)) for ends in ([-2, -1], [0, 0], [1, 2])] == [-1, 0, 1]
    for ends in ([-1, 1], [0, 1]):
        with pytest.raises(ArithmeticError):
            certain_sign(context.mpf(ends))
