"""The audit, start to end."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mixbias.arrays import Progress
    from mixbias.audit.results import Audit
    from mixbias.survey import CodebookSource, Source


def audit(
    source: Source,
    codebook: CodebookSource,
    *,
    seed: int = 0,
    false_flags: float | None = None,
    sensitivity: float | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Find a survey's random responders, and correct its alphas and correlations for them.

    `source` is a file or a DataFrame, and `codebook` a TOML file or a mapping of the same form.
    The same input and `seed` always give the same result. `false_flags` or `sensitivity` changes
    which rows are flagged, as in `detect.posterior`, but not the corrected statistics.

    >>> import mixbias as mb
    >>> example = mb.example_survey()
    >>> result = mb.audit(example.table, example.codebook)
    >>> round(result.detection.share, 2)
    0.15
    >>> result.alphas["verdict"].to_dict()
    {'worry': 'inflated', 'fatigue': 'deflated', 'sociability': 'deflated'}
    """
    # `import mixbias` loads this module, and must not wait for NumPy and pandas.
    import numpy as np

    from mixbias.audit.correction import effects
    from mixbias.audit.results import Audit
    from mixbias.detect import posterior
    from mixbias.errors import checked_count
    from mixbias.limits import check_limit
    from mixbias.survey import read_survey

    seed = checked_count(seed, "seed", least=0)
    survey = read_survey(source, codebook)
    check_limit("scales in an audit", len(survey.scales))
    detection = posterior(
        survey.answers,
        survey.points,
        false_flags=false_flags,
        sensitivity=sensitivity,
        rng=seed,
        progress=progress,
    )
    found = effects(survey, detection, np.random.default_rng([seed, 1]), progress)
    return Audit(survey, detection, found, seed)
