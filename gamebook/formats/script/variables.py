"""A story's variables as flags, states and counters."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from gamebook.formats.book.scope import text_of
from gamebook.formats.script.terms import Atom, Bag, Cases, Term, TypedWord, is_held, term_text
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter, Group, state_flag
from gamebook.model.names import fold
from gamebook.model.simplifying import simplified
from gamebook.support import limits

# The tags of a variable whose value is in its counter, and in its items.
_NUMBER, _LIST = e.Word("a number"), Bag(())


class BookNames:
    """Gives each thing a name of its own, although a Book ignores case and `_` and a story does not."""

    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {}
        self._taken: set[str] = set()
        self.hidden: dict[str, None] = {}

    def of(self, key: Hashable, wanted: str, is_hidden: bool = False) -> str:
        if key not in self._names:
            name = wanted = text_of(wanted)
            copies = 1
            while fold(name) in self._taken:
                name = f"{wanted} ({(copies := copies + 1)})"
            self._names[key] = name
            self._taken.add(fold(name))
            if is_hidden:
                self.hidden[name] = None
        return self._names[key]

    def made_up(self, wanted: str) -> str:
        return self.of(("made up", wanted), wanted, is_hidden=True)


@dataclass
class VariableType:
    """All that a variable can hold. `numbers` is None if they are many, and `items` if it is never a list."""

    others: dict[Atom | str | TypedWord, None] = field(default_factory=dict)
    numbers: dict[e.Rational, None] | None = field(default_factory=dict)
    may_be_negative: bool = False
    items: dict[Term, None] | None = None

    @property
    def size(self) -> tuple[int, int, bool, int]:
        """It changes whenever the type grows."""
        numbers, items = (-1 if own is None else len(own) for own in (self.numbers, self.items))
        return len(self.others), numbers, self.may_be_negative, items

    @property
    def has_counter(self) -> bool:
        """A few numbers among words are kept as words are. One that is only ever 0 needs no counter."""
        is_mixed = self.items is not None or not self.others.keys() <= {Atom.UNSET, Atom.UNKNOWN}
        return self.numbers is None or (any(self.numbers) and not is_mixed)


class Storage:
    """Where the Book keeps one variable. Each kind of value has a flag as its tag, but for one that needs none.

    A list's items are flags, or counters if it `is_counted`.
    """

    def __init__(self, name: str, type: VariableType, names: BookNames, is_hidden: bool, is_counted: bool) -> None:
        self.name, self.type, self._names, self._is_hidden = name, type, names, is_hidden
        self.own_name = own = names.of(name, name, is_hidden)
        self.counter = e.Count(own) if type.has_counter else None
        kinds: list[Term] = [_NUMBER] if self.counter else [*map(e.Number, type.numbers or ())]
        kinds += [*type.others, *[_LIST] * (type.items is not None)]
        usual = (_NUMBER, _LIST, Atom.UNSET, Atom.FALSE, e.FALSE, Atom.UNKNOWN)
        self._untagged = next((kind for kind in usual if kind in kinds), None)
        self.tags = {kind: self._tag(kind) for kind in kinds if kind != self._untagged}
        kept = e.Count if is_counted else e.Flag
        self.items = {item: kept(self.item_name(item)) for item in type.items or ()}
        words = [flag for flag in self.tags.values() if flag.startswith(state_flag(own, ""))]
        is_state = words[1:] and not self.counter and Atom.TRUE not in self.tags
        self.state = Group(own, tuple((e.Flag(flag), 1) for flag in words), exclusive=True) if is_state else None
        guards: Cases = {kind: e.Flag(flag) for kind, flag in self.tags.items()}
        if self._untagged is not None:
            guards[self._untagged] = ~e.apply("or", *guards.values())
        held: dict[Term, Term] = {_NUMBER: e.Count(own), _LIST: Bag(tuple(self.items.items()))}
        self.cases: Cases = {held.get(kind, kind): guard for kind, guard in guards.items()}

    def word_name(self, word: Term) -> str:
        return self._names.of((self.name, "is", word), state_flag(self.own_name, term_text(word)), self._is_hidden)

    def item_name(self, item: Term) -> str:
        return self._names.of((self.name, "has", item), f"{self.own_name} has {term_text(item)}", self._is_hidden)

    def _tag(self, kind: Term) -> str:
        if kind is Atom.UNKNOWN:
            return self._names.made_up(f"unread {self.own_name}")
        return self.own_name if kind is Atom.TRUE and not self.counter else self.word_name(kind)

    def counters(self) -> Iterator[Counter]:
        if self.counter:
            least = min(0, *self.type.numbers) if self.type.numbers else -limits.LOWEST * self.type.may_be_negative
            yield Counter(self.counter.name, e.FALSE, e.as_expr(least // 1))
        yield from (Counter(kept.name, e.FALSE) for kept in self.items.values() if isinstance(kept, e.Count))

    def assignment(self, term: Term) -> Iterator[s.AnyStatement]:
        """A term that the type has no room for makes the variable unknown."""
        if isinstance(term, e.Expr) and self.counter:
            yield from _change(self.counter, term)
            term = _NUMBER
        elif isinstance(term, Bag):
            counts = dict(term.counts)
            yield from self._staged(counts)
            for item, kept in self.items.items():
                count = counts.get(item, e.FALSE)
                yield from _change(kept, count) if isinstance(kept, e.Count) else _marking(kept, is_held(count))
            term = _LIST
        tag = None if term == self._untagged else self.tags.get(term) or self.tags.get(Atom.UNKNOWN)
        cleared = set(self.state.flags) if self.state and tag in self.state.flags else {tag}
        if lost := tuple(flag for flag in self.tags.values() if flag not in cleared):
            yield s.Lose(lost)
        if tag:
            yield s.Gain((tag,), learned=tag != self.own_name)

    def _staged(self, counts: dict[Term, e.Expr]) -> Iterator[s.AnyStatement]:
        """An item that depends on one that is set before it is worked out first, in a flag that `counts` then has."""
        earlier: set[e.Expr] = set()
        for at, (item, kept) in enumerate(self.items.items(), 1):
            if isinstance(kept, e.Flag) and not earlier.isdisjoint(e.walk(count := counts.get(item, e.FALSE))):
                counts[item] = staged = e.Flag(self._names.made_up(f"next item {at}"))
                yield from _marking(staged, is_held(count))
            earlier.add(kept)


def _change(counter: e.Count, value: e.Expr) -> Iterator[s.Change]:
    value = simplified(value)
    if isinstance(value, e.Op) and value.op == "+" and counter in value.args:
        rest = list(value.args)
        rest.remove(counter)
        step = e.apply("+", *rest)
        is_loss = step.value < 0 if isinstance(step, e.Number) else isinstance(step, e.Op) and step.op == "neg"
        yield s.Change(counter, "-=", simplified(-step)) if is_loss else s.Change(counter, "+=", step)
    elif value != counter:
        yield s.Change(counter, "=", value)


def _marking(flag: e.Flag, holds: e.Expr) -> Iterator[s.AnyStatement]:
    gain, lose = s.Gain((flag.name,)), s.Lose((flag.name,))
    if isinstance(holds := simplified(holds), e.Number):
        yield gain if holds.value else lose
    elif holds != flag:
        yield s.If(holds, (gain,), s.Else((lose,)))
