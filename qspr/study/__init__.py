"""The study folder, its settings, and the functions that the commands call."""
