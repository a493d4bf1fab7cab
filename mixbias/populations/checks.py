"""The checks on what a population is built from. Each returns a read-only result."""

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Floats, Ints
from mixbias.errors import InputError, checked_count
from mixbias.limits import check_limit
from mixbias.populations.numbers import Array, Number, fraction

# How far past 1 rounding may carry a correlation that is meant to be 1.
CORRELATION_SLACK = 1e-12


def checked_numbers(values: Number, name: str) -> Array:
    """Finite numbers, as floats, or as Fractions if any is given exactly."""
    try:
        array = np.array(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None
    if array.dtype.kind in "biuf" and np.isfinite(array).all():
        array = array.astype(float)
    else:
        given, array = np.array(values, dtype=object), np.empty(array.shape, dtype=object)
        for place, value in np.ndenumerate(given):
            try:
                array[place] = fraction(value)
            except InputError as error:
                raise InputError(f"{name}{list(place) or ''}: {error}") from None
    array.flags.writeable = False
    return array


def checked_weights(weights: Number, count: int, of: str) -> Array:
    """One weight for each of `count` things, none negative and not all zero."""
    array = checked_numbers(weights, "weights")
    if array.shape != (count,):
        raise InputError(f"Give one weight for each of the {count} {of}, not shape {array.shape}.")
    if array.min() < 0:
        raise InputError(f"weights[{array.argmin()}] is {array.min()}. None may be negative.")
    if array.max() == 0:
        raise InputError("The weights are all zero. At least one must be positive.")
    return array


def checked_rows(rows: Number) -> Floats:
    """A table (rows, items) of floats, with NaN for every kind of gap. A view where it can be."""
    if hasattr(rows, "columns") and hasattr(rows, "iloc"):
        _check_no_times(rows)
    try:
        values = rows.to_numpy(dtype=float, na_value=np.nan) if hasattr(rows, "iloc") else rows
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(float), np.nan)
        table: Floats = np.asarray(values, dtype=float).view()
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Rows must be a table of numbers ({error}). Give only the items' columns."
        ) from None
    if table.ndim != 2 or 0 in table.shape:
        raise InputError(f"Give a table of rows by items, not one of shape {table.shape}.")
    check_limit("rows", len(table))
    check_limit("items", table.shape[1])
    if np.isinf(table).any():
        row, column = np.argwhere(np.isinf(table))[0]
        place = cell_name(rows, row, column)
        raise InputError(f"{place} is {table[row, column]} and so no answer. Use NaN for a gap.")
    table.flags.writeable = False
    return table


def _check_no_times(frame: Number) -> None:
    """pandas would turn dates and durations into huge numbers without a word."""
    for name, dtype in frame.dtypes.items():
        if dtype.kind in "mM":
            raise InputError(f"Column {name!r} holds times, not answers. Give only the items.")


def cell_name(rows: object, row: int | np.integer, column: int | np.integer) -> str:
    """A cell's place for a message, with its column's name if `rows` is a DataFrame."""
    names = getattr(rows, "columns", None)
    name = int(column) + 1 if names is None else names[column]
    return f"Row {row + 1}, column {name!r} (counting from 1)"


def checked_share(value: Number, name: str) -> Number:
    """One number from 0 to 1, as a Fraction."""
    if not 0 <= fraction(value) <= 1:
        raise InputError(f"{name} must be from 0 to 1, not {value}.")
    return fraction(value)


def checked_shares(values: ArrayLike, name: str) -> Floats:
    """Floats from 0 to 1, in any shape."""
    shares = checked_numbers(values, name).astype(float)
    outside = (shares < 0) | (shares > 1)
    if outside.any():
        raise InputError(f"{name} must be from 0 to 1, not {shares[outside][0]:g}.")
    return shares


def checked_points(points: ArrayLike, items: int | None) -> Ints:
    """Each item's number of response options, from one number or one per item."""
    given = np.asarray(points)
    if items is None and given.ndim == 0:
        raise InputError("Say how many items there are, or give points as one number per item.")
    items = checked_count(given.size if items is None else items, "items")
    check_limit("items", items)
    if given.shape not in ((), (items,)):
        raise InputError(f"Give points as one number or one per item ({items}), not {given.size}.")
    for count in dict.fromkeys(given.ravel().tolist()):
        check_limit("scale points", checked_count(count, "points", least=2))
    return np.broadcast_to(given.astype(np.intp), items)


def checked_positions(positions: ArrayLike, items: int) -> list[int]:
    """Distinct positions of items, counting from 0."""
    given = np.atleast_1d(positions)
    if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
        raise InputError(f"Name items by their positions, counting from 0, not {positions!r}.")
    found: list[int] = given.tolist()
    if len(set(found)) < len(found) or any(not 0 <= each < items for each in found):
        raise InputError(f"Items must be distinct positions from 0 to {items - 1}, not {found}.")
    return found


def check_covariance(cov: Floats) -> None:
    """Refuse a square matrix that no population has as its covariances, whatever the units."""
    variances = np.diag(cov)
    if variances.min() < 0:
        at = variances.argmin()
        raise InputError(f"cov[{at}, {at}] is {variances[at]:g}. A variance cannot be negative.")
    bound = np.outer(np.sqrt(variances), np.sqrt(variances))
    for wrong, fault in (
        (np.abs(cov - cov.T) > CORRELATION_SLACK * bound, "differs from its mirror image"),
        (np.abs(cov) > (1 + CORRELATION_SLACK) * bound, "means a correlation beyond 1"),
    ):
        if wrong.any():
            i, j = np.argwhere(wrong)[0]
            raise InputError(
                f"cov[{i}, {j}] is {cov[i, j]:g}, which {fault}: not a valid covariance matrix."
            )
    lowest = np.linalg.eigvalsh(cov / np.where(bound > 0, bound, 1))[0]
    if lowest < -CORRELATION_SLACK * len(cov):
        raise InputError(
            "cov is not a valid covariance matrix: it is not positive semidefinite (the "
            f"correlations have an eigenvalue of {lowest:.3g}). Weaken the correlations."
        )
