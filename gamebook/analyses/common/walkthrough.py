"""A play, told section by section as a reader would follow it."""

from dataclasses import dataclass, field
from itertools import pairwise

from gamebook.analyses.common.picks import number_picked
from gamebook.engine.machine import SearchNode
from gamebook.model import expressions as e
from gamebook.model import statements as s
from gamebook.model.book import Book, Counter
from gamebook.model.hiding import shown
from gamebook.model.wording import plain_text
from gamebook.rules.registry import stat_names
from gamebook.rules.steps import Begin, Branch, Contest, Decide, Enter, Mark, Program, Step, Throw


@dataclass
class RouteStep:
    """One visit to a section. The set-up is told the same way, with no section.

    `choice` is the way out, and `condition` what opens it. `needs` is what the reader must have here, `dice` what
    they must roll, and `does` what else they decide. `needed_at` says where each thing gained here will be needed.
    `assumes` has the words of the todos that the visit meets, and of the unknowns that it relies on.
    """

    section: str | None
    choice: str | None = None
    condition: str = ""
    gains: list[str] = field(default_factory=list)
    loses: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    fights: list[str] = field(default_factory=list)
    dice: list[str] = field(default_factory=list)
    does: list[str] = field(default_factory=list)
    needed_at: dict[str, list[str]] = field(default_factory=dict)
    assumes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Assumption:
    """A todo that a route meets, or an unknown that it relies on. `section` is None in the set-up."""

    section: str | None
    words: str


def assumed(program: Program, play: SearchNode) -> list[Assumption]:
    """What a play assumes, each thing once, in the order in which it is met."""
    visits = walkthrough(program, play)
    return list(dict.fromkeys(Assumption(visit.section, words) for visit in visits for words in visit.assumes))


def sections_of(program: Program, play: SearchNode) -> list[str]:
    steps = (program.steps[at.step] for at in play.from_start())
    return [step.section for step in steps if isinstance(step, Enter) and step.section is not None]


def walkthrough(program: Program, play: SearchNode) -> list[RouteStep]:
    """The set-up, then each visit."""
    visits = [RouteStep(None)]
    found_in: dict[str, RouteStep] = {}
    for at, after in pairwise(play.from_start()):
        step, visit = program.steps[at.step], visits[-1]
        if isinstance(step, Enter):
            visits.append(RouteStep(step.section))
        elif isinstance(step, Mark):
            gains = program.flag_names(after.flags & ~at.flags)
            visit.gains += gains
            visit.loses += program.flag_names(at.flags & ~after.flags)
            found_in |= dict.fromkeys(gains, visit)
        elif isinstance(step, Throw | Contest):
            visit.dice += _dice(program, step, after.edge)
        else:
            _note_decision(program.book, visit, step, after.edge)
        for name in _needs(program, step, after.edge, at.flags):
            if name not in visit.needs:
                visit.needs.append(name)
                if name in found_in and visit.section is not None:
                    found_in[name].needed_at.setdefault(name, []).append(visit.section)
    return visits


def _note_decision(book: Book, visit: RouteStep, step: Step, way: int) -> None:
    match step, step.source:
        case Begin(), s.Fight(foes):
            visit.fights.append(" and ".join(foe.name for foe in foes))
        case Begin(), s.Todo(words) if words not in visit.assumes:
            visit.assumes.append(words)
        case Begin(), s.Goto(target):
            visit.choice = f"Go to {target}"
        case Begin(), s.Choice(condition=e.Expr() as condition, scene="") if not e.unknowns(condition):
            visit.condition = plain_text(told) if (told := shown(book, condition)) else ""
        case Decide(kind="choice", options=options), _ if s.scene_of(options[way].source or s.Written()):
            visit.does.append(options[way].label)
        case Decide(kind="choice", options=options), _:
            visit.choice = options[way].label
        case Decide(kind="escape", options=options), _ if way:
            visit.choice = options[way].label
        case Decide(kind="action" | "may" | "luck", options=options), _ if way:
            visit.does.append(options[way].label)


def _dice(program: Program, step: Throw | Contest, way: int) -> list[str]:
    """What the dice must do. The rounds of a fight are left out: the reader need only come through it."""
    match step, step.source:
        case Contest(), s.Test(e.Count(name) | e.Param(name)):
            if name.casefold() == "luck":
                return ["be unlucky" if way else "be lucky"]
            return [f"{'fail' if way else 'pass'} the {name} test"]
        case Throw(count=count, sides=sides) as step, s.Roll() | s.Change() | Counter() as source:
            name = source.counter.name if isinstance(source, s.Change) else getattr(source, "name", "")
            if (picked := number_picked(program, step, way, count)) is None:
                throw = f"roll {way} on {plain_text(e.Dice(count, sides))}"
            else:
                throw = f"pick {picked}" if count == 1 else f"pick {count} numbers that total {picked}"
            return [throw + (f" for {name}" if name and program.shows(name) else "")]
    return []


def _needs(program: Program, step: Step, way: int, flags: int) -> list[str]:
    """What opened the way taken, where that way decides more than a number on the sheet."""
    if isinstance(step, Branch) and isinstance(step.source, s.If):
        if not any(isinstance(part, s.Jump | s.Gain | s.Choose) for part in s.nested([step.source])):
            return []
    elif not (isinstance(step, Decide) and step.kind in ("choice", "may", "action")):
        return []
    guard = step.guards[way]
    held = [name for name in e.asked_flags(guard) if flags & program.flags[name]]
    counters = [node.name for node in e.walk(guard) if isinstance(node, e.Count)] if isinstance(step, Decide) else []
    return [name for name in (*held, *counters) if program.shows(name) and name not in stat_names(program.book)]
