"""A plug-in package: a format with a link on each line, and a combat system with a choice in each round."""

import gamebook
from gamebook.plugins import Format, RuleSet, choose, dice, hero, hit, roll, rolled, sequence, stat, when, wound


def read(source):
    builder, sections = gamebook.BookBuilder(file=source.file), {}
    for line, text in enumerate(source.text.splitlines()[1:], 2):
        if len(ends := text.split()) != 2:
            raise source.error("a link needs two ends", line)
        for id in ends:
            sections[id] = sections.get(id) or builder.section(id, line=line)
        sections[ends[0]].link(ends[1], line=line)
    for id, section in sections.items():
        if id in ("win", "death"):
            section.stop(id)
    return builder.build()


def write(book):
    links = "".join(f"{source} {target}\n" for source, target in gamebook.to_networkx(book).edges)
    return f"pairs\n{links}", [gamebook.Caveat("text", "only the links are written")]


def round(foes, bonus):
    [foe] = foes

    def blow(penalty, damage):
        lands = rolled("attack") + hero("might") + bonus - penalty >= foe.stats["armour"]
        return sequence(roll("attack", dice(1, 8)), when(lands, hit(foe, damage), wound("vigour", foe.stats["bite"])))

    return choose({"Jab": blow(0, 1), "Swing": blow(2, dice(1, 4))})


PAIRS = Format("pairs", (".pairs",), read, write, recognises=lambda source: source.glimpse.startswith("pairs\n"))
DUEL = RuleSet(
    name="duel",
    stats=(stat("might", dice(1, 3)), stat("vigour", 5, capped=True, fatal=True)),
    foe_stats={"armour": None, "life": None, "bite": 1},
    health="life",
    round=round,
    escape=lambda foes, bonus: wound("vigour", 1),
)
