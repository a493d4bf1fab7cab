"""The cases over a grid of two parameters."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mixbias.arrays import Floats
from mixbias.bias.cells import spelled
from mixbias.bias.tables import parameter_columns, results, usable
from mixbias.bias.thesis import AlphaSet, SpearmanSet
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.populations.checks import checked_numbers
from mixbias.populations.numbers import TYPED_DIGITS, Number


@dataclass(frozen=True, eq=False, repr=False)
class CaseMap:
    """`cases` and `patterns`, shape (len(y), len(x)).

    A case is "" where the thesis has no name. Both are "" where no populations have those values.
    """

    x_name: str
    x: Floats
    y_name: str
    y: Floats
    cases: NDArray[np.str_]
    patterns: NDArray[np.str_]

    def __repr__(self) -> str:
        cases = ", ".join(np.unique(self.cases[self.cases != ""]))
        return f"CaseMap({len(self.x)} {self.x_name} by {len(self.y)} {self.y_name}: cases {cases})"


def case_map(
    base: AlphaSet | SpearmanSet | Mapping[str, Number],
    *,
    x: tuple[str, ArrayLike],
    y: tuple[str, ArrayLike],
) -> CaseMap:
    """Classify `base` with two of its parameters, each given as (name, values), varied.

    >>> from mixbias.bias import thesis
    >>> case_map(thesis.TABLE_2_1["4"], x=("mean_c", [2, 4]), y=("cov_c", [0, 0.5, 2])).cases
    array([['3', '4'],
           ['1', '2'],
           ['', '']], dtype='<U2')
    """
    fields = base._asdict() if isinstance(base, AlphaSet | SpearmanSet) else dict(base)
    (x_name, x_values), (y_name, y_values) = x, y
    one = parameter_columns(pd.DataFrame([{x_name: 0, y_name: 0} | fields]))
    if x_name == y_name or not {x_name, y_name} <= set(one.columns):
        raise InputError(f"Vary two of {', '.join(one.columns)}, not {x_name!r} and {y_name!r}.")
    across, up = _axis(x_values, x_name), _axis(y_values, y_name)
    check_limit("rows", across.size * up.size)
    grids = np.meshgrid(across, up)
    sets = one.map(lambda cell: spelled(cell) if np.ndim(cell) else cell).iloc[
        np.zeros(grids[0].size, dtype=int)
    ]
    sets = sets.assign(**{x_name: grids[0].ravel(), y_name: grids[1].ravel()})
    possible = usable(sets)
    # If no set is possible, classifying them all raises the error that says why.
    found = results(sets[possible] if possible.any() else sets)
    cases, patterns = np.zeros(len(sets), dtype="U2"), np.zeros(len(sets), dtype="U3")
    cases[possible] = np.where(pd.isna(found["case"]), "", found["case"])
    patterns[possible] = found["pattern"]
    shape = grids[0].shape
    return CaseMap(x_name, across, y_name, up, cases.reshape(shape), patterns.reshape(shape))


def _axis(values: ArrayLike, name: str) -> Floats:
    axis = checked_numbers(values, name).astype(float)
    if axis.ndim != 1 or not axis.size:
        raise InputError(f"Give the values of {name} as a list of numbers.")
    # linspace gives 0.30000000000000004 for the 0.3 at which a boundary may lie.
    step = np.abs(np.diff(axis)).min(initial=np.abs(axis).max())
    tidy = np.array([float(f"{value:.{TYPED_DIGITS}g}") for value in axis])
    tidy[np.abs(axis) < 1e-12 * step] = 0
    return np.where(np.abs(tidy - axis) <= 1e-9 * step, tidy, axis)
