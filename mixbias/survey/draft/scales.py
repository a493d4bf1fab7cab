"""Drafting scales. Names say which items belong together; the answers can only raise doubts."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, pairwise

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.limits import check_limit
from mixbias.survey.codebook import Code
from mixbias.survey.correlations import (
    correlations,
    standard_errors,
    without_patterns,
    without_straight_lines,
)
from mixbias.survey.display_order import DISPLAY_ORDER
from mixbias.survey.draft.columns import (
    CHECK_NAME,
    MARKED_REVERSED,
    Block,
    Column,
    find_blocks,
    is_named,
    read_column,
)
from mixbias.survey.draft.content import Draft, Keys
from mixbias.survey.draft.options import Options, by_options, piles_up, read_options
from mixbias.survey.order import MOST_LIKERT_POINTS
from mixbias.survey.spelling import listed, name_key, shown
from mixbias.survey.table import Table

# An item belongs to its scale beyond doubt if it correlates this much with the rest, by this many
# standard errors. Reversing it takes more.
BELONGS, BELONGS_ERRORS = 0.15, 2.0
REVERSED, REVERSED_ERRORS = 0.25, 4.0
MISORDERED_ERRORS = 3.0
# With fewer rows, items may agree perfectly, or not at all, by chance.
ENOUGH_ROWS = 30
# Nearly everyone gives one answer to an attention check, and far fewer do to its neighbours.
CHECK_SHARE, NEIGHBOURS_SHARE = 0.75, 0.6


def draft_scales(draft: Draft, table: Table) -> None:
    """Add a scale for each block, and questions on whatever is not beyond doubt."""
    blocks = find_blocks(table)
    largest_first = sorted(blocks, key=lambda block: -len(block.columns))
    copies = _copies([column for block in largest_first for column in block.columns])
    found: dict[Keys, tuple[list[Column], Options]] = {}
    settled = {column.name for column in copies}
    for block in blocks:
        check_limit("items", len(block.columns))
        groups = by_options([column for column in block.columns if column not in copies])
        drafted: dict[Column, Keys] = {}
        for columns in groups:
            options = read_options(columns)
            if options and len(columns) >= (2 if block.stem else 3):
                scale = _draft_scale(draft, block, columns, options)
                drafted |= dict.fromkeys(columns, scale)
                found[scale] = columns, options
        scales = list(dict.fromkeys(filter(None, drafted.values())))
        # Value labels state that a column has other options.
        odd = [it.name for group in groups for it in group if it not in drafted and not it.labels]
        if block.stem and scales and (left := odd + block.unusable):
            settled.update(left)
            draft.ask(
                f"{listed(left, 6)}: named like the items of {shown(scales[0][1])}, but with "
                "other values, so left out. Is that right?",
                (*scales[0], "items"),
            )
        if len(scales) > 1 and block.stem and not all(it.labels for it in drafted):
            names = listed(scale[1] for scale in scales)
            draft.ask(f"{names} have like names but other options. Are they separate scales?")
    found.pop((), None)
    settled.update(column.name for columns, _ in found.values() for column in columns)
    for scale, (columns, options) in found.items():
        if left := [it for it in _lookalikes(table, columns, options) if it not in settled]:
            draft.ask(
                f"{listed(left, 6)}: answered like the items of {shown(scale[1])}, but left out "
                "for the name. Is that right?",
                (*scale, "items"),
            )


def spelled(keys: Iterable[str | float], columns: list[Column]) -> list[Code]:
    """Return `value_key`s as the file spells them."""
    spellings = {key: text for it in columns for key, text in (it.labels | it.spellings).items()}
    return [spellings[key] if isinstance(key, str) else int(key) for key in keys]


def _draft_scale(draft: Draft, block: Block, columns: list[Column], options: Options) -> Keys:
    """Return the new scale's keys, or () if the columns turn out to form none."""
    if _is_ranking(options.answers(columns)):
        return ()
    pairs, rows = _correlations(columns, options)
    unlike = len({frozenset(column.answers) for column in columns}) == len(columns)
    if unlike and rows.mean() >= ENOUGH_ROWS and _factors(pairs, rows) == 0:
        if block.stem:
            unrelated = listed((column.name for column in columns), 6)
            draft.ask(f"{unrelated} do not correlate, so they are left out. Is that right?")
        return ()
    scale = ("scales", _free_name(draft, block.stem))
    items, levels, reverse, missing = (
        (*scale, it) for it in ("items", "levels", "reverse", "missing")
    )

    def ask(text: str, *entries: Keys) -> None:
        draft.ask(f"Scale {shown(scale[1])}: {text}", *entries)

    draft.values[items] = []
    for column in _checks(columns, pairs, rows):
        columns = [it for it in columns if it is not column]
        passing = draft.values["screening", "checks", column.name] = spelled(
            [mode(column)], [column]
        )
        ask(
            f"Is {shown(column.name)} no item but an attention check, passed by {listed(passing)}?",
            ("screening", "checks", column.name),
            items,
        )
    names = np.array([column.name for column in columns], object)
    pairs, rows = _correlations(columns, options)
    turned, doubtful = _keying(pairs, rows)
    several = _factors(pairs, rows) > 1
    if several and doubtful.any():
        turned[:] = False
    keying = f"with {f'only {listed(names[turned])}' if turned.any() else 'none'} reversed"
    if several:
        ask(f"The items seem to measure several things. Are they one scale, {keying}?", reverse)
    elif doubtful.any():
        unclear = listed(names[doubtful], 6)
        ask(f"The answers leave {unclear} in doubt. Do all items belong, {keying}?", items, reverse)
    elif not block.stem:
        ask(f"These columns are only neighbours. Are they one scale, {keying}?", items, reverse)
    elif 2 * turned.sum() == len(turned):
        ask(f"Half of the items run against the others. Is it right {keying}?", reverse)
    marked = np.array([bool(MARKED_REVERSED.search(name_key(name))) for name in names])
    if not marked.all() and (marked & ~turned).any():
        ask(
            f"{listed(names[marked & ~turned], 6)}: named as reversed, but not drafted so. Is that "
            "right? If they are stored reversed, list them under reverse and already_reversed.",
            reverse,
            ("already_reversed",),
        )
    for doubt in options.doubts or _doubts(columns, options, turned):
        ask(doubt, levels, missing)
    draft.values |= {
        items: names.tolist(),
        levels: spelled(options.levels, columns),
        reverse: names[turned].tolist(),
        missing: spelled(options.missing, columns),
    }
    return scale


def mode(column: Column) -> str | float:
    """Return a column's commonest answer."""
    return column.answers.most_common(1)[0][0]


def mode_share(column: Column) -> float:
    """Return the share of a column's answers that are its commonest."""
    return column.answers[mode(column)] / column.answers.total()


def _correlations(columns: list[Column], options: Options) -> tuple[Floats, Floats]:
    answers = options.answers(columns)
    # In a short block, honest people often repeat an answer.
    if len(columns) > 5:
        points = np.full(len(columns), len(options.levels))
        varied = without_straight_lines(without_patterns(answers), points)
        answers = varied if len(varied) > 0.8 * len(answers) else answers
    pairs, rows = correlations(answers)
    np.fill_diagonal(pairs, 1)
    return pairs, rows


def _factors(pairs: Floats, rows: Floats) -> int:
    """Count the eigenvalues above the Marchenko-Pastur edge, which unrelated items reach."""
    edge = (1 + np.sqrt(len(pairs) / max(rows.mean(), 1))) ** 2
    return int((np.linalg.eigvalsh(pairs) > edge).sum())


def _item_rest(pairs: Floats, rows: Floats) -> tuple[Bools, Floats, Floats]:
    """Return which items run against most others, and the keyed item-rest r and its z."""
    against: Bools = np.linalg.eigh(pairs)[1][:, -1] < 0
    if (against.mean(), against[0]) > (0.5, False):
        against = ~against
    signs = np.where(against, -1, 1)
    keyed = pairs * np.outer(signs, signs)
    shared = keyed.sum(axis=1) - 1
    rest = shared / np.sqrt(np.maximum(keyed.sum() - 2 * shared - 1, 1))
    errors = [standard_errors(keyed, rows, it, ~it) for it in np.eye(len(pairs), dtype=bool)]
    return against, rest, np.array(errors)


def _keying(pairs: Floats, rows: Floats) -> tuple[Bools, Bools]:
    """Return the items that seem reversed, and those whose place is in doubt."""
    against, rest, errors = _item_rest(pairs, rows)
    belongs = (rest > BELONGS) & (errors > BELONGS_ERRORS)
    certain = np.where(against, (rest > REVERSED) & (errors > REVERSED_ERRORS), belongs)
    return against & belongs, ~certain


def _checks(columns: list[Column], pairs: Floats, rows: Floats) -> list[Column]:
    shares = np.array(list(map(mode_share, columns)))
    if np.median(shares) > NEIGHBOURS_SHARE or len(columns) < 3 or rows.mean() < ENOUGH_ROWS:
        return []
    unrelated = _item_rest(pairs, rows)[1] < 0.3
    return [columns[at] for at in np.flatnonzero((shares > CHECK_SHARE) & unrelated)]


def _doubts(columns: list[Column], options: Options, turned: Bools) -> list[str]:
    """Return what the answers say against options that looked plain."""
    points = len(options.levels)
    if points > MOST_LIKERT_POINTS or not columns[0].is_numeric or columns[0].labels:
        return []
    if pair := _misordered(without_patterns(options.answers(columns)), turned, points):
        low, high = (shown(options.levels[at]) for at in pair)
        return [
            f"People who gave {high} score lower than those who gave {low}. "
            "Are all the codes answers, and in this order?"
        ]
    short = [it.name for it in columns if piles_up(it) and it.codes[-1] in options.levels[:-1]]
    if short:
        return [f"Nobody gave the highest code to {listed(short, 6)}. Was it offered there too?"]
    return []


def _misordered(answers: Floats, turned: Bools, points: int) -> tuple[int, int] | None:
    """Return two neighbouring answers of which the higher goes with clearly lower other answers."""
    centred = np.ma.masked_invalid(answers)
    centred = (centred - centred.mean(axis=0)) * np.where(turned, -1, 1)
    others = centred.count(axis=1, keepdims=True) - 1
    rest = (centred.sum(axis=1, keepdims=True) - centred) / others * np.where(turned, -1, 1)
    given = {at: rest[answers == at + 1].compressed() for at in range(points)}
    for low, high in pairwise(at for at, values in given.items() if len(values) > 1):
        error = rest.std() * np.sqrt(1 / len(given[low]) + 1 / len(given[high]))
        if given[low].mean() - given[high].mean() > MISORDERED_ERRORS * error:
            return low, high
    return None


def _lookalikes(table: Table, columns: list[Column], options: Options) -> Iterator[str]:
    """Yield the columns among or beside a scale's that share its options and go with its items."""
    own = {column.position for column in columns}
    near = {at + step for at in own for step in (-1, 1)} & set(range(len(table.columns)))
    for column in filter(None, (read_column(table, at) for at in sorted(near - own))):
        has_role = is_named(CHECK_NAME, column.name) or DISPLAY_ORDER.match(column.name)
        if not has_role and set(column.answers) <= {*options.levels, *options.missing}:
            pairs = np.abs(correlations(options.answers([column, *columns]))[0])
            if pairs[0, 1:].mean() > max(BELONGS, np.median(pairs[1:, 1:]) / 2):
                yield column.name


def _copies(columns: list[Column]) -> set[Column]:
    """Return the columns that only repeat or recode an earlier one."""
    varied = [it for it in columns if it.is_numeric and len(it.codes) > 2]
    if not varied:
        return set()
    codes = sorted({code for column in varied for code in column.codes})
    numbers = np.array([np.nan, *codes])[
        np.nan_to_num(Options([*codes]).answers(varied)).astype(int)
    ]
    pairs, rows = correlations(numbers)
    same = np.triu((np.abs(pairs) > 1 - 1e-9) & (rows >= ENOUGH_ROWS), 1)
    return {varied[at] for at in np.flatnonzero(same.any(axis=0))}


def _is_ranking(answers: Floats) -> bool:
    """Whether nearly everyone gives each item a different code."""
    complete = np.sort(answers[~np.isnan(answers).any(axis=1)], axis=1)
    if answers.shape[1] < 3 or len(complete) < 10 or complete.max() != answers.shape[1]:
        return False
    return bool(np.diff(complete).all(axis=1).mean() > 0.9)


def _free_name(draft: Draft, stem: str) -> str:
    words = re.findall(r"\w+", name_key(stem))
    if len(words) > 1 and words[-1] in ("q", "i", "item"):
        words.pop()
    name = "_".join(words) if 0 < len(words) <= 4 else "scale"
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(it for it in names if ("scales", it, "items") not in draft.values)
