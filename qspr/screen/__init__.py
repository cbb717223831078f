"""Ranking combinations of structures with a predictor."""
