"""The tqdm bars of `Progress`, in a module of their own so that tqdm is imported on first use."""

import sys
import threading

from tqdm import tqdm

#: In a log, the interval between lines doubles up to this limit: an hour prints about 60 lines.
MAX_LOG_INTERVAL_SECONDS = 60.0


class TerminalBar(tqdm):  # type: ignore[misc]
    """A bar without a monitor thread, since `map_processes` forks only if there is one thread."""

    monitor_interval = 0


# The default lock includes a multiprocessing semaphore, which can start a tracker process.
TerminalBar.set_lock(threading.RLock())


class LogBar(TerminalBar):
    """A bar for a pipe or a file: it prints complete lines and no control characters."""

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if msg is None:  # `close` passes "" to erase the bar
            sys.stderr.write(f"{self}\n")
            self.mininterval: float = min(2 * self.mininterval, MAX_LOG_INTERVAL_SECONDS)
        return False
