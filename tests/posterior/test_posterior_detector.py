"""The detector as users call it, on samples whose truth is known."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import honest, mixed
from simulated_people import Simulated
from threadpoolctl import threadpool_limits

from mixbias import detect
from mixbias.detect.bayes.inference import fitting
from mixbias.errors import InputError
from mixbias.survey import read_survey


@pytest.fixture(scope="module")
def usual():
    answers, random = mixed(honest(400, 20), 100)
    return answers, random, detect.posterior(answers, 5, rng=0)


@pytest.mark.parametrize("kind", ["uniform", "binomial", "favourite", "shuffled"])
@pytest.mark.parametrize("count", [20, 200])
def test_it_finds_each_kind_with_fewer_errors_than_pwp(kind, count):
    answers, random = mixed(honest(400), count, kind)
    result = detect.posterior(answers, 5, rng=0)
    errors = np.mean(result.flagged != random)
    assert errors < 0.8 * np.mean(detect.pwp(answers, 5, rng=0).flagged != random)
    assert result.share == pytest.approx(random.mean(), abs=0.03)
    assert result.conclusive


@pytest.mark.parametrize(
    ("rows", "items", "points", "gaps"),
    [(50, 120, 5, 0), (100, 30, 5, 0), (300, 60, 2, 0), (300, 24, 101, 0), (300, 50, 5, 0.3)],
)
def test_unusual_shapes(rows, items, points, gaps):
    answers, random = mixed(honest(rows, items, points), rows // 5, points=points)
    answers[np.random.default_rng(2).random(answers.shape) < gaps] = np.nan
    assert np.mean(detect.posterior(answers, points, rng=0).flagged != random) < 0.05


def test_mixed_point_scales_and_blocks_unanswered_by_design():
    points = np.repeat([4, 7, 9], [24, 24, 1])
    answers, random = honest(400, 49, points), np.arange(400) < 80
    answers[random] = detect.binomial_responders(80, points, rng=1)
    answers[::2, :12] = answers[1::2, 30:42] = answers[:, 20] = np.nan
    assert np.mean(detect.posterior(answers, points, rng=0).flagged != random) < 0.04


@pytest.mark.parametrize("rows", [20, 100, 600])
def test_honest_samples_are_spared(rows):
    result = detect.posterior(honest(rows), 5, rng=0)
    assert result.flagged.mean() <= 0.01
    assert result.share < 0.02
    assert result.share_interval[0] == 0


@pytest.mark.parametrize("kind", ["uniform", "favourite", "shuffled"])
def test_pvalues_are_exact_where_a_leak_would_show(kind):
    """Few rows of many items, nearly all random: a model that saw the row would fit it well."""
    pvalues = []
    for seed in range(40):
        answers, random = mixed(honest(50, 40, 11, seed=seed), 45, kind, 11, seed)
        answers[np.random.default_rng(seed).random(answers.shape) < 0.1] = np.nan
        pvalues.append(detect.posterior(answers, 11, permutations=99, rng=seed).pvalues[random])
    assert np.mean(pvalues) == pytest.approx(0.505, abs=0.03)
    assert np.mean(np.array(pvalues) <= 0.05) == pytest.approx(0.05, abs=0.02)


@pytest.fixture(scope="module")
def light_tailed():
    """Stated probabilities, the truth, and each interval's coverage, over 30 samples."""
    stated, truth, covered = [], [], []
    for seed in range(30):
        answers, random = mixed(honest(200, 20, seed=seed), 50, seed=seed)
        result = detect.posterior(answers, 5, rng=seed)
        stated, truth = np.r_[stated, result.probability], np.r_[truth, random]
        covered.append(result.share_interval[0] <= 0.25 <= result.share_interval[1])
        assert np.ptp(result.share_interval) < 0.25
    return stated, truth, covered


def test_intervals_cover_the_share(light_tailed):
    assert sum(light_tailed[2]) >= 26


def calibration_error(light_tailed, bins):
    stated, truth, _ = light_tailed
    chosen = [(low < stated) & (stated <= high) for low, high in bins]
    return max(abs(truth[rows].mean() - stated[rows].mean()) for rows in chosen)


def test_probabilities_are_calibrated(light_tailed):
    assert calibration_error(light_tailed, [(0, 0.1), (0.9, 1)]) < 0.02
    assert calibration_error(light_tailed, [(0.1, 0.5), (0.5, 0.9)]) < 0.08


def test_a_pasted_random_row_is_flagged_and_teaches_nothing():
    answers, random = mixed(honest(300, 40), 60)
    answers[random] = answers[0]
    result = detect.posterior(answers, 5, rng=0)
    assert result.flagged[random].all()
    assert result.pvalues[0] >= 0.05
    assert result.flagged[~random].mean() < 0.02
    assert np.ptp(result.probability[random]) == 0


def test_rows_at_the_floor_are_spared():
    answers = honest(400, 20, 4, opposite=False, spread=0.4, floor=1.3, traits=1)
    answers[:80] = 1
    result = detect.posterior(answers, 4, rng=0)
    assert (result.pvalues[:80] == 1).all()
    assert result.probability[:80].max() < 0.05


@pytest.mark.parametrize("answer", [1, 3, 5])
def test_one_answer_to_items_of_opposite_meaning_is_flagged(answer):
    answers = honest(300)
    answers[:3] = answer
    result = detect.posterior(answers, 5, rng=0)
    assert result.flagged[:3].all()
    assert result.reasons[0] == "The answers look nearly all the same."


def test_a_habit_of_agreeing_does_not_hide_that_items_are_opposed():
    population = Simulated(20, 4, 1, 0.75, 0.5, item_spread=0.2, acquiescence=0.29)
    answers = population.draw(400, np.random.default_rng(0)).answers
    correlations = np.corrcoef(answers.T) - np.eye(20)
    assert (correlations.max(axis=1) > -correlations.min(axis=1)).all()
    answers[:40] = np.arange(40)[:, None] % 4 + 1
    assert detect.posterior(answers, 4, permutations=1).flagged[:40].all()


def test_patterns_and_giving_up_are_found_and_named():
    answers, random = mixed(honest(400, 40), 80)
    answers[:20] = np.resize([1, 5], 40)
    answers[20:40] = abs((np.arange(40) + np.arange(20)[:, None]) % 8 - 4) + 1
    answers[40:80, :20] = honest(400, 40)[40:80, :20]
    result = detect.posterior(answers, 5, rng=0)
    assert set(result.reasons[:40]) == {"The answers look set in a repeating pattern."}
    assert (
        np.mean(result.reasons[40:80] == "The answers look honest at first and random after that.")
        > 0.6
    )
    assert result.flagged[~random].mean() < 0.02


@pytest.mark.parametrize(
    "answers",
    [
        *(mixed(honest(400, items, traits=1), 60)[0] for items in (3, 5, 7)),
        honest(400, 15, opposite=False, spread=0, traits=1),
        detect.uniform_responders(300, [5] * 30, rng=0),
        np.full((50, 20), 2.0),
        np.full((50, 20), np.nan),
        honest(50, 1),
        honest(3),
    ],
)
def test_a_sample_that_cannot_tell_says_so_and_flags_next_to_nobody(answers):
    result = detect.posterior(answers, 5, rng=0)
    assert not result.conclusive
    assert "to tell" in result.caveat
    assert repr(result).startswith(result.caveat)
    assert np.ptp(result.share_interval) > 0.8
    assert result.flagged.mean() <= 0.01
    assert np.isnan([result.expected_honest_flagged, result.expected_random_missed]).all()
    assert np.isnan(result.attentive).all()
    assert "Expected" not in repr(result)
    kept = result.judged & ~result.flagged
    assert (result.probability[kept] == 0.5).all()
    assert all("cannot tell" in reason for reason in result.reasons[kept])


def test_a_fit_that_does_not_converge_says_so(usual, monkeypatch):
    assert usual[2].converged
    monkeypatch.setattr(fitting, "SETTLED", 0)
    result = detect.posterior(usual[0], 5)
    assert not result.converged
    assert "did not converge" in result.caveat


def test_rows_with_too_few_answers_are_left_out(usual):
    answers, _, whole = usual
    padded = np.vstack([answers, np.full((200, 20), np.nan)])
    padded[-1, :2] = 5
    result = detect.posterior(padded, 5, sensitivity=0.95, rng=0)
    assert result.share == pytest.approx(whole.share)
    assert result.judged.tolist() == [True] * 400 + [False] * 200
    assert not result.flagged[400:].any()
    assert not result.draws(3, 0)[:, 400:].any()
    assert set(result.reasons[400:]) == {"Not judged: fewer than 3 answers."}


def test_the_three_rules(usual):
    answers, random, result = usual
    np.testing.assert_array_equal(result.flagged, result.probability > 0.5)
    np.testing.assert_array_equal(result.decide(sensitivity=0.9).flagged, result.pvalues >= 0.1)

    capped = detect.posterior(answers, 5, false_flags=0.02, rng=0)
    np.testing.assert_array_equal(capped.flagged, result.decide(false_flags=0.02).flagged)
    doubts, count = np.sort(1 - result.probability), capped.flagged.sum()
    assert doubts[:count].mean() <= 0.02 < doubts[: count + 1].mean()
    assert capped.expected_honest_flagged == pytest.approx(doubts[:count].sum())
    assert capped.expected_random_missed == pytest.approx((1 - doubts[count:]).sum())
    assert np.mean(~random[capped.flagged]) < 0.06


def test_a_pvalue_on_the_threshold_is_flagged(usual):
    result = dataclasses.replace(usual[2], pvalues=np.full(400, 10 / 200))
    assert result.decide(sensitivity=0.95).flagged.all()


def test_draws_agree_with_the_interval_and_the_probabilities(usual):
    result = usual[2]
    draws = result.draws(800, 1)
    assert draws.shape == (800, 400)
    middle = np.quantile(draws.mean(axis=1), [0.025, 0.975])
    np.testing.assert_allclose(middle, result.share_interval, atol=0.012)
    assert abs(draws.mean(axis=0) - result.probability).mean() < 0.03


def test_a_seed_fixes_the_result_whatever_the_threads_and_input_type():
    answers, _ = mixed(honest(3500, 12), 500)
    before, calls = answers.copy(), []
    with threadpool_limits(1):
        one = detect.posterior(answers, 5, rng=7)
    with threadpool_limits(2):
        two = detect.posterior(pd.DataFrame(answers), 5, rng=7, progress=lambda *c: calls.append(c))
    np.testing.assert_array_equal(one.probability, two.probability)
    np.testing.assert_array_equal(answers, before)
    assert one.share_interval == two.share_interval
    assert calls[-1] == (len(np.unique(answers, axis=0)),) * 2
    assert one.share == pytest.approx(1 / 7, abs=0.03)


@given(st.integers(1, 40), st.lists(st.integers(2, 13), min_size=1, max_size=14), st.floats(0, 1))
def test_any_table_gives_a_well_formed_result(rows, points, gaps):
    answers = honest(rows, len(points), np.array(points))
    answers[np.random.default_rng(0).random(answers.shape) < gaps] = np.nan
    result = detect.posterior(answers, points, permutations=9, rng=0)
    assert ((result.probability >= 0) & (result.probability <= 1)).all()
    assert ((result.pvalues >= 0.1) & (result.pvalues <= 1)).all()
    assert 0 <= result.share_interval[0] <= result.share <= result.share_interval[1] <= 1
    assert all(reason.endswith(".") for reason in result.reasons)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"false_flags": 0.1, "sensitivity": 0.9}, "not both"),
        ({"false_flags": 5}, "`false_flags` must be"),
        ({"sensitivity": 1}, "`sensitivity` must be"),
        ({"permutations": 0}, "`permutations` must be"),
        ({"permutations": 10**6}, "over the limit"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        detect.posterior(honest(20), 5, **options)


def test_a_plan_foretells_the_full_study():
    population = honest(1200, 20)
    plan = detect.plan_detection(population[:300], 5, rows=5000, share=0.2, replicates=3, rng=0)
    answers, random = mixed(population[300:], 180)
    later = detect.metrics(random, detect.posterior(answers, 5, rng=0).flagged)
    assert 370 <= plan.rows <= 375
    assert plan.forecasts["uniform"].sensitivity == pytest.approx(later.sensitivity, abs=0.1)
    assert plan.forecasts["uniform"].specificity == pytest.approx(later.specificity, abs=0.03)
    assert repr(plan).splitlines()[-1].startswith("shuffled")


def test_a_plan_warns_of_a_short_questionnaire_and_refuses_a_tiny_pilot():
    plan = detect.plan_detection(honest(150, 4), 5, rows=100, replicates=1, rng=0)
    assert plan.rows == 100
    assert {forecast.conclusive for forecast in plan.forecasts.values()} == {0}
    with pytest.raises(InputError, match="20 usable pilot rows, not 8"):
        detect.plan_detection(honest(8), 5)


def test_a_fifth_of_pwps_errors_on_the_papers_data(shared):
    survey = read_survey(shared("data/dass.csv"), shared("data/dass.toml"))
    answers = np.vstack(
        [survey.answers[:675], detect.uniform_responders(225, survey.points, rng=0)]
    )
    ours, theirs = (
        np.mean(method(answers, survey.points, rng=0).flagged != (np.arange(900) >= 675))
        for method in (detect.posterior, detect.pwp)
    )
    assert ours < 0.2 * theirs
