"""summary.json. docs/audit.md documents its keys; a key that changes needs a new version."""

from importlib.metadata import version
from math import isfinite

import pandas as pd

from mixbias.audit.analysis import Analysis
from mixbias.audit.caveats import notes
from mixbias.audit.effect import Effect, Label

FORMAT_VERSION = 2
DECIMALS = 12  # the last digits of a float depend on how BLAS splits its sums


def summary(audit: Analysis) -> dict[str, object]:
    survey, detection, screening = audit.survey, audit.detection, audit.screening

    def entry(statistic: str, scale: str, other: str = "") -> dict[str, object]:
        return _keys(statistic, audit.effects.get(Label(statistic, scale, other)))

    def estimate(value: float) -> float | None:
        return _number(value) if detection.conclusive else None

    scales = {
        name: entry("alpha", name)
        | entry("omega", name)
        | entry("mean", name)
        | entry("sd", name)
        | {
            "items": {
                item: entry("item_rest", name, item)
                | entry("alpha_without", name, item)
                | entry("loading", name, item)
                for item in scale.items
            }
        }
        for name, scale in survey.scales.items()
    }
    pairs = [label.pair for label in audit.effects if label.between_scales]
    return {
        "format_version": FORMAT_VERSION,
        "mixbias_version": version("mixbias"),
        "seed": audit.seed,
        "rule": str(detection.rule),
        "respondents": len(survey),
        "flagged": int(detection.flagged.sum()),
        "final_n": screening.final,
        "share": estimate(detection.share),
        "share_interval": [*map(_number, detection.share_interval)],
        "conclusive": detection.conclusive,
        "expected_honest_flagged": estimate(detection.expected_honest_flagged),
        "expected_random_missed": estimate(detection.expected_random_missed),
        "scope": detection.scope,
        "screening": _records(screening.table),
        "overlaps": screening.overlaps.to_dict(),
        "repeated_ids": [survey.rows[each].tolist() for each in screening.repeated_ids],
        "identical_rows": [survey.rows[each].tolist() for each in screening.identical_rows],
        "checks": _records(audit.checks.reset_index()),
        "flagged_by_group": {k: _number(v) for k, v in detection.flagged_by_group.items()},
        "attentive": [*map(_number, detection.attentive)],
        "scales": scales,
        "correlations": [
            {"scales": list(pair), **entry("spearman", *pair), **entry("pearson", *pair)}
            for pair in dict.fromkeys(pairs)
        ],
        "analyses": _records(audit.analyses),
        "what_if": _records(audit.what_if),
        "notes": [*filter(None, [detection.caveat]), *notes(audit)],
    }


def _records(table: pd.DataFrame) -> list[dict[object, object]]:
    return [
        {key: _number(value) if isinstance(value, float) else value for key, value in row.items()}
        for row in table.to_dict("records")
    ]


def _keys(name: str, effect: Effect | None) -> dict[str, object]:
    """The same keys for every statistic, also one that a scale is too short to have."""
    it = effect or Effect(observed=float("nan"))
    keys = {
        "n": it.n,
        "observed": _number(it.observed),
        "observed_interval": [_number(it.observed_low), _number(it.observed_high)],
        "cleaned": _number(it.cleaned),
        "corrected": _number(it.corrected),
        "corrected_interval": [_number(it.corrected_low), _number(it.corrected_high)],
        "bias": _number(it.bias),
        "bias_interval": [_number(it.low), _number(it.high)],
        "verdict": it.verdict,
        "note": it.note,
    }
    return {f"{name}_{key}": value for key, value in keys.items()}


def _number(value: float) -> float | None:
    return round(float(value), DECIMALS) + 0.0 if isfinite(value) else None
