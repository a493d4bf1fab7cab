"""A finished study: its scores, their summary, and the files that show them."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd

from mixbias.atomic import atomic_folder
from mixbias.detect.permutation.formulas import fiaf_threshold, sias_threshold
from mixbias.study.findings import KEYS, NOMINAL, check_findings

MEASURES = ["sensitivity", "specificity", "accuracy"]


@dataclass(frozen=True, repr=False, eq=False)
class StudyResult:
    """Each detector's sensitivity, specificity and accuracy in a study.

    Attributes
    ----------
    scores : DataFrame
        One row for each cell, replicate and method.
    summary : DataFrame
        Means and standard errors by cell and method.
    overview : DataFrame
        Means by item set and method.
    findings : DataFrame
        The paper's findings, each marked as reproduced or not.
    """

    scores: pd.DataFrame

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each measure's mean and standard error, by cell and method."""
        cells = self.scores.groupby(KEYS)[MEASURES]
        means = cells.mean().join(cells.sem().add_suffix("_se"))
        return means.assign(replicates=cells.size()).reset_index()

    @cached_property
    def overview(self) -> pd.DataFrame:
        """Each measure by item set and method, averaged over the cells."""
        return self.summary.groupby(["items", "method"], as_index=False)[MEASURES].mean()

    @cached_property
    def findings(self) -> pd.DataFrame:
        """Each of the paper's findings, marked as reproduced or not."""
        return check_findings(self.summary)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the three tables as CSV, and the paper's Figures 2 to 5."""
        from mixbias.plots.study import decision_regions, study_figures

        tables = {"summary": self.summary, "overview": self.overview, "findings": self.findings}
        regions = decision_regions(fiaf_threshold(NOMINAL, 2), sias_threshold(NOMINAL, 2))
        with atomic_folder(Path(folder)) as draft:
            for name, table in tables.items():
                table.to_csv(draft / f"{name}.csv", index=False, float_format="%.4f")
            for name, figure in {"figure-2": regions, **study_figures(self.summary)}.items():
                figure.savefig(draft / f"{name}.png", dpi=100)

    def __repr__(self) -> str:
        return self.overview.to_string(index=False, float_format="{:.3f}".format)
