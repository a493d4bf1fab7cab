"""Checks, times, display order, groups and other columns."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from mixbias import InputError
from mixbias.survey import read_codebook, read_survey

NAN = np.nan
ITEMS = {"Q1_1": [1, 2, 3], "Q1_2": [2, 3, 1], "Q2": [3, 1, 2], "Q3": [1, 1, 2]}
BOOK = {"scales": {"s": {"items": list(ITEMS), "range": [1, 3]}}}


def survey(columns, top=None, **screening):
    return read_survey(pd.DataFrame(ITEMS | columns), BOOK | {"screening": screening} | (top or {}))


def test_a_version_1_codebook_has_no_side_evidence():
    plain = read_survey(pd.DataFrame(ITEMS), BOOK | {"format_version": 1})
    assert plain.side_evidence == {}
    assert plain.checks is plain.seconds is plain.positions is plain.group is None
    assert plain.unfinished is None


def test_open_questions_stop_the_run_but_not_the_reading_of_the_codebook():
    assert read_codebook(BOOK | {"confirm": ["Is 9 an answer?"]}).confirm == ("Is 9 an answer?",)
    with pytest.raises(InputError, match=r"(?s)1 open question.*- Is 9 an answer\?"):
        survey({}, {"confirm": ["Is 9 an answer?"]})
    assert len(survey({}, {"confirm": []})) == 3


def test_checks():
    columns = {"c": ["3.0", "2", "-99"], "d": ["AGREE. ", None, "no"], "blank": [None, "NA", "x"]}
    read = survey(columns, {"missing": [-99]}, checks={"c": 3, "d": ["Agree"], "blank": [""]})
    assert read.check_names == ("c", "d", "blank")
    assert_array_equal(read.checks, [[0, 0, 0], [1, NAN, 0], [NAN, 1, 1]])


def test_value_labels_and_declared_gaps_hold_in_other_columns(tmp_path):
    frame = pd.DataFrame(ITEMS | {"c": [1, 2, 9], "arm": [2, 1, 2], "age": [30, 998, 41]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "s.sav",
        variable_value_labels={"c": {1: "Never", 2: "Often"}, "arm": {1: "drug", 2: "placebo"}},
        missing_ranges={"c": [9], "age": [{"lo": 990, "hi": 999}]},
    )
    screening = {"checks": {"c": "never"}, "group": "arm"}
    read = read_survey(tmp_path / "s.sav", BOOK | {"screening": screening})
    assert_array_equal(read.checks[:, 0], [0, 1, NAN])
    assert read.group.tolist() == ["placebo", "drug", "placebo"]
    assert_array_equal(read.variable("age"), [30, NAN, 41])


def test_seconds_and_groups():
    columns = {"t": ["12,5", "", "99"], "Q2_s": [0, -99, 2], "arm": ["A", " a", None]}
    read = survey(columns, {"missing": [-99, 99]}, seconds=["t", "{item}_s"], group="arm")
    assert read.page_names == ("t", "Q2_s")
    assert_array_equal(read.seconds, [[12.5, 0], [NAN, NAN], [99, 2]])
    assert read.group.tolist() == ["A", "A", ""]
    assert set(read.side_evidence) == {"seconds", "group"}


SHOWN = [[4, 3, 2, 1], [2, 3, 4, 1], [1, 2, NAN, 3]]
SPLIT = {
    "B_DO_Q1": [4, 2, 1],
    "B_DO_intro": [1, 4, 2],
    "B_DO_Q2": [3, 3, None],
    "B_DO_Q3": [2, 1, 3],
    "Q1_DO_1": [2, 1, 1],
    "Q1_DO_2": [1, 2, 2],
}
PIPED = ["intro|Q3|Q2|Q1", "Q3|Q1|Q2|intro", "Q1|intro|Q3"], ["2|1", "1|2", "1|2"]
FROM_ZERO = dict(zip([f"{item}_at" for item in ITEMS], np.transpose(SHOWN) - 1, strict=True))


@pytest.mark.parametrize(
    ("columns", "order"),
    [
        (FROM_ZERO, "{item}_at"),
        (SPLIT, ["B_DO", "Q1_DO"]),
        (SPLIT, ["Q1_DO", "B_DO_{item}"]),
        (SPLIT, list(SPLIT)),
        ({"B_DO": PIPED[0], "Q1_DO": PIPED[1]}, ["B_DO", "Q1_DO"]),
        ({"DO-BL-B": PIPED[0], "DO-Q-Q1": PIPED[1]}, ["DO-Q-Q1", "DO-BL-B"]),
    ],
)
def test_every_form_of_display_order_gives_the_same_positions(columns, order):
    assert_array_equal(survey(columns, order=order).positions, SHOWN)


def test_items_without_an_order_keep_their_places():
    positions = survey({"Q1_DO": PIPED[1]}, order="Q1_DO").positions
    assert positions.tolist() == [[2, 1, 3, 4], [1, 2, 3, 4], [1, 2, 3, 4]]


@pytest.mark.parametrize(
    "columns",
    [
        {"Finished": ["True", "False", "True"]},
        {"FINISHED": [1, 0, 1]},
        {"submitdate": ["1980-01-01", None, "1980-01-01"]},
    ],
)
def test_unfinished(columns):
    assert survey(columns, exclude={"unfinished": True}).unfinished.tolist() == [False, True, False]


def test_rules_keep_their_written_order():
    rules = {"longstring": 4, "duplicate_ids": False, "Seconds_Below": 2}
    read = survey({"t": [1, 2, 3]}, seconds="t", exclude=rules)
    assert list(read.codebook.screening.exclude.items()) == [
        ("longstring", 4),
        ("seconds_below", 2),
    ]


def test_a_column_that_most_people_refused_still_holds_numbers():
    read = survey({"income": ["Refused", "1200", "refused"]}, {"missing": ["Refused"]})
    assert_array_equal(read.variable("income"), [NAN, 1200, NAN])


def test_the_items_missing_codes_in_other_columns():
    columns = {"age": [20, -99, 30], "arm": [0, 1, 0], "kids": [0, 1, 2], "town": ["x", "y", "NA"]}
    read = survey(columns, {"missing": [0, -99]})
    assert_array_equal(read.variable("age"), [20, NAN, 30])
    assert read.variable("arm").tolist() == [0, 1, 0]
    assert read.variable("town").tolist() == ["x", "y", ""]
    with pytest.raises(InputError, match=r'"kids" holds 0.*\[analyses.missing\]'):
        read.numbers("kids")
    as_drafted = {"scales": {name: it | {"missing": [0]} for name, it in BOOK["scales"].items()}}
    with pytest.raises(InputError, match='"kids" holds 0'):
        survey(columns, as_drafted).numbers("kids")
    stated = {"missing": [0], "analyses": {"missing": {"kids": []}}}
    assert survey(columns, stated).numbers("kids").tolist() == [0, 1, 2]
    with pytest.raises(InputError, match='"age", row 3: "ten" is not a plain number'):
        survey({"age": ["20", "30", "ten"]}).variable("age")


@pytest.mark.parametrize(
    ("top", "screening", "message"),
    [
        ({}, {"second": "t"}, 'Did you mean "seconds"'),
        ({"seconds": "t"}, {}, r"belongs under \[screening\]"),
        ({}, {"longstring": 3}, r"belongs under \[screening.exclude\]"),
        ({}, {"seconds": "time"}, 'no column "time"'),
        ({}, {"checks": {"t": []}}, "answers that pass"),
        ({}, {"checks": {"Q": {"1": [3]}}}, "quotation marks"),
        ({}, {"checks": {"t": ["Agree"]}}, "Nobody passed"),
        ({}, {"checks": {"q2": [1]}}, "is also an item"),
        ({}, {"order": "{item}_position"}, "gives no item's position"),
        ({}, {"exclude": {"duplicate_ids": True}}, "Add id ="),
        ({}, {"exclude": {"seconds_below": 9}}, "Name the seconds"),
        ({}, {"exclude": {"failed_checks": 1}}, "lists 0"),
        ({}, {"exclude": {"longstring": 1}}, ">= 2"),
        ({}, {"exclude": {"unfinished": True}}, "does not say who"),
        ({"analyses": {"models": ["s + t"]}}, {}, "needs an outcome"),
        ({"analyses": {"compare": ["arm"]}}, {}, 'no column "arm"'),
    ],
)
def test_errors(top, screening, message):
    with pytest.raises(InputError, match=message):
        survey({"t": [1, -1, 3]}, top, **screening)


def test_real_checks_times_and_positions(shared):
    crowd = read_survey(shared("data/crowd-1.csv"), shared("data/crowd-1.toml"))
    raw = pd.read_csv(shared("data/crowd-1.csv"))
    assert_array_equal(crowd.checks[:, 4], raw["greed_check"] < 4)
    assert (
        crowd.checks.any(1).sum() == pd.read_csv(shared("data/zorowitz.csv"))["failed_check"].sum()
    )
    assert_array_equal(crowd.seconds, raw.filter(like="_rt"))
    raw = pd.read_csv(shared("data/long.csv"))
    book = {
        "unscored": {"all": {"items": raw.columns[:181], "range": [1, 7]}},
        "screening": {"order": "{item}_position", "seconds": "{item}_seconds"},
    }
    long = read_survey(shared("data/long.csv"), book)
    assert_array_equal(long.positions, raw.filter(like="_position"))
    assert_array_equal(long.seconds, raw.filter(like="_seconds").where(lambda it: it >= 0))
