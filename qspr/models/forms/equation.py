"""A model that is a formula, so that the printed equation is the model itself."""

from dataclasses import dataclass

from qspr.arrays import Floats
from qspr.data.expression import Expression, evaluate, variables
from qspr.data.inputs import Inputs
from qspr.models.forms.base import Form


@dataclass(frozen=True, eq=False)
class Equation(Form):
    tree: Expression

    @property
    def features(self) -> tuple[str, ...]:
        return variables(self.tree)

    def __call__(self, inputs: Inputs) -> Floats:
        return evaluate(self.tree, inputs.column, len(inputs))

    def expression(self) -> Expression:
        return self.tree
