"""Why the permutation tests of Ilagan and Falk flag random responders at the nominal rate."""

from collections.abc import Iterator

import sympy as sp

from mixbias.detect.permutation import formulas
from mixbias.proofs.entries import EntryGroup
from mixbias.proofs.steps import Step, assumed, decided, identity

group = EntryGroup()
NULL = (
    "A random responder's answers are exchangeable within each point-scale, independent between "
    "point-scales, and independent of the other rows."
)
alpha, K, tau = sp.symbols("alpha K tau", positive=True)
FORMULAS = "detect.permutation.formulas"


@group.entry(
    "pwp-validity",
    "The within-scale p-value is valid",
    source="Ilagan and Falk, sections 2.1, 2.2 and 2.5",
    statement=r"For any statistic, any ties and any number of items, a random responder's p-value "
    r"is at most $\tau$ with chance at most $\tau$. So the sensitivity is at least the nominal "
    "one. With one point-scale this is L1P1.",
    assumptions=f"{NULL} The statistic treats the $N$ arrangements alike, the row's own included.",
)
def _validity() -> Iterator[Step]:
    yield assumed(
        "Fix the other rows and the $N$ arrangements that are compared. By exchangeability, each "
        "of them is as likely to be the observed one, whether they are all that there are or "
        "were drawn at random."
    )
    m, n, new_m, new_n, t, top, N = sp.symbols("m n m' n' T T_max N")
    small = sp.Eq(new_m, m + 1) & (t <= top)
    counted = sp.Equivalent(t <= top, sp.Eq(new_n, n + 1)) & (new_n >= n)
    yield decided(
        r"Call an arrangement small if its p-value is at most $\tau$, and let $T_{max}$ be the "
        "largest statistic of a small one. Go through the arrangements, counting the $m$ small "
        r"ones and the $n$ with a statistic $T \le T_{max}$. Both counts start at 0, and each "
        r"arrangement keeps $m \le n$.",
        sp.Implies(m <= n, new_m <= new_n),
        given=(small | sp.Eq(new_m, m)) & counted,
    )
    yield decided(
        r"At the end, $n/N$ is the p-value of the small arrangement with $T_{max}$, and $m/N$ is "
        "the chance of a small one. That bound holds whatever was fixed, and so on average.",
        sp.Implies((m <= n) & (n / N <= tau), m / N <= tau),
        given=N >= 1,
    )


@group.entry(
    "mcp-validity",
    "Testing only the most common point-scale is valid",
    source="Ilagan and Falk, section 2.3",
    statement="The items of one point-scale are exchangeable by themselves, so L1P1 on them has a "
    "valid p-value, and MCP has at least the nominal sensitivity.",
    assumptions=f"{NULL} The questionnaire chooses the point-scale, and the answers do not.",
    cites=("pwp-validity",),
)
def _most_common() -> Iterator[Step]:
    yield assumed(
        "The null hypothesis covers each point-scale by itself, so `pwp-validity` applies to the "
        "items of the most common one."
    )
    spared, threshold = sp.Symbol("P"), formulas.fiaf_threshold(1 - alpha, sp.S.One)
    yield decided(
        "So a random responder is spared with a chance $P$ of at most the library's threshold for "
        "one test, and flagged with at least the nominal one.",
        sp.Implies(spared <= threshold, 1 - spared >= 1 - alpha),
    )


@group.entry(
    "independent-pvalues",
    "The point-scales' p-values are independent",
    source="Ilagan and Falk, section 2.4",
    statement="Given the other rows, a random responder's $K$ p-values are independent. So the "
    r"chance that all reach $\tau$ is at least $(1 - \tau)^K$, and that none does at most "
    r"$\tau^K$.",
    assumptions=f"{NULL} Each point-scale has its own permutations.",
    cites=("pwp-validity",),
)
def _independence() -> Iterator[Step]:
    yield assumed(
        "Given the other rows, each p-value is a function of one point-scale's answers and "
        "permutations, and functions of independent variables are independent. Chances that "
        "concern different point-scales therefore multiply."
    )
    so_far, bound, chance = sp.symbols("P B q")
    valid = (chance >= 0) & (chance <= tau) & (tau <= 1) & (so_far >= 0) & (bound >= 0)
    yield decided(
        r"Add a point-scale whose p-value is below $\tau$ with chance $q \le \tau$. If the chance "
        r"$P$ that all reach $\tau$ was at least $B$, it stays so for $(1 - \tau)B$.",
        sp.Implies(so_far >= bound, so_far * (1 - chance) >= bound * (1 - tau)),
        given=valid,
    )
    yield decided(
        "Likewise for the chance that none does. Both bounds follow by induction, and they do not "
        "depend on the other rows.",
        sp.Implies(so_far <= bound, so_far * chance <= bound * tau),
        given=valid,
    )


@group.entry(
    "fiaf-threshold",
    "The threshold of Flag If All Flag",
    source="Ilagan and Falk, section 2.4",
    statement=r"Flagging a row when all $K$ p-values reach $\tau$ has a sensitivity of at least "
    r"$1 - \alpha$.",
    assumptions=r"$0 < \alpha < 1$.",
    cites=("independent-pvalues",),
    covers=(f"{FORMULAS}.fiaf_threshold",),
)
def _fiaf() -> Iterator[Step]:
    threshold = formulas.fiaf_threshold(1 - alpha, K)
    printed = 1 - (1 - alpha) ** (1 / K)
    yield identity("The library's threshold is the printed one.", threshold, printed, shown=tau)
    sensitivity = sp.Symbol("s", positive=True)
    yield identity(
        "The bound on the chance that all reach it is then the nominal sensitivity.",
        ((1 - formulas.fiaf_threshold(sensitivity, K)) ** K).subs(sensitivity, 1 - alpha),
        1 - alpha,
        shown=(1 - tau) ** K,
    )


@group.entry(
    "sias-threshold",
    "The threshold of Spare If All Spare",
    source="Ilagan and Falk, section 2.4",
    statement=r"Flagging a row when any of $K$ p-values reaches $\tau$ has a sensitivity of at "
    r"least $1 - \alpha$.",
    assumptions=r"$0 < \alpha < 1$.",
    cites=("independent-pvalues",),
    covers=(f"{FORMULAS}.sias_threshold",),
)
def _sias() -> Iterator[Step]:
    threshold = formulas.sias_threshold(1 - alpha, K)
    text = "The library's threshold is the printed one."
    yield identity(text, threshold, alpha ** (1 / K), shown=tau)
    text = "A row is spared only if none reaches it, so the bound on the sensitivity is:"
    yield identity(text, 1 - threshold**K, 1 - alpha, shown=1 - tau**K)


@group.entry(
    "one-point-scale",
    "On one point-scale the four methods are L1P1",
    source="Ilagan and Falk, section 2.2",
    statement="With one point-scale, MCP, FIAF, SIAS and PWP each permute all of the items "
    r"together and flag a p-value that reaches $\alpha$. `methods-reduce` runs the library's.",
)
def _one_scale() -> Iterator[Step]:
    yield assumed(
        "By their definitions, all four then make L1P1's one test, and MCP and PWP use its "
        "threshold."
    )
    yield identity(
        "At $K = 1$ so do FIAF and SIAS.",
        sp.Matrix(
            [x(1 - alpha, sp.S.One) for x in (formulas.fiaf_threshold, formulas.sias_threshold)]
        ),
        sp.Matrix([alpha, alpha]),
        shown=sp.Matrix(sp.symbols("tau_FIAF tau_SIAS")),
    )
