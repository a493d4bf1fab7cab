from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mixbias.bias import alpha_bias, kendall_bias, pearson_bias, spearman_bias, thesis
from mixbias.populations import (
    Continuous,
    ConvergenceError,
    Mixture,
    Normal,
    Reversed,
    Uniform,
    cubature,
)


def normals(*parameters):
    return thesis.SpearmanSet(*parameters).normals()


def farlie(theta, **options):
    """Exponential margins under the Farlie copula: rho = theta/3, tau = 2 theta/9, r = theta/4."""

    def cdf(x, y):
        return np.expm1(-x) * np.expm1(-y) * (1 + theta * np.exp(-x - y))

    def pdf(x, y):
        return np.exp(-x - y) * (1 + theta * (2 * np.exp(-x) - 1) * (2 * np.exp(-y) - 1))

    return Continuous(
        cdf, [lambda x: np.exp(-x)] * 2, support=[(0, np.inf)] * 2, **{"pdf": pdf} | options
    )


@pytest.mark.parametrize(("method", "tolerance"), [("auto", 1e-13), ("cubature", 1e-9)])
def test_the_fourteen_sets_match_mpmath(reference, method, tolerance):
    table = pd.read_csv(reference / "spearman-cases.csv")
    for row in table.itertuples():
        curve = spearman_bias(*thesis.SPEARMAN_SETS[row.printed_case].normals(), method=method)
        expected = row.expected_a, row.expected_b, row.expected_c
        assert curve.case == row.expected_case
        assert curve.coefficients == pytest.approx(expected, abs=tolerance, rel=0)
        assert abs(curve(1) - sum(expected)) <= curve.error < 1e-8


@pytest.mark.parametrize(
    "parameters",
    [
        (0, 0, 1, 1, 0.5, 1000, -5000, 1, 2, -0.3),
        (0, 0, 1e-6, 1e-6, 5e-7, 1, 0.001, 1e6, 1e4, -3e4),
        (0, 0, 1, 1, 0.999, 0.5, 0, 1, 1, -0.99),
    ],
)
def test_cubature_holds_for_distant_means_and_unequal_variances(parameters):
    closed, integrated = (
        spearman_bias(*normals(*parameters), method=m) for m in ("auto", "cubature")
    )
    assert integrated.coefficients == pytest.approx(closed.coefficients, abs=1e-9, rel=0)
    assert integrated.case == closed.case


def test_cubature_raises_rather_than_return_an_unconverged_number(monkeypatch):
    monkeypatch.setattr(cubature, "MOST_SUBDIVISIONS", 50)
    with pytest.raises(ConvergenceError, match="error estimate"):
        spearman_bias(*normals(0, 0, 1, 1, 0.99999999, 1, 0, 2, 1, 0), method="cubature")
    with pytest.raises(ConvergenceError, match="correlation of 1"):
        spearman_bias(*normals(0, 0, 1, 1, 1, 1, 0, 2, 1, 0), method="cubature")
    with pytest.raises(ConvergenceError):
        spearman_bias(*normals(1e18, 0, 1, 1, 0.5, 1, 0, 2, 1, 0), method="cubature")


@pytest.mark.parametrize("method", ["auto", "cubature"])
@pytest.mark.parametrize(
    ("parameters", "case", "pattern"),
    [
        ((0.1, 0.2, 1.1, 0.7, 0.3) * 2, None, "0"),
        ((0, 0, 1, 1, 0, 0, 3, 2, 5, 0), None, "0"),
        ((0.1, 0, 0.7, 1, 0.5, 0.1, 2, 0.7, 3, -0.2), None, "-"),
        ((0, 0, 1, 1, 0.3, 2, 2, 1, 1, 0.3), None, "+"),
        ((0, 0, 1, 1, 0.1, 2, 2, 3, 3, 0.3), "1d", "+"),
        ((0, 0, 1, 2, 0.5, 0, 0, 2, 1, 0.5), None, "-"),
    ],
)
def test_structural_boundaries(parameters, case, pattern, method):
    curve = spearman_bias(*normals(*parameters), method=method)
    assert (curve.case, curve.pattern) == (case, pattern)


def test_more_digits_settle_what_floats_cannot():
    tiny = F(1, 10**20)
    assert spearman_bias(*normals(0, 0, 1, 1, 0.1, 2, 2, 3, 3, F(3, 10) - tiny)).pattern == "+-"
    assert spearman_bias(*normals(0, 0, 1, 1, 0.1, 0, 0, 1, 1, F(1, 10) + tiny)).pattern == "+"
    assert spearman_bias(*normals(0, 0, 1, 1, 0, tiny, -tiny, 1, 1, 0)).pattern == "-"
    # A margin that is all but shared: a is of the order of tiny, and has its sign.
    cases = {
        spearman_bias(*normals(0, 0, 1, 1, 0.5, 0, 2, 1 + nudge, 3, -0.2)).case
        for nudge in (tiny, F(1, 1000))
    }
    assert len(cases) == 1
    assert None not in cases
    assert spearman_bias(*normals(0, 0, 1, 1, 0.1, 40, 40, 3, 3, 0.3)).case in ("1b", "1d")


def test_extreme_parameters_give_the_right_curve_or_a_refusal():
    near, far = (
        spearman_bias(*normals(x, 0, 1, 1, 0.5, x + F(1, 10), 1, 2, 1, 0)) for x in (0, 10**15)
    )
    assert far.coefficients == pytest.approx(near.coefficients, abs=1e-13)
    assert far.error < 1e-12
    for bias in (spearman_bias, kendall_bias):
        near, far = (bias(*normals(0, 0, 1, 1, 0.5, x, x, 4, 4, 2)) for x in (100, 1e300))
        assert (far.pattern, far(0.3)) == (near.pattern, pytest.approx(near(0.3), abs=1e-13))
    with pytest.raises(ValueError, match="Change the units"):
        spearman_bias(*normals(0, 0, 1e308, 1, 1e153, 1, 1, 1, 1, 0))


def test_the_description_names_each_stretch():
    text = spearman_bias(*thesis.SPEARMAN_SETS["6"].normals()).description
    assert "lowers it at shares below 42.1%, raises it from 42.1% to 79.4%, and lowers" in text


@pytest.mark.parametrize("unit", [F(1, 10**140), F(1, 1000), 10**9, 10**140])
def test_units_do_not_matter(unit):
    factors = np.array([unit, 7, unit**2, 49, 7 * unit] * 2, dtype=object)
    for row in [thesis.SPEARMAN_SETS["6"], (0, 0, 1, 1, 0.1, 2, 2, 3, 3, 0.3)]:
        plain = spearman_bias(*normals(*row))
        scaled = spearman_bias(*normals(*factors * [F(str(value)) for value in row]))
        assert scaled.case == plain.case
        assert scaled.coefficients == pytest.approx(plain.coefficients, abs=1e-13)


def test_mixtures_of_normals_agree_both_ways():
    first, second = thesis.SPEARMAN_SETS["3b"].normals()
    contaminant = Mixture([second, Reversed(first, [1], points=5)], [1, 2])
    closed, integrated = (spearman_bias(first, contaminant, method=m) for m in ("auto", "cubature"))
    assert closed.coefficients == pytest.approx(integrated.coefficients, abs=1e-9)
    assert closed.case == integrated.case


@pytest.mark.parametrize(
    ("bias", "slope"), [(spearman_bias, 1 / 3), (kendall_bias, 2 / 9), (pearson_bias, 1 / 4)]
)
def test_a_continuous_distribution_given_by_functions(bias, slope):
    curve = bias(farlie(0.9), farlie(-0.6))
    assert curve.value([0, 0.5, 1]) == pytest.approx(slope * np.array([0.9, 0.15, -0.6]), abs=1e-8)
    assert curve.pattern == "-"


@pytest.mark.parametrize("bias", [spearman_bias, kendall_bias])
def test_a_normal_given_by_functions_matches_its_closed_form(bias):
    functions = Continuous(
        lambda x, y: stats.norm.cdf(x - 2) * stats.norm.cdf(y / 2),
        [lambda x: np.exp(-((x - 2) ** 2) / 2) / np.sqrt(2 * np.pi), stats.norm(0, 2).pdf],
        pdf=lambda x, y: np.exp(-((x - 2) ** 2) / 2 - y * y / 8) / (4 * np.pi),
    )
    curves = (
        bias(Reversed(each, [1], points=5), Uniform(5, 2))
        for each in (functions, Normal([2, 0], [[1, 0], [0, 4]]))
    )
    integrated, closed = (curve([0.2, 0.7]) for curve in curves)
    assert integrated == pytest.approx(closed, abs=1e-9)


def test_continuous_samples_follow_the_distribution():
    rows = farlie(0.9).sample(20_000, rng=0)
    assert stats.kstest(rows[:, 1], "expon").pvalue > 0.001
    assert stats.spearmanr(rows).statistic == pytest.approx(0.3, abs=0.025)


def test_what_a_continuous_population_lacks_is_named():
    with pytest.raises(ValueError, match="joint density"):
        kendall_bias(farlie(0.5, pdf=None), Uniform(5, 2))
    with pytest.raises(ConvergenceError, match="densities belong to the CDF"):
        Continuous(lambda x, y: x * y, [np.ones_like, lambda y: 2 * y], support=[(0, 1)] * 2)
    with pytest.raises(ValueError, match="from 0 to 1"):
        Continuous(lambda x, y: x * y / 2, [np.ones_like] * 2, support=[(0, 1)] * 2)
    cauchy = Continuous(
        lambda x, y: (0.5 + np.arctan(x) / np.pi) * (0.5 + np.arctan(y) / np.pi),
        [lambda x: 1 / (np.pi * (1 + x * x))] * 2,
    )
    with pytest.raises(ConvergenceError):
        alpha_bias(cauchy, Uniform(5, 2))


def test_the_mixtures_copula_integrates_to_its_rho():
    valid, contaminant = thesis.SPEARMAN_SETS["3b"].normals()
    copula = Mixture([valid, contaminant], [0.7, 0.3]).copula
    u = (np.arange(120) + 0.5) / 120
    rho = 12 * copula(u[:, None], u).mean() - 3
    assert rho == pytest.approx(spearman_bias(valid, contaminant).value(0.3), abs=2e-4)
    assert copula([0, 0.3, 1], 1).tolist() == pytest.approx([0, 0.3, 1])
    assert Normal([1, 2], [[4, 1], [1, 1]]).copula(0.5, 0.5) == pytest.approx(1 / 3, abs=1e-14)
    with pytest.raises(ValueError, match="continuous"):
        Uniform(5, 2).copula(0.5, 0.5)


def test_a_function_that_is_no_distribution_is_refused():
    def farlie(strength):
        def cdf(x, y):
            return x * y * (1 + strength * (1 - x) * (1 - y))

        return Continuous(cdf, [np.ones_like] * 2, support=[(0, 1)] * 2)

    assert spearman_bias(farlie(-1), farlie(1)).baseline == pytest.approx(-1 / 3)
    for strength in (-1.2, 9):
        with pytest.raises(ValueError, match="negative probability"):
            farlie(strength)
    with pytest.raises(ValueError, match="vectorize"):
        Continuous(min, [np.ones_like] * 2, support=[(0, 1)] * 2)


def test_cubature_holds_for_a_narrow_peak_far_from_zero():
    pair = normals(1e9, -1e8, 1e-6, 1, 5e-4, 1e9 + 1, -1e8, 1, 1e-8, 0)
    by_cubature = spearman_bias(*pair, method="cubature").coefficients
    shifted = spearman_bias(*normals(0, 0, 1e-6, 1, 5e-4, 1, 0, 1, 1e-8, 0)).coefficients
    assert by_cubature == pytest.approx(shifted, abs=1e-9)
