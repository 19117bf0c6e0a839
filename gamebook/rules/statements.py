"""What each statement does, and how a section's choices open."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import assert_never

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Section, fault, target_of
from gamebook.model.expressions import TRUE, Expr, apply
from gamebook.model.names import fold
from gamebook.rules.assembler import Assembler, initial_of, word
from gamebook.rules.fights import fight_script
from gamebook.rules.script import (
    NOTHING,
    Script,
    assign,
    begin,
    computable,
    decide,
    mark,
    sequence,
    set_word,
    settle,
    sourced,
    stop,
    test,
    when,
)
from gamebook.rules.steps import Option

_UPDATES: dict[str, Callable[[Expr, Expr], Expr]] = {
    "=": lambda old, new: new,
    "+=": Expr.__add__,
    "-=": Expr.__sub__,
    "*=": Expr.__mul__,
}


def choice_guards(choices: Sequence[s.Choice]) -> list[Expr]:
    """When each is open. Those with `otherwise` are open just when no printed choice without it is."""
    printed = apply("or", *[c.condition or TRUE for c in choices if not c.otherwise and not c.hidden])
    return [~printed if choice.otherwise else choice.condition or TRUE for choice in choices]


@dataclass(frozen=True)
class StatementRules:
    """`leave` gives the script that turns to a section."""

    out: Assembler
    leave: Callable[[str], Script]

    def effects(self, statements: Iterable[s.AnyStatement]) -> Script:
        return sequence(*[sourced(statement, self._statement(statement)) for statement in statements])

    def body(self, part: s.Guarded | s.Else) -> Script:
        return sourced(part, sequence(begin, self.effects(part.effects)))

    def conditions(self, parts: Iterable[s.Guarded]) -> Script:
        return sequence(*[sourced(part, computable(part.condition)) for part in parts if part.condition])

    def choices(self, section: Section) -> Script:
        choices = section.choices
        if not choices:
            return stop("unmapped" if self.out.book.partial else "stuck")
        guards = choice_guards(choices)
        options = []
        for choice, guard in zip(choices, guards, strict=True):
            target = target_of(self.out.book, section.id, choice)
            option = Option(choice.label or f"Turn to {target}", guard, int(choice.hidden), choice)
            options.append((option, sequence(self.body(choice), sourced(choice, self.leave(target)))))
        any_open = TRUE if any(choice.otherwise for choice in choices) else apply("or", *guards)
        return sequence(self.conditions(choices), when(any_open, decide("choice", *options), stop("stuck")))

    def _statement(self, statement: s.AnyStatement) -> Script:
        match statement:
            case s.Gain(flags):
                return mark(gain=flags)
            case s.Lose(flags, count):
                if count is None:
                    return mark(lose=flags)
                options = [(Option(f"Give up {flag}", e.Flag(flag)), mark(lose=[flag])) for flag in flags]
                return self._picks("lose", statement, count, options)
            case s.Choose(flags, count):
                options = [(Option(f"Take {flag}", ~e.Flag(flag)), mark(gain=[flag])) for flag in flags]
                return self._picks("choose", statement, count, options)
            case s.Change():
                return self._change(statement)
            case s.Roll(value):
                return assign(e.Count(word("roll").name), value)
            case s.Test(against):
                assert isinstance(against, e.Count | e.Param)
                passed, failed = (sequence(set_word("passed", n), set_word("failed", 1 - n)) for n in (1, 0))
                return test(against, against.name, passed, failed)
            case s.Fight():
                return fight_script(self.out, statement, self.leave(statement.escape) if statement.escape else NOTHING)
            case s.If(condition, _, otherwise):
                no = self.body(otherwise) if otherwise else NOTHING
                return sequence(computable(condition), when(condition, self.body(statement), no))
            case s.May(label, condition):
                accept = Option(label, condition or TRUE, source=statement), self.body(statement)
                offer = decide("may", (Option("Leave it"), NOTHING), accept)
                return sequence(self.conditions([statement]), offer)
            case s.Goto(target):
                return sequence(begin, self.leave(target))
            case s.Ending(outcome, label):
                return stop(outcome, label)
            case s.Todo() | s.Allow():
                return NOTHING
            case _:
                assert_never(statement)

    def _picks(self, kind: str, statement: s.AnyStatement, count: Expr, options: list[tuple[Option, Script]]) -> Script:
        number = self.out.resolve(count)
        if not isinstance(number, e.Number) or number.value < 0 or number.value.denominator != 1:
            raise fault(self.out.book, statement, f"the number to {kind} must be a whole number, 0 or more")
        one = when(apply("or", *[option.guard for option, _ in options]), decide(kind, *options))
        return sequence(*[one] * min(int(number.value), len(options)))

    def _change(self, change: s.Change) -> Script:
        counter = self.out.counters[fold(change.counter.name)]
        value = _UPDATES[change.operator](change.counter, change.value)
        capped_at_initial = isinstance(counter.maximum, e.Initial)
        amount = self.out.resolve(change.value)
        raises = change.operator == "+=" and isinstance(amount, e.Number) and amount.value >= 0
        if isinstance(change.counter, e.Initial):
            clamp = settle(counter, e.Count(counter.name), harmless=raises) if capped_at_initial else NOTHING
            return sequence(assign(initial_of(counter.name), value), clamp)
        restores = capped_at_initial and value == e.Initial(counter.name)
        return settle(counter, value, change.operator == "-=", harmless=raises or restores)
