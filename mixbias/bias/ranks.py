"""The probabilities behind the rank correlations, for any two mixtures of pieces.

Each is linear in every population that it draws from, so it is found piece by piece.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product
from math import prod
from typing import cast

import numpy as np

from mixbias.bias import formulas
from mixbias.bias.probabilities import both_below, bounded, half_concordant
from mixbias.bias.ties import tie_probability
from mixbias.populations.ball import Ball
from mixbias.populations.gaussian import cdf_error, normal_cdf
from mixbias.populations.numbers import Number
from mixbias.populations.pieces import Atoms, IndependentPair, NormalPair, Piece, Pieces, margin_of
from mixbias.threads import batches

Probability = Callable[..., Ball]
CELLS_PER_STEP = 2**13


def spearman_tables(sides: Sequence[Pieces], exact: bool) -> tuple[Number, list[Number]]:
    """`q` and `ties` of `formulas.mixed_spearman`, as Balls of Fractions."""
    return _tables(sides, exact, both_below, formulas.spearman_arguments, draws=3)


def kendall_tables(sides: Sequence[Pieces], exact: bool) -> tuple[Number, list[Number]]:
    """`q` and `ties` of `formulas.mixed_kendall`. Of q[0][1] and q[1][0], only the sum is right."""
    once = cache(half_concordant)
    return _tables(
        sides, exact, lambda *two: once(*sorted(two, key=id)), formulas.kendall_arguments, 2
    )


def _tables(
    sides: Sequence[Pieces], exact: bool, probability: Probability, arguments: Number, draws: int
) -> tuple[Number, list[Number]]:
    def counted(piece: Piece) -> Piece:
        return piece.counted(exact=exact) if isinstance(piece, Atoms | IndependentPair) else piece

    ready = [[(share, counted(piece)) for share, piece in side] for side in sides]

    def table(entry: Callable[[list[Pieces]], Ball], drawn: list[Pieces]) -> Number:
        if len(drawn) < draws:
            return [table(entry, [*drawn, side]) for side in ready]
        return entry(drawn)

    def in_floats(drawn: list[Pieces]) -> Ball:
        """With the draws that are all from normal pieces as one array."""
        normal, *others = product(*map(_normal_and_not, drawn))
        return sum(
            (_expected(probability, each) for each in others), _of_normals(arguments, normal)
        )

    ties = [table(partial(_tied, axis=axis), []) for axis in (0, 1)]
    return table(partial(_expected, probability) if exact else in_floats, []), ties


def _normal_and_not(side: Pieces) -> list[Pieces]:
    return [
        [it for it in side if isinstance(it[1], NormalPair) == normal] for normal in (True, False)
    ]


def _expected(probability: Probability, drawn: Sequence[Pieces]) -> Ball:
    each = (zip(*pieces, strict=True) for pieces in product(*drawn))
    return sum((probability(*pieces) * prod(shares) for shares, pieces in each), Ball(0))


def _tied(drawn: list[Pieces], axis: int) -> Ball:
    margins = ([(w, margin_of(piece, axis)) for w, piece in side] for side in drawn)
    tied: list[Pieces] = [[(w, it) for w, it in side if isinstance(it, Atoms)] for side in margins]
    return _expected(lambda *atoms: bounded(tie_probability(atoms, axis), atoms), tied)


@np.errstate(all="ignore")
def _of_normals(arguments: Number, drawn: Sequence[Pieces]) -> Ball:
    """The mean bivariate normal probability over every choice of one piece for each draw."""
    if not all(drawn):
        return Ball(0)
    # The share and the five parameters of each draw's pieces, along an axis of that draw's own.
    tables = [
        np.array([(w, *cast(NormalPair, it)) for w, it in side], dtype=float).T for side in drawn
    ]
    along = [
        table.reshape((6, -1) + (1,) * (len(drawn) - 1 - at)) for at, table in enumerate(tables)
    ]
    own, others = along[0], along[1:]
    total, error = 0.0, 0.0
    for some in batches(own.shape[1], prod(map(len, drawn[1:])), CELLS_PER_STEP):
        each = [own[:, some], *others]
        h, k, r = arguments(*(parameters[1:] for parameters in each))
        shares: Number = prod(parameters[0] for parameters in each)
        total += (shares * normal_cdf(h, k, r)).sum()
        error += (shares * cdf_error(r)).sum()
    # Subtracting two large means leaves their rounding in the gap.
    pooled = np.hstack(tables)
    means, variances = pooled[1:3], pooled[3:5]
    error += 2.0**-52 * (16 + (np.abs(means).max(axis=1) / np.sqrt(variances.min(axis=1))).sum())
    if not np.isfinite(total + error) or not 1e-140 < variances.min() <= variances.max() < 1e140:
        raise FloatingPointError
    return Ball(total, error).rational()
