"""Hand-vectorised (SIMD) arithmetic on runs of floats, for kernels to call. Indices are into the flattened array.

Runs are short. A loop that the compiler vectorises by itself spends more on checks and left-overs than on the run.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gamebook.engine.odds.grid.forms import EVEN

_emitted: Callable[[Callable[..., Any]], Callable[..., None]] = intrinsic
_cgutils: Any = cgutils
_types: Any = types
_LANES = 16
_FLOAT, _INDEX = ir.DoubleType(), ir.IntType(64)


class _Run(NamedTuple):
    """The values that stand for `scale * weights[:] * cells[:]`. With no weights, all are 1."""

    cells: Any
    scale: Any
    weights: Any = None


class _Lanes:
    """Emits arithmetic on so many floats at once."""

    def __init__(self, builder: Any, width: int, offset: Any) -> None:
        self.builder, self.width, self.offset, self.type = builder, width, offset, ir.VectorType(_FLOAT, width)

    def _at(self, first: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(first, [self.offset]), self.type.as_pointer())

    def load(self, run: _Run) -> Any:
        builder = self.builder
        one = builder.insert_element(self.type(ir.Undefined), run.scale, _INDEX(0))
        scale = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), self.width)(None))
        value = builder.fmul(builder.load(self._at(run.cells), align=8), scale)
        return value if run.weights is None else builder.fmul(value, builder.load(self._at(run.weights), align=8))

    def store(self, first: Any, value: Any) -> None:
        self.builder.store(value, self._at(first), align=8)


def _along(builder: Any, length: Any, emit: Callable[[_Lanes], None]) -> None:
    done = builder.and_(length, _INDEX(-_LANES))
    with cgutils.for_range_slice(builder, _INDEX(0), done, _INDEX(_LANES)) as (offset, _):
        emit(_Lanes(builder, _LANES, offset))
    for width in (8, 4, 2, 1):
        share = builder.and_(length, _INDEX(width))
        with builder.if_then(builder.icmp_unsigned("!=", share, _INDEX(0))):
            emit(_Lanes(builder, width, done))
        done = builder.add(done, share)


def _either(builder: Any, condition: Any) -> Any:
    """Yields True and then False, each while code is emitted for that case."""
    with builder.if_else(condition) as cases:
        for holds, case in zip((True, False), cases, strict=True):
            with case:
                yield holds


@_emitted
def combine(typing: Any, is_max: Any, rows: Any, weights: Any, to: Any, length: Any, a: Any, b: Any, c: Any) -> Any:
    """Set `length` cells from `rows[to]` on to `max(a, b + c)`, or else to `a + (b + c)`.

    Each of the three is a start in `rows`, a start in `weights` or EVEN, and a scale. `a` is taken to be EVEN.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cells, factors = (
            context.make_array(kind)(context, builder, its).data
            for kind, its in zip((rows, weights), values[1:3], strict=True)
        )
        out, operands = builder.gep(cells, [values[3]]), [_cgutils.unpack_tuple(builder, its) for its in values[5:]]

        def emit(is_max: bool, runs: list[_Run], lanes: _Lanes) -> None:
            first, *others = map(lanes.load, runs)
            total = builder.fadd(*others)
            if is_max:
                lanes.store(out, builder.select(builder.fcmp_ordered(">", first, total), first, total))
            else:
                lanes.store(out, builder.fadd(first, total))

        def specialise(runs: list[_Run]) -> None:
            if len(runs) == len(operands):
                for holds in _either(builder, values[0]):
                    _along(builder, values[4], partial(emit, holds, runs))
                return
            start, at, scale = operands[len(runs)]
            run = _Run(builder.gep(cells, [start]), scale)
            for is_even in _either(builder, builder.icmp_signed("==", at, _INDEX(EVEN))) if runs else [True]:
                specialise([*runs, run if is_even else run._replace(weights=builder.gep(factors, [at]))])

        specialise([])

    whole = types.int64
    operand = _types.Tuple((whole, whole, types.float64))
    return types.void(types.boolean, rows, weights, whole, whole, operand, operand, operand), generate
