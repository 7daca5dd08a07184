"""The LLVM intrinsics that Numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

#: Bytes that one `scan_vector` call examines.
VECTOR_BYTES = 32


def _get_element_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _define_load_word(_: Any, array: Any, index: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _get_element_address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, types.int64), generate_code


def _define_prefetch_element(_: Any, array: Any, index: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer_type, int32 = ir.IntType(8).as_pointer(), ir.IntType(32)
        address = builder.bitcast(
            _get_element_address(context, builder, signature, arguments), pointer_type
        )
        function_type = ir.FunctionType(ir.VoidType(), [pointer_type, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer_type], function_type)
        # Read access, all cache levels, data cache.
        builder.call(function, [address, int32(0), int32(3), int32(1)])

    return types.void(array, types.int64), generate_code


def _define_scan_vector(
    _: object, text: Any, read_offset: Any, stop_bytes: Any, output: Any, write_offset: Any
) -> tuple[Any, Any]:
    """Count the bytes before the first stop byte in the VECTOR_BYTES bytes at `read_offset`.

    `stop_bytes` is packed by `wikitext.markup.scanning.pack_stop_bytes`. Unless `output` is None,
    the entire vector is copied to `output[write_offset:]`. The caller checks the bounds.
    """

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int8, int32, int64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
        vector_type, mask_type = ir.VectorType(int8, VECTOR_BYTES), ir.IntType(VECTOR_BYTES)

        def get_vector_address(argument_index: int) -> Any:
            array = context.make_array(signature.args[argument_index])(
                context, builder, arguments[argument_index]
            )
            return builder.bitcast(
                builder.gep(array.data, [arguments[argument_index + 1]]), vector_type.as_pointer()
            )

        def extract_stop_field(shift: int, mask: int) -> Any:
            return builder.and_(builder.lshr(arguments[2], int64(shift)), int64(mask))

        def compare_lanes(operator: str, value: Any) -> Any:
            first_lane = builder.insert_element(
                vector_type(None), builder.trunc(value, int8), int32(0)
            )
            broadcast = builder.shuffle_vector(
                first_lane, first_lane, ir.VectorType(int32, VECTOR_BYTES)(None)
            )
            return builder.bitcast(builder.icmp_unsigned(operator, loaded, broadcast), mask_type)

        loaded = builder.load(get_vector_address(0), align=1)
        if output != types.none:
            builder.store(loaded, get_vector_address(3), align=1)
        spaces = builder.mul(
            compare_lanes("==", int64(ord(" "))),
            builder.trunc(extract_stop_field(62, 1), mask_type),
        )
        matches = builder.or_(
            compare_lanes("<", extract_stop_field(56, 63)),
            builder.and_(spaces, builder.ashr(spaces, mask_type(1))),
        )
        for byte_index in range(7):
            matches = builder.or_(
                matches, compare_lanes("==", extract_stop_field(8 * byte_index, 255))
            )
        return builder.zext(builder.cttz(matches, ir.IntType(1)(0)), int64)

    return types.int64(text, types.int64, types.int64, output, types.int64), generate_code


#: `load_word(data, offset)` reads eight bytes as one little-endian uint64.
load_word = intrinsic(_define_load_word)
#: `prefetch_element(array, index)` starts to fetch an element into the cache. Any index is safe.
prefetch_element = intrinsic(_define_prefetch_element)
#: `scan_vector(text, read_offset, stop_bytes, output, write_offset)`: see `_define_scan_vector`.
scan_vector = intrinsic(_define_scan_vector)
