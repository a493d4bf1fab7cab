"""summary.json. docs/audit.md documents its keys; a key that changes needs a new version."""

from importlib.metadata import version
from math import isfinite

from mixbias.audit.analysis import Analysis
from mixbias.audit.correction import Effect
from mixbias.audit.measures import Label

FORMAT_VERSION = 2


def summary(audit: Analysis) -> dict[str, object]:
    survey, detection = audit.survey, audit.detection

    def entry(statistic: str, scale: str, other: str = "") -> dict[str, object]:
        return _keys(statistic, audit.effects.get(Label(statistic, scale, other)))

    def estimate(value: float) -> float | None:
        return _number(value) if detection.conclusive else None

    scales = {
        name: entry("alpha", name)
        | {
            "items": {
                item: entry("item_rest", name, item) | entry("alpha_without", name, item)
                for item in scale.items
            }
        }
        for name, scale in survey.scales.items()
    }
    pairs = [label[1:] for label in audit.effects if label.between_scales]
    return {
        "format_version": FORMAT_VERSION,
        "mixbias_version": version("mixbias"),
        "seed": audit.seed,
        "rule": str(detection.rule),
        "respondents": len(survey),
        "flagged": int(detection.flagged.sum()),
        "share": estimate(detection.share),
        "share_interval": [*map(_number, detection.share_interval)],
        "conclusive": detection.conclusive,
        "expected_honest_flagged": estimate(detection.expected_honest_flagged),
        "expected_random_missed": estimate(detection.expected_random_missed),
        "scales": scales,
        "correlations": [
            {"scales": list(pair), **entry("spearman", *pair), **entry("pearson", *pair)}
            for pair in dict.fromkeys(pairs)
        ],
        "what_if": [
            {
                key: _number(value) if isinstance(value, float) else value
                for key, value in row.items()
            }
            for row in audit.what_if.to_dict("records")
        ],
        "notes": [*filter(None, [detection.caveat]), *survey.notes],
    }


def _keys(name: str, effect: Effect | None) -> dict[str, object]:
    """The same keys for every statistic, also one that a scale is too short to have."""
    nan = float("nan")
    observed, corrected, bias, low, high = (
        (effect.observed, effect.corrected, effect.bias, effect.low, effect.high)
        if effect
        else (nan,) * 5
    )
    return {
        f"{name}_observed": _number(observed),
        f"{name}_corrected": _number(corrected),
        f"{name}_bias": _number(bias),
        f"{name}_bias_interval": [_number(low), _number(high)],
        f"{name}_verdict": effect.verdict if effect else "undefined",
    }


def _number(value: float) -> float | None:
    """Twelve decimals, as the last digits of a float depend on how BLAS splits its sums."""
    return round(float(value), 12) + 0.0 if isfinite(value) else None
