"""What the benchmarks share: the real data, a stopwatch and a Markdown table."""

import os
import sys
import time
from pathlib import Path

DATA = Path(os.environ.get("QSPR_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def data_file(name):
    if not (DATA / name).exists():
        sys.exit(f"This benchmark needs {name}. Set QSPR_DATA to the folder that holds it.")
    return DATA / name


def timed(function, *args, **kwargs):
    """The function's result and the seconds that it took."""
    start = time.perf_counter()
    result = function(*args, **kwargs)
    return result, time.perf_counter() - start


def print_table(columns, rows):
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        cells = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
