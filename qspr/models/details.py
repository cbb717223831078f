"""What a fit has to say about itself, in shapes that the terminal and reports show unaided."""

from typing import Self

from qspr.data.record import Record


class Table(Record):
    title: str
    columns: list[str]
    rows: list[list[str | int | float | None]]
    note: str = ""


class Curves(Record):
    """Lines or points on shared axes: loss curves, a front of accuracy against complexity."""

    title: str
    x_label: str
    y_label: str
    series: dict[str, tuple[list[float], list[float]]]
    log_x: bool = False
    log_y: bool = False
    markers: bool = False


class Grid(Record):
    """A heat map, such as cross-validated error over two settings; `values[y][x]`."""

    title: str
    x_label: str
    y_label: str
    value_label: str
    x: list[str]
    y: list[str]
    values: list[list[float]]


class Details(Record):
    methods: list[str] = []
    """Sentences for a paper's methods section, saying what was really run."""
    citations: list[str] = []
    """Keys of the report's bibliography."""
    notes: list[str] = []
    """What the user should know: a choice that was made, a term that was dropped."""
    tables: list[Table] = []
    curves: list[Curves] = []
    grids: list[Grid] = []

    def __add__(self, other: "Details") -> Self:
        return self.model_copy(update={name: own + getattr(other, name) for name, own in self})
