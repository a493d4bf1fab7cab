"""The paper's findings, each as comparisons between cell means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixbias.study.design import PUBLISHED, Cell

KEYS = [*Cell._fields, "method"]
CALIBRATED = list(PUBLISHED[1:])
NOMINAL = 0.95
STANDARD_ERRORS = 3  # a finding makes dozens of comparisons, so a few miss by chance


@dataclass(frozen=True)
class Means:
    """One measure by cell and method: the columns `mean` and `variance` (of that mean)."""

    table: pd.DataFrame

    def where(self, **levels: object) -> Means:
        """Keep some levels of each named factor; a single level drops the factor."""
        table = self.table
        for factor, wanted in levels.items():
            values = table.index.get_level_values(factor)
            if isinstance(wanted, list):
                table = table[values.isin(wanted)]
            else:
                table = table[values == wanted].droplevel(factor)
        return Means(table)

    def above(self, other: Means | float) -> pd.DataFrame:
        """Margins by which these means exceed the matching others, with their variances."""
        if isinstance(other, Means):
            return self.table + _negated(other.table)
        return self.table.assign(mean=self.table["mean"] - other)

    def below(self, bound: float) -> pd.DataFrame:
        return _negated(self.above(bound))

    def rises(self, factor: str, order: Sequence[object] | None = None) -> list[pd.DataFrame]:
        """Margins between neighbouring levels of a factor."""
        levels = order or sorted(set(self.table.index.get_level_values(factor)))
        steps = [self.where(**{factor: level}) for level in levels]
        return [steps[place].above(steps[place - 1]) for place in range(1, len(steps))]

    def falls(self, factor: str, order: Sequence[object] | None = None) -> list[pd.DataFrame]:
        return [_negated(step) for step in self.rises(factor, order)]

    def led_by(self, method: str) -> list[pd.DataFrame]:
        rivals = (self.where(method=rival) for rival in CALIBRATED if rival != method)
        return [self.where(method=method).above(rival) for rival in rivals]


def _negated(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(mean=-table["mean"])


def check_findings(summary: pd.DataFrame) -> pd.DataFrame:
    """One row per finding: how many comparisons hold, the worst margin, and the verdict.

    A finding is reproduced when most of its comparisons hold and none fails by more than three
    standard errors; where the paper says "mostly", the first condition is enough.
    """
    rows = []
    for finding, parts in _findings(summary):
        if not parts:
            continue  # the design has one level of the factor
        margins = pd.concat([part.reset_index(drop=True) for part in parts])
        holds = margins["mean"] > 0
        # One replicate gives no standard error, so nothing shows that a miss is only chance.
        errors = np.sqrt(margins["variance"].fillna(0))
        contradicted = margins["mean"] < -STANDARD_ERRORS * errors
        reproduced = holds.mean() > 0.5 and ("mostly" in finding or not contradicted.any())
        rows.append(
            {
                "finding": finding,
                "verdict": "reproduced" if reproduced else "not reproduced",
                "comparisons": len(margins),
                "hold": int(holds.sum()),
                "contradicted": int(contradicted.sum()),
                "worst margin": round(float(margins["mean"].min()), 4),
            }
        )
    return pd.DataFrame(rows)


def _findings(summary: pd.DataFrame) -> Iterator[tuple[str, list[pd.DataFrame]]]:
    cells = summary.set_index(KEYS)
    sensitivity, specificity, accuracy = measures = [
        Means(pd.DataFrame({"mean": cells[name], "variance": cells[f"{name}_se"] ** 2}))
        for name in ("sensitivity", "specificity", "accuracy")
    ]
    longer = ("items", ["even", "all"])

    base = accuracy.where(method="l1p1")
    yield (
        "L1P1's sensitivity is far below 95% (under 85%)",
        [sensitivity.where(method="l1p1").below(0.85)],
    )
    yield "L1P1 is more specific with all items", specificity.where(method="l1p1").rises(*longer)
    yield "L1P1's accuracy falls as contamination rises", base.falls("share")
    yield "L1P1 is mostly less accurate with more items", base.falls(*longer)
    yield "L1P1 is mostly less accurate with more rows", base.falls("rows")

    calibrated = sensitivity.where(items="all", method=CALIBRATED)
    yield (
        "All items: MCP, FIAF, SIAS and PWP are within a point of 95% sensitivity",
        [
            calibrated.above(NOMINAL - 0.01),
            calibrated.below(NOMINAL + 0.01),
        ],
    )
    yield (
        "Even items: FIAF and SIAS exceed 95% sensitivity",
        [sensitivity.where(items="even", method=["fiaf", "sias"]).above(NOMINAL)],
    )
    for items in ("all", "even"):
        specific = specificity.where(items=items)
        accurate = accuracy.where(items=items, method=CALIBRATED)
        label = f"{items.capitalize()} items"
        yield f"{label}: PWP is the most specific of the four", specific.led_by("pwp")
        yield f"{label}: MCP is more specific than SIAS", specific.rises("method", ["sias", "mcp"])
        yield f"{label}: PWP is the most accurate of the four", accurate.led_by("pwp")
        yield f"{label}: accuracy rises with contamination", accurate.rises("share")

    accurate = accuracy.where(method=CALIBRATED)
    yield "Fewer items lower specificity", specificity.where(method=CALIBRATED).rises(*longer)
    yield "Fewer items lower accuracy", accurate.rises(*longer)
    yield "With calibrated sensitivity, more rows raise accuracy", accurate.rises("rows")

    published = [measure.where(method=list(PUBLISHED)) for measure in measures]
    gaps = [measure.rises("responders")[0] for measure in published]
    yield (
        "Uniform and binomial responders give similar results (within 10 points)",
        [gap.assign(mean=0.1 - gap["mean"].abs()) for gap in gaps],
    )
