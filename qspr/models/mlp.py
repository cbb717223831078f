"""The multilayer perceptron."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from qspr.models.networks.family import TrainedNetwork
from qspr.models.networks.plan import MINIBATCH_TRAINERS, Fraction, Layers, Plan, epochs_for
from qspr.models.networks.problem import Decay, Loss, TrainerName, Training

Activation = Literal["tanh", "relu", "sigmoid", "softplus", "silu"]

_FULL_BATCH_EPOCHS = {"lbfgs": 500, "scg": 1000, "lm": 100, "bayesian": 100}


class MLP(TrainedNetwork):
    """A feed-forward network with a linear output. A setting left as None suits the table.

    Args:
        layers: The size of each hidden layer.
        activation: One for all hidden layers, or one for each.
        trainer: Adam, descent with momentum, L-BFGS, scaled conjugate gradient,
            Levenberg-Marquardt, or the last with Bayesian regularisation.
        loss: Huber's, which outliers sway less, is the default of the minibatch trainers.
        penalty: Half this times the sum of squared weights is added to the summed loss.
        batch_size, learning_rate, decay, dropout, input_noise: For adam and momentum. The noise
            is a standard deviation, in units of the scaled inputs.
        patience: Stop after so many epochs without improvement on the held-out rows.
        validation_fraction: The share of systems held out; 0.15 with `patience`, else none.
        restarts: How many networks are averaged.
    """

    grid: ClassVar[Mapping[str, Sequence[Any]]] = {
        "layers": [(8,), (32, 32), (64, 64, 64)],
        "penalty": [0.01, 0.1, 1.0],
    }

    def __init__(
        self,
        layers: Layers | None = None,
        activation: Activation | tuple[Activation, ...] | None = None,
        trainer: TrainerName | None = None,
        epochs: PositiveInt | None = None,
        loss: Loss | None = None,
        penalty: NonNegativeFloat | None = None,
        batch_size: PositiveInt | None = None,
        learning_rate: PositiveFloat | None = None,
        decay: Decay = "cosine",
        dropout: Fraction = 0.0,
        input_noise: NonNegativeFloat = 0.0,
        patience: PositiveInt | None = None,
        validation_fraction: Fraction | None = None,
        restarts: PositiveInt | None = None,
        leave_out: str = "system",
        seed: int = 0,
    ) -> None:
        self.layers = layers
        self.activation = activation
        self.trainer = trainer
        self.epochs = epochs
        self.loss = loss
        self.penalty = penalty
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.decay = decay
        self.dropout = dropout
        self.input_noise = input_noise
        self.patience = patience
        self.validation_fraction = validation_fraction
        self.restarts = restarts
        self.leave_out = leave_out
        self.seed = seed

    def _plan(self, n_rows: int, n_inputs: int, n_systems: int) -> Plan:
        trainer = self.trainer or "adam"
        minibatch = trainer in MINIBATCH_TRAINERS
        sizes = tuple(self.layers or ((64, 64, 64) if minibatch else (8,)))
        activation = self.activation or ("silu" if minibatch else "tanh")
        kinds = (activation,) * len(sizes) if isinstance(activation, str) else tuple(activation)
        batch_size = self.batch_size or (128 if n_rows > 2000 else 32)
        steps = min(max(n_rows, 1000), 8000)
        training = Training(
            trainer=trainer,
            epochs=self.epochs
            or _FULL_BATCH_EPOCHS.get(trainer)
            or epochs_for(steps, n_rows, batch_size),
            loss=self.loss or ("huber" if minibatch else "squared"),
            penalty=0.1 if self.penalty is None else self.penalty,
            batch_size=batch_size,
            learning_rate=self.learning_rate or 0.01,
            decay=self.decay,
            dropout=self.dropout,
            input_noise=self.input_noise,
        )
        return Plan(sizes, kinds, self.restarts or 3, training)
