"""The hopeful reading: the reader decides every unknown, and a step marks each thing that a play assumes."""

from gamebook.model import expressions as e
from gamebook.model.statements import Todo
from gamebook.model.wording import unknowns_text
from gamebook.rules.assembler import Assembler
from gamebook.rules.script import NOTHING, Script, begin, computable, decide, jump, sequence, sourced, when
from gamebook.rules.steps import Begin, Option, Program


def assumptions(program: Program) -> dict[int, str]:
    """The steps at which a play meets a todo or relies on an unknown, with the words of each."""
    steps = enumerate(program.steps)
    return {i: step.source.note for i, step in steps if isinstance(step, Begin) and isinstance(step.source, Todo)}


def assuming(condition: e.Expr | None) -> Script:
    """Marks the unknowns of a condition that is taken to hold, unless it holds whatever they are."""
    if not condition or not e.unknowns(condition):
        return NOTHING
    return when(e.surely(condition), NOTHING, _marks(condition))


def evaluable(condition: e.Expr) -> Script:
    """Like `computable`, for a condition that may hold unknowns."""
    return sequence(*map(computable, dict.fromkeys((e.possibly(condition), e.surely(condition)))))


def either_way(condition: e.Expr, yes: Script, no: Script) -> Script:
    """Like `when`, but the reader decides if it hangs on an unknown."""
    if not e.unknowns(condition):
        return sequence(computable(condition), when(condition, yes, no))

    def emit(out: Assembler, then: int) -> int:
        holds, fails = jump(yes(out, then)), jump(no(out, then))
        options = [
            (Option(f"{answer}: {unknowns_text(condition)}"), sequence(_marks(condition), onward))
            for answer, onward in (("No", fails), ("Yes", holds))
        ]
        undecided = when(e.possibly(condition), decide("unknown", *options), fails)
        return sequence(evaluable(condition), when(e.surely(condition), holds, undecided))(out, then)

    return emit


def _marks(condition: e.Expr) -> Script:
    return sequence(*[sourced(Todo(words), begin) for words in e.unknowns(condition)])
