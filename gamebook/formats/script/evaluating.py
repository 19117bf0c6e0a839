"""A script's values as the Book's expressions."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import islice, product
from typing import assert_never

from gamebook.formats.script import terms as m
from gamebook.formats.script import values as v
from gamebook.formats.script.blocks import AnyOtherWord
from gamebook.formats.script.memory import StoryMemory
from gamebook.formats.script.terms import Atom, Cases, Term
from gamebook.formats.script.walking import dice_in, names_read, values_within
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.support import limits

_UNKNOWN: Cases = {Atom.UNKNOWN: e.TRUE}
_TESTS = e.LOGIC | e.COMPARISONS | {"contains", "defined"}


class Evaluation:
    """Works out one value on one page. What it gives holds only after its `rolls` have run.

    `words` are the author's for the value, and are those of any unknown in it.
    """

    def __init__(self, memory: StoryMemory, page: str, value: v.Value, words: str = "") -> None:
        self.memory, self.page, self.value = memory, page, value
        self.rolls: list[s.AnyStatement] = []
        self._words = words
        self._dice_left = dice_in(value)
        self._faces: dict[e.Expr, Sequence[e.Rational]] = {}

    def condition(self) -> e.Expr:
        return self._condition(self.value)

    def cases(self) -> Cases:
        return self._cases(self.value)

    def listed(self, cases: Cases) -> Cases:
        """With a case for each number that it can be. Where they are too many, it is unknown."""
        found: list[tuple[Term, e.Expr]] = []
        for term, guard in cases.items():
            if not isinstance(term, e.Expr) or isinstance(term, e.Number):
                found.append((term, guard))
            elif (numbers := self.numbers(term)) is None:
                found.append((Atom.UNKNOWN, guard))
            else:
                found += [(e.Number(number), guard & e.apply("=", term, number)) for number in numbers]
        return _merged(found)

    def numbers(self, number: e.Expr) -> Sequence[e.Rational] | None:
        """All that it can come to, if they are few."""
        if isinstance(number, e.Number) or e.is_condition(number):
            return [number.value] if isinstance(number, e.Number) else [0, 1]
        if not isinstance(number, e.Op):
            found = self._faces.get(number) or self.memory.numbers(number)
            return found if found is not None and len(found) <= limits.FEW_VALUES else None
        parts = [own for own in map(self.numbers, number.args) if own is not None]
        if number.op == "+" and parts[2:] and len(parts) == len(number.args):
            return _sums(parts)
        if len(parts) < len(number.args) or math.prod(map(len, parts)) > limits.CASES:
            return None
        found = sorted({e.exact(e.OPERATIONS[number.op](*own)) for own in product(*parts)})
        return found if len(found) <= limits.FEW_VALUES else None

    def may_be_negative(self, number: e.Expr) -> bool:
        if (numbers := self.numbers(number)) is not None:
            return any(own < 0 for own in numbers)
        if isinstance(number, e.Op):
            return number.op == "neg" or (all if number.op == "max" else any)(map(self.may_be_negative, number.args))
        return self.memory.may_be_negative(number)

    def _condition(self, value: v.Value) -> e.Expr:
        match value:
            case v.Operation("and" | "or" | "not" as op, operands):
                return e.apply(op, *map(self._condition, operands))
            case v.Operation("!=", operands):
                return ~self._condition(v.Operation("=", operands))
            case v.Operation(op, operands) if op in _TESTS:
                found = self._test(lambda *terms: m.tested(op, *terms), operands)
            case _:
                found = self._test(m.truth, [value])
        return self.memory.unfolded(value, found) if isinstance(found, e.Number) else found

    def _test(self, test: Callable[..., e.Expr | None], operands: Sequence[v.Value]) -> e.Expr:
        unread = [own.words for own in values_within(*operands) if isinstance(own, v.UnreadValue)]
        unknown = e.Unknown(self._words or " and ".join(names_read(*operands) or unread) or "code that was not read")
        rows = _rows([self._cases(own) for own in operands])
        results = [(test(*terms), guard) for terms, guard in rows]
        doubted = e.apply("or", *(guard for result, guard in results if result is None))
        holding = [guard & self.memory.with_visited(result, self.page) for result, guard in results if result]
        if not rows or all(result is None for result, _ in results):
            return unknown
        return e.apply("or", *holding, doubted & unknown)

    def _cases(self, value: v.Value) -> Cases:
        match value:
            case v.Constant():
                return {m.term_of(value): e.TRUE}
            case v.Variable(name):
                return self.memory.cases(name)
            case v.PassageName(is_previous):
                return self.memory.previous(self.page) if is_previous else {self.page: e.TRUE}
            case v.Visits(passage):
                names = self._cases(passage or v.PassageName())
                return _mapped(self.memory.visits, [self.listed(names)])
            case v.Collection(items):
                return _mapped(_bag, [self.listed(self._cases(item)) for item in items])
            case v.RandomPick(options):
                parts = [self._cases(option) for option in options]
                if not 0 < len(parts) <= limits.DIE_SIDES:
                    return _UNKNOWN
                die = self._die(1, len(parts))
                return _under((e.apply("=", die, at), own) for at, own in enumerate(parts, 1))
            case v.RandomNumber(low, high):
                bounds = [self._cases(low), self._cases(high)]
                is_plain = all(len(own) == 1 and all(map(m.is_fixed, own)) for own in bounds)
                return _mapped(self._between, bounds) if is_plain else self._between_any(bounds)
            case v.UnreadValue():
                return {m.TypedWord(value.excluded): e.TRUE} if isinstance(value, AnyOtherWord) else _UNKNOWN
            case v.Operation():
                return self._operation(value)
            case v.OwnOperation(rule, operands):
                return self._own_operation(rule, [self._cases(own) for own in operands])
            case _:
                assert_never(value)

    def _operation(self, value: v.Operation) -> Cases:
        op = value.operator
        if op in _TESTS:
            return m.cases_of(self._condition(value))
        if op == "if":
            test = m.cases_of(self._condition(value.operands[0]))
            arms = {Atom.TRUE: self._cases(value.operands[1]), Atom.FALSE: self._cases(value.operands[2])}
            return _under((guard, arms.get(term, _UNKNOWN)) for term, guard in test.items())  # type: ignore[arg-type]

        def combined(*parts: Cases) -> Cases:
            if op == "+" and any(isinstance(term, str) for own in parts for term in own):
                is_joined = any(all(not isinstance(term, e.Expr) for term in own) for own in parts)
                parts = tuple(map(self.listed, parts)) if is_joined else parts
            elif op in ("/", "%"):
                parts = parts[0], self.listed(parts[1])
            return _mapped(lambda *terms: m.computed(op, *terms), parts)

        first, *rest = map(self._cases, value.operands)
        found = reduce(combined, rest, first) if rest else combined(first)
        return _UNKNOWN if op in ("%", "abs") and _is_large(found) else found

    def _own_operation(self, rule: Callable[..., Cases], parts: list[Cases]) -> Cases:
        """What the rule cannot tell of a number at large, it may of each number that it can be."""
        found = _under((guard, rule(*terms)) for terms, guard in _rows(parts))
        for at in reversed(range(len(parts))):
            if Atom.UNKNOWN in found and (numbered := self.listed(parts[at])) != parts[at]:
                parts[at] = parts[at] if Atom.UNKNOWN in numbered else numbered
                found = _under((guard, rule(*terms)) for terms, guard in _rows(parts))
        return _UNKNOWN if _is_large(found) else found

    def _between(self, low: Term, high: Term) -> Term:
        match low, high:
            case e.Number(int(least)), e.Number(int(most)) if 0 <= most - least < limits.DIE_SIDES:
                return self._die(max(least, 0), most - least + 1) + min(least, 0)
        return Atom.UNKNOWN

    def _between_any(self, bounds: list[Cases]) -> Cases:
        """Between bounds that vary: a throw of its own for each pair that they can be."""
        kept = self.memory.counter(f"random number {self._dice_left}")
        self._dice_left -= 1
        faces: set[int] = set()
        found: list[tuple[Term, e.Expr]] = []
        for terms, guard in _rows([self.listed(own) for own in bounds], limits.FEW_VALUES):
            match terms:
                case [e.Number(int(least)), e.Number(int(most))] if 0 <= least <= most < limits.DIE_SIDES:
                    throw = s.Change(kept, "=", e.Dice(1, e.Number(most - least + 1)) + (least - 1))
                    self.rolls.append(throw if guard == e.TRUE else s.If(guard, (throw,), column=s.MADE_UP))
                    faces.update(range(least, most + 1))
                    found.append((kept, guard))
                case _:
                    found.append((Atom.UNKNOWN, guard))
        self._faces[kept] = sorted(faces)
        return _merged(found)

    def _die(self, least: int, sides: int) -> e.Expr:
        """The last that is thrown is the `roll`, and each before it is kept in a counter."""
        self._dice_left -= 1
        self.rolls.append(s.Roll(e.Dice(1, e.Number(sides)) + (least - 1)))
        die: e.Expr = e.Word("roll")
        if self._dice_left:
            kept = self.memory.counter(f"die {self._dice_left}")
            self.rolls.append(s.Change(kept, "=", die))
            die = kept
        self._faces[die] = range(least, least + sides)
        return die


def _is_large(cases: Cases) -> bool:
    """An operator may use its operands several times, so that what it gives would grow without bound."""
    counts = [count for term in cases if isinstance(term, m.Bag) for _, count in term.counts]
    expressions = [*cases.values(), *counts, *(term for term in cases if isinstance(term, e.Expr))]
    return any(islice((True for own in expressions for _ in e.walk(own)), limits.CASES, None))


def _sums(parts: list[Sequence[e.Rational]]) -> list[e.Rational] | None:
    totals: set[e.Rational] = {0}
    for part in parts:
        if len(totals := {e.exact(total + own) for total in totals for own in part}) > limits.FEW_VALUES:
            return None
    return sorted(totals)


def _bag(*items: Term) -> Term:
    if not all(map(m.is_fixed, items)):
        return Atom.UNKNOWN
    return m.Bag(tuple((item, e.Number(items.count(item))) for item in dict.fromkeys(items)))


def _rows(parts: Sequence[Cases], most: int = limits.CASES) -> list[tuple[Sequence[Term], e.Expr]]:
    """Each way to take one case of each part, with its guard. If they are too many, all are unknown."""
    if math.prod(map(len, parts)) > most:
        return [([Atom.UNKNOWN] * len(parts), e.TRUE)]
    rows = product(*(own.items() for own in parts))
    return [([term for term, _ in row], e.apply("and", *(guard for _, guard in row))) for row in rows]


def _mapped(function: Callable[..., Term], parts: Sequence[Cases]) -> Cases:
    return _merged((function(*terms), guard) for terms, guard in _rows(parts))


def _under(parts: Iterable[tuple[e.Expr, Cases]]) -> Cases:
    return _merged((term, condition & guard) for condition, cases in parts for term, guard in cases.items())


def _merged(cases: Iterable[tuple[Term, e.Expr]]) -> Cases:
    guards: dict[Term, list[e.Expr]] = {}
    for term, guard in cases:
        if guard != e.FALSE:
            guards.setdefault(term, []).append(guard)
    return {term: e.apply("or", *own) if len(guards) > 1 else e.TRUE for term, own in guards.items()}
