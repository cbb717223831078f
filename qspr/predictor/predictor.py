"""A fitted model with all that it needs to predict from SMILES, in one file."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from qspr.arrays import Bools, Floats
from qspr.data import archive
from qspr.data.expression import Expression, evaluate, rounded, substitute
from qspr.data.featurize import build_inputs
from qspr.data.inputs import Inputs
from qspr.data.record import Record
from qspr.data.rows import Rows
from qspr.data.schema import Schema
from qspr.models.forms.base import Form
from qspr.predictor.training import Training
from qspr.validation.domain import Domain, Remark, inside, join_remarks
from qspr.validation.intervals import Intervals
from qspr.validation.neighbourhood import domain_descriptors
from qspr_descriptors.recipe import Recipe

# A printed equation may differ from the model by this share of the predictions' spread.
_PRINTING_ERROR = 1e-4


@dataclass(frozen=True)
class Assessment:
    """The columns that `predict` adds to a table."""

    prediction: Floats
    lower: Floats
    upper: Floats
    in_domain: Bools
    note: np.ndarray


def printable_digits(form: Form, inputs: Inputs) -> int:
    """The fewest significant digits, from four up, with which the equation still is the model."""
    if (tree := form.expression()) is None:
        return 0
    exact = form(inputs)
    for digits in range(4, 17):
        printed = evaluate(rounded(tree, digits), inputs.column, len(inputs))
        if np.nanmax(np.abs(printed - exact), initial=0) <= _PRINTING_ERROR * exact.std():
            return digits
    return 17


class Predictor(Record):
    name: str
    family: str
    layout: Schema
    """How a table becomes the model's inputs."""
    recipe: Recipe
    form: Form
    digits: int
    bounds: tuple[float, float] | None
    floor: float | None
    """A least value that the model's own form imposes, and so its intervals too."""
    domain: Domain
    intervals: Intervals
    training: Training

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return archive.load(Path(path), "model", cls)

    def save(self, path: str | os.PathLike[str]) -> None:
        archive.save(Path(path), "model", self)

    def predict(self, table: Any, level: float = 0.95, sheet: str | None = None) -> Any:
        """A data frame of the rows of `table` (a path or a data frame), with their predictions."""
        from qspr.predictor.tables import predict_table

        return predict_table(self, table, level, sheet)

    def equation(self, exact: bool = False) -> Expression | None:
        """The model as a formula of table columns and descriptors, rounded for print by default."""
        if (tree := self.form.expression()) is None:
            return None
        tree = substitute(tree if exact else rounded(tree, self.digits), self.layout.derived)
        return tree

    def featurize(self, rows: Rows) -> Inputs:
        """The model's own descriptors and those of the domain, and no others."""
        broad = (name for role in self.layout.roles for name in domain_descriptors(role))
        names = list(dict.fromkeys([*self.domain.features, *broad]))
        return build_inputs(self.layout, rows, self.recipe, names)[0]

    def values(self, inputs: Inputs) -> Floats:
        """The predictions alone, in the target's units and within its bounds."""
        return self._bounded(self.form(inputs))

    def assess(self, inputs: Inputs, level: float = 0.95, raw: Floats | None = None) -> Assessment:
        """`raw` is `form(inputs)`, for a caller that has it already."""
        raw = self.form(inputs) if raw is None else raw
        raw = np.where(np.isfinite(raw), raw, np.nan)
        prediction = self._bounded(raw)
        known = self.is_measured(inputs, training_only=True)
        lower, upper = self.intervals.around(prediction, known, self.domain.is_new(inputs), level)
        if self.floor is not None:
            lower = lower.clip(min=self.floor)
        objections = self.domain.objections(inputs, self.recipe)
        objections.append(Remark.where(np.isnan(raw), "the model is undefined here"))
        held = Remark.where(~np.isnan(raw) & (raw != prediction), "held at a bound")
        return Assessment(
            prediction=prediction,
            lower=self._bounded(lower),
            upper=self._bounded(upper),
            in_domain=inside(objections),
            note=join_remarks([*objections, held], len(inputs)),
        )

    def in_domain(self, inputs: Inputs) -> Bools:
        return inside(self.domain.objections(inputs, self.recipe))

    def is_measured(self, inputs: Inputs, training_only: bool = False) -> Bools:
        """Whether each row's combination of structures is among the study's rows."""
        own = self.training.rows.structures
        kept = ~self.training.is_test if training_only else slice(None)
        if not own:
            return np.zeros(len(inputs), dtype=bool)
        # Codes are renumbered after each role so that many roles cannot overflow them.
        codes = np.zeros(len(self.training.is_test) + len(inputs), dtype=np.intp)
        for role, block in inputs.roles.items():
            known = self._positions[role]
            asked = np.array(
                [known.get(smiles, len(known)) for smiles in block.members], dtype=np.intp
            )
            both = np.concatenate([own[role].index, asked[block.index]])
            codes = np.unique(codes * (len(known) + 1) + both, return_inverse=True)[1]
        measured, asked = np.split(codes, [len(self.training.is_test)])
        return np.isin(asked, measured[kept])

    @cached_property
    def _positions(self) -> dict[str, dict[str, int]]:
        return {
            role: {smiles: position for position, smiles in enumerate(structures.smiles)}
            for role, structures in self.training.rows.structures.items()
        }

    def _bounded(self, values: Floats) -> Floats:
        return values if self.bounds is None else values.clip(*self.bounds)
