"""The scenes and the `say`s that no play gets to. `closed` are the identities of the guarded parts that none passes."""

from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile

from gamebook.analyses.check.context import CheckContext
from gamebook.model import statements as s
from gamebook.model.book import Scene, Section, header_of, own_parts
from gamebook.model.wording import missed_text


def missed_scenes(context: CheckContext, closed: Collection[int]) -> Iterator[tuple[Section, Scene]]:
    """Those in the sections that plays enter, other than behind a closed part or another such scene."""
    for section in context.book.sections.values():
        if not section.scenes or not context.is_entered(section.id):
            continue
        unsure = [scene for scene in section.scenes if context.happens(scene) is None]
        inside = [part for scene in unsure for part in s.nested(own_parts(scene)) if isinstance(part, s.Say | s.Choice)]
        if any(map(context.is_undecided, [*unsure, *inside])):
            context.doubt("impossible-line", section.id)
        told = scenes_behind(context, section, [part for part in section.parts() if id(part) in closed])
        missed = [scene for scene in section.scenes if context.happens(scene) is False]
        following = {s.scene_of(part) for scene in missed for part in s.nested(own_parts(scene))}
        for scene in sorted(missed, key=lambda scene: scene.name in following):
            if scene.name not in told:
                told |= {scene.name: scene} | scenes_behind(context, section, own_parts(scene))
                if context.never_happens(scene):
                    yield section, scene


def missed_stretches(context: CheckContext, closed: Collection[int]) -> Iterator[tuple[Section, list[s.AnyPart]]]:
    """The same for a story whose scenes an importer made up: each run of its author's lines and choices that is missed.

    A run begins with one that no play gets to, and goes on through the scenes behind it.
    """

    def is_missed(part: s.AnyPart) -> bool:
        is_authors = isinstance(part, s.Say | s.Choice) and part.column > 0
        return is_authors and id(part) not in closed and context.never_happens(part)

    for section in context.book.sections.values():
        if not context.is_entered(section.id):
            continue
        shut = [part for part in section.parts() if id(part) in closed and context.never_happens(part)]
        told = set(scenes_behind(context, section, shut))
        for place in sorted(section.places, key=lambda place: min([own.line for own in own_parts(place)], default=0)):
            if isinstance(place, Scene) and place.name in told:
                continue
            parts = list(own_parts(place) if context.is_reached(place) else s.nested(own_parts(place)))
            if run := list(dropwhile(lambda part: not is_missed(part), parts)):
                run = [part for part in run if not isinstance(part, s.Choice) or is_missed(part)]
                behind = {name: own for name, own in scenes_behind(context, section, run).items() if name not in told}
                told.update(behind)
                yield section, [*run, *(part for scene in behind.values() for part in own_parts(scene))]


def stretch_message(context: CheckContext, section: Section, run: Sequence[s.AnyPart]) -> str:
    first, *rest = run
    assert isinstance(first, s.Say | s.Choice)
    lines = [own.line for own in rest if isinstance(own, s.Choice) and context.never_happens(own)]
    words = first.text if isinstance(first, s.Say) else first.label
    return missed_text(words, isinstance(first, s.Choice), section.id, lines)


def scenes_behind(context: CheckContext, section: Section, parts: Sequence[s.AnyPart]) -> dict[str, Scene]:
    """The scenes that these parts lead to, as far as no play gets to them."""
    missed = {scene.name: scene for scene in section.scenes if context.happens(scene) is False}
    found: dict[str, Scene] = {}
    pending = list(s.nested(parts))
    for part in pending:
        if scene := missed.pop(s.scene_of(part), None):
            found[scene.name] = scene
            pending += s.nested(own_parts(scene))
    return found


def check_says(context: CheckContext, closed: Collection[int]) -> None:
    """Reports the first that is missed in each run of statements, unless it is closed or inside a closed part."""

    def within(section: str | None, parts: Sequence[s.AnyPart]) -> Iterator[tuple[str | None, s.Say]]:
        for part in parts:
            if isinstance(part, s.Say) and id(part) in closed:
                return
            if isinstance(part, s.Say) and context.is_undecided(part):
                context.doubt("impossible-line", section)
            elif isinstance(part, s.Say) and context.never_happens(part):
                yield section, part
                return
            for branch, _ in s.branches(part):
                if id(branch) not in closed:
                    yield from within(section, branch.effects)

    found = list(within(None, header_of(context.book)))
    for own in context.book.sections.values():
        for place in filter(context.is_reached, own.places):
            found += within(own.id, own_parts(place))
    for section, say in {id(say): (section, say) for section, say in found}.values():
        context.report("impossible-line", section, say, missed_text(say.text, False, section or "the header"))
