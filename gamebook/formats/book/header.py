"""The lines above the first section."""

from dataclasses import replace

from gamebook.formats.book.expressions import ExpressionReader, number_of
from gamebook.formats.book.scope import Scope, name_of, text_of
from gamebook.formats.book.statements import Parts, StatementReader
from gamebook.formats.book.syntax import BookNode, Complaint
from gamebook.formats.book.versions import VERSIONS
from gamebook.model import expressions as e
from gamebook.model.book import Book, Counter, Section
from gamebook.model.names import fold
from gamebook.model.statements import Action
from gamebook.rules.registry import RULE_SETS
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem, did_you_mean, nearest

ONCE = ("format", "title", "author", "start", "rules", "partial")


class Header:
    """Read in two passes, `declare` and then `read`, so that a name may be used above its declaration."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.once: dict[str, tuple[int, BookNode]] = {}
        self.params: dict[str, e.Rational] = {}
        self.counters: dict[str, Counter] = {}
        self.actions: list[Action] = []
        self.each = StatementReader(ExpressionReader(scope))
        self.setup = StatementReader(ExpressionReader(scope), "the set-up")
        self._above: StatementReader | None = None  # which of the two took the line above
        self._declared_on: dict[str, int] = {}

    def text(self, keyword: str) -> str:
        return text_of(self.once[keyword][1].children[0]) if keyword in self.once else ""

    def declare(self, node: BookNode, line: int) -> None:
        if node.data in ONCE:
            if node.data in self.once:
                raise Complaint(node, f"{node.data} was already given on line {self.once[node.data][0]}")
            self.once[node.data] = line, node
        if node.data == "rules":
            self.use_rules(node.children[0])
        elif node.data == "format" and number_of(node.children[0]) not in VERSIONS:
            raise Complaint(
                node.children[0], "there is no such format", f"write: format {' or '.join(map(str, VERSIONS))}"
            )
        elif node.data in ("param", "counter"):
            self.declare_name(node.children[0], node.data, line)

    def declare_name(self, token: str, kind: str, line: int) -> None:
        name = name_of(token)
        if fold(name) in self._declared_on:
            raise Complaint(token, f"{name} was already declared on line {self._declared_on[fold(name)]}")
        if kind == "param" and fold(name) in self.counters:
            raise Complaint(token, f"{name} is one of the hero's stats", f"to fix it, write: counter {name} = 12")
        self._declared_on[fold(name)] = line
        self.scope.declare(name, kind)

    def read(self, node: BookNode, line: int) -> None:
        parts = node.children
        above, self._above = (
            self._above,
            {"each": self.each, "effects": self.setup, "else_": self._above}.get(node.data),
        )
        match node.data:
            case "param":
                value = ExpressionReader(self.scope).constant(parts[1])
                assert isinstance(value, e.Number)
                self.params[self.scope.look_up(parts[0])[0]] = value.value
            case "counter":
                self._counter(node, line)
            case "action":
                self.add_action(parts[0], parts[1], parts[2].children, line)
            case "each" if parts[0] is None:
                self.each.read(parts[1].children, line)
            case "each":
                self.each.read([BookNode("if_", parts)], line)
            case "effects":
                self.setup.read(parts, line)
            case "else_":
                (above or StatementReader(ExpressionReader(self.scope))).read_else(node, line)
            case "choice" | "choices":
                raise Complaint(node, "a choice stands above the first section", "start a section first: section 1")

    def book(self, sections: dict[str, Section], start: str, file: str) -> Book:
        """With this header's rules, names and statements. Raises LimitError if there are too many flags."""
        if len(self.scope.spellings) - len(self.scope.kinds) > limits.FLAGS:
            raise LimitError(Problem(f"the book has over {limits.FLAGS:,} flags, which is the limit", file))
        return Book(
            sections=sections,
            start=start or ("1" if "1" in sections else next(iter(sections))),
            rules=self.scope.rules.name if self.scope.rules else None,
            params=self.params,
            counters=tuple(self.counters.values()),
            actions=tuple(self.actions),
            each=tuple(self.each.statements),
            setup=tuple(self.setup.statements),
            file=file,
        )

    def add_action(self, label: str, guard: BookNode | e.Expr | None, effects: Parts, line: int) -> None:
        reader = StatementReader(ExpressionReader(self.scope), "an action")
        self.actions.append(Action(text_of(label), *reader.guarded(guard, effects, line), line=line))

    def use_rules(self, token: str) -> None:
        name = token.casefold().replace("_", "-")
        known = RULE_SETS.at_hand if name in RULE_SETS.at_hand else RULE_SETS.all()
        # Go on with the likeliest rules, so that one slip is one error.
        self.scope.rules = known.get(name) or known.get(nearest(name, known) or "")
        for stat in self.scope.rules.stats if self.scope.rules else ():
            self.scope.declare(stat.name, "counter")
            self.scope.spellings[fold(stat.name)] = stat.name
            self.counters[fold(stat.name)] = stat
        if name not in known:
            self.scope.excuse_rules()
            fix = did_you_mean(name, known) or f"there are: {', '.join(known)}"
            fix = "\n  ".join([*(problem.message for problem in RULE_SETS.excuses(name)), fix])
            raise Complaint(token, f"there are no rules named {token}", fix)

    def started(self, token: str, value: BookNode | e.Expr, line: int) -> Counter:
        """The counter with this starting value. One of the rules' stats keeps its limits."""
        name = self.scope.look_up(token)[0]
        counter = self.counters.setdefault(fold(name), Counter(name, e.FALSE))
        counter = replace(counter, start=ExpressionReader(self.scope).with_dice(value), line=line)
        earlier = list(self.counters)[: list(self.counters).index(fold(name))]
        for part in e.walk(counter.start):
            if isinstance(part, e.Count | e.Initial) and fold(part.name) not in {*earlier, *self.scope.excused}:
                fix = "the rules' stats are set first, then the other counters from the top down"
                raise Complaint(value, f"{part.name} has no value yet when {name} is set", fix)
        return counter

    def _counter(self, node: BookNode, line: int) -> None:
        token, value, *bounds = node.children
        counter, reader = self.started(token, value, line), ExpressionReader(self.scope)
        name = self.scope.look_up(token)[0]
        kinds = [bound.data.removesuffix("_initial") for bound in bounds]
        for bound, kind in zip(bounds, kinds, strict=True):
            if kinds.count(kind) > 1:
                raise Complaint(bound, f"{name} is given this limit twice")
            if kind == "fatal":
                counter = replace(counter, fatal=True)
            elif kind == "minimum":
                counter = replace(counter, minimum=reader.constant(bound.children[0]))
            else:
                cap = reader.constant(bound.children[0]) if bound.children else e.Initial(name)
                counter = replace(counter, maximum=cap)
        low, high = counter.minimum, counter.maximum
        if isinstance(low, e.Number) and isinstance(high, e.Number) and low.value > high.value:
            raise Complaint(bounds[0], f"the min of {name} is above its max", "a counter's min is 0 unless it is given")
        self.counters[fold(name)] = counter
