"""The curves that go beyond the thesis: rho and tau-b with ties, and where a curve turns."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product

import sympy as sp

from mixbias.bias import formulas
from mixbias.populations.numbers import Number
from mixbias.proofs.definitions import mixed
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.notation import p
from mixbias.proofs.steps import HIDDEN, Step, decided, equation, exact, identity

group = EntryGroup()
SOURCE = "Beyond the thesis"
WEIGHTS = {"V": mixed(sp.S.One, sp.S.Zero), "C": mixed(sp.S.Zero, sp.S.One)}
Row = tuple[int, int]
top, bottom, t_1, t_2, q = sp.symbols("N D t_1 t_2 Q")


@group.entry(
    "spearman-with-ties",
    "Spearman's rho with midranks",
    source=SOURCE,
    statement=r"The correlation of midranks is $(12Q - 3) / \sqrt{(1 - t_1)(1 - t_2)}$. Here $Q$ "
    "is the chance that a pair lies below one fresh draw of each margin, a tie counting half, and "
    "$t$ the chance that three draws of a variable are equal. In a mixture each is a cubic in $p$.",
    assumptions="Each variable takes finitely many values, and more than one.",
    covers=("bias.formulas.mixed_spearman",),
)
def _spearman() -> Iterator[Step]:
    below, f = sp.symbols("F f")
    middle = below + f / 2
    yield identity(
        "A value of probability $f$ with probability $F$ below it has midrank $G = F + f/2$. Its "
        "part of the mean telescopes, so $G$ has mean 1/2 however many values there are.",
        f * middle,
        ((below + f) ** 2 - below**2) / 2,
    )
    cubes = ((below + f) ** 3 - below**3) / 3
    yield identity(
        "Its part of the mean square telescopes too, apart from a multiple of $f^3$, whose sum "
        "is $t$.",
        f * middle**2,
        cubes - f**3 / 12,
    )
    # Q is the mean of (1 - G1)(1 - G2), which is the mean of G1 G2 since each has mean 1/2.
    whole = {below: 0, f: 1}
    mean, leftover = (f * middle).subs(whole), sp.cancel((f * middle**2 - cubes) / f**3)
    covariance = q - mean**2
    variances = [cubes.subs(whole) + leftover * t - mean**2 for t in (t_1, t_2)]
    yield identity(
        "$Q$ is the mean of $(1 - G_1)(1 - G_2)$, and so of $G_1 G_2$. The covariance, and the "
        "product of the variances, scaled by 12 and 144, are the library's two parts.",
        sp.Matrix(formulas.mixed_spearman(p, q, (t_1, t_2))),
        sp.Matrix([12 * covariance, sp.factor(144 * sp.prod(variances))]),
        shown=sp.Matrix([top, bottom]),
    )
    yield _mixture_step(formulas.mixed_spearman, 3, "Three")


@group.entry(
    "kendall-tau-b",
    "Kendall's tau-b",
    source=SOURCE,
    statement=r"Tau-b is $(4Q - 1) / \sqrt{(1 - t_1)(1 - t_2)}$. Here $Q$ is the chance that one "
    "pair lies below another, a tie counting half, and $t$ the chance that two draws of a "
    "variable are equal. In a mixture each is a quadratic in $p$.",
    assumptions="Both variables vary in the mixture.",
    covers=("bias.formulas.mixed_kendall", "bias.formulas.over_draws"),
)
def _kendall() -> Iterator[Step]:
    # The chance of each pair of signs of the two differences. Swapping the draws negates both.
    concordant, discordant, first, second = sp.symbols("P_c P_d P_1 P_2")
    halves = {(1, 1): concordant, (1, -1): discordant, (0, 1): first, (1, 0): second}
    chances = {(s * x, s * y): chance / 2 for (x, y), chance in halves.items() for s in (1, -1)}
    chances[0, 0] = 1 - sum(chances.values())

    def mean(score: Callable[[int, int], object]) -> sp.Expr:
        return sum(chance * score(x, y) for (x, y), chance in chances.items())

    below = mean(lambda x, y: sp.S(_below(0, x) * _below(0, y)))
    ties = mean(lambda x, y: int(x == 0)), mean(lambda x, y: int(y == 0))
    yield identity(
        "Two draws are concordant, discordant, tied on the first variable alone, on the second "
        "alone, or on both. Sum over these for $Q$, $t_1$ and $t_2$. The library's two parts are "
        "then tau-b's: the mean product of the differences' signs, and the product of the signs' "
        "mean squares.",
        sp.Matrix(formulas.mixed_kendall(p, below, ties)),
        sp.Matrix([mean(lambda x, y: x * y), mean(lambda x, y: x * x) * mean(lambda x, y: y * y)]),
        shown=sp.Matrix([top, bottom]),
    )
    yield _mixture_step(formulas.mixed_kendall, 2, "Two")


@group.entry(
    "pooled-ranks",
    "The rank formulas on a pooled sample",
    source=SOURCE,
    statement="On two small tied samples, the formulas for a mixture give the rho and tau-b that "
    "ranking and counting give for the pooled sample.",
)
def _pooled() -> Iterator[Step]:
    samples = [(1, 1), (1, 2), (2, 2), (3, 2), (3, 3)], [(1, 3), (2, 1), (2, 2)]
    rows = [*samples[0], *samples[1]]
    share = Fraction(len(samples[1]), len(rows))
    listing = f"The valid rows are {samples[0]} and the contaminating rows {samples[1]}."
    ranks = [[sum(_below(other[m], row[m]) for other in rows) for row in rows] for m in (0, 1)]
    centred = [[rank - Fraction(len(rows), 2) for rank in column] for column in ranks]
    signs = [[2 * _below(x[m], y[m]) - 1 for x, y in product(rows, repeat=2)] for m in (0, 1)]
    for text, name, formula, draws, scores in (
        (f"{listing} Correlate the midranks.", "rho", formulas.mixed_spearman, 3, centred),
        ("Count concordant and tied pairs.", "tau_b", formulas.mixed_kendall, 2, signs),
    ):
        first, second = map(sp.Matrix, scores)
        counted = first.dot(second) / (first.norm() * second.norm())
        ties = [_probabilities(samples, draws, _all_equal(m)) for m in (0, 1)]
        ratio = formula(share, _probabilities(samples, draws, _below_both), ties)
        agrees = sp.S(ratio.top) / sp.sqrt(ratio.bottom) == counted
        yield exact(text, agrees, equation(sp.Symbol(name), counted))


@group.entry(
    "crossings",
    "A curve crosses a level at the roots of a polynomial",
    source=SOURCE,
    statement="The polynomial whose roots the library isolates has the sign of the statistic "
    "minus the level. For correlations of one sign it compares their squares.",
    assumptions="The statistic has parts $N$ and $D$, the level has $n$ and $d$, and both $D$ "
    "and $d$ are positive.",
    covers=("bias.formulas.level_gap", "bias.formulas.squared"),
)
def _crossings() -> Iterator[Step]:
    n, d = sp.symbols("n d")
    statistic, level = formulas.Ratio(top, bottom), formulas.Ratio(n, d)
    gap = formulas.level_gap(statistic, level)
    yield identity("For alpha:", top / bottom - n / d, gap / (bottom * d))
    squares = formulas.level_gap(formulas.squared(statistic), formulas.squared(level))
    r, s = top / sp.sqrt(bottom), n / sp.sqrt(d)
    yield identity("For a correlation:", r**2 - s**2, squares / (bottom * d))
    r, s = sp.symbols("r s")
    yield decided(
        "Squaring keeps the order of two correlations of one sign, or reverses it.",
        sp.Implies(r * s > 0, sp.Equivalent(r > s, r * (r**2 - s**2) > 0)),
    )


@group.entry(
    "turning-points",
    "A curve turns at the roots of a polynomial",
    source=SOURCE,
    statement="The polynomial from which the library finds the largest bias has the sign of the "
    "statistic's slope.",
    assumptions="The statistic has parts $N$ and $D$, and $D$ is positive.",
    covers=("bias.formulas.slope_sign",),
)
def _turning_points() -> Iterator[Step]:
    n, d = sp.Function("N")(p), sp.Function("D")(p)
    parts = formulas.Ratio(n, d), formulas.Ratio(n.diff(p), d.diff(p))
    for text, rooted, statistic, positive in (
        ("For alpha:", False, n / d, d**2),
        ("For a correlation:", True, n / sp.sqrt(d), 2 * d * sp.sqrt(d)),
    ):
        slope = formulas.slope_sign(*parts, rooted) / positive
        yield identity(text, statistic.diff(p), slope, shown=sp.Derivative(statistic, p))


def _mixture_step(formula: Callable[..., formulas.Ratio], draws: int, count: str) -> Step:
    """Check a rank formula on tables of symbols against its value for a single population."""
    tables = [_nested(draws, name) for name in ("Q_", "t_1", "t_2")]
    means = [
        sum(
            sp.prod(WEIGHTS[part] for part in parts) * sp.Symbol(name + "".join(parts))
            for parts in product("VC", repeat=draws)
        )
        for name in ("Q_", "t_1", "t_2")
    ]
    return identity(
        f"{count} draws from the mixture each come from $C$ with chance $p$, independently. The "
        "library weights its tables of chances in just this way.",
        sp.Matrix(formula(p, tables[0], tables[1:])),
        sp.Matrix(formula(p, means[0], means[1:])),
        shown=HIDDEN,
    )


def _nested(draws: int, name: str) -> Number:
    return [_nested(draws - 1, name + part) for part in "VC"] if draws else sp.Symbol(name)


def _probabilities(
    samples: Sequence[list[Row]], draws: int, event: Callable[..., Fraction], *chosen: list[Row]
) -> Number:
    """Return the mean of `event` over rows drawn from each sequence of the samples."""
    if len(chosen) < draws:
        return [_probabilities(samples, draws, event, *chosen, sample) for sample in samples]
    values = [event(*rows) for rows in product(*chosen)]
    return sum(values, Fraction(0)) / len(values)


def _below(x: int, y: int) -> Fraction:
    return Fraction((x < y) + (x <= y), 2)


def _below_both(row: Row, *others: Row) -> Fraction:
    return _below(row[0], others[0][0]) * _below(row[1], others[-1][1])


def _all_equal(variable: int) -> Callable[..., Fraction]:
    return lambda *rows: Fraction(len({row[variable] for row in rows}) == 1)
