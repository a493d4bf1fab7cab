"""A finished audit, as tables, sentences and files."""

import json
from dataclasses import dataclass
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from mixbias.audit.correction import Effect
from mixbias.audit.estimators import Label, scale_score
from mixbias.audit.respondents import respondent_table
from mixbias.audit.saving import save_results
from mixbias.audit.summary import summary
from mixbias.audit.whatif import WhatIf, what_if
from mixbias.audit.wording import findings, methods_paragraph
from mixbias.bias import BiasCurve, alpha_bias, pearson_bias, spearman_bias
from mixbias.detect import PosteriorResult
from mixbias.errors import InputError
from mixbias.populations import Empirical
from mixbias.survey import Survey


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """Who in a survey answered at random, and what they did to each statistic."""

    survey: Survey
    detection: PosteriorResult
    effects: dict[Label, Effect]
    seed: int

    @cached_property
    def respondents(self) -> pd.DataFrame:
        """Each respondent's probability of being random, p-value, flag and reason."""
        return respondent_table(self.survey, self.detection)

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Every statistic as observed and corrected, its bias with a 95% interval, its verdict."""
        rows = [
            (*label, it.observed, it.corrected, it.bias, it.low, it.high, it.verdict)
            for label, it in self.effects.items()
        ]
        measures = ["observed", "corrected", "bias", "low", "high", "verdict"]
        return pd.DataFrame(rows, columns=[*Label._fields, *measures])

    @property
    def alphas(self) -> pd.DataFrame:
        """The rows of `statistics` for alpha, by scale."""
        alphas = self.statistics[self.statistics["statistic"] == "alpha"]
        return alphas.drop(columns=["statistic", "other"]).set_index("scale")

    @property
    def correlations(self) -> pd.DataFrame:
        """The rows of `statistics` for Spearman and Pearson, by pair of scales."""
        pairs = self.statistics.loc[[label.between_scales for label in self.effects]]
        return pairs.set_index(["scale", "other", "statistic"])

    @cached_property
    def what_if(self) -> pd.DataFrame:
        """The shares of random responders or straight-liners that produce or erase a result."""
        observed = {label: effect.observed for label, effect in self.effects.items()}
        rows = what_if(self.survey, 1 - self.detection.probability, observed)
        return pd.DataFrame(rows, columns=WhatIf._fields)

    def curve(
        self, scale: str, other: str | None = None, *, statistic: str = "spearman"
    ) -> BiasCurve:
        """The bias curve of a scale's alpha, or of two scales' "spearman" or "pearson".

        Its populations are this survey's honest and random rows.
        """
        correlations = {"spearman": spearman_bias, "pearson": pearson_bias}
        if statistic not in correlations:
            raise InputError(f"The statistic must be one of {[*correlations]}, not {statistic!r}.")
        rows = self.survey.keyed(scale)
        if other is not None:
            rows = np.column_stack([scale_score(rows), scale_score(self.survey.keyed(other))])
        random = self.detection.probability
        populations = Empirical(rows, 1 - random), Empirical(rows, random)
        return alpha_bias(*populations) if other is None else correlations[statistic](*populations)

    @cached_property
    def summary(self) -> dict[str, object]:
        """The content of summary.json."""
        return summary(self)

    @property
    def methods(self) -> str:
        """A paragraph for a paper's methods section."""
        return methods_paragraph(self)

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> Path:
        """Write the four result files, all or none, and return the path of the report.

        Earlier results are replaced only with `force`, and the survey's own file never.
        """
        from mixbias.audit.report import report

        files: dict[str, str | pd.DataFrame] = {
            "report.html": report(self),
            "respondents.csv": self.respondents,
            "summary.json": json.dumps(self.summary, indent=2, allow_nan=False) + "\n",
        }
        return save_results(folder, self.survey.table, ~self.detection.flagged, files, force=force)

    def __repr__(self) -> str:
        return "\n".join(findings(self))

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in findings(self))
