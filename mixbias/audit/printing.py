"""Statistics as journals print them: their names, numbers and intervals."""

import re
from math import isfinite, log10
from typing import NamedTuple, Self

from mixbias.audit.effect import Effect, Estimate, Label

MISSING = "\N{EM DASH}"
# These can exceed 1, so APA style keeps their leading zero.
UNBOUNDED = ("mean", "sd", "group_mean", "group_sd", "intercept", "slope", "cohens_d")
NAMES = {
    "mean": "the mean of {scale}",
    "sd": "the SD of {scale}",
    "alpha": "alpha of {scale}",
    "omega": "omega of {scale}",
    "pearson": "Pearson's r of {scale} with {other}",
    "spearman": "Spearman's rho of {scale} with {other}",
    "intercept": "the intercept in {model}",
    "slope": "the slope of {other} in {model}",
    "standardized_slope": "the standardized slope of {other} in {model}",
    "r_squared": "R squared of {model}",
    "cohens_d": "Cohen's d of {scale} by {other}",
}


def name(label: Label) -> str:
    return NAMES[label.statistic].format(**label._asdict())


def sentence(words: str) -> str:
    """Words with a capital first, and the user's names in them as they are."""
    return words[:1].upper() + words[1:]


def joined(parts: list[str]) -> str:
    """A list in words: "a, b and c"."""
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def printable(text: str) -> str:
    """Text on one line and without control characters, which Word and TeX both refuse."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)


def decimal(value: float, digits: int = 3, *, signed: bool = False, zero: bool = False) -> str:
    """A number with a true minus sign, and its leading `zero` only on request.

    >>> decimal(0.5), decimal(0.0004, signed=True), decimal(0.5, 2, zero=True)
    ('.500', '.000', '0.50')
    """
    if not isfinite(value):
        return MISSING
    rounded = round(value, digits)
    size = f"{abs(rounded):,.{digits}f}"
    if not zero:
        size = size.removeprefix("0")
    if rounded < 0:
        return f"\N{MINUS SIGN}{size}"
    return f"+{size}" if signed and rounded > 0 else size


def whole(count: float) -> str:
    return f"{count:,.0f}" if isfinite(count) else MISSING


def percent(share: float) -> str:
    return f"{share:.1%}" if isfinite(share) else MISSING


class Printer(NamedTuple):
    """How one statistic's numbers are written."""

    digits: int
    zero: bool

    @classmethod
    def of(cls, label: Label, effect: Effect, digits: int = 3) -> Self:
        """A statistic in small units gets more than `digits` decimals."""
        return cls(digits + max(0, -round(log10(effect.unit))), label.statistic in UNBOUNDED)

    def value(self, value: float, signed: bool = False) -> str:
        return decimal(value, self.digits, signed=signed, zero=self.zero)

    def interval(self, low: float, high: float, signed: bool = False) -> str:
        return f"[{self.value(low, signed)}, {self.value(high, signed)}]" if isfinite(low) else ""

    def estimate(self, it: Estimate) -> str:
        return f"{self.value(it.value)} {self.interval(it.low, it.high)}".strip()
