"""report.html: one page that needs nothing else. Jinja escapes all text from the user's files."""

from base64 import b64encode
from io import BytesIO

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from mixbias.audit.analysis import Analysis
from mixbias.audit.correction import NEGLIGIBLE, Effect, curve_shares
from mixbias.audit.measures import Label
from mixbias.audit.wording import REFERENCES, decimal, findings, limits, methods_paragraph
from mixbias.plots import style
from mixbias.plots.audit import corrections, probabilities

MOST_FLAGGED_SHOWN = 1000
MOST_PLOTTED = 12
SPARK_WIDTH, SPARK_HEIGHT = 110, 26
LEAST_SPARK_RANGE = 0.05  # so that a negligible bias looks flat


def report(audit: Analysis) -> str:
    shares = curve_shares(audit.detection.share)
    templates = Environment(
        loader=PackageLoader("mixbias.audit"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["decimal"] = decimal
    flagged = audit.respondents[audit.detection.flagged]
    what_if: dict[Label, list[float]] = {}
    for row in audit.what_if.itertuples(index=False):
        what_if.setdefault(Label(*row[:3]), []).extend(row[4:])
    return templates.get_template("report.html").render(
        audit=audit,
        findings=findings(audit),
        limits=list(limits(audit)),
        methods=methods_paragraph(audit),
        references=REFERENCES,
        figures={name: _image(figure) for name, figure in _figures(audit).items()},
        flagged=flagged.head(MOST_FLAGGED_SHOWN).to_dict("records"),
        flagged_count=len(flagged),
        what_if=what_if,
        spark=lambda effect: _spark(effect, audit.detection.share / shares[-1]),
        spark_size=(SPARK_WIDTH, SPARK_HEIGHT),
        last_share=shares[-1],
        negligible=NEGLIGIBLE,
        style=style,
        Label=Label,
    )


def _figures(audit: Analysis) -> dict[str, Figure]:
    figures = {"probabilities": Figure(figsize=(7.5, 2.3), layout="constrained")}
    probabilities(audit.detection, ax=figures["probabilities"].add_subplot())
    for statistic in ("alpha", "spearman"):
        rows = audit.statistics[audit.statistics["statistic"] == statistic].dropna(subset="bias")
        if len(rows):
            rows = rows.loc[rows["bias"].abs().nlargest(MOST_PLOTTED).index]
            figures[statistic] = Figure(figsize=(7.5, 1 + 0.28 * len(rows)), layout="constrained")
            corrections(rows, ax=figures[statistic].add_subplot())
    return figures


def _image(figure: Figure) -> str:
    svg = BytesIO()
    # A fixed salt and no date make the page the same on every run; the browser draws the text.
    with rc_context({"svg.hashsalt": "mixbias", "svg.fonttype": "none"}):
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"


def _spark(effect: Effect, position: float) -> dict[str, object] | None:
    """Coordinates of a small bias curve: its line, its zero, and the estimated share's mark."""
    biases = np.append(effect.curve, effect.observed) - effect.corrected
    if not np.isfinite(biases).all():
        return None
    span, middle = max(np.ptp(biases), LEAST_SPARK_RANGE), (biases.max() + biases.min()) / 2
    ys = (SPARK_HEIGHT * (0.5 - (biases - middle) / span)).round(1)
    xs = (SPARK_WIDTH * np.append(np.linspace(0, 1, len(effect.curve)), position)).round(1)
    line = " ".join(f"{x},{y}" for x, y in zip(xs[:-1], ys[:-1], strict=True))
    return {"line": line, "zero": ys[0], "x": xs[-1], "y": ys[-1]}
