"""A survey: a table read through its codebook."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats, Ints
from mixbias.errors import InputError
from mixbias.survey.checks import check_answers, check_stated_order
from mixbias.survey.codebook import Codebook, Scale
from mixbias.survey.codebook_file import CodebookSource, read_codebook
from mixbias.survey.coding import code_answers
from mixbias.survey.display_order import read_positions
from mixbias.survey.layouts import one_row_each
from mixbias.survey.reading import Source, read_table
from mixbias.survey.screening import read_checks, read_group, read_seconds, read_unfinished
from mixbias.survey.spelling import counted, listed, shown, suggestion
from mixbias.survey.table import Table
from mixbias.survey.variables import holds_numbers, missing_codes, read_labels, read_numbers


@dataclass(frozen=True, eq=False, repr=False)
class Survey:
    """A survey's raw answers and what they mean, as `read_survey` returns them.

    Attributes
    ----------
    answers : (respondents, items)
        Coded 1..points and not reversed, with NaN gaps. `keyed` gives a scale's, as scored.
    items, points : (items,)
        Each item's name in the codebook and its number of options, in the file's order.
    codebook : Codebook
    table : Table
        Every column of the file.
    notes : tuple of str
        Anything that the user should check.
    checks : (respondents, checks) or None, named by `check_names`
        1 for a failed attention check, 0 for a passed one, NaN if it was not answered.
    seconds : (respondents, pages) or None, named by `page_names`
        The time spent, with NaN gaps.
    positions : (respondents, items) or None
        Each item's place among the items that the person was shown, from 1, or NaN.
    group : (respondents,) or None
        Each person's arm, site or wave, with "" for a gap.
    unfinished : (respondents,) or None
        Whether the export says that the person stopped before the end.
    """

    answers: Floats
    points: Ints
    items: tuple[str, ...]
    codebook: Codebook
    table: Table
    notes: tuple[str, ...]
    checks: Floats | None = None
    check_names: tuple[str, ...] = ()
    seconds: Floats | None = None
    page_names: tuple[str, ...] = ()
    positions: Floats | None = None
    group: NDArray[np.str_] | None = None
    unfinished: Bools | None = None

    def __len__(self) -> int:
        return len(self.answers)

    def __repr__(self) -> str:
        sizes = {"respondent": len(self), "item": len(self.items), "scale": len(self.scales)}
        size = ", ".join(counted(count, noun) for noun, count in sizes.items())
        return "\n".join([f"Survey of {size}", *self.notes])

    @property
    def scales(self) -> Mapping[str, Scale]:
        """The codebook's scales, by name."""
        return self.codebook.scales

    @property
    def rows(self) -> Ints:
        """Each respondent's row under the file's header, from 1, as R and pandas count them."""
        return self.table.rows

    @cached_property
    def ids(self) -> list[str] | None:
        """The cells of the codebook's `id` column, as typed, or None if it names none."""
        name = self.codebook.id
        return None if name is None else list(self.table.text(name).to_pylist())

    @property
    def side_evidence(self) -> dict[str, Any]:
        """The `checks`, `seconds`, `order` and `group` that there are, for `detect.posterior`."""
        named = {
            "checks": self.checks,
            "seconds": self.seconds,
            "order": self.positions,
            "group": self.group,
        }
        return {name: values for name, values in named.items() if values is not None}

    def numbers(self, column: str) -> Floats:
        """Return any column of the file as numbers, with NaN gaps. Text in it is an error."""
        return read_numbers(self.table, column, missing_codes(self.table, self.codebook, column))

    def labels(self, column: str) -> NDArray[np.str_]:
        """Return any column of the file as text, or its value labels, with "" for a gap."""
        return read_labels(self.table, column, missing_codes(self.table, self.codebook, column))

    def variable(self, column: str) -> Floats | NDArray[np.str_]:
        """Return a column's `numbers` if most of its cells are numbers, or else its `labels`."""
        missing = missing_codes(self.table, self.codebook, column)
        read = read_numbers if holds_numbers(self.table, column, missing) else read_labels
        return read(self.table, column, missing)

    def columns(self, scale: str) -> Ints:
        """Return the columns of `answers` that hold a scale's items, in the codebook's order."""
        return np.array([self.items.index(item) for item in self._scale(scale).items])

    def reversed(self, scale: str) -> Bools:
        """Return which of a scale's items are reverse-scored."""
        return self._scale(scale).is_reversed

    def keyed(self, scale: str, answers: Floats | None = None) -> Floats:
        """Return a scale's answers as they are scored: points + 1 - x for a reversed item.

        Parameters
        ----------
        scale : str
        answers : (rows, items), optional
            Other raw answers to the survey's items, such as simulated ones.

        Returns
        -------
        (rows, the scale's items)
            Coded 1..points, in the codebook's order of items.
        """
        keyed = (self.answers if answers is None else answers)[..., self.columns(scale)]
        reverse = self.reversed(scale)
        keyed[..., reverse] = self._scale(scale).points + 1 - keyed[..., reverse]
        return keyed

    def _scale(self, name: str) -> Scale:
        if name not in self.scales:
            raise InputError(f"There is no scale {shown(name)}, only {listed(self.scales)}.")
        return self.scales[name]


def read_survey(source: Source, codebook: CodebookSource) -> Survey:
    """Read a file or DataFrame through its codebook, and check that the two agree.

    Parameters
    ----------
    source : path or DataFrame
        A CSV, TSV, Excel, SPSS, Stata, R or Parquet file, as the survey platform exported it.
    codebook : path or mapping
        A TOML file, or a mapping of the same form. `draft_codebook` drafts one.

    Returns
    -------
    Survey

    Raises
    ------
    InputError
        If a cell holds a value that the codebook does not explain, if the answers clearly
        contradict its keying or its order of codes, or if it has open questions.

    Examples
    --------
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"calm": ["no", "YES", None], "tense": ["yes", "no", "-99"]})
    >>> scale = {"items": ["calm", "tense"], "levels": ["no", "yes"], "reverse": ["tense"]}
    >>> survey = read_survey(frame, {"missing": [-99], "scales": {"ease": scale}})
    >>> survey.answers.tolist()
    [[1.0, 2.0], [2.0, 1.0], [nan, nan]]
    >>> survey.keyed("ease")[0]
    array([1., 1.])
    """
    book = read_codebook(codebook)
    if book.confirm:
        questions = "".join(f"\n- {question}" for question in book.confirm)
        raise InputError(
            f"The codebook has {counted(len(book.confirm), 'open question')}. Check each against "
            f"the questionnaire, correct the codebook, and delete it from `confirm`.{questions}"
        )
    table = read_table(
        source,
        expected=book.items,
        header_rows=book.header_rows,
        sheet=book.sheet,
        encoding=book.encoding,
    )
    return survey_of(one_row_each(table, book.items, book.id), book)


def survey_of(table: Table, book: Codebook) -> Survey:
    """Return the survey in a table that has a row for each respondent."""
    try:
        positions = _positions(table, book)
        answers, notes = code_answers(table, book, positions)
    except InputError as error:
        if table.guessed_encoding is None or str(error).isascii():
            raise
        raise InputError(
            f"{error}\nThe file was read as {table.guessed_encoding}. If letters look wrong, save "
            'it as UTF-8, or name its encoding in the codebook, as in encoding = "cp1250".'
        ) from error
    if book.draft:
        notes.append(
            "The codebook is a draft of release 0.1.0, whose guesses were often wrong. Draft it "
            "again, or check every line and delete `draft = true`."
        )
    answers.flags.writeable = False
    items = list(positions)
    for item, (scale, *_) in book.groups_of.items():
        check_stated_order(item, scale, table.coding(positions[item]), book.draft)
    notes += check_answers(answers, items, book)
    for column in book.analyses.compare:
        table.find(column)
    page_names, seconds = read_seconds(table, book, items)
    return Survey(
        answers,
        np.array([book.groups_of[item][0].points for item in items]),
        tuple(items),
        book,
        table,
        (*table.notes, *notes),
        checks=read_checks(table, book),
        check_names=tuple(book.screening.checks),
        seconds=seconds,
        page_names=page_names,
        positions=read_positions(table, book, items),
        group=read_group(table, book),
        unfinished=read_unfinished(table, book),
    )


def _positions(table: Table, book: Codebook) -> dict[str, int]:
    """Return each item's column, in the file's order."""
    absent = [item for item in book.items if item not in table]
    if len(absent) > 1:
        unused = set(table.columns) - set(book.items)
        raise InputError(
            f"{table.name} lacks {len(absent):,} of the codebook's items: {listed(absent)}."
            f"{suggestion(absent[0], unused)} Its columns are {listed(table.columns)}. "
            "Correct the names in the codebook, or draft one with `mixbias init FILE`."
        )
    names: dict[int, str] = {}
    for item in book.items:
        other = names.setdefault(table.find(item), item)
        if other != item:
            raise InputError(
                f"The codebook's {shown(other)} and {shown(item)} are the same column. "
                "Spell it one way throughout."
            )
    for column in filter(None, (book.id, book.screening.group, *book.screening.checks)):
        if table.find(column) in names:
            raise InputError(f"The codebook's {shown(column)} is also an item. Give it one role.")
    return {names[position]: position for position in sorted(names)}
