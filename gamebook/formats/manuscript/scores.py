"""Outright changes to the hero's scores: "Lose 2 STAMINA points"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gamebook.formats.manuscript import wording as w
from gamebook.formats.manuscript.passages import ManuscriptPassage
from gamebook.formats.manuscript.words import Words, lowered
from gamebook.model.expressions import Count, Number
from gamebook.model.statements import Change

_LOSE = (
    "lose|deduct|subtract|perdez|perds|retirez|enlevez|ôtez|perdi|perdete|sottrai|togli|pierdes?|resta|réstate"
    "|verlierst|verliere|perdes?|perca|subtraia|deduza"
)
_GAIN = (
    "gain|regain|add|restore|recover|gagnez|regagnez|gagnes|ajoutez|récupérez|guadagni|aggiungi|recuperi|recuperas?"
    "|ganas|suma|súmate|gewinnst|erhältst|ganhas?|ganhe|recupere|acrescente"
)
_FIGURES = {
    **dict.fromkeys(["a", "one", "un", "uno", "um", "einen"], 1),
    **dict.fromkeys(["two", "deux", "due", "dos", "dois", "zwei"], 2),
    **dict.fromkeys(["three", "trois", "tre", "tres", "três", "drei"], 3),
    **dict.fromkeys(["four", "quatre", "quattro", "cuatro", "quatro", "vier"], 4),
    "five": 5,
    "six": 6,
}
_COUNTERS = {
    "fighting-fantasy": {"skill": w.SKILL, "stamina": w.STAMINA, "luck": w.LUCK},
    "lone-wolf": {"endurance": w.STAMINA},
}
_POINTS = "points?|punt[io]s?|pontos?|punkte?"
_AND = "and|et|e|y|und"
_AMOUNT = re.compile(
    rf"(?:(?P<lose>{_LOSE}) |(?P<gain>{_GAIN}) )?(?P<count>[0-9]{{1,2}}|{'|'.join(_FIGURES)}) (?:(?:{_POINTS}) )?"
    r"(?:(?:of|from|to|de|di|à|a|dalla|alla) |d['’])?(?:(?:your|votre|tua?|sua) )?(?:current )?"
    rf"(?P<score>{w.SKILL}|{w.STAMINA}|{w.LUCK})(?:s?[- ]?(?:{_POINTS})| score| total)?\b(?:,? (?:{_AND}) |, )?"
)
_OPENING = re.compile(
    rf"(?:^|[:;(–—] ?| - |\b(?:and|so) (?=you ))(?:(?:you|vous|tu|du|você) )?(?:must )?(?=(?:{_LOSE}|{_GAIN}) )"
)
_SCORE = Words(f"{w.SKILL}|{w.STAMINA}|{w.LUCK}")
_THEN = re.compile(r"[\s.!)]*(?:(?:then|now|puis|poi|luego|dann|depois) )?")
# Words that make a change less than sure: anywhere above it, in its sentence or the one before, and anywhere below.
_ABOVE = w.any_of(
    "you may|should you|each time|every time|whenever|chaque fois|ogni volta|cada vez|jedes mal",
    "(?:is|are) (?:un)?lucky|otherwise|sinon|altrimenti|sonst|senão|either",
)
_NEAR = w.any_of(
    "can|could|may|might|will|would|choose|wish|want|each|every|per|when|once|while|until|or|pouvez|peux|chaque|ou"
    "|puoi|potete|ogni|oppure|puedes|cada|kannst|darfst|jede[mnrs]?|oder|podes?"
)
_BELOW = w.any_of(
    "instead|unless|ignore|initial|duration|temporar(?:y|ily)|this (?:fight|combat|battle|loss|penalty|bonus|damage)",
    r"only (?:lose|deduct|\d)|sauf|au lieu|seulement|invece|a meno|salvo|en (?:su )?lugar|a menos|stattdessen|außer",
)


class ScoreChange(NamedTuple):
    start: int
    end: int
    statements: list[Change]


def sure_changes(passage: ManuscriptPassage, spoken: str, before: int, rules: str) -> Iterator[ScoreChange]:
    """Those that every reader suffers. `spoken` is the text without speech; from `before` on, nothing is sure."""
    named = {passage.sentence_at(found.start()).start for found in _SCORE.finditer(spoken)}
    if not named:
        return
    doubts = (words.search(spoken) for words in (w.IF, w.DICE, w.LUCK_TEST, w.OTHER_TEST, _ABOVE))
    before = min([before, *(found.start() for found in doubts if found), *(link.start for link in passage.links[:1])])
    undone = max((found.start() for found in _BELOW.finditer(spoken)), default=-1)
    above = 0
    for start, end, _ in passage.sentences:
        if start >= before:
            break
        stop = min([end, *(link.start for link in passage.links_in(start, end))])
        likely = start in named and stop <= before
        statements = _statements(" ".join(lowered(spoken[start:stop]).split()), rules) if likely else []
        near = spoken[above:end]
        hedged = statements and (_NEAR.search(near) or "?" in near or w.IF.search(near) or undone >= start)
        if statements and not hedged:
            yield ScoreChange(start, stop, statements)
        above = start


def _statements(words: str, rules: str) -> list[Change]:
    """Nothing, unless the words end in a list of changes and say no more about a score."""
    opening = _OPENING.search(words)
    if not opening or w.SCORE.search(words, 0, opening.start()) or re.search(r"[0-9]", words[: opening.start()]):
        return []
    place, sign, statements = opening.end(), "", []
    while found := _AMOUNT.match(words + " ", place):
        sign = "-=" if found["lose"] else "+=" if found["gain"] else sign
        counter = next((name for name, says in _COUNTERS[rules].items() if re.fullmatch(says, found["score"])), "")
        if not counter or not sign:
            return []
        statements.append(Change(Count(counter), sign, Number(_FIGURES.get(found["count"]) or int(found["count"]))))
        place = found.end()
    return statements if _THEN.fullmatch(words + " ", place) else []
