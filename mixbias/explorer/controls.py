"""The scenario that the page's state describes.

The state is a preset and whatever the user has set since. No control rewrites another's value, so
undoing a move always brings the earlier scenario back.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from mixbias.bias.choices import RESPONDERS, STATISTICS, WHOLE_SCALE
from mixbias.bias.scenario import Scenario, Summary
from mixbias.explorer.form import Form
from mixbias.limits import LIMITS
from mixbias.plots.explorer import PRESETS, preset

USUAL_POINTS = 5
MOST_ITEMS, MOST_POINTS = 50, 11  # On a slider. More can be typed.
OWN = "own"  # The preset that is shown once a control has been moved.


def state_of(start: Scenario | str) -> dict[str, str]:
    """The state that shows a scenario, or the preset of that name.

    >>> state_of(Scenario(mean_c=(1, 5)))["mean_c"], state_of("alpha-4")
    ('1 5', {'preset': 'alpha-4'})
    """
    if not isinstance(start, Scenario):
        preset(start)
        return {"preset": start}
    state = {
        name: " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in asdict(start).items()
        if value not in (None, ())
    }
    return state | {"rounded": "yes" if start.rounds else "no"}


def read_scenario(form: Form) -> dict[str, Any]:
    """Add a scenario's controls to `form`, and return the fields that they set."""
    titles = {name: each.title for name, each in PRESETS.items()}
    name = form.choice("preset", "Preset", OWN, titles | {OWN: "Your own"})
    chooser, base = form.controls[-1], Scenario() if name == OWN else preset(name)
    fields = _fields(form, base)
    if fields != _fields(Form({}), base):
        chooser["value"] = OWN
    return fields


def _fields(form: Form, base: Scenario) -> dict[str, Any]:
    statistic = form.choice("statistic", "Statistic", base.statistic, _titled(STATISTICS), "radio")
    whole = statistic in WHOLE_SCALE
    form.group = "scale"
    note = "" if whole else "Uses only 1 and 2"
    items = form.count("items", "Items", base.items, (2, MOST_ITEMS), LIMITS["items"], note=note)
    points = base.points or USUAL_POINTS
    points = form.count("points", "Scale points", points, (2, MOST_POINTS), LIMITS["scale points"])
    reverse = _reversed(form, base, items)
    used = items if whole else 2
    means = [form.numbers(name, getattr(base, name))[:used] for name in ("mean_v", "mean_c")]
    counts = [len(each) if whole else 2 for each in means]
    if whole:
        count = form.items("means", "Distinct means", max(counts), (1, items))
        counts = [count, count] if count != max(counts) else counts
    rounded = form.tick("rounded", "Round answers to the scale", base.rounds)

    form.group = "responders"
    responders = form.choice("responders", "Contaminant", base.responders, _titled(RESPONDERS))
    after = form.items("after", "Careless after item", base.after, (0, used))
    scaled = rounded or reverse or responders != "normal"
    fields = {
        "statistic": statistic,
        "items": items,
        "points": points if scaled else None,
        "rounded": rounded or not scaled,
        "reverse": reverse,
        "responders": responders,
        "after": after,
    }
    for side, mean, count in zip("vc", means, counts, strict=True):
        form.group = "valid" if side == "v" else "contaminant"
        if side == "c" and responders != "normal":
            form.add("text", "habit", RESPONDERS[responders], None)
        else:
            scale = points if rounded else None
            fields |= _population(form, base, side, mean, count=count, items=used, points=scale)
    return fields


def _reversed(form: Form, base: Scenario, items: int) -> tuple[int, ...]:
    """The start's own reversed items come first, and then the even ones, as in questionnaires."""
    own = [int(item) for item in form.numbers("reverse", base.reverse) if 1 <= item <= items]
    order = list(dict.fromkeys([*own, *range(2, items + 1, 2), *range(1, items + 1, 2)]))
    return tuple(sorted(order[: form.items("reversed", "Reversed items", len(own), (0, items))]))


def _population(
    form: Form,
    base: Scenario,
    side: str,
    mean: Sequence[float],
    *,
    count: int,
    items: int,
    points: int | None,
) -> dict[str, Any]:
    widest = max(6, (points or 0) ** 2 // 4)
    ends = (-6, 8) if points is None else (0, points + 1)
    means = _sliders(form, f"mean_{side}", "Mean", mean, count, items, ends)
    var = form.numbers(f"var_{side}", getattr(base, f"var_{side}"))
    var = _sliders(form, f"var_{side}", "Variance", var, 2 if items == 2 else 1, items, (0, widest))
    low, high = Summary("", items, means, tuple(map(abs, var)), 0).possible
    key, ends = f"cov_{side}", (-widest // 2, widest // 2)
    # Cut towards zero, so that both ends can be typed.
    note = "Possible: {:zg} to {:g}".format(*np.trunc(np.round([100 * low, 100 * high], 9)) / 100)
    cov = form.slider(
        key, "Covariance", getattr(base, key), ends, 0.01, possible=(low, high), note=note
    )
    return {f"mean_{side}": means, f"var_{side}": var, key: cov}


def _sliders(
    form: Form,
    name: str,
    label: str,
    start: Sequence[float],
    count: int,
    items: int,
    ends: tuple[float, float],
) -> tuple[float, ...]:
    """`count` values that repeat along the items. Any beyond those of `start` repeat them too."""
    values: dict[str, float] = {}
    for at in range(count):
        key, repeats = f"{name}.{at + 1}", f", {at + count + 1}, …" if at + count < items else ""
        default = start[at] if at < len(start) else values[f"{name}.{at % len(start) + 1}"]
        title = label if count == 1 else f"{label} {at + 1}{repeats}"
        # Moving one `holds` the others where they are, or its repeats would move with it.
        holds: Mapping[str, float] = values if count > len(start) else {}
        values[key] = form.slider(key, title, default, ends, 0.05, holds=holds)
    return tuple(values.values())


def _titled(names: Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    return {name: name.capitalize() for name in names}
