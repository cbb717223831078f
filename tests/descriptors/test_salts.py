import pytest

from qspr_descriptors.errors import StructureError
from qspr_descriptors.salts import Salt, split_salt
from qspr_descriptors.structures import standardize

EMIM = "CCn1cc[n+](C)c1"
SULFATE = "O=S(=O)([O-])[O-]"
DICATION = "C[N+](C)(C)CC[N+](C)(C)C"
ZINCATE = "Cl[Zn-2](Cl)(Cl)Cl"
SCN = "N#C[S-]"


@pytest.mark.parametrize(
    ("smiles", "cation", "anion", "rest"),
    [
        ("[Cl-].CC[n+]1ccn(C)c1 ", EMIM, "[Cl-]", (1, 1, (), True)),
        (f"{EMIM}.CC[n+]1ccn(C)c1.{SULFATE}", EMIM, SULFATE, (2, 1, (), True)),
        (f"{EMIM}.{SULFATE}", EMIM, SULFATE, (2, 1, (), False)),
        (f"{DICATION}.[Br-].[Br-]", DICATION, "[Br-]", (1, 2, (), True)),
        (f"{DICATION}.{SULFATE}", DICATION, SULFATE, (1, 1, (), True)),
        (f"{EMIM}.[Cl-].O.O", EMIM, "[Cl-]", (1, 1, ("O", "O"), True)),
        (f"{EMIM}.FB(F)F.[F-]", EMIM, "F[B-](F)(F)F", (1, 1, (), True)),
        (f"{EMIM}.{EMIM}.[Zn+2]" + ".[Cl-]" * 4, EMIM, ZINCATE, (2, 1, (), True)),
        ("[Zn+2].[Cl-].[Cl-]", "[Zn+2]", "[Cl-]", (1, 2, (), True)),
        ("[Zn+2].[Cl-].[Cl-].CCO", "[Zn+2]", "[Cl-]", (1, 2, ("CCO",), True)),
        (f"{DICATION}.[Br-].[Cl-]", DICATION, "[Br-].[Cl-]", (1, 1, (), True)),
        (f"{EMIM}.[Na+].{SULFATE}", f"{EMIM}.[Na+]", SULFATE, (1, 1, (), True)),
        (f"{EMIM}.{EMIM}.[Co+2]" + f".{SCN}" * 4, EMIM, "[Co+2]" + f".{SCN}" * 4, (2, 1, (), True)),
        (f"{EMIM}.[Co-]" + ".[C-]#[O+]" * 4, EMIM, "[Co-]" + ".[C-]#[O+]" * 4, (1, 1, (), True)),
    ],
)
def test_split(smiles, cation, anion, rest):
    assert split_salt(smiles) == Salt(standardize(cation), standardize(anion), *rest)


@pytest.mark.parametrize(
    ("smiles", "lack"), [(EMIM, "no anion"), ("CCN.[Cl-]", "no cation"), ("CCN.Cl", "no ions")]
)
def test_no_salt(smiles, lack):
    with pytest.raises(StructureError, match=lack):
        split_salt(smiles)


def test_real_tables(shared_rows):
    refused = []
    for row in shared_rows("IPC81.csv"):
        try:
            split_salt(row["smiles"])
        except StructureError:
            refused.append(row["no"])
    assert refused == ["103", "221", "258"]
    salts = [split_salt(row["IL_SMILES"]) for row in shared_rows("melting_points.csv")]
    assert sum(not salt.balanced for salt in salts) == 4
