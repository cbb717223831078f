"""The long short-term memory network."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from qspr.data.inputs import Inputs
from qspr.models.details import Details
from qspr.models.networks.family import TrainedNetwork
from qspr.models.networks.plan import Fraction, Layers, Plan, minibatch_training
from qspr.models.networks.problem import Decay, Loss


class LSTM(TrainedNetwork):
    """Stacked LSTM layers (doi:10.1162/neco.1997.9.8.1735), trained by Adam.

    Rows are not a time series. Each row is its own short sequence: the descriptors of each role
    in turn, then the conditions. A row's prediction therefore never depends on other rows, and
    a table with conditions alone has one step, which makes this a gated feed-forward network.
    The settings are those of `MLP`.
    """

    grid: ClassVar[Mapping[str, Sequence[Any]]] = {
        "layers": [(16,), (64,), (64, 64)],
        "penalty": [0.003, 0.03, 0.3],
    }

    def __init__(
        self,
        layers: Layers = (64, 64),
        epochs: PositiveInt | None = None,
        loss: Loss = "huber",
        penalty: NonNegativeFloat | None = None,
        descriptor_penalty: NonNegativeFloat | None = None,
        batch_size: PositiveInt | None = None,
        learning_rate: PositiveFloat | None = None,
        decay: Decay = "cosine",
        dropout: Fraction = 0.0,
        input_noise: NonNegativeFloat = 0.0,
        patience: PositiveInt | None = None,
        validation_fraction: Fraction | None = None,
        restarts: PositiveInt = 1,
        leave_out: str = "system",
        seed: int = 0,
    ) -> None:
        self.layers = layers
        self.epochs = epochs
        self.loss = loss
        self.penalty = penalty
        self.descriptor_penalty = descriptor_penalty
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

    def _plan(self, inputs: Inputs) -> Plan:
        training = minibatch_training("adam", inputs, self.get_params())
        return Plan(tuple(self.layers), ("lstm",) * len(self.layers), self.restarts, training)

    def details(self) -> Details:
        order = ", then ".join(self.encoding_.columns)
        sequence = f"Each row was read as its own sequence, one step for each of: {order}."
        return super().details() + Details(methods=[sequence])
