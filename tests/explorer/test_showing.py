"""The function from the page's state to what is shown."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import mixbias as mb
from mixbias.bias.choices import RESPONDERS, STATISTICS
from mixbias.explorer import show
from mixbias.explorer.controls import state_of
from mixbias.explorer.showing import answer
from mixbias.plots.explorer import PRESETS
from mixbias.proofs.papers import PAPERS

SETS = "name,items,mean_v,var_v,cov_v,mean_c,var_c,cov_c\nx,10,1.5,0.5,0.05,1 5,2,0\n"
STATES = st.fixed_dictionaries(
    {"preset": st.sampled_from(list(PRESETS))},
    optional={
        "statistic": st.sampled_from(STATISTICS),
        "responders": st.sampled_from(list(RESPONDERS)),
        "rounded": st.sampled_from(["yes", "no"]),
        "shares": st.just("all"),
        "items": st.integers(2, 12),
        "points": st.integers(2, 7),
        "means": st.integers(1, 4),
        "reversed": st.integers(0, 8),
        "after": st.integers(0, 8),
        "mean_c.1": st.integers(0, 6),
        "var_v.1": st.sampled_from([0, 0.5, 4]),
        "cov_c": st.sampled_from([-0.05, 0, 0.3, 1]),
    },
)


def executed(code):
    variables = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mb.plots, "overview", lambda *_, **options: None)
        patch.setattr(pyplot, "show", lambda: None)
        exec(code, variables)
    return variables


@settings(max_examples=100)
@given(STATES)
def test_any_state_gives_a_curve_that_the_shown_python_reproduces(state):
    shown = json.loads(answer(json.dumps(state)))
    assert shown["controls"]
    if "error" in shown:
        assert any(why in shown["error"] for why in ("is impossible", "undefined", "3 items"))
        return
    curve, drawn = executed(shown["code"])["curve"], shown["charts"]["bias"]["marks"]["curve"]
    assert shown["sentence"].startswith(curve.description)
    values = np.array(drawn["y"], dtype=float)
    known = np.isfinite(values)
    np.testing.assert_allclose(values[known], curve(drawn["x"])[known], atol=1e-9)
    for chart in shown["charts"].values():
        assert all(low < high for low, high in (chart["x"]["span"], chart["y"]["span"]))


@pytest.mark.parametrize(
    "scenario",
    [
        *(each.scenario for each in PRESETS.values()),
        mb.Scenario(items=7, points=4, reverse=(1, 6), mean_v=(1, 2), mean_c=(1, 2, 4), after=2),
        mb.Scenario(items=2, var_v=(1, 3), points=5, rounded=False, responders="binomial"),
        mb.Scenario(cov_c=0.4),
    ],
)
def test_a_scenario_survives_being_a_state(scenario):
    drawn = show(state_of(scenario))["charts"]["bias"]["marks"]["curve"]
    np.testing.assert_allclose(drawn["y"], scenario.curve()(drawn["x"]), atol=1e-12)


def test_the_steps_of_a_simulation_add_up_to_the_shown_code():
    state = {"preset": "uniform", "samples": "50"}
    assert show(state | {"step": "3"})["working"] == "Simulating… 15%"
    shown = show(state)
    assert not shown["working"]
    means = [dot["y"] for dot in shown["charts"]["bias"]["marks"]["dots"]]
    assert means == executed(shown["code"])["simulation"].mean.tolist()


def test_a_figure_has_no_band_where_most_samples_are_undefined():
    curve = replace(PRESETS["spearman-6"].scenario, points=5).curve()
    ax = mb.plots.bias_curve(mb.simulate(curve, n=200, repeats=20, rng=0))
    (marks,) = (line for line in ax.lines if "undefined in" in line.get_label())
    assert np.isnan(marks.get_ydata()).all()
    pyplot.close()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("items", "many"),
        ("items", "2.5"),
        ("items", "1e9"),
        ("points", "1"),
        ("means", "0"),
        ("preset", "none"),
        ("statistic", "median"),
        ("mean_v", "nan"),
        ("var_v.1", "-1"),
        ("cov_v", "1e308"),
        ("samples", "7"),
    ],
)
def test_a_bad_address_is_explained_and_keeps_its_controls(key, value):
    shown = json.loads(answer(json.dumps({key: value})))
    assert shown["error"]
    assert {"preset", "items", "cov_v"} <= {control["key"] for control in shown["controls"]}


@pytest.mark.parametrize(
    "text",
    [
        SETS.replace(",", "\t"),
        SETS.replace(",", ";").replace(".", ","),
        SETS.replace(",", ", ").replace("\n", "\r\n\r\n"),
        "\ufeffMy sets, a first try\n,,\n" + SETS.upper().replace("X", "x").replace("NAME", "name"),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(text):
    clean = show({"tab": "classify", "table": SETS})
    assert clean["sentence"] == "1 set: 1 in case 4."
    assert show({"tab": "classify", "table": text})["rows"] == clean["rows"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n1,234;2", "'1,234'"),
        (SETS.replace(",", ";").replace("1 5", "1,5"), "'1,5'"),
        ("a,b\n1,5,2", "3 cells for 2 columns"),
        ("a,b\n1", "is empty"),
        ("a,b\n", "no sets"),
        (",,,", "No column is named"),
        ("x,y\n1,2", "No column is named"),
        ("PK\0\0", "paste them here"),
        pytest.param("a,b\n" + "1,2\n" * 40_001, "40,000 sets", id="long"),
    ],
)
def test_a_doubtful_table_is_refused(text, message):
    assert message in show({"tab": "classify", "table": text})["error"]


def test_even_a_broken_question_gets_an_answer():
    assert "error" in json.loads(answer("{"))


def test_a_theorems_formulas_are_all_typeset():
    labels = [each.label for each in PAPERS["Camper"] if each.entries and "Theorem" in each.label]
    for label in labels:
        html = show({"tab": "verify", "theorem": label})["html"]
        assert "<math" in html
        assert "$" not in html
        assert "\\" not in html


def test_sets_in_no_named_case_are_counted_and_left_blank():
    shown = show({"tab": "classify", "table": "a,b,c\n0,1,1\n1,1,1"})
    assert shown["sentence"] == "2 sets: 1 in case 1a, 1 in no named case."
    assert "None" not in shown["csv"]


def test_a_table_of_one_stray_quote_is_refused():
    assert "column" in show({"tab": "classify", "table": '"'})["error"]
