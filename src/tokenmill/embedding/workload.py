"""The size of the embedding benchmark: the settings, fitted to the device and the corpus."""

from dataclasses import dataclass

from tokenmill.dataset.manifest import Manifest
from tokenmill.embedding.settings import EmbedSettings
from tokenmill.embedding.timing import DeviceTimer
from tokenmill.settings import SettingError
from tokenmill.utils.hardware import has_compiler

#: Batch size and iterations by device type; the CPU's take a few seconds. With a float32 output
#: under 32 MiB, the time would depend on whether glibc's heap happens to reuse the memory.
DEVICE_DEFAULTS = {"cuda": (1024, 50), "mps": (128, 50), "cpu": (22, 2)}
#: For a smaller corpus, the default is not to spend time on compilation.
COMPILE_MIN_TOKENS = 1_000_000
#: Outputs alive at once: the lookup, the sum, the gradient, and a temporary of the backward pass.
LIVE_OUTPUTS = 4


@dataclass(frozen=True)
class Workload:
    vocab_size: int
    dimensions: int
    context: int
    stride: int
    batch_size: int
    iterations: int
    positions: str
    compiled: bool
    dtypes: list[str]

    @property
    def tokens(self) -> int:
        return self.batch_size * self.context


def fit_workload(settings: EmbedSettings, manifest: Manifest, timer: DeviceTimer) -> Workload:
    """Return the workload. On a small corpus, windows overlap first, and then the sizes shrink."""
    default_batch_size, default_iterations = DEVICE_DEFAULTS[timer.device.type]
    iterations = settings.iterations or default_iterations
    batch_size = _fit_batch_size(settings, manifest.vocab_size, default_batch_size, timer)
    context = min(settings.context, manifest.token_count - 1)
    start_count = manifest.token_count - context
    batch_size = min(batch_size, start_count)
    stride = max(1, min(context, start_count // (batch_size * iterations)))
    if settings.compile and not has_compiler():
        raise SettingError("compile", "the fused path needs a C++ compiler, and none was found")
    compiled = settings.compile
    if compiled is None:
        should_compile = timer.device.type == "cuda" and manifest.token_count >= COMPILE_MIN_TOKENS
        compiled = should_compile and has_compiler()
    # Every workflow run includes the benchmark, so its default on a CPU is kept under 5 s.
    is_brief = timer.device.type == "cpu" and settings.iterations is None
    return Workload(
        manifest.vocab_size,
        settings.dimensions,
        context,
        stride,
        batch_size,
        iterations,
        settings.positions,
        compiled,
        ["float32"] if is_brief else ["float32", "bfloat16"],
    )


def _fit_batch_size(
    settings: EmbedSettings, vocab_size: int, default_batch_size: int, timer: DeviceTimer
) -> int:
    """Return the batch size. The default shrinks to fit memory; an explicit size raises instead."""
    row_bytes = 4 * settings.dimensions
    # Weights, gradients, and a copy for the dtype conversion.
    table_bytes = 3 * (vocab_size + settings.context) * row_bytes
    window_bytes = LIVE_OUTPUTS * settings.context * row_bytes
    free_bytes = timer.get_free_bytes()
    max_batch_size = (free_bytes - table_bytes) // window_bytes
    batch_size = settings.batch_size or max(1, min(default_batch_size, max_batch_size))
    if max_batch_size < batch_size:
        hint = f"a batch of {max_batch_size} would fit"
        if max_batch_size <= 0:
            hint = "reduce dimensions or context"
        required_bytes = table_bytes + batch_size * window_bytes
        raise SettingError(
            "batch_size",
            f"a batch of {batch_size} needs {required_bytes / 1e9:,.1f} GB, "
            f"and {timer.name} has {free_bytes / 1e9:,.1f} GB free; {hint}",
        )
    return batch_size
