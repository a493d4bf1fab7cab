"""The items that the models read, grouped by point-scale, and their compact codes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Floats, Ints
from mixbias.detect.answers import point_scales
from mixbias.threads import batches

type Codes = NDArray[np.int8]  # options counted from 0
type Singles = NDArray[np.float32]

GAP = -1
MOST_OPTIONS = 11  # finer scales, such as sliders, are read in this many steps
# An item with fewer dissenters than this is constant: random rows, if any, agreed on it too.
LEAST_VARIETY = 0.01


@dataclass(frozen=True)
class PointScale:
    """The columns of codes that share a number of points. `steps` gives each point's code."""

    columns: slice
    steps: Codes

    @property
    def options(self) -> int:
        return int(self.steps[-1]) + 1

    @property
    def scores(self) -> Floats:
        """Where the options lie, from -1 to 1."""
        return np.linspace(-1.0, 1.0, self.options)

    @property
    def grain(self) -> float:
        """The variance that rounding adds to a score."""
        return (2 / (self.options - 1)) ** 2 / 12

    def chosen(self, codes: Codes) -> Singles:
        """(options, own items, rows) ones at the chosen options of codes (rows, items)."""
        options = np.arange(self.options, dtype=np.int8)
        own = np.ascontiguousarray(codes[:, self.columns].T)
        return np.equal.outer(options, own).astype(np.float32)

    def counts(self, codes: Codes) -> Ints:
        """(rows, options) how often each row chose each option."""
        own = codes[:, self.columns]
        return np.column_stack([(own == option).sum(axis=1) for option in range(self.options)])


@dataclass(frozen=True)
class Layout:
    """The items that vary, with the largest point-scale first, as it says most about the others."""

    items: Ints  # each code's column in the answers
    scales: list[PointScale]
    options: Ints  # (items,)

    @classmethod
    def of(cls, answers: Floats, points: Ints) -> Self:
        varying = np.flatnonzero([_varies(column) for column in answers.T])
        groups = sorted(point_scales(points[varying]), key=len, reverse=True)
        options = np.minimum(points[varying], MOST_OPTIONS)
        scales, start = [], 0
        for group in groups:
            steps = np.linspace(0, options[group[0]] - 1, points[varying[group[0]]])
            scales.append(PointScale(slice(start, start + len(group)), steps.round().astype("i1")))
            start += len(group)
        order = np.concatenate([np.empty(0, np.intp), *groups])
        return cls(varying[order], scales, options[order])

    @cached_property
    def scale_of(self) -> Ints:
        """Each item's point-scale."""
        ends = [scale.columns.stop for scale in self.scales]
        return np.searchsorted(ends, np.arange(len(self.items)), side="right")

    def encode(self, answers: Floats) -> Codes:
        codes = np.empty((len(answers), len(self.items)), dtype=np.int8)
        for rows in batches(*answers.shape):
            for scale in self.scales:
                answered = np.nan_to_num(answers[rows, self.items[scale.columns]]).astype(np.intp)
                codes[rows, scale.columns] = np.r_[GAP, scale.steps][answered]
        return codes

    def scores(self, codes: Codes) -> Floats:
        """Answers (..., items) from -1 to 1, with 0 in the gaps."""
        scores: Floats = (codes * (2 / (self.options - 1)) - 1) * (codes != GAP)
        return scores


def _varies(answers: Floats) -> bool:
    counts = np.bincount(np.nan_to_num(answers).astype(np.intp), minlength=2)[1:]
    return bool(counts.sum() - counts.max() > LEAST_VARIETY * counts.sum())
