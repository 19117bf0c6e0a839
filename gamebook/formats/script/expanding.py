"""A passage to a ScriptPage: includes are inlined, and constants are carried into the targets and arguments."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, assert_never

from gamebook.formats.script import blocks as b
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.survey import StorySurvey
from gamebook.formats.script.terms import term_of, term_text
from gamebook.formats.script.walking import lines_within, with_leaves
from gamebook.model.expressions import Rational, exact
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem

Steps = list[b.PageStep]
# The variables that hold a deferred Go's target begin with this, as no story's can.
DEFERRED = "\nnext "
# Deeper than this, an `if` goes on in a new block, so that the Book's limit on nesting is never met.
_DEEPEST = 30


class PageExpander:
    """`included` has the passages that each computed Include can name, by page and target; None among them is any.

    Each such Include that is met is added to `computed`.
    """

    def __init__(self, survey: StorySurvey, file: str, included: Mapping[tuple[str, v.Value], Iterable[str | None]]):
        self.survey, self.story, self.file, self.included = survey, survey.story, file, included
        self.computed: dict[tuple[str, v.Value], None] = {}
        self.inlined: set[str] = set()
        self._size = 0

    def page(self, name: str, lines: t.Lines, menu: t.Lines, source: t.Placed) -> b.ScriptPage:
        self._page = page = b.ScriptPage(name)
        self._full = self._size + limits.PAGE_LINES
        self._known: dict[str, v.Constant] = {}
        self._within: tuple[str, ...] = (name,)
        self._is_in_menu, self._waiting = False, list[tuple[b.PageOffer, tuple[str, ...]]]()
        self._whole(self._block(source), lines, menu)
        changed = set(self._written(line for offer in page.offers for line in offer.source.lines))
        lasting = {name: value for name, value in self._known.items() if name not in changed and "*" not in changed}
        for offer, within in self._waiting:
            self._known, self._within, self._is_in_menu = dict(lasting), within, offer.is_in_menu
            self._whole(offer.body, offer.source.lines)
        return page

    def _whole(self, block: b.PageBlock, lines: t.Lines, menu: t.Lines = ()) -> None:
        """Lines that run without a pause, and then the Go that they deferred."""
        self._next = f"{DEFERRED}{self._size}"
        self._deferred: t.Go | None = None
        self._known[self._next] = v.Constant(False)
        out = self._run(lines, block.steps, 0, is_last=not menu or not self._acts(menu))
        self._is_in_menu |= bool(menu)
        out = self._run(menu, out, 0, is_last=True)
        if self._deferred and not b.leaves(out):
            block.steps.insert(0, t.Put(self._next, v.Constant(False)))
            out.append(replace(self._deferred, target=self._target(v.Variable(self._next)), is_deferred=False))

    def _run(self, lines: t.Lines, out: Steps, depth: int, is_last: bool) -> Steps:
        """Adds the lines to `out`, and returns where the next steps go. If `is_last`, nothing acts after them."""
        last = next((at for at in reversed(range(len(lines))) if self._acts(lines[at : at + 1])), 0) if is_last else 0
        for at, line in enumerate(lines):
            if b.leaves(out):
                break
            self._size += 1
            if self._size > limits.SCRIPT_LINES:
                message = f"with all that it includes, the story has over {limits.SCRIPT_LINES:,} lines"
                raise LimitError(Problem(f"{message}, which is the limit", line.file or self.file, line.line))
            out = self._line(line, out, depth, is_last and at >= last)
        return out

    def _line(self, line: t.Line, out: Steps, depth: int, is_last: bool) -> Steps:
        match line:
            case t.Show() | t.Restart():
                out.append(line)
            case t.Put():
                out += self._puts(line)
            case t.Ask():
                return self._ask(line, out)
            case t.When():
                return self._fork(b.Fork(self._value(line.condition), line), line, out, depth, is_last)
            case t.Offer():
                out.append(offer := b.PageOffer(line, self._block(line), self._is_in_menu))
                self._page.offers.append(offer)
                self._waiting.append((offer, self._within))
            case t.Go() if line.is_deferred and not (is_last and isinstance(self._target(line.target), v.Constant)):
                self._deferred = line
                out += self._put(t.Put(self._next, self._target(line.target), **placed(line)))
            case t.Go():
                out.append(replace(line, target=self._target(line.target), is_deferred=False))
            case t.Include():
                return self._include(line, out, depth, is_last)
            case t.UnreadCode():
                return self._unread(line, out, depth)
            case t.Malformed():
                pass
            case _:
                assert_never(line)
        return out

    def _fork(self, fork: b.Fork, arms: t.When, out: Steps, depth: int, is_last: bool) -> Steps:
        if is_deep := depth % _DEEPEST == _DEEPEST - 1:
            out.append(b.JumpTo(block := self._block(arms)))
            out = block.steps
        out.append(fork)
        before, ends, known = self._known, [], []
        for lines, steps in ((arms.then, fork.then), (arms.otherwise, fork.otherwise)):
            self._known = dict(before)
            ends.append(self._run(lines, steps, depth + 1, is_last))
            known += [] if b.leaves(ends[-1]) else [self._known]
        first, second = (known[0], known[-1]) if known else (before, before)
        self._known = {name: value for name, value in first.items() if second.get(name) is value}
        if ends[0] is fork.then and ends[1] is fork.otherwise and not is_deep:
            return out
        fork.after = after = self._block(arms)
        for end in ends:
            end += [] if b.leaves(end) else [b.JumpTo(after)]
        return after.steps

    def _include(self, line: t.Include, out: Steps, depth: int, is_last: bool) -> Steps:
        target = self._target(line.target)
        if not isinstance(target, v.Constant):
            self.computed[self._page.name, target] = None
            return self._computed_include(line, target, out, depth, is_last)
        if not (passage := self.survey.passages.get(name := str(target.value))):
            return out
        is_deep = depth > limits.NESTING or len(self._within) > limits.INCLUDES
        if is_deep or self._within.count(name) > (name == self._page.name):
            words = f"{name} is included within itself, or too deep"
            return self._unread(t.UnreadCode(words, ("*",), leads_anywhere=True, **placed(line)), out, depth)
        self.inlined.add(name)
        if self._size > self._full and self._within[1:]:
            words = f"{name} is not read here, for the page includes too much"
            return self._unread(t.UnreadCode(words, ("*",), leads_anywhere=True, **placed(line)), out, depth)
        outer, self._within = self._within, (*self._within, name)
        out = self._run(passage.lines, out, depth + (depth % _DEEPEST < _DEEPEST - 1), is_last)
        self._within = outer
        return out

    def _computed_include(self, line: t.Include, target: v.Value, out: Steps, depth: int, is_last: bool) -> Steps:
        names = list(self.included.get((self._page.name, target), ()))
        if None in names:
            words = "it is not known which passage is included here"
            return self._unread(t.UnreadCode(words, ("*",), leads_anywhere=True, **placed(line)), out, depth)
        # The name is kept, since the target may be random, or be changed by what is included.
        kept = v.Variable(f"{DEFERRED}include {self._size}")
        out += self._put(t.Put(kept.name, v.Operation("+", (v.Constant(""), target)), **placed(line)))
        for name in map(v.Constant, names):
            arms = t.When(v.Operation("=", (kept, name)), (replace(line, target=name),), **placed(line))
            out = self._fork(b.Fork(arms.condition, line), arms, out, depth, is_last)
        return out

    def _unread(self, code: t.UnreadCode, out: Steps, depth: int) -> Steps:
        """It may jump at once to each of its targets, or leave a link to it."""
        unread, where = v.UnreadValue(code.words), placed(code)
        for name in self.survey.covered(code.writes):
            out += self._put(t.Put(name, unread, **where))
        out += [code] * code.leads_anywhere
        for target in code.targets:
            go = t.Go(v.Constant(target), **where)
            arms = t.When(unread, (t.Offer(target, (go,), **where),), **where)
            out = self._fork(b.Fork(unread, code), arms, out, depth, False)
            out += [] if self._is_in_menu else [b.Fork(unread, code, [go])]
        return out

    def _ask(self, ask: t.Ask, out: Steps) -> Steps:
        if ask.name not in self.survey.gating or ask.name in self.survey.untracked:
            return out
        answers = [(label, t.Put(ask.name, value, **placed(ask))) for label, value in self._answers(ask)]
        self._known.pop(ask.name, None)
        if not answers[1:]:
            out.append(answers[0][1])
            return out
        out.append(question := b.ValueQuestion(answers, self._block(ask), ask))
        return question.after.steps

    def _answers(self, ask: t.Ask) -> Iterator[tuple[str, v.Value]]:
        other: v.Value | None = None
        options = [self._value(option) for option in ask.options]
        if ask.is_number and not options:
            marks, is_all = self.survey.numbers_tested(ask.name)
            options = [v.Constant(number) for number in _around(marks)]
            other = None if is_all else v.UnreadValue("the number that is typed")
        elif not options:
            options = [v.Constant(word) for word in self.survey.words_tested(ask.name)]
            other = b.AnyOtherWord("the word that is typed", (), frozenset(self.survey.words_tested(ask.name)))
        for at, option in enumerate(options, 1):
            yield f"Answer {term_text(term_of(option)) if isinstance(option, v.Constant) else at}", option
        if other:
            yield "Answer something else", other

    def _puts(self, put: t.Put) -> Iterator[t.Put]:
        """To set an object is to set each of its fields too."""
        value = self._value(put.value)
        if put.name in self.survey.gating:
            yield from self._put(replace(put, value=value))
        inner = v.Constant(None) if isinstance(value, v.Constant) else v.UnreadValue(put.name)
        for name in self.survey.fields.get(put.name, ()):
            if name in self.survey.gating:
                yield from self._put(replace(put, name=name, value=inner))

    def _put(self, put: t.Put) -> list[t.Put]:
        self._known.pop(put.name, None)
        if put.name in self.survey.untracked:
            return []
        if isinstance(put.value, v.Constant) and put.name not in self.survey.fields:
            self._known[put.name] = put.value
        return [put]

    def _value(self, value: v.Value) -> v.Value:
        """The author's own variables stay, so that answers can speak of them."""
        passing = self.story.temporary, self.story.made_up

        def leaf(own: v.Value) -> v.Value:
            is_passing = isinstance(own, v.Variable) and any(own.name in names for names in passing)
            return self._target(own) if is_passing or own == v.PassageName() else own

        return with_leaves(value, leaf)

    def _target(self, value: v.Value) -> v.Value:
        def leaf(own: v.Value) -> v.Value:
            if own == v.PassageName():
                return v.Constant(self._page.name)
            return self._known.get(own.name, own) if isinstance(own, v.Variable) else own

        return with_leaves(value, leaf)

    def _written(self, lines: Iterable[t.Line]) -> Iterator[str]:
        for line in lines_within(lines):
            if isinstance(line, t.Put | t.Ask):
                yield from (line.name, *self.survey.fields.get(line.name, ()))
            elif isinstance(line, t.UnreadCode | t.Include):
                yield from self.survey.covered(line.writes) if isinstance(line, t.UnreadCode) else "*"

    def _acts(self, lines: t.Lines) -> bool:
        """Whether running them may do more than fill the page."""
        return any(
            self._acts(line.then) or self._acts(line.otherwise)
            if isinstance(line, t.When)
            else not isinstance(line, t.Show | t.Offer | t.Malformed)
            for line in lines
        )

    def _block(self, source: t.Placed) -> b.PageBlock:
        self._page.blocks.append(b.PageBlock(source))
        return self._page.blocks[-1]


def placed(source: t.Placed) -> dict[str, Any]:
    return {"file": source.file, "line": source.line, "column": source.column}


def _around(marks: list[Rational]) -> list[Rational]:
    """These numbers, and one from each gap between and around them."""
    between = [low + 1 if low + 1 < high else exact((low + high) * Fraction(1, 2)) for low, high in pairwise(marks)]
    return sorted([marks[0] - 1, *marks, *between, marks[-1] + 1]) if marks else [0]
