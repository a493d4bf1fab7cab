"""The codebook's analyses: linear models, and comparisons of two groups."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats
from mixbias.audit.effect import Label
from mixbias.audit.measures import Measure, description, estimator, in_batches, spread
from mixbias.audit.scores import Scores, level_order
from mixbias.errors import InputError
from mixbias.statistics import cohens_d
from mixbias.statistics.linear import least_squares
from mixbias.statistics.statistic import complete_rows
from mixbias.survey.spelling import counted, listed, shown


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

    outcome_sd = spread(columns[outcome])
    units = {labels[0]: outcome_sd}
    for term in terms:
        units[Label("slope", outcome, term, formula)] = outcome_sd / spread(columns[term])
    return Measure(labels, columns, values, units=units)


def _two_groups(scores: Scores, column: str) -> tuple[Floats, tuple[str, str]]:
    """Each row's group as 0, 1 or NaN, and the groups' names."""
    values, names = scores.survey.variable(column), scores.survey.labels(column)
    known = ~np.isnan(values.astype(float)) if values.dtype.kind == "f" else values != ""
    levels = sorted(set(values[known].tolist()), key=level_order)
    if len(levels) != 2:
        raise InputError(
            f"`compare` needs two groups, and {shown(column)} has {counted(len(levels), 'value')}: "
            f"{listed(levels) or 'none'}. List the others under [analyses.missing], or use a "
            f'model such as "scale ~ factor({column})".'
        )
    first, second = (str(names[values == level][0]) for level in levels)
    return np.where(known, values == levels[1], np.nan)[scores.respondent], (first, second)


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
            estimator(cohens_d(y=0, group=1), rows),
            notes={label: f"The difference is {groups[1]} minus {groups[0]}."},
        )
