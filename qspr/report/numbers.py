"""Numbers as text. Every format prints these strings, so the formats cannot disagree."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

Value = str | int | float | None

MISSING = "–"
DIGITS = 3
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_P_HEADING = re.compile(r"p\b")
_FRACTION_HEADING = re.compile(r"[RQ]²|CCC")


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """The unrounded number, for sorting and for the workbook."""


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def fixed(value: float | None, decimals: int = DIGITS) -> str:
    """For R², Q² and their like, whose precision does not grow as they near zero."""
    if value is None or not math.isfinite(value):
        return MISSING
    if abs(value) >= 1e6:
        return significant(value)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def significant(value: float | None, digits: int = DIGITS) -> str:
    """So many significant digits, trailing zeros included; whole units are never rounded away."""
    if value is None or not math.isfinite(value):
        return MISSING
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(exponent) < 6 and abs(value) < 1e6:
        return fixed(value, max(digits - 1 - int(exponent), 0))
    return f"{mantissa.replace('-', '−')} × {power_of_ten(int(exponent))}"


def as_given(value: float, digits: int = 6) -> str:
    """A number that was typed or already rounded: no digits are added, and none grouped."""
    mantissa, _, exponent = f"{value:z.{digits}g}".partition("e")
    return mantissa.replace("-", "−") + (f" × {power_of_ten(int(exponent))}" if exponent else "")


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else fixed(value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cell(value: float | None, text: str) -> Cell:
    return Cell(text, float(value) if value is not None and math.isfinite(value) else None)


def _shared_decimals(numbers: Sequence[float]) -> int | None:
    """The decimals that suit a whole column, if its numbers are of one size."""
    sizes = [abs(number) for number in numbers if number]
    if all(size == round(size) for size in sizes):
        return 0
    largest = float(f"{max(sizes):.{DIGITS}g}")
    if not 1e-3 <= largest < 1e6:
        return None
    decimals = max(DIGITS - 1 - math.floor(math.log10(largest)), 0)
    return decimals if min(sizes) >= 10.0 ** (1 - decimals) else None


def column(heading: str, values: Sequence[Value | Cell]) -> list[Cell]:
    """A table's column, with aligned decimals where that leaves each number two digits."""
    decimals = _shared_decimals([v for v in values if isinstance(v, float) and math.isfinite(v)])

    def formatted(value: Value | Cell) -> Cell:
        if isinstance(value, Cell):
            return value
        if isinstance(value, str):
            return Cell(value)
        if value is None:
            return Cell("")
        if isinstance(value, bool):
            return Cell("yes" if value else "no")
        if _P_HEADING.match(heading):
            return cell(value, p_value(value))
        if isinstance(value, Integral):
            return cell(value, fixed(value, 0))
        if _FRACTION_HEADING.search(heading):
            return cell(value, fixed(value))
        return cell(value, significant(value) if decimals is None else fixed(value, decimals))

    return [formatted(value) for value in values]
