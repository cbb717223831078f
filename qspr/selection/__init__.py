"""Searches over descriptor subsets, scored by cross-validation."""
