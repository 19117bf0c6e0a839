"""Combats, fought in turn, and evading them."""

import re
from dataclasses import replace

from gamebook.formats.aon.conditions import is_willing, price
from gamebook.formats.aon.passage import AonPassage, AonWay
from gamebook.formats.aon.text import plain, words
from gamebook.formats.aon.wording import IF, NUMBER, SHEET, TURN_TO, WISH, any_of, number
from gamebook.formats.draft import DraftSection, literal
from gamebook.formats.markup import Element
from gamebook.model import expressions as e
from gamebook.model import statements as s

_STATS = {
    **dict.fromkeys(["combatskill", "closecombatskill", "destreza en el combate"], "combat_skill"),
    **dict.fromkeys(["endurance", "resistencia"], "endurance"),
}
_EVADE = any_of(
    r"(?<!attempting to )evade|eludir|evadir(?:te)?", r"(?:avoid|escape|flee)(?= [^.]{0,40}at any (?:time|point|stage))"
)
_AFTER = re.compile(
    rf"\b(?:after (?:the )?|(?:despues del?|tras) (?:el )?)({NUMBER}) (?:rounds?(?: of combat)?|asaltos?)\b"
)
# With one of these, evading has a time or a price that is not plain.
_STRINGS_ATTACHED = any_of(
    r"rounds?|before|after|when|once|only|not|cannot|without|win|kill\w*|use|using",
    r"asaltos?|antes|despues|cuando|solo|no|sin|vences|ganas|usar|utilizar",
)
_WINS = re.compile(
    r"(?:if you (?:stay and |fight and )?(?:win(?: (?:the|this) (?:combat|fight|battle))?"
    r"|kill (?:him|her|it|them(?: all| both)?))"
    r"|si (?:vences|ganas)(?: (?:en )?(?:el|la|este|esta) (?:combate|lucha|pelea))?)"
    r"(?=,? (?:turn|pasa)|, (?:you|puedes) )"
)
# A way with one of these may be taken in the midst of the fight.
_MIDWAY = any_of(
    r"lose|still (?:fighting|in combat)|reduced?|falls|wound\w*|as soon as|at any (?:time|point|stage)|stop|continues",
    r"pierdes|sigues|reduc\w+|en cualquier momento",
)


def take_escape(passage: AonPassage) -> s.Fight:
    """A fight with no foes, but with the escape that they all have. That takes the place of a way."""
    if not passage.combats:
        return s.Fight(())
    for way in passage.ways:
        if won := _WINS.match(way.unread):
            way.unread = way.unread[won.end() :]
    evasions = [way for way in passage.ways if way.target and _EVADE.search(way.unread)]
    if len(evasions) != 1 or len(passage.ways) == 1 or not all(map(_stats, passage.combats)):
        return s.Fight(())
    way = evasions[0]
    passage.ways.remove(way)
    rounds = _rounds_before(way)
    if rounds is None or (rounds and len(passage.combats) > 1):  # rounds are not counted from one foe to the next
        flight = s.Clause(e.Unknown(way.quote), price(way), line=way.element.sourceline)
        return s.Fight((), escape=way.target, flight=flight)
    return s.Fight((), escape=way.target, escape_after=e.Number(rounds) if rounds else None)


def read_fights(passage: AonPassage, escape: s.Fight, section: DraftSection) -> None:
    if not passage.combats:
        return
    order = {element: at for at, element in enumerate(passage.element.iter("choice", "deadend", "combat"))}
    for way in passage.ways[:-1]:
        if way.target and order[way.element] < order[passage.combats[0]] and not _EVADE.search(way.unread):
            passage.ways.remove(way)
            section.add(_avoiding(way), line=way.element.sourceline)
    for combat in passage.combats:
        name, stats = words(combat.find("enemy")) or "Enemy", _stats(combat)
        if stats:
            section.add(replace(escape, foes=(s.Foe(name, stats),)), line=combat.sourceline)
        else:
            section.add(s.Fight((s.Foe(name),)), s.Allow(("missing-stats",)), line=combat.sourceline)
            section.todo("this fight has no plain combat skill and endurance, so it is taken as won", combat.sourceline)
    for way in passage.ways:
        is_midway = way.condition and _MIDWAY.search(way.unread) and not way.unread.startswith("if you win")
        if order[way.element] < order[passage.combats[-1]] or _EVADE.search(way.unread) or is_midway:
            note = f"the way to {way.target or 'an ending'} may cut the fight short, but is taken only after winning it"
            section.todo(f"{note}: {way.quote}", way.element.sourceline)


def _avoiding(way: AonWay) -> s.If | s.May:
    """A way that is printed above the foes."""
    effects = (*price(way), s.Goto(way.target))
    if way.condition and not is_willing(way):
        return s.If(way.condition, effects)
    return s.May(way.label or "Avoid the fight", way.condition, effects)


def _stats(combat: Element) -> tuple[tuple[str, e.Expr], ...]:
    attributes = combat.findall("enemy-attribute")
    stats = {_STATS.get(plain(stat.get("class", "")), ""): words(stat) for stat in attributes}
    regular = len(attributes) == 2 and all(re.fullmatch(r"[0-9]{1,4}", stats.get(name, "")) for name in _STATS.values())
    return tuple((name, literal(n)) for name, n in stats.items()) if regular and int(stats["endurance"]) else ()


def _rounds_before(way: AonWay) -> int | None:
    after = _AFTER.search(way.unread)
    rest = TURN_TO.sub("", _EVADE.sub("", _AFTER.sub("", way.unread, count=1)))
    if _STRINGS_ATTACHED.search(rest) or SHEET.search(rest) or IF.search(WISH.sub("", rest)):
        return None
    return number(after[1]) if after else 0
