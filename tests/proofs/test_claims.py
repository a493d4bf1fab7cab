import contextlib
from fractions import Fraction
from itertools import product

import pytest
import sympy as sp
import z3
from hypothesis import given
from hypothesis import strategies as st

import mixbias as mb
from mixbias import InputError, proofs
from mixbias.bias.cases import classify_cubic, classify_quadratic
from mixbias.proofs.claims.parsing import parse_claim
from mixbias.proofs.regions import REGIONS, SPEARMAN

a, b, c = sp.symbols("a b c")


@pytest.mark.parametrize(
    ("claim", "statistic"),
    [
        ("a > 0 and b > 0 implies case == '2'", "alpha"),
        ("case = 4 iff 0 < b < -a", "alpha"),
        ("case == '2' implies f > 0", "alpha"),
        ("a > 0 implies b > 0 implies a*b > 0", "alpha"),
        ("not (a > 0 and b > 0) or pattern != '-'", "alpha"),
        ("case in ('1', '2', '3', '4', '5')", "alpha"),
        ("0.1 + 0.2 == 0.3", "alpha"),
        ("a == 0.1000000000000000000001 implies a > 0.1", "alpha"),
        ("a^2 + b^2 >= 2*a*b", "alpha"),
        ("a != 0 and case == '4' implies 0 < -b/a < 1", "alpha"),
        ("gap_square == gap_product implies case != '5'", "alpha"),
        ("cov_c == var_c and gap_square == 0 implies f >= 0", "alpha"),
        ("case == '1(a)' implies abs(b) < 2*sqrt(a*c)", "spearman"),
        ("pattern == '+-+' iff case == '5'", "spearman"),
        ("a == 0 implies case == None", "spearman"),
        ("a + b + c < 0 and c > 0\n implies pattern == '+-'", "spearman"),
        ("alpha_c > alpha_v and gap_square == 0 implies bias > 0", "alpha"),
        ("bias == alpha_m - alpha_v and alpha_m <= 1", "alpha"),
        ("alpha_V == k*cov_v/(var_v + (items - 1)*cov_v)", "alpha"),
        ("var_m >= cov_m", "alpha"),
        ("items > 2 implies items >= 3", "alpha"),
        ("items == 11 implies cov_c >= -var_c/10", "alpha"),
        ("case == '2' iff bias > 0 for all p", "alpha"),
        ("for all p: case == '2' implies f > 0", "alpha"),
        ("for some p, bias*p**2 == 0 or p > 0.5", "alpha"),
        ("alpha_c > alpha_v implies bias > 0 for some p", "alpha"),
        ("bias > 0 for some p and bias < 0 for some p iff case in (4, 5)", "alpha"),
        ("(bias > 0 for all p) implies f > 0", "alpha"),
        ("case == '4' iff a != 0 and 0 < -b/a < 1 and (f > 0 iff p < -b/a) for all p", "alpha"),
        ("alpha_v > 0.7 implies (bias < 0.3 for all p)", "alpha"),
        ("a > 0 & b > 0 implies case == 2 | case == 1", "alpha"),
        ("Implies(Eq(a, 0) & ~Ne(b, 0), Abs(f) <= 0)", "alpha"),
        ("abs(a + b + c) <= 2", "spearman"),
        ("abs(rho_m) <= 1 and abs(bias) <= 2", "spearman"),
        ("rho_v > 0.5 implies (abs(bias) <= 2 for all p)", "spearman"),
        ("abs(f) < 0.01 for some p", "alpha"),
        ("rho_c - rho_v == a + b + c", "spearman"),
        ("rho_c > rho_v implies bias > 0 for some p", "spearman"),
        ("c == 12*(Q_CVV + Q_VCV + Q_VVC - 3*Q_VVV) and 0 <= Q_CVV <= 1", "spearman"),
    ],
)
def test_true_claims_hold(claim, statistic):
    verdict = proofs.check(claim)
    assert verdict and verdict.counterexample is None
    assert repr(verdict) == f"holds for {statistic}"


def test_a_counterexample_really_breaks_the_claim():
    printed = "a > 0 and -2*a <= b <= 0 and c <= a and b**2 > 4*a*c and a + b + c >= 0"
    verdict = proofs.check(f"{printed} implies case == '5'")
    assert not verdict and repr(verdict).startswith("fails for spearman: a = ")
    x, y, z = (Fraction(str(verdict.counterexample[name])) for name in "abc")
    assert x > 0 and -2 * x <= y <= 0 and z <= x and y * y > 4 * x * z and x + y + z >= 0
    assert classify_cubic(x, y, z).case != "5"
    assert f"Counterexample: `a = {x}, b = {y}, c = {z}`" in verdict._repr_markdown_()


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("a > 0 implies a*a != 2", sp.sqrt(2)),
        ("a < 0 implies a*a != 2", -sp.sqrt(2)),
        ("a > 0 and a < 1 implies (a*a - 2)*(3*a*a - 1)*(a + 1)**2 != 0", 1 / sp.sqrt(3)),
    ],
)
def test_irrational_counterexamples_are_exact(claim, value):
    assert sp.simplify(proofs.check(claim).counterexample["a"] - value) == 0


def test_a_counterexample_in_moments_can_be_realised():
    point = proofs.check("cov_c == 0 and cov_v > 0 implies f < 0").counterexample
    assert 0 < point["p"] < 1 and 0 < point["cov_v"] <= point["var_v"] and point["var_c"] >= 0
    assert abs(point["gap_product"]) <= point["gap_square"]


@pytest.mark.parametrize(
    "claim",
    [
        "-a <= b < 0 implies case == '5'",
        "alpha_c == alpha_v implies bias == 0",
        "items == 10 and cov_c == 0 and alpha_v > 0.9 and p < 0.1 implies bias < 0.05",
        "items > 4.5 implies alpha_m >= 0",
        "alpha_v > 0.7 and cov_c == 0 implies (bias < 0.1 for all p)",
        "abs(a + b + c) < 2",
        "rho_c == 0 and rho_v == 0 implies bias < 0.7",
        "rho_c > rho_v implies bias > 0 for all p",
        "Q_CVV < 1",
        "c > 0 and a > 0 and a + b + c >= 0 implies pattern in ('+', '+-+')",
    ],
)
def test_the_populations_have_the_values_of_the_counterexample(claim):
    verdict = proofs.check(claim)
    point = {name: float(value) for name, value in verdict.counterexample.items()}
    printed = {"mb": mb}
    exec(repr(verdict).split("\n", 1)[1], printed)
    for valid, contaminant in (verdict.populations, (printed["valid"], printed["contaminant"])):
        curve = getattr(mb, f"{verdict.statistic}_bias")(valid, contaminant)
        share = point.get("p", 0.5)
        found = dict(zip("abc", curve.coefficients, strict=False)) | {"items": valid.items}
        found |= dict.fromkeys(("alpha_v", "rho_v"), curve.baseline)
        found |= dict.fromkeys(("alpha_c", "rho_c"), curve.value([1])[0])
        found |= {"bias": curve(share), "alpha_m": curve.value(share)}
        for name in point.keys() & found.keys():
            assert found[name] == pytest.approx(point[name], abs=1e-9), name
    assert verdict.refuted


@pytest.mark.parametrize("case", SPEARMAN)
def test_populations_are_found_for_every_case_of_spearman(case):
    verdict = proofs.check(f"case != '{case}'", statistic="spearman")
    assert mb.spearman_bias(*verdict.populations).case == case


def test_values_that_no_populations_were_found_for_refute_nothing():
    verdict = proofs.check("abs(c) <= 8")
    assert not verdict.holds and not verdict.refuted and verdict.populations is None
    assert "not proved" in repr(verdict) and "no populations were found" in repr(verdict)


def test_a_huge_number_of_items_builds_no_population():
    verdict = proofs.check("items < 10**12")
    assert verdict.counterexample["items"] >= 10**12 and verdict.populations is None


@pytest.mark.parametrize("statistic", ["alpha", "spearman"])
def test_what_the_library_prints_can_be_typed_back(statistic):
    for region in REGIONS[statistic]:
        printed = proofs.inequalities(statistic, region.case)
        assert proofs.check(f"{printed} iff case == {region.case!r}", statistic=statistic)


def test_the_statistic_settles_a_shared_case_name():
    claim = "case == '5' implies b < 0 and a + b > 0"
    assert proofs.check(claim).holds
    assert not proofs.check(claim, statistic="spearman").holds


@pytest.mark.parametrize("premise", ["case == '5' and a < 0", "a > 0 and a <= 0", "p > 1", "1 > 2"])
def test_an_impossible_premise_is_pointed_out(premise):
    verdict = proofs.check(f"{premise} implies case == '1'")
    assert verdict.holds and verdict.vacuous and "never true" in repr(verdict)


@pytest.mark.parametrize(
    "claim",
    ["case == '1d' implies abs(b) < 2*sqrt(a*c)", "a == 0 implies b/a == 3", "sqrt(a) >= 0"],
)
def test_a_term_without_a_value_is_never_taken_as_true(claim):
    with pytest.raises(InputError, match=r"no meaning at .* Add this to its premise"):
        proofs.check(claim)


def test_sympy_claims():
    assert proofs.check(sp.Implies((a > 0) & (b > 0), proofs.inequalities("alpha", "2")))
    assert proofs.check(sp.Implies(sp.Eq(a, 0.1), sp.Eq(10 * a, 1)))
    assert proofs.check(sp.Implies(a + b + c > 0, c > 0)).statistic == "spearman"
    positive = sp.Symbol("a", positive=True)
    assert proofs.check(sp.Implies(b > positive, b > 0))
    assert not proofs.check(sp.Implies(b > a, b > 0))


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("", "Cannot read"),
        ("2a > 0", "products with"),
        ("a > 0 # and b > 0", "Cannot read"),
        ("a + b", "Expected a comparison"),
        ("d > 0", "but not d"),
        ("p < 0.1 implies bias > 0 for all p", "Bracket all that it covers"),
        ("for all p: bias > 0 implies b >= 0", "not clear how much"),
        ("1/f > 0 for some p", "no square root or divisor"),
        ("a for all p", "Expected a comparison"),
        ("alpha_v > rho_v", "but not alpha_v"),
        ("var_v > 0 implies c > 0", "but not var_v"),
        ("case == '7'", "no case '7'"),
        ("case == 'two'", "no case 'two'"),
        ("case > 2", "Cannot use 'case'"),
        ("pattern == a", "in quotes"),
        ("a.real > 0", "Cannot use 'a.real'"),
        ("print('x') > 0", "Cannot use"),
        ("a > 0 if b else c > 0", "Cannot use"),
        ("a**b > 0", "power"),
        ("9**9**9 > a", "power"),
        ("((a**9)**9)**9 > 0", "power"),
        ("a < 1e999999999", "Cannot use"),
        ("a > 1j", "Cannot use"),
        ("a > 1/0", "real numbers"),
        ("a > sqrt(-1)", "real numbers"),
        ("a == 1/0", "real numbers"),
        ("a > 0 or " * 200 + "a > 0", "limit"),
        ("(" * 400 + "a > 0" + ")" * 400, "Cannot read"),
        (a == 0, r"Eq\(a, 0\)"),
        (a + b, "SymPy statement"),
        (None, "SymPy statement"),
        (sp.sin(a) < 2, "Cannot decide sin"),
        (sp.Symbol("a", integer=True) > 0, "real numbers"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_claims_are_refused(claim, message):
    with pytest.raises(InputError, match=message):
        proofs.check(claim)


def test_a_hard_claim_stops_at_the_count_of_steps_however_long_it_may_take():
    hard = "a**7*b**3 - c**5*p**4 + b**6*c*p == 1 and a**5*c**4 - b**7*p**2 + a*b*c == 2"
    with pytest.raises(proofs.UndecidedError, match="limit of work"):
        proofs.check(f"{hard} implies (a*b + c*p)**4 + (a - b*c)**6 > p**9", seconds=600)


def test_running_out_of_time_is_no_verdict():
    hard = "a**7*b**3 - c**5*p**4 + b**6*c*p == 1 and a**5*c**4 - b**7*p**2 + a*b*c == 2"
    with pytest.raises(proofs.UndecidedError):
        proofs.check(f"{hard} implies (a*b + c*p)**4 + (a - b*c)**6 > p**9", seconds=0.001)
    with pytest.raises(InputError, match="seconds"):
        proofs.check("a > 0", seconds=0)


WORDS = (
    "a b c p f case pattern 0 1 .5 '2' '+' ( ) + - * / ** < >= == , in not and or implies iff sqrt"
    " & | ~ for all some : lambda is Eq"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=20))
def test_any_text_gives_a_statement_or_a_clear_error(text):
    with contextlib.suppress(InputError):
        assert isinstance(parse_claim(text), sp.logic.boolalg.Boolean)


@given(st.tuples(*[st.integers(-6, 6)] * 3))
def test_the_published_inequalities_agree_with_the_classifier(point):
    values = dict(zip((a, b, c), point, strict=True))
    assert proofs.inequalities("spearman", classify_cubic(*point).case).subs(values)
    assert proofs.inequalities("alpha", classify_quadratic(*point[:2]).case).subs(values)


TERMS = st.sampled_from(["a", "b", "0", "1", "a + b", "-a", "a*b", "b**2", "abs(a)", "a/2 - b"])
TESTS = st.sampled_from(["<", "<=", "==", "!=", ">=", ">"])
COMPARISONS = st.tuples(TERMS, TESTS, TERMS).map(" ".join)


@given(COMPARISONS, st.sampled_from(["and", "or", "and not"]), COMPARISONS, COMPARISONS)
def test_verdicts_agree_with_python_on_the_same_text(first, join, second, consequence):
    verdict = proofs.check(f"{first} {join} {second} implies {consequence}")
    python = f"not ({first} {join} {second}) or {consequence}"
    if verdict.holds:
        grid = [Fraction(n, 2) for n in range(-5, 6)]
        assert all(eval(python, {"a": x, "b": y}) for x, y in product(grid, grid))
    else:
        assert not eval(python, {"a": sp.S.Zero, "b": sp.S.Zero} | verdict.counterexample)


def test_every_call_of_the_solver_is_given_the_time_limit(monkeypatch):
    timed, untimed = [], []
    configure, run = z3.Solver.set, z3.Solver.check

    def configured(solver, **options):
        if "timeout" in options:
            timed.append(solver)
        configure(solver, **options)

    def checked(solver):
        if solver not in timed:
            untimed.append(solver)
        return run(solver)

    monkeypatch.setattr(z3.Solver, "set", configured)
    monkeypatch.setattr(z3.Solver, "check", checked)
    assert proofs.check("alpha_c > alpha_v implies bias > 0").refuted
    assert timed and not untimed
