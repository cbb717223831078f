"""Typesetting decisions that the writers share."""

import html
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np

from qspr.data.expression import Expression
from qspr.data.notation import Notation
from qspr.report.document import Table, printable
from qspr.report.numbers import as_given

LINE_CHARACTERS = 112
"""How many characters of a table's type fit across the page."""
LONGEST_WORD = 24
"""Longer words, such as SMILES, may be broken anywhere."""
_GUTTER = 3

_markup = Notation(
    variable=lambda name: f"<i>{html.escape(printable(name)).replace('-', '&#45;')}</i>",
    number=lambda number: as_given(number, 15).replace("−", "-").replace(" ", "\xa0"),
    times="\xa0·\xa0",
    power="{}<sup>{}</sup>",
    functions={"abs": "|{}|", "sqrt": "√({})", "below": "({2} if {0} &lt; {1}, else {3})"},
    function_name=lambda name: {"log": "ln", "log10": "log₁₀"}.get(name, name),
)


@dataclass(frozen=True)
class Run:
    text: str
    italic: bool = False
    raised: bool = False


def equation_runs(left: Expression, right: Expression, where: str) -> list[Run]:
    """One line of an equation as styled text, which can wrap before any plus or minus."""
    markup = f"{_markup(left)} = {_markup(right)}".replace("-", "−")
    markup = markup.replace(" + ", " +\xa0").replace(" − ", " −\xa0")
    runs = []

    def walk(element: ElementTree.Element, raised: bool) -> None:
        runs.append(Run(element.text or "", element.tag == "i", raised))
        for child in element:
            walk(child, raised or child.tag == "sup")
            runs.append(Run(child.tail or "", raised=raised))

    walk(ElementTree.fromstring(f"<line>{markup}</line>"), raised=False)
    if where:
        runs.append(Run(" \u2003for\xa0" + printable(where).replace(" ", "\xa0")))
    return [run for run in runs if run.text]


def column_shares(table: Table) -> tuple[list[float], float]:
    """Each column's share of the page's width, and the scale of type at which they all fit.

    A column gets room for its longest word; what is left goes to those that would wrap.
    """
    least, most = [], []
    for position, (heading, numeric) in enumerate(zip(table.columns, table.numeric, strict=True)):
        texts = [row[position].text for row in table.rows]
        words = texts if numeric else [word for text in texts for word in text.split()]
        longest = max([*map(len, words), *(1.15 * len(word) for word in heading.split()), 1])
        least.append(min(longest, LONGEST_WORD) + _GUTTER)
        most.append(max(least[-1], 1.1 * len(heading) + _GUTTER, max(map(len, texts)) + _GUTTER))
    needed, wanted = np.array(least, dtype=float), np.array(most, dtype=float)
    if wanted.sum() <= LINE_CHARACTERS:
        return (wanted / wanted.sum()).tolist(), 1.0
    spare = max(LINE_CHARACTERS - needed.sum(), 0)
    widths = needed + spare * (wanted - needed) / max((wanted - needed).sum(), 1)
    return (widths / widths.sum()).tolist(), min(LINE_CHARACTERS / float(widths.sum()), 1.0)
