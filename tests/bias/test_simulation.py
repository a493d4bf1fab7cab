import numpy as np
import pandas as pd
import pytest

from mixbias.bias import (
    alpha_bias,
    kendall_bias,
    pearson_bias,
    simulate,
    spearman_bias,
    thesis,
)
from mixbias.populations import Binomial, Empirical, Rounded, UndefinedError, Uniform
from mixbias.statistics import cronbach_alpha

ALPHA_SETS = [(row, 5, 1) for row in thesis.TABLE_2_1.values()]
ALPHA_SETS += [(row, 2, 0) for row in thesis.TABLE_2_2.values()]


def assert_agrees(curve, n):
    result = simulate(curve, n=n, shares=[0, 0.15, 0.5, 0.85, 1], repeats=24, rng=0)
    assert (np.abs(result.mean - result.exact) < 4.5 * result.standard_error).all()
    assert result.standard_error.max() < 0.01


@pytest.mark.parametrize(("row", "points", "low"), ALPHA_SETS)
def test_simulation_agrees_with_the_rounded_alpha_sets(row, points, low):
    assert_agrees(alpha_bias(*(Rounded(each, points, low=low) for each in row.normals())), 3000)


@pytest.mark.parametrize("case", thesis.SPEARMAN_SETS)
def test_simulation_agrees_with_the_spearman_sets(case):
    assert_agrees(spearman_bias(*thesis.SPEARMAN_SETS[case].normals()), 3000)


@pytest.mark.parametrize("bias", [kendall_bias, pearson_bias])
def test_simulation_agrees_for_tied_answers(bias):
    valid = Rounded(thesis.TABLE_2_1["4"].normals()[0], 5)
    assert_agrees(bias(valid, Binomial(5, 20), items=(0, 7)), 2000)


def test_the_band_has_the_sampling_width_and_a_seed_repeats():
    curve = pearson_bias(Uniform(5, 2), Uniform(5, 2))
    first, second = (simulate(curve, n=400, shares=[0.5], repeats=600, rng=1) for _ in range(2))
    assert first.high - first.low == pytest.approx(2 * 1.96 / np.sqrt(400), rel=0.12)
    np.testing.assert_array_equal(first.biases, second.biases)


def test_undefined_samples_are_counted():
    curve = spearman_bias(Uniform(5, 2), Empirical([[3, 3]]))
    result = simulate(curve, n=50, shares=[0.2, 1], repeats=5, rng=0)
    assert np.isnan(result.mean).tolist() == [False, True]
    assert "undefined in 5 samples" in repr(result)


def test_table_2_3():
    valid, contaminant = thesis.TABLE_2_3.values()
    assert cronbach_alpha(valid) == pytest.approx(0.125)
    assert cronbach_alpha(contaminant) == pytest.approx(0.0625)
    assert cronbach_alpha(valid + contaminant) == pytest.approx(0.870, abs=5e-4)


@pytest.mark.parametrize(
    ("missing", "expected"),
    [
        ("pairwise", [0.8170591053, 0.8505727758, 0.8703799125]),
        ("listwise", [0.8126829824, 0.8468617498, 0.8720371405]),
    ],
)
def test_sample_alpha_matches_psych(reference, missing, expected):
    from mixbias.survey import read_survey

    survey = read_survey(reference / "synthetic.csv", reference / "synthetic.toml")
    found = [cronbach_alpha(survey.keyed(name), missing=missing) for name in "abc"]
    assert found == pytest.approx(expected, abs=1e-10)


def test_weights_of_zero_drop_rows_and_their_scale_is_free():
    rows = pd.DataFrame(thesis.TABLE_2_3["valid"] + thesis.TABLE_2_3["contaminant"], dtype="Int64")
    rows.iloc[0, 0] = pd.NA
    weighted = cronbach_alpha(rows, weights=[0.3] * 6 + [0] * 4)
    assert weighted == pytest.approx(cronbach_alpha(rows[:6]))


@pytest.mark.parametrize(
    "rows",
    [[[1], [2]], [[1, 2]], [[0.1, 0.7]] * 3, [[1, 5], [5, 1]], [[1, np.nan], [np.nan, 2], [2, 3]]],
)
def test_an_undefined_sample_alpha_says_so(rows):
    with pytest.raises(UndefinedError, match="undefined"):
        cronbach_alpha(rows)


def test_with_gaps_the_simulated_share_is_the_curves():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(4000, 2)) + rng.normal(size=(4000, 1))
    rows[rng.random(rows.shape) < 0.4] = np.nan
    for contaminant in (Uniform(5, 2), Empirical(Uniform(5, 2).sample(2000, rng=0))):
        assert_agrees(pearson_bias(Empirical(rows), contaminant), 6000)
