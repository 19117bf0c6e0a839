"""The ways in which books say "turn to 212"."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from gamebook.formats.manuscript.words import lowered
from gamebook.formats.text import tidy
from gamebook.model.names import plain_id

NUMBER = r"(?:[1-9][0-9]?,[0-9]{3}|[0-9]{1,6})[a-z]?"
SECTION_WORD = (
    r"(?:paragraphe?|para|section|page|entry|reference|chapter|number|numéro|chapitre|paragrafo|sezione|pagina|capitolo"
    r"|numero|párrafo|sección|página|apartado|número|abschnitt|seite|nummer|kapitel|station|parágrafo|seç[ãa]o|secção"
    r"|referência|item|par\.|p\.|nr?\.|no\.|n[°º]|§|#)"
)
# Verbs, and the little words that lead from them to the number.
_LANGUAGES = {
    r"(?:re)?turn(?:ing|s)?|go(?:ing)?|proceed(?:ing)?|continue|head|move|skip|jump|flip|refer|read on|back": (
        r"(?:(?:back|on|now|straight|instead|immediately|directly|at once|again|over|ahead) ){0,2}(?:to|at(?= \D))"
    ),
    r"rendez[- ]vous|rends[- ]toi|(?:vous|te) rend\w+|allez|aller|allant|va|retourne[zr]?|revenez|reviens|passe[zr]?"
    r"|continue[zr]?|poursuivez|reportez[- ]vous": r"(?:(?:alors|ensuite|maintenant|directement"
    r"|donc) )?(?:au|à la|à|en)",
    r"vai|va'?|andate|andare|andando|(?:ri)?torn(?:a|i|ate|are|ando)|prosegu\w+|proced\w+|continu\w+|passa|passate"
    r"|recati|recarti|dirigiti|salta|inizia|comincia": (
        r"(?:(?:ora|subito|pure|quindi|invece|allora|poi|adesso|dritto|\w+mente|la lettura) )?(?:d?al(?:l[ao]|l?')?|a)"
    ),
    r"pasa|pase|pasar|ve|vete|vaya|ir|vuelve|vuelva|volver|regresa|dirígete|continúa|sigue|salta": (
        r"(?:(?:ahora|entonces|directamente) )?(?:al|a la|a|en el|en la)"
    ),
    r"weiter(?:lesen)?|lies|lesen sie|geh(?:e|st du|en sie)?|blättere?|zurück|springe?": (
        r"(?:(?:nun|jetzt|dann|bitte|weiter|zurück|geht es|geht's) ){0,2}(?:bei|mit|zu[mr]?|auf|nach)"
    ),
    r"vá|vai|ir|continue|volte|siga|passe|avance|vire|retorne|prossiga|segue|volta|indo": (
        r"(?:(?:agora|então|diretamente) )?(?:para(?: [oa])?|ao|à|até)"
    ),
}
_USUAL = "|".join(f"(?:{verbs}) (?:{joints})" for verbs, joints in _LANGUAGES.items())
_USUAL += rf"|goto|turn(?= \d)|continue (?:at|with|from)|(?:see|read|legg(?:i|ete)(?: il)?|lies)(?= {SECTION_WORD})"
_JOINT = r"(?:to|au|al|all'|alla|a\sla|à\sla|bei|zu|para\so|para)"
_UNIT = (
    r"(?:points?|gold|coins?|stamina|skill|luck|feet|foot|met(?:re|er)s?|miles?|yards?|times|[ap]\.?m|o'clock|hours?"
    r"|minutes?|days?|years?|different|other|more|of|punt[io]s?|pontos?|punkte?n?|metr[io]s?|mètres?|heures?|uhr|km)"
)
_NOT_A_SECTION = rf"(?![.,:/][0-9]|\w| ?%|[ ]{_UNIT}\b(?! course))"
_TARGET = rf"\s{{0,9}}(?:(?:the\s+)?{SECTION_WORD}\s{{0,9}}){{0,2}}[:\[(*_]{{0,2}}\s?({NUMBER}){_NOT_A_SECTION}"
_ALTERNATIVE = re.compile(
    rf"\b(?:or|otherwise|else|if not|ou|sinon|o|oppure|altrimenti|oder|sonst|senão|si no),?\s+{_JOINT}{_TARGET}"
)
_DOUBTFUL = re.compile(
    rf"(?:\b(?:{_JOINT}|or|ou|oder|{SECTION_WORD})\s?|\((?=\w+\))|(?<=[^\W\d]) (?=\w+(?:\n\n|\Z)))({NUMBER})"
    r"(?=\s?(?:[.,;)?!](?![0-9])|$|(?:if|se|si)\b))",
    re.MULTILINE,
)
_AMOUNT = re.compile(  # words after which a number counts something
    r"\b(?:a|al|au|di|da|del|con|un|è|fai|ottieni|esce|sottrai|aggiungi|of|is|by|than|roll|add|de|à|skill|stamina|luck"
    r"|abilità|resistenza|forza|destrezza|[0-9]+ (?:o|e|or|and|to|ou))\s\Z",
    re.IGNORECASE,
)
_FIGURES = re.compile(r"[0-9]+(?:[^0-9]{1,100}[0-9]+)*")
_LONGEST_PHRASE = 70


class Mention(NamedTuple):
    """The words from `start` to `end` send the reader to `target`."""

    start: int
    end: int
    target: str


class BareForm(NamedTuple):
    """A link with no verb. It counts in a book where it alone leads to `least` sections, and to that `share` of all."""

    example: str
    pattern: re.Pattern[str]
    least: int
    share: float


_CLAUSE_END = r"(?=\s?(?:[.,;:)?!…+](?![0-9])|$)|\s(?:o|oppure|e|ed|se|per|mentre|altrimenti|ou|et|si|y|or|and|if)\s)"
_NOT_A_RANGE = r"(?<!dal . )(?<!dall.. )(?<!dal .. )(?<![fs]ino )(?<!trovi )(?<!stat[oa] )(?<!jusqu['’])"
BARE_FORMS = [
    BareForm("(12)", re.compile(rf"\(\s?({NUMBER})\s?\)"), 2, 0.05),
    BareForm("[12]", re.compile(rf"\[\s?({NUMBER})\s?\]"), 2, 0.05),
    BareForm("{12}", re.compile(rf"\{{\s?({NUMBER})\s?\}}"), 2, 0.05),
    BareForm(
        "al 12",
        re.compile(
            rf"{_NOT_A_RANGE}\b(?:al\s|all['’]\s?|au\s)(?:{SECTION_WORD}\s?)?({NUMBER}){_CLAUSE_END}",
            re.MULTILINE,
        ),
        1,
        0,
    ),
    BareForm("north 12", re.compile(rf"(?<=[^\W\d]\s|[.!?»”:]\s)({NUMBER}){_CLAUSE_END}", re.MULTILINE), 4, 0.2),
]


class Phrases:
    """`own` are the book's words for "turn to". A `bare` form is a link only if it names one of the `sections`."""

    def __init__(self, own: Sequence[str] = (), bare: Sequence[BareForm] = (), sections: Container[str] = ()) -> None:
        self.bare, self._sections = bare, sections
        usual = _USUAL.replace("[- ]", r"[-\s]").replace(" ", r"\s+").replace("'", "['’]")
        phrases = [rf"\b(?=\w)(?:{usual})", "→|->|⇒|➔|➜"]
        for words in filter(None, (lowered(tidy(phrase)).split() for phrase in own)):
            edge = r"\b" if words[0][0].isalnum() and words[0][0] < "\u0e00" else ""  # later scripts may use no spaces
            phrases.append(edge + r"\s+".join(map(re.escape, words)))
        self._reach = _LONGEST_PHRASE + max(map(len, own), default=0)
        self._link = re.compile(f"(?:{'|'.join(phrases)}){_TARGET}")

    def links(self, text: str) -> list[Mention]:
        text = lowered(text)
        found = {link.end(): link for link in _near_figures(self._link, text, self._reach)}
        if found:
            first = min(found)
            found = {link.end(): link for link in _near_figures(_ALTERNATIVE, text) if link.start() >= first} | found
        links = sorted(map(_mention, found.values()))
        taken = {place for link in links for place in range(link.start, link.end)} if self.bare else set()
        for link in self.bare_links(text):
            if taken.isdisjoint(range(link.start, link.end)):
                taken.update(range(link.start, link.end))
                links.append(link)
        return sorted(links)

    def bare_links(self, text: str) -> Iterator[Mention]:
        for form in self.bare:
            for link in map(_mention, form.pattern.finditer(lowered(text))):
                scored = text[link.start].isdigit() and _AMOUNT.search(text, max(link.start - 24, 0), link.start)
                if link.target in self._sections and not scored:
                    yield link

    def stops_short(self, text: str) -> bool:
        """Whether a number after this text would complete a link."""
        ending = f"{lowered(text.rstrip()[-60:])} 1"
        return any(link.end() == len(ending) for link in self._link.finditer(ending))


def doubtful_links(text: str) -> Iterator[Mention]:
    """Numbers that stand where a link would, in words that are none of the known phrases."""
    return map(_mention, _near_figures(_DOUBTFUL, lowered(text)))


def _near_figures(pattern: re.Pattern[str], text: str, reach: int = _LONGEST_PHRASE) -> Iterator[re.Match[str]]:
    """Most prose has no figures in it, and to try every phrase at every word is slow."""
    for figures in _FIGURES.finditer(text):
        for found in pattern.finditer(text, max(figures.start() - reach, 0), figures.end() + 20):
            if found.end() > figures.start():
                yield found


def _mention(found: re.Match[str]) -> Mention:
    return Mention(*found.span(), section_id(found[1]))


def section_id(number: str) -> str:
    """The id of the section that a match of `NUMBER` names."""
    return plain_id(number.lower().replace(",", ""))
