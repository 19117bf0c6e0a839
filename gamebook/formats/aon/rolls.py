"""A number picked from the Random Number Table, and the ranges that the choices give it."""

import re

from gamebook.formats.aon.disciplines import Disciplines
from gamebook.formats.aon.passage import Passage, Sentence
from gamebook.formats.aon.wording import IF, RANDOM_TABLE, any_of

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
    rf"(?:between |entre (?:el )?)?{_N}(?: ?- ?| to | a | al ){_N}": "roll in {}..{}",
    rf"(?:between|entre)(?: el)? {_N} (?:and|y)(?: el)? {_N}": "roll in {}..{}",
    rf"{_N} (?:or|o|u)(?: el| un| a)? {_N}": "roll = {} or roll = {}",
    rf"{_N} (?:or (?:less|lower|below|under)|o (?:menos(?: de \1)?|menor|inferior|un numero menor))": "roll <= {}",
    rf"{_N} (?:or (?:more|higher|above|greater)|o (?:mas(?: de \1)?|mayor|superior|un numero mayor))": "roll >= {}",
    rf"(?:less than|lower than|below|menor (?:que|de)|inferior a|menos de) {_N}": "roll < {}",
    rf"(?:more than|higher than|greater than|above|mayor (?:que|de)|superior a|mas de) {_N}": "roll > {}",
    _N: "roll = {}",
}
_CLAUSES = {
    re.compile(rf"{_SUBJECT}{pattern}(?:[,;:]| (?=turn|then|pasa))(?! ?(?:\d|(?:or|and|but|o|y)\b))"): condition
    for pattern, condition in _RANGES.items()
}


def read_roll(passage: Passage, disciplines: Disciplines) -> str | None:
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
    return " ".join(["roll 1d10", *[f"{plus:+}"] * bool(plus), *filter(None, bonuses)])


def _bears_on_roll(sentence: Sentence) -> bool:
    return bool(_ARITHMETIC.search(sentence.plain) or IF.search(sentence.plain))


def _bonus(sentence: Sentence, disciplines: Disciplines) -> str | None:
    found = re.fullmatch(disciplines.held + _BONUS, sentence.plain)
    if not found:
        return None
    flags = disciplines.named(found["names"])
    held = flags[0] if len(flags) == 1 else f"max({', '.join(flags)})"
    return f"{'+' if found['add'] else '-'} {found['points']} * {held}"


def _range(text: str) -> tuple[str, str] | None:
    """The condition that opens a choice, and the words after it."""
    for clause, condition in _CLAUSES.items():
        if (found := clause.match(text)) and not IF.search(text, found.end()):
            return condition.format(*found.groups()), text[found.end() :]
    return None
