"""Real questionnaires and platform exports, held against pandas' and pyreadstat's reading."""

import tomllib

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from mixbias import InputError, cronbach_alpha
from mixbias.survey import draft_codebook, read_survey, read_table

LEGITIMACY = [f"legitimacy_{page}_{part}" for page in (1, 2) for part in (1, 2, 3, 4)]


def confirmed(path):
    return tomllib.loads(draft_codebook(path)) | {"confirm": []}


def scale(items, **options):
    return {"scales": {"s": {"items": items, **options}}}


@pytest.mark.parametrize("name", ["dass", "gcbs", "hsq", "rwas"])
def test_questionnaires(name, shared):
    path = shared(f"data/{name}.csv")
    survey = read_survey(path, shared(f"data/{name}.toml"))
    raw = pd.read_csv(path).drop(columns="source_row", errors="ignore")
    np.testing.assert_array_equal(survey.answers, raw.where(raw > 0))
    assert survey.notes == ()
    drafted = read_survey(path, confirmed(path))
    np.testing.assert_array_equal(drafted.answers, survey.answers)


def test_codes_from_zero(shared):
    path = shared("data/zorowitz.csv")
    survey = read_survey(path, confirmed(path))
    np.testing.assert_array_equal(survey.answers, pd.read_csv(path).iloc[:, 1:] + 1)


def test_the_two_qualtrics_forms_agree(shared):
    numeric, text = shared("exports/qualtrics-numeric.csv"), shared("exports/qualtrics-text.csv")
    coded = read_survey(numeric, scale(LEGITIMACY, levels=[1, 6, 2, 3, 4]))
    labelled = read_survey(text, confirmed(text))
    np.testing.assert_array_equal(coded.answers, labelled.answers)
    assert len(coded) == len(pd.read_csv(numeric)) - 2
    with pytest.raises(InputError, match="has a hole"):
        read_survey(numeric, scale(LEGITIMACY, range=[1, 6]))


def test_surveymonkey(shared):
    path = shared("exports/surveymonkey.csv")
    survey = read_survey(path, {"scales": {"s": confirmed(path)["scales"]["scale"]}})
    raw = pd.read_csv(path, encoding="latin-1", header=1).iloc[:, 15:29]
    assert survey.items == tuple(raw.columns)
    np.testing.assert_array_equal(survey.answers == 5, raw == "Very favorably")
    np.testing.assert_array_equal(
        np.isnan(survey.answers), raw.isna() | (raw == "Unfamiliar (N/A)")
    )


def test_limesurvey(shared):
    path = shared("exports/limesurvey.csv")
    survey = read_survey(path, {"scales": {"s": confirmed(path)["scales"]["likerttypepage1"]}})
    raw = pd.read_csv(path).filter(like="LikertTypePage1[").iloc[:, :9]
    codes = dict(
        zip(["D4", "D3", "D2", "D1", "N0", "A1", "A2", "A3", "A4"], range(1, 10), strict=True)
    )
    np.testing.assert_array_equal(survey.answers[:, :9], raw.map(lambda it: codes.get(it, np.nan)))


@pytest.mark.parametrize(
    ("name", "items", "levels", "expected"),
    [
        ("spss-ordered-labels.sav", ["Col1"], ["low", "medium", "high"], [3, 1, 2, 1]),
        ("spss-user-missing.sav", ["myord"], [1, 2, 3], [1, 2, 3, 1, 1, 0, 0]),
        ("stata-tagged-missing.dta", ["var1", "var6", "var7", "var9"], [1, 2], [0, 0, 0, 1]),
    ],
)
def test_labelled_files(name, items, levels, expected, shared, tmp_path):
    path, out = shared(f"exports/{name}"), tmp_path / name
    survey = read_survey(path, scale(items, levels=levels))
    assert np.nan_to_num(survey.answers).ravel().tolist() == expected
    survey.table.write_rows(np.ones(len(survey), bool), out)
    read = pyreadstat.read_dta if name.endswith("dta") else pyreadstat.read_sav
    (before, old), (after, new) = (read(it, user_missing=True) for it in (path, out))
    pd.testing.assert_frame_equal(before, after)
    for key in (
        "column_labels",
        "variable_value_labels",
        "missing_ranges",
        "missing_user_values",
        "original_variable_types",
        "notes",
    ):
        assert getattr(old, key) == getattr(new, key)


@pytest.mark.parametrize("name", ["qualtrics-text", "surveymonkey", "limesurvey"])
def test_exports_are_written_back_byte_for_byte(name, shared, tmp_path):
    path = shared(f"exports/{name}.csv")
    table = read_table(path)
    table.write_rows(np.ones(len(table), bool), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("case", "alphas", "asks"),
    [
        ("label-number-beats-wording", [0.863], False),
        ("lettered-items-split", [0.804, 0.796, 0.839], False),
        ("small-sample-missed-reverse", [0.793], True),
        ("demographics-and-checks-as-items", [0.856], True),
        ("gorilla-long-format", [0.836], False),
    ],
)
def test_drafts_of_known_files(case, alphas, asks, shared):
    path = shared(f"cases/{case}/survey.csv")
    assert ("confirm = [" in draft_codebook(path)) == asks
    survey = read_survey(path, confirmed(path))
    found = [cronbach_alpha(survey.keyed(name)) for name in survey.scales]
    assert found == pytest.approx(alphas, abs=5e-4)
