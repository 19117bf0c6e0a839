"""Seeded random books with an author's slips: gaps in the dice, traps, treasure that comes back, lost sections."""

import random

FLAGS = ("key", "gem", "lamp")


def faulty_book(seed):
    rng = random.Random(f"faulty {seed}")
    size = rng.randint(3, 8)
    lines = ["counter coins = 0", f"counter torch = {rng.randint(1, 3)} max 3{rng.choice(['', '', ' fatal'])}"]
    extras = [
        "partial",
        "each: torch -= 1",
        'action "Rest" if torch < 2: torch += 1',
        'action "Sell" if gem: lose gem; coins += 1',
        'action "Rub the lamp" if lamp: gain key',
        'action "Beg" if lamp: coins += 1',
    ]
    lines += [line for line in extras if rng.random() < 0.07]
    for here in range(1, size):
        lines += [f"section {here}", *(f"  {line}" for line in _statements(rng, here) + _exits(rng, here, size))]
    return "\n".join([*lines, f"section {size} win"]) + "\n"


def _statements(rng, here):
    flag = rng.choice(FLAGS)
    options = [
        *[f"gain {flag}"] * 5,
        f"lose {flag}",
        "torch -= 1",
        "torch += 1",
        "coins += 1",
        "coins = 0",
        "if coins < 3: coins += 1d2",
        f"if not {flag}: gain {flag}; coins += 2",
        f"if not visited({here}): coins += 1",
        f"if {flag}: lose {flag}; coins += 1",
        "if torch > 1: torch -= 1; coins += 1",
        f'may "Buy" if coins >= 2: coins -= 2; gain {flag}',
        "if torch = 0: death",
        'todo "the riddle"',
    ]
    return rng.sample(options, rng.choice([0, 1, 1, 2]))


def _exits(rng, here, size):
    on, back, flag = here + 1, rng.randint(1, here), rng.choice(FLAGS)
    other = 99 if rng.random() < 0.05 else rng.randint(1, size)
    low = rng.randint(1, 4)
    options = [
        *[[f"-> {on}", f"-> {other}"]] * 4,
        *[[f"-> {on} if {flag}", f"-> {back} otherwise"]] * 2,
        [f"-> {on}", f"-> {other} if {flag}"],
        [f"-> {on} if not {flag}", f"-> {back} if {flag}"],
        [f"-> {on} if coins >= {low}", f"-> {back} otherwise"],
        [f"-> {on} if torch > 1", f"-> {back} otherwise"],
        [f"-> {on} if {flag}"],
        [f"-> {other}"],
        [f"goto {other}"],
        ["torch -= 3", f"goto {on}"],
        *[["roll 1d4", f"-> {on} if roll <= {low}", f"-> {other} if roll >= {low + rng.choice([0, 1, 1, 2])}"]] * 3,
        ["roll 1d4", f"-> {on} if roll > {low}", f"-> {back} otherwise"],
        ["roll 1d4", f"-> {on} if roll > {low} and {flag}", f"-> {back} if roll <= {low}"],
        ["test torch", f"-> {on} if passed", *[f"-> {back} if failed"] * rng.randint(0, 1)],
    ]
    return rng.choice([[], ["death"]]) if here > 1 and rng.random() < 0.08 else rng.choice(options)
