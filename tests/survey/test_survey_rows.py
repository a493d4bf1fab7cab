"""Which rows are respondents, and that each kept one keeps its own values."""

import json
import shutil
import subprocess
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.worksheet.table import Table

from mixbias import InputError
from mixbias.survey import draft_codebook, read_survey, read_table

BOOK = {"scales": {"s": {"items": ["q1", "q2"], "range": [1, 5]}}}
PEOPLE = pd.DataFrame({"id": list("abcde"), "q1": [1, 2, 3, 4, 5], "q2": [2, 2, 1, 5, 4]})
ANSWERS = PEOPLE[["q1", "q2"]].to_numpy().tolist()


def linked_workbook(frame, path):
    """`id` comes from another sheet, `x` from the row above, and `text` stands in a table."""
    book = openpyxl.Workbook()
    data, people = book.active, book.create_sheet("People")
    data.append(list(frame))
    for row, (number, x, text) in enumerate(frame.itertuples(index=False), 2):
        people.cell(row, 1, number)
        step = x - frame["x"].iloc[row - 3]
        data.append([f"=People!A{row}", x if row == 2 else f"=B{row - 1}+({step})", text])
    data.add_table(Table(displayName="Answers", ref=f"A1:C{len(frame) + 1}"))
    book.save(path)


def indexed_parquet(frame, path):
    frame.drop(columns="id").set_axis(pd.RangeIndex(101, 101 + len(frame), name="id")).to_parquet(
        path
    )


def viewed_parquet(frame, path):
    texts = pa.array(frame["text"].tolist(), pa.string_view())
    pq.write_table(pa.Table.from_pandas(frame).set_column(2, "text", texts), path)


def read_text(path):
    return pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",")


read_excel = partial(pd.read_excel, engine="openpyxl")
FORMATS = {
    "plain.csv": (lambda frame, path: frame.to_csv(path, index=False), read_text),
    "tabs.tsv": (lambda frame, path: frame.to_csv(path, sep="\t", index=False), read_text),
    "plain.xlsx": (lambda frame, path: frame.to_excel(path, index=False), read_excel),
    "linked.xlsx": (linked_workbook, read_excel),
    "plain.sav": (pyreadstat.write_sav, pd.read_spss),
    "packed.zsav": (lambda it, path: pyreadstat.write_sav(it, path, compress=True), pd.read_spss),
    "plain.dta": (
        lambda it, path: it.to_stata(path, write_index=False, version=118),
        pd.read_stata,
    ),
    "plain.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "views.parquet": (viewed_parquet, pd.read_parquet),
    "indexed.parquet": (indexed_parquet, lambda path: pd.read_parquet(path).reset_index()),
}
ROWS = st.tuples(st.integers(-99, 99), st.text(' ,;"\né1', max_size=5), st.booleans())


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=15)
@given(rows=st.lists(ROWS, min_size=1, max_size=12))
def test_every_kept_row_keeps_its_own_values(name, rows, tmp_path_factory):
    path, (write, read) = tmp_path_factory.mktemp("rows") / name, FORMATS[name]
    people = [[101 + at, x, f"<{text}>"] for at, (x, text, _) in enumerate(rows)]
    write(pd.DataFrame(people, columns=["id", "x", "text"]), path)
    keep = np.array([kept for *_, kept in rows])
    keep[-1] |= not keep.any()
    read_table(path).write_rows(keep, out := path.with_stem("cleaned"))
    expected = [person for person, kept in zip(people, keep, strict=True) if kept]
    assert read(out)[["id", "x", "text"]].to_numpy().tolist() == expected


@pytest.mark.parametrize(
    "last",
    [
        ["Total", None, 14],
        ["Ergebnis", 15, 14],
        [None, 15, 14],
        ["Mean", 3, 2.8],
        ["Median:", 3, 2],
        ["Max", 5, 5],
    ],
)
@pytest.mark.parametrize("name", ["plain.csv", "plain.xlsx"])
def test_a_totals_row_is_nobody(last, name, tmp_path):
    write, read = FORMATS[name]
    write(
        pd.DataFrame([*PEOPLE.to_numpy().tolist(), last], columns=PEOPLE.columns), tmp_path / name
    )
    survey = read_survey(tmp_path / name, BOOK)
    assert survey.answers.tolist() == ANSWERS
    assert "Skipped row 6" in survey.notes[0]
    survey.table.write_rows([True] * 5, out := tmp_path / f"cleaned_{name}")
    assert read(out)["id"].tolist() == list("abcde")


def test_a_last_row_that_is_only_called_average_stays():
    assert len(read_table(PEOPLE.assign(id=["Good", "Poor", "Good", "Poor", "Average"]))) == 5


@pytest.mark.parametrize(
    "status", [[1, 0, 8, 4, 16], ["Survey Preview", "IP Address", "Spam", "Imported", "Offline"]]
)
def test_previews_and_spam_are_not_respondents(status, tmp_path):
    PEOPLE.assign(Status=status, ResponseId=list("vwxyz")).to_csv(tmp_path / "s.csv", index=False)
    survey = read_survey(tmp_path / "s.csv", BOOK | {"id": "id"})
    assert (survey.ids, survey.rows.tolist()) == (["b", "d", "e"], [2, 4, 5])
    assert "2 rows that Qualtrics marks" in survey.notes[0]
    survey.table.write_rows([True, False, True], tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["id"].tolist() == ["b", "e"]
    assert len(read_table(PEOPLE.assign(Status=status))) == 5


def test_previews_are_also_known_by_their_channel():
    channels = ["preview", "anonymous", "test", "email", "qr"]
    table = read_table(PEOPLE.assign(Status="IP-Adresse", DistributionChannel=channels))
    assert table.rows.tolist() == [2, 4, 5]


def gorilla():
    rows = [
        (person, "drug" if person < "c" else "placebo", item, key, given)
        for person, *answers in PEOPLE.itertuples(index=False)
        for item, answer in zip(["q1", "q2"], answers, strict=True)
        for key, given in (("value", f"Option {answer}"), ("quantised", answer))
    ]
    names = ["Participant Private ID", "arm", "Object Name", "Key", "Response"]
    return pd.DataFrame(rows, columns=names).to_csv(index=False) + "END OF FILE\n"


def jspsych():
    rows = [
        (person, "drug" if person < "c" else "placebo", trial, response)
        for person, q1, q2 in PEOPLE.itertuples(index=False)
        for trial, response in (("button", 0), ("survey-likert", json.dumps({"q2": q2, "q1": q1})))
    ]
    names = ["subject_id", "arm", "trial_type", "response"]
    return pd.DataFrame(rows, columns=names).to_csv(index=False)


def melted():
    people = PEOPLE.assign(arm=["drug"] * 2 + ["placebo"] * 3)
    return people.melt(["id", "arm"]).to_csv(index=False)


def hand_made():
    return melted().replace("id,arm,variable,value", "Subject ID,arm,item_name,Rating")


def one_page():
    return "".join(line for line in jspsych().splitlines(True) if "button" not in line)


@pytest.mark.parametrize("text", [gorilla, jspsych, melted, hand_made, one_page])
def test_a_row_for_each_answer(text, tmp_path):
    (tmp_path / "long.csv").write_text(text())
    survey = read_survey(tmp_path / "long.csv", BOOK | {"screening": {"group": "arm"}})
    assert survey.keyed("s").tolist() == ANSWERS
    assert survey.group.tolist() == ["drug"] * 2 + ["placebo"] * 3
    survey.table.write_rows([False, True, False, True, True], tmp_path / "out.csv")
    lines = [line for line in text().splitlines() if not line.startswith(("a,", "c,", "END"))]
    assert (tmp_path / "out.csv").read_text().splitlines() == lines


def test_two_different_answers_to_one_item_stop_the_run(tmp_path):
    (tmp_path / "long.csv").write_text(melted() + "b,drug,q1,5\n")
    with pytest.raises(InputError, match='id "b" has different answers to "q1"'):
        read_survey(tmp_path / "long.csv", BOOK)


def test_a_draft_asks_about_an_item_that_someone_answered_twice(tmp_path):
    trait = np.random.default_rng(0).normal(size=(200, 1))
    noise = np.random.default_rng(1).normal(size=(200, 5)) / 2
    wide = pd.DataFrame(np.digitize(trait + noise, [-1, -0.3, 0.3, 1]) + 1).add_prefix("q")
    long = wide.reset_index(names="id").melt("id")
    assert "confirm" not in draft_codebook(long)
    again = long.head(1).assign(value=lambda it: it.value % 5 + 1)
    assert "confirm = [" in draft_codebook(pd.concat([long, again]))


def test_a_column_for_each_option(tmp_path):
    (tmp_path / "s.csv").write_text(
        "Respondent ID,Calm,,,Rate,,,Tick,\n"
        ",No,So-so,Yes,Tea - No,Tea - So-so,Tea - Yes,Red,Blue\n"
        "1,No,,,,,Yes,Red,Blue\n2,,,Yes,,So-so,,,Blue\n3,,,,No,,,,\n"
    )
    scale = {"items": ["Calm", "Rate - Tea"], "levels": ["No", "So-so", "Yes"]}
    survey = read_survey(tmp_path / "s.csv", {"scales": {"s": scale}})
    np.testing.assert_array_equal(survey.answers, [[1, 3], [3, 2], [np.nan, 1]])
    assert "Red" in survey.table


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_data_frames(tmp_path):
    code = (
        "d <- data.frame(q1 = c(1L, NA, 3L), q2 = c(2, 5, NA), arm = factor(c('é', 'b', NA)),"
        "day = as.Date('2024-01-02') + c(0, NA, 1), ok = c(TRUE, NA, FALSE));"
        "d$at <- as.POSIXct('2024-01-02 03:04:05', tz = 'UTC'); saveRDS(d, 'plain.rds');"
        "d$q2 <- structure(d$q2, labels = c(No = 1), class = c('haven_labelled', 'double'));"
        "class(d) <- c('tbl_df', 'tbl', 'data.frame'); attr(d, 'row.names') <- c('x', 'y', 'z');"
        "d$q1 <- scale(d$q1, center = FALSE, scale = FALSE);"
        "saveRDS(d, 'tibble.rds'); saveRDS(1:3, 'vector.rds')"
    ).replace("é", "\\u00e9")
    subprocess.run(["Rscript", "-e", code], cwd=tmp_path, check=True)
    for name in ("plain", "tibble"):
        survey = read_survey(tmp_path / f"{name}.rds", BOOK)
        np.testing.assert_array_equal(survey.answers, [[1, 2], [np.nan, 5], [3, np.nan]])
    survey.table.write_rows([True, True, False], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines() == [
        "row.names,q1,q2,arm,day,ok,at",
        "x,1,2,é,2024-01-02,TRUE,2024-01-02 03:04:05+00:00",
        "y,,5,b,,,2024-01-02 03:04:05+00:00",
    ]
    with pytest.raises(InputError, match="no data frame"):
        read_table(tmp_path / "vector.rds")


def weight_name(data):
    """The name in the variable record that the header points to, where no variable has a label."""
    record = 176 + 32 * (data[76] - 1)
    return data[record + 24 : record + 32].strip()


def test_an_spss_file_stays_weighted(tmp_path):
    path, out = tmp_path / "s.sav", tmp_path / "out.sav"
    pyreadstat.write_sav(PEOPLE.assign(id=["a text of three slots", *"bcde"], w=1.5, x=0), path)
    assert not read_table(path).notes
    data = bytearray(path.read_bytes())
    data[76] = 3 + 2 + 1
    path.write_bytes(data)
    table = read_table(path)
    assert "stays weighted by w." in table.notes[0]
    table.write_rows([False, True, True, True, True], out)
    assert weight_name(data) == weight_name(out.read_bytes()) == b"W"
    assert pd.read_spss(out)["id"].tolist() == list("bcde")


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_a_file_that_states_its_encoding_outranks_the_codebook(write, tmp_path):
    path = tmp_path / f"s.{write.__name__[-3:]}"
    write(PEOPLE.assign(id="José"), path)
    assert read_survey(path, BOOK | {"id": "id", "encoding": "latin-1"}).ids[0] == "José"


def test_stata_labels_for_a_tag_that_a_column_lacks(tmp_path):
    path, labels = tmp_path / "s.dta", {1: "Low", "a": "Refused"}
    frame = pd.DataFrame({"q1": [1, "a"], "q2": [2, 1]})
    tags = {name: ["a"] for name in frame}
    pyreadstat.write_dta(
        frame, path, variable_value_labels=dict.fromkeys(frame, labels), missing_user_values=tags
    )
    read_table(path).write_rows([False, True], tmp_path / "out.dta")
    kept, meta = pyreadstat.read_dta(tmp_path / "out.dta", user_missing=True)
    assert kept.to_numpy().tolist() == [["a", 1]]
    assert meta.variable_value_labels["q2"] == labels
