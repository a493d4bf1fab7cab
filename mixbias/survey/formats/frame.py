"""A pandas DataFrame. Its kept rows are written as CSV."""

from pathlib import Path

import pandas as pd

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.survey.header import ROWS_SEARCHED, Header, Hints, find_header
from mixbias.survey.spelling import value_key
from mixbias.survey.table import Coding, Table
from mixbias.survey.writing import arrow_columns, write_table


def read_frame(frame: pd.DataFrame, hints: Hints, path: Path | None = None) -> Table:
    """Read a DataFrame. A named index counts as columns, and every row as a respondent."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Give a file's path or a DataFrame, not a {type(frame).__name__}.")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame.copy(deep=False)
    if isinstance(frame.columns, pd.MultiIndex):
        frame.columns = frame.columns.get_level_values(0)
    header = Header([str(name).strip() for name in frame.columns])
    skipped = 0
    if frame.size and not all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        # pandas leaves a platform's second and third header rows among the data.
        top = ["" if name.startswith("Unnamed: ") else name for name in header.names]
        first = frame.head(ROWS_SEARCHED).astype("string").fillna("").to_numpy().tolist()
        found = find_header([top, *first], hints)
        if found.end > 1:
            header, skipped = found, found.end - 1

    def write(keep: Bools, target: Path) -> None:
        write_table(frame.iloc[[True] * skipped + keep.tolist()], target)

    # An ordered factor states the order of its labels.
    codings = {
        position: Coding({value_key(label): str(label) for label in kind.categories})
        for position, kind in enumerate(frame.dtypes)
        if isinstance(kind, pd.CategoricalDtype) and kind.ordered
    }
    cells = arrow_columns(frame.iloc[skipped:])
    return Table(path, ".csv", header, cells, write, codings, header.notes)
