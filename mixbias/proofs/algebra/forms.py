"""A statistic of moments as N / D or N / sqrt(D), for polynomials N and D in symbols."""

from dataclasses import dataclass
from functools import cache, cached_property

import sympy as sp

from mixbias.errors import InputError, checked_count
from mixbias.proofs.algebra.symbols import (
    in_population,
    items_in,
    moments_of,
)
from mixbias.proofs.algebra.tracing import traced
from mixbias.statistics import MomentFunction, RatioStatistic, Statistic
from mixbias.statistics.linear import NotAlgebraicError
from mixbias.statistics.regression import RSquared, Slope

MOST_ITEMS = 20
# Past these, the mixture's polynomials run to hundreds of thousands of terms.
MOST_NONLINEAR_ITEMS = 5
HIGHEST_DEGREE = 5
MOST_DEGREE_TIMES_ITEMS = 20
NUMERICAL = "mixbias.bias_of gives its curve for any two populations."


@dataclass(frozen=True)
class RatioForm:
    """`top / bottom`, or `top / sqrt(bottom)` if `rooted`, in the mixture's moments.

    `written` is the statistic as its own code computes it, on populations of `items` items.
    """

    statistic: Statistic
    items: int
    written: sp.Expr
    top: sp.Expr
    bottom: sp.Expr
    rooted: bool

    @cached_property
    def read(self) -> tuple[int, ...]:
        return items_in(self.top, self.bottom)

    @cached_property
    def stays_positive(self) -> bool:
        """Whether the bottom is known to be positive below p = 1, once it is so at p = 0."""
        return _sign(self.bottom) == 1

    def of(self, side: str, term: sp.Expr) -> sp.Expr:
        """Return a term with the moments of "v" or "c" in place of the mixture's."""
        return term.xreplace({moment: in_population(side, moment) for moment in term.free_symbols})


def form_of(statistic: Statistic, items: int | None = None) -> RatioForm:
    """Run a statistic's own formula on symbols. By default it gets the fewest items that work."""
    if items is not None:
        counts = [checked_count(items, "items")]
    elif statistic.columns is not None:
        counts = [max(statistic.columns) + 1]
    else:
        counts = list(range(2, MOST_ITEMS + 1))
    for count in counts:
        try:
            return _form(statistic, count)
        except NotAlgebraicError:
            raise InputError(
                f"{statistic.subject} has no sign polynomial that can be derived: that needs the "
                "means and covariances joined by + - * /, whole powers and at most an overall "
                f"square root (np.sqrt), with no comparisons. {NUMERICAL}"
            ) from None
        except _TooFewItemsError as error:
            cause = error
    raise InputError(str(cause))


class _TooFewItemsError(Exception):
    """The formula fails in a way that more items may cure."""


def _form(statistic: Statistic, items: int) -> RatioForm:
    if statistic.columns is None and items > MOST_ITEMS:
        raise InputError(f"A derivation may have up to {MOST_ITEMS} items, not {items}.")
    try:
        statistic.check_items(items)
    except InputError as error:
        raise _TooFewItemsError(error) from error
    moments = moments_of("m", statistic.columns or range(items))
    if isinstance(statistic, RatioStatistic):
        # Their determinants would be multiplied out before their size could be measured.
        if len(moments[0]) > MOST_NONLINEAR_ITEMS and isinstance(statistic, Slope | RSquared):
            raise _too_large(statistic)
        top, bottom = map(sp.S, statistic.ratio(*moments))
        written = top / (sp.sqrt(bottom) if statistic.rooted else bottom)
        _check_size(statistic, written)
        return _checked(
            RatioForm(statistic, items, written, top.expand(), bottom, statistic.rooted)
        )
    if not isinstance(statistic, MomentFunction):
        raise NotAlgebraicError
    try:
        written = traced(statistic.function, *moments)
    except (TypeError, AttributeError) as error:
        raise NotAlgebraicError from error
    except Exception as error:
        failure = f"On {items} items the function failed with {type(error).__name__}: {error}"
        raise _TooFewItemsError(failure) from error
    _check_size(statistic, written)
    return _checked(RatioForm(statistic, items, written, *_split(written)))


def _split(value: sp.Expr) -> tuple[sp.Expr, sp.Expr, bool]:
    """Return the top, the bottom, and whether the bottom is under a root."""
    outside = inside = sp.S.One
    for factor in sp.Mul.make_args(sp.factor_terms(value)):
        if factor.is_Pow and (2 * factor.exp).is_odd:
            inside *= factor**2
        else:
            outside *= factor
    powers = outside.atoms(sp.Pow) | inside.atoms(sp.Pow)
    if value.has(sp.nan, sp.zoo, sp.I) or not all(power.exp.is_Integer for power in powers):
        raise NotAlgebraicError
    (top, bottom), (above, below) = _lowest_terms(outside), _lowest_terms(inside)
    if inside == 1:
        return top, bottom, False
    if len(items_in(value)) > MOST_NONLINEAR_ITEMS or _sign(below) != 1:
        raise NotAlgebraicError
    if _sign(bottom) != 1:
        top, bottom = top * bottom, bottom**2
    # (n / d) sqrt(s / t) = n s / sqrt(s t d^2). Then positive factors may cancel.
    top, bottom = top * above, above * below * bottom**2
    for factor, power in sp.factor_list(top)[1]:
        if not (sign := _factor_sign(factor)):
            continue
        positive = sign * factor
        for _ in range(power):
            if sp.denom(sp.cancel(bottom / positive**2)).is_number:
                top, bottom = sp.cancel(top / positive), sp.cancel(bottom / positive**2)
    return sp.expand(top), sp.factor(bottom), True


def _lowest_terms(value: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    # SymPy cancels and factors in dense polynomials, which cannot hold many variables.
    few = len(items_in(value)) <= MOST_NONLINEAR_ITEMS
    top, bottom = map(sp.expand, (sp.cancel(value) if few else value).as_numer_denom())
    return (-top, -bottom) if _sign(bottom) == -1 else (top, bottom)


def _sign(polynomial: sp.Expr) -> int:
    """Return 1 or -1 for a multiple of variances and determinants of covariances, and else 0."""
    if len(items_in(polynomial)) > MOST_NONLINEAR_ITEMS:
        return _factor_sign(polynomial)
    constant, factors = sp.factor_list(polynomial)
    return int(sp.sign(constant) * sp.prod(_factor_sign(x) ** power for x, power in factors))


def _factor_sign(factor: sp.Expr) -> int:
    """Return 1 for a sum of variances or a determinant of covariances, -1 for minus one, else 0."""
    items = items_in(factor)
    cov = sp.Matrix(moments_of("m", items)[1])
    terms = factor.expand().as_coefficients_dict()
    linear = terms.keys() <= set(cov)
    # A linear factor is the trace of `weights` times the covariances, each of which stands twice.
    weights = cov.applyfunc(lambda moment: terms.get(moment, 0)) / 2
    weights += sp.diag(*weights.diagonal())
    for sign in (1, -1):
        if linear and (sign * weights).is_positive_semidefinite:
            return sign
        if len(items) <= MOST_NONLINEAR_ITEMS and (sign * factor - cov.det()).expand() == 0:
            return sign
    return 0


def _degree(value: sp.Expr) -> float:
    """Return the most symbols that any term multiplies or divides, without multiplying out."""

    @cache
    def degree(term: sp.Expr) -> float:
        if term.is_Pow:
            if not term.exp.is_Rational:
                raise NotAlgebraicError
            return float(degree(term.base) * abs(term.exp))
        parts = list(map(degree, term.args))
        return max(parts) if term.is_Add else sum(parts) + bool(term.is_Symbol)

    return degree(value)


def _check_size(statistic: Statistic, value: sp.Expr) -> None:
    """Refuse what would take too long even to put over one denominator."""
    size = _degree(value)
    if size > 4 * HIGHEST_DEGREE or (size > 2 and len(items_in(value)) > MOST_NONLINEAR_ITEMS):
        raise _too_large(statistic)


def _checked(form: RatioForm) -> RatioForm:
    if not form.read:
        raise InputError(f"{form.statistic.subject} does not depend on the means or covariances.")
    degree = max(_degree(form.top), _degree(form.bottom))
    items = len(form.read)
    few = items <= MOST_NONLINEAR_ITEMS and degree * items <= MOST_DEGREE_TIMES_ITEMS
    if degree > 1 and not (few and degree <= HIGHEST_DEGREE):
        raise _too_large(form.statistic)
    return form


def _too_large(statistic: Statistic) -> InputError:
    return InputError(
        f"{statistic.subject} is too large to derive in symbols. Unless its numerator and "
        f"denominator are linear, they may read {MOST_NONLINEAR_ITEMS} items or have degree "
        f"{HIGHEST_DEGREE}, but not both. {NUMERICAL}"
    )
