"""The descriptor families, one kind to a file."""
