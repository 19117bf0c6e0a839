"""`remove`: takes out what was misread, and puts what follows `instead` in its place."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gamebook.formats.overlays.edits import Edit
from gamebook.model import statements as s
from gamebook.model.book import Section


def removed(parts: Sequence[s.AnyPart], place: str, edit: Edit) -> tuple[Any, ...]:
    """Each removal takes the first part that it matches, so that a line which was read twice can be left once."""
    kept = list(parts)
    for removal in edit.removals:
        if removal.place == place:
            at = next((at for at, part in enumerate(kept) if _matches(removal.part, part)), None)
            if at is None:
                edit.misses(removal, f"{edit.place} has no such line to remove; `gamebook convert` shows its lines")
            else:
                kept[at : at + 1] = removal.instead
    return tuple(kept)


def removed_from_section(section: Section, edit: Edit) -> Section:
    """Each removal takes from the section's own lines, or else from the first scene that has its like."""
    places: list[Any] = list(section.places)
    for removal in edit.removals:
        holders = (any(_matches(removal.part, part) for part in getattr(own, removal.place)) for own in places)
        at = next((at for at, holds in enumerate(holders) if holds), 0)
        kept = removed(getattr(places[at], removal.place), removal.place, replace(edit, removals=[removal]))
        places[at] = replace(places[at], **{removal.place: kept})
    return replace(section, statements=places[0].statements, choices=places[0].choices, scenes=tuple(places[1:]))


def _matches(given: s.AnyPart, part: s.AnyPart) -> bool:
    """What is not given matches anything: an ending's label, an `else`, and all of a link but its target."""
    if isinstance(given, s.Choice) and isinstance(part, s.Choice):
        left_out = {name: getattr(part, name) for name in ("label", "effects") if not getattr(given, name)}
        if given.condition is None and not given.otherwise:
            left_out |= {"condition": part.condition, "otherwise": part.otherwise}
        return replace(given, **left_out) == part
    if isinstance(given, s.Ending) and isinstance(part, s.Ending):
        return replace(given, label=given.label or part.label) == part
    if isinstance(given, s.If) and isinstance(part, s.If):
        return replace(given, otherwise=given.otherwise or part.otherwise) == part
    return given == part
