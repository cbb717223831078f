"""Cross-validation of any scikit-learn-style estimator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone

from qspr.arrays import Floats, Ints
from qspr.data.inputs import Inputs
from qspr.resampling.folds import rest


def _predict_fold(
    estimator: Any, inputs: Inputs, y: Floats, fold: Ints, weights: Floats | None
) -> Floats:
    train = rest(fold, len(y))
    weighted = {} if weights is None else {"sample_weight": weights[train]}
    predicted: Floats = (
        clone(estimator).fit(inputs[train], y[train], **weighted).predict(inputs[fold])
    )
    return predicted


def cross_predict(
    estimator: Any, inputs: Inputs, y: Floats, folds: Sequence[Ints], weights: Floats | None = None
) -> Floats:
    """Each row's prediction by a fit that left its fold out; NaN for a row in no fold."""
    results = Parallel()(delayed(_predict_fold)(estimator, inputs, y, f, weights) for f in folds)
    predicted = np.full(len(y), np.nan)
    for fold, result in zip(folds, results, strict=True):
        predicted[fold] = result
    return predicted
