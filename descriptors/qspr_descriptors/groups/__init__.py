"""Group contributions: how often each fragment occurs in a structure."""
