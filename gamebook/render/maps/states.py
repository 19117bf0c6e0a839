"""The product graph as a picture: a node for each state, and the random reader's chances on the arrows."""

import math
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

import networkx as nx

from gamebook.model.book import Book, Section, with_constants
from gamebook.model.expressions import Dice, Number, walk
from gamebook.model.hiding import visible
from gamebook.model.statements import expressions_of
from gamebook.model.wording import number_text
from gamebook.render.maps.flow import loose_links
from gamebook.render.maps.picture import Arrow, Note, Panel, PictureNode, slug
from gamebook.render.maps.sections import section_node

_COMMON_DENOMINATOR = 216
_DENOMINATOR = 1296
_STOPS = {"win": "victory", "death": "† death", "unmapped": "not written", "endless": "never stops"}


def state_panel(book: Book, graph: nx.DiGraph, states: nx.DiGraph) -> tuple[Panel, list[Arrow]]:
    """`graph` is the book's map, and `states` its product graph."""
    names = {state: f"{slug(state.section)}-{number}" for number, state in enumerate(states, 1)}
    starts = states.graph["starts"]
    nodes = {"start": PictureNode("start", "start", marks=("start",))}
    chances = {names[state]: chance for state, chance in starts.items()}
    for (outcome, section), chance in states.graph["stops"].items():
        stop = _stop(outcome, section)
        nodes[stop.name], chances[stop.name] = stop, chance
    arrows = _chance_arrows("start", chances)
    bare = nx.DiGraph([*(("start", names[s]) for s in starts), *((names[a], names[b]) for a, b in states.edges)])
    bare.add_node("start")
    counters = {counter.name for counter in book.counters}
    for state, name in names.items():
        facts = graph.nodes[state.section]
        if counters.issuperset(facts["needs"]):  # the state's own numbers say it better
            facts = {**facts, "kinds": [kind for kind in facts["kinds"] if kind != "requirement"]}
        node = section_node(state.section, facts)
        held = ", ".join(visible(book, state.flags))
        amounts = [f"{key}\N{NO-BREAK SPACE}{number_text(n)}" for key, n in state.counters if key not in book.unseen]
        sheet = [*filter(None, [held and f"has {held}", ", ".join(amounts)])]
        notes = (*node.notes, *(Note(line.replace("_", " ")) for line in sheet))
        nodes[name] = replace(node, name=name, notes=notes, tooltip="\n".join([*sheet, node.tooltip]))
        chances = {names[target]: edge["chance"] for target, edge in states[state].items()}
        stops = states.nodes[state]["stops"]
        for (outcome, section), chance in stops.items():
            is_itself = section == state.section and outcome in facts["kinds"] and len(stops) == 1 and not chances
            if not is_itself:
                stop = _stop(outcome, section)
                nodes[stop.name], chances[stop.name] = stop, chance
        arrows += _chance_arrows(name, chances, _throws(book, book.sections[state.section]))
    loose = loose_links(bare, "start")
    arrows = [replace(a, marks=(*a.marks, "loose")) if (a.source, a.target) in loose else a for a in arrows]
    wins = [name for name, node in nodes.items() if "win" in node.marks]
    return Panel(nodes=list(nodes.values()), top=["start"], bottom=wins), arrows


def chance_words(chances: Collection[Fraction], throws: int = 1) -> list[str]:
    """As a designer writes them: 4/6 beside 2/6 where a die has six `throws`, else over their least denominator."""
    common = math.lcm(*(chance.denominator for chance in chances))
    if throws % common == 0 and throws <= _COMMON_DENOMINATOR:
        common = throws

    def words(chance: Fraction) -> str:
        if chance.denominator > 1 and common <= _COMMON_DENOMINATOR:
            return f"{chance * common}/{common}"
        if chance.denominator <= _DENOMINATOR:
            return str(chance)
        return "≈\N{NO-BREAK SPACE}" + f"{float(chance):.3g}"

    return [words(chance) for chance in chances]


def _chance_arrows(source: str, chances: dict[str, Fraction], throws: int = 1) -> list[Arrow]:
    labels = chance_words(chances.values(), throws)
    return [
        Arrow(source, target, label, () if chance else ("never",), f"chance {label}")
        for (target, chance), label in zip(chances.items(), labels, strict=True)
    ]


def _throws(book: Book, section: Section) -> int:
    """The number of ways in which the section's first dice can fall, where their sides are fixed."""
    for node in (node for part in section.parts() for expr in expressions_of(part) for node in walk(expr)):
        if isinstance(node, Dice) and isinstance(sides := with_constants(node.sides, book.params), Number):
            return int(max(sides.value, 1) ** node.count)
    return 1


def _stop(outcome: str, section: str) -> PictureNode:
    words = _STOPS.get(outcome, outcome)
    marks = (outcome,) if outcome in ("win", "death", "end") else ("fault",)
    return PictureNode(
        f"stop-{outcome}-{slug(section)}", section, (Note(words, outcome),), marks, f"{section}: {words}"
    )
