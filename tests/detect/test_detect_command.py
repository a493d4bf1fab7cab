from io import StringIO

import numpy as np
import pandas as pd
import pytest

import mixbias as mb
from mixbias import detect


@pytest.fixture
def words(reference):
    return "detect", reference / "synthetic.csv", "--codebook", reference / "synthetic.toml"


@pytest.mark.parametrize("method", ["posterior", "pwp", "l1p1", "mcp", "fiaf", "sias"])
def test_the_command_gives_the_functions_result(run, words, method):
    table = pd.read_csv(StringIO(run(*words, "--method", method, "--seed", 3).stdout))
    survey = mb.read_survey(words[1], words[3])
    result = getattr(detect, method)(survey.answers, survey.points, rng=3)
    assert table["row"].tolist() == list(range(1, 151))
    assert ("probability" in table) == (method == "posterior")
    np.testing.assert_array_equal(table["flagged"], result.flagged)
    assert table["reason"][table["flagged"]].notna().all()
    if method != "posterior":
        np.testing.assert_array_equal(table["pvalue"] >= result.threshold, result.flagged)


def test_indices_use_raw_or_keyed_answers_as_each_needs(run, words, reference, tmp_path):
    run(*words, "--method", "pwp", "--indices", "--out", tmp_path / "rows.csv")
    names = ["longstring", "irv", "evenodd"]
    expected = pd.read_csv(reference / "synthetic-expected.csv")[names]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "rows.csv")[names], expected, atol=1e-9)


def test_a_blank_index_gets_its_reason(run, words, tmp_path):
    book = tmp_path / "one.toml"
    items = list(mb.read_survey(words[1], words[3]).scales["a"].items)
    book.write_text(f"[scales.a]\nitems = {items}\nrange = [1, 4]")
    result = run(*words[:3], book, "--method", "pwp", "--indices")
    assert "evenodd is blank: it needs at least two scales" in result.stderr
    assert "longstring is blank" not in result.stderr


@pytest.mark.parametrize(
    "options",
    [
        ["--similarity", "cosine"],
        ["--method", "pwp", "--false-flags", "0.1"],
        ["--false-flags", "0.1", "--sensitivity", "0.9"],
        ["--permutations", "0"],
    ],
)
def test_options_that_would_be_ignored_are_refused(run, words, options):
    result = run(*words, *options)
    assert result.exit_code != 0
    assert not result.stdout
