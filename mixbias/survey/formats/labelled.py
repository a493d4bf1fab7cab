"""SPSS and Stata. Kept rows are written back with their labels, formats and missing values."""

import codecs
import re
from itertools import accumulate, takewhile
from math import ceil
from pathlib import Path
from typing import Any

import pyreadstat

from mixbias.arrays import Bools
from mixbias.limits import check_limit
from mixbias.survey.header import Header, Hints
from mixbias.survey.spelling import value_key
from mixbias.survey.table import Coding, Table, check_unpacked
from mixbias.survey.writing import arrow_columns

# The oldest release with Unicode. Every later one opens its files.
STATA_VERSION = 14
WEIGHT_FIELD = slice(76, 80)
UNKNOWN_WEIGHT = "In the cleaned file, switch the weights back on with WEIGHT BY."


def read_labelled(path: Path, hints: Hints) -> Table:
    """Read an SPSS (".sav", ".zsav") or Stata (".dta") file."""
    suffix, data = path.suffix.lower(), path.read_bytes()
    read = pyreadstat.read_dta if suffix == ".dta" else pyreadstat.read_sav
    # Stata's value labels come last, and pyreadstat does not miss them if they were cut off.
    if data.startswith(b"<stata_dta>") and b"</stata_dta>" not in data[-100:]:
        raise EOFError("its end is missing")
    encoding = hints.encoding and codecs.lookup(hints.encoding).name.removesuffix("-sig")
    if encoding and re.search(rb"<release>11[89]<|UTF-8", data):  # The file states its own.
        encoding = None
    _, meta = read(path, metadataonly=True, encoding=encoding)
    check_limit("rows", rows := meta.number_rows or 0)
    check_unpacked(path, rows * sum(meta.variable_storage_width.values()))
    # By default pyreadstat blanks missing codes and converts dates; both must be kept.
    frame, meta = read(path, user_missing=True, disable_datetime_conversion=True, encoding=encoding)
    slot = 0 if suffix == ".dta" else int.from_bytes(data[WEIGHT_FIELD], "little")
    weight = next((name for name, it in _slots(meta).items() if it == slot), None)

    def write(keep: Bools, target: Path) -> None:
        kept = frame[keep].reset_index(drop=True)
        shared = {
            "file_label": meta.file_label or "",
            "column_labels": meta.column_labels,
            "variable_value_labels": meta.variable_value_labels,
            "variable_format": meta.original_variable_types,
        }
        if suffix == ".dta":
            shared |= {"version": STATA_VERSION, "missing_user_values": _stata_missing(meta)}
            pyreadstat.write_dta(kept, target, **shared)
            return
        pyreadstat.write_sav(
            kept,
            target,
            compress=suffix == ".zsav",
            note=meta.notes,
            missing_ranges=_spss_missing(meta.missing_ranges),
            variable_display_width=meta.variable_display_width,
            variable_measure=meta.variable_measure,
            **shared,
        )
        if weight:  # The library neither reads nor writes the header's weighting.
            slots = _slots(read(target, metadataonly=True)[1])
            with target.open("r+b") as file:
                file.seek(WEIGHT_FIELD.start)
                file.write(slots[weight].to_bytes(4, "little"))

    codings = {position: _coding(name, meta) for position, name in enumerate(meta.column_names)}
    header = Header(meta.column_names, [[label or ""] for label in meta.column_labels])
    cleaned = f"The cleaned file stays weighted by {weight}." if weight else UNKNOWN_WEIGHT
    notes = (f"The SPSS file is weighted, but these results are not. {cleaned}",) if slot else ()
    return Table(path, suffix, header, arrow_columns(frame), write, codings, notes)


def _slots(meta: Any) -> dict[str, int]:
    """Return where columns start, in SPSS's slots of 8 bytes, up to a text stored in pieces."""
    widths = takewhile(lambda it: it < 256, map(meta.variable_storage_width.get, meta.column_names))
    starts = accumulate((ceil(width / 8) for width in widths), initial=1)
    return dict(zip(meta.column_names, starts, strict=False))


def _coding(name: str, meta: Any) -> Coding:
    labels = meta.variable_value_labels.get(name, {})
    spans = [(span["lo"], span["hi"]) for span in meta.missing_ranges.get(name, [])]
    codes = [*meta.missing_user_values.get(name, []), *(low for low, high in spans if low == high)]
    return Coding(
        {value_key(code): label for code, label in labels.items()},
        [value_key(code) for code in codes],
        [(low, high) for low, high in spans if low != high],
    )


def _stata_missing(meta: Any) -> dict[str, list[str]]:
    """The writer wants each labelled tag, such as .a, declared even where nobody has it."""
    tags = {name: list(codes) for name, codes in meta.missing_user_values.items()}
    for name, labels in meta.variable_value_labels.items():
        if labelled := {code for code in labels if isinstance(code, str)}:
            tags[name] = sorted(labelled.union(tags.get(name, [])))
    return tags


def _spss_missing(ranges: dict[str, list[dict[str, object]]]) -> dict[str, list[object]]:
    """The reader reports a single code as a range; the writer allows one range per column."""
    return {
        name: [span["lo"] if span["lo"] == span["hi"] else span for span in spans]
        for name, spans in ranges.items()
    }
