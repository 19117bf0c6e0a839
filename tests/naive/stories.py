"""Seeded random script trees. Each variable keeps to one kind of value, so that any dialect can print and run them."""

import random

from gamebook.formats.script import tree as t
from gamebook.formats.script import values as v

C, V = v.Constant, v.Variable
WORDS, ITEMS = ("red", "Red", "dark blue"), ("rope", "lamp")
FEATURES = frozenset({"dice", "visits", "back", "ask", "deferred", "menu", "include", "restart", "unset", "computed"})


def op(operator, *operands):
    return v.Operation(operator, operands)


class StoryMaker:
    """`features` are those that the story may use. With "unread", `unread` has what its unread code truly does."""

    def __init__(self, seed, features=FEATURES, size=5):
        self.random = random.Random(seed)
        self.features = {own for own in sorted(features) if own == "unread" or self.random.random() < 0.6}
        self.names = [f"P{number}" for number in range(size)]
        self.unread = {}

    def story(self):
        first = {"$key": False, "$Key": True, "$n": 1, "$turns": 0, "$colour": "red", "$to": self.names[1]}
        late = self.random.sample(["$key", "$Key", "$n", "$colour"], 2) if self.has("unset") else []
        setup = [t.Put(name, C(value)) for name, value in first.items() if name not in late]
        setup.append(t.Put("$bag", v.Collection(())))
        passages = [t.ScriptPassage(name, self.page(name)) for name in self.names[:-1]]
        passages.append(t.ScriptPassage(self.names[-1], (t.Show("You win."),), outcome="win"))
        if self.has("include"):
            passages.append(t.ScriptPassage("Part", (t.When(self.test(), (self.put(),), (self.put(),)), self.put())))
        return t.ScriptStory(
            tuple(passages),
            self.names[0],
            setup=tuple(setup),
            header=(self.put(),) if self.has("menu", 0.5) else (),
            menu=(t.When(self.test(), (self.link(),)),) if self.has("menu", 0.5) else (),
            unset=C(self.random.choice([None, 0])),
            temporary=frozenset({"_seen"}),
        )

    def has(self, feature, chance=1.0):
        return feature in self.features and self.random.random() < chance

    def pick(self, *makers):
        return self.random.choice(makers)()

    def constant(self, values):
        return C(self.random.choice(values))

    def page(self, name):
        lines = self.lines(name, 2, 4)
        return (*lines, self.link()) if self.random.random() < 0.7 else lines

    def lines(self, name, depth, most=2):
        return tuple(self.line(name, depth) for _ in range(self.random.randint(1, most)))

    def line(self, name, depth):
        roll = self.random.random()
        if depth and roll < 0.35:
            # A jump ends its arm, so that no link is written where it can never be shown.
            then = self.lines(name, depth - 1) + ((self.go(),) if roll < 0.07 else ())
            return t.When(self.test(), then, self.lines(name, depth - 1) if roll > 0.2 else ())
        if depth and roll < 0.45:
            return t.Offer(self.label(), self.lines(name, depth - 1))
        if roll < 0.6:
            return self.link()
        if self.has("back", 0.1) and name != self.names[0]:
            return t.Offer(self.label(), (t.Go(v.PassageName(is_previous=True)),))
        if self.has("include", 0.15):
            return t.Include(C("Part"))
        if self.has("ask", 0.15):
            return t.Ask("$colour", tuple(map(C, WORDS)))
        if self.has("restart", 0.1):
            return t.Offer(self.label(), (t.Restart(),))
        if self.has("unread", 0.2):
            put = self.put()
            return t.UnreadCode(self.hidden((put,)), (put.name,))
        return self.put() if roll < 0.95 else t.Show("Some prose.")

    def label(self):
        return f"link {self.random.randrange(10**6)}"

    def hidden(self, truth):
        self.unread[words := f"code {len(self.unread)}"] = truth
        return words

    def go(self):
        target = self.constant(self.names[1:])
        if self.has("computed", 0.2):
            target = V("$to")
        elif self.has("dice", 0.1):
            target = v.RandomPick((target, self.constant(self.names)))
        return t.Go(target, self.has("deferred", 0.5))

    def link(self):
        go = self.go()
        puts = (self.put(),) if self.random.random() < 0.4 else ()
        return t.Offer(self.label(), (go, *puts) if go.is_deferred else (*puts, go))

    def put(self):
        item = v.Collection((self.constant(ITEMS),))
        return self.pick(
            lambda: t.Put(self.random.choice(["$key", "$Key", "_seen"]), self.constant([True, True, False])),
            lambda: t.Put("$key", op("not", self.test())),
            lambda: t.Put("$n", self.number()),
            lambda: t.Put("$turns", op("min", op("+", V("$turns"), C(1)), C(3))),
            lambda: t.Put("$colour", v.RandomPick(tuple(map(C, WORDS))) if self.has("dice") else self.constant(WORDS)),
            lambda: t.Put("$to", self.constant(self.names[1:])),
            lambda: t.Put("$bag", op("-", V("$bag"), item)),
            lambda: t.Put("$bag", op("if", op("<", op("length", V("$bag")), C(2)), op("+", V("$bag"), item), item)),
            lambda: t.Put("$bag", op("+", op("-", V("$bag"), item), item)),
        )

    def number(self):
        if self.has("dice", 0.3):
            return op("+", v.RandomNumber(C(-1), C(0)), v.RandomNumber(C(0), C(1)))
        return self.pick(
            lambda: self.constant([-1, 0, 2]),
            lambda: op("max", op("-", V("$n"), C(1)), C(-2)),
            lambda: op("%", op("+", V("$n"), C(1)), C(3)),
            lambda: op("/", V("$turns"), C(2)),
        )

    def test(self, depth=1):
        order = self.random.choice(["<", "<=", "=", "!=", ">", ">="])
        if depth and self.random.random() < 0.3:
            both = op(self.random.choice(["and", "or"]), self.test(0), self.test(0))
            return self.pick(lambda: both, lambda: op("not", both))
        if self.has("unread", 0.1):
            return v.UnreadValue(self.hidden(self.test(0)))
        if self.has("dice", 0.15):
            return op("=", v.RandomNumber(C(1), C(3)), C(1))
        if self.has("visits", 0.2):
            return op(self.random.choice(["=", ">", "<"]), v.Visits(self.constant(self.names)), self.constant([1, 2]))
        if self.has("unset", 0.1):
            return op("defined", V(self.random.choice(["$key", "$n"])))
        return self.pick(
            lambda: V(self.random.choice(["$key", "$Key", "_seen"])),
            lambda: op("=", V("$key"), self.constant([True, False])),
            lambda: op(order, V(self.random.choice(["$n", "$turns"])), self.constant([-1, 0, 1, 2])),
            lambda: op(self.random.choice(["=", "!="]), V("$colour"), self.constant(WORDS)),
            lambda: op("contains", V("$bag"), self.constant(ITEMS)),
            lambda: op(order, op("length", V("$bag")), C(1)),
        )


def random_story(seed, features=FEATURES, size=5):
    return StoryMaker(seed, features, size).story()
