"""The symbols for single items' means and covariances."""

from collections.abc import Sequence

import numpy as np
import sympy as sp

from mixbias.populations.numbers import Array


def mean_of(side: str, item: int) -> sp.Symbol:
    """Return an item's mean in the population "v", "c" or "m"."""
    return sp.Symbol(f"mean_{side}_{item}")


def cov_of(side: str, first: int, second: int) -> sp.Symbol:
    """Return a covariance in the population "v", "c" or "m", or a variance."""
    low, high = sorted((first, second))
    return sp.Symbol(f"var_{side}_{low}" if low == high else f"cov_{side}_{low}_{high}")


def gap_of(item: int) -> sp.Symbol:
    """Return an item's valid mean less the contaminant's."""
    return sp.Symbol(f"gap_{item}")


def in_population(side: str, moment: sp.Symbol) -> sp.Expr:
    """Return one of the mixture's moments as it is in the population "v" or "c"."""
    kind, _, *positions = str(moment).split("_")
    first, last = int(positions[0]), int(positions[-1])
    if kind != "mean":
        return cov_of(side, first, last)
    return mean_of("v", first) - gap_of(first) if side == "c" else mean_of("v", first)


def moments_of(side: str, items: Sequence[int]) -> tuple[Array, Array]:
    """Return a population's means and covariances on some items, as arrays of symbols."""
    mean = np.array([mean_of(side, i) for i in items], dtype=object)
    return mean, np.array([[cov_of(side, i, j) for j in items] for i in items], dtype=object)


def items_in(*terms: sp.Expr) -> tuple[int, ...]:
    """Return the items whose moments some terms use."""
    names = (str(symbol) for term in terms for symbol in term.free_symbols)
    return tuple(sorted({int(at) for name in names for at in name.split("_") if at.isdigit()}))
