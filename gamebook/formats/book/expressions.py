"""Expressions, parsed or drafted, to the model's, with their names and types checked."""

from dataclasses import dataclass, replace
from fractions import Fraction

from lark import Token

from gamebook.formats.book.scope import Scope
from gamebook.formats.book.syntax import BookNode, Complaint
from gamebook.model import expressions as e
from gamebook.model.names import fold, is_numeral
from gamebook.model.wording import plain_text
from gamebook.support import limits

_FLAT = {"condition": "or", "conjunction": "and"}
_KINDS = {e.Flag: "flag", e.Count: "counter", e.Initial: "counter", e.Param: "param"}
_MISPLACED_DICE = "dice stand only in roll, counter and assignments"
_INVERSE = {"-": "neg", "/": "inv"}


def number_of(token: Token, digits: str | None = None) -> e.Rational:
    if len(token) > limits.DIGITS:
        raise Complaint(token, f"this number has over {limits.DIGITS:,} digits, which is the limit")
    return e.exact(Fraction(digits or token))


@dataclass(frozen=True)
class ExpressionReader:
    """Reads expressions at one point of a book. `rolled` says that every way to this point has rolled."""

    scope: Scope
    section: str | None = None
    rolled: bool = False
    dice: bool = False

    def with_dice(self, node: BookNode | e.Expr) -> e.Expr:
        value = replace(self, dice=True).number(node)
        if sum(part.count for part in e.walk(value) if isinstance(part, e.Dice)) > limits.DICE:
            raise Complaint(node, f"this throws over {limits.DICE} dice, which is the limit")
        return value

    def condition(self, node: BookNode | e.Expr) -> e.Expr:
        value = self.number(node)
        if not e.is_condition(value):
            text = plain_text(value)
            raise Complaint(node, f"{text} is a number, not a condition", f"did you mean {text} > 0?")
        return value

    def constant(self, node: BookNode | e.Expr) -> e.Expr:
        """A signed number or a param."""
        if isinstance(node, e.Expr):
            if not isinstance(node, e.Number | e.Param):
                raise Complaint(node, f"{plain_text(node)} is not a plain number or a param")
            return self._drafted(node)
        if node.data == "named":
            return e.Param(self.scope.expect(node.children[0], "param"))
        sign, digits = node.children
        return e.Number(-number_of(digits) if sign == "-" else number_of(digits))

    def how_many(self, node: BookNode | e.Expr) -> e.Expr:
        count = self.constant(node)
        if isinstance(count, e.Number) and (count.value < 0 or count.value.denominator != 1):
            raise Complaint(node, "this must be a whole number, 0 or more")
        return count

    def number(self, node: BookNode | e.Expr) -> e.Expr:
        if isinstance(node, e.Expr):
            return self._drafted(node)
        parts = node.children
        match node.data:
            case "condition" | "conjunction":
                return e.Op(_FLAT[node.data], tuple([self.condition(part) for part in parts]))
            case "not_":
                return e.Op("not", (self.condition(parts[0]),))
            case "comparison":
                return e.Op(str(parts[1].children[0]), (self._compared(parts[0]), self._compared(parts[2])))
            case "within":
                return e.Op("in", tuple([self._compared(part) for part in parts]))
            case "sum" | "product":
                terms = [self.number(parts[0])]
                for sign, part in zip(parts[1::2], parts[2::2], strict=True):
                    terms.append(e.Op(_INVERSE[sign], (self.number(part),)) if sign in _INVERSE else self.number(part))
                return e.Op("+" if node.data == "sum" else "*", tuple(terms))
            case "negative":
                return e.Op("neg", (self.number(parts[1]),))
            case "positive":
                return self.number(parts[1])
            case "least" | "most":
                return e.Op("min" if node.data == "least" else "max", tuple([self.number(part) for part in parts]))
            case "rounded":
                return e.Op(parts[0].casefold(), (self.number(parts[1]),))
            case "dice" | "dice_of":
                return self._dice(node)
            case _:
                return self._atom(node)

    def _atom(self, node: BookNode) -> e.Expr:
        parts = node.children
        match node.data:
            case "number":
                return e.Number(number_of(parts[0]))
            case "initial":
                return e.Initial(self.scope.expect(parts[0], "counter"))
            case "visited":
                return e.Visited(self.scope.section(parts[0]))
            case "here":
                return self._here(node)
            case "word":
                return self._word(node, parts[0].casefold() if parts else "roll")
        name, kind = self.scope.look_up(parts[0])
        return e.Count(name) if kind == "counter" else e.Param(name) if kind == "param" else e.Flag(name)

    def _drafted(self, expr: e.Expr) -> e.Expr:
        match expr:
            case e.Op(op, args):
                read = self.condition if op in e.LOGIC else self._compared if op in e.COMPARISONS else self.number
                return e.Op(op, tuple([read(arg) for arg in args]))
            case e.Flag() | e.Count() | e.Initial() | e.Param():
                return type(expr)(self.scope.expect(expr.name, _KINDS[type(expr)]))
            case e.Visited(section):
                return e.Visited(self.scope.section(section))
            case e.Word(word):
                return self._word(expr, word)
            case e.Here():
                return self._here(expr)
            case e.Dice(count, sides):
                if not self.dice:
                    raise Complaint(expr, _MISPLACED_DICE)
                return e.Dice(count, self.number(sides))
        return expr

    def _here(self, node: BookNode | e.Expr) -> e.Expr:
        if not is_numeral(self.section or ""):
            raise Complaint(node, "here is the section's number, and there is none at this place")
        return e.Here()

    def _word(self, node: BookNode | e.Expr, word: str) -> e.Expr:
        if word == "roll" and not self.rolled:
            raise Complaint(node, "roll is read here, but not every way to this point has rolled", "add: roll 2d6")
        if word == "foe_roll" and self.scope.rules and not self.scope.rules.has_foe_roll:
            raise Complaint(node, f"foes do not roll under the {self.scope.rules.name} rules")
        return e.Word(word)

    def _compared(self, node: BookNode | e.Expr) -> e.Expr:
        value = self.number(node)
        if isinstance(value, e.Flag) and fold(value.name) not in self.scope.excused:
            raise self.scope.undeclared(node, value.name, "counter")
        return value

    def _dice(self, node: BookNode) -> e.Expr:
        token = node.children[0]
        if not self.dice:
            fix = f"roll first, on a line of its own, and then use roll: roll {token.rstrip('(')}"
            raise Complaint(token, _MISPLACED_DICE, fix)
        count, _, sides = token.lower().partition("d")
        if node.data == "dice_of":
            return e.Dice(int(number_of(token, count or "1")), self.number(node.children[1]))
        if not 1 <= number_of(token, sides) <= limits.DIE_SIDES:
            raise Complaint(token, f"a die has from 1 to {limits.DIE_SIDES:,} sides")
        return e.Dice(int(number_of(token, count or "1")), e.Number(int(sides)))
