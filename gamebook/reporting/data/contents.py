"""The shape of the report's data. Sections are known by their ids, and chances are floats from 0 to 1."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from gamebook.analyses.analyze import Analysis
from gamebook.analyses.check import Check
from gamebook.analyses.common.detail import Death, Length
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import HeroOdds, Stats
from gamebook.analyses.endings import Endings
from gamebook.analyses.items import Ledger
from gamebook.analyses.route import Route
from gamebook.engine.odds.contract import Reader
from gamebook.model.book import Book
from gamebook.support.errors import GamebookError, line_name

Part = TypeVar("Part")


@dataclass(frozen=True)
class Missing:
    """Stands for a part that cannot be worked out for this book. `fix` says what to do, if anything can be done."""

    why: str
    fix: str = ""


def attempt(work: Callable[[], Part]) -> Part | Missing:
    try:
        return work()
    except GamebookError as error:
        first = error.problems[0]
        of = "" if first.file.startswith("<") else f" of {Path(first.file).name}"
        return Missing(f"{line_name(first.line)}{of}: " * bool(first.line) + first.message, first.fix)


@dataclass(frozen=True)
class StatementLine:
    """A statement in a reader's words. `kind` is "fight", "gain", "lose", "dice", "ending", "todo" or "other".

    `flags` are the items that it names, and `targets` the sections that it can lead to.
    A passage of a scripted story is an outline, whose lines have a `depth`, and may also be "say", "branch", "part" or
    "offer". `scene` is the part that a line heads, or leads to.
    """

    kind: str
    text: str
    flags: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    depth: int = 0
    scene: str = ""


@dataclass(frozen=True)
class Turning:
    """A choice. `label` is the author's, if any; `condition` is as "if you have rope", "otherwise" or "".

    `effects` say what taking it does, and `flags` are the items that it names. `target` may be off the map.
    """

    target: str
    label: str
    condition: str
    effects: list[str]
    flags: list[str]
    hidden: bool


@dataclass(frozen=True)
class Entry:
    """A section as a reader meets it: its prose, what happens there, and its choices.

    If it `says`, its lines hold the prose, branch by branch.
    """

    title: str
    text: str
    lines: list[StatementLine]
    choices: list[Turning]
    says: bool


@dataclass(frozen=True)
class Arrival:
    """A real play to a section: `last` is its place in `Ways.visits`. `shortest` is false where that is not proved."""

    last: int
    length: int
    shortest: bool


@dataclass(frozen=True)
class Ways:
    """How to get to each section. The plays share their beginnings, as a tree.

    Each of `visits` is (the place of the visit before, or -1 at the start; the section). A section with no arrival
    is `never` entered by any play, or else `unknown`: the search gave up.
    """

    visits: list[tuple[int, str]]
    arrivals: dict[str, Arrival]
    never: list[str]
    unknown: list[str]
    caveats: list[Caveat]

    def to(self, section: str) -> list[str]:
        """The sections of the play, from the start to this one."""
        path, place = [], self.arrivals[section].last
        while place >= 0:
            place, visited = self.visits[place]
            path.append(visited)
        return path[::-1]


@dataclass(frozen=True)
class Winnability:
    """For each section, whether some play that enters it goes on to win; None where the search gave up."""

    can_win: dict[str, bool | None]
    caveats: list[Caveat]


@dataclass(frozen=True)
class Wins:
    """Real winning plays, as their sections. Unless the search gave up, one passes each section that any win does."""

    plays: list[list[str]]


@dataclass(frozen=True)
class Needs:
    """No win from a section is left to a reader who enters it without all of `have`, or with any of `lack`.

    One of the `options` must hold too, if there are any: each is more to have and to lack. None is too many to list.
    `found_at` has each flag that matters, with the earlier sections that give it. `root` is its node in `Carrying`.
    That much is enough, unless it ignores dice and counters that lie ahead, or what the book remembers unseen.
    """

    have: list[str]
    lack: list[str]
    options: list[tuple[list[str], list[str]]] | None
    found_at: dict[str, list[str]]
    root: int
    ignores_numbers: bool
    ignores_history: bool


@dataclass(frozen=True)
class Doom:
    """Why no reader wins from a section. If it `has_way` to a win for some inventory, readers come `wanting` flags.

    `turnings` are the nearest links by which a reader who comes here lost the last chance.
    """

    has_way: bool
    wanting: list[str]
    turnings: list[tuple[str, str]]


@dataclass(frozen=True)
class Carrying:
    """What each section asks of a reader's inventory, where dice and counters fall at will.

    `nodes` are a shared binary decision diagram: a flag, the node if it is held, and the node if not.
    They are numbered from 2; 0 is no win, and 1 a win.
    """

    nodes: list[tuple[str, int, int]]
    needs: dict[str, Needs]
    dooms: dict[str, Doom]


@dataclass(frozen=True)
class Without:
    """What becomes of a reader who can never have an item. `text` says it all in a sentence.

    "no win": `stopped_at` has the last section of the shortest win that such a reader gets to, where that is known.
    "longer": `route` is the shortest win without it. "same": a win as short as any does without it.
    `shortest` is false where the lengths compared are not proved shortest.
    """

    verdict: Literal["no win", "longer", "same", "unknown"]
    text: str
    route: list[str] | None = None
    stopped_at: list[str] = field(default_factory=list)
    shortest: bool = True


@dataclass(frozen=True)
class BestChances:
    """For the report's hero: the best chance of a win from each section, over all the ways of entering it.

    A section that is left out has no chance for this hero.
    """

    best: dict[str, float]
    caveats: list[Caveat]


@dataclass(frozen=True)
class Fates:
    """What becomes of the report's hero, played as well as can be. `deaths` has the likeliest first.

    `outcomes` has "win", "death" and the rest; `visits` is the mean number of times that each section is read.
    In a book with no win, the `reader` is "random". `endings` has the chance of stopping in each section.
    """

    outcomes: dict[str, float]
    deaths: list[Death]
    visits: dict[str, float | None]
    caveats: list[Caveat]
    endings: dict[str, float]
    length: Length
    reader: Reader
    is_sampled: bool = False


@dataclass(frozen=True)
class Chances:
    """The best reader's odds. `win` is that of the report's hero.

    Where stats are rolled, `landmarks` has the "weakest", "typical" and "strongest" hero; else it is empty.
    One of them that is too big to solve is left out, with a caveat.
    In a small book, or with `all_heroes`, `heroes` has every one in rising order of stats, and `mean` is the chance
    over them all. `rolls` has the values that each stat can take. Where `win` is not sure, it lies within `bounds`.
    """

    win: float
    landmarks: dict[str, HeroOdds]
    heroes: list[HeroOdds] | None
    mean: float | None
    caveats: list[Caveat]
    bounds: tuple[float, float] | None = None
    rolls: dict[str, list[int | float]] = field(default_factory=dict)


@dataclass(frozen=True)
class ReportData:
    """Each part is its result, with its own caveats, or else `Missing`.

    `book` has any settings applied. `entries` is in the order of the file, and `header` tells of the counters, the
    set-up and the actions. `hero` has the stats of the typical hero, whom `safest`, `prospects` and `fates` are for;
    it is empty unless they are rolled and solved. `without` has the same keys as `ledger.items`.
    """

    book: Book
    header: list[StatementLine]
    entries: dict[str, Entry]
    hero: Stats
    analysis: Analysis | Missing
    route: Route | Missing
    safest: Route | Missing
    ledger: Ledger | Missing
    check: Check | Missing
    endings: Endings | Missing
    ways: Ways | Missing
    hopes: Winnability | Missing
    wins: Wins | Missing
    carrying: Carrying | Missing
    without: dict[str, Without] | Missing
    prospects: BestChances | Missing
    fates: Fates | Missing
    chances: Chances | Missing

    @property
    def missing(self) -> dict[str, str]:
        """Why each part that is missing cannot be worked out."""
        return {name: part.why for name, part in vars(self).items() if isinstance(part, Missing)}

    @property
    def caveats(self) -> list[Caveat]:
        """Those of all the parts, each reason once. The key is the name of the first part that has it."""
        found: dict[str, Caveat] = {}
        for name, part in vars(self).items():
            for caveat in getattr(part, "caveats", ()):
                found.setdefault(caveat.why, Caveat(name, caveat.why))
        return list(found.values())
