"""Straight runs of lines as steps: functions are inlined, and what their locals are known to hold is folded in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.expanding import placed
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.flow.folding import folded, is_constant
from gamebook.formats.script.flow.knowing import KnownValues
from gamebook.formats.script.walking import names_read
from gamebook.model.statements import MADE_UP
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem
from gamebook.support.graphs import distances

Steps = list[b.PageStep]


@dataclass(frozen=True)
class Locals:
    """One run of a knot. `copy` tells its variables from those of any other run that is under way.

    `bound` has the parameters that stand for a constant, or for another variable.
    """

    knot: f.Knot
    copy: str = ""
    bound: tuple[tuple[str, v.Value], ...] = ()

    @property
    def suffix(self) -> str:
        """How the names of its variables end. To the other passes, a dot would mark a field."""
        return f" in {self.knot.name}{self.copy}".replace(".", "/")


class FunctionInliner:
    """`hidden` are the locals that no answer shows, and `temporary` the others.

    `always` has the tests that were plainly true somewhere. A subclass says what the lines that leave a run do.
    """

    def __init__(self, story: f.FlowStory) -> None:
        self.story = story
        self.hidden: set[str] = set()
        self.temporary: set[str] = set()
        self.always: set[int] = set()
        self.known = KnownValues()
        self._calls: list[tuple[f.FunctionCall, f.Knot, list[v.Value | None]]] = []
        self._size = self._depth = self._recursions = 0

    def leave(self, line: f.Divert | f.FlowOption | f.Halt, out: Steps) -> None:
        raise NotImplementedError

    def run(self, lines: Sequence[f.FlowLine], scope: Locals, out: Steps) -> None:
        for line in lines:
            if has_left(out):
                return
            self.count(scope.knot.at)
            match line:
                case f.Printing() if not any(own.is_silent for own, _, _ in self._calls):
                    out.append(_filled(line, [(words, self.value(own, scope)) for words, own in line.values]))
                case f.Printing():
                    pass
                case t.UnreadCode():
                    out.append(line)
                case t.Put():
                    self.put(self.name(line.name, scope), self.value(line.value, scope), line, out)
                case f.FlowBranch():
                    self._branch(line, scope, out)
                case f.FunctionCall():
                    self._call(line, scope, out)
                case _:
                    self.leave(line, out)

    def count(self, at: t.Placed, steps: int = 1) -> None:
        self._size += steps
        if self._size > limits.INK_STEPS:
            message = f"with its calls written out, the story has over {limits.INK_STEPS:,} steps, which is the limit"
            raise LimitError(Problem(message, at.file, at.line))

    def name(self, name: str, scope: Locals) -> str:
        """The variable that a name stands for here."""
        if not name.startswith(f.LOCAL):
            return name
        if isinstance(other := dict(scope.bound).get(name), v.Variable):
            return other.name
        own = name.removeprefix(f.LOCAL) + scope.suffix
        (self.temporary if name in scope.knot.shown else self.hidden).add(own)
        return own

    def value(self, value: v.Value, scope: Locals) -> v.Value:
        def variable(name: str) -> v.Value:
            if (bound := dict(scope.bound).get(name)) and is_constant(bound):
                return bound
            own = self.name(name, scope)
            return self.known.get(own) or self.story.constants.get(own) or v.Variable(own)

        return folded(value, variable)

    def put(self, name: str, value: v.Value, at: t.Placed, out: Steps) -> None:
        self.known.forget(name)
        if name in self.hidden:
            self.known.note(name, value)
        out.append(t.Put(name, value, **placed(at)))

    def passed(self, call: f.Divert | f.FunctionCall, scope: Locals, callee: Locals, out: Steps) -> Locals:
        """The callee with its arguments. A constant is bound only if no arithmetic made it, so that loops end."""
        knot = callee.knot
        bound: list[tuple[str, v.Value]] = []
        values: dict[str, v.Value] = {}
        for name, argument in zip(knot.parameters, call.arguments, strict=False):
            value = self.value(argument, scope)
            is_plain = is_constant(argument) or argument in [v.Variable(own) for own, _ in scope.bound]
            if name in knot.references and isinstance(argument, v.Variable):
                bound.append((name, v.Variable(self.name(argument.name, scope))))
            elif is_plain and is_constant(value) and name not in knot.changed:
                bound.append((name, value))
            else:
                values[self.name(name, callee)] = value
        if values.keys() & names_read(*list(values.values())[1:]):
            for name, value in values.items():
                self.hidden.add(staged := f"next {name}")
                self.put(staged, value, call.at, out)
                values[name] = v.Variable(staged)
        for name, value in values.items():
            self.put(name, value, call.at, out)
        return replace(callee, bound=tuple(bound))

    def targets(self, call: f.Divert | f.FunctionCall, scope: Locals, out: Steps) -> Iterator[tuple[f.Label, Steps]]:
        """Each label that it may lead to, with where the steps for that case go."""
        if isinstance(call.target, f.Label):
            yield call.target, out
        elif call.target:
            address, known = self.value(call.target, scope), self.known
            for word, label in self.story.addresses.items():
                wanted = len(label.knot.parameters) if label is label.knot.top else 0
                if label.knot.is_function != isinstance(call, f.FunctionCall) or wanted != len(call.arguments):
                    continue
                if address == v.Constant(word):
                    yield label, out
                elif not is_constant(address):
                    test = f.made_up_test(v.Operation("=", (address, v.Constant(word))), call.at, f"it leads {word}")
                    out.append(fork := b.Fork(test.condition, test))
                    self.known = KnownValues(known)
                    yield label, fork.then
                    self.known = known = known.merged(self.known)

    def _branch(self, line: f.FlowBranch, scope: Locals, out: Steps) -> None:
        condition = self.value(line.test.condition, scope)
        self._depth += 1
        if isinstance(condition, v.Constant):
            self.always.update([id(line.test)] if condition.value else [])
            self.run(line.then if condition.value else line.otherwise, scope, out)
        else:
            out.append(fork := b.Fork(condition, line.test))
            before, ends, test = self.known, [], f"\ntest {self._depth}"
            before.forget(test)
            before.note(test, condition)
            for lines, steps in ((line.then, fork.then), (line.otherwise, fork.otherwise)):
                self.known = KnownValues(before)
                self.run(lines, scope, steps)
                ends += [] if has_left(steps) else [self.known]
            self.known = ends[0].merged(ends[-1], test) if ends else before
        self._depth -= 1

    def _call(self, call: f.FunctionCall, scope: Locals, out: Steps) -> None:
        result = self.name(call.result, scope)
        size = len(out)
        for label, steps in self.targets(call, scope, out):
            knot, given = label.knot, [self.value(own, scope) for own in call.arguments]
            constants = [own if is_constant(own) else None for own in given]
            earlier = [own for _, callee, own in self._calls if callee is knot]
            copies = len(earlier)
            # Recursion is followed while it makes new constants, which may end it.
            is_endless = constants in earlier or self._recursions >= limits.INK_RECURSION
            if (copies and is_endless) or self._depth + len(self._calls) > limits.INK_CALLS:
                self._pass_over(knot, call, scope, steps)
                continue
            self._recursions = self._recursions + 1 if copies else self._recursions if self._calls else 0
            callee = self.passed(call, scope, Locals(knot, f" {copies + 1}" if copies else ""), steps)
            self._calls.append((call, knot, constants))
            self.run([*([] if knot is scope.knot else knot.entering), *label.lines], callee, steps)
            self._calls.pop()
            self.put(result, self.value(v.Variable(f.RESULT), callee), call.at, steps)
        if len(out) == size:
            self.put(result, v.UnreadValue("a call of what is no function"), call.at, out)

    def _pass_over(self, function: f.Knot, call: f.FunctionCall, scope: Locals, out: Steps) -> None:
        """Makes all that the call may set unknown."""

        def callees(knot: f.Knot) -> Iterator[f.Knot]:
            for line in knot.lines():
                if isinstance(line, f.FunctionCall):
                    labels = [line.target] if isinstance(line.target, f.Label) else self.story.addresses.values()
                    yield from (own.knot for own in labels if own.knot.is_function)

        lines = [line for knot in distances([function], callees) for line in (*knot.entering, *knot.lines())]
        names = [line.name for line in lines if isinstance(line, t.Put)]
        names += [name for line in lines if isinstance(line, f.FunctionCall) for name in _referred(line)]
        names = [name for name in names if not name.startswith(f.LOCAL)] + [*_referred(call), call.result]
        for name in dict.fromkeys(names):
            self.put(self.name(name, scope), v.UnreadValue(f"what {function.name} does here"), call.at, out)
        if any(isinstance(line, f.Printing) for line in lines) and not call.is_silent:
            words = f.Printing(f"{{{function.name}(…)}}", file=call.at.file, line=call.at.line, column=MADE_UP)
            self.run([words], scope, out)


def _referred(call: f.FunctionCall) -> Iterator[str]:
    """The variables that it may pass by reference."""
    knot = call.target.knot if isinstance(call.target, f.Label) else None
    for at, argument in enumerate(call.arguments):
        if isinstance(argument, v.Variable) and (not knot or knot.parameters[at] in knot.references):
            yield argument.name


def _filled(show: t.Show, values: list[tuple[str, v.Value]]) -> t.Show:
    """With each printed value that is a constant, or a list of one, in place of the words for it."""
    text = show.text
    for words, value in values:
        match value:
            case v.Constant(own) | v.Collection((v.Constant(own),)):
                text = text.replace(words, str(own).lower() if isinstance(own, bool) else str(own))
    return t.Show(text, **placed(show))


def has_left(steps: Steps) -> bool:
    """Whether these steps are sure to end in a jump."""
    last = steps[-1] if steps else None
    return has_left(last.then) and has_left(last.otherwise) if isinstance(last, b.Fork) else isinstance(last, b.JumpTo)
