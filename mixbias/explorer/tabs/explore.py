"""A scenario's controls, its sentence, its charts and its code.

Slow work comes in numbered steps, so that a slider can interrupt it. A result that has "working"
asks the page to come back with the next "step". Step 0 is the curve alone.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from mixbias.bias import Simulation, simulate
from mixbias.bias.curve import REALISTIC
from mixbias.bias.scenario import Scenario
from mixbias.errors import InputError
from mixbias.explorer.charts import charts, key
from mixbias.explorer.controls import read_scenario
from mixbias.explorer.form import Form
from mixbias.explorer.script import SIMULATED_SHARES
from mixbias.explorer.view import View
from mixbias.plots import labels, traces

SAMPLES = {"0": "None"} | {str(n): f"Samples of {n:,}" for n in (50, 200, 1000)}
SHARES = {"realistic": f"Up to {REALISTIC:.0%}", "all": "All shares"}
# Together they make the 100 repeats of `simulate`, which the shown code calls.
STEPS, REPEATS_PER_STEP = 20, 5


def show(state: Mapping[str, str]) -> dict[str, Any]:
    form = Form(state)
    fields = read_scenario(form)
    form.group = "range"
    realistic = form.choice("shares", "Shares", "realistic", SHARES, "radio") == "realistic"
    form.group = "simulation"
    n = int(form.choice("samples", "Simulation", "0", SAMPLES))
    step = min(max(int(form.numbers("step", [STEPS])[0]), 0), STEPS)
    try:
        if form.faults:
            raise InputError(" ".join(form.faults))
        shown = _shown(Scenario(**fields), n, REALISTIC if realistic else 1, step)
    except InputError as error:
        shown = {"error": str(error)}
    return shown | {"controls": form.controls}


def _shown(scenario: Scenario, n: int, up_to: float, step: int) -> dict[str, Any]:
    curve = _curve(scenario)
    # A second numerical curve would double the wait for the first, so it comes a step later.
    deferred = step == 0 and scenario.rounds and not curve.exact
    view = View(scenario, curve, None if deferred else _unrounded(scenario))
    working = "Adding the curve before rounding…" if deferred else ""
    if n:
        simulation = _simulated(scenario, n, up_to, step)[0] if step else None
        if step < STEPS:
            working = f"Simulating… {step / STEPS:.0%}"
        else:
            view = replace(view, simulation=simulation)
    return {
        "heading": labels.heading(curve),
        "sentence": " ".join(filter(None, [curve.description, view.rounding_note])),
        "warning": _undefined_note(view.simulation) if view.simulation else "",
        "working": working,
        "charts": charts(view, up_to),
        "key": key(view),
        "code": view.python(n or None, up_to=up_to),
    }


def _undefined_note(simulation: Simulation) -> str:
    if not simulation.undefined:
        return ""
    statistic = simulation.curve.statistic
    hidden = int(np.isnan(traces.sample_marks(simulation)[0]).sum())
    consequence = (
        f"The rest are not typical, so {hidden} of the {SIMULATED_SHARES} shares have no band."
        if hidden
        else "The band leaves them out."
    )
    count = labels.undefined_samples(simulation)
    return (
        f"{statistic.subject} is {count}, as it is when {statistic.undefined_when}. {consequence}"
    )


_curve = lru_cache(maxsize=4)(Scenario.curve)
_unrounded = lru_cache(maxsize=4)(Scenario.unrounded)


@lru_cache(maxsize=4)
def _simulated(
    scenario: Scenario, n: int, up_to: float, step: int
) -> tuple[Simulation, np.random.Generator]:
    """The samples of all steps so far, and the generator as they left it."""
    before, rng = None, np.random.default_rng(0)
    if step > 1:
        before, rng = _simulated(scenario, n, up_to, step - 1)
    rng, shares = deepcopy(rng), np.linspace(0, up_to, SIMULATED_SHARES)
    new = simulate(_curve(scenario), n=n, shares=shares, repeats=REPEATS_PER_STEP, rng=rng)
    if before is not None:
        new = replace(new, biases=np.hstack([before.biases, new.biases]))
    return new, rng
