"""Populations that fall in each case."""

from collections.abc import Iterator, Mapping
from functools import partial

import sympy as sp

from mixbias import bias as library
from mixbias import populations
from mixbias.bias import formulas
from mixbias.bias.cases import QUADRATIC
from mixbias.bias.thesis import SPEARMAN_SETS, TABLE_2_1, TABLE_2_2, AlphaSet
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.examples import (
    alpha_example,
    approximately,
    decimal,
    enclosed_coefficients,
    exact_summaries,
    rounded_summaries,
    spearman_example,
    within,
)
from mixbias.proofs.intervals import certain_sign
from mixbias.proofs.notation import a, b, cov_v, var_v
from mixbias.proofs.steps import Step, exact, identity, numerical
from mixbias.proofs.theorems.alpha import coefficients

group = EntryGroup()
SCALES = (("five-point", "2.1", TABLE_2_1, range(1, 6)), ("binary", "2.2", TABLE_2_2, range(2)))
ENCLOSED = (
    "Values are enclosed by interval arithmetic, with a bound on every truncated series, and are "
    "shown to six decimals. The whole of each enclosure lies in the case."
)


@group.entry(
    "alpha-exists-continuous",
    "All five cases occur on continuous items",
    source="Camper, Theorem 2.1 and Tables 2.1 and 2.2",
    statement="Before rounding, each row of the two tables falls in its printed case.",
    assumptions="There are 20 normal items, with one variance and one covariance.",
    cites=("theorem-2.1",),
)
def _continuous() -> Iterator[Step]:
    for name, table in (("2.1", TABLE_2_1), ("2.2", TABLE_2_2)):
        moments = [(row.var_v, row.cov_v) for row in table.values()]
        moments += [(row.var_c, row.cov_c) for row in table.values()]
        proper = all(0 <= decimal(cov) < decimal(var) for var, cov in moments)
        yield exact(f"Every covariance matrix of Table {name} is positive definite.", proper)
        for case, row in table.items():
            yield alpha_example(f"Table {name}, row {case}", case, exact_summaries(row))


def _rounded(table: Mapping[str, AlphaSet], levels: range) -> Iterator[Step]:
    for case, row in table.items():
        if case == "1" and (row.mean_v, row.var_v, row.cov_v) == (row.mean_c, row.var_c, row.cov_c):
            yield identity(
                "Row 1 has identical populations, which stay identical when rounded: case 1.",
                sp.Matrix(coefficients(var_v, cov_v, var_v, cov_v, 0, 0)),
                sp.zeros(2, 1),
                shown=sp.Matrix([a, b]),
            )
            continue
        summaries = rounded_summaries(row, levels)
        start = formulas.alpha_coefficients(summaries)[1]
        # a + b does not depend on the means. Leaving them out keeps an exact zero exact.
        end = sum(formulas.alpha_coefficients(summaries._replace(gap_square=0, gap_product=0)))
        signs = {"b": certain_sign(start), "total": certain_sign(end)}
        found = QUADRATIC.rules[QUADRATIC.find(signs)].case
        shown = approximately((b, a + b), (start, end))
        yield numerical(f"Row {case}: case {case}.", found == case, shown)


for _scale, _name, _table, _levels in SCALES:
    group.entry(
        f"alpha-exists-{_scale}",
        f"All five cases occur on {_scale} items",
        source=f"Camper, Theorem 2.1 and Table {_name}",
        statement=f"Each row of Table {_name} keeps its case after its answers are rounded to "
        f"the whole numbers from {_levels[0]} to {_levels[-1]}.",
        assumptions=ENCLOSED,
        cites=("theorem-2.1",),
    )(partial(_rounded, _table, _levels))


@group.entry(
    "spearman-exists",
    "Twelve cases occur with the printed parameters",
    source="Camper, section 3.4",
    statement="Every printed row except 2(c) and 5 falls in its printed case.",
    assumptions=ENCLOSED,
    cites=("normal-closed-form",),
    errata=("erratum-parameter-rows",),
)
def _printed_sets() -> Iterator[Step]:
    for case, row in SPEARMAN_SETS.items():
        if case not in ("2c", "5"):
            yield spearman_example(f"Row {case}", case, row)


@group.entry(
    "spearman-exists-2c-5",
    "Cases 2(c) and 5 occur too",
    source="New examples for Camper, section 3.4",
    statement="Reversing the second variable negates the bias, so it turns the printed rows 1(c) "
    "and 6 into examples of 2(c) and 5.",
    assumptions=f"A population is listed as two means, two variances and a covariance. {ENCLOSED}",
    cites=("normal-closed-form",),
)
def _new_sets() -> Iterator[Step]:
    for printed, case in (("1c", "2c"), ("6", "5")):
        old = SPEARMAN_SETS[printed]
        row = old._replace(
            mean_v2=-old.mean_v2, cov_v=-old.cov_v, mean_c2=-old.mean_c2, cov_c=-old.cov_c
        )
        yield spearman_example(f"$V$ is {row[:5]} and $C$ is {row[5:]}", case, row)


@group.entry(
    "curves-match-witnesses",
    "The library's curves agree with the enclosures",
    source="The library's normal probabilities",
    statement="On the thesis's 24 sets, the coefficients that the library computes in floating "
    "point are within $10^{-11}$ of the enclosures, which come from a different series.",
    cites=("normal-closed-form",),
    covers=("bias.curves.alpha_bias",),
)
def _curves() -> Iterator[Step]:
    yield numerical(
        "`spearman_bias` agrees on the 14 normal sets.",
        all(
            within(
                1e-11,
                library.spearman_bias(*row.normals()).coefficients,
                enclosed_coefficients(row),
            )
            for row in SPEARMAN_SETS.values()
        ),
    )
    for scale, name, table, levels in SCALES:
        agrees = True
        for case, row in table.items():
            pair = (populations.Rounded(x, len(levels), low=levels[0]) for x in row.normals())
            curve = library.alpha_bias(*pair)
            enclosures = formulas.alpha_coefficients(rounded_summaries(row, levels))
            agrees &= curve.case == case and within(1e-11, curve.coefficients, enclosures)
        yield numerical(f"`alpha_bias` agrees, case too, on Table {name} as {scale} items.", agrees)
