"""A network's resolved settings, and how a paper would state them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, PositiveInt

from qspr.models.networks.problem import Training

Layers = Annotated[tuple[PositiveInt, ...], Field(min_length=1, max_length=20)]
Fraction = Annotated[float, Field(ge=0, lt=1)]

MINIBATCH_TRAINERS = ("adam", "momentum")
_TRAINERS = {
    "adam": ("Adam", "adam"),
    "momentum": ("gradient descent with momentum 0.9", None),
    "lbfgs": ("L-BFGS", "scipy"),
    "scg": ("scaled conjugate gradient", "scg"),
    "lm": ("the Levenberg-Marquardt method", "levenberg-marquardt"),
    "bayesian": ("Levenberg-Marquardt with Bayesian regularisation", "bayesian-regularisation"),
}
_DECAYS = {
    "cosine": " with a short warm-up and cosine decay",
    "exponential": " decaying exponentially to a hundredth",
    "none": "",
}


def epochs_for(n_steps: float, n_rows: int, batch_size: int) -> int:
    """The epochs that make about so many minibatch steps."""
    return max(1, round(n_steps / -(-n_rows // batch_size)))


@dataclass(frozen=True)
class Plan:
    sizes: tuple[int, ...]
    kinds: tuple[str, ...]
    restarts: int
    training: Training

    def methods(self) -> list[str]:
        training = self.training
        pairs = zip(self.sizes, self.kinds, strict=True)
        layers = ", ".join(f"{size} {kind.replace('lstm', 'LSTM')}" for size, kind in pairs)
        loss = "Huber loss" if training.loss == "huber" else "squared error"
        sentences = [
            f"The network's hidden layers had {layers} units, and its output was linear.",
            f"The {loss} of the standardised target was minimised by "
            f"{_TRAINERS[training.trainer][0]} for up to {training.epochs} epochs.",
        ]
        if training.trainer in MINIBATCH_TRAINERS:
            sentences.append(
                f"Batches had {training.batch_size} rows, and the learning rate was "
                f"{training.learning_rate:g}{_DECAYS[training.decay]}."
            )
        amounts = {
            "an L2 penalty": training.penalty * (training.trainer != "bayesian"),
            "dropout": training.dropout,
            "Gaussian noise on the scaled inputs": training.input_noise,
        }
        if used := [f"{name} ({amount:g})" for name, amount in amounts.items() if amount]:
            sentences.append(f"It was regularised by {' and '.join(used)}.")
        if self.restarts > 1:
            sentences.append(f"Predictions are the mean of {self.restarts} random restarts.")
        return sentences

    def citations(self) -> list[str]:
        keys = ["jax", _TRAINERS[self.training.trainer][1], "lstm" * (self.kinds[0] == "lstm")]
        return [key for key in keys if key]
