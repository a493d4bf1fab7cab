"""Parquet. Kept rows are written back with the same schema."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mixbias.arrays import Bools
from mixbias.limits import check_limit
from mixbias.survey.header import Header, Hints
from mixbias.survey.table import Table, check_unpacked

BYTES_PER_VALUE, ROWS_PER_BATCH = 8, 1024


def read_parquet(path: Path, hints: Hints) -> Table:
    """Read a Parquet file, unless it would unpack to more than the limit."""
    with pq.ParquetFile(path) as file:
        check_limit("rows", file.metadata.num_rows)
        _check_size(path, file)
        cells = _with_stored_index(file.read())
    # Arrow cannot filter its own views of text.
    views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    fields = [it.with_type(views.get(it.type, it.type)) for it in cells.schema]
    cells = cells.cast(pa.schema(fields, cells.schema.metadata))

    def write(keep: Bools, target: Path) -> None:
        pq.write_table(cells.filter(keep), target)

    header = Header([name.strip() for name in cells.column_names])
    return Table(path, ".parquet", header, cells.columns, write)


def _with_stored_index(cells: pa.Table) -> pa.Table:
    """pandas saves ids such as 101, 102, 103 as a range, which a dropped row would break."""
    pandas = cells.schema.pandas_metadata or {}
    match pandas.get("index_columns"):
        case [{"name": name, "start": start, "stop": stop, "step": step}]:
            ids = range(start, stop, step)
            if len(ids) == len(cells) and (name is not None or ids != range(len(cells))):
                field = "__index_level_0__" if name in (None, *cells.column_names) else str(name)
                types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
                pandas["columns"].append({"name": name, "field_name": field, **types})
                pandas["index_columns"] = [field]
                metadata = cells.schema.metadata | {b"pandas": json.dumps(pandas)}
                return cells.append_column(field, pa.array(ids)).replace_schema_metadata(metadata)
    return cells


def _check_size(path: Path, file: pq.ParquetFile) -> None:
    """One stored text or list can stand for millions of cells, so those are measured in batches."""
    size = BYTES_PER_VALUE * file.metadata.num_rows * file.metadata.num_columns
    check_unpacked(path, size)
    open_ended = [
        it.path for it in file.schema if it.max_repetition_level or it.physical_type == "BYTE_ARRAY"
    ]
    for batch in file.iter_batches(ROWS_PER_BATCH, columns=open_ended) if open_ended else ():
        check_unpacked(path, size := size + batch.nbytes)
