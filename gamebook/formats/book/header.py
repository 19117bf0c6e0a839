"""The lines above the first section."""

from dataclasses import replace

from gamebook.formats.book.expressions import ExpressionReader, number_of
from gamebook.formats.book.scope import Scope, name_of, text_of
from gamebook.formats.book.statements import StatementReader
from gamebook.formats.book.syntax import Complaint, Node
from gamebook.model import expressions as e
from gamebook.model.book import Counter
from gamebook.model.names import fold
from gamebook.model.statements import Action, AnyStatement, If
from gamebook.rules.registry import RULE_SETS
from gamebook.support.errors import did_you_mean, nearest

FORMAT_VERSION = 1
ONCE = ("format", "title", "author", "start", "rules", "partial")


class Header:
    """Read in two passes, `declare` and then `read`, so that a name may be used above its declaration."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.once: dict[str, tuple[int, Node]] = {}
        self.params: dict[str, e.Rational] = {}
        self.counters: dict[str, Counter] = {}
        self.actions: list[Action] = []
        self.each: list[AnyStatement] = []
        self.setup: list[AnyStatement] = []
        self.each_reader = StatementReader(ExpressionReader(scope))
        self._setup_reader = StatementReader(ExpressionReader(scope), "the set-up")
        self._declared_on: dict[str, int] = {}

    def text(self, keyword: str) -> str:
        return text_of(self.once[keyword][1].children[0]) if keyword in self.once else ""

    def declare(self, node: Node, line: int) -> None:
        if node.data in ONCE:
            if node.data in self.once:
                raise Complaint(node, f"{node.data} was already given on line {self.once[node.data][0]}")
            self.once[node.data] = line, node
        if node.data == "rules":
            self._use_rules(node)
        elif node.data == "format" and number_of(node.children[0]) != FORMAT_VERSION:
            raise Complaint(node.children[0], "there is no such format", f"write: format {FORMAT_VERSION}")
        elif node.data in ("param", "counter"):
            token = node.children[0]
            name = name_of(token)
            if fold(name) in self._declared_on:
                raise Complaint(token, f"{name} was already declared on line {self._declared_on[fold(name)]}")
            if node.data == "param" and fold(name) in self.counters:
                raise Complaint(token, f"{name} is one of the hero's stats", f"to fix it, write: counter {name} = 12")
            self._declared_on[fold(name)] = line
            self.scope.declare(name, node.data)

    def read(self, node: Node, line: int) -> None:
        parts = node.children
        match node.data:
            case "param":
                value = ExpressionReader(self.scope).constant(parts[1])
                assert isinstance(value, e.Number)
                self.params[self.scope.look_up(parts[0])[0]] = value.value
            case "counter":
                self._counter(node, line)
            case "action":
                reader = StatementReader(ExpressionReader(self.scope), "an action")
                self.actions.append(Action(text_of(parts[0]), *reader.guarded(parts[1], parts[2], line), line=line))
            case "each" if parts[0] is None:
                self.each += self.each_reader.effects(parts[1], line)
            case "each":
                condition, effects = self.each_reader.guarded(parts[0], parts[1], line)
                assert condition is not None
                self.each.append(If(condition, effects, line=line))
            case "effects":
                self.setup += self._setup_reader.effects(node, line)
            case "choice" | "choices":
                raise Complaint(node, "a choice stands above the first section", "start a section first: section 1")

    def _use_rules(self, node: Node) -> None:
        token = node.children[0]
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

    def _counter(self, node: Node, line: int) -> None:
        token, value, *bounds = node.children
        name = self.scope.look_up(token)[0]
        reader = ExpressionReader(self.scope)
        counter = self.counters.setdefault(fold(name), Counter(name, e.FALSE))
        counter = replace(counter, start=reader.with_dice(value), line=line)
        earlier = list(self.counters)[: list(self.counters).index(fold(name))]
        for part in e.walk(counter.start):
            if isinstance(part, e.Count | e.Initial) and fold(part.name) not in {*earlier, *self.scope.excused}:
                fix = "the rules' stats are set first, then the other counters from the top down"
                raise Complaint(value, f"{part.name} has no value yet when {name} is set", fix)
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
