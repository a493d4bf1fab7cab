"""Spearman's coefficients by cubature of Theorem 3.2's integrals."""

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias import formulas
from mixbias.populations.cubature import ConvergenceError, check_mass, integrate
from mixbias.populations.numbers import Ball
from mixbias.populations.pieces import Bell, Pieces, blended


def thesis_integrals(*sides: Pieces) -> list[Ball]:
    """Of two continuous populations: the first one's rho, and a, b and c, with error estimates."""
    pieces = [piece for side in sides for _, piece in side]
    bells = [piece for piece in pieces if isinstance(piece, Bell)]
    if any(bell.cov**2 >= bell.var1 * bell.var2 for bell in bells):
        raise ConvergenceError(
            "Cubature cannot converge at a correlation of 1 or -1, where the CDF has a crease. "
            'Between normal populations, method="auto" needs none.'
        )
    if len(bells) == len(pieces):
        # Floats are densest at zero, so the narrowest peak goes there. Turning both items round
        # leaves every rho as it is.
        x = min(bells, key=lambda bell: bell.var1).mean1
        y = min(bells, key=lambda bell: bell.var2).mean2
        sides = tuple([(w, it.reflected(0, x).reflected(1, y)) for w, it in side] for side in sides)
    valid, contaminant = filter(None, map(blended, sides))

    def integrands(x: Floats, y: Floats) -> Floats:
        cdf_v, cdf_c = valid.cdf(x, y), contaminant.cdf(x, y)
        pdfs_v, pdfs_c = ([s.margin_pdfs[0](x), s.margin_pdfs[1](y)] for s in (valid, contaminant))
        masses = [first[0] * second[1] for first in (pdfs_v, pdfs_c) for second in (pdfs_v, pdfs_c)]
        coefficients = formulas.spearman_integrands(cdf_v, cdf_c, pdfs_v, pdfs_c)
        return np.array([cdf_v * masses[0], *coefficients, *masses])

    found = integrate(integrands, list(map(np.append, valid.knots, contaminant.knots)))
    check_mass(found[4:])
    q, a, b, c = (found[index].rational() for index in range(4))
    return [formulas.mixed_spearman(0, q).top, a, b, c]
