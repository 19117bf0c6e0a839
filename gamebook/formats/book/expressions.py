"""Parsed expressions to the model's, with their types checked."""

from dataclasses import dataclass, replace
from fractions import Fraction

from lark import Token

from gamebook.formats.book.scope import Scope
from gamebook.formats.book.syntax import Complaint, Node, column_of
from gamebook.model import expressions as e
from gamebook.model.names import fold, is_numeral
from gamebook.model.wording import plain_text
from gamebook.support import limits

_FLAT = {"condition": "or", "conjunction": "and"}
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

    def with_dice(self, node: Node) -> e.Expr:
        value = replace(self, dice=True).number(node)
        if sum(part.count for part in e.walk(value) if isinstance(part, e.Dice)) > limits.DICE:
            raise Complaint(node, f"this throws over {limits.DICE} dice, which is the limit")
        return value

    def condition(self, node: Node) -> e.Expr:
        value = self.number(node)
        if not e.is_condition(value):
            text = plain_text(value)
            raise Complaint(node, f"{text} is a number, not a condition", f"did you mean {text} > 0?")
        return value

    def constant(self, node: Node) -> e.Expr:
        """A signed number or a param."""
        if node.data == "named":
            return e.Param(self.scope.expect(node.children[0], "param"))
        sign, digits = node.children
        return e.Number(-number_of(digits) if sign == "-" else number_of(digits))

    def number(self, node: Node) -> e.Expr:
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

    def _atom(self, node: Node) -> e.Expr:
        parts = node.children
        match node.data:
            case "number":
                return e.Number(number_of(parts[0]))
            case "initial":
                return e.Initial(self.scope.expect(parts[0], "counter"))
            case "visited":
                return e.Visited(self.scope.section(parts[0]))
            case "here":
                if not is_numeral(self.section or ""):
                    raise Complaint(node, "here is the section's number, and there is none at this place")
                return e.Here()
            case "word":
                return self._word(node, parts[0].casefold() if parts else "roll")
        name, kind = self.scope.look_up(parts[0])
        return e.Count(name) if kind == "counter" else e.Param(name) if kind == "param" else e.Flag(name)

    def _word(self, node: Node, word: str) -> e.Expr:
        if word == "roll" and not self.rolled:
            raise Complaint(node, "roll is read here, but not every way to this point has rolled", "add: roll 2d6")
        if word == "foe_roll" and self.scope.rules and not self.scope.rules.has_foe_roll:
            raise Complaint(node, f"foes do not roll under the {self.scope.rules.name} rules")
        return e.Word(word)

    def _compared(self, node: Node) -> e.Expr:
        value = self.number(node)
        if isinstance(value, e.Flag) and fold(value.name) not in self.scope.excused:
            raise self.scope.undeclared(column_of(node), value.name, "counter")
        return value

    def _dice(self, node: Node) -> e.Expr:
        token = node.children[0]
        if not self.dice:
            fix = f"roll first, on a line of its own, and then use roll: roll {token.rstrip('(')}"
            raise Complaint(token, "dice stand only in roll, counter and assignments", fix)
        count, _, sides = token.lower().partition("d")
        if node.data == "dice_of":
            return e.Dice(int(number_of(token, count or "1")), self.number(node.children[1]))
        if not 1 <= number_of(token, sides) <= limits.DIE_SIDES:
            raise Complaint(token, f"a die has from 1 to {limits.DIE_SIDES:,} sides")
        return e.Dice(int(number_of(token, count or "1")), e.Number(int(sides)))
