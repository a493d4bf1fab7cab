"""The report's pictures. Each is as narrow as a phone, so that its text is never shrunk."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import NamedTuple
from warnings import catch_warnings

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from mixbias.audit.analysis import Analysis
from mixbias.audit.effect import Effect
from mixbias.audit.weighting import Weighting
from mixbias.plots.audit import corrections, corrections_height
from mixbias.plots.posterior import attention, probabilities

WIDTH, HEIGHT = 3.7, 2.3  # inches
MOST_PLOTTED = 8
SPARKLINE_SIZE = 110, 26  # pixels
LEAST_RANGE = 0.05  # so that a negligible bias looks flat


class Picture(NamedTuple):
    """An image's address, and for statistics how many it shows of how many there are."""

    source: str
    shown: int = 0
    of: int = 0


def figures(audit: Analysis) -> dict[str, Picture]:
    detection = audit.detection
    if not detection.conclusive:
        return {}
    found = {"probabilities": Picture(_image(partial(probabilities, detection), HEIGHT))}
    if (detection.onset > 0).any():
        found["attention"] = Picture(_image(partial(attention, detection), HEIGHT))
    for statistic in ("alpha", "pearson"):
        every = audit.statistics[audit.statistics["statistic"] == statistic]
        rows = every.loc[every["bias"].abs().dropna().nlargest(MOST_PLOTTED).index]
        if len(rows):
            image = _image(partial(corrections, rows), corrections_height(rows))
            found[statistic] = Picture(image, len(rows), len(every))
    return found


def _image(draw: Callable[..., object], height: float) -> str:
    figure, svg = Figure(figsize=(WIDTH, height), layout="constrained"), BytesIO()
    draw(ax=figure.add_subplot())
    # A fixed salt and no date make the page the same on every run. The browser draws the text, so
    # it does not matter that Matplotlib's font lacks a letter.
    with (
        rc_context({"svg.hashsalt": "mixbias", "svg.fonttype": "none"}),
        catch_warnings(action="ignore", category=UserWarning),
    ):
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"


def sparkline(weighting: Weighting, effect: Effect) -> dict[str, object] | None:
    """Coordinates of a small bias curve: its line, its zero, and the estimated share's mark."""
    biases = (np.append(effect.curve, effect.observed) - effect.curve[0]) / effect.unit
    if effect.verdict == "undefined" or not np.isfinite(biases).all():
        return None
    shares, (width, height) = weighting.curve_shares, SPARKLINE_SIZE
    span, middle = max(np.ptp(biases), LEAST_RANGE), (biases.max() + biases.min()) / 2
    ys = (height * (0.5 - (biases - middle) / span)).round(1)
    xs = (width * np.append(shares, weighting.share) / shares[-1]).round(1)
    line = " ".join(f"{x},{y}" for x, y in zip(xs[:-1], ys[:-1], strict=True))
    return {"line": line, "zero": ys[0], "x": xs[-1], "y": ys[-1]}
