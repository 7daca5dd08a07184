"""A CPU timeout for rendering one page.

Budgets limit all countable work. If a page still exceeds the timeout, inside one call to a C
library, the job fails and names the page. Skipping the page would make the output depend on the
clock.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import wait

from tokenmill.errors import TokenmillError
from tokenmill.utils.parallel import start_daemon_thread

PAGE_TIMEOUT_SECONDS = 120.0
_STACK_BYTES = 64 << 20  # macOS gives a thread 512 KB, too little for Lua within templates


class Watchdog:
    """Monitors a task, which must set `page_label` whenever it starts a page."""

    def __init__(self) -> None:
        self.page_label = ""

    def run_task[Result](self, task: Callable[[], Result]) -> Result:
        """Run `task` in a daemon thread, and raise if one page exceeds the CPU timeout."""
        previous_stack_size = threading.stack_size(_STACK_BYTES)
        future = start_daemon_thread(task)
        threading.stack_size(previous_stack_size)
        page_label, start_time = self.page_label, time.process_time()
        while wait([future], timeout=min(1, PAGE_TIMEOUT_SECONDS / 4)).not_done:
            if self.page_label is not page_label:
                page_label, start_time = self.page_label, time.process_time()
            elif time.process_time() - start_time > PAGE_TIMEOUT_SECONDS:
                raise TokenmillError(
                    f"{page_label} has not finished after {PAGE_TIMEOUT_SECONDS:g} s; "
                    "replace the slow template or module with the `templates` setting"
                )
        return future.result()
