import numpy as np
import pytest
from joblib import parallel_config

from qspr import MLR, Subset
from qspr.resampling import parallel
from qspr.resampling.cross_validation import cross_predict
from qspr.resampling.folds import grouped_folds, groups_of, lmo_folds
from tests.simulated import simulated_inputs

X = simulated_inputs()


@pytest.mark.parametrize(("unit", "n_folds"), [("row", 10), ("system", 10), ("cation", 12)])
def test_folds_cover_every_row_once_and_keep_groups_whole(unit, n_folds):
    groups = groups_of(X, unit)
    folds = grouped_folds(groups)
    assert len(folds) == n_folds
    assert sorted(np.concatenate(folds)) == list(range(len(X)))
    assert sum(len(set(groups[fold])) for fold in folds) == len(set(groups))


def test_leave_many_out_takes_a_quarter_of_the_systems():
    assert {len(set(X.systems[fold])) for fold in lmo_folds(X.systems)} == {15}


def test_workers_give_the_same_numbers(monkeypatch):
    y, folds = np.sin(X.column("anion.d1")) + X.column("X"), grouped_folds(X.systems)
    model = Subset(MLR(), ["anion.d1"])
    alone = cross_predict(model, X, y, folds)
    monkeypatch.setattr(parallel, "WORTHWHILE_SECONDS", 0)
    with parallel_config(n_jobs=2):
        assert (cross_predict(model, X, y, folds) == alone).all()
