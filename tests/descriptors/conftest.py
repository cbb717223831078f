import csv

import pytest

from qspr_descriptors.salts import split_salt


@pytest.fixture
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("QSPR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def shared_rows(shared_data):
    def read(name):
        with (shared_data / name).open(encoding="cp1252", errors="replace", newline="") as lines:
            return list(csv.DictReader(lines))

    return read


@pytest.fixture(scope="session")
def real_ions(shared_rows):
    salts = [split_salt(row["IL_SMILES"]) for row in shared_rows("melting_points.csv")]
    return sorted({ion for salt in salts for ion in (salt.cation, salt.anion)})
