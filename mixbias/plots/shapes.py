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
DENSITY_CELLS = 30


@dataclass(frozen=True)
class PairShape:
    """Two items' distribution as `points` (n, 2) with `chances`, and `ellipses` (k, 2) each."""

    points: Floats
    chances: Floats
    ellipses: list[Floats]


def pair_shape(pair: Population) -> PairShape:
    """Ellipses for what is normal or known only by its moments, and points for the rest."""
    if isinstance(pair, Moments):
        return PairShape(np.empty((0, 2)), np.empty(0), ellipses(pair.mean, pair.cov))
    points, chances, outlines = [np.empty((0, 2))], [np.empty(0)], []
    for share, piece in pair.pieces():
        if isinstance(piece, NormalPair):
            cov = [[piece.var1, piece.cov], [piece.cov, piece.var2]]
            outlines += ellipses(np.array(piece[:2], float), np.array(cov, float))
        else:
            atoms = _cells(piece).counted(exact=False)
            points.append(atoms.points)
            chances.append(float(share) * atoms.weights / atoms.weights.sum())
    distinct, places = np.unique(np.concatenate(points), axis=0, return_inverse=True)
    tally = np.bincount(places.ravel(), np.concatenate(chances)).astype(float)
    return PairShape(distinct[tally > 0], tally[tally > 0], outlines)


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

    On one scale, a point's area is its chance.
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
    likeliest = max(shape.chances.max(initial=0) for shape in shapes)
    return [widest * np.sqrt(shape.chances / likeliest) for shape in shapes]


def profile(population: Population, role: int) -> tuple[Floats, Floats, Floats]:
    """Each item's place, mean and standard deviation. The two roles stand side by side."""
    places = np.arange(1, population.items + 1, dtype=np.float64) + (role - 0.5) * min(
        0.3, population.items / 25
    )
    return places, population.mean, np.sqrt(np.diag(population.cov).clip(0))


def _cells(piece: Piece) -> Atoms:
    """Tied answers as they are, and a density as the chances of the cells of a grid."""
    if isinstance(piece, Atoms):
        return piece
    if isinstance(piece, IndependentPair):
        return _cells(independent(_cells(piece.first), _cells(piece.second)))
    whole = as_continuous(piece)
    ends = (whole.quantile(axis, np.array([0.005, 0.995])) for axis in (0, 1))
    x, y = (np.linspace(low, high, DENSITY_CELLS + 1) for low, high in ends)
    corners = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)
    below = whole.cdf(*corners.reshape(-1, 2).T).reshape(len(x), len(y))
    middles = (corners[1:, 1:] + corners[:-1, :-1]) / 2
    return Atoms(middles.reshape(-1, 2), np.diff(np.diff(below, axis=0), axis=1).clip(0).ravel())
