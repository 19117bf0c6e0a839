"""Hand-vectorised (SIMD) arithmetic on runs of floats, for kernels to call. Indices are into the flattened array.

Runs are short. A loop that the compiler vectorises by itself spends more on checks and left-overs than on the run.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gamebook.engine.odds.grid.cells import EVEN

_emitted: Callable[[Callable[..., Any]], Callable[..., None]] = intrinsic
SET, ADD, MAX = range(3)
_LANES = 32
_FLOAT, _INDEX = ir.DoubleType(), ir.IntType(64)


class _Lanes:
    """Emits arithmetic on so many floats at once."""

    def __init__(self, builder: Any, width: int, offset: Any) -> None:
        self.builder, self.width, self.offset, self.type = builder, width, offset, ir.VectorType(_FLOAT, width)

    def _at(self, first: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(first, [self.offset]), self.type.as_pointer())

    def load(self, first: Any) -> Any:
        return self.builder.load(self._at(first), align=8)

    def store(self, first: Any, value: Any) -> None:
        self.builder.store(value, self._at(first), align=8)

    def times(self, value: Any, scale: Any) -> Any:
        one = self.builder.insert_element(self.type(ir.Undefined), scale, _INDEX(0))
        spread = self.builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), self.width)(None))
        return self.builder.fmul(value, spread)


def _along(builder: Any, length: Any, emit: Callable[[_Lanes], None]) -> None:
    done = builder.and_(length, _INDEX(-_LANES))
    with cgutils.for_range_slice(builder, _INDEX(0), done, _INDEX(_LANES)) as (offset, _):
        emit(_Lanes(builder, _LANES, offset))
    for width in (16, 8, 4, 2, 1):
        share = builder.and_(length, _INDEX(width))
        with builder.if_then(builder.icmp_unsigned("!=", share, _INDEX(0))):
            emit(_Lanes(builder, width, done))
        done = builder.add(done, share)


@_emitted
def combine(
    typing: Any, how: Any, rows: Any, to: Any, start: Any, length: Any, weights: Any, at: Any, scale: Any
) -> Any:
    """SET, ADD or MAX `scale * weights[at:] * rows[start:]` into `rows[to:]`, for `length` cells. `at` may be EVEN."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        how, cells, to, start, length, factors, at, scale = values
        cells, factors = (
            context.make_array(kind)(context, builder, its).data for kind, its in ((rows, cells), (weights, factors))
        )
        out, source, factors = builder.gep(cells, [to]), builder.gep(cells, [start]), builder.gep(factors, [at])

        def emit(way: int, is_even: bool, lanes: _Lanes) -> None:
            new = lanes.times(lanes.load(source), scale)
            new = new if is_even else builder.fmul(new, lanes.load(factors))
            if way == ADD:
                new = builder.fadd(lanes.load(out), new)
            elif way == MAX:
                new = builder.select(builder.fcmp_ordered(">", old := lanes.load(out), new), old, new)
            lanes.store(out, new)

        for way, is_even in product((SET, ADD, MAX), (True, False)):
            has_weights = builder.icmp_signed("==" if is_even else "!=", at, _INDEX(EVEN))
            with builder.if_then(builder.and_(builder.icmp_signed("==", how, _INDEX(way)), has_weights)):
                _along(builder, length, partial(emit, way, is_even))

    whole = types.int64
    return types.void(whole, rows, whole, whole, whole, weights, whole, types.float64), generate
