"""Turns the steps of a play into events. It knows kinds of step and of statement, and nothing of any one rule set."""

from dataclasses import replace

from gamebook.analyses.play import events as ev
from gamebook.analyses.play.needs import spoken
from gamebook.analyses.play.sheet import Clerk
from gamebook.engine.machine import Machine, MachineState
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter
from gamebook.model.wording import expr_text
from gamebook.rules.assembler import initial_of, word
from gamebook.rules.fights import foe_health
from gamebook.rules.registry import rules_named, stat_names
from gamebook.rules.steps import Assign, Begin, Contest, Enter, Mark, Step, Throw

Story = list[ev.Event]


class Narrator:
    """Each method adds to a story. One throw of the book's may be several steps, so it may amend the last event."""

    def __init__(self, machine: Machine, clerk: Clerk) -> None:
        self._program, self._formulas, self._clerk = machine.program, machine.formulas, clerk
        self._book = book = machine.program.book
        self._slot_names = list(machine.program.slots)
        self._on_sheet = {c.name: c.name for c in book.counters}
        self._on_sheet |= {initial_of(c.name).name: f"initial {c.name}" for c in book.counters}

    def step(self, story: Story, before: MachineState, after: MachineState, in_rounds: bool) -> None:
        """A step with no dice and no decision. Until a fight is `in_rounds`, it is only setting up its foes."""
        match step := self._program.steps[before[0]]:
            case Enter(section=str(id)):
                section = self._book.sections[id]
                story += [ev.Entered(section), *unwritten(list(section.parts()))]
            case Mark():
                gained = self._program.flag_names(after[1] & ~before[1])
                marks = {
                    "gain": [name for name in gained if name not in self._clerk.learned],
                    "learn": [name for name in gained if name in self._clerk.learned],
                    "lose": self._program.flag_names(before[1] & ~after[1]),
                }
                story += [ev.Marked(how, names) for how, names in marks.items() if names]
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
            story.append(ev.Faced(foes, self._clerk.value(fight.bonus or e.FALSE, opening)))
        stats = {name: self._clerk.value(e.Count(name), now) for name in stat_names(self._book)}
        left = [(foe.name, self._clerk.value(foe_health(index), now)) for index, foe in enumerate(fight.foes)]
        story.append(ev.Round(number, stats, [(name, health) for name, health in left if health]))

    def throw(self, story: Story, step: Throw, faces: ev.Faces) -> None:
        total = sum(faces) if self._slot_names[step.slot] == word("roll").name else None
        match step.source:
            case Counter(name, formula) | s.Change(e.Count(name) | e.Initial(name), _, formula):
                pass
            case s.Roll(formula):
                name = ""
            case _:
                name, formula = self._slot_names[step.slot].strip(), e.Dice(step.count, step.sides)
        if (earlier := _unfinished(story, step)) and earlier.slot != step.slot:
            story[-1] = replace(earlier, faces=earlier.faces + faces, total=total, slot=step.slot)
        else:
            story.append(ev.Thrown(name, expr_text(formula, spoken), faces, total, step.source, step.slot))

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

    def _assigned(self, story: Story, step: Assign, before: e.Rational, after: e.Rational, in_rounds: bool) -> None:
        name, source = self._slot_names[step.slot], step.source
        if isinstance(source, Counter | s.Roll):
            is_result = name in self._on_sheet or name == word("roll").name  # and not a running total
            if is_result and (thrown := _unfinished(story, step)):
                story[-1] = replace(thrown, total=after)
        elif before != after and name in self._on_sheet:
            story.append(ev.Changed(self._on_sheet[name], before, after))
        elif before != after and isinstance(source, s.Fight):
            for index, foe in enumerate(source.foes):
                if in_rounds and name == foe_health(index).name:
                    story.append(ev.Changed(rules_named(self._book.rules or "").health, before, after, foe.name))


def unwritten(parts: list[s.Written]) -> Story:
    return [ev.Unwritten(part.note) for part in parts if isinstance(part, s.Todo)]


def _unfinished(story: Story, step: Step) -> ev.Thrown | None:
    """Dice just thrown for the same statement, whose result has not been used yet."""
    last = story[-1] if story else None
    return last if isinstance(last, ev.Thrown) and last.source is step.source and last.total is None else None
