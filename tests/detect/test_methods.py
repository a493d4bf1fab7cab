"""The five methods' promises: sensitivity, thresholds, awkward data and bad input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mixbias import detect

METHODS = [detect.l1p1, detect.mcp, detect.fiaf, detect.sias, detect.pwp]
POINTS = np.repeat([4, 7], [24, 12])


def honest(count, points, rng):
    level = np.random.default_rng(0).uniform(0.15, 0.85, len(points))
    trait = 0.12 * rng.normal(size=(count, 1)) + 0.12 * rng.normal(size=(count, len(points)))
    return 1 + ((level + trait).clip(0, 1) * (points - 1)).round()


def sensitivity(method, make, samples=12, rows=150):
    rng = np.random.default_rng(1)
    flags = [method(make(rows, rng), POINTS, rng=rng).flagged[-rows:] for _ in range(samples)]
    return np.mean(flags)


def mixed(responders):
    return lambda rows, rng: np.vstack(
        [honest(rows, POINTS, rng), responders(rows, POINTS, rng=rng)]
    )


@pytest.mark.parametrize("responders", [detect.uniform_responders, detect.binomial_responders])
def test_pwp_keeps_its_sensitivity_on_mixed_scales_where_l1p1_fails(responders):
    assert sensitivity(detect.pwp, mixed(responders)) == pytest.approx(0.95, abs=0.016)
    assert sensitivity(detect.l1p1, mixed(responders)) < 0.4


@pytest.mark.parametrize("method", [detect.mcp, detect.fiaf, detect.sias])
def test_the_other_methods_keep_their_sensitivity(method):
    assert sensitivity(method, mixed(detect.uniform_responders)) == pytest.approx(0.95, abs=0.016)


def with_gaps(rows, rng):
    answers = mixed(detect.favourite_responders)(rows, rng)
    return np.where(rng.random(answers.shape) < 0.2, np.nan, answers)


def with_constant_item(rows, rng):
    answers = mixed(detect.uniform_responders)(rows, rng)
    answers[:, 5] = 2
    return answers


@pytest.mark.parametrize(
    ("make", "samples", "rows"),
    [
        (with_gaps, 12, 150),
        (with_constant_item, 12, 150),
        (mixed(detect.uniform_responders), 150, 12),
    ],
    ids=["gaps", "constant item", "fewer rows than items"],
)
def test_awkward_data_keeps_sensitivity_and_spares_honest_rows(make, samples, rows):
    assert sensitivity(detect.pwp, make, samples, rows) == pytest.approx(0.95, abs=0.018)
    result = detect.pwp(make(rows, np.random.default_rng(2)), POINTS, rng=0)
    assert result.flagged[:rows].mean() < 0.2


def test_a_row_that_alone_varies_an_item_is_tested():
    answers = with_constant_item(100, np.random.default_rng(3))
    answers[0, 5] = 4
    assert np.isfinite(detect.pwp(answers, POINTS, rng=0).pvalues).all()


def test_the_methods_agree_on_a_single_point_scale():
    answers = mixed(detect.uniform_responders)(40, np.random.default_rng(4))[:, :24]
    results = [method(answers, 4, rng=3) for method in METHODS]
    for result in results[1:]:
        np.testing.assert_array_equal(result.pvalues.ravel(), results[0].pvalues)
        np.testing.assert_array_equal(result.flagged, results[0].flagged)


def test_scalewise_methods_use_the_papers_thresholds():
    answers = mixed(detect.uniform_responders)(200, np.random.default_rng(5))
    fiaf, sias, mcp = (m(answers, POINTS, rng=1) for m in (detect.fiaf, detect.sias, detect.mcp))
    assert fiaf.scales == (4, 7)
    assert (fiaf.threshold, sias.threshold) == pytest.approx((0.0253206, 0.2236068), abs=1e-7)
    np.testing.assert_array_equal(fiaf.flagged, (fiaf.pvalues >= 0.0253206).all(axis=1))
    np.testing.assert_array_equal(sias.flagged, (sias.pvalues >= 0.2236068).any(axis=1))
    np.testing.assert_array_equal(mcp.pvalues, fiaf.pvalues[:, 0])


def test_a_pvalue_of_exactly_five_percent_flags():
    answers = mixed(detect.uniform_responders)(200, np.random.default_rng(6))
    result = detect.pwp(answers, POINTS, permutations=39, rng=0)
    assert (result.pvalues == 0.05).any()
    np.testing.assert_array_equal(result.flagged, result.pvalues >= 0.05)


@pytest.mark.parametrize("method", METHODS)
def test_rows_that_cannot_be_tested_are_flagged_with_a_reason(method):
    answers = honest(60, POINTS, np.random.default_rng(7))
    answers[0], answers[1, 1:], answers[2] = np.nan, np.nan, 3
    answers[3] = [1, 2, 3] + [np.nan] * 33
    result = method(answers, POINTS, rng=0)
    assert result.flagged[:4].all()
    assert np.isnan(result.pvalues[:2]).all()
    assert (result.pvalues[2] == 1).all()
    for reason, words in zip(result.reasons, ["fewer than two"] * 2 + ["nothing"], strict=False):
        assert words in reason
    np.testing.assert_array_equal(result.reasons != "", result.flagged)


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_point_scale_with_one_item_is_left_in_place(method):
    points = np.array([4] * 24 + [9])
    result = method(honest(100, points, np.random.default_rng(8)), points, rng=0)
    assert result.flagged.mean() < 0.1
    assert result.threshold == pytest.approx(0.05)


@given(
    rows=st.integers(3, 12),
    points=st.lists(st.sampled_from([2, 3, 101]), min_size=1, max_size=9),
    gaps=st.sampled_from([0, 0.3, 0.9]),
    seed=st.integers(0, 10**6),
    method=st.sampled_from(METHODS),
)
def test_any_small_table_gets_pvalues_or_reasons(rows, points, gaps, seed, method):
    rng = np.random.default_rng(seed)
    answers = detect.favourite_responders(rows, points, rng=rng)
    answers[rng.random(answers.shape) < gaps] = np.nan
    before = answers.copy()
    result = method(answers, points, permutations=40, rng=seed)
    pvalues = result.pvalues.reshape(rows, -1)
    assert not ((pvalues < 1 / 41) | (pvalues > 1)).any()
    assert all("Not tested" in reason for reason in result.reasons[np.isnan(pvalues).all(axis=1)])
    np.testing.assert_array_equal(answers, before)
    assert answers.flags.writeable


@pytest.mark.parametrize("value", [-99, 0, 5, 2.5, np.inf])
def test_a_bad_answer_is_refused_with_its_place(value):
    answers = pd.DataFrame(np.full((5, 3), 2.0), columns=["x", "y", "z"])
    answers.loc[3, "y"] = value
    with pytest.raises(ValueError, match=rf"Row 4, column 'y'.* {value:g} "):
        detect.pwp(answers, 4)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"permutations": 0}, "permutations"),
        ({"permutations": 10**9}, "limit"),
        ({"sensitivity": 95}, "between 0 and 1"),
        ({"features": ("mahalanobis", "spearman")}, "among"),
        ({"features": [np.sum]}, "ideal"),
        ({"features": ["mahalanobis", lambda rows, others: 1.0]}, "one number for each"),
        ({"workers": 0}, "workers"),
        ({"points": [4, 4]}, "one per item"),
        ({"points": 4.5}, "whole"),
    ],
)
def test_bad_options_are_refused(options, words):
    answers = detect.uniform_responders(20, [4] * 6, rng=0)
    with pytest.raises(ValueError, match=words):
        detect.pwp(answers, **{"points": 4, **options})


@pytest.mark.parametrize("method", METHODS)
def test_progress_rises_to_its_total_despite_an_empty_row(method):
    answers, calls = honest(60, POINTS, np.random.default_rng(7)), []
    answers[0] = np.nan
    method(answers, POINTS, batch_size=20, progress=lambda *call: calls.append(call))
    done, totals = np.transpose(calls)
    assert (np.diff(done) > 0).all()
    assert (totals == done[-1]).all()


def test_generators_draw_from_their_distributions():
    points = [2, 5]
    for rows, chances in [
        (detect.uniform_responders(5000, points, rng=0), np.full(5, 0.2)),
        (detect.binomial_responders(5000, points, rng=0), stats.binom.pmf(range(5), 4, 0.5)),
        (detect.favourite_responders(5000, points, rng=0), np.full(5, 0.2)),
    ]:
        assert set(rows[:, 0]) == {1, 2}
        counts = np.bincount(rows[:, 1].astype(int))[1:]
        assert stats.chisquare(counts, 5000 * chances).pvalue > 0.001


def test_shuffled_responders_keep_each_point_scales_answers():
    real = honest(20, POINTS, np.random.default_rng(9))
    shuffled = detect.shuffled_responders(real, POINTS, rng=0)
    assert (shuffled != real).any(axis=1).all()
    for part in (POINTS == 4, POINTS == 7):
        np.testing.assert_array_equal(np.sort(shuffled[:, part]), np.sort(real[:, part]))


def test_pwp_flags_as_many_dass_rows_as_detranli(shared):
    answers = pd.read_csv(shared("data/dass.csv")).iloc[:, 1:].replace(0, np.nan)
    result = detect.pwp(answers, np.repeat([4, 7], [42, 10]), rng=0)
    assert result.flagged.mean() == pytest.approx(0.099, abs=0.01)
