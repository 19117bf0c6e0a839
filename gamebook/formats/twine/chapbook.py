"""Chapbook: variables above `--`, then blocks of text under [modifiers], with {inserts}."""

import re

from gamebook.formats.twine.reading import Exit, Kind, TwineReading, arguments, literal, shortened

_MODIFIERS = re.compile(r"^\[([^\[\n].+[^\]\n])\] *$", re.MULTILINE)
_TOKEN = re.compile(r"\[\[(?!\[)(?P<link>[^\]\n]{1,1000})\]\]|\{(?P<insert>[^{}\n]*)\}")
_CONDITION = re.compile(r"(if(never)?|unless)\s|else$", re.IGNORECASE)
_UNSEEN = re.compile(r"note( to myself)?|n\.?b\.?|todo|fixme|css", re.IGNORECASE)
_EXITS: dict[str, Kind] = {"link to": "link", "embed passage": "include", "embed passage named": "include"}


def read(text: str) -> TwineReading:
    reading = TwineReading()
    text = reading.masked(text, {})
    place, modifiers = 0, [""]
    if variables := re.search(r"^-- *$", text, re.MULTILINE):
        place = variables.end()
        for line in re.finditer(r"^config\.(header|footer)\..*(\[\[|link to:).*", text[:place], re.MULTILINE):
            reading.exits.append(Exit("unread", f"the links in the {line[1]} of later passages", line.start()))
    for found in _MODIFIERS.finditer(text, place):
        _block(reading, text[place : found.start()], place, modifiers)
        place, modifiers = found.end(), [modifier.strip() for modifier in found[1].split(";")]
    _block(reading, text[place:], place, modifiers)
    return reading


def _block(reading: TwineReading, text: str, at: int, modifiers: list[str]) -> None:
    if any(map(_UNSEEN.fullmatch, modifiers)):
        return
    if "javascript" in map(str.lower, modifiers):
        reading.code(text, at)
        return
    guard, place = next((f"[{shortened(modifier)}]" for modifier in modifiers if _CONDITION.match(modifier)), ""), 0
    for found in _TOKEN.finditer(text):
        reading.words.append(text[place : found.start()])
        place = found.end()
        if found["link"]:
            reading.link(found["link"], at + found.start(), guard)
        elif call := arguments(found[0], 1):
            pairs = [part.partition(":") for part in call[0]]
            _insert(reading, {" ".join(key.lower().split()): code for key, _, code in pairs}, at + found.start(), guard)
    reading.words.append(text[place:])


def _insert(reading: TwineReading, given: dict[str, str], at: int, guard: str) -> None:
    name = next(iter(given), "")
    label = literal(given.get("label", given.get("reveal link", ""))) or ""
    reading.words.append(label or (literal(given[name]) or "" if name == "link to" else ""))
    if name in _EXITS:
        reading.to(_EXITS[name], given[name], at, label, guard)
    elif name == "back link":
        reading.exits.append(Exit("back", "", at, label))
    elif name == "reveal link" and "passage" in given:
        reading.to("include", given["passage"], at, label, guard)
    else:
        reading.code(" ".join(given.values()), at)
