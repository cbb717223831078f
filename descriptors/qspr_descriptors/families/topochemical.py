"""Roy's extended topochemical atom (ETA) indices, with Mordred's names and values.

Each atom has a core count alpha (size), an electronegativity epsilon and a count beta of mobile
valence electrons. The reference is the alkane with the same skeleton, so an index that needs it
is missing where an atom has more than four neighbours.
"""

import numpy as np

from qspr_descriptors.arrays import Floats
from qspr_descriptors.families.family import Family
from qspr_descriptors.graph import element_table
from qspr_descriptors.molecule import Molecule

_CARBON_ALPHA, _CARBON_EPSILON, _HYDROGEN_EPSILON = 0.5, 0.7, 0.3
_POLAR = 0.3  # the difference in epsilon above which a bond is polar
_ALKANE_PSI = 0.714
# In the order of the columns. A name that starts with + is followed by its mean per atom.
_INDICES = {
    "+alpha": "ETA core count: bulk",
    "shape_p": "Share of the ETA core count on terminal atoms",
    "shape_y": "Share of the ETA core count on atoms with three heavy neighbours",
    "shape_x": "Share of the ETA core count on atoms with four heavy neighbours",
    "+beta": "ETA count of mobile valence electrons",
    "+beta_s": "Sigma part of the ETA count of mobile valence electrons",
    "+beta_ns": "Pi and lone-pair part of the ETA count of mobile valence electrons",
    "+beta_ns_d": "ETA count of lone pairs conjugated with an aromatic ring",
    "+eta": "ETA composite index over all pairs of atoms",
    "+eta_L": "ETA composite index over bonded atoms",
    "+eta_R": "ETA composite index of the alkane with the same skeleton",
    "+eta_RL": "ETA composite index over bonded atoms of the alkane with the same skeleton",
    "+eta_F": "ETA functionality: heteroatoms and multiple bonds",
    "+eta_FL": "Local ETA functionality: heteroatoms and multiple bonds",
    "+eta_B": "ETA branching, against the straight chain",
    "+eta_BR": "ETA branching, allowing for rings",
    "dAlpha_A": "Excess of the mean ETA core count over carbon's: large heteroatoms",
    "dAlpha_B": "Shortfall of the mean ETA core count from carbon's: small heteroatoms",
    "epsilon_1": "Mean ETA electronegativity of all atoms",
    "epsilon_2": "Mean ETA electronegativity of the heavy atoms",
    "epsilon_3": "Mean ETA electronegativity of the alkane with the same skeleton",
    "epsilon_4": "Mean ETA electronegativity once the carbon-carbon bonds are saturated",
    "epsilon_5": "Mean ETA electronegativity without the hydrogens on carbon",
    "dEpsilon_A": "ETA measure of unsaturation and electronegative atoms",
    "dEpsilon_B": "ETA measure of unsaturation",
    "dEpsilon_C": "ETA measure of electronegativity",
    "dEpsilon_D": "ETA measure of hydrogen-bond donors",
    "+dBeta": "Pi and lone-pair less sigma ETA electron count: unsaturation",
    "psi_1": "ETA core count over electronegativity: low where hydrogen bonds are likely",
    "dPsi_A": "Shortfall of ETA psi from an alkane's: hydrogen bonding",
    "dPsi_B": "Excess of ETA psi over an alkane's",
}


def _topochemical(molecule: Molecule) -> list[float]:
    heavy, full = molecule.heavy, molecule.kekule
    size = len(heavy.atoms)
    shells = element_table()["period"][full.elements] - 1
    outer = full.outer_electrons
    alphas = np.where(full.elements > 1, (full.elements - outer) / (outer * shells), 0)
    epsilons = 0.3 * outer - alphas
    alpha = alphas[:size].sum()
    sigma, pi, lone = _mobile_electrons(molecule, epsilons[:size])
    betas = sigma + pi + lone
    index = {"alpha": alpha, "beta_s": sigma.sum() / 2, "beta_ns_d": lone.sum()}
    index["beta_ns"] = pi.sum() / 2 + lone.sum()
    index["beta"] = index["beta_s"] + index["beta_ns"]
    index["dBeta"] = index["beta_ns"] - index["beta_s"]
    for letter, degree in (("p", 1), ("y", 3), ("x", 4)):
        index[f"shape_{letter}"] = alphas[:size][heavy.degrees == degree].sum() / alpha

    reference = 1 if heavy.degrees.max() <= 4 else np.nan
    index["eta"], index["eta_L"] = _composite(molecule, alphas[:size] / betas)
    index["eta_R"], index["eta_RL"] = reference * _composite(molecule, 1 / heavy.degrees)
    index["eta_F"] = index["eta_R"] - index["eta"]
    index["eta_FL"] = index["eta_RL"] - index["eta_L"]
    straight = {1: np.nan, 2: 1}.get(size, np.sqrt(2) + (size - 3) / 2)
    index["eta_B"] = straight - index["eta_RL"]
    index["eta_BR"] = index["eta_B"] + 0.086 * molecule.mol.GetRingInfo().NumRings()
    excess = reference * (alpha / size - _CARBON_ALPHA)
    index["dAlpha_A"], index["dAlpha_B"] = np.maximum([excess, -excess], 0)

    means = _mean_electronegativities(molecule, epsilons)
    index |= {f"epsilon_{k}": mean for k, mean in means.items()}
    for letter, first, second in (("A", 1, 3), ("B", 1, 4), ("C", 3, 4), ("D", 2, 5)):
        index[f"dEpsilon_{letter}"] = means[first] - means[second]
    psi = index["psi_1"] = alpha / (size * means[2])
    index["dPsi_A"], index["dPsi_B"] = np.maximum([_ALKANE_PSI - psi, psi - _ALKANE_PSI], 0)
    return [
        index[name.lstrip("+")] / divisor
        for name in _INDICES
        for divisor in ((1, size) if name[0] == "+" else (1,))
    ]


def _mobile_electrons(molecule: Molecule, epsilons: Floats) -> tuple[Floats, Floats, Floats]:
    """Each heavy atom's sigma, pi and conjugated lone-pair contributions to beta."""
    graph, size = molecule.heavy, len(epsilons)
    polar = np.abs(epsilons[:, None] - epsilons) > _POLAR
    bonded = graph.adjacency * (graph.elements > 1)
    aromatic = graph.orders == 1.5
    per_pi_bond = np.where(aromatic, 2, np.where(polar, 1.5, 1))
    pi = bonded * (molecule.kekule.orders[:size, :size] - 1) * per_pi_bond
    lone = np.zeros(size)
    for i in np.flatnonzero(graph.adjacency @ aromatic.any(axis=1)).tolist():
        atom = graph.atoms[i]
        lone[i] = 0.5 * (not atom.IsInRing() and graph.outer_electrons[i] > atom.GetTotalValence())
    return (bonded * np.where(polar, 0.75, 0.5)).sum(axis=1), pi.sum(axis=1), lone


def _composite(molecule: Molecule, gammas: Floats) -> Floats:
    """The sums of sqrt(gamma gamma') / distance over all pairs, and over bonded pairs."""
    distances = molecule.heavy.distances
    terms = np.sqrt(np.outer(gammas, gammas)) / distances
    return np.array([terms[distances > 0].sum() / 2, terms[distances == 1].sum() / 2])


def _mean_electronegativities(molecule: Molecule, epsilons: Floats) -> dict[int, float]:
    graph = molecule.kekule
    carbon, heavy = graph.elements == 6, graph.elements > 1
    alkane_hydrogens = 4 * heavy.sum() - graph.adjacency[np.ix_(heavy, heavy)].sum()
    alkane = _CARBON_EPSILON * heavy.sum() + _HYDROGEN_EPSILON * alkane_hydrogens
    added = (graph.orders - graph.adjacency)[np.ix_(carbon, carbon)].sum()
    return {
        1: epsilons.mean(),
        2: epsilons[: len(molecule.heavy.atoms)].mean(),
        3: alkane / (heavy.sum() + alkane_hydrogens) if graph.degrees.max() <= 4 else np.nan,
        4: (epsilons.sum() + _HYDROGEN_EPSILON * added) / (len(epsilons) + added),
        5: epsilons[heavy | (graph.adjacency @ carbon == 0)].mean(),
    }


TOPOCHEMICAL = Family(
    "extended topochemical",
    {
        f"{prefix}ETA_{name.lstrip('+')}": meaning + suffix
        for name, meaning in _INDICES.items()
        for prefix, suffix in [("", ""), ("A", " (per atom)")][: 1 + (name[0] == "+")]
    },
    _topochemical,
    connected=True,
)
