"""The curves that go beyond the thesis: Pearson's r, and rho and tau-b with ties."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product

import sympy as sp

from mixbias.bias import formulas
from mixbias.populations.numbers import Number
from mixbias.proofs import derivations
from mixbias.proofs.derivations import mixed
from mixbias.proofs.entries import Chapter
from mixbias.proofs.notation import p
from mixbias.proofs.steps import HIDDEN, Step, decided, equation, exact, identity

chapter = Chapter()
SOURCE = "Beyond the thesis"
WEIGHTS = {"V": mixed(sp.S.One, sp.S.Zero), "C": mixed(sp.S.Zero, sp.S.One)}
Row = tuple[int, int]
top, bottom, t_1, t_2, q = sp.symbols("N D t_1 t_2 Q")


@chapter.entry(
    "pearson",
    "Pearson's r of a mixture",
    source=SOURCE,
    statement=r"Pearson's r of the mixture is $N / \sqrt{D}$, where $N$ is its covariance and $D$ "
    "the product of its variances, each given by Lemma 2.0.1.",
    assumptions="Both variables vary in the mixture.",
)
def _pearson() -> Iterator[Step]:
    valid, contaminant = (
        [sp.symbols(f"sigma_11{name} sigma_12{name}"), sp.symbols(f"sigma_12{name} sigma_22{name}")]
        for name in "VC"
    )
    gaps = sp.symbols("Delta_1 Delta_2")

    def covariance(i: int, j: int) -> sp.Expr:
        general = sp.symbols("sigma_ijV sigma_ijC Delta_i Delta_j")
        values = valid[i][j], contaminant[i][j], gaps[i], gaps[j]
        return derivations.item_covariance().subs(dict(zip(general, values, strict=True)))

    library = formulas.mixed_pearson(p, valid, contaminant, gaps)
    for text, found, derived, name in (
        ("numerator is the derived covariance", library.top, covariance(0, 1), top),
        ("$D$ is the derived product", library.bottom, covariance(0, 0) * covariance(1, 1), bottom),
    ):
        yield identity(f"The library's {text}.", found, derived, shown=equation(name, found))


@chapter.entry(
    "spearman-with-ties",
    "Spearman's rho with midranks",
    source=SOURCE,
    statement=r"The correlation of midranks is $(12Q - 3) / \sqrt{(1 - t_1)(1 - t_2)}$. Here $Q$ "
    "is the chance that a pair lies below one fresh draw of each margin, a tie counting half, and "
    "$t$ the chance that three draws of a variable are equal. In a mixture each is a cubic in $p$.",
    assumptions="Each variable takes finitely many values, and more than one.",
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
    yield identity(
        "Its part of the mean square telescopes too, to $1/3 - t/12$.",
        f * middle**2,
        ((below + f) ** 3 - below**3) / 3 - f**3 / 12,
    )
    # Q is the mean of (1 - G1)(1 - G2), which is the mean of G1 G2 since each has mean 1/2.
    covariance = q - sp.S.Half**2
    variances = [sp.Rational(1, 3) - t / 12 - sp.S.Half**2 for t in (t_1, t_2)]
    yield identity(
        "$Q$ is the mean of $(1 - G_1)(1 - G_2)$, and so of $G_1 G_2$. The covariance, and the "
        "product of the variances, scaled by 12 and 144, are the library's two parts.",
        sp.Matrix(formulas.mixed_spearman(p, q, (t_1, t_2))),
        sp.Matrix([12 * covariance, sp.factor(144 * sp.prod(variances))]),
        shown=sp.Matrix([top, bottom]),
    )
    yield _mixture_step(formulas.mixed_spearman, 3, "Three")


@chapter.entry(
    "kendall-tau-b",
    "Kendall's tau-b",
    source=SOURCE,
    statement=r"Tau-b is $(4Q - 1) / \sqrt{(1 - t_1)(1 - t_2)}$. Here $Q$ is the chance that one "
    "pair lies below another, a tie counting half, and $t$ the chance that two draws of a "
    "variable are equal. In a mixture each is a quadratic in $p$.",
    assumptions="Both variables vary in the mixture.",
)
def _kendall() -> Iterator[Step]:
    h_1, h_2 = sp.symbols("H_1 H_2")
    concordance = sp.expand((2 * h_1 - 1) * (2 * h_2 - 1)).subs(h_1 * h_2, q)
    yield identity(
        "Let $H$ be 1, 1/2 or 0 as the first draw is lower, tied or higher. The sign of the "
        "difference is $2H - 1$, and by symmetry $H$ has mean 1/2. The mean product of the two "
        "signs, and the product of their mean squares, are the library's two parts.",
        sp.Matrix(formulas.mixed_kendall(p, q, (t_1, t_2))),
        sp.Matrix([concordance.subs({h_1: sp.S.Half, h_2: sp.S.Half}), (1 - t_1) * (1 - t_2)]),
        shown=sp.Matrix([top, bottom]),
    )
    yield _mixture_step(formulas.mixed_kendall, 2, "Two")


@chapter.entry(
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
        ties = [_chances(samples, draws, _all_equal(m)) for m in (0, 1)]
        ratio = formula(share, _chances(samples, draws, _below_both), ties)
        agrees = sp.S(ratio.top) / sp.sqrt(ratio.bottom) == counted
        yield exact(text, agrees, equation(sp.Symbol(name), counted))


@chapter.entry(
    "crossings",
    "A curve crosses a level at the roots of a polynomial",
    source=SOURCE,
    statement="The polynomial whose roots the library isolates has the sign of the statistic "
    "minus the level. For correlations of one sign it compares their squares.",
    assumptions="The statistic has parts $N$ and $D$, the level has $n$ and $d$, and both $D$ "
    "and $d$ are positive.",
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


@chapter.entry(
    "turning-points",
    "A curve turns at the roots of a polynomial",
    source=SOURCE,
    statement="The polynomial from which the library finds the largest bias has the sign of the "
    "statistic's slope.",
    assumptions="The statistic has parts $N$ and $D$, and $D$ is positive.",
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


def _chances(
    samples: Sequence[list[Row]], draws: int, event: Callable[..., Fraction], *chosen: list[Row]
) -> Number:
    """Return the mean of `event` over rows drawn from each sequence of the samples."""
    if len(chosen) < draws:
        return [_chances(samples, draws, event, *chosen, sample) for sample in samples]
    values = [event(*rows) for rows in product(*chosen)]
    return sum(values, Fraction(0)) / len(values)


def _below(x: int, y: int) -> Fraction:
    return Fraction((x < y) + (x <= y), 2)


def _below_both(row: Row, *others: Row) -> Fraction:
    return _below(row[0], others[0][0]) * _below(row[1], others[-1][1])


def _all_equal(variable: int) -> Callable[..., Fraction]:
    return lambda *rows: Fraction(len({row[variable] for row in rows}) == 1)
