"""The probabilities that draws from two or three pieces of a population lie in a given order.

A tie counts half. Each probability is a Ball of Fractions.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias import formulas
from mixbias.bias.ties import concordance
from mixbias.errors import InputError
from mixbias.populations.ball import Ball
from mixbias.populations.cubature import check_mass, converged, gauss_rule, integrate, panels
from mixbias.populations.gaussian import (
    FAR,
    SERIES_REACH,
    cdf_error,
    mehler_terms,
    ndtr,
    normal_cdf,
)
from mixbias.populations.numbers import Number
from mixbias.populations.pieces import (
    Atoms,
    ContinuousPair,
    IndependentPair,
    NormalPair,
    Piece,
    as_continuous,
    margin_of,
)
from mixbias.populations.precise import SignedSquare, precise_cdf
from mixbias.statistics.tallies import doubled_midranks
from mixbias.threads import batches

DIGITS = 40
CELLS_PER_STEP = 2**15
MOST_CELLS = 10**8


def bounded(value: Number, pieces: Sequence[Piece], error: Number = 0) -> Ball:
    """A probability with its own error and that of the pieces' weights."""
    inherited = sum(piece.error for piece in pieces if isinstance(piece, Atoms))
    return Ball(Fraction(value), Fraction(error + inherited))


def both_below(own: Piece, first: Piece, second: Piece) -> Ball:
    """P(X1 < Y, X2 < Z), for X from `own`, Y from `first`'s item 1 and Z from `second`'s item 2."""
    first, second = margin_of(first, 0), margin_of(second, 1)
    if isinstance(own, IndependentPair):
        return _below(own.first, first, 0) * _below(own.second, second, 1)
    if isinstance(own, Atoms):
        return _from_atoms(own, {0: first, 1: second})
    if (
        isinstance(own, NormalPair)
        and isinstance(first, NormalPair)
        and isinstance(second, NormalPair)
    ):
        return _precise(formulas.spearman_arguments, own, first, second)
    if (
        isinstance(own, NormalPair)
        and isinstance(first, Atoms | NormalPair)
        and isinstance(second, Atoms | NormalPair)
    ):
        return _from_normal(own, first, second)
    whole = as_continuous(own)
    return _by_cubature(lambda x, y, *_: whole.cdf(x, y), whole, first, second)


def half_concordant(one: Piece, other: Piece) -> Ball:
    """Half the probability that a draw from each is concordant."""
    if isinstance(one, IndependentPair):
        sides = _below(margin_of(other, 0), one.first, 0) + _below(
            margin_of(other, 1), one.second, 1
        )
        return both_below(other, one, one) + (1 - sides) * Fraction(1, 2)
    if isinstance(other, IndependentPair):
        return half_concordant(other, one)
    if isinstance(one, NormalPair) and isinstance(other, NormalPair):
        both = (_precise(formulas.kendall_arguments, *two) for two in ([one, other], [other, one]))
        return sum(both, Ball(0)) * Fraction(1, 2)
    if isinstance(one, Atoms):
        if isinstance(other, Atoms):
            return bounded((1 + concordance(one, other)) / 4, (one, other))
        return half_concordant(other, one)
    own = as_continuous(one)

    def concordant(x: Floats, y: Floats) -> Floats:
        return own.cdf(x, y) + (1 - own.margin_cdfs[0](x) - own.margin_cdfs[1](y)) / 2

    if isinstance(other, Atoms):
        return bounded(_shares(other.weights) @ concordant(*other.points.T), [other], 1e-11)
    if copula := as_continuous(other).copula_pdf:
        return _by_cubature(
            lambda x, y, u, v: concordant(x, y) * copula(u, v), own, other, other, steep=True
        )
    if own.copula_pdf:
        return half_concordant(other, one)
    density = as_continuous(other).pdf
    if density is None:
        raise InputError(
            "Kendall's tau needs the joint density of a Continuous population. Give it as pdf=."
        )
    found = integrate(
        lambda x, y: density(x, y) * np.array([concordant(x, y), np.ones_like(x)]),
        list(map(np.append, own.knots, as_continuous(other).knots, strict=True)),
    )
    check_mass(found[1])
    return found[0].rational()


def _shares(weights: Number) -> Floats:
    return np.asarray(weights / weights.sum(), dtype=float)


def _precise(arguments: Callable[..., Number], *normals: NormalPair) -> Ball:
    h, k, r = arguments(*normals, sqrt=SignedSquare)
    return Ball(precise_cdf(h, k, r, DIGITS + 5), Fraction(1, 10**DIGITS))


def _below(
    own: Atoms | NormalPair | ContinuousPair, other: Atoms | NormalPair | ContinuousPair, axis: int
) -> Ball:
    """P(X < Y) for one item."""
    if isinstance(own, Atoms):
        return _from_atoms(own, {axis: other})
    if isinstance(other, Atoms):
        return 1 - _from_atoms(other, {axis: own})
    whole = as_continuous(own)
    edges = _edges(whole, as_continuous(other), axis, steep=False)

    def estimate(splits: int) -> Number:
        levels, shares = gauss_rule(edges, splits)
        return whole.margin_cdfs[axis](as_continuous(other).quantile(axis, levels)) @ shares

    return converged(estimate, len(edges)).rational()


def _from_atoms(own: Atoms, others: dict[int, Atoms | NormalPair | ContinuousPair]) -> Ball:
    """The probability of lying below each of `others` on its item."""
    tied = all(isinstance(other, Atoms) for other in others.values())
    product, total = (own.weights, own.total) if tied else (_shares(own.weights), Fraction(1))
    for axis, other in others.items():
        values, _, places = own.margins[axis]
        if isinstance(other, Atoms):
            whole = 2 * other.weights.sum()
            above = whole - doubled_midranks(other.margins[axis], values)
            if tied:
                total *= Fraction(whole)
            else:
                above = (above / whole).astype(float)
        else:
            above = 1 - as_continuous(other).margin_cdfs[axis](values)
        product = product * above[places]
    return bounded(Fraction(product.sum()) / total, (own, *others.values()), 0 if tied else 1e-14)


def _from_normal(own: NormalPair, first: Atoms | NormalPair, second: Atoms | NormalPair) -> Ball:
    def margin(piece: Atoms | NormalPair, axis: int) -> tuple[Floats, Floats, float]:
        """Shares, means and variance: a tied value is a normal variable of variance zero."""
        if isinstance(piece, NormalPair):
            return np.ones(1), np.array([float(piece[axis])]), float(piece[2 + axis])
        return _shares(piece.margins[axis].weights), piece.margins[axis].values, 0.0

    (shares1, means1, var1), (shares2, means2, var2) = margin(first, 0), margin(second, 1)
    h, k, r = formulas.spearman_arguments(
        list(map(float, own)), (means1, None, var1), (None, means2, None, var2)
    )
    if abs(r) <= SERIES_REACH:
        total = float((shares1 @ ndtr(h)) * (shares2 @ ndtr(k)))
        scores = np.append(h, k).clip(-FAR, FAR)
        for n, terms in enumerate(mehler_terms(scores, abs(r)), start=1):
            total += float(r**n * (shares1 @ terms[: len(h)]) * (shares2 @ terms[len(h) :]))
    else:
        total = _over_grid(lambda some: normal_cdf(h[some, None], k, r), shares1, shares2)
    return bounded(total, (first, second), 1e-14 + float(cdf_error(r)))


def _over_grid(rows: Callable[[slice], Floats], first: Floats, second: Floats) -> float:
    """The mean of a table, given some `rows` at a time, over two independent lists of shares."""
    if len(first) * len(second) > MOST_CELLS:
        raise InputError(
            f"{len(first):,} by {len(second):,} distinct values are too many to rank against a "
            "continuous population. Round them, or use a sample of that population."
        )
    parts = batches(len(first), len(second), CELLS_PER_STEP)
    return float(sum(first[some] @ rows(some) @ second for some in parts))


def _edges(own: ContinuousPair, other: ContinuousPair, axis: int, *, steep: bool) -> Floats:
    """Panels of `other`'s quantile levels, on each of which `own`'s margin is smooth.

    They narrow where that margin nears 0 or 1, as a copula has corners there. If `steep`, they
    also narrow at both ends, for a density that is unbounded.
    """

    def probes(levels: Floats) -> Floats:
        below = own.margin_cdfs[axis](other.quantile(axis, levels)).clip(0, 1)
        ends = steep * np.log(levels * (1 - levels))
        return np.array([below, (below * (1 - below)) ** 0.75, ends])

    cuts = other.margin_cdfs[axis](own.knots[axis])
    return panels(probes, np.unique([0, *cuts[(cuts > 1e-11) & (cuts < 1 - 1e-11)], 1]))


def _by_cubature(
    function: Callable[..., Floats],
    own: ContinuousPair,
    *others: Atoms | NormalPair | ContinuousPair,
    steep: bool = False,
) -> Ball:
    """The mean of `function(y, z, u, v)` over item 1 of one piece and item 2 of another.

    A continuous item is integrated over its quantile levels u or v, which needs no density, so
    that neither heavy tails nor an unbounded density matter. A tied item is summed.
    """
    edges = {
        axis: _edges(own, as_continuous(other), axis, steep=steep)
        for axis, other in enumerate(others)
        if not isinstance(other, Atoms)
    }

    def nodes(axis: int, splits: int) -> tuple[Floats, Floats, Floats]:
        if isinstance(other := others[axis], Atoms):
            values, weights, _ = other.margins[axis]
            return values, np.full(len(values), np.nan), _shares(weights)
        levels, shares = gauss_rule(edges[axis], splits)
        return as_continuous(other).quantile(axis, levels), levels, shares

    def estimate(splits: int) -> float:
        (y, u, first), (z, v, second) = nodes(0, splits), nodes(1, splits)
        return _over_grid(lambda some: function(y[some, None], z, u[some, None], v), first, second)

    found = converged(estimate, max(map(len, edges.values()), default=0))
    return bounded(float(found.middle), others, float(found.radius))
