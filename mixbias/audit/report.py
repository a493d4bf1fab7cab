"""report.html: one page that needs nothing else. Jinja escapes all text from the user's files."""

from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from mixbias.audit import printing
from mixbias.audit.analysis import Analysis
from mixbias.audit.caveats import limits
from mixbias.audit.effect import BETWEEN_SCALES, NEGLIGIBLE, RELIABILITIES, Effect, Label, matters
from mixbias.audit.figures import SPARKLINE_SIZE, figures, sparkline
from mixbias.audit.findings import by_importance, findings
from mixbias.audit.flagged import flagged_rows
from mixbias.audit.paper.methods import methods_paragraph, references
from mixbias.audit.reasons import meaning
from mixbias.plots import style

MOST_UNFOLDED = 12
SMALL_CORRELATION = 0.1
TITLES = {
    "alpha": "{scale}, alpha",
    "omega": "{scale}, omega",
    "pearson": "{scale} with {other}, Pearson",
    "spearman": "{scale} with {other}, Spearman",
    "intercept": "Intercept",
    "slope": "{other}",
    "standardized_slope": "{other}, standardized",
    "r_squared": "R squared",
    "cohens_d": "{scale}",
}

Titled = tuple[str, Label]


def report(audit: Analysis) -> str:
    templates = Environment(
        loader=PackageLoader("mixbias.audit"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = printing.decimal, printing.whole, printing.percent, printing.sentence, meaning
    templates.filters.update({each.__name__: each for each in filters})
    methods = methods_paragraph(audit)
    return templates.get_template("report.html").render(
        audit=audit,
        findings=findings(audit),
        limits=list(limits(audit)),
        methods=methods,
        references=references(methods),
        figures=figures(audit),
        flagged=flagged_rows(audit),
        reliabilities=[
            (title, label)
            for title, label in _titled(audit, *RELIABILITIES)
            if label.statistic == "alpha" or len(audit.survey.scales[label.scale].items) > 2
        ],
        correlations=_folded(audit.select(*BETWEEN_SCALES)),
        what_if=_what_if(audit),
        sparkline=partial(sparkline, audit.weighting),
        sparkline_size=SPARKLINE_SIZE,
        strength=_strength,
        titled=partial(_titled, audit),
        negligible=NEGLIGIBLE,
        style=style,
        Label=Label,
        Printer=printing.Printer,
    )


def _title(label: Label) -> Titled:
    return TITLES[label.statistic].format(**label._asdict()), label


def _titled(audit: Analysis, *statistics: str, **fields: str) -> list[Titled]:
    """A table's rows: those of the statistics whose labels have the given `fields`."""
    chosen = audit.select(*statistics)
    return [_title(label) for label in chosen if fields.items() <= label._asdict().items()]


def _folded(effects: dict[Label, Effect]) -> tuple[list[Titled], list[Titled]]:
    """The correlations to show, by pairs of scales with those that matter first, and the rest."""
    leading = dict.fromkeys(label.pair for label in by_importance(effects))
    every = {**leading, **dict.fromkeys(label.pair for label in effects)}
    labels = [_title(Label(statistic, *pair)) for pair in every for statistic in BETWEEN_SCALES]
    shown = len(labels) if len(labels) <= MOST_UNFOLDED else min(2 * len(leading), MOST_UNFOLDED)
    return labels[:shown], labels[shown:]


def _strength(label: Label, effect: Effect) -> str:
    """How a relation looked, since a negative one that is deflated looks stronger than it is."""
    if not (label.is_relation and matters(label, effect)):
        return ""
    if effect.observed * effect.corrected < 0:
        return "sign reversed"
    return "too strong" if abs(effect.observed) > abs(effect.corrected) else "too weak"


def _what_if(audit: Analysis) -> dict[Label, list[float]]:
    """Only for results that are there to be produced or erased."""
    shares: dict[Label, list[float]] = {}
    for row in audit.what_if.itertuples(index=False):
        label = Label(*row[:3])
        corrected = audit.effects[label].of("corrected")
        if corrected.excludes_zero and abs(corrected.value) >= SMALL_CORRELATION:
            shares.setdefault(label, []).extend(row[4:])
    return shares
