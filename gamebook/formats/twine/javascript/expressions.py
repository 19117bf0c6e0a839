"""Translates expressions into the script's values."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from gamebook.formats.script.tree import Include, Line, Placed, When
from gamebook.formats.script.values import (
    Collection,
    Constant,
    Operator,
    PassageName,
    RandomNumber,
    RandomPick,
    UnreadValue,
    Value,
    Variable,
)
from gamebook.formats.twine.javascript.calls import LOOKUPS, function_value, joined, method_value, operation
from gamebook.formats.twine.javascript.context import CodeContext
from gamebook.formats.twine.javascript.syntax import CodeNode, parsed, parts, word
from gamebook.formats.twine.javascript.tokens import unquoted

_P = TypeVar("_P", bound=Placed)
OPERATORS: dict[str, Operator] = {
    **dict.fromkeys(("==", "===", "is", "eq"), "="),
    **dict.fromkeys(("!=", "!==", "isnot", "neq"), "!="),
    "<": "<",
    "lt": "<",
    "<=": "<=",
    "lte": "<=",
    ">": ">",
    "gt": ">",
    ">=": ">=",
    "gte": ">=",
    "+": "+",
    "-": "-",
    "*": "*",
    "/": "/",
    "%": "%",
    "&&": "and",
    "and": "and",
    "||": "or",
    "or": "or",
}
_STORES = {"State.variables": "$", "State.active.variables": "$", "state.active.variables": "$", "State.temporary": "_"}
_STORE_CALLS = {"variables": "$", "temporary": "_"}
# The field that stands for an object itself, which holds once the object is made.
IS_MADE = ".{}"


def placed(line: _P, place: Placed) -> _P:
    return replace(line, file=place.file, line=place.line, column=place.column)


class Expressions:
    """Reads code at one place. `lines` gathers what it does. `bound` gives names, such as a widget's arguments."""

    def __init__(self, context: CodeContext, place: Placed, bound: Mapping[str, Value] | None = None) -> None:
        self.context, self.place, self.bound = context, place, dict(bound or {})
        self.lines: list[Line] = []
        self.code = ""

    def evaluate(self, code: str, is_condition: bool = False) -> Value:
        """Raises CodeSyntaxError."""
        self.code = code
        if (tree := parsed(code, "sequence")) is None:
            return self.unread(code)
        return self.condition(tree) if is_condition else self.value(tree)

    def add(self, line: Line) -> None:
        self.lines.append(placed(line, self.place))

    def source(self, node: CodeNode) -> str:
        return self.code[node.meta.start_pos : node.meta.end_pos]

    def unread(self, code: str, words: str = "") -> UnreadValue:
        """Notes all that the code may do."""
        scan = self.context.scan(code)
        line = scan.unread(words or code, self.place)
        if any(name.partition(".")[0] in self.bound for name in line.writes):
            handed = [value.name for value in self.bound.values() if isinstance(value, Variable)]
            line = replace(line, writes=(*line.writes, *(name for name in handed if name in self.context.holders)))
        if line.writes or line.targets or line.leads_anywhere:
            self.lines.append(line)
        value = UnreadValue(line.words, line.reads)
        for name in sorted(scan.shows | (scan.names if scan.shows_any else set())):
            self.add(When(value, (placed(Include(Constant(name)), self.place),), words=line.words))
        return value

    def path(self, node: CodeNode) -> str:
        """The name with its fixed fields, as "$bag.rope" or "Math.floor"; "" if the node is no such thing."""
        inner = parts(node)
        if node.data == "name":
            name = word(node)
        elif node.data == "call" and len(inner) == 1:
            return _STORE_CALLS.get(self.path(inner[0]), "")
        elif node.data in ("field", "index") and (owner := self.path(inner[0])):
            if not (field := word(node) if node.data == "field" else self._key(owner, inner[1])):
                return ""
            name = owner + field if owner in ("$", "_") else f"{owner}.{field}"
        else:
            return ""
        bound = self.bound.get(name := name.removeprefix("SugarCube."))
        return bound.name if isinstance(bound, Variable) else _STORES.get(name, name)

    def _key(self, owner: str, node: CodeNode) -> str:
        key = self.value(node) if node.data in ("number", "string") else self.bound.get(self.path(node))
        is_fixed = isinstance(key, Constant) and (isinstance(key.value, str) or f"{owner}.length" in self.bound)
        return str(key.value) if isinstance(key, Constant) and is_fixed else ""

    def variable(self, node: CodeNode) -> str:
        """The story's variable that the node names, or ""."""
        name = self.path(node)
        root = name.partition(".")[0]
        is_ours = (root[:1] in ("$", "_") and len(root) > 1) or root in self.context.bare
        return name if is_ours and not name.endswith(".length") and root not in self.bound else ""

    def condition(self, node: CodeNode) -> Value:
        inner = parts(node)
        if node.data == "binary" and (operator := OPERATORS.get(word(inner[1]))) in ("and", "or"):
            return operation(operator, self.condition(inner[0]), self.condition(inner[2]))
        if (name := self.variable(node)) in self.context.objects:
            return Variable(name + IS_MADE)
        if name in self.context.holders:
            return operation("defined", Variable(name))
        return self.value(node)

    def value(self, node: CodeNode) -> Value:
        known = self._known(node)
        return self.unread(self.source(node)) if known is None else known

    def _known(self, node: CodeNode) -> Value | None:
        inner = parts(node)
        match node.data:
            case "number":
                number = Fraction(word(node))
                return Constant(int(number) if number.denominator == 1 else number)
            case "string":
                return None if word(node)[0] == "`" and "${" in word(node) else Constant(unquoted(word(node)))
            case "array":
                return Collection(tuple(map(self.value, inner)))
            case "name" | "field" | "index":
                return self._named(node)
            case "choose":
                return operation("if", self.condition(inner[0]), self.value(inner[1]), self.value(inner[2]))
            case "prefix":
                return self._prefixed(word(inner[0]), inner[1])
            case "binary":
                return self._binary(inner[0], word(inner[1]), inner[2])
            case "call":
                return self._called(inner[0], inner[1:])
        return None

    def _named(self, node: CodeNode) -> Value | None:
        path = self.path(node)
        if path in self.bound or path in LOOKUPS:
            return self.bound.get(path) or LOOKUPS[path]
        if name := self.variable(node):
            return UnreadValue(name, (name,)) if name in self.context.objects else Variable(name)
        owner, _, field = path.rpartition(".")
        if field.isdigit() and f"{owner}.length" in self.bound:
            return Constant(None)
        return (
            operation("length", self.value(parts(node)[0])) if node.data == "field" and word(node) == "length" else None
        )

    def _defined(self, node: CodeNode) -> Value:
        name = self.variable(node)
        return operation("defined", Variable(name + IS_MADE) if name in self.context.objects else self.value(node))

    def _prefixed(self, sign: str, node: CodeNode) -> Value | None:
        if sign in ("!", "not"):
            return operation("not", self.condition(node))
        if sign in ("def", "ndef"):
            return self._defined(node) if sign == "def" else operation("not", self._defined(node))
        if sign not in ("-", "+"):
            return None
        value = self.value(node)
        if isinstance(value, Constant) and isinstance(value.value, int | Fraction):
            return Constant(-value.value if sign == "-" else +value.value)
        return operation("neg", value if sign == "-" else operation("neg", value))

    def _binary(self, left: CodeNode, sign: str, right: CodeNode) -> Value | None:
        if self.context.has_is_not and sign == "is" and right.data == "prefix" and word(parts(right)[0]) == "not":
            sign, right = "isnot", parts(right)[1]
        operator = OPERATORS.get(sign)
        if sign == "??":
            return operation("if", self._defined(left), self.value(left), self.value(right))
        if operator is None:
            return None
        if operator in ("=", "!=") and left.data == "prefix" and word(parts(left)[0]) == "typeof":
            if unquoted(word(right)) != "undefined":
                return None
            return self._prefixed("ndef" if operator == "=" else "def", parts(left)[1])
        other = self.value(right)
        if left.data == "call" and (special := self._compared_call(parts(left), operator, other)):
            return special
        one = self.value(left)
        if operator in ("and", "or") and isinstance(one, Variable):  # JavaScript gives an operand, not a boolean
            return operation("if", one, *((other, one) if operator == "and" else (one, other)))
        if operator == "+" and (texts := (text_of(one), text_of(other))) and None not in texts:
            is_joined = any(isinstance(v, Constant) and isinstance(v.value, str) for v in (one, other))
            return Constant(f"{texts[0]}{texts[1]}") if is_joined else operation("+", one, other)
        return operation(operator, one, other)

    def _compared_call(self, call: list[CodeNode], operator: Operator, other: Value) -> Value | None:
        """The idioms `Math.random() < 0.3` and `list.indexOf(item) != -1`."""
        if not isinstance(other, Constant) or not isinstance(bound := other.value, int | Fraction):
            return None
        if self._is_random(call) and operator in ("<", "<=", ">", ">=") and 0 < bound < 1 and bound.denominator <= 100:
            below = operator.startswith("<")
            return RandomPick(tuple(Constant((n < bound.numerator) == below) for n in range(bound.denominator)))
        holds = {("!=", -1): True, (">", -1): True, (">=", 0): True, ("=", -1): False, ("<", 0): False}
        if call[0].data == "field" and word(call[0]) == "indexOf" and len(call) == 2 and (operator, bound) in holds:
            test = operation("contains", self.value(parts(call[0])[0]), self.value(call[1]))
            return test if holds[operator, int(bound)] else operation("not", test)
        return None

    def _is_random(self, call: list[CodeNode]) -> bool:
        return len(call) == 1 and self.path(call[0]) in ("Math.random", "State.random")

    def _called(self, callee: CodeNode, arguments: list[CodeNode]) -> Value | None:
        name, inner = self.path(callee), parts(arguments[0]) if len(arguments) == 1 else []
        is_product = name == "Math.floor" and inner and arguments[0].data == "binary" and word(inner[1]) == "*"
        if is_product and inner[0].data == "call" and self._is_random(parts(inner[0])) and word(inner[2]).isdigit():
            return RandomNumber(Constant(0), Constant(int(word(inner[2])) - 1))
        before = len(self.lines)
        given = [self.value(argument) for argument in arguments]
        known = function_value(name, given, self.context.holders)
        if known is None and callee.data == "field":
            known = self._method(parts(callee)[0], word(callee), given)
        if known is None:
            del self.lines[before:]  # the whole call is scanned instead
        return known

    def _method(self, owner: CodeNode, name: str, given: list[Value]) -> Value | None:
        if owner.data == "call" and [self.path(part) for part in parts(owner)] == ["tags"]:
            if name not in ("includes", "contains") or len(given) != 1 or (tag := text_of(given[0])) is None:
                return None
            tagged = [passage for passage, tags in self.context.tags.items() if tag in tags]
            return joined("or", [operation("=", PassageName(), Constant(passage)) for passage in tagged])
        return method_value(self.value(owner), name, given)


def text_of(value: Value) -> str | None:
    """A constant word or whole number, as it is printed."""
    is_plain = isinstance(value, Constant) and type(value.value) in (str, int)
    return str(value.value) if isinstance(value, Constant) and is_plain else None
