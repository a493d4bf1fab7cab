"""The sign polynomial of a statistic, and the conditions for each pattern of its bias."""

import re
from collections.abc import Callable, Sequence

import sympy as sp

from mixbias import statistics
from mixbias.errors import InputError
from mixbias.populations.numbers import Number
from mixbias.proofs import definitions
from mixbias.proofs.algebra.forms import form_of
from mixbias.proofs.algebra.moments import MomentDerivation, moment_derivation
from mixbias.proofs.definitions import Derivation, coefficient_names
from mixbias.proofs.regions import REGIONS, Region, labelled
from mixbias.statistics import Statistic
from mixbias.statistics.ranks import Kendall, Spearman

type Derivable = str | Statistic | Callable[[Number, Number], Number] | Derivation


def derive(statistic: Derivable, *, items: int | None = None) -> Derivation:
    """Derive the polynomial in p that has the sign of a statistic's bias, step by step.

    For a statistic N / D of the moments it is N_M D_V - N_V D_M, where the mixture's covariances
    are (1 - p) S_V + p S_C + p (1 - p) d d'. For N / sqrt(D), it compares the squares.

    Parameters
    ----------
    statistic : "alpha", "spearman", a Statistic or a function of (mean, cov)
        Alpha is derived for any number of items, and rank correlations without ties.
    items : int, optional
        For a statistic that reads every item, how many there are. By default, the fewest on which
        its formula runs.

    Returns
    -------
    Derivation
        With `coefficients` from the highest power of p down to p itself, and the `steps`. In
        their symbols, var_v_0 is item 0's valid variance, cov_c_0_1 a covariance of the
        contaminant, and gap_0 a valid mean less the contaminant's.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models, Theorems 2.1 and 3.2.

    Examples
    --------
    >>> derive("alpha").coefficients[0]
    cov_v*gap_square - gap_product*var_v
    >>> derive(lambda mean, cov: cov[0, 1] / cov[1, 1]).coefficients[0]
    cov_v_0_1*gap_1**2 - gap_0*gap_1*var_v_1
    """
    if isinstance(statistic, Derivation):
        return statistic
    if isinstance(statistic, str):
        named = {"alpha": statistics.alpha, "spearman": statistics.spearman(0, 1)}
        if statistic not in named:
            raise InputError(
                "The statistic must be 'alpha' or 'spearman', one from mixbias.statistics such as "
                f"pearson(0, 1), or a function of (mean, cov), not {statistic!r}."
            )
        statistic = named[statistic]
    statistic = statistics.as_statistic(statistic)
    if statistic is statistics.alpha and items is None:
        return definitions.alpha_derivation()
    if isinstance(statistic, Spearman):
        return definitions.spearman_derivation()
    if isinstance(statistic, Kendall):
        return definitions.kendall_derivation()
    return moment_derivation(form_of(statistic, items))


def conditions(statistic: Derivable, pattern: str) -> sp.Basic:
    """Return the condition on the populations that is equivalent to a pattern of the bias.

    Parameters
    ----------
    statistic : as for `derive`
        Its sign polynomial must be at most a cubic, with no square root and no pole.
    pattern : str
        The signs of the bias from p = 0 to 1: "+" is inflation at every share, and "+-" is
        inflation and then deflation. A case, such as "4", will do too.

    Returns
    -------
    SymPy statement
        In the symbols of the derivation, for populations in which the valid statistic exists.
        `check` takes it, or its printed form. For f(p) = a p^2 + b p, the pattern "+-" is
        b > 0 and a + b < 0, with the derivation's a and b put in.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models, Theorem 2.1 and section 3.3.

    Examples
    --------
    >>> conditions("alpha", "+").subs(
    ...     {"var_v": 1, "cov_v": 0, "var_c": 1, "cov_c": 0, "gap_square": 4, "gap_product": 4}
    ... )
    True
    """
    derivation = derive(statistic)
    field = "case" if re.match(r"[1-9]", str(pattern)) else "pattern"
    region = labelled(derivation.statistic, regions_of(derivation), field, str(pattern))
    names = coefficient_names(len(derivation.coefficients))
    return region.xreplace(dict(zip(names, derivation.coefficients, strict=True)))


def regions_of(derivation: Derivation) -> Sequence[Region]:
    """Return the cases of a sign polynomial, if the thesis has them and they decide the bias."""
    if isinstance(derivation, MomentDerivation) and (
        derivation.form.rooted or not derivation.form.stays_positive
    ):
        return ()
    return {2: REGIONS["alpha"], 3: REGIONS["spearman"]}.get(len(derivation.coefficients), ())
