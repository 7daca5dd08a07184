"""Worker processes that start as new interpreters, for a parent that has threads and cannot fork.

The `spawn` and `forkserver` methods of `multiprocessing` import the parent's `__main__` in each
worker. That reruns a script with no `if __name__ == "__main__"` guard, and loads torch in the
loader's workers. These workers import only what unpickling their function requires.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cache
from queue import SimpleQueue
from typing import IO, Any, cast

from tokenmill.errors import TokenmillError
from tokenmill.utils.runtime import SINGLE_THREAD_ENVIRONMENT

#: Items submitted and not yet consumed, for each worker. It bounds the memory of a parallel map.
PENDING_ITEMS_PER_WORKER = 2


class WorkerDiedError(TokenmillError):
    def __str__(self) -> str:
        return "a worker process died; it may have run out of memory"


def map_spawned[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int
) -> Iterator[Result]:
    """Map in order, assigning items round-robin. Each worker unpickles `function` once."""
    pickled_function = pickle.dumps(function)
    workers: list[_Worker] = []
    pending: deque[_Worker] = deque()
    with ExitStack() as stack:
        for index, item in enumerate(items):
            if index < worker_count:
                workers.append(stack.enter_context(closing(_Worker())))
                workers[index].send_request(pickled_function)
            pending.append(workers[index % worker_count])
            pending[-1].send_request(pickle.dumps(item))
            if len(pending) > PENDING_ITEMS_PER_WORKER * worker_count:
                yield pending.popleft().receive_result()
        while pending:
            yield pending.popleft().receive_result()


class _Worker:
    """The parent's handle. Requests go to the worker's stdin, and results come from its stdout."""

    def __init__(self) -> None:
        warning_options = [f"-W{option}" for option in sys.warnoptions]
        gc_thresholds = map(str, gc.get_threshold())
        import_path = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", *warning_options, "-m", __name__, *gc_thresholds],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | SINGLE_THREAD_ENVIRONMENT | {"PYTHONPATH": import_path},
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._results = cast(IO[bytes], self._process.stdout)

    def send_request(self, request: bytes) -> None:
        with suppress(BrokenPipeError):  # `receive_result` reports a dead worker
            pickle.dump(request, self._requests)
            self._requests.flush()

    def receive_result(self) -> Any:
        try:
            result, error = pickle.load(self._results)
        except (EOFError, pickle.UnpicklingError):
            raise WorkerDiedError from None
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._results.close()
        with suppress(BrokenPipeError):
            self._requests.close()


def _serve_requests() -> None:
    """The worker's main loop. The first request is the function, and each later one an item."""
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a `print` must not corrupt the results
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_requests, args=[requests], daemon=True).start()
    pickled_function, load_function = requests.get(), cache(pickle.loads)
    while True:
        pickled_item = requests.get()
        try:
            function = load_function(pickled_function)
            response = pickle.dumps((function(pickle.loads(pickled_item)), None))
        except Exception as error:
            error.add_note(f"In worker process {os.getpid()}:\n{traceback.format_exc()}")
            response = pickle.dumps((None, error))
        results.write(response)
        results.flush()


def _read_requests(requests: SimpleQueue[bytes]) -> None:
    """Exit, even during an item, at the end of stdin: it closes when the parent dies."""
    try:
        # Not `sys.stdin`: the interpreter aborts at shutdown if a daemon thread holds its lock.
        with open(os.dup(sys.stdin.fileno()), "rb") as stream:
            while True:
                requests.put(pickle.load(stream))
    finally:
        os._exit(1)


if __name__ == "__main__":
    gc.set_threshold(*map(int, sys.argv[1:]))
    with suppress(KeyboardInterrupt, BrokenPipeError):  # the parent is interrupted too, or dead
        _serve_requests()
