"""Progress reporting on stderr: amount completed, rate and remaining time.

    with Progress("extract eswiki", total=size) as progress:
        for batch in batches:
            progress.add_completed(len(batch))

Nothing is printed for the first SILENT_SECONDS. A terminal then gets a tqdm bar. A pipe or a file,
such as a workflow job's log, gets complete lines at increasing intervals.
"""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

from tokenmill.utils.formatting import escape_line, format_bytes, format_duration

SILENT_SECONDS = 3.0
#: The name of the current workflow job, which distinguishes the lines of concurrent jobs.
job_name = ""

#: A callback for each amount that a reader has read: `Progress.add_completed` or `skip_progress`.
ProgressCallback = Callable[[int], None]


def skip_progress(amount: int) -> None:
    """Ignore `amount`. This is the `ProgressCallback` that reports nothing."""


def report_progress[Result](
    label: str, results: Iterable[Result], sizes: Sequence[int]
) -> Iterator[Result]:
    """Yield `results`, counting the corresponding element of `sizes` as completed bytes."""
    with Progress(label, sum(sizes)) as progress:
        for result, size in zip(results, sizes, strict=True):
            progress.add_completed(size)
            yield result


class Progress:
    """A thread-safe counter of `unit`s. `total` is None if unknown, and may be set later."""

    def __init__(self, label: str, total: int | None = None, *, unit: str = "bytes") -> None:
        from tokenmill.utils.progress_bars import LogBar, TerminalBar

        self.total, self._unit = total, unit
        self._label = escape_line(label if job_name in label else f"{label} [{job_name}]")
        self._lock = threading.Lock()
        self._has_printed = False
        if sys.stderr.isatty():
            bar_class, options = TerminalBar, {"dynamic_ncols": True, "smoothing": 0.05}
        else:
            bar_class, options = LogBar, {"ncols": 0, "position": 0, "mininterval": SILENT_SECONDS}
        self._bar = bar_class(
            desc=self._label,
            total=total,
            unit="B" if unit == "bytes" else f" {unit}",
            unit_scale=True,
            delay=SILENT_SECONDS,
            miniters=0,
            leave=False,
            **options,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        self._bar.close()
        if self._has_printed and exception_type is None:
            count = self._bar.n
            amount = format_bytes(count) if self._unit == "bytes" else f"{count:,} {self._unit}"
            duration = format_duration(self._bar.format_dict["elapsed"])
            sys.stderr.write(f"{self._label}: {amount} in {duration}\n")

    def add_completed(self, amount: int = 1) -> None:
        """Add `amount`. This takes a lock and reads the clock, so call it once per batch."""
        with self._lock:
            self._bar.total = self.total
            self._has_printed |= bool(self._bar.update(amount))

    def add_skipped(self, amount: int) -> None:
        """Add `amount` without affecting the rate. It is negative for work that must be redone."""
        with self._lock:
            if not self._bar.disable:
                self._bar.n += amount
                self._bar.initial += amount
                self._bar.last_print_n += amount
