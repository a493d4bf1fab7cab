"""The neutral order, against enumeration and against people drawn at the neutral point."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import ndtr
from simulated import honest

from mixbias.detect.bayes.data.layout import Layout
from mixbias.detect.bayes.data.rows import Rows
from mixbias.detect.bayes.models.topics import NewTopic
from mixbias.detect.bayes.models.traits import Traits


def scores(traits, intercepts, rng):
    """Seven-point answers from -1 to 1, with every other item reversed."""
    items = len(intercepts)
    loadings = np.linspace(0.5, 0.9, items) * (-1) ** np.arange(items)
    noise = rng.normal(size=(len(traits), items)) * np.sqrt(1 - loadings**2)
    return np.floor(7 * ndtr(0.8 * (np.outer(traits, loadings) + intercepts + noise))) / 3 - 1


def traits_of(teachers):
    return Traits.fit(teachers, np.isnan(teachers), np.ones(len(teachers)))


def evidence(probes, teachers):
    return traits_of(teachers).log_evidence(probes, np.isnan(probes))[0]


def test_it_averages_about_one_over_a_rows_arrangements():
    rng = np.random.default_rng(0)
    teachers = scores(rng.normal(size=2000), rng.normal(0, 0.3, 8), rng)
    logs = evidence(np.array(list(permutations([-2, -1, -1, 0, 0, 1, 1, 3]))) / 3, teachers)
    assert logs.std() > 0.4
    assert np.exp(logs).mean() == pytest.approx(1, abs=0.05)


def test_it_tells_neutral_people_from_their_shuffled_answers():
    rng = np.random.default_rng(1)
    intercepts = rng.normal(0, 0.3, 20)
    teachers = scores(rng.normal(1.2, 1, 1000), intercepts, rng)
    neutral = scores(np.zeros(500), intercepts, rng)
    # Other neutral people would teach the profile with no need to extrapolate.
    best = evidence(neutral, scores(np.zeros(5000), intercepts, rng)).mean()
    assert evidence(neutral, teachers).mean() > best / 2 > 0.1
    # A normal log ratio whose exponential averages 1 has a mean of minus half its variance.
    shuffled = evidence(rng.permuted(neutral, axis=1), teachers)
    assert shuffled.mean() == pytest.approx(-shuffled.var() / 2, abs=0.06)
    assert shuffled.mean() < -0.1


def test_a_mean_far_from_neutral_makes_up_no_profile():
    rng = np.random.default_rng(2)
    teachers = scores(rng.normal(1.4, 1, 2000), np.zeros(20), rng)
    assert abs(evidence(scores(np.zeros(2000), np.zeros(20), rng), teachers).mean()) < 0.05


def test_a_habit_of_agreeing_leaves_the_profile():
    rng = np.random.default_rng(3)
    intercepts = rng.normal(0.5, 0.4, 20)
    plain = scores(rng.normal(size=2000), intercepts, rng)
    agreeing = (plain + rng.normal(0, 0.4, (2000, 1))).clip(-1, 1)
    profiles = [traits_of(it).profile for it in (plain, agreeing)]
    assert np.linalg.norm(profiles[1] - profiles[0]) < np.linalg.norm(profiles[0]) / 4


def test_those_at_the_rare_end_of_a_trait_show_an_order():
    rng = np.random.default_rng(4)
    traits = traits_of(scores(rng.normal(1.5, 0.5, 1000), np.zeros(20), rng))
    rare, gaps = scores(np.full(200, -1.5), np.zeros(20), rng), np.zeros((200, 20), bool)
    assert traits.log_evidence(rare, gaps)[1].min() > 2
    assert traits.log_evidence(rng.permuted(rare, axis=1), gaps)[1].mean() < 0


def topic_near(position, answers):
    layout, zeros = Layout.of(answers, np.full(answers.shape[1], 5)), np.zeros(len(answers), int)
    rows = Rows(layout, layout.encode(answers), zeros, zeros, None)
    return NewTopic.near(position, rows, np.ones(len(answers)))


@pytest.mark.parametrize("position", [23, 24, 25, 26])
def test_a_new_topic_is_found_at_its_first_item_and_none_among_interleaved_traits(position):
    topic = topic_near(position, np.hstack([honest(600, 24), honest(600, 12, seed=1, traits=1)]))
    assert (topic.later == (np.arange(36) >= 24)).all()
    assert topic_near(position, honest(600, 36, traits=6)) is None
