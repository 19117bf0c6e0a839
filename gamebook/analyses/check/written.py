"""The faults that show in the text and on the map, with no need to play."""

import networkx as nx

from gamebook.analyses.check.context import CheckContext
from gamebook.analyses.check.endings import check_endings
from gamebook.analyses.check.reasons import meant_by
from gamebook.analyses.common import shape
from gamebook.graph import links
from gamebook.model import statements as s
from gamebook.model.book import Place, all_parts, flag_uses, own_parts
from gamebook.model.expressions import Word, walk
from gamebook.model.names import in_order
from gamebook.model.wording import listed
from gamebook.support.errors import nearest


def check_links(context: CheckContext) -> None:
    book, graph = context.book, context.graph
    if book.partial:
        return
    orphans = [section for section in graph if not graph.pred[section] and section != book.start]
    told = set()
    for section in book.sections.values():
        for link in links(book, section):
            if link.target not in book.sections and id(link.part) not in told:
                told.add(id(link.part))
                message = f"{section.id} leads to {link.target}, which is not written"
                if meant := nearest(link.target, orphans[:1000]):
                    message += f"; did you mean {meant}, which nothing leads to?"
                shown = context.shown_by("broken-link", section.id, context.unmapped.get((section.id, link.target), ()))
                context.report("broken-link", section.id, link.part, message, shown)
        for place in filter(has_no_exit, section.places):
            shown = context.shown_by("no-exit", section.id, context.stuck.get(id(place), ()))
            name = section.id if place is section else f"this part of {section.id}"
            message = f"{name} has no choice and no ending; give it a way on, or end it with win, death or end"
            context.report("no-exit", section.id, place, message, shown)


def has_no_exit(place: Place) -> bool:
    """Of a scene that an importer made up, that is a fault only if a play gets there."""
    return place.column != s.MADE_UP and not any(
        isinstance(part, s.Choice | s.Jump) for part in s.nested(own_parts(place))
    )


def check_reach(context: CheckContext) -> None:
    """One finding for each way into a part of the map that is cut off."""
    if context.is_in_progress:
        return
    graph = context.graph
    cut_off = nx.DiGraph(graph.subgraph(graph.nodes - shape.reachable(graph)))
    parts = nx.condensation(cut_off)
    firsts = [in_order(members)[0] for part, members in parts.nodes(data="members") if not parts.pred[part]]
    for first in in_order(firsts):
        behind = nx.descendants(cut_off, first)
        message = f"no path from the start leads to {first}" if graph.pred[first] else f"nothing leads to {first}"
        cut_off.remove_nodes_from([first, *behind])
        context.report("unreachable", first, graph.nodes[first]["line"], message, behind=behind)


def check_statements(context: CheckContext) -> None:
    book = context.book
    for doubt in context.unsettled:
        if doubt.words == s.UNEXPLAINED_ENDING:
            continue
        words = doubt.words if doubt.is_todo else f"it is not known whether this holds: {doubt.words}"
        context.report("todo", doubt.section, doubt.part, f"{doubt.section or 'the header'}: {words}")
    check_endings(context)
    for section, part in all_parts(book):
        if isinstance(part, s.Fight) and book.rules and not part.has_stats:
            message = f"the fight with {listed(foe.name for foe in part.foes)} has no stats, so it is taken as won"
            context.report("missing-stats", section, part, message)
    fought = set()
    for section, part in all_parts(book):
        if isinstance(part, s.Fight) and section not in fought and not (section and book.sections[section].scenes):
            fought.add(section)
            values = filter(None, [part.bonus, *(modifier.value for modifier in part.modifiers)])
            read = {node for value in values for node in walk(value)}
            if early := [word for word in ("rounds", "hits", "wounds") if Word(word) in read]:
                message = (
                    f"this fight reads {listed(early)} only once, as it begins, and so gets 0; "
                    "for its first rounds, write for N, as in: bonus 2 for 1"
                )
                context.report("fixed-bonus", section, part, message)


def check_overlays(context: CheckContext) -> None:
    for stale in context.book.stale:
        section = stale.section if stale.section in context.book.sections else None
        context.report("stale-overlay", section, stale, stale.message)


def check_remarks(context: CheckContext) -> None:
    """Those about a flag that the book tests are left to `check_impossible`, which knows what follows from them."""
    tested = flag_uses(context.book)[1] if context.book.remarks else {}
    for remark in context.book.remarks:
        if remark.flag not in tested:
            context.report(remark.code, remark.section, remark, remark.message)


def check_unused_flags(context: CheckContext) -> None:
    if context.is_in_progress:
        return
    gained, tested = flag_uses(context.book)
    # A misspelt test leaves its flag unused too, and is told of once, as never-gained.
    misspelt = {meant_by(context.book, flag, gained.keys() - tested.keys()) for flag in tested.keys() - gained.keys()}
    # To give one word of a state is to take away its others.
    states = [group.flags for group in context.book.groups if group.exclusive]
    used = set(tested).union(*[words for words in states if not tested.keys().isdisjoint(words)])
    for flag, places in gained.items():
        places = [place for place in places if not context.waives("never-used", place[0])]
        if flag not in used and flag not in misspelt and flag not in context.book.unseen and places:
            section, part = places[0]
            where = listed(dict.fromkeys(section or "the header" for section, _ in places))
            context.report("never-used", section, part, f"{flag} is given at {where}, but nothing asks for it")
