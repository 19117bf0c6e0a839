"""A section of the imported book, with its statements and conditions put in from its rules."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from gamebook.formats.draft import DraftSection, literal
from gamebook.formats.kai.chart import Statements, when
from gamebook.formats.kai.conditions import SLAIN
from gamebook.formats.kai.fights import fight_statements, is_mock
from gamebook.formats.kai.leaving import asks_for_things, price, with_nothing_left
from gamebook.formats.kai.page import EVADED, FOUGHT, OVER, Context, KaiPage, Setting, Way, finished
from gamebook.formats.kai.tags import run, run_global
from gamebook.formats.markup import Element
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Section, target_of
from gamebook.model.simplifying import Known, simplified

_IMMUNE = re.compile(r"\b(?:is|are) immune to Mindblast")


def printed_ways(book: Book, section: Section) -> dict[str, Way]:
    """Every way out that the import found, whatever it made of it."""
    ways: dict[str, Way] = {}
    for part in section.parts():
        if isinstance(part, s.Choice):
            is_free = part.condition is None and not part.otherwise
            way = Way(part.label, part.line, part.hidden, is_free, part.otherwise)
            ways.setdefault(target_of(book, section.id, part), way)
        elif isinstance(part, s.Fight) and part.escape:
            ways.setdefault(part.escape, Way("Evade", part.line))
        elif isinstance(part, s.May | s.If) and part.effects and isinstance(leave := part.effects[-1], s.Goto):
            ways.setdefault(leave.target, Way(part.label if isinstance(part, s.May) else "", part.line))
    return ways


def fill(section: DraftSection, page: KaiPage, standing: Iterable[Element]) -> None:
    """`standing` are the global rules that may hold here."""
    context = Context(page.before)
    # The rules of a few fights forget this.
    if len(page.foes) == 1 and _IMMUNE.search(section.text) and not page.has("combat[@noMindblast]"):
        page.settings.append(Setting(0, 0, e.TRUE, "noMindblast", e.TRUE))
    run(page, context, page.rules)
    for rule in standing:
        run_global(page, context, rule)
    conditions = {target: page.recalled(way.open) for target, way in page.ways.items()}
    fought = ~page.unfought if page.foes else e.FALSE
    is_cut_short = page.until != e.FALSE
    is_over = fought & (SLAIN | ~page.until if is_mock(page) else SLAIN if is_cut_short else e.TRUE)
    at_end: Known = {FOUGHT: fought, OVER: is_over if page.foes else e.TRUE, EVADED: e.FALSE}
    fights = fight_statements(page, lambda: _flight(page, conditions))
    after = _settled(finished(page.after), at_end)
    paid = _choices(section, page, {target: simplified(own, at_end) for target, own in conditions.items()})
    avoiding = _avoiding(page, conditions) if page.has("afterCombats") else []
    # A counter that is read where it may not have been set would seem to carry its value in from other sections.
    fresh = [s.Change(e.Count(name), "=", e.FALSE) for name in page.counters if name.startswith(("random", "test"))]
    whole = [*fresh, *finished(page.before), *when(fought, avoiding), *fights, *after, *paid]
    section.statements = [_without_marks(part) for part in finished([lambda: whole])]
    if section.statements and isinstance(last := section.statements[-1], s.Ending | s.Goto):
        section.choices = []
        if section.ending and isinstance(last, s.Ending):
            section.statements.pop()
        else:
            section.ending = None


def _choices(section: DraftSection, page: KaiPage, conditions: dict[str, e.Expr]) -> Statements:
    """Adds the choices, and returns what has to be left behind for any of them."""
    paid: Statements = []
    if any(map(asks_for_things, conditions.values())):
        if page.has("object"):
            paid.append(s.Todo("not read: the things here are offered in exchange for others"))
        elif len(set(conditions.values())) == 1:
            paid, conditions = price(page, next(iter(conditions.values())))[1], dict.fromkeys(conditions, e.TRUE)
    for target, way in page.ways.items():
        holds, loss = (
            price(page, conditions[target]) if asks_for_things(conditions[target]) else (conditions[target], [])
        )
        if (holds := simplified(holds)) != e.FALSE:
            to = literal(target) if way.is_hidden and target.isdecimal() else target
            effects = (*loss, *finished(way.effects))
            # The rules often leave "if you do not" open to all.
            condition, otherwise = (None, way.is_otherwise) if holds == e.TRUE else (holds, False)
            section.choices.append(s.Choice(to, way.label, condition, otherwise, effects, line=way.line))
    return paid


def _leaving_by(page: KaiPage, target: str) -> Statements:
    return finished([*page.ways[target].effects, lambda: [s.Goto(target)]])


def _avoiding(page: KaiPage, conditions: Mapping[str, e.Expr]) -> Statements:
    """The ways that are open before the fight."""
    offers: Statements = []
    for target, way in page.ways.items():
        holds = with_nothing_left(simplified(conditions[target], dict.fromkeys([FOUGHT, OVER, EVADED], e.FALSE)))
        if holds not in (e.FALSE, page.unfought):
            label = way.label or f"Turn to {target}"
            offers.append(s.May(label, None if holds == e.TRUE else holds, tuple(_leaving_by(page, target))))
    return offers


def _flight(page: KaiPage, conditions: Mapping[str, e.Expr]) -> tuple[str, Statements] | None:
    """Where evading leads, and what comes first: that may be a turn to another section."""
    stayed: Known = {FOUGHT: e.TRUE, OVER: e.FALSE, EVADED: e.FALSE}
    evaded = {**stayed, EVADED: e.TRUE}
    open_ways = {target: holds for target, own in conditions.items() if (holds := simplified(own, evaded)) != e.FALSE}
    opened = [target for target in open_ways if simplified(conditions[target], stayed) != open_ways[target]]
    if not opened:
        return None
    first = _settled(finished(page.on_evading), evaded)
    for target, holds in open_ways.items():
        if target not in opened and e.Word("wounds") not in e.walk(holds):
            continue  # the parting round can change nothing else
        leave = tuple(_leaving_by(page, target))
        if target != opened[0] and open_ways[opened[0]] in (e.TRUE, holds):
            first.append(
                s.May(page.ways[target].label or f"Turn to {target}", None if holds == e.TRUE else holds, leave)
            )
        elif target != opened[0]:
            first.append(s.If(holds & ~open_ways[opened[0]], leave))
    return opened[0], [*first, *finished(page.ways[opened[0]].effects)]


def _settled(statements: Statements, known: Known) -> Statements:
    """The blocks that wait for the end of a fight, now that it is known how it can end."""
    settled: Statements = []
    for part in statements:
        settled += when(simplified(part.condition, known), part.effects) if isinstance(part, s.If) else [part]
    return settled


def _without_marks(part: s.AnyStatement) -> s.AnyStatement:
    """Only a choice can ask for things to be left. Elsewhere it is not known whether they were."""
    if not isinstance(part, s.If | s.May):
        return part
    holds = e.Unknown("whether things were left here") if part.condition and asks_for_things(part.condition) else None
    part = replace(part, effects=tuple(map(_without_marks, part.effects)))
    return replace(part, condition=holds) if holds else part
