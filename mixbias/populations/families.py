"""Five families of copula, as in Nelsen (2006), An introduction to copulas.

Densities take normal scores z, where u = Phi(z), so that both tails keep all their digits.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, log_ndtr, ndtr, ndtri, stdtr, stdtrit, xlogy

from mixbias.arrays import Floats
from mixbias.populations.gaussian import normal_cdf
from mixbias.populations.normal import Normal
from mixbias.populations.numbers import Number

# The tanh-sinh rule on (0, 1), whose nodes crowd towards both ends.
_STEPS = np.arange(-46, 47) / 16
NODES = 1 / (1 + np.exp(-np.pi * np.sinh(_STEPS)))
WEIGHTS = np.pi * np.cosh(_STEPS) * NODES * NODES[::-1] / 16


@dataclass(frozen=True)
class Family(ABC):
    """A copula in which every two items have the same dependence, `theta`."""

    theta: float
    df: float

    @abstractmethod
    def violated_range(self, items: int) -> str:
        """What `theta` must be, or "" if it is valid."""

    @abstractmethod
    def cdf(self, u: Floats, v: Floats) -> Number: ...

    @abstractmethod
    def log_density(self, x: Floats, y: Floats) -> Number: ...

    @abstractmethod
    def draw(self, shape: tuple[int, int], rng: np.random.Generator) -> Number:
        """Uniform margins. The Archimedean families use Marshall and Olkin's shared frailty."""


class Gaussian(Family):
    def violated_range(self, items: int) -> str:
        lowest = -1 / max(items - 1, 1)
        return "" if lowest < self.theta < 1 else f"a correlation between {lowest:.3g} and 1"

    def cdf(self, u: Floats, v: Floats) -> Number:
        return normal_cdf(ndtri(u), ndtri(v), self.theta)

    def log_density(self, x: Floats, y: Floats) -> Number:
        rest = 1 - self.theta**2
        return (y * y - (y - self.theta * x) ** 2 / rest - np.log(rest)) / 2

    def draw(self, shape: tuple[int, int], rng: np.random.Generator) -> Number:
        return ndtr(self._normal(shape, rng))

    def _normal(self, shape: tuple[int, int], rng: np.random.Generator) -> Floats:
        return Normal.from_summaries(shape[1], 0, 1, self.theta).sample(shape[0], rng=rng)


class Student(Gaussian):
    def cdf(self, u: Floats, v: Floats) -> Number:
        # The derivative in the correlation is elementary (Genz, 2004). Integrate it from 1 or -1.
        turn, reach = (-1 if self.theta < 0 else 1), np.arccos(abs(self.theta))
        h, k = (stdtrit(self.df, np.clip(each, 1e-30, 1 - 2.0**-53)) for each in (u, v))
        gap, product = (h - turn * k) ** 2 / self.df, turn * h * k / self.df
        total = np.zeros(np.shape(gap))
        for angle, weight in zip(reach * NODES, WEIGHTS, strict=True):
            base = 1 + gap / np.sin(angle) ** 2 + product / np.cos(angle / 2) ** 2
            total += weight * base ** (-self.df / 2)
        extreme = np.minimum(u, v) if turn > 0 else np.maximum(u + v - 1, 0)
        return extreme - turn * reach * total / (2 * np.pi)

    def log_density(self, x: Floats, y: Floats) -> Number:
        df, rest = self.df, 1 - self.theta**2
        h, k = (-np.sign(z) * stdtrit(df, ndtr(-np.abs(z))) for z in (x, y))
        joint = np.log1p((h * h + (k - self.theta * h) ** 2 / rest) / df)
        margins = np.log1p(h * h / df) + np.log1p(k * k / df)
        constant = gammaln(df / 2 + 1) + gammaln(df / 2) - 2 * gammaln((df + 1) / 2)
        return constant - (np.log(rest) + (df + 2) * joint - (df + 1) * margins) / 2

    def draw(self, shape: tuple[int, int], rng: np.random.Generator) -> Number:
        spread = np.sqrt(rng.chisquare(self.df, (shape[0], 1)) / self.df)
        return stdtr(self.df, self._normal(shape, rng) / spread)


class Clayton(Family):
    def violated_range(self, items: int) -> str:
        return "" if self.theta > 0 else "above 0"

    def _log_sum(self, log_u: Floats, log_v: Floats) -> Number:
        """log(u^-theta + v^-theta - 1), without overflow."""
        high, low = -self.theta * np.minimum(log_u, log_v), -self.theta * np.maximum(log_u, log_v)
        return high + np.log1p(-np.exp(low - high) * np.expm1(-low))

    def cdf(self, u: Floats, v: Floats) -> Number:
        return np.exp(-self._log_sum(np.log(u), np.log(v)) / self.theta)

    def log_density(self, x: Floats, y: Floats) -> Number:
        theta, log_u, log_v = self.theta, log_ndtr(x), log_ndtr(y)
        joint = (2 + 1 / theta) * self._log_sum(log_u, log_v)
        return np.log1p(theta) - (1 + theta) * (log_u + log_v) - joint

    def draw(self, shape: tuple[int, int], rng: np.random.Generator) -> Number:
        # The log of a Gamma(1 / theta) frailty, which itself could underflow.
        each = (shape[0], 1)
        frailty = np.log(rng.gamma(1 + 1 / self.theta, size=each))
        frailty -= self.theta * rng.exponential(size=each)
        return np.exp(-np.logaddexp(0, np.log(rng.exponential(size=shape)) - frailty) / self.theta)


class Gumbel(Family):
    def violated_range(self, items: int) -> str:
        return "" if self.theta >= 1 else "at least 1"

    def _norm(self, a: Floats, b: Floats) -> Number:
        """(a^theta + b^theta)^(1 / theta), without overflow."""
        return np.exp(np.logaddexp(self.theta * np.log(a), self.theta * np.log(b)) / self.theta)

    def cdf(self, u: Floats, v: Floats) -> Number:
        return np.exp(-self._norm(-np.log(u), -np.log(v)))

    def log_density(self, x: Floats, y: Floats) -> Number:
        theta, a, b = self.theta, -log_ndtr(x), -log_ndtr(y)
        norm = self._norm(a, b)
        powers = (theta - 1) * (np.log(a) + np.log(b)) + (1 - 2 * theta) * np.log(norm)
        return a + b - norm + powers + np.log(norm + (theta - 1))

    def draw(self, shape: tuple[int, int], rng: np.random.Generator) -> Number:
        # Kanter's formula, for `index` times the log of a positive stable frailty.
        index, angle = 1 / self.theta, rng.uniform(0, np.pi, (shape[0], 1))
        frailty = index * np.log(np.sin(index * angle)) - np.log(np.sin(angle))
        frailty += xlogy(1 - index, np.sin((1 - index) * angle) / rng.exponential(size=angle.shape))
        return np.exp(-np.exp(index * np.log(rng.exponential(size=shape)) - frailty))


class Frank(Family):
    def violated_range(self, items: int) -> str:
        if items > 2:
            return "" if 1e-4 <= self.theta <= 300 else "from 0.0001 to 300, for over two items"
        return "" if 1e-4 <= abs(self.theta) <= 300 else "from 0.0001 to 300 in size"

    def _inner(self, u: Floats, v: Floats) -> Number:
        """exp(-theta C(u, v)), as a sum of two terms of one sign."""
        t = -self.theta
        terms = np.exp(t * u) * np.expm1(t * v) + np.exp(t * v) * np.expm1(t * (1 - v))
        return terms / np.expm1(t)

    def cdf(self, u: Floats, v: Floats) -> Number:
        return -np.log(self._inner(u, v)) / self.theta

    def log_density(self, x: Floats, y: Floats) -> Number:
        t, u, v = -self.theta, ndtr(x), ndtr(y)
        return np.log(t / np.expm1(t)) + t * (u + v) - 2 * np.log(self._inner(u, v))

    def draw(self, shape: tuple[int, int], rng: np.random.Generator) -> Number:
        # Kemp's formula for a logarithmic frailty.
        theta, each = abs(self.theta), (shape[0], 1)
        rate = -np.log1p(-np.exp(-theta * rng.random(each)))
        time = rng.exponential(size=shape) / np.floor(1 + rng.exponential(size=each) / rate)
        levels = -np.log(np.exp(-theta - time) - np.expm1(-time)) / theta
        if self.theta < 0:
            levels[:, 1:] = 1 - levels[:, 1:]
        return levels


FAMILIES: dict[str, type[Family]] = {
    "gaussian": Gaussian,
    "t": Student,
    "clayton": Clayton,
    "gumbel": Gumbel,
    "frank": Frank,
}
