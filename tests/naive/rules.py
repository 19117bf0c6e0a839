"""The format's rules of play, read straight off its description.

Each method takes `then`, the step that comes after, and builds a step of its own.
"""

import math
import operator
from fractions import Fraction
from functools import cache, partial

from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import all_parts, header_parts
from tests.naive import fights, things
from tests.naive.game import HALF, chance, decision, either, mark, stop, unfold
from tests.naive.sheet import Sheet, Table, passing

ASSIGNMENTS = {"=": lambda _, new: new, "+=": operator.add, "-=": operator.sub, "*=": operator.mul}


def spell_out(book, limit=200_000):
    """The book's whole game graph. Raises TooBig past `limit` nodes."""
    return unfold(Rules(book).beginning(), Sheet(book.start, Table(book.params)), limit)


class Rules:
    def __init__(self, book):
        self.book = book
        self.counters = {counter.name: counter for counter in book.counters}
        read = _expressions(part for _, part in all_parts(book))
        self.asked_about = {expr.section for expr in read if isinstance(expr, e.Visited)}
        self.caps = {id: _word_caps(book, section) for id, section in book.sections.items()}
        # One step for each section, so that plays which meet there share their nodes.
        self.approach = cache(self.approach)
        self.departure = cache(self.departure)
        self.scene = cache(self.scene)

    def beginning(self):
        step = self.effects(self.book.setup, lambda sheet: self.approach(self.book.start)(_between(sheet)))
        step = things.within_limits(self, step)
        for counter in reversed(self.book.counters):
            step = self.declaration(counter, step)
        return step

    def declaration(self, counter, then):
        def declare(sheet, value):
            value = self.clamped(sheet._replace(initials=sheet.initials.put(counter.name, value)), counter.name, value)
            return self.put(sheet._replace(initials=sheet.initials.put(counter.name, value)), counter.name, value)

        return self.rolling(counter.start, declare, self.unless_dead(then))

    # The sheet

    def clamped(self, sheet, name, value):
        counter = self.counters[name]
        if counter.maximum is not None:
            value = min(value, sheet.value(counter.maximum))
        return max(value, sheet.value(counter.minimum))

    def put(self, sheet, name, value):
        return sheet._replace(counters=sheet.counters.put(name, self.clamped(sheet, name, value)))

    def spend(self, sheet, name, amount):
        return self.put(sheet, name, sheet.counters[name] - amount)

    def note(self, sheet, **words):
        """Set the words that this section reads; to remember others would only multiply the states."""
        caps = self.caps[sheet.section]
        if not caps:
            return sheet
        kept = {word: min(value, caps[word]) for word, value in {**sheet.words, **words}.items() if word in caps}
        return sheet._replace(words=Table({word: value for word, value in kept.items() if value}))

    def unless_dead(self, then):
        fatal = [counter for counter in self.book.counters if counter.fatal]

        def step(sheet):
            dead = any(sheet.counters.get(counter.name) == sheet.value(counter.minimum) for counter in fatal)
            if dead and sheet.battle and sheet.battle.fallen:
                return sheet.battle.fallen(sheet)
            return stop("death", sheet) if dead else then(sheet)

        return step

    def rolling(self, expr, update, then):
        def step(sheet):
            options = [(weight, then, update(sheet, value)) for value, weight in sheet.spread(expr).items()]
            return then(options[0][2]) if len(options) == 1 else chance(sheet, options)

        return step

    # From section to section

    def leave(self, target, sheet):
        if target not in self.book.sections:
            return stop("unmapped", _between(sheet)._replace(section=target))
        return self.departure(target, sheet.fought)(fights.left(self, sheet))

    def departure(self, target, fought):
        def step(sheet):
            visited = sheet.visited | ({sheet.section} & self.asked_about)
            return self.approach(target)(_between(sheet)._replace(visited=visited))

        return self.effects(self.book.after_fight if fought else self.book.after_no_fight, step)

    def approach(self, target):
        """Any number of actions, then the section itself."""
        section = self.book.sections[target]
        inside = self.effects((*self.book.each, *section.statements), self.choices(section))

        def enter(sheet):
            return mark("enter", target, inside, sheet._replace(section=target))

        def step(sheet):
            options = [(0, body, sheet) for action, body in actions if sheet.holds(action.condition)]
            return decision("action", sheet, [(1, enter, sheet), *options]) if options else enter(sheet)

        actions = [(action, self.body(action, lambda sheet: step(_between(sheet)))) for action in self.book.actions]
        return step

    def go_to(self, name, sheet):
        return self.scene(sheet.section, name)(fights.left(self, sheet))

    def scene(self, section, name):
        (scene,) = [own for own in self.book.sections[section].scenes if own.name == name]
        return partial(mark, "scene", scene, self.effects(scene.statements, self.choices(scene)))

    def choices(self, section):
        ways = [(choice, self.choice(choice)) for choice in section.choices]

        def step(sheet):
            found = [(c, take) for c, take in ways if not c.otherwise and sheet.holds(c.condition)]
            if all(c.hidden or False in sheet.verdicts(c.condition) for c, _ in found):
                found += [(c, take) for c, take in ways if c.otherwise]
            if not found:
                return stop("unmapped" if self.book.partial and not ways else "stuck", sheet)
            noticed = [take for c, take in found if not c.hidden] or [take for _, take in found]
            share = Fraction(1, len(noticed))
            return decision("choice", sheet, [(share if take in noticed else 0, take, sheet) for _, take in found])

        return step

    def choice(self, choice):
        def go(sheet):
            if choice.scene:
                return self.go_to(choice.scene, sheet)
            return self.leave(str(sheet.value(choice.target)) if choice.hidden else choice.target, sheet)

        return partial(mark, "take", choice, self.effects(choice.effects, go))

    # Statements

    def effects(self, statements, then):
        for statement in reversed(statements):
            then = self.statement(statement, things.within_limits(self, then))
        return then

    def body(self, guarded, then):
        return partial(mark, "body", guarded, self.effects(guarded.effects, then))

    def statement(self, statement, then):
        match statement:
            case s.Gain(flags):
                return lambda sheet: then(things.gained(self.book, sheet, flags))
            case s.Lose(count=None):
                return lambda sheet: self.unless_dead(then)(things.emptied(self, sheet, statement))
            case s.Stash(restores=restores):
                move = things.restored if restores else things.stashed
                return lambda sheet: self.unless_dead(then)(move(self, sheet, statement))
            case s.Do():
                return self.body(statement, then)
            case s.Lose() | s.Choose():
                return things.picking(self, statement, then)
            case s.Change():
                return self.change(statement, self.unless_dead(then))
            case s.Roll(expr):
                return self.rolling(expr, lambda sheet, value: self.note(sheet, roll=value), then)
            case s.Test(against):
                return self.test(against, self.unless_dead(then))
            case s.Fight():
                begin, matters = fights.fight(self, statement, then), self.book.after_fight or self.book.after_no_fight
                return lambda sheet: mark("fight", statement, begin, sheet._replace(fought=bool(matters)))
            case s.If(condition, _, otherwise):
                yes, no = self.body(statement, then), self.body(otherwise, then) if otherwise else then
                return partial(either, condition, yes, no)
            case s.May():
                return self.may(statement, then)
            case s.Goto(target):
                return partial(self.leave, target)
            case s.GotoScene(name):
                return partial(self.go_to, name)
            case s.Ending(outcome):
                return partial(stop, outcome)
            case s.Todo() | s.Allow() | s.Say():
                return then
        raise TypeError(statement)

    def may(self, statement, then):
        body = self.body(statement, then)

        def step(sheet):
            if not sheet.holds(statement.condition):
                return then(sheet)
            return decision("may", sheet, [(HALF, body, sheet), (HALF, then, sheet)])

        return step

    def change(self, statement, then):
        name, assign = statement.counter.name, ASSIGNMENTS[statement.operator]

        def change_initial(sheet, value):
            sheet = sheet._replace(initials=sheet.initials.put(name, assign(sheet.initials[name], value)))
            return self.put(sheet, name, sheet.counters[name])

        def change_counter(sheet, value):
            return self.put(sheet, name, assign(sheet.counters[name], value))

        def marked(sheet):
            return mark("set", (name, sheet.counters[name]), then, sheet)

        if isinstance(statement.counter, e.Initial):
            return self.rolling(statement.value, change_initial, then)
        return self.rolling(statement.value, change_counter, marked)

    def test(self, against, then):
        def after(sheet, passed):
            if isinstance(against, e.Count) and against.name.casefold() == "luck":
                sheet = self.spend(sheet, against.name, 1)
            return self.note(sheet, passed=passed, lucky=passed, failed=not passed, unlucky=not passed)

        return lambda sheet: chance(
            sheet, [(weight, then, after(sheet, passed)) for passed, weight in passing(sheet.value(against)).items()]
        )


def _between(sheet):
    return sheet._replace(words=Table(), battle=None, fought=False)


def _expressions(parts):
    return [node for part in parts for expr in s.expressions_of(part) for node in e.walk(expr)]


def _word_caps(book, section):
    """{word: the most that is worth counting to}, for the words that may be read in this section."""
    parts = [*header_parts(book), *section.parts()]
    read = _expressions(parts)
    constants = Sheet(section.id, Table(book.params))
    caps = {expr.word: math.inf for expr in read if isinstance(expr, e.Word)}
    for word in ("rounds", "wounds"):
        comparisons = [
            [arg for arg in expr.args if arg != e.Word(word)]
            for expr in read
            if isinstance(expr, e.Op) and expr.op in e.COMPARISONS and e.Word(word) in expr.args
        ]
        bounds = [bound for others in comparisons for bound in others]
        only_compared = len(comparisons) == read.count(e.Word(word))
        if bounds and only_compared and all(isinstance(bound, e.Number | e.Param) for bound in bounds):
            caps[word] = max(0, *(math.floor(constants.value(bound)) for bound in bounds)) + 1
    return caps
