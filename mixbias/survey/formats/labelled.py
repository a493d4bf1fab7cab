"""SPSS and Stata. Kept rows are written back with their labels, formats and missing values."""

import codecs
import re
from itertools import accumulate, takewhile
from math import ceil
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyreadstat

from mixbias.arrays import Bools
from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey.formats.damage import reported_as_damage
from mixbias.survey.header import Header, Hints
from mixbias.survey.spelling import value_key
from mixbias.survey.table import Coding, Table, check_unpacked
from mixbias.survey.writing import arrow_cells

# The oldest release with Unicode. Every later one opens its files.
STATA_VERSION = 14
WEIGHT_FIELD = slice(76, 80)
STATA_TAGS = b"<stata_dta>", b"</stata_dta>"


def read_labelled(path: Path, hints: Hints) -> Table:
    """Read an SPSS (".sav", ".zsav") or Stata (".dta") file."""
    suffix = path.suffix.lower()
    stata = suffix == ".dta"
    read = pyreadstat.read_dta if stata else pyreadstat.read_sav
    with reported_as_damage(path, "Stata" if stata else "SPSS"):
        _check_ending(path)
        encoding = _encoding(path, hints.encoding)
        _, meta = read(path, metadataonly=True, encoding=encoding)
        rows = meta.number_rows or 0
        check_limit("rows", rows)
        check_unpacked(path, rows * sum(meta.variable_storage_width.values()))
        # By default pyreadstat blanks missing codes and converts dates; both must be kept.
        frame, meta = read(
            path, user_missing=True, disable_datetime_conversion=True, encoding=encoding
        )

    def cells(position: int) -> pa.ChunkedArray:
        return arrow_cells(frame.iloc[:, position])

    def write(keep: Bools, target: Path) -> None:
        kept = frame[keep].reset_index(drop=True)
        shared = {
            "file_label": meta.file_label or "",
            "column_labels": meta.column_labels,
            "variable_value_labels": meta.variable_value_labels,
            "variable_format": meta.original_variable_types,
        }
        try:
            if stata:
                pyreadstat.write_dta(
                    kept,
                    target,
                    version=STATA_VERSION,
                    missing_user_values=_stata_missing(meta),
                    **shared,
                )
            else:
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
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise InputError(f"Could not write {target.name}: {error}.") from error

    codings = {position: _coding(name, meta) for position, name in enumerate(meta.column_names)}
    header = Header(meta.column_names, [[label or ""] for label in meta.column_labels])
    notes = () if stata else _weight_note(path, meta)
    return Table(path, suffix, header, len(frame), cells, write, codings, notes)


def _encoding(path: Path, stated: str | None) -> str | None:
    """Return the library's name for a stated encoding, unless the file says that it is Unicode."""
    if stated is None or re.search(rb"<release>11[89]<|UTF-8", path.read_bytes()):
        return None
    return codecs.lookup(stated).name.removesuffix("-sig")


def _weight_note(path: Path, meta: Any) -> tuple[str, ...]:
    """The library neither reads nor writes SPSS's weighting, which counts slots of 8 bytes."""
    with path.open("rb") as file:
        slot = int.from_bytes(file.read(WEIGHT_FIELD.stop)[WEIGHT_FIELD], "little")
    if not slot:
        return ()
    widths = [meta.variable_storage_width[name] for name in meta.column_names]
    # Longer texts are stored in pieces, which hides where the later columns start.
    slots = accumulate(ceil(width / 8) for width in takewhile(lambda it: it < 256, widths))
    name = dict(zip(slots, meta.column_names, strict=False)).get(slot, "its weight variable")
    return (
        "The SPSS file is weighted, but these results are not. In the cleaned file, switch the "
        f"weights back on: WEIGHT BY {name}.",
    )


def _check_ending(path: Path) -> None:
    """Stata's value labels come last, and pyreadstat does not miss them if they were cut off."""
    with path.open("rb") as file:
        tagged = file.read(len(STATA_TAGS[0])) == STATA_TAGS[0]
        file.seek(max(path.stat().st_size - 100, 0))
        if tagged and STATA_TAGS[1] not in file.read():
            raise EOFError("its end is missing")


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
