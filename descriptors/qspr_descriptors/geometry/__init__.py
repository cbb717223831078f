"""Coordinates for the 3D families: generated and checked, or supplied by the user."""
