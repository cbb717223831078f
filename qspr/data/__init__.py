"""Tables, roles and systems."""
