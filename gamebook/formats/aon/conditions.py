"""An `unknown` for each way whose condition was not understood, and a `todo` for a price that it names."""

import re

from gamebook.formats.aon.passage import AonPassage, AonWay
from gamebook.formats.aon.text import excerpt
from gamebook.formats.aon.things import CarriedThings
from gamebook.formats.aon.wording import IF, SHEET, WISH, any_of
from gamebook.model import expressions as e
from gamebook.model import statements as s

# A free choice may still need something.
_NEEDS = any_of(
    r"use|using|have(?! been)|possess|pay|buy|give|able|can afford|disciplines?|spell|bow|should you(?! wish)",
    r"usar\w*|utilizar\w*|emplear\w*|tienes|posees|pagar\w*|comprar\w*|disciplinas?|arco",
)
_EFFECT = any_of(
    r"erase|deduct\w*|restore|regain|add|cross off",
    r"(?:lose|losing|gain) \w+ (?:\w+ )?(?:endurance|combat skill|points?)",
    r"pick up|ignore any (?:wounds?|\w+ loss\w*|endurance)",
    r"pay\w*|buy\w*|purchase|action chart|borra\w*|resta\w*|suma\w*|pierdes \d+|pagar\w*|comprar\w*|carta de accion",
)
_HAVE_NOT = r"if you (?:do not (?:have|possess)|(?:have|possess) (?:neither|none|no))|si no (?:posees|tienes)"
_LACKS = re.compile(
    r"(?:if not|if you do not|if you have not|otherwise|si no|en caso contrario|de lo contrario"
    r"|if you do not (?:have|possess) (?:it|one|(?:this|that) (?:special )?(?:item|object))"
    r"|si no l[oa] (?:posees|tienes))"
    r",? (?:turn to|pasa al) \d+\.?"
)
# Anyone may take this way, since anyone may decline.
_DECLINES = re.compile(
    rf"(?:{_HAVE_NOT}) [^.;]*?,? (?:or (?:if you )?(?:do not (?:wish|want)|(?:choose|prefer|decide) not) to"
    r"|o (?:si )?(?:no (?:deseas|quieres)|prefieres no)) [^,.;]*"
)
_WILLING = any_of(r"wish|want|choose|decide|prefer|may|can|deseas|quieres|decides|prefieres|puedes")
_AT_ONCE = any_of(r"turn (?:immediately|at once)|immediately turn|pasa inmediatamente")


def mark_unknowns(passage: AonPassage, things: CarriedThings) -> None:
    compelling: list[e.Expr] = []  # a reader who meets one of these reads no further
    for way in passage.ways:
        if declines := _DECLINES.match(way.unread):
            way.unread = way.unread[declines.end() :]
        first = passage.ways[0]
        is_second = len(passage.ways) == 2 and way is not first and way.target and not passage.combats
        if is_second and e.unknowns(first.condition) and not is_willing(first) and _LACKS.fullmatch(way.unread):
            way.otherwise, way.condition = True, None
        elif _is_conditional(way) or (things.are_used(way.text) and not declines):
            way.condition = (way.condition or e.TRUE) & e.Unknown(way.quote)
        elif compelling and not way.condition:
            way.condition = ~e.apply("or", *compelling)
        if way.condition and _AT_ONCE.search(way.unread) and not is_willing(way):
            compelling.append(way.condition)
    for way in passage.puzzles:
        way.condition = e.Unknown(way.quote)


def is_willing(way: AonWay) -> bool:
    """Whether a reader who can take it may pass it by."""
    return bool(_WILLING.search(way.text.lower()))


def price(way: AonWay) -> s.Effects:
    """A `todo` for what taking it does to the hero, if it does anything."""
    if not _EFFECT.search(way.unread):
        return ()
    return (s.Todo(f"not played: {excerpt(way.text)}", line=way.element.sourceline),)


def _is_conditional(way: AonWay) -> bool:
    asks_of_sheet = SHEET.search(way.unread) and not price(way)
    return bool(IF.search(WISH.sub("", way.unread)) or _NEEDS.search(way.unread) or asks_of_sheet)
