import re

import pytest
import z3

from mixbias import proofs
from mixbias.bias import formulas
from mixbias.proofs.pages import pages


@pytest.fixture
def cached(report, monkeypatch):
    monkeypatch.setattr(proofs, "verify", lambda name: report)
    return report


def test_every_entry_is_listed(run, cached):
    result = run("verify")
    assert result.exit_code == 0
    assert result.output.splitlines()[-1] == cached.summary
    assert all(entry.name in result.output for entry in cached)


def test_one_entry_is_shown_step_by_step(run):
    result = run("verify", "alpha-coefficients")
    assert result.exit_code == 0
    assert "a = cov_v*gap_square - gap_product*var_v" in result.output


def test_a_broken_formula_gives_a_failing_status_and_the_step(run, monkeypatch):
    monkeypatch.setattr(formulas, "spearman_coefficients", lambda q: (0, 0, 0))
    result = run("verify", "spearman")
    assert result.exit_code == 1
    assert re.search("spearman-coefficients +FAILED", result.stdout)
    assert "gives the same. [FAILED" in result.stderr


def test_a_theorem_leads_with_its_standing_and_shows_its_steps(run):
    result = run("verify", "Theorem 2.1")
    assert result.exit_code == 0 and result.output.startswith("Theorem 2.1 is true as printed.")
    assert "a = cov_v*gap_square - gap_product*var_v" in result.output
    assert "give its name to verify" in result.output


def test_undecided_has_a_status_of_its_own(run, monkeypatch):
    assert run("verify", "--claim", "abs(c) <= 8").exit_code == 3
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    for words in (["lemma-2.0.2"], ["--claim", "a > 0"]):
        result = run("verify", *words)
        assert result.exit_code == 3 and "undecided" in result.output.lower()


def test_claims(run):
    result = run("verify", "--claim", "a > 0 and b > 0 implies case == '2'")
    assert (result.exit_code, result.output) == (0, "The claim holds for alpha.\n")
    result = run("verify", "--claim", "case == 5 implies a + b > 0", "--statistic", "spearman")
    assert result.exit_code == 1 and "fails for spearman: a = " in result.output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["theorem-9"], "no entry or topic"),
        (["--claim", "a >"], "Cannot read"),
        (["alpha", "--claim", "a > 0"], "only one"),
        (["--statistic", "alpha"], "Give a claim"),
    ],
)
def test_bad_input_gets_a_message(run, words, message):
    result = run("verify", *words)
    assert result.exit_code != 0 and message in result.stderr


def test_pages_are_written_but_never_over_other_files(run, cached, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "--force" in run("verify", "--out", tmp_path).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert run("verify", "--out", tmp_path, "--force").exit_code == 0
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == pages(cached)
