from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixbias import InputError, cronbach_alpha, plots
from mixbias.bias import thesis
from mixbias.plots.explorer import PRESETS, Scenario, edits
from mixbias.plots.explorer.choices import RESPONDERS, STATISTICS
from mixbias.plots.explorer.view import View

MISPRINTED = {"spearman-2c-printed": "2d", "spearman-5-printed": "1a"}
THESIS = {
    **{f"{table}-{case}": case for table in ("alpha", "binary") for case in "12345"},
    **{f"spearman-{case}": case for case in thesis.SPEARMAN_SETS},
}


@pytest.mark.parametrize(("name", "case"), (THESIS | MISPRINTED).items())
def test_a_preset_falls_in_the_case_that_it_names(name, case):
    assert PRESETS[name].scenario.curve().case == case


def test_presets_cover_every_responder():
    assert {each.scenario.responders for each in PRESETS.values()} == set(RESPONDERS)


def test_reverse_keying_acts_on_the_contaminant_alone():
    scenario = Scenario(items=4, points=5, mean_v=4, responders="straight-lining", reverse=(2,))
    scored = [[answer, 6 - answer, answer, answer] for answer in range(1, 6)]
    assert scenario.curve().value(1) == pytest.approx(cronbach_alpha(scored))
    assert scenario.curve().baseline == replace(scenario, reverse=()).curve().baseline


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"cov_v": 1.2}, "valid population's covariance of 1.2 .* between about -0.111 and 1,"),
        ({"cov_c": -0.2}, "contaminant's .* sum of the 10 items would have a negative variance"),
        ({"statistic": "kendall", "var_v": (1, 4), "cov_v": -3}, "between about -2 and 2,"),
        ({"var_v": (1, 2)}, "one variance"),
        ({"var_c": -1}, "cannot be negative"),
        ({"mean_v": float("nan")}, "finite"),
        ({"mean_v": "high"}, "finite"),
        ({"mean_v": ()}, "finite"),
        ({"items": 2, "mean_v": (1, 2, 3)}, "3 means for 2 items"),
        ({"items": 10**9}, "over the limit"),
        ({"points": 1}, "at least 2"),
        ({"points": 5, "reverse": (0,)}, "from 1 to 10"),
        ({"points": 5, "reverse": (2, 2)}, "distinct"),
        ({"reverse": (2,)}, "need a response scale"),
        ({"responders": "uniform"}, "need a response scale"),
        ({"statistic": "omega"}, "one of alpha"),
    ],
)
def test_bad_scenarios_are_explained(fields, message):
    with pytest.raises(InputError, match=message):
        Scenario(**fields).curve()


def test_rounding_can_define_what_was_undefined():
    # Before rounding, the total score is constant.
    view = View.of(Scenario(items=5, cov_v=-0.25, points=5))
    assert view.unrounded is None
    assert view.curve.pattern == "+"
    assert "unrounded" not in view.python()


def edit(function, values):
    return values.map(lambda value: lambda scenario: function(scenario, value))


MOVES = st.one_of(
    edit(edits.with_statistic, st.sampled_from(STATISTICS)),
    edit(edits.with_responders, st.sampled_from(list(RESPONDERS))),
    edit(edits.with_items, st.integers(2, 12)),
    edit(edits.with_means, st.integers(1, 4)),
    edit(edits.with_reversed, st.integers(0, 5)),
    edit(edits.with_rounding, st.booleans()),
    *(edit(partial(edits.with_number, name, 0), st.floats(0, 6)) for name in ("mean_v", "mean_c")),
    *(edit(partial(edits.with_number, name, 0), st.floats(0.05, 6)) for name in ("var_v", "var_c")),
    edit(partial(edits.with_number, "cov_c", None), st.floats(-0.1, 1)),
)


@settings(max_examples=100)
@given(st.sampled_from(list(PRESETS)), st.lists(MOVES, max_size=6))
def test_any_moves_end_in_a_curve_that_the_shown_python_reproduces(name, moves):
    scenario = PRESETS[name].scenario
    for move in moves:
        scenario = move(scenario)
    try:
        view = View.of(scenario)
    except InputError as error:
        assert "is impossible" in str(error) or "is undefined" in str(error)
        return
    drawn = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            plots, "overview", lambda curve, unrounded=None: drawn.extend([curve, unrounded])
        )
        exec(view.python(), {})
    for theirs, ours in zip(drawn, (view.curve, view.unrounded), strict=True):
        assert repr(theirs) == repr(ours)
        if ours:
            np.testing.assert_array_equal(theirs([0.1, 0.6]), ours([0.1, 0.6]))


def test_a_sliders_float_noise_does_not_leave_a_boundary():
    same = edits.with_number("cov_c", None, Scenario(cov_v=0.3), 0.1 + 0.2 - 1e-16)
    assert same.curve().pattern == "0"
