"""Product kernels over training rows, computed once for each distinct structure."""

from collections.abc import Sequence

import numpy as np

from qspr.arrays import Floats, Ints
from qspr.data.inputs import Block
from qspr.models.forms.kernel_sum import Factor, KernelSum, similarity

_CELLS = 2**20


def distinct(block: Block) -> Block:
    """The block with equal lines merged: repeated conditions, or isomers that look alike."""
    values, lines = np.unique(block.values, axis=0, return_inverse=True)
    return Block(block.names, values, lines[block.index])


def factor_of(block: Block, scales: Floats, shape: str, floor: float = 0.0) -> Factor:
    return Factor(
        names=block.names,
        scales=scales,
        centres=block.values * scales,
        index=block.index,
        shape=shape,
        floor=float(floor),
    )


def _centred_on(factor: Factor, rows: Ints) -> Factor:
    used, index = np.unique(factor["index"][rows], return_inverse=True)
    return factor | {"centres": factor["centres"][used], "index": index}


def gram(factors: Sequence[Factor], rows: Ints, columns: Ints) -> Floats:
    """The kernel between two sets of training rows, with no temporary array of its size."""
    kernel = np.ones((len(rows), len(columns)))
    step = max(1, _CELLS // len(columns))
    for factor in factors:
        across = _centred_on(factor, columns)
        for start in range(0, len(rows), step):
            down = _centred_on(factor, rows[start : start + step])
            table = similarity(across, down["centres"]).take(across["index"], axis=1)
            kernel[start : start + step] *= table[down["index"]]
    return kernel


def kernel_sum(
    factors: Sequence[Factor], rows: Ints, weights: Floats, intercept: float = 0.0
) -> KernelSum:
    """The function with a kernel on each of these training rows."""
    return KernelSum(tuple(_centred_on(f, rows) for f in factors), weights, float(intercept))
