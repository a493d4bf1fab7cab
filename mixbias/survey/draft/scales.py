"""Drafting scales. Names say which items belong together; the answers can only raise doubts."""

import re
from collections.abc import Iterator
from itertools import compress, count, groupby, islice, takewhile

import numpy as np

from mixbias.arrays import Floats
from mixbias.limits import check_limit
from mixbias.survey.codebook import Code
from mixbias.survey.correlations import Correlations
from mixbias.survey.display_order import DISPLAY_ORDER
from mixbias.survey.draft.columns import Column, find_copies, read_column
from mixbias.survey.draft.content import Draft, Keys
from mixbias.survey.draft.doubts import (
    BELONGS_R,
    CHECK_SHARE,
    ENOUGH_ROWS,
    keying,
    option_doubts,
    suspected_checks,
)
from mixbias.survey.draft.names import MARKED_REVERSED, find_blocks
from mixbias.survey.draft.options import ResponseOptions, by_options, read_options
from mixbias.survey.sampling import is_cyclic, is_straight
from mixbias.survey.spelling import listed, name_key, shown
from mixbias.survey.table import Table


def draft_scales(draft: Draft, table: Table) -> None:
    """Add a scale for each block, and questions on whatever is not beyond doubt."""
    blocks = find_blocks(table)
    largest_first = sorted(blocks, key=lambda stem: (not stem, -len(blocks[stem])))
    columns = {at: read_column(table, at) for stem in largest_first for at in blocks[stem]}
    copies = set(find_copies(list(filter(None, columns.values()))))
    groups = []
    for stem, positions in blocks.items():
        check_limit("items", len(positions))
        usable = [column for at in positions if (column := columns[at]) and at not in copies]
        runs, fewest = ([usable], 2) if stem else (_neighbours(usable), 3)
        groups += [(stem, it) for run in runs for it in by_options(run) if len(it) >= fewest]

    drafted, placed = [], set(copies)
    for stem, group in sorted(groups, key=lambda pair: pair[1][0].position):
        if (options := read_options(group)) and (scale := _add_scale(draft, stem, group, options)):
            drafted.append((stem, group, options, scale))
            placed.update(column.position for column in group)
    for stem, group, options, scale in drafted:
        settled = copies | {column.position for column in group}
        # Value labels state that a column has other options.
        named = [at for at in blocks[stem] if stem and not table.coding(at).labels]
        near = _near(table, group, placed) - settled - set(named)
        alike = [at for at in sorted(near) if _belongs(read_column(table, at), group, options)]
        for left, reason in ((named, "named"), (alike, "answered")):
            if names := listed((table.columns[at] for at in left if at not in settled), 6):
                question = f"{names}: {reason} like the items of {shown(scale[1])}, but not in it."
                draft.ask(f"{question} Is that right?", (*scale, "items"))


def _add_scale(draft: Draft, stem: str, block: list[Column], options: ResponseOptions) -> Keys:
    """Return the new scale's keys, or () if the columns turn out to form none."""
    answers = _unpatterned(block, options)
    if _is_ranking(answers):
        return ()
    pairs = Correlations.of(answers)
    unlike = len({frozenset(column.answers) for column in block}) == len(block)
    if unlike and pairs.n.mean() >= ENOUGH_ROWS and pairs.factors() == 0:
        if stem:
            unrelated = listed((column.name for column in block), 6)
            draft.ask(f"{unrelated} do not correlate, so they are left out. Is that right?")
        return ()
    scale = ("scales", _free_name(draft, stem))
    items, levels, reverse, missing = (
        (*scale, key) for key in ("items", "levels", "reverse", "missing")
    )

    def ask(text: str, *entries: Keys) -> None:
        draft.ask(f"Scale {shown(scale[1])}: {text}", *entries)

    checks = suspected_checks(block, pairs)
    for check in checks:
        entry = ("screening", "checks", check.name)
        draft.values[entry] = [check.mode.answer]
        role = f"no item but an attention check, passed by {shown(check.mode.answer)}"
        ask(f"Is {shown(check.name)} {role}?", entry, items)
    kept = np.flatnonzero([column not in checks for column in block])
    columns, answers, pairs = [block[at] for at in kept], answers[:, kept], pairs.among(kept)

    is_reversed, doubt = keying(columns, pairs, stem)
    names = [column.name for column in columns]
    reversed_names = list(compress(names, is_reversed))
    if doubt:
        which = f"only {listed(reversed_names)}" if reversed_names else "none"
        ask(f"{doubt} Are they one scale, with {which} reversed?", items, reverse)
    marked = [name for name in names if MARKED_REVERSED.search(name_key(name))]
    if marked != names and (unconfirmed := [it for it in marked if it not in reversed_names]):
        ask(
            f"{listed(unconfirmed, 6)}: named as reversed, but not drafted so. Is that right? "
            "If they are stored reversed, list them under reverse and already_reversed.",
            reverse,
            ("already_reversed",),
        )
    gravest = islice(option_doubts(columns, options, answers, is_reversed, not doubt), 1)
    for question in options.doubts or gravest:
        ask(question, levels, missing)
    draft.values[items], draft.values[levels] = names, _spelled(options.levels, block)
    draft.values[reverse], draft.values[missing] = reversed_names, _spelled(options.missing, block)
    return scale


def _spelled(keys: list[str | float], columns: list[Column]) -> list[Code]:
    """Return `value_key`s as the file spells them."""
    spellings: dict[str | float, Code] = {}
    for column in columns:
        spellings |= column.labels | column.spellings
    return [spellings.get(key, key) if isinstance(key, str) else int(key) for key in keys]


def _unpatterned(columns: list[Column], options: ResponseOptions) -> Floats:
    """Leave out patterned rows, unless they are so many that honest people must give them."""
    answers, points = options.answers(columns), np.full(len(columns), len(options.levels))
    patterned = is_cyclic(answers) | is_straight(answers, points)
    return answers[~patterned] if patterned.mean() < 0.2 else answers


def _near(table: Table, columns: list[Column], placed: set[int]) -> set[int]:
    """Return the columns beside a scale's, or whose names begin alike, that no scale has taken."""
    places = zip(*(column.name for column in columns), strict=False)
    prefix = "".join(it[0] for it in takewhile(lambda it: len(set(it)) == 1, places))
    akin = {at for at, name in enumerate(table.columns) if prefix and name.startswith(prefix)}
    beside = {it.position + step for it in columns for step in (-1, 1)}
    beside &= set(range(len(table.columns)))
    # Short blocks such as x1_1, x1_2 and x2_1, x2_2 may each be one item's waves.
    letters = re.sub(r"\d", "", columns[0].name) if len(columns) <= 3 else None
    waves = {at for at in beside if re.sub(r"\d", "", table.columns[at]) == letters}
    return waves | (beside | akin) - placed


def _belongs(column: Column | None, columns: list[Column], options: ResponseOptions) -> bool:
    """Whether another column shares a scale's options and goes with its items."""
    if column is None or not set(column.answers) <= {*options.levels, *options.missing}:
        return False
    if column.mode.share > CHECK_SHARE or DISPLAY_ORDER.match(column.name):
        return False
    r = np.abs(Correlations.of(options.answers([column, *columns])).r)
    among_items = r[1:, 1:][np.triu_indices(len(columns), 1)].mean()
    return bool(r[0, 1:].mean() > max(BELONGS_R, among_items / 2))


def _neighbours(columns: list[Column]) -> Iterator[list[Column]]:
    for _, run in groupby(enumerate(columns), lambda it: it[1].position - it[0]):
        yield [column for _, column in run]


def _is_ranking(answers: Floats) -> bool:
    """Whether nearly everyone gives each item a different code."""
    complete = np.sort(answers[~np.isnan(answers).any(axis=1)], axis=1)
    if answers.shape[1] < 3 or len(complete) < 10 or complete.max() != answers.shape[1]:
        return False
    return bool(np.diff(complete).all(axis=1).mean() > 0.9)


def _free_name(draft: Draft, stem: str) -> str:
    words = re.findall(r"\w+", re.sub(r" (q|i|item) ?#$", "", name_key(stem)))
    name = "_".join(words) if 0 < len(words) <= 4 else "scale"
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(it for it in names if ("scales", it, "items") not in draft.values)
