"""The parts of a book as lines of the .book format, which read back as the same parts."""

from collections import defaultdict
from collections.abc import Iterator
from typing import assert_never

from gamebook.formats.book.scope import words_of
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter, Group, fault
from gamebook.model.names import fold, is_numeral, plain_id
from gamebook.model.wording import expr_text, id_text, name_text, number_text, quoted
from gamebook.rules.registry import rules_named

_NAMES_IN_A_LINE = 8
_SUM = 4  # where the grammar wants a number, a condition needs brackets


def _name(name: str) -> str:
    """Only in ASCII is it sure that the parser will not take a word for a keyword in other letters."""
    return name_text(name) if name.isascii() else quoted(name)


def _names(names: tuple[str, ...]) -> str:
    return ", ".join(map(_name, names))


def _words(*words: str) -> str:
    return " ".join(filter(None, words))


def label(text: str) -> str:
    return quoted(text) if text else ""


def target_text(section: str) -> str:
    """Quotes keep apart ids that differ only in case."""
    return section if is_numeral(section) and section == plain_id(section) else quoted(section)


class Spelling:
    def __init__(self, book: Book) -> None:
        self.book = book
        self._alike: dict[str, list[str]] = defaultdict(list)
        for section in book.sections:
            self._alike[fold(section)].append(section)
        groups = [group for group in book.groups if not group.exclusive and len(group.members) > 1]
        self._totals = {group.total: group.name for group in groups}
        self._words = {
            flag: (state.name, word)
            for state in book.groups
            if state.exclusive
            for flag, word in zip(state.flags, words_of(state), strict=True)
        }

    def id(self, section: str) -> str:
        """Unquoted, an id would be taken for any other that differs only in case."""
        is_plain = section.isascii() and self._alike.get(fold(section), [section]) == [section]
        return id_text(section) if is_plain else quoted(section)

    def number(self, value: e.Expr) -> str:
        return expr_text(self._contracted(value), _name, _SUM, self.id)

    def condition(self, value: e.Expr) -> str:
        return expr_text(self._contracted(value), _name, 0, self.id)

    def _contracted(self, value: e.Expr) -> e.Expr:
        """With a group's name for its total, and a comparison for a state's flag. The result is only for spelling."""
        match value if self.book.groups else None:
            case e.Flag(flag) | e.Op("not", (e.Flag(flag),)) if flag in self._words:
                return e.Op("=" if isinstance(value, e.Flag) else "!=", tuple(map(e.Flag, self._words[flag])))
            case e.Op() if value in self._totals:
                return e.Count(self._totals[value])
            case e.Op(op, args):
                return e.Op(op, tuple(map(self._contracted, args)))
        return value

    def _things(self, flags: tuple[str, ...], counters: tuple[str, ...] = (), states: bool = True) -> tuple[str, ...]:
        """These names, with a group's wherever its members come next."""
        groups = [own for own in self.book.groups if len(own.members) > 1 and (states or not own.exclusive)]
        groups.sort(key=lambda own: -len(own.members))
        names: list[str] = []
        while groups and (flags or counters):
            for own in groups:
                if flags[: len(own.flags)] == own.flags and counters[: len(own.counters)] == own.counters:
                    name, flags, counters = own.name, flags[len(own.flags) :], counters[len(own.counters) :]
                    break
            else:
                name, flags, counters = (flags[0], flags[1:], counters) if flags else (counters[0], (), counters[1:])
            names.append(name)
        return (*names, *flags, *counters)

    def declarations(self) -> Iterator[str]:
        """The header, from its params on."""
        book = self.book
        for name, value in book.params.items():
            if "/" in number_text(value):
                raise fault(book, None, f"cannot write the param {name} as {value}", "set it to a decimal")
            yield f"param {_name(name)} = {number_text(value)}"
        stats = {stat.name: stat for stat in rules_named(book.rules).stats} if book.rules else {}
        yield from (self._counter(c, stats.get(c.name)) for c in book.counters if c != stats.get(c.name))
        setup = list(book.setup)
        for group in book.groups:
            if not group.exclusive:
                yield self._group(group)
                continue
            starts = [flag for flag in group.flags if setup[:1] == [s.Gain((flag,), learned=True)]]
            opening = self.statement(setup.pop(0)) if starts else _name(group.name)
            yield f"state {opening} of {_names(tuple(words_of(group)))}"
        for first in range(0, len(book.hidden), _NAMES_IN_A_LINE):
            yield f"hidden {_names(book.hidden[first : first + _NAMES_IN_A_LINE])}"
        for name, effects in book.defines.items():
            yield f"define {_name(name)}: {self.effects(effects) or self._block(effects)}"
        for bonus in book.bonuses:
            yield _words(f"bonus {self.number(bonus.value)}", self._guard(bonus.condition))
        yield from map(self.statement, setup)
        for action in book.actions:
            yield self._guarded(f"action {quoted(action.label)}", action)
        hooks = {"each": book.each, "after fight": book.after_fight, "after no fight": book.after_no_fight}
        for opening, effects in hooks.items():
            for part in effects:
                is_plain = isinstance(part, s.If) and part.effects and not part.otherwise
                yield f"{opening}{' ' if is_plain else ': '}{self.statement(part)}"

    def _group(self, group: Group) -> str:
        members = (_words(f"{room} *" if room > 1 else "", _name(own.name)) for own, room in group.members)
        # Not contracted, since a max can name only the groups above it.
        cap = f" max {expr_text(group.maximum, _name, _SUM, self.id)}" if group.maximum else ""
        return f"group {_name(group.name)}{cap}: {', '.join(members)}"

    def _counter(self, counter: Counter, stat: Counter | None) -> str:
        usual, cap = stat or Counter(counter.name, e.FALSE), counter.maximum
        words = [f"counter {_name(counter.name)} = {self.number(counter.start)}"]
        if counter.minimum != usual.minimum:
            words.append(f"min {self.number(counter.minimum)}")
        if cap is not None and cap != usual.maximum:
            words.append("max initial" if isinstance(cap, e.Initial) else f"max {self.number(cap)}")
        return _words(*words, "fatal" if counter.fatal and not usual.fatal else "")

    def choice(self, choice: s.Choice) -> str:
        target = self.id(choice.target) if isinstance(choice.target, str) else f"({self.number(choice.target)})"
        target = f"scene {choice.scene}" if choice.scene else target
        return self._guarded(_words("->", target, label(choice.label), "otherwise" * choice.otherwise), choice)

    def effects(self, effects: s.Effects) -> str:
        return "; ".join([self.statement(part, number < len(effects)) for number, part in enumerate(effects, 1)])

    def lines(self, part: s.AnyStatement) -> list[str]:
        """With each `else` on a line of its own."""
        if not isinstance(part, s.If) or not part.otherwise:
            return [self.statement(part)]
        return [
            f"{opening}: {self.effects(body) if body and not s.branches(body[-1]) else self._block(body)}"
            for opening, body in self._branches(part)
        ]

    def _branches(self, part: s.If, opening: str = "if") -> Iterator[tuple[str, s.Effects]]:
        yield f"{opening} {self.condition(part.condition)}", part.effects
        match part.otherwise:
            case s.Else((s.If() as inner,)):
                yield from self._branches(inner, "else if")
            case s.Else(effects):
                yield "else", effects

    def _block(self, effects: s.Effects) -> str:
        return _words("{", self.effects(effects), "}")

    def _guard(self, condition: e.Expr | None) -> str:
        return "" if condition is None else f"if {self.condition(condition)}"

    def _guarded(self, opening: str, part: s.Guarded, closed: bool = False) -> str:
        guard = self._guard(part.condition)
        if closed or (isinstance(part, s.If | s.May) and not part.effects):
            return f"{_words(opening, guard)}: {self._block(part.effects)}"
        return _words(opening, guard) + (f": {self.effects(part.effects)}" if part.effects else "")

    def statement(self, part: s.AnyStatement, closed: bool = False) -> str:
        """On one line. If `closed`, more may follow it."""
        match part:
            case s.Gain((flag,), True) if flag in self._words:
                return " = ".join(map(_name, self._words[flag]))
            case s.Gain(flags, learned):
                return f"{'learn' if learned else 'gain'} {_names(self._things(flags, states=False))}"
            case s.Lose(flags, count, counters):
                names = self._things(flags, counters)
                how_many = f"{self.number(count)} of" if count else "all" if set(names) & set(counters) else ""
                return _words("lose", how_many, _names(names))
            case s.Stash(flags, counters, restores):
                return f"{'restore' if restores else 'stash'} {_names(self._things(flags, counters))}"
            case s.Do(name):
                return f"do {_name(name)}"
            case s.Choose(flags, count):
                return f"choose {self.number(count)} of {_names(self._things(flags))}"
            case s.Change(counter, operator, value):
                return f"{self.number(counter)} {operator} {self.number(value)}"
            case s.Roll(value):
                return f"roll {self.number(value)}"
            case s.Test(against):
                return f"test {self.number(against)}"
            case s.Fight():
                return self._fight(part, closed)
            case s.If(_, _, None):
                return self._guarded("", part, closed)
            case s.If():
                return " ".join(f"{opening}: {self._block(effects)}" for opening, effects in self._branches(part))
            case s.May(words):
                return self._guarded(f"may {quoted(words)}", part, closed)
            case s.Goto(target):
                return f"goto {self.id(target)}"
            case s.GotoScene(scene):
                return f"goto scene {scene}"
            case s.Say(text):
                return f"say {quoted(text)}"
            case s.Ending(outcome, words):
                return _words(outcome, label(words))
            case s.Todo(note):
                return f"todo {quoted(note)}"
            case s.Allow(codes):
                return f"allow {', '.join(codes)}"
            case _:
                assert_never(part)

    def _fight(self, fight: s.Fight, closed: bool) -> str:
        """`until` comes before a clause with effects, which may take the rest of the line."""
        after = "" if fight.escape_after is None else f"after {self.number(fight.escape_after)}"
        escape = "" if fight.escape is None else _words(f"escape {self.id(fight.escape)}", after)
        until = "" if fight.until is None else f"until {self.condition(fight.until)}"
        last = [escape, until]
        if flight := fight.flight:
            last = [until, self._guarded(escape, flight, bool(flight.effects and (closed or fight.each_round)))]
        if each := fight.each_round:
            last.append(self._guarded("each round", each, closed or not each.effects))
        foes = (_words(quoted(foe.name), *(f"{k} {self.number(v)}" for k, v in foe.stats)) for foe in fight.foes)
        return _words(
            f"fight {' and '.join(foes)}",
            "" if fight.bonus is None else f"bonus {self.number(fight.bonus)}",
            *(
                _words(own.kind, self.number(own.value), f"for {self.number(own.rounds)}" if own.rounds else "")
                for own in fight.modifiers
            ),
            f"without {_names(self._things(fight.without, states=False))}" if fight.without else "",
            "mock" * fight.mock,
            *last,
        )
