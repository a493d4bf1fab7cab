"""A mixture of populations."""

from collections.abc import Iterable

import numpy as np

from mixbias.arrays import Floats
from mixbias.errors import InputError
from mixbias.populations import formulas
from mixbias.populations.ball import Ball
from mixbias.populations.checks import checked_weights
from mixbias.populations.numbers import Number, fractions
from mixbias.populations.pieces import Pieces
from mixbias.populations.population import Population, RationalPopulation, check_population


class Mixture(RationalPopulation):
    """A population in which each respondent comes from one of several others.

    With shares w_i, its mean is m = sum w_i m_i, and its covariance matrix is
    sum w_i (S_i + (m_i - m)(m_i - m)').

    Parameters
    ----------
    components : list of Population
        With the same items.
    weights : list of float
        One for each component. They are divided by their sum.

    Examples
    --------
    >>> from mixbias.populations import StraightLining, Uniform
    >>> Mixture([Uniform(5, items=2), StraightLining(5, items=2)], [20, 5]).cov
    array([[2. , 0.4],
           [0.4, 2. ]])
    """

    def __init__(self, components: Iterable[Population], weights: Number) -> None:
        if not isinstance(components, Iterable):
            raise InputError("Give the components as a list, as in Mixture([V, C], [0.8, 0.2]).")
        self.components = tuple(components)
        for component in self.components:
            check_population(component, "Each component")
        sizes = [component.items for component in self.components]
        if len(set(sizes)) != 1:
            raise InputError(f"Give components with the same number of items, not {sizes}.")
        self.items = sizes[0]
        given = fractions(checked_weights(weights, len(sizes), "components"))
        self._shares = given / given.sum()
        self._parts = [part for part in zip(self._shares, self.components, strict=True) if part[0]]

    @property
    def weights(self) -> Floats:
        """The components' shares, which sum to 1."""
        return np.array(self._shares, dtype=float)

    def pieces(self) -> Pieces:
        return [(share * w, piece) for share, part in self._parts for w, piece in part.pieces()]

    def _moments(self, *, exact: bool) -> tuple[Ball, Ball]:
        so_far, first = self._parts[0]
        mean, cov = first.moments(exact=exact)
        # Observation 6: mix each component into the mixture of those before it.
        for share, part in self._parts[1:]:
            so_far += share
            p = Ball.of(np.array([share / so_far]), exact=exact)[0]
            other_mean, other_cov = part.moments(exact=exact)
            gap = mean - other_mean
            cov = formulas.mixed_covariance(p, cov, other_cov, gap[:, None] * gap)
            mean = formulas.mixed_mean(p, mean, other_mean)
        return mean, cov

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        source = rng.choice(len(self._parts), size=n, p=[float(w) for w, _ in self._parts])
        rows = np.empty((n, self.items))
        for index, (_, part) in enumerate(self._parts):
            chosen = np.flatnonzero(source == index)
            rows[chosen] = part.sample(len(chosen), rng=rng)
        return rows

    def _select(self, chosen: list[int]) -> Mixture:
        shares, parts = zip(*self._parts, strict=True)
        return Mixture([part.select(chosen) for part in parts], shares)

    def complete(self) -> Mixture:
        shares, parts = zip(*self._parts, strict=True)
        whole = tuple(part.complete() for part in parts)
        return self if whole == parts else Mixture(whole, shares)

    def _details(self) -> str:
        return f"{list(self.components)}, weights={self.weights.round(6).tolist()}"
