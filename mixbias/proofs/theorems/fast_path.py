"""The shortcuts that the library takes in a permutation test."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations, product

import numpy as np
import sympy as sp

from mixbias.detect.permutation import formulas
from mixbias.detect.permutation.arrangements import Grid
from mixbias.detect.shuffling import skip_gaps
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.steps import Step, exact, identity

group = EntryGroup()


@group.entry(
    "shared-permutations",
    "Sharing permutations keeps the test exact",
    source="The library's fast path",
    statement="Restricting a uniform permutation to a row's answered items gives a uniform one. "
    "Given all the arrangements in a grid of permutations, each is as likely to be the observed "
    "one.",
    assumptions="Checked on small cases, not in general.",
    covers=("detect.shuffling.skip_gaps", "detect.permutation.arrangements.Grid.sources"),
)
def _shared() -> Iterator[Step]:
    everything = np.array(list(permutations(range(5))))
    gaps = np.array(list(product((False, True), repeat=5)))
    uniform = True
    for missing, restricted in zip(gaps, skip_gaps(everything, gaps), strict=True):
        keeping = everything[(everything == np.arange(5))[:, missing].all(axis=1)]
        expected = dict.fromkeys(map(tuple, keeping), len(everything) // len(keeping))
        uniform &= Counter(map(tuple, restricted)) == expected
    yield exact("The first holds on five items, for all 32 patterns of gaps.", uniform)

    orders = np.array(list(permutations(range(3))))
    seen: list[Counter[bytes]] = [Counter() for _ in range(4)]
    proper = True
    for own, first, second in product(range(4), orders, orders):
        factors = np.array([first, first]), np.array([second, second])
        factors[0][own % 2] = factors[1][own // 2] = np.arange(3)
        sources = Grid(*factors, size=4, own=own).sources()
        proper &= np.array_equal(np.sort(sources), [range(3)] * 4)
        proper &= np.array_equal(sources[own], range(3))
        seen[own].update(row[sources].tobytes() for row in orders)
    yield exact(
        "The second holds for every two-by-two grid on three items.",
        proper and all(counts == seen[0] for counts in seen),
    )


@group.entry(
    "leave-one-out",
    "Leaving a row out needs no new factorization",
    source="The library's fast path",
    statement="The mean of the other rows, and the Mahalanobis distance from any point to them, "
    "follow from the whole sample's mean $m$ and inverse scatter matrix $P$, for any number of "
    "rows $n$ and of items.",
    assumptions="The scatter matrix can be inverted with and without the row $x$.",
    covers=(
        "detect.permutation.formulas.left_out_mean",
        "detect.permutation.formulas.left_out_squared_distance",
    ),
)
def _leave_one_out() -> Iterator[Step]:
    n, m, x, scatter = sp.symbols("n m x S_ij")
    yield identity(
        "The library's mean is the others' total over their number.",
        formulas.left_out_mean(m, x, n),
        (n * m - x) / (n - 1),
    )
    (m_i, m_j), (d_i, d_j) = sp.symbols("m_i m_j"), sp.symbols("d_i d_j")
    products = scatter + n * m_i * m_j - (m_i + d_i) * (m_j + d_j)
    means = formulas.left_out_mean(m_i, m_i + d_i, n) * formulas.left_out_mean(m_j, m_j + d_j, n)
    yield identity(
        "With $d = x - m$, each entry of the others' scatter matrix is a rank-one update.",
        products - (n - 1) * means,
        scatter - n / (n - 1) * d_i * d_j,
        shown=sp.Symbol("T_ij"),
    )
    # Vectors are coordinates on u = y - m and d, whose inner products under P are `gram`.
    square, cross, leverage = sp.symbols("s c h")
    gram, d = sp.Matrix([[square, cross], [cross, leverage]]), sp.Matrix([0, 1])
    offset = sp.Matrix([1, 1 / (n - 1)])
    solution = (sp.eye(2) - n / (n - 1) * d * d.T * gram).LUsolve(offset)
    distance = (n - 2) * offset.dot(gram * solution)
    yield identity(
        "A point $y = m + u$ lies $u + d/(n - 1)$ from the others' mean. Invert $T$ on the "
        "span of $Pu$ and $Pd$, with $s = u'Pu$, $c = u'Pd$ and $h = d'Pd$. The squared distance "
        "is the library's.",
        distance,
        formulas.left_out_squared_distance(square, cross, leverage, n),
        shown=sp.Symbol("D") ** 2,
    )
