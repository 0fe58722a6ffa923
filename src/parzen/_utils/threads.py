"""Share a pass over an array among threads, with the same result for any number of them."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import cache, wraps
from typing import ParamSpec, TypeVar

import numpy as np

from parzen._utils import checks
from parzen._utils.typedefs import FloatArray

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")

# One megabyte of float64: a second loop over a block finds it in the processor's cache.
BLOCK = 1 << 17
THREADED = 4 * BLOCK  # From this many values on, a pass is worth starting threads for.
SMALL_BLOCK = 1 << 15  # For work that holds several arrays at once.

# glibc gives freed memory back to the system beyond twice the largest array freed so far. Until
# one of this size has been, each pass would fault its blocks in afresh, and take twice as long.
np.empty(8 * BLOCK)


_LIMIT: ContextVar[int | None] = ContextVar("workers", default=None)
current_limit = _LIMIT.get  # An estimate keeps this, so that its later queries obey it too.


class limited:
    """Within this block, use at most `workers` threads. None leaves the limit as it is."""

    def __init__(self, workers: int | None) -> None:
        self.workers = workers

    def __enter__(self) -> None:
        self.token = _LIMIT.set(self.workers) if self.workers else None

    def __exit__(self, *_: object) -> None:
        if self.token:
            _LIMIT.reset(self.token)


def takes_workers(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a public function's `workers` keyword the limit for everything that the call does."""

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if (workers := keywords.get("workers")) is None:
            return function(*arguments, **keywords)
        with limited(checks.whole(workers, "workers", 1)):
            return function(*arguments, **keywords)

    return call


def allowed() -> int:
    """How many threads may run now: the call's `workers`, or else one for each core."""
    if workers := _LIMIT.get():
        return workers
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_spans(
    task: Callable[[slice], Result], size: int, least: int = THREADED // 2
) -> list[Result]:
    """Cut `range(size)` into spans of `least` items or more, and run `task` on each.

    The cuts depend on `size` alone and the results come in order, so sums are reproducible.
    """
    if size < 2 * least:
        return [task(slice(0, size))]
    count = max(min(size // least // 2 * 2, 8), size // (16 * least))
    spans = [slice(size * i // count, size * (i + 1) // count) for i in range(count)]
    return map_threads(task, spans)


def map_threads(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`map` on threads. The caller's is one, so it never waits for a helper that is elsewhere."""
    waiting, results, errors = deque(enumerate(items)), dict[int, Result](), list[BaseException]()

    def work() -> None:
        try:
            while not errors and (job := _next(waiting)):
                results[job[0]] = task(job[1])
        except BaseException as error:
            errors.append(error)

    helpers = []
    with suppress(RuntimeError):  # Python is exiting or forking, or has no thread to spare.
        for _ in range(min(allowed(), len(items)) - 1):
            helpers.append(_pool().submit(copy_context().run, work))
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]


@cache
def _pool() -> ThreadPoolExecutor:
    """Its threads last, since starting one takes as long as a pass over 100,000 values."""
    return ThreadPoolExecutor(max((os.cpu_count() or 1) - 1, 1), "parzen")


def _dismiss() -> None:
    pool = _pool()
    _pool.cache_clear()
    pool.shutdown()


if hasattr(os, "register_at_fork"):  # A child would inherit the pool, but not its threads.
    os.register_at_fork(before=_dismiss, after_in_child=_pool.cache_clear)


def in_blocks(
    function: Callable[[FloatArray], FloatArray], x: FloatArray, length: int = SMALL_BLOCK
) -> FloatArray:
    """Apply an elementwise function on threads, and in the processor's cache."""
    if x.size <= length:
        return function(x)
    result = np.empty(x.size)

    def fill(block: slice) -> None:
        result[block] = function(x[block])

    map_threads(fill, blocks(slice(0, x.size), length))
    return result


def _next(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def blocks(span: slice, length: int = BLOCK) -> list[slice]:
    """Cut a span into consecutive blocks."""
    if span.stop - span.start <= length:
        return [span]
    return [slice(i, min(i + length, span.stop)) for i in range(span.start, span.stop, length)]
