"""Brute-force answers to what `check` asks: what happens in some play, and in how few sections."""

from collections import defaultdict, deque
from dataclasses import replace
from functools import partial

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Scene, all_parts, target_of
from tests.naive import maps
from tests.naive.game import mark, unfold
from tests.naive.rules import Rules
from tests.naive.sheet import Sheet, Table

# A counter with no max is given this one. No small book gets there but by going round and round.
HOARD = 40
THROWS = {"roll", "passed", "failed", "lucky", "unlucky"}


class Watched(Rules):
    """Adds two kinds of node: `reach`, before each statement, and `leave`, on the way to a section."""

    def statement(self, statement, then):
        return partial(mark, "reach", statement, super().statement(statement, then))

    def leave(self, target, sheet):
        return mark("leave", target, partial(super().leave, target), sheet)


class Plays:
    """Every play of a book. Raises TooBig past `limit` nodes."""

    def __init__(self, book, limit=6000):
        self.book = book
        self.uncapped = [counter.name for counter in book.counters if counter.maximum is None]
        counters = [replace(c, maximum=e.Number(HOARD)) if c.maximum is None else c for c in book.counters]
        rules = Watched(replace(book, counters=tuple(counters)))
        self.game = unfold(rules.beginning(), Sheet(book.start, Table(book.params)), limit)
        self.lengths = self._lengths()
        self.entered = {self.game[number].detail for number in self.nodes("enter")}

    def nodes(self, kind, detail=None, section=None):
        return {
            number
            for number, node in enumerate(self.game)
            if node.kind == kind and detail in (None, node.detail) and section in (None, node.sheet.section)
        }

    def at(self, kind, part):
        return {number for number, node in enumerate(self.game) if node.kind == kind and node.detail is part}

    def shortest(self, nodes):
        return min((self.lengths[number] for number in nodes), default=None)

    def after(self, nodes, within_visit=False):
        """These nodes, and all that can follow them."""
        found, pending = set(nodes), list(nodes)
        while pending:
            for _, number in self.game[pending.pop()].edges:
                if number not in found and not (within_visit and self.game[number].kind == "enter"):
                    found.add(number)
                    pending.append(number)
        return found

    def replay(self, witness):
        """The nodes that a play can be at, having entered just these sections in this order."""
        here = set() if self.game[0].kind == "enter" else self.after({0}, within_visit=True)
        for section in witness:
            onward = {after for number in here for _, after in self.game[number].edges} if here else {0}
            if not (here := self.after(onward & self.nodes("enter", section), within_visit=True)):
                break
        return here

    def _lengths(self):
        lengths, pending = {}, deque([(0, int(self.game[0].kind == "enter"))])
        while pending:
            number, length = pending.popleft()
            if number not in lengths:
                lengths[number] = length
                for _, after in self.game[number].edges:
                    if self.game[after].kind == "enter":
                        pending.append((after, length + 1))
                    else:
                        pending.appendleft((after, length))
        return lengths

    def trapped(self):
        """The entries into a section or a scene after which no play stops."""
        before = defaultdict(list)
        for number, node in enumerate(self.game):
            for _, after in node.edges:
                before[after].append(number)
        free = list(self.nodes("stop"))
        for number in free:
            free += before.pop(number, ())
        return (self.nodes("enter") | self.nodes("scene")) - set(free)

    def traps(self):
        """The sets of entries that a trapped play ends up circling in."""
        trapped = self.trapped()
        onward = {number: frozenset(self.after({number}) & trapped) for number in trapped}
        return {loop for loop in onward.values() if all(onward[number] == loop for number in loop)}

    def within(self, place, kind, detail):
        """The nodes of this kind that belong to a section's own lines, or to one of its scenes."""
        firsts = self.at("scene", place) if isinstance(place, Scene) else self.nodes("enter", place.id)
        found, pending = set(firsts), list(firsts)
        for number in pending:
            onward = {after for _, after in self.game[number].edges if self.game[after].kind not in ("enter", "scene")}
            pending += onward - found
            found |= onward
        return found & self.nodes(kind, detail)

    def place_of(self, choice):
        places = (place for section in self.book.sections.values() for place in section.places)
        return next(place for place in places if any(own is choice for own in place.choices))

    def stuck_codes(self, place):
        """What a play stuck here may be called. Either will do where the throw also changes the sheet."""
        choices = place.choices
        if any(isinstance(part, s.GotoScene) for part in s.nested(place.statements)):
            return {"stuck", "dice-gap"}
        words = {node.word for c in choices for node in read_by(c) if isinstance(node, e.Word)}
        stuck = [self.game[number].sheet for number in self.within(place, "stop", "stuck")]
        moving = [self.game[number].sheet for number in self.within(place, "decision", "choice")]
        throws = {sheet.words for sheet in stuck + moving}
        helped = [
            any(sheet._replace(words=throw).holds(c.condition) for throw in throws for c in choices) for sheet in stuck
        ]
        if not words or not any(helped):
            return {"stuck"}
        bare = {sheet._replace(words=Table()) for sheet in moving}
        by_chance = all(sheet._replace(words=Table()) in bare for sheet in stuck)
        return {"dice-gap"} if by_chance and words <= THROWS else {"stuck", "dice-gap"}

    def overlapping(self):
        """The sections where two choices that rest on `roll` alone are open together, and lead apart."""
        found = set()
        for node in (self.game[number] for number in self.nodes("decision", "choice")):
            open_ = [self.game[after].detail for _, after in node.edges]
            if len({(target_of(self.book, node.sheet.section, c), c.scene) for c in open_ if on_roll_alone(c)}) > 1:
                found.add(node.sheet.section)
        return found

    def farmed(self):
        return {name for name in self.uncapped if any(node.sheet.counters.get(name) == HOARD for node in self.game)}

    def broken_links(self):
        """(section, part, the nodes at which a play takes it) for each link to an unwritten section."""
        for section, part in all_parts(self.book):
            match part:
                case s.Choice() if target_of(self.book, section, part) not in self.book.sections:
                    yield section, part, self.at("take", part)
                case s.Goto(target) if target not in self.book.sections:
                    yield section, part, self.at("reach", part)
                case s.Fight(escape=target) if target and target not in self.book.sections:
                    yield section, part, self.nodes("decision", "escape") & self.after(self.at("fight", part), True)

    def unused_parts(self):
        """(section, part, whether a play gets as far as it) for each choice, `if`, `may` or escape never taken."""
        for section, part in all_parts(self.book):
            if isinstance(part, s.Choice) and not self.at("take", part):
                place = self.place_of(part)
                asked = self.within(place, "decision", "choice") | self.within(place, "stop", "stuck")
                yield section, part, bool(asked)
            elif isinstance(part, s.If | s.May) and part.condition is not None and not self.at("body", part):
                yield section, part, bool(self.at("reach", part))
            elif isinstance(part, s.Fight) and part.flight and part.flight.condition and not self.at("flee", part):
                yield section, part.flight, bool(self.at("fight", part))

    def knock_on(self, section, part):
        """Whether the part reads something that a statement or section out of every play's reach would change."""
        is_fallback = isinstance(part, s.Choice) and part.otherwise
        deciding = self.place_of(part).choices if is_fallback else [part]
        read = [node for part in deciding for node in read_by(part)]
        held = {flag for node in self.game for flag in node.sheet.flags}
        missed = [part for _, part in all_parts(self.book) if not self.at("reach", part)]
        return any(
            (isinstance(node, e.Flag) and node.name not in held)
            or (isinstance(node, e.Visited) and node.section not in self.entered)
            or any(isinstance(part, s.Change) and part.counter == node for part in missed)
            for node in read
        )

    def on_the_map(self):
        return set(maps.distances(self.book, self.book.start))


def read_by(part):
    return [node for expr in s.expressions_of(part) for node in e.walk(expr)]


def on_roll_alone(part):
    names = {node for node in read_by(part) if not isinstance(node, e.Op | e.Number | e.Param)}
    return names == {e.Word("roll")}


def first_tests(book):
    """{flag: the first line that reads it}, where a define is read at its uses."""
    found = {}
    for _, part in all_parts(book):
        for node in read_by(part):
            if isinstance(node, e.Flag):
                found.setdefault(node.name, part.line)
    return found


def given(book):
    return {flag for _, part in all_parts(book) for flag in s.gained_by(part)}
