"""Spearman's cubic for many pairs of normal populations at once, in closed form.

The columns are those of `thesis.SpearmanSet`, in its order.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.bias import formulas
from mixbias.bias.batch import BadRows, Classifications, Parameter, decide, on_one_scale
from mixbias.bias.cases import CUBIC, Classification, settled
from mixbias.bias.coefficient_sets import cubic_sizes
from mixbias.bias.thesis import SpearmanSet
from mixbias.errors import InputError
from mixbias.populations.ball import LOOSEST_BOUND, Ball
from mixbias.populations.checks import CORRELATION_SLACK
from mixbias.populations.gaussian import cdf_error, excess, ndtr
from mixbias.populations.numbers import Array, Number, fraction, integers
from mixbias.populations.pieces import NormalPair
from mixbias.populations.precise import SignedSquare, precise_cdf
from mixbias.statistics.formulas import Ratio

# The valid and the contaminant's correlations, where they were given in place of covariances.
Correlations = Sequence[Parameter | None]
BOTH = (0, 1)
FEWEST_DIGITS, MOST_DIGITS = 25, 200


def faults(columns: Sequence[Parameter]) -> Iterator[BadRows]:
    """The sets that are not two bivariate normal populations."""
    names = SpearmanSet._fields
    for at in (2, 7):
        var1, var2, cov = (column.floats for column in columns[at : at + 3])
        for var, name in ((var1, names[at]), (var2, names[at + 1])):
            yield BadRows(var <= 0, name, "A variance must be positive.")
            extreme = (var < 1e-300) | (var > 1e300)
            yield BadRows(
                extreme, name, "A variance must be from 1e-300 to 1e300. Change the units."
            )
        yield BadRows(
            np.abs(cov) / (1 + CORRELATION_SLACK) > np.sqrt(np.abs(var1)) * np.sqrt(np.abs(var2)),
            names[at + 2],
            f"A covariance cannot be larger in size than sqrt({names[at]} * {names[at + 1]}).",
        )


@np.errstate(all="ignore")
def results(
    columns: Sequence[Parameter], correlations: Correlations, share: Parameter | None
) -> dict[str, Array]:
    """The result columns of sets that have no `faults`."""
    (rho, *_), classified = _solved(columns, correlations)
    return (
        classified.columns()
        | {"baseline": rho.middle}
        | cubic_sizes(classified.coefficients, share)
    )


def classify_sets(columns: Sequence[Parameter]) -> Classifications:
    """Classify sets that have no `faults`."""
    return _solved(columns, [None, None])[1]


@np.errstate(all="ignore")
def _solved(
    columns: Sequence[Parameter], correlations: Correlations
) -> tuple[list[Ball], Classifications]:
    sides = list(zip((columns[:5], columns[5:]), correlations, strict=True))

    def rho_gap(rows: Ints) -> Array:
        # A normal population's rho rises with its correlation.
        valid, contaminant = (_signed_square(*side, rows) for side in sides)
        return np.asarray(contaminant.top * valid.bottom - valid.top * contaminant.bottom)

    def exact_set(row: int) -> tuple[Fraction, ...]:
        parameters: list[Number] = []
        for side, correlation in sides:
            given = [*side[:4], correlation or side[4]]
            *rest, last = (fraction(column.cells(np.array([row]))[0]) for column in given)
            cov = SignedSquare(last * abs(last) * rest[2] * rest[3]) if correlation else last
            parameters += [*rest, cov]
        return _precise(*parameters)

    balls = _closed_form([column.floats for column in columns])
    zero = _zeros(columns, correlations)
    return balls, decide(CUBIC, balls[1:], zero=zero, exact_total=rho_gap, exact_set=exact_set)


def _signed_square(side: Sequence[Parameter], correlation: Parameter | None, rows: Ints) -> Ratio:
    """r |r| of one population, as a ratio of integers."""
    if correlation:
        whole, denominator = integers(correlation.cells(rows))
        return Ratio(whole * abs(whole), denominator**2)
    var1, var2, cov = on_one_scale(list(side[2:]), rows)
    return Ratio(cov * abs(cov), var1 * var2)


def classify_normal_pair(
    valid: NormalPair, contaminant: NormalPair
) -> tuple[list[Ball], Classification]:
    """One set as a batch of one, so that the two always agree: [rho, a, b, c], and the case."""
    cells = np.array([*valid, *contaminant], dtype=object)[:, None]
    columns = [Parameter(cell.astype(float), cell.__getitem__) for cell in cells]
    for fault in faults(columns):
        if fault.rows.any():
            raise InputError(fault.advice)
    (rho, *bounded), (coefficients, (case,), (pattern,), roots) = _solved(columns, [None, None])
    radii = [ball.radius[0] for ball in bounded]
    if max(radii) < LOOSEST_BOUND:
        balls = list(map(Ball.rational, map(Ball, coefficients[:, 0], radii, strict=True)))
    else:
        balls = list(map(Ball, _precise(*valid, *contaminant)))
    found = Classification(case, pattern, tuple(roots[: len(pattern) - 1, 0].tolist()))
    return [rho[0].rational(), *balls], found


def _closed_form(values: Sequence[Floats]) -> list[Ball]:
    """The valid population's rho, and a, b and c."""
    sides = values[:5], values[5:]
    q: Number = [[[0, 0], [0, 0]], [[0, 0], [0, 0]]]
    error: Number = 0
    for i, other in (BOTH, BOTH[::-1]):
        own, far = sides[i], sides[other]
        h, k, r = formulas.spearman_arguments(own, far, far)
        below_h, below_k = ndtr(h), ndtr(k)
        q[i][other][other] = below_h * below_k + excess(h, k, r)
        q[i][other][i] = below_h / 2 + excess(*formulas.spearman_arguments(own, far, own))
        q[i][i][other] = below_k / 2 + excess(*formulas.spearman_arguments(own, own, far))
        q[i][i][i] = 0.25 + np.arcsin(formulas.spearman_arguments(own, own, own)[2]) / (2 * np.pi)
        error = np.maximum(error, cdf_error(r))
    # Subtracting two large means leaves their rounding in the gap.
    for axis in BOTH:
        sd = np.sqrt(sides[0][2 + axis] + sides[1][2 + axis])
        error += 2.0**-53 * (np.abs(sides[0][axis]) + np.abs(sides[1][axis])) / sd
    unit: Number = [[[Ball(0, 1)] * 2] * 2] * 2
    gains = [ball.radius for ball in formulas.spearman_coefficients(unit)]
    coefficients = map(
        Ball, formulas.spearman_coefficients(q), (gain * error for gain in gains), strict=True
    )
    rho = formulas.mixed_spearman(0, q[0][0][0]).top
    return [Ball(rho, np.full_like(rho, 12 * cdf_error(0.5))), *coefficients]


def _zeros(columns: Sequence[Parameter], correlations: Correlations) -> dict[str, Bools]:
    """The boundaries that follow from equal parameters."""
    mean1, mean2, var1, var2, cov = map(Parameter.equals, columns[:5], columns[5:], strict=True)
    margin1, margin2 = mean1 & var1, mean2 & var2
    valid, contaminant = correlations
    zero = Parameter(np.zeros(len(cov)))
    independent = (valid or columns[4]).equals(zero) & (contaminant or columns[9]).equals(zero)
    if valid or contaminant:
        cov = valid.equals(contaminant) if valid and contaminant else independent
    shifted = var1 & var2 & cov
    # Independent items stay independent in the mixture unless both margins move.
    flat = independent & (mean1 | mean2)
    return {
        "a": margin1 | margin2 | shifted | independent,
        "b": (margin1 & margin2) | flat,
        "total": shifted | independent,
    }


@lru_cache(maxsize=4096)
def _precise(*parameters: Fraction | SignedSquare) -> tuple[Fraction, ...]:
    """a, b and c from mpmath. Whatever changes with the precision is noise about zero."""
    sides = parameters[:5], parameters[5:]
    arguments = [
        [[formulas.spearman_arguments(i, j, k, SignedSquare) for k in sides] for j in sides]
        for i in sides
    ]
    # Parameters with many digits can lie that much closer to a boundary.
    longest = max(each.square.denominator for i in arguments for j in i for each in j[1])
    digits = min(FEWEST_DIGITS + longest.bit_length() // 4, MOST_DIGITS)

    def polynomials(digits: int) -> dict[str, Fraction]:
        q = [[[precise_cdf(*k, digits) for k in j] for j in i] for i in arguments]
        return CUBIC.polynomials(*formulas.spearman_coefficients(q))

    rough, fine = polynomials(digits), polynomials(digits + 10)
    return settled({name: Ball(fine[name], abs(fine[name] - rough[name])) for name in fine})
