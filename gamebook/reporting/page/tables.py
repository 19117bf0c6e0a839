"""Arranges results in the rows and columns that the templates show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import networkx as nx

from gamebook.analyses.check.context import Finding
from gamebook.analyses.common.detail import Death, summed
from gamebook.analyses.common.rolled import HeroOdds, Stats
from gamebook.analyses.common.shape import Episode
from gamebook.analyses.common.walkthrough import RouteStep
from gamebook.analyses.endings import StoryEnding
from gamebook.analyses.items.shopping import Errand
from gamebook.analyses.route import Route
from gamebook.engine.odds.contract import Chance
from gamebook.model.book import Book
from gamebook.model.wording import listed
from gamebook.render.maps.flow import back_links, levels
from gamebook.reporting.data.contents import ReportData
from gamebook.reporting.data.entries import Entry
from gamebook.reporting.data.missing import Missing
from gamebook.reporting.page.words import hero_text

_MOST_BARS, _BULK = 12, 0.999


@dataclass(frozen=True)
class HeroGrid:
    """The heroes who differ in two stats only. `others` tells of the rest of their stats."""

    others: str
    is_typical: bool
    down: str
    across: str
    columns: list[object]
    rows: dict[object, dict[object, HeroOdds]]


def widths(graph: nx.DiGraph, episodes: Iterable[Episode]) -> list[int]:
    """For each episode, the most sections that lie side by side."""
    back = back_links(graph, graph.graph["start"])
    return [max(map(len, levels(graph, episode.sections, back))) for episode in episodes]


def file_name(finding: Finding) -> str:
    """Without its folders, since the page may be sent to others."""
    return Path(finding.file or "").name


def by_code(findings: Iterable[Finding]) -> list[list[tuple[int, Finding]]]:
    """Findings of a kind together, each with its number, so that a common kind cannot bury a rare one."""
    groups = defaultdict(list)
    for number, finding in enumerate(findings):
        groups[finding.severity, finding.code].append((number, finding))
    order = ("error", "warning", "note")
    return [groups[key] for key in sorted(groups, key=lambda key: (order.index(key[0]), len(groups[key])))]


def legs(steps: Iterable[RouteStep]) -> list[list[RouteStep]]:
    """A step where something happens stands alone; a run of those where nothing does goes together."""
    runs: list[list[RouteStep]] = []
    for step in steps:
        if runs and is_quiet(step) and is_quiet(runs[-1][-1]):
            runs[-1].append(step)
        else:
            runs.append([step])
    return runs


def is_quiet(step: RouteStep) -> bool:
    events = step.gains, step.loses, step.needs, step.fights, step.dice, step.does, step.assumes
    return not any(events) and not own_words(step)


def own_words(step: RouteStep) -> str:
    """The choice, unless it only says where to turn."""
    choice = step.choice or ""
    return "" if choice.startswith(("Turn to ", "Go to ")) and len(choice.split()) == 3 else choice


def needed_at(name: str, route: Route | Missing, errand: Errand) -> list[str]:
    """Where the walkthrough needs an item. The errand follows a win of its own, which may go another way."""
    steps = [] if isinstance(route, Missing) else route.steps
    places = [step.section for step in steps if name in step.needs] or [errand.needed_at]
    return list(dict.fromkeys(filter(None, places)))


def way_to(ending: StoryEnding, endings: Iterable[StoryEnding], route: Route | Missing) -> StoryEnding | Route:
    """The ending with its own way there; or the shortest win, if that is a shorter way to the same ending."""
    if isinstance(route, Missing) or route.assumes or not route.route or len(route.route) >= len(ending.route or ()):
        return ending
    wins = [own for own in endings if own.kind == "win" and own.section in (route.route[-1], None)]
    return route if wins == [ending] and ending.section is not None else ending


def death_shares(episodes: Iterable[Episode], deaths: Iterable[Death]) -> list[float]:
    """For each episode, the share of all plays that end in death there, in a fight or out of one."""
    by_section = summed((death.section, death.chance) for death in deaths)
    return [float(sum(by_section.get(section, 0) for section in episode.sections)) for episode in episodes]


def cause(death: Death, entries: Mapping[str, Entry], book: Book) -> str:
    entry = entries.get(death.section)
    fatal = listed([counter.name for counter in book.counters if counter.fatal], "or")
    is_written = not fatal or (entry and any(line.kind == "ending" for line in entry.lines))
    return death.cause or ("sudden death" if is_written else f"{fatal} runs out")


def assumptions(*parts: object) -> list[str]:
    """The reasons why these results are not exact, each once. The passes table shows its own."""
    return list(dict.fromkeys(c.why for part in parts for c in getattr(part, "caveats", ()) if c.key != "passes"))


def doubts_of_all(report: ReportData) -> list[str]:
    """Why not everything is exact. What is said of the passes table names it, and is left out when the table is."""
    ledger = report.ledger
    passes = {c.why for c in getattr(ledger, "caveats", ()) if c.key == "passes"}
    is_shown = not isinstance(ledger, Missing) and len(ledger.passes) > 1
    whys = [caveat.why for caveat in report.caveats if is_shown or caveat.why not in passes]
    return ["under “Pass by pass”, " * (why in passes) + why for why in whys]


def length_bars(distribution: Mapping[int, Chance]) -> list[tuple[int, int, float]]:
    """The chance of each run of lengths, from its first to its last. The last run takes in a thin tail."""
    lengths = sorted(distribution)
    totals = accumulate(distribution[length] for length in lengths)
    end = next((length for length, total in zip(lengths, totals, strict=True) if total >= _BULK), lengths[-1])
    width = (end - lengths[0]) // _MOST_BARS + 1
    runs = [(first, first + width - 1) for first in range(lengths[0], end + 1, width)]
    runs[-1] = runs[-1][0], lengths[-1]
    return [(a, b, float(sum(distribution[length] for length in lengths if a <= length <= b))) for a, b in runs]


def hero_grids(heroes: Sequence[HeroOdds], typical: Stats) -> list[HeroGrid]:
    rolled = [name for name in heroes[0].stats if len({hero.stats[name] for hero in heroes}) > 1]
    down, across = (["", "", *rolled[:2]])[-2:]

    def others(stats: Stats) -> str:
        return hero_text({name: stats.get(name) for name in rolled[2:]})

    grids: dict[str, dict[object, dict[object, HeroOdds]]] = defaultdict(lambda: defaultdict(dict))
    for hero in heroes:
        grids[others(hero.stats)][hero.stats.get(down, "")][hero.stats.get(across, "")] = hero
    columns: list[object] = [*sorted({hero.stats[across] for hero in heroes})] if across else [""]
    return [HeroGrid(key, key == others(typical), down, across, columns, rows) for key, rows in grids.items()]
