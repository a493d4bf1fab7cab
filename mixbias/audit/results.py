"""A finished audit, with its sentences and files."""

import json
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path

import pandas as pd

from mixbias.audit.analysis import Analysis
from mixbias.audit.saving import save_results
from mixbias.audit.summary import summary
from mixbias.audit.wording import findings, methods_paragraph


class Audit(Analysis):
    """Who in a survey answered at random, and what they did to each statistic."""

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
