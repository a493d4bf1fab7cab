"""The kinds of parameter set that a table can hold, and the columns that give each."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mixbias.bias import alpha_sets, coefficient_sets, spearman_sets
from mixbias.bias.alpha_sets import AlphaColumns, MeanLists
from mixbias.bias.batch import BadRows, Parameter
from mixbias.bias.cells import product, read_column, read_lists
from mixbias.bias.thesis import AlphaSet, SpearmanSet
from mixbias.errors import InputError
from mixbias.populations.numbers import Array, Number

SHARE = "p"
LISTS = ("mean_v", "mean_c")
# What may replace a variance, and for a covariance.
SUBSTITUTES = {"var": ("sd",), "cov": ("cor", "corr", "r")}


class SetBatch(NamedTuple):
    """Some rows of a table: each parameter, and the correlations that covariances came from."""

    columns: dict[str, Number]
    correlations: dict[str, Parameter]


class SetKind(NamedTuple):
    """A kind of set: its parameters, what can be wrong with them, and their result columns."""

    fields: tuple[str, ...]
    faults: Callable[[SetBatch], Iterable[BadRows]]
    results: Callable[[SetBatch, Parameter | None], dict[str, Array]]


def _alpha(batch: SetBatch) -> AlphaColumns:
    return AlphaColumns(**batch.columns)


def _spearman_results(batch: SetBatch, share: Parameter | None) -> dict[str, Array]:
    correlations = [batch.correlations.get(name) for name in ("cov_v", "cov_c")]
    return spearman_sets.results(list(batch.columns.values()), correlations, share)


def _coefficient_results(batch: SetBatch, share: Parameter | None) -> dict[str, Array]:
    return coefficient_sets.results(list(batch.columns.values()), share)


ALPHA = SetKind(
    AlphaSet._fields,
    lambda batch: alpha_sets.faults(_alpha(batch)),
    lambda batch, share: alpha_sets.results(_alpha(batch), share),
)
SPEARMAN = SetKind(
    SpearmanSet._fields,
    lambda batch: spearman_sets.faults(list(batch.columns.values())),
    _spearman_results,
)
CUBIC = SetKind(("a", "b", "c"), lambda batch: (), _coefficient_results)
QUADRATIC = SetKind(("a", "b"), lambda batch: (), _coefficient_results)


def spellings(field: str) -> list[str]:
    """A parameter's name, and then those of its substitutes."""
    stem, _, side = field.partition("_")
    return [field, *(f"{other}_{side}" for other in SUBSTITUTES.get(stem, ()))]


_FIELDS = dict.fromkeys(SPEARMAN.fields + ALPHA.fields + CUBIC.fields)
HEADERS = (*(name for field in _FIELDS for name in spellings(field)), SHARE)


def plain(header: object) -> str:
    """A header in lower case, with one underscore for any spaces or points."""
    return re.sub(r"[\s_.]+", "_", str(header).strip().casefold())


def find_columns(headers: Sequence[object]) -> tuple[SetKind, dict[str, int]]:
    """The kind of set that a table holds, and where each column that it needs is, by plain name."""
    names = list(map(plain, headers))

    def missing(kind: SetKind) -> list[str]:
        return [field for field in kind.fields if not set(spellings(field)) & set(names)]

    if not missing(ALPHA) and not missing(SPEARMAN):
        raise InputError("The table has the columns of both alpha and Spearman sets. Keep one.")
    kind = min(ALPHA, SPEARMAN, key=lambda each: len(missing(each)) / len(each.fields))
    # Coefficients count only in a table that makes no attempt at parameters.
    if len(missing(kind)) > len(kind.fields) / 2 and not missing(QUADRATIC):
        kind = QUADRATIC if missing(CUBIC) else CUBIC
    if missing(kind):
        raise InputError(
            f"No column is named {', '.join(missing(kind))}. Spearman sets need "
            f"{', '.join(SPEARMAN.fields)}; alpha sets need {', '.join(ALPHA.fields)}; sd may "
            "replace var, and cor may replace cov. Coefficients need a, b and perhaps c."
        )
    chosen = [next(name for name in spellings(field) if name in names) for field in kind.fields]
    if SHARE in names and kind is not QUADRATIC:
        chosen.append(SHARE)
    if twice := [name for name in chosen if names.count(name) > 1]:
        raise InputError(f"More than one column is named {twice[0]}. Keep one.")
    return kind, {name: names.index(name) for name in chosen}


@np.errstate(all="ignore")
def read_batch(
    kind: SetKind, cells: Mapping[str, Array]
) -> tuple[SetBatch, Parameter | None, list[BadRows]]:
    """Read the `cells` that `find_columns` chose: the sets, their shares, and what is wrong."""
    read: dict[str, Number] = {
        name: (read_lists if name in LISTS else read_column)(each) for name, each in cells.items()
    }
    faults = [fault for name, column in read.items() for fault in _cell_faults(name, column)]
    unread = np.any([fault.rows for fault in faults], axis=0)
    source = dict(zip(kind.fields, read, strict=False))
    batch = SetBatch({}, {})
    for field, name in source.items():
        column = read[name]
        if name.startswith("sd_"):
            column = product(column, column)
        elif name != field:
            batch.correlations[field] = column
            column = _covariance(column, batch, side=field.removeprefix("cov_"))
        batch.columns[field] = column
    for rows, field, advice in kind.faults(batch):
        faults.append(BadRows(rows & ~unread, source[field], advice))
    return batch, read.get(SHARE), faults


def _covariance(correlation: Parameter, batch: SetBatch, side: str) -> Parameter:
    """The covariance that a correlation stands for, from that population's variances."""
    if f"var_{side}" in batch.columns:
        return product(correlation, batch.columns[f"var_{side}"])
    first, second = (np.sqrt(batch.columns[f"var_{side}{item}"].floats) for item in (1, 2))
    return Parameter(correlation.floats * first * second)


def _cell_faults(name: str, column: Parameter | MeanLists) -> Iterator[BadRows]:
    if isinstance(column, MeanLists):
        advice = "Give a finite number, or several with only spaces between them."
        yield BadRows(~column.finite, name, advice)
        return
    values, stem = column.floats, name.partition("_")[0]
    yield BadRows(~np.isfinite(values), name, "Give a finite number.")
    if stem in SUBSTITUTES["var"]:
        yield BadRows((values < 0) | (values > 1e150), name, "An SD must be from 0 to 1e150.")
    if stem in SUBSTITUTES["cov"]:
        yield BadRows(np.abs(values) > 1, name, "A correlation must be from -1 to 1.")
    if name == SHARE:
        yield BadRows((values < 0) | (values > 1), name, "A share must be from 0 to 1.")
