"""Lines of text, with their conditions and sequences, as the script's lines."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from math import prod
from typing import Any

from gamebook.formats.ink import operators as o
from gamebook.formats.ink import parts as p
from gamebook.formats.ink.expressions import InkExpressions, applied, plus, truth
from gamebook.formats.ink.names import InkNames, subtrees
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.expanding import placed
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.flow.folding import FALSE, TRUE, operation
from gamebook.model.statements import MADE_UP

Parts = Sequence[p.InkPart]
Arm = Callable[[], None]
# A line is shown whole if it can be worded in no more ways than this, and otherwise piece by piece.
_WORDINGS = 8
# After so many arms, a chain of conditions starts afresh, so that the limit on nesting is not met.
_LONGEST_CHAIN = 10


class InkTexts(InkExpressions):
    """Adds lines to `out`, which is where the next go. A subclass adds those of the parts that are not text."""

    def __init__(self, names: InkNames, story: f.FlowStory) -> None:
        super().__init__(names, story)
        self._sequences: dict[p.InkSequence, int] = {}

    def part(self, part: p.InkPart) -> None:
        raise NotImplementedError

    def run(self, parts: Parts) -> None:
        for part in parts:
            self.part(part)

    def silently(self, parts: list[p.InkPart]) -> None:
        before, self.is_silent = self.is_silent, True
        self.line(parts)
        self.is_silent = before

    def line(self, parts: Parts) -> None:
        for is_plain, group in groupby(parts, key=_is_plain):
            own = list(group)
            if not is_plain:
                for part in own:
                    self._acting(part)
                continue
            for piece in [own] if _wordings(own) <= _WORDINGS else [[part] for part in own]:
                self._say((), piece, piece[0].at)

    def _say(self, said: Parts, parts: Parts, at: t.Placed) -> None:
        """Shows what has been `said` so far, with each wording of the rest."""
        for index, part in enumerate(parts):
            if isinstance(part, p.InkConditional | p.InkSequence):
                rest = parts[index + 1 :]
                if _wordings([part, *rest]) > _WORDINGS:
                    self._say(said, (), at)
                    self._choosing(part, self.line)
                    self.line(rest)
                else:
                    self._choosing(part, lambda arm: self._say(said, [*arm, *rest], at))  # noqa: B023
                return
            said = [*said, part]
        self._show(said, [self.value(own) for own in said if isinstance(own, p.InkCode)], at)

    def _show(self, parts: Parts, values: list[v.Value], at: t.Placed) -> None:
        names = [wording([own]) for own in parts if isinstance(own, p.InkCode)]
        if (text := " ".join(wording(parts).split())) and not self.is_silent:
            self.out.append(f.Printing(text, tuple(zip(names, values, strict=True)), **self._placed(at)))

    def printed(self, code: p.InkCode) -> None:
        """A function shows its own text, and then any value that it returns."""
        value = self.value(code)
        called = self.names.root.inner.get(str(code.tree.children[0])) if code.tree.data == "call" else None
        lines = p.parts_within(called.parts if called else ())
        trees = [own.code.tree for own in lines if isinstance(own, p.InkLogic)]
        if not called or any(tree.data == "give" and subtrees(tree) for tree in trees):
            self._show([code], [value], code.at)

    def _acting(self, part: p.InkPart) -> None:
        if isinstance(part, p.InkConditional | p.InkSequence):
            self._choosing(part, self.line if part.is_inline else self.run)
        else:
            self.part(part)

    def _placed(self, at: t.Placed) -> dict[str, Any]:
        """No finding is about a line of a function, or of text that is not shown."""
        is_authors = not self.scope.knot.is_function and not self.is_silent
        return placed(at) | ({} if is_authors else {"column": MADE_UP})

    def _choosing(self, part: p.InkConditional | p.InkSequence, then: Callable[[Parts], None]) -> None:
        arms: list[Arm] = [partial(then, arm) for arm in (*part.arms, ())]
        if isinstance(part, p.InkSequence):
            self._sequence(part, arms if "once" in part.kinds else arms[:-1])
            return
        subject = part.subject and self.value(part.subject)
        if subject and any(self.may_act(code, code.tree) for code in part.tests if code):
            subject = self.kept(subject, part.at)

        def test(code: p.InkCode) -> t.When:
            holds = truth(applied(o.BINARY["=="], subject, self.value(code))) if subject else self.condition(code)
            words = f"{part.subject.words} == {code.words}" if part.subject else code.words
            return t.When(holds, (), words=words, **self._placed(code.at))

        tests = [partial(test, code) for code in part.tests if code]
        self.switch(tests, arms[: len(tests) + 1], part.at)

    def switch(self, tests: Sequence[Callable[[], t.When]], arms: Sequence[Arm], at: t.Placed) -> None:
        """Runs the arm of the first test that holds, or else the last."""
        if len(tests) <= _LONGEST_CHAIN:
            self._chain(tests, arms, at)
            return
        is_open = self.result()

        def chain(first: int) -> None:
            last = first + _LONGEST_CHAIN
            self.put(is_open.name, FALSE, at)
            otherwise = partial(self.put, is_open.name, TRUE, at) if tests[last:] else arms[-1]
            self._chain(tests[first:last], [*arms[first : min(last, len(tests))], otherwise], at)

        chain(0)
        for first in range(_LONGEST_CHAIN, len(tests), _LONGEST_CHAIN):
            self._chain([lambda: f.made_up_test(is_open, at)], [partial(chain, first), lambda: None], at)

    def _chain(self, tests: Sequence[Callable[[], t.When]], arms: Sequence[Arm], at: t.Placed) -> None:
        """If an arm goes on at another label, all meet again at a new one."""
        outer, ends, is_split = self.out, [], False
        for test, arm in zip([*tests, None], arms, strict=True):
            branch = test and f.FlowBranch(test())
            if branch:
                self.out.append(branch)
                self.out = branch.then
            first = self.out
            arm()
            ends.append(self.out)
            is_split |= self.out is not first
            self.out = branch.otherwise if branch else outer
        if is_split:
            after = self.scope.knot.label(at)
            for end in ends:
                end.append(f.Divert(at, after))
            self.out = after.lines

    def _by_number(self, number: v.Value, arms: Sequence[Arm], at: t.Placed, first: int = 0) -> None:
        """Runs the arm with this number, counting from `first`, or the last one for any that is higher."""
        if not arms[1:]:
            arms[0]()
            return
        half = len(arms) // 2
        test = f.made_up_test(truth(applied(o.BINARY["<"], number, v.Constant(first + half))), at)
        halves = (arms[:half], first), (arms[half:], first + half)
        self.switch([lambda: test], [partial(self._by_number, number, own, at, start) for own, start in halves], at)

    def _sequence(self, part: p.InkSequence, arms: list[Arm]) -> None:
        at, number = part.at, self._sequences.setdefault(part, len(self._sequences) + 1)
        count = self.made_up(f"sequence {number}")
        is_endless = part.kinds.isdisjoint(("once", "stopping"))
        if is_endless and "shuffle" in part.kinds and _is_plain(part):
            # Any wording can come first, so which are used up decides nothing.
            self._by_number(self.kept(v.RandomNumber(v.Constant(0), v.Constant(len(arms) - 1)), at), arms, at)
        elif "shuffle" in part.kinds:
            self._shuffle(count, arms, is_endless, at)
        else:
            self._in_turn(count, arms, is_endless, at)

    def _in_turn(self, count: v.Variable, arms: Sequence[Arm], is_endless: bool, at: t.Placed) -> None:
        def turn(index: int) -> None:
            if is_endless or index < len(arms) - 1:
                self.put(count.name, v.Constant((index + 1) % len(arms)), at)
            arms[index]()

        self._by_number(count, [partial(turn, index) for index in range(len(arms))], at)

    def _shuffle(self, count: v.Variable, arms: Sequence[Arm], is_endless: bool, at: t.Placed) -> None:
        """Each arm comes once in a round. If there is only one round, the last arm is kept for after it."""
        size, pick = len(arms) - (not is_endless), self.result()
        used = [self.made_up(f"{count.name} arm {index + 1}") for index in range(size)]

        def draw(index: int) -> None:
            """Picks among the arms that are left, and then counts past those that are used."""
            for flag in used if index == 0 else ():
                self.put(flag.name, FALSE, at)
            left = v.RandomNumber(v.Constant(0), v.Constant(size - index - 1))
            self.put(pick.name, left if index < size - 1 else v.Constant(0 if index < size else size), at)

        def take(index: int) -> None:
            for flag in used[index : index + 1]:
                self.put(flag.name, TRUE, at)
            arms[index]()

        self._in_turn(count, [partial(draw, index) for index in range(len(arms))], is_endless, at)
        for index, flag in enumerate(used):
            is_passed = operation("and", flag, truth(applied(o.BINARY[">="], pick, v.Constant(index))))
            onward = t.Put(pick.name, plus(pick, 1), **placed(at))
            self.out.append(f.FlowBranch(f.made_up_test(is_passed, at), [onward]))
        self._by_number(pick, [partial(take, index) for index in range(len(arms))], at)


def wording(parts: Parts) -> str:
    """The text as it is written, with what varies in braces."""
    found = ""
    for part in parts:
        if isinstance(part, p.InkWords | p.InkCode):
            found += part.text if isinstance(part, p.InkWords) else f"{{{part.words}}}"
        elif isinstance(part, p.InkConditional | p.InkSequence) and part.is_inline:
            found += f"{{{'|'.join(map(wording, part.arms))}}}"
    return found


def _is_plain(part: p.InkPart) -> bool:
    """Whether it only chooses words."""
    if isinstance(part, p.InkConditional | p.InkSequence):
        return part.is_inline and all(_is_plain(own) for arm in part.arms for own in arm)
    if isinstance(part, p.InkCode):
        return not any(part.tree.find_data("call")) and all(_is_plain(own) for text in part.strings for own in text)
    return isinstance(part, p.InkWords)


def _wordings(parts: Parts) -> int:
    varying = [part for part in parts if isinstance(part, p.InkConditional | p.InkSequence)]
    return prod(sum(map(_wordings, part.arms)) + (len(part.arms) < 2) for part in varying)
