"""The qspr command: parses, calls the Python API, prints."""
