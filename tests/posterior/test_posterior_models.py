"""Each model against enumeration, SciPy or plain linear algebra."""

from dataclasses import replace
from itertools import permutations, product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import approx_fprime, minimize
from scipy.special import factorial, softmax
from simulated_people import Simulated

from mixbias.detect.bayes.data.copies import copies
from mixbias.detect.bayes.data.layout import GAP, Layout
from mixbias.detect.bayes.data.rows import FOLDS, Rows
from mixbias.detect.bayes.inference.mixture import Likelihoods, Shares, SideFactors
from mixbias.detect.bayes.inference.side import Side, SideModel
from mixbias.detect.bayes.models import kinds, order, sequential
from mixbias.detect.bayes.models.counts import CLASSES, Counts
from mixbias.detect.bayes.models.forecasts import Forecaster
from mixbias.detect.bayes.models.order import OrderModel


def fitted(points, count=120):
    """Rows of correlated answers, and forecasts from them."""
    rng, points = np.random.default_rng(0), np.array(points)
    latent = rng.normal(np.linspace(-1, 1, len(points)), 1, (count, len(points)))
    answers = np.ceil(stats.norm.cdf(latent + rng.normal(size=(count, 1))) * points)
    layout = Layout.of(answers, points)
    rows = as_rows(layout, layout.encode(answers), folds=np.arange(count) % FOLDS)
    return rows, Forecaster.fit(rows, np.ones(count), 1)


def as_rows(layout, codes, folds=None, shown=None):
    zeros = np.zeros(len(codes), dtype=int)
    return Rows(layout, np.array(codes, np.int8), zeros if folds is None else folds, zeros, shown)


def every_row(layout, gaps):
    options = [[GAP] if gap else range(k) for k, gap in zip(layout.options, gaps, strict=False)]
    return as_rows(layout, list(product(*options)))


def urn_evidence(training, forecaster, rows, orders=order.ORDERS):
    """Without those who stand anywhere on the traits, whose evidence is only approximate."""
    model = OrderModel.fit(forecaster, training, np.ones(len(training)), None)
    model = replace(model, exponents=model.exponents + 1.5)
    with patch.object(order, "ANYWHERE", 1e-30):
        return model.log_evidence(rows, orders)


ITEMS = st.lists(
    st.tuples(st.sampled_from([2, 3, 3, 4, 101]), st.booleans()), min_size=1, max_size=4
)


@given(ITEMS)
def test_every_model_sums_to_one_over_all_rows_whatever_the_gaps(items):
    points, gaps = zip(*items, strict=True)
    training, forecaster = fitted(points)
    rows = every_row(training.layout, gaps)
    dirichlet = Counts.of(rows.layout, training.codes).start(np.ones(len(training)))
    classes = Counts.of(rows.layout, rows.codes).log_likelihoods(dirichlet)
    for orders in (1, order.ORDERS):
        honest = classes[:, None] + urn_evidence(training, forecaster, rows, orders).sum(axis=0)
        np.testing.assert_allclose(np.exp(honest).sum(axis=-1), 1, rtol=1e-5)
    np.testing.assert_allclose(np.exp([*classes, *kinds.log_kinds(rows)]).sum(axis=1), 1)


@given(ITEMS, st.randoms())
def test_answers_forecast_in_turn_sum_to_one_in_any_order(items, random):
    points, gaps = zip(*items, strict=True)
    training, forecaster = fitted(points)
    rows = every_row(training.layout, gaps)
    shown = np.tile(random.sample(range(len(points)), len(points)), (len(rows), 1))
    starts = (np.zeros((len(rows.layout.scales), it.TERMS)) for it in (sequential, order))
    model = sequential.Sequential(forecaster, *starts, np.empty((0, 2), int))
    model = model.refitted(forecaster, training, np.ones(len(training)))
    for each in (rows, as_rows(rows.layout, rows.codes, shown=shown)):
        honest = model.log_factors(each)[2]
        assert np.exp(honest).sum() == pytest.approx(1, rel=1e-4)


def test_order_evidence_averages_one_over_a_rows_arrangements_and_favours_honest_ones():
    training, forecaster = fitted([4] * 6)
    first = OrderModel.fit(forecaster, training, np.ones(len(training)), None)
    arrangements = as_rows(training.layout, list(permutations([0, 0, 1, 2, 3, 3])))
    drawn = urn_evidence(training, forecaster, arrangements)[0]
    np.testing.assert_allclose(np.exp(drawn).mean(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(
        np.exp(first.log_evidence(arrangements)[0]).mean(axis=1), 1, atol=0.01
    )
    assert first.log_evidence(training)[0, 2].mean() > 0.5
    np.testing.assert_allclose(
        first.log_evidence(as_rows(training.layout, [[3] * 6])), 0, atol=1e-6
    )


def test_the_exponent_reaches_the_best_one_on_a_grid():
    people = Simulated(30, 4, 1, 0.6, 0.5, item_spread=0.05, floor=1.2)
    answers, points, _ = people.draw(600, np.random.default_rng(0))
    layout, weights, model = Layout.of(answers, points), np.ones(600), None
    rows = as_rows(layout, layout.encode(answers), folds=np.arange(600) % FOLDS)
    forecaster = Forecaster.fit(rows, weights, 1)
    for _ in range(8):
        model = OrderModel.fit(forecaster, rows, weights, model)

    def log_posterior(exponent):
        urn = order._urns(forecaster, rows, np.array([exponent]))[0][0]
        best = urn.fit(model.coefficients[0], weights)
        return urn.log_ratios(best).sum() - (best @ best + exponent**2) / 2

    values = [log_posterior(it) for it in np.arange(-1, 6, 0.5)]
    assert log_posterior(model.exponents[0]) > max(values) - 2 > log_posterior(0.0) + 5


def test_the_normal_density_is_scipys_over_the_answered_items():
    normal, rng = fitted([5] * 6)[1].normals[0], np.random.default_rng(0)
    scores, gaps = rng.uniform(-1, 1, (20, 6)), rng.random((20, 6)) < 0.2
    expected = [
        stats.multivariate_normal.logpdf(x[on], normal.mean[on], normal.covariance[np.ix_(on, on)])
        for x, on in zip(scores, ~gaps, strict=True)
    ]
    np.testing.assert_allclose(normal.log_density(scores, gaps), expected)


def test_patterns_sum_to_one_on_rows_longer_than_their_periods():
    rows = every_row(fitted([3] * 8)[0].layout, [False] * 8)
    np.testing.assert_allclose(np.exp(kinds.log_kinds(rows)).sum(axis=1), 1)


def test_counts_and_kinds_equal_scipys_distributions():
    rows = fitted([5] * 9)[0]
    counts = rows.layout.scales[0].counts(rows.codes)
    log_orders = np.log(factorial(9) / factorial(counts).prod(axis=1))
    dirichlet = np.random.default_rng(0).gamma(2, size=(5, CLASSES))
    expected = [
        stats.dirichlet_multinomial.logpmf(counts, it, 9) for it in (*dirichlet.T, np.ones(5))
    ]
    logs = kinds.log_kinds(rows)
    found = [*Counts.of(rows.layout, rows.codes).log_likelihoods(dirichlet), logs[kinds.FAVOURITES]]
    np.testing.assert_allclose(found + log_orders, expected)
    np.testing.assert_allclose(logs[kinds.BINOMIAL], stats.binom.logpmf(rows.codes, 4, 0.5).sum(1))


def test_a_class_finds_the_dirichlet_that_made_its_rows():
    rng, truth = np.random.default_rng(0), np.array([0.5, 2, 4, 1])
    codes = [rng.choice(4, 30, p=shares) for shares in rng.dirichlet(truth, 3000)]
    counts = Counts.of(fitted([4] * 30)[0].layout, np.array(codes))
    found = counts.refitted(np.ones((4, CLASSES)), np.ones((CLASSES, 3000)), steps=300)
    np.testing.assert_allclose(found[:, 0], truth, rtol=0.08)


def test_forecasts_and_distances_use_only_the_answered_items_in_the_order_given():
    normal, rng = fitted([5] * 7)[1].normals[0], np.random.default_rng(1)
    rows, gaps = rng.uniform(-1, 1, (12, 7)), rng.random((12, 7)) < 0.3
    gaps[0], covariance, centred = False, normal.covariance, rows - normal.mean
    distances = normal.distances(rows[..., None], gaps)[:, 0]
    for sequence in (None, rng.random((12, 7)).argsort(axis=1)):
        surprise, spread, reach = normal.innovations(rows, gaps, np.zeros(7, int), sequence)
        np.testing.assert_allclose((surprise**2).sum(axis=1), distances)
        np.testing.assert_allclose((surprise * reach).sum(axis=1), (centred * ~gaps).sum(axis=1))
        for row in range(12):
            items = [
                i for i in (range(7) if sequence is None else sequence[row]) if not gaps[row, i]
            ]
            *before, last = items
            slopes = np.linalg.solve(covariance[np.ix_(before, before)], covariance[before, last])
            residual = centred[row, last] - slopes @ centred[row, before]
            assert surprise[row, last] * spread[row, last] == pytest.approx(residual)
            variance = covariance[last, last] - slopes @ covariance[before, last]
            assert spread[row, last] ** 2 == pytest.approx(variance)


def test_a_row_does_not_reach_the_forecasts_that_score_it():
    rows, forecaster = fitted([5] * 6)
    codes = rows.codes.copy()
    codes[0] = codes[0, ::-1]
    other = Forecaster.fit(as_rows(rows.layout, codes, rows.folds), np.ones(len(rows)), 1)
    np.testing.assert_allclose(other.normals[0].covariance, forecaster.normals[0].covariance)
    assert abs(other.normals[1].covariance - forecaster.normals[1].covariance).max() > 1e-3


@pytest.mark.parametrize("tilted", [False, True])
def test_em_reaches_the_maximum_that_a_general_optimizer_finds(tilted):
    rng = np.random.default_rng(0)
    classes, logs, others = rng.normal(0, 2, (3, 2, 4000))
    tilt = np.exp(rng.normal(-0.5, 1, 4000) * tilted)
    side = SideFactors(np.zeros(4000), np.log(tilt), tilt) if tilted else None

    def loss(free):
        (v, _), (u, _), w = softmax([free[0], 0]), softmax([free[1], 0]), softmax([0, *free[2:]])
        counts, evidence = [v, 1 - v] @ np.exp(classes), [u, 1 - u] @ np.exp(logs)
        random = tilt * (w[1] * counts + w[2:] @ np.exp(others))
        return -np.log((w[0] * counts * evidence + random) / (w[0] + (1 - w[0]) * tilt)).sum()

    best = minimize(loss, np.zeros(5))
    start = Shares(np.full(2, 0.5), np.full(2, 0.5), np.full(3, 0.1))
    value, shares = Likelihoods.from_logs(classes, logs, others, side).maximize(start, np.copy)
    assert value == pytest.approx(-best.fun, abs=0.25)  # EM stops short, and has a weak prior
    np.testing.assert_allclose(shares.kinds, softmax([0, *best.x[2:]])[1:], atol=0.005)


def test_the_side_models_slope_is_that_of_its_density():
    rng = np.random.default_rng(0)
    checks = np.where(rng.random((200, 3)) < 0.1, np.nan, rng.random((200, 3)) < 0.2)
    plain, answers = Side.of(checks, rng.lognormal(size=(200, 4))), rng.normal(-2, 3, 200)
    for side in (plain, plain.with_signs(answers, rng.random(200))):
        model = SideModel.start(side)
        at = np.concatenate(model) + rng.normal(0, 0.5, len(np.concatenate(model)))
        expected = approx_fprime(
            at, lambda x, m, s: m._loss(x, s, answers, 0.2)[0], 1e-6, model, side
        )
        np.testing.assert_allclose(model._loss(at, side, answers, 0.2)[1], expected, atol=1e-3)


def test_edited_copies_count_as_one_row_but_chance_agreement_does_not():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 5, (100, 40))
    codes[:20] = np.where(rng.random((20, 40)) < 0.08, codes[:20], codes[0])
    codes[20:50] = 0
    central, weights = copies(fitted([5] * 40)[0].layout, codes)
    assert len(set(central[:20])) == 1
    assert weights[:20].sum() == pytest.approx(1, abs=0.1)
    assert (weights[20:] == 1).all()
    assert (copies(fitted([2] * 8)[0].layout, rng.integers(0, 2, (900, 8)))[1] == 1).all()
