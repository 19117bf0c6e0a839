"""The expressions of a program, compiled to Python functions of the flags and the counters."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from gamebook.model import expressions as e
from gamebook.rules.steps import Program

Counters = tuple[e.Rational, ...]
Formula = Callable[[int, Counters], Any]

_INFIX = {"=": "==", **{op: op for op in ("+", "*", "!=", "<", "<=", ">", ">=", "and", "or")}}
_LONGEST_CHAIN = 8  # Python's compiler recurses once for each link of a + b + c + ...


class Formulas:
    """Compiles expressions and finds what they read. A set of variables is a mask: the flags' bits, then the slots'."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.all_flags = (1 << len(program.flags)) - 1
        self.everything = (1 << len(program.flags) + len(program.slots)) - 1
        self._compiled: dict[e.Expr, Formula] = {}
        self._reads: dict[int, tuple[int, e.Expr]] = {}

    def counter_bit(self, slot: int) -> int:
        return 1 << len(self.program.flags) + slot

    def slots_in(self, mask: int) -> list[int]:
        return [slot for slot in range(len(self.program.slots)) if mask & self.counter_bit(slot)]

    def reads(self, expr: e.Expr) -> int:
        if known := self._reads.get(id(expr)):
            return known[0]
        mask = 0
        for node in e.walk(expr):
            if isinstance(node, e.Flag):
                mask |= self.program.flags[node.name]
            elif isinstance(node, e.Count):
                mask |= self.counter_bit(self.program.slots[node.name])
        self._reads[id(expr)] = mask, expr  # holding the expression keeps its id its own
        return mask

    def weaken(self, guard: e.Expr, known: int, wanted: bool = True) -> e.Expr:
        """The guard over the `known` variables alone: true wherever the others could make it true."""
        if not self.reads(guard) & ~known:
            return guard
        if not isinstance(guard, e.Op) or guard.op not in e.LOGIC or not self.reads(guard) & known:
            return e.TRUE if wanted else e.FALSE
        return e.apply(guard.op, *[self.weaken(arg, known, wanted != (guard.op == "not")) for arg in guard.args])

    def compile(self, expr: e.Expr) -> Formula:
        if (formula := self._compiled.get(expr)) is None:
            constants: dict[str, object] = {}
            # The source is made of operators, whole numbers and names of ours: none of a book's text is in it.
            formula = self._compiled[expr] = eval(f"lambda f, c: {self._source(expr, constants)}", constants)
        return formula

    def _source(self, expr: e.Expr, constants: dict[str, object]) -> str:
        def constant(value: object) -> str:
            constants[name := f"k{len(constants)}"] = value
            return name

        match expr:
            case e.Number(value):
                return constant(value) if isinstance(value, Fraction) or abs(value) > 10**9 else f"{value:d}"
            case e.Flag(name):
                return f"(f >> {self.program.flags[name].bit_length() - 1} & 1)"
            case e.Count(name):
                return f"c[{self.program.slots[name]}]"
            case e.Lookup(table, index):
                return f"{constant(table)}[{constant(int)}({self._source(index, constants)})]"
        assert isinstance(expr, e.Op)
        args = [self._source(arg, constants) for arg in expr.args]
        if expr.op in ("and", "or") or (expr.op in _INFIX and len(args) <= _LONGEST_CHAIN):
            return "(" + f" {_INFIX[expr.op]} ".join(args) + ")"
        if expr.op in ("min", "max") and len(args) > 1:
            return f"{expr.op}({', '.join(args)})"
        return f"{constant(e.OPERATIONS[expr.op])}({', '.join(args)})"
