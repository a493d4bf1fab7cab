"""Parquet. Kept rows are written back with the same schema."""

import json
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mixbias.arrays import Bools
from mixbias.limits import check_limit
from mixbias.survey.formats.damage import reported_as_damage
from mixbias.survey.header import Header, Hints
from mixbias.survey.table import Table, check_unpacked

BYTES_PER_VALUE, ROWS_WEIGHED = 8, 64


def read_parquet(path: Path, hints: Hints) -> Table:
    """Read a Parquet file, unless it would unpack to more than the limit."""
    with reported_as_damage(path, "Parquet"):
        metadata = pq.read_metadata(path)
        check_limit("rows", metadata.num_rows)
        # Columns' own metadata is left alone: if it is damaged, Arrow ends the process.
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        size = sum(
            max(group.total_byte_size, BYTES_PER_VALUE * group.num_rows * group.num_columns)
            for group in groups
        )
        check_unpacked(path, size)
        # One long text can stand for millions of cells, so texts are measured while still packed.
        texts = {column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"}
        if texts:
            with pq.ParquetFile(path, read_dictionary=texts) as file:
                check_unpacked(path, size + sum(map(_text_bytes, file.read(texts).columns)))
        with pq.ParquetFile(path) as file:
            # So can a list of one repeated value. The first rows show how long lists are.
            if lists := [column.path for column in metadata.schema if column.max_repetition_level]:
                for first in islice(file.iter_batches(ROWS_WEIGHED, columns=lists), 1):
                    check_unpacked(path, first.nbytes * metadata.num_rows // len(first))
            cells = _with_stored_index(file.read())
        # Arrow cannot filter its own views of text.
        views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
        fields = [it.with_type(views.get(it.type, it.type)) for it in cells.schema]
        cells = cells.cast(pa.schema(fields, cells.schema.metadata))

    def write(keep: Bools, target: Path) -> None:
        pq.write_table(cells.filter(keep), target)

    header = Header([name.strip() for name in cells.column_names])
    return Table(path, ".parquet", header, len(cells), cells.column, write)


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


def _text_bytes(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(chunk).as_py() or 0 for chunk in lengths)
