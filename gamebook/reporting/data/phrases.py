"""Numbers and conditions in a reader's words."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, all_parts, with_constants
from gamebook.model.hiding import EARLIER
from gamebook.model.wording import expr_text, listed, number_text

_COMPARISONS = {"=": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over", ">=": "is at least"}
_HOW_MANY = {"=": "exactly", "<": "fewer than", "<=": "at most", ">": "more than", ">=": "at least"}
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "and": "or", "or": "and"}
# What each word says when it holds, and when it does not.
_TRUTHS = {
    "passed": ("you passed the test", "you did not pass the test"),
    "failed": ("you failed the test", "you did not fail the test"),
    "lucky": ("you are lucky", "you are not lucky"),
    "unlucky": ("you are unlucky", "you are not unlucky"),
    "slain": ("the foe is slain", "the foe is not slain"),
    "otherwise": ("no other way is open", "another way is open"),
    EARLIER.word: (f"you have made {EARLIER.word}",) * 2,
}
_TALLIES = {"hits": "you have dealt", "wounds": "you have taken", "rounds": "you have fought"}
_EXTREMES = {"min": ("less", "least"), "max": ("more", "greatest")}
_NUMBERS = {"roll": "the roll", "foe_roll": "the foe’s roll", "foe_health": "the foe’s health"}
_NUMBERS |= {"hero_roll": "the round’s number"}
_NUMBERS |= {word: f"the number of {word}" for word in _TALLIES}
# A state's flag, such as "door is open", or a list's, such as "$bag has key", is a clause already.
_VERB = re.compile(r" (is|has) ")
# The plural of "Gold Crowns" or "doses of Laumspur", where taking off the s gives the singular.
_PLURAL = re.compile(r"\A((?:(?! of ).)*?\w\w)(?<![sui])(?<!ie|ve|oe|xe)(?<!che|she|sse)s\b")

# A number that counts only where a condition holds.
Term = tuple[e.Expr, e.Expr]


class Phrasing:
    """In a story that `is_scripted`, names are the author's variables, and not things that the reader has."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.is_scripted = bool(book.notes) and any(isinstance(part, s.Say) for _, part in all_parts(book))

    def name(self, name: str) -> str:
        return name if self.is_scripted else name.replace("_", " ")

    def names(self, names: Iterable[str], joint: str = "and") -> str:
        words = [self.name(name) for name in names]
        return listed(words, joint, len(words))

    def is_thing(self, expr: e.Expr) -> bool:
        return isinstance(expr, e.Flag) and not self.is_scripted and not _VERB.search(expr.name)

    def folded(self, expr: e.Expr) -> e.Expr:
        return with_constants(expr, self.book.params)

    def number(self, expr: e.Expr) -> str:
        """As "1d10 - 1, plus 2 if you have Sixth Sense"."""
        always, sometimes = split_sum(self.folded(expr))
        words = [self._sum(always)] * (bool(always) or not sometimes)
        for value, condition in sometimes:
            is_loss, size = signed(value)
            sign = "minus " if is_loss else "plus " * bool(words)
            words.append(f"{sign}{self._operand(size)} if {self.clause(condition)}")
        return ", ".join(words)

    def _sum(self, terms: Sequence[e.Expr]) -> str:
        match terms:
            case []:
                return "0"
            case [e.Initial(name), e.Op("neg", (e.Count(same),))] if name == same:
                return f"the {self.name(name)} that you have lost"
        word = self._operand if terms[1:] or signed(terms[0])[0] else self._term
        text = "".join(f" {'-' if is_loss else '+'} {word(size)}" for is_loss, size in map(signed, terms))
        return re.sub(r"\A (?:\+|(-)) ", r"\1", text)

    def _operand(self, expr: e.Expr) -> str:
        is_loose = isinstance(expr, e.Op) and expr.op not in ("*", "neg")
        return f"({self.number(expr)})" if is_loose or e.is_condition(expr) else self._term(expr)

    def _term(self, expr: e.Expr) -> str:
        match expr:
            case e.Count(name):
                return self.name(name) if self.is_scripted or name.startswith("your ") else f"your {self.name(name)}"
            case e.Initial(name):
                return f"your initial {self.name(name)}"
            case e.Word(word) if word in _NUMBERS:
                return _NUMBERS[word]
            case e.Here():
                return "this section’s number"
            case e.Dice(count, sides):
                return expr_text(e.Dice(count, self.folded(sides)), self.name)
            case e.Op("min" | "max" as op, (first, second)) if not any(map(e.is_condition, e.walk(expr))):
                return f"{self._operand(first)} or {self._operand(second)}, whichever is {_EXTREMES[op][0]}"
            case e.Op("min" | "max" as op, values):
                return f"the {_EXTREMES[op][1]} of: {'; '.join(map(self.number, values))}"
            case e.Op("floor" | "ceil" as op, (value,)):
                return f"{self.number(value)}, rounded {'down' if op == 'floor' else 'up'}"
            case e.Op("*", (e.Number(share), whole) | (whole, e.Number(share))) if 2 * share == 1:
                is_phrase = isinstance(whole, e.Op) and not re.search(r" [-+] |,", self.number(whole))
                return f"half of {self.number(whole) if is_phrase else self._operand(whole)}"
            case e.Op("*", (first, *others)):
                return self._operand(first) + "".join(map(self._factor, others))
            case e.Op("inv"):
                return "1" + self._factor(expr)
            case e.Op():
                return self.number(expr)
        return expr_text(expr, self.name)

    def _factor(self, expr: e.Expr) -> str:
        if isinstance(expr, e.Op) and expr.op == "inv":
            [divisor] = expr.args
            return f" ÷ ({self.number(divisor)})" if isinstance(divisor, e.Op) else f" ÷ {self._operand(divisor)}"
        return f" × {self._operand(expr)}"

    def so_many(self, value: e.Expr, noun: str) -> str:
        """As "1 Gold Crown", or "stamina equal to the roll + 2"."""
        value, noun = self.folded(value), self.name(noun)
        if all(isinstance(node, e.Number | e.Dice) for node in split_sum(value)[0]) and not split_sum(value)[1]:
            return f"{self.number(value)} {_PLURAL.sub(_singular, noun) if value == e.TRUE else noun}"
        return f"{noun} equal to {self.number(value)}"

    def if_clause(self, condition: e.Expr | None) -> str:
        return "" if condition is None else f" if {self.clause(condition)}"

    def clause(self, condition: e.Expr, holds: bool = True, inside: bool = False) -> str:
        """That the condition holds, or that it does not."""
        match condition:
            case e.Op("not", (inner,)):
                return self.clause(inner, not holds, inside)
            case e.Flag(name) if self.is_thing(condition):
                return ("you have " if holds else "you don't have ") + self.name(name)
            case e.Word(word) if word in _TRUTHS:
                return _TRUTHS[word][not holds]
            case e.Flag(name) | e.Word(name) if _VERB.search(name):
                return self.name(name if holds else _VERB.sub(_negated_verb, name, count=1))
            case e.Flag(name):
                return f"{name} is {'true' if holds else 'false'}"
            case e.Unknown(words):
                return f"{'not ' * (not holds)}“{words}” (not known)"
            case e.Visited(section):
                return f"you have {'not ' * (not holds)}been to {section}"
            case e.Op("and" | "or" as joint, parts):
                text = self._junction(*((joint, parts) if holds else (_OPPOSITES[joint], [~part for part in parts])))
                return f"({text})" if inside else text
            case e.Op("in", (subject, low, high)):
                span = f"from {self.number(low)} to {self.number(high)}"
                if holds and (counted := self._counted(subject)):
                    return f"{counted[0]} {span} {counted[1]}"
                return f"{self._side(subject)} is {'not ' * (not holds)}{span}"
            case e.Op(comparison, (left, right)) if comparison in _COMPARISONS:
                return self._comparison(comparison if holds else _OPPOSITES[comparison], left, self.folded(right))
        return f"{'not ' * (not holds)}{expr_text(condition, self.name)}"

    def _junction(self, joint: str, parts: Sequence[e.Expr]) -> str:
        """Things that are asked for, or ruled out, one after another are named in one list."""

        def kind(part: e.Expr) -> str:
            return "have" if self.is_thing(part) else "lack" if joint == "and" and self.is_thing(~part) else ""

        words = []
        for key, run in ((key, list(run)) for key, run in groupby(parts, kind)):
            names = [node.name for part in run for node in e.walk(part) if isinstance(node, e.Flag)]
            if not key or len(run) == 1:
                words += [self.clause(part, inside=True) for part in run]
            elif key == "have":
                words.append(f"you have {self.names(names, joint)}")
            elif len(run) == 2:
                words.append(f"you have neither {self.names(names, 'nor')}")
            else:
                words.append(f"you have none of {self.names(names, 'or')}")
        return f" {joint} ".join(words)

    def _comparison(self, op: str, left: e.Expr, right: e.Expr) -> str:
        if (left, op) == (e.Word("foe_roll"), "=") and isinstance(right, e.Number):
            return f"the foe rolls {number_text(right.value)}"
        if isinstance(right, e.Number) and op in _HOW_MANY and (counted := self._counted(left)):
            verb, noun = counted
            if right == e.FALSE and op in ("=", "<=", ">"):
                return f"{verb} {'any' if op == '>' else 'no'} {noun}"
            return f"{verb} {_HOW_MANY[op]} {self.so_many(right, noun)}"
        return f"{self._side(left)} {_COMPARISONS[op]} {self._side(right)}"

    def _side(self, expr: e.Expr) -> str:
        if isinstance(expr, e.Param):
            return f"{self.name(expr.name)} (here {self.number(expr)})"
        return f"({text})" if re.search(", | if |: ", text := self.number(expr)) else text

    def _counted(self, expr: e.Expr) -> tuple[str, str] | None:
        """The verb and the noun, for a number of things: one has 2 Gold Crowns, but one's skill is 9."""
        if isinstance(expr, e.Count) and not self.is_scripted and _PLURAL.search(self.name(expr.name)):
            return "you have", self.name(expr.name)
        return (_TALLIES[expr.word], expr.word) if isinstance(expr, e.Word) and expr.word in _TALLIES else None


def _singular(plural: re.Match[str]) -> str:
    return plural[1]


def _negated_verb(verb: re.Match[str]) -> str:
    return " is not " if verb[1] == "is" else " does not have "


def signed(value: e.Expr) -> tuple[bool, e.Expr]:
    """Whether it is written with a minus, and what follows that."""
    if isinstance(value, e.Number):
        return value.value < 0, -value if value.value < 0 else value
    if isinstance(value, e.Op) and value.op == "neg":
        is_loss, size = signed(value.args[0])
        return not is_loss, size
    return False, value


def split_sum(expr: e.Expr) -> tuple[list[e.Expr], list[Term]]:
    """The terms that always count, and those that are multiplied by a condition."""
    always: list[e.Expr] = []
    sometimes: list[Term] = []
    for term in _operands("+", expr):
        is_loss, size = signed(term)
        factors = [signed(factor) for factor in _operands("*", size)]
        if conditions := [factor for _, factor in factors if e.is_condition(factor)]:
            rest = [factor for _, factor in factors if not e.is_condition(factor)] or [e.TRUE]
            size = e.apply("*", *rest) if rest[1:] else rest[0]
            is_loss ^= sum(sign for sign, _ in factors) % 2 == 1
            sometimes.append((-size if is_loss else size, e.apply("and", *conditions)))
        else:
            always.append(term)
    return always, sometimes


def _operands(op: str, expr: e.Expr) -> list[e.Expr]:
    if isinstance(expr, e.Op) and expr.op == op:
        return [own for arg in expr.args for own in _operands(op, arg)]
    return [expr]
