"""What a reader should know about the file, and weigh before trusting the audit."""

from collections import Counter
from collections.abc import Iterator

from mixbias.audit.analysis import Analysis
from mixbias.audit.printing import joined
from mixbias.audit.scores import RESERVED
from mixbias.survey.spelling import counted

FEW_ROWS = 10


def notes(audit: Analysis) -> Iterator[str]:
    """What to know about this file."""
    yield from audit.survey.notes
    yield from audit.screening.notes()
    names = {*audit.survey.scales, *audit.survey.items, *audit.hypotheses.variables}
    for taken in filter(names.__contains__, RESERVED):
        yield f"In scored.csv your {taken} is called {taken}.1, as {taken} is the audit's own."


def limits(audit: Analysis) -> Iterator[str]:
    """What a reader should weigh, for this questionnaire first."""
    survey, detection = audit.survey, audit.detection
    probability = detection.probability
    doubtful = counted(int(((probability > 0.2) & (probability < 0.8)).sum()), "row")
    doubt = f"For {doubtful} it leaves real doubt: a probability between 20% and 80%."
    yield (
        f"The evidence is {detector_input(audit)}. {detection.caveat or doubt} More items, "
        "and items of opposite meaning, would settle more rows."
    )
    if unjudged := int((~detection.judged).sum()):
        yield f"Not judged by the detector, for too few answers: {counted(unjudged, 'row')}."
    if detection.conclusive and probability.sum() < FEW_ROWS:
        yield "The curves rest on very few careless rows. Read them only near the estimated share."
    if short := [name for name, scale in survey.scales.items() if len(scale.items) == 2]:
        yield f"Two items give an unsteady alpha, and no omega: {', '.join(short)}."
    yield from notes(audit)
    yield (
        "The method finds answers that ignore what the items say. It does not find people who "
        "lie consistently, or language models that answer coherently."
    )
    yield (
        "A flag is a probability, not proof. An honest person with very unusual views can be "
        "flagged, so do not withhold payment on this evidence alone."
    )


def detector_input(audit: Analysis) -> str:
    """What the detector had to go on."""
    survey = audit.survey
    scales = sorted(Counter(survey.points.tolist()).items())
    parts = [f"{counted(n, 'item')} with {k} options" for k, n in scales]
    if survey.checks is not None:
        parts.append(counted(len(survey.check_names), "attention check"))
    if survey.seconds is not None:
        parts.append("response times")
    return joined(parts)
