"""Nested validation, chance tests, applicability domain and interval calibration."""
