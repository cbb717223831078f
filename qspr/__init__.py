"""Numbers to validated models."""
