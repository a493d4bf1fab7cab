"""A finished audit, with its sentences and files."""

import json
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path

import pandas as pd

from mixbias.audit.analysis import Analysis
from mixbias.audit.findings import findings
from mixbias.audit.paper.methods import methods_paragraph
from mixbias.audit.saving import save_results
from mixbias.audit.summary import DECIMALS, summary


class Audit(Analysis):
    """The result of `audit`: who was careless or is excluded, and what they did to each statistic.

    Attributes
    ----------
    statistics : DataFrame
        Each statistic as observed, cleaned and corrected, with intervals, bias and verdict.
        `alphas`, `correlations` and `analyses` are parts of it.
    respondents, scored : DataFrame
        For each respondent, what the detector found; and the keyed answers, scores and weight.
    screening : Exclusions
        The exclusion `table`, its `overlaps`, who is `excluded`, and the `final` N.
    survey : Survey
    detection : PosteriorResult
    checks, what_if : DataFrame
        Each attention check's failure rates; the shares that would produce or erase a result.
    summary : dict
        The content of summary.json.
    methods : str
        A paragraph for a paper's methods section.
    """

    @cached_property
    def summary(self) -> dict[str, object]:
        """The content of summary.json."""
        return summary(self)

    @property
    def methods(self) -> str:
        """A paragraph for a paper's methods section."""
        return methods_paragraph(self)

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> Path:
        """Write the result files, all or none.

        Parameters
        ----------
        folder : path
            It is made if it does not exist.
        force : bool
            Whether to replace earlier results. The survey's own file is never replaced.

        Returns
        -------
        Path
            That of report.html.
        """
        from mixbias.audit.paper.latex import latex
        from mixbias.audit.paper.tables import manuscript
        from mixbias.audit.paper.word import word
        from mixbias.audit.report import report

        paper = manuscript(self)
        files: dict[str, str | bytes | pd.DataFrame] = {
            "report.html": report(self),
            "respondents.csv": self.respondents,
            "scored.csv": self.scored,
            "statistics.csv": self.statistics.round(DECIMALS),
            "tables.docx": word(paper),
            "tables.tex": latex(paper),
            "summary.json": json.dumps(self.summary, indent=2, allow_nan=False) + "\n",
        }
        return save_results(folder, self.survey.table, ~self.screening.excluded, files, force=force)

    def __repr__(self) -> str:
        return "\n".join(findings(self))

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(sentence)}</p>" for sentence in findings(self))
