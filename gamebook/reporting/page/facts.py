"""What the page's script looks up, as plain data. Tables are lists of pairs: a section may be called `__proto__`."""

from collections import defaultdict
from dataclasses import asdict, replace
from typing import TypeVar

import networkx as nx

from gamebook.analyses.common.shape import winning_sections
from gamebook.model import statements as s
from gamebook.model.book import Book, header_parts
from gamebook.model.hiding import visible
from gamebook.model.readings import doubts
from gamebook.model.wording import percent
from gamebook.reporting.data import Missing, ReportData
from gamebook.reporting.page.scene import Plain
from gamebook.reporting.page.words import hero_text, one_in, reflowed

T = TypeVar("T")


def known(part: T | Missing) -> T | None:
    return None if isinstance(part, Missing) else part


def facts(report: ReportData, graph: nx.DiGraph) -> Plain:
    analysis, ledger, ways = known(report.analysis), known(report.ledger), known(report.ways)
    route, safest = known(report.route), known(report.safest)
    findings = check.findings if (check := known(report.check)) else []
    return {
        "start": report.book.start,
        "hero": hero_text(report.hero),
        "missing": {name: part.why for name, part in vars(report).items() if isinstance(part, Missing)},
        "sections": list(_sections(report, graph).items()),
        "items": list(_items(report, graph).items()),
        "fromTheStart": _from_the_start(report.book),
        "visits": ways.visits if ways else [],
        "wins": wins.plays if (wins := known(report.wins)) else [],
        "diagram": carrying.nodes if (carrying := known(report.carrying)) else [],
        "hasWin": bool(winning_sections(graph)),
        "heroes": _heroes(report),
        "assumed": {"shortest": len(route.assumes) if route else 0, "safest": len(safest.assumes) if safest else 0},
        "isWhole": not doubts(report.book),
        "routes": {
            "shortest": route.route if route else None,
            "naive": analysis.naive_route if analysis else None,
            "safest": safest.route if safest else None,
        },
        "episodes": [episode.first for episode in analysis.episodes] if analysis else [],
        "cliques": analysis.cliques if analysis else [],
        "noReturn": [asdict(point) for point in ledger.no_return] if ledger else [],
        "findings": [{"section": f.section, "witness": f.witness, "behind": f.behind} for f in findings],
    }


def _sections(report: ReportData, graph: nx.DiGraph) -> dict[str, Plain]:
    sections = {
        key: asdict(report.entries[key])
        | {"text": reflowed(node["text"]), "kinds": node["kinds"], "foes": node["foes"]}
        for key, node in graph.nodes.items()
    }

    def mark(keys: list[str], name: str, value: object = True) -> None:
        for key in keys:
            sections[key][name] = value

    if analysis := known(report.analysis):
        mark(analysis.bottlenecks, "bottleneck")
        mark(analysis.forced or [], "forced")
        for number, episode in enumerate(analysis.episodes, 1):
            mark(episode.sections, "episode", number)
    if ledger := known(report.ledger):
        mark(ledger.doomed, "doomed")
    if ways := known(report.ways):
        mark(ways.never, "never")
        for key, arrival in ways.arrivals.items():
            sections[key]["arrival"] = {"last": arrival.last, "shortest": arrival.shortest}
    if hopes := known(report.hopes):
        for key, can_win in hopes.can_win.items():
            sections[key]["canWin"] = can_win
    if carrying := known(report.carrying):
        for key, needs in carrying.needs.items():
            sections[key]["needs"] = asdict(needs) | {"found_at": list(needs.found_at.items())}
        for key, doom in carrying.dooms.items():
            sections[key]["doom"] = asdict(doom)
    if prospects := known(report.prospects):
        for key, chance in prospects.best.items():
            sections[key]["best"] = _chance(chance)
    if fates := known(report.fates):
        deaths: dict[str, float] = defaultdict(float)
        for death in fates.deaths:
            deaths[death.section] += float(death.chance)
        for key in filter(deaths.get, sections):
            sections[key]["deaths"] = _chance(deaths[key])
    return sections


def _heroes(report: ReportData) -> list[Plain]:
    """Each hero that is solved."""
    chances = known(report.chances)
    heroes = (chances.heroes or chances.landmarks.values()) if chances else []
    return [
        {"stats": list(hero.stats.values()), "text": percent(hero.win, "page"), "oneIn": one_in(hero.win)}
        for hero in heroes
    ]


def _chance(chance: float) -> Plain:
    return {"value": float(f"{chance:.4g}"), "text": percent(chance, "page")}


def _items(report: ReportData, graph: nx.DiGraph) -> dict[str, Plain]:
    ledger, without = known(report.ledger), known(report.without) or {}
    if not ledger:
        return _items_on_the_map(graph)
    return {
        name: asdict(item)
        | {"errand": asdict(ledger.errands[name]) if name in ledger.errands else None}
        | {"without": asdict(without[name]) if name in without else None}
        for name, item in ledger.items.items()
    }


def _from_the_start(book: Book) -> list[str]:
    """The flags that the set-up gives, and no other rule of the header."""
    by_rules = {flag for part in header_parts(replace(book, setup=())) for flag in s.gained_by(part)}
    return sorted({flag for part in s.nested(book.setup) for flag in visible(book, s.gained_by(part))} - by_rules)


def _items_on_the_map(graph: nx.DiGraph) -> dict[str, Plain]:
    """With no ledger, the map still says where each is found and asked for."""
    items: dict[str, Plain] = {}
    for section, node in graph.nodes.items():
        for key, places in (("gains", "gained_in"), ("needs", "tested_in"), ("loses", "lost_in")):
            for name in node[key]:
                item = items.setdefault(name, {"gained_in": [], "tested_in": [], "lost_in": [], "header": []})
                item[places].append(section)
    return items
