"""Names and abbreviations of ions, salts and solvents, read into SMILES."""
