"""Splits, folds and cross-validation of any estimator."""
