"""The curve of a statistic that algebra cannot solve: a grid, refined where it matters."""

from collections.abc import Callable
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias.cases import Classification
from mixbias.bias.shape import Solution

NEAR_ENDS = np.logspace(-7, -4, 4)
# Closer together near the ends, where a statistic can move most of its way within one percent.
GRID = np.unique([*(1 - np.cos(np.linspace(0, np.pi, 161))) / 2, *NEAR_ENDS, *1 - NEAR_ENDS])
ALMOST_ONE = 1 - NEAR_ENDS[2]
SECTIONS = np.linspace(0, 1, 17)
MOST_BRACKETS, MOST_ROUNDS = 32, 12
EDGE_WIDTH = 1e-9  # The narrowest bracket of anything but a root.
# A shorter stretch without bias is the neighbourhood of a root. A shorter stretch of values
# between two undefined ones is where a fit barely exists, and counts as undefined too.
SHORTEST_STRETCH = 0.01
# A change of sign is a jump if the bias stays above so many times the noise on both sides.
JUMP = 1000


class Stretch(NamedTuple):
    """The evaluated shares from index `first` to index `last`, which have one sign."""

    sign: str
    first: int
    last: int


class NumericalShape:
    """A statistic that is known by `values(shares)`.

    Each value has the relative error `tolerance` of its own, and the absolute error `noise` from
    the populations.
    """

    exact = False

    def __init__(self, values: Callable[[Floats], Floats], tolerance: float, noise: float = 0):
        self._values, self._shares, self._found = values, GRID, values(GRID)
        size = max(abs(self._found[0]), np.median(np.abs(self._found[np.isfinite(self._found)])))
        # A statistic that is zero throughout has no size of its own to judge rounding by.
        self._size = size if size > 1e-14 else 1
        self._noise = tolerance * self._size + noise
        # Narrower brackets would follow only the statistic's own error.
        self._root_width, self._edge_width = tolerance / 100, max(EDGE_WIDTH, 100 * tolerance)
        self._bracket_turning_points()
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
        near, nearer = self(GRID[-3:-1])
        growing = abs(nearer) > 2 * abs(near) > self._size
        return float(nearer * np.inf if growing else nearer)

    @cached_property
    def poles(self) -> tuple[float, ...]:
        sizes = np.nan_to_num(np.abs(self._found))
        inner, neighbours = sizes[1:-1], np.maximum(sizes[:-2], sizes[2:])
        peaks = (inner > 1e6 * self._size) & (inner >= neighbours)
        return tuple(p for p in self._shares[1:-1][peaks].tolist() if p < GRID[-2])

    def solution(self) -> Solution:
        """The signs of the bias, with "?" wherever it is undefined or jumps across zero."""
        stretches = self._stretches()
        pattern, edges = stretches[0].sign if stretches else "0", []
        for before, after in pairwise(stretches):
            shares, bias = self._between(before, after)
            if {before.sign, after.sign} != {"+", "-"}:
                edges.append(float(shares[np.abs(bias).argmin()]))
            elif np.abs(bias).min() > JUMP * self._noise:
                pattern += "?"
                edges += [float(shares[np.abs(bias).argmin()])] * 2
            else:
                at = np.flatnonzero(np.sign(bias) != np.sign(bias[0]))[0]
                part = bias[at - 1] / (bias[at - 1] - bias[at])
                edges.append(float(shares[at - 1] + part * (shares[at] - shares[at - 1])))
            pattern += after.sign
        return Solution(self, Classification(None, pattern, tuple(edges)))

    def _add(self, lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
        """Evaluate across some brackets. Returns the shares and values, (brackets, sections)."""
        shares = lows[:, None] + (highs - lows)[:, None] * SECTIONS
        shares[:, -1] = highs
        values = self(shares)
        self._shares, first = np.unique(np.append(self._shares, shares), return_index=True)
        self._found = np.append(self._found, values)[first]
        return shares, values

    def _bracket_turning_points(self) -> None:
        """Close in on each peak and trough: two roots may lie there between points of the grid."""
        steps = np.diff(self._found)
        heights = np.maximum(np.abs(steps[:-1]), np.abs(steps[1:]))
        turns = np.flatnonzero((steps[:-1] * np.sign(steps[1:]) < 0) & (heights > self._noise))
        turns = turns[np.argsort(-heights[turns])[:MOST_BRACKETS]]
        lows, highs, upward = GRID[turns], GRID[turns + 2], np.sign(steps[turns])
        while upward.size:
            shares, values = self._add(lows, highs)
            best = np.where(np.isnan(values), -np.inf, upward[:, None] * values).argmax(axis=1)
            around = (best[:, None] + np.arange(-1, 2)).clip(0, len(SECTIONS) - 1)
            lows, _, highs = np.take_along_axis(shares, around, axis=1).T
            level = np.ptp(np.take_along_axis(values, around, axis=1), axis=1) <= self._noise
            wide = ~level & (highs - lows > 10 * EDGE_WIDTH)
            lows, highs, upward = lows[wide], highs[wide], upward[wide]

    def _bracket_changes(self) -> None:
        """Close in on each place where one stretch gives way to the next."""
        for _ in range(MOST_ROUNDS):
            brackets = []
            for before, after in pairwise(self._stretches()):
                shares, bias = self._between(before, after)
                width = shares[-1] - shares[0]
                if {before.sign, after.sign} == {"+", "-"}:
                    # Between two tiny biases, a straight line finds the root.
                    wide = width > self._root_width and np.abs(bias).max() > JUMP * self._noise
                else:
                    wide = width > self._edge_width
                if wide:
                    brackets.append(shares[[0, -1]])
            if not brackets:
                return
            self._add(*np.transpose(brackets[:MOST_BRACKETS]))

    def _between(self, before: Stretch, after: Stretch) -> tuple[Floats, Floats]:
        """The shares and biases from the end of one stretch to the start of the next."""
        some = slice(before.last, after.first + 1)
        return self._shares[some], self._found[some] - self._found[0]

    def _stretches(self) -> list[Stretch]:
        """The stretches that make up the pattern, each with another sign than the one before."""
        bias = self._found - self._found[0]
        signs = np.select([np.isnan(bias), bias > self._noise, bias < -self._noise], [*"?+-"], "0")
        starts = np.flatnonzero(np.append(True, signs[1:] != signs[:-1])).tolist()
        found = [Stretch(str(signs[i]), i, j - 1) for i, j in pairwise([*starts, len(signs)])]

        def counts(at: int) -> bool:
            sign, first, last = found[at]
            if sign == "?":  # Many statistics are undefined at p = 1 alone.
                return bool(self._shares[first] < ALMOST_ONE)
            amid_undefined = 0 < at < len(found) - 1 and found[at - 1][0] == found[at + 1][0] == "?"
            short = self._shares[last] - self._shares[first] < SHORTEST_STRETCH
            return not (short and (sign == "0" or amid_undefined))

        kept = (stretch for at, stretch in enumerate(found) if counts(at))
        runs = (list(same) for _, same in groupby(kept, key=lambda stretch: stretch.sign))
        return [Stretch(run[0].sign, run[0].first, run[-1].last) for run in runs]
