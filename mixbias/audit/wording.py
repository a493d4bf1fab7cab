"""The audit in plain sentences: its findings, its limits, and what a reason means."""

from collections.abc import Iterator

import numpy as np

from mixbias.audit.analysis import Analysis
from mixbias.audit.effect import Effect, Label, consequence, matters
from mixbias.audit.printing import Printer, name, sentence
from mixbias.audit.scores import RESERVED
from mixbias.survey.spelling import counted, listed, shown

MOST_NAMED = 3
FEW_ROWS = 10
HEADLINES = {
    "slope": "slope",
    "cohens_d": "group difference",
    "alpha": "alpha",
    "pearson": "Pearson correlation",
}
# By a phrase of the detector's reason.
MEANINGS = {
    "spread evenly": "Each option turns up about as often, whatever the item asks, as from a die.",
    "around the middle": "Most answers are near the midpoint, and do not follow what items ask.",
    "favourite options": "A few options are used again and again, whatever the item asks.",
    "all the same": "One option is given almost throughout, also where honest people switch.",
    "repeating pattern": "The answers zigzag or cycle through the options.",
    "in runs": "One option is held for a stretch of items, and then another.",
    "like honest ones": "The mix of options is usual, but they fall on the wrong items.",
    "many rows share": "Many rows use the same unusual mix of options, on no items in particular.",
    "honest at first": "The person seems to have given up part-way. The correction leaves out "
    "only the underlined answers.",
    "other evidence": "The answers alone would pass, but checks or times show inattention.",
    "when shuffled": "The rule that you chose flags rows whose order shows no honest pattern, "
    "and many of those are honest.",
}


def meaning(reason: str) -> str:
    return next((text for phrase, text in MEANINGS.items() if phrase in reason), "")


def findings(audit: Analysis) -> list[str]:
    """Who was careless, who is left, what changed, and which number to report."""
    if not audit.detection.conclusive:
        low, high = audit.detection.share_interval
        return [
            f"{audit.detection.caveat} The random share may be anywhere from {low:.0%} to "
            f"{high:.0%}.",
            f"{_exclusions(audit)} Any kept row may be random, and a flagged one honest.",
            *repeats(audit),
            "The data cannot tell whether careless responding changed any statistic, so none is "
            "corrected. Report the cleaned values, and say so.",
        ]
    changes = (_changes(audit.select(statistic), noun) for statistic, noun in HEADLINES.items())
    advice = "Report the corrected values with their 95% intervals, and the observed beside them."
    return [
        _share(audit),
        f"{_exclusions(audit)} {_expected_errors(audit)}".strip(),
        *repeats(audit),
        *filter(None, changes),
        *[advice] * bool(audit.effects),
    ]


def _share(audit: Analysis) -> str:
    detection = audit.detection
    (low, high), judged = detection.share_interval, int(detection.judged.sum())
    who = counted(judged, "respondent")
    if judged < len(audit.survey):
        who += f" with enough answers to judge (of {len(audit.survey):,})"
    return (
        f"About {detection.share:.1%} of the {who} answered "
        f"{'at random' if detection.scope else 'carelessly'} (95% interval {low:.1%} to "
        f"{high:.1%}). {detection.scope}"
    ).strip()


def _exclusions(audit: Analysis) -> str:
    screening, flagged = audit.screening, int(audit.detection.flagged.sum())
    final = f"N = {screening.final:,}"
    if len(screening.steps) > 1:
        own = int(screening.ruled_out.sum())
        return (
            f"Your rules exclude {counted(own, 'row')}, and the detector flags {flagged:,}, of "
            f"which {len(audit.survey) - screening.final - own:,} meet no rule of yours. That "
            f"leaves {final} in the cleaned file."
        )
    if not flagged:
        return f"No row is flagged, so {final}."
    return f"The cleaned file leaves out {counted(flagged, 'flagged row')}, so {final}."


def _expected_errors(audit: Analysis) -> str:
    detection = audit.detection
    if not detection.flagged.any():
        return ""
    counts = (
        detection.expected_honest_flagged,
        detection.probability[~audit.screening.excluded].sum(),
    )
    honest, missed = (f"about {count:,.0f}" if count >= 1 else "less than one" for count in counts)
    return f"Expect {honest} of the flagged rows to be honest, and {missed} of the kept careless."


def repeats(audit: Analysis) -> Iterator[str]:
    """Repeated ids and identical rows, whether or not a rule excludes them."""
    survey, screening = audit.survey, audit.screening
    if (sets := screening.repeated_ids) and survey.ids:
        uses = (f"{shown(survey.ids[it[0]])} {len(it):,} times" for it in sets[:MOST_NAMED])
        ruled = "duplicate_ids" in survey.codebook.screening.exclude
        yield (
            f"{counted(len(sets), 'id')} {'is' if len(sets) == 1 else 'are'} repeated: "
            f"{', '.join(uses)}{', and others' * (len(sets) > MOST_NAMED)}."
        ) + " To drop the repeats, set duplicate_ids = true under [screening.exclude]." * (
            not ruled
        )
    if sets := screening.identical_rows:
        rows = np.concatenate(sets)
        yield (
            f"{len(rows):,} rows are identical to another in every answer, and "
            f"{(~screening.excluded[rows]).sum():,} of them are kept. The largest set has "
            f"{len(sets[0]):,}: rows {listed(survey.rows[sets[0]].tolist(), 5)}."
        )


def _changes(effects: dict[Label, Effect], noun: str) -> str:
    unknown = [label for label, effect in effects.items() if effect.verdict == "undefined"]
    lost = ""
    if unknown:
        lost = (
            f"{counted(len(unknown), noun)} cannot be judged{', such as' if unknown[1:] else ':'} "
            f"{name(unknown[0])}. {effects[unknown[0]].note}"
        )
    judged = {label: effect for label, effect in effects.items() if effect.verdict != "undefined"}
    return f"{_judged_changes(judged, noun)} {lost}".strip()


def _judged_changes(effects: dict[Label, Effect], noun: str) -> str:
    if not effects:
        return ""
    changed = sum(effect.changed for effect in effects.values())
    if not changed:
        return f"No {noun} clearly changed, of {len(effects):,} checked."
    which = f"{changed:,} of {len(effects):,} {noun}s" if len(effects) > 1 else f"the {noun}"
    count = f"The correction changes {which}"
    if not (leading := by_importance(effects)):
        return f"{count}, but only slightly or within sampling error of zero."
    examples = " ".join(_change(label, effects[label]) for label in leading[:MOST_NAMED])
    return f"{count}. {examples}"


def by_importance(effects: dict[Label, Effect]) -> list[Label]:
    """The changes that matter: first those that alter a conclusion, and then the largest."""
    return sorted(
        (label for label, effect in effects.items() if matters(label, effect)),
        key=lambda label: (not consequence(label, effects[label]), -effects[label].size),
    )


def _change(label: Label, effect: Effect) -> str:
    printer, result = Printer.of(label, effect), consequence(label, effect)
    return (
        f"{sentence(name(label))} goes from {printer.value(effect.observed)} to "
        f"{printer.value(effect.corrected)}{f', and {result}' if result else ''}."
    )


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
        f"The evidence is {evidence(audit)}. {detection.caveat or doubt} More items, and items of "
        "opposite meaning, would settle more rows."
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


def evidence(audit: Analysis) -> str:
    """What the detector had to go on."""
    survey = audit.survey
    scales, counts = np.unique(survey.points, return_counts=True)
    parts = [f"{counted(n, 'item')} with {k} options" for k, n in zip(scales, counts, strict=True)]
    if survey.checks is not None:
        parts.append(counted(len(survey.check_names), "attention check"))
    if survey.seconds is not None:
        parts.append("response times")
    return joined(parts)


def joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
