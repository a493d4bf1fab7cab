"""The paper's tables in APA style, as text that Word and LaTeX both set."""

from collections.abc import Iterator
from typing import NamedTuple

from mixbias.audit.analysis import Analysis
from mixbias.audit.effect import Label
from mixbias.audit.hypotheses import group_name
from mixbias.audit.paper.methods import flagging, methods_paragraph, references
from mixbias.audit.printing import MISSING, NAMES, Printer, name, sentence, whole

MOST_NOTES = 6
SAMPLE_TITLES = {"observed": "All rows", "cleaned": "Cleaned", "corrected": "Corrected"}
ALPHA, OMEGA, BETA, RHO = "\u03b1", "\u03c9", "\u03b2", "\u03c1"
INTERVALS = "Brackets hold 95% bootstrap confidence intervals."


class Symbol(str):
    """A Latin statistical symbol, which is set in italics."""


class PaperTable(NamedTuple):
    """`widths` are the columns' shares of the line. The first `labels` columns are flush left."""

    title: str
    header: list[str]
    rows: list[list[str]]
    note: str
    widths: list[float]
    labels: int = 1


class Manuscript(NamedTuple):
    methods: str
    references: list[str]
    tables: list[PaperTable]


def manuscript(audit: Analysis) -> Manuscript:
    tables = [
        _screening(audit),
        _reliability(audit),
        _correlations(audit),
        *_models(audit),
        *_comparisons(audit),
    ]
    methods = methods_paragraph(audit)
    return Manuscript(methods, references(methods), [table for table in tables if table.rows])


def _heading(name: str, sample: str) -> list[str]:
    """A row's first two cells. Only the first of a statistic's samples is named."""
    return [name if sample == "observed" else "", SAMPLE_TITLES[sample]]


def _cell(audit: Analysis, label: Label, sample: str, *, interval: bool = True) -> str:
    if (effect := audit.effects.get(label)) is None:
        return MISSING
    printer, estimate = Printer.of(label, effect, 2), effect.of(sample)
    return printer.estimate(estimate) if interval else printer.value(estimate.value)


def _n(audit: Analysis, label: Label, sample: str) -> str:
    return whole(audit.effects[label].of(sample).n)


def _note(audit: Analysis, own: str, labels: list[Label]) -> str:
    samples = "Cleaned = without the excluded respondents. "
    if audit.detection.conclusive:
        samples += (
            "Corrected = weighted by the probability of being honest; its n sums the weights."
        )
    else:
        samples += "The data could not tell who was careless, so nothing is corrected."
    reasons: dict[str, list[str]] = {}
    for label in labels:
        if label.statistic in NAMES and (effect := audit.effects.get(label)) and effect.note:
            reasons.setdefault(effect.note, []).append(name(label))
    said = [f"{sentence(', '.join(names[:MOST_NOTES]))}: {why}" for why, names in reasons.items()]
    if len(said) > MOST_NOTES or any(len(names) > MOST_NOTES for names in reasons.values()):
        said[MOST_NOTES:] = ["The file statistics.csv gives the reasons for other gaps."]
    return " ".join([own, samples, INTERVALS, *said])


def _screening(audit: Analysis) -> PaperTable:
    rows = [["All respondents", "", "", "", whole(len(audit.survey))]]
    for step in audit.screening.table.to_dict("records"):
        counts = (whole(step[key]) for key in ("met", "only", "removed", "remaining"))
        rows.append([sentence(step["description"]), *counts])
    return PaperTable(
        "Exclusions",
        ["Criterion", "Met it", "Met only it", "Excluded", "Remaining"],
        rows,
        f"Criteria were applied in this order. Flagged respondents were those {flagging(audit)}. "
        f"Final N = {audit.screening.final:,}.",
        [0.44, 0.12, 0.16, 0.14, 0.14],
    )


def _reliability(audit: Analysis) -> PaperTable:
    rows, every = [], []
    for scale, declared in audit.survey.scales.items():
        mean, sd, *reliabilities = (Label(it, scale) for it in ("mean", "sd", "alpha", "omega"))
        every += reliabilities
        for sample in audit.samples:
            rows.append(
                [
                    *_heading(f"{scale} ({len(declared.items)})", sample),
                    _n(audit, mean, sample),
                    *(_cell(audit, label, sample, interval=False) for label in (mean, sd)),
                    *(_cell(audit, label, sample) for label in reliabilities),
                ]
            )
    return PaperTable(
        "Descriptive Statistics and Reliability",
        ["Scale (items)", "Sample", *map(Symbol, ["n", "M", "SD"]), ALPHA, OMEGA],
        rows,
        _note(audit, f"{ALPHA} = Cronbach's alpha; {OMEGA} = omega total.", every),
        [0.2, 0.14, 0.1, 0.09, 0.09, 0.19, 0.19],
        labels=2,
    )


def _correlations(audit: Analysis) -> PaperTable:
    rows = [
        [
            *_heading(f"{label.scale} with {label.other}", sample),
            _n(audit, label, sample),
            _cell(audit, label, sample),
            _cell(audit, label._replace(statistic="spearman"), sample),
        ]
        for label in audit.select("pearson")
        for sample in audit.samples
    ]
    return PaperTable(
        "Correlations Between Scale Scores",
        ["Scales", "Sample", Symbol("n"), Symbol("r"), RHO],
        rows,
        _note(audit, f"r = Pearson's r; {RHO} = Spearman's rho.", list(audit.select("pearson"))),
        [0.3, 0.14, 0.1, 0.23, 0.23],
        labels=2,
    )


def _models(audit: Analysis) -> Iterator[PaperTable]:
    for fit in audit.select("r_squared"):
        terms = [it for it in audit.select("intercept", "slope") if it.model == fit.model]
        rows = [
            [
                *_heading(term.other or "Intercept", sample),
                _cell(audit, term, sample),
                _cell(audit, term._replace(statistic="standardized_slope"), sample)
                if term.other
                else "",
            ]
            for term in terms
            for sample in audit.samples
        ]
        fits = "; ".join(
            f"{SAMPLE_TITLES[sample].lower()}, {_cell(audit, fit, sample)}, "
            f"n = {_n(audit, fit, sample)}"
            for sample in audit.samples
        )
        yield PaperTable(
            f"Linear Model of {fit.scale}",
            ["Term", "Sample", Symbol("b"), BETA],
            rows,
            _note(audit, f"{fit.model}. {BETA} = standardized slope. R\u00b2: {fits}.", terms),
            [0.25, 0.14, 0.36, 0.25],
            labels=2,
        )


def _comparisons(audit: Analysis) -> Iterator[PaperTable]:
    for column, groups in audit.hypotheses.groups.items():
        rows = []
        for scale in audit.survey.scales:
            for sample in audit.samples:
                cells = _heading(scale, sample)
                for group in groups:
                    mean = Label("group_mean", scale, group_name(column, group))
                    both = mean, mean._replace(statistic="group_sd")
                    values = (_cell(audit, label, sample, interval=False) for label in both)
                    cells.append("{} ({}), {}".format(*values, _n(audit, mean, sample)))
                rows.append([*cells, _cell(audit, Label("cohens_d", scale, column), sample)])
        differences = audit.select("cohens_d").items()
        gaps = [it for it, d in differences if it.other == column and d.verdict == "undefined"]
        own = f"Groups show M (SD) and their size; d = Cohen's d of {groups[1]} minus {groups[0]}."
        yield PaperTable(
            f"Scale Scores by {column}",
            ["Scale", "Sample", *groups, Symbol("d")],
            rows,
            _note(audit, own, gaps),
            [0.17, 0.14, 0.22, 0.22, 0.25],
            labels=2,
        )
