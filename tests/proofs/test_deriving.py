"""Derivations and the new theorems, held against the curves of actual populations."""

import math

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import mixbias as mb
from mixbias import proofs
from mixbias import statistics as stat
from mixbias.proofs.algebra import moments
from mixbias.proofs.theorems import pearson, switching

SHARES = np.array([0.1, 0.45, 0.8])
seeds = st.integers(0, 10**6)


def random_pair(seed, items):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(2, items, items + 1)) * rng.lognormal(size=(2, items, 1))
    return [mb.Moments(2 * rng.normal(size=items), root @ root.T) for root in roots]


def values_of(valid, contaminant):
    values = {}
    for i in range(valid.items):
        values |= {f"gap_{i}": valid.mean[i] - contaminant.mean[i], f"mean_v_{i}": valid.mean[i]}
        for side, cov in (("v", valid.cov), ("c", contaminant.cov)):
            values[f"var_{side}_{i}"] = cov[i, i]
            values |= {f"cov_{side}_{i}_{j}": cov[i, j] for j in range(i + 1, valid.items)}
    return {sp.Symbol(name): sp.Float(value, 30) for name, value in values.items()}


def partial_correlation(mean, cov):
    precision = np.linalg.inv(cov)
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


@pytest.mark.parametrize(
    ("statistic", "items", "degree", "rooted"),
    [
        (stat.slope(y=2, x=0), 3, 2, False),
        (stat.slope(y=0, x=1, controls=[2, 3]), 4, 4, False),
        (stat.r_squared(y=1, xs=[0, 2]), 3, 5, False),
        (stat.split_half(first=[0, 2, 4]), 6, 2, False),
        (stat.mean(1), 2, 2, False),
        (stat.alpha, 3, 2, False),
        (stat.pearson(2, 1), 3, 4, True),
        (lambda mean, cov: cov[0, 1] / cov[1, 1], 2, 2, False),
        (lambda mean, cov: 7 / 6 * (1 - np.trace(cov) / cov.sum()), 7, 2, False),
        (lambda mean, cov: np.linalg.solve(cov[1:, 1:], cov[1:, 0])[0], 3, 3, False),
        (lambda mean, cov: mean[0] - cov[0, 1] / cov[1, 1] * mean[1], 2, 2, False),
        (lambda mean, cov: cov[0, 1] / cov[0, 0] ** 0.5 / cov[1, 1] ** 0.5, 2, 4, True),
        (lambda mean, cov: np.sqrt(cov[0, 0]) / mean[0], 2, 6, True),
        (partial_correlation, 3, 6, True),
    ],
)
def test_the_polynomial_has_the_sign_of_the_bias(statistic, items, degree, rooted):
    derivation = proofs.derive(statistic, items=items)
    assert all(step.holds for step in derivation.steps) and len(derivation.coefficients) == degree
    assert "$" not in repr(derivation) and derivation.latex
    for seed in range(8):
        valid, contaminant = random_pair(seed, items)
        point = values_of(valid, contaminant)
        polynomial = [float(each.xreplace(point)) for each in derivation.coefficients]
        mixtures = [mb.Mixture([valid, contaminant], [1 - p, p]) for p in (0, *SHARES)]
        own = stat.as_statistic(statistic)
        chosen = list(own.columns or range(items))
        found = [own.of_moments(m.mean[chosen], m.cov[np.ix_(chosen, chosen)]) for m in mixtures]
        start, *later = np.abs(found) if rooted else np.array(found)
        assert np.array_equal(np.sign(np.polyval(polynomial, SHARES)), np.sign(later - start))


def test_the_library_objects_lead_to_the_thesis_derivations():
    assert proofs.derive(stat.alpha) is proofs.derive("alpha")
    assert proofs.derive(stat.spearman(1, 3)) is proofs.derive("spearman")
    apart = {"Q_VV": 0.25, "Q_CC": 0.25, "Q_VC": 1, "Q_CV": 0}
    tau = [float(each.subs(apart)) for each in proofs.derive(stat.kendall(0, 1)).coefficients]
    curve = mb.kendall_bias(mb.Normal([0, 0], np.eye(2)), mb.Normal([50, 50], np.eye(2)))
    assert np.polyval([*tau, 0], SHARES) == pytest.approx(curve(SHARES))


def test_a_denominator_that_may_vanish_is_pointed_out():
    def instrumental(mean, cov):
        return cov[0, 2] / cov[1, 2]

    assert "may reach zero" in repr(proofs.derive(instrumental))
    assert "may reach zero" not in repr(proofs.derive(stat.slope(y=0, x=1, controls=[2])))
    with pytest.raises(mb.InputError, match="no list of inequalities"):
        proofs.conditions(instrumental, "+")
    with pytest.raises(mb.InputError, match="may reach zero"):
        proofs.check("bias > 0", statistic=instrumental)


@pytest.mark.parametrize(
    ("statistic", "items", "message"),
    [
        (stat.omega, None, "no sign polynomial"),
        (lambda mean, cov: max(cov[0, 0], cov[1, 1]), None, "no comparisons"),
        (lambda mean, cov: 0 if cov[0, 1] == 0 else 1 / cov[0, 1], None, "no comparisons"),
        (lambda mean, cov: math.log(cov[0, 0]), None, "no sign polynomial"),
        (lambda mean, cov: np.sqrt(cov[0, 0]) + np.sqrt(cov[1, 1]), None, "overall square root"),
        (lambda mean, cov: cov[0, 0] ** mean[0], None, "no sign polynomial"),
        (lambda rows, weights: 1, None, "no sign polynomial"),
        (lambda mean, cov: 1, None, "does not depend"),
        (lambda mean, cov: cov[0, 5], 3, "IndexError"),
        (lambda mean, cov: np.linalg.det(cov), 8, "too large"),
        (lambda mean, cov: cov.sum() ** 1000, None, "too large"),
        (stat.slope(y=0, x=1, controls=range(2, 8)), None, "too large"),
        (stat.slope(y=0, x=1, controls=range(2, 12)), None, "too large"),
        (stat.split_half([0]), 500, "up to 20 items"),
        (stat.slope(y=0, x=4), 3, "4"),
        (7, None, "Give a statistic"),
    ],
)
def test_what_cannot_be_derived_is_refused(statistic, items, message):
    with pytest.raises(mb.InputError, match=message):
        proofs.derive(statistic, items=items)


@pytest.mark.parametrize("statistic", ["alpha", stat.slope(y=0, x=1)])
def test_conditions_are_in_moments_and_mean_what_they_say(statistic):
    found = proofs.conditions(statistic, "+")
    assert not {"a", "b", "p"} & set(map(str, found.free_symbols))
    assert found == proofs.conditions(statistic, "2")
    assert proofs.check(f"{found} iff bias > 0 for all p", statistic=statistic)
    with pytest.raises(mb.InputError, match="no pattern"):
        proofs.conditions(statistic, "+-+")


@given(seeds)
def test_populations_meet_the_conditions_of_their_own_pattern(seed):
    pair, statistic = random_pair(seed, 3), stat.slope(y=0, x=1, controls=[2])
    found = proofs.conditions(statistic, mb.bias_of(statistic, *pair).pattern)
    assert found.xreplace(values_of(*pair))


@pytest.mark.parametrize(
    ("statistic", "true", "false"),
    [
        (stat.slope(y=2, x=0), "gap_0 == 0 implies case in (1, 2, 3)", "bias <= 0"),
        (stat.pearson(0, 1), "abs(value_v) <= 1", "value_c > value_v implies bias > 0"),
        (stat.split_half([0, 3]), "case == 1 implies bias == 0", "bias >= 0"),
        (stat.mean(0), "bias == -p*gap_0", "mean_v_0 == 3 implies bias < 1"),
    ],
)
def test_claims_in_the_symbols_of_a_derivation(statistic, true, false):
    assert proofs.check(true, statistic=proofs.derive(statistic))
    verdict = proofs.check(false, statistic=statistic)
    share, bias = (float(verdict.counterexample[name]) for name in ("p", "bias"))
    assert mb.bias_of(statistic, *verdict.populations)(share) == pytest.approx(bias)


def test_each_example_has_its_pattern_in_the_library_and_so_has_its_mirror():
    for pattern, (x, y, xy, u, v, uv, *gaps) in pearson.EXAMPLES.items():
        for sign, expected in ((1, pattern), (-1, pattern.translate(str.maketrans("+-", "-+")))):
            valid = mb.Normal([0, 0], [[x, sign * xy], [sign * xy, y]])
            other = mb.Normal([gaps[0], sign * gaps[1]], [[u, sign * uv], [sign * uv, v]])
            assert mb.pearson_bias(valid, other).pattern == expected


@given(seeds)
def test_pearson_has_no_other_pattern(seed):
    curve = mb.pearson_bias(*random_pair(seed, 2))
    mirrored = curve.pattern.translate(str.maketrans("+-", "-+"))
    assert (curve.pattern if curve.baseline > 0 else mirrored) in pearson.EXAMPLES


@pytest.mark.parametrize("statistic", [stat.alpha, stat.lambda2, stat.r_squared(y=0, xs=[1, 2])])
def test_the_slope_at_zero_is_the_mean_influence(statistic):
    valid, rows = random_pair(0, 3)[0], np.random.default_rng(1).normal(size=(5, 3))
    slopes = [mb.bias_of(statistic, valid, mb.Empirical(x))(1e-7) for x in (rows, *rows[:, None])]
    assert slopes[0] == pytest.approx(np.mean(slopes[1:]), rel=1e-4)


@given(st.integers(2, 8), st.data())
def test_the_condition_for_partly_careless_responders(items, data):
    careless = data.draw(st.integers(1, items - 1))
    c, u, gap = (data.draw(st.integers(1, top)) for top in (4, 6, 9))
    w = data.draw(st.integers(0, u))
    valid, other = (mb.Moments.from_summaries(items, *each) for each in ((0, 5, c), (gap, u, w)))
    curve = mb.alpha_bias(valid, mb.Switching(valid, other, after=items - careless))
    point = {"k": items, "j": careless, "v": 5, "c": c, "u": u, "w": w}
    gain, end = switching.GAIN.subs(point), switching.END.subs(point)
    assert ("+" in curve.pattern) == bool(gap**2 * gain + end > 0)
    assert (curve.pattern == "+") == bool(gap**2 * gain + end > 0 and end >= 0)


def test_an_expansion_that_misses_the_populations_fails_its_step(monkeypatch):
    monkeypatch.setattr(
        moments, "mixed_covariance", lambda p, valid, other, gaps: valid + p * other
    )
    numerator, denominator = proofs.derive(stat.slope(y=0, x=1)).steps[2:4]
    assert not numerator.holds and not denominator.holds
