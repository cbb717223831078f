"""A weighted sum of fitted functions."""

from dataclasses import dataclass

import numpy as np

from qspr.arrays import Floats
from qspr.data.expression import Expression
from qspr.data.inputs import Inputs
from qspr.models.forms.base import Form


@dataclass(frozen=True, eq=False)
class Blend(Form):
    """The weights are used as they are, so they should sum to 1."""

    forms: tuple[Form, ...]
    weights: tuple[float, ...]

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for form in self.forms for name in form.features))

    def __call__(self, inputs: Inputs) -> Floats:
        total = np.zeros(len(inputs))
        for form, weight in zip(self.forms, self.weights, strict=True):
            total += weight * form(inputs)
        return total

    def expression(self) -> Expression | None:
        trees = [form.expression() for form in self.forms]
        if None in trees:
            return None
        return ("add", *(("mul", float(w), t) for w, t in zip(self.weights, trees, strict=True)))
