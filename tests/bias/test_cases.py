from fractions import Fraction as F

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from mixbias.bias import classify_cubic, classify_quadratic
from mixbias.bias.batch import decide
from mixbias.bias.cases import CUBIC, settled
from mixbias.bias.polynomial import Polynomial
from mixbias.populations.ball import Ball
from mixbias.populations.numbers import fraction

P = sp.Symbol("p")
landmarks = st.sampled_from([F(-1), F(0), F(1, 10), F(1, 3), F(1, 2), F(1), F(3, 2)])
nudges = st.sampled_from([0, 0, F(1, 10**9), -F(1, 10**9), F(1, 10**30), -F(1, 10**30)])
scales = st.sampled_from([0, 1, -1, F(3, 7), F(1, 10**200), -(10**200)])


@st.composite
def cubics(draw):
    """Coefficients on and beside every boundary: each is built from its roots, then nudged."""
    r, s, scale = draw(landmarks), draw(landmarks), draw(scales)
    shape = draw(st.sampled_from([(1, -r - s, r * s), (0, 1, -r), (0, 0, 1)]))
    return [scale * (value + draw(nudges)) for value in shape]


def isolated(coefficients):
    """Pattern and crossings by SymPy's exact root isolation, from the highest power down."""
    polynomial = sp.Poly([sp.Rational(F(value)) for value in coefficients], P)
    if polynomial.is_zero:
        return "0", []
    for end in (0, 1):
        while polynomial.eval(end) == 0:
            polynomial = polynomial.quo(sp.Poly(P if end == 0 else 1 - P, P))
    found = polynomial.intervals(inf=0, sup=1, eps=sp.Rational(1, 10**20))
    roots = [float(low) for (low, _), multiplicity in found if multiplicity % 2]
    signs = "+-" if polynomial.eval(0) > 0 else "-+"
    return (signs * 4)[: len(roots) + 1], roots


@settings(max_examples=400)
@given(cubics())
def test_cubics_agree_with_exact_root_isolation(coefficients):
    pattern, roots = isolated(coefficients)
    found = classify_cubic(*coefficients)
    assert found.pattern == pattern
    assert found.roots == pytest.approx(roots, abs=1e-14)
    assert all(0 < root < 1 for root in found.roots)


@settings(max_examples=200)
@given(cubics())
def test_quadratics_agree_with_exact_root_isolation(coefficients):
    pattern, roots = isolated(coefficients[1:])
    found = classify_quadratic(*coefficients[1:])
    assert found.case == {"0": "1", "+": "2", "-": "3", "+-": "4", "-+": "5"}[pattern]
    assert (found.pattern, found.roots) == (pattern, pytest.approx(roots, abs=1e-14))


@given(st.lists(cubics(), min_size=8, max_size=8))
def test_a_batch_of_floats_agrees_with_one_at_a_time(sets):
    floats = np.array(sets, dtype=float)
    with np.errstate(all="ignore"):
        batch = decide(
            CUBIC,
            [Ball.of(column) for column in floats.T],
            zero={},
            exact_total=lambda rows: np.array([sum(map(fraction, x)) for x in floats[rows]]),
            exact_set=lambda row: tuple(map(fraction, floats[row])),
        )
    for row, coefficients in enumerate(floats):
        one = classify_cubic(*coefficients)
        assert (batch.cases[row], batch.patterns[row]) == (one.case, one.pattern)
        assert batch.roots[: len(one.roots), row] == pytest.approx(one.roots, abs=1e-9)


@given(st.lists(st.tuples(landmarks, nudges), min_size=1, max_size=6), st.sampled_from([1, -1]))
def test_signs_of_higher_degrees_agree_with_exact_root_isolation(factors, sign):
    ours, theirs = Polynomial((sign,)), sp.Poly(sign, P, domain="QQ")
    for root, nudge in factors:
        ours *= Polynomial((0, 1)) - (root + nudge)
        theirs *= sp.Poly(P - sp.Rational(root + nudge), P)
    pattern, roots = isolated(theirs.all_coeffs())
    runs = ours.runs()
    assert "".join("0+-"[each] for _, each in runs) == pattern
    assert [float(at) for at, _ in runs[1:]] == pytest.approx(roots, abs=1e-15)


@pytest.mark.parametrize(
    ("coefficients", "case", "pattern"),
    [
        ((1, 0, 1), "1a", "+"),
        ((1, -5, 6), "1b", "+"),
        ((1, -3, 2), "1b", "+"),
        ((1, 5, 6), "1c", "+"),
        ((-1, 0, 1), "1d", "+"),
        ((2, -5, 2), "3a", "+-"),
        ((2, -3, 1), "3a", "+-"),
        ((-4, 0, 1), "3b", "+-"),
        ((1, -0.25, -0.125), "4b", "-+"),
        ((8, -6, 1), "5", "+-+"),
        ((-8, 6, -1), "6", "-+-"),
        ((1, -0.2, 0.01), None, "+"),
        ((0, -2, 1), None, "+-"),
        ((2, -1, 0), None, "-+"),
        ((2.0**-70, -(2.0**-70), 2.0**-72), None, "+"),
        ((1, -1, np.nextafter(0.25, 0)), "5", "+-+"),
        ((0, 0, 0), None, "0"),
    ],
)
def test_named_cases(coefficients, case, pattern):
    found = classify_cubic(*coefficients)
    assert (found.case, found.pattern) == (case, pattern)


def test_noise_about_a_boundary_is_put_on_it():
    noise = F(1, 10**15)
    for exact in [(4, -4, 1), (1, -2, 1), (1, -3, 2), (0, -1, 1), (0, 0, 0)]:
        balls = [Ball(value + noise, 3 * noise) for value in exact]
        found = CUBIC.classify(*settled(CUBIC.polynomials(*balls)))
        assert found == classify_cubic(*exact)


@pytest.mark.parametrize("bad", [np.nan, np.inf, "x", None, "1/0", "1e-999999999", 10**400, 1j])
def test_what_is_not_a_finite_number_is_refused(bad):
    with pytest.raises(ValueError, match="not a finite number"):
        classify_cubic(1, bad, 1)
