"""A weighted sum of kernels, each a product with one factor for each block of the inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from qspr.arrays import Floats, Ints
from qspr.data.inputs import Inputs
from qspr.models.forms.base import Form

_CELLS = 2**20
_LARGEST_TABLE = 2**24
_SAME = 1e-9


def _matern(squares: Floats) -> Floats:
    distances = np.sqrt(3 * squares)
    return (1 + distances) * np.exp(-distances)


SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "gaussian": lambda squares: np.exp(-squares),
    "matern": _matern,
    "same": lambda squares: (squares < _SAME).astype(float),
}
"""Similarity as a function of squared distance. Saved models refer to these by name."""


def squared_distances(a: Floats, b: Floats) -> Floats:
    squares: Floats = a @ (-2 * b.T)
    squares += (a**2).sum(axis=1)[:, None]
    squares += (b**2).sum(axis=1)
    return np.maximum(squares, 0, out=squares)


class Factor(TypedDict):
    """floor + (1 - floor) shape(|x scales - centre|²), over columns of one block."""

    names: tuple[str, ...]
    scales: Floats
    centres: Floats
    """The distinct centres, already multiplied by `scales`."""
    index: Ints
    """For each weight of the sum, its line of `centres`."""
    shape: str
    floor: float


def similarity(factor: Factor, points: Floats) -> Floats:
    """Points x the factor's distinct centres."""
    shape = SHAPES[factor["shape"]](squared_distances(points, factor["centres"]))
    return factor["floor"] + (1 - factor["floor"]) * shape


class _Lookup:
    """A factor's similarities for the distinct things that the rows hold."""

    def __init__(self, factor: Factor, inputs: Inputs) -> None:
        self.factor = factor
        role = inputs.role_of(factor["names"][0])
        if role is None:
            values, self.lines = np.unique(
                inputs.matrix(factor["names"]), axis=0, return_inverse=True
            )
        else:
            block = inputs.roles[role].keep(factor["names"])
            values, self.lines = block.values, block.index
        self.points = values * factor["scales"]
        small = len(values) * len(factor["centres"]) <= _LARGEST_TABLE
        self.table = similarity(factor, self.points) if small else None

    def __call__(self, rows: Ints) -> Floats:
        if self.table is None:
            return similarity(self.factor, self.points[self.lines[rows]])
        return self.table[self.lines[rows]]


@dataclass(frozen=True, eq=False)
class KernelSum(Form):
    factors: tuple[Factor, ...]
    weights: Floats
    intercept: float

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(name for factor in self.factors for name in factor["names"])

    def __call__(self, inputs: Inputs) -> Floats:
        if not self.factors or not len(self.weights) or not len(inputs):
            return np.full(len(inputs), self.intercept + self.weights.sum())
        # All but the most varied factor are folded into the weights once for each of their
        # combinations, so a screen costs rows x cations and not rows x training rows.
        lookups = [_Lookup(factor, inputs) for factor in self.factors]
        *others, widest = sorted(lookups, key=lambda lookup: len(lookup.points))
        combination = np.zeros(len(inputs), dtype=np.intp)
        for lookup in others:
            codes = combination * len(lookup.points) + lookup.lines
            combination = np.unique(codes, return_inverse=True)[1]
        by_line = np.argsort(widest.factor["index"], kind="stable")
        lines, starts = np.unique(widest.factor["index"][by_line], return_index=True)

        predicted = np.empty(len(inputs))
        n_chunks = -(-len(inputs) * len(self.weights) // _CELLS)
        for rows in np.array_split(np.argsort(combination, kind="stable"), n_chunks):
            _, first, which = np.unique(combination[rows], return_index=True, return_inverse=True)
            folded = np.tile(self.weights[by_line], (len(first), 1))
            for lookup in others:
                folded *= lookup(rows[first]).take(lookup.factor["index"][by_line], axis=1)
            by_centre = np.zeros((len(first), len(widest.factor["centres"])))
            by_centre[:, lines] = np.add.reduceat(folded, starts, axis=1)
            predicted[rows] = np.einsum("ij,ij->i", widest(rows), by_centre[which])
        return predicted + self.intercept
