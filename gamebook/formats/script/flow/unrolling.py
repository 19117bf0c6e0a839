"""A story that flows as a control-flow graph. A label has a block for each stack of calls under which it can run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.expanding import placed
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.flow.folding import FALSE
from gamebook.formats.script.flow.inlining import FunctionInliner, Locals, Steps, has_left
from gamebook.formats.script.flow.knowing import KnownValues
from gamebook.formats.script.flow.returning import returning_labels
from gamebook.support import limits


@dataclass(eq=False)
class FlowBlock(b.PageBlock):
    """Its steps end in jumps, unless it has a `halt`. Then the player takes one of its `menu`, or the story stops.

    It `is_top` if it begins the knot that is its section. A block that `is_cut` leads on to what is not known.
    """

    section: str = ""
    is_top: bool = False
    halt: f.Halt | None = None
    outcome: str = ""
    is_cut: bool = False
    menu: list[Posting] = field(default_factory=list)


@dataclass(eq=False)
class Posting(b.Fork):
    """The step that offers an option if its condition holds. `body` is where that leads.

    `suffix` ends the names of the locals around it.
    """

    option: f.FlowOption = field(kw_only=True)
    body: FlowBlock = field(kw_only=True)
    suffix: str = field(kw_only=True)
    flag: str = ""

    @property
    def guard(self) -> b.Fork:
        """Has the condition on which it is on offer once the story has halted."""
        return b.Fork(v.Variable(self.flag), self.source) if self.flag else self


@dataclass(frozen=True)
class _CallFrame:
    """Where a tunnel or a thread comes back to."""

    after: f.Label
    stack: _Stack
    section: str


@dataclass(frozen=True)
class _Stack:
    """If it `has_forgotten`, play is in a tunnel, but it is not known where that comes back to."""

    scope: Locals
    tunnel: _CallFrame | None = None
    thread: _CallFrame | None = None
    outcome: str = ""
    has_forgotten: bool = False

    def frames(self, is_thread: bool) -> Iterator[_CallFrame]:
        stack = self
        while frame := stack.thread if is_thread else stack.tunnel:
            yield frame
            stack = frame.stack


class FlowUnroller(FunctionInliner):
    """A thread runs in the section that starts it, as does a tunnel with no options. Any other knot is a section.

    Of tunnels within each other, only so many as `deepest` are kept.
    """

    def __init__(self, story: f.FlowStory, deepest: int) -> None:
        super().__init__(story)
        self._deepest = deepest
        self.blocks: list[FlowBlock] = []
        self._copies: dict[tuple[f.Label, _Stack], FlowBlock] = {}
        self._pending: list[tuple[FlowBlock, f.Label, _Stack]] = []
        self._asking = {knot for knot in story.knots if any(isinstance(own, f.FlowOption) for own in knot.lines())}
        self._returning = returning_labels(story)
        self._numbers: dict[tuple[f.Label, ...], int] = {(): 0}
        self._met: set[f.Knot] = set()
        for knot in story.knots:
            # A knot that nothing leads to is still on the map.
            if knot not in self._met and not knot.is_function and (not knot.is_bare or not self.blocks):
                self._block_at(knot.top, _Stack(Locals(knot)))
                self._unroll()

    def _unroll(self) -> None:
        while self._pending:
            self._block, label, self._stack = self._pending.pop()
            self.known = KnownValues()
            self.run(label.lines, self._stack.scope, self._block.steps)

    def _block_at(self, label: f.Label, stack: _Stack) -> FlowBlock:
        if label not in self._returning:
            stack = replace(stack, tunnel=None, has_forgotten=False)
        if (label, stack) not in self._copies:
            knot = label.knot
            host = stack.thread or (None if knot in self._asking else stack.tunnel)
            block = FlowBlock(label.at, [], host.section if host else knot.name, label is knot.top and not host)
            self.count(label.at, 5)
            self._copies[label, stack] = block
            self.blocks.append(block)
            self._pending.append((block, label, stack))
            self._met.add(knot)
        return self._copies[label, stack]

    def leave(self, line: f.Divert | f.FlowOption | f.Halt, out: Steps) -> None:
        stack = self._stack
        if isinstance(line, f.Divert):
            self._divert(line, stack, out)
        elif isinstance(line, f.FlowOption):
            if (condition := self.value(line.condition, stack.scope)) != FALSE:
                body = self._block_at(line.body, replace(stack, thread=None, outcome=""))
                test = f.made_up_test(condition, line.at, line.words)
                out.append(Posting(condition, test, option=line, body=body, suffix=stack.scope.suffix))
        elif stack.thread and line.kind in ("done", "out"):
            out.append(b.JumpTo(self._block_at(stack.thread.after, replace(stack.thread.stack, outcome=stack.outcome))))
        else:
            self._halt(line, out)

    def _halt(self, halt: f.Halt, out: Steps, is_cut: bool = False) -> None:
        knot = self._stack.scope.knot
        outcome = self._stack.outcome or knot.outcome or (knot.parent.outcome if knot.parent else "")
        self.blocks.append(FlowBlock(halt.at, [], self._block.section, False, halt, outcome, is_cut))
        out.append(b.JumpTo(self.blocks[-1]))

    def _cut(self, line: f.Divert, words: str, out: Steps) -> None:
        out.append(t.UnreadCode(words, **placed(line.at)))
        self._halt(f.Halt(line.at, "end"), out, is_cut=True)

    def _divert(self, line: f.Divert, stack: _Stack, out: Steps) -> None:
        scope, section = stack.scope, self._block.section
        stack = replace(stack, outcome=line.outcome or stack.outcome)
        if line.after:
            waiting = [frame.after for frame in stack.frames(line.kind == "thread")]
            is_endless = waiting.count(line.after) >= limits.INK_REENTRIES or len(waiting) >= limits.INK_NESTING
            if line.kind == "tunnel":
                outer = replace(stack, thread=None, outcome="")
                if is_endless or len(waiting) >= self._deepest:
                    outer = replace(outer, tunnel=None, has_forgotten=True)
                stack = replace(stack, tunnel=_CallFrame(line.after, outer, section), has_forgotten=False)
            elif is_endless:
                self._cut(line, "this thread is within itself or too many others, and is not followed", out)
                return
            else:
                stack = replace(stack, thread=_CallFrame(line.after, replace(stack, outcome=""), section))
        elif line.kind == "return" and (frame := stack.tunnel):
            stack = replace(frame.stack, thread=stack.thread, outcome=stack.outcome)
            out += [] if line.target else [b.JumpTo(self._block_at(frame.after, stack))]
        elif line.kind == "return":
            line = replace(line, target=None)
            if stack.has_forgotten:
                self._cut(line, "there are too many tunnels within each other to tell where this comes back to", out)
        for label, steps in self.targets(line, scope, out):
            self._enter(line, label, scope, stack, steps)
        if not has_left(out):
            self._halt(f.Halt(line.at, "error"), out)

    def _enter(self, line: f.Divert, label: f.Label, scope: Locals, stack: _Stack, out: Steps) -> None:
        knot = label.knot
        if line.kind == "return" or line.target is not label:
            # By its address, ink counts a visit to the very place that is named, and to nothing around it.
            entered = [knot] if label is knot.top else []
        else:
            entered = [own for own in (knot.parent, knot) if own and own not in (scope.knot, scope.knot.parent)]
        callee = stack.scope
        if knot is not callee.knot or (line.after and label is knot.top):
            waiting = [frame.after for frame in stack.frames(True)]
            if label in self._returning:
                waiting += [frame.after for frame in stack.frames(False) if frame.after.knot is knot]
            number = self._numbers.setdefault(tuple(waiting), len(self._numbers))
            callee = Locals(knot, f" {number + 1}" if number else "")
        if label is knot.top:
            callee = self.passed(line, scope, replace(callee, bound=()), out)
        out += [put for own in entered for put in own.entering]
        out.append(b.JumpTo(self._block_at(label, replace(stack, scope=callee))))
