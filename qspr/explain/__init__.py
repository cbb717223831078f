"""Sensitivities, effects and optima of a predictor."""
