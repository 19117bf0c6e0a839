"""Arranges results in the rows and columns that the templates show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import networkx as nx

from gamebook.analyses.check.context import Finding
from gamebook.analyses.common.rolled import HeroOdds, Stats
from gamebook.analyses.common.shape import Episode
from gamebook.analyses.common.walkthrough import RouteStep
from gamebook.render.maps.flow import back_links, levels
from gamebook.reporting.page.words import hero_text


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
    return not (step.gains or step.loses or step.needs or step.fights or step.dice or step.does or own_words(step))


def own_words(step: RouteStep) -> str:
    """The choice, unless it only says where to turn."""
    choice = step.choice or ""
    return "" if choice.startswith(("Turn to ", "Go to ")) and len(choice.split()) == 3 else choice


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
