"""Drafting scales. Names say which items belong together; the answers can only raise doubts."""

import re
from collections.abc import Iterator
from itertools import count, groupby
from os.path import commonprefix

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.limits import check_limit
from mixbias.survey.display_order import DISPLAY_ORDER
from mixbias.survey.draft.columns import Column, find_copies, read_column
from mixbias.survey.draft.content import Draft, Keys
from mixbias.survey.draft.names import MARKED_REVERSED, SELDOM_ITEMS, find_blocks
from mixbias.survey.draft.options import ResponseOptions, by_options, read_options
from mixbias.survey.evidence import (
    MOST_LIKERT_POINTS,
    Correlations,
    is_cyclic,
    is_straight,
    out_of_step,
    reordering,
)
from mixbias.survey.spelling import listed, name_key, shown
from mixbias.survey.table import Table

# An item belongs to its scale beyond doubt if it correlates this much with the rest, by this many
# standard errors. Reversing it takes more.
BELONGS, BELONGS_ERRORS = 0.15, 2.0
REVERSED, REVERSED_ERRORS = 0.25, 4.0
# With fewer rows, items may agree perfectly, or not at all, by chance.
ENOUGH_ROWS = 30
# Nearly everyone gives one answer to an attention check, and far fewer do to its neighbours.
CHECK_SHARE, NEIGHBOURS_SHARE = 0.75, 0.6


def draft_scales(draft: Draft, table: Table) -> None:
    """Add a scale for each block, and questions on whatever is not beyond doubt."""
    blocks = find_blocks(table)
    largest_first = sorted(blocks, key=lambda stem: (not stem, -len(blocks[stem])))
    columns = {at: read_column(table, at) for stem in largest_first for at in blocks[stem]}
    copies = set(find_copies(list(filter(None, columns.values()))))
    groups = []
    for stem, positions in blocks.items():
        check_limit("items", len(positions))
        usable = [it for at in positions if (it := columns[at]) and at not in copies]
        for run in [usable] if stem else _neighbours(usable):
            groups += [(stem, it) for it in by_options(run) if len(it) >= (2 if stem else 3)]
    drafted = [
        (stem, group, options, scale)
        for stem, group in sorted(groups, key=lambda it: it[1][0].position)
        if (options := read_options(group)) and (scale := _draft(draft, stem, group, options))
    ]
    placed = copies | {column.position for _, group, _, _ in drafted for column in group}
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


def _draft(draft: Draft, stem: str, columns: list[Column], options: ResponseOptions) -> Keys:
    """Return the new scale's keys, or () if the columns turn out to form none."""
    answers = _evidence(columns, options)
    pairs = Correlations.of(answers)
    unlike = len({frozenset(column.answers) for column in columns}) == len(columns)
    if _is_ranking(answers):
        return ()
    if unlike and pairs.n.mean() >= ENOUGH_ROWS and pairs.factors() == 0:
        if stem:
            unrelated = listed((column.name for column in columns), 6)
            draft.ask(f"{unrelated} do not correlate, so they are left out. Is that right?")
        return ()
    scale = ("scales", _free_name(draft, stem))
    items, levels, reverse, missing = (
        (*scale, key) for key in ("items", "levels", "reverse", "missing")
    )

    def ask(text: str, *entries: Keys) -> None:
        draft.ask(f"Scale {shown(scale[1])}: {text}", *entries)

    checks = _checks(columns, pairs)
    for check in checks:
        entry = ("screening", "checks", check.name)
        draft.values[entry] = [check.mode[0]]
        role = f"no item but an attention check, passed by {shown(check.mode[0])}"
        ask(f"Is {shown(check.name)} {role}?", entry, items)
    kept = np.flatnonzero([column not in checks for column in columns])
    columns, answers, pairs = [columns[at] for at in kept], answers[:, kept], pairs.among(kept)
    names = np.array([column.name for column in columns], object)
    turned, doubt = _keying(names, pairs, stem)
    if doubt:
        keying = f"only {listed(names[turned])}" if turned.any() else "none"
        ask(f"{doubt} Are they one scale, with {keying} reversed?", items, reverse)
    marked = np.array([bool(MARKED_REVERSED.search(name_key(name))) for name in names])
    if not marked.all() and (marked & ~turned).any():
        ask(
            f"{listed(names[marked & ~turned], 6)}: named as reversed, but not drafted so. Is that "
            "right? If they are stored reversed, list them under reverse and already_reversed.",
            reverse,
            ("already_reversed",),
        )
    for question in options.doubts or _doubts(columns, options, answers, turned, not doubt):
        ask(question, levels, missing)
    spellings = {
        key: text for it in columns + checks for key, text in (it.labels | it.spellings).items()
    }
    codes, gaps = (
        [spellings.get(key, key) if isinstance(key, str) else int(key) for key in keys]
        for keys in (options.levels, options.missing)
    )
    draft.values |= {items: list(names), levels: codes, reverse: list(names[turned]), missing: gaps}
    return scale


def _evidence(columns: list[Column], options: ResponseOptions) -> Floats:
    """Leave out patterned rows, unless they are so many that honest people must give them."""
    answers, points = options.answers(columns), np.full(len(columns), len(options.levels))
    patterned = is_cyclic(answers) | is_straight(answers, points)
    return answers[~patterned] if len(columns) > 5 and patterned.mean() < 0.2 else answers


def _keying(names: Floats, pairs: Correlations, stem: str) -> tuple[Bools, str]:
    """Return the items that seem reversed, and the reason for doubt, if there is any."""
    against = pairs.minority()
    r, z = pairs.item_rest(against)
    belongs = (r > BELONGS) & (z > BELONGS_ERRORS)
    certain = np.where(against, (r > REVERSED) & (z > REVERSED_ERRORS), belongs)
    if pairs.factors() > 1:
        return against & certain.all(), "The items seem to measure several things."
    if not certain.all():
        return against & belongs, f"The answers leave {listed(names[~certain], 6)} in doubt."
    if against.mean() == 0.5:
        return against, "Half of the items run against the others."
    if SELDOM_ITEMS.fullmatch(stem.strip(" #")):
        return against, "The names suggest something other than ratings."
    return against, "" if stem else "These columns are only neighbours."


def _checks(columns: list[Column], pairs: Correlations) -> list[Column]:
    shares = np.array([column.mode[1] for column in columns])
    if np.median(shares) > NEIGHBOURS_SHARE or len(columns) < 3 or pairs.n.mean() < ENOUGH_ROWS:
        return []
    # Those who fail a check give any answer, but an item's answers thin out from the commonest.
    others = [sorted(column.answers.values())[:-1] for column in columns]
    flat = np.array([len(it) > 2 and max(it) < 0.4 * sum(it) for it in others])
    unrelated = pairs.item_rest(pairs.minority())[0] < 0.3
    return [columns[at] for at in np.flatnonzero((shares > CHECK_SHARE) & (flat | unrelated))]


def _doubts(
    columns: list[Column], options: ResponseOptions, answers: Floats, turned: Bools, is_keyed: bool
) -> list[str]:
    """Return what the answers say against options whose wording the file does not give."""
    if options.stated or len(options.levels) > MOST_LIKERT_POINTS or not (answers > 0).any():
        return []
    if (best := reordering(answers, turned)) and best.is_doubtful:
        order = listed(options.levels[at - 1] for at in best.order)
        return [f"The items agree better as {order}. Are all the codes answers, in this order?"]
    odd = [columns[at].name for at in np.flatnonzero(out_of_step(answers, turned))]
    if odd and is_keyed:
        return [f"Higher codes of {listed(odd, 6)} can go with lower scores. Are they in order?"]
    # Answers pile up at a scale's true end, but thin out towards an end that was not reached.
    short = [
        it.name
        for it in columns
        if it.is_numeric
        and (top := it.codes[-1]) in options.levels[:-1]
        and it.counts[top] >= max(10, 0.1 * it.counts.total(), it.counts[top - 1] / 2)
    ]
    question = f"Nobody gave the highest code to {listed(short, 6)}. Was it offered there too?"
    return [question] if short else []


def _near(table: Table, columns: list[Column], placed: set[int]) -> set[int]:
    """Return the columns beside a scale's, or whose names begin alike, that no scale has taken."""
    prefix = commonprefix([column.name for column in columns])  # noqa: RUF071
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
    r = np.abs(Correlations.of(options.answers([column, *columns])).r)
    related = r[0, 1:].mean() > max(BELONGS, r[1:, 1:][np.triu_indices(len(columns), 1)].mean() / 2)
    return bool(related) and column.mode[1] <= CHECK_SHARE and not DISPLAY_ORDER.match(column.name)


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
