"""R's saved data frames. Kept rows are written as CSV."""

import warnings
from pathlib import Path

import pandas as pd
import rdata

from mixbias.errors import InputError
from mixbias.survey.formats.frame import read_frame
from mixbias.survey.header import Hints
from mixbias.survey.table import Table

CLASSES = {
    **rdata.conversion.DEFAULT_CLASS_MAP,
    "data.frame": lambda columns, attributes: rdata.conversion.dataframe_constructor(
        # scale() leaves a matrix of one column.
        {
            name: it[:, 0] if getattr(it, "shape", ())[1:] == (1,) else it
            for name, it in columns.items()
        },
        attributes,
    ),
    "Date": lambda days, _: pd.to_datetime(days, unit="D").strftime("%Y-%m-%d").array,
    "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s", utc=True).array,
}


def read_rds(path: Path, hints: Hints) -> Table:
    """Read a data frame or tibble that `saveRDS` wrote. Row names become a column."""
    with warnings.catch_warnings(action="ignore"):  # Any other class is read as its plain values.
        frame = rdata.read_rds(path, constructor_dict=CLASSES)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{path.name} holds no data frame. In R, save as.data.frame() of it.")
    if list(frame.index) != list(range(1, len(frame) + 1)):
        frame = frame.rename_axis("row.names")
    return read_frame(frame, hints, path)
