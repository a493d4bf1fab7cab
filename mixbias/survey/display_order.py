"""When each item was shown to each person.

Each entry of the codebook's `order` ranks some parts of the questionnaire: single items, or
questions that hold several. It rearranges those parts among the places that they have in the file.
"""

import re
from collections.abc import Sequence

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.survey.codebook import Codebook
from mixbias.survey.spelling import name_key, shown
from mixbias.survey.table import EMPTY_MARKS, Table
from mixbias.survey.variables import read_numbers

# Qualtrics' names: Q1_DO or DO-Q-Q1 for a piped list, and Q1_DO_3 for one part's rank.
DISPLAY_ORDER = re.compile(r"(?P<owner>.+?)_DO(?:_(?P<part>.+))?|DO-(?:Q|BL|BR)-(?P<legacy>.+)")

type Ranks = dict[int, Floats]


def read_positions(table: Table, book: Codebook, items: Sequence[str]) -> Floats | None:
    """Return (rows, items): each item's place among those shown, from 1, or NaN if unknown."""
    if not book.screening.order:
        return None
    places = np.tile(np.arange(len(items)), (len(table), 1))
    unknown = np.zeros(places.shape, bool)
    # One question's ranks may be listed column by column.
    for entry in dict.fromkeys(map(entry_of, book.screening.order)):
        ranks = item_ranks(table, entry, items)
        if not ranks:
            raise InputError(
                f"The codebook's order, {shown(entry)}, gives no item's position in {table.name}. "
                'Give a pattern such as "{item}_position", or Qualtrics\' "Block1_DO" or "Q1_DO".'
            )
        members, rank = list(ranks), np.column_stack(list(ranks.values()))
        rank[rank < 0] = np.nan
        sequence = np.lexsort((places[:, members], rank))
        places[:, members] = np.take_along_axis(np.sort(places[:, members]), sequence.argsort(), 1)
        unknown[:, members] |= np.isnan(rank)
    return np.where(unknown, np.nan, np.lexsort((places, unknown)).argsort() + 1)


def entry_of(column: str) -> str:
    """Return the entry of `order` that covers a column: "Q1_DO" for "Q1_DO_3"."""
    match = DISPLAY_ORDER.fullmatch(column)
    return f"{match['owner']}_DO" if match and match["owner"] else column


def item_ranks(table: Table, entry: str, items: Sequence[str]) -> Ranks:
    """Return each row's rank (rows,) for every item, by its index, that an entry orders."""
    match = DISPLAY_ORDER.fullmatch(entry)
    if "{item}" in entry:
        names = enumerate(entry.replace("{item}", item) for item in items)
        return {at: read_numbers(table, name) for at, name in names if name in table}
    owner = (match["owner"] or match["legacy"]) if match else entry
    if entry in table:
        parts = _piped(table, entry)
    else:
        columns = [name for name in table.columns if name_key(entry_of(name)) == name_key(entry)]
        parts = {name[len(entry) + 1 :]: read_numbers(table, name) for name in columns}
    keys = list(map(name_key, items))
    wordings = [name_key(table.wording(table.find(item))) for item in items]
    return {
        at: rank
        for part, rank in parts.items()
        for at in _members(name_key(owner), name_key(part), keys, wordings)
    }


def _piped(table: Table, name: str) -> dict[str, Floats]:
    """Turn cells such as "3|1|2", which list parts as they were shown, into each part's ranks."""
    cells, index = table.distinct(table.find(name))
    ranks: dict[str, Floats] = {}
    for at, cell in enumerate(cells):
        for rank, part in enumerate(map(str.strip, cell.split("|"))):
            if part and part not in EMPTY_MARKS:
                if part not in ranks:
                    ranks[part] = np.full(len(cells), np.nan)
                ranks[part][at] = rank
    return {part: rank[index] for part, rank in ranks.items()}


def _members(owner: str, part: str, keys: list[str], wordings: list[str]) -> list[int]:
    """A part is a statement of its owner, by number or wording, or else a question of a block."""
    statements = [
        at
        for at, key in enumerate(keys)
        if key == f"{owner} {part}"
        or (key.startswith(f"{owner} ") and wordings[at].endswith(f" - {part}"))
    ]
    if statements or part in keys:
        return statements or [keys.index(part)]
    return [at for at, key in enumerate(keys) if key.startswith(f"{part} ")]
