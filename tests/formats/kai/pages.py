"""Pieces of text and of rules, and the questions that the tests ask of them."""

from fractions import Fraction

import gamebook


def to(*targets):
    return "".join(f'<choice idref="sect{n}">Go on, <link-text>turn to {n}</link-text>.</choice>' for n in targets)


def foe(skill=10, endurance=12):
    stats = {"combatskill": skill, "endurance": endurance}
    listed = "".join(f'<enemy-attribute class="{name}">{value}</enemy-attribute>' for name, value in stats.items())
    return f"<combat><enemy>Eel</enemy>{listed}</combat>"


def pick(*ids):
    return "".join(f'<pick objectId="{id}"/>' for id in ids)


def gold(count):
    return f'<pick class="money" count="{count}"/>'


def hurt(count):
    return f'<endurance count="-{count}"/>'


def way(target, state="enabled"):
    return f'<choiceState section="{target if target == "all" else f"sect{target}"}" set="{state}"/>'


def gate(*tests):
    """A section that leads to the win only if every test holds."""
    return to(9, 8), "".join(f'<test not="true" {test}>{way(9, "disabled")}</test>' for test in tests)


def chance(book, *disciplines, endurance=10, **values):
    """The exact odds of a hero of combat skill 10, with just these disciplines."""
    values = {"combat_skill": 10, "endurance": endurance, "disciplines": 0, **values}
    return Fraction(gamebook.odds(book, exact=True, have=disciplines, set=values).win)


def chance_by_hand(statements, endurance=10):
    """The same for a section that is written in our own format."""
    book = gamebook.parse(f"format 2\nrules lone-wolf\nsection 1\n{statements}\nsection 8 death\nsection 9 win")
    return Fraction(gamebook.odds(book, exact=True, set={"combat_skill": 10, "endurance": endurance}).win)


def todos(book):
    return [part.note for section in book.sections.values() for part in section.parts() if hasattr(part, "note")]
