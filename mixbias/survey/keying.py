"""The check of a codebook's reverse lists against the raw answers."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.errors import InputError
from mixbias.survey.codebook import Codebook
from mixbias.survey.correlations import Correlations, deviations
from mixbias.survey.sampling import is_straight
from mixbias.survey.spelling import listed, shown

# Standard errors beyond which a correlation is not chance, however many items are checked.
CLEAR_Z, SUSPECT_Z = 4.0, 3.0
# Correlations weaker than these arise from agreeing with everything, or from a weak scale.
LEAST_FOR_GROUP, LEAST_FOR_ITEM, LEAST_LEAD, SHARE_OF_USUAL = 0.15, 0.25, 0.05, 0.6


def check_keying(answers: Floats, items: Sequence[str], book: Codebook) -> Iterator[str]:
    """Stop if reversed items clearly go with the others, and note items that go against them."""
    column = {item: at for at, item in enumerate(items)}
    points = np.array([book.groups_of[item][0].points for item in items])
    answers = answers[~is_straight(answers, points)]
    # In a file that was reverse-scored, straight-liners show only once that is undone.
    is_reversed = np.isin(items, [item for scale in book.groups for item in scale.reverse])
    varied = answers[~is_straight(np.where(is_reversed, points + 1 - answers, answers), points)]
    if not len(varied):
        return
    scales = list(book.scales.values())
    columns = [np.array([column[item] for item in scale.items]) for scale in scales]
    keyed_alike = [
        own[scale.is_reversed == way]
        for scale, own in zip(scales, columns, strict=True)
        for way in np.unique(scale.is_reversed)
    ]
    # Random rows make items agree too, so an agreement counts only if it lasts without them.
    samples = answers, varied, _steadier_half(varied / points, keyed_alike)
    every, among_varied, steady = map(Correlations.of, samples)
    found = []
    for scale, own in zip(scales, columns, strict=True):
        # Whatever makes unrelated items agree, such as a favourite answer, also lifts these.
        outside = np.delete(among_varied.r[own], own, axis=1)
        background = max(outside.mean(), 0) if outside.size else 0
        compared, reverse = among_varied.among(own), scale.is_reversed
        wrong = _not_reversed(compared, steady.among(own), reverse, background)
        if wrong.any():
            found.append(
                f"In {shown(scale.name)}, the raw answers to "
                f"{listed(compress(scale.items, wrong))} (listed under reverse) correlate "
                f"positively with the other items (r = {compared.mean(wrong, ~reverse):.2f})."
            )
        elif len(own) > 1:
            # `varied` lacks honest people at a floor, without whom weak items seem to disagree.
            r, z = every.among(own).item_rest(reverse)
            if against := list(compress(scale.items, (r < -LEAST_FOR_GROUP) & (z < -SUSPECT_Z))):
                verb = "correlates" if len(against) == 1 else "correlate"
                yield (
                    f"As keyed, {listed(against)} {verb} negatively with the rest of "
                    f"{shown(scale.name)}. Check its reverse list, and whether the file was "
                    "already reverse-scored."
                )
    cause = (
        "If the file holds raw answers after all, remove already_reversed."
        if book.already_reversed
        else "If the file was already reverse-scored, add already_reversed = true at the top of "
        "the codebook (or a list of those items), since random rows would otherwise look honest."
    )
    if found:
        raise InputError(
            "\n".join([*found, cause]) + " If the items are not reverse-worded, take them out of "
            "reverse. If the codebook is right as it stands, add check_keying = false at its top."
        )


def _steadier_half(answers: Floats, keyed_alike: list[Ints]) -> Floats:
    """Return the rows that vary least within sets of items keyed alike: that favours no keying."""
    centred = np.where(np.isnan(answers), np.nan, deviations(answers))
    residuals = np.hstack([deviations(centred[:, items], axis=1) for items in keyed_alike])
    answered = (answers[:, np.concatenate(keyed_alike)] > 0).sum(axis=1)
    variance = np.where(answered, np.vecdot(residuals, residuals) / answered.clip(1), np.inf)
    return np.asarray(answers[variance <= np.median(variance)])


def _not_reversed(
    pairs: Correlations, steady: Correlations, reverse: Bools, background: float
) -> Bools:
    """Return the reversed items that clearly go with the others, all together or one by one."""
    wrong = np.zeros_like(reverse)
    if reverse.all() or not reverse.any():
        return wrong
    alone = np.eye(len(reverse), dtype=bool)
    alike = pairs.r[np.equal.outer(reverse, reverse) & ~alone]
    usual = SHARE_OF_USUAL * alike.mean() if alike.size else 0
    for group in (reverse, *alone[reverse]):
        least = LEAST_FOR_GROUP if group.sum() > 1 else LEAST_FOR_ITEM
        enough = max(least + background / 2, background + LEAST_LEAD, usual)
        strong = pairs.mean(group, ~reverse) >= enough and steady.mean(group, ~reverse) >= least
        if strong and pairs.z(group, ~reverse) > CLEAR_Z:
            wrong |= group
    return wrong
