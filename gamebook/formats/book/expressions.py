"""Expressions, parsed or drafted, to the model's, with their names and types checked."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from lark import Token

from gamebook.formats.book.scope import Scope, name_of, text_of
from gamebook.formats.book.syntax import BookNode, Complaint
from gamebook.model import expressions as e
from gamebook.model.names import fold, is_numeral
from gamebook.model.wording import plain_text
from gamebook.support import limits

_OPERATIONS = {"condition": "or", "conjunction": "and", "not_": "not", "within": "in", "least": "min", "most": "max"}
_KINDS = {e.Flag: "flag", e.Count: "counter", e.Initial: "counter", e.Param: "param"}
_MISPLACED_DICE = "dice stand only in roll, counter and assignments"
_INVERSE = {"-": "neg", "/": "inv"}
_TOO_LONG = f"this number has over {limits.DIGITS:,} digits, which is the limit"
_TOO_BIG = 10**limits.DIGITS


def number_of(token: Token, digits: str | None = None) -> e.Rational:
    if len(token) > limits.DIGITS:
        raise Complaint(token, _TOO_LONG)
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

    def condition(self, node: BookNode | e.Expr, may_be_unknown: bool = True) -> e.Expr:
        value = self.number(node, may_be_unknown)
        if not e.is_condition(value):
            text = plain_text(value)
            raise Complaint(node, f"{text} is a number, not a condition", f"did you mean {text} > 0?")
        return value

    def constant(self, node: BookNode | e.Expr) -> e.Expr:
        """A signed number or a param."""
        if isinstance(node, e.Expr):
            if not isinstance(node, e.Number | e.Param):
                raise Complaint(node, f"{plain_text(node)} is not a plain number or a param")
            return self.number(node)
        if node.data == "named":
            return e.Param(self.scope.expect(node.children[0], "param"))
        sign, digits = node.children
        return e.Number(-number_of(digits) if sign == "-" else number_of(digits))

    def how_many(self, node: BookNode | e.Expr) -> e.Expr:
        count = self.constant(node)
        if isinstance(count, e.Number) and (count.value < 0 or count.value.denominator != 1):
            raise Complaint(node, "this must be a whole number, 0 or more")
        return count

    def number(self, node: BookNode | e.Expr, may_be_unknown: bool = False) -> e.Expr:
        match expr := node if isinstance(node, e.Expr) else self._unchecked(node):
            case e.Op(op, args) if op in e.LOGIC:
                return e.Op(op, tuple([self.condition(arg, may_be_unknown) for arg in args]))
            case e.Op(op, args):
                read = self._compared if op in e.COMPARISONS else self.number
                return e.Op(op, tuple([read(arg) for arg in args]))
            case e.Flag(name) | e.Count(name) if self.scope.look_up(name)[1] == "group":
                total = self.scope.group(name).total
                return total if isinstance(total, e.Op) else e.Op("*", (e.TRUE, total))
            case e.Flag() | e.Count() | e.Initial() | e.Param():
                return type(expr)(self.scope.expect(expr.name, _KINDS[type(expr)]))
            case e.Unknown(words):
                if not may_be_unknown:
                    fix = "it stands in the condition of a statement or a choice, alone or under and, or, not"
                    raise Complaint(node, "unknown cannot stand in a number, a comparison or a standing bonus", fix)
                return e.Unknown(text_of(words))
            case e.Number(value) if max(abs(value.numerator), value.denominator) >= _TOO_BIG:
                raise Complaint(node, _TOO_LONG)
            case e.Visited(section):
                return e.Visited(self.scope.section(section))
            case e.Word("roll") if not self.rolled:
                raise Complaint(node, "roll is read here, but not every way to this point has rolled", "add: roll 2d6")
            case e.Word("foe_roll") if self.scope.rules and not self.scope.rules.has_foe_roll:
                raise Complaint(node, f"foes do not roll under the {self.scope.rules.name} rules")
            case e.Word("hero_roll") if self.scope.rules and self.scope.rules.name != "lone-wolf":
                raise Complaint(node, f"roll(hero) is for the lone-wolf rules, not {self.scope.rules.name}")
            case e.Here() if not is_numeral(self.section or ""):
                raise Complaint(node, "here is the section's number, and there is none at this place")
            case e.Dice(count, sides):
                if not self.dice:
                    raise Complaint(node, _MISPLACED_DICE)
                return e.Dice(count, self.number(sides))
            case BookNode():
                return self.number(expr)
        return expr

    def is_state(self, token: str) -> bool:
        return self.scope.look_up(token)[1] == "state"

    def state_word(self, state: str, word: BookNode, has_right_sign: bool) -> e.Flag:
        """The flag that `state = word` stands for."""
        if word.data != "named" or not has_right_sign:
            name = name_of(state)
            raise Complaint(word, f"{name} is a state: it holds a word, not a number", f"write: {name} = WORD")
        return e.Flag(self.scope.state_flag(state, word.children[0]))

    def _unchecked(self, node: BookNode) -> e.Expr | BookNode:
        """The top of the expression as written: its names are still tokens, and its operands are still nodes."""
        parts = node.children
        match node.data:
            case "condition" | "conjunction" | "not_" | "within" | "least" | "most":
                return e.Op(_OPERATIONS[node.data], tuple(parts))
            case "comparison" if parts[0].data == "named" and self.is_state(parts[0].children[0]):
                sign = parts[1].children[0]
                held = self.state_word(parts[0].children[0], parts[2], sign in ("=", "!="))
                return held if sign == "=" else e.Op("not", (held,))
            case "comparison":
                return e.Op(str(parts[1].children[0]), (parts[0], parts[2]))
            case "sum" | "product":
                signed = zip(parts[1::2], parts[2::2], strict=True)
                terms = [e.Op(_INVERSE[sign], (part,)) if sign in _INVERSE else part for sign, part in signed]
                return e.Op("+" if node.data == "sum" else "*", (parts[0], *terms))
            case "negative":
                return e.Op("neg", (parts[1],))
            case "positive":
                return cast(BookNode, parts[1])
            case "rounded":
                return e.Op(parts[0].casefold(), (parts[1],))
            case "dice" | "dice_of":
                return self._dice(node)
            case "number":
                return e.Number(number_of(parts[0]))
            case "initial":
                return e.Initial(parts[0])
            case "visited":
                return e.Visited(parts[0])
            case "unknown":
                return e.Unknown(parts[0])
            case "foe_health" | "hero_roll":
                return e.Word(str(node.data))
            case "here":
                return e.Here()
            case "word":
                return e.Word(parts[0].casefold() if parts else "roll")
        kind = self.scope.look_up(parts[0])[1]
        return (e.Count if kind == "counter" else e.Param if kind == "param" else e.Flag)(parts[0])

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
            return e.Dice(int(number_of(token, count or "1")), node.children[1])
        if not 1 <= number_of(token, sides) <= limits.DIE_SIDES:
            raise Complaint(token, f"a die has from 1 to {limits.DIE_SIDES:,} sides")
        return e.Dice(int(number_of(token, count or "1")), e.Number(int(sides)))
