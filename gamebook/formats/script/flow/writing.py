"""The blocks of one knot as a section and its scenes."""

from collections.abc import Mapping
from dataclasses import replace

from gamebook.formats.draft import DraftPlace, DraftSection
from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.flow.endings import EndingLabels
from gamebook.formats.script.flow.menus import jumps_from, on_taking
from gamebook.formats.script.flow.unrolling import FlowBlock, Posting
from gamebook.formats.script.memory import StoryMemory
from gamebook.formats.script.statements import Statements, StepWriter, jumps, tidied
from gamebook.model import expressions as e
from gamebook.model import statements as s

# For each section, the blocks at which play enters it. All but the first need a flag to say so.
Entries = Mapping[str, list[FlowBlock]]


class KnotWriter(StepWriter):
    """`always` has the tests that plainly hold in some copy, and that no finding may therefore call impossible.

    `tests` has those that were written for findings to tell of.
    """

    def __init__(
        self,
        story: f.FlowStory,
        memory: StoryMemory,
        section: DraftSection,
        entries: Entries,
        always: set[int],
        labels: EndingLabels,
    ) -> None:
        super().__init__(memory, section.id, section, {})
        self.story, self.entries, self.always, self.labels = story, entries, always, labels
        self.tests: set[int] = set()

    def write(self) -> None:
        first, *others = self.entries[self.section.id]
        for number, block in enumerate(others, 2):
            effects = s.Lose((flag := self._entry_flag(number),)), s.GotoScene(self.scene(block))
            self.section.add(s.If(e.Flag(flag), effects, column=s.MADE_UP))
        if first.is_top:
            self._fill(self.section, first)
        else:
            self.section.add(s.GotoScene(self.scene(first)))
        for own, scene in self.pending:
            assert isinstance(own, FlowBlock)
            self._fill(scene, own)

    def condition(self, fork: b.Fork) -> tuple[Statements, e.Expr]:
        rolls, condition = super().condition(fork)
        self.always.update([id(fork.source)] if condition == e.TRUE else [])
        return rolls, condition

    def step(self, step: b.PageStep) -> Statements:
        if isinstance(step, t.UnreadCode):
            return [self.at(step, s.Todo(step.words))]
        if isinstance(step, b.JumpTo) and isinstance(step.block, FlowBlock):
            return self._going(step.block)
        return super().step(step)

    def branching(self, fork: b.Fork, condition: e.Expr, then: Statements, otherwise: Statements) -> Statements:
        found = super().branching(fork, condition, then, otherwise)
        if not found or isinstance(condition, e.Number) or found[0].column == s.MADE_UP:
            return found
        if id(fork.source) in self.always:
            return [replace(found[0], column=s.MADE_UP)]
        self.tests.add(id(fork.source))
        return found

    def _entry_flag(self, number: int) -> str:
        return self.memory.names.made_up(f"way in {number}")

    def _going(self, block: FlowBlock) -> Statements:
        if block.section != self.section.id or block.is_top:
            number = self.entries[block.section].index(block) + 1
            return [*([s.Gain((self._entry_flag(number),))] if number > 1 else []), s.Goto(block.section)]
        if block.halt and block.halt.kind in ("end", "done") and not block.steps and not block.menu:
            return [self._ending(block)]
        return [s.GotoScene(self.scene(block))]

    def _ending(self, block: FlowBlock) -> s.Ending:
        assert block.halt
        if block.is_cut:
            return self.at(block.halt.at, s.Ending("end", "not known from here on"))
        label = self.labels.label(block.halt, self.section)
        return self.at(block.halt.at, s.Ending(block.outcome or "end", label))

    def _fill(self, place: DraftPlace, block: FlowBlock) -> None:
        statements = self.statements(block.steps)
        if block.halt and not jumps(statements):
            statements += self._halting(place, block, block.halt)
        while statements and isinstance(last := statements[-1], s.If) and last.otherwise and jumps([last]):
            statements[-1:] = [replace(last, otherwise=None), *last.otherwise.effects]
        place.add(*statements)

    def _halting(self, place: DraftPlace, block: FlowBlock, halt: f.Halt) -> Statements:
        """Gives the place its choices, and returns what happens when none is open."""
        guards = {own: self.condition(own.guard)[1] for own in block.menu}
        guards = {own: guard for own, guard in guards.items() if guard != e.FALSE}
        offered = {own: guard for own, guard in guards.items() if not own.option.is_fallback}
        is_bare = tidied(~e.apply("or", *offered.values()))
        fallbacks = [(guard, own) for own, guard in guards.items() if own not in offered and is_bare != e.FALSE]
        found: Statements = []
        for guard, own in fallbacks:
            found += _when(tidied(is_bare & guard), self._taking(block, own))
            if jumps(found):
                return found
        if halt.kind in ("end", "done"):
            found += _when(is_bare, [self._ending(block)])
        elif not offered:
            stuck = self.section.scene(line=halt.at.line, column=s.MADE_UP, origin=self.origin(halt.at))
            found.append(s.GotoScene(stuck.name))
        place.choices += [self._choice(block, own, guard) for own, guard in offered.items()]
        return found

    def _taking(self, block: FlowBlock, taken: Posting) -> Statements:
        puts = [put for put in on_taking(block, taken, self.story) if put.name in self.memory.survey.gating]
        body = taken.body
        is_short = not body.halt and body.section == self.section.id and len(list(jumps_from(body))) == 1
        if is_short and isinstance(body.steps[-1], b.JumpTo) and not taken.option.is_fallback:
            return self.statements([*puts, *body.steps])
        return self.statements(puts) + self._going(body)

    def _choice(self, block: FlowBlock, taken: Posting, guard: e.Expr) -> s.Choice:
        *effects, last = self._taking(block, taken)
        if not isinstance(last, s.Goto | s.GotoScene):
            scene = self.section.scene(line=taken.option.at.line, column=s.MADE_UP)
            scene.add(last)
            last = s.GotoScene(scene.name)
        target, name = (last.target, "") if isinstance(last, s.Goto) else ("", last.scene)
        choice = s.Choice(target, taken.option.text, None if guard == e.TRUE else guard, False, tuple(effects), name)
        return self.at(taken.option.at, choice)


def _when(condition: e.Expr, effects: Statements) -> Statements:
    if isinstance(condition, e.Number):
        return effects if condition.value else []
    return [s.If(condition, tuple(effects), column=s.MADE_UP)]
