from fractions import Fraction as F

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mixbias.populations import (
    Alternating,
    Binomial,
    Empirical,
    Favourite,
    Mixture,
    Moments,
    Normal,
    ProbabilityTable,
    Reversed,
    Rounded,
    StraightLining,
    Switching,
    Uniform,
)
from mixbias.populations.gaussian import cdf_error, normal_cdf
from mixbias.populations.precise import SignedSquare, precise_cdf

NORMAL = Normal([2, 3.3, 4], [[1, 0.5, -0.4], [0.5, 2, 0.2], [-0.4, 0.2, 0.5]])
POINTS = [2, 5, 7]
POPULATIONS = [
    NORMAL,
    Normal.from_summaries(3, [1, 5], 1, 1),
    Empirical([[1, 2, 3], [2, 2, 5], [0.1, 4, 1]], weights=[0.5, 1, 2]),
    ProbabilityTable(np.arange(12).reshape(2, 3, 2), [[0, 1], [1, 2, 4], [-1, 1]]),
    Rounded(NORMAL, POINTS),
    Rounded(Normal.from_summaries(3, 0.3, 1, 1), 2, low=0),
    Rounded(Normal([2.5, 3, 9], np.diag([0, 1, 1])), 5),
    Uniform(POINTS),
    Binomial(POINTS, chance=0.3),
    Favourite([5, 7, 5]),
    Switching(NORMAL, Mixture([Uniform(POINTS), StraightLining(5, 3)], [1, 1]), after=1),
    Switching(Rounded(NORMAL, POINTS), Uniform(POINTS), after=2),
    StraightLining(POINTS),
    Alternating(POINTS, start_high=0.25),
    Reversed(Rounded(NORMAL, POINTS), [0, 2], points=POINTS),
    Mixture([NORMAL, Mixture([Uniform(POINTS), StraightLining(5, 3)], [4, 1])], [0.7, 0.3]),
]


@pytest.mark.parametrize("population", POPULATIONS, ids=repr)
def test_moments_match_seeded_samples(population):
    rows = population.sample(100_000, rng=0)
    assert rows.dtype == float
    assert rows.mean(axis=0) == pytest.approx(population.mean, abs=0.03)
    assert np.cov(rows.T) == pytest.approx(population.cov, abs=0.06)
    np.testing.assert_array_equal(population.sample(9, rng=1), population.sample(9, rng=1))
    assert population.pair(2, 0).cov == pytest.approx(population.cov[np.ix_([2, 0], [2, 0])])


@pytest.mark.parametrize("population", POPULATIONS, ids=repr)
def test_float_moments_lie_within_their_bounds(population):
    for rough, exact in zip(*(population.moments(exact=x) for x in (False, True)), strict=True):
        rough = rough.rational()
        assert (abs(rough.middle - exact.middle) <= rough.radius).all()
        assert rough.radius.max() < 1e-11


def test_a_nested_mixture_has_the_moments_of_the_pooled_rows():
    rng = np.random.default_rng(0)
    parts = [rng.normal(shift, size=(n, 4)) for shift, n in [(0, 10), (3, 20), (-2, 5), (1, 7)]]
    inner = Mixture(map(Empirical, parts[1:]), [20, 5, 7])
    whole = Mixture([Empirical(parts[0]), inner, Moments(np.zeros(4), np.eye(4))], [10, 32, 0])
    assert whole.mean == pytest.approx(np.vstack(parts).mean(axis=0), abs=1e-13)
    assert whole.cov == pytest.approx(np.cov(np.vstack(parts).T, ddof=0), abs=1e-13)


def test_gaps_give_pairwise_covariances():
    rng = np.random.default_rng(0)
    rows = np.where(rng.random((60, 4)) < 0.3, np.nan, rng.integers(1, 6, (60, 4)))
    population, frame = Empirical(rows), pd.DataFrame(rows)
    assert population.cov * 60 / 59 == pytest.approx(frame.cov().to_numpy(), abs=1e-13)
    assert population.mean == pytest.approx(frame.mean().to_numpy())
    assert population.moments(exact=True)[1].middle.astype(float) == pytest.approx(population.cov)


def test_the_callers_array_is_neither_kept_nor_frozen():
    rows = np.array([[1.0, 2.0], [3.0, 5.0]])
    population = Empirical(rows)
    rows[0, 0] = 99
    population.mean[0] = 99
    assert population.mean.tolist() == [2, 3.5]


@pytest.mark.parametrize("r", [-0.95, 0, 0.4, 0.8])
def test_rounded_cells_match_scipy(r):
    mean, cov = [2.2, 3.9], [[1, 2 * r], [2 * r, 4]]
    rounded = Rounded(Normal(mean, cov), [3, 5])
    edges = [[-30, *np.arange(1.5, points), 30] for points in (3, 5)]
    for (i, j), cell in np.ndenumerate(rounded.probabilities()):
        low, high = [edges[0][i], edges[1][j]], [edges[0][i + 1], edges[1][j + 1]]
        expected = stats.multivariate_normal.cdf(high, mean, cov, lower_limit=low)
        assert cell == pytest.approx(expected, abs=1e-10)
    assert rounded.cov == pytest.approx(ProbabilityTable(rounded.probabilities()).cov, abs=1e-14)


scores = st.sampled_from([0, 0.01, 0.5, -1, 1, 1.7, -2.5, 3, -6])


@given(scores, scores, st.sampled_from([0, 0.2, -0.6, 0.6, 0.61, -0.9, 0.9999]))
def test_the_normal_cdf_is_within_its_bound(h, k, r):
    with mpmath.workdps(20):
        spread = mpmath.sqrt(1 - mpmath.mpf(r) ** 2)
        breaks = sorted({-12, h, *([min(max(k / r, -12), h)] if r else [])})
        expected = mpmath.quad(lambda x: mpmath.npdf(x) * mpmath.ncdf((k - r * x) / spread), breaks)
    assert abs(float(normal_cdf(h, k, r)) - expected) < cdf_error(r) / 2
    precise = precise_cdf(*(SignedSquare(F(x) * abs(F(x))) for x in (h, k, r)), 20)
    assert float(precise) == pytest.approx(float(expected), abs=2e-16)


def test_perfect_correlations():
    h, k = np.array([0, 0.3, -1, 2]), np.array([0, 0.3, 1, -0.5])
    assert normal_cdf(h, k, 1) == pytest.approx(stats.norm.cdf(np.minimum(h, k)), abs=1e-15)
    lowest = np.maximum(stats.norm.cdf(h) - stats.norm.cdf(-k), 0)
    assert normal_cdf(h, k, -1) == pytest.approx(lowest, abs=1e-15)


def test_straight_liners_repeat_within_each_point_scale():
    rows = StraightLining([4, 7, 4, 7]).sample(500, rng=0)
    np.testing.assert_array_equal(rows[:, :2], rows[:, 2:])
    assert np.diag(StraightLining([4, 7]).cov) == pytest.approx(np.diag(Uniform([4, 7]).cov))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Normal([0, 0], [[1, 2], [2, 1]]), r"cov\[0, 1\] is 2"),
        (lambda: Normal([0, 0], [[1e-30, 2e-30], [2e-30, 1e-30]]), "beyond 1"),
        (lambda: Normal([0, 0], [[1, 0.5], [0.1, 1]]), "mirror"),
        (lambda: Normal([0, 0], [[-1, 0], [0, 1]]), "negative"),
        (lambda: Normal([0, np.nan], np.eye(2)), r"mean\[1\]: 'nan'"),
        (lambda: Normal([0, 0, 0], np.eye(2)), "shapes"),
        (lambda: Normal([0, 0], [[1, 0], [1]]), "differ in length"),
        (lambda: Normal.from_summaries(4, 0, 1, -0.5), "positive semidefinite"),
        (lambda: Normal.from_summaries(10**6, 0, 1, 0), "limit"),
        (lambda: Moments([0], [[1]]).sample(3), "Sampling needs"),
        (lambda: Empirical([[1, np.inf]]), "Row 1, column 2"),
        (lambda: Empirical([["a", "b"]]), "numbers"),
        (lambda: Empirical([[1, 2]], weights=[-1]), "negative"),
        (lambda: Empirical([[1, np.nan], [np.nan, 2]]).cov, "both items 1 and 2"),
        (lambda: ProbabilityTable([[0.5, -0.1], [0.3, 0.3]]), "probabilities"),
        (lambda: Uniform(5), "how many items"),
        (lambda: Uniform([5, 1]), "at least 2"),
        (lambda: Binomial(5, 2, chance=2), "from 0 to 1"),
        (lambda: Mixture([Uniform(5, 2), Uniform(5, 3)], [1, 1]), "same number of items"),
        (lambda: Mixture([NORMAL], [0]), "all zero"),
        (lambda: Reversed(NORMAL, [3], points=5), "from 0 to 2"),
        (lambda: Reversed(NORMAL, [True, False, True], points=5), "positions"),
        (lambda: Rounded(Uniform(5, 2), 5), "Normal"),
    ],
)
def test_bad_input_is_refused_with_its_cause(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize("points", [2, 5, 101])
def test_rounded_covariances_by_series_equal_those_of_the_cells(points):
    rng, options = np.random.default_rng(points), np.arange(1, points + 1)
    for r in (-0.95, -0.3, 0, 0.01, 0.7, 0.95, 0.97):
        mean, sd = rng.uniform(0, points + 1, 2), points * 10 ** rng.uniform(-1.5, 0, 2)
        rounded = Rounded(Normal(mean, np.outer(sd, sd) * [[1, r], [r, 1]]), points)
        first, second = options - rounded.mean[:, None]
        gap = rounded.cov[0, 1] - first @ rounded.probabilities() @ second
        assert abs(gap) < rounded.float_moments[1].radius[0, 1]


@pytest.mark.parametrize(
    "population",
    [Rounded(NORMAL, 5, low=0), Uniform(7, 3), Empirical([[1, 0, 1], [2, 4, np.nan]])],
    ids=repr,
)
def test_reversing_on_a_scale_that_the_answers_leave_is_refused(population):
    with pytest.raises(ValueError, match="outside the scale from 1 to 5"):
        Reversed(population, [1], points=5)


def test_a_column_of_dates_is_no_item():
    frame = pd.DataFrame({"a": [1, 2], "start": pd.to_datetime(["2020-01-01", "2020-01-02"])})
    with pytest.raises(ValueError, match="'start' holds times"):
        Empirical(frame)
