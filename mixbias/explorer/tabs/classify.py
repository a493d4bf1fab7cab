"""The cases of a pasted or dropped table of parameter sets.

`survey` reads more formats, but needs Arrow, which a browser's Python lacks.
"""

import csv
import re
from collections import Counter
from collections.abc import Mapping
from io import StringIO
from itertools import islice
from math import isnan
from typing import Any

from mixbias.bias import kinds, tables
from mixbias.bias.batch import ROWS_PER_BATCH
from mixbias.errors import InputError

MOST_ROWS = ROWS_PER_BATCH  # More would start threads, which a browser's Python lacks too.
ROWS_SHOWN, TITLE_LINES = 200, 30
SEPARATORS = "\t;,|"
# A comma that cannot be separating thousands.
DECIMAL_COMMA = re.compile(r",(\d{1,2}|\d{4,})($|[eE])|^[+-]?0?,\d")
# What a spreadsheet would run. Numbers and sign patterns start alike, but can do nothing.
FORMULA = re.compile(r"\s*[=+@-](?![-+?\d\s.,/eE]*$)")

Rows = list[list[str]]


def show(state: Mapping[str, str]) -> dict[str, Any]:
    if not (text := state.get("table", "").lstrip("\ufeff")).strip():
        return {}
    header, *rows = _read(text)
    _, places = kinds.find_columns(header)
    cells = {name: [row[at] for row in rows] for name, at in places.items()}
    found = tables.classify_columns(_numerals(cells))
    results = list(zip(*(column.tolist() for column in found.values()), strict=True))
    cut = f" The first {ROWS_SHOWN} are shown." if len(rows) > ROWS_SHOWN else ""
    # The page names each set by the first column that is no parameter, or else by its number.
    label = next((at for at in range(len(header)) if at not in places.values()), None)
    shown = [["set" if label is None else header[label], *found]]
    for at, result in enumerate(results[:ROWS_SHOWN]):
        name = str(at + 1) if label is None else rows[at][label]
        shown.append([name, *(_text(value, ".4g") for value in result)])
    whole = [[*row, *map(_text, result)] for row, result in zip(rows, results, strict=True)]
    return {
        "sentence": _counted(found["case"].tolist()) + cut,
        "rows": shown,
        "csv": _written([[*tables.kept_headers(header, found), *found], *whole]),
    }


def _counted(cases: list[str | None]) -> str:
    counts = Counter(f"case {case}" if case else "no named case" for case in cases)
    parts = ", ".join(f"{count:,} in {where}" for where, count in sorted(counts.items()))
    return f"{len(cases):,} {'set' if len(cases) == 1 else 'sets'}: {parts}."


def _read(text: str) -> Rows:
    """The header and the rows beneath it. The header is the line with most parameters' names."""
    if "\ufffd" in text or "\0" in text:
        raise InputError(
            "This is not text in UTF-8. Copy the cells from your spreadsheet and paste them here, "
            "or save the file as CSV UTF-8."
        )

    def lines(separator: str, most: int) -> Rows:
        reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return list(islice((row for row in reader if "".join(row).strip()), most))

    try:
        # Of equally good lines, the earliest wins.
        scored = (
            (sum(kinds.plain(cell) in kinds.HEADERS for cell in row), -at, separator, at)
            for separator in SEPARATORS
            for at, row in enumerate(lines(separator, TITLE_LINES))
        )
        *_, separator, start = max(scored, default=(0, 0, ",", 0))
        header, *rows = lines(separator, start + MOST_ROWS + 2)[start:] or [[]]
    except csv.Error as error:
        raise InputError(f"The table cannot be read: {error}. Look for a stray quote.") from error
    kinds.find_columns(header)
    if not rows:
        raise InputError("The table has a header, but no sets beneath it.")
    if len(rows) > MOST_ROWS:
        raise InputError(f"This page takes {MOST_ROWS:,} sets. For more, run `mixbias classify`.")
    for number, row in enumerate(rows, start=1):
        if "".join(row[len(header) :]).strip():
            raise InputError(
                f"Row {number} (counting sets from 1) has {len(row)} cells for {len(header)} "
                "columns. Write decimals with a point, and lists with spaces."
            )
    return [header, *((row + [""] * len(header))[: len(header)] for row in rows)]


def _numerals(cells: dict[str, list[str]]) -> dict[str, list[str]]:
    """Commas are decimal marks if some must be and no cell has a point. Others will be refused."""
    single = (cell for name in cells.keys() - kinds.LISTS for cell in cells[name])
    commas = any(DECIMAL_COMMA.search(cell.strip()) for cell in single)
    commas &= not any("." in cell for column in cells.values() for cell in column)
    mark = "." if commas else ","
    return {
        name: [re.sub(r",(?=\d)", mark, cell.strip().replace("\u2212", "-")) for cell in column]
        for name, column in cells.items()
    }


def _text(value: object, digits: str = "") -> str:
    if isinstance(value, float):
        return "" if isnan(value) else format(value, f"z{digits}")
    return "" if value is None else str(value)


def _written(rows: Rows) -> str:
    out = StringIO()
    csv.writer(out).writerows([f"'{it}" if FORMULA.match(it) else it for it in row] for row in rows)
    return out.getvalue()
