"""Guessing a table's scales, block by block."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Floats
from mixbias.limits import check_limit
from mixbias.survey.correlations import correlations, without_patterns, without_straight_lines
from mixbias.survey.draft.blocks import blocks
from mixbias.survey.draft.columns import Column, stems
from mixbias.survey.draft.options import Options, guess_options
from mixbias.survey.draft.structure import reversed_items, subscales
from mixbias.survey.spelling import name_key
from mixbias.survey.table import Table
from mixbias.survey.vocabulary import place


@dataclass(frozen=True)
class Guess:
    """A scale, or a group of items in no scale, and the reason for grouping them."""

    name: str
    columns: list[Column]
    options: Options
    reason: str
    reverse: list[str] | None  # None for items in no scale


def guess_scales(table: Table) -> list[Guess]:
    """Return the likely scales and unscored groups, in the file's order."""
    found = [
        (stem, block)
        for (stem, _), columns in stems(table).items()
        for block in blocks(columns, named=bool(stem))
    ]
    alike = defaultdict(list)
    for _, block in found:
        check_limit("items", len(block))
        alike[_values(block)].append(block)
    guesses = [
        guess
        for stem, block in found
        if (options := guess_options(block, alike[_values(block)]))
        for guess in _guesses(stem, block, options)
    ]
    return sorted(guesses, key=lambda guess: guess.columns[0].position)


def _values(block: list[Column]) -> frozenset[str | float]:
    return frozenset(key for column in block for key in column.answers)


def _guesses(stem: str, block: list[Column], options: Options) -> Iterator[Guess]:
    answers, points = options.answers(block), len(options.levels)
    if _is_ranking(answers, points):
        return
    name = _scale_name(stem)
    worded = not block[0].is_numeric or bool(block[0].declared.labels)
    if len(block) < (2 if stem and points > 2 else 3 if stem or points > 2 else 5):
        if worded and points > 2 and _is_rating(block, options):
            yield Guess(name, block, options, "rating items that form no block", None)
        return
    varied = without_straight_lines(without_patterns(answers), np.full(len(block), points))
    pairs, rows = correlations(varied if len(block) > 5 else answers)
    # A recoded copy of an item is not a second answer.
    copies = np.triu((np.abs(pairs) > 0.9999) & (rows > 30), 1).sum(axis=0) > 0
    if copies.any() and (~copies).sum() > 1:
        originals = [column for column, copy in zip(block, copies, strict=True) if not copy]
        yield from _guesses(stem, originals, options)
        return
    sets = subscales(pairs, rows.mean())
    shared = "like names and the same options" if stem else "neighbours with the same options"
    for members in (it for it in sets if len(it) > 1):
        inside = np.ix_(members, members)
        columns = [block[member] for member in members]
        turned = reversed_items(pairs[inside], rows[inside])
        reverse = [column.name for column, it in zip(columns, turned, strict=True) if it]
        reason = shared if len(sets) == 1 else f"{shared}, split by their correlations"
        yield Guess(name, columns, options, reason, reverse)
    if alone := [block[it[0]] for it in sets if len(it) == 1]:
        yield Guess(name, alone, options, "these correlate with none of the scales", None)


def _is_rating(block: list[Column], options: Options) -> bool:
    labels = [block[0].declared.labels.get(key, str(key)) for key in options.levels]
    return all(place(label) is not None for label in labels)


def _is_ranking(answers: Floats, points: int) -> bool:
    """Whether nearly everyone gives each item a different code."""
    complete = np.sort(answers[~np.isnan(answers).any(axis=1)], axis=1)
    if points != answers.shape[1] or points < 3 or len(complete) < 10:
        return False
    return bool(np.diff(complete).all(axis=1).mean() > 0.9)


def _scale_name(stem: str) -> str:
    words = re.findall(r"\w+", name_key(stem))
    if len(words) > 1 and words[-1] in ("q", "i", "item"):
        words.pop()
    return "_".join(words) if 0 < len(words) <= 4 else "scale"
