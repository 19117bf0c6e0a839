"""Translates statements into the script's lines."""

from collections.abc import Callable

from gamebook.formats.script.tree import Go, Include, Lines, Malformed, Put, Restart, UnreadCode, When
from gamebook.formats.script.values import Collection, Constant, PassageName, RandomNumber, RandomPick, Value, Variable
from gamebook.formats.twine.javascript.calls import operation, spread
from gamebook.formats.twine.javascript.expressions import IS_MADE, OPERATORS, Expressions
from gamebook.formats.twine.javascript.syntax import CodeNode, CodeSyntaxError, parsed, parts, word
from gamebook.formats.twine.javascript.tokens import shortened, unquoted

_JUMPS = ("Engine.play", "state.display", "go", "window.go")
_RESTARTS = ("Engine.restart", "UI.restart", "Engine.backward", "state.restart", "restart", "location.reload")


class Statements(Expressions):
    def run(self, code: str) -> Lines:
        """The lines that do what the code does, as far as that is understood."""
        self.code = code
        try:
            tree = parsed(code, "program")
        except CodeSyntaxError as error:
            self.add(Malformed(f"{shortened(code)} is not valid code: {error}"))
            return tuple(self.lines)
        if tree is None or any(self._is_local(node) for node in tree.iter_subtrees()):
            self.unread(code)
        else:
            self.do(tree)
        return tuple(self.lines)

    def _is_local(self, node: CodeNode) -> bool:
        """Whether it makes a JavaScript variable, other than a short name for the story's own."""
        if node.data == "declare":
            return self.path(parts(node)[0]) not in ("$", "_")
        return node.data == "return_"

    def do(self, node: CodeNode) -> None:
        inner = parts(node)
        match node.data:
            case "program" | "body" | "simple" | "sequence":
                for part in inner:
                    self.do(part)
            case "declare":
                self.bound[word(node)] = Variable(self.path(inner[0]))
            case "if_" | "choose":
                self.branch(inner[0], lambda: self.do(inner[1]), lambda: self.do(inner[2]) if inner[2:] else None)
            case "binary" if OPERATORS.get(word(inner[1])) == "and":
                self.branch(inner[0], lambda: self.do(inner[2]), lambda: None)
            case "binary" if OPERATORS.get(word(inner[1])) == "or":
                self.branch(inner[0], lambda: None, lambda: self.do(inner[2]))
            case "assign" if name := self.variable(inner[0]):
                self._assign(name, word(inner[1]), inner[2], node)
            case "step_before" | "step_after" if name := self.variable(inner[node.data == "step_before"]):
                sign = word(inner[node.data == "step_after"])
                self.add(Put(name, operation(OPERATORS[sign[0]], Variable(name), Constant(1))))
            case "prefix" if word(inner[0]) == "delete" and (name := self.variable(inner[1])):
                self.add(Put(name, Constant(None)))
            case "call" if self._call(inner[0], inner[1:]):
                pass
            case _:
                self.unread(self.source(node))

    def branch(self, test: CodeNode, then: Callable[[], None], otherwise: Callable[[], None]) -> None:
        condition, outer, arms = self.condition(test), self.lines, []
        for arm in (then, otherwise):
            self.lines = []
            arm()
            arms.append(tuple(self.lines))
        self.lines = outer
        self.add(When(condition, arms[0], arms[1], shortened(self.source(test))))

    def _assign(self, name: str, sign: str, given: CodeNode, whole: CodeNode) -> None:
        if sign in ("=", "to"):
            self._put(name, given, whole)
        elif sign[:-1] in ("+", "-", "*", "/", "%"):
            self.add(Put(name, operation(OPERATORS[sign[0]], Variable(name), self.value(given))))
        else:
            self.unread(self.source(whole))

    def _put(self, name: str, given: CodeNode, whole: CodeNode) -> None:
        if given.data == "assign" and word(parts(given)[1]) in ("=", "to"):
            self.do(given)
            given = parts(given)[0]
        other, holders = self.variable(given), self.context.holders
        if given.data == "object" and name not in self.context.scan(self.source(given)).roots():
            self.add(Put(name, Constant(None)))
            if name in self.context.objects:
                self.add(Put(name + IS_MADE, Constant(True)))
            for pair in parts(given):
                self._put(f"{name}.{unquoted(word(pair)) or word(pair)}", parts(pair)[0], whole)
        elif other and (other in holders or name in holders):  # from here on, a change to either is a change to both
            self.add(UnreadCode(shortened(self.source(whole)), (name, other), reads=(other,)))
        elif not isinstance(value := self.value(given), Constant) and name in self.context.objects:
            self.add(UnreadCode(shortened(self.source(whole)), (name,)))
        else:
            self.add(Put(name, value))

    def _call(self, callee: CodeNode, arguments: list[CodeNode]) -> bool:
        name, method = self.path(callee), word(callee) if callee.data == "field" else ""
        owner = self.variable(parts(callee)[0]) if method else ""
        if owner and method in ("push", "pushUnique", "unshift", "unshiftUnique", "delete", "deleteAll"):
            items: tuple[Value, ...] = tuple(map(self.value, arguments))
            is_added = not method.startswith("delete")
            if method.endswith("Unique") and not any(isinstance(i, RandomPick | RandomNumber) for i in items):
                self.add(Put(owner, operation("-", Variable(owner), Collection(items))))
            changed = Collection(items if is_added else spread(items))
            self.add(Put(owner, operation("+" if is_added else "-", Variable(owner), changed)))
        elif name in _JUMPS and arguments:
            self.add(Go(self.value(arguments[0]), is_deferred=True))
        elif name == "Engine.show":
            self.add(Go(PassageName(), is_deferred=True))
        elif name in _RESTARTS:
            self.add(Restart())
        elif name in ("Dialog.wiki", "Dialog.append", "Dialog.wikiPassage") and (
            shown := self._passage(name, arguments)
        ):
            self.add(Include(self.value(shown)))
        else:
            return False
        return True

    def _passage(self, name: str, arguments: list[CodeNode]) -> CodeNode | None:
        """The name in `wikiPassage(name)`, `wiki(Story.get(name).processText())` or `wiki(Story.get(name).text)`."""
        if len(arguments) != 1 or name.endswith("Passage"):
            return arguments[0] if arguments else None
        node = arguments[0]
        while node.data in ("call", "field"):
            if node.data == "call" and self.path(parts(node)[0]) == "Story.get":
                return parts(node)[-1]
            node = parts(node)[0]
        return None
