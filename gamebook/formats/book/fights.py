"""Fights, parsed or drafted, checked against the book's rules."""

from collections.abc import Sequence
from typing import Any

from gamebook.formats.book.expressions import ExpressionReader
from gamebook.formats.book.scope import clause_stats, text_of
from gamebook.formats.book.syntax import CLAUSE_WORDS, BookNode, Complaint
from gamebook.model import expressions as e
from gamebook.model.names import fold
from gamebook.model.statements import Clause, Fight, Foe, Modifier
from gamebook.support.errors import did_you_mean


def unchecked_fight(node: BookNode) -> Fight:
    """The fight as written, still holding tokens and nodes."""
    written = [part.children for part in node.children if part.data == "foe"]
    foes = tuple(Foe(name, tuple(zip(stats[::2], stats[1::2], strict=True))) for name, *stats in written)
    fields: dict[str, Any] = {"modifiers": ()}
    for clause in node.children[len(written) :]:
        given = _fields(clause)
        if "modifiers" in given:
            given["modifiers"] = fields["modifiers"] + given["modifiers"]
        elif (first := next(iter(given))) in fields:
            raise Complaint(clause, f"this fight already has its {first.replace('_', ' ')}")
        fields |= given
    return Fight(foes, **fields)


def _fields(clause: BookNode) -> dict[str, Any]:
    """What a clause sets in its fight."""
    parts = clause.children
    match clause.data:
        case "modifier" if parts[0].casefold() == "bonus" and parts[2] is None:
            return {"bonus": parts[1]}
        case "modifier":
            return {"modifiers": (Modifier(parts[0].casefold(), parts[1], parts[2]),)}
        case "escape":
            flight = Clause(parts[2], parts[3].children if parts[3] else ())
            return {"escape": parts[0], "escape_after": parts[1], "flight": flight}
        case "each_round":
            return {"each_round": Clause(None, parts[0].children)}
        case "without":
            return {"without": parts[0].children}
        case "mock":
            return {"mock": True}
    return {"until": parts[0]}


def checked_fight(reader: ExpressionReader, fight: Fight, where: object) -> Fight:
    """All but the clauses that have effects."""
    foes, rules = tuple(_foe(reader, foe.name, foe.stats) for foe in fight.foes), reader.scope.rules
    if len({bool(foe.stats) for foe in foes}) > 1:
        raise Complaint(where, "some of these foes have stats, and some have none", "give stats to all, or to none")
    if len(foes) > 1 and foes[0].stats and rules and not rules.foes_together:
        message = f"foes come one at a time under the {rules.name} rules"
        raise Complaint(fight.foes[1].name, message, "give each its own fight")
    used = {"mock": fight.mock, "without": fight.without, "for": any(own.rounds for own in fight.modifiers)}
    for word in clause_stats(rules):
        if used.get(word) or any(own.kind == word for own in fight.modifiers):
            raise Complaint(where, f"{word} is a foe's stat under this book's rules, so a fight has no such clause")
    lasting = [own for own in fight.modifiers if own.kind == "bonus" and own.rounds is None]
    bonuses = [reader.number(value) for value in (fight.bonus, *(own.value for own in lasting)) if value]
    modifiers = [own for own in fight.modifiers if own not in lasting]
    return Fight(
        foes,
        e.Op("+", tuple(bonuses)) if bonuses[1:] else next(iter(bonuses), None),
        fight.escape and reader.scope.section(fight.escape),
        fight.escape_after and reader.how_many(fight.escape_after),
        fight.until and reader.condition(fight.until),
        tuple(
            Modifier(own.kind, reader.number(own.value), own.rounds and reader.how_many(own.rounds))
            for own in modifiers
        ),
        reader.scope.flags(fight.without),
        fight.mock,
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
            fix = did_you_mean(token, [*rules.foe_stats, "bonus", "escape", "until", *sorted(CLAUSE_WORDS)])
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
