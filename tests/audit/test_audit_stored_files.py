"""The codebook and the summary that release 0.1.0 wrote for one generated survey."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mixbias as mb
from mixbias.survey import read_codebook


@pytest.fixture(scope="module")
def stored(reference):
    return reference / "release-0.1.0"


@pytest.fixture(scope="module")
def summaries(stored, tmp_path_factory):
    """The stored summary and today's, each as its values by their paths."""
    report = mb.audit(stored / "survey.csv", stored / "codebook.toml").save(
        tmp_path_factory.mktemp("today")
    )
    files = stored / "summary.json", report.with_name("summary.json")
    return [dict(leaves(json.loads(file.read_text()))) for file in files]


def leaves(value, path=()):
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        yield path, value
        return
    for key, part in value.items():
        yield from leaves(part, (*path, key))


def test_every_line_of_the_stored_codebook_is_read(stored):
    written = tomllib.loads((stored / "codebook.toml").read_text())
    book = read_codebook(stored / "codebook.toml")
    assert book.draft is written.pop("draft")
    assert list(written) == ["scales"]
    assert list(book.scales) == list(written["scales"])
    for name, keys in written["scales"].items():
        for key, values in keys.items():
            read = getattr(book.scales[name], key)
            assert np.ravel(read).tolist() == values


def test_the_stored_codebook_gives_the_files_own_answers(stored):
    cells = pd.read_csv(stored / "survey.csv", index_col="id", na_values=[-99, "Prefer not to say"])
    labels = {"Never": 1, "Sometimes": 2, "Often": 3, "Always": 4}
    scales = [
        cells.filter(like="a") + 1,
        cells.filter(like="b").apply(lambda column: column.map(labels)),
        cells.filter(like="c"),
    ]
    survey = mb.read_survey(stored / "survey.csv", stored / "codebook.toml")
    np.testing.assert_array_equal(survey.answers, pd.concat(scales, axis=1))


def test_a_program_that_reads_the_stored_summary_reads_todays(summaries):
    old, new = summaries
    assert (old["format_version",], new["format_version",]) == (1, 2)
    for path, value in old.items():
        assert path in new
        # A share in `what_if` is null where none would do, which depends on the detector.
        assert type(new[path]) is type(value) or path[-1] in ("to_produce", "to_erase")
        if path[0] in ("correlations", "what_if") and isinstance(value, str):
            assert new[path] == value or path[-1].endswith("_verdict")


def test_the_stored_summarys_observed_values_are_todays(summaries):
    old, new = summaries
    observed = {path: value for path, value in old.items() if str(path[-1]).endswith("_observed")}
    assert len(observed) == 3 * (1 + 2 * 6) + 3 * 2
    assert {path: new[path] for path in observed} == pytest.approx(observed, abs=1e-11)


def test_the_manual_marks_the_keys_that_the_stored_summary_lacks(summaries):
    manual = (Path(__file__).parents[2] / "docs" / "audit.md").read_text("utf-8")
    marked = set(re.findall(r"`(\w+)`†", manual))
    old, new = ({path[0] for path in summary} for summary in summaries)
    assert new - old <= marked
    assert not old & marked
