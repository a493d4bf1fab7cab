"""Attention checks, times, display order and groups, on samples whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import honest, mixed

from mixbias import detect
from mixbias.errors import InputError
from mixbias.survey import read_survey


def posterior(answers, points=5, **evidence):
    return detect.posterior(answers, points, permutations=9, rng=0, **evidence)


def failures(careless, attentive_rates, careless_rates):
    rates = np.where(careless[:, None], careless_rates, attentive_rates)
    return 1.0 * (np.random.default_rng(5).random(rates.shape) < rates)


def times(fast, pages=4):
    return np.random.default_rng(6).lognormal(3 - fast[:, None], 0.35, (len(fast), pages))


@pytest.fixture(scope="module")
def doubtful():
    """So few items that the answers alone leave many rows in doubt."""
    answers, random = mixed(honest(1200, 12, spread=0.3), 240)
    return answers, random, np.mean(posterior(answers).flagged != random)


def test_checks_are_noisy_labels_whose_rates_are_learnt(doubtful):
    answers, random, errors = doubtful
    checks = failures(random, [0.02, 0.15, 0.05], [0.8, 0.6, 0.05])
    checks[::7, 0] = np.nan
    result = posterior(answers, checks=checks)
    assert np.mean(result.flagged != random) < 0.6 * errors
    np.testing.assert_allclose(result.check_rates.attentive, [0.02, 0.15, 0.05], atol=0.03)
    np.testing.assert_allclose(result.check_rates.careless, [0.8, 0.6, 0.05], atol=0.08)
    np.testing.assert_allclose(result.check_rates.everyone, np.nanmean(checks, axis=0))
    assert result.flagged[random & (np.nansum(checks, axis=1) == 0)].any()
    assert result.flagged[~random & (checks[:, 1] == 1)].mean() < 0.2
    assert result.share_interval[0] <= 0.2 <= result.share_interval[1] < 0.3
    assert not result.scope


def test_people_who_fail_most_checks_are_found_though_their_answers_pass():
    careless = np.arange(500) < 50
    result = posterior(honest(500), checks=failures(careless, [0.02] * 5, [0.75] * 5))
    assert np.mean(result.flagged != careless) < 0.03
    assert "the other evidence shows inattention; failed" in result.reasons[result.flagged][0]


@pytest.mark.parametrize("pages", [1, 5, 12])
def test_times_help_despite_gaps_zeros_and_pauses(doubtful, pages):
    answers, random, errors = doubtful
    seconds = times(random, pages)
    seconds[::11, 0], seconds[1::13, -1], seconds[2::17, 0] = np.nan, 0, 40_000
    result = posterior(answers, seconds=seconds.squeeze())
    assert np.mean(result.flagged != random) < 0.7 * errors
    assert "attention checks" in result.scope
    assert any("s an item" in reason for reason in result.reasons[result.flagged])


@pytest.mark.parametrize("checks", [1, 2, 5])
def test_useless_checks_and_a_fast_but_careful_group_flag_nobody_more(checks):
    fast = np.arange(600) < 90
    failed = failures(fast, [0.05] * checks, [0.05] * checks)
    result = posterior(honest(600, 20), checks=failed, seconds=times(fast))
    assert result.flagged.mean() <= 0.01
    assert result.flagged[fast].sum() <= 1


def test_speed_does_not_convict_the_careful_where_bots_are_fast_too():
    answers, random = mixed(honest(600), 60)
    result = posterior(answers, seconds=times(np.arange(600) < 150))
    assert result.flagged[random].mean() > 0.9
    assert result.flagged[60:150].mean() < 0.05


def test_equal_answers_can_differ_and_the_reason_names_the_evidence():
    answers, random = mixed(honest(400, 20), 80)
    checks, seconds = failures(random, [0.02] * 5, [0.6] * 5), times(random)
    answers[1], checks[0], checks[1] = answers[0], [1, 1, 0, 0, 0], 0
    seconds[0] = np.median(seconds, axis=0) * [1, 1, 0.25, 0.25]
    result = posterior(answers, checks=checks, seconds=seconds)
    assert result.probability[0] > result.probability[1]
    assert result.reasons[0].endswith("; failed 2 of 5 checks; 25% of the usual time from page 3.")


@pytest.mark.parametrize("own_order", [False, True])
def test_onsets_are_found_in_each_persons_own_order(own_order):
    rng, answers = np.random.default_rng(0), honest(500, 60)
    positions = np.tile(np.arange(1, 61), (500, 1))
    positions = rng.permuted(positions, axis=1) if own_order else positions
    onsets = np.where(np.arange(500) < 60, rng.integers(36, 49, 500), 60)
    after = positions > onsets[:, None]
    answers[after] = rng.integers(1, 6, after.sum())
    answers[-20:] = rng.integers(1, 6, (20, 60))
    result = posterior(answers, order=positions if own_order else None)

    found = np.isfinite(result.onset[:60])
    assert found.mean() >= 0.7
    assert np.median(abs(result.onset - onsets)[:60][found]) <= 3
    assert np.isfinite(result.onset[60:-20]).mean() <= 0.02
    assert (result.onset[-20:] == 0).mean() >= 0.9
    quit = result.onset > 0
    np.testing.assert_array_equal(
        result.after_onset, quit[:, None] & (positions > result.onset[:, None])
    )
    assert result.weights[quit].mean() > 0.9 > 0.1 > result.weights[result.onset == 0].mean()
    assert (np.diff(result.attentive) <= 0).all()
    assert result.attentive[0] > 0.92
    assert result.attentive[-1] == pytest.approx(1 - result.share) == pytest.approx(0.84, abs=0.03)


def test_an_onset_counts_answers_given_including_constant_items():
    answers = honest(300, 60)
    answers[:30, 40:] = 5
    padded = np.insert(answers, [0] * 3, 2, axis=1)
    padded[:30, 10:12] = np.nan
    assert np.median(posterior(padded).onset[:30]) == 41


def test_a_site_with_its_own_pattern_is_not_suspected_for_it():
    answers, random = mixed(honest(1000, 24, spread=1.0), 200)
    site = np.arange(1000) >= 985
    answers[site] = honest(15, 24, seed=9, spread=1.0)
    assert posterior(answers).flagged[site].any()
    result = posterior(answers, group=np.where(site, "abroad", "home"))
    assert result.flagged_by_group == {"abroad": 0, "home": result.flagged[~site].mean()}
    assert result.flagged[random].mean() > 0.9


@given(st.integers(1, 40), st.integers(1, 20), st.floats(0, 1), st.integers(0, 99))
def test_any_evidence_gives_a_well_formed_result(rows, items, gaps, seed):
    rng = np.random.default_rng(seed)

    def gapped(values):
        return np.where(rng.random(values.shape) < gaps, np.nan, values)

    result = posterior(
        honest(rows, items, seed=seed),
        checks=gapped(rng.integers(2, size=(rows, 2))),
        seconds=gapped(rng.integers(3, size=(rows, rng.choice([1, 3, items])))),
        order=gapped(rng.integers(1, 9, (rows, items))),
        group=rng.integers(1 + seed, size=rows),
    )
    assert ((result.probability >= 0) & (result.weights >= 0) & (result.weights <= 1)).all()
    assert 0 <= result.share_interval[0] <= result.share <= result.share_interval[1] <= 1
    assert all(text.endswith(".") and "nan" not in text for text in [*result.reasons, repr(result)])
    assert result.draws(2, 0).shape == (2, rows)


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"checks": pd.DataFrame({"q9": [0, 3] * 10})}, "Row 2, column 'q9' .* is 3. Give 1 for"),
        ({"checks": np.zeros(19)}, "`checks` has 19 rows"),
        ({"seconds": [-1.0] * 20}, "of `seconds` is -1"),
        ({"seconds": ["slow"] * 20}, "`seconds`: Rows must be a table of numbers"),
        ({"order": np.zeros((20, 30))}, "counting from 1"),
        ({"order": np.ones((20, 29))}, "one for each of the 30 items"),
        ({"group": ["a"]}, "one label for each of the 20 rows"),
    ],
)
def test_bad_evidence_is_refused(evidence, message):
    with pytest.raises(InputError, match=message):
        posterior(honest(20), **evidence)


@pytest.mark.parametrize("name", ["crowd-1", "crowd-2"])
def test_answers_and_times_find_crowd_workers_who_fail_checks(name, shared):
    survey = read_survey(shared(f"data/{name}.csv"), shared(f"data/{name}.toml"))
    flagged = posterior(survey.answers, survey.points, seconds=survey.seconds).flagged
    failed = survey.checks.sum(axis=1)
    assert flagged[failed >= 2].mean() >= 0.7
    assert flagged[failed == 0].mean() <= 0.02
