"""The tables of Ilagan and Falk, and the library's five methods on cases that can be listed."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

import numpy as np
import sympy as sp

from mixbias import detect
from mixbias.arrays import Floats
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.intervals import context, enclosed
from mixbias.proofs.steps import Step, equation, exact, numerical

group = EntryGroup()
POINTS = (4, 4, 4, 4, 4, 4, 7, 7)
TABLE_1 = {
    (1, 2, 3, 4, 1, 2, 3, 5): "-12.08",
    (4, 3, 2, 1, 1, 2, 3, 5): "-12.08",
    (1, 1, 2, 2, 3, 3, 4, 5): "-10.70",
}
TABLE_2 = [
    (1, 2, 3, 4, 1, 2, 3, 5),
    (1, 1, 2, 2, 3, 4, 3, 5),
    (1, 2, 3, 4, 1, 2, 5, 3),
    (1, 1, 2, 2, 3, 4, 5, 3),
]


@group.entry(
    "table-1",
    "Permuting across point-scales changes the probability",
    source="Ilagan and Falk, Table 1",
    statement="The four log probabilities are as printed, so permuting across point-scales can "
    "change a row's probability. Permuting the first row within them does not.",
    assumptions="Six four-point and two seven-point items get independent fair binomial answers.",
)
def _table() -> Iterator[Step]:
    for row, printed in TABLE_1.items():
        chance = _probability(row)
        error = abs(context.ln(enclosed(chance)) - enclosed(sp.Rational(printed)))
        shown = equation(sp.Symbol("P"), chance)
        yield numerical(f"The logarithm for {row} rounds to {printed}.", error < 0.005, shown)
    impossible = (1, 2, 3, 4, 5, 1, 2, 3)
    yield exact(f"The row {impossible} is impossible.", _probability(impossible) == 0)
    first = next(iter(TABLE_1))
    yield exact(
        "All permutations of the first row within its point-scales are equally likely.",
        set(map(_probability, _within_scales(first))) == {_probability(first)},
    )


@group.entry(
    "table-2",
    "Three rows that PWP may make from the first",
    source="Ilagan and Falk, Table 2",
    statement="Each row rearranges the first within its point-scales, and is just as likely.",
    assumptions="The items and the responder are those of Table 1.",
)
def _examples() -> Iterator[Step]:
    observed, *examples = TABLE_2
    for row in examples:
        alike = row in _within_scales(observed) and _probability(row) == _probability(observed)
        yield exact(f"It is so for {row}, from {observed}.", alike)


@group.entry(
    "pwp-arrangements",
    "The library's PWP permutes within point-scales",
    source="The library's PWP, on the row of Table 2",
    statement="`detect.pwp` compares a row with its rearrangements within point-scales and with no "
    "others, and its p-values are uniform over them.",
    assumptions="Checked on two rows whose arrangements are all listed.",
)
def _arrangements() -> Iterator[Step]:
    compared: set[tuple[int, ...]] = set()

    def recorded(arrangements: Floats, others: Floats) -> Floats:
        compared.update(map(tuple, arrangements.astype(int).tolist()))
        return arrangements[:, 0]

    rows = [TABLE_2[0], *_others(POINTS)]
    detect.permutation_cloud(rows, POINTS, 0, features=[recorded] * 2, permutations=400, rng=0)
    yield exact(
        "The first row of Table 2 is compared with exactly its 360 arrangements.",
        compared == _within_scales(TABLE_2[0]) and len(compared) == 360,
    )
    points = (4, 4, 4, 7, 7)
    rows = [four + seven for four in permutations((1, 2, 4)) for seven in permutations((2, 6))]
    found = [detect.pwp([row, *_others(points)], points, rng=0).pvalues[0] for row in rows]
    yield numerical(
        "Given each of the 12 arrangements of the answers (1, 2, 4) and (2, 6) in turn, beside the "
        "same 12 other rows, it returns 1/12, 2/12, ..., 1, once each.",
        np.allclose(sorted(found), np.arange(1, 13) / 12),
    )


@group.entry(
    "methods-reduce",
    "The library's methods are L1P1 where the paper says so",
    source="The library's five methods, for section 2.2, MCP, FIAF and SIAS",
    statement="On one point-scale, the library's MCP, FIAF, SIAS and PWP give L1P1's p-values and "
    "flags. On two, MCP is L1P1 of the more common one, and FIAF and SIAS are L1P1 of each.",
    assumptions="Checked on 12 rows whose arrangements are all listed.",
    covers=("detect.permutation.methods.most_common_scale",),
)
def _reductions() -> Iterator[Step]:
    rows = _others((5,) * 5)
    base = detect.l1p1(rows, 5, sensitivity=0.7)
    agree = 0 < base.flagged.sum() < len(rows)
    for method in (detect.mcp, detect.fiaf, detect.sias, detect.pwp):
        result = method(rows, 5, sensitivity=0.7)
        agree &= np.allclose(result.pvalues.ravel(), base.pvalues)
        agree &= np.array_equal(result.flagged, base.flagged)
    yield numerical("All four agree with L1P1 on five five-point items.", agree)
    points = np.array([7, 4, 4, 7, 4, 7, 4])
    table = np.array(_others(points.tolist()))
    four, seven = (detect.l1p1(table[:, points == scale], scale).pvalues for scale in (4, 7))
    yield numerical(
        "With four four-point and three seven-point items, MCP is L1P1 of the four.",
        np.allclose(detect.mcp(table, points).pvalues, four),
    )
    yield numerical(
        "There FIAF and SIAS have L1P1's p-value for each point-scale.",
        all(
            np.allclose(m(table, points).pvalues.T, [four, seven])
            for m in (detect.fiaf, detect.sias)
        ),
    )


def _others(points: Sequence[int]) -> list[tuple[int, ...]]:
    """Return 12 irregular rows, which are the same on any machine."""
    return [
        tuple(1 + (n * n + n * m + m * m * (n % 3)) % 11 % top for m, top in enumerate(points))
        for n in range(12)
    ]


def _within_scales(row: tuple[int, ...]) -> set[tuple[int, ...]]:
    return {four + seven for four, seven in product(permutations(row[:6]), permutations(row[6:]))}


def _probability(row: tuple[int, ...]) -> sp.Rational:
    pairs = zip(row, POINTS, strict=True)
    return sp.prod(sp.binomial(top - 1, answer - 1) / 2 ** (top - 1) for answer, top in pairs)
