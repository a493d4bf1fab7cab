"""What is said about the papers' own statements, held against the library's curves."""

import re
from dataclasses import replace

import pytest

import mixbias as mb
from mixbias import proofs
from mixbias.proofs import regions
from mixbias.proofs.catalogue import ENTRIES, STATEMENTS
from mixbias.proofs.papers import PAPERS

FALSE_AS_PRINTED = {
    *(f"Observation {number}" for number in (2, 4, 5)),
    "Theorem 3.2",
    *(f"Section {number}" for number in ("3.3", "3.3.2", "3.3.3", "3.4")),
    *(f"Appendix B.0.{number}" for number in (1, 2, 3)),
}
normal = mb.Normal.from_summaries


@pytest.mark.parametrize(
    "label", ["Observation 2", "Observation 4", "observation-5", "Theorem 3.2"]
)
def test_a_false_statement_leads_with_that_and_holds_its_erratum(label):
    report = proofs.verify(label)
    assert report.holds and report.as_printed is False
    assert any(result.printed for result in report)
    for text in (repr(report), report._repr_markdown_()):
        assert "is false as printed; holds as corrected" in text.splitlines()[0]


@pytest.mark.parametrize("label", ["Lemma 2.0.1", "Observation 1", "Observation 6", "MCP"])
def test_a_true_statement_leads_with_that(label):
    report = proofs.verify(label)
    assert report.as_printed is True and repr(report).startswith(f"{label} is true as printed.")


def test_each_statement_has_its_standing(report):
    for statement in STATEMENTS.values():
        assert statement.entries or statement.note
        if statement.entries:
            own = proofs.Report(tuple(report[name] for name in statement.entries), statement)
            assert own.as_printed is (statement.label not in FALSE_AS_PRINTED), statement.label


def test_an_equation_can_be_asked_for_by_its_number():
    assert proofs.verify("(2.4)").headline == "Equation 2.4 is true as printed."


def test_an_entry_says_its_standing_too():
    assert repr(proofs.verify("spearman-case-5")).startswith("False as printed; holds as corrected")
    assert proofs.verify("linear-ratio").as_printed is None
    assert {name for entry in ENTRIES.values() for name in entry.claim.errata} <= set(ENTRIES)


def test_a_statement_without_an_entry_says_why():
    with pytest.raises(mb.InputError, match=r"Theorem 3\.1 has no entry\. The thesis cites it"):
        proofs.verify("Theorem 3.1")


@pytest.mark.parametrize(
    ("paper", "file"),
    [("Camper", "camper-2019-mixture-models.txt"), ("Ilagan and Falk", "ilagan-falk-pwp.txt")],
)
def test_the_table_has_every_numbered_statement(paper, file, shared):
    text = shared(f"papers/{file}").read_text(encoding="utf-8")
    kinds = "Definition|Lemma|Theorem|Observation|Table|Figure"
    labels = set(re.findall(rf"^((?:{kinds}) \d(?:\.\d)*)", text, flags=re.MULTILINE))
    labels |= {f"Equation {n}" for n in re.findall(r"(?:\\quad \(|\\tag\{)(\d\.\d)", text)}
    assert len(labels) > 6 and labels <= {statement.label for statement in PAPERS[paper]}


def test_a_higher_ratio_in_the_contaminant_can_lower_the_bias(report):
    valid = normal(10, 3, 1, 0.5)
    biases = [mb.alpha_bias(valid, normal(10, 3, *x))(0.2) for x in ((2, 1.6), (0.1, 0.09))]
    assert biases == pytest.approx([0.028, 0.003], abs=5e-4)
    assert "from 0.028 to 0.003" in report["erratum-observation-2-ratios"].steps[0].text


def test_alternators_give_what_the_erratum_says(report):
    curves = [
        mb.alpha_bias(normal(20, 3, 1, 0.2), mb.Alternating(5, items=20)),
        mb.alpha_bias(normal(20, 1.5, 1, 0.2), mb.Alternating(5, items=20)),
        mb.alpha_bias(normal(20, [3, 5], 1, 0.03), mb.Alternating([4, 7] * 10, start_high=0.1)),
    ]
    erratum = report["erratum-observation-5"]
    assert [curve.case for curve in curves] == ["3", "2", "5"]
    for curve, step in zip(curves, erratum.steps[2:], strict=True):
        assert [float(each.rhs) for each in step.expression] == pytest.approx(curve.coefficients)
    assert "one point-scale" in erratum.statement
    rounded = mb.Rounded(normal(10, 1.5, 1, 0.2), 5)
    assert mb.alpha_bias(rounded, mb.Alternating(5, items=10)).case == "2"


def test_row_5_may_be_a_transposition(report):
    swapped = mb.thesis.SPEARMAN_SETS["5"]._replace(var_v1=1.63, var_v2=2.15)
    assert mb.spearman_bias(*swapped.normals()).case == "5"
    assert "transposition" in report["erratum-parameter-rows"].conclusion


def test_a_statement_is_not_called_false_while_its_erratum_is_undecided():
    report = proofs.verify("Observation 5")
    results = tuple(
        replace(each, error="The limit", undecided=True) if each.printed else each
        for each in report
    )
    unsettled = replace(report, results=results)
    assert unsettled.as_printed is None and "not confirmed" in unsettled.headline


def test_a_printed_list_that_is_right_is_not_called_wider(monkeypatch):
    monkeypatch.setitem(regions.PRINTED_ALPHA, "5", regions.ALPHA["5"].inequalities)
    assert proofs.verify("alpha-case-5").failed
