"""The functions and methods whose values are known."""

from collections.abc import Sequence
from functools import reduce

from gamebook.formats.script.values import (
    Collection,
    Constant,
    Operation,
    Operator,
    PassageName,
    RandomNumber,
    RandomPick,
    Value,
    Variable,
    Visits,
)

_MATH: dict[str, Operator] = {"Math.abs": "abs", "Math.floor": "floor", "Math.ceil": "ceil", "Math.round": "round"}
LOOKUPS: dict[str, Value] = {
    "true": Constant(True),
    "false": Constant(False),
    "null": Constant(None),
    "undefined": Constant(None),
    **dict.fromkeys(("State.passage", "State.active.title", "state.active.title", "passage.name"), PassageName()),
    "passage.visits": Visits(None),
    "random.coinFlip": RandomPick((Constant(True), Constant(False))),
    **{f"random.d{n}": RandomNumber(Constant(1), Constant(n)) for n in (4, 5, 6, 8, 10, 12, 20, 25, 50, 100)},
}


def operation(operator: Operator, *operands: Value) -> Value:
    return Operation(operator, operands)


def joined(operator: Operator, values: Sequence[Value]) -> Value:
    """The values under an associative operator, as a balanced tree. Of none, `and` holds and `or` does not."""
    if len(values) <= 2:
        return reduce(lambda a, b: operation(operator, a, b), values) if values else Constant(operator == "and")
    half = len(values) // 2
    return operation(operator, joined(operator, values[:half]), joined(operator, values[half:]))


def spread(values: Sequence[Value]) -> tuple[Value, ...]:
    return tuple(item for value in values for item in (value.items if isinstance(value, Collection) else (value,)))


def function_value(name: str, given: Sequence[Value], holders: set[str]) -> Value | None:
    items = spread(given)
    if any(isinstance(item, Variable) and item.name in holders for item in items):
        return None
    match name, given:
        case "passage", []:
            return PassageName()
        case "previous", []:
            return PassageName(is_previous=True)
        case "visited", _:
            return joined("min", [Visits(item) for item in items] or [Visits(None)])
        case "hasVisited" | "State.hasPlayed" | "trail.includes", [_, *_]:
            return joined("and", [operation(">", Visits(item), Constant(0)) for item in items])
        case "either", _ if items:
            return RandomPick(items)
        case "random", [high]:
            return RandomNumber(Constant(0), high)
        case "random", [low, high]:
            return RandomNumber(low, high)
        case "Math.min" | "Math.max", [_, *_]:
            return joined("min" if name == "Math.min" else "max", given)
        case "Math.clamp", [number, low, high]:
            return operation("min", operation("max", number, low), high)
        case _, [number] if name in _MATH:
            return operation(_MATH[name], number)
    return None


def method_value(owner: Value, name: str, given: Sequence[Value]) -> Value | None:
    match name, given:
        case "includes" | "contains", [item]:
            return operation("contains", owner, item)
        case "includesAll" | "containsAll" | "includesAny" | "containsAny", [_, *_]:
            tests = [operation("contains", owner, item) for item in spread(given)]
            return joined("and" if name.endswith("All") else "or", tests)
        case "random", [] if isinstance(owner, Collection) and owner.items:
            return RandomPick(owner.items)
        case "clamp", [low, high]:
            return operation("min", operation("max", owner, low), high)
    return None
