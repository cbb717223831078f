"""Where parallel work goes."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

from qspr.errors import InputError


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[None]:
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"--jobs is a number of cores, 1 or more, not {jobs}.")
    with parallel_config(n_jobs=jobs or -1):
        yield
