import math
import operator
import random
from fractions import Fraction
from itertools import product

import pytest

from gamebook.model import expressions as e
from gamebook.model.simplifying import as_written, simplified

FLAGS, GOLD = [e.Flag(name) for name in "abc"], e.Count("gold")
COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
MEANING = COMPARE | {"not": operator.not_, "neg": operator.neg, "min": min, "max": max, "inv": lambda x: Fraction(1, x)}
MEANING |= {"+": lambda *x: sum(x), "*": lambda *x: math.prod(x), "and": lambda *x: all(x), "or": lambda *x: any(x)}
SHEETS = [dict(zip([*FLAGS, GOLD], own, strict=True)) for own in product((0, 1), (0, 1), (0, 1), (0, 1, 3))]


def value(expr, sheet):
    if isinstance(expr, e.Op):
        return MEANING[expr.op](*(value(arg, sheet) for arg in expr.args))
    return expr.value if isinstance(expr, e.Number) else sheet[expr]


def number(rng, depth):
    if not depth or rng.random() < 0.3:
        return rng.choice([GOLD, condition(rng, 0), e.Number(rng.choice([-2, -1, 0, 1, 3, Fraction(-1, 3)]))])
    op = rng.choice(["+", "+", "*", "neg", "min", "max"])
    return e.Op(op, tuple(number(rng, depth - 1) for _ in range(1 if op == "neg" else rng.randint(2, 3))))


def condition(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice([*FLAGS, *FLAGS, e.Op(rng.choice(list(COMPARE)), (GOLD, e.TRUE)), e.TRUE, e.FALSE])
    op = rng.choice(["and", "or", "and", "or", "not", rng.choice(list(COMPARE))])
    if op in COMPARE:
        return e.Op(op, (number(rng, depth - 1), number(rng, depth - 1)))
    return e.Op(op, tuple(condition(rng, depth - 1) for _ in range(1 if op == "not" else rng.randint(2, 3))))


@pytest.mark.parametrize("make", [number, condition])
def test_simplifying_keeps_the_value(make):
    for seed in range(600):
        expr = make(random.Random(seed), 3)
        plain, given = as_written(simplified(expr)), simplified(expr, {FLAGS[0]: e.TRUE})
        for sheet in SHEETS:
            assert value(plain, sheet) == value(expr, sheet), seed
            assert not sheet[FLAGS[0]] or value(given, sheet) == value(expr, sheet), seed


def test_an_unknown_may_be_either_each_time():
    unknown = e.Unknown("wet")
    assert e.unknowns(simplified(e.Op("and", (unknown, e.Op("not", (unknown,))))))
