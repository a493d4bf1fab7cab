"""The user's own questions: linear models, comparisons of two groups, and any function."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbias.arrays import Floats
from mixbias.audit.effect import Label
from mixbias.audit.measures import Measure, description, in_batches, spread
from mixbias.audit.scores import Scores, level_order
from mixbias.errors import InputError
from mixbias.statistics import RowFunction, Statistic, cohens_d
from mixbias.statistics.linear import least_squares
from mixbias.statistics.statistic import complete_rows
from mixbias.survey.spelling import counted, listed, shown

OWN = Label("statistic", "")
TableFunction = Callable[[pd.DataFrame, Floats], float]


class Hypotheses(NamedTuple):
    """The codebook's analyses, the columns that they read, and each comparison's two groups."""

    measures: list[Measure]
    variables: list[str]
    groups: dict[str, tuple[str, str]]


def hypotheses(scores: Scores) -> Hypotheses:
    analyses, found = scores.survey.codebook.analyses, Hypotheses([], [], {})
    for formula in dict.fromkeys(analyses.models):
        from mixbias.audit.formulas import model_matrix  # Its library takes a while to load.

        columns, variables = model_matrix(formula, scores)
        found.measures.append(_model(formula, columns))
        found.variables.extend(variables)
    for column in dict.fromkeys(analyses.compare):
        member, found.groups[column] = _two_groups(scores, column)
        found.measures.extend(_comparisons(scores, column, member, found.groups[column]))
        found.variables.append(column)
    return found


def _model(formula: str, columns: dict[str, Floats]) -> Measure:
    outcome, *terms = columns
    rows = np.column_stack(list(columns.values()))
    labels = [Label("intercept", outcome, "", formula)]
    for statistic in ("slope", "standardized_slope"):
        labels += [Label(statistic, outcome, term, formula) for term in terms]
    labels.append(Label("r_squared", outcome, "", formula))

    @np.errstate(all="ignore")
    def of_moments(mean: Floats, cov: Floats) -> Floats:
        intercept, slopes, explained = least_squares(mean, cov)
        sd = np.sqrt(cov.diagonal().T)
        return np.vstack([intercept, slopes, slopes * sd[1:] / sd[0], explained])

    def values(weights: Floats) -> Floats:
        return in_batches(of_moments, *complete_rows(rows, weights))

    sizes = spread(rows[:, 0]) / np.array([1, *map(spread, rows.T[1:])])
    return Measure(labels, columns, values, units=dict(zip(labels, sizes.tolist(), strict=False)))


def _two_groups(scores: Scores, column: str) -> tuple[Floats, tuple[str, str]]:
    """Each row's group as 0, 1 or NaN, and the groups' names."""
    values, names = scores.survey.variable(column), scores.survey.labels(column)
    known = values == values if values.dtype.kind == "f" else values != ""
    levels = sorted(set(values[known].tolist()), key=level_order)
    if len(levels) != 2:
        raise InputError(
            f"`compare` needs two groups, and {shown(column)} has {counted(len(levels), 'value')}: "
            f"{listed(levels) or 'none'}. List the others under [analyses.missing], or use a "
            f'model such as "scale ~ factor({column})".'
        )
    first, second = (str(names[values == level][0]) for level in levels)
    return np.where(known, values == levels[1], np.nan)[scores.people], (first, second)


def group_name(column: str, group: str) -> str:
    return f"{column} = {group}"


def _comparisons(
    scores: Scores, column: str, member: Floats, groups: tuple[str, str]
) -> Iterator[Measure]:
    for scale, score in scores.of_scales.items():
        for code, group in enumerate(groups):
            other = group_name(column, group)
            labels = [Label(statistic, scale, other) for statistic in ("group_mean", "group_sd")]
            yield description(labels, scale, np.where(member == code, score, np.nan))
        label, rows = Label("cohens_d", scale, column), np.column_stack([score, member])
        yield Measure(
            [label],
            {scale: score, group_name(column, groups[1]): member},
            partial(_one, cohens_d(y=0, group=1), rows),
            notes={label: f"The difference is {groups[1]} minus {groups[0]}."},
        )


def _one(statistic: Statistic, rows: Floats, weights: Floats) -> Floats:
    return statistic.estimates(rows, weights)[None]


def of_columns(statistic: Statistic, columns: dict[str, Floats]) -> Measure:
    """Any statistic of one scale's items, or of several scores."""
    rows, names = np.column_stack(list(columns.values())), list(columns)
    statistic.check_items(len(names))
    if statistic.columns is None:
        return Measure(
            [OWN], columns, partial(_one, statistic, rows), np.isfinite(rows).sum(axis=1) > 0
        )
    read = {names[place]: rows[:, place] for place in statistic.columns}
    return Measure([OWN], read, partial(_one, statistic, rows))


def of_table(function: object, table: pd.DataFrame) -> Measure:
    """The user's function of the scored table and weights."""
    if not callable(function) or isinstance(function, Statistic):
        raise InputError(
            "Name the scales that the statistic is of, or give a function of (table, weights)."
        )
    _check_weights_are_used(function, table)

    def of_places(rows: Floats, weights: Floats) -> object:
        return function(table.iloc[rows[:, 0].astype(int)].reset_index(drop=True), weights)

    places = np.arange(len(table), dtype=float)[:, None]
    return Measure([OWN], {"row": places[:, 0]}, partial(_one, RowFunction(of_places), places))


def _check_weights_are_used(function: TableFunction, table: pd.DataFrame) -> None:
    """A function that ignores them would pass the observed value off as the corrected one."""
    whole = function(table.copy(), np.ones(len(table)))  # Its own errors are best seen as they are.
    if np.ndim(whole):
        raise InputError(f"The function must return one number, not {str(whole)[:60]!r}.")
    half = np.random.default_rng(0).random(len(table)) < 0.5
    if whole == function(table.copy(), np.where(half, 1, 1e-9)) and whole != function(
        table[half].reset_index(drop=True), np.ones(half.sum())
    ):
        raise InputError("The function ignores its weights, so it cannot be corrected. Use them.")
