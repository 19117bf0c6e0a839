"""Small random ink stories that use every kind of line. Every loop in them passes through a choice."""

import random

_HEADER = """VAR n = 0
VAR m = 2
VAR f = false
VAR word = "a"
VAR way = -> k2
VAR bag = (red)
LIST colour = red, (green), blue
LIST size = small = 4, big = 6
CONST TWO = 2
-> k0
=== function bump(ref x, by)
~ x = MIN(MAX(x + by, -2), 4)
=== function sign(x)
{x < 0:
    ~ return -1
}
{x > 0:
    {f:
        ~ return 2
    }
    ~ x = 1
}
~ return x
=== function flip()
~ f = not f
~ return f
=== function pop(ref list)
~ temp least = LIST_MIN(list)
~ list -= least
~ return least
=== function total(list)
{not list:
    ~ return 0
}
~ temp least = pop(list)
~ return LIST_VALUE(least) + total(list)"""
_KNOTS = 3
_TESTS = [
    "f", "not f", "n", "n > 0", "n < m", "n == TWO", "m != 1", "n + f >= 1", "m % 2", "m / 2 == 1", "n * m > 2",
    "n - m - 1 < -2", "sign(n) == 1", "flip()", "f == flip()", 'word == "a"', "way == -> k2", "bag", "bag ? red",
    "bag hasnt (red, blue)", "bag == colour", "bag > green", "bag >= colour", "colour < bag", "bag <= green",
    "bag ^ colour", "LIST_COUNT(bag) > 1", "LIST_VALUE(colour) == 2", "LIST_MAX(bag) == blue", "colour(m) ? green",
    "LIST_RANGE(bag, green, 5)", "LIST_INVERT(colour) has blue", "total((red, blue)) > m + 2", "k1", "k0 > 1", "k1.s",
    "k1.s == 2", "t0", "TURNS() > 2", "TURNS_SINCE(-> k1) == 1", "TURNS_SINCE(-> k0) < 2", "READ_COUNT(-> t1) > 1",
    "CHOICE_COUNT() < 2", "RANDOM(1, 3) == 1",
]  # fmt: skip
_EFFECTS = [
    "bump(n, 1)", "bump(m, -1)", "bump(n, m)", "f = not f", "f = n > 0", "n = f", "n = sign(m)", 'word = "b"',
    "way = -> k2.s", "bag += green", "bag -= red", "bag += colour", "bag = (big, blue)", "bag++", "colour--",
    "colour = blue", "colour = LIST_INVERT(colour)", "pop(bag)", "bag = LIST_RANDOM(bag)", "m = RANDOM(0, 2)",
]  # fmt: skip


def random_ink(seed):
    return _Writer(random.Random(seed)).story()


class _Writer:
    def __init__(self, dice):
        self.dice, self.lines, self.count = dice, [_HEADER], 0

    def story(self):
        for at in range(_KNOTS):
            onward = [f"-> k{later}{part}" for later in range(at + 1, _KNOTS) for part in ("", ".s")]
            onward += ["-> way"] * (at < _KNOTS - 1) + ["-> END", "-> DONE", ""][: 1 if onward else 3]
            self._flow(f"=== k{at}", ["-> s", *onward], calls=2)
            self._flow("= s", onward, calls=2)
        self._flow("=== t0(x)", ["->->", "->->", "-> t1(x) ->->"], calls=0, local="x")
        self._flow("=== t1(x)", ["->->"], calls=0, local="x")
        self.lines += ["=== side(x, -> back)", f"* {{x}} {self._text()}", "{x > 1: more}", "-> back"]
        return "\n".join(self.lines) + "\n"

    def _flow(self, heading, onward, calls, local=""):
        self.onward, self.calls, self.labels, self.local = onward, calls, [], local or "own"
        self.lines += [heading] + ([] if local else ["~ temp own = n"])
        self._weave(1)
        self.lines.append(self.dice.choice(onward) or "Loose.")

    def _weave(self, depth):
        dice = self.dice
        for _ in range(dice.randint(1, 2) if depth == 1 else 1):
            self._content(False)
            for _ in range(dice.randint(0 if depth == 1 else 1, 3)):
                is_fallback = dice.random() < 0.15
                bullets = " ".join(dice.choice("**+") * depth)
                test = f"{{{self._test()}}} " * (dice.random() < 0.4)
                self.lines.append(f"{bullets} {self._label()}{test}{'->' if is_fallback else self._text() + '[?]!'}")
                self._content(not is_fallback)
                if depth < 3 and dice.random() < 0.2:
                    self._weave(depth + 1)
            if depth == 1 or dice.random() < 0.5:
                self.lines.append(f"{'- ' * depth}{self._label()}")

    def _label(self):
        if self.dice.random() < 0.6:
            return ""
        self.count += 1
        self.labels.append(f"l{self.count}")
        return f"(l{self.count}) "

    def _test(self):
        dice = self.dice
        own = [self.local, *(f"{label}{sign}" for label in self.labels for sign in ("", " > 1"))]
        test = dice.choice(own if dice.random() < 0.25 else _TESTS)
        return f"{test} {dice.choice(['and', '||'])} {dice.choice(_TESTS)}" if dice.random() < 0.2 else test

    def _text(self):
        self.count += 1
        return f"w{self.count}."

    def _content(self, may_loop):
        dice, text = self.dice, self._text
        for _ in range(dice.randint(0, 3)):
            effect, kind = (
                f"~ {dice.choice(_EFFECTS)}",
                dice.choice(["stopping", "cycle", "once", "shuffle", "shuffle once"]),
            )
            forms = [
                effect,
                effect,
                f"{text()} {{{self._test()}: {text()}|{text()}}} {{{dice.choice('&!~$')}{text()}|{text()}|{text()}}}",
                f"{{{self._test()}:\n{effect}\n- else:\n{text()}\n}}",
                f"{{m:\n- 0: {text()}\n- 2: {effect}\n}}",
                f"{{{kind}:\n- {effect}\n- {text()}\n- {text()}\n}}",
                f"{{{self._test()}: {dice.choice(self.onward)}}}",
                f"~ {self.local} = m",
            ]
            if self.calls:
                forms += [
                    f"-> t{dice.randint(0, 1)}({dice.choice('01nm')}) ->",
                    f"<- side({dice.choice('12nm')}, -> k2)",
                ]
                forms += [f"{{{self._test()}:\n+ {text()} -> k{dice.randrange(_KNOTS)}\n}}"]
            self.lines.append(dice.choice(forms))
        if may_loop and dice.random() < 0.4:
            back = [f"-> k{at}" for at in range(_KNOTS)] if self.calls else ["->->", "->-> k1"]
            self.lines.append(dice.choice(back + [f"-> {label}" for label in self.labels if self._is_gather(label)]))

    def _is_gather(self, label):
        return any(line.startswith("-") and f"({label})" in line for line in self.lines)
