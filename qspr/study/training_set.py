"""A study's training rows, and cross-validation on its folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qspr.arrays import Floats
from qspr.data.inputs import Inputs
from qspr.errors import InputError
from qspr.resampling.folds import groups_of, standard_fold_count
from qspr.study.folder import Folder
from qspr.study.results import Description
from qspr.validation.held_out import HeldOut, hold_out


def target_of(description: Description) -> Floats:
    if description.dataset.y is None:
        raise InputError("The study has no target. Run describe again with --target COLUMN.")
    return description.dataset.y


@dataclass(frozen=True)
class TrainingSet:
    """The training rows. Nothing that fits or chooses is ever given the others."""

    description: Description
    inputs: Inputs
    y: Floats

    @classmethod
    def of(cls, description: Description, inputs: Inputs) -> "TrainingSet":
        train = ~description.is_test
        return cls(description, inputs[train], target_of(description)[train])

    @classmethod
    def load(cls, folder: Folder) -> "TrainingSet":
        description = folder.description()
        return cls.of(description, folder.inputs(description))

    def check_computed(self, names: Sequence[str]) -> None:
        """A 3D descriptor in a 2D study is no misspelling, so say what it really is."""
        if names and not self.description.recipe.three_d:
            from qspr_descriptors.families.registry import FAMILY_OF

            for name in names:
                family = FAMILY_OF.get(name.rpartition(".")[2])
                if family and family.three_d and not self.inputs.block_of(name):
                    raise InputError(f"{name} is a 3D descriptor. Run describe again with --3d.")

    def fold_count(self, unit: str, asked: int | None = None) -> int:
        n_groups = int(groups_of(self.inputs, unit).max()) + 1
        return min(asked, n_groups) if asked else standard_fold_count(n_groups)

    def hold_out(self, estimator: Any, n_folds: dict[str, int]) -> dict[str, HeldOut]:
        """The folds follow the study's seed, so all its models can be compared on them."""
        settings = self.description.settings
        return hold_out(estimator, self.inputs, self.y, n_folds, settings.seed, settings.bounds)
