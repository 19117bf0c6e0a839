"""Choices that ask for a Discipline, and the choices for those who lack it."""

import re
from collections.abc import Sequence

from gamebook.formats.aon.passage import AonWay
from gamebook.formats.aon.text import plain
from gamebook.formats.draft import joined
from gamebook.model.expressions import Flag

_KIND = (
    r"(?:(?:the|your) )?(?:(?:(?:kai|magnakai|grand master|new order|magical) ){0,3}"
    r"(?:disciplines?|skills?|powers?) of )?"
    r"(?:(?:las?|tu) (?:disciplinas?|destrezas?|habilidad)(?: (?:del? )?(?:kai|magnakai|gran maestro))? (?:del? )?)?"
    r"(?:(?:el|la) )?"
)
_HAVE = r"if you (?:have|possess)(?: either)?|si (?:posees|tienes|dominas)"
_USE = r"if you (?:(?:have|possess) and )?(?:wish|want) to use|si (?:deseas|quieres) (?:usar|utilizar|emplear)"
_GLADLY = r",? (?:and (?:you )?(?:wish|want) to|y (?:deseas|quieres)) [^,.;]*"
# The condition ends here, and does not go on to name something else.
_CLAUSE_END = r"(?=[.;:]| (?:then )?turn| pasa|, (?:then |you (?:may|can|must) |turn|pasa|puedes|debes))"

_SKILL = r"(?:skills?|disciplines?|powers?|mastery|abilit(?:y|ies)|destrezas?|habilidad(?:es)?|disciplinas?)"
_QUALIFIED = rf"(?:(?:kai|magnakai|grand|master|magical) ){{0,3}}{_SKILL}(?: del? (?:kai|magnakai|gran maestro))?"
_LACKS = re.compile(
    r"(?:(?P<bare>if not|if you do not|if you have not|si no|si no es asi|en caso contrario|de lo contrario)"
    rf"|if you do not (?:have|possess) (?:mastery of )?(?:this|the|that) {_QUALIFIED}"
    rf"|si no (?:(?:posees|tienes|dominas) es[t]?a {_QUALIFIED}|la (?:posees|tienes))"
    r"|(?P<all>if you (?:do not (?:have|possess) (?:either of|any of)|(?:have|possess) (?:neither|none) of)"
    rf" these {_QUALIFIED}|si no (?:posees|tienes|dominas) ninguna de est?as {_QUALIFIED}))"
    r"(?P<unwilling>,? (?:or (?:if you )?(?:do not (?:wish|want)|(?:choose|prefer|decide) not) to"
    r"|o (?:si )?(?:no (?:deseas|quieres)|prefieres no)) [^,.;]*)?" + _CLAUSE_END
)


class Disciplines:
    """Those that a book offers. Each is a flag of its own name."""

    def __init__(self, names: Sequence[str]) -> None:
        self.flags = {plain(name): name for name in names}
        name = "|".join(map(re.escape, sorted(self.flags, key=len, reverse=True))) or "(?!)"
        self._name = re.compile(rf"\b(?:{name})\b")
        one = rf"{_KIND}(?:{name})"
        either = rf"(?P<names>{one}(?:(?:, {one}){{0,4}},? (?:or|o|u) (?:la de )?{one}){{0,3}})"
        self.held = rf"(?:{_HAVE}) {either}"
        self._asks = re.compile(
            rf"(?:or )?(?:{_HAVE}|(?P<use>{_USE})) {either}"
            rf"(?P<glad>{_GLADLY}|(?(use) (?:to|on|para) [^,.;]*|(?!)))?{_CLAUSE_END}"
        )

    def named(self, text: str) -> list[Flag]:
        return [Flag(self.flags[name]) for name in self._name.findall(text)]

    def guard(self, ways: Sequence[AonWay]) -> None:
        """Puts a condition on each way that asks for Disciplines, or for the lack of those just asked for."""
        asked: list[re.Match[str]] = []
        unbroken = True  # every way so far asks for a Discipline
        for way in ways:
            if found := self._asks.match(way.unread):
                way.condition, way.unread = joined("or", self.named(found["names"])), way.unread[found.end() :]
                asked.append(found)
                continue
            lacks = _LACKS.match(way.unread)
            if lacks and asked and (unbroken or not lacks["all"]) and (lacks["all"] or len(asked) == 1):
                way.unread = way.unread[lacks.end() :]
                # Whoever may decline to use a Discipline needs somewhere else to go.
                if not lacks["unwilling"] and not any(ask["use"] or ask["glad"] for ask in asked):
                    way.condition = joined("and", (~flag for ask in asked for flag in self.named(ask["names"])))
            asked, unbroken = [], False
