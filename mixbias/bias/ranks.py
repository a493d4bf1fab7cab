"""The probabilities behind the rank correlations, for any two mixtures of pieces.

Each is linear in every population that it draws from, so it is found piece by piece.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias import formulas
from mixbias.bias.ties import concordance, tie_chance
from mixbias.errors import InputError
from mixbias.populations.cubature import check_mass, integrate
from mixbias.populations.gaussian import SignedSquare, cdf_error, normal_cdf, precise_cdf
from mixbias.populations.numbers import Ball, Number
from mixbias.populations.pieces import Atoms, Bell, Piece, Pieces, smooth
from mixbias.statistics.tallies import doubled_midranks

DIGITS = 40
CELLS_PER_STEP = 2**15
MOST_CELLS = 10**8


def spearman_tables(sides: Sequence[Pieces], exact: bool) -> tuple[Number, list[Number]]:
    """`q` and `ties` of `formulas.mixed_spearman`, as Balls of Fractions."""
    return _tables(sides, exact, _spearman_q, draws=3)


def kendall_tables(sides: Sequence[Pieces], exact: bool) -> tuple[Number, list[Number]]:
    """`q` and `ties` of `formulas.mixed_kendall`, with q[0][1] and q[1][0] averaged."""
    once = cache(_kendall_q)
    return _tables(sides, exact, lambda *two, exact: once(*sorted(two, key=id), exact=exact), 2)


def _tables(
    sides: Sequence[Pieces], exact: bool, chance: Callable[..., Ball], draws: int
) -> tuple[Number, list[Number]]:
    ready = [
        [
            (w, piece.counted(exact=exact) if isinstance(piece, Atoms) else piece)
            for w, piece in side
        ]
        for side in sides
    ]

    def table(function: Callable[..., Ball], drawn: list[Pieces]) -> Number:
        if len(drawn) < draws:
            return [table(function, [*drawn, side]) for side in ready]
        return _expected(function, drawn)

    ties = [table(partial(_tied, axis=axis), []) for axis in (0, 1)]
    return table(partial(chance, exact=exact), []), ties


def _expected(function: Callable[..., Ball], drawn: list[Pieces]) -> Ball:
    if not drawn:
        return function()
    return sum(
        (_expected(partial(function, piece), drawn[1:]) * w for w, piece in drawn[0]), Ball(0)
    )


def _ball(value: Number, pieces: Sequence[Piece], error: Number = 0) -> Ball:
    """A probability with its own error and that of the pieces' weights."""
    inherited = sum(piece.error for piece in pieces if isinstance(piece, Atoms))
    return Ball(Fraction(value), Fraction(error + inherited))


def _tied(*pieces: Piece, axis: int) -> Ball:
    atoms = [piece for piece in pieces if isinstance(piece, Atoms)]
    return _ball(tie_chance(atoms, axis), atoms) if len(atoms) == len(pieces) else Ball(0)


def _shares(weights: Number) -> Floats:
    return np.asarray(weights / weights.sum(), dtype=float)


def _normal_q(arguments: Callable[..., Number], bells: Sequence[Bell], exact: bool) -> Ball:
    h, k, r = arguments(*bells, sqrt=SignedSquare)
    if exact:
        return Ball(precise_cdf(h, k, r, DIGITS + 5), Fraction(1, 10**DIGITS))
    return _ball(float(normal_cdf(float(h), float(k), float(r))), [], float(cdf_error(float(r))))


def _spearman_q(own: Piece, first: Piece, second: Piece, *, exact: bool) -> Ball:
    pieces = own, first, second
    if isinstance(own, Bell) and isinstance(first, Bell) and isinstance(second, Bell):
        return _normal_q(formulas.spearman_arguments, [own, first, second], exact)
    if isinstance(own, Atoms):
        return _from_atoms(own, first, second)
    if (
        isinstance(own, Bell)
        and isinstance(first, Atoms | Bell)
        and isinstance(second, Atoms | Bell)
    ):
        return _from_bell(own, first, second)
    found = _by_cubature(smooth(own).cdf, smooth(own).knots, first, second)
    return _ball(float(found.middle), pieces, float(found.radius))


def _from_atoms(own: Atoms, first: Piece, second: Piece) -> Ball:
    tied = isinstance(first, Atoms) and isinstance(second, Atoms)
    product, total = (own.weights, own.total) if tied else (_shares(own.weights), Fraction(1))
    for axis, other in enumerate((first, second)):
        values, _, places = own.margins[axis]
        if not isinstance(other, Atoms):
            above = 1 - smooth(other).margin_cdfs[axis](values)
        else:
            whole = 2 * other.weights.sum()
            above = whole - doubled_midranks(other.margins[axis], values)
            if tied:
                total *= Fraction(whole)
            else:
                above = (above / whole).astype(float)
        product = product * above[places]
    return _ball(Fraction(product.sum()) / total, (own, first, second), 0 if tied else 1e-14)


def _from_bell(own: Bell, first: Atoms | Bell, second: Atoms | Bell) -> Ball:
    def margin(piece: Atoms | Bell, axis: int) -> tuple[Floats, Floats, float]:
        """Shares, means and variance: a tied value is a normal variable of variance zero."""
        if isinstance(piece, Bell):
            return np.ones(1), np.array([float(piece[axis])]), float(piece[2 + axis])
        return _shares(piece.margins[axis].weights), piece.margins[axis].values, 0.0

    (shares1, means1, var1), (shares2, means2, var2) = margin(first, 0), margin(second, 1)
    h, k, r = formulas.spearman_arguments(
        list(map(float, own)), (means1, None, var1), (None, means2, None, var2)
    )
    total = _over_grid(lambda h, k: normal_cdf(h, k, r), (h, shares1), (k, shares2))
    return _ball(total, (first, second), 1e-14 + float(cdf_error(r)))


def _over_grid(
    function: Number, first: tuple[Floats, Floats], second: tuple[Floats, Floats]
) -> float:
    """The mean of `function` over two independent lists of (values, shares)."""
    (x, x_shares), (y, y_shares) = first, second
    if len(x) * len(y) > MOST_CELLS:
        raise InputError(
            f"{len(x):,} by {len(y):,} distinct values are too many to rank against a continuous "
            "population. Round them, or use a sample of that population."
        )
    step = max(1, CELLS_PER_STEP // len(y))
    return float(
        sum(
            x_shares[at : at + step] @ function(x[at : at + step, None], y) @ y_shares
            for at in range(0, len(x), step)
        )
    )


def _by_cubature(cdf: Number, knots: Sequence[Floats], first: Piece, second: Piece) -> Ball:
    """The mean of `cdf(Y, Z)`, integrating over continuous margins and summing over tied ones."""

    def tied(piece: Atoms, axis: int) -> tuple[Floats, Floats]:
        return piece.margins[axis].values, _shares(piece.margins[axis].weights)

    if isinstance(first, Atoms):
        x, shares = tied(first, 0)
        if isinstance(second, Atoms):
            return Ball(_over_grid(cdf, (x, shares), tied(second, 1)), 1e-14)
        other = smooth(second)
        return integrate(
            lambda y: shares @ cdf(x[:, None], y) * other.margin_pdfs[1](y),
            [np.append(knots[1], other.knots[1])],
        )
    one = smooth(first)
    across = np.append(knots[0], one.knots[0])
    if isinstance(second, Atoms):
        y, shares = tied(second, 1)
        return integrate(lambda x: shares @ cdf(x, y[:, None]) * one.margin_pdfs[0](x), [across])
    other = smooth(second)
    return integrate(
        lambda x, y: cdf(x, y) * one.margin_pdfs[0](x) * other.margin_pdfs[1](y),
        [across, np.append(knots[1], other.knots[1])],
    )


def _kendall_q(one: Piece, other: Piece, *, exact: bool) -> Ball:
    """Half the chance that a draw from each is concordant, with a tie counting half."""
    if isinstance(one, Bell) and isinstance(other, Bell):
        both = (
            _normal_q(formulas.kendall_arguments, two, exact)
            for two in ([one, other], [other, one])
        )
        return sum(both, Ball(0)) * Fraction(1, 2)
    if isinstance(one, Atoms):
        if isinstance(other, Atoms):
            return _ball((1 + concordance(one, other)) / 4, (one, other))
        return _kendall_q(other, one, exact=exact)
    own = smooth(one)

    def concordant(x: Floats, y: Floats) -> Floats:
        return own.cdf(x, y) + (1 - own.margin_cdfs[0](x) - own.margin_cdfs[1](y)) / 2

    if isinstance(other, Atoms):
        return _ball(_shares(other.weights) @ concordant(*other.points.T), [other], 1e-14)
    density = smooth(other).pdf
    if density is None:
        raise InputError(
            "Kendall's tau needs the joint density of a Continuous population. Give it as pdf=."
        )
    found = integrate(
        lambda x, y: density(x, y) * np.array([concordant(x, y), np.ones_like(x)]),
        list(map(np.append, own.knots, smooth(other).knots)),
    )
    check_mass(found[1])
    return found[0].rational()
