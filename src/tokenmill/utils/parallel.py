"""Batching and ordered parallel maps, whose results do not depend on the worker count."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import Any

from tokenmill.utils.workers import PENDING_ITEMS_PER_WORKER, WorkerDiedError, map_spawned


def resolve_worker_count(worker_count: int | None) -> int:
    """Return `worker_count`, or for None the number of CPUs available to this process."""
    # `bench-embed --tokenizer` calls this on Python 3.12, which lacks `process_cpu_count`.
    return worker_count or getattr(os, "process_cpu_count", os.cpu_count)() or 1


def group_by_size[Item](
    items: Iterable[Item], size: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """Group `items` in order, ending a group once the sum of its sizes reaches `limit`."""
    batch: list[Item] = []
    batch_size = 0
    for item in items:
        batch.append(item)
        batch_size += size(item)
        if batch_size >= limit:
            yield batch
            batch, batch_size = [], 0
    if batch:
        yield batch


def map_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int | None
) -> Iterator[Result]:
    """Map in order, for work that releases the GIL."""
    worker_count = resolve_worker_count(worker_count)
    if worker_count == 1:
        return map(function, items)
    return _map_ordered(ThreadPoolExecutor(worker_count), function, items, worker_count)


def map_processes[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int | None
) -> Iterator[Result]:
    """Map in order, in worker processes that exit when this process dies.

    `function` must be picklable, and each worker keeps one copy of it for all its items.

    A process with one thread, such as the CLI, forks: its workers start at once and share its
    loaded libraries and kernels. A fork would copy the locks that other threads hold, so any other
    process spawns new interpreters.
    """
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    worker_count = resolve_worker_count(worker_count)
    if worker_count == 1:
        yield from map(function, items)
    elif is_fork_safe():
        # With this start method, the pool forks all workers before it starts its own threads.
        context = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(worker_count, context, _initialize_worker, (function,))
        yield from _map_ordered(pool, _call_worker_function, items, worker_count)
    else:
        yield from map_spawned(function, items, worker_count)


def start_daemon_thread[Result](function: Callable[[], Result]) -> Future[Result]:
    """Call `function` in a thread that, unlike an executor's, does not keep the process alive."""
    future: Future[Result] = Future()

    def run_function() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run_function, daemon=True).start()
    return future


def is_fork_safe() -> bool:
    """Return whether this is a single-threaded Linux process.

    Threads are counted in /proc, since `threading` omits those of native libraries. On macOS,
    system frameworks are unusable after a fork even with one thread.
    """
    return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1


def _map_ordered[Item, Result](
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], worker_count: int
) -> Iterator[Result]:
    """Map with a bounded number of pending items, and then shut `pool` down."""
    pending: deque[Future[Result]] = deque()  # `map(buffersize=...)` requires Python 3.14
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > PENDING_ITEMS_PER_WORKER * worker_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise WorkerDiedError from error
    finally:
        pool.shutdown(cancel_futures=True)


_worker_function: Callable[..., object]


def _initialize_worker(function: Callable[..., object]) -> None:
    global _worker_function
    _worker_function = function
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _call_worker_function(item: object) -> Any:
    return _worker_function(item)


def _exit_with_parent() -> None:
    """Exit when the parent does. Pool workers otherwise block forever after it is killed."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
