"""Alpha's quadratic for many sets of the thesis's summaries at once."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Ints
from mixbias.bias import formulas
from mixbias.bias.batch import Column, Fault, Verdicts, decide, on_one_scale
from mixbias.bias.cases import QUADRATIC
from mixbias.bias.formulas import Summaries
from mixbias.limits import LIMITS
from mixbias.populations.checks import CORRELATION_SLACK
from mixbias.populations.numbers import Array, Ball, Number, fractions


class Means(NamedTuple):
    """Each set's list of means: `lengths[row]` of the `values`, from `starts[row]` on."""

    values: Column
    starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, values: Column, lengths: Ints) -> "Means":
        return cls(values, np.cumsum(lengths) - lengths, lengths)

    def at(self, item: int, rows: Ints) -> Column:
        """One item's mean in some of the sets."""
        places, given = self.starts[rows] + item % self.lengths[rows], self.values.given
        return Column(self.values.floats[places], given and (lambda some: given(places[some])))


class AlphaColumns(NamedTuple):
    """The fields of `thesis.AlphaSet`, for many sets."""

    items: Column
    mean_v: Means
    var_v: Column
    cov_v: Column
    mean_c: Means
    var_c: Column
    cov_c: Column


def faults(sets: AlphaColumns) -> Iterator[Fault]:
    """The sets that no two populations have as their summaries, or whose alpha is undefined."""
    items = sets.items.floats
    wrong = (items < 2) | (items > LIMITS["items"]) | (items != np.floor(items))
    yield Fault(wrong, "items", f"Give a whole number from 2 to {LIMITS['items']:,}.")
    for side, means, var, cov in (
        ("v", sets.mean_v, sets.var_v.floats, sets.cov_v.floats),
        ("c", sets.mean_c, sets.var_c.floats, sets.cov_c.floats),
    ):
        yield Fault(means.lengths > items, f"mean_{side}", "Give no more means than items.")
        yield Fault(var < 0, f"var_{side}", "A variance cannot be negative.")
        slack, lowest = CORRELATION_SLACK * var, -var / np.maximum(items - 1, 1)
        yield Fault(
            (cov - slack > var) | (cov + slack < lowest),
            f"cov_{side}",
            f"An average covariance must be from -var_{side} / (items - 1) to var_{side}.",
        )
        if side == "v":
            undefined = "Alpha is undefined, because the valid total score has zero variance."
            yield Fault(var == 0, "var_v", undefined)
            yield Fault(cov - 1e-3 * slack / np.maximum(items, 1) <= lowest, "cov_v", undefined)


@np.errstate(all="ignore")
def classify_sets(sets: AlphaColumns) -> Verdicts:
    """Classify sets that have no `faults`."""
    spreads = [sets.var_v, sets.cov_v, sets.var_c, sets.cov_c]
    everyone = np.arange(len(sets.items.floats))

    def coefficients(rows: Ints, read: Callable[[Column, Ints], Number], kind: type) -> Number:
        items: Array = sets.items.floats[rows].astype(int).astype(kind)
        gap_sum = square_sum = 0
        for repeats, valid, contaminant in _items(sets, rows):
            gap = read(valid, np.arange(len(rows))) - read(contaminant, np.arange(len(rows)))
            gap_sum += gap * repeats.astype(kind)
            square_sum += gap * gap * repeats.astype(kind)
        gaps = formulas.gap_averages(items, gap_sum, square_sum)
        summaries = [read(column, rows) for column in spreads] + list(gaps)
        return formulas.alpha_coefficients(Summaries(*summaries))

    def alpha_gap(rows: Ints) -> Array:
        # The gaps in mean have no part in the bias at p = 1.
        return np.asarray(
            formulas.alpha_coefficients(Summaries(*on_one_scale(spreads, rows), *[0, 0]))[1]
        )

    def exact_set(row: int) -> tuple[Fraction, ...]:
        a, b = coefficients(np.array([row]), lambda x, rows: fractions(x.cells(rows)), object)
        return a[0], b[0]

    same_means = np.ones(len(everyone), dtype=bool)
    for repeats, valid, contaminant in _items(sets, everyone):
        same_means &= valid.equals(contaminant) | (repeats == 0)
    same_spread = sets.var_v.equals(sets.var_c) & sets.cov_v.equals(sets.cov_c)
    return decide(
        QUADRATIC,
        list(coefficients(everyone, _bounded, float)),
        zero={"a": same_means, "total": same_spread},
        exact_total=alpha_gap,
        exact_set=exact_set,
    )


def _bounded(column: Column, rows: Ints) -> Ball:
    # The floor keeps a product that underflows from passing for an exact zero.
    return Ball.of(column.floats[rows]) + Ball(0, 1e-140)


def _items(sets: AlphaColumns, rows: Ints) -> Iterator[tuple[Ints, Column, Column]]:
    """Each distinct item of the repeating lists: how often it occurs, and its two means."""
    items = sets.items.floats[rows].astype(np.intp)
    period = np.minimum(np.lcm(sets.mean_v.lengths[rows], sets.mean_c.lengths[rows]), items)
    for item in range(period.max(initial=1)):
        repeats = np.where(item < period, (items - item + period - 1) // period, 0)
        yield repeats, sets.mean_v.at(item, rows), sets.mean_c.at(item, rows)
