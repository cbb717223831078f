"""The time and memory that a piece of work takes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

_SAMPLE_SECONDS = 0.02


@dataclass
class Usage:
    seconds: float = 0.0
    megabytes: float = 0.0
    """How far this process's resident memory rose."""


@contextmanager
def measured() -> Iterator[Usage]:
    usage, process, finished = Usage(), psutil.Process(), threading.Event()
    before, started = process.memory_info().rss, time.perf_counter()

    def sample() -> None:
        last = False
        while not last:
            last = finished.wait(_SAMPLE_SECONDS)
            usage.megabytes = max(usage.megabytes, (process.memory_info().rss - before) / 2**20)

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    try:
        yield usage
    finally:
        usage.seconds = time.perf_counter() - started
        finished.set()
        sampler.join()
