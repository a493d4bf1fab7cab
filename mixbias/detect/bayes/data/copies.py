"""Rows that are copies of one another, perhaps lightly edited, and so must teach as one."""

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.data.layout import GAP, MOST_OPTIONS, Codes, Layout, Singles

KAPPA = 0.6  # above which one row is taken for an edited copy of another
UNEVEN = 0.5  # the squared coefficient of variation, over the items, that edits stay under
ROUNDING = 0.25  # allowed for in the agreement of identical rows, which is summed in float32


def copies(layout: Layout, codes: Codes) -> tuple[Ints, Floats]:
    """Each row's most central copy, and a weight with which all its copies count as one row.

    Two rows are copies if they agree far beyond what their option counts explain: by Cohen's
    kappa, and by more standard errors than any pair in a sample this size reaches by chance.
    The members of an honest faction may agree as much, so there only identical rows are copies.
    """
    centred = _centred(layout, codes)
    agreements, (perfect, chance) = centred.T @ centred, _bounds(centred, codes)
    central, weights = _clusters(agreements, np.maximum(chance, KAPPA * perfect))
    if (factions := _in_factions(codes, central)).any():
        needed = np.where(factions, perfect - ROUNDING, KAPPA * perfect)
        return _clusters(agreements, np.maximum(chance, needed))
    return central, weights


def repeatable(layout: Layout, codes: Codes) -> Bools:
    """The rows so plain, as near a floor, that others may be identical by chance."""
    return np.less_equal(*_bounds(_centred(layout, codes), codes))


def _clusters(agreements: Singles, needed: Floats) -> tuple[Ints, Floats]:
    alike = agreements > needed.astype(np.float32)
    alike &= alike.T
    np.fill_diagonal(alike, True)
    counts, central = alike.sum(axis=1), np.arange(len(alike))
    central[counts > 1] = (alike[counts > 1] * counts.astype(np.int16)).argmax(axis=1)
    return central, 1 / counts


def _in_factions(codes: Codes, central: Ints) -> Bools:
    """Edits fall on any item, but a faction is unanimous on some items and split on others."""
    factions = np.zeros(len(codes), bool)
    for row in np.flatnonzero(np.bincount(central) > 2):
        members = central == row
        counts = np.equal.outer(np.arange(MOST_OPTIONS), codes[members]).sum(axis=1)
        answers = counts.sum(axis=0)
        dissent = answers - counts.max(axis=0)
        expected = answers * dissent.sum() / answers.sum() + 1e-9
        chi_squared = ((dissent - expected) ** 2 / expected).sum()
        factions[members] = chi_squared > len(answers) + UNEVEN * dissent.sum()
    return factions


def _bounds(centred: Singles, codes: Codes) -> tuple[Singles, Floats]:
    """Each row's agreement with a perfect copy, and the most that chance gives any pair."""
    perfect = (centred**2).sum(axis=0)
    variance = perfect * (1 - perfect / (codes != GAP).sum(axis=1))
    return perfect, np.sqrt(2 * variance * np.log(len(codes) ** 2) + 1)


def _centred(layout: Layout, codes: Codes) -> Singles:
    """(options * items, rows) indicators, less each row's own shares of the options."""
    parts = []
    for chosen in (scale.chosen(codes) for scale in layout.scales):
        answered = chosen.sum(axis=0)
        shares = chosen.sum(axis=1, keepdims=True) / answered.sum(axis=0).clip(1)
        parts.append((chosen - shares * answered).reshape(-1, len(codes)))
    return np.vstack(parts)
