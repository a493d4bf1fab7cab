import dataclasses

import pytest
import sympy as sp
import z3

from mixbias import proofs
from mixbias.proofs import Evidence, steps
from mixbias.proofs.catalogue import ENTRIES, TOPICS
from mixbias.proofs.entries import Entry

x, y = sp.symbols("x y")


def checked(*given):
    return Entry(proofs.Result("name", "Title", "Source", "Statement"), lambda: given).check()


def test_everything_holds(report):
    assert [result.name for result in report if not result.holds] == []
    assert len(report) >= 30


def test_names_are_unique_and_not_topics():
    assert len(ENTRIES) == sum(len(topic.entries) for topic in TOPICS.values())
    assert not set(ENTRIES) & set(TOPICS)


def test_each_erratum_has_its_parts_and_runs_them(report):
    errata = [result for result in report if result.name.startswith("erratum-")]
    assert [result.name for result in errata] == [e.claim.name for e in TOPICS["errata"].entries]
    for result in errata:
        assert result.printed and result.statement and result.conclusion
        assert Evidence.ASSUMED not in result.evidence


def test_an_entry_or_a_topic_can_be_chosen():
    assert [result.name for result in proofs.verify("Lemma 2.0.2")] == ["lemma-2.0.2"]
    assert proofs.verify("spearman")["theorem-3.2"].verdict == "holds given assumed steps"


def test_a_citation_picks_the_entries_on_it():
    assert [r.name for r in proofs.verify("observation 6")] == ["observation-6"]
    names = [r.name for r in proofs.verify("Theorem 2.1")]
    assert {"alpha-sign", "alpha-case-5", "erratum-alpha-case-5"} < set(names)
    with pytest.raises(ValueError, match="no entry"):
        proofs.verify("theorem 2")


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean lemma-2"):
        proofs.verify("lema-2.0.1")
    with pytest.raises(ValueError, match="The topics are alpha"):
        proofs.verify("")


def test_the_weakest_step_sets_the_verdict():
    square = steps.identity("", (x + 1) ** 2, x**2 + 2 * x + 1)
    assert checked(square, steps.decided("", x**2 >= 0)).verdict == "proved"
    for weak in (steps.exact("", True), steps.numerical("", True), steps.assumed("")):
        assert "prove" not in checked(square, weak).verdict


@pytest.mark.parametrize(
    "step",
    [
        steps.identity("", (x + y) ** 2, x**2 + y**2),
        steps.identity("", sp.Matrix([x, y]), sp.Matrix([x, x])),
        steps.identity("", x + sp.Rational(1, 10**40), x),
        steps.identity("", x / 0, x / 0),
        steps.decided("", x**2 > 0),
        steps.decided("", x > 5, given=(y > 1) & (y**2 < 1)),
        steps.exact("", False),
        steps.numerical("", None),
    ],
)
def test_a_false_or_vacuous_step_fails_its_entry(step):
    result = checked(steps.exact("", True), step)
    assert not result and result.verdict == "FAILED" and "FAILED" in repr(step)


def test_an_entry_without_steps_fails():
    assert not checked().holds


def test_unknown_from_the_solver_is_a_failure(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    (result,) = proofs.verify("alpha-sign")
    assert not result.holds and "could not decide" in result.error
    assert result.steps and all(step.holds for step in result.steps)


def test_an_interrupted_solver_stops_the_whole_run(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    monkeypatch.setattr(z3.Solver, "reason_unknown", lambda self: "interrupted from keyboard")
    with pytest.raises(KeyboardInterrupt):
        proofs.verify("cases")


def test_results_are_frozen(report):
    with pytest.raises(dataclasses.FrozenInstanceError):
        report[0].steps = ()


def test_results_read_well_in_a_terminal_and_a_notebook(report):
    for result in report:
        assert not set("$\\") & set(repr(result))
        assert result._repr_markdown_().count("$") % 2 == 0
        assert not result._repr_markdown_().startswith("#")  # It would enter a notebook's outline.
    assert "| `lemma-2.0.1` |" in report._repr_markdown_()
    assert r"\overline{\sigma_{ijM}}" in report["lemma-2.0.1"]._repr_markdown_()


def test_derivations_give_expressions_in_the_users_own_symbols():
    derived = proofs.derive("alpha")
    example = {"var_v": 1, "cov_v": 0, "var_c": 1, "cov_c": 0, "gap_square": 4, "gap_product": 4}
    assert [value.subs(example) for value in derived.coefficients] == [-4, 4]
    for statistic in ("alpha", "spearman"):
        derived = proofs.derive(statistic)
        assert all(isinstance(step.expression, sp.Eq) for step in derived.steps)
        assert derived.latex.count("\n& ") == len(derived.steps)
    with pytest.raises(ValueError, match="'alpha' or 'spearman'"):
        proofs.derive("pearson")
