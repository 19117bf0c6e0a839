"""Constant folding."""

from collections.abc import Callable
from dataclasses import replace

from gamebook.formats.script import values as v
from gamebook.formats.script.terms import Atom, Bag, Term, term_of
from gamebook.model import expressions as e

TRUE, FALSE = v.Constant(True), v.Constant(False)


def is_constant(value: v.Value) -> bool:
    return isinstance(value, v.Constant) or (isinstance(value, v.Collection) and all(map(is_constant, value.items)))


def folded(value: v.Value, variable: Callable[[str], v.Value]) -> v.Value:
    """The value with each variable replaced, and worked out as far as its constants allow."""
    match value:
        case v.Variable(name):
            return variable(name)
        case v.RandomNumber(low, high):
            return v.RandomNumber(folded(low, variable), folded(high, variable))
        case v.Operation(operator, operands):
            return operation(operator, *(folded(own, variable) for own in operands))
        case v.OwnOperation(rule, operands):
            operands = tuple(folded(own, variable) for own in operands)
            if all(map(is_constant, operands)):
                terms = [term for term, guard in rule(*map(_term, operands)).items() if guard == e.TRUE]
                if terms and (constant := _constant(terms[0])):
                    return constant
            return replace(value, operands=operands)
    return value


def operation(operator: v.Operator, *operands: v.Value) -> v.Value:
    """The operands of logic, and the first of an `if`, must be true or false."""
    if operator in ("and", "or"):
        neutral = v.Constant(operator == "and")
        kept = tuple(own for own in operands if own != neutral)
        if (deciding := v.Constant(operator == "or")) in kept:
            return deciding
        return v.Operation(operator, kept) if kept[1:] else kept[0] if kept else neutral
    if isinstance(first := operands[0], v.Constant) and operator in ("not", "if"):
        return v.Constant(not first.value) if operator == "not" else operands[1 if first.value else 2]
    return v.Operation(operator, operands)


def _term(value: v.Value) -> Term:
    if isinstance(value, v.Collection):
        return Bag(tuple((_term(item), e.TRUE) for item in value.items))
    assert isinstance(value, v.Constant)
    return term_of(value)


def _constant(term: Term) -> v.Value | None:
    if isinstance(term, Bag):
        return v.Collection(tuple(v.Constant(item) for item, _ in term.counts if isinstance(item, str)))
    if isinstance(term, str | e.Number):
        return v.Constant(term if isinstance(term, str) else term.value)
    return TRUE if term is Atom.TRUE else FALSE if term is Atom.FALSE else None
