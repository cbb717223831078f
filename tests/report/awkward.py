"""Names that a spreadsheet, a browser, LaTeX, Matplotlib or Typst might take for its own syntax."""

NAMES = ["=1+1", "<script>", "50% & $x_1$", "#let", "</script>\\{a}"]
TARGET = "y, 50% & $x_1$"
CONDITION = "#let <b>"
