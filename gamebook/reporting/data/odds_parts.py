"""The shape of the odds in the report's data. Chances are floats from 0 to 1."""

from dataclasses import dataclass, field

from gamebook.analyses.common.detail import Death, Length
from gamebook.analyses.common.result import Caveat
from gamebook.analyses.common.rolled import HeroOdds
from gamebook.engine.odds.contract import Reader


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
