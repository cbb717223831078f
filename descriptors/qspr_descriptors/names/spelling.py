"""The many ways of typing one name, reduced to one."""

import re
import unicodedata

_PUNCTUATION = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("’′`", "'")
    | dict.fromkeys("[{", "(")
    | dict.fromkeys("]}", ")")
    | dict.fromkeys("_$^\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}")
)


def tidy(text: str) -> str:
    """Plain digits, dashes and spaces, and round brackets only. Letter case is kept."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).split())


def fold(text: str) -> str:
    """A tidy name in lower case, without spaces, in American spelling."""
    return text.casefold().replace(" ", "").replace("sulph", "sulf")


def key(text: str) -> str:
    """What is left of a tidy name when all that varies between authors is gone."""
    return re.sub(r"[-()]", "", fold(text))


def closing(text: str) -> int | None:
    """The index of the bracket that closes the one with which the text begins, if any."""
    depth = 0
    for index, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth <= 0:
            return index if index else None
    return None


def unwrap(text: str) -> str:
    """The text without the brackets that enclose all of it."""
    while closing(text) == len(text) - 1:
        text = text[1:-1].strip()
    return text
