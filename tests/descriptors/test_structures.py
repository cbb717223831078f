import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors

from qspr_descriptors.errors import StructureError
from qspr_descriptors.structures import charge, is_smiles, standardize

# The usual drawing, then other ways to type the same thing.
SAME = [
    "CCn1cc[n+](C)c1 CC[n+]1ccn(C)c1 C(C)[N+]1=CN(C=C1)C CCN1C=CN(C)[CH+]1",
    "Cn1cc[nH+]c1 C[n+]1cc[nH]c1",
    "N#C[N-]C#N N#CN=C=[N-]",
    "N#C[S-] S=C=[N-]",
    "N#C[C-](C#N)C#N N#CC(C#N)=C=[N-]",
    "[N-]=[N+]=[N-] N#[N+][N-2]",
    "CN=[N+]=[N-] C[N-][N+]#N CN=N#N",
    "CC(=O)C=C(C)[O-] CC(=O)[CH-]C(C)=O",
    "CN(C)C(=[NH2+])N(C)C CN(C)C(N)=[N+](C)C CN(C)[C+](N)N(C)C",
    "CN(C)c1cc[n+](C)cc1 C[N+](C)=C1C=CN(C)C=C1",
    "CS(=O)(=O)[N-]S(C)(=O)=O CS(=O)(=O)N=S(C)(=O)[O-]",
    "CS(=O)(=O)[C-](S(C)(=O)=O)S(C)(=O)=O CS(=O)(=O)C(S(C)(=O)=O)=S(C)(=O)[O-]",
    "CS(C)=O C[S+](C)[O-]",
    "CS(=O)(=O)[O-] C[S+2]([O-])([O-])[O-]",
    "CS(=O)[O-] C[S-](=O)=O",
    "[O-][Cl+3]([O-])([O-])[O-] O=Cl(=O)(=O)[O-]",
    "O=[N+]([O-])c1ccc([O-])cc1 O=C1C=CC(=[N+]([O-])[O-])C=C1 O=N(=O)c1ccc([O-])cc1",
    "O=C1[N-]S(=O)(=O)c2ccccc21 [O-]C1=NS(=O)(=O)c2ccccc21",
    "c1nnc[n-]1 c1nc[n-]n1",
    "C[n+]1ccsc1 Cn1cc[s+]c1",
    "Cc1ccccc1C CC1=C(C)C=CC=C1 CC1=CC=CC=C1C",
    "CC1=CC=CC=CC=C1C CC1=C(C)C=CC=CC=C1",
    "CO [H]C([H])([H])O[H] [CH3:1][OH:2]",
    "F[B-](F)(F)F FB(F)F.[F-] [B+3].[F-].[F-].[F-].[F-]",
    "F[P-](F)(F)(F)(F)F FP(F)(F)(F)F.[F-]",
    "Cl[Fe-](Cl)(Cl)Cl Cl[Fe](Cl)Cl.[Cl-] [Fe+3].[Cl-].[Cl-].[Cl-].[Cl-]",
    "Cl[Zn-2](Cl)(Cl)Cl Cl[Zn]Cl.[Cl-].[Cl-]",
    "Cl[Al-](Cl)(Cl)[Cl+][Al-](Cl)(Cl)Cl Cl[Al](Cl)Cl.[Cl-].Cl[Al](Cl)Cl",
    "I[I-]I II.[I-]",
]


def push_electrons(mol, rng):
    """Follow random curly arrows: a pi pair onto an atom, or a lone pair into a bond."""
    mol = Chem.Mol(mol)
    Chem.Kekulize(mol, clearAromaticFlags=True)
    bonds = [b.GetIdx() for b in mol.GetBonds() if b.GetIsConjugated() or b.GetBondType() > 1]
    for index in rng.choices(bonds, k=12) if bonds else ():
        trial = Chem.Mol(mol)
        bond = trial.GetBondWithIdx(index)
        order = int(bond.GetBondType()) + rng.choice((-1, 1))
        if 1 <= order <= 3 and not bond.GetStereo():
            bond.SetBondType(Chem.BondType.values[order])
            ends = bond.GetBeginAtom(), bond.GetEndAtom()
            for atom, change in zip(ends, rng.sample((-1, 1), 2), strict=True):
                atom.SetFormalCharge(atom.GetFormalCharge() + change)
                atom.UpdatePropertyCache(strict=False)
            if all(is_closed_shell(atom) for atom in ends):
                mol = trial
    return mol


def is_closed_shell(atom):
    electrons = Chem.GetPeriodicTable().GetNOuterElecs(atom.GetAtomicNum()) - atom.GetFormalCharge()
    return abs(atom.GetFormalCharge()) < 2 and atom.GetTotalValence() == min(
        electrons, 8 - electrons
    )


def drawings(smiles, rng, most=4):
    """Resonance and Kekulé forms, by RDKit and by curly arrows, each in a random atom order."""
    mol = Chem.MolFromSmiles(smiles)
    for atom in mol.GetAtoms():  # or RDKit gives new hydrogens to an atom left with a sextet
        atom.SetNumExplicitHs(atom.GetTotalNumHs())
        atom.SetNoImplicit(True)
    flags = Chem.KEKULE_ALL | Chem.UNCONSTRAINED_ANIONS | Chem.UNCONSTRAINED_CATIONS
    with rdBase.BlockLogs():
        forms = [mol, *filter(None, Chem.ResonanceMolSupplier(mol, flags, 30))]
        for form in [*rng.sample(forms, min(most, len(forms))), push_electrons(mol, rng)]:
            text = Chem.MolToRandomSmilesVect(form, 1, randomSeed=rng.randrange(1, 2**30))[0]
            # Some of RDKit's forms have gained two electrons, and so are another species.
            if Chem.MolFromSmiles(text) and charge(text) == charge(smiles):
                yield text


@pytest.mark.parametrize("family", SAME)
def test_every_drawing_gives_the_usual_one(family):
    usual, *others = family.split()
    assert {standardize(smiles) for smiles in (usual, *others)} == {Chem.CanonSmiles(usual)}


@pytest.mark.parametrize(
    "pair",
    [
        "C[C@H](O)C(=O)[O-] C[C@@H](O)C(=O)[O-]",
        "C[C@H](O)C(=O)[O-] CC(O)C(=O)[O-]",
        "OC(=O)/C=C/C(=O)[O-] OC(=O)/C=C\\C(=O)[O-]",
        "Oc1ccccn1 O=c1cccc[nH]1",
        "Cc1cnc[nH]1 Cc1c[nH]cn1",
        "[CH2+]CC[CH-]C [CH2-]CC[CH+]C",
        "Cl[Fe-](Cl)(Cl)Cl Cl[Fe-2](Cl)(Cl)Cl",
        "[2H]O[2H] O",
    ],
)
def test_different_species_stay_distinct(pair):
    first, second = pair.split()
    assert standardize(first) != standardize(second)


@pytest.mark.parametrize(
    "smiles", ["[Na+].[Cl-]", "[Zn+2].[Cl-].[Cl-]", "C[N+](C)(C)CC(=O)[O-].O", "ClP(Cl)Cl.[Cl-]"]
)
def test_fragments_and_charges_are_kept(smiles):
    assert standardize(smiles) == Chem.CanonSmiles(smiles)


def test_the_charge_stays_on_one_nitrogen_along_a_series():
    for carbons in range(2, 19):
        chain = "C" * carbons
        assert standardize(f"{chain}[n+]1ccn(C)c1") == f"{chain}n1cc[n+](C)c1"


def test_mirror_image_arms_do_not_make_the_choice_depend_on_the_drawing():
    forms = drawings("CC[C@H](C)n1cc[n+]([C@H](C)CC)c1", random.Random(0), most=30)
    assert len(set(map(standardize, forms))) == 1


def test_real_ions_have_one_drawing(real_ions):
    """Descriptors are computed from the standardized SMILES alone, so this makes them identical."""
    rng = random.Random(0)
    strays = {
        form: ion for ion in real_ions for form in drawings(ion, rng) if standardize(form) != ion
    }
    assert len(set(strays.values())) <= 0.01 * len(real_ions)
    # The rest: RDKit offers a few forms with unpaired electrons, which is another spin state.
    assert all(Descriptors.NumRadicalElectrons(Chem.MolFromSmiles(form)) for form in strays)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("CC(C", "do not pair up"),
        ("C1CC", "never closed"),
        ("CC O", "' '"),
        ("CC\nO", "character"),
        ("CC[O−]", "'−'"),
        ("CN(C)(C)C", "missing charge"),
        ("Cn1ccn(C)c1", "aromatic"),
        ("*CC", "wildcard"),
        ("C" * 501, "too large"),
        ("[BMIM]", "unknown symbol"),
    ],
)
def test_a_bad_smiles_is_refused_with_its_cause(text, cause, capfd):
    with pytest.raises(StructureError, match=cause):
        standardize(text)
    assert not is_smiles(text)
    assert capfd.readouterr().err == ""


def test_charge():
    assert [charge(s) for s in (" [Cl-] ", "CCO", "[O-]S(=O)(=O)[O-]", "[Li+]")] == [-1, 0, -2, 1]


TOKENS = "C C N O S P c n 1 1 ( ) = # . / [N+] [O-] [n+] [C-] [S+] [Cl-] [Fe+3] [H] [C@H] B F"


@given(st.lists(st.sampled_from(TOKENS.split()), max_size=8).map("".join))
def test_any_text_is_refused_or_keeps_its_atoms_and_charge(text):
    if is_smiles(text):
        before, after = (Chem.AddHs(Chem.MolFromSmiles(s)) for s in (text, standardize(text)))
        assert after.GetNumAtoms() == before.GetNumAtoms()
        assert Chem.GetFormalCharge(after) == Chem.GetFormalCharge(before)
    else:
        with pytest.raises(StructureError):
            standardize(text)
