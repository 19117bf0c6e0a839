"""Combats, fought in turn, and evading them."""

import re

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
_EVADE = any_of(r"evade|eludir|evadir(?:te)?")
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


def read_fights(passage: AonPassage, section: DraftSection) -> None:
    if not passage.combats:
        return
    escape, after = _take_escape(passage)
    for combat in passage.combats:
        name, stats = words(combat.find("enemy")) or "Enemy", _stats(combat)
        if stats:
            section.add(s.Fight((s.Foe(name, stats),), escape=escape, escape_after=after), line=combat.sourceline)
        else:
            section.add(s.Fight((s.Foe(name),)), s.Allow(("missing-stats",)), line=combat.sourceline)
            section.todo("this fight has no plain combat skill and endurance, so it is taken as won", combat.sourceline)
    for way in passage.ways:
        if won := _WINS.match(way.unread):
            way.unread = way.unread[won.end() :]
    order = {element: at for at, element in enumerate(passage.element.iter("choice", "combat"))}
    for way in passage.ways:
        if order[way.element] < order[passage.combats[-1]] or _EVADE.search(way.unread):
            note = f"the way to {way.target} may avoid the fight, but is taken only after winning it"
            section.todo(note, way.element.sourceline)
            way.unread = ""


def _stats(combat: Element) -> tuple[tuple[str, e.Expr], ...]:
    attributes = combat.findall("enemy-attribute")
    stats = {_STATS.get(plain(stat.get("class", "")), ""): words(stat) for stat in attributes}
    regular = len(attributes) == 2 and all(re.fullmatch(r"[0-9]{1,4}", stats.get(name, "")) for name in _STATS.values())
    return tuple((name, literal(n)) for name, n in stats.items()) if regular and int(stats["endurance"]) else ()


def _take_escape(passage: AonPassage) -> tuple[str | None, e.Expr | None]:
    """The fights' `escape`, which takes the place of a way, and its `after`."""
    evasions = [way for way in passage.ways if _EVADE.search(way.unread)]
    if len(evasions) != 1 or len(passage.ways) == 1 or not all(map(_stats, passage.combats)):
        return None, None
    way = evasions[0]
    rounds = _rounds_before(way)
    if rounds is None or (rounds and len(passage.combats) > 1):  # rounds are not counted from one foe to the next
        return None, None
    passage.ways.remove(way)
    return way.target, e.Number(rounds) if rounds else None


def _rounds_before(way: AonWay) -> int | None:
    after = _AFTER.search(way.unread)
    rest = TURN_TO.sub("", _EVADE.sub("", _AFTER.sub("", way.unread, count=1)))
    if _STRINGS_ATTACHED.search(rest) or SHEET.search(rest) or IF.search(WISH.sub("", rest)):
        return None
    return number(after[1]) if after else 0
