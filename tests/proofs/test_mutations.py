"""Breaking the library's real formulas and rules must break a named entry."""

import ast
import inspect
from dataclasses import replace
from itertools import product

import pytest

from mixbias import proofs
from mixbias.bias import cases
from mixbias.bias import formulas as bias_formulas
from mixbias.detect.permutation import formulas as detect_formulas
from mixbias.populations import formulas as population_formulas

# Each formula, and the entries that answer for it.
GUARDS = {
    "mixed_mean": ["lemma-3.2.2"],
    "mixed_covariance": ["lemma-2.0.1"],
    "alpha_from_totals": ["alpha-forms"],
    "alpha_from_averages": ["alpha-forms"],
    "averages": ["alpha-forms"],
    "gap_averages": ["lemma-2.0.1"],
    "mixed_alpha": ["alpha-sign"],
    "alpha_coefficients": ["alpha-coefficients"],
    "mixed_pearson": ["pearson"],
    "over_draws": ["kendall-tau-b"],
    "mixed_spearman": ["spearman-with-ties"],
    "mixed_kendall": ["kendall-tau-b"],
    "spearman_coefficients": ["spearman-coefficients"],
    "spearman_integrands": ["theorem-3.2"],
    "normal_arguments": ["normal-closed-form"],
    "spearman_arguments": ["normal-closed-form"],
    "kendall_arguments": ["normal-closed-form"],
    "level_gap": ["crossings"],
    "slope_sign": ["turning-points"],
    "squared": ["crossings"],
    "fiaf_threshold": ["fiaf-threshold"],
    "sias_threshold": ["sias-threshold"],
    "left_out_mean": ["leave-one-out"],
    "left_out_squared_distance": ["leave-one-out"],
    "quadratic_polynomials": ["alpha-case-4"],
    "cubic_polynomials": ["spearman-case-5", "spearman-case-1b"],
}
FORMULAS = {
    name: function
    for module in (population_formulas, bias_formulas, detect_formulas)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__.endswith(".formulas")
} | {name: getattr(cases, name) for name in ("quadratic_polynomials", "cubic_polynomials")}


def changes(node):
    """Wrong versions of one expression: a flipped sign, a dropped term or factor, a swap."""
    if isinstance(node, ast.BinOp):
        yield node.left
        yield node.right
        flipped = {ast.Add: ast.Sub, ast.Sub: ast.Add}.get(type(node.op))
        negated = ast.UnaryOp(ast.USub(), node)
        yield ast.BinOp(node.left, flipped(), node.right) if flipped else negated
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield node.operand
    elif isinstance(node, ast.Call) and ast.unparse(node.func).startswith("mixed_"):
        share, valid, *rest = node.args
        yield ast.Call(node.func, [share, ast.UnaryOp(ast.USub(), valid), *rest], [])
        yield ast.Call(node.func, [share, ast.Constant(0), *rest], [])


def mutants(function):
    """Yield (description, code) for each single change to the function's source."""
    definition = ast.parse(inspect.getsource(function)).body[0]
    seen = {ast.unparse(definition)}
    for parent in [node for statement in definition.body for node in ast.walk(statement)]:
        if isinstance(parent, ast.Call) and ast.unparse(parent.func) == "isinstance":
            continue  # `list | tuple` is not arithmetic
        for field, value in ast.iter_fields(parent):
            holder, keys = (
                (value, range(len(value))) if isinstance(value, list) else (vars(parent), [field])
            )
            for key in keys:
                original = holder[key]
                for change in changes(original):
                    holder[key] = change
                    source = ast.unparse(definition)
                    holder[key] = original
                    if source not in seen:
                        seen.add(source)
                        scope = dict(function.__globals__)
                        exec(source, scope)
                        description = f"{ast.unparse(original)} -> {ast.unparse(change)}"
                        yield description, scope[function.__name__].__code__


def test_every_formula_has_a_guard():
    assert set(FORMULAS) == set(GUARDS)


@pytest.mark.parametrize("name", GUARDS)
def test_a_broken_formula_fails_its_entry(name, monkeypatch):
    function, entries = FORMULAS[name], GUARDS[name]
    assert all(proofs.verify(entry).holds for entry in entries)
    broken = list(mutants(function))
    assert len(broken) >= 2
    survivors = []
    for description, code in broken:
        # Swapping the code reaches every caller, however it imported the function.
        monkeypatch.setattr(function, "__code__", code)
        if all(proofs.verify(entry).holds for entry in entries):
            survivors.append(description)
    assert not survivors


def loosened(rule):
    """Each version of a rule that allows one more, neighbouring, sign of one polynomial."""
    for name, signs in rule.when.items():
        for sign in {min(signs) - 1, max(signs) + 1} & {-1, 0, 1}:
            yield rule._replace(when={**rule.when, name: (*signs, sign)})


def meets(rule, signs):
    return all(signs[name] in allowed for name, allowed in rule.when.items())


@pytest.fixture(scope="module")
def possible_signs():
    """The signs that occur at small whole coefficients, found without a solver."""
    found = {}
    for name, degree in (("QUADRATIC", 2), ("CUBIC", 3)):
        polynomials = getattr(cases, name).polynomials
        values = (polynomials(*point) for point in product(range(-9, 10), repeat=degree))
        unique = {tuple((key, (x > 0) - (x < 0)) for key, x in each.items()) for each in values}
        found[name] = [dict(signs) for signs in unique]
    return found


CASES = [
    (name, case)
    for name in ("QUADRATIC", "CUBIC")
    for case in dict.fromkeys(rule.case for rule in getattr(cases, name).rules)
]


@pytest.mark.parametrize(("name", "case"), CASES)
def test_a_loosened_inequality_fails_its_entry(name, case, possible_signs, monkeypatch):
    table = getattr(cases, name)
    statistic = "alpha" if name == "QUADRATIC" else "spearman"
    entry = f"{statistic}-case-{case}" if case else "spearman-degenerate"
    caught = 0
    for index, rule in enumerate(table.rules):
        if rule.case != case:
            continue
        alike = [other for other in table.rules if other[:2] == rule[:2]]
        foreign = [s for s in possible_signs[name] if not any(meets(r, s) for r in alike)]
        # A loosening that the other inequalities make idle changes no answer.
        wrong = [loose for loose in loosened(rule) if any(meets(loose, s) for s in foreign)]
        for loose in wrong if case else wrong[:1]:
            rules = (*table.rules[:index], loose, *table.rules[index + 1 :])
            monkeypatch.setattr(cases, name, replace(table, rules=rules))
            (result,) = proofs.verify(entry)
            assert not result.holds and not result.error, loose
            caught += 1
    assert caught
