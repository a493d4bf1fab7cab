"""A paragraph for a paper's methods section, and the works that it cites."""

from collections.abc import Iterator
from importlib.metadata import version

from mixbias.audit.analysis import Analysis
from mixbias.audit.caveats import detector_input
from mixbias.audit.printing import joined
from mixbias.audit.weighting import RESAMPLES
from mixbias.survey.spelling import counted

REFERENCES = {
    "Camper, 2019": "Camper, T. R. (2019). Essays on mixture models [Master's thesis, Georgia "
    "Southern University].",
    "Ilagan & Falk, 2024": "Ilagan, M. J., & Falk, C. F. (2024). Model-agnostic unsupervised "
    "detection of bots in a Likert-type questionnaire. Behavior Research Methods, 56, 5068-5085.",
}


def methods_paragraph(audit: Analysis) -> str:
    parts = _detection, _exclusions, _correction, _statistics
    return " ".join(sentence for part in parts for sentence in part(audit))


def references(paragraph: str) -> list[str]:
    return [reference for citation, reference in REFERENCES.items() if citation in paragraph]


def _detection(audit: Analysis) -> Iterator[str]:
    survey, detection = audit.survey, audit.detection
    low, high = detection.share_interval
    yield (
        f"We screened {counted(len(survey), 'respondent')} for careless responding with mixbias "
        f"{version('mixbias')} (seed {audit.seed}), using {detector_input(audit)}. It fits a "
        "finite mixture of honest and careless respondents by the EM algorithm, in which the "
        "probability of an honest person's answers is that of how often each option was chosen, "
        "times that of their order over the items."
    )
    if survey.checks is not None:
        yield "Attention checks counted as fallible evidence, with error rates estimated for each."
    if survey.group is not None:
        yield f"Item means could differ by {survey.codebook.screening.group}."
    if detection.conclusive:
        yield (
            f"An estimated {detection.share:.1%} were careless, throughout or from some item on, "
            f"95% CI [{low:.1%}, {high:.1%}]."
        )
    else:
        yield (
            "The data could not tell careless from honest respondents, and left their share "
            f"anywhere from {low:.0%} to {high:.0%}."
        )


def flagging(audit: Analysis) -> str:
    """Whom the detector's rule flags, to follow "respondents"."""
    rule = audit.detection.rule
    if rule.sensitivity is not None:
        return (
            "flagged by a permutation test (Ilagan & Falk, 2024) that catches "
            f"{100 * rule.sensitivity:g}% of random responders"
        )
    if rule.false_flags is not None:
        return (
            f"most likely to be careless (of whom at most {100 * rule.false_flags:g}% were "
            "expected to be honest)"
        )
    return "more likely careless than not"


def _exclusions(audit: Analysis) -> Iterator[str]:
    *own, last = audit.screening.table.to_dict("records")
    if not own and not last["removed"]:
        yield f"We excluded nobody, so the final sample was N = {audit.screening.final:,}."
        return
    steps = [f"{step['removed']:,} who {step['description']}" for step in own]
    opening, who = ("We excluded, in this order,", "more who") if own else ("We excluded", "who")
    steps.append(f"{last['removed']:,} {who} were {flagging(audit)}")
    yield f"{opening} {joined(steps)}, which left a final sample of N = {audit.screening.final:,}."


def _correction(audit: Analysis) -> Iterator[str]:
    if not audit.effects:
        return
    if not audit.detection.conclusive:
        yield (
            "Those kept may include careless respondents, and we cannot say whether they biased "
            f"any statistic. Confidence intervals are percentiles of {RESAMPLES} bootstrap samples."
        )
        return
    ruled = ", or by 0 if one of our own rules excluded them" if audit.screening.rules else ""
    yield (
        "Treating the sample as a mixture (Camper, 2019), we corrected each statistic by "
        f"weighting all respondents by their probability of being honest{ruled} (sum of weights = "
        f"{audit.weighting.weights.sum():,.1f})."
    )
    if gave_up := int((audit.detection.onset > 0).sum()):
        yield (
            f"For {counted(gave_up, 'respondent')} who turned careless part-way, the correction "
            "used the answers before that point."
        )
    yield (
        f"Confidence intervals are percentiles of {RESAMPLES} bootstrap samples; for corrected "
        "values, each sample also drew anew who was careless."
    )


def _statistics(audit: Analysis) -> Iterator[str]:
    if audit.survey.scales:
        yield "A scale score was the mean of its keyed items if at least half were answered."
    if audit.select("loading"):
        yield "Alpha and omega (one factor, maximum likelihood) used pairwise covariances."
    elif audit.select("alpha"):
        yield "Alpha used pairwise covariances."
    if audit.select("slope"):
        yield "Linear models were fitted by least squares to complete cases."
