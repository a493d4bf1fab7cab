"""The engine against R's output and against a slow, literal reading of the paper."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cosine, mahalanobis

from mixbias import detect
from mixbias.detect.permutation.arrangements import Grid
from mixbias.detect.shuffling import skip_gaps

POINTS = np.repeat([4, 7], [16, 8])


@pytest.fixture(scope="module")
def synthetic(reference):
    return pd.read_csv(reference / "synthetic.csv").iloc[:, 2:].to_numpy(float)


@pytest.fixture(scope="module")
def expected(reference):
    return pd.read_csv(reference / "synthetic-expected.csv")


def distance(rows, others):
    inverse = np.linalg.inv(np.cov(others.T))
    return np.array([mahalanobis(row, others.mean(axis=0), inverse) for row in rows])


def correlation(rows, others):
    return stats.pearsonr(rows, others.mean(axis=0)[None], axis=1).statistic


def literal_pvalue(answers, points, row):
    """Every permutation, duplicates included, and a new reference for the row."""
    answered = ~np.isnan(answers[row])
    others = np.delete(np.where(np.isnan(answers), (1 + points) / 2, answers), row, 0)[:, answered]
    own, scale = answers[row, answered], points[answered]
    parts = [permutations(own[scale == count]) for count in np.unique(scale)]
    rows = np.array([sum(choice, ()) for choice in product(*parts)])
    pairs = np.column_stack([distance(rows, others), correlation(rows, others)])
    if np.linalg.matrix_rank(np.cov(pairs.T), tol=1e-9) < 2:
        return None
    inverse = np.linalg.inv(np.cov(pairs.T))
    far = np.array([mahalanobis(pair, (0, 1), inverse) for pair in pairs])
    return np.mean(far <= far[0] * (1 + 1e-9))


@pytest.mark.parametrize("similarity", ["correlation", "cosine"])
def test_features_and_pvalues_match_detranli(synthetic, expected, similarity):
    assert np.isnan(synthetic).any(axis=1).sum() == 20
    result = detect.pwp(synthetic, POINTS, permutations=5000, features=similarity, rng=1)
    np.testing.assert_allclose(result.features, expected[["mahalanobis", similarity]], atol=1e-9)

    theirs = expected[f"p_{similarity}"].to_numpy()
    mean = (theirs + result.pvalues) / 2
    z = (result.pvalues - theirs) / np.sqrt(2 * mean * (1 - mean) / 5000 + 1e-8)
    assert np.abs(z).max() < 4.5
    assert np.mean(z**2) < 1.6


def test_enumeration_matches_the_literal_test():
    rng = np.random.default_rng(2)
    points = np.array([4, 4, 4, 4, 6, 6, 6])
    answers = detect.uniform_responders(40, points, rng=rng)
    answers[rng.random(answers.shape) < 0.1] = np.nan
    ours = detect.pwp(answers, points, rng=0).pvalues
    literal = {row: literal_pvalue(answers, points, row) for row in range(40)}
    literal = {row: p for row, p in literal.items() if p is not None}
    assert len(literal) > 30
    np.testing.assert_allclose(ours[list(literal)], list(literal.values()), atol=1e-12)


def test_sampling_agrees_with_enumeration():
    rng = np.random.default_rng(3)
    answers = detect.uniform_responders(60, [9] * 7, rng=rng)
    answers[:20, 3] = np.nan
    exact = detect.pwp(answers, 9, permutations=5040).pvalues
    runs = np.array([detect.pwp(answers, 9, permutations=49, rng=s).pvalues for s in range(300)])
    sampled = runs.std(axis=0) > 1e-9
    assert sampled.sum() > 50
    np.testing.assert_allclose(
        runs.mean(axis=0)[sampled], (1 + 49 * exact[sampled]) / 50, atol=0.04
    )
    # The grid's cells are pairwise independent, so they are as good as independent draws.
    binomial = (49 * exact * (1 - exact) / 50**2)[sampled]
    assert 0.8 < runs.var(axis=0)[sampled].sum() / binomial.sum() < 1.5


def test_equal_arrangements_tie_despite_rounding():
    rng = np.random.default_rng(4)
    answers = detect.uniform_responders(80, [2] * 26, rng=rng)
    answers[:40] = 1 + (rng.random((40, 26)).argsort(axis=1) < 3)  # 2,600 arrangements each
    naive_errors = 0
    for row in range(12):
        cloud = detect.permutation_cloud(answers, 2, row, permutations=2500, rng=0)
        own = cloud.distances[cloud.own]
        same = np.isclose(cloud.features, cloud.features[cloud.own], rtol=1e-12).all(axis=1)
        right = np.mean(same | (cloud.distances < own))
        naive_errors += np.mean(cloud.distances <= own) != right
        assert cloud.pvalue == right
    assert naive_errors


def test_functions_as_features_equal_the_named_ones(synthetic):
    rows = np.vstack([synthetic[:25], synthetic[np.isnan(synthetic).any(axis=1)][:10]])
    named = detect.pwp(rows, POINTS, permutations=30, rng=5)
    for features in [(distance, correlation), ("mahalanobis", correlation)]:
        custom = detect.pwp(rows, POINTS, permutations=30, features=features, rng=5)
        np.testing.assert_allclose(custom.features, named.features, rtol=1e-9)
        np.testing.assert_array_equal(custom.pvalues, named.pvalues)


@pytest.mark.parametrize("items", [9, 60, 61])
@pytest.mark.parametrize("missing", [0, 0.05, 0.7], ids=["complete", "few gaps", "many gaps"])
def test_every_shortcut_gives_the_features_of_a_new_reference(items, missing):
    rng = np.random.default_rng(items)
    points = rng.choice([5, 9], items)
    answers = detect.uniform_responders(90, points, rng=rng)
    answers[rng.random(answers.shape) < missing] = np.nan
    filled = np.where(np.isnan(answers), (1 + points) / 2, answers)
    result = detect.pwp(answers, points, permutations=30, rng=1)
    for row in np.argsort(np.isnan(answers).sum(axis=1))[[0, 20, 40]]:
        answered = ~np.isnan(answers[row])
        own, others = answers[[row]][:, answered], np.delete(filled, row, 0)[:, answered]
        expected = np.concatenate([distance(own, others), correlation(own, others)])
        np.testing.assert_allclose(result.features[row], expected, atol=1e-9)
    literal = detect.pwp(
        answers, points, permutations=30, features=(distance, "correlation"), rng=1
    )
    np.testing.assert_array_equal(result.pvalues, literal.pvalues)


def test_three_features_with_their_ideal(synthetic):
    def angle(rows, others):
        return [cosine(row, others.mean(axis=0)) for row in rows]

    options = {"permutations": 30, "rng": 6}
    features = ("mahalanobis", "correlation")
    named = detect.pwp(synthetic[:40], POINTS, features=(*features, "cosine"), **options)
    custom = detect.pwp(
        synthetic[:40], POINTS, features=(*features, angle), ideal=(0, 1, 0), **options
    )
    np.testing.assert_array_equal(custom.pvalues, named.pvalues)


@pytest.mark.parametrize(("workers", "batch_size"), [(1, 1), (2, 7), (3, 1000)])
def test_batches_and_workers_do_not_change_the_result(synthetic, workers, batch_size):
    usual = detect.pwp(synthetic, POINTS, rng=7)
    other = detect.pwp(synthetic, POINTS, rng=7, workers=workers, batch_size=batch_size)
    np.testing.assert_array_equal(other.pvalues, usual.pvalues)
    assert (detect.pwp(synthetic, POINTS, rng=8).pvalues != usual.pvalues).any()


def test_the_cloud_is_the_one_behind_the_pvalue(synthetic):
    result = detect.pwp(synthetic, POINTS, rng=9)
    for row in (0, 149, np.flatnonzero(np.isnan(synthetic).any(axis=1))[0]):
        cloud = detect.permutation_cloud(synthetic, POINTS, row, rng=9)
        assert cloud.pvalue == result.pvalues[row]
        np.testing.assert_allclose(cloud.features[cloud.own], result.features[row])


@pytest.mark.parametrize("row", [0, 150])
def test_an_empty_or_absent_row_has_no_cloud(synthetic, row):
    answers = synthetic.copy()
    answers[0] = np.nan
    with pytest.raises(ValueError, match=f"no row {row} "):
        detect.permutation_cloud(answers, POINTS, row)


@given(st.lists(st.booleans(), min_size=5, max_size=5))
def test_skipping_gaps_keeps_permutations_uniform(gaps):
    gaps = np.array([gaps])
    restricted = skip_gaps(np.array(list(permutations(range(5)))), gaps)[0]
    distinct, counts = np.unique(restricted, axis=0, return_counts=True)
    assert len(set(counts)) == 1
    assert len(distinct) == np.prod(np.arange(1, (~gaps).sum() + 1))
    assert (np.sort(distinct, axis=1) == np.arange(5)).all()
    assert (distinct[:, gaps[0]] == np.flatnonzero(gaps)).all()


def test_grid_ranks_are_uniform_for_any_statistic():
    rng = np.random.default_rng(10)
    ranks = []
    for _ in range(4000):
        grid = Grid.draw([np.arange(8)], 6, rng)
        arranged = rng.random(8)[grid.sources()]
        score = arranged[:, 0] + 0.01 * arranged @ np.sqrt(np.arange(8))
        ranks.append((score < score[grid.own]).sum())
    assert stats.chisquare(np.bincount(ranks, minlength=7)).pvalue > 0.001
