from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from mixbias import detect
from mixbias.detect.indices import CELLS_PER_BLOCK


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


def random_table(seed, rows, missing):
    rng = np.random.default_rng(seed)
    table = rng.integers(1, 4, (rows, 8)) + rng.integers(3, size=(rows, 1)) + 0.0
    return np.where(rng.random(table.shape) < missing, np.nan, table)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # from pandas, for a constant row
@given(st.integers(0, 10**6), st.integers(2, 12), st.sampled_from([0, 0.2, 0.6]))
def test_row_indices_equal_pandas_in_any_units(seed, rows, missing):
    frame = pd.DataFrame(random_table(seed, rows, missing))
    frame.iloc[0] = 2.0
    others = [frame.drop(index).mean().round(12) for index in frame.index]
    expected = [row.corr(means) for (_, row), means in zip(frame.iterrows(), others, strict=True)]
    for unit, origin in ((1, 0), (0.1, 1000), (1e-12, 0)):
        table = frame * unit + origin
        np.testing.assert_allclose(detect.person_total(table), expected, atol=1e-9)
        np.testing.assert_allclose(detect.irv(table) / unit, frame.std(axis=1), atol=1e-9)


def test_indices_do_not_depend_on_the_blocks(answers):
    many = pd.concat([answers] * 40)
    assert many.size > 2 * CELLS_PER_BLOCK
    for index in (detect.irv, detect.longstring, partial(detect.synonyms, cutoff=0.4)):
        np.testing.assert_allclose(index(many), np.tile(index(answers), 40), atol=1e-12)
    last = many.iloc[-1].corr(many.iloc[:-1].mean())
    assert detect.person_total(many)[-1] == pytest.approx(last)


@pytest.mark.parametrize("rows", [5, 8, 9, 60])
def test_mahalanobis_takes_the_pseudo_inverse_of_singular_covariances(rows):
    table = random_table(rows, rows, 0)
    table = np.column_stack([table, table[:, 0], table[:, :3].sum(axis=1), np.full(rows, 0.1)])
    centred = table - table.mean(axis=0)
    expected = np.vecdot(centred @ np.linalg.pinv(np.cov(table.T), rtol=1e-10), centred)
    np.testing.assert_allclose(detect.mahalanobis_squared(table), expected, atol=1e-8)


def test_contradictory_pairwise_covariances_give_no_negative_distance():
    frame = pd.DataFrame(random_table(1, 14, 0.3))
    filled = (frame - frame.mean()).fillna(0).to_numpy()
    assert np.vecdot(filled @ np.linalg.inv(frame.cov()), filled).min() < 0
    expected = np.vecdot(filled @ np.linalg.inv(np.cov(filled.T)), filled)
    np.testing.assert_allclose(detect.mahalanobis_squared(frame), expected)


def test_no_pairs_means_no_index(answers):
    assert np.isnan(detect.synonyms(answers, cutoff=0.99)).all()


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([1, 2, np.nan]))
)
def test_any_small_table_gives_values_in_range(table):
    assert (detect.longstring(table) <= table.shape[1]).all()
    assert not (detect.irv(table) > 1).any()
    distances, empty = detect.mahalanobis_squared(table), np.isnan(table).all(axis=1)
    assert np.isnan(distances[empty]).all()
    assert ((distances >= 0) & (distances < np.inf))[~empty].all()
    for index in (detect.person_total, detect.synonyms, detect.antonyms):
        assert not (np.abs(index(table)) > 1).any()


def test_bad_input_is_refused(answers):
    with pytest.raises(ValueError, match="Row 1, column 2"):
        detect.irv([[1, np.inf]])
    with pytest.raises(ValueError, match="columns from 0 to 23"):
        detect.evenodd(answers, [8, 8, 8])
    with pytest.raises(ValueError, match="columns from 0 to 23"):
        detect.evenodd(answers, [np.arange(24) < 8, np.arange(24) >= 8])
