"""Two loops over runs of floats, eight at a time, for kernels to call.

Runs are short. A loop that the compiler vectorises by itself spends more on checks and left-overs than on the run.
Places count the cells of the whole array, whatever its shape.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_emitted: Callable[[Callable[..., Any]], Callable[..., None]] = intrinsic
_LANES = 8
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
    for width in (4, 2, 1):
        share = builder.and_(length, _INDEX(width))
        with builder.if_then(builder.icmp_unsigned("!=", share, _INDEX(0))):
            emit(_Lanes(builder, width, done))
        done = builder.add(done, share)


def _places(context: Any, builder: Any, kind: Any, array: Any, *places: Any) -> list[Any]:
    data = context.make_array(kind)(context, builder, array).data
    return [builder.gep(data, [place]) for place in places]


@_emitted
def add_run(
    typing: Any, rows: Any, to: Any, start: Any, weights: Any, at: Any, scale: Any, length: Any, adds: Any
) -> Any:
    """rows[to:] = scale * weights[at:] * rows[start:], or with `adds` that much more."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        out, source = _places(context, builder, rows, *values[:3])
        [factors] = _places(context, builder, weights, *values[3:5])

        def product(lanes: _Lanes) -> Any:
            return builder.fmul(lanes.times(lanes.load(factors), values[5]), lanes.load(source))

        with builder.if_else(values[7]) as (adding, setting):
            with adding:
                _along(builder, values[6], lambda by: by.store(out, builder.fadd(by.load(out), product(by))))
            with setting:
                _along(builder, values[6], lambda by: by.store(out, product(by)))

    whole = types.int64
    return types.void(rows, whole, whole, weights, whole, types.float64, whole, types.boolean), generate


@_emitted
def lift_run(typing: Any, rows: Any, to: Any, start: Any, length: Any) -> Any:
    """rows[to:] = the greater of itself and rows[start:]."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        out, source = _places(context, builder, rows, *values[:3])

        def lift(lanes: _Lanes) -> None:
            old, new = lanes.load(out), lanes.load(source)
            lanes.store(out, builder.select(builder.fcmp_ordered(">", old, new), old, new))

        _along(builder, values[3], lift)

    return types.void(rows, types.int64, types.int64, types.int64), generate
