import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from mixbias.cli import main
from mixbias.plots.explorer import PRESETS


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(options):
    return CliRunner().invoke(main, ["curve", *options.split()])


def words(result):
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def test_two_groups_without_reliability_pool_to_a_high_alpha():
    said = words(run("--items 20 --mean-v 2 --cov-v 0 --mean-c 4 --share 0.5 --out curve.csv"))
    assert "Any share of the contaminant raises it (case 2)" in said
    assert "50% 0.9524 0.9524" in said
    assert pd.read_csv("curve.csv").to_dict("records") == [
        {"p": 0.5, "value": pytest.approx(20 / 21), "bias": pytest.approx(20 / 21)}
    ]


def test_threshold():
    # Pearson's r is 0.4 (1 - p) here.
    assert "reaches 0.1 at a share of 75%" in words(run("--statistic pearson --threshold 0.1"))
    assert "reaches 0.9 at no share" in words(run("--statistic pearson --threshold 0.9"))


@pytest.mark.parametrize("statistic", ["alpha", "spearman", "pearson", "kendall"])
def test_each_statistic_with_rounding_keying_and_a_plot(statistic):
    options = f"--preset straight-lining --reverse 2,4 --statistic {statistic}"
    assert "reverse-keyed: 2" in words(run(f"{options} --plot a.PNG --out a.csv"))
    assert Image.open("a.PNG").format == "PNG"
    table = pd.read_csv("a.csv")
    assert (len(table), list(table)) == (101, ["p", "value", "bias", "bias_unrounded"])
    if statistic != "alpha":
        assert table["value"].iloc[-1] == pytest.approx(-1)


def test_an_undefined_end_is_named():
    assert "100% undefined undefined" in words(run("--preset alternating"))


def test_options_override_a_preset():
    said = words(run("--preset uniform --mean-c 1.0,5 --points 0"))
    assert "continuous" in said
    assert "Contaminant: normal; mean 1 and 5" in said


def test_presets_are_listed():
    assert [line.split()[0] for line in run("--presets").output.splitlines()] == list(PRESETS)


def test_the_printed_python_runs_on_its_own():
    code = run("--preset spearman-5 --simulate 20 --seed 3 --python").output
    assert "n=20, rng=3" in code
    headless = "import matplotlib; matplotlib.use('agg')\n"
    assert "(case 5)" in subprocess.check_output([sys.executable, "-c", headless + code], text=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--cov-v 2 --plot a.png", "is impossible"),
        ("--preset nothing", "Choose from: uniform"),
        ("--responders uniform --points 5 --mean-c 2", "Leave out either"),
        ("--responders uniform", "`points`"),
        ("--mean-v high", "--mean-v"),
        ("--share nan", "nan"),
        ("--threshold inf", "inf"),
        ("--simulate 50", "--plot"),
        ("--simulate 100000000 --plot a.png", "over the limit"),
        ("--plot a.doc", ".png, .pdf or .svg"),
        ("--plot a.svg --out a.doc", ".csv"),
        ("--python --plot a.png", "Leave out"),
    ],
)
def test_bad_options_get_a_message_and_leave_no_file(options, message, tmp_path):
    result = run(options)
    assert isinstance(result.exception, SystemExit)
    assert message in result.output
    assert not list(tmp_path.iterdir())


def test_an_earlier_plot_is_kept_unless_forced(tmp_path):
    plot = tmp_path / "a.svg"
    plot.write_text("mine")
    assert "--force" in run("--plot a.svg").output
    assert plot.read_text() == "mine"
    words(run("--plot a.svg --simulate 10 --force"))
    assert "Simulated" in plot.read_text()


def test_a_lone_comma_in_a_mean_is_not_guessed():
    assert "Write 3.5 or" in run("--mean-v 3,5").output
    assert run("--mean-v 1,5,3 --points 5 --reverse 2,4").exit_code == 0
