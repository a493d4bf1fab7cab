"""Writing an audit's result files."""

import warnings
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import pandas as pd

from mixbias.arrays import Bools
from mixbias.atomic import atomic_folder, check_output
from mixbias.audit.respondents import with_empty_rows
from mixbias.survey import Table, write_table
from mixbias.survey.reading import READERS
from mixbias.survey.writing import SEPARATORS


def save_results(
    folder: str | PathLike[str],
    table: Table,
    kept: Bools,
    files: Mapping[str, str | bytes | pd.DataFrame],
    *,
    force: bool = False,
) -> Path:
    """Write `files` and the `kept` rows of `table`, all or none. Return the report's path."""
    target, inputs = Path(folder), list(filter(None, [table.path]))
    for name in (*files, f"cleaned{table.suffix}"):
        check_output(target / name, *inputs, force=force)
    # An earlier audit's cleaned file of another type would pass for this one's.
    earlier = [
        path
        for path in target.glob("cleaned.*")
        if (target / "report.html").exists()
        and path.suffix in {*READERS, *SEPARATORS}
        and not any(map(path.samefile, filter(Path.exists, inputs)))
    ]
    with atomic_folder(target, removing=earlier) as draft:
        if not _wrote_cleaned(table, kept, draft):
            check_output(target / "cleaned.csv", *inputs, force=force)
            write_table(table.to_frame()[kept], draft / "cleaned.csv")
        for name, content in files.items():
            if isinstance(content, pd.DataFrame):
                write_table(with_empty_rows(content, table), draft / name)
            else:
                (draft / name).write_bytes(
                    content.encode() if isinstance(content, str) else content
                )
    return target / "report.html"


def _wrote_cleaned(table: Table, kept: Bools, folder: Path) -> bool:
    """A library that cannot write the source's format must not cost the whole analysis."""
    try:
        table.write_rows(kept, folder / f"cleaned{table.suffix}")
    except OSError, MemoryError:
        raise
    except Exception as error:
        warnings.warn(
            f"The kept rows could not be written as {table.suffix} ({error}), so they are in "
            "cleaned.csv, without labels or formats.",
            stacklevel=4,
        )
        return False
    return True
