"""The arithmetic of the rules, such as "[RANDOM] + 5 > [ENDURANCE]". It is parsed, and never run."""

import ast
import re
from collections.abc import Callable
from fractions import Fraction

from gamebook.model import expressions as e
from gamebook.model.simplifying import simplified

_LONGEST, _LARGEST = 600, 10**6
_MOST_REMAINDERS = 4  # each doubles the size of a formula
_LARGEST_REPEATED = 200  # parts of a value that is written twice; a chain of choices would double at each
_KEYWORD = re.compile(r"\[([A-Z][A-Z0-9-]*)\]")
_AS_PYTHON = [(r"&&", " and "), (r"\|\|", " or "), (r"([!=]=)=", r"\1"), (r"!(?!=)", " not "), (r"Math\.", "")]
_AS_PYTHON += [(r"\A([^?]*)\?([^:]*):(.*)\Z", r"(\2) if (\1) else (\3)")]
_OPERATIONS: dict[type[ast.AST], str] = {ast.And: "and", ast.Or: "or", ast.Not: "not", ast.USub: "neg", ast.UAdd: "+"}
_OPERATIONS |= {ast.Add: "+", ast.Mult: "*", ast.Eq: "=", ast.NotEq: "!="}
_OPERATIONS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


class Unreadable(Exception):
    """A rule that cannot be put into the format. Its message says what the rule is about."""


def formula(text: str, value_of: Callable[[str], e.Expr]) -> e.Expr:
    """`value_of` gives what a keyword stands for."""
    python = _KEYWORD.sub(lambda found: found[1].replace("-", "_"), " ".join(text.split()))
    for java, own in _AS_PYTHON:
        python = re.sub(java, own, python)

    def read(node: ast.expr) -> e.Expr:
        match node:
            case ast.Constant(int(number) | float(number)) if abs(number) <= _LARGEST:
                return e.as_expr(Fraction(str(number)))
            case ast.Name(name) if name.isupper():
                return value_of(name.replace("_", "-"))
            case ast.BoolOp(op, operands):
                return e.apply(_OPERATIONS[type(op)], *[as_condition(read(operand)) for operand in operands])
            case ast.UnaryOp(ast.Not(), operand):
                return ~as_condition(read(operand))
            case ast.UnaryOp(op, operand):
                return e.apply(_OPERATIONS[type(op)], read(operand))
            case ast.BinOp(left, ast.Sub(), right):
                return read(left) - read(right)
            case ast.BinOp(left, ast.Div(), right):
                return read(left) * _inverse(read(right))
            case ast.BinOp(left, ast.Mod(), right):
                return read(left) - read(right) * e.apply("floor", read(left) * _inverse(read(right)))
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return e.apply(_OPERATIONS[type(operator)], read(left), read(right))
            case ast.Call(ast.Name("max" | "min" as name), [_, _, *_] as args, []):
                return e.apply(name, *map(read, args))
            case ast.IfExp(test, yes, no):
                return either(as_condition(read(test)), read(yes), read(no))
        raise SyntaxError

    try:
        if len(text) > _LONGEST or text.count("%") > _MOST_REMAINDERS:
            raise SyntaxError
        return simplified(read(ast.parse(python.strip(), mode="eval").body))
    except (SyntaxError, KeyError, ValueError, RecursionError):
        raise Unreadable(f"the formula {text[:_LONGEST]}") from None


def _inverse(divisor: e.Expr) -> e.Expr:
    if simplified(divisor) == e.FALSE:
        raise ValueError
    return e.apply("inv", divisor)


def as_condition(value: e.Expr) -> e.Expr:
    return value if e.is_condition(value) else e.apply("!=", value, 0)


def either(condition: e.Expr, yes: e.Expr, no: e.Expr) -> e.Expr:
    """A number: `yes` where the condition holds, and `no` where not."""
    if isinstance(condition, e.Number) or yes == no:
        return yes if condition != e.FALSE else no
    if isinstance(condition, e.Op) and condition.op in ("<", "<=", ">", ">=") and {yes, no} == set(condition.args):
        return e.apply("max" if (yes == condition.args[0]) == (">" in condition.op) else "min", yes, no)
    if len(list(e.walk(no))) > _LARGEST_REPEATED:
        return times(no, 1 - condition) + times(yes, condition)
    return no + times(yes - no, condition)


def times(value: e.Expr, factor: e.Expr) -> e.Expr:
    if e.FALSE in (value, factor):
        return e.FALSE
    return factor if value == e.TRUE else value if factor == e.TRUE else value * factor
