"""Alpha's quadratic for many sets of the thesis's summaries at once."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.bias import formulas
from mixbias.bias.batch import (
    BadRows,
    Parameter,
    decide,
    largest,
    on_one_scale,
    turning_points,
)
from mixbias.bias.cases import QUADRATIC
from mixbias.bias.formulas import Summaries
from mixbias.limits import LIMITS
from mixbias.populations.ball import Ball
from mixbias.populations.checks import CORRELATION_SLACK
from mixbias.populations.numbers import Array, Number, fractions
from mixbias.statistics.moments import NOISE


class MeanLists(NamedTuple):
    """Each set's list of means: `lengths[row]` of the `values`, from `starts[row]` on."""

    values: Parameter
    starts: Ints
    lengths: Ints

    @property
    def finite(self) -> Bools:
        """Which sets' lists hold only finite numbers."""
        wrong = np.append(0, np.cumsum(~np.isfinite(self.values.floats)))
        return np.asarray(wrong[self.starts + self.lengths] == wrong[self.starts])

    def at(self, item: int, rows: Ints) -> Parameter:
        """One item's mean in some of the sets."""
        places, given = self.starts[rows] + item % self.lengths[rows], self.values.given
        if given is None:
            return Parameter(self.values.floats[places])
        return Parameter(self.values.floats[places], lambda some: given(places[some]))


class AlphaColumns(NamedTuple):
    """The fields of `thesis.AlphaSet`, for many sets."""

    items: Parameter
    mean_v: MeanLists
    var_v: Parameter
    cov_v: Parameter
    mean_c: MeanLists
    var_c: Parameter
    cov_c: Parameter


def faults(sets: AlphaColumns) -> Iterator[BadRows]:
    """The sets that no two populations have as their summaries, or whose alpha is undefined."""
    items = sets.items.floats
    wrong = (items < 2) | (items > LIMITS["items"]) | (items != np.floor(items))
    yield BadRows(wrong, "items", f"Give a whole number from 2 to {LIMITS['items']:,}.")
    for side, means, var, cov in (
        ("v", sets.mean_v, sets.var_v.floats, sets.cov_v.floats),
        ("c", sets.mean_c, sets.var_c.floats, sets.cov_c.floats),
    ):
        yield BadRows(means.lengths > items, f"mean_{side}", "Give no more means than items.")
        yield BadRows(var < 0, f"var_{side}", "A variance cannot be negative.")
        slack, lowest = CORRELATION_SLACK * var, -var / np.maximum(items - 1, 1)
        yield BadRows(
            (cov - slack > var) | (cov + slack < lowest),
            f"cov_{side}",
            "The average correlation, cov / var, must be from -1 / (items - 1) to 1.",
        )
        if side == "v":
            undefined = "Alpha is undefined, because the valid total score has zero variance."
            yield BadRows(var == 0, "var_v", undefined)
            rounding = 1e-15 * var / np.maximum(items, 1)
            yield BadRows(cov - rounding <= lowest, "cov_v", undefined)


@np.errstate(all="ignore")
def results(sets: AlphaColumns, share: Parameter | None) -> dict[str, Array]:
    """The result columns of sets that have no `faults`."""
    spreads = [sets.var_v, sets.cov_v, sets.var_c, sets.cov_c]
    every_set = np.arange(len(sets.items.floats))

    def summaries(rows: Ints, read: Callable[[Parameter, Ints], Number], kind: type) -> Summaries:
        items: Array = sets.items.floats[rows].astype(int).astype(kind)
        gap_sum = square_sum = 0
        for repeats, valid, contaminant in _items(sets, rows):
            gap = read(valid, np.arange(len(rows))) - read(contaminant, np.arange(len(rows)))
            gap_sum += gap * repeats.astype(kind)
            square_sum += gap * gap * repeats.astype(kind)
        gaps = formulas.gap_averages(items, gap_sum, square_sum)
        return Summaries._make([*(read(column, rows) for column in spreads), *gaps])

    def alpha_gap(rows: Ints) -> Array:
        # The gaps in mean have no part in the bias at p = 1.
        return np.asarray(
            formulas.alpha_coefficients(Summaries._make([*on_one_scale(spreads, rows), 0, 0]))[1]
        )

    def exact_set(row: int) -> tuple[Fraction, ...]:
        exact = summaries(np.array([row]), lambda x, rows: fractions(x.cells(rows)), object)
        a, b = formulas.alpha_coefficients(exact)
        return a[0], b[0]

    same_means = np.ones(len(every_set), dtype=bool)
    for repeats, valid, contaminant in _items(sets, every_set):
        same_means &= valid.equals(contaminant) | (repeats == 0)
    same_spread = sets.var_v.equals(sets.var_c) & sets.cov_v.equals(sets.cov_c)
    bounded = summaries(every_set, _bounded, float)
    classified = decide(
        QUADRATIC,
        list(formulas.alpha_coefficients(bounded)),
        zero={"a": same_means, "total": same_spread},
        exact_total=alpha_gap,
        exact_set=exact_set,
    )
    unitless = Summaries._make(each.middle / sets.var_v.floats for each in bounded)
    return classified.columns() | _sizes(
        sets.items.floats, unitless, classified.patterns != "0", share
    )


def _sizes(
    items: Floats, s: Summaries, biased: Bools, share: Parameter | None
) -> dict[str, Floats]:
    """The baseline, the largest bias and where it is, and the bias at `share`."""
    first, last, gaps = (formulas.alpha_from_averages(items, *s[at : at + 2]) for at in (0, 2, 4))
    baseline, defined = first.top / first.bottom, last.bottom > NOISE * s.var_c

    def bias(p: Floats) -> Floats:
        top, bottom = formulas.mixed_alpha(p, items, s)
        gap = np.where(biased, top / bottom - baseline, 0)
        values: Floats = np.where((p < 1) | defined, gap, np.nan)
        return values

    # A contaminant with no variance at all leaves only the gaps, as its share nears 1.
    limit = np.where(s.var_c > 0, -np.inf, (first.top + gaps.top) / (first.bottom + gaps.bottom))
    end = np.where(biased, np.where(defined, last.top / last.bottom, limit) - baseline, 0)
    # The bias is in proportion to (a p^2 + b p) / (bottom + linear p - gaps p^2).
    a, b = formulas.alpha_coefficients(s)
    linear = last.bottom - first.bottom + gaps.bottom
    turns = turning_points(a * linear + b * gaps.bottom, 2 * a * first.bottom, b * first.bottom)
    turns = [np.where(s.var_c > 0, turn, 0) for turn in turns]
    found = {"baseline": baseline} | largest(bias, turns, end)
    return found | ({} if share is None else {"bias": bias(share.floats)})


def _bounded(column: Parameter, rows: Ints) -> Ball:
    # The floor keeps a product that underflows from passing for an exact zero.
    return Ball.of(column.floats[rows]) + Ball(0, 1e-140)


def _items(sets: AlphaColumns, rows: Ints) -> Iterator[tuple[Ints, Parameter, Parameter]]:
    """Each distinct item of the repeating lists: how often it occurs, and its two means."""
    items = sets.items.floats[rows].astype(np.intp)
    period = np.minimum(np.lcm(sets.mean_v.lengths[rows], sets.mean_c.lengths[rows]), items)
    for item in range(period.max(initial=1)):
        repeats = np.where(item < period, (items - item + period - 1) // period, 0)
        yield repeats, sets.mean_v.at(item, rows), sets.mean_c.at(item, rows)
