"""Sets of inventories (masks of held flags) as binary decision diagrams, or BDDs (Bryant, 1986)."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from operator import methodcaller

from oxidd.bdd import BDDFunction as FlagSet
from oxidd.bdd import BDDManager
from oxidd.util import BooleanOperator, DDMemoryError

from gamebook.engine.budget import Budget, BudgetExhausted
from gamebook.model import expressions as e
from gamebook.rules.steps import Program

__all__ = ["FlagSet", "FlagSets", "bits", "charge", "within_memory"]

_NODES = 1 << 22
_CACHE = 1 << 20
_MOST_VALUES = 100_000


@cache
def _manager() -> BDDManager:
    # Its one worker thread would otherwise reserve a gigabyte, which a cap on memory can refuse.
    os.environ.setdefault("OXIDD_STACK_SIZE", str(1 << 25))
    return BDDManager(_NODES, _CACHE, 1)


@contextmanager
def within_memory() -> Iterator[None]:
    """Raise BudgetExhausted if the BDDs outgrow their node table inside the block."""
    if _manager().approx_num_inner_nodes() > _NODES // 16:
        _manager().gc()
    try:
        yield
    except DDMemoryError:
        raise BudgetExhausted from None


def charge(budget: Budget, some: FlagSet, weight: int = 1) -> None:
    """Charge the budget for `weight` operations on a BDD. Counting its nodes is slow, so that is only sampled."""
    budget.spend(1 if budget.left % 16 else 1 + some.node_count() * weight // 16)


def bits(mask: int) -> Iterator[int]:
    """Each set bit, as a mask."""
    while mask:
        yield mask & -mask
        mask &= mask - 1


class FlagSets:
    """Builds and transforms BDDs with a variable for each flag. `after` is the image, `before` the preimage."""

    def __init__(self, program: Program) -> None:
        self.flags = program.flags
        self._manager = _manager()
        self._manager.add_vars(max(0, len(self.flags) - self._manager.num_vars()))
        self.none, self.all = self._manager.false(), self._manager.true()
        self._cubes: dict[tuple[int, int], FlagSet] = {}
        self._guards: dict[e.Expr, FlagSet] = {}

    def having(self, held: int, lacking: int = 0) -> FlagSet:
        """The cube of the inventories with every flag of `held` and none of `lacking`."""
        if (held, lacking) not in self._cubes:
            cube = self.all
            for bit in reversed(list(bits(held | lacking))):
                cube &= (self._manager.var if bit & held else self._manager.not_var)(bit.bit_length() - 1)
            self._cubes[held, lacking] = cube
        return self._cubes[held, lacking]

    def forget(self, inventories: FlagSet, flags: int) -> FlagSet:
        return inventories.exists(self.having(flags)) if flags else inventories

    def after(self, inventories: FlagSet, gain: int, lose: int) -> FlagSet:
        return self.forget(inventories, gain | lose) & self.having(gain, lose)

    def before(self, inventories: FlagSet, gain: int, lose: int) -> FlagSet:
        """The inventories that gaining and losing these flags turns into one of `inventories`."""
        return self.projection(self.having(gain, lose), gain | lose)(inventories)

    def projection(self, among: FlagSet, flags: int) -> Callable[[FlagSet], FlagSet]:
        """A function that keeps the inventories that are `among` these, and then forgets the flags, in one pass."""
        if not flags:
            return among.__and__
        return methodcaller("apply_exists", BooleanOperator.AND, among, self.having(flags))

    def support(self, inventories: FlagSet) -> int:
        """The flags that decide whether an inventory is one of these, as a mask."""
        mask, seen, pending = 0, {inventories}, [inventories]
        while pending:
            if halves := (node := pending.pop()).cofactors():
                mask |= 1 << (node.node_var() or 0)
                pending += set(halves) - seen
                seen.update(halves)
        return mask

    def contains(self, inventories: FlagSet, flags: int) -> bool:
        while halves := inventories.cofactors():
            inventories = halves[0] if flags >> (inventories.node_var() or 0) & 1 else halves[1]
        return inventories == self.all

    def example(self, inventories: FlagSet) -> int:
        """One of these inventories. There must be one."""
        flags = 0
        while halves := inventories.cofactors():
            is_held = halves[1] == self.none
            flags |= is_held << (inventories.node_var() or 0)
            inventories = halves[not is_held]
        return flags

    def where(self, guard: e.Expr) -> FlagSet:
        """The inventories that satisfy a guard over flags alone."""
        if guard not in self._guards:
            self._guards[guard] = ~self.values(guard, self.all).get(0, self.none)
        return self._guards[guard]

    def values(self, expr: e.Expr, among: FlagSet) -> dict[e.Rational, FlagSet]:
        """Each value that an expression over flags alone has `among` some inventories, with those that give it."""
        if isinstance(expr, e.Number):
            return {expr.value: among}
        if isinstance(expr, e.Flag):
            held = self.having(self.flags[expr.name])
            halves = (1, among & held), (0, held.imp_strict(among))
            return {value: half for value, half in halves if half != self.none}
        parts = [self.values(part, among) for part in e.children(expr)]
        op = expr.op if isinstance(expr, e.Op) else ""
        if op in ("+", "*", "min", "max", "and", "or"):
            values = parts.pop()
            while parts:
                values = self._combine(expr, [parts.pop(), values])
            return values
        return self._combine(expr, parts)

    def _combine(self, expr: e.Expr, parts: list[dict[e.Rational, FlagSet]]) -> dict[e.Rational, FlagSet]:
        cases: list[tuple[tuple[e.Rational, ...], FlagSet]] = [((), self.all)]
        for part in parts:
            if len(cases) * len(part) > _MOST_VALUES:
                raise BudgetExhausted
            cases = [((*args, value), left & right) for args, left in cases for value, right in part.items()]
        values: dict[e.Rational, FlagSet] = {}
        for args, inventories in cases:
            if inventories != self.none:
                if isinstance(expr, e.Op):
                    # A division by zero is never asked for its value: the rules test for it first.
                    value = 0 if (expr.op, args) == ("inv", (0,)) else e.OPERATIONS[expr.op](*args)
                else:
                    assert isinstance(expr, e.Lookup)
                    value = expr.table[int(args[0]) % len(expr.table)]  # nor is a cell that the table lacks
                values[value] = values.get(value, self.none) | inventories
        return values
