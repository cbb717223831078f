"""A role's distinct structures, read from the structure columns of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qspr.arrays import Bools, Ints
from qspr.data.cells import EMPTY, Cell, read_cell, read_cells
from qspr.data.record import Record
from qspr.data.roles import name_column, salt_column
from qspr.data.schema import Schema, Source
from qspr.data.set_aside import Faults, name_rows
from qspr.data.table import RawTable
from qspr_descriptors.structures import is_smiles

Texts = NDArray[np.object_]


class Structures(Record):
    """Distinct standardized SMILES, their display names, and each row's place among them."""

    smiles: tuple[str, ...]
    labels: tuple[str, ...]
    index: Ints

    @classmethod
    def of_rows(cls, smiles: Sequence[str], names: Sequence[str]) -> Self:
        """Sorted by SMILES, so that neither spelling nor row order matters downstream."""
        places = {found: place for place, found in enumerate(sorted(set(smiles)))}
        named = {s: name for s, name in zip(smiles[::-1], names[::-1], strict=True) if name}
        labels: dict[str, None] = {}
        for found in places:
            label = named.get(found, found)
            labels[f"{label} ({found})" if label in labels else label] = None
        index = np.fromiter(map(places.__getitem__, smiles), np.intp, len(smiles))
        return cls(smiles=tuple(places), labels=tuple(labels), index=index)

    def take(self, rows: Ints | Bools) -> Self:
        """These rows, and only the structures that they use."""
        used, index = np.unique(self.index[rows], return_inverse=True)
        return type(self)(
            smiles=tuple(self.smiles[line] for line in used),
            labels=tuple(self.labels[line] for line in used),
            index=index,
        )


@dataclass
class Drawn:
    """What the structure columns hold, with an entry for every row of the table."""

    solvates: Texts
    smiles: dict[str, Texts] = field(default_factory=dict)
    names: dict[str, Texts] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass
class _Column:
    """A structure column while it is being mended: each row's text, and its place in `cells`."""

    source: Source
    signs: list[int]
    typed: Texts
    cells: list[Cell]
    codes: Ints

    def where(self, flags: Sequence[object]) -> Bools:
        return np.array(list(map(bool, flags)))[self.codes]

    def faulty(self) -> Bools:
        return self.where([cell.fault for cell in self.cells])

    def smiles(self, part: int) -> Texts:
        found = [cell.smiles[part] if cell.smiles else "" for cell in self.cells]
        return np.array(found, dtype=object)[self.codes]

    def put(self, rows: Ints, texts: Texts, schema: Schema) -> None:
        """Read `texts` in place of what these rows hold."""
        distinct, codes = np.unique(texts, return_inverse=True)
        self.codes[rows] = len(self.cells) + codes
        self.typed[rows] = texts
        self.cells += read_cells(list(distinct), self.signs, schema.aliases)


def row_texts(table: RawTable, column: str) -> Texts:
    texts, codes = table.distinct(column)
    return np.array(texts, dtype=object)[codes]


def _read(table: RawTable, source: Source, schema: Schema) -> _Column:
    signs = [schema.charges.get(role, 0) for role in source.roles]
    texts, codes = table.distinct(source.column)
    cells = read_cells(texts, signs, schema.aliases)
    return _Column(source, signs, np.array(texts, dtype=object)[codes], cells, codes)


def _unswap(cation: _Column, anion: _Column, schema: Schema) -> Ints:
    """Exchange the cells of rows that read correctly only the other way round."""
    suspects = np.flatnonzero(cation.faulty() & anion.faulty())
    pairs = list(zip(anion.typed[suspects], cation.typed[suspects], strict=True))
    crossed = {
        pair
        for pair in set(pairs)
        if read_cell(pair[0], [1], schema.aliases).smiles
        and read_cell(pair[1], [-1], schema.aliases).smiles
    }
    rows = suspects[[pair in crossed for pair in pairs]] if crossed else suspects[:0]
    cations, anions = anion.typed[rows], cation.typed[rows]
    cation.put(rows, cations, schema)
    anion.put(rows, anions, schema)
    return rows


def _salt_beside_ions(
    table: RawTable, cation: _Column, anion: _Column, schema: Schema, busy: list[str], drawn: Drawn
) -> None:
    """Let a whole salt stand in for blank ions, show a hydrate, and check the ions."""
    header = salt_column(table, busy, schema.aliases)
    if header is None:
        return
    salt = _read(
        table, Source(column=header, roles=cation.source.roles + anion.source.roles), schema
    )
    for part, ion in enumerate((cation, anion)):
        rows = np.flatnonzero((ion.typed == "") & ~salt.faulty())
        ion.put(rows, salt.smiles(part)[rows], schema)
    same = (salt.smiles(0) == cation.smiles(0)) & (salt.smiles(1) == anion.smiles(0))
    solvates = np.array([cell.solvate for cell in salt.cells], dtype=object)[salt.codes]
    drawn.solvates[same] += solvates[same]
    if (differs := ~(same | salt.faulty() | cation.faulty() | anion.faulty())).any():
        drawn.notes.append(
            f"'{header}' is not the salt of the two ions in "
            f"{name_rows(table.row_numbers[differs])}. The ions were used."
        )


def read_drawn(table: RawTable, sources: Sequence[Source], schema: Schema, faults: Faults) -> Drawn:
    """Read every structure column, mending what has only one sensible reading."""
    drawn = Drawn(np.full(len(table), "", dtype=object))
    columns = [_read(table, source, schema) for source in sources]
    for column in columns:
        role = column.source.roles[0]
        alone = len(columns) == 1
        header = name_column(table, role, sources) if len(column.signs) == 1 else None
        if header := header or (name_column(table, "", sources) if alone else None):
            names = row_texts(table, header)
            blank = column.where([cell.fault == EMPTY for cell in column.cells])
            rows = np.flatnonzero(blank & (names != ""))
            column.put(rows, names[rows], schema)
            if len(column.signs) == 1:
                drawn.names[role] = names

    cations, anions = ([c for c in columns if c.signs == [sign]] for sign in (1, -1))
    if len(cations) == len(anions) == 1:
        pair = cations[0], anions[0]
        if len(swapped := _unswap(*pair, schema)):
            where = (
                name_rows(table.row_numbers[swapped]) if len(swapped) < len(table) else "every row"
            )
            drawn.notes.append(
                f"'{pair[0].source.column}' and '{pair[1].source.column}' are swapped in {where}, "
                "by their charges, and were read the right way round."
            )
            for names in filter(
                lambda n: n is not None, (drawn.names.get(c.source.roles[0]) for c in pair)
            ):
                names[swapped] = ""
        if all(len(column.signs) == 1 for column in columns):
            busy = [source.column for source in sources] + list(schema.categories)
            _salt_beside_ions(table, *pair, schema, busy, drawn)

    for column in columns:
        _record(table, column, drawn)
        reasons = {code: cell.fault for code, cell in enumerate(column.cells) if cell.fault}
        faults.add_by_code(column.source.column, column.codes, reasons)
    return drawn


def _record(table: RawTable, column: _Column, drawn: Drawn) -> None:
    drawn.solvates += np.array([cell.solvate for cell in column.cells], dtype=object)[column.codes]
    for part, role in enumerate(column.source.roles):
        drawn.smiles[role] = column.smiles(part)
        names = drawn.names.setdefault(role, np.full(len(table), "", dtype=object))
        if len(column.signs) == 1:
            unnamed = column.typed[names == ""]
            words = {text: "" if is_smiles(text) else text for text in set(unnamed)}
            names[names == ""] = [words[text] for text in unnamed]
    if (unbalanced := column.where([not cell.balanced for cell in column.cells])).any():
        drawn.notes.append(
            f"The charges in '{column.source.column}' do not balance in "
            f"{name_rows(table.row_numbers[unbalanced])}. Each was read as the neutral salt of its "
            "ions; check for a missing ion or charge."
        )
