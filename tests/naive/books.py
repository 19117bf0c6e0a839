"""Seeded random books: small, bounded, and full of the things that fool a shortest path."""

import random

from tests.naive.author import Author
from tests.naive.format2 import ClausesAuthor, ScenesAuthor, ThingsAuthor

FLAVOURS = ("flags", "counters", "fighting-fantasy", "lone-wolf", "everything", "open-world")
FLAVOURS += ("branches", "things", "clauses", "scenes")


def random_book(seed, flavour="everything"):
    """The text of a book. Its sections are 1, 2, 3... and the last is a win.

    The last four FLAVOURS are of format 2: else and braces; groups, states, defines and unknowns; a fight's clauses;
    scenes.
    """
    rng = random.Random(f"{flavour} {seed}")
    author = {"things": ThingsAuthor, "clauses": ClausesAuthor, "scenes": ScenesAuthor}.get(flavour, Author)
    lines = _open_world(rng) if flavour == "open-world" else author(rng, flavour).book()
    return "\n".join(lines) + "\n"


def _open_world(rng):
    """Rooms on two-way paths. Most doors take keys from earlier rooms, and so do the short cuts."""
    size, count = rng.randint(8, 11), rng.randint(11, 14)
    homes = {f"key{n}": rng.randint(1, size - 1) for n in range(count)}
    untested = list(homes)
    statements = {room: [] for room in range(1, size)}
    exits = {room: [] for room in range(1, size)}

    def lock(room):
        fitting = [key for key in homes if homes[key] < room or rng.random() < 0.04]
        keys = sorted(fitting, key=lambda key: (key not in untested, rng.random()))[: rng.randint(1, 2)]
        untested[:] = [key for key in untested if key not in keys]
        if not keys:
            return ""
        twist = rng.choices(["", f": lose {keys[0]}", f" and not {rng.choice(list(homes))}"], [20, 1, 1])[0]
        return f" if {rng.choice([' and ', ' and ', ' or ']).join(keys)}{twist}"

    for key, room in homes.items():
        statements[room].append(f"gain {key}" if rng.random() < 0.9 else f"if {rng.choice(list(homes))}: gain {key}")
    for room in range(2, size):
        parent = rng.randint(max(1, room - 3), room - 1)
        exits[parent].append(f"-> {room}{lock(room) if rng.random() < 0.6 else ''}")
        if rng.random() < 0.93:
            exits[room].append(f"-> {parent}")
        if rng.random() < 0.2:
            statements[room].append('fight "Guard"')
    for _ in range(rng.randint(2, 4)):
        one, other = rng.sample(range(1, size), 2)
        door = lock(size)
        exits[one].append(f"-> {other}{door}")
        exits[other].append(f"-> {one}{door}")
    needed = untested or rng.sample(list(homes), 2)
    exits[rng.randint(1, size - 1)].append(f"-> {size} if {' and '.join(needed)}")
    lines = []
    for room in range(1, size):
        lines += [f"section {room}", *(f"  {line}" for line in statements[room] + exits[room])]
    return [*lines, f"section {size} win"]
