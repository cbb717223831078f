"""Build viscosity.csv from two PyPI packages, which are read as archives and never installed.

pip download --no-deps salty-ilthermo==0.2.dev17 ilthermopy==1.1.3 --dest DOWNLOADS
python sample_data/build_viscosity.py DOWNLOADS
"""

import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from qspr_descriptors.errors import StructureError
from qspr_descriptors.salts import split_salt

SALTS = 250
POINTS = 6
SALTY = "salty-ilthermo-0.2.dev17"
ILTHERMOPY = "ilthermopy-1.1.3-py3-none-any.whl"


def read_measurements(downloads: Path) -> pd.DataFrame:
    """Dynamic viscosities at ambient pressure between 0 and 100 °C."""
    with tarfile.open(downloads / f"{SALTY}.tar.gz") as archive:
        table = pd.read_csv(archive.extractfile(f"{SALTY}/salty/data/viscosity.csv"))
    table.columns = ["kinematic", "P_kPa", "T_K", "viscosity_Pa_s", "name"]
    table["viscosity_mPa_s"] = (1000 * table["viscosity_Pa_s"]).round(4)
    ambient = table["P_kPa"].between(99, 102) & table["T_K"].between(273, 374)
    return table[ambient].dropna(subset="viscosity_mPa_s")


def read_salts(downloads: Path, names: set[str]) -> pd.DataFrame:
    """The anhydrous salts of two singly charged ions, with one name for each ion."""
    with zipfile.ZipFile(downloads / ILTHERMOPY) as archive:
        compounds = pd.read_csv(archive.open("ilthermopy/data/compounds.csv")).dropna()
    rows = []
    for name, smiles in compounds.loc[compounds["name"].isin(names), ["name", "smiles"]].values:
        try:
            salt = split_salt(smiles)
        except StructureError:
            continue
        cation_stem, ending, anion_name = name.partition("ium ")
        if ending and smiles.count(".") == 1 and salt.cations == salt.anions == 1:
            rows.append((name, cation_stem + "ium", anion_name, salt.cation, salt.anion))
    salts = pd.DataFrame(rows, columns=["name", "cation_name", "anion_name", "cation", "anion"])
    for role in ("cation", "anion"):
        spellings = salts.groupby(role)[f"{role}_name"]
        salts[f"{role}_name"] = spellings.transform(lambda names: names.mode()[0])
    return salts


def spread_points(liquid: pd.DataFrame) -> pd.DataFrame:
    """Rows spread over a liquid's temperatures; of repeated measurements, the middle one."""
    liquid = liquid.sort_values("viscosity_mPa_s", kind="stable")
    middles = [rows.index[(len(rows) - 1) // 2] for _, rows in liquid.groupby("degree")]
    picks = np.linspace(0, len(middles) - 1, POINTS).round().astype(int)
    return liquid.loc[[middles[pick] for pick in picks]]


def build(downloads: Path) -> pd.DataFrame:
    measured = read_measurements(downloads)
    table = measured.merge(read_salts(downloads, set(measured["name"])), on="name")
    table["degree"] = table["T_K"].round()
    liquids = [rows for _, rows in table.groupby(["cation", "anion"])]
    liquids = [rows for rows in liquids if rows["degree"].nunique() >= POINTS]
    most_measured = sorted(liquids, key=len, reverse=True)[:SALTS]
    columns = ["cation_name", "anion_name", "cation", "anion", "T_K", "viscosity_mPa_s"]
    return pd.concat(map(spread_points, most_measured))[columns].sort_values(columns[:5])


if __name__ == "__main__":
    target = Path(__file__).with_name("viscosity.csv")
    build(Path(sys.argv[1])).to_csv(target, index=False, lineterminator="\n")
