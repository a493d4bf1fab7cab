"""The explorer's frames, read as the browser would read them."""

import json
from dataclasses import replace

import pytest
from bokeh.document import Document

from mixbias.plots.explorer import PRESETS, Scenario
from mixbias.plots.explorer.choices import STATISTICS
from mixbias.plots.explorer.page import Page

AWKWARD = [
    Scenario(cov_c=0.4),
    Scenario(items=2, var_c=0, mean_c=4),
    Scenario(points=5, cov_v=1, cov_c=1),
    PRESETS["spearman-6"].scenario,
    *(replace(PRESETS["alternating"].scenario, statistic=name) for name in STATISTICS),
]


def opened(scenario):
    document = Document()
    Page(scenario, document)
    return document


def frame(document):
    return json.loads(document.get_model_by_name("outbox").tags[0])


def painted(document):
    document.get_model_by_name("painted").tags = [frame(document)["number"]]


@pytest.mark.parametrize("scenario", AWKWARD)
def test_a_frame_holds_only_what_can_be_drawn(scenario):
    shown = frame(opened(scenario))
    assert 'role="status"' in shown["html"]["verdict"]
    assert "null" not in json.dumps(shown["models"])
    for model in shown["models"].values():
        if "data" in model:
            assert len({len(column) for column in model["data"].values()}) == 1
        else:
            assert model["start"] < model["end"]


def test_moves_made_during_a_paint_share_one_frame_and_the_last_is_shown():
    document = opened(Scenario())
    slider = document.select_one({"css_classes": ["cov_c"]})
    for value in (0.1, 0.2, 0.9):
        slider.value = value
    assert frame(document)["number"] == 1
    painted(document)
    assert frame(document)["number"] == 2
    assert "cov=0.9" in frame(document)["html"]["code"]
    painted(document)
    assert frame(document)["number"] == 2


def test_it_can_open_on_an_impossible_scenario_and_recover():
    document = opened(Scenario(cov_c=2))
    assert "impossible" in frame(document)["html"]["verdict"]
    painted(document)
    document.select_one({"css_classes": ["cov_c"]}).value = 0
    assert "(case 3)" in frame(document)["html"]["verdict"]
