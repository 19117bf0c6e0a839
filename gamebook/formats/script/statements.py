"""The steps of a page's blocks as the Book's statements."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar, assert_never

from gamebook.formats.draft import DraftScene, DraftSection
from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.evaluating import Evaluation
from gamebook.formats.script.memory import PREVIOUS, StoryMemory
from gamebook.formats.script.outline import StoryOutline
from gamebook.formats.script.terms import Atom, Bag, Term, is_fixed, word_of
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.simplifying import simplified

Statements = list[s.AnyStatement]
_Part = TypeVar("_Part", bound=s.Written)
# Past this many cases, they are split in halves, so that the Book's limit on nesting is never met.
_LONGEST_CHAIN = 8
# To simplify takes quadratic time.
_LARGEST_SIMPLIFIED = 60


class StepWriter:
    """`folded` notes, by the identity of each When, whether it was plainly false wherever it was written out.

    The `plain` offers are choices with the conditions of the forks around them.
    """

    def __init__(self, memory: StoryMemory, page: str, section: DraftSection, folded: dict[int, bool]) -> None:
        self.memory, self.page, self.section, self.folded = memory, page, section, folded
        self.plain: set[b.PageOffer] = set()
        self.pending: list[tuple[b.PageBlock, DraftScene]] = []
        self._scenes: dict[b.PageBlock, DraftScene] = {}

    def at(self, source: t.Placed, part: _Part) -> _Part:
        return replace(part, line=source.line, column=source.column, origin=self.origin(source))

    def origin(self, source: t.Placed) -> str:
        return source.file if source.file != self.section.file else ""

    def scene(self, block: b.PageBlock) -> str:
        if block not in self._scenes:
            self._scenes[block] = self.section.scene(line=block.source.line, column=s.MADE_UP)
            self.pending.append((block, self._scenes[block]))
        return self._scenes[block].name

    def condition(self, fork: b.Fork) -> tuple[Statements, e.Expr]:
        """The rolls that it needs, and the condition."""
        evaluation = Evaluation(self.memory, self.page, fork.condition, getattr(fork.source, "words", ""))
        condition = tidied(evaluation.condition())
        return self._placed(fork.source, evaluation.rolls), condition

    def statements(self, steps: Iterable[b.PageStep]) -> Statements:
        found: Statements = []
        for step in steps:
            found += self.step(step)
            if jumps(found):
                break
        return found

    def step(self, step: b.PageStep) -> Statements:
        """A subclass writes those that leave the section or make an offer."""
        match step:
            case t.Show():
                return [self.at(step, s.Say(step.text))] if step.text.strip() else []
            case t.Put():
                return self._put(step)
            case b.Fork():
                return self._fork(step)
        assert isinstance(step, b.JumpTo)
        return [s.GotoScene(self.scene(step.block))]

    def _put(self, put: t.Put) -> Statements:
        evaluation, storage = Evaluation(self.memory, self.page, put.value), self.memory.storage(put.name)
        cases = evaluation.cases()
        cases = cases if storage.counter else evaluation.listed(cases)
        switch = _switch([(guard, list(storage.assignment(term))) for term, guard in cases.items()], True)
        return self._placed(put, [*evaluation.rolls, *switch] if switch else [])

    def _fork(self, fork: b.Fork) -> Statements:
        rolls, condition = self.condition(fork)
        self.folded[id(fork.source)] = self.folded.get(id(fork.source), True) and condition == e.FALSE
        if isinstance(condition, e.Number):
            return self.statements(fork.then if condition.value else fork.otherwise)
        then, otherwise = self.statements(fork.then), self.statements(fork.otherwise)
        if e.unknowns(condition) and all(
            isinstance(part, s.Say | s.If | s.Else) for part in s.nested(then + otherwise)
        ):
            # Prose alone is no reason to doubt a play: each branch is shown if it may hold.
            arms = (e.possibly(condition), then), (e.possibly(~condition), otherwise)
            return rolls + [part for guard, arm in arms for part in self.branching(fork, tidied(guard), arm, [])]
        return rolls + self.branching(fork, condition, then, otherwise) if then or otherwise else []

    def branching(self, fork: b.Fork, condition: e.Expr, then: Statements, otherwise: Statements) -> Statements:
        if isinstance(condition, e.Number) or not (then or otherwise):
            return then if condition == e.TRUE else otherwise
        other = self.at(fork.source, s.Else(tuple(otherwise))) if otherwise else None
        written = self.at(fork.source, s.If(condition, tuple(then), other))
        # Where a choice has this condition too, `check` tells of the choice, and of what lies behind it.
        is_told = any(step in self.plain for step in fork.then if isinstance(step, b.PageOffer))
        is_authors = isinstance(fork.source, t.When) and not is_told and (then or fork.then)
        return [written if is_authors else replace(written, column=s.MADE_UP)]

    def _placed(self, source: t.Placed, parts: Iterable[s.AnyStatement]) -> Statements:
        """The `if`s among them are the flattener's own."""
        placed = (self.at(source, _with_inner(part, lambda inner: self._placed(source, inner))) for part in parts)
        return [replace(part, column=s.MADE_UP) if isinstance(part, s.If) else part for part in placed]


class StatementWriter(StepWriter):
    """For a passage. `posted` has the flag that each of some offers sets as it is put on the page."""

    def __init__(self, outline: StoryOutline, page: str, section: DraftSection, folded: dict[int, bool]) -> None:
        super().__init__(outline.memory, page, section, folded)
        self.outline = outline
        self.posted: dict[b.PageOffer, str] = {}

    def ways(self, go: t.Go) -> tuple[Statements, dict[Term, e.Expr]]:
        """The rolls that it needs, and the condition for each passage that it enters, or for one that is not known.

        A computed name that is no passage's leads nowhere, since it may be one that no play computes.
        """
        evaluation = Evaluation(self.memory, self.page, go.target)
        ways: dict[Term, e.Expr] = {}
        for term, guard in evaluation.listed(evaluation.cases()).items():
            name = word_of(term) or ""
            if name in self.outline.pages or (name.strip() and isinstance(go.target, v.Constant)):
                ways[name] = ways.get(name, e.FALSE) | guard
            elif not is_fixed(term) and not isinstance(term, Bag):
                ways[Atom.UNKNOWN] = ways.get(Atom.UNKNOWN, e.FALSE) | guard
        return self._placed(go, evaluation.rolls), ways

    def entering(self, target: str) -> Statements:
        """What must be noted on the way to a passage."""
        if target == self.page or target not in self.outline.looking_back:
            return []
        return list(self.memory.storage(PREVIOUS + target).assignment(self.page))

    def step(self, step: b.PageStep) -> Statements:
        match step:
            case t.Show() | t.Put() | b.Fork() | b.JumpTo():
                return super().step(step)
            case t.Go():
                rolls, ways = self.ways(step)
                cases = [(guard, self._going(target)) for target, guard in ways.items()]
                return rolls + self._placed(step, _switch(cases, is_whole=False))
            case t.Restart():
                return [self.at(step, s.Ending(self.outline.survey.passages[self.page].outcome or "end"))]
            case t.UnreadCode():
                return [self.at(step, s.Todo(f"this may lead to any passage: {step.words}"))]
            case b.ValueQuestion():
                scene, after = self.section.scene(line=step.source.line, column=s.MADE_UP), self.scene(step.after)
                for label, put in step.answers:
                    scene.choices.append(self.at(put, s.Choice("", label, effects=(*self._put(put),), scene=after)))
                return [s.GotoScene(scene.name)]
            case b.PageOffer():
                return [self.at(step.source, s.Gain((self.posted[step],)))] if step in self.posted else []
            case _:
                assert_never(step)

    def _going(self, target: Term) -> Statements:
        if isinstance(target, str):
            return [*self.entering(target), s.Goto(target)]
        return [s.Todo("it is not known which passage this leads to"), s.Ending("end", "not known from here on")]


def tidied(condition: e.Expr) -> e.Expr:
    return simplified(condition) if sum(1 for _ in e.walk(condition)) <= _LARGEST_SIMPLIFIED else condition


def jumps(statements: Sequence[s.AnyStatement]) -> bool:
    """Whether no play gets past them."""
    last = statements[-1] if statements else None
    if isinstance(last, s.If) and last.otherwise:
        return jumps(last.effects) and jumps(last.otherwise.effects)
    return isinstance(last, s.Jump)


def _with_inner(part: s.AnyStatement, change: Callable[[s.Effects], Statements]) -> s.AnyStatement:
    if not isinstance(part, s.If):
        return part
    return s.If(
        part.condition, tuple(change(part.effects)), part.otherwise and s.Else((*change(part.otherwise.effects),))
    )


def _switch(cases: Sequence[tuple[e.Expr, Statements]], is_whole: bool) -> Statements:
    """Runs the case whose guard holds. No two do, and if it `is_whole`, one does."""
    if not any(statements for _, statements in cases):
        return []
    if is_whole and len(cases) == 1:
        return cases[0][1]
    at = 1 if len(cases) <= _LONGEST_CHAIN else len(cases) // 2
    guard = tidied(e.apply("or", *(own for own, _ in cases[:at])))
    then, otherwise = _switch(cases[:at], True), _switch(cases[at:], is_whole)
    if isinstance(guard, e.Number):
        return then if guard.value else otherwise
    return [s.If(guard, tuple(then), s.Else(tuple(otherwise)) if otherwise else None)]
