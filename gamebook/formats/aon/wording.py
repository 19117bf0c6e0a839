"""The stock phrases that more than one pass needs, English then Spanish. Patterns are matched against plain text."""

import re

_NUMBERS = (
    "one two three four five six seven eight nine ten",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    "un dos tres cuatro cinco seis siete ocho nueve diez",
    "primer segundo tercer cuarto quinto sexto septimo octavo noveno decimo",
)
_VALUES = {word: value for row in _NUMBERS for value, word in enumerate(row.split(), 1)}
NUMBER = rf"(?:[0-9]{{1,3}}|{'|'.join(_VALUES)})"


def number(word: str) -> int:
    return _VALUES.get(word) or int(word)


def any_of(*patterns: str) -> re.Pattern[str]:
    """Any of these, as whole words."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


RANDOM_TABLE = r"(?:random number table|tabla de la suerte)"
TURN_TO = any_of(
    r"turn to (?:the|that) (?:entry|section)|(?:pasa|ve) (?:a la (?:seccion|referencia)|al numero)(?! \d)",
    r"turn(?:ing)? (?:\w+ )?to (?:section )?\d+",
    r"pasa\w* (?:\w+ )?(?:al|a la seccion) (?:numero )?\d+",
)
IF = any_of(
    "(?<!as )(?<!see )if(?! so\\b)|unless|otherwise|provided",
    "(?<!como )(?<!ver )si|a menos que|a no ser que|en caso|de lo contrario",
)

# What opens a choice that is the reader's to make.
WISH = any_of(
    r"if,? (?:instead,? )?you (?:still |now |do not |would )?(?:wish|want|decide|choose|elect|prefer|rather|like)",
    r"if you(?:'d| would| will| (?:do not )?feel| think| are (?:more interested|brave))",
    r"if you (?:accept|refuse|agree|decline|take|go|head|follow|continue|wait|run|hide|attack|enter|ignore|try)",
    r"si (?:no )?(?:deseas|quieres|decides|prefieres|eliges|escoges|optas|aceptas)",
)

# Words for what is written on the hero's sheet, or changes it.
SHEET = any_of(
    RANDOM_TABLE,
    r"endurance|combat skill|willpower|action chart|meals?|crowns?|backpack items?|special items?|weapons? list",
    r"\d+ (?:lune|kika|nobles?|ren|points?|rounds?|arrows?)|erase|deduct|immune|rounds? of (?:combat|ammunition)",
    r"(?:first|second|third|every|each) round|(?:can|may) evade|medi-kit",
    r"(?:if|unless) you (?:do not )?(?:have|possess)|you (?:may|can) (?:take|keep|pick up|buy|purchase)",
    r"(?:number|total) you (?:have )?(?:picked|chosen)|you (?:may|can) only [^.]{0,60}once",
    r"you (?:have |\w+ly )?(?:lose|lost) (?:your|all your) (?:weapons?|backpack|equipment)",
    r"puntos? de resistencia|tu resistencia|destreza en el combate|carta de accion|comidas?|coronas",
    r"objetos? (?:especial(?:es)?|de (?:la )?mochila)|lista de armas|borra|inmunes?|asaltos|puedes eludir",
    r"(?:si|a menos que) (?:no )?(?:posees|tienes|poseas|tengas)|puedes (?:coger|quedarte|llevarte)",
)

_OVER = r"(?:ends?|is over|are over|acaban?|terminan?|concluyen?|finalizan?|final|fin|acabado|terminado|concluido)"
DEATH = any_of(
    rf"(?:your life|tu vida)\b[^.]{{0,80}}\b{_OVER}",
    rf"{_OVER}\b[^.]{{0,40}}\btu vida",
    r"with your life|you (?:are dead|die|drown)|your doom|con tu vida|perdido (?:\w+ )?la vida|tu perdicion|mueres",
)
FAILURE = any_of(
    rf"(?:your (?:mission|quest|adventure)|tu (?:mision|busqueda|aventura))\b[^.]{{0,40}}\b{_OVER}",
    r"you have failed|has? fracasado",
)
