"""Classes of chemical elements, by atomic number."""

HALOGENS = frozenset({9, 17, 35, 53})
NONMETALS = HALOGENS | {5, 6, 7, 8, 14, 15, 16, 33, 34, 52}
"""Heavy elements that are drawn with ordinary covalent bonds; the metalloids are among them."""
METALS = frozenset(range(3, 119)) - NONMETALS - {10, 18, 36, 54, 86}
S_BLOCK_METALS = frozenset({3, 11, 19, 37, 55, 87, 12, 20, 38, 56, 88})
"""Metals that stay simple cations in a salt. Beryllium does not."""
