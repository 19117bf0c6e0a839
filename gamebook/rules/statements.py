"""What each statement does, and how a section's choices open."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import assert_never

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Place, target_of
from gamebook.model.expressions import TRUE, Expr, apply
from gamebook.model.names import fold
from gamebook.rules import things
from gamebook.rules.assembler import Assembler, initial_of, word
from gamebook.rules.fights import breaking_off, fight_script
from gamebook.rules.script import (
    NOTHING,
    Script,
    assign,
    begin,
    decide,
    sequence,
    set_word,
    settle,
    sourced,
    stop,
    test,
    when,
)
from gamebook.rules.steps import Option
from gamebook.rules.unknowns import assuming, either_way, evaluable

_UPDATES: dict[str, Callable[[Expr, Expr], Expr]] = {
    "=": lambda old, new: new,
    "+=": Expr.__add__,
    "-=": Expr.__sub__,
    "*=": Expr.__mul__,
}


@dataclass(frozen=True)
class StatementRules:
    """`leave` gives the script that turns to a section, and `go_to` the one that goes on at a scene."""

    out: Assembler
    leave: Callable[[str], Script]
    go_to: Callable[[str], Script]
    has_prose: bool = True

    def effects(self, statements: s.Effects) -> Script:
        """Todos are met first, for each may stand for anything that happens beside it."""
        if not statements:
            return NOTHING
        ordered = sorted(statements, key=lambda statement: not isinstance(statement, s.Todo))
        return sequence(*[sourced(own, sequence(self._statement(own), self._making_room(own))) for own in ordered])

    def body(self, part: s.Holder) -> Script:
        return sourced(part, sequence(begin, self.effects(part.effects)))

    def conditions(self, parts: Iterable[s.Guarded]) -> Script:
        return sequence(*[sourced(part, evaluable(part.condition)) for part in parts if part.condition])

    def choices(self, place: Place) -> Script:
        choices = place.choices
        if not choices:
            return stop("unmapped" if self.out.book.partial else "stuck")
        guards = s.choice_guards(choices)
        options = []
        for choice, guard in zip(choices, guards, strict=True):
            target = target_of(self.out.book, self.out.section or "", choice)
            option = Option(choice.shown(target), e.possibly(guard), int(choice.hidden), choice)
            onward = self.go_to(choice.scene) if choice.scene else self.leave(target)
            taken = sourced(choice, sequence(begin, self.effects(choice.effects), onward))
            options.append((option, sequence(assuming(guard), taken)))
        offer = decide("choice", *options)
        if not any(choice.otherwise or not choice.condition for choice in choices):
            offer = when(e.possibly(apply("or", *guards)), offer, stop("stuck"))
        return sequence(self.conditions(choices), offer)

    def _statement(self, statement: s.AnyStatement) -> Script:
        match statement:
            case s.Gain(flags):
                return things.gain(self.out, flags)
            case s.Lose():
                return things.lose(self.out, statement)
            case s.Stash():
                return things.stash(self.out, statement)
            case s.Choose():
                return things.choose(self.out, statement)
            case s.Change():
                return self._change(statement)
            case s.Roll(value):
                return assign(e.Count(word("roll").name), value)
            case s.Test(against):
                assert isinstance(against, e.Count | e.Param)
                passed, failed = (sequence(set_word("passed", n), set_word("failed", 1 - n)) for n in (1, 0))
                return test(against, against.name, passed, failed)
            case s.Fight():
                leave = self.leave(statement.escape) if statement.escape else NOTHING
                return sequence(set_word("fought", 1), fight_script(self.out, statement, self.body, leave))
            case s.If(condition, _, otherwise):
                if not self.has_prose and s.only_says(statement):
                    return NOTHING
                return either_way(condition, self.body(statement), self.body(otherwise) if otherwise else NOTHING)
            case s.May(label, condition):
                option = Option(label, e.possibly(condition or TRUE), source=statement)
                accept = option, sequence(assuming(condition), self.body(statement))
                offer = decide("may", (Option("Leave it"), NOTHING), accept)
                return sequence(self.conditions([statement]), offer)
            case s.Do():
                return self.body(statement)
            case s.Goto(target):
                return sequence(begin, breaking_off(self.leave(target)))
            case s.GotoScene(scene):
                return breaking_off(self.go_to(scene))
            case s.Ending(outcome, label):
                return stop(outcome, label)
            case s.Todo() | s.Say():
                return begin
            case s.Allow():
                return NOTHING
            case _:
                assert_never(statement)

    def _making_room(self, statement: s.AnyStatement) -> Script:
        if not any(self.out.limited_by.values()):
            return NOTHING
        if isinstance(statement, s.Change):
            counter = [e.Count(statement.counter.name)]
            amount = self.out.resolve(statement.value)
            only_falls = statement.operator == "-=" and isinstance(amount, e.Number) and amount.value >= 0
            return things.making_room(self.out, [] if only_falls else counter, counter)
        moved = s.moved_by(statement)
        rivals = [g for g in self.out.book.groups if g.exclusive and any(e.Flag(flag) in moved for flag in g.flags)]
        moved += [member for state in rivals for member, _ in state.members]
        takes_away = isinstance(statement, s.Lose) or (isinstance(statement, s.Stash) and not statement.restores)
        return things.making_room(self.out, [] if takes_away else moved, moved)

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
