"""Copulas and partly careless respondents, against closed forms, SciPy and simulation."""

import numpy as np
import pytest
from scipy import integrate, stats

import mixbias as mb
from mixbias import statistics as st

NORMAL = mb.Normal([1, 0], [[1, 0.3], [0.3, 2]])
SKEWED = [stats.gamma(2), stats.beta(0.5, 0.5)]
UNIFORM = [stats.uniform()] * 2
OF_ROWS = {st.spearman(): stats.spearmanr, st.kendall(): stats.kendalltau}


def frank_tau(theta):
    return 1 - 4 / theta * (1 - integrate.quad(lambda t: t / np.expm1(t), 0, theta)[0] / theta)


TAUS = [
    ("gaussian", -0.7, 2 / np.pi * np.arcsin(-0.7)),
    ("t", 0.5, 1 / 3),
    ("clayton", 2, 0.5),
    ("clayton", 18, 0.9),
    ("gumbel", 2.5, 0.6),
    ("gumbel", 1, 0),
    ("frank", 5, frank_tau(5)),
    ("frank", -3, frank_tau(-3)),
]


@pytest.mark.parametrize(("family", "theta", "tau"), TAUS)
def test_rank_correlations_have_their_closed_forms(family, theta, tau):
    skewed = mb.Copula(family, theta, SKEWED)
    curve = mb.kendall_bias(skewed, mb.Uniform(5, 2))
    assert abs(curve.baseline - tau) < curve.error < 1e-7
    assert stats.kendalltau(*skewed.sample(40_000, rng=0).T).statistic == pytest.approx(
        tau, abs=0.01
    )
    # Spearman's rho comes from the copula's CDF, and a covariance from its density.
    rho = mb.spearman_bias(skewed, mb.Uniform(5, 2)).baseline
    assert rho == pytest.approx(12 * mb.Copula(family, theta, UNIFORM).cov[0, 1], abs=1e-9)


@pytest.mark.parametrize("bias", [mb.spearman_bias, mb.kendall_bias, mb.pearson_bias])
def test_a_gaussian_copula_with_normal_margins_is_a_normal(bias):
    copula = mb.Copula("gaussian", -0.4, [stats.norm(3, 2), stats.Normal(mu=1, sigma=0.5)])
    normal = mb.Normal([3, 1], [[4, -0.4], [-0.4, 0.25]])
    for wrap in (lambda it: it, lambda it: mb.Reversed(it, [1], points=3)):
        ours, closed = bias(NORMAL, wrap(copula)), bias(NORMAL, wrap(normal))
        assert ours([0.2, 0.7, 1]) == pytest.approx(closed([0.2, 0.7, 1]), abs=1e-9)
        assert (ours.case, ours.pattern) == (closed.case, closed.pattern)


def test_heavy_tails_keep_their_covariance():
    assert mb.Copula("t", 0.6, [stats.t(3)] * 2, df=3).cov[0, 1] == pytest.approx(1.8, abs=1e-8)
    lognormal = mb.Copula("gaussian", 0.5, [stats.lognorm(1)] * 3)
    assert lognormal.cov[0, 2] == pytest.approx(np.e * np.expm1(0.5), abs=1e-8)
    cauchy = mb.Copula("clayton", 2, [stats.cauchy(), stats.t(3)])
    assert mb.kendall_bias(cauchy, NORMAL).baseline == pytest.approx(0.5, abs=1e-9)
    with pytest.raises(mb.UndefinedError, match=r"margins\[0\] has no variance"):
        mb.pearson_bias(cauchy, NORMAL)


@pytest.mark.parametrize(
    ("family", "theta"), [("t", -0.2), ("clayton", 1), ("gumbel", 2), ("frank", 4)]
)
def test_moments_of_several_items_match_samples(family, theta):
    population = mb.Copula(family, theta, [*SKEWED, stats.laplace(), stats.triang(0.3)])
    rows = population.sample(100_000, rng=0)
    assert np.cov(rows.T) == pytest.approx(population.cov, rel=0.04, abs=0.003)


CLAYTON = mb.Copula("clayton", 2, [stats.gamma(2), stats.t(3)])
TIED = mb.Rounded(NORMAL, 5)


@pytest.mark.parametrize("statistic", OF_ROWS, ids=str)
@pytest.mark.parametrize(
    ("valid", "contaminant"),
    [
        (CLAYTON, mb.Copula("frank", -2, [stats.beta(0.5, 0.5), stats.triang(0.3)])),
        (CLAYTON, mb.Switching(CLAYTON, NORMAL, after=1)),
        (CLAYTON, mb.Switching(CLAYTON, mb.Uniform(5, 2), after=1)),
        (NORMAL, mb.Reversed(mb.Switching(mb.Uniform(5, 2), NORMAL, after=1), [1], points=5)),
        (NORMAL, mb.Switching(NORMAL, mb.Normal([0, 3], np.eye(2)), after=1)),
        (TIED, mb.Switching(TIED, mb.StraightLining(5, 2), after=1)),
        (TIED, mb.Switching(NORMAL, mb.Favourite(5, 2), after=1)),
        (TIED, mb.Switching(NORMAL, mb.Favourite(5, 2), after=0)),
    ],
)
def test_rank_curves_match_samples(statistic, valid, contaminant):
    rows = mb.Mixture([valid, contaminant], [0.6, 0.4]).sample(200_000, rng=1)
    expected = OF_ROWS[statistic](*rows.T).statistic
    assert mb.bias_of(statistic, valid, contaminant).value(0.4) == pytest.approx(
        expected, abs=0.007
    )


def test_switching_is_every_start_with_every_end():
    rng = np.random.default_rng(0)
    early, late = rng.integers(1, 6, (7, 4)), rng.integers(1, 6, (5, 4))
    every = mb.Empirical([[*a[:2], *b[2:]] for a in early for b in late])
    switching = mb.Switching(mb.Empirical(early), mb.Empirical(late), after=2)
    for statistic in (st.alpha, st.slope(3, 0, [2]), st.spearman(3, 1), st.kendall(0, 2)):
        assert mb.bias_of(statistic, every, switching).pattern == "0"


@pytest.mark.parametrize("bias", [mb.spearman_bias, mb.kendall_bias])
def test_a_mixture_of_many_normals_is_one_array(bias):
    rng = np.random.default_rng(0)
    parts = [mb.Normal(rng.normal(size=2), [[1, r], [r, 1]]) for r in np.linspace(-0.9, 0.9, 30)]
    halves = mb.Mixture(parts[:20], np.ones(20)), mb.Mixture(parts[20:], np.ones(10))
    whole = mb.Mixture(parts, np.ones(30))
    assert bias(*halves).value(1 / 3) == pytest.approx(bias(whole, NORMAL).baseline, abs=1e-13)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mb.Copula("joe", 2, UNIFORM), "one of gaussian"),
        (lambda: mb.Copula("gumbel", 0.5, UNIFORM), "at least 1"),
        (lambda: mb.Copula("gaussian", -0.6, UNIFORM * 2), "between -0.333 and 1"),
        (lambda: mb.Copula("clayton", 2, [stats.poisson(2)] * 2), r"margins\[0\]"),
        (lambda: mb.Copula("clayton", 2, [stats.norm(), stats.gamma]), r"margins\[1\]"),
        (lambda: mb.Copula("clayton", 2, [stats.norm(), stats.gamma(-1)]), r"margins\[1\]"),
        (lambda: mb.Copula("frank", 2, [stats.t(2.02)] * 2).cov, "too heavy"),
        (lambda: mb.Switching(NORMAL, NORMAL, after=3), "`after` is 3"),
    ],
)
def test_bad_populations_say_what_is_wrong(call, message):
    with pytest.raises(mb.InputError, match=message):
        call()


def joined_by_farlie(first, second):
    def cdf(x, y):
        u, v = first.cdf(x), second.cdf(y)
        return u * v * (1 + (1 - u) * (1 - v))

    return mb.Continuous(cdf, [first.pdf, second.pdf], support=[first.support(), second.support()])


def test_continuous_margins_may_have_an_unbounded_density_or_heavy_tails():
    both = joined_by_farlie(stats.beta(0.5, 0.5), stats.t(3))
    # The covariance is the product of the integrals of F (1 - F), half of Gini's mean differences.
    cov = 2 / np.pi**2 * (3 * np.sqrt(3) / (2 * np.pi))
    assert both.mean == pytest.approx([0.5, 0], abs=1e-9)
    assert both.cov == pytest.approx(np.array([[1 / 8, cov], [cov, 3]]), abs=1e-8)
    assert mb.spearman_bias(both, mb.Uniform(5, 2)).baseline == pytest.approx(1 / 3, abs=1e-7)


def test_continuous_margins_that_floats_cannot_follow_are_refused():
    with pytest.raises(mb.ConvergenceError, match="tails too heavy"):
        _ = joined_by_farlie(stats.t(2), stats.norm()).cov
    with pytest.raises(mb.InputError, match="within rounding"):
        joined_by_farlie(stats.beta(0.1, 0.2), stats.norm())


def test_a_densitys_formula_counts_only_where_the_cdf_has_probability():
    def cdf(x, y):
        return stats.halfnorm.cdf(x) * stats.expon.cdf(y)

    pdfs = [lambda x: 2 * stats.norm.pdf(x), lambda y: np.exp(-y)]
    both = mb.Continuous(cdf, pdfs)
    assert both.mean == pytest.approx([np.sqrt(2 / np.pi), 1], abs=1e-9)
    assert both.cov == pytest.approx(np.diag([1 - 2 / np.pi, 1]), abs=1e-9)
