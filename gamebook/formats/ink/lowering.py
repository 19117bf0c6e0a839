"""A parsed ink story as a FlowStory."""

from dataclasses import replace

from lark import Token

from gamebook.formats.ink import operators as o
from gamebook.formats.ink import parts as p
from gamebook.formats.ink.expressions import applied, plus
from gamebook.formats.ink.names import InkNames, InkScope, ranked, subtrees, words_of
from gamebook.formats.ink.texts import InkTexts, wording
from gamebook.formats.ink.weaving import woven
from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v
from gamebook.formats.script.expanding import placed
from gamebook.formats.script.flow import tree as f
from gamebook.formats.script.flow.endings import last_words
from gamebook.formats.script.flow.folding import FALSE, TRUE, operation
from gamebook.formats.script.walking import names_read

_OUTCOMES = {"win": "win", "victory": "win", "death": "death"}
# Deeper than this, what follows a return is not moved into the other arm, so that the limit on nesting is not met.
_DEEPEST_MOVE = 10
_RETURNED = f"{f.LOCAL}(returned)"


def lowered(names: InkNames) -> f.FlowStory:
    return _InkLowering(names, f.FlowStory(list(names.scopes))).whole()


class _InkLowering(InkTexts):
    def whole(self) -> f.FlowStory:
        self._above: f.Label | None = None
        self._before_tag: dict[int, str] = {}  # a tag cuts a run of lines in two
        for scope in self.names.scopes.values():
            self._scope(scope)
        self.scope = self.names.root
        changed = {name for knot in self.story.knots for name in knot.changed}
        for name, code in self.names.variables.items():
            self._declare(name, code, name in changed)
        return self.story

    def _declare(self, name: str, code: p.InkCode, is_changed: bool) -> None:
        self.out = []
        if code.tree.data == "list":
            items = self.names.lists[name]
            value: v.Value = v.Collection(tuple(v.Constant(items[word]) for word, _, held in ranked(code) if held))
        else:
            value = self.value(code, subtrees(code.tree)[0])
            if self.out or names_read(value):
                raise p.slip(code.at, f"{name} must start as a number, a string, a list or a divert")
        self.story.declared.add(name)
        if is_changed or value != FALSE:
            self.story.setup.append(t.Put(name, value, **placed(code.at)))
        if not is_changed and isinstance(value, v.Collection):
            self.story.constants[name] = value

    def _scope(self, scope: InkScope) -> None:
        knot, self.scope, self.out, self._above = scope.knot, scope, [], None
        self._visit(knot.top, knot.at)
        knot.entering = [own for own in self.out if isinstance(own, t.Put)]
        self.out, self._results, self._is_opening = knot.top.lines, 0, True
        parts = scope.parts
        if scope is self.names.root:
            parts = [*parts, last := p.InkGather(knot.at, 1, ""), p.InkFinish(knot.at)]
            self.names.places[last] = knot.label(knot.at)
        elif not parts and (first := next(iter(scope.inner.values()), None)) and not first.knot.parameters:
            self.out.append(f.Divert(knot.at, first.knot.top))
        knot.is_bare = bool(scope.inner) and not parts
        self._last = knot.at
        self.run(woven(parts, 1))
        if knot.is_function:
            knot.top.lines = [t.Put(_RETURNED, FALSE), t.Put(f.RESULT, v.Constant(0)), *_returning(knot.top.lines)]
            if _always_returns(knot.top.lines[2:]):
                del knot.top.lines[1]
        else:
            self.out.append(f.Halt(self._last, "done" if scope is self.names.root else "out"))

    def part(self, part: p.InkPart) -> None:
        knot = self.scope.knot
        if knot.is_function and isinstance(part, p.InkChoice | p.InkDiverts):
            raise p.slip(part.at, f"a function cannot hold a {'choice' if isinstance(part, p.InkChoice) else 'divert'}")
        above, self._above = self._above, None
        match part:
            case p.InkLine():
                if (text := " ".join(wording(part.parts).split())).strip("{|} "):
                    knot.prose.append(text)
                self.line(part.parts)
                self._is_opening &= all(isinstance(own, p.InkTag) for own in part.parts)
                self._last = part.at if part.at.line > self._last.line else self._last
            case p.InkLogic():
                self._logic(part.code)
                self._last = part.at
            case p.InkCode():
                self.printed(part)
            case p.InkTag():
                self._tag(part)
            case p.InkDiverts():
                self._diverts(part.code)
            case p.InkChoice():
                self._choice(part)
            case p.InkGather():
                self._gather(part, above)
            case p.InkWeave():
                self._above = above
                self.run(part.parts)
            case p.InkFinish():
                self.out.append(f.Halt(self._last, "done"))
            case p.LooseEnd() if not knot.is_function:
                self.out.append(f.Divert(part.at, self.names.places[part.gather]))

    def _visit(self, label: f.Label, at: t.Placed) -> None:
        self.put(self.memory("seen", label).name, TRUE, at)
        if label in self.names.titles:
            self.put((visits := self.memory("visits to", label)).name, plus(visits, 1), at)
            self.put(self.memory("turns since", label).name, v.Constant(0), at)

    def _tag(self, tag: p.InkTag) -> None:
        self.silently(tag.parts)
        key, _, words = (own.strip() for own in wording(tag.parts).partition(":"))
        if key.lower() in ("title", "author") and self.scope is self.names.root and self._is_opening:
            setattr(self.story, key.lower(), words)
        elif (outcome := _OUTCOMES.get(key.lower())) and not words and not self.is_silent:
            if self._is_opening and self.out is self.scope.knot.top.lines:
                self.scope.knot.outcome = outcome
            elif not self.scope.knot.is_function:
                self.out.append(f.Divert(tag.at, label := self.scope.knot.label(tag.at), outcome=outcome))
                self._before_tag[id(label.lines)], self.out = self._last_words(), label.lines

    def _last_words(self) -> str:
        return last_words(self.out) or self._before_tag.get(id(self.out), "")

    def _logic(self, code: p.InkCode) -> None:
        tree, knot = code.tree, self.scope.knot
        inner, words = subtrees(tree), words_of(tree)
        if tree.data == "call":
            self.value(code)
        elif tree.data == "give":
            if not knot.is_function:
                raise p.slip(code.at, "only a function can return", f"begin it with === function {knot.name}")
            self.put(f.RESULT, self.value(code, inner[0]) if inner else v.Constant(0), code.at)
            self.put(_RETURNED, TRUE, code.at)
        elif tree.data == "change":
            name = self.assignable(code, words[0])
            old = self.kept(v.Variable(name), code.at) if inner and self.may_act(code, inner[0]) else v.Variable(name)
            step = self.value(code, inner[0]) if inner else v.Constant(1)
            self.put(name, applied(o.BINARY[words[1][0]], old, step), code.at)
        else:
            self.put(name := self.assignable(code, words[0]), self.value(code, inner[0]), code.at)
            knot.shown.update([name] if tree.data == "temporary" and not knot.is_function else [])

    def _diverts(self, code: p.InkCode) -> None:
        pieces = code.tree.children
        if pieces == ["->"]:
            raise p.slip(code.at, "this divert has no target")
        for at in range(0, len(pieces), 2):
            arrow, target, has_more = pieces[at], pieces[at + 1 : at + 2], bool(pieces[at + 2 :])
            divert = f.Divert(code.at, None, kind="return" if arrow == "->->" else "jump")
            if arrow == "<-" or has_more:
                divert.kind, divert.after = "tunnel" if has_more else "thread", self.scope.knot.label(code.at)
            if target and not isinstance(target[0], Token):
                self._divert(code, target[0], divert)
            elif arrow == "->->":
                self.out.append(divert)

    def _divert(self, code: p.InkCode, target: p.Syntax, divert: f.Divert) -> None:
        path, *given = subtrees(target)
        if (words := words_of(path)) in (["END"], ["DONE"]):
            self.out.append(
                f.Halt(code.at, "end" if words == ["END"] else "done", self.scope.knot.name, self._last_words())
            )
            return
        place = self.target(code, words)
        if isinstance(place, f.Label) and place.knot.is_function:
            raise p.slip(code.at, f"{place.knot.name} is a function", f"call it with ~ {place.knot.name}()")
        arguments = self.arguments(code, subtrees(given[0]) if given else [], place)
        self.out.append(replace(divert, target=place, arguments=arguments))
        self.out = divert.after.lines if divert.after else self.out

    def _choice(self, choice: p.InkChoice) -> None:
        self._is_opening, label = False, self.names.places[choice]
        self.silently([*choice.start, *choice.inside])
        tests = self.values([(code, code.tree) for code in choice.conditions], as_conditions=True)
        text = " ".join(wording([*choice.start, *choice.inside]).split())
        spent = "" if choice.is_sticky else self.memory("seen", label).name
        words = " and ".join(code.words for code in choice.conditions)
        condition = operation("and", *tests)
        self.out.append(f.FlowOption(choice.at, text, condition, label, spent, choice.is_fallback, words))
        self._apart(label, [p.InkLine(choice.at, [*choice.start, *choice.rest]), *choice.body])

    def _gather(self, gather: p.InkGather, above: f.Label | None) -> None:
        """To jump to a gather that stands right below another is to visit both."""
        label = self.names.places[gather]
        if self.scope.knot.is_function:
            self._visit(label, gather.at)
        elif gather.body is not None:
            self._gathered(gather)
        else:
            inside = self.scope.knot.label(gather.at) if above else label
            self.out.append(f.Divert(gather.at, inside))
            label.lines += [f.Divert(gather.at, above)] if above else []
            self.out, self._above = inside.lines, label
            self._visit(label, gather.at)

    def _gathered(self, gather: p.InkGather) -> None:
        """Each gather of a weave ends the body of the one before, and there may be too many for recursion."""
        while (body := gather.body) and isinstance(following := body[-1], p.InkGather) and following.body is not None:
            self._apart(self.names.places[gather], body[:-1])
            gather = following
        self._apart(self.names.places[gather], body or [])

    def _apart(self, label: f.Label, parts: list[p.InkPart]) -> None:
        """Lines that only a jump or a choice leads to."""
        before, last = self.out, self._last
        self.out, self._last, self._above = label.lines, label.at, label
        self._visit(label, label.at)
        self.run(parts)
        self.out.append(f.Halt(self._last, "out"))
        self.out, self._last, self._above = before, last, None


def _returns(line: f.FlowLine) -> bool:
    return isinstance(line, t.Put) and line.name == _RETURNED


def _always_returns(lines: list[f.FlowLine]) -> bool:
    return any(
        _always_returns(own.then) and _always_returns(own.otherwise) if isinstance(own, f.FlowBranch) else _returns(own)
        for own in lines
    )


def _returning(lines: list[f.FlowLine], depth: int = 0) -> list[f.FlowLine]:
    """A function's lines, with those after each return put where they run only if it has not returned."""
    found: list[f.FlowLine] = []
    into = found
    for at, line in enumerate(lines):
        into.append(line)
        if _returns(line):
            break
        if isinstance(line, f.FlowBranch) and any(map(_returns, f.flow_lines([line]))):
            open_arms = [arm for arm in (line.then, line.otherwise) if not _always_returns(arm)]
            is_moved = len(open_arms) < 2 and depth < _DEEPEST_MOVE
            for arm in open_arms if is_moved else ():
                arm += lines[at + 1 :]
            line.then, line.otherwise = _returning(line.then, depth + 1), _returning(line.otherwise, depth + 1)
            if is_moved:
                break
            found.append(rest := f.FlowBranch(f.made_up_test(v.Variable(_RETURNED), line.test)))
            into = rest.otherwise
    return found
