"""Threads suit a search: its tables are large and shared, and its loops release the GIL."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, effective_n_jobs

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], worthwhile: bool
) -> Iterator[Result]:
    """`function` of each item, in order, on as many threads as joblib is set to use."""
    if not worthwhile:
        return map(function, items)
    # joblib forgets the configured number of jobs when it falls back to threads.
    n_jobs = min(effective_n_jobs(None), cpu_count())
    run = Parallel(n_jobs, require="sharedmem", return_as="generator")
    results: Iterator[Result] = run(delayed(function)(item) for item in items)
    return results
