"""The explorer's widgets. The scenario is the state: a widget edits one field and shows it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from bokeh.layouts import column, row
from bokeh.model import Model
from bokeh.models import LayoutDOM
from bokeh.models.widgets import Checkbox, Div, RadioButtonGroup, Select, Slider

from mixbias.plots import shapes
from mixbias.plots.explorer import edits
from mixbias.plots.explorer.choices import RESPONDERS, STATISTICS
from mixbias.plots.explorer.presets import PRESETS
from mixbias.plots.explorer.scenario import LISTS, Scenario
from mixbias.plots.explorer.screen import asset

Widget = TypeVar("Widget", bound=LayoutDOM)
SHEET = asset("widgets.css")
CUSTOM = "custom"
MOST_ITEMS, MOST_POINTS = 50, 11
SAMPLE_SIZES = (50, 200, 1000)
WIDE: dict[str, Any] = {"sizing_mode": "stretch_width"}


class Controls:
    """Calls `changed` whenever the user has altered `scenario` or `sample_size`."""

    def __init__(self, scenario: Scenario, changed: Callable[[], None]) -> None:
        self.scenario, self._changed, self._showing = scenario, changed, False
        presets = {name: preset.title for name, preset in PRESETS.items()}
        sizes = {str(n): f"Samples of {n:,}" for n in SAMPLE_SIZES}
        self.preset = _select("Preset", presets | {CUSTOM: "Your own"})
        self.responders = _select("Contaminant", {name: name.capitalize() for name in RESPONDERS})
        self.samples = _select("Simulation", {"0": "None"} | sizes)
        self.statistic = RadioButtonGroup(labels=[name.title() for name in STATISTICS], **WIDE)
        self.rounded = Checkbox(label="Round answers to the scale")
        self.items, self.points = _slider("Items"), _slider("Scale points")
        self.reverse, self.period = _slider("Reversed items"), _slider("Distinct means")
        self.covs = {name: _slider("Covariance", name, step=0.01) for name in ("cov_v", "cov_c")}
        self.lists = {name: column(**WIDE) for name in LISTS}
        self.contaminant = self._population("c")
        self.habit = Div(**WIDE)
        self._connect()
        self._show()
        sides = [self._population("v")], [self.contaminant, self.habit]
        populations = [
            column(_heading(*role), *side, **WIDE)
            for role, side in zip(shapes.ROLES, sides, strict=True)
        ]
        self.layout = column(
            self.preset,
            self.statistic,
            row(self.responders, self.samples, **WIDE),
            self.rounded,
            row(self.points, self.reverse, **WIDE),
            row(self.items, self.period, **WIDE),
            row(*populations, **WIDE),
            name="controls",
            **WIDE,
        )
        dressed(self.layout)

    @property
    def sample_size(self) -> int | None:
        return int(self.samples.value) or None

    def _population(self, side: str) -> LayoutDOM:
        mean, var = self.lists[f"mean_{side}"], self.lists[f"var_{side}"]
        return column(mean, var, self.covs[f"cov_{side}"], **WIDE)

    def _connect(self) -> None:
        self._on(self.preset, lambda s, name: s if name == CUSTOM else PRESETS[name].scenario)
        self._on(self.statistic, lambda s, at: edits.with_statistic(s, STATISTICS[at]), "active")
        self._on(self.items, lambda s, count: edits.with_items(s, round(count)))
        self._on(self.period, lambda s, count: edits.with_means(s, round(count)))
        self._on(self.points, lambda s, count: replace(s, points=round(count)))
        self._on(self.reverse, lambda s, count: edits.with_reversed(s, round(count)))
        self._on(self.responders, edits.with_responders)
        self._on(self.rounded, edits.with_rounding, "active")
        self._on(self.samples, lambda s, _: s)
        for name, slider in self.covs.items():
            self._on(slider, partial(edits.with_number, name, None))

    def _on(
        self, widget: Model, edit: Callable[[Scenario, Any], Scenario], of: str = "value"
    ) -> None:
        def listen(attr: str, old: object, new: object) -> None:
            if not self._showing:
                self.scenario = edit(self.scenario, new)
                self._show(moved=widget)
                self._changed()

        widget.on_change(of, listen)

    def _show(self, moved: Model | None = None) -> None:
        """Set every widget from the scenario, but leave alone a slider that is being dragged."""
        s, self._showing = self.scenario, True

        def place(slider: Slider, value: float, start: float, end: float) -> None:
            if slider is not moved:
                slider.update(start=min(start, value), end=max(end, value), value=value)

        self.preset.value = next((k for k, each in PRESETS.items() if each.scenario == s), CUSTOM)
        self.statistic.active = STATISTICS.index(s.statistic)
        self.responders.value = s.responders
        self.rounded.active = s.points is not None
        self.points.disabled = s.points is None
        self.items.disabled = self.period.disabled = s.statistic != "alpha"
        self.contaminant.visible = s.responders == "normal"
        self.habit.update(text=RESPONDERS[s.responders], visible=not self.contaminant.visible)
        place(self.items, s.items_used, 2, MOST_ITEMS)
        place(self.points, s.points or edits.USUAL_POINTS, 2, MOST_POINTS)
        place(self.reverse, len(s.reversed_positions), 0, s.items_used)
        place(self.period, max(len(each.mean) for each in s.summaries), 1, s.items_used)
        means = (-6, 8) if s.points is None else (0, s.points + 1)
        widest = max(6, (s.points or 0) ** 2 // 4)
        for name, slider in self.covs.items():
            place(slider, getattr(s, name), -widest / 2, widest / 2)
        for name in LISTS:
            values = getattr(s, name)[: s.items_used]
            for slider, value in zip(self._sliders(name, len(values)), values, strict=True):
                place(slider, value, *(means if name.startswith("mean") else (0.05, widest)))
        self._showing = False

    def _sliders(self, name: str, count: int) -> list[Slider]:
        """One slider for each of a list's values, made as they are first needed."""
        sliders = [each for each in self.lists[name].children if isinstance(each, Slider)][:count]
        for at in range(len(sliders), count):
            sliders.append(dressed(_slider("", f"{name}_{at + 1}", step=0.05)))
            self._on(sliders[-1], partial(edits.with_number, name, at))
        kind = "Mean" if name.startswith("mean") else "Variance"
        for item, slider in enumerate(sliders, start=1):
            repeats = f", {item + count}, …" if item + count <= self.scenario.items_used else ""
            slider.title = kind if count == 1 else f"{kind} {item}{repeats}"
        self.lists[name].children = [*sliders]
        return sliders


def dressed(root: Widget) -> Widget:
    """Style everything under `root`. Bokeh shields each widget from the page's style sheet."""
    for part in root.references():
        if isinstance(part, LayoutDOM):
            part.stylesheets = [SHEET]
    return root


def _heading(text: str, colour: str) -> Div:
    return Div(text=text, css_classes=["role"], styles={"border-color": colour}, **WIDE)


def _select(title: str, labels: dict[str, str]) -> Select:
    options: list[str | tuple[Any, str]] = [*labels.items()]
    return Select(title=title, options=options, value=next(iter(labels)), **WIDE)


def _slider(title: str, name: str | None = None, step: float = 1) -> Slider:
    classes = [name or title.lower().replace(" ", "-")]
    return Slider(
        title=title,
        start=0,
        end=1,
        value=0,
        step=step,
        tooltips=False,
        format="0[.][000]",
        css_classes=classes,
        **WIDE,
    )
