"""The permutation tests of Ilagan and Falk, and the shortcuts that the library takes."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations, product

import numpy as np
import sympy as sp

from mixbias import detect
from mixbias.detect.permutation import formulas
from mixbias.detect.permutation.arrangements import Grid
from mixbias.detect.shuffling import skip_gaps
from mixbias.proofs.entries import Chapter
from mixbias.proofs.intervals import context, enclosed
from mixbias.proofs.steps import Step, equation, exact, identity, numerical

chapter = Chapter()
INDEPENDENT = (
    r"The $K$ p-values are independent and uniform for a random responder, and $0 < \alpha < 1$."
)
alpha, K, tau = sp.symbols("alpha K tau", positive=True)
POINTS = (4, 4, 4, 4, 4, 4, 7, 7)
TABLE_1 = {
    (1, 2, 3, 4, 1, 2, 3, 5): "-12.08",
    (4, 3, 2, 1, 1, 2, 3, 5): "-12.08",
    (1, 1, 2, 2, 3, 3, 4, 5): "-10.70",
}


@chapter.entry(
    "fiaf-threshold",
    "The threshold of Flag If All Flag",
    source="Ilagan and Falk, section 2.4",
    statement=r"Flagging a row when all $K$ p-values reach $\tau$ has sensitivity $1 - \alpha$.",
    assumptions=INDEPENDENT,
)
def _fiaf() -> Iterator[Step]:
    threshold = formulas.fiaf_threshold(1 - alpha, K)
    printed = 1 - (1 - alpha) ** (1 / K)
    yield identity("The library's threshold is the printed one.", threshold, printed, shown=tau)
    yield identity(
        r"Each p-value reaches it with chance $1 - \tau$, and all do with the product.",
        ((1 - formulas.fiaf_threshold(alpha, K)) ** K).subs(alpha, 1 - alpha),
        1 - alpha,
        shown=(1 - tau) ** K,
    )


@chapter.entry(
    "sias-threshold",
    "The threshold of Spare If All Spare",
    source="Ilagan and Falk, section 2.4",
    statement=r"Flagging a row when any of $K$ p-values reaches $\tau$ has sensitivity "
    r"$1 - \alpha$.",
    assumptions=INDEPENDENT,
)
def _sias() -> Iterator[Step]:
    threshold = formulas.sias_threshold(1 - alpha, K)
    text = "The library's threshold is the printed one."
    yield identity(text, threshold, alpha ** (1 / K), shown=tau)
    text = r"A row is spared only if each p-value is below it, which has chance $\tau$."
    yield identity(text, 1 - threshold**K, 1 - alpha, shown=1 - tau**K)


@chapter.entry(
    "table-1",
    "Permuting across point-scales changes the probability",
    source="Ilagan and Falk, Table 1",
    statement="The four log probabilities are as printed, and only permutations within a "
    "point-scale are sure to keep a row's probability.",
    assumptions="Six four-point and two seven-point items get independent fair binomial answers.",
)
def _table() -> Iterator[Step]:
    for row, printed in TABLE_1.items():
        chance = _binomial_chance(row)
        error = abs(context.ln(enclosed(chance)) - enclosed(sp.Rational(printed)))
        shown = equation(sp.Symbol("P"), chance)
        yield numerical(f"The logarithm for {row} rounds to {printed}.", error < 0.005, shown)
    impossible = (1, 2, 3, 4, 5, 1, 2, 3)
    yield exact(f"The row {impossible} is impossible.", _binomial_chance(impossible) == 0)
    first = next(iter(TABLE_1))
    within = product(set(permutations(first[:6])), permutations(first[6:]))
    yield exact(
        "All permutations of the first row within its point-scales are equally likely.",
        {_binomial_chance(four + seven) for four, seven in within} == {_binomial_chance(first)},
    )


@chapter.entry(
    "pwp-validity",
    "The within-scale p-value is valid",
    source="Ilagan and Falk, sections 2.2 and 2.5",
    statement=r"For a row that is exchangeable within each point-scale, the p-value is below "
    r"$\tau$ with chance at most $\tau$. So the sensitivity is at least the nominal one.",
    assumptions="Checked on small cases, not in general.",
)
def _validity() -> Iterator[Step]:
    orders = product(range(4), repeat=4)
    counted = ([sum(x <= own for x in values) for own in values] for values in orders)
    yield exact(
        "With four equally likely arrangements, it is so for every way in which a statistic can "
        "order or tie them.",
        all(map(_valid, counted)),
    )
    points = [4, 4, 4, 7, 7]
    others = [
        [1 + (n * n + n * m + m * m * (n % 3)) % 11 % top for m, top in enumerate(points)]
        for n in range(12)
    ]
    rows = [four + seven for four in permutations((1, 2, 4)) for seven in permutations((2, 6))]
    shares = [detect.pwp([row, *others], points, rng=0).pvalues[0] * len(rows) for row in rows]
    counts = [round(share) for share in shares]
    yield exact(
        "Give `detect.pwp` each of the 12 arrangements of the answers (1, 2, 4) and (2, 6) in "
        "turn, beside the same 12 other rows. It returns 1/12, 2/12, ..., 1, once each.",
        np.allclose(shares, counts) and sorted(counts) == list(range(1, len(rows) + 1)),
    )


@chapter.entry(
    "shared-permutations",
    "Sharing permutations keeps the test exact",
    source="The library's fast path",
    statement="Restricting a uniform permutation to a row's answered items gives a uniform one. "
    "Given all the arrangements in a grid of permutations, each is as likely to be the observed "
    "one.",
    assumptions="Checked on small cases, not in general.",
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
    for own, first, second in product(range(4), orders, orders):
        factors = np.array([first, first]), np.array([second, second])
        factors[0][own % 2] = factors[1][own // 2] = np.arange(3)
        sources = Grid(*factors, size=4, own=own).sources()
        seen[own].update(row[sources].tobytes() for row in orders)
    yield exact(
        "The second holds for every two-by-two grid on three items.",
        all(counts == seen[0] for counts in seen),
    )


@chapter.entry(
    "leave-one-out",
    "Leaving a row out needs no new factorization",
    source="The library's fast path",
    statement="The mean of the other rows, and the Mahalanobis distance from any point to them, "
    "follow from the whole sample's mean $m$ and inverse scatter matrix $P$, for any number of "
    "rows $n$ and of items.",
    assumptions="The scatter matrix can be inverted with and without the row $x$.",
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


def _binomial_chance(row: tuple[int, ...]) -> sp.Rational:
    pairs = zip(row, POINTS, strict=True)
    return sp.prod(sp.binomial(top - 1, answer - 1) / 2 ** (top - 1) for answer, top in pairs)


def _valid(counts: list[int]) -> bool:
    """Whether p-values of counts / n, each as likely, are at most j / n with chance <= j / n."""
    return all(count > position for position, count in enumerate(sorted(counts)))
