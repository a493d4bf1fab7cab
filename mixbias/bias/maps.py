"""The cases over a grid of two parameters."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mixbias.arrays import Floats
from mixbias.bias.kinds import find_columns, plain
from mixbias.bias.tables import classify_columns, usable
from mixbias.bias.thesis import AlphaSet, SpearmanSet
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.populations.checks import checked_numbers
from mixbias.populations.numbers import TYPED_DIGITS, Array, Number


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
    """Classify a parameter set over a grid of two of its parameters.

    Parameters
    ----------
    base : AlphaSet, SpearmanSet or dict
        One of the `thesis`'s sets, or parameters under the names that `classify` reads.
    x, y : (str, array)
        A parameter's name, and the values to give it.

    Returns
    -------
    CaseMap
        Its `cases` and `patterns` have the shape (len(y), len(x)). `plots.case_map` draws it.

    Examples
    --------
    >>> from mixbias.bias import thesis
    >>> case_map(thesis.TABLE_2_1["4"], x=("mean_c", [2, 4]), y=("cov_c", [0, 0.5, 2])).cases
    array([['3', '4'],
           ['1', '2'],
           ['', '']], dtype='<U2')
    """
    fields = base._asdict() if isinstance(base, AlphaSet | SpearmanSet) else dict(base)
    if not all(isinstance(axis, tuple | list) and len(axis) == 2 for axis in (x, y)):
        raise InputError('Give x and y as (name, values), as in x=("mean_c", [2, 3, 4]).')
    (x_name, x_values), (y_name, y_values) = (plain(x[0]), x[1]), (plain(y[0]), y[1])
    fields = {plain(name): value for name, value in fields.items()}
    _, names = find_columns(list(fields | {x_name: 0, y_name: 0}))
    if x_name == y_name or not {x_name, y_name} <= set(names):
        raise InputError(f"Vary two of {', '.join(names)}, not {x_name!r} and {y_name!r}.")
    across, up = _axis(x_values, x_name), _axis(y_values, y_name)
    check_limit("rows", across.size * up.size)
    grids = np.meshgrid(across, up)
    sets = {name: np.broadcast_to(_cell(fields.get(name)), grids[0].size) for name in names}
    sets |= {x_name: grids[0].ravel(), y_name: grids[1].ravel()}
    possible = usable(sets)
    # If no set is possible, classifying the first raises the error that says why.
    rows = possible if possible.any() else [0]
    found = classify_columns({name: column[rows] for name, column in sets.items()})
    cases, patterns = np.zeros(len(possible), dtype="U2"), np.zeros(len(possible), dtype="U3")
    cases[possible] = [case or "" for case in found["case"]]
    patterns[possible] = found["pattern"]
    shape = grids[0].shape
    return CaseMap(x_name, across, y_name, up, cases.reshape(shape), patterns.reshape(shape))


def _cell(value: Number) -> Array:
    """A column of one cell, which may hold a list."""
    return np.array([value]) if isinstance(value, int | float) else np.fromiter([value], object)


def _axis(values: ArrayLike, name: str) -> Floats:
    axis = checked_numbers(values, name).astype(float)
    if axis.ndim != 1 or not axis.size:
        raise InputError(f"Give the values of {name} as a list of numbers.")
    # linspace gives 0.30000000000000004 for the 0.3 at which a boundary may lie.
    step = np.abs(np.diff(axis)).min(initial=np.abs(axis).max())
    tidy = np.array([float(f"{value:.{TYPED_DIGITS}g}") for value in axis])
    tidy[np.abs(axis) < 1e-12 * step] = 0
    return np.where(np.abs(tidy - axis) <= 1e-9 * step, tidy, axis)
