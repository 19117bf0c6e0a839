"""A whole book to a program: the set-up, each section's visit, and the actions between sections."""

from dataclasses import replace

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Place, Section, all_parts, fault
from gamebook.rules.assembler import Assembler, stashed, visited, word
from gamebook.rules.fights import FIGHT_WORDS
from gamebook.rules.script import (
    NOTHING,
    Script,
    begin,
    decide,
    declare,
    jump,
    loop,
    mark,
    sequence,
    set_word,
    sourced,
    stop,
    when,
)
from gamebook.rules.statements import StatementRules
from gamebook.rules.steps import AnyStep, Enter, NoOp, Option, Program, Stop
from gamebook.rules.things import making_room
from gamebook.rules.unknowns import assuming
from gamebook.rules.words import words_read
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

_FRESH_VISIT = sequence(*[set_word(name, 0) for name in ("passed", "failed", "fought", *FIGHT_WORDS)])
_ONWARD = -1


def lower(book: Book, has_prose: bool = True) -> Program:
    """Without `has_prose`, an `if` that only chooses prose is left out."""
    return _Lowering(book, has_prose).program()


class _Lowering:
    def __init__(self, book: Book, has_prose: bool) -> None:
        self.book = book
        self.out = Assembler(book, _flags(book))
        self.rules = StatementRules(self.out, self._leave, lambda scene: jump(self._scenes[scene]), has_prose)
        self._scenes: dict[str, int] = {}  # those of the section that is being lowered
        self.entries: dict[str, int] = {}
        self._after = list(s.nested((*book.after_fight, *book.after_no_fight)))
        self._after_scripts = self.rules.effects(book.after_fight), self.rules.effects(book.after_no_fight)
        self._departures: dict[tuple[str | None, str], int] = {}
        self._approaches: dict[tuple[str | None, str], int] = {}
        self._actions, self._first_action = self._action_steps()
        # What each step has besides its exits, for copying: `replace` is much slower.
        self._details = [[getattr(step, name) for name in step.__match_args__[1:]] for step in self._actions]
        self._actions_can_stop = any(isinstance(step, Stop) for step in self._actions)

    def program(self) -> Program:
        book, out = self.book, self.out
        self._check_limits()
        for section in book.sections.values():
            out.section, out.source = section.id, section
            self.entries[section.id] = out.add(Enter(()))
        for section in book.sections.values():
            self._visit(section)
        out.section, out.source, out.words = None, None, words_read(out, s.nested(book.setup))
        sheet = [sourced(counter, declare(counter)) for counter in book.counters]
        fits = making_room(out, [e.Count(counter.name) for counter in book.counters])
        start = sequence(*sheet, fits, self.rules.effects(book.setup), self._leave(book.start))(out, _ONWARD)
        return Program(book, out.steps, start, self.entries, out.flags, out.slots)

    def _check_limits(self) -> None:
        for counter in self.book.counters:
            low, high = self.out.resolve(counter.minimum), self.out.resolve(counter.maximum or counter.minimum)
            if isinstance(low, e.Number) and isinstance(high, e.Number) and low.value > high.value:
                raise fault(self.book, counter, f"the min of {counter.name} is above its max")

    def _visit(self, section: Section) -> None:
        out = self.out
        out.section, out.source = section.id, section
        parts = list(s.nested((*self.book.each, *section.outer_parts())))
        words = words_read(out, [*parts, *self._after])
        has_fight = self._after and any(isinstance(part, s.Fight) for part in parts)
        out.words = words | {word("fought"): None} if has_fight else words
        self._scenes = {scene.name: sourced(scene, _head)(out, _ONWARD) for scene in section.scenes}
        visit = sequence(_FRESH_VISIT if out.words else NOTHING, self._place(section, self.book.each))
        out.steps[self.entries[section.id]].exits = (visit(out, _ONWARD),)
        for scene in section.scenes:
            first = sourced(scene, sequence(begin, self._place(scene)))(out, _ONWARD)
            out.steps[self._scenes[scene.name]].exits = (first,)

    def _place(self, place: Place, first: s.Effects = ()) -> Script:
        ends = place.statements and not place.choices and isinstance(place.statements[-1], s.Jump)
        return sequence(self.rules.effects((*first, *place.statements)), NOTHING if ends else self.rules.choices(place))

    def _leave(self, target: str) -> Script:
        if target not in self.book.sections:
            return stop("unmapped", target)

        def emit(out: Assembler, then: int) -> int:
            left = visited(out.section or "").name
            onward = self._approach(target)
            onward = mark(gain=[left])(out, onward) if left in out.flags else onward
            if not self._after or out.section is None:
                return onward
            if (out.section, target) not in self._departures:
                self._departures[out.section, target] = self._afterwards()(out, onward)
            return self._departures[out.section, target]

        return emit

    def _afterwards(self) -> Script:
        """The header's `after fight` or `after no fight`, whichever this visit calls for."""
        fought = e.Word("fought") if word("fought") in self.out.words else e.FALSE
        return when(fought, *self._after_scripts)

    def _approach(self, target: str) -> int:
        """The actions, and then the section. A death in an action counts at the section just left."""
        if not self._actions:
            return self.entries[target]
        left = self.out.section if self._actions_can_stop else None
        if (left, target) not in self._approaches:
            base = len(self.out.steps)
            for step, rest in zip(self._actions, self._details, strict=True):
                exits = tuple([self.entries[target] if i == _ONWARD else base + i for i in step.exits])
                self.out.steps.append(type(step)(exits, *rest, section=left, source=step.source))
            self._approaches[left, target] = base + self._first_action
        return self._approaches[left, target]

    def _action_steps(self) -> tuple[list[AnyStep], int]:
        """The steps that go before every section: lowered once, to be copied."""
        actions, out = self.book.actions, self.out
        if not actions:
            return [], 0

        def perform(action: s.Action) -> Script:
            def emit(out: Assembler, then: int) -> int:
                out.words = words_read(out, s.nested([action]))
                doubts = assuming(_unrolled(action.condition or e.TRUE))
                return sequence(doubts, _FRESH_VISIT, self.rules.body(action))(out, then)

            return emit

        def menu(again: Script) -> Script:
            options = [
                (
                    Option(action.label, e.possibly(_unrolled(action.condition or e.TRUE)), 1, action),
                    sequence(perform(action), again),
                )
                for action in actions
            ]
            guards = [replace(action, condition=_unrolled(action.condition or e.TRUE)) for action in actions]
            offer = decide("action", (Option("Go on"), NOTHING), *options, is_optional_help=True)
            return sequence(self.rules.conditions(guards), offer)

        first = loop(menu)(out, _ONWARD)
        steps, out.steps = out.steps, []
        return steps, first


def _head(out: Assembler, then: int) -> int:
    return out.add(NoOp(()))


def _unrolled(condition: e.Expr) -> e.Expr:
    """An action's own condition comes before any test or fight of its own."""
    return e.substitute(condition, lambda leaf: e.FALSE if isinstance(leaf, e.Word) else leaf)


def _flags(book: Book) -> list[str]:
    """In the order of the file, which keeps the flags of one part of the book together."""
    names = [word(name).name for name in ("passed", "failed", "slain")]
    names += [word("fought").name] if book.after_fight or book.after_no_fight else []
    read = [node for counter in book.counters for node in e.walk(counter.start)]
    for _, part in all_parts(book):
        for expr in s.expressions_of(part):
            read += e.walk(expr)
        if isinstance(part, s.Gain | s.Lose | s.Choose):
            read += map(e.Flag, part.flags)
        elif isinstance(part, s.Stash):
            read += [e.Flag(name) for flag in part.flags for name in (flag, stashed(flag))]
    read += [node for group in book.groups for node in e.walk(group.total + (group.maximum or 0))]
    read = [visited(node.section) if isinstance(node, e.Visited) else node for node in read]
    flags = list(dict.fromkeys([*names, *(node.name for node in read if isinstance(node, e.Flag))]))
    if len(flags) - len(names) > limits.FLAGS:
        raise LimitError(Problem(f"the book has over {limits.FLAGS:,} flags, which is the limit", book.file))
    return flags
