"""One statistic in all rows, in the cleaned rows and as corrected, with its verdict."""

from dataclasses import dataclass, field
from math import isfinite, nan
from typing import NamedTuple

import numpy as np

from mixbias.arrays import Floats

NEGLIGIBLE = 0.005  # less than this is lost in a standardized statistic's usual two decimals
NOTABLE = 0.02  # a change from which the report leads with it
ACCEPTABLE_RELIABILITY = 0.7
RELIABILITIES = ("alpha", "omega")
BETWEEN_SCALES = ("spearman", "pearson")


class Label(NamedTuple):
    """Which statistic. `other` is an item, a second scale, a model's term or a grouping column."""

    statistic: str
    scale: str
    other: str = ""
    model: str = ""

    @property
    def pair(self) -> tuple[str, str]:
        return self.scale, self.other

    @property
    def between_scales(self) -> bool:
        return self.statistic in BETWEEN_SCALES

    @property
    def is_relation(self) -> bool:
        """Whether its sign is the direction of a relation, and its size the strength."""
        return self.between_scales or self.statistic in ("slope", "standardized_slope", "cohens_d")


class Estimate(NamedTuple):
    """A value, its 95% interval and the number of people that it rests on."""

    value: float = nan
    low: float = nan
    high: float = nan
    n: float = nan

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What the careless and the excluded rows did to one statistic. NaN marks what is undefined.

    Attributes
    ----------
    observed, cleaned, corrected : float
        The value in all rows, in those not excluded, and under the weights. Each has a 95%
        interval for its population value, such as `corrected_low` to `corrected_high`.
    n, cleaned_n, corrected_n : float
        The people that each rests on. The last is the sum of their weights.
    bias, low, high : float
        Observed minus corrected, and its 95% interval from the doubt about who is careless.
    verdict : str
        "inflated" (observed too high), "deflated", "no clear change", "undefined" or "cannot tell".
    note : str
        Why something is undefined, or what to know about it.
    """

    observed: float
    cleaned: float = nan
    corrected: float = nan
    low: float = nan
    high: float = nan
    observed_low: float = nan
    observed_high: float = nan
    cleaned_low: float = nan
    cleaned_high: float = nan
    corrected_low: float = nan
    corrected_high: float = nan
    n: int = 0
    cleaned_n: int = 0
    corrected_n: float = nan
    note: str = ""
    conclusive: bool = True
    unit: float = field(default=1, repr=False)  # its size when the standardized statistic is 1
    curve: Floats = field(default_factory=lambda: np.empty(0), repr=False)  # at `curve_shares`

    def of(self, sample: str) -> Estimate:
        """The estimate in one of "observed", "cleaned" and "corrected"."""
        n = self.n if sample == "observed" else getattr(self, f"{sample}_n")
        value, low, high = (getattr(self, sample + end) for end in ("", "_low", "_high"))
        return Estimate(value, low, high, n)

    @property
    def bias(self) -> float:
        return self.observed - self.corrected

    @property
    def size(self) -> float:
        """How large the bias is on a standardized scale."""
        return abs(self.bias) / self.unit

    @property
    def changed(self) -> bool:
        return self.verdict in ("inflated", "deflated")

    @property
    def verdict(self) -> str:
        """An observed value that is clearly too high is inflated, and one too low deflated."""
        if not self.conclusive and isfinite(self.observed):
            return "cannot tell"
        if not all(map(isfinite, (self.bias, self.low, self.corrected_low))):
            return "undefined"
        if self.low > NEGLIGIBLE * self.unit:
            return "inflated"
        return "deflated" if self.high < -NEGLIGIBLE * self.unit else "no clear change"


def consequence(label: Label, effect: Effect) -> str:
    """What a reader would conclude differently from the corrected value, if anything."""
    if not effect.changed:
        return ""
    observed, corrected = effect.of("observed"), effect.of("corrected")
    if label.is_relation and observed.excludes_zero != corrected.excludes_zero:
        return f"its interval now {'excludes' if corrected.excludes_zero else 'includes'} zero"
    was_acceptable = observed.value >= ACCEPTABLE_RELIABILITY
    acceptable = corrected.value >= ACCEPTABLE_RELIABILITY
    if label.statistic in RELIABILITIES and acceptable != was_acceptable:
        return f"it is now {'above' if acceptable else 'below'} .70"
    return ""


def matters(label: Label, effect: Effect) -> bool:
    """Whether a change is clear, and large or of consequence, in a value that is not zero."""
    nonzero = effect.of("observed").excludes_zero or effect.of("corrected").excludes_zero
    important = effect.size >= NOTABLE or bool(consequence(label, effect))
    return effect.changed and nonzero and important
