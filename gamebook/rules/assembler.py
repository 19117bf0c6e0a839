"""Collects the steps of a program, and knows what each name in an expression stands for."""

from collections.abc import Mapping

from gamebook.model import expressions as e
from gamebook.model.book import Book, all_parts, with_constants
from gamebook.model.names import fold
from gamebook.model.statements import Change, Roll, Written
from gamebook.rules.steps import AnyStep, private

Span = tuple[int, int]
_SAME_WORD = {"lucky": "passed", "unlucky": "failed"}


def word(name: str) -> e.Flag | e.Count:
    """Where `roll`, `lucky`, `rounds` and the like are kept."""
    kept = private(_SAME_WORD.get(name, name))
    return e.Flag(kept) if name in e.TRUTH_WORDS else e.Count(kept)


def initial_of(counter: str) -> e.Count:
    return e.Count(private(f"initial {counter}"))


def visited(section: str) -> e.Flag:
    return e.Flag(private(f"visited {section}"))


def stashed(name: str) -> str:
    """The flag or counter that keeps a thing while it is put away."""
    return private(f"stashed {name}")


class Assembler:
    """`section` and `source` are stamped on each step added.

    `words` holds the words of the visit that the present section reads, each with the span outside which no
    condition can tell its values apart, or None. A word that is not read is not kept up.
    While a round is lowered, `factors` multiply what the hero "deals" and "takes". In a mock fight, `fallen` is the
    step that follows where the hero would die.
    """

    def __init__(self, book: Book, flags: list[str]) -> None:
        self.book = book
        self.steps: list[AnyStep] = []
        self.flags = {name: 1 << index for index, name in enumerate(flags)}
        self.slots: dict[str, int] = {}
        self.counters = {fold(counter.name): counter for counter in book.counters}
        self.limited_by = {group.name: group.limited_by for group in book.groups}
        states = [frozenset(group.flags) for group in book.groups if group.exclusive]
        self.state_of = {flag: state for state in states for flag in state}
        self.section: str | None = None
        self.source: Written | None = None
        self.words: Mapping[e.Expr, Span | None] = {}
        self.factors: Mapping[str, e.Expr] = {}
        self.fallen: int | None = None
        self.fractional: set[e.Expr] = set()
        self._find_fractions()

    def add(self, step: AnyStep) -> int:
        step.section, step.source = self.section, self.source
        self.steps.append(step)
        return len(self.steps) - 1

    def slot(self, counter: e.Count) -> int:
        return self.slots.setdefault(counter.name, len(self.slots))

    def resolve(self, operand: e.Operand) -> e.Expr:
        """A book's or a rule set's expression, as steps hold it."""
        expr = e.as_expr(operand)
        return expr if isinstance(expr, e.Number) else e.substitute(expr, self._leaf)

    def is_whole(self, expr: e.Expr) -> bool:
        """Whether it is sure to be a whole number."""
        match expr:
            case e.Op(op, args):
                return op != "inv" and (
                    op in ("floor", "ceil") or e.is_condition(expr) or all(map(self.is_whole, args))
                )
            case e.Number() | e.Param():
                number = self._leaf(expr)
                return isinstance(number, e.Number) and number.value.denominator == 1
            case e.Initial(name):
                return self.is_whole(e.Count(name))
        return expr not in self.fractional

    def _find_fractions(self) -> None:
        settings: list[tuple[e.Expr, e.Expr]] = [
            (e.Count(counter.name), value)
            for counter in self.book.counters
            for value in (counter.start, counter.minimum, counter.maximum or e.FALSE)
        ]
        settings += [(e.Count(stashed(counter.name)), e.Count(counter.name)) for counter in self.book.counters]
        for _, part in all_parts(self.book):
            if isinstance(part, Change | Roll):
                settings.append(
                    (e.Count(part.counter.name) if isinstance(part, Change) else e.Word("roll"), part.value)
                )
        while found := {kept for kept, value in settings if kept not in self.fractional and not self.is_whole(value)}:
            self.fractional |= found

    def _leaf(self, node: e.Expr) -> e.Expr:
        match node:
            case e.Number():
                return node
            case e.Count(name):
                node = e.Count(counter.name) if (counter := self.counters.get(fold(name))) else node
            case e.Param() | e.Here():
                return with_constants(node, self.book.params, self.section)
            case e.Visited(section):
                return visited(section)
            case e.Word(name):
                node = word(name)
            case e.Initial(name):
                node = initial_of(self.counters[fold(name)].name)
        if isinstance(node, e.Count):
            self.slot(node)
        return node
