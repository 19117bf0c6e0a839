"""Foes, as books print them: `ORC SKILL 5 STAMINA 5`, or in rows under the two words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gamebook.formats.manuscript.wording import COMBAT_SKILL, LUCK, SKILL, STAMINA
from gamebook.formats.manuscript.words import Words
from gamebook.model import expressions as e
from gamebook.model import statements as s

_SKILL = rf"\b(?:(?P<wolf>{COMBAT_SKILL})|{SKILL})"
_ANY_SKILL = Words(f"{COMBAT_SKILL}|{SKILL}")
_BLOCK = re.compile(
    rf"{_SKILL}[\s:=]{{0,60}}(?P<skill>[0-9]{{1,3}})[\s,;/]{{1,60}}(?:{STAMINA})[\s:=]{{0,60}}(?P<stamina>[0-9]{{1,3}})\b"
    rf"(?P<hero>[\s,;]{{1,60}}(?:{LUCK})[\s:]{{0,60}}[0-9])?",
    re.IGNORECASE,
)
_COLUMNS = re.compile(rf"{_SKILL}\s{{1,60}}(?:{STAMINA})$", re.IGNORECASE | re.MULTILINE)
_ROW = re.compile(r"\n+(?P<name>[^\n]{0,60}?\S)\s+(?P<skill>[0-9]{1,3})\s+(?P<stamina>[0-9]{1,3})$", re.MULTILINE)
_BEFORE_NAME = re.compile(r"(?<=\w{3})[.!?:] |(?<=[A-Za-z] \d)[.,;] |(?i:stamina|endurance):? \d+\W+")


class StatBlock(NamedTuple):
    """`name` is empty where the stats may not be those of a foe."""

    start: int
    end: int
    name: str
    skill: int
    stamina: int
    rules: str

    @property
    def fight(self) -> s.Fight:
        skill, stamina = ("combat_skill", "endurance") if self.rules == "lone-wolf" else ("skill", "stamina")
        return s.Fight((s.Foe(self.name, ((skill, e.Number(self.skill)), (stamina, e.Number(self.stamina)))),))


def stat_blocks(text: str) -> list[StatBlock]:
    return sorted(_blocks(text)) if _ANY_SKILL.search(text) else []


def _blocks(text: str) -> Iterator[StatBlock]:
    for found in _BLOCK.finditer(text):
        yield _block(found, "" if found["hero"] else _name(text[max(found.start() - 120, 0) : found.start()]), found)
    for columns in _COLUMNS.finditer(text):
        place = columns.end()
        while row := _ROW.match(text, place):
            yield _block(row, row["name"], columns)
            place = row.end()


def _block(found: re.Match[str], name: str, words: re.Match[str]) -> StatBlock:
    skill, stamina = int(found["skill"]), int(found["stamina"])
    rules = "lone-wolf" if words["wolf"] else "fighting-fantasy"
    return StatBlock(
        found.start("skill"), found.end(), " ".join(name.split()) if stamina else "", skill, stamina, rules
    )


def _name(before: str) -> str:
    """A few words that stand by themselves, on the stats' own line or the one above."""
    name = _BEFORE_NAME.split(" ".join(before.rstrip().rpartition("\n")[2].split()))[-1].strip(" -–—*:,(")
    sentence = name.endswith(".") or re.search(r"(?i)\b(?:has|have|with|is|are|your?|use)\b", name)
    return "" if sentence or len(name.split()) > 6 else name
