"""What can be checked of the kernels without a GPU: interpretation and compilation."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch

triton = pytest.importorskip("triton")
kernels = pytest.importorskip("tokenmill.embedding.kernels")

pytestmark = pytest.mark.slow


@pytest.mark.skipif(torch.cuda.is_available(), reason="test_kernels.py runs on the GPU instead")
def test_kernels_match_eager_under_the_interpreter():
    """Triton reads TRITON_INTERPRET when it is imported, so this needs a new process."""
    path = Path(__file__).with_name("test_kernels.py")
    completed = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", path],
        env=os.environ | {"TRITON_INTERPRET": "1"},
        capture_output=True,
        text=True,
    )
    assert completed.returncode == 0, completed.stdout + completed.stderr


def compile_kernel(kernel, capability, pointer_types, constants, **options):
    """Return the PTX of `kernel`, for aligned pointers and sizes that are multiples of 16."""
    signature = {
        name: "constexpr" if name in constants else pointer_types.get(name, "i32")
        for name in kernel.arg_names
    }
    attributes = {
        (index,): [["tt.divisibility", 16]]
        for index, name in enumerate(kernel.arg_names)
        if name not in constants
    }
    source = triton.compiler.ASTSource(kernel, signature, constants, attributes)
    target = triton.backends.compiler.GPUTarget("cuda", capability, 32)
    compiled = triton.compile(source, target, options)
    assert compiled.asm["cubin"]
    assert f".target sm_{capability}" in compiled.asm["ptx"]
    return compiled.asm["ptx"]


@pytest.mark.parametrize("capability", [80, 90])
@pytest.mark.parametrize(("dtype", "element_bytes"), [("fp32", 4), ("bf16", 2), ("fp16", 2)])
def test_kernels_compile_with_vector_loads_and_no_atomics(capability, dtype, element_bytes):
    pointer_types = {
        **dict.fromkeys(["table", "positions", "output", "gradient"], f"*{dtype}"),
        **dict.fromkeys(["ids", "order", "run_offsets"], "*i64"),
        "sorted_ids": "*i32",
        "chunk_sums": "*fp32",
    }
    forward_constants = {
        "BLOCK_TOKENS": kernels.FORWARD_TOKENS,
        "BLOCK_COLUMNS": kernels.FORWARD_BYTES // element_bytes,
    }
    backward_constants = {
        "CHUNK_ROWS": kernels.CHUNK_ROWS,
        "BLOCK_ROWS": kernels.BACKWARD_ROWS,
        "BLOCK_COLUMNS": kernels.BACKWARD_BYTES // element_bytes,
    }
    forward = compile_kernel(
        *(kernels.embed_kernel, capability, pointer_types, forward_constants),
        num_warps=kernels.FORWARD_WARPS,
        debug=True,
    )
    backward = [
        compile_kernel(
            kernel, capability, pointer_types, backward_constants, num_warps=kernels.BACKWARD_WARPS
        )
        for kernel in (kernels.sum_chunks_kernel, kernels.sum_runs_kernel)
    ]
    assert "__assertfail" in forward
    for ptx in (forward, *backward):
        assert re.search(r"ld\.global\S*\.v4\.b32", ptx)
        assert not re.search(r"\b(atom|red)\.", ptx)
