"""Each model against enumeration, SciPy or plain linear algebra."""

from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import factorial

from mixbias.detect.bayes.copies import FOLDS, Copies
from mixbias.detect.bayes.honest import Honest
from mixbias.detect.bayes.kinds import MODELS, UNIFORM, Block, binomial, favourites, log_kinds
from mixbias.detect.bayes.layout import GAP, Layout
from mixbias.detect.bayes.learning import Judge
from mixbias.detect.bayes.mixture import Mixture, scaled
from mixbias.detect.bayes.normal import Normal
from mixbias.detect.bayes.order import Order
from mixbias.detect.permutation.arrangements import Grid


def fitted(points, seed=0, rows=80):
    """An honest model of correlated answers, and those answers with their folds."""
    rng, points = np.random.default_rng(seed), np.array(points)
    latent = rng.normal(size=(rows, 1)) + rng.normal(
        np.linspace(-1, 1, len(points)), 1, (rows, len(points))
    )
    layout = Layout.of(points)
    codes = layout.encode(np.ceil(stats.norm.cdf(latent) * points))
    folds = np.arange(rows) % FOLDS
    normals = Normal.cross_fit(layout, codes, folds, np.ones(rows))
    return Honest.usual(layout, normals, 0.5), codes, folds


@given(
    st.lists(st.tuples(st.sampled_from([2, 3, 3, 4, 101]), st.booleans()), min_size=1, max_size=4)
)
def test_every_model_sums_to_one_over_all_rows_whatever_the_gaps(items):
    honest, codes, folds = fitted([points for points, _ in items])
    honest = honest.refitted(codes, folds, np.ones(len(codes)))
    options = [[GAP] if gap else range(min(points, 11)) for points, gap in items]
    rows = np.array(list(product(*options)), dtype=np.int8)
    each = honest.log_chances(rows[:, None], np.zeros(len(rows), dtype=int))[:, 0]
    logs = np.column_stack([each.sum(axis=1), log_kinds(honest.layout, rows, each)])
    np.testing.assert_allclose(np.exp(logs).sum(axis=0), 1, rtol=1e-5)


def test_patterns_sum_to_one_on_rows_longer_than_their_periods():
    rows = np.array(list(product(range(3), repeat=8)), dtype=np.int8)
    logs = log_kinds(Layout.of(np.full(8, 3)), rows, np.full(rows.shape, -np.log(3)))
    np.testing.assert_allclose(np.exp(logs).sum(axis=0), 1)


def test_kinds_equal_scipys_distributions():
    codes = np.random.default_rng(0).integers(0, 5, (20, 9)).astype(np.int8)
    (block,) = Block.split(Layout.of(np.full(9, 5)), codes)
    orders = factorial(9) / factorial(block.counts).prod(axis=1)
    expected = stats.dirichlet_multinomial.logpmf(block.counts, np.full(5, 0.4), 9) - np.log(orders)
    np.testing.assert_allclose(favourites(block, 0.4)[:, 0], expected)
    expected = stats.binom.logpmf(codes, 4, 0.35).sum(axis=1)
    np.testing.assert_allclose(binomial(block, (0.35,))[:, 0], expected)


def test_forecasts_and_distances_use_only_the_answered_items():
    normal, rng = fitted([5] * 7)[0].normals[0], np.random.default_rng(1)
    rows, gaps = rng.uniform(-1, 1, (12, 2, 7)), rng.random((12, 7)) < 0.3
    gaps[0] = False
    forecasts, variances = normal.forecast(rows, gaps)
    distances = normal.distances(rows.mT, gaps)
    for row, answered in enumerate(map(np.flatnonzero, ~gaps)):
        centred = (rows[row] - normal.mean)[:, answered]
        covariance = normal.covariance[np.ix_(answered, answered)]
        expected = np.diag(centred @ np.linalg.solve(covariance, centred.T))
        np.testing.assert_allclose(distances[row], expected)
        slopes, last = np.linalg.solve(covariance[:-1, :-1], covariance[:-1, -1]), answered[-1]
        np.testing.assert_allclose(
            forecasts[row, :, last], normal.mean[last] + centred[:, :-1] @ slopes
        )
        assert variances[row, last] == pytest.approx(
            covariance[-1, -1] - slopes @ covariance[:-1, -1]
        )


def test_the_shrunk_covariance_predicts_better_than_any_ridge_on_fewer_rows_than_items():
    honest, codes, _ = fitted([5] * 60, rows=4000)
    positions, few = honest.layout.positions(codes), slice(40)
    shrunk = Normal.cross_fit(honest.layout, codes[few], np.ones(40), np.ones(40))[0].covariance
    raw = np.cov(positions[few].T)

    def fit(covariance):
        return stats.multivariate_normal.logpdf(
            positions, positions.mean(axis=0), covariance
        ).mean()

    ridges = [(1 - pull) * raw + pull * np.diag(raw.diagonal()) for pull in np.arange(1, 11) / 10]
    assert fit(shrunk) > max(map(fit, ridges))


def test_refitting_raises_the_honest_rows_chances():
    honest, codes, folds = fitted([5] * 12, rows=300)
    better = honest.refitted(codes, folds, np.ones(len(codes)))
    assert (
        better.log_chances(codes[:, None], folds).sum()
        > honest.log_chances(codes[:, None], folds).sum()
    )


def test_sampled_rivals_estimate_the_mean_chance_of_all_arrangements():
    honest, _, _ = fitted([5] * 6)
    rng, fold = np.random.default_rng(2), np.zeros(1, dtype=int)
    row = np.array([[4, 0, GAP, 1, 3, 2]], dtype=np.int8)
    every = np.insert(np.array(list(permutations(range(5))), dtype=np.int8), 2, GAP, axis=1)
    chances = np.exp(honest.log_chances(every[None], fold).sum(axis=2))[0]

    estimates = []
    for start in every[rng.integers(len(every), size=400)]:
        row[0] = start
        grid = Grid.draw([np.arange(6)], 35, rng)
        order = Order.measure(honest.layout, honest.normals, row, fold, grid)
        versions, log_weights = order.sample(3, rng.random(1))
        estimates.append(np.exp(honest.log_chances(versions, fold).sum(axis=2) + log_weights).sum())
    assert np.mean(estimates) == pytest.approx(chances.mean(), abs=4 * stats.sem(estimates))
    assert stats.sem(estimates) < 0.05 * chances.mean()


def test_a_rows_order_does_not_reach_the_model_that_tests_it():
    honest, codes, folds = fitted([5] * 12)
    changed = codes.copy()
    changed[folds == 0] = codes[folds == 0, ::-1]
    one, other = (
        Judge.learn(honest.layout, rows, folds, 50, np.random.default_rng(0)).plain
        for rows in (codes, changed)
    )
    np.testing.assert_allclose(one[0].covariance, other[0].covariance, atol=1e-12)
    np.testing.assert_allclose(one[0].mean, other[0].mean, atol=1e-12)
    assert not np.allclose(one[1].mean, other[1].mean)


def test_the_mixture_recovers_known_shares():
    rng = np.random.default_rng(3)
    values = rng.normal(size=20_000) + 2 * (np.arange(20_000) < 6000)
    logs = np.full((len(values), len(MODELS)), -100.0)
    logs[:, 0], logs[:, UNIFORM] = stats.norm.logpdf(values), stats.norm.logpdf(values, 2)
    assert Mixture.fit(scaled(logs)).shares[UNIFORM] == pytest.approx(0.3, abs=0.012)


def test_copies_teach_once_unless_chance_explains_them():
    rng = np.random.default_rng(4)
    long = np.repeat(rng.integers(0, 5, (10, 30)), 20, axis=0).astype(np.int8)
    copies = Copies.find(Layout.of(np.full(30, 5)), long, rng)
    assert sorted(copies.witnesses) == list(range(10))
    np.testing.assert_array_equal(copies.codes[copies.index], long)
    np.testing.assert_array_equal(copies.folds[copies.witnesses], copies.witness_folds)

    short = rng.integers(0, 2, (200, 4)).astype(np.int8)
    assert len(Copies.find(Layout.of(np.full(4, 2)), short, rng).witnesses) == 200
