"""Decorators that compile functions with Numba.

In hot loops, indices are cast with `uint64`, which skips Numba's negative-index check.
"""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

from numba import njit
from numba.extending import register_jitable

from tokenmill.utils import intrinsics

# Numba has no documented option that turns off reference counting. Without `_nrt`, it counts the
# array arguments of each subroutine call, which doubles the time of the wikitext kernels.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}


def compile_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It must not allocate.

    Numba invalidates its cache only when the kernel's own file changes. The kernel's name therefore
    includes a checksum of the files that define its subroutines, of this file and of the
    intrinsics.
    """
    global_functions = (
        value for value in function.__globals__.values() if type(value) is FunctionType
    )
    source_paths = {
        value.__code__.co_filename
        for value in global_functions
        if value.__module__.startswith("tokenmill")
    }
    source_paths |= {__file__, intrinsics.__file__}
    function.__qualname__ += f"_{sum(map(_compute_checksum, source_paths)):x}"
    return cast(Function, njit(**_OPTIONS, cache=True)(function))


def compile_subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that kernels call, once for all constant arguments."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def compile_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a subroutine inline in each caller, specialised to the caller's constants."""
    return cast(Function, register_jitable(**_OPTIONS, forceinline=True)(function))


@cache
def _compute_checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())
