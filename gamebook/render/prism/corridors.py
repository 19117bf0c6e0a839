"""Corridors: sections where nothing happens and one way leads on.

Whatever actions the reader could do before a corridor can as well be done after it, so the model need not stop there.
"""

from collections.abc import Sequence

from gamebook.rules.steps import Begin, Decide, Enter, NoOp, Step


def past_corridors(steps: Sequence[Step], index: int) -> tuple[int, list[str]]:
    """From the actions before a section: the next actions that are worth a stop, and the sections on the way."""
    passed: dict[int, str] = {}
    here = index
    while corridor := _corridor_after(steps, here):
        if here in passed:  # a ring of corridors needs a stop somewhere
            return index, []
        passed[here], here = corridor
    return here, list(passed.values())


def _corridor_after(steps: Sequence[Step], index: int) -> tuple[str, int] | None:
    """The corridor that these actions come before, and the actions that follow it."""
    if not _offers_actions(steps, index):
        return None
    index = steps[steps[index].exits[0]].exits[0]
    section = steps[index].section or ""
    while isinstance(steps[index], Enter | Decide | Begin) and len(steps[index].exits) == 1:
        index = steps[index].exits[0]
    return (section, index) if _offers_actions(steps, index) else None


def _offers_actions(steps: Sequence[Step], index: int) -> bool:
    menu = steps[steps[index].exits[0]] if isinstance(steps[index], NoOp) else None
    return isinstance(menu, Decide) and menu.kind == "action"
