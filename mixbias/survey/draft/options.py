"""A block's response options: what the file states, and the doubts about the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from mixbias.arrays import Floats
from mixbias.survey.draft.columns import Column
from mixbias.survey.order import MOST_LIKERT_POINTS
from mixbias.survey.spelling import counted, listed, shown
from mixbias.survey.variables import is_sentinel
from mixbias.survey.vocabulary import is_no_answer, is_out_of_order, own_numbers, places

PRIVATE = re.compile(r"@|://|www\.|\d{5}|\d+\.\d+\.\d+|\d[-/ ]\d+[-/ ]\d|\w:\w*:\w|.{100}")
UNSURE = re.compile("know|weiss|sabe|sai[st]")
USUAL_RANGES = {
    *((0, high) for high in (1, 2, 3, 4, 6, 10, 100)),
    *((1, high) for high in (2, 3, 4, 5, 6, 7, 9, 10, 11, 100)),
    *((-high, high) for high in (1, 2, 3, 4, 5, 50, 100)),
}
# An end that is chosen this rarely, beside its neighbour, may be a slip or a missing code.
RARE_TOP, RARE_ZERO = 0.02, 0.15
# Answers pile up at a scale's true end, but thin out towards an end that was not reached.
PILE_COUNT, PILE_SHARE = 10, 0.1


@dataclass
class Options:
    """Answers from lowest to highest and missing codes, as `value_key`s, and what is in doubt."""

    levels: list[str | float]
    missing: list[str | float] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def answers(self, columns: list[Column]) -> Floats:
        """Return the sampled rows' answers (rows, items), coded 1..points."""
        coding = {key: answer for answer, key in enumerate(self.levels, start=1)}
        coded = [np.array([coding.get(k, np.nan) for k in it.keys])[it.index] for it in columns]
        return np.column_stack(coded).astype(float)


def by_options(columns: list[Column]) -> list[list[Column]]:
    """Split columns with like names where they plainly offer different options."""
    groups: dict[object, list[Column]] = defaultdict(list)
    vocabularies: list[set[str | float]] = []
    for column in sorted(columns, key=lambda it: -len(it.answers)):
        if not column.is_numeric:
            own = set(column.answers)
            alike = (at for at, it in enumerate(vocabularies) if 2 * len(own & it) > len(own))
            if (at := next(alike, len(vocabularies))) == len(vocabularies):
                vocabularies.append(own)
            groups["text", at].append(column)
        elif column.codes and {column.codes[0], column.codes[-1]} <= set(column.labels):
            groups["labelled", column.codes[0], column.codes[-1]].append(column)
    taken = {column for group in groups.values() for column in group}
    plain = [column for column in columns if column not in taken and column.codes]
    highest = max(map(_top, plain), default=0)
    for top, neighbours in groupby(plain, _top):
        run = list(neighbours)
        apart = len(run) > 2 and np.mean(list(map(piles_up, run))) > 0.5 and highest - top > 1
        groups["plain", top if apart else highest] += run
    return [sorted(group, key=lambda it: it.position) for group in groups.values()]


def piles_up(column: Column) -> bool:
    """Whether a column's highest code is so common that it seems to be the last one offered."""
    counts, top = column.counts, _top(column)
    return counts[top] >= max(PILE_COUNT, PILE_SHARE * counts.total(), counts[top - 1] / 2)


def read_options(columns: list[Column]) -> Options | None:
    """Return the columns' options, or None if their values are not those of a rating scale."""
    counts = sum((column.counts for column in columns), Counter[str | float]())
    labels = {key: label for column in columns for key, label in column.labels.items()}
    texts = [key for key in counts if isinstance(key, str) and key not in labels]
    rare = [text for text in texts if not _is_shared(text, columns)]
    if not columns[0].is_numeric and places([it for it in texts if not is_no_answer(it)]):
        rare = [text for text in rare if is_no_answer(text) and len(text.split()) > 4]
    missing = [k for k in counts if is_no_answer(labels.get(k, str(k))) and k not in rare]
    if sum(counts.pop(text) for text in rare) > 0.05 * counts.total():
        return None
    given = Counter({key: count for key, count in counts.items() if key not in missing})
    options = _codes(given, columns) if columns[0].is_numeric else _labels(given, labels)
    if options is None or len(options.levels) < 2:
        return None
    options.missing += missing
    unsure = [key for key in missing if isinstance(key, str) and UNSURE.search(key)]
    if unsure and len(options.levels) % 2 == 0:
        options.doubts.append(f"Is {listed(unsure)} no answer, and not the middle option?")
    if rare:
        options.doubts.append(
            f"Its columns hold {counted(len(rare), 'rare text')}, not copied here in case of "
            "private words. Are those cells corrected, or listed under missing?"
        )
    return options


def _top(column: Column) -> float:
    return column.codes[-1]


def _is_shared(text: str, columns: list[Column]) -> bool:
    """A text is an option, not somebody's own words, if several people gave it in two columns."""
    counts = [column.counts[text] for column in columns if text in column.counts]
    stock = is_no_answer(text) and len(text.split()) <= 4
    return not PRIVATE.search(text) and (stock or (len(counts) > 1 and max(counts) > 1))


def _codes(counts: Counter[str | float], columns: list[Column]) -> Options | None:
    labels = {key: label for column in columns for key, label in column.labels.items()}
    codes = sorted(
        {*(c for it in columns for c in it.codes), *(c for c in counts if isinstance(c, float))}
    )
    options = Options([], [key for key in counts if isinstance(key, str)])
    if options.missing:
        options.doubts.append(f"Does {listed(options.missing)} mean no answer?")
    is_slider = len(codes) > MOST_LIKERT_POINTS + 6
    for code in list(_outliers(codes, counts, is_slider)):
        if code not in labels:
            codes.remove(code)
            options.missing.append(code)
            if not (is_sentinel(code) or code in (77, 88, 98, 99) or (code, codes[0]) == (-1, 1)):
                options.doubts.append(f"Does the code {shown(code)} mean no answer?")
    if len(codes) < 2 or codes[0] > 5 or codes[-1] > 101 or codes[0] < -100:
        return None
    if is_slider and codes[-1] < 50:  # Ages, counts or totals.
        return None
    low, high = int(codes[0]), int(codes[-1])
    span = list(map(float, range(low, high + 1)))
    options.levels = [*(span if is_slider else codes)]
    worded = [labels[code] for code in codes if code in labels]
    if len(worded) == len(codes) and (order := places(worded)):
        if is_out_of_order(worded):
            options.levels = [codes[at] for at in np.argsort(order)]
        if len(codes) < len(span) and any(it in labels for it in span if it not in codes):
            options.doubts.append("Is the option between the others really no answer?")
    elif not is_slider and codes != span:
        if len(set(np.diff(codes))) > 1 or codes[0] > 1 or len(codes) < 4:
            options.doubts.append(
                f"Nobody gave {listed(it for it in span if it not in codes)}. Are {listed(codes)} "
                "all the options, from lowest to highest? Options added later get higher codes."
            )
    elif not {low, high} <= set(labels):
        if (low, high) not in USUAL_RANGES:
            options.doubts.append(f"Did the options run from {low} to {high}, all of them answers?")
        elif not is_slider and counts[high] < RARE_TOP * counts[high - 1]:
            options.doubts.append(
                f"The code {high} is in only {counted(counts[high], 'cell')}. Is it an option?"
            )
        elif not is_slider and low == 0 and counts[0] < RARE_ZERO * counts[1]:
            options.doubts.append("Few cells hold 0. Is it an option, and not a missing code?")
    return options


def _outliers(codes: list[float], counts: Counter[str | float], is_slider: bool) -> Iterator[float]:
    """Yield the numbers that lie apart from the rest, as codes for missing answers do."""
    if is_slider:
        negative = [code for code in codes if code < 0]
        yield from (code for code in codes if code > 101 or (code < 0 and len(negative) < 4))
        return
    if len(codes) > 3 and len(set(np.diff(codes))) == 1 and codes[1] - codes[0] > 1:
        return
    inner = [code for code in codes if -7 < code <= 11]
    yield from (code for code in codes if code <= -7 or code >= 55)
    if len(inner) > 2:
        if inner[0] < 0 and inner[-1] > 2 and inner[1] >= 0:
            yield inner[0]
        if inner[0] == 0 and inner[-1] in (5, 7, 9) and counts[0] < counts[1] / 2:
            yield 0.0
        if inner[-1] == 9 and 8 not in inner:
            yield 9.0


def _labels(counts: Counter[str | float], stated: dict[str | float, str]) -> Options | None:
    if stated:
        return Options([key for key, label in stated.items() if not is_no_answer(label)])
    keys = sorted(counts, key=str)
    texts = [key if isinstance(key, str) else shown(key) for key in keys]
    worded, numbers = places(texts), own_numbers(texts)
    order = worded or numbers
    if order is None:
        question = "The labels are listed by the alphabet. Is that from lowest to highest?"
        return Options(keys, doubts=[question]) if 2 < len(keys) <= MOST_LIKERT_POINTS else None
    options = Options([keys[at] for at in np.argsort(order)])
    if _is_lopsided(worded) if worded else max(order) - min(order) >= len(order):
        options.doubts.append("Are these all the options that were offered, and in this order?")
    return options


def _is_lopsided(order: list[int]) -> bool:
    """Whether options on both sides of a middle lack a mirror image."""
    sides = [sum(sign * place > 0 for place in order) for sign in (-1, 1)]
    return (0 in order or sides[0] > 1) and sides[0] != sides[1]
