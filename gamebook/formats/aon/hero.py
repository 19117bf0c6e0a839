"""The set-up, from the book's own pages of rules."""

import re

from gamebook.formats.aon.disciplines import Disciplines
from gamebook.formats.aon.rolls import D10
from gamebook.formats.aon.text import plain, words
from gamebook.formats.aon.wording import NUMBER, number
from gamebook.formats.draft import Draft, literal
from gamebook.formats.markup import Element
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter

_STATS = {"combat_skill": "combat skill|destreza en el combate", "endurance": "endurance|resistencia"}
_ROLLED = re.compile(
    r"\b(?:add|suma(?:le)?|anade(?:le)?) ([0-9]{1,3}) (?:to (?:the|this)|a es[t]?e|al) (?:number|numero)"
    rf".{{0,120}}?({'|'.join(_STATS.values())}|willpower)"
)
_HOW_MANY = re.compile(rf"\b({NUMBER}) (?:of the|de las) (?:\w+ ){{0,4}}(?:skills|disciplin[ea]s|powers)")
_LISTS = ("nodispln", "discplnz", "powers")
_NOT_CHOSEN = {"mksumary", "staff"}  # what every hero has
_MOST_DISCIPLINES = 50


def set_up(draft: Draft, pages: dict[str, Element]) -> Disciplines:
    """`pages` are the sections of the file, by id."""
    draft.rules = "lone-wolf"
    rules = pages.get("gamerulz")
    line = 0 if rules is None else rules.sourceline
    for note in (*_scores(draft, _text(rules), line), *_other_rules(_text(rules))):
        draft.setup.todo(note, line)
    return next((_disciplines(draft, pages[id]) for id in _LISTS if id in pages), Disciplines([]))


def _text(page: Element | None) -> str:
    return "" if page is None else plain(" ".join(words(paragraph) for paragraph in page.iterfind("data/p")))


def _scores(draft: Draft, rules: str, line: int) -> list[str]:
    """Declares the hero's scores, and says which could not be read."""
    unread = []
    for stat, names in _STATS.items():
        added = [int(points) for points, name in _ROLLED.findall(rules) if re.fullmatch(names, name)]
        fixed = re.search(rf"start with (?:a total of )?([0-9]{{1,3}}) (?:{names})", rules)
        if added:
            draft.counters.append(Counter(stat, e.Op("+", (D10, literal(added[0] - 1))), line=line))
        elif fixed:
            draft.counters.append(Counter(stat, literal(fixed[1]), line=line))
        else:
            unread.append(f"no rule was found for the hero's {stat.replace('_', ' ')}, so it is Lone Wolf's")
    return unread


def _other_rules(rules: str) -> list[str]:
    notes = ["equipment, meals, healing, bonuses in combat and gains from earlier books are not read"] * bool(rules)
    if "willpower" in rules or "close combat" in rules:
        notes.append("this series has combat rules of its own; its fights are fought by Lone Wolf's")
    return notes


def _disciplines(draft: Draft, page: Element) -> Disciplines:
    entries = [entry for entry in page.iterfind("data/section") if entry.get("id") not in _NOT_CHOSEN]
    titles = (words(entry.find("meta/title")).partition(" (")[0] for entry in entries)
    disciplines = Disciplines([title for title in titles if title][: _MOST_DISCIPLINES + 1])
    # The page may first recall how many of an earlier series' Disciplines the hero has mastered: all of them.
    counts = [count for count in map(number, _HOW_MANY.findall(_text(page))) if count < len(disciplines.flags)]
    grouped = any(entry.find("data/section") is not None for entry in entries)
    if grouped or not counts or len(disciplines.flags) > _MOST_DISCIPLINES:
        draft.setup.todo("how the hero comes by Disciplines or powers is not read", page.sourceline)
        return Disciplines([])
    draft.params["disciplines"] = counts[0]
    choose = s.Choose(tuple(disciplines.flags.values()), e.Param("disciplines"))
    draft.setup.add(s.Allow(("never-used",)), choose, line=page.sourceline)  # some serve only in combat
    return disciplines
