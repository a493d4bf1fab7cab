"""The thesis's random search for normal populations whose Spearman bias is in a given case."""

from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats, Seed
from mixbias.bias.batch import Parameter
from mixbias.bias.spearman_sets import classify_sets
from mixbias.bias.thesis import SPEARMAN_SETS, SpearmanSet
from mixbias.errors import InputError, checked_count

DRAWS_PER_BATCH = 12_000


class SearchResult(NamedTuple):
    """A set in the requested case, and how many `draws` it took."""

    parameters: SpearmanSet
    draws: int


def random_sets(n: int, rng: np.random.Generator) -> Floats:
    """Section 3.4's draws, shape (10, n): whole means from -5 to 5, variances from 1 to 3.

    They have three decimals before they are classified, so a set keeps its case in print.
    """
    means = rng.integers(-5, 5, (2, 2, n), endpoint=True)
    variances = rng.uniform(1, 3, (2, 2, n)).round(3)
    covariances = rng.uniform(-1, 1, (2, 1, n)) * np.sqrt(variances.prod(axis=1, keepdims=True))
    sides = np.concatenate([means, variances, np.trunc(1000 * covariances) / 1000], axis=1)
    return sides.reshape(10, n).astype(float)


def find_case(case: str, *, max_draws: int = 10_000_000, rng: Seed = None) -> SearchResult:
    """Draw pairs of normal populations at random until their Spearman bias is in a given case.

    As in section 3.4, the means are whole numbers from -5 to 5 and the variances lie from 1 to 3.

    Parameters
    ----------
    case : str
        From "1a" to "6".
    max_draws : int
        After so many draws it raises `InputError`.
    rng : int or numpy.random.Generator, optional
        The seed or source of the random numbers.

    Returns
    -------
    SearchResult
        The `parameters`, whose `.normals()` are the two populations, and the number of `draws`.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models. Master's thesis, Georgia Southern University.

    Examples
    --------
    >>> from mixbias.bias import spearman_bias
    >>> spearman_bias(*find_case("5", rng=0).parameters.normals()).pattern
    '+-+'
    """
    name = str(case).lower().replace("(", "").replace(")", "")
    if name not in SPEARMAN_SETS:
        raise InputError(f"There is no case {case!r}. Choose from {', '.join(SPEARMAN_SETS)}.")
    max_draws, generator = checked_count(max_draws, "max_draws"), np.random.default_rng(rng)
    for start in range(0, max_draws, DRAWS_PER_BATCH):
        sets = random_sets(DRAWS_PER_BATCH, generator)[:, : max_draws - start]
        hits = np.flatnonzero(classify_sets(list(map(Parameter, sets))).cases == name)
        if hits.size:
            return SearchResult(SpearmanSet(*sets[:, hits[0]].tolist()), start + int(hits[0]) + 1)
    raise InputError(f"None of {max_draws:,} draws was in case {name}. Raise max_draws.")
