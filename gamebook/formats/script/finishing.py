"""The last pass over a flattened story: it drops what nothing reads, and declares the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gamebook.formats.draft import Draft, DraftPlace
from gamebook.formats.script.memory import StoryMemory
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Counter
from gamebook.model.simplifying import as_written
from gamebook.support.graphs import distances


def finish(draft: Draft, memory: StoryMemory) -> None:
    places: list[DraftPlace] = [place for section in draft.sections for place in (section, *section.scenes)]
    outer = [*draft.setup.statements, *(part for place in places for part in (*place.statements, *place.choices))]
    read = _names_read(s.nested(outer))
    states = [own.state for own in memory.storages.values() if own.state and not read.isdisjoint(own.state.flags)]
    read.update(flag for state in states for flag in state.flags)
    sections = {section.id: section for section in draft.sections}
    for counter, passage in memory.counted_visits.items():
        if isinstance(counter, e.Count) and passage in sections:
            sections[passage].statements.insert(0, s.Change(counter, "+=", e.TRUE))
    for block in (draft.setup, *places):
        block.statements = list(_kept(block.statements, read))
    for place in places:
        place.choices = [
            replace(own, condition=own.condition and as_written(own.condition), effects=(*_kept(own.effects, read),))
            for own in place.choices
        ]
    counters = [counter for own in memory.storages.values() for counter in own.counters()]
    counters += [Counter(name, e.FALSE) for name in memory.made_up]
    draft.counters = [counter for counter in counters if counter.name in read]
    draft.groups = states
    declared = read.difference(*(state.flags for state in states if state.name in memory.names.hidden))
    declared.update(state.name for state in states)
    draft.hidden = [name for name in memory.names.hidden if name in declared]
    _lift_starts(draft)


def _names_read(parts: Iterable[s.AnyPart]) -> set[str]:
    """The flags and counters on which some condition depends."""
    sources: dict[str, list[str]] = {"": []}
    for part in parts:
        nodes = [node for expr in s.expressions_of(part) for node in e.walk(expr)]
        reader = part.counter.name if isinstance(part, s.Change) else ""
        sources.setdefault(reader, []).extend(node.name for node in nodes if isinstance(node, e.Flag | e.Count))
    return set(distances([""], lambda name: sources.get(name, ())))


def _kept(statements: Iterable[s.AnyStatement], read: set[str]) -> Iterator[s.AnyStatement]:
    for part in statements:
        match part:
            case s.Gain(flags) | s.Lose(flags):
                if kept := tuple(flag for flag in flags if flag in read):
                    yield replace(part, flags=kept)
            case s.Change() | s.Roll():
                if isinstance(part, s.Roll) or part.counter.name in read:
                    yield replace(part, value=as_written(part.value))
            case s.If(condition, effects, other):
                other = other and replace(other, effects=tuple(_kept(other.effects, read)))
                other = other if other and other.effects else None
                if (effects := tuple(_kept(effects, read))) or other:
                    yield replace(part, condition=as_written(condition), effects=effects, otherwise=other)
            case _:
                yield part


def _lift_starts(draft: Draft) -> None:
    """A number that the set-up begins by giving is its counter's start, which `--set` can change."""
    starts: dict[str, e.Expr] = {}
    met: set[str] = set()
    kept: list[s.AnyStatement] = []
    for part in draft.setup.statements:
        nodes = [node for own in s.nested([part]) for expr in s.expressions_of(own) for node in e.walk(expr)]
        is_constant = all(isinstance(node, e.Number | e.Op) for node in nodes)
        if isinstance(part, s.Change) and part.operator == "=" and is_constant and part.counter.name not in met:
            starts[part.counter.name] = part.value
        elif met or not isinstance(part, s.Lose) or any(isinstance(own, s.Gain) for own in s.nested(kept)):
            kept.append(part)
            nodes += [thing for own in s.nested([part]) for thing in s.moved_by(own)]
            met.update(node.name for node in nodes if isinstance(node, e.Count))
    draft.setup.statements = kept
    draft.counters = [replace(own, start=starts.get(own.name, own.start)) for own in draft.counters]
