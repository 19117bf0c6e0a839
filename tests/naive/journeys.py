"""Seeded books of some 40 sections with several bounded counters. Most have too many states to spell out."""

import random

_FLAGS = ("key", "gem", "rope", "lamp", "potion")


def journey(seed, size=40):
    """The text of a book that mostly leads onward, with a few ways back. Its last section is a win."""
    rng = random.Random(f"journey {seed}")
    number, pick = rng.randint, lambda *options: rng.choice(options)

    def flag():
        return rng.choice(_FLAGS)

    def condition():
        counted = f"{pick('gold', 'gold', 'days', 'food', 'stamina')} {pick('>=', '<', '=', '>')} {number(1, 3)}"
        both = f"{flag()} {pick('and', 'or', 'and not')} {flag()}"
        return pick(flag(), flag(), f"not {flag()}", both, counted, counted, f"not visited({number(1, size - 1)})")

    def effect():
        things = f"gain {flag()}", f"gain {flag()}", f"lose {flag()}", f"choose 1 of {', '.join(rng.sample(_FLAGS, 3))}"
        amounts = f"{pick('gold', 'stamina')} {pick('+=', '-=')} {pick(1, 2, '1d3')}"
        return pick(*things, amounts, amounts, amounts, "days += 1", "food += 1")

    def choices(here):
        one = min(here + number(1, 3), size)
        other = number(max(1, here - 8), here) if rng.random() < 0.25 else min(here + number(1, 6), size)
        price, cut, key = pick("", "", f": {effect()}"), number(1, 5), flag()
        return pick(
            ["roll 1d6", f"-> {one} if roll <= {cut}", f"-> {other} if roll > {cut}{price}"],
            [f"-> {other} if {condition()}{price}", f"-> {one} otherwise"],
            [f"-> {one} if {condition()}", f"-> {other} otherwise{price}"],
            [f"-> {one} if {key}: lose {key}", f"-> {other} otherwise"],
            [f"-> {one}", f"-> {other}{price}"],
        )

    lines = [
        f"counter stamina = {number(5, 12)} max initial fatal",
        f"counter gold = {number(0, 3)} max {number(5, 12)}",
        f"counter days = 0 max {number(3, 6)}",
        f"counter food = 2 max {number(2, 3)}",
        'action "Drink" if potion: lose potion; stamina += 4',
        'action "Eat" if food > 0: food -= 1; stamina += 3',
        *[f"each if {flag()} and not {flag()}: stamina -= 1"] * (rng.random() < 0.3),
    ]
    for here in range(1, size):
        buying = f'may "Buy" if gold >= 1: gold -= 1; gain {flag()}'
        body = [pick(effect(), effect(), f"if {condition()}: {effect()}", buying) for _ in range(number(0, 2))]
        body += [pick("death", "end")] if here > 5 and rng.random() < 0.05 else choices(here)
        lines += [f"section {here}", *(f"  {line}" for line in body)]
    return "\n".join([*lines, f"section {size} win\n"])
