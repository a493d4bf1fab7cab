"""Separated text, as people and survey platforms save it."""

import codecs
import csv
import gzip
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixbias import InputError
from mixbias.limits import LIMITS
from mixbias.survey import draft_codebook, read_numerals, read_survey, read_table

CLEAN = "id,q1,q2,q3\nJosé,1,2,3\n007,3,,1\nnobody,,,\nlast,2,2,2\n"
ANSWERS = [[1, 2, 3], [3, np.nan, 1], [np.nan] * 3, [2, 2, 2]]
BOOK = {"id": "id", "scales": {"s": {"items": ["q3", "q1", "q2"], "range": [1, 3]}}}


def saved(folder, content, name="survey.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def cells(table):
    return table.to_frame().to_numpy().tolist()


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(";2", ";2,0"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "stated separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Wave 2; final, really\n\nExported,today\n" + CLEAN,
    "padded title": "Wave 2,,,\n,,,\n" + CLEAN,
    "group names above": ",Mood,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n007", "\n\n  \n,,,\n,\n007") + ",,,\n\n",
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",2", ', "2"'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator under the header": CLEAN.replace("\n", ",\n").replace("q3,", "q3"),
    "letter case": CLEAN.replace("q", "Q"),
    "R's gaps": CLEAN.replace("3,,", "3,NA,"),
    "question wording": CLEAN.replace("q3\n", "q3\nWho?,I am calm,I am tense,I am glad\n"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "utf-16 big-endian without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows": CLEAN.encode("cp1252"),
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_clean_result(form, tmp_path):
    survey = read_survey(saved(tmp_path, FORMS[form]), BOOK)
    np.testing.assert_array_equal(survey.answers, ANSWERS)
    assert survey.items == ("q1", "q2", "q3")
    assert [name.strip() for name in survey.ids] == ["José", "007", "nobody", "last"]
    assert survey.rows.tolist() == ([1, 3, 4, 5] if form == "empty rows" else [1, 2, 3, 4])
    assert len(survey.table.columns) == 4


@pytest.mark.parametrize("form", FORMS)
def test_kept_rows_keep_their_form(form, tmp_path):
    path, out = saved(tmp_path, FORMS[form]), tmp_path / "cleaned.csv"
    table = read_table(path)
    table.write_rows([True] * 4, out)
    assert form in ("empty rows", "utf-16 big-endian") or out.read_bytes() == path.read_bytes()
    table.write_rows([True, False, False, True], out)
    assert read_survey(out, BOOK).answers.tolist() == [ANSWERS[0], ANSWERS[3]]


QUALTRICS = [
    "StartDate,ResponseId,q1,q2,q3\n",
    'Start Date,Response ID,"Rate:\n\nthis, please",Rate that,Rate more\n',
    ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abcde") + "\n",
]


@pytest.mark.parametrize("rows", [[0], [0, 1], [0, 2], [0, 1, 2]])
def test_qualtrics_headers_lose_no_respondent(rows, tmp_path):
    head = "".join(QUALTRICS[row] for row in rows)
    path = saved(tmp_path, head + "2024-01-01,R_1,1,2,3\n2024-01-02,R_2,3,2,1\n")
    for source in (path, pd.read_csv(path)):
        survey = read_survey(source, BOOK | {"id": "responseid"})
        assert survey.answers.tolist() == [[1, 2, 3], [3, 2, 1]]
        survey.table.write_rows([False, True], tmp_path / "out.csv")
        written = csv.reader(io.StringIO((tmp_path / "out.csv").read_text()))
        assert list(written) == list(csv.reader(io.StringIO(head + "2024-01-02,R_2,3,2,1\n")))


def test_surveymonkey_columns_are_named_by_their_parts(tmp_path):
    text = (
        "Respondent ID,Fan?,Like,,Buy,\n,Response,Tea,Milk,Tea,Soup\n1,Yes,1,2,3,1\n2,No,3,2,1,2\n"
    )
    path = saved(tmp_path, text)
    names = ["Respondent ID", "Fan?", "Like - Tea", "Milk", "Buy - Tea", "Soup"]
    assert read_table(path).columns == read_table(pd.read_csv(path)).columns == names
    book = {"scales": {"s": {"items": ["Like - Tea", "Like - Milk", "Soup"], "range": [1, 3]}}}
    assert read_survey(path, book).answers.tolist() == [[1, 2, 1], [3, 2, 2]]
    with pytest.raises(InputError, match='2 columns called "Tea"'):
        read_table(path).find("Tea")


@pytest.mark.parametrize("first", [",N/A,N/A,N/A", "a,refused,2,skipped", ",1,2,3", "a,,,"])
def test_an_odd_first_respondent_is_not_a_header(first, tmp_path):
    assert len(read_table(saved(tmp_path, f"id,q1,q2,q3\n{first}\nb,1,2,3\nc,2,2,1\n"))) == 3


def test_many_empty_rows_at_the_top_are_passed_over(tmp_path):
    path = saved(tmp_path, CLEAN.replace("q3\n", "q3\n" + ",,,\n" * 150))
    np.testing.assert_array_equal(read_survey(path, BOOK).answers, ANSWERS)


def test_commas_in_a_long_header_do_not_hide_the_separator(tmp_path):
    names = [f"Do you, or do you not, like thing {number}, at all?" for number in range(400)]
    path = saved(tmp_path, ";".join(names) + ("\n1" + ";2" * 399) * 9)
    assert read_table(path).columns == names


def test_a_cell_of_many_lines_is_one_cell(tmp_path):
    essay = "x,\n" * 100_000
    assert cells(read_table(saved(tmp_path, f'a,b\n1,"{essay}"\n2,y\n'))) == [
        ["1", essay],
        ["2", "y"],
    ]


def test_header_rows_settles_what_cannot_be_guessed(tmp_path):
    path = saved(tmp_path, "a,b\nI am calm,I am glad\n1,2\n2,1\n")
    book = {"scales": {"s": {"items": ["a", "b"], "range": [1, 2]}}}
    with pytest.raises(InputError, match="header_rows = 2"):
        read_survey(path, book)
    assert len(read_survey(path, book | {"header_rows": 2})) == 2


@pytest.mark.parametrize("stated", ["utf-8-sig", "UTF8"])
@pytest.mark.parametrize("actual", ["utf-8-sig", "utf-8"])
def test_a_stated_encoding_with_or_without_its_mark(stated, actual, tmp_path):
    survey = read_survey(saved(tmp_path, CLEAN.encode(actual)), BOOK | {"encoding": stated})
    assert survey.ids[0] == "José"


@given(
    st.lists(st.sampled_from(["José", "don\u2019t", "5 €", "Größe", "a, b; c", "½"]), min_size=3),
    st.sampled_from(["utf-8", "cp1252", "utf-16"]),
    st.sampled_from(",;\t|"),
)
def test_encodings_and_separators_are_found(tmp_path_factory, words, encoding, separator):
    rows, out = [[word, "1", "0,5"] for word in words], io.StringIO()
    csv.writer(out, delimiter=separator).writerows([["name", "x", "y"], *rows])
    path = saved(tmp_path_factory.mktemp("found"), out.getvalue().encode(encoding))
    assert cells(read_table(path)) == rows


def test_another_encoding_is_named_as_the_cause(tmp_path):
    path = saved(tmp_path, "a,b\nczęsto,nigdy\nnigdy,często\n".encode("cp1250"))
    book = {"scales": {"s": {"items": ["a", "b"], "levels": ["nigdy", "często"]}}}
    with pytest.raises(InputError, match="read as cp1252"):
        read_survey(path, book)
    assert read_survey(path, book | {"encoding": "windows-1250"}).answers[0].tolist() == [2, 1]
    with pytest.raises(InputError, match="klingon"):
        read_survey(path, book | {"encoding": "klingon"})


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_late_accent_is_read_right(encoding, tmp_path):
    name = "O\u2019Néill"
    text = "id,x\n" + "someone,1\n" * 30_011 + f"{name},2\n" + "someone,1\n" * 7_001
    assert read_table(saved(tmp_path, text.encode(encoding))).text("id")[30_011].as_py() == name


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        (codecs.BOM_UTF8, "is empty"),
        ("id,q1,q2,q3\n", "no rows of data"),
        (CLEAN + "cut,1", "line 6: 2 cells where the table has 4 columns.*cut short"),
        (CLEAN + 'cut,1,2,"3', "line 6: a quotation mark"),
        (CLEAN.replace("2,3", '2,"3'), "line 2: a quotation mark"),
        (CLEAN.replace("2,3", '2,"3').replace(",,1", ',,"1'), "line 2: a quotation mark"),
        ('"Wave 2\n' + CLEAN, "line 1: a quotation mark"),
        (CLEAN.replace("007", "Doe, J"), "line 3: 5 cells"),
        (CLEAN.replace("id,", ""), "3 column names over rows of 4 cells"),
        (CLEAN + "Remark,6,4,6\n", "last row"),
        (CLEAN.replace("q3", "q2"), 'no column "q3"'),
        (CLEAN.replace("id", "q1"), '2 columns called "q1"'),
        (CLEAN.replace("q", "item"), "lacks 3 of the codebook's items"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
        (CLEAN.encode("utf-8-sig").replace(b"\xa9", b""), "line 2: a character is cut short"),
        (np.random.default_rng(0).bytes(5000), "not a table"),
        ("%PDF-1.7", "not a table"),
        ("<!DOCTYPE html><p>Please log in", "not a table"),
        (gzip.compress(CLEAN.encode(), mtime=0), "not a table"),
        ("a," * 60_000 + "\n1\n", "columns is over the limit of 50,000"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_broken_files_name_the_cause(content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_survey(saved(tmp_path, content), BOOK)


@pytest.mark.parametrize("limit", ["rows", "bytes in a file"])
def test_limits(limit, tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, limit, 3)
    with pytest.raises(InputError, match=f"{limit} is over the limit of 3"):
        read_table(saved(tmp_path, CLEAN))


def test_the_input_is_never_written_over(tmp_path):
    path = saved(tmp_path, CLEAN)
    with pytest.raises(InputError, match="is an input file"):
        read_table(path).write_rows([True, False, False, False], path)
    with pytest.raises(InputError, match="each of 4 rows"):
        read_table(path).write_rows([0, 1, 2, 3], tmp_path / "out.csv")
    assert [(it.name, it.read_text("utf-8")) for it in tmp_path.iterdir()] == [(path.name, CLEAN)]


def test_text_needs_no_other_reader(reference):
    script = (
        "import sys; from mixbias.survey import read_survey; read_survey(*sys.argv[1:]);"
        "print({'pandas', 'openpyxl', 'pyreadstat', 'python_calamine'} & set(sys.modules))"
    )
    words = [
        sys.executable,
        "-c",
        script,
        reference / "synthetic.csv",
        reference / "synthetic.toml",
    ]
    assert subprocess.check_output(words, text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n0,10;1,234\n", ["0.10", "1.234"]),
        ("x;y\n2;1,234\n", ["2", "1.234"]),
        ("x;y\n0.5;1.234\n", ["0.5", "1.234"]),
        ('x,y\n"1,5 -2,5", \u22123e-2\n', ["1.5 -2.5", "-3e-2"]),
        ('x,y\n2,"1,234"\n', None),
        ("x;y\n0,5;1.234\n", None),
        ("x;y\n0.5;1,234\n", None),
    ],
)
def test_decimal_marks(text, expected, tmp_path):
    table = read_table(saved(tmp_path, text), expected=["x", "y"])
    if expected is None:
        with pytest.raises(InputError, match=r'Column "y", row 1.*decimals or thousands'):
            read_numerals(table, ["x", "y"])
    else:
        assert [it[0].as_py() for it in read_numerals(table, ["x", "y"]).values()] == expected


@given(
    st.lists(st.text(' ,;\t"\n\ré=1', max_size=6), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.randoms(use_true_random=False),
)
def test_any_cells_survive_reading_and_dropping(tmp_path_factory, texts, separator, random):
    folder, out = tmp_path_factory.mktemp("cells"), io.StringIO()
    rows = [[str(number), text, text[::-1]] for number, text in enumerate(texts)]
    csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([["n", "x", "y"], *rows])
    table = read_table(saved(folder, out.getvalue()), expected=["n", "x", "y"])
    assert cells(table) == rows
    keep = [random.random() < 0.5 for _ in rows]
    table.write_rows(keep, folder / "kept.csv")
    with (folder / "kept.csv").open(newline="", encoding="utf-8") as file:
        kept = list(csv.reader(file, delimiter=separator))
    assert kept[1:] == [row for row, wanted in zip(rows, keep, strict=True) if wanted]


PIECES = [*',,,;\t"\n\n\r 12\xa0\0\x1c', "q1", "q2", "Response", "sep=", "RespondentID", "Agree"]


@settings(max_examples=300)
@given(st.sampled_from(["", "q1,q2\n"]), st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_is_read_and_written_alike_or_refused(tmp_path_factory, head, pieces):
    folder = tmp_path_factory.mktemp("noise")
    path = saved(folder, head + "".join(pieces))
    try:
        table = read_table(path)
    except InputError as error:
        assert "survey.csv" in str(error)
        return
    table.write_rows(np.ones(len(table), bool), folder / "all.csv")
    remaining = iter(path.read_bytes())
    assert all(byte in remaining for byte in (folder / "all.csv").read_bytes())
    assert len(cells(table)) == len(table)
    assert draft_codebook(path).startswith("# Drafted")
