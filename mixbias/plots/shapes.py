"""The marks that draw a population, for the Matplotlib figures and the explorer alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Floats
from mixbias.plots import style
from mixbias.populations import Moments, Population
from mixbias.populations.pieces import (
    Atoms,
    IndependentPair,
    NormalPair,
    Piece,
    as_continuous,
    independent,
)

ROLES = (("Valid", style.HONEST), ("Contaminant", style.RANDOM))
# The contaminant is nearly hollow, so that the valid population shows through it.
FILLS = (0.6, 0.15)
# The shares of a normal population that lie inside its ellipses.
COVERAGES = (0.5, 0.95)
CORNERS = 73
GRID_CELLS = 30
# More circles than this would hide each other, or be too small to see.
MOST_POINTS = 1000


@dataclass(frozen=True)
class PairShape:
    """A pair's distribution: `points` (n, 2) with `probabilities`, and `ellipses`, each (k, 2)."""

    points: Floats
    probabilities: Floats
    ellipses: list[Floats]


def pair_shape(pair: Population) -> PairShape:
    """Ellipses for what is normal or known only by its moments, and points for the rest."""
    if isinstance(pair, Moments):
        return PairShape(np.empty((0, 2)), np.empty(0), ellipses(pair.mean, pair.cov))
    points, probabilities, outlines = [np.empty((0, 2))], [np.empty(0)], []
    for share, piece in pair.pieces():
        if isinstance(piece, NormalPair):
            cov = [[piece.var1, piece.cov], [piece.cov, piece.var2]]
            outlines += ellipses(np.array(piece[:2], float), np.array(cov, float))
        else:
            atoms = _cells(piece).counted(exact=False)
            points.append(atoms.points)
            probabilities.append(float(share) * atoms.weights / atoms.weights.sum())
    distinct, tally = _tallied(np.concatenate(points), np.concatenate(probabilities))
    if len(distinct) > MOST_POINTS:
        distinct, tally = _tallied(_cell_centres(distinct), tally)
    return PairShape(distinct, tally, outlines)


def ellipses(mean: Floats, cov: Floats, coverages: Sequence[float] = COVERAGES) -> list[Floats]:
    """The outlines that hold each of `coverages` of a normal population with these moments."""
    variances, directions = np.linalg.eigh(cov)
    angles = np.linspace(0, 2 * np.pi, CORNERS)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    unit = circle * np.sqrt(variances.clip(0)) @ directions.T
    return [mean + np.sqrt(-2 * np.log1p(-coverage)) * unit for coverage in coverages]


def diameters(
    shapes: Sequence[PairShape], *, side: float, outlines: Sequence[Floats] = ()
) -> list[Floats]:
    """Each point's diameter on axes `side` wide, which also hold any further `outlines`.

    On one scale, a point's area is its probability.
    """
    points = np.concatenate([shape.points for shape in shapes])
    drawn = np.concatenate([points, *outlines, *(it for shape in shapes for it in shape.ellipses)])
    across = 1.0
    for options, span in zip(map(np.unique, points.T), np.ptp(drawn, axis=0), strict=True):
        if len(options) > 1:
            # Continuous answers have as many options as points, but they spread over the plane.
            step = max(np.median(np.diff(options)), np.ptp(options) / (2 * np.sqrt(len(points))))
            across = max(across, 1.1 * span / step + 0.6)
    widest = side / np.clip(across + 1, 4, 120)
    likeliest = max(shape.probabilities.max(initial=0) for shape in shapes)
    return [widest * np.sqrt(shape.probabilities / likeliest) for shape in shapes]


def profile(population: Population, role: int) -> tuple[Floats, Floats, Floats]:
    """Each item's place, mean and standard deviation. The two roles stand side by side."""
    offset = (role - 0.5) * min(0.3, population.items / 25)
    places = np.arange(1, population.items + 1, dtype=np.float64) + offset
    return places, population.mean, np.sqrt(np.diag(population.cov).clip(0))


def _tallied(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The distinct points that have any weight, and the total weight of each."""
    # Complex numbers sort as pairs, and far sooner than the rows of an array.
    distinct, places = np.unique(points[:, 0] + 1j * points[:, 1], return_inverse=True)
    totals = np.bincount(places, weights).astype(float)
    return np.column_stack([distinct.real, distinct.imag])[totals > 0], totals[totals > 0]


def _cell_centres(points: Floats) -> Floats:
    """Move each point to the middle of its cell in a grid over them all."""
    spans = np.ptp(points, axis=0)
    widths = np.where(spans > 0, spans / GRID_CELLS, 1)
    if not (points % 1).any():
        widths = np.ceil(widths) // 2 * 2 + 1  # Each cell holds the same, odd number of options.
    low = points.min(axis=0)
    centres: Floats = low + widths * np.round((points - low) / widths)
    return centres


def _cells(piece: Piece) -> Atoms:
    """Tied answers as they are, and a density as the probabilities of the cells of a grid."""
    if isinstance(piece, Atoms):
        return piece
    if isinstance(piece, IndependentPair):
        return _cells(independent(_cells(piece.first), _cells(piece.second)))
    whole = as_continuous(piece)
    ends = (whole.quantile(axis, np.array([0.005, 0.995])) for axis in (0, 1))
    x, y = (np.linspace(low, high, GRID_CELLS + 1) for low, high in ends)
    corners = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)
    below = whole.cdf(*corners.reshape(-1, 2).T).reshape(len(x), len(y))
    middles = (corners[1:, 1:] + corners[:-1, :-1]) / 2
    return Atoms(middles.reshape(-1, 2), np.diff(np.diff(below, axis=0), axis=1).clip(0).ravel())
