"""A block's response options: what the file states, and the doubts about the rest."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from mixbias.arrays import Floats
from mixbias.survey.code_order import MOST_LIKERT_POINTS
from mixbias.survey.draft.columns import Column
from mixbias.survey.spelling import counted, listed, shown
from mixbias.survey.vocabulary import is_no_answer, is_out_of_order, own_numbers, places

PRIVATE = re.compile(r"@|://|www\.|\d{5}|\d+\.\d+\.\d+|\d[-/ ]\d+[-/ ]\d|\w:\w*:\w|.{100}")
UNSURE = re.compile("know|weiss|sabe|sai[st]")
USUAL_RANGES = {
    *((0, high) for high in (1, 2, 3, 4, 6, 10, 100)),
    *((1, high) for high in (2, 3, 4, 5, 6, 7, 9, 10, 11, 100)),
    *((-high, high) for high in (1, 2, 3, 4, 5, 50, 100)),
}


@dataclass
class ResponseOptions:
    """Answers from lowest to highest and missing codes, as `value_key`s, and what is in doubt."""

    levels: list[str | float]
    missing: list[str | float] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    stated: bool = False

    def answers(self, columns: list[Column]) -> Floats:
        """Return the sampled rows' answers (rows, items), coded 1..points."""
        coding = {key: answer for answer, key in enumerate(self.levels, start=1)}
        coded = [np.array([coding.get(k, np.nan) for k in it.keys])[it.index] for it in columns]
        return np.column_stack(coded).astype(float)


def by_options(columns: list[Column]) -> list[list[Column]]:
    """Split columns by their labels or labelled ends, and into ratings and larger numbers."""
    groups: dict[object, list[Column]] = {}
    for column in sorted(columns, key=lambda it: -len(it.answers)):
        own, codes = frozenset(column.answers), column.codes
        if not column.is_numeric:
            alike = (it for it in groups if isinstance(it, frozenset) and own & it)
            kind: object = next((it for it in alike if 2 * len(own & it) > len(own)), own)
        elif {codes[0], codes[-1]} <= set(column.labels):
            kind = codes[0], codes[-1]
        else:
            kind = bool(np.median(codes) < MOST_LIKERT_POINTS)
        groups.setdefault(kind, []).append(column)
    return [sorted(group, key=lambda it: it.position) for group in groups.values()]


def read_options(columns: list[Column]) -> ResponseOptions | None:
    """Return the columns' options, or None if their values are not those of a rating scale."""
    counts = sum((column.counts for column in columns), Counter[str | float]())
    labels = {key: label for column in columns for key, label in column.labels.items()}
    texts = [key for key in counts if isinstance(key, str) and key not in labels]
    understood = not columns[0].is_numeric and places([it for it in texts if not is_no_answer(it)])
    rare = [it for it in texts if _is_private(it, columns) and (is_no_answer(it) or not understood)]
    if sum(counts.pop(text) for text in rare) > 0.05 * counts.total():
        return None
    answers = {key for it in columns for key in (*it.answers, *it.codes) if key not in rare}
    options = _codes(answers, counts, labels) if columns[0].is_numeric else _labels(answers, labels)
    if options is None or len(options.levels) < 2:
        return None
    options.missing = [key for key in counts if key not in options.levels]
    if odd := [key for key in options.missing if key in answers and not _is_code(key, options)]:
        options.doubts.append(f"Does the code {listed(odd)} mean no answer?")
    unsure = [key for key in options.missing if UNSURE.search(str(key))]
    if unsure and len(options.levels) % 2 == 0:
        options.doubts.append(f"Is {listed(unsure)} no answer, and not the middle option?")
    if rare:
        options.doubts.append(
            f"Its columns hold {counted(len(rare), 'rare text')}, not copied here in case of "
            "private words. Are those cells corrected, or listed under missing?"
        )
    return options


def _is_private(text: str, columns: list[Column]) -> bool:
    """A text is an option, not somebody's own words, if several people gave it in two columns."""
    counts = [column.counts[text] for column in columns if text in column.counts]
    stock = is_no_answer(text) and len(text.split()) <= 4
    return bool(PRIVATE.search(text)) or not (stock or (len(counts) > 1 and max(counts) > 1))


def _is_code(key: str | float, options: ResponseOptions) -> bool:
    """Whether a number outside the options is, by custom, a missing code."""
    return key in (-999, -99, 77, 88, 98, 99, 999) or (key, options.levels[0]) == (-1, 1)


def _codes(
    answers: set[str | float], counts: Counter[str | float], labels: dict[str | float, str]
) -> ResponseOptions | None:
    codes = sorted(key for key in answers if isinstance(key, float))
    is_slider = len(codes) > 1.5 * MOST_LIKERT_POINTS
    if len(codes) > 3 and len(set(np.diff(codes))) == 1 and codes[1] - codes[0] > 1:
        return ResponseOptions([*codes]) if codes[0] <= 1 else None  # Such as 0, 25, 50, 75, 100.
    codes = [it for it in codes if it in labels or not _lies_apart(it, codes, counts, is_slider)]
    if len(codes) < 2 or codes[0] < -100 or (is_slider and (codes[0] > 5 or codes[-1] < 50)):
        return None  # Ages, counts or totals.
    low, high = int(codes[0]), int(codes[-1])
    worded = [labels.get(code, "") for code in codes]
    if order := places(worded):
        codes = [codes[at] for at in np.argsort(order)] if is_out_of_order(worded) else codes
        skipped = [it for it in labels if isinstance(it, float) and low < it < high]
        doubts = ["Is the option between the others really no answer?"]
        return ResponseOptions(
            [*codes], doubts=doubts if set(skipped) - answers else [], stated=True
        )
    if high > 101 or (low > 5 and len(codes) > 7):
        return None
    span, doubt = list(map(float, range(low, high + 1))), ""
    if not is_slider and codes != span:
        doubt = (
            f"Nobody gave {listed(it for it in span if it not in codes)}. Are {listed(codes)} "
            "all the options, from lowest to highest? Options added later get higher codes."
        )
    elif not {low, high} <= set(labels) and (low, high) not in USUAL_RANGES:
        doubt = f"Did the options run from {low} to {high}, all of them answers?"
    return ResponseOptions([*(span if is_slider else codes)], doubts=[doubt] if doubt else [])


def _lies_apart(
    code: float, codes: list[float], counts: Counter[str | float], is_slider: bool
) -> bool:
    """Whether a number stands outside the run of the others, as a code for no answer does."""
    if is_slider:
        return code > 101 or (code < 0 and sum(it < 0 for it in codes) < 4)
    top = max((it for it in codes if it <= 11 and (it != 9 or 8 in codes)), default=0)
    if code == 0:
        return top in (5, 7, 9) and counts[0] < counts[1] / 2 and -top // 2 not in codes
    if code < 0:
        return top > 2 and -2 not in codes
    return code >= 55 or (code == 9 and top < 9)


def _labels(answers: set[str | float], stated: dict[str | float, str]) -> ResponseOptions | None:
    if stated and answers <= set(stated) and not is_out_of_order(list(stated.values())):
        return ResponseOptions([key for key, label in stated.items() if not is_no_answer(label)])
    keys = sorted(answers, key=str)
    texts = [stated.get(key, key if isinstance(key, str) else shown(key)) for key in keys]
    worded = places(texts)
    order = worded or own_numbers(texts)
    if order is None:
        question = "The labels are listed by the alphabet. Is that from lowest to highest?"
        return (
            ResponseOptions(keys, doubts=[question])
            if 2 < len(keys) <= MOST_LIKERT_POINTS
            else None
        )
    options = ResponseOptions([keys[at] for at in np.argsort(order)], stated=bool(worded))
    below, above = (sum(sign * place > 0 for place in order) for sign in (-1, 1))
    lopsided = below != above and (0 in order or below > 1)
    has_hole = max(order) - min(order) >= len(order)
    if (worded and lopsided) or (not worded and has_hole):
        options.doubts.append("Are these all the options that were offered, and in this order?")
    return options
