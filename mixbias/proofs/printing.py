"""Statements as plain text, and as LaTeX in the thesis's notation."""

import re
from collections.abc import Callable
from functools import partial

import sympy as sp

from mixbias.proofs.notation import (
    ForAllShares,
    bias,
    cov_c,
    cov_m,
    cov_v,
    gap_product,
    gap_square,
    var_c,
    var_m,
    var_v,
)

# The thin spaces keep the bars of neighbouring averages apart.
THESIS_NOTATION = {
    var_v: r"\,\overline{\sigma_{iV}^2}",
    var_c: r"\,\overline{\sigma_{iC}^2}",
    var_m: r"\,\overline{\sigma_{iM}^2}",
    cov_v: r"\,\overline{\sigma_{ijV}}",
    cov_c: r"\,\overline{\sigma_{ijC}}",
    cov_m: r"\,\overline{\sigma_{ijM}}",
    gap_square: r"\,\overline{\Delta_i^2}",
    gap_product: r"\,\overline{\Delta_i \Delta_j}",
    bias: r"\mathrm{Bias}(p)",
}

# Each connective is a pair, in these two styles.
PLAIN, LATEX = 0, 1
CONNECTIVES = {
    sp.And: (" and ", r" \;\wedge\; "),
    sp.Or: (" or ", r" \;\vee\; "),
    sp.Implies: (" implies ", r" \implies "),
    sp.Equivalent: (" iff ", r" \iff "),
    sp.Eq: (" = ", " = "),
    sp.Tuple: (", ", r", \quad "),
}
FOR_ALL = (" for all p", r" \text{ for all } p")
PLAIN_COMMANDS = {"le": "<=", "ge": ">=", "ne": "!=", "pm": "+/-", "sum": "sum ", "cdot": "*"}


def as_text(statement: sp.Basic) -> str:
    """Return a statement as one line of plain text.

    >>> a, b = sp.symbols("a b")
    >>> as_text(sp.Implies((a > 0) & (b > 0), sp.Ne(a + b, 0)))
    '(a > 0 and b > 0) implies a + b != 0'
    """
    return _written(statement, PLAIN, _plain_term)


def as_latex(statement: sp.Basic) -> str:
    """Return a statement as LaTeX, in the thesis's notation."""
    names = {symbol: _moment_latex(symbol) for symbol in statement.atoms(sp.Symbol)}
    names = {symbol: name for symbol, name in names.items() if name} | THESIS_NOTATION
    return _written(statement, LATEX, partial(sp.latex, symbol_names=names))


def as_markdown(prose: str, statement: sp.Basic | None) -> str:
    """Return prose with a displayed statement under it, in the form that Jupyter typesets."""
    return prose if statement is None else f"{prose}\n\n$$\n{as_latex(statement)}\n$$"


def plain_prose(prose: str) -> str:
    r"""Return prose whose `$...$` mathematics can be read in a terminal.

    >>> plain_prose(r"If $\alpha_V \le 2\sqrt{ac}$.")
    'If alpha_V <= 2sqrt(ac).'
    """
    spelt = re.sub(r"\\([a-zA-Z]+)", lambda found: PLAIN_COMMANDS.get(found[1], found[1]), prose)
    return re.sub(r"\^\{(\d+)\}", r"^\1", spelt).translate(str.maketrans("{}", "()", "$`"))


def _moment_latex(symbol: sp.Symbol) -> str:
    """Return the LaTeX for one item's or one pair's moment, such as cov_v_0_1."""
    found = re.fullmatch(r"(mean|var|cov|gap)_(?:([vcm])_)?(\d+)(?:_(\d+))?", str(symbol))
    if not found:
        return ""
    kind, side, first, second = found.groups("")
    items = {"var": f"{first},{first}", "cov": f"{first},{second}"}.get(kind, first)
    letter = {"mean": "mu", "gap": "Delta"}.get(kind, "sigma")
    return rf"\{letter}_{{{side.upper()}{items}}}"


def _plain_term(term: sp.Basic) -> str:
    return f"{term.lhs} != {term.rhs}" if isinstance(term, sp.Ne) else " ".join(str(term).split())


def _written(statement: sp.Basic, style: int, term: Callable[[sp.Basic], str]) -> str:
    if isinstance(statement, ForAllShares):
        return f"({_written(statement.args[0], style, term)}){FOR_ALL[style]}"
    if statement.func not in CONNECTIVES:
        return term(statement)
    parts = list(statement.args)
    if isinstance(statement, sp.And | sp.Or | sp.Equivalent):
        parts.sort(key=lambda part: (len(as_text(part)), as_text(part)))  # simplest first
    pieces = []
    for part in parts:
        written = _written(part, style, term)
        pieces.append(f"({written})" if part.func in CONNECTIVES and part.is_Boolean else written)
    return CONNECTIVES[statement.func][style].join(pieces)
