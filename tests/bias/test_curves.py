from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from mixbias.bias import alpha_bias, kendall_bias, pearson_bias, spearman_bias, thesis
from mixbias.populations import (
    Alternating,
    Empirical,
    Mixture,
    Moments,
    Normal,
    ProbabilityTable,
    Reversed,
    Rounded,
    StraightLining,
    UndefinedError,
    Uniform,
)


def textbook_alpha(rows):
    items = rows.shape[1]
    return items / (items - 1) * (1 - rows.var(axis=0).sum() / rows.sum(axis=1).var())


OF_ROWS = {
    alpha_bias: textbook_alpha,
    pearson_bias: lambda rows: stats.pearsonr(*rows.T).statistic,
    spearman_bias: lambda rows: stats.spearmanr(*rows.T).statistic,
    kendall_bias: lambda rows: stats.kendalltau(*rows.T).statistic,
}
every_curve = pytest.mark.parametrize("bias", OF_ROWS)
small_tables = arrays(
    int, st.tuples(st.integers(3, 9), st.just(2)), elements=st.integers(1, 4), fill=st.nothing()
)


def varies(rows):
    return np.ptp(rows, axis=0).all() and np.ptp(rows.sum(axis=1))


def likert(rng, n, shift, points=5):
    latent = rng.normal(size=(n, 1)) + rng.normal(size=(n, 2)) + shift
    return np.clip(np.round(latent * points / 5 + points / 2), 1, points)


@every_curve
@pytest.mark.parametrize(("n", "points"), [(60, 2), (400, 5), (40_000, 3000)])
def test_the_curve_is_the_pooled_samples_statistic(bias, n, points):
    rng = np.random.default_rng(n)
    valid, contaminant = likert(rng, n, 0, points), likert(rng, n // 3, [1, -1], points)
    curve = bias(Empirical(valid), Empirical(contaminant))
    for copies in (0, 1, 5):
        pooled = np.vstack([valid, *[contaminant] * copies])
        expected = OF_ROWS[bias](pooled) - OF_ROWS[bias](valid)
        assert curve(1 - n / len(pooled)) == pytest.approx(expected, abs=1e-12)
    assert curve.value(1) == pytest.approx(OF_ROWS[bias](contaminant), abs=1e-12)


@every_curve
@given(small_tables, small_tables)
def test_pattern_roots_and_extreme_describe_the_values(bias, valid, contaminant):
    assume(varies(valid))
    curve = bias(Empirical(valid), Empirical(contaminant))
    pooled = np.vstack([valid, contaminant])
    assert curve.value(len(contaminant) / len(pooled)) == pytest.approx(
        OF_ROWS[bias](pooled), abs=1e-12
    )
    grid = np.linspace(0, 1, 500)[1:-1]
    values = curve(grid)
    signs = np.array(["-0+".index(each) - 1 for each in curve.pattern])
    expected = signs[np.searchsorted(curve.roots, grid)]
    assert (values * expected > -1e-13).all()
    assert (curve.pattern == "0") == (np.abs(values).max() < 1e-13)
    assert curve(np.array(curve.roots)) == pytest.approx(0, abs=1e-12)
    assert abs(curve.largest.bias) >= np.abs(values).max() - 1e-12
    for change in (0.02, 0.3):
        share = curve.smallest_share(change)
        assert (np.abs(values[grid < (share or 1)]) < change + 1e-12).all()
        assert share is None or abs(curve(share)) == pytest.approx(change)


@every_curve
def test_weights_act_as_repeated_rows(bias):
    rng = np.random.default_rng(1)
    rows, other, counts = likert(rng, 50, 0), likert(rng, 30, 1), rng.integers(0, 4, 50)
    weighted = bias(Empirical(rows, weights=counts / 7), Empirical(other))
    repeated = bias(Empirical(rows.repeat(counts, axis=0)), Empirical(other))
    assert weighted([0.1, 0.7]) == pytest.approx(repeated([0.1, 0.7]), abs=1e-13)


@every_curve
def test_identical_populations_have_no_bias(bias):
    rng = np.random.default_rng(2)
    rows, weights = likert(rng, 300, 0) / 3, rng.random(300)
    normal = Normal([2.3, 3.1], [[1.1, 0.3], [0.3, 0.7]])
    for valid, same in [
        (Empirical(rows, weights), Empirical(rows[::-1], weights[::-1])),
        (Empirical(rows), Mixture([Empirical(rows[:100]), Empirical(rows[100:])], [1, 2])),
        (normal, normal),
        (normal, Mixture([normal, normal], [0.3, 0.7])),
        (Rounded(normal, 5), Rounded(normal, 5)),
        (Mixture([normal, Uniform(5, 2)], [1, 2]),) * 2,
    ]:
        curve = bias(valid, same)
        assert (curve.pattern, curve.roots, curve(0.3), curve.largest) == ("0", (), 0, (0, 0))
        assert curve.smallest_share(1e-6) is None


@every_curve
def test_a_root_at_one_is_no_crossing_but_one_beside_it_is(bias):
    table = np.array([[F(3), F(1)], [F(1), F(3)]])
    shifted = [[11, 12], [11, 12]]
    for nudge, pattern in [(0, "+"), (F(1, 10**25), "+"), (-F(1, 10**25), "+-")]:
        contaminant = ProbabilityTable(table + nudge * np.eye(2, dtype=int), shifted)
        assert bias(ProbabilityTable(table), contaminant).pattern == pattern


@every_curve
@pytest.mark.parametrize("unit", [1e-200, 1e-9, 0.1, 1e12, 1e200])
def test_units_do_not_matter(bias, unit):
    rng = np.random.default_rng(3)
    valid, contaminant = likert(rng, 40, -1), rng.integers(3, 6, (40, 2))
    plain = bias(Empirical(valid), Empirical(contaminant))
    scaled = bias(Empirical(valid * unit), Empirical(contaminant * unit))
    assert (scaled.pattern, scaled.case) == (plain.pattern, plain.case)
    assert scaled([0.2, 0.9]) == pytest.approx(plain([0.2, 0.9]), abs=1e-12)


@every_curve
def test_zero_variance_is_reported(bias):
    constant, varied = Empirical([[0.1, 0.7]] * 3), StraightLining(5, 2)
    with pytest.raises(UndefinedError, match=r"undefined in the valid population.*is zero"):
        bias(constant, varied)
    curve = bias(varied, constant)
    assert not curve.defined_at_one
    assert "undefined at p = 1" in curve.description
    assert np.isnan(curve([0.5, 1])).tolist() == [False, True]
    with pytest.raises(UndefinedError):
        curve(1)


def test_alpha_can_fall_without_limit():
    curve = alpha_bias(Normal.from_summaries(4, 3, 1, 0.5), Alternating(5, 4, start_high=0.5))
    assert curve.largest == (1, -np.inf)
    assert curve.value(curve.share_reaching(-100)) == pytest.approx(-100)


@pytest.mark.parametrize("table", [thesis.TABLE_2_1, thesis.TABLE_2_2])
def test_the_thesiss_alpha_sets_classify_as_printed(table):
    assert {case: alpha_bias(*row.normals()).case for case, row in table.items()} == {
        case: case for case in "12345"
    }


def test_decimals_are_exact_on_alphas_boundary():
    assert 0.7 * 0.3 - 0.1 * 2.1 != 0
    valid, contaminant = (
        Moments.from_summaries(5, 2, 0.7, 0.1),
        Moments.from_summaries(5, 4, 2.1, 0.3),
    )
    curve = alpha_bias(valid, contaminant)
    assert (curve.case, curve.coefficients) == ("2", (-2.4, 2.4))


def test_observation_six():
    careless = Mixture([Uniform(5, 5), StraightLining(5, 5)], [0.20, 0.05])
    curve = alpha_bias(Moments.from_summaries(5, 3, 2, 0.235), careless)
    assert (curve.case, curve.coefficients) == ("2", (0, 0.33))


def test_thresholds():
    independent = np.eye(2)
    curve = pearson_bias(Normal([0, 0], independent), Normal([2, 2], independent))
    # r = 4p(1 - p) / (1 + 4p(1 - p)), which peaks at one half.
    assert curve.share_reaching(3 / 7) == pytest.approx(0.25)
    assert curve.share_reaching(0.5) == pytest.approx(0.5)
    assert curve.share_reaching(0.51) is None
    assert curve.share_reaching(0) == 0
    assert curve.smallest_share(3 / 7, direction="up") == pytest.approx(0.25)
    assert curve.smallest_share(0.1, direction="down") is None
    flips = pearson_bias(
        Normal([0, 0], [[1, 0.2], [0.2, 1]]), Normal([0, 0], [[1, -0.6], [-0.6, 1]])
    )
    assert flips.share_reaching(0) == pytest.approx(0.25)
    assert flips.share_reaching(-0.6) == 1
    assert flips.pattern == "-"


def test_a_correlation_uses_the_rows_that_answer_both_items():
    rng = np.random.default_rng(4)
    rows = np.hstack([likert(rng, 200, 0), likert(rng, 200, 1)])
    rows[rng.random(rows.shape) < 0.2] = np.nan
    complete = rows[:, [3, 2]][~np.isnan(rows[:, 2:]).any(axis=1)]
    for bias in (pearson_bias, spearman_bias, kendall_bias):
        curve = bias(Empirical(rows), Uniform(5, 4), items=(3, 2))
        assert curve.baseline == pytest.approx(OF_ROWS[bias](complete), abs=1e-13)


NORMAL = Normal([2.2, 3.4], [[1.2, 0.7], [0.7, 0.9]])


@every_curve
@pytest.mark.parametrize(
    ("valid", "contaminant"),
    [
        (NORMAL, Normal([4, 2], [[2, -1], [-1, 1]])),
        (NORMAL, Mixture([Uniform(5, 2), StraightLining(5, 2)], [3, 1])),
        (
            Rounded(NORMAL, [4, 7]),
            Reversed(Mixture([NORMAL, Uniform(5, 2)], [1, 1]), [0], points=5),
        ),
    ],
)
def test_unlike_populations_combine(bias, valid, contaminant):
    rows = Mixture([valid, contaminant], [0.6, 0.4]).sample(200_000, rng=5)
    assert bias(valid, contaminant).value(0.4) == pytest.approx(OF_ROWS[bias](rows), abs=0.01)


@pytest.mark.parametrize("r", [-1, -0.3, 0, 0.9, 1])
def test_kendalls_tau_of_a_normal_is_an_arcsine(r):
    curve = kendall_bias(Normal([0, 1], [[3, 3 * r], [3 * r, 3]]), NORMAL)
    assert curve.baseline == pytest.approx(2 / np.pi * np.arcsin(r), abs=1e-14)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: spearman_bias(Moments([0, 0], np.eye(2)), NORMAL), "needs the joint distribution"),
        (lambda: alpha_bias(NORMAL, Uniform(5, 3)), "same items"),
        (lambda: alpha_bias(np.ones((3, 2)), NORMAL), r"Empirical\(rows\)"),
        (lambda: kendall_bias(Uniform(5, 3), Uniform(5, 3)), r"items=\(0, 1\)"),
        (lambda: pearson_bias(NORMAL, NORMAL, items=(1, 1)), "distinct"),
        (lambda: spearman_bias(NORMAL, NORMAL, method="quad"), "method"),
        (lambda: spearman_bias(NORMAL, Uniform(5, 2), method="cubature"), "densities"),
        (lambda: alpha_bias(NORMAL, NORMAL)(20), "from 0 to 1"),
        (lambda: alpha_bias(NORMAL, NORMAL)([0.1, np.nan]), "finite"),
        (lambda: alpha_bias(NORMAL, NORMAL).smallest_share(-0.1), "size of the change"),
    ],
)
def test_bad_requests_say_what_is_wrong(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("bias", [spearman_bias, kendall_bias])
def test_reversed_decimals_still_tie(bias):
    valid = np.array([[5.9, 1], [1.1, 2], [5.3, 3], [5.8, 0]])
    raw, keyed = [[0.1, 1], [0.2, 2], [0.7, 2], [4.9, 3]], [[5.9, 1], [5.8, 2], [5.3, 2], [1.1, 3]]
    curve = bias(Empirical(valid), Reversed(Empirical(raw), [0], points=5))
    assert curve.value(0.5) == pytest.approx(OF_ROWS[bias](np.vstack([valid, keyed])), abs=1e-12)


@pytest.mark.parametrize("bias", [alpha_bias, pearson_bias])
@pytest.mark.parametrize(("mean", "var"), [(1e200, 1), (0, 1e-305), (0, 1e305)])
def test_populations_too_far_apart_for_floats_are_refused(bias, mean, var):
    with pytest.raises(ValueError, match="orders of magnitude apart"):
        bias(Normal.from_summaries(2, 0, 1, 0.4), Normal.from_summaries(2, mean, var, 0))


@pytest.mark.parametrize("bias", [pearson_bias, kendall_bias])
def test_a_variance_lost_in_its_error_gives_no_curve(bias):
    nearly_constant = Rounded(Normal([2.5, 4.2], [[4, 1], [1, 0.25]]), 2, low=0)
    with pytest.raises(UndefinedError, match="zero"):
        bias(nearly_constant, Uniform(5, items=2))
