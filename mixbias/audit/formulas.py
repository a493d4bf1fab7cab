"""From a model's formula to its outcome and terms. A formula can do arithmetic, but run no code."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula  # type: ignore[import-untyped]
from formulaic.errors import FormulaicError  # type: ignore[import-untyped]

from mixbias.arrays import Floats
from mixbias.audit.scores import Scores, level_order
from mixbias.errors import InputError
from mixbias.survey.spelling import shown

MOST_TERMS = 100
FUNCTIONS = ("log", "exp", "sqrt", "center", "scale", "factor", "C", "I")
ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.USub)
QUOTED = r"`([^`]*)`"
FORM = 'Write it as "outcome ~ a + b + a:b", with backticks around a name such as `my age`.'


class ModelMatrix(NamedTuple):
    """The outcome and then each term, NaN in an incomplete row; and the variables that they use."""

    columns: dict[str, Floats]
    variables: list[str]


def model_matrix(formula: str, scores: Scores) -> ModelMatrix:
    """Read a formula as R's `lm` does. Text is a factor, whose first level is the reference."""
    try:
        return _model_matrix(formula, scores)
    except (InputError, FormulaicError, SyntaxError) as error:
        cause = str(error) if isinstance(error, InputError) else f"{_first_line(error)} {FORM}"
        raise InputError(f"The model {shown(formula)} cannot be fitted. {cause}") from error


def _first_line(error: Exception) -> str:
    return re.split(r"\n|(?<=\.) ", str(error))[0].rstrip(".") + "."


def _model_matrix(formula: str, scores: Scores) -> ModelMatrix:
    # R writes a power with ^, which inside I() would be Python's exclusive or.
    powers = re.sub(r"`[^`]*`|\^", lambda found: "**" if found[0] == "^" else found[0], formula)
    parsed: Any = Formula(powers)
    sides = [getattr(parsed, side, None) for side in ("lhs", "rhs")]
    if not all(isinstance(side, SimpleFormula) for side in sides) or len(parsed.lhs) != 1:
        raise InputError(f"It needs one outcome, and fixed effects only. {FORM}")
    if len(parsed.rhs) < 2 or parsed.rhs[0] != "1":
        raise InputError("It needs its intercept and at least one predictor.")
    _check_size(len(parsed.rhs) - 1)
    factors = [factor for term in (*parsed.lhs, *parsed.rhs) for factor in term.factors]
    variables = list(dict.fromkeys(name for factor in factors for name in _variables(factor)))
    table = pd.DataFrame({name: scores.variable(name) for name in variables}).replace({"": None})
    complete = table.notna().all(axis=1)
    if not complete.any():
        raise InputError("No row has all of its variables.")
    functions = _functions(complete, len(scores.survey))
    for name in table.select_dtypes(exclude="number"):
        table[name] = functions["factor"](table[name])
    with np.errstate(all="ignore"):
        outcome, terms = parsed.get_model_matrix(table, context=functions, na_action="ignore")
    if any(kind.value != "numerical" for kind, _ in outcome.model_spec.encoder_state.values()):
        raise InputError("Its outcome must be numbers. Code two categories as 0 and 1.")
    _check_size(terms.shape[1] - 1)
    if outcome.columns[0] in terms.columns or terms.shape[1] < 2:
        raise InputError("It needs predictors that vary, and none may be the outcome.")
    columns = {}
    for name, values in (*outcome.items(), *terms.iloc[:, 1:].items()):
        columns[name] = np.where(complete, values.to_numpy(float), np.nan)
        if (bad := np.flatnonzero(complete & ~np.isfinite(columns[name]))).size:
            row = scores.survey.rows[scores.respondent[bad[0]]]
            raise InputError(f"{shown(name)} is not a finite number in row {row:,}.")
    return ModelMatrix(columns, variables)


def _check_size(terms: int) -> None:
    if terms > MOST_TERMS:
        raise InputError(f"It has {terms:,} terms, and the limit is {MOST_TERMS}.")


def _variables(factor: Any) -> Iterator[str]:
    if factor.eval_method.value == "lookup":
        yield factor.expr
    elif factor.eval_method.value == "python":
        yield from re.findall(QUOTED, factor.expr)
        yield from _names(ast.parse(re.sub(QUOTED, " (0) ", factor.expr).strip(), mode="eval").body)


def _names(node: ast.AST) -> Iterator[str]:
    """The variables in an expression, which must be nothing but arithmetic and `FUNCTIONS`."""
    match node:
        case ast.Name(name):
            yield name
        case ast.Constant(int() | float()):
            pass
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            yield from _names(argument)
        case ast.BinOp(_, ast.Pow(), power) if not _is_small(power):
            raise InputError("A power must be a plain number, of at most 10.")
        case _ if isinstance(node, ARITHMETIC):
            for part in ast.iter_child_nodes(node):
                yield from _names(part)
        case _:
            raise InputError(
                f"A term may use + - * / ^ and {', '.join(FUNCTIONS)} of one value, and nothing "
                "else. Inside them, put backticks around a name with a dot or a space."
            )


def _is_small(node: ast.AST) -> bool:
    number = ast.unparse(node)
    return bool(re.fullmatch(r"-?[\d.]+", number)) and abs(float(number)) <= 10


def _functions(complete: pd.Series[bool], respondents: int) -> dict[str, Callable[[Any], Any]]:
    """Means, SDs and levels are those of the whole sample, so all samples share their units."""

    def factor(values: Any) -> Any:
        levels = sorted(set(values[complete]), key=level_order)
        if len(levels) > MOST_TERMS:
            raise InputError(f"{shown(str(values.name))} has {len(levels):,} different values.")
        coded = values.where(complete).astype(pd.CategoricalDtype(levels))
        return coded.cat.rename_categories(lambda it: it if isinstance(it, str) else f"{it:.15g}")

    def center(values: Any) -> Any:
        return values - values[:respondents].mean()

    def scale(values: Any) -> Any:
        return center(values) / values[:respondents].std()

    return {"factor": factor, "C": factor, "center": center, "scale": scale, "sqrt": np.sqrt}
