"""Splitting columns with like names into blocks that share their response options."""

from collections import defaultdict
from statistics import median

from mixbias.survey.draft.columns import Column

# Answers pile up at a scale's true end, but thin out towards an end that was not reached.
FIRM_COUNT, FIRM_SHARE = 10, 0.03
# Columns without a common name are a block only if no more than this many lie between them.
LONGEST_BREAK = 3


def blocks(columns: list[Column], *, named: bool) -> list[list[Column]]:
    """Return groups of columns that seem to offer the same options, each in the file's order."""
    columns = sorted(columns, key=lambda column: column.position)
    found = [
        sorted(block, key=lambda column: column.position)
        for numeric in (True, False)
        for block in _by_options([it for it in columns if it.is_numeric == numeric], numeric)
    ]
    return found if named else [run for block in found for run in _runs(block)]


def _by_options(columns: list[Column], numeric: bool) -> list[list[Column]]:
    bunches = defaultdict(list)
    for column in columns:
        bunches[_size(column) if numeric else frozenset(column.answers)].append(column)
    found: list[list[Column]] = []
    # A lone column may be an oddity, so the others found the blocks first.
    for bunch in sorted(bunches.values(), key=lambda it: (len(it) == 1, -_size(it[0]))):
        hosts = [block for block in found if _fits(bunch, block)]
        if not hosts:
            found.append(list(bunch))
            continue
        for column in bunch:
            distances = [min(abs(it.position - column.position) for it in host) for host in hosts]
            hosts[distances.index(min(distances))].append(column)
    return found


def _size(column: Column) -> float:
    """The highest code, or the number of labels."""
    if column.is_numeric:
        return max(key for key in column.answers if isinstance(key, float))
    return len(column.answers)


def _fits(bunch: list[Column], block: list[Column]) -> bool:
    own, size = _size(bunch[0]), max(map(_size, block))
    if not bunch[0].is_numeric:
        labels = set(bunch[0].answers)
        shared = labels.intersection(key for column in block for key in column.answers)
        if len(shared) < len(labels) / 2 or (len(labels - shared) > 1 and _is_firm(bunch)):
            return False
    elif min(own, size) > 20:  # Sliders seldom reach the same highest value.
        return max(own, size) <= 101
    elif size > 20:
        return False
    if abs(own - size) <= (len(bunch) == 1):
        return True
    return not _is_firm(bunch) and own <= size + 2


def _is_firm(bunch: list[Column]) -> bool:
    def margin(column: Column) -> float:
        counts = column.answers
        edge = counts[_size(column)] if column.is_numeric else min(counts.values())
        return edge / max(FIRM_COUNT, FIRM_SHARE * counts.total())

    return median(map(margin, bunch)) >= 1


def _runs(block: list[Column]) -> list[list[Column]]:
    runs: list[list[Column]] = []
    for column in block:
        if not runs or column.position - runs[-1][-1].position > LONGEST_BREAK + 1:
            runs.append([])
        runs[-1].append(column)
    return runs
