"""Takes a play through the machine's steps, with real dice, as far as the reader's next decision."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from random import Random

from gamebook.analyses.play import events as ev
from gamebook.analyses.play.narrator import Narrator, Story
from gamebook.analyses.play.sheet import Clerk
from gamebook.engine.machine import Machine, MachineState
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter, Place
from gamebook.rules.steps import Begin, Contest, Decide, Enter, NoOp, Side, Step, Stop, Throw, is_arrival

# After this many sections, scenes and rounds with no decision, the reader is asked whether to go on.
LONGEST_RUN = 200


@dataclass
class Position:
    """All that undo must put back. `state` is never made canonical, which would forget part of the sheet."""

    state: MachineState
    story: Story = field(default_factory=list)  # since the last decision
    section: str | None = None
    dice_used: int = 0
    rolled: MachineState | None = None  # once every counter was declared
    opening: MachineState | None = None  # as the last fight began
    round: int = 0
    plan: tuple[int, ...] = ()  # the actions to take on leaving, as ways of their Decide step
    is_settled: bool = False  # the reader has had their say on actions, and has seen nothing since to change it
    fights_on: bool = False  # for the rest of this fight, take the first option unasked
    is_endless: bool = False

    def onward(self) -> "Position":
        return replace(self, story=[])


class Stepper:
    def __init__(self, machine: Machine, seed: int) -> None:
        self.machine, self.steps = machine, machine.program.steps
        self.clerk = Clerk(machine)
        self._narrator = Narrator(machine, self.clerk)
        self._action_names = _names(machine.program.book, machine.program.book.actions)
        # The nth die of a play is always the same draw, so undo cannot reroll it.
        self._random, self._draws = Random(seed), list[float]()

    def take(self, at: Position, way: int) -> None:
        """The reader's own decision."""
        step = self.steps[at.state[0]]
        assert isinstance(step, Decide)
        if isinstance(choice := step.options[way].source, s.Choice) and not choice.scene:
            book = self.machine.program.book
            changed = _names(book, (*choice.effects, *book.after_fight, *book.after_no_fight)) | {
                e.Visited(at.section or "")
            }
            at.is_settled = not changed & self._action_names
        else:
            _unsettle(at)
        self._follow(at, way)

    def run(self, at: Position, with_dice: bool = True, halt: int | None = None) -> Position:
        """On to a decision, a stop, or the step `halt` with no plan left.

        Without dice it halts before any, and so gives nothing away.
        """
        seen: set[MachineState] = set()
        laps = 0
        while True:
            step = self.steps[at.state[0]]
            if at.rolled is None and (isinstance(step, Stop) or not isinstance(step.source, Counter)):
                at.rolled = at.state
            if is_arrival(step) or _starts_round(step):
                at.is_endless = at.state in seen
                if at.is_endless:
                    at.story.append(ev.Stopped("endless"))
                if at.is_endless or (laps := laps + 1) > LONGEST_RUN:
                    return at
                seen.add(at.state)
            if isinstance(step, Stop):
                at.story += [*self._closed_choices(at, step), ev.Stopped(step.outcome, step.label)]
                return at
            if isinstance(step, Decide):
                if (at.state[0] == halt and not at.plan) or (way := self._unasked(at, step)) is None:
                    return at
                self._follow(at, way)
            elif isinstance(step, Throw | Contest):
                if not with_dice:
                    return at
                seen.clear()
                _unsettle(at)
                self._throw(at, step) if isinstance(step, Throw) else self._contest(at, step)
            else:
                self._plain(at, step)

    def open_ways(self, state: MachineState) -> list[int]:
        return [move[0] for move in self.machine.moves(*state)]

    def _unasked(self, at: Position, step: Decide) -> int | None:
        """The way to take, if there is nothing to ask. A lone choice is asked, for the reader turns the page."""
        ways = self.open_ways(at.state)
        if step.kind == "action":
            while at.plan:
                way, at.plan = at.plan[0], at.plan[1:]
                if way in ways:
                    return way
                self._miss(at, step, way)
            return 0 if at.is_settled or ways == [0] else None
        if step.kind == "may" and ways == [0]:
            self._miss(at, step, 1)
        is_plain = len(ways) == 1 or (at.fights_on and isinstance(step.source, s.Fight) and step.kind != "unknown")
        return ways[0] if is_plain and step.kind != "choice" else None

    def _miss(self, at: Position, step: Decide, way: int) -> None:
        option = step.options[way]
        at.story.append(ev.Missed(option.label, self.clerk.needs(option.source, at.state)))

    def _closed_choices(self, at: Position, stop: Stop) -> Story:
        """A stuck reader gets no menu, but should still see what each printed way needs."""
        if stop.outcome != "stuck" or not isinstance(stop.source, Place):
            return []
        printed = [choice for choice in stop.source.choices if not choice.hidden]
        return [ev.Missed(c.shown(str(c.target)), self.clerk.needs(c, at.state)) for c in printed]

    def _follow(self, at: Position, way: int) -> None:
        step = self.steps[at.state[0]]
        if isinstance(step, Decide) and step.kind in ("action", "escape") and way:
            at.story.append(ev.Acted(step.options[way].label))
        at.state = next(move[1:] for move in self.machine.moves(*at.state) if move[0] == way)

    def _plain(self, at: Position, step: Step) -> None:
        before, at.state = at.state, self.machine.moves(*at.state)[0][1:]
        if isinstance(step, Enter):
            at.section, at.is_settled = step.section, False
        elif isinstance(step, Begin) and isinstance(step.source, s.Fight):
            at.opening, at.round, at.fights_on = before, 0, False
        elif _starts_round(step) and at.opening:
            at.round += 1
            self._narrator.round(at.story, at.round, at.opening, before)
        self._narrator.step(at.story, before, at.state, at.round > 0)

    def _throw(self, at: Position, step: Throw) -> None:
        faces = self._faces(at, step.count, int(self._value(step.sides, at)))
        self._narrator.throw(at.story, step, faces)
        self._follow(at, sum(faces))

    def _contest(self, at: Position, step: Contest) -> None:
        hero, other = self._score(at, step.hero), self._score(at, step.other)
        way = 0 if hero.total > other.total else 1 if hero.total == other.total else 2
        self._narrator.contest(at.story, step, hero, other, way)
        at.state = step.exits[way], *at.state[1:]

    def _score(self, at: Position, side: Side) -> ev.Score:
        return ev.Score(side.name, self._value(side.score, at), self._faces(at, side.count, side.sides))

    def _value(self, expr: e.Expr, at: Position) -> e.Rational:
        return e.exact(self.machine.formulas.compile(expr)(*at.state[1:]))

    def _faces(self, at: Position, count: int, sides: int) -> ev.Faces:
        first, at.dice_used = at.dice_used, at.dice_used + count
        self._draws += [self._random.random() for _ in range(at.dice_used - len(self._draws))]
        return tuple(1 + int(draw * sides) for draw in self._draws[first : at.dice_used])


def _unsettle(at: Position) -> None:
    """The reader is about to learn or decide something, and may want other actions for it."""
    if at.plan:
        at.story.append(ev.Postponed())
    at.plan, at.is_settled = (), False


def _starts_round(step: Step) -> bool:
    return isinstance(step, NoOp) and isinstance(step.source, s.Fight)


def _names(book: Book, parts: Iterable[s.AnyPart]) -> set[e.Expr]:
    """The flags, counters and visits that these read or change, and those that share a state or a limit with one."""
    found: list[e.Expr] = []
    for part in s.nested(parts):
        found += [*s.moved_by(part), *(node for expr in s.expressions_of(part) for node in e.walk(expr))]
    named = {e.Count(node.name) if isinstance(node, e.Initial) else node for node in found}
    for group in book.groups:
        linked = set(map(e.Flag, group.flags)) if group.exclusive else group.limited_by
        if not named.isdisjoint(linked):
            named.update(linked)
    return {node for node in named if isinstance(node, e.Flag | e.Count | e.Visited)}
