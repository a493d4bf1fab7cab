"""Guessing a block's response options, their order, and its codes for no answer."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from mixbias.arrays import Floats
from mixbias.survey.checks.categories import holes
from mixbias.survey.correlations import without_patterns
from mixbias.survey.draft.columns import Column, far_codes
from mixbias.survey.order import MOST_LIKERT_POINTS, better_order, meetings
from mixbias.survey.spelling import listed, shown
from mixbias.survey.vocabulary import is_no_answer, is_out_of_order, is_stock, places

PRIVATE = re.compile(r"@|://|www\.|\d{5}|\d+\.\d+\.\d+|\d[-/ ]\d+[-/ ]\d|\w:\w*:\w|.{100}")
# Text is an option, not somebody's own words, if several people gave it in several columns.
LEAST_ROWS = 5
# Unknown labels are a rating scale, not a multiple choice, if the items then correlate this much.
LEAST_AGREEMENT = 0.1


@dataclass(frozen=True)
class Options:
    """A block's answers from lowest to highest, as `value_key`s, and why they were guessed."""

    levels: list[str | float]
    reason: str
    is_range: bool = False
    missing: list[str | float] = field(default_factory=list)
    spellings: dict[str | float, str] = field(default_factory=dict)
    withheld: int = 0

    def answers(self, block: list[Column]) -> Floats:
        """Return the sampled rows' answers (rows, items), coded 1..points."""
        coding = {key: answer for answer, key in enumerate(self.levels, start=1)}
        coded = [np.array([coding.get(key, np.nan) for key in it.keys])[it.index] for it in block]
        return np.column_stack(coded).astype(float)


def guess_options(block: list[Column], alike: list[list[Column]]) -> Options | None:
    """Return a block's options, or None if its values are not those of a rating scale.

    `alike` holds all the blocks with these values. Together they show the order better.
    """
    counts = sum((column.counts for column in block), Counter[str | float]())
    spellings = {key: text for column in block for key, text in column.spellings.items()}
    labels = {key: column.label(key) for column in block for key in column.counts}
    withheld = [key for key in counts if isinstance(key, str) and not _is_option(key, block)]
    if sum(counts.pop(key) for key in withheld) > 0.05 * counts.total():
        return None
    missing = [key for key in counts if is_no_answer(labels[key])]
    given = Counter({key: count for key, count in counts.items() if key not in missing})
    if block[0].is_numeric:
        missing += [*sorted(far_codes(given)), *(key for key in given if isinstance(key, str))]
        codes = {k: n for k, n in given.items() if isinstance(k, float) and k not in missing}
        options = _numbers(codes, block, alike) if len(codes) > 1 else None
    else:
        options = _labels(list(given), alike) if len(given) > 1 else None
    if options is None:
        return None
    missing += options.missing
    return replace(options, missing=missing, spellings=spellings, withheld=len(withheld))


def _is_option(text: str, block: list[Column]) -> bool:
    counts = [column.counts[text] for column in block if text in column.counts]
    shared = len(counts) > 1 and max(counts) > 1 and sum(counts) >= LEAST_ROWS
    return not PRIVATE.search(text) and (shared or is_stock(text))


def _numbers(
    counts: dict[float, int], block: list[Column], alike: list[list[Column]]
) -> Options | None:
    declared = block[0].declared
    labels = {
        code: label
        for code, label in declared.labels.items()
        if isinstance(code, float) and not declared.is_missing(code) and not is_no_answer(label)
    }
    missing: list[str | float] = []
    if (lowest := min(counts)) not in labels and _is_missing_below(counts):
        missing.append(lowest)
        del counts[lowest]
    codes = sorted({*counts, *(code for code in labels if not code % 1)})
    low, high = int(codes[0]), int(codes[-1])
    if high - low > 20:
        if low < -100 or high > 101 or high < 70 or len(block) < 3:
            return None
        low, high = (-100 if low < 0 else 0), max(high, 100)
        codes = (
            codes if len(codes) <= MOST_LIKERT_POINTS else list(map(float, range(low, high + 1)))
        )
    elif low > 3:
        return None
    worded = [labels[code] for code in codes if code in labels]
    if len(worded) == len(codes) and is_out_of_order(worded):
        ordered = sorted(zip(places(worded) or [], codes, strict=True))
        meanings = listed(labels[code] for _, code in ordered)
        reason = f"the file's labels put the codes in this order: {meanings}"
        return Options([code for _, code in ordered], reason, missing=missing)
    span = list(map(float, range(low, high + 1)))
    plain = Options([*span], "the lowest and highest codes in the file", True, missing)
    order = better_order([without_patterns(plain.answers(block))])
    unused = holes(np.array([counts.get(code, 0) for code in span]))
    if order is None and not unused.size:
        return plain
    options = Options([*codes], "", missing=missing)
    if order is None and max(np.diff(codes)) == min(np.diff(codes)):
        return replace(options, reason="the codes in the file")
    if not unused.size:
        reason = "the codes look out of order. CHECK this order, which fits the answers best"
        return replace(_by_agreement(options, alike)[0], reason=reason)
    reason = (
        f"nobody gave {listed(unused + low)}, so the higher codes may be options added later, "
        "which can stand anywhere. CHECK this order against the questionnaire or an export with "
        "labels: it fits the answers best, but they cannot settle it"
    )
    in_place = sum(code < unused[0] + low for code in codes)
    return replace(_by_agreement(options, alike, in_place)[0], reason=reason)


def _is_missing_below(counts: dict[float, int]) -> bool:
    """Whether the lowest code is -1 under 0..k, or a rare 0 under the usual 1..5 or 1..7."""
    low, high = min(counts), max(counts)
    if low == -1:
        return high > 2
    share = counts[low] / max(counts.get(1, 0), 1)
    return low == 0 and high in (4, 5, 6, 7, 9) and share < (0.5 if high % 2 else 0.03)


def _labels(keys: list[str | float], alike: list[list[Column]]) -> Options | None:
    if len(keys) > MOST_LIKERT_POINTS:
        return None
    texts = [key if isinstance(key, str) else shown(key) for key in keys]
    known = places(texts)
    if known and len(set(known)) == len(keys):
        ordered = [keys[at] for at in np.argsort(known)]
        return Options(ordered, "ordered by their wording; add any option that nobody chose")
    # Those labels that are understood give the search its start, and the order its direction.
    hints = known or [(places([text]) or [0])[0] for text in texts]
    start = Options([keys[at] for at in np.argsort(hints, kind="stable")], "")
    options, agreement = _by_agreement(start, alike)
    if known is None and (max(map(len, alike)) < 3 or agreement < LEAST_AGREEMENT):
        return None
    reason = "ordered by how the answers go together. CHECK the order, and which end is lowest"
    return replace(options, reason=reason)


def _by_agreement(
    options: Options, alike: list[list[Column]], fixed: int = 0
) -> tuple[Options, float]:
    """Reorder the levels so that the items agree most; also return by how much, beyond chance."""
    answers = [_keyed_alike(options.answers(block)) for block in alike if len(block) > 1]
    met = meetings([part for parts in answers for part in parts])
    if met is None or len(met.codes) < len(options.levels):
        return options, 0
    best = met.best_order(fixed)
    ordered = replace(options, levels=[options.levels[at] for at in best])
    return ordered, met.agreement(best) - met.luck()


def _keyed_alike(answers: Floats) -> list[Floats]:
    """Split items into two sides that shun each other's answers, which needs no order."""
    codes = np.unique(answers[~np.isnan(answers)])
    chosen = (answers[:, None] == codes[:, None]).astype(float)
    seen = chosen.sum(axis=1, keepdims=True)
    centred = (chosen - seen * chosen.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)).reshape(
        -1, answers.shape[1]
    )
    shared = centred.T @ centred
    side = np.linalg.eigh(shared - np.diag(np.diag(shared)))[1][:, -1] < 0
    return [answers[:, side], answers[:, ~side]]
