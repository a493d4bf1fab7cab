"""The exercises of notebooks 1 to 5."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

import mixbias as mb
from mixbias import proofs, thesis

from .checking import Hints, exercise, first_share, near, rounds_a_root

if TYPE_CHECKING:
    import pandas as pd
    import sympy as sp

    from mixbias.proofs.deriving import Derivable

WORDS = {"and", "or", "not", "abs", "sqrt"}


def bots_among(mean: float) -> mb.BiasCurve:
    honest = mb.Rounded(mb.Normal.from_summaries(10, mean=mean, var=1, cov=0.2), points=5)
    return mb.alpha_bias(honest, mb.Uniform(5, items=10))


@exercise("1.1", "a list of four pairs of answers from 1 to 5")
def negative_alpha(people: Sequence[tuple[int, int]]) -> Hints:
    if np.shape(people) != (4, 2) or not np.isin(people, range(1, 6)).all():
        raise ValueError
    if not near(own := mb.cronbach_alpha(people), 0, 1e-9):
        yield f"Their own alpha is {own:.2f}. Try a square, like `low`."
    if (pooled := mb.cronbach_alpha([*people, (2, 2), (2, 3), (3, 2), (3, 3)])) > -1e-9:
        yield f"The pooled alpha is {pooled:z.2f}. Which signs must the two gaps in means have?"


@exercise("1.2", "a share from 0 to 1")
def share_that_explains(share: float) -> Hints:
    return first_share(bots_among(1.5), 0.8, share)


@exercise("1.3", "a mean from 1 to 5")
def effects_cancel(mean: float) -> Hints:
    if not 1 <= mean <= 5:
        raise ValueError
    if not rounds_a_root(lambda near_mean: bots_among(near_mean)(0.1), float(mean), 2):
        bias = bots_among(float(mean))(0.1)
        way = "nearer to" if bias > 0 else "further from"
        yield f"With that mean the bias at 10% is {bias:+.4f}. Try one {way} the bots' mean of 3."


def valid_of_notebook_2() -> mb.Normal:
    return mb.Normal.from_summaries(10, mean=3, var=2, cov=0.5)


@exercise("2.1", "a Fraction between 0 and 1")
def crossing(share: Fraction) -> Hints:
    if not 0 < share < 1:
        raise ValueError
    curve = mb.alpha_bias(*thesis.TABLE_2_1["4"]._replace(mean_c=(5,)).normals())
    if not near(bias := curve(float(share)), 0, 1e-9):
        yield f"There alpha is still too {'high' if bias > 0 else 'low'}. The root is -b / a."


@exercise("2.2", "a number of items")
def fewest_reversed(count: int) -> Hints:
    def deflates(items: int) -> bool:
        scored = mb.Reversed(mb.StraightLining(5, items=10), list(range(items)), points=5)
        return mb.alpha_bias(valid_of_notebook_2(), scored).pattern == "-"

    if count < 1 or not deflates(count):
        yield "With that many reversed, straight-liners do not deflate alpha. Try each number."
    if any(map(deflates, range(1, count))):
        yield "Fewer will do."


@exercise("2.3", "a population of ten items")
def early_case_five(contaminant: mb.Population) -> Hints:
    curve = mb.alpha_bias(valid_of_notebook_2(), contaminant)
    if curve.case != "5":
        yield f"That is case {curve.case}. See Observations 1 and 5 for what case 5 needs."
    if curve.roots[0] >= 0.5:
        yield f"That is case 5, but it crosses at {curve.roots[0]:.2f}. Try smaller gaps."


@exercise("3.1", "a SymPy expression in p")
def opposed_populations(bias: sp.Expr) -> Hints:
    from sympy import sympify

    curve = mb.spearman_bias(mb.Normal([0, 20], np.eye(2)), mb.Normal([20, 0], np.eye(2)))
    for share in np.linspace(0, 1, 11):
        if not near(yours := float(sympify(bias).subs("p", share)), curve(share), 1e-9):
            yield f"Your {yours:.2f} at p = {share:.1f} is wrong. Item 2 needs its own `below`."


@exercise("3.2", "a normal population of two items")
def same_rho(contaminant: mb.Population) -> Hints:
    curve = mb.spearman_bias(mb.Normal([0, 0], [[1, -0.6], [-0.6, 1]]), contaminant)
    if not near(curve(1), 0, 1e-9):
        yield f"Its rho is {curve.value(1):.3f}, and that of V is {curve.baseline:.3f}."
    if curve.pattern != "-":
        yield f"The pattern is {curve.pattern}. Where should its mean lie, seen from V's?"


@exercise("3.3", "a correlation")
def yes_sayers(rho: float) -> Hints:
    from scipy import stats

    people = np.repeat([(0, 0), (0, 1), (1, 0), (1, 1), (1, 1)], [144, 36, 36, 9, 25], axis=0)
    if not near(rho, float(stats.spearmanr(*people.T).statistic), 0.0005):
        yield (
            "To three decimals, SciPy finds another value in such a sample. Give `spearman_bias` "
            "a table for each population, and read the curve's `value`, which allows for ties."
        )


def equivalent(condition: str, goal: str, *, given: str, names: str, statistic: Derivable) -> Hints:
    """Hints until `condition`, which may use only `names`, says the same as `goal`."""
    from mixbias.proofs.claims.parsing import parse_claim

    allowed = names.split(", ")
    used = set(re.findall(r"(?<![\d.])\b[A-Za-z_]\w*", condition)) - WORDS
    if others := sorted(used - set(allowed)):
        yield f"Write it with {names} alone. It may not use {', '.join(others)}."
    parse_claim(condition)  # So that a slip of typing is reported in the student's own words.
    for claim, fault in (
        (f"({condition}) implies ({goal})", "lets in too much"),
        (f"({goal}) implies ({condition})", "leaves something out"),
    ):
        try:
            point = proofs.check(f"{given} implies ({claim})", statistic=statistic).counterexample
        except mb.UndefinedError:
            yield "Your condition can divide by zero or take a negative root. Multiply that out."
            return
        if point:
            values = ", ".join(f"{name} = {point[name]}" for name in allowed)
            yield f"Your condition {fault}. Try it at {values}."


@exercise("4.1", "three whole numbers (a, b, c)")
def appendix_counterexample(numbers: tuple[int, int, int]) -> Hints:
    a, b, c = numbers
    if any(number % 1 for number in numbers):
        yield "Use whole numbers. Multiplying all three by a positive number changes no case."
    if not (0 < c < a and -2 * a < b < 0 and a + b + c <= 0 and b * b > a * c):
        yield "A counterexample must meet every one of the listed conditions."
    if mb.classify_cubic(a, b, c).case == "5":
        yield "That is in case 5."


@exercise("4.2", "a condition on b and c, as a string")
def missing_case(condition: str) -> Hints:
    goal = "pattern == '+-'"
    return equivalent(condition, goal, given="a == 0", names="b, c", statistic="spearman")


@exercise("4.3", "a condition on the summaries, as a string")
def random_responders_inflate(condition: str) -> Hints:
    given = "cov_c == 0 and var_c > 0 and gap_product == gap_square and 0 < cov_v < var_v"
    names = "var_v, cov_v, var_c, gap_square"
    goal = "pattern in ('+', '+-')"
    return equivalent(condition, goal, given=given, names=names, statistic="alpha")


BOTS = dict(zip(thesis.AlphaSet._fields, (10, 2, 1, 0.4, 3, 2, 0), strict=True))


@exercise("5.1", "a mean")
def boundary(mean: float) -> Hints:
    import pandas as pd

    sides = pd.DataFrame([BOTS | {"mean_v": float(mean) + step} for step in (-0.005, 0.005)])
    if (cases := list(mb.classify(sides)["case"])) != ["4", "3"]:
        yield (
            f"At .005 below that mean it is case {cases[0]}, and at .005 above it case {cases[1]}. "
            "Find where b is zero, below the bots' mean."
        )


@exercise("5.2", "a DataFrame of five alpha sets")
def one_of_each(sets: pd.DataFrame) -> Hints:
    cases = sorted(mb.classify(sets)["case"])
    for name in ("items", "mean_v", "var_v", "cov_v"):
        if (sets[name].astype(float) != BOTS[name]).any():
            yield f"Every row needs {name} = {BOTS[name]}."
    if cases != list("12345"):
        yield f"Your rows are in cases {', '.join(cases)}. Notebook 2 says what each case needs."


@exercise("5.3", "one Spearman set")
def wide_case_five(parameters: pd.Series | pd.DataFrame | thesis.SpearmanSet) -> Hints:
    import pandas as pd

    table = parameters if isinstance(parameters, pd.DataFrame) else pd.DataFrame([parameters])
    (row,) = mb.classify(table[list(thesis.SpearmanSet._fields)]).to_dict("records")
    if row["case"] != "5":
        yield f"That set is in case {row['case']}. `mb.find_case` searches for any case."
    if row["root2"] - row["root1"] < 0.5:
        yield f"It crosses at {row['root1']:.2f} and {row['root2']:.2f}, which is too close."
