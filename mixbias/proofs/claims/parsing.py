"""Reading a typed claim. Python's parser builds the tree; nothing in it is ever run."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import reduce

import sympy as sp

from mixbias.errors import InputError
from mixbias.proofs.notation import ForAllShares, for_some_share, varies

MOST_CHARACTERS = 1_000
HIGHEST_POWER = 24
HIGHEST_EXPONENT = 400
EXAMPLE = "a > 0 and b > 0 implies case == '2'"

# `x if word else y` binds more loosely than `or`, and to the right, just as `implies` should.
CONNECTIVES = {"implies": sp.Implies, "iff": sp.Equivalent}
# Likewise `lambda all:` reaches to the right as far as it can, and `is all` ends one comparison.
QUANTIFIERS = {"all": ForAllShares, "every": ForAllShares, "some": for_some_share}
RESPELLINGS = {
    r"\s+": " ",
    r"&&?": " and ",
    r"\|\|?": " or ",
    r"~": " not ",
    r"(^|\(|\b(?:implies|iff|and|or|not)) *[Ff]or (all|every|some) p\b *[:,]?": r"\1 lambda \2:",
    r",? *\bfor (all|every|some) p\b": r" is \1",
    r"\b(implies|iff)\b": r"if \1 else",
    r"(?<![<>=!])=(?!=)": "==",
    r"\^": "**",
    r"^ +": "",
}
ARITHMETIC: dict[type, Callable[..., sp.Basic]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
FUNCTIONS = {"abs": sp.Abs, "Abs": sp.Abs, "sqrt": sp.sqrt}
# How SymPy prints the statements that have no operator.
PRINTED_RELATIONS = {"Eq": ast.Eq, "Ne": ast.NotEq}
PRINTED_CONNECTIVES = {"Implies": sp.Implies, "Equivalent": sp.Equivalent}
LABELLED = ("case", "pattern")


def parse_claim(text: str) -> sp.Basic:
    """Return a typed claim as a SymPy statement, in which `case == '2'` is a Boolean symbol.

    >>> parse_claim("0 < a <= 0.1 implies not case == '3'")
    Implies((a <= 1/10) & (0 < a), ~case == '3')
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The claim is over the limit of {MOST_CHARACTERS:,} characters.")
    source = text.strip()
    for pattern, replacement in RESPELLINGS.items():
        source = re.sub(pattern, replacement, source)
    try:
        if "#" in source:
            raise SyntaxError  # Python would drop the rest of the claim as a comment.
        return _Reader(source).claim()
    except InputError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(
            f"Cannot read {text!r}. Write products with *, put cases in quotes, "
            f"put 'for all p' after what it covers, and follow this form: {EXAMPLE}"
        ) from error


def label_of(symbol: sp.Symbol) -> tuple[str, str | None] | None:
    """Return ("case", "2") for the symbol that stands for `case == '2'`, and None for a number."""
    found = re.fullmatch(r"(case|pattern) == (?:'(.*)'|None)", str(symbol))
    return (found[1], found[2]) if found else None


def _depends_on_share(statement: sp.Basic) -> bool:
    return any(map(varies, statement.free_symbols))


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.unbracketed_quantifier = False

    def claim(self) -> sp.Basic:
        claim = self.statement(ast.parse(self.source, mode="eval").body)
        if self.unbracketed_quantifier and _depends_on_share(claim):
            raise InputError(
                "Part of the claim depends on p but lies outside 'for all p' or 'for some p'. "
                "Bracket all that it covers, as in: (p < 0.1 implies bias > 0) for all p"
            )
        return claim

    def statement(self, node: ast.expr) -> sp.Basic:
        match node:
            case ast.Lambda(args=ast.arguments(args=[ast.arg(arg=word)])) if word in QUANTIFIERS:
                return QUANTIFIERS[word](self.after_quantifier(node.body, word))
            case ast.Compare(ops=[*_, ast.Is()], comparators=[*_, ast.Name(id=word)]) if (
                word in QUANTIFIERS
            ):
                return QUANTIFIERS[word](self.before_quantifier(node))
            case ast.Call(func=ast.Name(id=name), args=[left, right], keywords=[]):
                if name in PRINTED_RELATIONS:
                    return self.statement(ast.Compare(left, [PRINTED_RELATIONS[name]()], [right]))
                if name in PRINTED_CONNECTIVES:
                    return PRINTED_CONNECTIVES[name](self.statement(left), self.statement(right))
            case ast.Constant(value=bool() as value):
                return sp.sympify(value)
            case ast.IfExp(test=ast.Name(id=word)) if word in CONNECTIVES:
                sides = self.statement(node.body), self.statement(node.orelse)
                return CONNECTIVES[word](*sides, evaluate=False)
            case ast.BoolOp():
                join = sp.And if isinstance(node.op, ast.And) else sp.Or
                return join(*map(self.statement, node.values))
            case ast.UnaryOp(op=ast.Not()):
                return sp.Not(self.statement(node.operand))
            case ast.Compare(left=ast.Name(id=name), ops=[test], comparators=[labels]) if (
                name in LABELLED and isinstance(test, ast.Eq | ast.NotEq | ast.In | ast.NotIn)
            ):
                choices = labels.elts if isinstance(labels, ast.Tuple | ast.List) else [labels]
                found = sp.Or(*(self.label(name, choice) for choice in choices))
                return found if isinstance(test, ast.Eq | ast.In) else ~found
            case ast.Compare() if all(type(test) in RELATIONS for test in node.ops):
                terms = [self.number(part, 1) for part in (node.left, *node.comparators)]
                if any(term.has(sp.zoo, sp.nan, sp.I) for term in terms):
                    raise self.refusal(node, "real numbers, and no division by zero")
                tests = (RELATIONS[type(test)] for test in node.ops)
                return reduce(operator.and_, map(sp.Rel, terms[:-1], terms[1:], tests, strict=True))
        raise self.refusal(node, f"a comparison, as in {EXAMPLE}")

    def after_quantifier(self, node: ast.expr, word: str) -> sp.Basic:
        body = self.statement(node)
        if isinstance(node, ast.IfExp) and not _depends_on_share(self.statement(node.orelse)):
            raise InputError(
                f"It is not clear how much of the claim 'for {word} p' covers. Put it after that "
                f"part, as in: (bias > 0 for {word} p) implies b >= 0"
            )
        return body

    def before_quantifier(self, node: ast.Compare) -> sp.Basic:
        if len(node.ops) == 1:
            return self.statement(node.left)
        text = self.source.encode()
        before, after = text[: node.col_offset].rstrip(), text[node.end_col_offset :].lstrip()
        self.unbracketed_quantifier |= not (before.endswith(b"(") and after.startswith(b")"))
        return self.statement(ast.Compare(node.left, node.ops[:-1], node.comparators[:-1]))

    def label(self, name: str, node: ast.expr) -> sp.Symbol:
        match node:
            case ast.Constant(value=None):
                return sp.Symbol(f"{name} == None")
            case ast.Constant(value=str() | int() as value):
                spelt = re.sub(r"[()\s]", "", str(value)).lower()
                return sp.Symbol(f"{name} == '{spelt}'")
        raise self.refusal(node, f"a {name} in quotes")

    def number(self, node: ast.expr, power: int) -> sp.Expr:
        """`power` is the product of the exponents around the node, which bounds the work."""
        match node:
            case ast.Name(id=name) if name not in LABELLED:
                return sp.Symbol(name)
            case ast.Constant(value=value) if type(value) is int:
                return sp.Integer(value)
            case ast.Constant(value=float()):
                typed = Decimal(ast.get_source_segment(self.source, node) or "")
                if abs(typed.adjusted()) <= HIGHEST_EXPONENT:
                    return sp.Rational(*typed.as_integer_ratio())
            case ast.BinOp(op=ast.Pow()):
                exponent = self.number(node.right, 1)
                if not (2 * exponent).is_Integer or power * abs(exponent) > HIGHEST_POWER:
                    raise self.refusal(node, f"a whole or half power up to {HIGHEST_POWER}")
                power *= max(1, int(sp.ceiling(abs(exponent))))
                return self.number(node.left, power) ** exponent
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                sides = self.number(node.left, power), self.number(node.right, power)
                return ARITHMETIC[type(node.op)](*sides)
            case ast.UnaryOp() if type(node.op) in ARITHMETIC:
                return ARITHMETIC[type(node.op)](self.number(node.operand, power))
            case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]) if name in FUNCTIONS:
                return FUNCTIONS[name](self.number(inner, power))
        raise self.refusal(node, "arithmetic with + - * / ** abs() sqrt() on ordinary numbers")

    def refusal(self, node: ast.expr, expected: str) -> InputError:
        typed = re.sub(r"if (implies|iff) else", r"\1", ast.unparse(node))
        typed = re.sub(r"(?:lambda|is) (all|every|some)\b", r"for \1 p", typed)
        return InputError(f"Cannot use {typed!r} in a claim. Expected {expected}.")
