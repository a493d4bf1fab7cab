import bisect
import dataclasses
import re

import pytest
import sympy as sp
import z3

from mixbias import proofs
from mixbias.proofs import Evidence, steps
from mixbias.proofs.catalogue import ENTRIES, TOPICS
from mixbias.proofs.entries import Entry
from mixbias.proofs.solver import counterexample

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
        assert all(step.evidence is not Evidence.ASSUMED for step in result.steps)
        assert result.as_printed is False


def test_an_entry_or_a_topic_can_be_chosen():
    assert [result.name for result in proofs.verify("Lemma 2.0.2")] == ["lemma-2.0.2"]
    assert proofs.verify("spearman")["theorem-3.2"].verdict == "holds given assumed steps"


def test_a_citation_picks_the_entries_on_it():
    names = [r.name for r in proofs.verify("observation 6")]
    assert names == ["observation-6", "erratum-observation-6"]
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


def test_unknown_from_the_solver_is_neither_a_proof_nor_a_failure(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    report = proofs.verify("alpha-sign")
    (result,) = report
    assert result.verdict == "UNDECIDED" and "could not decide" in result.error
    assert not report.holds and not report.failed and report.as_printed is None
    assert result.steps and all(step.holds for step in result.steps)
    assert "FAILED" not in repr(proofs.verify("Theorem 2.1"))


def test_the_catalogue_never_looks_at_the_clock(monkeypatch):
    options, original = set(), z3.Solver.set

    def recorded(solver, **given):
        options.update(given)
        original(solver, **given)

    monkeypatch.setattr(z3.Solver, "set", recorded)
    assert proofs.verify("cases").holds
    assert options == {"rlimit"}


def test_the_solver_stops_at_the_same_step_whatever_came_before():
    claim = sp.Implies((x**3 + y**3 > 2) & (x * y > 1), x**2 + y**2 > 2)

    def decides(work):
        try:
            return counterexample(claim, work=work) is None
        except proofs.UndecidedError:
            return False

    least = bisect.bisect(range(1, 10**5), False, key=decides) + 1
    proofs.verify("observation-3")
    assert 1 < least < 10**5 and decides(least) and not decides(least - 1)


def test_a_verdict_inherits_from_the_entries_that_it_rests_on(report):
    boundaries = report["spearman-boundaries"]
    assert {step.evidence for step in boundaries.steps} == {Evidence.IDENTITY}
    assert boundaries.verdict == "holds given assumed steps"
    own = Entry(proofs.Result("", "", "", ""), lambda: [steps.identity("", x, x)])
    assert own.check([checked(steps.exact("", False))]).verdict == "FAILED"
    assert own.check([checked(steps.numerical("", True))]).verdict == "checked numerically"


def test_an_entry_cites_what_its_steps_rely_on(report):
    def cited(result):
        return {result.name}.union(*map(cited, result.rests_on))

    for result in report:
        words = " ".join(step.text for step in result.steps)
        named = re.findall(r"`([a-z]+-[\w.-]+)`", words)
        numbered = re.findall(r"(?:Lemma|Theorem) \d[.\d]*\d", words)
        relied_on = {*named, *(label.lower().replace(" ", "-") for label in numbered)}
        assert {name for name in relied_on if "erratum" not in name} <= cited(result), result.name


def test_kinds_of_verdict_and_errata_are_counted_apart(report):
    counts = report.counts
    assert sum(counts.values()) == len(report)
    assert counts["erratum confirmed"] == len(TOPICS["errata"].entries)
    assert counts["proved"] == sum(r.verdict == "proved" and not r.printed for r in report)
    assert f"{counts['holds given assumed steps']} hold given assumed steps" in report.summary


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
