"""The distinct rows of a sample, in an order and in folds that their content decides.

So the fit depends neither on a seed nor on the order of the file.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Bools, Floats, Ints
from mixbias.detect.bayes.data.copies import repeatable
from mixbias.detect.bayes.data.layout import GAP, Codes, Layout
from mixbias.threads import batches

FOLDS = 10
TRAINING_ROWS = 3_000  # larger samples are fitted on this many rows, and all are scored


@dataclass(frozen=True)
class Rows:
    layout: Layout
    codes: Codes  # (rows, items)
    folds: Ints  # each row is scored by a model of the other folds
    groups: Ints
    shown: NDArray[np.int16] | None  # each row's items in the order shown, if not the columns'

    @classmethod
    def distinct(
        cls, layout: Layout, codes: Codes, groups: Ints, shown: NDArray[np.int16] | None
    ) -> tuple[Self, Ints]:
        """The distinct rows, and each row's place among them."""
        hashes = _hashes(codes, groups[:, None], *([] if shown is None else [shown]))
        hashes, first, places = np.unique(hashes, return_index=True, return_inverse=True)
        rows = cls(layout, codes, np.zeros_like(groups), groups, shown)[first]
        rows.folds[:] = hashes % FOLDS
        return rows, places

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Ints | slice) -> Self:
        shown = None if self.shown is None else self.shown[rows]
        return type(self)(self.layout, self.codes[rows], self.folds[rows], self.groups[rows], shown)

    @cached_property
    def sequence(self) -> Ints:
        """(rows, items) the columns of codes in the order in which each row saw them."""
        if self.shown is None:
            return np.broadcast_to(np.argsort(self.layout.items), self.codes.shape)
        return self.shown.astype(np.intp)

    @cached_property
    def within_scales(self) -> Ints:
        """As `sequence`, but with each point-scale's items kept in its own columns."""
        if len(self.layout.scales) == 1:
            return self.sequence
        by_scale = np.argsort(self.layout.scale_of[self.sequence], axis=1, kind="stable")
        return np.take_along_axis(self.sequence, by_scale, axis=1)

    @property
    def constant(self) -> Bools:
        """The rows that give one answer throughout each point-scale."""
        used = [(scale.counts(self.codes) > 0).sum(axis=1) for scale in self.layout.scales]
        constant: Bools = np.max(used, axis=0) == 1
        return constant

    @cached_property
    def held_out(self) -> Ints:
        """The fold whose model each row must not teach; `FOLDS` if it teaches them all.

        Near a floor, many people give the same few answers by chance. Identical rows share a fold,
        so leaving them all out would make each common row look rare.
        """
        hashes = _hashes(self.codes)
        _, places, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        by_chance = (counts[places] > 1) & repeatable(self.layout, self.codes)
        return np.where(by_chance, FOLDS, self.folds)

    @property
    def few(self) -> slice:
        """One batch of rows at even steps, which is enough to fit a few coefficients."""
        return slice(None, None, len(self.by_fold()))

    def by_fold(self) -> list[Ints]:
        """Batches of rows that fit in the cache, each from as few folds as can be."""
        rows = np.argsort(self.folds, kind="stable")
        return [rows[batch] for batch in batches(len(rows), int(self.layout.options.sum()))]

    def by_scale(self) -> list[tuple[Floats, Bools]]:
        """Each point-scale's scores and gaps."""
        scores, gaps = self.layout.scores(self.codes), self.codes == GAP
        return [(scores[:, scale.columns], gaps[:, scale.columns]) for scale in self.layout.scales]


def training_rows(places: Ints) -> Ints:
    """Rows at even steps through the distinct rows' order, so that copies keep their share."""
    steps = np.linspace(0, len(places) - 1, min(len(places), TRAINING_ROWS))
    return np.argsort(places, kind="stable")[steps.round().astype(np.intp)]


def _hashes(*tables: NDArray[np.integer]) -> NDArray[np.uint64]:
    rng, hashes = np.random.default_rng(0), np.zeros(len(tables[0]), np.uint64)
    for table in tables:
        multipliers = rng.integers(2**64, size=table.shape[1], dtype=np.uint64)
        for rows in batches(*table.shape):
            hashes[rows] += table[rows].astype(np.uint64) @ multipliers
    # A sum's low bits follow its terms' low bits, so the high ones are folded in.
    hashes ^= hashes >> 32
    return hashes
