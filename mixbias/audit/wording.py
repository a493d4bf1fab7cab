"""The audit in plain sentences: findings, limits, and a methods paragraph."""

from collections.abc import Iterator
from importlib.metadata import version
from math import isfinite

import numpy as np

from mixbias.audit.analysis import Analysis
from mixbias.audit.correction import NEGLIGIBLE, RESAMPLES, Effect
from mixbias.survey.spelling import counted

MOST_NAMED = 3
FEW_ROWS = 10
CHANGES = ("inflated", "deflated")
REFERENCES = (
    "Camper, T. R. (2019). Essays on mixture models [Master's thesis, Georgia Southern "
    "University].",
    "Ilagan, M. J., & Falk, C. F. (n.d.). Unsupervised detection of random responding for "
    "Likert-type inventories with varying numbers of response categories.",
    "Ilagan, M. J., & Falk, C. F. (2024). Model-agnostic unsupervised detection of bots in a "
    "Likert-type questionnaire. Behavior Research Methods, 56, 5068-5085.",
)


def decimal(value: float, *, signed: bool = False) -> str:
    """A statistic as journals print it, without the leading zero."""
    if not isfinite(value):
        return "n/a"
    rounded = round(value, 3)
    sign = "\N{MINUS SIGN}" if rounded < 0 else "+" if signed and rounded else ""
    return sign + f"{abs(rounded):.3f}".removeprefix("0")


def findings(audit: Analysis) -> list[str]:
    """Who answered at random, and what that did to the alphas and to the correlations."""
    detection = audit.detection
    low, high = detection.share_interval
    flagged = int(detection.flagged.sum())
    if not detection.conclusive:
        return _open_findings(audit)
    share = (
        f"About {detection.share:.1%} of the {_judged(audit)} answered at random "
        f"(95% interval {low:.1%} to {high:.1%})."
    )
    flags = "No row is flagged."
    if flagged:
        flags = (
            f"The cleaned file leaves out {counted(flagged, 'flagged row')}. Expect "
            f"{_about(detection.expected_honest_flagged)} of them to be honest, and "
            f"{_about(detection.expected_random_missed)} of the kept rows to be random."
        )
    changes = (
        _changes(audit, "alpha", "alpha"),
        _changes(audit, "spearman", "Spearman correlation"),
    )
    return [share, flags, *filter(None, changes)]


def _open_findings(audit: Analysis) -> list[str]:
    """For a sample that cannot tell: nothing that could pass for an estimate or an all-clear."""
    detection = audit.detection
    low, high = detection.share_interval
    flags = "No row is flagged, but any row may be random."
    if flagged := int(detection.flagged.sum()):
        flags = (
            f"The cleaned file leaves out {counted(flagged, 'flagged row')}, but any kept row may "
            "be random, and a flagged one honest."
        )
    return [
        f"{detection.caveat} The random share may be anywhere from {low:.0%} to {high:.0%}.",
        flags,
        "The data cannot tell whether random responding changed any statistic, so none is "
        "corrected.",
    ]


def _about(count: float) -> str:
    return f"about {count:,.0f}" if count >= 1 else "less than one"


def _judged(audit: Analysis) -> str:
    judged, everyone = int(audit.detection.judged.sum()), len(audit.survey)
    enough = "" if judged == everyone else f" with enough answers to judge (of {everyone:,})"
    return counted(judged, "respondent") + enough


def _changes(audit: Analysis, statistic: str, noun: str) -> str:
    effects = {
        " with ".join(filter(None, label[1:])): effect
        for label, effect in audit.effects.items()
        if label.statistic == statistic and isfinite(effect.observed)
    }
    unknown = [name for name, effect in effects.items() if effect.verdict == "undefined"]
    lost = ""
    if unknown:
        more = f" and {len(unknown) - MOST_NAMED:,} more" if len(unknown) > MOST_NAMED else ""
        lost = (
            f"The honest rows leave {counted(len(unknown), noun)} undefined, or too unsteady to "
            f"judge: {', '.join(unknown[:MOST_NAMED])}{more}."
        )
    judged = {name: effect for name, effect in effects.items() if name not in unknown}
    return f"{_judged_changes(judged, noun)} {lost}".strip()


def _judged_changes(effects: dict[str, Effect], noun: str) -> str:
    changed = [(name, effect) for name, effect in effects.items() if effect.verdict in CHANGES]
    if not effects:
        return ""
    if not changed:
        return f"No {noun} clearly changed, of {len(effects):,} checked."
    changed.sort(key=lambda named: -abs(named[1].bias))
    examples = "; ".join(
        f"{_verb(effect)} {name} from {decimal(effect.corrected)} to {decimal(effect.observed)}"
        for name, effect in changed[:MOST_NAMED]
    )
    lead = "Most of all, it" if len(changed) > MOST_NAMED else "It"
    count = f"{len(changed):,} of {counted(len(effects), noun)}"
    return f"Random responding changed {count}. {lead} {examples}."


def _verb(effect: Effect) -> str:
    if not effect.by_strength:
        return "raised" if effect.bias > 0 else "lowered"
    if effect.observed * effect.corrected < 0:
        return "reversed"
    return "strengthened" if effect.verdict == "inflated" else "weakened"


def limits(audit: Analysis) -> Iterator[str]:
    """What a reader should weigh, for this questionnaire first."""
    survey, detection = audit.survey, audit.detection
    probability = detection.probability
    doubtful = counted(int(((probability > 0.2) & (probability < 0.8)).sum()), "row")
    doubt = f"For {doubtful} it leaves real doubt: a probability between 20% and 80%."
    yield (
        f"The evidence is {_layout(audit)}. {detection.caveat or doubt} More items, and items of "
        "opposite meaning, would settle more rows."
    )
    if unjudged := int((~detection.judged).sum()):
        yield f"Kept without a judgement, for too few answers: {counted(unjudged, 'row')}."
    if detection.conclusive and probability.sum() < FEW_ROWS:
        yield "The curves rest on very few random rows. Read them only near the estimated share."
    if short := [name for name, scale in survey.scales.items() if len(scale.items) == 2]:
        yield f"The alpha of two items is low and unsteady by nature: {', '.join(short)}."
    yield from survey.notes
    yield (
        "The method finds answers that ignore what the items say. It does not find people who "
        "read but hurry, people who lie consistently, or language models that answer coherently."
    )
    yield (
        "A flag is a probability, not proof. An honest person with very unusual views can be "
        "flagged, so do not withhold payment on this evidence alone."
    )


def methods_paragraph(audit: Analysis) -> str:
    detection = audit.detection
    low, high = detection.share_interval
    flagged = counted(int(detection.flagged.sum()), "respondent")
    screening = (
        f"We screened {counted(len(audit.survey), 'respondent')} for random responding on "
        f"{_layout(audit)}, with mixbias {version('mixbias')} (seed {audit.seed}). It fits a "
        "finite mixture of a model of honest answers and several kinds of random responder by the "
        "EM algorithm, which gives each respondent a probability of being random. Its p-values "
        "come from permuting each respondent's answers within point-scales (Ilagan & Falk, n.d., "
        "2024)."
    )
    scoring = (
        "Alphas used pairwise covariances, and a scale score was the mean of a respondent's keyed "
        "answers if at least half were present."
    )
    if not detection.conclusive:
        return (
            f"{screening} The data could not tell random from honest responders, and left their "
            f"share anywhere from {low:.0%} to {high:.0%}. We flagged {flagged}, but "
            "those kept may include random ones. We therefore report each statistic as observed, "
            f"with no correction, and cannot say whether random responding biased it. {scoring}"
        )
    return (
        f"{screening} The estimated share of random responders was {detection.share:.1%} (95% "
        f"interval {low:.1%} to {high:.1%}), and we flagged {flagged} under the rule of "
        f"{detection.rule}. Treating the sample as a mixture (Camper, 2019), we corrected each "
        f"statistic by weighting respondents by their probability of being honest. {scoring} The "
        f"95% interval of each bias came from {RESAMPLES} bootstrap samples, each with a fresh "
        "draw of who was random. We called a change clear if its whole interval lay more than "
        f"{decimal(NEGLIGIBLE)} from zero."
    )


def _layout(audit: Analysis) -> str:
    scales, counts = np.unique(audit.survey.points, return_counts=True)
    parts = [f"{counted(n, 'item')} with {k} options" for k, n in zip(scales, counts, strict=True)]
    return " and ".join(parts)
