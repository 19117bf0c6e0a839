"""Harlowe's expressions as the script's values."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import cast

from gamebook.formats.script.values import (
    Collection,
    Constant,
    Operation,
    Operator,
    PassageName,
    RandomNumber,
    RandomPick,
    UnreadValue,
    Value,
    Variable,
    Visits,
)
from gamebook.formats.twine.harlowe.macros import ARRAYS
from gamebook.formats.twine.harlowe.survey import COMPARISON, HarloweSurvey, bare, name_of
from gamebook.formats.twine.harlowe.syntax import CodeTerm
from gamebook.formats.twine.harlowe.unread import VARIABLE
from gamebook.formats.twine.javascript.tokens import shortened

TRUE, FALSE = Constant(True), Constant(False)
MOST_ITEMS = 100  # of a range that is written out; a longer one is unknown
_CASES: dict[str, Callable[[str], str]] = {"lowercase": str.lower, "uppercase": str.upper, "trimmed": str.strip}
_OF_TYPED_WORDS = (*_CASES, "upperfirst", "lowerfirst", "str", "string", "text")


def operation(operator: str, *operands: Value) -> Value:
    return Operation(cast(Operator, operator), operands)


def negated(value: Value) -> Value:
    return Constant(not value.value) if isinstance(value, Constant) else operation("not", value)


def joined(operator: str, values: Sequence[Value]) -> Value:
    """With "and" or "or", as a balanced tree."""
    neutral = Constant(operator == "and")
    if negated(neutral) in values:
        return negated(neutral)
    if len(left := [value for value in values if value != neutral]) < 2:
        return left[0] if left else neutral
    return operation(operator, joined(operator, left[: len(left) // 2]), joined(operator, left[len(left) // 2 :]))


def unread_value(term: CodeTerm) -> UnreadValue:
    return UnreadValue(shortened(term.source), tuple(dict.fromkeys(VARIABLE.findall(term.source))))


def typed(term: CodeTerm) -> str:
    """ "word" or "number" if it is what the player types, or else ""."""
    if term.is_call("num", "number") and term.parts:
        return "number" if typed(term.parts[0]) else ""
    if term.is_call(*_OF_TYPED_WORDS) and len(term.parts) == 1:
        return typed(term.parts[0])
    return "word" if term.is_call("prompt") else ""


class HarloweExpressions:
    """`here` is the present passage, if it is known. `bound` has the items that the variables of loops stand for.

    `keep` works out a question, or a value, ahead of the expression, and gives the variable that holds it.
    """

    def __init__(
        self, survey: HarloweSurvey, here: str | None, keep: Callable[[CodeTerm, Value | None], Value]
    ) -> None:
        self.survey, self.here, self.keep = survey, here, keep
        self.bound: dict[str, CodeTerm] = {}
        self._it: CodeTerm | None = None
        self._thrown: dict[CodeTerm, Value] | None = None

    def value(self, term: CodeTerm, it: CodeTerm | None = None) -> Value:
        self._it = it
        self._thrown = {} if any(part.is_operator("and", "or") for part in term.walk()) else None
        return self._value(term)

    def items(self, terms: Sequence[CodeTerm]) -> list[CodeTerm] | None:
        """With the arrays that are spread written out, if those never change."""
        items: list[CodeTerm] = []
        for term in terms:
            if not term.is_operator("..."):
                items.append(term)
                continue
            array = self.survey.only(term.parts[0])
            ends = [int(end.text) for end in array.parts if end.kind == "number" and end.text.isdecimal()]
            is_fixed = not name_of(term.parts[0]) or all(item.kind in ("string", "number") for item in array.parts)
            if array.is_call("range") and len(ends) == 2 and abs(ends[0] - ends[1]) < MOST_ITEMS:
                items += [CodeTerm("number", str(n), str(n)) for n in range(min(ends), max(ends) + 1)]
            elif array.is_call("a", "array") and is_fixed and (inner := self.items(array.parts)) is not None:
                items += inner
            else:
                return None
        return items

    def meant(self, term: CodeTerm) -> CodeTerm:
        """With “it” and the variables of loops put in."""
        term = bare(term)
        if term.kind == "word" and term.text.lower() == "it" and self._it:
            return self._it
        if term.is_operator("'s") and (parts := tuple(map(self.meant, term.parts))) != term.parts:
            return CodeTerm(term.kind, term.text, term.source, parts)
        return self.bound.get(term.text, term) if term.kind == "variable" else term

    def _value(self, term: CodeTerm) -> Value:
        term = self.meant(term)
        if name := name_of(term):
            return Variable(name)
        if term.kind == "string":
            return Constant(term.text)
        if term.kind == "number":
            number = Fraction(term.text)
            return Constant(int(number) if number.denominator == 1 else number)
        if term.kind == "word":
            known: dict[str, Value] = {"true": TRUE, "false": FALSE, "visits": Visits(None), "visit": Visits(None)}
            return known.get(term.text.lower()) or unread_value(term)
        found = self._call(term) if term.kind == "call" else self._operator(term) if term.parts else None
        if self._thrown is not None and isinstance(found, RandomPick | RandomNumber):  # it may be compared twice
            found = self._thrown[term] = self._thrown.get(term) or self.keep(term, found)
        return found or unread_value(term)

    def _operator(self, term: CodeTerm) -> Value | None:
        first, last = term.parts[0], term.parts[-1]
        if term.kind == "elided":
            return self._comparison(term.text, self._it, last) if self._it else None
        if term.kind == "unary":
            if term.text == "-":
                return operation("neg", self._value(first))
            return negated(self._value(first)) if term.text == "not" else None
        if term.text in ("and", "or"):
            return operation(term.text, self._side(first, last, is_first=True), self._side(last, first, is_first=False))
        if COMPARISON.match(term.text):
            return self._comparison(term.text, first, last)
        if term.text == "'s":
            return self._field(first, last)
        return operation(term.text, self._value(first), self._value(last)) if term.text in "+-*/%" else None

    def _side(self, side: CodeTerm, other: CodeTerm, is_first: bool) -> Value:
        """A side of "and" or "or" that is no boolean borrows the other's comparison: $a is 1 or 2."""
        if (kinds := self.survey.kinds_of(side)) and "boolean" not in kinds:
            waiting = [other]
            while waiting:
                near = waiting.pop()
                if near.is_operator("and", "or"):
                    waiting += near.parts
                elif near.kind == "binary" and COMPARISON.match(near.text):
                    left, right = (side, near.parts[1]) if is_first else (near.parts[0], side)
                    return self._comparison(near.text, left, right) or unread_value(side)
        return self._value(side)

    def _comparison(self, operator: str, left: CodeTerm, right: CodeTerm) -> Value | None:
        left, right = self.meant(left), self.meant(right)
        subject = None if any(part.source.lower() == "it" for part in left.walk()) else left
        self._it = self._it or subject
        is_negated = "not" in operator
        operator = re.sub(r"\b(is|not|does)\b| ", "", operator) or "="
        for side, term in enumerate((left, right)):
            if term.is_operator("'s") and (every := term.parts[1].text.lower()) in ("any", "some", "all"):
                if (items := self.items([CodeTerm("unary", "...", "", term.parts[:1])])) is None:
                    return None
                tests = [self._compared(operator, *((left, item) if side else (item, right))) for item in items]
                known = [negated(test) if is_negated else test for test in tests if test]
                return joined("and" if every == "all" else "or", known) if all(tests) else None
        found = self._compared(operator, left, right)
        self._it = subject
        return negated(found) if found and is_negated else found

    def _compared(self, operator: str, left: CodeTerm, right: CodeTerm) -> Value | None:
        if operator in ("in", "contain", "contains"):
            return self._contains(right, left) if operator == "in" else self._contains(left, right)
        if operator in ("=", "<", "<=", ">", ">="):
            return operation(operator, self._value(left), self._value(right))
        return None

    def _contains(self, whole: CodeTerm, part: CodeTerm) -> Value | None:
        item = self._value(part)
        if whole.is_call("history") and not whole.parts:
            return self._visited_before(item)
        if _is_of_passage(whole, "tags") and part.kind == "string":
            return joined("or", [self._is_here(Constant(name)) for name in self.survey.tagged(part.text)])
        kinds = self.survey.kinds_of(whole)
        if "datamap" in kinds and (name := name_of(whole)) and (key := self.meant(part)).kind == "string":
            return operation("defined", Variable(f"{name}.{key.text}"))
        if "datamap" in kinds or ("string" in kinds and "array" not in kinds):
            return None
        return operation("contains", self._value(whole), item)

    def _is_here(self, name: Value) -> Value:
        if self.here is not None and isinstance(name, Constant):
            return Constant(name.value == self.here)
        return operation("=", PassageName(), name)

    def _visited_before(self, name: Value) -> Value:
        """The history leaves out the present visit."""
        once, twice = (operation(">", Visits(name), Constant(times)) for times in (0, 1))
        is_here = self._is_here(name)
        if isinstance(is_here, Constant):
            return twice if is_here.value else once
        return operation("or", twice, operation("and", once, negated(is_here)))

    def _field(self, owner: CodeTerm, key: CodeTerm) -> Value | None:
        word = key.text.lower() if key.kind in ("word", "string") else ""
        if owner.is_call("history"):
            return PassageName(is_previous=True) if word == "last" and not owner.parts else None
        if owner.is_call("passage") and not owner.parts and word == "name":
            return PassageName() if self.here is None else Constant(self.here)
        if word == "length" and "array" in self.survey.kinds_of(owner):
            return operation("length", self._value(owner))
        if word == "random":
            return self._call(CodeTerm("call", "either", "", (CodeTerm("unary", "...", "", (owner,)),)))
        if owner.is_call("shuffled") and word in ("1st", "last"):
            return self._call(CodeTerm("call", "either", "", owner.parts))
        return None

    def _call(self, call: CodeTerm) -> Value | None:
        name = call.text
        if name == "confirm" or typed(call):
            return self.keep(call, None)
        if (terms := self.items(call.parts)) is None or any(term.kind == "unparsed" for term in terms):
            return None
        if name == "count" and len(terms) == 2 and terms[0].is_call("history") and not terms[0].parts:
            passage = self._value(terms[1])
            if isinstance(is_here := self._is_here(passage), Constant):
                return operation("-", Visits(passage), Constant(1)) if is_here.value else Visits(passage)
            return operation("-", Visits(passage), operation("if", is_here, Constant(1), Constant(0)))
        values = tuple(map(self._value, terms))
        if name in ARRAYS or name in ("shuffled", "sorted"):
            return Collection(values)
        if not values:
            return None
        if name == "either":
            return RandomPick(values)
        if name == "random" and len(values) <= 2:
            low, high = (Constant(0), *values)[-2:]
            if all(term.kind == "number" for term in terms) and float(terms[0].text) > float(terms[-1].text):
                low, high = high, low
            return RandomNumber(low, high)
        if name == "visited" and not terms[0].is_operator("where"):
            return operation(">", Visits(values[0]), Constant(0))
        if name == "cond" and len(values) % 2 and len(values) < MOST_ITEMS:
            result = values[-1]
            for place in range(len(values) - 3, -1, -2):
                result = operation("if", values[place], values[place + 1], result)
            return result
        if name in ("min", "max") or (name in ("abs", "floor", "ceil", "round") and len(values) == 1):
            return operation(name, *values) if len(values) > 1 or name not in ("min", "max") else values[0]
        return values[0] if name in _CASES and self._is_typed(terms[0], _CASES[name]) else None

    def _is_typed(self, term: CodeTerm, change: Callable[[str], str]) -> bool:
        """Whether the change adds nothing, since the player could as well have typed its result."""
        stored = self.survey.stored.get(name_of(term) or "", ())
        return bool(stored) and all(
            typed(value) or value.is_operator("bind") or (value.kind == "string" and change(value.text) == value.text)
            for value in stored
        )


def _is_of_passage(term: CodeTerm, key: str) -> bool:
    return (
        term.is_operator("'s")
        and term.parts[0].is_call("passage")
        and not term.parts[0].parts
        and (term.parts[1].text == key)
    )
