"""Where a story can end, as its text has it."""

import re
from collections import defaultdict
from dataclasses import dataclass

from gamebook.engine.static.dataflow import Dataflow
from gamebook.graph import links
from gamebook.model import statements as s
from gamebook.model.book import Section, all_parts
from gamebook.model.names import natural_key
from gamebook.rules.steps import Assign, Mark, Stop

_Key = tuple[str | None, str, str]
_AGAIN = re.compile(r"\b(again|restart|replay|retry|(start|begin) (over|anew)|new game)\b", re.IGNORECASE)


@dataclass(frozen=True)
class EndingPlace:
    """The endings of one `kind` in a section, or in the header (None). A play that gets to one of `steps` is there."""

    section: str | None
    kind: str
    label: str
    restarts: bool
    steps: tuple[int, ...]


def places(flow: Dataflow) -> list[EndingPlace]:
    """In the order of the sections, the header's last."""
    program, book = flow.program, flow.program.book
    labels: dict[_Key, str] = {}
    written: dict[str | None, set[int]] = defaultdict(set)
    for section, part in all_parts(book):
        if isinstance(part, s.Ending):
            labels[_key(section, part)] = labels.get(_key(section, part)) or part.label
            written[section].add(id(part))
    stops: dict[_Key, list[int]] = defaultdict(list)
    for index, step in enumerate(program.steps):
        if isinstance(step, Stop) and isinstance(step.source, s.Ending):
            stops[_key(step.section if id(step.source) in written[step.section] else None, step.source)].append(index)
    found = {key: EndingPlace(*key[:2], label, False, tuple(stops[key])) for key, label in labels.items()}
    for key in _restarting(flow):
        found[key, "end", ""] = EndingPlace(key, "end", labels.get((key, "end", ""), ""), True, (program.entries[key],))
    return sorted(found.values(), key=lambda place: (place.section is None, natural_key(place.section or "")))


def _key(section: str | None, ending: s.Ending) -> _Key:
    """Where an importer has placed and labelled a story's endings, each is listed by itself."""
    return section, ending.outcome, ending.label if ending.column > 0 else ""


def ways_out(flow: Dataflow, section: Section) -> set[str]:
    return {link.target for link in links(flow.program.book, section)}


def _restarting(flow: Dataflow) -> list[str]:
    """The sections that lead only to the start.

    One that changes what the start remembers is an errand from a hub, unless its link says that it starts again.
    """
    program, book = flow.program, flow.program.book
    remembered, errands = flow.live[program.entries[book.start]], set()
    for step in program.steps:
        changed = step.gain | step.lose if isinstance(step, Mark) else 0
        changed |= 1 << len(program.flags) + step.slot if isinstance(step, Assign) else 0
        if changed & remembered and isinstance(step.source, s.Gain | s.Choose | s.Lose | s.Stash | s.Change):
            errands.add(step.section)
    return [
        key
        for key, section in book.sections.items()
        if key != book.start and not section.ending and ways_out(flow, section) == {book.start}
        if key not in errands or any(_AGAIN.search(way.label) for place in section.places for way in place.choices)
    ]
