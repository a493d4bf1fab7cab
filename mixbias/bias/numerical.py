"""The curve of a statistic that algebra cannot solve: a grid, refined where it matters."""

from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats, Ints
from mixbias.bias.cases import Classification
from mixbias.bias.shape import Solution

NEAR_ENDS = np.logspace(-7, -4, 4)
# Closer together near the ends, where a statistic can move most of its way within one percent.
GRID = np.unique([*(1 - np.cos(np.linspace(0, np.pi, 161))) / 2, *NEAR_ENDS, *1 - NEAR_ENDS])
SECTIONS = np.linspace(0, 1, 17)
MOST_BRACKETS = 32
# How narrow the bracket of a root becomes, and that of any other change.
ROOT_WIDTH, EDGE_WIDTH = 1e-14, 1e-9
# A shorter stretch without any bias is only the neighbourhood of a root.
SHORTEST_FLAT = 0.01
UNDEFINED = 2
SIGNS = "0+?-"


class Run(NamedTuple):
    """The points from `first` to `last`, which have one sign."""

    sign: str
    first: int
    last: int


class NumericalShape:
    """A statistic that is known by `values(shares)`, each to within `noise`."""

    exact = False

    def __init__(self, values: Callable[[Floats], Floats], tolerance: float, noise: float = 0):
        self._values, self._shares, self._found = values, GRID, values(GRID)
        size = max(abs(self._found[0]), np.median(np.abs(self._found[np.isfinite(self._found)])))
        # A statistic that is zero throughout has no size of its own to judge rounding by.
        self._size = size if size > 1e-14 else 1
        self._noise = tolerance * self._size + noise
        self._add_turning_points()
        self._bracket_changes()

    def __call__(self, p: Floats) -> Floats:
        # Describing and drawing a curve ask mostly for shares that solving it has evaluated.
        shares = p.ravel()
        at = np.searchsorted(self._shares, shares).clip(max=len(self._shares) - 1)
        values, new = self._found[at], self._shares[at] != shares
        if new.any():
            values[new] = self._values(shares[new])
        return np.reshape(values, p.shape)

    def error(self, p: Floats) -> Floats:
        return np.full(p.shape, self._noise)

    def knots(self) -> list[float]:
        return list(self._shares[:-1].tolist())

    def limit_at_one(self) -> float:
        if np.isfinite(self._found[-1]):
            return float(self._found[-1])
        near, nearer = self(1 - NEAR_ENDS[1::-1])
        growing = abs(nearer) > 2 * abs(near) > self._size
        return float(nearer * np.inf if growing else nearer)

    @cached_property
    def poles(self) -> tuple[float, ...]:
        sizes = np.nan_to_num(np.abs(self._found))
        peaks = (sizes[1:-1] > 1e6 * self._size) & (
            sizes[1:-1] >= np.maximum(sizes[:-2], sizes[2:])
        )
        return tuple(p for p in self._shares[1:-1][peaks].tolist() if p < GRID[-2])

    def _add(self, lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
        """Evaluate across some brackets. Returns the shares and values, (brackets, sections)."""
        shares = lows[:, None] + (highs - lows)[:, None] * SECTIONS
        shares[:, -1] = highs
        values = self(shares)
        self._shares, first = np.unique(np.append(self._shares, shares), return_index=True)
        self._found = np.append(self._found, values)[first]
        return shares, values

    def _add_turning_points(self) -> None:
        """Close in on each peak and trough: two roots may lie there between points of the grid."""
        steps = np.diff(self._found)
        heights = np.maximum(np.abs(steps[:-1]), np.abs(steps[1:]))
        turns = np.flatnonzero((steps[:-1] * np.sign(steps[1:]) < 0) & (heights > self._noise))
        turns = turns[np.argsort(-heights[turns])[:MOST_BRACKETS]]
        lows, highs, upward = GRID[turns], GRID[turns + 2], np.sign(steps[turns])[:, None]
        while turns.size and (highs - lows).max() > 10 * EDGE_WIDTH:
            shares, values = self._add(lows, highs)
            best = np.where(np.isnan(values), -np.inf, upward * values).argmax(axis=1)
            around = np.clip(best[:, None] + [-1, 1], 0, len(SECTIONS) - 1)
            lows, highs = np.take_along_axis(shares, around, axis=1).T

    def _signs(self) -> Ints:
        bias = self._found - self._found[0]
        signs = np.where(np.abs(bias) <= self._noise, 0, np.sign(bias))
        return np.where(np.isnan(bias), UNDEFINED, signs).astype(np.intp)

    def _bracket_changes(self) -> None:
        while True:
            signs, lows, highs = self._signs(), self._shares[:-1], self._shares[1:]
            root = signs[:-1] * signs[1:] == -1
            # Every bias is zero at p = 0, and many are zero or undefined at p = 1 alone.
            edge = (signs[:-1] != signs[1:]) & (lows > GRID[3]) & (highs < GRID[-4])
            wide = np.flatnonzero(
                (root & (highs - lows > ROOT_WIDTH)) | (edge & (highs - lows > EDGE_WIDTH))
            )
            if not wide.size or len(lows) > 100 * len(GRID):
                return
            self._add(lows[wide[:MOST_BRACKETS]], highs[wide[:MOST_BRACKETS]])

    def solution(self) -> Solution:
        """The signs of the bias, with "?" wherever it is undefined or jumps across zero."""
        shares, bias = self._shares, self._found - self._found[0]
        pattern, edges, before = "", [], 0
        for sign, first, last in self._runs():
            if pattern and sign != pattern[-1]:
                edges.append(float(shares[before + np.abs(bias[before : first + 1]).argmin()]))
                jumps = min(abs(bias[before : first + 1])) > 1000 * self._noise
                if {sign, pattern[-1]} == {"+", "-"} and jumps:
                    pattern, edges = pattern + "?", [*edges, edges[-1]]
            pattern, before = pattern if pattern.endswith(sign) else pattern + sign, last
        return Solution(self, Classification(None, pattern or "0", tuple(edges)))

    def _runs(self) -> list[Run]:
        runs = []
        for sign, same in groupby(enumerate(self._signs().tolist()), key=lambda pair: pair[1]):
            places = [at for at, _ in same]
            run = Run(SIGNS[sign], places[0], places[-1])
            start, end = self._shares[[run.first, run.last]]
            if not (
                (sign == 0 and end - start < SHORTEST_FLAT)
                or (sign == UNDEFINED and start >= GRID[-4])
            ):
                runs.append(run)
        return runs
