"""One file format to a module. Writers lay out text; they never format a number."""
