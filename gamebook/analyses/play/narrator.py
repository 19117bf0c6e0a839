"""Turns the steps of a play into events. It knows kinds of step and of statement, and nothing of any one rule set."""

from dataclasses import replace

from gamebook.analyses.common.picks import number_picked
from gamebook.analyses.play import events as ev
from gamebook.analyses.play.needs import spoken
from gamebook.analyses.play.sheet import Clerk
from gamebook.engine.machine import Machine, MachineState
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter, Group, all_parts
from gamebook.model.hiding import veiled, visible
from gamebook.model.wording import expr_text
from gamebook.rules.assembler import initial_of, word
from gamebook.rules.fights import before_mock, foe_health, whole_bonus
from gamebook.rules.registry import rules_named, stat_names
from gamebook.rules.steps import Assign, Begin, Branch, Contest, Enter, Mark, Step, Throw

Story = list[ev.Event]


class Narrator:
    """Each method adds to a story. One throw of the book's may be several steps, so it may amend the last event."""

    def __init__(self, machine: Machine, clerk: Clerk) -> None:
        self._program, self._formulas, self._clerk = machine.program, machine.formulas, clerk
        self._book = book = machine.program.book
        # The marks of an unknown are todos too, but the reader has just been asked about those.
        self._todos = {id(part) for _, part in all_parts(book) if isinstance(part, s.Todo)}
        self._slot_names = list(machine.program.slots)
        names = visible(book, (counter.name for counter in book.counters))
        self._on_sheet = {name: name for name in names}
        self._on_sheet |= {initial_of(name).name: f"initial {name}" for name in names}

    def step(self, story: Story, before: MachineState, after: MachineState, in_rounds: bool) -> None:
        """A step with no dice and no decision. Until a fight is `in_rounds`, it is only setting up its foes."""
        match step := self._program.steps[before[0]]:
            case Enter(section=str(section)):
                story.append(ev.Entered(self._book.sections[section]))
            case Begin(source=s.Say(text)):
                story.append(ev.Said(text))
            case Begin(source=s.Todo(note) as todo) if id(todo) in self._todos:
                story.append(ev.Unwritten(note))
            case Branch(source=Group(name, maximum=e.Expr() as maximum) as group) if after[0] == step.exits[0]:
                story.append(ev.Overfilled(name, *[self._clerk.value(x, before) for x in (group.total, maximum)]))
            case Mark():
                self._marked(story, step, before[1], after[1])
            case Assign(slot=slot):
                self._assigned(story, step, e.exact(before[2][slot]), e.exact(after[2][slot]), in_rounds)
            case Begin(source=s.Fight() as fight) if not fight.has_stats:
                story.append(ev.Faced([(foe.name, {}) for foe in fight.foes]))

    def round(self, story: Story, number: int, opening: MachineState, now: MachineState) -> None:
        """`opening` is the state in which the fight began, and its numbers were worked out."""
        fight = self._program.steps[opening[0]].source
        assert isinstance(fight, s.Fight)
        if number == 1:
            foes = [(f.name, {stat: self._clerk.value(x, opening) for stat, x in f.stats}) for f in fight.foes]
            story.append(ev.Faced(foes, self._clerk.value(whole_bonus(self._book, fight), opening), fight.mock))
        stats = {name: self._clerk.value(e.Count(name), now) for name in stat_names(self._book)}
        left = [(foe.name, self._clerk.value(foe_health(index), now)) for index, foe in enumerate(fight.foes)]
        lasting = [m for m in fight.modifiers if m.rounds is None or number <= self._clerk.value(m.rounds, opening)]
        modifiers = tuple((modifier.kind, self._clerk.value(modifier.value, opening)) for modifier in lasting)
        story.append(ev.Round(number, stats, [(name, health) for name, health in left if health], modifiers))

    def throw(self, story: Story, step: Throw, faces: ev.Faces) -> None:
        total = sum(faces) if self._slot_names[step.slot] == word("roll").name else None
        picks = tuple(pick for face in faces if (pick := number_picked(self._program, step, face)) is not None)
        faces = picks or faces
        match step.source:
            case Counter(name, formula) | s.Change(e.Count(name) | e.Initial(name), _, formula):
                pass
            case s.Roll(formula):
                name = ""
            case _:
                name, formula = self._slot_names[step.slot].strip(), e.Dice(step.count, step.sides)
        if picks and isinstance(step.source, s.Fight):
            name = ""
        if name in self._book.unseen:
            return
        formula = veiled(self._book, formula)
        if (earlier := _unfinished(story, step)) and earlier.slot != step.slot:
            story[-1] = replace(earlier, faces=earlier.faces + faces, total=total, slot=step.slot)
        else:
            story.append(ev.Thrown(name, expr_text(formula, spoken), faces, total, step.source, step.slot, bool(picks)))

    def contest(self, story: Story, step: Contest, hero: ev.Score, other: ev.Score, way: int) -> None:
        if not other.name:
            story.append(ev.Tested(hero, other, step.exits[way] == step.exits[0]))
            return
        # Where the book reads what a foe rolled, those dice were thrown first and are now part of its score.
        early = _unfinished(story, step)
        if early and self._formulas.reads(step.other.score) & self._formulas.counter_bit(early.slot):
            story.pop()
            other = ev.Score(other.name, other.base - sum(early.faces), early.faces + other.faces)
        story.append(ev.Clashed(hero, other, (hero, None, other)[way]))

    def _marked(self, story: Story, step: Mark, before: int, after: int) -> None:
        states, learned = self._clerk.states, self._clerk.learned
        gained, lost = self._program.flag_names(after & ~before), self._program.flag_names(before & ~after)
        replaced = {states[name][0] for name in gained if name in states}
        story += [ev.Became(*states[name]) for name in gained if name in states]
        gained = [name for name in gained if name not in states]
        lost = [name for name in lost if name not in states or states[name][0] not in replaced]
        if isinstance(step.source, s.Stash):
            marks = {"get back": gained, "put away": lost}
        else:
            known = [name for name in gained if name in learned]
            marks = {"gain": [name for name in gained if name not in learned], "learn": known, "lose": lost}
        for how, names in marks.items():
            # A stash moves one thing at a time.
            if (
                names
                and isinstance(step.source, s.Stash)
                and story
                and isinstance(last := story[-1], ev.Marked)
                and last.how == how
            ):
                story[-1] = ev.Marked(how, [*last.names, *names])
            elif names:
                story.append(ev.Marked(how, names))

    def _assigned(self, story: Story, step: Assign, before: e.Rational, after: e.Rational, in_rounds: bool) -> None:
        name, source = self._slot_names[step.slot], step.source
        if isinstance(source, Counter | s.Roll):
            is_result = name in self._on_sheet or name == word("roll").name  # and not a running total
            if is_result and (thrown := _unfinished(story, step)):
                story[-1] = replace(thrown, total=after)
        elif before != after and name in self._on_sheet and before_mock(name) in e.walk(step.value):
            story.append(ev.Recovered(name, after))
        elif before != after and name in self._on_sheet:
            story.append(ev.Changed(self._on_sheet[name], before, after))
        elif before != after and isinstance(source, s.Fight):
            for index, foe in enumerate(source.foes):
                if in_rounds and name == foe_health(index).name:
                    story.append(ev.Changed(rules_named(self._book.rules or "").health, before, after, foe.name))


def _unfinished(story: Story, step: Step) -> ev.Thrown | None:
    """Dice just thrown for the same statement, whose result has not been used yet."""
    last = story[-1] if story else None
    return last if isinstance(last, ev.Thrown) and last.source is step.source and last.total is None else None
