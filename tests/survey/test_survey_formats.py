"""Workbooks, SPSS, Stata, Parquet and DataFrames: reading them, and writing them back."""

import csv
import io
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixbias import InputError
from mixbias.limits import LIMITS
from mixbias.survey import csv_blocks, read_survey, read_table, write_table

FRAME = pd.DataFrame({"id": ["007", "b", "c"], "q1": [0.0, 2, -9], "q2": [1, np.nan, 2]})
BOOK = {"missing": [-9], "id": "id", "scales": {"s": {"items": ["q1", "q2"], "range": [0, 2]}}}
ANSWERS = [[1, 2], [3, np.nan], [np.nan, 3]]
WRITERS = {
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False),
    ".parquet": pd.DataFrame.to_parquet,
    ".sav": pyreadstat.write_sav,
    ".zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    ".dta": lambda frame, path: frame.to_stata(path, write_index=False),
}


def csv_text(frame):
    return b"".join(csv_blocks(frame)).decode()


def scale(items, **options):
    return {"scales": {"s": {"items": items, **options}}}


@pytest.fixture(params=WRITERS)
def file(request, tmp_path):
    path = tmp_path / f"survey{request.param}"
    WRITERS[request.param](FRAME, path)
    return path


def test_every_format_reads_and_writes_alike(file):
    survey = read_survey(file, BOOK)
    np.testing.assert_array_equal(survey.answers, ANSWERS)
    assert survey.ids == ["007", "b", "c"]
    assert survey.table.suffix == file.suffix
    out = file.with_stem("cleaned")
    survey.table.write_rows([True, False, True], out)
    assert read_table(out).to_frame().to_numpy().tolist() == [["007", "0", "1"], ["c", "-9", "2"]]
    survey.table.write_rows([False] * 3, out)
    with pytest.raises(InputError, match="no rows"):
        read_table(out)


@pytest.mark.parametrize("name", ["workbook.xls", "workbook.ods"])
def test_other_workbooks_are_read_and_cleaned_as_xlsx(name, reference, tmp_path):
    survey = read_survey(reference / name, BOOK)
    np.testing.assert_array_equal(survey.answers, ANSWERS)
    assert (survey.ids, survey.rows.tolist()) == (["007", "b", "c"], [1, 2, 4])
    survey.table.write_rows([True, False, True], out := tmp_path / f"cleaned{survey.table.suffix}")
    title, _, *kept = openpyxl.load_workbook(out)["Answers"].values
    assert (title[0], kept) == ("Wave 2", [("id", "q1", "q2"), ("007", 0, 1), ("c", -9, 2)])


@pytest.mark.parametrize("kind", ["int8", "int64", "uint8", "Int64"])
def test_long_columns_of_whole_numbers_are_read_as_short_ones_are(kind):
    frame = pd.DataFrame(np.random.default_rng(0).choice([1, 2, 3, 9], (20_000, 2)), dtype=kind)
    frame = frame.add_prefix("q")
    book = scale(list(frame), range=[1, 3], missing=[9])
    expected = frame.astype(float).replace(9, np.nan)
    survey = read_survey(frame, book)
    np.testing.assert_array_equal(survey.answers, expected)
    assert survey.notes == ()
    frame.iloc[[12_345, 19_999], 1] = 7
    with pytest.raises(
        InputError, match=r'explain.\nColumn "q1": 7 in 2 rows, first in row 12,346'
    ):
        read_survey(frame, book)


@pytest.mark.parametrize("suffix", WRITERS)
def test_long_numeric_ids_keep_their_digits(suffix, tmp_path):
    WRITERS[suffix](FRAME.assign(id=[114512345678, 1e11, 2.5]), path := tmp_path / f"s{suffix}")
    assert read_survey(path, BOOK).ids == ["114512345678", "100000000000", "2.5"]


def test_a_misnamed_file_is_told_so(file):
    with pytest.raises(InputError, match="give it the ending of its format"):
        read_table(file.rename(file.with_suffix(".csv")))
    file.write_text("id,q1\na,1\n")
    with pytest.raises(InputError, match=r"end its name in \.csv"):
        read_table(file)


def test_a_file_cut_anywhere_is_refused_or_whole(file):
    data = file.read_bytes()
    for size in [*range(1, len(data), len(data) // 12), *range(len(data) - 40, len(data), 3)]:
        file.write_bytes(data[:size])
        try:
            np.testing.assert_array_equal(read_survey(file, BOOK).answers, ANSWERS)
        except InputError as error:
            assert file.name in str(error)


def test_dataframes_of_any_type_are_left_unchanged(tmp_path):
    frame = pd.DataFrame(
        {
            "q1": pd.array([0, 2, -9], "Int8"),
            "q2": [True, None, "2"],
            "q3": pd.Categorical(["0", None, "2"]),
            "lists": [[1], {}, "=1+1"],
        },
        index=pd.Index(["007", "b", "c"], name="id"),
    )
    before = frame.copy()
    survey = read_survey(frame, BOOK | scale(["q1", "q2", "q3"], range=[0, 2]))
    np.testing.assert_array_equal(survey.answers, np.c_[ANSWERS, [1, np.nan, 3]])
    survey.table.write_rows([False, False, True], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "id,q1,q2,q3,lists\nc,-9,2,2,'=1+1\n"
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("source", [np.ones((3, 2)), None, "absent.csv", ".", pd.DataFrame()])
def test_what_is_no_table_is_refused(source):
    with pytest.raises(InputError):
        read_table(source)


def test_workbook_keeps_titles_values_and_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    rows = [
        [],
        [None, "Wave 2"],
        [None, "ID", "Q1", "Q2", "when", "remark", "twice"],
        [None, "007", 0, 1, datetime(2024, 1, 2), "dropped", "=C4*2"],
        [],
        [None, "b", "2", None, datetime(2024, 1, 3), "=SUM(A1)", "=C6*2"],
        [None, "c", -9, 2, datetime(2024, 1, 4), True, "=C7*2"],
    ]
    for row in rows:
        sheet.append(row)
    sheet["F6"].data_type = "s"
    book.save(tmp_path / "in.xlsx")
    survey = read_survey(tmp_path / "in.xlsx", BOOK)
    np.testing.assert_array_equal(survey.answers, ANSWERS)
    survey.table.write_rows([False, True, True], tmp_path / "out.xlsx")
    out = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert out.sheetnames == ["Data"]
    values = [list(row) for row in out["Data"].iter_rows(values_only=True)]
    assert values[0][0] == "Wave 2"
    assert values[1:] == [rows[2][1:], [*rows[5][1:-1], 4], [*rows[6][1:-1], -18]]
    assert out["Data"]["E3"].data_type == "s"


def test_choosing_among_sheets(tmp_path):
    path = tmp_path / "in.xlsx"
    with pd.ExcelWriter(path) as writer:
        FRAME.to_excel(writer, sheet_name="Pilot", index=False)
        FRAME.head(2).to_excel(writer, sheet_name="Main", index=False)
    assert 'Read the sheet "Pilot", one of "Pilot", "Main".' in read_survey(path, BOOK).notes
    assert len(read_survey(path, BOOK | {"sheet": "main"})) == 2
    with pytest.raises(InputError, match='no sheet "Other"'):
        read_table(path, sheet="Other")


def test_a_far_off_cell_is_refused_before_it_fills_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "in.xlsx")
    with pytest.raises(InputError, match="limit"):
        read_table(tmp_path / "in.xlsx")


def test_small_files_that_unpack_hugely_are_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes in a file", 100_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 200_000)
    pq.write_table(pa.table({"x": np.zeros(50_000)}), tmp_path / "b.parquet")
    pq.write_table(pa.table({"x": ["long" * 250] * 1000}), tmp_path / "c.parquet")
    pyreadstat.write_sav(pd.DataFrame({"x": np.zeros(50_000)}), tmp_path / "d.zsav", compress=True)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="unpacks to"):
            read_table(path)


def test_spss_labels_and_missing_values(tmp_path):
    path, out = tmp_path / "in.sav", tmp_path / "out.sav"
    frame = pd.DataFrame(
        {"q1": [1.0, 2, 3, 9], "q2": [3.0, 97, 1, 2], "t": list("abZé"), "day": [1.38e10] * 4}
    )
    labels = {1: "high", 2: "low", 3: "medium", 9: "Refused"}
    pyreadstat.write_sav(
        frame,
        path,
        file_label="Wave 2",
        column_labels=["First", "Second", None, "Day"],
        note=["One note", "Another"],
        variable_value_labels={"q1": labels, "q2": labels, "t": {"a": "Ay"}},
        missing_ranges={"q1": [7, 8, 9], "q2": [{"lo": 90, "hi": 99}, -1], "t": ["Z"]},
        variable_measure={"q1": "ordinal"},
        variable_format={"q1": "F1.0", "day": "EDATE10"},
    )
    for levels in (["Low", "Medium", "High"], [2, 3, 1]):
        survey = read_survey(path, scale(["q1", "q2"], levels=levels))
        np.testing.assert_array_equal(survey.answers, [[3, 2], [1, np.nan], [2, 3], [np.nan, 1]])
    with pytest.raises(InputError, match='1 = "high", 2 = "low", 3 = "medium"'):
        read_survey(path, scale(["q1", "q2"], range=[1, 3]))
    survey.table.write_rows([False, True, True, True], out)
    (before, old), (after, new) = (pyreadstat.read_sav(it, user_missing=True) for it in (path, out))
    pd.testing.assert_frame_equal(after, before[1:].reset_index(drop=True))
    changed = {key for key, value in vars(old).items() if value != vars(new)[key]}
    assert changed <= {"number_rows", "creation_time", "modification_time"}


def test_a_labelled_non_answer_inside_the_range_stops_the_run(tmp_path):
    path, labels = tmp_path / "in.sav", {1: "Red", 2: "Blue", 3: "Don't know"}
    pyreadstat.write_sav(pd.DataFrame({"q": [1, 2, 3]}), path, variable_value_labels={"q": labels})
    with pytest.raises(InputError, match="Don't know"):
        read_survey(path, scale(["q"], range=[1, 3]))
    survey = read_survey(path, scale(["q"], range=[1, 2], missing=["don't know"]))
    np.testing.assert_array_equal(survey.answers, [[1], [2], [np.nan]])


def test_stata_tagged_missing_values(tmp_path):
    path, out = tmp_path / "in.dta", tmp_path / "out.dta"
    frame = pd.DataFrame({"q1": [1, "a", 2, "b"], "q2": [2.0, 1, np.nan, 2], "t": list("abcd")})
    pyreadstat.write_dta(
        frame,
        path,
        column_labels=["First", "Second", "Text"],
        variable_value_labels={"q1": {1: "no", 2: "yes", "a": "Refused"}},
        missing_user_values={"q1": ["a", "b"]},
    )
    survey = read_survey(path, scale(["q1", "q2"], range=[1, 2]))
    np.testing.assert_array_equal(survey.answers, [[1, 2], [np.nan, 1], [2, np.nan], [np.nan, 2]])
    for keep in ([False, True, True, True], [False, True, False, False]):
        survey.table.write_rows(keep, out)
        (before, old), (after, new) = (
            pyreadstat.read_dta(it, user_missing=True) for it in (path, out)
        )
        assert after["q1"].tolist() == before["q1"][keep].tolist()
        assert new.missing_user_values["q1"][0] == "a"
        assert new.variable_value_labels == old.variable_value_labels
        assert new.column_labels == old.column_labels


def test_stata_types_as_another_reader_sees_them(tmp_path):
    path, out = tmp_path / "in.dta", tmp_path / "out.dta"
    frame = pd.DataFrame(
        {
            "label": pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True),
            "small": np.array([1, 2, 3], np.int8),
            "single": np.array([0.1, np.nan, 3], np.float32),
            "day": pd.to_datetime(["2024-01-02", None, "2024-03-04"]),
            "essay": ["é" * 3000, "", "x"],
        }
    )
    frame.to_stata(path, write_index=False, version=118, convert_dates={"day": "td"})
    read_table(path).write_rows([True, True, True], out)
    pd.testing.assert_frame_equal(pd.read_stata(out), pd.read_stata(path), check_dtype=False)


def test_parquet_keeps_its_schema(tmp_path):
    frame = FRAME.assign(kind=pd.Categorical(list("xyx")), nested=[[1], [], [2, 3]])
    frame.to_parquet(tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet")
    assert table.text("nested").to_pylist() == ["[1]", "[]", "[2, 3]"]
    table.write_rows([True, False, True], tmp_path / "out.parquet")
    assert pq.read_schema(tmp_path / "out.parquet") == pq.read_schema(tmp_path / "in.parquet")


HARMLESS = ["+", "-", "+-", "-+-", "0", "-0.5", "-1e-3", "-1 2", "-1/3", "-0,5", "007", "a=b", "NA"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", " =cmd|x", "-1\n=2"]


def test_result_text_is_never_a_formula(tmp_path):
    frame = pd.DataFrame({"=name": HARMLESS + FORMULAS, "x": -0.1, "flag": True, "gap": np.nan})
    rows = list(csv.reader(io.StringIO(csv_text(frame))))
    assert rows[0] == ["'=name", "x", "flag", "gap"]
    assert [row[0] for row in rows[1:]] == HARMLESS + [f"'{text}" for text in FORMULAS]
    assert rows[1][1:] == ["-0.1", "TRUE", ""]
    write_table(frame, tmp_path / "out.xlsx")
    texts = next(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_cols())
    assert [cell.value for cell in texts] == ["=name", *HARMLESS, *FORMULAS]
    assert {cell.data_type for cell in texts} == {"s"}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_results_read_back(suffix, tmp_path):
    write_table(FRAME, tmp_path / f"out{suffix}")
    np.testing.assert_array_equal(read_survey(tmp_path / f"out{suffix}", BOOK).answers, ANSWERS)
    with pytest.raises(InputError, match=r"End it in \.csv"):
        write_table(FRAME, tmp_path / "out.doc")


@given(st.lists(st.tuples(st.floats(allow_nan=False), st.text(' ,;"\r\n\taé1')), min_size=1))
def test_csv_keeps_every_digit_and_letter(rows):
    written = list(csv.reader(io.StringIO(csv_text(pd.DataFrame(rows)), newline="")))
    assert [(float(number), text) for number, text in written[1:]] == rows


def test_times_in_a_dataframe_are_written_as_times():
    times = [pd.Timestamp("2024-01-02 03:04"), pd.Timedelta("90s"), pd.Period("2024-01")]
    frame = pd.DataFrame({name: [time, None] for name, time in zip("abc", times, strict=True)})
    assert csv_text(frame) == "a,b,c\n2024-01-02 03:04:00,0 days 00:01:30,2024-01\n,,\n"


def test_error_cells_are_noted(tmp_path):
    FRAME.assign(q2=[1, "#DIV/0!", 2]).to_excel(
        tmp_path / "in.xlsx", index=False, engine="openpyxl"
    )
    survey = read_survey(tmp_path / "in.xlsx", BOOK)
    np.testing.assert_array_equal(survey.answers, ANSWERS)
    assert "error cells" in survey.notes[0]


def test_a_stata_file_cut_within_its_labels_is_refused(tmp_path):
    path = tmp_path / "cut.dta"
    labels = {"q": {1: "Disagree", 2: "Agree"}}
    pyreadstat.write_dta(pd.DataFrame({"q": [1.0, 2.0]}), path, variable_value_labels=labels)
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(InputError, match="cut short"):
        read_table(path)


def test_parquet_lists_count_at_their_unpacked_size(tmp_path, monkeypatch):
    path = tmp_path / "lists.parquet"
    pd.DataFrame({"q": [1, 2] * 100, "trace": [np.zeros(2000)] * 200}).to_parquet(path)
    assert len(read_table(path)) == 200
    monkeypatch.setitem(LIMITS, "bytes in a file", 200 * 2000 * 8 // 2)
    with pytest.raises(InputError, match="unpacks to"):
        read_table(path)
