"""A Project Aon book with fights, throws and Disciplines."""

_RULES = """<section id="discplnz"><data><p>Take one of the skills below.</p>
<section id="a"><meta><title>Hunting</title></meta></section>
<section id="b"><meta><title>Tracking</title></meta></section></data></section>"""
_PROSE = "<p>" + "The road winds on<ch.emdash/>past mills, ditches and a miller<ch.apos/>s dog. " * 10 + "</p>"
_FIGHT = """<combat><enemy>Wolf</enemy><enemy-attribute class="combatskill">12</enemy-attribute>
<enemy-attribute class="endurance">15</enemy-attribute></combat>"""
_KINDS = (
    (_FIGHT, "If you win", "If you wish to evade combat"),
    ("<p>Pick a number from the Random Number Table.</p>", "If it is 0<ch.endash/>4", "If it is 5 or more"),
    ("<p>Lose 2 ENDURANCE points.</p>", "If you have the Kai Discipline of Hunting", "If you do not"),
)


def _section(number: int, last: int) -> str:
    opening, *conditions = _KINDS[number % len(_KINDS)]
    choices = "".join(
        f'<choice idref="sect{to}">{condition}, <link-text>turn to {to}</link-text>.</choice>\n'
        for to, condition in zip((number + 1, min(number + 2, last)), conditions, strict=True)
    )
    return f'<section id="sect{number}"><data>{_PROSE}\n{opening + choices if number < last else ""}</data></section>\n'


def _book(sections: int) -> bytes:
    numbered = "".join(_section(number, sections) for number in range(1, sections + 1))
    return f"<gamebook><meta><title>The Road</title></meta>{_RULES}{numbered}</gamebook>".encode()


SAMPLES = {"xml": _book}
