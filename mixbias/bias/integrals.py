"""Spearman's coefficients by cubature of Theorem 3.2's integrals."""

import numpy as np

from mixbias.arrays import Floats
from mixbias.bias import formulas
from mixbias.populations.cubature import check_mass, integrate
from mixbias.populations.numbers import Ball
from mixbias.populations.pieces import Smooth


def thesis_integrals(valid: Smooth, contaminant: Smooth) -> list[Ball]:
    """The valid population's rho, and a, b and c, each with cubature's error estimate."""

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
