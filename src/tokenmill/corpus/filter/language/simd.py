"""The inner loop of n-gram scoring as an LLVM intrinsic, because Numba does not vectorize it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

#: The columns of a weight matrix. One row of int8 is one AVX2 vector.
COLUMN_COUNT = 32


def _add_word_scores(
    _: object, weights: Any, buckets: Any, count: Any, limit: Any, factor: Any, totals: Any
) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        int8s, int16s, int32s, int64s = (
            ir.VectorType(ir.IntType(bits), COLUMN_COUNT) for bits in (8, 16, 32, 64)
        )

        def get_data(position: int) -> Any:
            array_type = signature.args[position]
            return context.make_array(array_type)(context, builder, arguments[position]).data

        def broadcast(position: int) -> Any:
            value = builder.trunc(arguments[position], int16s.element)
            vector = builder.insert_element(int16s(None), value, int32s.element(0))
            return builder.shuffle_vector(vector, vector, int32s(None))

        rows = builder.bitcast(get_data(0), int8s.as_pointer())
        accumulator = cgutils.alloca_once_value(builder, int16s(None))
        with cgutils.for_range(builder, arguments[2]) as loop:
            bucket = builder.load(builder.gep(get_data(1), [loop.index]))
            row = builder.sext(builder.load(builder.gep(rows, [bucket]), align=1), int16s)
            builder.store(builder.add(builder.load(accumulator), row), accumulator)
        scores = builder.load(accumulator)
        for relation, bound in [(">", broadcast(3)), ("<", builder.neg(broadcast(3)))]:
            scores = builder.select(builder.icmp_signed(relation, scores, bound), bound, scores)
        scores = builder.sext(builder.mul(scores, broadcast(4)), int64s)
        output = builder.bitcast(get_data(5), int64s.as_pointer())
        builder.store(builder.add(builder.load(output, align=8), scores), output, align=8)

    return types.void(weights, buckets, *[types.int64] * 3, totals), generate


#: `totals[:COLUMN_COUNT] += factor * weights[buckets[:count]].sum(axis=0).clip(-limit, limit)`,
#: for contiguous int8 `weights`, uint32 `buckets` and int64 `totals`.
add_word_scores = intrinsic(_add_word_scores)
