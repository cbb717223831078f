"""A private turn at Python's global random generator, which is the only one that DEAP uses."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_TURN = threading.RLock()


@contextmanager
def seeded_random(seed: int) -> Iterator[None]:
    """Seed `random` for this block and then put its state back. Threads take turns."""
    with _TURN:
        state = random.getstate()
        random.seed(int(seed))
        try:
            yield
        finally:
            random.setstate(state)
