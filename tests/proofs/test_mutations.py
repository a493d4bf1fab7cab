"""Breaking the library's real functions and rules must break the entries that cover them."""

import ast
import inspect
import re
import signal
import textwrap
import time
from dataclasses import replace
from itertools import product
from pkgutil import resolve_name

import pytest

from mixbias import proofs
from mixbias.bias import cases
from mixbias.proofs.catalogue import ENTRIES

GUARDS = {path: entry for entry in ENTRIES.values() for path in entry.claim.covers}
FORMULA_MODULES = ["populations", "statistics", "bias", "detect.permutation"]
SIDES = {"valid": "contaminant", "contaminant": "valid", "_v": "_c", "_c": "_v"}
# Changes that leave a function's results as they were.
HARMLESS = {
    # One moves the origin elsewhere, and the other is in a check that densities integrate to 1.
    "bias.integrals.thesis_integrals": {"(_, piece) -> (piece, _)", "pdfs_c -> pdfs_v"},
    "statistics.linear.cramer": {"turns % 2 -> -(turns % 2)"},
}


def other_side(name):
    return re.sub(r"^valid$|^contaminant$|_[vc]$", lambda found: SIDES[found[0]], name)


def changes(node):
    """Wrong versions of one expression: a flipped sign, a dropped term or factor, a swap."""
    match node:
        case ast.BinOp():
            yield node.left
            yield node.right
            flipped = {ast.Add: ast.Sub, ast.Sub: ast.Add}.get(type(node.op))
            negated = ast.UnaryOp(ast.USub(), node)
            yield ast.BinOp(node.left, flipped(), node.right) if flipped else negated
        case ast.UnaryOp(op=ast.USub() | ast.Invert()):
            yield node.operand
        case ast.Name() if other_side(node.id) != node.id:
            yield ast.Name(other_side(node.id))
        case ast.Attribute() if other_side(node.attr) != node.attr:
            yield ast.Attribute(node.value, other_side(node.attr))
        case ast.Tuple(elts=[ast.Name() as first, ast.Name() | ast.Subscript() as second]):
            yield ast.Tuple([second, first])
        case ast.Subscript(slice=ast.Constant(value=int() as at)):
            yield ast.Subscript(node.value, ast.Constant(1 - at if at < 2 else at - 1))
        case ast.Call(args=[*_, ast.Name() | ast.Subscript(), ast.Name() | ast.Subscript()]):
            yield ast.Call(node.func, [*node.args[:-2], *node.args[:-3:-1]], node.keywords)
        case ast.Return(value=ast.Name() | ast.Subscript() | ast.Call()):
            yield ast.Return(ast.Constant(0))


def computing(node):
    """A node and those under it, apart from annotations and checks of the input or of a type."""
    refusal = isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise)
    if refusal or re.match(r"isinstance\(|_?check\w*\(", ast.unparse(node)):
        return
    yield node
    annotations = getattr(node, "returns", None), getattr(node, "annotation", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from computing(child)


def mutants(function):
    """Yield (description, code) for each single change to the function's source."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    seen = {ast.unparse(definition)}
    for parent in list(computing(definition)):
        for field, value in ast.iter_fields(parent):
            holder, keys = (
                (value, range(len(value))) if isinstance(value, list) else (vars(parent), [field])
            )
            for key in keys if field not in ("returns", "annotation") else ():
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


def fails(entry, seconds):
    """Whether an entry fails. So it does if a broken loop uses up that much processor time."""

    def stop(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return entry.check().failed
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def test_every_formula_has_an_entry():
    covered = {resolve_name(f"mixbias.{path}") for path in GUARDS}
    for package in FORMULA_MODULES:
        module = resolve_name(f"mixbias.{package}.formulas")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                assert function in covered, name


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a POSIX timer")
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", GUARDS)
def test_a_broken_function_fails_its_entry(path, monkeypatch):
    function, entry = resolve_name(f"mixbias.{path}"), GUARDS[path]
    start = time.process_time()
    assert entry.check().holds
    allowed = 0.5 + 4 * (time.process_time() - start)
    broken = list(mutants(function))
    assert broken
    survivors = set()
    for description, code in broken:
        # Swapping the code reaches every caller, however it imported the function.
        monkeypatch.setattr(function, "__code__", code)
        if not fails(entry, allowed):
            survivors.add(description)
    assert not survivors - HARMLESS.get(path, set())


def test_swapping_the_populations_in_the_cubature_fails_theorem_3_2(monkeypatch):
    function = resolve_name("mixbias.bias.integrals.thesis_integrals")
    swap = "(valid, contaminant) -> (contaminant, valid)"
    code = next(code for description, code in mutants(function) if description == swap)
    monkeypatch.setattr(function, "__code__", code)
    report = proofs.verify("Theorem 3.2")
    assert report.failed and report["spearman-cubature"].verdict == "FAILED"
    assert repr(report).startswith("Theorem 3.2 is not confirmed")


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
