"""The kind of section that a colour or a word stands for."""

import colorsys
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from gamebook.formats.maps.sketch import Place, Sketch
from gamebook.model.wording import counted, listed

_WORDS = {
    "win": r"wins?|winning|won|victory|success|(good|best) end(ing)?|victoire|vittoria|victoria|vitória|sieg",
    "death": r"deaths?|dead(?![ -]end)|dies?|died|killed|fatal|mort|morte|muerte|tod",
    "combat": r"combats?|fights?|battles?|monsters?|enemy|enemies|foes?|combattimento|combate|kampf",
    "requirement": r"requirements?|requires?|required|needs?|needed|conditions?|locked",
    "item": r"items?|objects?|treasures?|loot|objets?|oggett[oi]|objetos?|gegenstand",
    "end": r"ends?|endings?|game over|fin|fine|fim|ende",
}
_KINDS = {"red": "death", "orange": "end", "yellow": "combat", "green": "requirement", "blue": "item"}
_HUES = ((15, "red"), (42, "orange"), (70, "yellow"), (170, "green"), (255, "blue"), (340, ""), (361, "red"))
_NAMES = {
    "red": r"(dark|indian|orange)?red|crimson|firebrick|tomato|(light)?coral|salmon",
    "orange": r"(dark)?orange",
    "yellow": r"(light)?yellow|gold|khaki",
    "green": r"\w*green|lime|chartreuse",
    "blue": r"\w*blue|navy|(light)?cyan",
}
_GREY = 0.15


@lru_cache(maxsize=1024)
def kind_named(words: str) -> str:
    return next((kind for kind, names in _WORDS.items() if re.search(rf"\b({names})\b", words, re.IGNORECASE)), "")


def kinds_listed(words: str) -> list[str]:
    return [kind for word in re.split(r"[,;/]", words) if (kind := kind_named(word))]


def family(colour: str) -> str:
    """Red, orange, yellow, green or blue, for a name, `#rrggbb` or Graphviz's `h,s,v`; else nothing."""
    if re.fullmatch(r"#[0-9a-f]{6}([0-9a-f]{2})?", colour):
        hue, saturation, value = colorsys.rgb_to_hsv(*(part / 255 for part in bytes.fromhex(colour[1:7])))
    elif numbers := re.fullmatch(r"[, ]+".join([r"([01]?\.\d+|[01])"] * 3), colour):
        hue, saturation, value = map(float, numbers.groups())
    else:
        name = colour.rpartition("/")[2].rstrip("1234")
        return next((family for family, names in _NAMES.items() if re.fullmatch(names, name)), "")
    return next((name for most, name in _HUES if hue * 360 < most), "") if min(saturation, value) > _GREY else ""


def read_colours(sketch: Sketch, legend: Iterable[Place] = ()) -> None:
    """Give each place the kinds of its colours. The map's own legend has the last word."""
    told = {key.colour: kind_named(key.title or key.id) for key in legend if key.colour}
    passed = [place for place in sketch.places.values() if place.ways]
    usual = {c for c, n in Counter(place.colour for place in passed).items() if n > max(2, len(passed) * 2 / 3)}
    read: Counter[tuple[str, str]] = Counter()
    unread: dict[str, str] = {}
    for place in sketch.places.values():
        for colour in filter(None, (part.partition(";")[0] for part in place.colour.split(":"))):
            plain = _KINDS.get(family(colour), "")
            if kind := told.get(colour, "" if place.colour in usual else plain):
                place.kinds.append(kind)
                read[colour, kind] += 1
            elif plain:
                unread[colour] = "the legend says otherwise" if colour in told else "most sections have it"
    if read:
        meanings = (f"{colour} as {kind} ({counted(n, 'section')})" for (colour, kind), n in read.items())
        sketch.notes.append(f"colours read: {listed(meanings)}")
    if unread:
        sketch.notes.append(f"colours not read as kinds: {listed(f'{c} ({why})' for c, why in unread.items())}")
