"""The classic indices of careless responding, for every respondent of a survey."""

import numpy as np
import pandas as pd

from mixbias import detect
from mixbias.survey import Survey


def index_table(survey: Survey) -> pd.DataFrame:
    """The classic indices: even-odd from keyed answers, the others from raw ones."""
    raw = (detect.longstring, detect.irv, detect.synonyms, detect.antonyms)
    distances = (detect.mahalanobis_squared, detect.person_total)
    table = pd.DataFrame({index.__name__: index(survey.answers) for index in (*raw, *distances)})
    keyed = [survey.keyed(name) for name in survey.scales]
    table["evenodd"] = np.nan
    if len(keyed) > 1:
        ends = np.cumsum([scale.shape[1] for scale in keyed])
        table["evenodd"] = detect.evenodd(
            np.hstack(keyed), np.split(np.arange(ends[-1]), ends[:-1])
        )
    return table


def blank_index_notes(indices: pd.DataFrame) -> list[str]:
    """Say why an index is blank for everyone."""
    needs = {
        "synonyms": "three pairs of items that correlate above .6",
        "antonyms": "three pairs of items that correlate below -.6",
        "evenodd": "at least two scales, with two answers or more in each",
    }
    return [
        f"The column {name} is blank: it needs {needs.get(name, 'more rows with varied answers')}."
        for name in indices.columns[indices.isna().all()]
    ]
