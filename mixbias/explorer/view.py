"""What a scenario shows: its curves, its code, and the figure that `mixbias curve` saves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from typing import TYPE_CHECKING

from mixbias import plots
from mixbias.bias import BiasCurve, Simulation, simulate
from mixbias.bias.scenario import Scenario
from mixbias.explorer.script import script
from mixbias.plots import labels

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class View:
    """A scenario's exact curve, the same before rounding, and perhaps a simulation."""

    scenario: Scenario
    curve: BiasCurve
    unrounded: BiasCurve | None
    simulation: Simulation | None = None

    @classmethod
    def of(cls, scenario: Scenario) -> View:
        return cls(scenario, scenario.curve(), scenario.unrounded())

    def simulated(self, n: int, *, seed: int = 0) -> View:
        """The same, with samples of `n` respondents."""
        return replace(self, simulation=simulate(self.curve, n=n, rng=seed))

    @property
    def rounding_note(self) -> str:
        """A sentence if rounding changes the signs of the bias, and otherwise nothing."""
        if self.unrounded is None or self.unrounded.pattern == self.curve.pattern:
            return ""
        return f"Before rounding: {labels.heading(self.unrounded).lower()}."

    def python(self, n: int | None = None, *, seed: int = 0, up_to: float = 1) -> str:
        """The code that reproduces this, after `simulated` if `n` is given."""
        before = self.unrounded is not None
        return script(self.scenario, unrounded=before, n=n, seed=seed, up_to=up_to)

    def table(self, shares: Sequence[float]) -> DataFrame:
        """The statistic and its bias at each share, with NaN where they are undefined."""
        from pandas import DataFrame

        columns = {"p": shares, "value": self.curve.value(shares), "bias": self.curve(shares)}
        if self.unrounded:
            columns["bias_unrounded"] = self.unrounded(shares)
        return DataFrame(columns)

    def picture(self, kind: str) -> bytes:
        """The figure as the content of a file of `kind`, such as "png"."""
        from matplotlib.figure import Figure

        figure, content = Figure(), BytesIO()
        plots.overview(self.simulation or self.curve, unrounded=self.unrounded, figure=figure)
        figure.savefig(content, format=kind, dpi=200)
        return content.getvalue()
