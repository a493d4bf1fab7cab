"""One row per respondent: what the detector said, and the scored answers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mixbias import detect
from mixbias.audit.weighting import Weighting
from mixbias.survey import Survey, Table

EMPTY_ROW: dict[str, float | str] = {
    "flagged": False,
    "excluded": True,
    "weight": 0.0,
    "reason": "an empty row",
}


def respondent_table(
    survey: Survey, result: detect.PosteriorResult | detect.PermutationResult
) -> pd.DataFrame:
    """`row`, `id`, `pvalue`, `flagged` and `reason`; and the posterior's `probability`, `onset`."""
    table = _identifiers(survey)
    if isinstance(result, detect.PosteriorResult):
        return table.assign(
            probability=result.probability,
            pvalue=result.pvalues,
            flagged=result.flagged,
            reason=result.reasons,
            onset=result.onset,
        )
    if result.pvalues.ndim == 1:
        table["pvalue"] = result.pvalues
    else:
        # The p-value that decides comes first: the smallest if all must flag, else the largest.
        deciding = np.fmin if result.method == "FIAF" else np.fmax
        table["pvalue"] = deciding.reduce(result.pvalues, axis=1)
        table[[f"pvalue_{scale}_point" for scale in result.scales]] = result.pvalues
    return table.assign(flagged=result.flagged, reason=result.reasons)


def scored_table(weighting: Weighting, others: Iterable[str]) -> pd.DataFrame:
    """What the correction reads: each respondent's answers up to any onset, and their weight."""
    scores, screening, detection = weighting.scores, weighting.screening, weighting.detection
    reasons = np.where(detection.flagged, detection.reasons, "")
    for step in reversed(screening.rules):
        reasons[step.met] = f"{step.description.capitalize()}. " + reasons[step.met]
    table = scores.table(others).iloc[scores.corrected_rows].reset_index(drop=True)
    outcome: dict[str, object] = {"weight": weighting.weights, "excluded": screening.excluded}
    outcome["reason"] = [reason.strip() for reason in reasons]
    return pd.concat([_identifiers(scores.survey), table, pd.DataFrame(outcome)], axis=1)


def _identifiers(survey: Survey) -> pd.DataFrame:
    return pd.DataFrame({"row": survey.rows} | ({"id": survey.ids} if survey.ids else {}))


def with_empty_rows(results: pd.DataFrame, source: Table) -> pd.DataFrame:
    """Give results without ids a line for each empty row of their file, as R and pandas do.

    Such results can only be joined to the data by position.
    """
    if not source.empty or "row" not in results or "id" in results:
        return results
    rows = pd.Index(np.union1d(source.rows, source.empty), name="row")
    whole = results.astype(object).set_index("row").reindex(rows)
    for name in EMPTY_ROW.keys() & set(results):
        whole.loc[list(source.empty), name] = EMPTY_ROW[name]
    return whole.reset_index()[results.columns]
