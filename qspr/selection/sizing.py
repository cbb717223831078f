"""The size of a model, from the error of searches on rows that they never saw."""

from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from qspr.arrays import Bools, Floats
from qspr.resampling.folds import grouped_folds
from qspr.selection.landscape import Terms, as_array
from qspr.selection.problem import Problem

FEWEST_STRUCTURES = 5
"""A role with fewer is not left out."""
_MANY_GROUPS = 100
_TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class Trial:
    """A quick search without one fold: for each size, its pick and its error on the fold."""

    unit: str
    picks: list[Terms]
    errors: Floats
    weight: float


def _held_out(problem: Problem) -> list[tuple[str, Bools]]:
    """Folds of new systems, and of each role's new structures."""
    units = {unit: problem.groups_of(unit) for unit in ("system", *problem.inputs.roles)}
    if units["system"].max() + 1 < FEWEST_STRUCTURES:
        units = {problem.settings.leave_out: problem.groups}
    first, *_ = units
    held_out = []
    for unit, groups in units.items():
        if unit != first and (
            groups.max() + 1 < FEWEST_STRUCTURES or (groups == units[first]).all()
        ):
            continue
        n_folds = 10 if len(units) == 1 else 5 if groups.max() < _MANY_GROUPS else 3
        for fold in grouped_folds(groups, n_folds, problem.settings.seed):
            held_out.append((unit, np.bincount(fold, minlength=len(groups)) > 0))
    fitted = problem.design.origins[: problem.design.n_fitted]
    return [(unit, rows) for unit, rows in held_out if not rows[fitted].all()]


def _trial(problem: Problem, unit: str, held_out: Bools, largest: int) -> Trial:
    path = problem.landscape_on(~held_out).path(problem.quotas, largest)
    picks = [subsets[0] for subsets in path] or [()]
    scorer = problem.landscape.scorer
    fold = scorer.folds(np.where(held_out, 0, -1)[None])
    errors = [scorer.errors(as_array([terms]), fold)[0] for terms in picks]
    # A fold with too few structures for a size stays with the largest model that it can fit.
    errors += errors[-1:] * (largest + 1 - len(errors))
    return Trial(unit, picks, np.array(errors), float(problem.weights[held_out].sum()))


def run_trials(problem: Problem, largest: int) -> list[Trial]:
    jobs = (delayed(_trial)(problem, *fold, largest) for fold in _held_out(problem))
    trials: list[Trial] = Parallel(require="sharedmem")(jobs)
    return trials


def mean_squared_errors(trials: list[Trial]) -> Floats:
    """For each size from 0 up. Every unit covers all rows, so the units count equally."""
    errors: Floats = np.sum([t.errors for t in trials], axis=0) / sum(t.weight for t in trials)
    return errors


def recommended_size(trials: list[Trial], sizes: range) -> int:
    """The smallest size whose error is about as low as the lowest."""
    errors = mean_squared_errors(trials)
    good_enough = errors[sizes].min() * (1 + _TOLERANCE) + 1e-12 * errors[0]
    return next(size for size in sizes if errors[size] <= good_enough)
