"""NIST ThermoML files, read into tables that `describe` takes."""
