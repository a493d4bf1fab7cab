"""Writing an audit's result files."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixbias.atomic import atomic_folder, check_output
from mixbias.survey import Table, write_table


def save_results(
    folder: str | PathLike[str],
    table: Table,
    kept: NDArray[np.bool_],
    files: Mapping[str, str | pd.DataFrame],
    *,
    force: bool = False,
) -> Path:
    """Write `files` and the `kept` rows of `table`, all or none. Return the report's path."""
    target = Path(folder)
    cleaned = f"cleaned{table.suffix}"
    for name in (*files, cleaned):
        check_output(target / name, *filter(None, [table.path]), force=force)
    with atomic_folder(target) as draft:
        table.write_rows(kept, draft / cleaned)
        for name, content in files.items():
            if isinstance(content, str):
                (draft / name).write_text(content, encoding="utf-8")
            else:
                write_table(content, draft / name)
    return target / "report.html"
