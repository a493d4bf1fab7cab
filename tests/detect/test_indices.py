import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mixbias import detect


@pytest.fixture(scope="module")
def answers(reference):
    return pd.read_csv(reference / "synthetic.csv").iloc[:, 2:]


@pytest.fixture(scope="module")
def careless(reference):
    files = ("synthetic-expected.csv", "synthetic-careless.csv")
    return pd.merge(*(pd.read_csv(reference / name) for name in files))


def test_indices_equal_careless(answers, careless):
    keyed = answers.copy()
    keyed[["a3", "a6", "b3", "b6"]] = 5 - keyed[["a3", "a6", "b3", "b6"]]
    keyed[["c2", "c5", "c8"]] = 8 - keyed[["c2", "c5", "c8"]]
    ours = {
        "longstring": detect.longstring(answers),
        "irv": detect.irv(answers),
        "evenodd": detect.evenodd(keyed, np.arange(24).reshape(3, 8)),
        "synonyms": detect.synonyms(answers, cutoff=0.4),
        "antonyms": detect.antonyms(answers, cutoff=0.35),
        "mahad": detect.mahalanobis_squared(answers),
    }
    for name, values in ours.items():
        assert np.isfinite(values).sum() > 100
        np.testing.assert_allclose(values, careless[name], atol=1e-9, err_msg=name)


def test_person_total_equals_pandas(answers):
    expected = [row.corr(answers.drop(index).mean()) for index, row in answers.iterrows()]
    np.testing.assert_allclose(detect.person_total(answers), expected, atol=1e-12)


def test_no_pairs_means_no_index(answers):
    assert np.isnan(detect.synonyms(answers, cutoff=0.99)).all()


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([1, 2, np.nan]))
)
def test_any_small_table_gives_values_in_range(table):
    assert (detect.longstring(table) <= table.shape[1]).all()
    assert not (detect.irv(table) > 1).any()
    assert not np.isinf(detect.mahalanobis_squared(table)).any()
    for index in (detect.person_total, detect.synonyms, detect.antonyms):
        assert not (np.abs(index(table)) > 1).any()


def test_bad_input_is_refused(answers):
    with pytest.raises(ValueError, match="Row 1, column 2"):
        detect.irv([[1, np.inf]])
    with pytest.raises(ValueError, match="columns from 0 to 23"):
        detect.evenodd(answers, [8, 8, 8])
