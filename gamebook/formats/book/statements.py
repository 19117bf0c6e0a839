"""Statements and choices, parsed or drafted, to the model's, checked against the book's names and rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar, assert_never

from gamebook.formats.book.defines import use_of
from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.fights import checked_fight, unchecked_fight
from gamebook.formats.book.scope import text_of
from gamebook.formats.book.syntax import BookNode, Complaint
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.support import limits
from gamebook.support.errors import did_you_mean

Parts = Sequence[BookNode | s.AnyStatement]
_Part = TypeVar("_Part", bound=s.Written)
_THINGS = ("flag", "group", "state", "counter")
_LEAVING = ("fight", "goto", "win", "end")


class StatementReader:
    """Reads one run of statements in order, into `statements`: a section, an action, `each`, the set-up, or a block.

    `confined` names a place that may hold none of the `barred` statements. `depth` counts the blocks around it.
    """

    def __init__(
        self, reader: ExpressionReader, confined: str = "", depth: int = 0, barred: Sequence[str] = _LEAVING
    ) -> None:
        self.reader, self.scope, self.confined, self.depth = reader, reader.scope, confined, depth
        self.statements: list[s.AnyStatement] = []
        self.barred = barred if confined else ()
        self.left_by = ""

    def read(self, parts: Parts, line: int) -> None:
        """A drafted statement keeps its own line, if it has one."""
        for part in parts:
            unchecked = self._unchecked(part) if isinstance(part, BookNode) else part
            if self.left_by and not isinstance(unchecked, s.Allow | s.Todo):
                left_by, self.left_by = self.left_by, ""  # said once, however much follows
                fix = "move this above it, or start a new section here"
                raise Complaint(part, f"no play gets past the {left_by} before this", fix)
            its_line = unchecked.line or line
            try:
                checked = self._checked(unchecked, part, its_line)
                self.statements.append(self._placed(checked, unchecked, its_line))
            except Complaint as complaint:
                complaint.line = complaint.line or unchecked.line
                raise

    def read_else(self, node: BookNode, line: int) -> None:
        """An `else` line, which belongs to the last statement, or to the last `else if` of that."""

        def joined(last: Sequence[s.AnyStatement], depth: int) -> s.If:
            if len(last) != 1 or not isinstance(opening := last[0], s.If):
                raise Complaint(node, "this else follows no if", "put it just below an if, or an else if")
            self._refuse_if_deep(node, depth)
            if earlier := opening.otherwise:
                return replace(opening, otherwise=replace(earlier, effects=(joined(earlier.effects, depth + 1),)))
            return replace(opening, otherwise=self._else(_unchecked_else(node), line))

        self.statements[-1:] = [joined(self.statements[-1:], 0)]

    def guarded(self, guard: BookNode | e.Expr | None, parts: Parts, line: int) -> tuple[e.Expr | None, s.Effects]:
        return None if guard is None else self.reader.condition(guard), self._block(parts, line)

    def choices(self, node: BookNode, line: int) -> list[s.Choice]:
        if node.data == "choices":
            return [self.checked_choice(s.Choice(target, scene=_scene_in(target)), line) for target in node.children]
        target, label, guard, effects = node.children
        otherwise = isinstance(guard, str)
        parts = effects.children if effects else ()
        choice = s.Choice(target, label, None if otherwise else guard, otherwise, parts, _scene_in(target))
        return [self.checked_choice(choice, line)]

    def checked_choice(self, choice: s.Choice, line: int) -> s.Choice:
        condition, effects = self.guarded(choice.condition, choice.effects, line)
        scene = choice.scene and self.scope.scene(choice.scene)
        target = self.scope.within or "" if scene else self._target(choice.target)
        fields = target, text_of(choice.label), condition, choice.otherwise, effects, scene
        return s.Choice(*fields, line=line, origin=choice.origin or self.scope.origin, column=choice.column)

    def _block(self, parts: Parts, line: int) -> s.Effects:
        """What is rolled or ended in a block holds only there."""
        if not parts:
            return ()
        inner = StatementReader(self.reader, self.confined, self.depth + 1, self.barred)
        inner.read(parts, line)
        return tuple(inner.statements)

    def _else(self, other: s.Else, line: int) -> s.Else:
        return self._placed(s.Else(self._block(other.effects, line)), other, line)

    def _placed(self, checked: _Part, written: s.Written, line: int) -> _Part:
        return replace(checked, line=line, origin=written.origin or self.scope.origin, column=written.column)

    def _fight(self, fight: s.Fight, where: object, line: int) -> s.Fight:
        def clause(own: s.Clause, place: str) -> s.Clause:
            inner = StatementReader(self.reader, place, self.depth, ("fight",))
            its_line = own.line or line
            return self._placed(s.Clause(*inner.guarded(own.condition, own.effects, its_line)), own, its_line)

        checked = checked_fight(self.reader, fight, where)
        if (flight := fight.flight) and (flight.condition or flight.effects):
            if not fight.escape:
                raise Complaint(where, "this fight has the terms of an escape, but no section to escape to")
            checked = replace(checked, flight=clause(flight, "an escape"))
        if each := fight.each_round:
            if each.condition:
                each = replace(each, condition=None, effects=(s.If(each.condition, each.effects),))
            checked = replace(checked, each_round=clause(each, "a round"))
        return checked

    def _do(self, name: str, where: object) -> s.Do:
        define = use_of(self.scope, name, self.depth)
        for part in s.nested(define.effects if self.barred else ()):
            if (keyword := part.outcome if isinstance(part, s.Ending) else type(part).__name__.lower()) in self.barred:
                raise Complaint(where, f"{self.confined} cannot hold {keyword}, and {define.name} has one")
        return define

    def _target(self, target: BookNode | e.Expr | str) -> str | e.Expr:
        if isinstance(target, str):
            return self.scope.section(target)
        jump = self.reader.number(target.children[0] if isinstance(target, BookNode) else target)
        if not all(isinstance(part, e.Number | e.Param | e.Here | e.Op) for part in e.walk(jump)):
            raise Complaint(target, "a hidden jump holds only numbers, params and here")
        return jump

    def _unchecked(self, node: BookNode) -> s.AnyStatement:
        """The statement as written: its names are still tokens, and its expressions and effects are still nodes."""
        parts = node.children
        match node.data:
            case "gain" | "learn":
                return s.Gain(parts[0].children, learned=node.data == "learn")
            case "lose":
                return s.Lose(parts[0].children)
            case "lose_all":
                return s.Lose((), None, parts[0].children)
            case "stash" | "restore":
                return s.Stash(parts[0].children, restores=node.data == "restore")
            case "do":
                return s.Do(parts[0], ())
            case "change" if self.reader.is_state(parts[0]):
                return s.Gain((self.reader.state_word(parts[0], parts[2], parts[1].children[0] == "=").name,), True)
            case "lose_some" | "choose":
                return (s.Choose if node.data == "choose" else s.Lose)(parts[1].children, parts[0])
            case "change" | "change_initial":
                counter = e.Count(parts[0]) if node.data == "change" else e.Initial(parts[0])
                return s.Change(counter, str(parts[1].children[0]), parts[2])
            case "test":
                is_param = self.scope.look_up(parts[0])[1] == "param"
                return s.Test(e.Param(parts[0]) if is_param else e.Count(parts[0]))
            case "if_":
                return s.If(parts[0], parts[1].children, _unchecked_else(parts[2]) if parts[2:] else None)
            case "may":
                return s.May(parts[0], parts[1], parts[2].children)
            case "fight":
                return unchecked_fight(node)
            case "ending":
                return s.Ending(parts[0].casefold(), parts[1])
            case "roll":
                return s.Roll(parts[0])
            case "goto":
                return s.Goto(parts[0])
            case "goto_scene":
                return s.GotoScene(parts[0])
            case "say":
                return s.Say(parts[0])
            case "todo":
                return s.Todo(parts[0])
        return s.Allow(tuple(parts))

    def _checked(self, part: s.AnyStatement, where: object, line: int) -> s.AnyStatement:
        if not isinstance(where, BookNode):  # the parser has its own limit
            self._refuse_if_deep(where, self.depth)
        match part:
            case s.Todo(note):
                return s.Todo(text_of(note))
            case s.Gain(flags, learned):
                return s.Gain(self.scope.flags(flags), learned)
            case s.Lose(flags, count, counters):
                # A bare "lose stamina" is more likely a slip than meant to empty it.
                kinds = _THINGS if count or counters else _THINGS[:-1]
                flags, counters = self.scope.things((*flags, *counters), *kinds)
                return s.Lose(flags, count and self.reader.how_many(count), counters)
            case s.Stash(flags, counters, restores):
                return s.Stash(*self.scope.things((*flags, *counters), *_THINGS), restores)
            case s.Do(name):
                return self._do(name, where)
            case s.Choose(flags, count):
                return s.Choose(self.scope.flags(flags, "state"), self.reader.how_many(count))
            case s.Change(counter, operator, value):
                name = self.scope.expect(counter.name, "counter")
                return s.Change(type(counter)(name), operator, self.reader.with_dice(value))
            case s.Roll(value):
                before, self.reader = self.reader, replace(self.reader, rolled=True)
                return s.Roll(before.with_dice(value))
            case s.Test(against):
                return s.Test(self.reader.number(against))
            case s.If(condition, effects, other):
                condition, effects = self.reader.condition(condition), self._block(effects, line)
                return s.If(condition, effects, other and self._else(other, other.line or line))
            case s.May(label, condition, effects):
                return s.May(text_of(label), *self.guarded(condition, effects, line))
            case s.Fight():
                self._refuse_if_confined(where, "fight")
                return self._fight(part, where, line)
            case s.Goto(target):
                self._leave(where, "goto")
                return s.Goto(self.scope.section(target))
            case s.GotoScene(scene):
                self._leave(where, "goto")
                return s.GotoScene(self.scope.scene(scene))
            case s.Say(text):
                return s.Say(text_of(text))
            case s.Ending(outcome, label):
                self._leave(where, outcome)
                return s.Ending(outcome, text_of(label))
            case s.Allow(codes):
                for code in codes:
                    if code.casefold() not in s.CODES:
                        raise Complaint(code, f"check has no finding called {code}", did_you_mean(code, s.CODES))
                return s.Allow(tuple(code.casefold() for code in codes))
            case _:
                assert_never(part)

    def _leave(self, where: object, keyword: str) -> None:
        self._refuse_if_confined(where, keyword)
        self.left_by = keyword

    def _refuse_if_confined(self, where: object, keyword: str) -> None:
        if keyword in self.barred:
            raise Complaint(where, f"{self.confined} cannot hold {keyword}", "put it in a section")

    def _refuse_if_deep(self, where: object, depth: int) -> None:
        if depth > limits.NESTING:
            raise Complaint(where, f"this is nested too deep: the limit is {limits.NESTING} of if and else if")


def _scene_in(target: BookNode | str) -> str:
    return target.children[0] if isinstance(target, BookNode) and target.data == "to_scene" else ""


def _unchecked_else(node: BookNode) -> s.Else:
    (body,) = node.children
    return s.Else(body.children if body.data == "effects" else (body,))
