"""Runs a plug-in's rules so that a slip in them is an error that names them, and never a wrong answer."""

from collections.abc import Callable, Sequence

from gamebook.model.book import fault
from gamebook.model.expressions import Dice, Expr, walk
from gamebook.rules.assembler import Assembler
from gamebook.rules.combat import is_roll
from gamebook.rules.registry import RULE_SETS
from gamebook.rules.ruleset import Fighter, RuleSet
from gamebook.rules.script import Script
from gamebook.rules.steps import Assign, Throw, is_private
from gamebook.support.errors import GamebookError
from gamebook.support.registry import OURS, cause


def scripted(
    rules: RuleSet, part: Callable[[Sequence[Fighter], Expr], Script], foes: Sequence[Fighter], bonus: Expr
) -> Script:
    """`part` is the rules' round, or their escape."""
    if RULE_SETS.origins[rules.name] == OURS:
        return part(foes, bonus)

    def emit(out: Assembler, then: int) -> int:
        known, slots = len(out.steps), len(out.slots)
        try:
            if not callable(script := part(foes, bonus)):
                raise GamebookError(f"they give {script!r} where they should return what happens")
            first = script(out, then)
            _inspect(out, known, dict(list(out.slots.items())[slots:]))
        except Exception as error:
            whose = f"the {rules.name} rules, from {RULE_SETS.origins[rules.name]},"
            raise fault(out.book, out.source, f"{whose} fail in this fight: {cause(error)}") from error
        return first

    return emit


def _inspect(out: Assembler, known: int, fresh: dict[str, int]) -> None:
    """Looks at the steps after the `known` ones, and at the counters that they are the first to use."""
    counters = {counter.name for counter in out.book.counters}
    for name in fresh:
        if not is_private(name) and name not in counters:
            raise GamebookError(f"the hero has no {name}")
    if any(isinstance(node, Dice) for step in out.steps[known:] for guard in step.guards for node in walk(guard)):
        raise GamebookError("a condition holds dice; throw them with roll(), and test rolled()")
    thrown = {step.slot for step in out.steps[known:] if isinstance(step, Assign | Throw)}
    for name, slot in fresh.items():
        if is_roll(name) and slot not in thrown:
            raise GamebookError(f"rolled({name.strip()!r}) has no roll of that name")
