"""The three ways to turn evidence into flags."""

from dataclasses import dataclass

import numpy as np

from mixbias.arrays import Bools, Floats
from mixbias.detect.permutation.rules import decide
from mixbias.errors import InputError, check_share


@dataclass(frozen=True)
class Rule:
    """Fewest errors, unless a cap on `false_flags` or a `sensitivity` is given."""

    false_flags: float | None = None
    sensitivity: float | None = None

    def __post_init__(self) -> None:
        if self.false_flags is not None and self.sensitivity is not None:
            raise InputError("Give `false_flags` or `sensitivity`, not both: each is a rule.")
        for name, value in vars(self).items():
            if value is not None:
                check_share(value, name)

    def __str__(self) -> str:
        if self.sensitivity is not None:
            return f"{100 * self.sensitivity:g}% sensitivity"
        if self.false_flags is not None:
            return f"at most {100 * self.false_flags:g}% of flags honest"
        return "fewest errors"

    def flag(self, probability: Floats, pvalues: Floats) -> Bools:
        """Apply the rule to rows.

        >>> Rule(false_flags=0.1).flag(np.array([0.99, 0.6, 0.85, 0.1]), np.ones(4))
        array([ True, False,  True, False])
        """
        if self.sensitivity is not None:
            return decide(pvalues[:, None], self.sensitivity, any_flags=False)[0]
        if self.false_flags is None:
            return probability > 0.5
        # Equal rows go together, and room under the cap is not spent on rows likelier honest.
        levels, counts = np.unique(1 - probability, return_counts=True)
        allowed = np.cumsum(levels * counts) <= self.false_flags * np.cumsum(counts)
        return 1 - probability <= float(levels[allowed & (levels < 0.5)].max(initial=-1))
