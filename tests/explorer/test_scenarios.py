from dataclasses import replace

import pytest

from mixbias import InputError, Scenario, cronbach_alpha
from mixbias.bias import thesis
from mixbias.bias.choices import RESPONDERS
from mixbias.explorer.view import View
from mixbias.plots.explorer import PRESETS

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
        ({"statistic": "median"}, "one of alpha"),
        ({"after": 11}, "only 10 items"),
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


def test_a_partly_careless_contaminant_is_valid_at_first():
    curve = Scenario(items=3, points=5, mean_v=4, responders="uniform", after=2).curve()
    assert curve.contaminant.mean.tolist() == pytest.approx([*curve.valid.mean[:2], 3])
    assert curve.contaminant.cov[0].tolist() == pytest.approx([*curve.valid.cov[0, :2], 0])


def test_the_slope_is_of_the_first_item_on_the_second():
    assert Scenario(statistic="slope", var_v=(1, 4), cov_v=0.5).curve().baseline == 0.125
