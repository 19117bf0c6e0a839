"""A number picked from the Random Number Table, and the ranges that the choices give it."""

import re

from gamebook.formats.aon.disciplines import Disciplines
from gamebook.formats.aon.passage import AonPassage, AonSentence
from gamebook.formats.aon.wording import IF, RANDOM_TABLE, any_of
from gamebook.formats.draft import joined, literal
from gamebook.model import expressions as e
from gamebook.model.statements import Roll

D10 = e.Dice(1, e.Number(10))
_ROLL = e.Word("roll")
_N = r"(-?[0-9]{1,3})"
_PICK = re.compile(
    r"(?:now,? |ahora,? )?(?:pick a number from|(?:elige|escoge) (?:al azar )?un numero (?:al azar )?(?:de|en))"
    rf" (?:the |la ){RANDOM_TABLE}"
    r"(?P<ten> \((?:in this instance,? |en este caso,? )?0 ?(?:=|equals) ?10\))?"
    r"(?:,? (?:and add|y sumale|y anadele) (?P<plus>[0-9]{1,2})(?: to it)?)?[.:]"
)
_BONUS = (
    r",? (?:you may |puedes )?(?:(?P<add>add|suma|anade|sumar|anadir)|deduct|subtract|resta|restar)"
    r" (?P<points>[0-9]{1,2})(?: (?:to|from) (?:the|this|that) number(?: (?:that )?you have (?:picked|chosen))?"
    r"| (?:al|del|a ese|a este) numero(?: que ha(?:ya)?s)?(?: (?:obtenido|elegido|escogido|sacado))?)?\."
)
_ARITHMETIC = any_of(
    r"numbers?|totals?|scores?|add(?:ed|ing)?|deduct|subtract|bonus(?:es)?|\d+",
    r"numeros?|cifra|puntuacion|suma\w*|anad\w+|resta\w*",
)
_SUBJECT = (
    r"(?:if|si) (?:(?:the|a|your|number|total|score|it|that|which|you|have|pick|picked|chosen|is|now"
    r"|el|un|tu|numero|puntuacion|resultado|que|has|hayas|obtenido|elegido|escogido|sacado|obtienes|escoges|sacas"
    r"|es|esta|se|halla|encuentra|comprendido|ahora|de) ){1,12}"
)
_RANGES = {
    rf"(?:between |entre (?:el )?)?{_N}(?: ?- ?| to | a | al ){_N}": "in",
    rf"(?:between|entre)(?: el)? {_N} (?:and|y)(?: el)? {_N}": "in",
    rf"{_N} (?:or|o|u)(?: el| un| a)? {_N}": "=",
    rf"{_N} (?:or (?:less|lower|below|under)|o (?:menos(?: de \1)?|menor|inferior|un numero menor))": "<=",
    rf"{_N} (?:or (?:more|higher|above|greater)|o (?:mas(?: de \1)?|mayor|superior|un numero mayor))": ">=",
    rf"(?:less than|lower than|below|menor (?:que|de)|inferior a|menos de) {_N}": "<",
    rf"(?:more than|higher than|greater than|above|mayor (?:que|de)|superior a|mas de) {_N}": ">",
    _N: "=",
}
_CLAUSES = {
    re.compile(rf"{_SUBJECT}{pattern}(?:[,;:]| (?=turn|then|pasa))(?! ?(?:\d|(?:or|and|but|o|y)\b))"): op
    for pattern, op in _RANGES.items()
}


def read_roll(passage: AonPassage, disciplines: Disciplines) -> Roll | None:
    """The `roll`, with a condition put on every way; or nothing, unless the whole throw is understood."""
    picks = [at for at, sentence in enumerate(passage.prose) if re.search(RANDOM_TABLE, sentence.plain)]
    ranges = [_range(way.unread) for way in passage.ways]
    if len(picks) != 1 or not ranges or None in ranges:
        return None
    pick = passage.prose[picks[0]]
    found = _PICK.fullmatch(pick.plain)
    before = [sentence for sentence in passage.prose[: picks[0]] if sentence.block is pick.block]
    after = [sentence for sentence in passage.prose[picks[0] + 1 :] if _bears_on_roll(sentence)]
    bonuses = [_bonus(sentence, disciplines) for sentence in after]
    if not found or None in bonuses or any(map(_bears_on_roll, before)):
        return None
    for sentence in (pick, *after):
        sentence.understood = True
    for way, (condition, rest) in zip(passage.ways, filter(None, ranges), strict=True):
        way.condition, way.unread = condition, rest
    plus = int(found["plus"] or 0) - (not found["ten"])
    return Roll(joined("+", [D10, *[literal(plus)] * bool(plus), *filter(None, bonuses)]))


def _bears_on_roll(sentence: AonSentence) -> bool:
    return bool(_ARITHMETIC.search(sentence.plain) or IF.search(sentence.plain))


def _bonus(sentence: AonSentence, disciplines: Disciplines) -> e.Expr | None:
    found = re.fullmatch(disciplines.held + _BONUS, sentence.plain)
    if not found:
        return None
    points = e.Op("*", (literal(found["points"]), joined("max", disciplines.named(found["names"]))))
    return points if found["add"] else -points


def _range(text: str) -> tuple[e.Expr, str] | None:
    """The condition that opens a choice, and the words after it."""
    for clause, op in _CLAUSES.items():
        if (found := clause.match(text)) and not IF.search(text, found.end()):
            numbers = [literal(number) for number in found.groups()]
            tests = [e.Op(op, (_ROLL, *numbers))] if op == "in" else [e.Op(op, (_ROLL, n)) for n in numbers]
            return joined("or", tests), text[found.end() :]
    return None
