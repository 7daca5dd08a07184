"""The Triton kernels of the input layer, and their launches. All tensors are contiguous.

The work is bound by memory bandwidth. Offsets are int64, so a tensor may exceed 2**31 elements.
After any edit of this file, `backend="auto"` selects torch until `make gpu-check` passes.
"""

import torch
import triton
import triton.language as tl

#: The tile of a forward program: tokens, and bytes of each token's vector. Programs run column
#: block by column block, so the part of the table that they read fits the L2 cache.
FORWARD_TOKENS, FORWARD_BYTES, FORWARD_WARPS = 16, 512, 4
#: The tile that a backward program loads in one iteration.
BACKWARD_ROWS, BACKWARD_BYTES, BACKWARD_WARPS = 8, 512, 1
#: Sorted gradient rows per chunk. It bounds the rows that one program reads.
CHUNK_ROWS = 128


@triton.jit
def embed_kernel(
    ids,
    table,
    positions,
    output,
    token_count,
    window_length,
    vocab_size,
    dimensions,
    BLOCK_TOKENS: tl.constexpr,
    BLOCK_COLUMNS: tl.constexpr,
):
    """output[i] = table[ids[i]] + positions[i % window_length]; `positions` may be None."""
    # The tokens of a tile have one position in consecutive windows, so they share its vector.
    block, position = tl.program_id(0) // window_length, tl.program_id(0) % window_length
    windows = block.to(tl.int64) * BLOCK_TOKENS + tl.arange(0, BLOCK_TOKENS)[:, None]
    tokens = windows * window_length + position
    columns = tl.program_id(1) * BLOCK_COLUMNS + tl.arange(0, BLOCK_COLUMNS)[None, :]
    token_ids = tl.load(ids + tokens, tokens < token_count, other=0).to(tl.int64)
    is_valid = (token_ids >= 0) & (token_ids < vocab_size)
    tl.device_assert(is_valid, "an id is outside the range [0, vocab_size)")
    mask = is_valid & (tokens < token_count) & (columns < dimensions)
    vectors = tl.load(table + token_ids * dimensions + columns, mask)
    if positions is not None:
        offsets = position.to(tl.int64) * dimensions + columns
        addends = tl.load(positions + offsets, columns < dimensions)
        vectors = vectors.to(tl.float32) + addends.to(tl.float32)
    tl.store(output + tokens * dimensions + columns, vectors, mask, cache_modifier=".cs")


@triton.jit
def sum_rows(source, order, start, stop, columns, dimensions, BLOCK_ROWS: tl.constexpr):
    """Return the float32 sum of source[order[start:stop]], or of source[start:stop] if None."""
    total = tl.zeros(columns.shape, tl.float32)
    while start < stop:
        indexes = start + tl.arange(0, BLOCK_ROWS)[:, None]
        rows = indexes if order is None else tl.load(order + indexes, indexes < stop)
        mask = (indexes < stop) & (columns < dimensions)
        tile = tl.load(source + rows * dimensions + columns, mask, other=0.0)
        total += tl.sum(tile.to(tl.float32), axis=0, keep_dims=True)
        start += BLOCK_ROWS
    return total


@triton.jit
def sum_chunks_kernel(
    gradient,
    order,
    sorted_ids,
    chunk_sums,
    dimensions,
    CHUNK_ROWS: tl.constexpr,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_COLUMNS: tl.constexpr,
):
    """Sum each chunk of sorted rows that has a single id. Other rows of `chunk_sums` stay unset."""
    chunk = tl.program_id(0).to(tl.int64)
    columns = tl.program_id(1) * BLOCK_COLUMNS + tl.arange(0, BLOCK_COLUMNS)[None, :]
    start, stop = chunk * CHUNK_ROWS, (chunk + 1) * CHUNK_ROWS
    if tl.load(sorted_ids + start) == tl.load(sorted_ids + stop - 1):
        total = sum_rows(gradient, order, start, stop, columns, dimensions, BLOCK_ROWS)
        tl.store(chunk_sums + chunk * dimensions + columns, total, columns < dimensions)


@triton.jit
def sum_runs_kernel(
    gradient,
    order,
    run_offsets,
    chunk_sums,
    output,
    dimensions,
    CHUNK_ROWS: tl.constexpr,
    BLOCK_ROWS: tl.constexpr,
    BLOCK_COLUMNS: tl.constexpr,
):
    """Sum the run of one id: the rows before its whole chunks, those chunks, and the rows after."""
    token_id = tl.program_id(0).to(tl.int64)
    columns = tl.program_id(1) * BLOCK_COLUMNS + tl.arange(0, BLOCK_COLUMNS)[None, :]
    start, stop = tl.load(run_offsets + token_id), tl.load(run_offsets + token_id + 1)
    total = tl.full(columns.shape, 0, tl.float32)
    if start < stop:
        start_chunk, stop_chunk = (start + CHUNK_ROWS - 1) // CHUNK_ROWS, stop // CHUNK_ROWS
        if start_chunk < stop_chunk:
            head_stop = start_chunk * CHUNK_ROWS
            total += sum_rows(gradient, order, start, head_stop, columns, dimensions, BLOCK_ROWS)
            total += sum_rows(
                chunk_sums, None, start_chunk, stop_chunk, columns, dimensions, BLOCK_ROWS
            )
            start = stop_chunk * CHUNK_ROWS
        total += sum_rows(gradient, order, start, stop, columns, dimensions, BLOCK_ROWS)
    tl.store(output + token_id * dimensions + columns, total, columns < dimensions)


def launch_embed(
    ids: torch.Tensor, table: torch.Tensor, positions: torch.Tensor | None, output: torch.Tensor
) -> None:
    """Write `table[ids] + positions` to `output`, which is not empty."""
    vocab_size, dimensions = table.shape
    block_columns = FORWARD_BYTES // output.element_size()
    window_length = 1 if positions is None else len(positions)
    block_count = window_length * triton.cdiv(ids.numel() // window_length, FORWARD_TOKENS)
    grid = block_count, triton.cdiv(dimensions, block_columns)
    embed_kernel[grid](
        *(ids, table, positions, output, ids.numel(), window_length, vocab_size, dimensions),
        BLOCK_TOKENS=FORWARD_TOKENS,
        BLOCK_COLUMNS=block_columns,
        num_warps=FORWARD_WARPS,
        debug=True,  # enables `device_assert`
        sanitize_overflow=False,
    )


def launch_sum_by_id(ids: torch.Tensor, gradient: torch.Tensor, output: torch.Tensor) -> None:
    """Write to `output[i]` the sum of the rows of `gradient` whose id is `i`.

    A stable sort fixes the order of the additions, and each element is stored once, so the result
    is deterministic. Chunks are summed first, so a frequent id does not serialize its run.
    """
    vocab_size, dimensions = output.shape
    sorted_ids, order = ids.flatten().int().sort(stable=True)
    all_ids = torch.arange(vocab_size + 1, dtype=torch.int32, device=ids.device)
    run_offsets = torch.searchsorted(sorted_ids, all_ids)
    chunk_count = ids.numel() // CHUNK_ROWS
    chunk_sums = output.new_empty(chunk_count, dimensions, dtype=torch.float32)
    block_columns = BACKWARD_BYTES // gradient.element_size()
    block_count = triton.cdiv(dimensions, block_columns)
    options = {
        "CHUNK_ROWS": CHUNK_ROWS,
        "BLOCK_ROWS": BACKWARD_ROWS,
        "BLOCK_COLUMNS": block_columns,
        "num_warps": BACKWARD_WARPS,
    }
    sum_chunks_kernel[chunk_count, block_count](
        gradient, order, sorted_ids, chunk_sums, dimensions, **options
    )
    sum_runs_kernel[vocab_size, block_count](
        gradient, order, run_offsets, chunk_sums, output, dimensions, **options
    )
