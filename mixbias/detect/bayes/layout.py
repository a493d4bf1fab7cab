"""A questionnaire's point-scales, and the compact codes that the models read."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixbias.arrays import Floats, Ints
from mixbias.detect.answers import point_scales
from mixbias.threads import batches

Codes: TypeAlias = NDArray[np.int8]  # options counted from 0
Singles: TypeAlias = NDArray[np.float32]

GAP = -1
MOST_OPTIONS = 11  # finer scales, such as sliders, are read in this many steps


@dataclass(frozen=True)
class Scale:
    """The items that share a point-scale. `steps` gives the code of each of its points."""

    columns: Ints
    steps: Codes

    @property
    def options(self) -> int:
        return int(self.steps[-1]) + 1

    @property
    def positions(self) -> Floats:
        """Where the options lie, from -1 to 1."""
        return np.linspace(-1.0, 1.0, self.options)

    def chosen(self, codes: Codes) -> Singles:
        """(options, own items, ...) ones at the chosen options of codes (items, ...)."""
        options = np.arange(self.options, dtype=np.int8)
        return np.equal.outer(options, codes[self.columns]).astype(np.float32)


@dataclass(frozen=True)
class Layout:
    scales: list[Scale]
    options: Ints  # (items,)

    @classmethod
    def of(cls, points: Ints) -> Self:
        options = np.minimum(points, MOST_OPTIONS)
        scales = []
        for columns in point_scales(points):
            steps = np.linspace(0, options[columns[0]] - 1, points[columns[0]])
            scales.append(Scale(columns, steps.round().astype(np.int8)))
        return cls(scales, options)

    def encode(self, answers: Floats) -> Codes:
        codes = np.empty(answers.shape, dtype=np.int8)
        for rows in batches(*answers.shape):
            for scale in self.scales:
                answered = np.nan_to_num(answers[rows, scale.columns]).astype(np.intp)
                codes[rows, scale.columns] = np.r_[GAP, scale.steps][answered]
        return codes

    def positions(self, codes: Codes) -> Floats:
        """Answers (..., items) from -1 to 1, with 0 in the gaps."""
        positions: Floats = (codes * (2 / (self.options - 1)) - 1) * (codes != GAP)
        return positions
