"""Leaving out the rows of a file that are nobody's: totals, previews and spam."""

import re
from collections.abc import Callable
from math import isclose

import numpy as np

from mixbias.arrays import Floats
from mixbias.survey.spelling import counted, folded, value_key
from mixbias.survey.table import Table

TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|ergebnis|totaal|totale|end of file)")
# These may also be an answer or a name, so the numbers must bear them out.
SUMMARIES: dict[str, Callable[[Floats], float]] = {
    **dict.fromkeys(["mean", "means", "average", "averages", "mittelwert", "moyenne"], np.mean),
    **{"median": np.median, "min": np.min, "minimum": np.min, "max": np.max, "maximum": np.max},
}
# In fewer rows, the last could be the others' sum by chance. More are not summed by hand.
FEWEST_SUMMED, MOST_SUMMED = 4, 20_000
# Qualtrics' response types, as codes and as labels.
TEST_RESPONSE = re.compile(r"^(1|2|8|9|12|17)(\.0)?$|preview|^(survey )?test$|spam")


def tidied(table: Table) -> Table:
    """Return a table without those rows, and with a note that counts them."""
    while len(table) > 1 and _ends_in_summary(table):
        note = f"Skipped row {table.rows[-1]:,}, which only sums up or closes the table."
        table = table.without(table.rows == table.rows[-1], note)
    if "ResponseId" not in table and "DistributionChannel" not in table:
        return table
    for position in table.positions("Status") + table.positions("DistributionChannel"):
        cells, index = table.distinct(position)
        tests = np.array([bool(TEST_RESPONSE.search(folded(cell))) for cell in cells])[index]
        rows = counted(int(tests.sum()), "row")
        table = table.without(tests, f"Skipped {rows} that Qualtrics marks as previews or spam.")
    return table


def _ends_in_summary(table: Table) -> bool:
    """Whether the last row is called a total, or its numbers are sums or the summary it names."""
    last = [value_key(table.cell(-1, position)) for position in range(len(table.columns))]
    label = str(next((key for key in last if key != ""), "")).rstrip(":")
    if TOTAL.fullmatch(label):
        return True
    if len(table) > MOST_SUMMED:
        return False
    summary: Callable[[Floats], float] = SUMMARIES.get(label) or np.sum
    tolerance = 0.01 if label in SUMMARIES else 1e-9
    proven = 0
    for position, number in reversed(list(enumerate(last))):  # Ids, which are slow, come first.
        if isinstance(number, float):
            above = _numbers(table, position)[:-1]
            above = above[~np.isnan(above)]
            if not len(above) or not isclose(summary(above), number, rel_tol=tolerance):
                return False
            if np.count_nonzero(above) >= FEWEST_SUMMED:
                proven += 1
    return proven > 1


def _numbers(table: Table, position: int) -> Floats:
    cells, index = table.distinct(position)
    keys = map(value_key, cells)
    return np.array([key if isinstance(key, float) else np.nan for key in keys])[index]
