"""The symbols that the entries share, and the quantifiers over the share p."""

import re

import sympy as sp

# None carries SymPy assumptions, so users' own symbols of the same names are the same symbols.
a, b, c, k, p = sp.symbols("a b c k p")
var_v, cov_v, var_c, cov_c, var_m, cov_m = sp.symbols("var_v cov_v var_c cov_c var_m cov_m")
gap_square, gap_product = sp.symbols("gap_square gap_product")
bias, f = sp.symbols("bias f")

INSIDE = (p > 0) & (p < 1)
SUMMARIES = (var_v, cov_v, var_c, cov_c, gap_square, gap_product)


class ForAllShares(sp.logic.boolalg.BooleanFunction):  # type: ignore[misc]
    """Its one argument holds for all p strictly between 0 and 1."""

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return {symbol for symbol in self.args[0].free_symbols if not varies(symbol)}


def varies(symbol: sp.Symbol) -> bool:
    """Whether a name's value depends on the share: p, f, the bias and all that is the mixture's."""
    return bool(re.fullmatch(r"p|f|bias|[a-z]+_[mM](_\d+)*", str(symbol)))


def for_some_share(statement: sp.Basic) -> sp.Basic:
    """Say that a statement holds for some p strictly between 0 and 1."""
    return sp.Not(ForAllShares(sp.Not(statement)))
