"""The lines above the first section."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from gamebook.formats.book.expressions import ExpressionReader, number_of
from gamebook.formats.book.groups import checked_group, checked_state
from gamebook.formats.book.scope import Scope, name_of, text_of
from gamebook.formats.book.statements import Parts, StatementReader
from gamebook.formats.book.syntax import BookNode, Complaint
from gamebook.formats.book.versions import VERSIONS
from gamebook.model import expressions as e
from gamebook.model.book import Book, Counter, Group, Section
from gamebook.model.names import fold
from gamebook.model.statements import Action, Bonus, Do, Gain
from gamebook.rules.registry import RULE_SETS
from gamebook.rules.ruleset import RuleSet
from gamebook.support import limits
from gamebook.support.errors import LimitError, Problem, did_you_mean, nearest

ONCE = ("format", "title", "author", "start", "rules", "partial")
# The lines that others use, in the order in which `prepare` takes them.
PREPARED = ("state", "group", "define")


def _rules_name(token: str) -> str:
    return token.casefold().replace("_", "-")


def likeliest_rules(token: str) -> RuleSet | None:
    """The rules of this name, or else the nearest, so that one slip is one error."""
    name = _rules_name(token)
    known = RULE_SETS.at_hand if name in RULE_SETS.at_hand else RULE_SETS.all()
    return known.get(name) or known.get(nearest(name, known) or "")


class Header:
    """Read in three passes, `declare`, `prepare` and `read`, so that a name may be used above its declaration."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.once: dict[str, tuple[int, BookNode]] = {}
        self.params: dict[str, e.Rational] = {}
        self.counters: dict[str, Counter] = {}
        self.actions: list[Action] = []
        self.each = StatementReader(ExpressionReader(scope))
        self.setup = StatementReader(ExpressionReader(scope), "the set-up")
        self.after_fight = StatementReader(ExpressionReader(scope), "after fight")
        self.after_no_fight = StatementReader(ExpressionReader(scope), "after no fight")
        self.bonuses: list[Bonus] = []
        self.hidden: list[str] = []
        self._above: StatementReader | None = None  # which of these took the line above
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
        elif node.data in ("param", "counter", "group", "state"):
            self.declare_name(node.children[0], node.data, line)
        elif node.data == "define":
            self.declare_define(node.children[0])

    def declare_define(self, token: str) -> None:
        if fold(name_of(token)) in self.scope.defines:
            raise Complaint(token, f"there is already a define named {name_of(token)}", "give one of them another name")
        self.scope.defines[fold(name_of(token))] = None

    def declare_name(self, token: str, kind: str, line: int) -> None:
        name = name_of(token)
        if fold(name) in self._declared_on:
            raise Complaint(token, f"{name} was already declared on line {self._declared_on[fold(name)]}")
        if kind != "counter" and fold(name) in self.counters:
            fix = f"to fix it, write: counter {name} = 12" if kind == "param" else f"give the {kind} another name"
            raise Complaint(token, f"{name} is one of the hero's stats", fix)
        self._declared_on[fold(name)] = line
        self.scope.declare(name, kind)

    def prepare(self, node: BookNode, line: int) -> None:
        token, *parts = node.children
        if node.data == "define":
            self.add_define(token, parts[0].children, line)
            return
        with self._excusing(token):
            if node.data == "state":
                self.add_group(checked_state(self.scope, token, parts[1].children), line)
            else:
                written = [member.children for member in parts[1].children]
                members = [(own[-1], number_of(own[0]) if own[0] else 1) for own in written]
                self.add_group(checked_group(self.scope, token, members, parts[0]), line)
        if node.data == "state" and parts[0]:
            self.setup.read([Gain((self.scope.state_flag(token, parts[0]),), learned=True)], line)

    @contextmanager
    def _excusing(self, token: str) -> Iterator[None]:
        try:
            yield
        except Complaint:
            self.scope.excused.add(fold(name_of(token)))
            raise

    def add_group(self, group: Group, line: int) -> None:
        self.scope.groups[fold(group.name)] = replace(group, line=line, origin=self.scope.origin)

    def add_define(self, token: str, effects: Parts, line: int) -> None:
        reader, name = StatementReader(ExpressionReader(self.scope)), name_of(token)
        try:
            reader.read(effects, line)
        finally:  # a faulty define is not also missing wherever it is used
            self.scope.defines[fold(name)] = Do(name, tuple(reader.statements))

    def add_bonus(self, value: BookNode | e.Expr, guard: BookNode | e.Expr | None, line: int) -> None:
        reader = ExpressionReader(self.scope)
        condition = None if guard is None else reader.condition(guard, may_be_unknown=False)
        self.bonuses.append(Bonus(reader.number(value), condition, line=line, origin=self.scope.origin))

    def hide(self, tokens: Iterable[str]) -> None:
        for token in tokens:
            name, kind = self.scope.look_up(token)
            if kind not in ("flag", "counter", "state"):
                raise Complaint(token, f"{name} is a {kind}", "only flags, counters and states can be hidden")
            if self.scope.rules and any(stat.name == name for stat in self.scope.rules.stats):
                raise Complaint(token, f"{name} is one of the hero's stats, which cannot be hidden")
            self.hidden.append(name)

    def read(self, node: BookNode, line: int) -> None:
        parts = node.children
        above, self._above = self._above, None
        match node.data:
            case "param":
                value = ExpressionReader(self.scope).constant(parts[1])
                assert isinstance(value, e.Number)
                self.params[self.scope.look_up(parts[0])[0]] = value.value
            case "counter":
                self._counter(node, line)
            case "action":
                self.add_action(parts[0], parts[1], parts[2].children, line)
            case "hidden":
                self.hide(parts[0].children)
            case "bonus":
                self.add_bonus(parts[0], parts[1], line)
            case "each" | "after":
                is_peaceful = node.data == "after" and len(parts[0].split()) == 3
                hook = self.each if node.data == "each" else self.after_no_fight if is_peaceful else self.after_fight
                self._above = hook
                hook.read([BookNode("if_", parts[-2:])] if parts[-2] else parts[-1].children, line)
            case "effects":
                self._above = self.setup
                self.setup.read(parts, line)
            case "else_":
                self._above = above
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
            groups=tuple(sorted(self.scope.groups.values(), key=lambda group: not group.exclusive)),
            defines={own.name: own.effects for own in self.scope.defines.values() if own},
            bonuses=tuple(self.bonuses),
            after_fight=tuple(self.after_fight.statements),
            after_no_fight=tuple(self.after_no_fight.statements),
            hidden=tuple(dict.fromkeys(self.hidden)),
            file=file,
        )

    def add_action(self, label: str, guard: BookNode | e.Expr | None, effects: Parts, line: int) -> None:
        reader = StatementReader(ExpressionReader(self.scope), "an action")
        self.actions.append(
            Action(text_of(label), *reader.guarded(guard, effects, line), line=line, origin=self.scope.origin)
        )

    def use_rules(self, token: str) -> None:
        name, self.scope.rules = _rules_name(token), likeliest_rules(token)
        for stat in self.scope.rules.stats if self.scope.rules else ():
            self.scope.declare(stat.name, "counter")
            self.scope.spellings[fold(stat.name)] = stat.name
            self.counters[fold(stat.name)] = stat
        if name not in RULE_SETS.at_hand and name not in (known := RULE_SETS.all()):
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
