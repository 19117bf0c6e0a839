"""A section, as one heading of an overlay changes it."""

from collections.abc import Sequence
from dataclasses import replace

from gamebook.formats.overlays.edits import Edit
from gamebook.formats.overlays.removing import removed_from_section
from gamebook.formats.overlays.settling import settled_section, tell_unmatched
from gamebook.model import statements as s
from gamebook.model.book import Book, Section, target_of

_UNEXPLAINED = s.Todo(s.UNEXPLAINED_ENDING)
_LINKS_WAIVED = s.Allow(("impossible-choice",))


def edited(book: Book, section: Section, edit: Edit) -> Section:
    """`done` and `remove` apply to what the section held before this heading."""
    tell_unmatched(section.outer_parts(), edit)
    printed = {(choice.target, choice.scene) for place in section.places for choice in place.choices}
    links, added = list(edit.links), list(edit.added)
    section = removed_from_section(section, edit)
    statements, choices, scenes = section.statements, section.choices, section.scenes
    if edit.clears:
        statements, choices, scenes, links, added = (), (), (), [], links + added
    for link in [link for link in links if not link.hidden and (link.target, link.scene) not in printed]:
        to = f"scene {link.scene}" if link.scene else link.target
        edit.misses(link, f"{edit.place} has no link to {to}; to make one, write: add -> {to}")
        links.remove(link)
    inner = [_among(links, scene.choices) for scene in scenes]
    scenes = tuple(
        replace(scene, choices=tuple(_relinked(book, section.id, scene.choices, own)))
        for scene, own in zip(scenes, inner, strict=True)
    )
    links = [link for link in links if _among([link], choices) or not any(link in own for own in inner)]
    choices = (*_relinked(book, section.id, choices, links), *added)
    has_way_on = bool(links or added)
    if _UNEXPLAINED in statements and (has_way_on or any(map(_always_leaves, edit.after))):
        statements = tuple(part for part in statements if part != _UNEXPLAINED and not isinstance(part, s.Ending))
    section = settled_section(book, replace(section, statements=statements, choices=choices, scenes=scenes), edit)
    statements = _joined(section.statements, edit, bool(choices) and not has_way_on)
    if has_way_on and any(map(_always_leaves, statements)):
        message = f"no play takes this link, since {edit.place} ends first; remove its ending or its goto"
        edit.misses((links + added)[0], message)
    named = {scene.name: scene for scene in (*section.scenes, *edit.scenes)}
    return replace(section, statements=statements, scenes=tuple(named.values()))


def _among(links: Sequence[s.Choice], choices: Sequence[s.Choice]) -> list[s.Choice]:
    """The links that lead the way of one of these choices."""
    return [link for link in links if any((link.target, link.scene) == (own.target, own.scene) for own in choices)]


def _joined(own: s.Effects, edit: Edit, has_links: bool) -> s.Effects:
    """The overlay's statements go before the section's way out, unless they bring their own."""
    out = next((at for at, part in enumerate(own) if _always_leaves(part)), len(own))
    if not any(map(_always_leaves, edit.after)):
        return (*edit.before, *own[:out], *edit.after, *own[out:])
    kept = [part for at, part in enumerate(own) if at != out]
    # The links stay on the map, though no play takes them now.
    waiver = [_LINKS_WAIVED] if has_links and _LINKS_WAIVED not in kept else []
    return (*edit.before, *kept, *waiver, *edit.after)


def _always_leaves(part: s.AnyStatement) -> bool:
    if isinstance(part, s.If):
        return part.otherwise is not None and all(any(map(_always_leaves, own.effects)) for own, _ in s.branches(part))
    return any(map(_always_leaves, part.effects)) if isinstance(part, s.Do) else isinstance(part, s.Jump)


def _relinked(book: Book, section: str, choices: Sequence[s.Choice], links: Sequence[s.Choice]) -> list[s.Choice]:
    """The choices, with the links in the place of those that lead the same way. Other links come last."""

    def way(choice: s.Choice) -> tuple[bool, str, str]:
        return choice.hidden, target_of(book, section, choice), choice.scene

    named = {(way(choice), choice.label) for choice in choices if choice.label}
    replacing: dict[tuple[tuple[bool, str, str], str], list[s.Choice]] = {}
    for link in links:
        replacing.setdefault((way(link), link.label if (way(link), link.label) in named else ""), []).append(link)
    result: list[s.Choice] = []
    placed = set()
    for choice in choices:
        key = (way(choice), choice.label) if (way(choice), choice.label) in replacing else (way(choice), "")
        if key not in replacing:
            result.append(choice)
        elif key not in placed:
            placed.add(key)
            result += [replace(link, label=link.label or choice.label) for link in replacing[key]]
    return result + [link for key, own in replacing.items() if key not in placed for link in own]
