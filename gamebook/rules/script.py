"""The words that rules are written in. A script says what happens; given what follows, it adds its steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gamebook.model import expressions as e
from gamebook.model.book import Counter
from gamebook.model.expressions import FALSE, TRUE, Expr, Operand, apply
from gamebook.model.names import fold
from gamebook.model.statements import Written
from gamebook.rules import steps
from gamebook.rules.assembler import Assembler, initial_of, word
from gamebook.rules.steps import Option, Side, private
from gamebook.support import limits

# Takes the index of the step that follows, and returns the index of its own first step.
Script = Callable[[Assembler, int], int]
_FEW_THROWS = 3


def _nothing(out: Assembler, then: int) -> int:
    return then


NOTHING: Script = _nothing


def sequence(*scripts: Script) -> Script:
    backwards = [script for script in scripts[::-1] if script is not NOTHING]
    if len(backwards) < 2:
        return backwards[0] if backwards else NOTHING

    def emit(out: Assembler, then: int) -> int:
        for script in backwards:
            then = script(out, then)
        return then

    return emit


def jump(step: int) -> Script:
    return lambda out, then: step


def stop(outcome: str, label: str = "") -> Script:
    return lambda out, then: out.add(steps.Stop((), outcome, label))


def die(out: Assembler, then: int) -> int:
    """The hero falls, which in a mock fight only ends the fight."""
    return stop("death")(out, then) if out.fallen is None else out.fallen


def scaled(kind: str, amount: Operand, use: Callable[[Expr], Script]) -> Script:
    """`use` is given the loss, after any multiplying of what the hero "deals" or "takes" in this round."""

    def emit(out: Assembler, then: int) -> int:
        factor, loss = out.factors.get(kind, TRUE), e.as_expr(amount)
        if factor != TRUE:
            loss = loss * factor if out.is_whole(factor) else apply("floor", loss * factor)
        return use(loss)(out, then)

    return emit


def begin(out: Assembler, then: int) -> int:
    return out.add(steps.Begin((then,)))


def sourced(source: Written, script: Script) -> Script:
    def emit(out: Assembler, then: int) -> int:
        outer, out.source = out.source, source
        first = script(out, then)
        out.source = outer
        return first

    return emit


def loop(body: Callable[[Script], Script]) -> Script:
    """`body` is given a script that goes round again."""

    def emit(out: Assembler, then: int) -> int:
        head = out.add(steps.NoOp(()))
        out.steps[head].exits = (body(jump(head))(out, then),)
        return head

    return emit


def when(condition: Expr, yes: Script, no: Script = NOTHING) -> Script:
    def emit(out: Assembler, then: int) -> int:
        holds = out.resolve(condition)
        if isinstance(holds, e.Number):
            return (yes if holds.value else no)(out, then)
        return out.add(steps.Branch((yes(out, then), no(out, then)), (holds, ~holds)))

    return emit


def decide(
    kind: str, *options: tuple[Option, Script], is_optional_help: bool = False, is_finite: bool = False
) -> Script:
    """The reader takes one of the options whose guard holds. One of them always must."""

    def emit(out: Assembler, then: int) -> int:
        resolved = tuple([own.guarded_by(out.resolve(own.guard)) for own, _ in options])
        exits = tuple([script(out, then) for _, script in options])
        return out.add(steps.Decide(exits, kind, resolved, is_optional_help, is_finite))

    return emit


def contest(hero: Side, other: Side, *, won: Script, tied: Script, lost: Script) -> Script:
    def emit(out: Assembler, then: int) -> int:
        firsts = {script: script(out, then) for script in dict.fromkeys((won, tied, lost))}
        sides = [Side(side.name, out.resolve(side.score), side.count, side.sides) for side in (hero, other)]
        return out.add(steps.Contest((firsts[won], firsts[tied], firsts[lost]), *sides))

    return emit


def mark(gain: Sequence[str] = (), lose: Sequence[str] = ()) -> Script:
    def emit(out: Assembler, then: int) -> int:
        gained, lost = (sum({out.flags[name] for name in names}) for names in (gain, lose))
        return out.add(steps.Mark((then,), gained, lost))

    return emit


def assign(counter: e.Count, value: Operand, low_is_good: bool = False) -> Script:
    """Set a counter, with no regard for its limits. The value may hold dice."""
    if not _throws_in(value := e.as_expr(value)):
        return _set(counter, value)
    throws: list[Script] = []

    def thrown(node: Expr) -> Expr:
        if not isinstance(node, e.Dice):
            return node
        sides = e.substitute(node.sides, thrown)
        total = counter if node is value else e.Count(private(f"dice {len(throws)}"))
        throws.append(_throw(total, node.count, sides, low_is_good))
        return total

    def running(node: Expr) -> Expr:
        """A sum of many dice is kept as a running total, for every mix of their faces would be too many states."""
        if not isinstance(node, e.Op) or _throws_in(node) <= _FEW_THROWS:
            return e.substitute(node, thrown)
        if node.op not in ("+", "*", "min", "max"):
            return apply(node.op, *map(running, node.args))
        so_far: list[Expr] = []
        for part in sorted(filter(_throws_in, node.args), key=lambda part: -max(_throws_in(part), _FEW_THROWS)):
            so_far.append(running(part))
            total = e.Count(private(f"dice {len(throws)}"))
            throws.append(_set(total, apply(node.op, *so_far) if len(so_far) > 1 else so_far[0]))
            so_far = [total]
        return apply(node.op, *so_far, *[part for part in node.args if not _throws_in(part)])

    result = running(value)
    return sequence(*throws, NOTHING if isinstance(value, e.Dice) else _set(counter, result))


def _throws_in(expr: Expr) -> int:
    return sum(isinstance(node, e.Dice) for node in e.walk(expr))


def _set(counter: e.Count, value: Expr) -> Script:
    def emit(out: Assembler, then: int) -> int:
        return out.add(steps.Assign((then,), out.slot(counter), out.resolve(value)))

    return sequence(computable(value), emit)


def change(name: str, value: Operand, low_is_good: bool = False) -> Script:
    """Set a counter of the adventure sheet: clamp it, and die of it if it is fatal."""

    def emit(out: Assembler, then: int) -> int:
        counter = out.counters[fold(name)]
        return settle(counter, e.as_expr(value), low_is_good)(out, then)

    return emit


def settle(counter: Counter, value: Expr, low_is_good: bool = False, *, harmless: bool = False) -> Script:
    capped = value if counter.maximum is None else apply("min", value, counter.maximum)
    setting = assign(e.Count(counter.name), apply("max", capped, counter.minimum), low_is_good)
    if harmless or not counter.fatal:
        return setting
    return sequence(setting, when(e.Count(counter.name) > counter.minimum, NOTHING, die))


def declare(counter: Counter) -> Script:
    uncapped = replace(counter, maximum=None) if isinstance(counter.maximum, e.Initial) else counter
    return sequence(settle(uncapped, counter.start), assign(initial_of(counter.name), e.Count(counter.name)))


def set_word(name: str, value: Operand) -> Script:
    """Set a word of the visit, if the section reads it."""

    def emit(out: Assembler, then: int) -> int:
        kept = word(name)
        if kept not in out.words:
            return then
        if isinstance(kept, e.Flag):
            return (mark(gain=[kept.name]) if value else mark(lose=[kept.name]))(out, then)
        if (span := out.words[kept]) is None:
            return assign(kept, value)(out, then)
        capped = apply("min", value, span[1])
        return assign(kept, apply("max", capped, span[0]) if span[0] else capped)(out, then)

    return emit


def count_up(name: str) -> Script:
    """One more of `rounds`, `hits` or `wounds`."""
    return set_word(name, e.Word(name) + 1)


def if_read(name: str, yes: Script, no: Script) -> Script:
    """`yes` in a section that reads this word, else `no`."""
    return lambda out, then: (yes if word(name) in out.words else no)(out, then)


def require(condition: Expr, complaint: str) -> Script:
    """It is a fault in the book if a play gets here and the condition does not hold."""
    return when(condition, NOTHING, stop("fault", complaint))


def require_whole(value: Expr, complaint: str) -> Script:
    check = require(apply("=", value, apply("floor", value)), complaint)
    return lambda out, then: then if out.is_whole(value) else check(out, then)


def computable(expr: Expr) -> Script:
    defined = _defined(expr)
    return NOTHING if defined == TRUE else require(defined, "this divides by zero")


def _defined(expr: Expr) -> Expr:
    if not any(isinstance(node, e.Op) and node.op == "inv" for node in e.walk(expr)):
        return TRUE
    parts = e.children(expr)
    conditions = [_defined(part) for part in parts]
    if isinstance(expr, e.Op) and expr.op == "inv":
        conditions.append(apply("!=", parts[0], FALSE))
    if isinstance(expr, e.Op) and expr.op in ("and", "or"):
        # "x > 0 and 6 / x > 2" never divides by zero: what comes first can settle it.
        settles = [~part if expr.op == "and" else part for part in parts]
        conditions = [apply("or", *settles[:i], c) if c != TRUE else c for i, c in enumerate(conditions)]
    return apply("and", *conditions)


def _throw(counter: e.Count, count: int, sides: Expr, low_is_good: bool) -> Script:
    def emit(out: Assembler, then: int) -> int:
        return out.add(steps.Throw((then,), out.slot(counter), count, out.resolve(sides), low_is_good))

    possible = apply("in", sides, 1, limits.DIE_SIDES)
    complaint = f"a die must have a whole number of sides, from 1 to {limits.DIE_SIDES:,}"
    return sequence(computable(sides), require_whole(sides, complaint), require(possible, complaint), emit)


def test(against: Expr, name: str, passed: Script, failed: Script) -> Script:
    """Passes on 2d6 <= the number. Testing luck costs a point of it."""
    if isinstance(against, e.Count) and fold(against.name) == "luck":
        cost = change(against.name, against - 1)
        passed, failed = sequence(cost, passed), sequence(cost, failed)
    return contest(Side(name, against), Side("", FALSE, 2), won=passed, tied=passed, lost=failed)
