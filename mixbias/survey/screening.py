"""What a file tells of how people answered: attention checks, times, groups, and finishing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats
from mixbias.errors import InputError
from mixbias.survey.codebook import Code, Codebook
from mixbias.survey.spelling import listed, shown, value_key
from mixbias.survey.table import Coding, Table
from mixbias.survey.variables import is_gap, read_labels, read_numbers, sentinels

YES, NO = {1.0, "true", "yes"}, {0.0, "false", "no"}


def read_checks(table: Table, book: Codebook) -> Floats | None:
    """Return (rows, checks): 1 for a failure, 0 for a pass and NaN for no answer."""
    checks, gaps = book.screening.checks.items(), [*book.missing, *sentinels(book)]
    failed = [_failures(table, name, passing, gaps) for name, passing in checks]
    return np.column_stack(failed) if failed else None


def _failures(table: Table, name: str, passing: Sequence[Code], missing: Sequence[Code]) -> Floats:
    position = table.find(name)
    declared = table.coding(position)
    passes, gaps = set(map(value_key, passing)), set(map(value_key, missing))

    def failure(cell: str) -> float:
        key = value_key(cell)
        label = value_key(declared.labels.get(key, cell))
        if key in passes or (isinstance(label, str) and label in passes):
            return 0
        if is_gap(cell, gaps, declared) or label in gaps:
            return 0 if "" in passes else np.nan
        return 1

    cells, index = table.distinct(position)
    failures = np.array(list(map(failure, cells)), float)
    if 1 in failures and 0 not in failures:
        raise InputError(
            f"Nobody passed the check {shown(name)}: the codebook asks for {listed(passing)}, and "
            f"the column holds {listed(filter(None, cells))}. Spell the answers as the file does."
        )
    failed: Floats = failures[index]
    return failed


def read_seconds(
    table: Table, book: Codebook, items: Sequence[str]
) -> tuple[tuple[str, ...], Floats | None]:
    """Return the names of the columns of times, and the times (rows, pages)."""
    names: list[str] = []
    for entry in book.screening.seconds:
        each = [entry.replace("{item}", item) for item in items]
        names += [name for name in each if name in table] or each[:1]
    names = list({table.find(name): name for name in names}.values())
    if not names:
        return (), None
    # A code such as 99 or 999 is a possible time.
    gaps = [key for key in map(value_key, book.missing) if isinstance(key, str)]
    seconds = np.column_stack([read_numbers(table, name, gaps) for name in names])
    seconds[seconds < 0] = np.nan  # A missing code, or a clock that was set back.
    return tuple(names), seconds


def read_group(table: Table, book: Codebook) -> NDArray[np.str_] | None:
    """Return each row's arm, site or wave."""
    name = book.screening.group
    return read_labels(table, name, sentinels(book)) if name else None


def read_unfinished(table: Table, book: Codebook) -> Bools | None:
    """Return who stopped early, by Qualtrics' and SoSci's "Finished" or LimeSurvey's date."""
    for position in table.positions("Finished"):
        cells, index = table.distinct(position)
        keys = list(map(value_key, cells))
        if set(keys) <= {*YES, *NO, "", "na"}:
            return np.array([key in NO for key in keys])[index]
    for position in table.positions("submitdate") or table.positions("Date submitted"):
        cells, index = table.distinct(position)
        return np.array([is_gap(cell, {"n"}, Coding()) for cell in cells])[index]
    if "unfinished" in book.screening.exclude:
        raise InputError(
            f"The codebook excludes the unfinished, but {table.name} does not say who they are. "
            'Add a column "Finished" of 1 and 0, or remove that rule.'
        )
    return None
