"""Fights, parsed or drafted, checked against the book's rules."""

from collections.abc import Sequence
from dataclasses import replace

from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.scope import text_of
from gamebook.formats.book.syntax import BookNode, Complaint
from gamebook.model import expressions as e
from gamebook.model.names import fold
from gamebook.model.statements import Fight, Foe
from gamebook.support.errors import did_you_mean


def unchecked_fight(node: BookNode) -> Fight:
    """The fight as written, still holding tokens and nodes."""
    written = [part.children for part in node.children if part.data == "foe"]
    fight = Fight(tuple(Foe(name, tuple(zip(stats[::2], stats[1::2], strict=True))) for name, *stats in written))
    for part in node.children[len(written) :]:
        if getattr(fight, part.data) is not None:
            raise Complaint(part, f"this fight already has its {part.data}")
        fields = ("escape", "escape_after") if part.data == "escape" else (str(part.data),)
        fight = replace(fight, **dict(zip(fields, part.children, strict=True)))
    return fight


def checked_fight(reader: ExpressionReader, fight: Fight, where: object) -> Fight:
    foes, rules = tuple(_foe(reader, foe.name, foe.stats) for foe in fight.foes), reader.scope.rules
    if len({bool(foe.stats) for foe in foes}) > 1:
        raise Complaint(where, "some of these foes have stats, and some have none", "give stats to all, or to none")
    if len(foes) > 1 and foes[0].stats and rules and not rules.foes_together:
        message = f"foes come one at a time under the {rules.name} rules"
        raise Complaint(fight.foes[1].name, message, "give each its own fight")
    return Fight(
        foes,
        fight.bonus and reader.number(fight.bonus),
        fight.escape and reader.scope.section(fight.escape),
        fight.escape_after and reader.how_many(fight.escape_after),
        fight.until and reader.condition(fight.until),
    )


def _foe(reader: ExpressionReader, name: str, written: Sequence[tuple[str, BookNode | e.Expr]]) -> Foe:
    rules = reader.scope.rules
    if not written or (rules is None and reader.scope.rules_excused):
        return Foe(text_of(name))
    if rules is None:
        reader.scope.excuse_rules()
        fix = "add above the first section: rules fighting-fantasy, or rules lone-wolf"
        raise Complaint(written[0][0], "a foe has stats, but the book names no rules", fix)
    known = {fold(stat): stat for stat in rules.foe_stats}
    stats: dict[str, e.Expr] = {}
    for token, value in written:
        stat = known.get(fold(token))
        if stat is None:
            fix = did_you_mean(token, [*rules.foe_stats, "bonus", "escape", "until"])
            raise Complaint(token, f"a foe has no {token}", fix or f"it has: {', '.join(rules.foe_stats)}")
        if stat in stats:
            raise Complaint(token, f"this foe already has its {stat}")
        stats[stat] = reader.number(value)
        constant = all(isinstance(part, e.Number | e.Param | e.Op) for part in e.walk(stats[stat]))
        if stat in rules.fixed_stats and not constant:
            raise Complaint(value, f"{stat} must be a number or a param")
    for stat, default in rules.foe_stats.items():
        if default is None and stat not in stats:
            raise Complaint(name, f"{text_of(name)} has no {stat}", f"add it: {stat} 8")
    return Foe(text_of(name), tuple((stat, stats[stat]) for stat in rules.foe_stats if stat in stats))
