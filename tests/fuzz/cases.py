"""The inputs. A kind and a number always give the same one."""

import random
import re
from functools import cache
from pathlib import Path

import gamebook
from benchmarks.samples import aon, manuscript, maps, twine
from gamebook.support.datafiles import bundled_books
from tests.fuzz.mutations import NUMBERS, mutated, text

SEEDS = Path(__file__).with_name("seeds")
KINDS = (
    "pdf",
    "odt",
    "rtf",
    "book",
    "json",
    "txt",
    "md",
    "html",
    "docx",
    "epub",
    "xml",
    "twee",
    "htm",
    "gamebook",
    "csv",
    "graphml",
    "dot",
    "harlowe",
    "sugarcube",
    "chapbook",
    "twine-json",
    "ink",
    "overlay",
    "mechanics",
    "objects",
    "guesses",
)
TYPED_BOOK = """rules fighting-fantasy
param sides = 2
counter skill = 7
counter stamina = 4
counter luck = 2
counter gold = 1d(sides) max 5
section 1
  gold += sides
  -> 2 if gold > 3: gain key
  -> 3
section 2 win
section 3 death
"""
# The values in braces are those to change. No option here names a file to write.
_COMMANDS = (
    "analyze - --set {sides=3} --start {1} --win {3}",
    "check - --set {gold=1/2} --format {book}",
    "route - --via {2} --avoid {3} --to {2}",
    "route - --minimize {gold + 2 * min(luck, sides)}",
    "route - --maximize {floor(gold / 2) - (gold > 1)}",
    "odds - --at-least {50%} --watch {gold} --tally {gold} --max-memory {500M}",
    "odds - --exact --set {sides=1} --at-least {1/2}",
    "sweep - --vary {sides=1..2} --vary {gold=1,2.5}",
    "simulate - --reader random --plays 20 --seed {1} --max-length {9}",
    "fight --skill {7} --stamina {4} --luck {2} --foe {6/4} --rules {fighting-fantasy}",
    "draw - --between {1} {2}",
    "draw - --around {1}",
    "convert - --to {json} --set {sides=1.5}",
    "convert - --to prism --set {gold=2}",
    "convert - --to book --format txt --link-phrase {->}",
)


@cache
def seeds(kind, folder=None):
    """Sound files of this kind, and those in `folder`."""
    found = [path.read_bytes() for place in (SEEDS, folder) if place for path in sorted(place.glob(f"*.{kind}"))]
    if kind == "book":
        found += [bundled_books()[name].read_bytes() for name in ("treasure-trail", "three-seals")]
    if kind in ("json", "graphml", "dot"):
        found.append(gamebook.convert(gamebook.load(SEEDS / "all.book"), to=kind).text.encode())
    if kind == "json":
        found.append(gamebook.convert(gamebook.load(SEEDS / "scenes.book"), to=kind).text.encode())
    return found + [sample.SAMPLES[kind](6) for sample in (aon, manuscript, maps, twine) if kind in sample.SAMPLES]


def file(kind, number, folder=None):
    rng, others = random.Random(f"{kind} {number}"), seeds(kind, folder)
    data = rng.choice(seeds(kind) if rng.random() < 0.2 else others)
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        data = mutated(rng, data, others)[:200_000]
    return data


def typed(number):
    """The arguments of a command that reads TYPED_BOOK."""
    rng = random.Random(f"typed {number}")
    pieces = re.findall(r"\{.*?\}|\S+", rng.choice(_COMMANDS))
    at = rng.choice([place for place, piece in enumerate(pieces) if piece.startswith("{")])
    words = [piece.strip("{}") for piece in pieces]
    for _ in range(rng.randint(1, 2)):
        words[at] = rng.choice(NUMBERS) if rng.random() < 0.15 else text(rng, words[at], TYPED_BOOK)
    # As a shell would hand them over: with no NUL, and a stray byte as a low surrogate.
    return [word.replace("\0", "").replace("\ud800", "\udcff") for word in words] + ["--json"] * rng.randint(0, 1)
