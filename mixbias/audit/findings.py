"""The audit's findings in plain sentences."""

from collections.abc import Iterator

import numpy as np

from mixbias.audit.analysis import Analysis
from mixbias.audit.effect import Effect, Label, consequence, matters
from mixbias.audit.printing import Printer, name, sentence
from mixbias.survey.spelling import counted, listed, shown

MOST_NAMED = 3
HEADLINES = {
    "slope": "slope",
    "cohens_d": "group difference",
    "alpha": "alpha",
    "pearson": "Pearson correlation",
}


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
    sentences = [
        _share(audit),
        f"{_exclusions(audit)} {_expected_errors(audit)}".strip(),
        *repeats(audit),
        *filter(None, changes),
    ]
    return [*sentences, advice] if audit.effects else sentences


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
    if screening.rules:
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
    return (
        f"Expect {honest} of the flagged rows to be honest, and {missed} of the kept rows to be "
        "careless."
    )


def repeats(audit: Analysis) -> Iterator[str]:
    """Repeated ids and identical rows, whether or not a rule excludes them."""
    survey, screening = audit.survey, audit.screening
    if (sets := screening.repeated_ids) and survey.ids:
        uses = [f"{shown(survey.ids[it[0]])} {len(it):,} times" for it in sets[:MOST_NAMED]]
        if len(sets) > MOST_NAMED:
            uses.append("and others")
        verb = "is" if len(sets) == 1 else "are"
        text = f"{counted(len(sets), 'id')} {verb} repeated: {', '.join(uses)}."
        if "duplicate_ids" not in survey.codebook.screening.exclude:
            text += " To drop the repeats, set duplicate_ids = true under [screening.exclude]."
        yield text
    if sets := screening.identical_rows:
        rows = np.concatenate(sets)
        yield (
            f"{len(rows):,} rows are identical to another in every answer, and "
            f"{(~screening.excluded[rows]).sum():,} of them are kept. The largest set has "
            f"{len(sets[0]):,}: rows {listed(survey.rows[sets[0]].tolist(), 5)}."
        )


def _changes(effects: dict[Label, Effect], noun: str) -> str:
    unknown = [label for label, effect in effects.items() if effect.verdict == "undefined"]
    judged = {label: effect for label, effect in effects.items() if effect.verdict != "undefined"}
    text = _judged_changes(judged, noun)
    if unknown:
        such_as = ", such as" if len(unknown) > 1 else ":"
        text += f" {counted(len(unknown), noun)} cannot be judged{such_as} {name(unknown[0])}."
        text += f" {effects[unknown[0]].note}"
    return text.strip()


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
    observed, corrected = printer.value(effect.observed), printer.value(effect.corrected)
    text = f"{sentence(name(label))} goes from {observed} to {corrected}"
    return f"{text}, and {result}." if result else f"{text}."
