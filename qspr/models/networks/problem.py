"""What a trainer is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from qspr.arrays import Floats
from qspr.models.networks.architecture import Architecture

TrainerName = Literal["adam", "momentum", "lbfgs", "scg", "lm", "bayesian"]
Loss = Literal["squared", "huber"]
Decay = Literal["cosine", "exponential", "none"]

HUBER_LIMIT = 0.1
"""Where the Huber loss turns from square to straight, in standard deviations of the target."""

Watch: TypeAlias = Callable[[Floats, float], bool]
"""Called after each epoch with the weights and their mean squared error; True stops training."""


class Rows(NamedTuple):
    x: Any
    y: Any
    weights: Any

    def take(self, rows: Any) -> "Rows":
        return Rows(self.x[rows], self.y[rows], self.weights[rows])

    def padded(self, length: int, dtype: type) -> "Rows":
        """With rows of no weight added, so that folds of similar size share compiled code."""
        extra = (0, length - len(self.y))
        return Rows(*(np.pad(a, [extra, (0, 0)][: a.ndim]).astype(dtype) for a in self))


@dataclass(frozen=True)
class Training:
    """Settings with nothing left to choose."""

    trainer: TrainerName
    epochs: int
    loss: Loss
    penalty: float
    batch_size: int = 32
    learning_rate: float = 0.01
    decay: Decay = "cosine"
    dropout: float = 0.0
    input_noise: float = 0.0


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise the weighted sum of losses + penalty |weights|² / 2, starting from `start`."""

    architecture: Architecture
    training: Training
    rows: Rows
    start: Floats
    rng: np.random.Generator


def total_loss(xp: Any, loss: Loss, errors: Any, weights: Any) -> Any:
    """The weighted sum of e² / 2, or of the Huber loss scaled to tend to |e|."""
    if loss == "squared":
        return (weights * errors**2).sum() / 2
    size = xp.abs(errors)
    inside = errors**2 / (2 * HUBER_LIMIT)
    return (weights * xp.where(size < HUBER_LIMIT, inside, size - HUBER_LIMIT / 2)).sum()


def rounded_up(count: int, steps_per_doubling: int) -> int:
    """The next of a few standard sizes."""
    step = max(2 ** (count.bit_length() - 1) // steps_per_doubling, 1) if count else 1
    return -(-count // step) * step
