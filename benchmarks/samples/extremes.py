"""Books that are as large as can be in one way only. Each function takes the size, and gives the text."""


def _lines(*lines: str) -> str:
    return "\n".join(lines) + "\n"


def chain(sections: int) -> str:
    return _lines(*(f"section {n} -> {n + 1}" for n in range(1, sections)), f"section {sections} win")


def clique(sections: int, group: int = 1) -> str:
    """Every section leads to all outside its group. Groups of 3 give the most maximal cliques that a map can have."""
    lines = []
    for n in range(sections):
        others = [str(other + 1) for other in range(sections) if other // group != n // group]
        lines.append(f"section {n + 1} -> {', '.join(others + ['won'] * (n == sections - 1))}")
    return _lines(*lines, "section won win")


def flags(count: int) -> str:
    """Each flag may be taken or left, and the last door needs them all."""
    rooms = [f'section {n}\nmay "Take it": gain key{n}\n-> {n + 1}' for n in range(1, count + 1)]
    door = f"section {count + 1}\n-> won if {' and '.join(f'key{n}' for n in range(1, count + 1))}\n-> lost otherwise"
    return _lines(*rooms, door, "section won win", "section lost death")


def multiplied(factor: int) -> str:
    """A counter with no bound, which never has the value that wins."""
    loop = f"section 1\ngold *= {factor}\n-> 1\n-> 2 if gold = 7\n-> 3"
    return _lines("counter gold = 1", loop, "section 2 win", "section 3 death")


def brackets(depth: int) -> str:
    """Brackets in every place that takes an expression. The sum comes to `one`, and the condition to `key`."""
    one, key = "one", "key"
    for level in range(depth):
        one = f"({one} * unit)" if level % 2 else f"max(0, {one})"
        key = f"(key and {key})" if level % 2 else f"(gold > 5 or {key})"
    jump = "(" * depth + "here" + " + 0)" * (depth - 1) + " + 1)"
    return _lines(
        "rules fighting-fantasy\nparam unit = 1\ncounter one = 1\ncounter skill = 9\ncounter stamina = 4",
        f"counter luck = 2\ncounter gold = {one} max 3\ngain key",
        f'action "Pay" if {key}: gold -= {one}\neach if {key}: gold = {one}',
        f'section 1\nroll 1d2 + {one}\nif {key}: gold += {one}\nmay "Beg" if {key}: gold *= {one}',
        f'fight "Rat" skill {one} stamina {one} damage {one} bonus {one} until {key}',
        f"-> {jump} if {key}: initial gold += {one}\n-> 3 otherwise\nsection 2 win\nsection 3 death",
    )


def dice(count: int, sides: int = 6) -> str:
    throw = f"section 1\nroll {count}d{sides}\n-> 2 if roll > {count * (sides + 1) // 2}\n-> 3 otherwise"
    return _lines(throw, "section 2 win", "section 3 death")


def statements(count: int) -> str:
    sums = ["gold += 1", "if gold > 1: gold -= 1"] * (count // 2)
    return _lines("counter gold = 0", "section 1", *sums, "-> 2 if gold = 1", "section 2 win")


def choices(count: int) -> str:
    doors = [f"-> {n}" + " if key" * (n % 2) for n in range(2, count + 2)]
    ends = [f"section {n} death" for n in range(2, count + 1)]
    return _lines("section 1", 'may "Take it": gain key', *doors, "-> 2 otherwise", *ends, f"section {count + 1} win")


def long_line(words: int) -> str:
    prose, effects = "> " + "word " * words, "; ".join(["gold += 1"] * (words // 10))
    return _lines("counter gold = 0", f'section 1 "{"word " * words}"', prose, f"-> 2: {effects}", "section 2 win")


def perils(sections: int) -> str:
    """A chain, from every section of which one choice leads to the same death."""
    rooms = [f"section {n} -> {n + 1}, lost" for n in range(1, sections)]
    return _lines(*rooms, f"section {sections} win", "section lost death")


def single_dice(count: int) -> str:
    return dice(count).replace(f"{count}d6", " + ".join(["1d6"] * count))


def table(rows: int) -> str:
    """One roll, with a choice for each face."""
    faces = [f"-> {n + 1} if roll = {n}" for n in range(1, rows + 1)]
    ends = [f"section {n} death" for n in range(2, rows + 1)]
    return _lines(f"section 1\nroll 1d{rows}", *faces, *ends, f"section {rows + 1} win")


def locked(doors: int) -> str:
    """A chain with a side door in each section, for which no play has the gold."""
    rooms = [f"section {n}\n-> {n + 1}\n-> v{n} if gold > 0\nsection v{n} death" for n in range(1, doors + 1)]
    return _lines("counter gold = 0", *rooms, f"section {doors + 1} win")
