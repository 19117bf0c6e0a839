"""The mechanics files of Kai Chronicles, which give a Project Aon book its items, meals, fights and conditions."""

import re
from contextlib import suppress
from dataclasses import replace

import networkx as nx
from lxml import etree

from gamebook.formats.aon.passage import section_number
from gamebook.formats.draft import Draft, not_understood
from gamebook.formats.kai.chart import ActionChart, Statements
from gamebook.formats.kai.hero import add_remedies, make_hero
from gamebook.formats.kai.leaving import with_todos_for_amounts
from gamebook.formats.kai.objects import read_objects
from gamebook.formats.kai.page import KaiPage, Way
from gamebook.formats.kai.sections import fill, printed_ways
from gamebook.formats.kai.series import series_of
from gamebook.formats.kai.survey import ThingSurvey
from gamebook.formats.markup import Element, parse_xml
from gamebook.formats.overlays import laid_over
from gamebook.formats.source import Source
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter
from gamebook.model.rewriting import rewritten, with_expressions
from gamebook.model.simplifying import as_written, simplified
from gamebook.support import limits
from gamebook.support.datafiles import LONE_WOLF_OVERLAYS
from gamebook.support.errors import GamebookError, LimitError, Problem

_LEAST_AGREEMENT = 0.8  # of the choices that the rules name, the share that the book must have


def with_mechanics(book: Book, source: Source, objects: Source) -> Book:
    """The book with its rules taken from these files, and from our own overlay for it, if there is one."""
    root = parse_xml(source)
    if root.tag != "mechanics":
        raise source.error("this XML is not the mechanics of a Lone Wolf book", root.sourceline)
    if not re.fullmatch(r"[1-9][0-9]?", root.get("book", "")):
        raise source.error(
            'these mechanics do not give their book\'s number, as in <mechanics book="2">', root.sourceline
        )
    for rule in root.iter("*"):
        if any(len(run) > limits.DIGITS for text in rule.attrib.values() for run in re.findall(r"\d+", text)):
            raise source.error(f"a number has over {limits.DIGITS:,} digits, which is the limit", rule.sourceline)
    number = int(root.get("book"))
    rules = {section_number(page.get("id")) or "": page for page in root.iter("section")}
    ways = {id: printed_ways(book, section) for id, section in book.sections.items()}
    _refuse_another_book(book, source, number, rules, ways)
    graph = nx.DiGraph([("", book.start), *((id, target) for id, own in ways.items() for target in own)])
    graph.add_nodes_from(ways)
    prose = "\n".join(section.text for section in book.sections.values())
    chart = ActionChart(number, series_of(number), ThingSurvey(root, read_objects(objects), graph), prose)
    stats = [own for own in book.counters if own.name in ("combat_skill", "endurance")]
    draft = Draft(source.file, book.title, book.author, book.text, book.start, "lone-wolf", counters=stats)
    front = KaiPage("", root, chart, {}, [])
    openings = [page for page in root.iter("section") if not section_number(page.get("id"))]
    _refuse_too_many(source, openings)
    make_hero(draft, front, openings)
    standing, revisited = _standing_rules(root, graph), _revisited(root, graph)
    counters, cures = dict(front.counters), dict[str, Statements]()
    for id, section in book.sections.items():
        foes = [part for part in section.parts() if isinstance(part, s.Fight)]
        page = KaiPage(id, rules.get(id, etree.Element("section")), chart, ways[id], foes)
        _refuse_too_many(source, [page.rules, *standing.get(id, ())])
        page.is_revisited = id in revisited
        own = draft.section(id, section.title, section.text, section.line)
        own.ending = section.ending
        fill(own, page, standing.get(id, ()))
        counters |= page.counters
        cures |= page.cures
    add_remedies(draft, front, cures)
    draft.counters += [Counter(name, e.FALSE, minimum=e.Number(-99 * name.startswith("random"))) for name in counters]
    built = _as_if_parsed(rewritten(draft.build(), with_todos_for_amounts))
    built = replace(_placed(built, book, source.file), file=book.file)
    built, misfits = _with_our_overlay(built, number)
    read = f"{book.notes[0]}; " if book.notes else ""
    notes = (
        f"{read}its rules are from {source.file}, less the things that can make no difference",
        *misfits,
        *not_understood(built),
    )
    return replace(built, notes=notes, overlays=(source.file, objects.file))


def _as_if_parsed(book: Book) -> Book:
    """Simplified, so that it reads back equal: the parser keeps -3 as a number only in a counter's minimum."""
    book = with_expressions(book, lambda expr: as_written(simplified(expr)))
    return replace(book, counters=tuple(replace(own, minimum=simplified(own.minimum)) for own in book.counters))


def _with_our_overlay(book: Book, number: int) -> tuple[Book, list[str]]:
    """All of it is applied or none, since its parts work together. The note says why not."""
    ours = LONE_WOLF_OVERLAYS / f"{number}.overlay"
    if not ours.is_file():
        return book, []
    with suppress(GamebookError):
        laid = laid_over(book, Source(ours.read_bytes(), f"lone-wolf/{ours.name}"))
        if not laid.stale and laid.sections.keys() == book.sections.keys():
            return laid, []
    return book, [f"the bundled overlay for book {number} does not fit this edition, and is left out"]


def _refuse_another_book(
    book: Book, source: Source, number: int, rules: dict[str, Element], ways: dict[str, dict[str, Way]]
) -> None:
    named = {
        (id, section_number(rule.get("section"))) for id, page in rules.items() for rule in page.iter("choiceState")
    }
    found = [target in ways.get(id, ()) for id, target in named if target]
    if book.rules != "lone-wolf":
        message = f"these are the mechanics of Lone Wolf book {number}, and {book.file} is not a Lone Wolf book"
        raise source.error(message, fix="lay them over that book's Project Aon XML")
    if sum(found) < _LEAST_AGREEMENT * len(found):
        message = f"these are the mechanics of book {number}, which is not {book.title or book.file}"
        raise source.error(f"{message}: it has only {sum(found)} of the {len(found)} choices that they name")


def _refuse_too_many(source: Source, holders: list[Element]) -> None:
    """Each rule can deepen a condition, and is weighed against all those before it."""
    if len(rules := [rule for holder in holders for rule in holder.iterdescendants("*")]) > limits.KAI_RULES:
        message = f"a section has over {limits.KAI_RULES} rules, which is the limit"
        raise LimitError(Problem(message, source.file, rules[limits.KAI_RULES].sourceline))


def _standing_rules(root: Element, graph: "nx.DiGraph[str]") -> dict[str, list[Element]]:
    """For each section, the global rules that may have been registered on the way there."""
    standing: dict[str, dict[str, Element]] = {}
    for rule in root.iter("registerGlobalRule"):
        id = section_number(next(rule.iterancestors("section"), root).get("id")) or ""
        is_brief = rule.find("choiceSelected[@section='all']/unregisterGlobalRule") is not None
        for later in (graph[id] if is_brief else nx.descendants(graph, id)) if id in graph else ():
            standing.setdefault(later, {})[rule.get("id")] = rule
    return {id: list(rules.values()) for id, rules in standing.items()}


def _revisited(root: Element, graph: "nx.DiGraph[str]") -> set[str]:
    """The sections that a play may enter again, and that are then not made anew."""
    looping = {id for scc in nx.strongly_connected_components(graph) if len(scc) > 1 for id in scc}
    return looping - {section_number(rule.get("sectionId")) for rule in root.iter("resetSectionState")}


def _placed(built: Book, book: Book, file: str) -> Book:
    """Sections, choices and fights keep their lines in the book. The other statements have theirs in the mechanics."""

    def placed(part: s.AnyPart) -> s.AnyPart:
        return part if isinstance(part, s.Choice | s.Fight) else replace(part, origin=file)

    return rewritten(built, lambda parts: map(placed, parts))
