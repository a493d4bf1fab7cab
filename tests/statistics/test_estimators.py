"""Each statistic of a sample, against R, SciPy, enumeration and a general-purpose optimizer."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as hs
from scipy import optimize, stats

import mixbias as mb
from mixbias import statistics as st
from mixbias.statistics.beta import _enumerated, _searched
from mixbias.statistics.factors import one_factor

GROUPS = [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
EVERY = [
    *st.NAMED.values(),
    st.split_half([0, 2, 4]),
    st.omega_hierarchical(GROUPS),
    st.mean(3),
    st.slope(0, 1),
    st.slope(0, 1, [2, 5]),
    st.r_squared(0, [1, 2]),
]


def answers(seed, n=600, gaps=0.0):
    """Nine items in unequal units, with a general factor and three of a group each."""
    rng = np.random.default_rng(seed)
    general = rng.normal(size=(n, 1)) * rng.uniform(0.5, 0.8, 9)
    specific = rng.normal(size=(n, 3)).repeat(3, axis=1) * rng.uniform(0.5, 0.7, 9)
    rows = np.round((general + specific + 0.7 * rng.normal(size=(n, 9))) * np.arange(2, 11))
    return np.where(rng.random(rows.shape) < gaps, np.nan, rows)


@pytest.mark.parametrize("gaps", [0, 0.15])
def test_reliabilities_agree_with_r(in_r, gaps):
    rows = answers(1, gaps=gaps)
    expected = in_r(
        rows,
        """
        s <- cov(x, use='pairwise'); sd <- sqrt(diag(s))
        a <- suppressMessages(psych::alpha(s))$total
        # At so tight a tolerance a line search may fail on rounding, so R gets many starts.
        f <- factanal(covmat=s, factors=1, start=matrix(seq(0.3, 0.8, 0.05), 9, 11, byrow=TRUE),
            control=list(opt=list(factr=100, pgtol=0)))
        common <- sum(f$loadings * sd)^2
        model <- 'g =~ V1+V2+V3+V4+V5+V6+V7+V8+V9; a =~ V1+V2+V3; b =~ V4+V5+V6; c =~ V7+V8+V9'
        fit <- lavaan::cfa(model, sample.cov=cov2cor(s), sample.nobs=600, std.lv=TRUE,
            orthogonal=TRUE, control=list(rel.tol=1e-14), check.gradient=FALSE)
        general <- sum(lavaan::lavInspect(fit, 'est')$lambda[, 'g'] * sd)^2
        c(a$raw_alpha, a$std.alpha, common / (common + sum(f$uniquenesses * sd^2)),
          general / sum(lavaan::fitted(fit)$cov * outer(sd, sd)))
        """,
    )
    ours = st.alpha, st.standardized_alpha, st.omega, st.omega_hierarchical(GROUPS)
    assert [each.estimate(rows) for each in ours] == pytest.approx(expected, abs=1e-6)


def test_split_halves_and_lambda2_agree_with_psych(in_r):
    rows = stats.zscore(answers(2)[:, :8])
    expected = in_r(rows, "h <- psych::splitHalf(x); c(h$minrb, h$lambda2)")
    assert [st.beta.estimate(rows), st.lambda2.estimate(rows)] == pytest.approx(expected, abs=1e-9)


def test_linear_models_agree_with_r(in_r):
    rows = answers(3, gaps=0.1)
    rows[:, 8] = np.nan_to_num(rows[:, 8]) > 3
    rows[:, 7] = weights = np.random.default_rng(0).random(len(rows))
    expected = in_r(
        rows,
        """
        m <- lm(V1 ~ V2 + V3 + V6, x, weights=V8)
        c(coef(m)[2], summary(m)$r.squared, psych::cohen.d(na.omit(x[c(1, 9)]), 'V9')$cohen.d[2])
        """,
    )
    found = [
        st.slope(y=0, x=1, controls=[2, 5]).estimate(rows, weights),
        st.r_squared(y=0, xs=[1, 2, 5]).estimate(rows, weights),
        st.cohens_d(y=0, group=8).estimate(rows),
    ]
    assert found == pytest.approx(expected, abs=1e-10)


@settings(max_examples=15)
@given(hs.integers(0, 10**6), hs.integers(2, 11))
def test_beta_is_the_worst_of_all_splits(seed, items):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(30, items)) @ rng.random((items, items))
    halves = [
        4 * np.cov(rows[:, first].sum(axis=1), np.delete(rows, first, axis=1).sum(axis=1))[0, 1]
        for first in combinations(range(items), items // 2)
    ]
    halves = np.array(halves) / rows.sum(axis=1).var(ddof=1)
    assert st.beta.estimate(rows) == pytest.approx(halves.min())
    assert st.split_half(range(items // 2)).estimate(rows) == pytest.approx(halves[0])


def test_above_the_enumerated_size_beta_says_that_it_is_a_bound():
    rng = np.random.default_rng(0)
    for items in (15, 18):
        cov = np.cov(rng.normal(size=(items, 200)) + rng.normal(size=200))
        assert 0.97 * _enumerated(cov) < _searched(cov) <= _enumerated(cov) + 1e-9
    rows = rng.normal(size=(500, 30)) + rng.normal(size=(500, 2)).repeat(15, axis=1)
    with pytest.warns(UserWarning, match="upper bound"):
        assert st.beta.estimate(rows) == pytest.approx(st.split_half(range(15)).estimate(rows))
    assert "upper bound" in str(mb.bias_of(st.beta, mb.Empirical(rows), mb.Uniform(5, 30)))


@settings(max_examples=25)
@given(hs.integers(0, 10**6))
def test_rank_correlations_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    rows, counts = rng.integers(0, rng.integers(3, 40), (60, 2)), rng.poisson(1, (60, 3))
    for ours, theirs in ((st.spearman(), stats.spearmanr), (st.kendall(), stats.kendalltau)):
        expected = [theirs(*rows.repeat(each, axis=0).T).statistic for each in counts.T]
        assert ours.estimates(rows, counts) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("statistic", EVERY, ids=repr)
def test_weights_repeat_rows_and_many_weightings_equal_one_at_a_time(statistic):
    counts = np.random.default_rng(0).poisson(2, (600, 6))
    rows = answers(4)
    expected = [statistic.estimate(rows.repeat(each, axis=0)) for each in counts.T]
    assert statistic.estimates(rows, counts / 7) == pytest.approx(expected, abs=1e-8)
    rows = answers(4, gaps=0.1)
    expected = [statistic.estimate(rows[each > 0]) for each in counts.T]
    assert statistic.estimates(rows, counts > 0) == pytest.approx(expected, abs=1e-8)
    assert np.isnan(statistic.estimates(rows, np.zeros((600, 2)))).all()


@settings(max_examples=20)
@given(hs.integers(0, 10**6))
def test_no_start_of_another_optimizer_beats_the_one_factor_fit(seed):
    rng = np.random.default_rng(seed)
    items, factors = rng.integers(6, 13), rng.integers(1, 4)
    loadings = np.eye(factors)[np.arange(items) % factors] * rng.uniform(0.5, 1.3, (items, 1))
    r = np.corrcoef(loadings @ rng.normal(size=(factors, 150)) + rng.normal(size=(items, 150)))

    def discrepancy(x):
        inverse = np.linalg.inv(np.outer(x[:items], x[:items]) + np.diag(x[items:]))
        slope = inverse - inverse @ r @ inverse
        value = (inverse * r).sum() - np.linalg.slogdet(inverse)[1]
        return value, np.append(2 * slope @ x[:items], np.diag(slope))

    bounds = [(None, None)] * items + [(1e-4, None)] * items
    starts = (np.append(0.7 * row, np.full(items, 0.6)) for row in r)
    fits = [optimize.minimize(discrepancy, x, jac=True, bounds=bounds, tol=1e-13) for x in starts]
    best = min(fits, key=lambda fit: fit.fun)
    ours = np.append(*one_factor(r[None]))
    if np.isnan(ours).any():
        assert best.x[items:].min() < 1e-3
    else:
        assert discrepancy(ours)[0] < best.fun + 1e-9


@pytest.mark.parametrize(
    "cov",
    [
        [[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]],  # A loading above 1.
        [[1, 0.4, 0.4], [0.4, 1, -0.2], [0.4, -0.2, 1]],  # No real loadings.
        np.eye(4),
        np.eye(4) + 0.5 * np.pad([[0, 1], [1, 0]], (0, 2)),
        np.ones((3, 3)),
        np.diag([1, 1, 0]),
    ],
)
def test_an_improper_or_unidentified_fit_gives_no_omega(cov):
    assert np.isnan(st.omega.of_moments(np.zeros(len(cov)), np.array(cov, float)))


@pytest.mark.parametrize("specific", [0, 0.4])
def test_omega_hierarchical_of_a_known_model(specific):
    general = np.linspace(0.5, 0.7, 9)
    cov = np.outer(general, general) + np.kron(np.eye(3), np.full((3, 3), specific**2))
    np.fill_diagonal(cov, 1)
    found = st.omega_hierarchical(GROUPS).of_moments(np.zeros(9), cov)
    assert found == pytest.approx(general.sum() ** 2 / cov.sum(), abs=1e-8)


ROWS = answers(5, n=40)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: st.slope(0, 1, [2]).estimate(ROWS[:, [0, 1, 1]] * [1, 1, 0.1]), "combination"),
        (lambda: st.pearson(0, 1).estimate(ROWS * [0, *[1] * 8] + 0.1), "variance is zero"),
        (lambda: st.cohens_d(0, 1).estimate([[1, 1], [2, 2], [4, 1], [3, 2]]), "0 or 1"),
        (lambda: st.cohens_d(0, 1).estimate([[1, 1], [2, 1], [4, 1]]), "group is empty"),
        (lambda: st.cohens_d(0, 1).estimate([[0.1, 0], [0.1, 0], [0.7, 1]]), "within"),
        (lambda: st.omega.estimate(ROWS[:, :2]), "at least 3 items"),
        (lambda: st.mean(9).estimate(ROWS), "from 0 to 8"),
        (lambda: st.slope(0, 1, [1]), "distinct"),
        (lambda: st.slope("y", "x"), "positions"),
        (lambda: st.r_squared(0, 1), "list of positions"),
        (lambda: st.split_half(range(9)).estimate(ROWS), "Each half"),
        (lambda: st.omega_hierarchical(GROUPS[:2]), "three groups"),
        (lambda: st.alpha.estimates(ROWS, -np.ones((40, 2))), "at least 0"),
        (lambda: st.as_statistic(st.slope), "calling slope"),
        (lambda: st.as_statistic(lambda cov: 1), r"\(mean, cov\)"),
        (lambda: st.as_statistic(lambda m, c: c).estimate(ROWS), "one number"),
        (lambda: st.as_statistic(lambda m, c: c[9, 9]).estimate(ROWS), "IndexError"),
        (lambda: st.as_statistic(lambda m, c: c @ [1, 2]).estimate(ROWS), "ValueError"),
    ],
)
def test_what_has_no_value_says_why(call, message):
    with pytest.raises(mb.InputError, match=message):
        call()


def test_an_alpha_above_one_from_pairs_of_different_people_is_undefined():
    gap = np.nan
    rows = [[1, 1], [5, 5], *[[3, gap], [gap, 3]] * 10]
    with pytest.raises(mb.UndefinedError, match="too few rows"):
        mb.cronbach_alpha(rows)
