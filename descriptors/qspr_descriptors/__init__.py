"""Structures to numbers."""
