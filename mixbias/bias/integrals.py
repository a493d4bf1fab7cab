"""Spearman's coefficients by cubature of Theorem 3.2's integrals."""

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias import formulas
from mixbias.populations.ball import Ball
from mixbias.populations.cubature import ConvergenceError, check_mass, integrate
from mixbias.populations.pieces import NormalPair, Pieces, continuous_mixture


def thesis_integrals(*sides: Pieces) -> list[Ball]:
    """Of two continuous populations: the first one's rho, and a, b and c, with error estimates."""
    pieces = [piece for side in sides for _, piece in side]
    normals = [piece for piece in pieces if isinstance(piece, NormalPair)]
    if any(normal.cov**2 >= normal.var1 * normal.var2 for normal in normals):
        raise ConvergenceError(
            "Cubature cannot converge at a correlation of 1 or -1, where the CDF has a crease. "
            'Between normal populations, method="auto" needs none.'
        )
    if len(normals) == len(pieces):
        # Floats are densest at zero, so the narrowest peak goes there. Turning both items round
        # leaves every rho as it is.
        x = min(normals, key=lambda normal: normal.var1).mean1
        y = min(normals, key=lambda normal: normal.var2).mean2
        sides = tuple([(w, it.reflected(0, x).reflected(1, y)) for w, it in side] for side in sides)
    valid, contaminant = filter(None, map(continuous_mixture, sides))

    def integrands(x: Floats, y: Floats) -> Floats:
        cdf_v, cdf_c = valid.cdf(x, y), contaminant.cdf(x, y)
        pdfs_v, pdfs_c = ([s.margin_pdfs[0](x), s.margin_pdfs[1](y)] for s in (valid, contaminant))
        masses = [first[0] * second[1] for first in (pdfs_v, pdfs_c) for second in (pdfs_v, pdfs_c)]
        coefficients = formulas.spearman_integrands(cdf_v, cdf_c, pdfs_v, pdfs_c)
        return np.array([cdf_v * masses[0], *coefficients, *masses])

    found = integrate(integrands, list(map(np.append, valid.knots, contaminant.knots, strict=True)))
    check_mass(found[4:])
    q, a, b, c = (found[index].rational() for index in range(4))
    return [formulas.mixed_spearman(0, q).top, a, b, c]
