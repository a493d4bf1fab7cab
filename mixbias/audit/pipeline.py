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
    """Screen a survey, and correct its reliabilities, correlations and models for careless rows.

    The sample is taken as a mixture of honest and careless respondents [1]_. Row i gets the weight
    w_i = P(honest | its answers) from `detect.posterior`, or 0 if a rule of the codebook excludes
    it. For each statistic T of the weighted rows,

        observed = T(1, ..., 1),   corrected = T(w_1, ..., w_n),   bias = observed - corrected.

    Intervals are bootstrap percentiles [2]_, and each resample also draws anew who is careless.

    Parameters
    ----------
    source : path or DataFrame
        The survey, as for `read_survey`.
    codebook : path or mapping
        A TOML file, or a mapping of the same form. It may add rules of exclusion and analyses.
    seed : int
        For the intervals and p-values. The same input and seed always give the same result.
    false_flags, sensitivity : float, optional
        Another rule for flagging, as in `detect.posterior`. It does not change corrected values.
    progress : callable, optional
        Called with the work done and its total.

    Returns
    -------
    Audit
        The tables of results. Its `save` writes the report and the other files.

    References
    ----------
    .. [1] Camper, T. R. (2019). Essays on Mixture Models. M.S. thesis, Georgia Southern University.
    .. [2] Efron, B., and Tibshirani, R. J. (1993). An Introduction to the Bootstrap, chapter 13.

    Examples
    --------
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

    from mixbias.audit.hypotheses import hypotheses
    from mixbias.audit.results import Audit
    from mixbias.audit.scores import Scores
    from mixbias.detect import posterior
    from mixbias.errors import checked_count
    from mixbias.limits import check_limit
    from mixbias.survey import read_survey

    seed = checked_count(seed, "seed", least=0)
    survey = read_survey(source, codebook)
    check_limit("scales in an audit", len(survey.scales))
    # A mistake in a model is refused now, and not after the detector has run.
    hypotheses(Scores(survey, np.zeros(survey.answers.shape, dtype=bool)))
    detection = posterior(
        survey.answers,
        survey.points,
        **survey.side_evidence,
        false_flags=false_flags,
        sensitivity=sensitivity,
        rng=seed,
        progress=progress,
    )
    return Audit.of(survey, detection, seed, progress)
