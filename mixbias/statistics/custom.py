"""The user's own function as a statistic."""

import inspect
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations.numbers import Number
from mixbias.populations.population import UndefinedError
from mixbias.statistics.moments import MomentStatistic
from mixbias.statistics.statistic import Statistic

ROW_WORDS = {"rows", "table", "data", "weights", "weight", "w"}
PROBE_ROWS = 1000
# How Python and NumPy say that a value does not exist, as for log(-1) or a singular matrix.
NO_VALUE = (ArithmeticError, ValueError)


@dataclass(frozen=True, repr=False)
class UserFunction(Statistic):
    """What both kinds of function share."""

    function: Callable[[Number, Number], Number]
    title: str = "the statistic"
    _errors: deque[Exception] = field(
        default_factory=lambda: deque(maxlen=1), init=False, compare=False
    )
    undefined_when = "the function gives no finite number"

    def undefined(self, where: str, more: str = "") -> UndefinedError:
        cause = "".join(f" The function raised {error!r}." for error in self._errors)
        return super().undefined(where, cause or more)

    def _each(self, arguments: Iterable[tuple[Floats, Floats]]) -> Floats:
        self._errors.clear()
        values = np.array([self._one(*pair) for pair in arguments])
        return np.where(np.isfinite(values), values, np.nan)

    def _one(self, first: Floats, second: Floats) -> float:
        try:
            with np.errstate(all="ignore"):
                value = self.function(first.copy(), second.copy())
        except NO_VALUE as error:
            self._errors.append(error)
            return np.nan
        except Exception as error:
            raise InputError(
                f"The function failed with {error!r}. It gets (rows, weights) if its parameters "
                "are named so, and otherwise (mean, cov)."
            ) from error
        if np.size(array := np.asarray(value)) != 1 or array.dtype.kind not in "biufc":
            raise InputError(f"The function must return one number, not {str(value)[:60]!r}.")
        return float(array.real.item()) if array.imag == 0 else np.nan


class MomentFunction(UserFunction, MomentStatistic):
    """Your own function of the means and covariances, as a statistic.

    Parameters
    ----------
    function : function of (mean, cov)
        It gets arrays (items,) and (items, items), with the divisor n, and returns one number.
    title : str
        Its name in a sentence.
    """

    def formula(self, mean: Floats, cov: Floats) -> Floats:
        return self._each(zip(mean.T, np.moveaxis(cov, -1, 0), strict=True))


class RowFunction(UserFunction):
    """Your own function of weighted rows, as a statistic.

    Parameters
    ----------
    function : function of (rows, weights)
        It gets the rows (n, items) that have a positive weight (n,), gaps included, and returns one
        number. It must use the weights.
    title : str
        Its name in a sentence.
    """

    def of_rows(self, rows: Floats, weights: Floats) -> Floats:
        return self._each((rows[each > 0], each[each > 0]) for each in weights.T)

    def check_rows(self, rows: Floats) -> None:
        """A function that changes when rows are repeated must change when they are weighted."""
        rows = rows[:: 1 + len(rows) // PROBE_ROWS]
        counts, ones = 1 + np.arange(len(rows)) % 3, np.ones(len(rows))
        counts[np.nansum(rows, axis=1).argmax()] = 3 * len(rows)  # Enough to move a median.
        repeated = rows.repeat(counts, axis=0)
        plain, weighted, expected = self._each(
            [(rows, ones), (rows, counts.astype(float)), (repeated, np.ones(len(repeated)))]
        )
        if plain == weighted and abs(expected - plain) > 1e-9 * abs(plain):
            raise InputError(
                "The function ignores its weights, which say how much each row counts. Use them, "
                "as in np.average(rows[:, 0], weights=weights)."
            )


def as_statistic(given: Statistic | Callable[[Number, Number], Number]) -> Statistic:
    """A statistic as it is, or the user's function as one.

    Parameters
    ----------
    given : Statistic or function
        A function takes `(mean, cov)`, unless its parameters are named as in `(rows, weights)`.
        `MomentFunction` and `RowFunction` say which it is whatever the names, and take a title.

    Returns
    -------
    Statistic

    Examples
    --------
    >>> as_statistic(lambda mean, cov: cov[0, 1] / cov[1, 1]).estimate([[1, 0], [3, 1], [5, 2]])
    2.0
    """
    if isinstance(given, Statistic):
        return given
    try:
        names = inspect.signature(given).bind(None, None).arguments
    except TypeError, ValueError:
        raise InputError(
            "Give a statistic from mixbias.statistics, or a function of (mean, cov) or of "
            f"(rows, weights), not {given!r}."
        ) from None
    name, module = getattr(given, "__name__", ""), str(getattr(given, "__module__", ""))
    if name.isidentifier() and module.startswith("mixbias.statistics"):
        raise InputError(f"Say which items it is of, by calling {name} with their positions.")
    if tuple(names) in (("cov", "mean"), ("weights", "rows")):
        first, second = names
        raise InputError(f"The function gets ({second}, {first}), in that order. Swap them.")
    kind = RowFunction if ROW_WORDS & set(names) else MomentFunction
    return kind(given, f"the statistic {name}") if name.isidentifier() else kind(given)
