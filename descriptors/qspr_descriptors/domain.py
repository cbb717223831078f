"""The descriptors on which the applicability domain is measured."""

DOMAIN_DESCRIPTORS: tuple[str, ...] = (
    # Size
    *("nHeavyAtom", "nAtom", "MolWt", "MolMR", "LabuteASA", "Span"),
    # Elements
    *("nC", "nN", "nO", "nF", "nS", "nP", "nB", "nCl", "nBr", "nI", "nSi", "nMetal"),
    *("FractionHetero", "HallKierAlpha"),
    # Rings and saturation
    *("RingCount", "NumAromaticRings", "NumHeterocycles", "FractionAromatic", "FractionCSP3"),
    # Polarity, hydrogen bonds and charge
    *("MolLogP", "TPSA", "NumHDonors", "NumHAcceptors", "NHOHCount", "NetCharge", "nChargedAtom"),
    # Branching and flexibility
    *("nTerminal", "nBranch", "LongestAlkyl", "NumRotatableBonds"),
)
"""Cheap, computed by RDKit alone, and finite for every structure, single atoms included."""
