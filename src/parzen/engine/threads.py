"""Share a pass over an array among threads, with the same result for any number of them."""

import os
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

# One megabyte of float64: a second loop over a block finds it in the processor's cache.
BLOCK = 1 << 17


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_spans(
    task: Callable[[slice], Result], size: int, workers: int | None = None, least: int = 2 * BLOCK
) -> list[Result]:
    """Cut `range(size)` into spans of `least` items or more, and run `task` on each.

    The cuts depend on `size` alone and the results come in order, so sums are reproducible.
    The pool lives for this call only, which makes it safe under fork and other threads.
    """
    if size < 2 * least:
        return [task(slice(0, size))]
    count = max(min(size // least // 2 * 2, 8), size // (16 * least))
    spans = [slice(size * i // count, size * (i + 1) // count) for i in range(count)]
    workers = min(workers or available_cores(), count)
    if workers == 1:
        return [task(span) for span in spans]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(task, spans))


def blocks(span: slice, length: int = BLOCK) -> list[slice]:
    """Cut a span into consecutive blocks."""
    if span.stop - span.start <= length:
        return [span]
    return [slice(i, min(i + length, span.stop)) for i in range(span.start, span.stop, length)]
