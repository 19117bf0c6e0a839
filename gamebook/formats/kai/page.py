"""One section while its rules are read.

The rules script a screen: they open and close its choices, and set up its fights, in any order. So a page keeps the
condition on which each choice is open, and its statements wait until all the rules have been read.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from gamebook.formats.kai.chart import ActionChart, Statements, when
from gamebook.formats.markup import Element
from gamebook.model import expressions as e
from gamebook.model import statements as s

Pending = list[Callable[[], Sequence[s.AnyStatement]]]
# These stand in a choice's condition until it is known how the fights went.
FOUGHT, OVER, EVADED = e.Word("a round was fought"), e.Word("the fights are over"), e.Word("the hero evaded")


@dataclass
class Way:
    """A way out that the book prints, or hides in a puzzle.

    It `is_free` if its words put no condition on it, and `is_otherwise` if they say no more than "if you do not".
    """

    label: str = ""
    line: int = 0
    is_hidden: bool = False
    is_free: bool = False
    is_otherwise: bool = False
    open: e.Expr = e.TRUE
    effects: Pending = field(default_factory=list)


@dataclass(frozen=True)
class Setting:
    """An attribute of a `combat` rule, which holds on a condition once `after` rounds have been fought."""

    foe: int | None
    after: int
    condition: e.Expr
    name: str
    value: e.Expr | str


@dataclass(frozen=True)
class Context:
    """Where a rule stands. Its statements go `into` a list that runs just when `condition` holds.

    `noted` is that condition as it was when it was tested, which is the one that opens a choice.
    """

    into: Pending
    condition: e.Expr = e.TRUE
    noted: e.Expr = e.TRUE
    random: e.Expr | None = None
    after: int = 0
    is_in_fight: bool = False
    is_global: bool = False

    def under(self, condition: e.Expr, noted: e.Expr | None = None) -> "Context":
        return replace(self, into=[], condition=self.condition & condition, noted=self.noted & (noted or condition))


class KaiPage:
    """`id` is "" in the set-up. `counters` collects the names of those that only one visit needs."""

    def __init__(self, id: str, rules: Element, chart: ActionChart, ways: dict[str, Way], foes: list[s.Fight]) -> None:
        self.id, self.rules, self.chart, self.ways, self.foes = id, rules, chart, ways, foes
        self.is_revisited = False
        self.before: Pending = []
        self.after: Pending = []
        self.each_round: Pending = []
        self.on_evading: Pending = []
        self.settings: list[Setting] = []
        self.increments: list[tuple[int, e.Expr]] = []
        self.unfought: e.Expr = e.FALSE
        self.until: e.Expr = e.FALSE
        self.wielded: dict[str, e.Expr] = {}
        self.only_weapon = ""
        self.counters: dict[str, None] = {}
        self.cures: list[tuple[str, Statements]] = []
        self._changes: list[set[e.Expr]] = []
        self._tests: dict[e.Expr, tuple[e.Expr, int]] = {}
        self._needed: set[e.Expr] = set()

    def has(self, path: str) -> bool:
        return self.rules.find(f".//{path}") is not None

    def counter(self, name: str) -> e.Count:
        self.counters[name] = None
        return e.Count(name)

    def add(self, context: Context, rule: Element, statements: Iterable[s.AnyStatement]) -> None:
        placed = [replace(part, line=rule.sourceline) for part in statements]
        context.into.append(lambda: placed)
        if rule.tag in ("pick", "drop", "endurance", "use", "tag") and not self._is_on_leaving(rule):
            self._changes.append({moved for part in s.nested(placed) for moved in s.moved_by(part)})

    def add_block(self, into: Pending, rule: Element, condition: e.Expr, block: Pending) -> None:
        def guarded() -> Statements:
            return [replace(part, line=part.line or rule.sourceline) for part in when(condition, finished(block))]

        into.append(guarded)

    def note(self, context: Context, condition: e.Expr) -> e.Expr:
        """What stands for the condition as it is at this point, whatever later rules change."""
        if isinstance(condition, e.Number) or e.unknowns(condition):
            return condition
        mark = e.Word(f"test {len(self._tests) + 1}")
        self._tests[mark] = condition, len(self._changes)
        context.into.append(lambda: [s.Change(e.Count(mark.word), "=", condition)] * (mark in self._needed))
        return mark

    def recalled(self, noted: e.Expr) -> e.Expr:
        """The condition itself, with a counter for each test whose answer a later rule may change."""

        def leaf(node: e.Expr) -> e.Expr:
            if node not in self._tests or not isinstance(node, e.Word):
                return node
            condition, since = self._tests[node]
            if set(e.walk(condition)).isdisjoint(set().union(*self._changes[since:])):
                return condition
            self._needed.add(node)
            return self.counter(node.word) > 0

        return e.substitute(noted, leaf)

    @staticmethod
    def _is_on_leaving(rule: Element) -> bool:
        return next(rule.iterancestors("choiceSelected"), None) is not None


def finished(pending: Pending) -> Statements:
    """The statements, up to the first that leaves the section. A thing that is held only once is offered once."""
    statements: Statements = []
    for part in (part for later in pending for part in later()):
        last = statements[-1] if statements else None
        is_again = part == last and isinstance(part, s.May) and [type(own) for own in part.effects] == [s.Gain]
        if not is_again and not isinstance(last, s.Goto | s.Ending):
            statements.append(part)
    return statements
