"""`bias_of`, against direct computation on the mixture's moments, pooled rows and SymPy."""

import math
import subprocess
import sys
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as hs
from scipy import stats

import mixbias as mb
from mixbias import statistics as st
from mixbias.bias import thesis
from mixbias.bias.probabilities import both_below

GROUPS = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
SHARES = np.array([0, 0.03, 0.2, 0.55, 0.9, 1])


def mixed(valid, contaminant, p):
    mean = (1 - p) * valid.mean + p * contaminant.mean
    first, second = (it.cov + np.outer(it.mean, it.mean) for it in (valid, contaminant))
    return mean, (1 - p) * first + p * second - np.outer(mean, mean)


def rows_of(rng, n, shift=0.0):
    common = rng.normal(size=(n, 1)) + 0.8 * rng.normal(size=(n, 3)).repeat(3, axis=1)
    return np.round(2 * (common + rng.normal(size=(n, 9)) + shift))


def off_diagonal(cov):
    return cov - np.diag(np.diag(cov))


def lambda2(mean, cov):
    return (off_diagonal(cov).sum() + np.sqrt(9 / 8 * (off_diagonal(cov) ** 2).sum())) / cov.sum()


def standardized(mean, cov):
    return 9 / 8 * (1 - 9 / (cov / np.sqrt(np.outer(np.diag(cov), np.diag(cov)))).sum())


def slope(mean, cov):
    return np.linalg.solve(cov[1:4, 1:4], cov[1:4, 0])[0]


DIRECT = [
    (st.alpha, lambda m, c: 9 / 8 * (1 - np.trace(c) / c.sum()), True),
    (st.split_half([0, 1, 2, 3]), lambda m, c: 4 * np.sum(c[:4, 4:]) / np.sum(c), True),
    (st.mean(4), lambda m, c: m[4], True),
    (st.slope(0, 1), lambda m, c: c[0, 1] / c[1, 1], True),
    (st.slope(0, 1, [2, 3]), slope, True),
    (
        st.r_squared(0, [1, 2]),
        lambda m, c: 1 - 1 / (np.linalg.inv(c[:3, :3])[0, 0] * c[0, 0]),
        True,
    ),
    (st.r_squared(0, [1]), lambda m, c: 1 - np.linalg.det(c[:2, :2]) / c[0, 0] / c[1, 1], True),
    (st.lambda2, lambda2, False),
    (st.standardized_alpha, standardized, False),
]


def assert_describes(curve):
    grid = np.linspace(0, 1, 400)[1:-1]
    values = curve(grid)
    signs = np.array(list(curve.pattern))[np.searchsorted(curve.edges, grid)]
    assert (np.isnan(values) == (signs == "?")).all()
    assert (values[signs == "+"] > -1e-9).all() and (values[signs == "-"] < 1e-9).all()
    assert curve(np.array(curve.roots)) == pytest.approx(0, abs=1e-8)
    assert abs(curve.largest.bias) >= np.nanmax(np.abs(values)) - 1e-9


@pytest.mark.parametrize(("statistic", "function", "exact"), DIRECT)
@settings(max_examples=4)
@given(hs.integers(0, 10**6))
def test_a_curve_is_the_statistic_of_the_mixtures_moments(statistic, function, exact, seed):
    rng = np.random.default_rng(seed)
    valid = mb.Empirical(rows_of(rng, 80))
    contaminant = mb.Normal(rng.normal(2, 2, 9), np.diag(rng.uniform(2, 9, 9)) + 0.2)
    built_in, own = (mb.bias_of(each, valid, contaminant) for each in (statistic, function))
    expected = [function(*mixed(valid, contaminant, p)) for p in SHARES]
    for curve in (built_in, own):
        assert curve.value(SHARES) == pytest.approx(expected, abs=1e-10)
        assert curve.exact == exact == ("numerical" not in curve.description)
        assert_describes(curve)
    assert (own.pattern, own.case) == (built_in.pattern, built_in.case)
    assert own.roots == pytest.approx(built_in.roots, abs=1e-9)


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize(
    "statistic",
    [
        *st.NAMED.values(),
        *(row[0] for row in DIRECT[1:6]),
        st.omega_hierarchical(GROUPS),
        st.cohens_d(0, 8),
        st.as_statistic(lambda mean, cov: cov[0, 0] + mean[1]),
        st.as_statistic(lambda rows, weights: np.average(rows[:, 0] > 0, weights=weights)),
    ],
    ids=repr,
)
def test_on_pooled_rows_a_curve_is_its_own_estimator(statistic, gaps):
    rng = np.random.default_rng(0)
    rows = np.vstack([rows_of(rng, 450), rows_of(rng, 150, shift=np.linspace(0, 1.5, 9))])
    if statistic == st.cohens_d(0, 8):
        rows[:, 8] = rows[:, 8] > 1
    rows[rng.random(rows.shape) < gaps * np.where(np.arange(600) < 450, 1, 2)[:, None]] = np.nan
    curve = mb.bias_of(statistic, mb.Empirical(rows[:450]), mb.Empirical(rows[450:]))
    assert curve.baseline == pytest.approx(statistic.estimate(rows[:450]), abs=1e-9)
    assert curve.value(0.25) == pytest.approx(statistic.estimate(rows), abs=1e-9)
    assert_describes(curve)


@pytest.mark.parametrize("statistic", [st.omega, st.beta, st.slope(0, 1, [2]), st.mean(0)], ids=str)
def test_simulation_agrees(statistic):
    valid = mb.Rounded(mb.Normal.from_summaries(6, [1.8, 2.4], 1, 0.4), 5)
    curve = mb.bias_of(statistic, valid, mb.Switching(valid, mb.Uniform(5, 6), after=1))
    result = mb.simulate(curve, n=20_000, shares=[0.1, 0.4], repeats=6, rng=0)
    assert result.mean == pytest.approx(result.exact, abs=0.012)


def test_the_sign_polynomial_of_a_slope_with_controls_is_sympys():
    valid = mb.Moments([0, 0, 0], [[2, 1, F(1, 2)], [1, 2, 1], [F(1, 2), 1, 3]])
    contaminant = mb.Moments([3, 2, -1], np.diag([1, 2, 1]))
    p, gap = sp.Symbol("p"), sp.Matrix([3, 2, -1])
    first, second = (sp.Matrix(it.cov).applyfunc(sp.Rational) for it in (valid, contaminant))
    cov = (1 - p) * first + p * second + p * (1 - p) * gap * gap.T
    value = cov[1:, 1:].solve(cov[1:, 0])[0]
    polynomial = sp.Poly(sp.numer(sp.cancel(value - value.subs(p, 0))), p)
    curve = mb.bias_of(st.slope(0, 1, [2]), valid, contaminant)
    ours = np.array(curve.coefficients)
    assert ours / ours[0] == pytest.approx(list(map(float, polynomial.monic().all_coeffs()[:-1])))
    assert curve.roots == pytest.approx([float(x) for x in polynomial.real_roots() if 0 < x < 1])
    assert (curve.pattern, curve.case) == ("+-", None)


@pytest.mark.parametrize("case", "12345")
def test_the_users_own_alpha_gets_the_thesiss_case(case):
    def alpha(mean, cov):
        return len(cov) / (len(cov) - 1) * (1 - sum(np.diag(cov) / cov.sum()))

    normals = thesis.TABLE_2_1[case]._replace(items=6).normals()
    for both in (normals, [mb.Rounded(each, 5) for each in normals]):
        assert mb.bias_of(alpha, *both).case == mb.alpha_bias(*both).case


APART = mb.Moments([1, 1], np.eye(2)), mb.Moments([3, -3], np.eye(2))


@pytest.mark.parametrize("wrap", [lambda x: x, float], ids=["exact", "numerical"])
def test_a_pole_is_no_root(wrap):
    curve = mb.bias_of(lambda mean, cov: wrap(mean[0] / mean[1]), *APART)
    assert (curve.pattern, curve.roots, curve.case) == ("+?-", (), None)
    assert np.array(curve.undefined) == pytest.approx(np.full((1, 2), 0.25))
    assert curve.largest.p == pytest.approx(0.25) and math.isinf(curve.largest.bias)
    assert curve.value(0.5) == pytest.approx(-2)
    assert curve.share_reaching(0) is None
    assert curve.share_reaching(-2) == pytest.approx(0.5)


@pytest.mark.parametrize("wrap", [lambda x: x, float], ids=["exact", "numerical"])
def test_a_pole_with_one_sign_on_both_sides(wrap):
    curve = mb.bias_of(lambda mean, cov: wrap(1 / (mean[0] - 1.7) ** 2), *APART)
    assert curve.largest == pytest.approx((0.35, math.inf))
    assert curve.value(0.35 + 1e-7) == pytest.approx(2.5e13, rel=1e-6)
    assert curve.share_reaching(100) == pytest.approx(0.3)
    assert curve.roots == pytest.approx((0.7,))


@pytest.mark.parametrize("sqrt", [math.sqrt, np.sqrt, lambda x: complex(x) ** 0.5])
def test_where_a_function_fails_the_curve_is_undefined(sqrt):
    curve = mb.bias_of(lambda mean, cov: sqrt(mean[1]), *APART)
    assert (curve.pattern, curve.exact, curve.defined_at_one) == ("-?", False, False)
    assert curve.undefined[0] == pytest.approx((0.25, 1), abs=1e-8)
    assert "undefined above" in curve.description
    with pytest.raises(mb.UndefinedError):
        curve(0.5)
    with pytest.raises(mb.UndefinedError, match="valid population"):
        mb.bias_of(lambda mean, cov: sqrt(mean[1]), *APART[::-1])


def test_a_function_that_branches_or_catches_errors_is_not_taken_for_algebra():
    def careful(mean, cov):
        try:
            return math.exp(mean[0])
        except TypeError:
            return 0

    for function in (careful, lambda m, c: max(m), lambda m, c: m[0] if m[1] == 1 else m[0] + 1):
        curve = mb.bias_of(function, *APART)
        assert not curve.exact
        assert curve.value(0.3) == pytest.approx(function(*mixed(*APART, 0.3)))


def test_two_roots_between_points_of_the_grid_are_found():
    def dips(mean, cov):
        p = float(mean[0] - 1) / 2
        return p * (p - 0.4001) * (p - 0.4003)

    curve = mb.bias_of(dips, *APART)
    assert curve.pattern == "+-+"
    assert curve.roots == pytest.approx((0.4001, 0.4003), abs=1e-8)


def test_omega_of_parallel_items_is_alpha():
    both = mb.Normal.from_summaries(8, 2, 1, 0.3), mb.Uniform(5, 8)
    omega, alpha = mb.bias_of(st.omega, *both), mb.alpha_bias(*both)
    shares = np.array([0, 0.2, 0.9, 0.9999])
    assert omega.value(shares) == pytest.approx(alpha.value(shares), abs=1e-8)
    assert (omega.pattern, omega.defined_at_one) == (alpha.pattern, False)
    assert omega.roots == pytest.approx(alpha.roots, abs=1e-7)
    assert omega.largest.bias == pytest.approx(alpha.largest.bias, abs=1e-5)
    assert mb.bias_of(st.omega, both[0], both[0]).pattern == "0"


def test_a_heywood_stretch_is_undefined():
    heywood = mb.Moments(np.zeros(3), [[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]])
    curve = mb.bias_of(st.omega, mb.Moments.from_summaries(3, 0, 1, 0.5), heywood)
    # The first loading reaches 1 where (0.5 + 0.3 p)^2 = 0.5.
    assert curve.pattern == "+?"
    assert curve.edges[0] == pytest.approx((0.5**0.5 - 0.5) / 0.3, abs=1e-5)
    with pytest.raises(mb.UndefinedError, match="Heywood"):
        mb.bias_of(st.omega, heywood, heywood)


def test_singular_and_unsuitable_populations_are_refused():
    line, plain = mb.StraightLining(5, 3), mb.Uniform(5, 3)
    with pytest.raises(mb.UndefinedError, match="combination"):
        mb.bias_of(st.slope(0, 1, [2]), line, plain)
    assert not mb.bias_of(st.slope(0, 1, [2]), plain, line).defined_at_one
    with pytest.raises(mb.InputError, match="0 or 1"):
        mb.bias_of(st.cohens_d(0, 1), plain, plain)
    with pytest.raises(mb.InputError, match="two Empirical"):
        mb.bias_of(lambda rows, weights: 1, plain, plain)


def test_many_controls_get_a_numerical_curve():
    both = mb.Normal.from_summaries(14, 0, 1, 0.3), mb.Uniform(5, 14)
    curve = mb.bias_of(st.slope(0, 1, range(2, 14)), *both)
    cov = mixed(*both, 0.3)[1]
    assert not curve.exact
    assert curve.value(0.3) == pytest.approx(np.linalg.solve(cov[1:, 1:], cov[1:, 0])[0])


def test_sentences_give_the_extremes_at_realistic_shares():
    curve = mb.alpha_bias(mb.Normal.from_summaries(10, 2, 1, 0.3), mb.Uniform(5, 10))
    values = curve(np.linspace(0, 0.3, 30_001))
    rise, fall = curve.extremes()
    assert (rise.bias, fall.bias) == pytest.approx((values.max(), values.min()), abs=1e-9)
    assert curve.extremes(up_to=0.1)[1] is None
    assert "100%" not in curve.description


def test_the_map_of_two_shares_is_the_three_part_mixture():
    parts = mb.Normal.from_summaries(10, 2.5, 1, 0.3), mb.Uniform(5, 10), mb.StraightLining(5, 10)
    found = mb.share_map(st.alpha, *parts, blends=5)
    whole = mb.Mixture(parts, [0.8, 0.15, 0.05])
    expected = DIRECT[0][1](None, whole.cov) / (9 / 8) * (10 / 9) - found.curves[0].baseline
    assert found(0.15, 0.05) == pytest.approx(expected) == found.curves[1](0.2)
    assert found.cases.tolist() == [curve.case for curve in found.curves]


def test_the_mathematics_needs_only_numpy():
    program = """
import sys
sys.modules.update(dict.fromkeys("scipy pandas pyarrow matplotlib threadpoolctl".split()))
import mixbias as mb
valid = mb.Rounded(mb.Normal.from_summaries(4, 2, 1, 0.8), 5)
careless = mb.Switching(valid, mb.Uniform(5, 4), after=1)
for statistic in mb.statistics.NAMED.values():
    curve = mb.bias_of(statistic, valid, careless)
    print(curve.share_reaching(0.9 * curve.baseline), mb.simulate(curve, repeats=1, rng=0).mean[3])
print(mb.spearman_bias(*mb.thesis.SPEARMAN_SETS["6"].normals()).roots[0])
sets = {name: [str(value)] for name, value in mb.thesis.SPEARMAN_SETS["6"]._asdict().items()}
print(*mb.bias.classify_columns(sets)["largest_bias"])
print(mb.case_map(mb.thesis.TABLE_2_1["4"], x=("mean_c", [2, 4]), y=("cov_c", [0])).cases[0, 1])
"""
    bare, full = (
        subprocess.run([sys.executable, "-c", text], capture_output=True, text=True, check=True)
        for text in (program, program.replace("sys.modules.update", "len"))
    )
    numbers = [np.array(each.stdout.split(), float) for each in (bare, full)]
    assert numbers[0] == pytest.approx(numbers[1], abs=1e-9)


@pytest.mark.parametrize("summary", [np.mean, np.median])
def test_a_function_that_ignores_its_weights_is_refused(summary):
    rows = mb.Uniform(5, 2).sample(200, rng=0)
    both = mb.Empirical(rows), mb.Empirical(rows[:20] + 3)
    with pytest.raises(mb.InputError, match="ignores its weights"):
        mb.bias_of(lambda rows, weights: summary(rows[:, 0]), *both)
    assert st.as_statistic(lambda rows, weights: rows.max()).estimate(rows) == 5


def test_arguments_or_columns_in_another_order_are_refused():
    frame = pd.DataFrame(mb.Uniform(5, 3).sample(50, rng=0), columns=["a", "b", "c"])
    with pytest.raises(mb.InputError, match="different orders"):
        mb.alpha_bias(mb.Empirical(frame), mb.Empirical(frame[["b", "a", "c"]]))
    with pytest.raises(mb.InputError, match=r"\(mean, cov\), in that order"):
        st.as_statistic(lambda cov, mean: cov.sum())


@pytest.mark.parametrize("seed", range(8))
def test_omega_of_a_small_sample_does_not_flicker_between_defined_and_undefined(seed):
    valid = mb.Rounded(mb.Normal.from_summaries(4, mean=[2, 4], var=1, cov=0.4), 5)
    rows = mb.Empirical(valid.sample(300, rng=seed))
    curve = mb.bias_of(st.omega, rows, mb.StraightLining(5, 4))
    assert curve.pattern.count("?") <= 1
    for start, end in curve.undefined:
        assert np.isnan(curve(np.linspace(start, end, 30)[1:-1])).all()
        assert np.isfinite(curve(np.linspace(0, start - 1e-4, 30))).all()


def test_sums_of_moments_count_an_entry_as_often_as_it_is_added():
    valid, contaminant = mb.Normal.from_summaries(3, 1, 1, 0.3), mb.Uniform(5, 3)

    def function(mean, cov):
        total = cov.sum()
        return (total + total + cov[0, 1] + mean.sum()) / (cov.trace() + mean[0] + mean[0])

    curve = mb.bias_of(function, valid, contaminant)
    expected = [function(*mixed(valid, contaminant, p)) for p in SHARES]
    assert curve.exact
    assert curve.value(SHARES) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("correlation", [-0.6, 0.94, 0.97])
def test_many_distinct_values_rank_against_a_normal_as_each_pair_does(correlation):
    rows = np.random.default_rng(0).normal(0.3, 2, (12, 2))
    cov = [[1, correlation], [correlation, 1]]
    found = both_below(
        *(each.pieces()[0][1] for each in (mb.Normal([0, 0], cov), *[mb.Empirical(rows)] * 2))
    )
    grid = [(x, y) for x in rows[:, 0] for y in rows[:, 1]]
    expected = stats.multivariate_normal([0, 0], cov).cdf(grid).mean()
    assert float(found.middle) == pytest.approx(expected, abs=1e-12)


def test_omega_finds_the_better_of_two_kinds_of_fit_when_the_items_fall_in_equal_halves():
    valid = mb.Normal.from_summaries(10, 4.3, 0.6, 0.1)
    liners = mb.Reversed(mb.StraightLining(5, 10), [1, 3, 5, 7, 9], points=5)
    curve = mb.bias_of(st.omega, valid, liners)
    assert curve.pattern == "+-"
    # A factor that both halves load on equally, with opposite signs, would give an omega of 0.
    assert (curve.value(np.linspace(0.9, 0.999, 50)) > 1e-3).all()
