"""Leaving out the rows of a file that are nobody's: totals, previews and spam."""

import re
from collections.abc import Callable
from math import isclose

import numpy as np

from mixbias.arrays import Floats
from mixbias.survey.spelling import counted, folded, value_key
from mixbias.survey.table import Table

TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|ergebnis|totaal|totale|end of file):?")
MEAN = re.compile(r"(means?|averages?|mittelwert|moyenne):?")
# In fewer rows, the last could be the others' sum by chance. More are not summed by hand.
FEWEST_SUMMED, MOST_SUMMED = 4, 20_000
# Qualtrics' response types, as codes and as labels.
TEST_CODES = {1, 2, 8, 9, 12, 17}
TEST_LABELS = re.compile("preview|survey test|spam")


def tidied(table: Table) -> Table:
    """Return a table without those rows, and with a note that counts them."""
    while len(table) > 1 and _ends_in_summary(table):
        note = f"Skipped row {table.rows[-1]:,}, which only sums up or closes the table."
        table = table.without(table.rows == table.rows[-1], note)
    if "Status" in table and ("ResponseId" in table or "DistributionChannel" in table):
        cells, index = table.distinct(table.positions("Status")[0])
        marked = [value_key(it) in TEST_CODES or TEST_LABELS.search(folded(it)) for it in cells]
        tests = np.array(list(map(bool, marked)))[index]
        note = f"Skipped {counted(tests.sum(), 'row')} that Qualtrics marks as previews or spam."
        table = table.without(tests, note)
    return table


def _ends_in_summary(table: Table) -> bool:
    cells = (table.cell(-1, position) for position in range(len(table.columns)))
    label = next(filter(None, map(folded, cells)), "")
    if MEAN.fullmatch(label):  # Or else an answer, or the name of a parameter set.
        return _last_row_is(table, np.mean, tolerance=0.01)
    if TOTAL.fullmatch(label):
        return True
    return len(table) <= MOST_SUMMED and _last_row_is(table, np.sum, tolerance=1e-9)


def _last_row_is(table: Table, summary: Callable[[Floats], float], tolerance: float) -> bool:
    """Whether every number in the last row is this summary of the different numbers above it."""
    proven = 0
    for position in range(len(table.columns)):
        if isinstance(last := value_key(table.cell(-1, position)), float):
            cells, index = table.distinct(position)
            keys = np.array(
                [it if isinstance(it, float) else np.nan for it in map(value_key, cells)]
            )
            above = keys[index[:-1]][~np.isnan(keys)[index[:-1]]]
            if not len(above) or not isclose(summary(above), last, rel_tol=tolerance):
                return False
            proven += bool(np.count_nonzero(above) >= FEWEST_SUMMED)
    return proven > 1
