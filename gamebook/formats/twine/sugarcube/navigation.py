"""`Config.navigation.override`: a function that may send the player elsewhere, whichever link is taken."""

from dataclasses import replace

from gamebook.formats.script.tree import Go, Line, Lines, Offer, Placed, Put, When
from gamebook.formats.script.values import Constant, RandomPick, Value, Variable
from gamebook.formats.twine.javascript.context import CodeContext
from gamebook.formats.twine.javascript.expressions import placed
from gamebook.formats.twine.javascript.statements import Statements
from gamebook.formats.twine.javascript.syntax import CodeNode, CodeSyntaxError, parsed, parts
from gamebook.formats.twine.javascript.tokens import CodeTokens
from gamebook.formats.twine.sugarcube.writer import StoryNames, equal

_BRANCHES = 8  # each may double the lines


class Override:
    """`tree` is the function's body, or None if that is not understood. `span` is where it stands in the script."""

    def __init__(self, tokens: CodeTokens, first: int, context: CodeContext, place: Placed, names: StoryNames) -> None:
        self.context, self.place, self.names = context, place, names
        self.parameter, self.code, self.span, self.tree = "", "", (0, 0), None
        if function := tokens.function(first):
            self.parameter, opener = function
            self.code = tokens.source(opener + 1, tokens.closer(opener) - 1)
            self.span = tokens.span(opener, tokens.closer(opener))
            self.tree = self._understood()

    def _understood(self) -> CodeNode | None:
        try:
            tree = parsed(self.code, "program")
        except CodeSyntaxError:
            return None
        if tree is None or len(list(tree.find_data("if_"))) > _BRANCHES:
            return None
        reader = Statements(self.context, self.place)
        is_plain = all(reader.path(parts(node)[0]) in ("$", "_") for node in tree.find_data("declare"))
        sets_parameter = any(reader.path(parts(node)[0]) == self.parameter for node in tree.find_data("assign"))
        return tree if is_plain and not sets_parameter else None

    def applied(self, lines: Lines) -> Lines:
        """The lines of a passage or a click, with each `Go` put through the function when it takes effect."""
        deferred: list[Go] = []
        due = Variable(self.names.named("goto due"))

        def each(line: Line) -> Lines:
            if isinstance(line, When):
                return (replace(line, then=over(line.then), otherwise=over(line.otherwise)),)
            if isinstance(line, Offer):
                return (replace(line, lines=self.applied(line.lines)),)
            if not isinstance(line, Go):
                return (line,)
            kept: Lines = ()
            if not isinstance(line.target, Constant):
                kept = (placed(Put(name := self.names.fresh("target"), line.target), line),)
                line = replace(line, target=Variable(name))
            if not line.is_deferred:
                return (*kept, *self._going(line))
            deferred.append(line)
            return (*kept, placed(Put(due.name, Constant(len(deferred))), line))

        def over(lines: Lines) -> Lines:
            return tuple(new for line in lines for new in each(line))

        body = over(lines)
        tail = (placed(When(equal(due, Constant(n)), self._going(go)), go) for n, go in enumerate(deferred, 1))
        return (*body, *tail)

    def _going(self, go: Go) -> Lines:
        reader = Statements(self.context, self.place, {self.parameter: go.target})
        reader.code = self.code

        def run(nodes: list[CodeNode]) -> None:
            for count, node in enumerate(nodes, 1):
                inner, rest = parts(node), nodes[count:]
                if node.data == "return_":
                    return leave(reader.value(inner[0]) if inner else Constant(None))
                if node.data == "body":
                    return run(inner + rest)
                if node.data == "if_":
                    return reader.branch(inner[0], lambda: run(inner[1:2] + rest), lambda: run(inner[2:] + rest))  # noqa: B023
                reader.do(node)
            return leave(Constant(None))

        def leave(value: Value) -> None:
            if value == go.target or (isinstance(value, Constant) and not value.value):
                reader.lines.append(go)
            elif isinstance(value, Constant | RandomPick):
                reader.add(Go(value, go.is_deferred))
            else:
                reader.add(When(value, (placed(Go(value, go.is_deferred), self.place),), (go,)))

        run(parts(self.tree) if self.tree else [])
        return tuple(reader.lines)
