"""The scenes and the `say`s that no play gets to. `closed` are the identities of the guarded parts that none passes."""

from collections.abc import Collection, Iterator, Sequence
from textwrap import shorten

from gamebook.analyses.check.context import CheckContext
from gamebook.model import statements as s
from gamebook.model.book import Scene, Section, header_of, own_parts

_LONGEST_QUOTE = 60


def missed_scenes(context: CheckContext, closed: Collection[int]) -> Iterator[tuple[Section, Scene]]:
    """Those in the sections that plays enter, other than behind a closed part or another such scene."""
    for section in context.book.sections.values():
        if not section.scenes or not context.is_entered(section.id):
            continue
        if any(context.happens(scene) is None for scene in section.scenes):
            context.doubt("impossible-line", section.id)
        told = scenes_behind(context, section, [part for part in section.parts() if id(part) in closed])
        missed = [scene for scene in section.scenes if context.happens(scene) is False]
        following = {s.scene_of(part) for scene in missed for part in s.nested(own_parts(scene))}
        for scene in sorted(missed, key=lambda scene: scene.name in following):
            if scene.name not in told:
                told |= {scene.name: scene} | scenes_behind(context, section, own_parts(scene))
                if context.never_happens(scene):
                    yield section, scene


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
    """Reports the first that is missed in each run of statements, unless it is inside a closed part."""

    def within(section: str | None, parts: Sequence[s.AnyPart]) -> Iterator[tuple[str | None, s.Say]]:
        for part in parts:
            if isinstance(part, s.Say) and context.happens(part) is None:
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
        words = shorten(say.text, _LONGEST_QUOTE, placeholder="…")
        context.report("impossible-line", section, say, f"no play gets to “{words}” at {section or 'the header'}")
