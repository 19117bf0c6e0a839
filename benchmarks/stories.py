"""How long `check` takes on a Twine story with variables, at two sizes."""

import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Figure, run_python

_SMALL, _LARGE = 100, 1000
_SECONDS, _GROWTH = 5, 15
_CHAPTER = 10


def stories() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        small, large = (_seconds(Path(folder, f"{size}.twee"), size) for size in (_SMALL, _LARGE))
    yield Figure(f"check, {_SMALL} passages", f"{small:.1f} s", "", f"< {_SECONDS} s", small < _SECONDS)
    measured, met = f"{large:.1f} s, {large / small:.1f} times", large < _GROWTH * small
    yield Figure(f"check, {_LARGE:,} passages", measured, f"{_SMALL}: {small:.1f} s", f"< {_GROWTH} times", met)


def _seconds(path: Path, size: int) -> float:
    path.write_text(story(size), encoding="utf-8")
    return run_python("-m", "gamebook", "check", str(path)).seconds


def story(size: int) -> str:
    """Chapters of rooms that lead to and fro, each with a key and a door, and with a mood, a purse and a turn count."""
    dice = random.Random(size)
    parts = [':: StoryInit\n<<set $mood to "calm", $gold to 0, $turns to 0>>', ":: Start\n[[Room 0]]"]
    for room in range(size - 2):
        chapter, place = divmod(room, _CHAPTER)
        onward = f"[[Room {room + 1}]]" if room < size - 3 else "[[End]]"
        lines = [f":: Room {room}", "<<set $turns += 1>>A room.", '<<if $mood is "angry">>You scowl.<</if>>']
        if place == 3:
            lines.append(f'<<link "Search">><<set $key{chapter} to true>><</link>>')
        elif place == 5:
            lines.append('<<set $mood to either("calm", "angry")>><<if visited() is 1>><<set $gold += 1>><</if>>')
        elif place == 7:
            lines.append(f"<<if $gold gte 1 and $turns gt 5>>[[Ride back|Room {room - 6}]]<</if>>")
        lines.append(f"<<if $key{chapter}>>{onward}<</if>>" if place == _CHAPTER - 1 else onward)
        if place:
            lines.append(f"[[Go back|Room {room - dice.randint(1, place)}]]")
        parts.append("\n".join(lines))
    return "\n\n".join([*parts, ":: End [win]\nYou are out.\n"])
