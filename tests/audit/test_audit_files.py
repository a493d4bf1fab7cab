"""What the audit writes, and what it refuses to."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mixbias as mb
from mixbias.audit.saving import save_results
from mixbias.survey import read_table

FILES = {"report.html", "summary.json", "tables.docx", "tables.tex"}
FILES |= {"cleaned.csv", "respondents.csv", "scored.csv", "statistics.csv"}


@pytest.fixture
def files(tmp_path):
    return mb.example_survey(200).save(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_command_writes_files_that_agree(run, files, tmp_path):
    out = tmp_path / "out"
    assert run("audit", files[0], "--codebook", files[1], "--out", out).exit_code == 0
    assert set(contents(out)) == FILES
    respondents = pd.read_csv(out / "respondents.csv")
    original, cleaned = pd.read_csv(files[0]), pd.read_csv(out / "cleaned.csv")
    assert respondents["id"].tolist() == original["id"].tolist()
    assert cleaned.equals(original[~respondents["flagged"]].reset_index(drop=True))

    summary = json.loads((out / "summary.json").read_text())
    assert (summary["format_version"], summary["seed"], summary["respondents"]) == (2, 0, 200)
    assert summary["flagged"] == respondents["flagged"].sum()
    assert summary["share_interval"][0] <= summary["share"] <= summary["share_interval"][1]
    worry = original.filter(like="worry").replace(-99, np.nan)
    honest = worry[~mb.example_survey(200).random]
    scale = summary["scales"]["worry"]
    assert scale["alpha_observed"] == pytest.approx(mb.cronbach_alpha(worry), abs=1e-11)
    assert scale["alpha_corrected"] == pytest.approx(mb.cronbach_alpha(honest), abs=0.02)


def test_another_process_writes_the_same_bytes(files, tmp_path):
    mb.audit(*files).save(tmp_path / "first")
    words = ["audit", files[0], "--codebook", files[1], "--out", tmp_path / "second"]
    subprocess.run([sys.executable, "-m", "mixbias", *words], check=True, capture_output=True)
    assert contents(tmp_path / "first") == contents(tmp_path / "second")


def test_earlier_results_are_replaced_only_on_request(run, files, tmp_path):
    words = ["audit", files[0], "--codebook", files[1], "--out", tmp_path / "out"]
    run(*words)
    before = contents(tmp_path / "out")
    refused = run(*words, "--seed", 1)
    assert refused.exit_code == 1
    assert "--force" in refused.output
    assert contents(tmp_path / "out") == before
    assert run(*words, "--seed", 1, "--force").exit_code == 0
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["seed"] == 1


def test_the_input_is_never_overwritten(run, files, tmp_path):
    source = files[0].rename(tmp_path / "cleaned.csv")
    before = contents(tmp_path)
    result = run("audit", source, "--codebook", files[1], "--out", tmp_path, "--force")
    assert result.exit_code == 1
    assert "is an input file" in result.output
    assert contents(tmp_path) == before


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_earlier_results_whole(run, files, tmp_path, monkeypatch, error):
    words = ["audit", files[0], "--codebook", files[1], "--out", tmp_path / "out"]
    run(*words)
    before = contents(tmp_path / "out")

    def fail(audit):
        raise error

    monkeypatch.setattr(sys.modules["mixbias.audit.report"], "report", fail)
    assert run(*words, "--seed", 1, "--force").exit_code == 1
    assert contents(tmp_path / "out") == before


def save(folder, table, report="new", **options):
    files = {"report.html": report, "respondents.csv": pd.DataFrame({"text": [report]})}
    return save_results(folder, table, np.arange(len(table)) > 0, files, **options)


@pytest.mark.parametrize("locked", ["cleaned.csv", "report.html", "respondents.csv"])
def test_one_locked_file_leaves_all_earlier_results(locked, files, tmp_path, monkeypatch):
    out, table, move = tmp_path / "out", read_table(files[0]), Path.replace
    save(out, read_table(pd.DataFrame({"x": [1, 2]})), "old")
    before = contents(out)

    def guarded(source, target):
        if target == out / locked:
            raise PermissionError(13, "The file is open in another program")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", guarded)
    with pytest.raises(PermissionError):
        save(out, table, force=True)
    assert contents(out) == before


def test_a_cleaned_file_of_another_type_does_not_linger(files, tmp_path):
    out = tmp_path / "out"
    save(out, read_table(files[0]))
    (out / "cleaned.R").write_text("# The user's own script")
    pd.read_csv(files[0]).to_excel(tmp_path / "survey.xlsx", index=False)
    save(out, read_table(tmp_path / "survey.xlsx"), force=True)
    assert {path.suffix for path in out.glob("cleaned.*")} == {".xlsx", ".R"}


def test_trouble_with_the_cleaned_format_keeps_the_results(files, tmp_path):
    table = replace(read_table(files[0]), suffix=".sav", writer=lambda keep, target: 1 / 0)
    with pytest.warns(UserWarning, match="could not be written as .sav"):
        assert save(tmp_path / "out", table).read_text() == "new"
    expected = pd.read_csv(files[0])[1:].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out" / "cleaned.csv"), expected)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal")
def test_a_terminated_write_leaves_nothing(tmp_path):
    program = (
        "import pathlib, signal, sys; from mixbias.atomic import atomic_folder\n"
        "with atomic_folder(pathlib.Path(sys.argv[1])) as draft:\n"
        "    (draft / 'cleaned.csv').write_text('private'); signal.raise_signal(signal.SIGTERM)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == 143
    assert not list(tmp_path.iterdir())


def test_a_windows_pipe_gets_plain_minus_signs(tmp_path):
    words = [sys.executable, "-m", "mixbias", "demo", "--out", tmp_path]
    printed = subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"-." in printed
    assert b"u2212" not in printed


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize("row_names", ["TRUE", "FALSE"])
def test_results_join_back_to_the_right_people_in_r(row_names, run, tmp_path):
    example = mb.example_survey(200)
    answers = example.table.drop(columns="id").astype("Int64")
    answers.iloc[[0, 9, 30, 199]] = None
    answers.to_csv(tmp_path / "raw.csv", index=False, na_rep="NA")
    (tmp_path / "book.toml").write_text(example.codebook_text.replace("id = 'id'", ""))

    def r(code):
        program = ["Rscript", "-e", f'd <- read.csv("raw.csv"); {code}']
        return subprocess.check_output(program, cwd=tmp_path, text=True).split()

    r(f'write.csv(d, "d.csv", na = "", row.names = {row_names})')
    run("audit", tmp_path / "d.csv", "--codebook", tmp_path / "book.toml", "--out", tmp_path)
    kept = r(
        'r <- read.csv("respondents.csv"); stopifnot(is.logical(r$flagged), r$row == 1:200);'
        "d$flagged <- r$flagged[match(seq_len(nrow(d)), r$row)];"
        's <- read.csv("scored.csv"); stopifnot(is.logical(s$excluded), s$row == 1:200);'
        "stopifnot(s$worry_1[!d$flagged] == d$worry_1[!d$flagged] | is.na(s$worry_1[!d$flagged]));"
        "stopifnot(nrow(subset(r, flagged != TRUE)) == sum(!d$flagged));"
        "cat(rownames(subset(d, !flagged)))"
    )
    dropped = ~np.isin(np.arange(1, 201), np.array(kept, int))
    assert (dropped == example.random).mean() > 0.95
    assert dropped.sum() == json.loads((tmp_path / "summary.json").read_text())["flagged"]


def test_unnamed_columns_stay_in_the_cleaned_file_alone(hostile):
    holders = {name for name, content in contents(hostile).items() if b"example.org" in content}
    assert holders == {"cleaned.csv"}
    for name in ("respondents.csv", "scored.csv"):
        assert pd.read_csv(hostile / name)["id"].str.startswith("'=").all()


@pytest.mark.parametrize(
    "codebook",
    [
        {"unscored": {"all": {"items": ["x", "y", "z"], "range": [1, 5]}}},
        {"scales": {name: {"items": [name], "range": [1, 5]} for name in ("x", "y", "constant")}},
        {"scales": {"s": {"items": ["x", "y", "constant", "empty"], "range": [1, 5]}}},
    ],
    ids=["no scale", "one-item scales", "constant and empty items"],
)
def test_thin_surveys_still_get_a_report(codebook, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (30, 3)), columns=list("xyz"))
    audit = mb.audit(table.assign(constant=3, empty=np.nan), codebook)
    assert "nan" not in repr(audit) + audit.methods
    assert "clearly changed" not in repr(audit), "a sample that cannot tell must not reassure"
    assert not audit.detection.flagged.any()
    assert "Limits" in audit.save(tmp_path).read_text()


def test_too_many_scales_are_refused():
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (20, 201))).add_prefix("q")
    scales = {name: {"items": [name], "range": [1, 5]} for name in table}
    with pytest.raises(ValueError, match="201 scales in an audit is over the limit"):
        mb.audit(table, {"scales": scales})


def test_the_package_and_the_function_share_their_name():
    program = "import mixbias.audit.report, mixbias as mb; e = mb.example_survey(60); "
    subprocess.run([sys.executable, "-c", program + "mb.audit(e.table, e.codebook)"], check=True)


def test_demo_ends_with_a_report_and_can_be_run_again(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("mixbias-demo", "mixbias-demo-2"):
        assert run("demo").output.strip().endswith(f"{folder}/report.html")
        assert set(contents(tmp_path / folder)) == FILES | {"survey.csv", "survey.toml"}


def test_both_qualtrics_forms_give_one_result(shared):
    labels = [
        "stronlgy disagree",
        "somewhat disagree",
        "neutral",
        "somewhat agree",
        "strongly agree",
    ]
    summaries = []
    for form, levels in (("numeric", [1, 6, 2, 3, 4]), ("text", labels)):
        scales = {
            f"part{part}": {
                "items": [f"legitimacy_{part}_{k}" for k in range(1, 5)],
                "levels": levels,
            }
            for part in (1, 2)
        }
        audit = mb.audit(shared(f"exports/qualtrics-{form}.csv"), {"scales": scales})
        summaries.append(audit.summary)
    assert summaries[0] == summaries[1]
    assert summaries[0]["respondents"] == 156
