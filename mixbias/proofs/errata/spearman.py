"""Errata to the thesis's theorem on Spearman's rho, and to its parameter sets."""

from collections.abc import Iterator
from itertools import product

import sympy as sp

from mixbias.bias import formulas
from mixbias.bias.thesis import SPEARMAN_SETS, SpearmanSet
from mixbias.proofs.definitions import f_C1, f_C2, f_V1, f_V2, mixed
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.examples import enclosed_case, enclosed_coefficients, spearman_example
from mixbias.proofs.notation import a, b, bias, c, p
from mixbias.proofs.regions import CUBIC
from mixbias.proofs.steps import Step, exact, identity, numerical

group = EntryGroup()
HALF_A_DIGIT = 0.005
x, y = sp.symbols("x y")


@group.entry(
    "erratum-lemma-3.2.3",
    "A wrong density in the first line of a proof",
    source="Camper, proof of Lemma 3.2.3",
    printed="The first factor is $pf_{C1} + (1 - p)f_{C2}$.",
    statement="The first factor is $pf_{C1} + (1 - p)f_{V1}$.",
    conclusion="The next line is right, and the lemma stands.",
)
def _first_factor() -> Iterator[Step]:
    error = p * f_C1 + (1 - p) * f_C2 - mixed(f_V1, f_C1)
    text = "The printed factor exceeds the mixture's density by this."
    yield identity(text, error, (1 - p) * (f_C2 - f_V1))
    point = {p: 0, f_V1: 1, f_V2: 1, f_C2: 2}
    text = "So at $p = 0$, with $f_{V1} = f_{V2} = 1$ and $f_{C2} = 2$, the product is 2, not 1."
    yield exact(text, (error * mixed(f_V2, f_C2)).subs(point) == 1)


@group.entry(
    "erratum-support",
    "The integrals must cover more than the support",
    source="Camper, Theorem 3.2",
    printed="The coefficients are integrals over $S$, the support of the two random vectors.",
    statement="They are integrals over the product of the margins' supports, or the whole plane.",
    conclusion="Nothing changes when the support is a rectangle, as it is for normal components.",
)
def _support() -> Iterator[Step]:
    weights = sp.S.Half, sp.Rational(1, 4)
    share = mixed(*weights)
    truth = sp.expand(3 * share * (1 - share) - 3 * weights[0] * (1 - weights[0]))
    squares = {cell: _bias_from(cell, *weights) for cell in product((0, 1), repeat=2)}
    yield identity(
        "Let both vectors be uniform within the squares from (0, 0) to (1, 1) and from (1, 1) to "
        "(2, 2). The lower square has weight $w = 1/2$ in $V$ and $1/4$ in $C$, and rho is "
        "$3w(1 - w)$. Integrating over the plane gives the bias that this implies.",
        sum(squares.values()),
        truth,
        shown=bias,
    )
    printed = sp.expand(squares[0, 0] + squares[1, 1])
    text = "Integrating over the two squares alone gives another curve, even in sign."
    yield exact(text, printed.subs(p, 1) > 0 > truth.subs(p, 1), printed)


@group.entry(
    "erratum-parameter-rows",
    "Two parameter sets fall in other cases",
    source="Camper, the table in section 3.4",
    printed="The rows labelled 2(c) and 5 generate those cases.",
    statement="Row 2(c) falls in case 2(d), and row 5 in case 1(a).",
    conclusion="All 14 cases do occur; see `spearman-exists-2c-5`. Row 5 may be a transposition: "
    "with its two valid variances swapped, it is in case 5.",
    cites=("normal-closed-form",),
)
def _rows() -> Iterator[Step]:
    for printed, case in (("2c", "2d"), ("5", "1a")):
        row = SPEARMAN_SETS[printed]
        yield spearman_example(f"Row {printed}", case, row)
        yield numerical(
            "Rounding is not a likely cause: the case is the same at all 64 corners of the box "
            "that moves each variance and covariance by .005.",
            all(enclosed_case(enclosed_coefficients(corner)) == case for corner in _corners(row)),
        )
    row = SPEARMAN_SETS["5"]
    swapped = row._replace(var_v1=row.var_v2, var_v2=row.var_v1)
    yield spearman_example("Row 5 with valid variances of 1.630 and 2.150", "5", swapped)


def _corners(row: SpearmanSet) -> Iterator[SpearmanSet]:
    """The means were drawn as whole numbers, so only the other six were rounded."""
    choices = (
        [value] if name.startswith("mean") else [value + s * HALF_A_DIGIT for s in (-1, 1)]
        for name, value in row._asdict().items()
    )
    return (SpearmanSet(*values) for values in product(*choices))


def _bias_from(cell: tuple[int, ...], *weights: sp.Rational) -> sp.Expr:
    """Integrate the library's integrands over one unit square, in that square's coordinates."""
    # How much of each diagonal square lies below the point, along each axis.
    axes = list(zip(cell, (x, y), strict=True))
    lower = sp.prod(1 if side else along for side, along in axes)
    upper = sp.prod(along if side else 0 for side, along in axes)
    cdfs = [w * lower + (1 - w) * upper for w in weights]
    pdfs = [[1 - w if side else w for side in cell] for w in weights]
    integrands = formulas.spearman_integrands(cdfs[0], cdfs[1], pdfs[0], pdfs[1])
    values = (sp.Poly(term, x, y).integrate(x, y)(1, 1) for term in integrands)
    return CUBIC.xreplace(dict(zip((a, b, c), values, strict=True)))
