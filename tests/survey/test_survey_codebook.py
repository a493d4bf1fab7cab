"""Codebooks, and the answers that they give."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixbias import InputError
from mixbias.survey import read_codebook, read_survey

SCALE = {"items": ["a", "b"], "range": [1, 5]}
TOML = 'missing = [-9]\n\n[scales.s]\nitems = ["a", "b"]\nrange = [1, 5]\n'


def book(top=None, **changes):
    scale = {key: value for key, value in (SCALE | changes).items() if value is not None}
    return {"scales": {"s": scale}} | (top or {})


def answers(cells, **changes):
    survey = read_survey(pd.DataFrame({"a": cells}), book(items=["a"], **changes))
    return np.nan_to_num(survey.answers[:, 0]).tolist()


def test_the_reference_survey_gives_psychs_alphas(reference):
    survey = read_survey(reference / "synthetic.csv", reference / "synthetic.toml")
    raw = pd.read_csv(reference / "synthetic.csv")
    np.testing.assert_array_equal(survey.answers, raw.iloc[:, 2:])
    assert survey.points.tolist() == [4] * 16 + [7] * 8
    assert repr(survey) == "Survey of 150 respondents, 24 items, 3 scales"
    for name, expected in {"a": 0.8170591053, "b": 0.8505727758, "c": 0.8703799125}.items():
        cov = pd.DataFrame(survey.keyed(name)).cov().to_numpy()
        assert 8 / 7 * (1 - np.trace(cov) / cov.sum()) == pytest.approx(expected, abs=1e-9)


def test_codes_of_any_origin_and_order():
    assert answers(["-3", "\u22121", "+3", "0,0", "2e0"], range=[-3, 3]) == [1, 3, 7, 4, 6]
    assert answers([1, 6, 2, 3, 4], range=None, levels=[1, 6, 2, 3, 4]) == [1, 2, 3, 4, 5]
    assert answers([True, False], range=[0, 1]) == [2, 1]


def test_labels_in_any_spelling():
    levels = ["None", "NA", ["Don't mind", 3], "Très bien"]
    cells = ["NONE", "na", " don\u2019t\xa0 mind", "3.0", "tre\u0300s bien", "", "n/a"]
    assert answers(cells, range=None, levels=levels, missing="N/A") == [1, 2, 3, 3, 4, 0, 0]


def test_none_is_an_answer_in_a_file_too(tmp_path):
    (tmp_path / "s.csv").write_text("a,b\nNone,null\nN/A,None\n")
    survey = read_survey(tmp_path / "s.csv", book(range=None, levels=["None", "null", "N/A"]))
    assert survey.answers.tolist() == [[1, 2], [3, 1]]


@pytest.mark.parametrize("value", [-99, 0, 6, 2.5, np.inf, "N/A", "None", "#DIV/0!"])
def test_an_undeclared_value_stops_the_run(value):
    with pytest.raises(InputError) as error:
        answers([1, value, 2, value])
    for part in ('Column "a"', str(value), "in 2 rows", "first in row 2", "missing = ["):
        assert part in str(error.value)


def test_a_misspelt_label_gets_a_suggestion():
    with pytest.raises(InputError, match=r'"stronlgy agree".*Did you mean "strongly agree"'):
        answers(["stronlgy agree"], range=None, levels=["neutral", "strongly agree"])


def test_items_in_several_scales_or_none():
    frame = pd.DataFrame({"x": [0, 1], "c": [0, 5], "b": [2, 9], "a": [1, 4]})
    scales = {"s": SCALE | {"reverse": ["b"], "missing": 9}, "t": SCALE | {"items": ["b", "c"]}}
    scales["t"]["missing"] = [0]
    unscored = {"extra": {"items": ["x"], "range": [0, 1]}}
    survey = read_survey(frame, {"scales": scales, "unscored": unscored})
    assert (survey.items, list(survey.scales)) == (("x", "c", "b", "a"), ["s", "t"])
    np.testing.assert_array_equal(survey.answers, [[1, np.nan, 2, 1], [2, 5, np.nan, 4]])
    np.testing.assert_array_equal(survey.keyed("s"), [[1, 4], [4, np.nan]])
    np.testing.assert_array_equal(survey.keyed("t"), [[2, np.nan], [np.nan, 5]])
    assert survey.keyed("s", np.ones((1, 4))).tolist() == [[1, 5]]


def test_empty_items_are_reported():
    frame = pd.DataFrame({"a": [1, 2], "b": np.nan})
    assert 'Nobody answered "b".' in read_survey(frame, book()).notes
    with pytest.raises(InputError, match="no answer to any"):
        read_survey(frame.assign(a=np.nan), book())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({}, "names no items"),
        ([], "Expected a table"),
        ({"scale": {}}, 'Did you mean "scales"'),
        (book(reversed=["a"]), r"\[scales.s\].*unknown field `reversed`. Did you mean"),
        (book(already_reversed=True), "belongs at the top"),
        (book({"format_version": 3, "new": 1}), "Upgrade"),
        (book(items=None), "missing required field `items`"),
        (book(items="a b"), "`array`, got `str` - at `items`"),
        (book(items=["a", "a"]), '"a" twice in items'),
        (book(items=list(range(3000))), "over the limit"),
        (book(range=None), "either range"),
        (book(levels=[1, 2]), "not both"),
        (book(range=[5, 1]), "lowest code, then the highest"),
        (book(range=[1, 2, 3]), "length 2"),
        (book(range=[1, 10**12]), "over the limit"),
        (book(range=None, levels=["Yes", "yes"]), '"yes" twice in levels'),
        (book(range=None, levels=["yes"]), "at least two"),
        (book(range=None, levels=["", "yes"]), "empty level"),
        (book(reverse=["c"]), "not among its items"),
        (book({"missing": [0]}, range=[0, 3]), "0 both as an answer and as a missing code"),
        (book({"already_reversed": True}), "no scale has a reverse list"),
        (book({"already_reversed": ["z"]}), "not an item"),
        ({"scales": {"s": SCALE, "t": SCALE | {"range": [0, 4]}}}, "ranges or levels differ"),
        (
            {"already_reversed": True, "scales": {"s": SCALE | {"reverse": ["a"]}, "t": SCALE}},
            "ambiguous",
        ),
    ],
)
def test_codebook_errors(content, message):
    with pytest.raises(InputError, match=message):
        read_codebook(content)


@pytest.mark.parametrize(
    "content",
    [
        TOML.encode("utf-8-sig"),
        TOML.replace("\n", "\r\n").encode("utf-16"),
        TOML.replace("\n", "\r").encode(),
        TOML.replace(" =", "\xa0=").encode(),
        TOML.replace("items", "Items").replace("scales", "SCALES").encode(),
        TOML.replace("[1, 5]", '["1", 5.0]').encode(),
    ],
)
def test_codebooks_as_people_save_them(content, tmp_path):
    (tmp_path / "book.toml").write_bytes(content)
    assert read_codebook(tmp_path / "book.toml") == read_codebook(book({"missing": [-9]}))


def test_bad_toml_names_its_line(tmp_path):
    (tmp_path / "book.toml").write_text(TOML.replace('"a"', "a"))
    with pytest.raises(InputError, match=r"not valid TOML.*line 4"):
        read_codebook(tmp_path / "book.toml")


def test_a_mapping_may_hold_numpy_and_pandas_values():
    given = book(items=pd.Index(["a", "b"]), range=(np.int64(1), 5))
    assert read_codebook(given) == read_codebook(book())


VALUES = st.recursive(
    st.one_of(
        st.none(), st.booleans(), st.integers(), st.floats(), st.sampled_from(["a", "b", ""])
    ),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)
TOP_KEYS = ["missing", "id", "already_reversed", "header_rows", "unscored", "format_version"]


@settings(max_examples=200)
@given(
    st.dictionaries(st.sampled_from(TOP_KEYS), VALUES, max_size=1),
    st.dictionaries(st.sampled_from([*SCALE, "levels", "reverse", "missing"]), VALUES, max_size=2),
)
def test_any_codebook_gives_valid_answers_or_a_message(top, changes):
    try:
        survey = read_survey(pd.DataFrame({"a": [1, 2], "b": [2, 5]}), book(top, **changes))
    except InputError:
        return
    assert not ((survey.answers < 1) | (survey.answers > survey.points)).any()


def test_a_drafts_guessed_order_of_codes_must_be_confirmed():
    frame = pd.DataFrame({"q1": [1, 6, 2, 3, 4], "q2": [6, 1, 3, 2, 4]})
    book = {"scales": {"trust": {"items": ["q1", "q2"], "levels": [1, 2, 6, 3, 4]}}}
    with pytest.raises(ValueError, match="1, 2, 6, 3, 4, is a guess"):
        read_survey(frame, book | {"draft": True})
    assert read_survey(frame, book).answers[:, 0].tolist() == [1, 3, 2, 4, 5]


def test_a_codebook_can_be_sent_to_another_process():
    scales = {
        "a": {"items": ["a1", "a2"], "range": [1, 5], "reverse": ["a2"], "missing": [9]},
        "b": {"items": ["b1", "b2"], "levels": ["no", "yes"]},
    }
    book = read_codebook({"scales": scales})
    assert pickle.loads(pickle.dumps(book)) == book
